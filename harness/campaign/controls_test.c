/* Each kind of control, and that the forbidden tests of the built-in suites have the ones that they need. */
#include "base/expect.h"

#include "campaign/test_state.h"
#include "model/model.h"
#include "suite/suite.h"
#include "syntax/parse.h"
#include "syntax/print.h"

#define ACROSS "P0@cta 0,gpu 0|P1@cta 1,gpu 0;\n"
#define CLUSTER "P0@cta 0,cluster 0,gpu 0|P1@cta 1,cluster 0,gpu 0;\n"

static sw_allowed ask(sw_arena *arena, const char *name, const sw_test *test)
{
    const sw_model *model;
    sw_diag diag = { 0 };
    sw_allowed allowed = { 0 };
    if (sw_model_find(name, &model, &diag) != SW_OK ||
        sw_model_check(arena, model, test, (sw_machine){ 0 }, &allowed, &diag) != SW_OK)
        EXPECT_STRING(diag.message, "");
    return allowed;
}

/* The first candidate of that kind that allows the target, and whose name ends so. */
static const sw_test *find(sw_arena *arena, const sw_test *test, sw_control_kind kind, const char *ending)
{
    sw_control_candidate next = { 0 };
    for (int number = 0; !next.is_last; number++) {
        if (!EXPECT_INT(sw_control_make(arena, test, kind, number, &next, &(sw_diag){ 0 }), SW_OK))
            break;
        if (!next.test || (*ending && strcmp(strchr(next.test->name, '~') + 1, ending) != 0))
            continue;
        sw_allowed allowed = ask(arena, kind == SW_CONTROL_WEAKENED ? "ptx" : "sc", next.test);
        if (allowed.target_allowed && !allowed.barrier_can_hang)
            return next.test;
    }
    return NULL;
}

/* A thread's code, as one line. */
static void put_code(const sw_test *test, int t, sw_text *out)
{
    for (int i = 0; i < test->threads[t].code_count; i++) {
        sw_text_put(out, i ? "; " : "");
        sw_instruction_print(test, t, &test->threads[t].code[i], out);
    }
}

static void test_each_step(void)
{
    static const struct {
        const char *source; /* or a file of litmus/ */
        const char *name;
        sw_control_kind kind;
        int thread;
        const char *code; /* a part of that thread's; NULL if there must be no such control */
    } rows[] = {
        { "protocols/mbarrier-phase-fixed", "no-wait", SW_CONTROL_WEAKENED, 1,
          "mov r9, 1; beq r9, 0, WAIT; ld" },
        { "protocols/mbarrier-phase-fixed", "P0-relaxed", SW_CONTROL_WEAKENED, 0, "mbarrier.arrive.relaxed" },
        { "protocols/remote-arrive-fixed", "block-scope", SW_CONTROL_WEAKENED, 0, "mbarrier.arrive" },
        { "protocols/bulk-publish-fixed", "read-wait", SW_CONTROL_WEAKENED, 0, "wait_group.read 0" },
        { "protocols/bulk-publish-fixed", "no-proxy-fence", SW_CONTROL_WEAKENED, 0,
          "st.weak tile, 1; cp.async.bulk" },
        { "protocols/bulk-publish-fixed", "no-wait", SW_CONTROL_WEAKENED, 0, "commit_group; st.release" },
        { "protocols/cp-async-wait-fixed", "no-wait", SW_CONTROL_WEAKENED, 0, "cp.async" },
        { "protocols/cluster-arrive-fixed", "P0-relaxed", SW_CONTROL_WEAKENED, 0,
          "arrive.relaxed; barrier.cluster.wait" },
        { "protocols/cluster-arrive-fixed", "no-wait", SW_CONTROL_WEAKENED, 1,
          "ld.weak r0, data; barrier.cluster.wait" },
        { "PTX t\n{x=0;f=0;x @ shared cta 0;f @ shared cta 0;}\n" CLUSTER
          "st.weak x,1|ld.relaxed.cluster r0,f;\n"
          "fence.release.sync_restrict::shared::cta.cluster|fence.acquire.sync_restrict::shared::cluster."
          "cluster;\n"
          "st.relaxed.cluster f,1|ld.weak r1,x;\nexists (P1:r0==1 /\\ P1:r1==0)",
          "no-restricted-fence", SW_CONTROL_WEAKENED, 0, "st.weak x, 1; st.relaxed" },
        { "driver/event-fixed", "P2-no-wait-3", SW_CONTROL_WEAKENED, 2, "event.record e, s0; launch b, s1" },
        { "driver/event-fixed", "own-streams", SW_CONTROL_WEAKENED, 2, "launch a, own0; launch b, own1" },
        { "driver/same-stream-fixed", "", SW_CONTROL_WEAKENED, 2, "launch a, own0; launch b, own1" },
        { "driver/stream-value-fixed", "no-wait", SW_CONTROL_WEAKENED, 2, "s0; launch b, s1" },
        { "driver/dependent-launch-fixed", "no-wait", SW_CONTROL_WEAKENED, 2, "launch.programmatic" },
        { "driver/copy-back-fixed", "no-wait", SW_CONTROL_WEAKENED, 1, "memcpy" },
        { "PTX t\n{x=0;x @ mapped;}\nP0@cta 0,grid a|P1@host;\nst.weak x,1|launch a,s0;\n|L:;\n|stream.query "
          "r1,s0;\n|beq r1,0,L;\n"
          "|ld.weak r0,x;\nexists (P1:r0==0)",
          "no-wait", SW_CONTROL_WEAKENED, 1, "L:; mov r1, 1; beq" },
        { "sb/sb-within-shared-cta-scfence", "", SW_CONTROL_REORDERED, 0,
          "ld.relaxed.cta r0, y; fence.sc.cta; st.relaxed.cta x, 1" },
        { "semaphore/semaphore-within-shared-cta-relacq", "", SW_CONTROL_REORDERED, 0,
          "sem.release.cta sem; st" },
        { "protocols/mbarrier-phase-fixed", "P1-swap-1-4", SW_CONTROL_REORDERED, 1,
          "ld.weak r0, data; WAIT:; mbarrier" },
        { "PTX t\n{x=1;y=0;}\n" ACROSS
          "ld.relaxed.gpu r0,x|ld.relaxed.gpu r1,y;\nst.relaxed.gpu y,r0|;\nexists (P1:r1==0 /\\ y==0)",
          "", SW_CONTROL_REORDERED, 0, NULL },
        { "PTX t\n{x=0;}\n" ACROSS "atom.add.acq_rel.gpu r0,x,1|red.add.gpu x,1;\nexists (x==1)", "",
          SW_CONTROL_SPLIT, 0,
          "ld.acquire.gpu %part1, x; add %part2, %part1, 1; st.release.gpu x, %part2; mov r0, %part1" },
        { "PTX t\n{x=0;}\n" ACROSS
          "atom.cas.gpu r0,x,0,1|atom.cas.gpu r0,x,0,2;\nexists (P0:r0==0 /\\ P1:r0==0)",
          "", SW_CONTROL_SPLIT, 0, "st.relaxed.gpu x, %part1; atom" },
        { "PTX t\n{x=0;}\n" ACROSS
          "atom.exch.gpu.b128 r0,x,1|atom.exch.gpu.b128 r0,x,2;\nexists (P0:r0==0 /\\ P1:r0==0)",
          "", SW_CONTROL_SPLIT, 0, "st.relaxed.gpu.b128 x, %part1; atom" },
        { "PTX t\n{x=0;}\n" ACROSS
          "atom.add.gpu.f32 r0,x,1.0|atom.add.gpu.f32 r0,x,1.0;\nexists (P0:r0==0 /\\ P1:r0==0)",
          "", SW_CONTROL_SPLIT, 0, "st.relaxed.gpu x, %part1; atom" },
        { "width/width-tear-b64-within-shared", "", SW_CONTROL_SPLIT, 0, "st.relaxed.cta [x+4], 1" },
        { "width/width-race-b64-across-global", "", SW_CONTROL_SPLIT, 0, "[x+4]" },
        { "width/width-tear-b128-across-global", "", SW_CONTROL_SPLIT, 0,
          "st.relaxed.gpu.b64 [x+8], 4294967297" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_arena arena = { 0 };
        sw_diag diag = { 0 };
        sw_text code = { 0 };
        const sw_test *test, *control = NULL;
        const char *source = rows[i].source;
        sw_status status =
            strchr(source, '\n')
                ? sw_test_parse(&arena, "row", source, strlen(source), &test, &diag)
                : sw_test_load(&arena, sw_arena_format(&arena, "litmus/%s.litmus", source), &test, &diag);
        if (status == SW_OK && EXPECT(!ask(&arena, "ptx", test).target_allowed))
            control = find(&arena, test, rows[i].kind, rows[i].name);
        if (control)
            put_code(control, rows[i].thread, &code);
        if (!EXPECT_STRING(diag.message, "") ||
            !(rows[i].code ? EXPECT_CONTAINS(code.data, rows[i].code) : EXPECT(!control)))
            fprintf(stderr, "  in row %zu\n", i);
        sw_text_close(&code);
        sw_arena_close(&arena);
    }
}

/* Inside a block the hardware may show no weak state at all. */
static void test_core_needs_no_weak_state(void)
{
    sw_suite suite = { 0 };
    size_t guarded = 0;
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = "core" }, stderr, &(sw_diag){ 0 }), SW_OK);
    for (size_t i = 0; i < suite.count; i++) {
        sw_arena arena = { 0 };
        const sw_test *test = suite.entries[i].test;
        sw_allowed allowed = ask(&arena, "ptx", test);
        if (!allowed.target_allowed && !allowed.separate && ++guarded &&
            !EXPECT(find(&arena, test, SW_CONTROL_REORDERED, "")))
            fprintf(stderr, "  in %s\n", test->name);
        sw_arena_close(&arena);
    }
    EXPECT_INT(guarded, 55);
    sw_suite_close(&suite);
}

static bool has_runnable_control(const sw_test *test, sw_control_kind kind)
{
    static const sw_device_info hopper = {
        .backend = SW_CUDA, .arch = "sm_90", .device_count = 1, .clusters = true, .concurrent_managed = true
    };
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    const sw_model *model;
    bool found = false;
    sw_model_find("ptx", &model, &diag);
    sw_control_candidate next = { 0 };
    for (int number = 0;
         !found && !next.is_last && sw_control_make(&arena, test, kind, number, &next, &diag) == SW_OK;
         number++) {
        sw_test_state control = { 0 };
        found =
            next.test && !next.is_slight &&
            (kind == SW_CONTROL_WEAKENED || sw_control_shows_by_interleaving(next.test)) &&
            sw_test_state_open(&arena, &control, next.test, model, SW_THROUGH_PTX, &hopper, &diag) == SW_OK &&
            !control.skipped && control.allowed.target_allowed;
    }
    sw_arena_close(&arena);
    return found;
}

/* Of a suite in which every target is forbidden: that many in a thousand must have a control that a GPU can
 * run. An argument lists the others. */
static void test_suite_has_controls(const char *name, size_t least, bool lists)
{
    sw_suite suite = { 0 };
    size_t controlled = 0, count = 0;
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = name }, stderr, &(sw_diag){ 0 }), SW_OK);
    for (size_t i = 0; i < suite.count; i += lists ? 1 : 3, count++) {
        const sw_test *test = suite.entries[i].test;
        bool second =
            has_runnable_control(test, SW_CONTROL_REORDERED) || has_runnable_control(test, SW_CONTROL_SPLIT);
        bool first = (lists || !second) && has_runnable_control(test, SW_CONTROL_WEAKENED);
        controlled += first || second;
        if (lists && !second && !sw_test_uses(test, SW_IS_API))
            printf("%s %s\n", first ? "only-weakened" : "none", test->name);
        else if (lists && !second && !first)
            printf("none %s\n", test->name);
    }
    EXPECT(controlled * 1000 >= least * count);
    sw_suite_close(&suite);
}

int main(int argc, char **argv)
{
    (void)argv;
    test_suite_has_controls("conformance", 990, argc > 1);
    test_each_step();
    test_core_needs_no_weak_state();
    return sw_expect_status();
}
