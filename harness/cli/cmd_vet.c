#include "base/clock.h"
#include "base/file.h"
#include "cli/toolkit_option.h"
#include "cli/vet_request.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { QUIET_SECONDS = 10 }; /* between lines of progress in a log */

static void show_progress(uint32_t done, uint32_t count, uint64_t instructions)
{
    static double next;
    bool on_terminal = isatty(STDERR_FILENO);
    next = next > 0 ? next : sw_clock_seconds() + QUIET_SECONDS / 2.0;
    if (!on_terminal && sw_clock_seconds() < next)
        return;
    next = sw_clock_seconds() + QUIET_SECONDS;
    fprintf(stderr, "vet: schedule %u", done + 1);
    if (count)
        fprintf(stderr, " of %u", count);
    fprintf(stderr, ", %" PRIu64 " million instructions%s", instructions / 1000000,
            on_terminal ? "\033[K\r" : "\n");
}

static sw_status open_source(sw_arena *arena, const char *path, sw_text *text, const sw_vet_request *request,
                             sw_vet_source *out, sw_diag *diag)
{
    const char *dot = strrchr(path, '.');
    bool is_ptx = dot && strcmp(dot, ".ptx") == 0;
    if (!is_ptx) {
        sw_text log = { 0 };
        sw_text_clear(text);
        sw_status status = sw_compile_to_ptx(path, &request->compiler_flags, text, &log, diag);
        if (status == SW_ERR_INPUT)
            sw_print_plain(sw_text_string(&log), stderr);
        sw_text_close(&log);
        SW_TRY(status);
    }
    return sw_source_open(arena, path, sw_text_string(text), text->size, !is_ptx, request->system_folders,
                          out, diag);
}

static sw_status write_json(const char *path, json_t *(*make)(const sw_vet_report *),
                            const sw_vet_report *report, sw_diag *diag)
{
    json_t *json = path ? make(report) : NULL;
    sw_status status = !path ? SW_OK : json ? sw_output_json(path, json, diag) : sw_fail_nomem(diag);
    json_decref(json);
    return status;
}

static sw_status write_into(const char *folder, const char *name, const char *ending, const void *bytes,
                            size_t size, sw_diag *diag)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%.200s%s", folder, name, ending);
    for (char *at = path + strnlen(folder, sizeof path - 2) + 1; *at;
         at++) /* the name may come from the file */
        *at = (char)(*at == '/' ? '_' : *at);
    SW_TRY(sw_folder_make(folder, diag));
    return sw_file_write(path, bytes, size, diag);
}

static sw_status write_tests(const char *folder, const sw_vet_report *report, sw_diag *diag)
{
    for (const sw_vetted_launch *vetted = report->launches;
         folder && vetted < report->launches + report->launch_count; vetted++)
        for (uint32_t i = 0; i < vetted->exploration.finding_count; i++) {
            const sw_vet_finding *race = &vetted->exploration.findings[i];
            char name[48];
            snprintf(name, sizeof name, "race-%u-%u", race->origins[0].outer.line,
                     race->origins[1].outer.line);
            if (race->litmus)
                SW_TRY(write_into(folder, name, ".litmus", race->litmus, strlen(race->litmus), diag));
        }
    return SW_OK;
}

static sw_status write_outputs(const sw_args *args, const sw_vet_report *report, sw_diag *diag)
{
    const char *sarif = sw_args_text(args, "sarif", NULL), *dump = sw_args_text(args, "dump", NULL);
    sw_text text = { 0 };
    sw_vet_print(report, &text);
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
    sw_print_plain(sw_text_string(&text), sarif && strcmp(sarif, "-") == 0 ? stderr : sw_args_stream(args));
    sw_text_close(&text);
    if (report->is_incomplete)
        sw_diag_print(&report->why, stderr);
    SW_TRY(write_json(sw_args_text(args, "json", NULL), sw_vet_json, report, diag));
    SW_TRY(write_json(sarif, sw_vet_sarif, report, diag));
    for (uint32_t i = 0; dump && !report->is_incomplete && i < report->buffer_count; i++) {
        const sw_region_image *buffer = &report->memory.buffers[SW_FIRST_BUFFER + i];
        SW_TRY(write_into(dump, buffer->name, ".bin", buffer->bytes, buffer->size, diag));
    }
    return write_tests(sw_args_text(args, "litmus", NULL), report, diag);
}

static sw_status vet(sw_arena *arena, const sw_args *args, sw_text *text, int *exit_status, sw_diag *diag)
{
    sw_vet_request *request = sw_arena_alloc(arena, 1, sizeof *request);
    sw_vet_report *report = sw_arena_alloc(arena, 1, sizeof *report);
    sw_vet_source source;
    if (!request || !report)
        return sw_fail_nomem(diag);
    if (args->operands_before_dashes > 1)
        return sw_fail(diag, SW_ERR_INPUT,
                       "unexpected argument '%.200s': vet takes one file, and the compiler's flags after --",
                       args->operands[1]);
    if (strcmp(sw_args_text(args, "json", ""), "-") == 0 && strcmp(sw_args_text(args, "sarif", ""), "-") == 0)
        return sw_fail(diag, SW_ERR_INPUT, "only one of --json and --sarif can go to standard output");
    SW_TRY(sw_args_toolkit_folder(args, diag));
    SW_TRY(sw_file_read(args->operands[0], SW_PTX_MOST_BYTES, text, diag));
    SW_TRY(sw_vet_request_read(arena, args, text, request, diag));
    SW_TRY(open_source(arena, args->operands[0], text, request, &source, diag));
    request->options.show_progress = show_progress;
    SW_TRY(sw_vet(&source, &request->options, report, diag));
    *exit_status = sw_vet_failures(report) ? SW_EXIT_VIOLATION
                   : report->is_incomplete ? SW_EXIT_ERROR
                                           : SW_EXIT_OK;
    return write_outputs(args, report, diag);
}

static int run(const sw_args *args)
{
    sw_arena arena = { 0 };
    sw_text text = { 0 };
    sw_diag diag = { 0 };
    int exit_status = SW_EXIT_OK;
    sw_status status = vet(&arena, args, &text, &exit_status, &diag);
    sw_text_close(&text);
    sw_arena_close(&arena);
    /* A missing compiler or a limit is no reason to skip: the kernel has not been vetted. */
    return sw_exit_first(
        exit_status, sw_exit_for(status == SW_OK || status == SW_ERR_INPUT ? status : SW_ERR_SYSTEM, &diag));
}

static const sw_option options[] = {
    { "kernel", "NAME", "the kernel, by its plain, template or mangled name (default: the only one)" },
    { "grid", "X[,Y,Z]", "blocks in the grid" },
    { "block", "X[,Y,Z]", "threads in a block" },
    { "cluster", "X[,Y,Z]", "blocks in a cluster" },
    { "shared", "BYTES", "dynamic shared memory" },
    { "arg", "NAME=VALUE", "a parameter or a __device__ variable: 4, int[64], float[8]:random, {n=4, @in}" },
    { "resident", "N", "at most this many blocks run at once (default: all, as in a cooperative launch)" },
    { "then", NULL, "the flags that follow are of another launch, on the memory that this one leaves" },
    { "schedules", "N", "how many to run (default: 8 to 200, by the size of the launch)" },
    { "seed", "N", "of the schedules and of random buffers (default 1)" },
    { "compile-commands", "PATH", "take the file's flags from this compile_commands.json, or build folder" },
    { "toolkit", "DIR", "compile with the nvcc of this CUDA root or conda environment" },
    { "json", "FILE|-", "write the findings as JSON" },
    { "sarif", "FILE|-", "write them as SARIF" },
    { "litmus", "DIR", "write each race there as a litmus test" },
    { "dump", "DIR", "write each buffer there, as the first schedule leaves it" },
    { "no-fix", NULL, "do not search for fixes" },
    { "jobs", "N", "schedules to run at once (default: one for each core)" },
    { "max-steps", "N", "instructions in one schedule (default 1000000000)" },
    { "max-memory", "MIB", "memory for one schedule (default 2048)" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_vet = {
    .name = "vet",
    .operands = "FILE.cu|FILE.ptx [-- COMPILER FLAGS]",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .summary = "Find the races and hangs of a CUDA kernel, with no GPU",
    .details =
        "Runs the kernel's PTX for a small launch under hostile schedules, and judges it by the ptx\n"
        "model. The launch may also be given in the file:\n\n"
        "  // scopewise: --grid 2 --block 64 --arg in=int[128]:range --arg out=int[128] --arg n=128\n\n"
        "Exits 1 on a finding, 2 on bad input, and 3 if it could not finish.",
    .options = options,
    .run = run,
};
