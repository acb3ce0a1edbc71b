#include "campaign/reproducer.h"

#include "base/file.h"
#include "base/flatten.h"
#include "base/process.h"
#include "campaign/schedule.h"
#include "codegen/emit.h"
#include "codegen/question.h"
#include "device/plan.h"
#include "reports/results/results.h"
#include "syntax/print.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *image; /* what build.sh makes of the kernel */
    const char *recorded, *disassemble[4];
    const char *compile_kernel, *link;
} kinds[] = {
    [SW_CPU] = { "", "recorded.so", { "objdump", "-d" }, NULL, "" },
    [SW_CUDA] = { "kernel.cubin",
                  "recorded.cubin",
                  { "nvdisasm", "-c" },
                  "nvcc -x cu -cubin -w -o kernel.cubin repro.c -arch=",
                  " -I\"$CUDA_HOME/include\" -L\"$CUDA_HOME/lib64/stubs\" -lcuda" },
    [SW_HIP] = { "kernel.hsaco",
                 "recorded.hsaco",
                 { "llvm-objdump", "-d" },
                 "hipcc -x hip --genco -O3 -w -o kernel.hsaco repro.c --offload-arch=",
                 " -D__HIP_PLATFORM_AMD__ -I\"$ROCM_PATH/include\" -L\"$ROCM_PATH/lib\" "
                 "-lamdhip64" },
};

typedef struct {
    const sw_campaign *campaign;
    const sw_device_info *facts;
    const char *folder;
    sw_arena arena;
    sw_test_state test_state;
    sw_text text, part;
} writer;

/* Write `text` as that file of the folder, and empty it. */
static sw_status save(writer *w, const char *name, sw_diag *diag)
{
    const char *path = sw_arena_format(&w->arena, "%s/%s", w->folder, name);
    if (!path || w->text.failed || w->part.failed)
        return sw_fail_nomem(diag);
    sw_status status = sw_file_write(path, w->text.data, w->text.size, diag);
    sw_text_clear(&w->text);
    return status;
}

/* Planning twice, over different pools, shows which words are addresses. */
static void put_launch(writer *w, sw_plan *plan)
{
    enum { POOL_BITS = 48 };
    const sw_layout *layout = &w->test_state.program.layout;
    const sw_pools origin = { { 0 } },
                   apart = { { 1ULL << POOL_BITS, 2ULL << POOL_BITS, 3ULL << POOL_BITS } };
    sw_stress stress = *w->campaign->settings;
    sw_plan moved;
    sw_stress_fit(&stress, layout, w->facts);
    sw_plan_make(layout, &stress, w->facts, &origin, false, plan);
    sw_plan_make(layout, &stress, w->facts, &apart, false, &moved);
    plan->launch.spin_limit = moved.launch.spin_limit = sw_schedule_spin_limit(&w->test_state);
    uint64_t words[2][sizeof(sw_launch) / sizeof(uint64_t)];
    memcpy(words[0], &plan->launch, sizeof(sw_launch));
    memcpy(words[1], &moved.launch, sizeof(sw_launch));
    sw_text_put(
        &w->part,
        "/* An sw_launch for the settings in facts.json: each word, and the pool, from 1, that it is an "
        "offset into. */\nstatic const sw_u64 case_launch[][2] = {");
    for (size_t i = 0; i < SW_COUNT(words[0]); i++)
        sw_text_format(&w->part, "%s{ 0x%" PRIx64 ", %u },", i % 4 ? " " : "\n    ", words[0][i],
                       (unsigned)((words[1][i] - words[0][i]) >> POOL_BITS));
    sw_text_put(&w->part, "\n};\nstatic const sw_u64 case_pools[] = { ");
    for (sw_memory_kind kind = 0; kind <= SW_MEMORY_MANAGED; kind++)
        sw_text_format(&w->part, "%zu, ",
                       sw_plan_needs(layout, kind) ? sw_pool_size(layout->backend, kind) : 0);
    sw_text_put(&w->part, "};\nstatic const sw_u32 case_host_roles[] = { ");
    for (uint32_t r = 0; r < layout->role_count; r++)
        if (layout->roles[r].is_host)
            sw_text_format(&w->part, "%u, ", r);
    sw_text_put(&w->part, "0 };\n");
}

static void put_answer(writer *w)
{
    const sw_test *test = w->test_state.test;
    sw_text_put(&w->part, "static const char *const case_columns[] = { ");
    for (int c = 0; c < test->column_count; c++) {
        sw_text_put(&w->part, "\"");
        for (const char *at = test->columns[c].name; *at; at++)
            sw_text_format(&w->part, strchr("\"\\?", *at) ? "\\%c" : "%c", *at);
        sw_text_put(&w->part, "\", ");
    }
    sw_text_format(
        &w->part,
        "0 };\n/* The states that the %s model allows. */\nstatic const sw_u64 case_allowed[][%d] = {\n",
        sw_model_name(w->campaign->model), test->state_width + 1);
    const sw_value *value = w->test_state.allowed.states;
    for (size_t s = 0; s < w->test_state.allowed.state_count; s++) {
        sw_text_put(&w->part, "    { ");
        for (int c = 0; c < test->state_width; c++)
            sw_text_format(&w->part, "0x%" PRIx64 ", ", (uint64_t)*value++);
        sw_text_put(&w->part, "},\n");
    }
    sw_text_put(&w->part, "    { 0 },\n};\nstatic const sw_comparison case_filter[] = {\n");
    uint32_t steps = sw_prop_comparisons(test->filter);
    for (const sw_comparison *c = w->test_state.program.question; c < w->test_state.program.question + steps;
         c++)
        sw_text_format(&w->part, "    { { (sw_i64)0x%llx, (sw_i64)0x%llx }, { %u, %u }, %u, { %u, %u } },\n",
                       (sw_u64)c->constant[0], (sw_u64)c->constant[1], c->column[0], c->column[1], c->accepts,
                       c->next[0] == steps ? SW_IS_TARGET : c->next[0],
                       c->next[1] == steps ? SW_IS_TARGET : c->next[1]);
    sw_text_put(&w->part, "    { { 0 } },\n};\n");
}

static void put_case(writer *w)
{
    const sw_layout *layout = &w->test_state.program.layout;
    sw_plan plan;
    sw_text_put(&w->part, "\n#include \"codegen/kernel/histogram.h\"\n\n");
    put_launch(w, &plan);
    put_answer(w);
    const struct {
        const char *name;
        size_t value;
    } macros[] = {
        { "GPU", layout->backend != SW_CPU },
        { "HIP", layout->backend == SW_HIP },
        { "BLOCKS", plan.grid.blocks },
        { "THREADS", plan.grid.threads },
        { "CLUSTER", plan.grid.cluster },
        { "SHARED_BYTES", plan.grid.shared_bytes },
        { "HOST_ROLES", layout->host_roles },
        { "HOST_THREADS", plan.host_threads },
        { "COLUMNS", layout->column_count },
        { "STATE", (size_t)w->test_state.test->state_width },
        { "ALLOWED", w->test_state.allowed.state_count },
        { "FILTER", w->test_state.test->filter != NULL },
    };
    for (size_t i = 0; i < SW_COUNT(macros); i++)
        sw_text_format(&w->part, "#define CASE_%s %zu\n", macros[i].name, macros[i].value);
    sw_text_format(&w->part, "#define CASE_IMAGE \"%s\"\n\n#include \"codegen/kernel/standalone.h\"\n",
                   kinds[layout->backend].image);
}

static void flatten_part(writer *w)
{
    sw_source_flatten(sw_text_string(&w->part), &w->text);
    sw_text_clear(&w->part);
}

static sw_status write_source(writer *w, sw_diag *diag)
{
    const sw_layout *layout = &w->test_state.program.layout;
    sw_text_put(
        &w->text,
        "/* A reproducer for test.litmus. build.sh compiles this file once for the device and once for the "
        "host.\n * The test's threads are sw_thread_p0, sw_thread_p1, ...; main is at the end. */\n"
        "#if defined(__CUDACC__) || defined(__HIP__)\n");
    if (layout->backend != SW_CPU) {
        sw_text_put(&w->part, "#include <scopewise/atomic.h>\n"); /* whole, for the count */
        sw_emit(w->test_state.test, layout, SW_SIDE_OF_KERNEL, &w->part);
        sw_text_put(&w->part, "#include \"codegen/kernel/count.h\"\n");
    }
    flatten_part(w);
    sw_text_put(&w->text, "#else\n#define _GNU_SOURCE\n");
    if (layout->host_roles)
        sw_emit(w->test_state.test, layout, SW_SIDE_OF_HOST, &w->part);
    put_case(w);
    flatten_part(w);
    sw_text_put(&w->text, "#endif\n");
    return save(w, "repro.c", diag);
}

/* A folder with only NVRTC or hipRTC in it can build no program, so the script then says what it uses
 * instead. */
void sw_script_find_toolkit(sw_backend backend, sw_text *script)
{
    static const struct {
        const char *variable, *compiler, *usual;
    } toolkits[] = { [SW_CUDA] = { "CUDA_HOME", "nvcc", "/usr/local/cuda" },
                     [SW_HIP] = { "ROCM_PATH", "hipcc", "/opt/rocm" } };
    const char *variable = toolkits[backend].variable, *compiler = toolkits[backend].compiler;
    sw_toolkit_place place;
    if (sw_locate_compiler(backend, &place, &(sw_diag){ 0 }) != SW_OK)
        snprintf(place.root, sizeof place.root, "%s", toolkits[backend].usual);
    sw_text_put(
        script,
        "# The toolkit that scopewise used. An argument names another: sh build.sh FOLDER\ntoolkit=${1:-'");
    for (const char *at = place.root; *at; at++)
        sw_text_format(script, *at == '\'' ? "%c\\''" : "%c", *at);
    sw_text_format(script,
                   "'}\nif [ -x \"$toolkit/bin/%s\" ]; then\n    %s=$toolkit PATH=$toolkit/bin:$PATH\nelse\n"
                   "    PATH=$PATH:${%s:=%s}/bin\n"
                   "    echo \"note: $toolkit has no %s, so this uses $(command -v %s), which may make other "
                   "code\" >&2\nfi\n",
                   compiler, variable, variable, toolkits[backend].usual, compiler, compiler);
}

static sw_status write_script(writer *w, const char *recorded, sw_diag *diag)
{
    sw_backend backend = w->facts->backend;
    sw_text_put(
        &w->text,
        "#!/bin/sh\n# Run as: sh build.sh. Then ./repro [SECONDS] exits 1 if it sees a forbidden state.\n");
    if (backend != SW_CPU)
        sw_text_format(
            &w->text,
            "# ./repro SECONDS %s runs the code that scopewise ran, in place of what is built here.\n",
            recorded);
    sw_text_put(&w->text, "set -e\ncd \"$(dirname \"$0\")\"\n");
    if (kinds[backend].compile_kernel) {
        sw_script_find_toolkit(backend, &w->text);
        sw_text_format(&w->text, "%s'%s%s'\n", kinds[backend].compile_kernel, w->facts->arch,
                       w->test_state.program.layout.tensor_maps ? "a" : "");
    }
    sw_text_format(&w->text, "cc -std=gnu11 -O2 -fno-strict-aliasing -pthread -o repro repro.c%s\n",
                   kinds[backend].link);
    return save(w, "build.sh", diag);
}

static sw_status write_machine_code(writer *w, const char *recorded, sw_diag *diag)
{
    sw_backend backend = w->facts->backend;
    sw_compilers compilers;
    sw_emit_side side = backend == SW_CPU ? SW_SIDE_OF_HOST : SW_SIDE_OF_KERNEL;
    sw_text image = { 0 };
    sw_emit(w->test_state.test, &w->test_state.program.layout, side, &w->part);
    sw_compilers_open(&compilers, w->facts, w->campaign->jit, w->campaign->via);
    sw_status status = compilers.status[side];
    *diag = compilers.why[side];
    if (status == SW_OK)
        status = sw_compile(&compilers.of[side], sw_text_string(&w->part), &image, diag);
    sw_text_append(&w->text, image.data, image.size);
    sw_text_close(&image);
    SW_TRY(status);
    SW_TRY(save(w, recorded, diag));
    const char *const argv[] = { kinds[backend].disassemble[0], kinds[backend].disassemble[1], recorded,
                                 NULL };
    sw_diag absent; /* the listing is a convenience: the code itself is there */
    return sw_process_run(argv, w->folder, 60, &w->text, &absent) == SW_OK ? save(w, "recorded.txt", diag)
                                                                           : SW_OK;
}

static sw_status write_all(writer *w, const sw_test *test, const json_t *facts, sw_diag *diag)
{
    SW_TRY(sw_test_state_open(&w->arena, &w->test_state, test, w->campaign->model, w->campaign->via, w->facts,
                              diag));
    if (w->test_state.skipped)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "%.900s", w->test_state.skipped);
    const char *recorded =
        w->campaign->jit && w->facts->backend == SW_CUDA ? "recorded.ptx" : kinds[w->facts->backend].recorded;
    SW_TRY(sw_folder_make(w->folder, diag));
    sw_test_print(test, &w->text);
    SW_TRY(save(w, "test.litmus", diag));
    sw_json_put(&w->text, facts);
    sw_text_put(&w->text, "\n");
    SW_TRY(save(w, "facts.json", diag));
    if (w->test_state.program.layout.submission
            .is_used) /* the standalone skeleton has one kernel, and no calls */
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "the test calls the driver, so 'scopewise shrink' writes its program");
    SW_TRY(write_source(w, diag));
    SW_TRY(write_script(w, recorded, diag));
    return write_machine_code(w, recorded, diag);
}

sw_status sw_reproducer_write(const sw_campaign *campaign, const sw_test *test, const json_t *facts,
                              const char *folder, sw_diag *diag)
{
    writer w = { .campaign = campaign, .facts = &campaign->device->info, .folder = folder };
    sw_status status = write_all(&w, test, facts, diag);
    sw_test_state_close(&w.test_state);
    sw_arena_close(&w.arena);
    sw_text_close(&w.text);
    sw_text_close(&w.part);
    return status;
}
