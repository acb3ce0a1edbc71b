#include "cli/vet_request.h"

#include <ctype.h>
#include <inttypes.h>
#include <libgen.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static sw_status read_shape(const char *name, const char *text, uint32_t shape[3], sw_diag *diag)
{
    const char *at = text;
    for (int axis = 0; axis < 3; axis++) {
        char *end = (char *)at;
        unsigned long size = axis && !*at                           ? 1
                             : isdigit((unsigned char)at[axis > 0]) ? strtoul(at + (axis > 0), &end, 10)
                                                                    : 0;
        if (!size || size > INT32_MAX || (*end && (*end != ',' || axis == 2)))
            return sw_fail(diag, SW_ERR_INPUT, "--%s takes X, X,Y or X,Y,Z, each at least 1, not '%.100s'",
                           name, text);
        shape[axis] = (uint32_t)size;
        at = end;
    }
    return SW_OK;
}

/* The value of one use of an option, which may not be the last. */
static sw_status read_count(const sw_args *args, size_t given, uint64_t least, uint64_t most, uint32_t *out,
                            sw_diag *diag)
{
    sw_option option[] = { { args->given[given].name, "N", "" }, { 0 } };
    sw_args one = { .command = &(sw_command){ .options = option }, .values = { args->given[given].value } };
    uint64_t value = 0;
    SW_TRY(sw_args_count(&one, option->name, least, most, &value, diag));
    *out = (uint32_t)value;
    return SW_OK;
}

static sw_status take_launch_option(const sw_args *args, size_t given, const char *folder,
                                    sw_vet_request *out, sw_diag *diag)
{
    const char *name = args->given[given].name, *value = args->given[given].value;
    sw_launch_request *launch = &out->launches[out->options.launch_count - 1];
    sw_geometry *geometry = &launch->geometry;
    uint32_t *shape = strcmp(name, "grid") == 0      ? geometry->grid
                      : strcmp(name, "block") == 0   ? geometry->block
                      : strcmp(name, "cluster") == 0 ? geometry->cluster
                                                     : NULL;
    if (shape)
        return read_shape(name, value, shape, diag);
    if (strcmp(name, "resident") == 0)
        return read_count(args, given, 1, INT32_MAX, &geometry->resident, diag);
    if (strcmp(name, "shared") == 0) {
        launch->has_shared = true;
        return read_count(args, given, 0, SW_MOST_SHARED, &geometry->dynamic_shared, diag);
    }
    if (strcmp(name, "kernel") == 0) {
        for (uint32_t i = 0; i < launch->argument_count; i++) /* the comment's may be for another kernel */
            launch->arguments[i].is_optional = !folder && launch->arguments[i].folder && launch->kernel &&
                                               strcmp(launch->kernel, value) != 0;
        launch->kernel = value;
    } else if (strcmp(name, "arg") == 0) {
        if (launch->argument_count == SW_MOST_ARGUMENTS)
            return sw_fail(diag, SW_ERR_INPUT, "there are more arguments than the limit of %d",
                           SW_MOST_ARGUMENTS);
        launch->arguments[launch->argument_count++] = (sw_argument_text){ value, folder, false };
    } else if (strcmp(name, "then") == 0 && ++out->options.launch_count > SW_MOST_LAUNCHES) {
        return sw_fail(diag, SW_ERR_INPUT, "there are more launches than the limit of %d", SW_MOST_LAUNCHES);
    }
    return SW_OK;
}

/* `folder` is the file's if these flags are from its comment, and else NULL. */
static sw_status take_options(const sw_args *args, const char *folder, sw_vet_request *out, sw_diag *diag)
{
    uint64_t schedules = out->options.schedules;
    if (args->given_count > SW_MAX_GIVEN)
        return sw_fail(diag, SW_ERR_INPUT, "there are more options than the limit of %d", SW_MAX_GIVEN);
    for (size_t i = 0; i < args->given_count; i++)
        SW_TRY(take_launch_option(args, i, folder, out, diag));
    SW_TRY(sw_args_count(args, "schedules", 1, folder ? 1000 : SW_MOST_SCHEDULES, &schedules, diag));
    out->options.schedules = (uint32_t)schedules;
    return sw_args_count(args, "seed", 0, INT64_MAX, &out->options.seed, diag);
}

/* The file may be anyone's, so it cannot choose outputs, limits or programs. */
static sw_status take_comment(sw_arena *arena, const sw_command *command, sw_words *words, const char *folder,
                              sw_vet_request *out, sw_diag *diag)
{
    static const char allowed[] = " kernel grid block cluster shared resident arg then schedules seed ";
    const sw_command in_comment = { .name = command->name,
                                    .options = command->options,
                                    .max_operands = SIZE_MAX };
    sw_args args;
    bool help;
    SW_TRY(sw_args_parse(&in_comment, (int)words->count, (char **)words->items, &args, &help, diag));
    if (help || args.operands_before_dashes)
        return sw_fail(diag, SW_ERR_INPUT,
                       "unexpected '%.100s' in the comment; put quotes around a value that has spaces",
                       help ? "--help" : args.operands[0]);
    for (size_t i = 0; i < args.given_count && i < SW_MAX_GIVEN; i++) {
        char word[32];
        snprintf(word, sizeof word, " %s ", args.given[i].name);
        if (!strstr(allowed, word))
            return sw_fail(diag, SW_ERR_INPUT, "--%s can be given only on the command line",
                           args.given[i].name);
    }
    SW_TRY(take_options(&args, folder, out, diag));
    const char *dropped;
    memmove((void *)words->items, (const void *)args.operands,
            (words->count = args.operand_count) * sizeof *words->items);
    SW_TRY(sw_flags_select(arena, words, folder, &out->compiler_flags, &dropped, diag));
    return dropped ? sw_fail(diag, SW_ERR_INPUT,
                             "the compiler flag '%.100s' can be given only on the command line", dropped)
                   : SW_OK;
}

static sw_status take_comments(sw_arena *arena, const sw_args *args, const sw_text *text, sw_vet_request *out,
                               sw_diag *diag)
{
    static const char mark[] = "scopewise:";
    const char *start = sw_text_string(text), *path = args->operands[0];
    char *folder = sw_arena_format(arena, "%s", path);
    sw_words *words = sw_arena_alloc(arena, 1, sizeof *words);
    if (!folder || !words)
        return sw_fail_nomem(diag);
    folder = dirname(folder);
    for (const char *at = start; (at = strstr(at, "//"));) {
        const char *comment = at;
        at += strspn(at, "/ \t");
        const char *flags =
            strncmp(at, mark, strlen(mark)) == 0 ? at + strlen(mark) + strspn(at + strlen(mark), " \t") : "";
        at += strcspn(at, "\r\n");
        if (*flags != '-')
            continue;
        words->items[0] = args->command->name;
        words->count = 1;
        sw_status status = sw_words_split(arena, flags, (size_t)(at - flags), words, diag);
        words->items[words->count] = NULL;
        if (status == SW_OK)
            status = take_comment(arena, args->command, words, folder, out, diag);
        if (status != SW_OK) {
            sw_diag_locate(diag, path, start, text->size, (size_t)(comment - start));
            return status;
        }
    }
    return SW_OK;
}

static sw_status take_compiler_flags(sw_arena *arena, const sw_args *args, sw_vet_request *out, sw_diag *diag)
{
    const char *database = sw_args_text(args, "compile-commands", NULL);
    sw_words *flags = &out->compiler_flags;
    if (database)
        SW_TRY(sw_flags_from_database(arena, database, args->operands[0], flags, diag));
    for (size_t i = 1; i < args->operand_count; i++)
        SW_TRY(sw_words_add(flags, args->operands[i], diag));
    for (size_t i = 0, count = 0; i < flags->count; i++) {
        const char *rest = strncmp(flags->items[i], "-isystem", strlen("-isystem")) == 0
                               ? flags->items[i] + strlen("-isystem")
                               : NULL;
        if (rest && (*rest || i + 1 < flags->count))
            out->system_folders[count++] = *rest ? rest + (*rest == '=') : flags->items[i + 1];
    }
    return SW_OK;
}

static sw_status take_limits(const sw_args *args, sw_vet_options *out, sw_diag *diag)
{
    cpu_set_t cores;
    uint64_t jobs = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1,
             mebibytes = SW_VET_USUAL_MEBIBYTES;
    out->most_steps = SW_VET_USUAL_STEPS;
    SW_TRY(sw_args_count(args, "jobs", 1, 256, &jobs, diag));
    SW_TRY(sw_args_count(args, "max-steps", 1, INT64_MAX, &out->most_steps, diag));
    SW_TRY(sw_args_count(args, "max-memory", 1, 1 << 20, &mebibytes, diag));
    out->jobs = (uint32_t)jobs;
    out->most_bytes = mebibytes << 20;
    return SW_OK;
}

sw_status sw_vet_request_read(sw_arena *arena, const sw_args *args, const sw_text *text, sw_vet_request *out,
                              sw_diag *diag)
{
    out->options = (sw_vet_options){ .launches = out->launches,
                                     .launch_count = 1,
                                     .seed = 1,
                                     .seeks_fixes = !sw_args_has(args, "no-fix"),
                                     .keeps_memory = sw_args_has(args, "dump") };
    SW_TRY(take_comments(arena, args, text, out, diag));
    SW_TRY(take_options(args, NULL, out, diag));
    SW_TRY(take_limits(args, &out->options, diag));
    return take_compiler_flags(arena, args, out, diag);
}
