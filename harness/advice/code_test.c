/* The code that advice prints is what a person would write, and compiles: as C, with nvcc, and with clang for
 * AMD. */

#include "advice/advice.h"
#include "advice/code.h"
#include "advice/code_operands.h"
#include "base/file.h"
#include "base/process.h"
#include "ir/streams.h"
#include "model/testing.h"
#include "suite/suite.h"

static sw_diag diag;

static void test_statements(void)
{
    static const struct {
        const char *brief;
        sw_lowering via;
        const char *code;
    } rows[] = {
        { "# cta 0: ld.acquire.cluster.b64 r0, x", SW_THROUGH_PRIMITIVES,
          "r0 = sw_atomic_load_u64(&x, SW_ACQUIRE, SW_CLUSTER);" },
        { "# cta 0: atom.min.s32 r0, x, -1", SW_THROUGH_PRIMITIVES,
          "r0 = sw_atomic_min_i32(&x, -1, SW_RELAXED, SW_DEVICE);" },
        { "# cta 0: atom.release.cta.exch r0, x, r1", SW_THROUGH_LIBCU,
          "r0 = cuda::atomic_ref<uint32_t, cuda::thread_scope_block>(x).exchange(r1, "
          "cuda::memory_order_release);" },
        { "# cta 0: st.volatile x, 1", SW_THROUGH_LIBCU, "*(volatile uint32_t *)&x = 1;" },
        { "# cta 0: membar.sys", SW_THROUGH_HIP, "__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, \"\");" },
        { "# cta 0: bar.sync 0", SW_THROUGH_LIBCU, "__syncthreads();" },
        { "# cta 0: bar.sync 0, 64", SW_THROUGH_PRIMITIVES, "sw_named_barrier_sync(0, 64);" },
        { "# cta 0: bar.warp.sync 0x11", SW_THROUGH_LIBCU, "__syncwarp(0x11);" },
        { "# cta 0: max r0, r1, 2", SW_THROUGH_LIBCU, "r0 = r1 > 2 ? r1 : 2;" },
        { "# cta 0: setp.lt.u32 r0, r1, 2", SW_THROUGH_LIBCU, "r0 = (uint32_t)r1 < (uint32_t)2;" },
        { "# cta 0: lock.relaxed.gpu m", SW_THROUGH_PRIMITIVES, "sw_mutex_lock(&m, SW_DEVICE);" },
        { "# cta 0: st new, 1", SW_THROUGH_LIBCU, "new_ = 1;" },
        { "# cta 0: atom.mul r0, x, 2", SW_THROUGH_PRIMITIVES,
          "// no single call does this: atom.relaxed.gpu.mul r0, x, 2" },
        { "# cta 0: red.add.f32 x, 1.5", SW_THROUGH_PRIMITIVES,
          "sw_atomic_add_f32(&x, (float)1.5, SW_RELAXED, SW_DEVICE);" },
        { "x[4]=0; # cta 0: ld r0, [x+r1]", SW_THROUGH_PRIMITIVES, "r0 = x[r1 / 4];" },
        { "x[4]=0; # cta 0: st.b64 [x+8], 0x100000002", SW_THROUGH_PRIMITIVES,
          "((sw_u64 *)x)[1] = 0x100000002;" },
        { "x[4]=0; # cta 0: st.v2.b32 [x+8], {1, 2}", SW_THROUGH_HIP, "x[2] = 1; x[3] = 2;" },
        { "x @ shared cta 1; # cta 0,cluster 0: st x, 1; # cta 1,cluster 0: exit", SW_THROUGH_PRIMITIVES,
          "((sw_u32 *)sw_cluster_map(&x, 1))[0] = 1;" },
        { "m @ mbarrier 1, cta 1; # cta 0,cluster 0: mbarrier.arrive.cluster _, [m]; # cta 1,cluster 0: exit",
          SW_THROUGH_PRIMITIVES, "sw_mbarrier_arrive_remote(&m, 1);" },
        { "g[4]=0; s[4]=0; s @ shared; m @ mbarrier 1; # cta 0: cp.async.bulk [s], [g], 16, [m]",
          SW_THROUGH_PRIMITIVES, "sw_bulk_copy_to_shared(&s[0], &g[0], 16, &m);" },
        { "s @ mapped; # host: sem.acquire.sys s; # cta 0: sem.release.sys s", SW_THROUGH_LIBCU,
          "sw_handoff_acquire(&s, SW_SYSTEM);" },
        { "m @ mapped; # cta 0: lock.sys m; # host: lock.sys m", SW_THROUGH_PRIMITIVES,
          "sw_bridge_mutex_lock(&m, SW_THIS_SIDE);" },
        { "# host: event.wait e, legacy", SW_THROUGH_LIBCU, "cudaStreamWaitEvent(cudaStreamLegacy, e, 0);" },
        { "x[4]=0; # host: memset [x+4], 7, s0", SW_THROUGH_HIP,
          "hipMemsetD32Async((hipDeviceptr_t)&x[1], 7, 3, s0);" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_arena arena = { 0 };
        sw_text code = { 0 };
        const sw_test *test =
            parse_brief(&arena, sw_arena_format(&arena, "%s; # exists true", rows[i].brief));
        sw_code_statement(test, 0, test->threads[0].code, rows[i].via, &code);
        EXPECT_STRING(sw_text_string(&code), rows[i].code);
        sw_text_close(&code);
        sw_arena_close(&arena);
    }
}

typedef enum { AS_C, FOR_NVIDIA, FOR_AMD, PLATFORMS } platform;

/* A function for each thread that has a kind of statement which no earlier one had. */
typedef struct {
    sw_text files[PLATFORMS], kinds;
    int functions;
} collection;

static const char *object_type(const sw_test *test, int location, sw_lowering via, const char *code)
{
    static const char *const objects[] = { "sw_handoff", "sw_bridge_mutex", "sw_semaphore", "sw_mutex" };
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            if (at->mbarrier.base == location || test->locations[location].object)
                return "sw_mbarrier";
            if (at->address.base != location || !sw_op_is(at->op, SW_IS_PRIMITIVE))
                continue;
            for (size_t i = sw_op_is(at->op, SW_IS_LOCK); i < SW_COUNT(objects); i += 2)
                if (strstr(code, objects[i]))
                    return objects[i];
            return "semaphore";
        }
    }
    return sw_advised_type(test, location, via);
}

static void put_parameters(const sw_test *test, int t, sw_lowering via, const char *code, sw_text *out)
{
    sw_text_put(out, "(unsigned bytes, unsigned lanes, unsigned threads");
    for (int i = 0; i < test->threads[t].register_count; i++) {
        sw_text_format(out, ", int%u_t ", test->threads[t].registers[i].width);
        sw_advised_name(test->threads[t].registers[i].name, out);
    }
    sw_text_put(out, ")\n{\n");
    for (int i = 0; i < test->location_count; i++) {
        const sw_location *location = &test->locations[i];
        const char *type = object_type(test, i, via, code);
        bool is_class = strcmp(type, "semaphore") == 0,
             is_shared = sw_place_is_shared(location->place) && !sw_thread_is_host(&test->threads[t]);
        sw_text_format(out, is_class ? "%s%s &" : "static %s%s ", is_shared && !is_class ? "SHARED " : "",
                       type);
        sw_advised_name(location->name, out);
        sw_text_put(out, is_class ? " = *(semaphore *)some_memory" : "");
        sw_text_format(out, location->length ? "[%u];\n" : ";\n", location->length);
    }
    if (!sw_thread_is_host(&test->threads[t]))
        return;
    for (int i = 0; i < test->stream_count; i++)
        sw_text_format(out, "STREAM(%s);\n", test->streams[i].name);
    for (int i = 0; i < test->event_count; i++)
        sw_text_format(out, "EVENT(%s);\n", test->events[i]);
    for (int i = 1; i <= test->grid_count; i++)
        sw_text_format(out, "auto %s = some_%s;\n", test->grids[i],
                       sw_thread_is_host(&test->threads[sw_grid_thread(test, i)]) ? "callback" : "kernel");
}

static bool has_any(const char *code, const char *const *words)
{
    while (*words && !strstr(code, *words))
        words++;
    return *words;
}

/* primitives/ says which of its calls a back end lacks. */
static bool is_for(platform where, sw_lowering via, const char *code)
{
    static const char *const nvidia[] = { "asm ",  "sw_bulk",  "sw_fence_proxy", "_expect(", "cuda",
                                          "cuMem", "cuStream", "_u128",          NULL };
    if (via != SW_THROUGH_PRIMITIVES)
        return where == (via == SW_THROUGH_HIP ? FOR_AMD : FOR_NVIDIA);
    return where == FOR_NVIDIA || (!has_any(code, nvidia) && !strstr(code, "<<<") &&
                                   !(where == FOR_AMD && strstr(code, "sw_named")));
}

static bool has_new_kind(collection *all, const sw_test *test, int t, sw_lowering via)
{
    bool found = false;
    for (const sw_instruction *at = test->threads[t].code;
         at < test->threads[t].code + test->threads[t].code_count; at++) {
        const sw_location *location =
            at->address.base == SW_NONE ? &(sw_location){ 0 } : &test->locations[at->address.base];
        bool is_access = sw_op_is(at->op, SW_IS_ACCESS), is_atomic = sw_op_is_atomic(at->op);
        char kind[128];
        int length = snprintf(kind, sizeof kind, "<%d %d %d %u %d %d", via, at->op, at->alu, at->width,
                              at->type, at->is_unsigned);
        snprintf(kind + length, sizeof kind - (size_t)length,
                 is_atomic && !at->type ? ">" : " %d %u %d %d %d %d %d %d>",
                 sw_thread_is_host(&test->threads[t]), at->flags, at->vector, at->is_volatile, at->space,
                 at->result == SW_NONE,
                 is_access ? at->order == SW_ORDER_WEAK : (int)(8 * at->order + at->scope),
                 location->owner != SW_NONE);
        found |= !strstr(sw_text_string(&all->kinds), kind) && (sw_text_put(&all->kinds, kind), true);
    }
    return found;
}

static void collect(collection *all, const sw_test *test, sw_lowering via)
{
    for (int t = 0; test && t < test->thread_count; t++) {
        if (!has_new_kind(all, test, t, via))
            continue;
        sw_text code = { 0 };
        for (int i = 0; i < test->threads[t].code_count; i++) {
            sw_code_statement(test, t, &test->threads[t].code[i], via, &code);
            sw_text_put(&code, "\n");
        }
        for (platform where = AS_C; where < PLATFORMS; where++) {
            if (!is_for(where, via, sw_text_string(&code)))
                continue;
            sw_text_format(&all->files[where], "// %s\n%s void thread_%d", test->name,
                           sw_thread_is_host(&test->threads[t]) ? "" : "KERNEL", all->functions++);
            put_parameters(test, t, via, sw_text_string(&code), &all->files[where]);
            sw_text_format(&all->files[where], "%s}\n", sw_text_string(&code));
        }
        sw_text_close(&code);
    }
}

/* As advice does, it gives the vendors' styles only for what C++ can say. */
static void collect_styles(collection *all, const sw_test *test, const sw_test *in_cxx)
{
    collect(all, test, SW_THROUGH_PRIMITIVES);
    collect(all, in_cxx, SW_THROUGH_LIBCU);
    collect(all, in_cxx, SW_THROUGH_HIP);
}

static void collect_suite(collection *all, const char *name)
{
    sw_suite suite;
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = name }, stderr, &diag), SW_OK);
    for (size_t i = 0; i < suite.count; i++) {
        sw_arena arena = { 0 };
        const sw_test *test = suite.entries[i].test;
        sw_advice advice = { 0 };
        if (strstr(test->name, "-broken"))
            EXPECT_INT(
                sw_advise(&arena, test, (sw_advice_options){ model_named("ptx"), 1, 600 }, &advice, &diag),
                SW_OK);
        if (advice.fixes.count)
            collect_styles(all, advice.fixes.items[0].test, advice.fixes.items[0].cxx);
        bool is_cxx = !sw_test_uses(test, SW_IS_ASYNC | SW_IS_BULK | SW_IS_MBARRIER | SW_IS_PROXY_FENCE |
                                              SW_IS_RESTRICTED_FENCE | SW_USES_TENSORMAP | SW_COMMITS |
                                              SW_AWAITS_GROUPS);
        collect_styles(all, test, is_cxx ? test : NULL);
        sw_arena_close(&arena);
    }
    sw_suite_close(&suite);
}

/* False if the compiler is absent. */
static bool expect_compiles(const char *folder, const char *name, const sw_text *source, const char **argv)
{
    sw_arena arena = { 0 };
    sw_text output = { 0 };
    const char *path = sw_arena_format(&arena, "%s/%s", folder, name);
    EXPECT_INT(sw_file_write(path, source->data, source->size, &diag), SW_OK);
    argv[1] = path;
    sw_status status = sw_process_run(argv, NULL, 600, &output, &diag);
    if (status != SW_ERR_UNSUPPORTED && !EXPECT_INT(status, SW_OK))
        fprintf(stderr, "%.6000s\n", sw_text_string(&output));
    if (status == SW_OK || status == SW_ERR_UNSUPPORTED)
        remove(path);
    sw_text_close(&output);
    sw_arena_close(&arena);
    return status != SW_ERR_UNSUPPORTED;
}

int main(void)
{
    static const char *const preludes[] = {
        [AS_C] = "#define KERNEL\n#define SHARED\n",
        [FOR_NVIDIA] =
            "#include <cooperative_groups.h>\n#include <cuda.h>\n#include <cuda/atomic>\n#include "
            "<cuda/semaphore>\n"
            "#define STREAM(name) cudaStream_t name = 0\n#define EVENT(name) cudaEvent_t name = 0\n"
            "typedef cuda::counting_semaphore<cuda::thread_scope_device> semaphore;\n__managed__ int "
            "some_memory[4];\n",
        [FOR_AMD] = "#include <hip/hip_runtime.h>\n#define STREAM(name) hipStream_t name = 0\n#define "
                    "EVENT(name) hipEvent_t name = 0\n",
    };
    collection all = { 0 };
    for (platform where = AS_C; where < PLATFORMS; where++)
        sw_text_format(
            &all.files[where], "%s#include <scopewise/sync.h>\n#include <stdint.h>\n%s", preludes[where],
            where == AS_C
                ? ""
                : "#define KERNEL __global__\n#define SHARED __shared__\n__global__ void some_kernel() {}\n"
                  "void some_callback(void *) {}\nstatic dim3 grid, block;\n");
    test_statements();
    collect_suite(&all, "standard");
    collect_suite(&all, "conformance");
    sw_text made = { 0 };
    EXPECT(sw_folder_temporary(&made, &diag) == SW_OK && all.functions > 200);
    const char *folder = sw_text_string(&made), *include = "-Iprimitives/include";
    bool has_all =
        expect_compiles(folder, "code.c", &all.files[AS_C],
                        (const char *[]){ "cc", "", "-std=c11", "-Werror", "-fsyntax-only", include, NULL });
    has_all &= expect_compiles(folder, "code.cu", &all.files[FOR_NVIDIA],
                               (const char *[]){ "nvcc", "", "-arch=sm_90a", "-cubin", "-Xptxas=-O0", "-w",
                                                 "-o", "/dev/null", include, NULL });
    has_all &= expect_compiles(folder, "code.hip", &all.files[FOR_AMD],
                               (const char *[]){ "clang-19", "", "--offload-arch=gfx90a", "-nogpulib",
                                                 "-fsyntax-only", "-w", include, NULL });
    remove(folder); /* it keeps a file that did not compile */
    sw_text_close(&made);
    printf("%d functions were written\n", all.functions);
    for (platform where = AS_C; where < PLATFORMS; where++)
        sw_text_close(&all.files[where]);
    sw_text_close(&all.kinds);
    return sw_expect_status() ? 1 : has_all ? 0 : SW_TEST_SKIP;
}
