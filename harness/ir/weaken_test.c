#include "base/expect.h"
#include "ir/test_hash.h"
#include "ir/weaken.h"
#include "syntax/parse.h"
#include "syntax/print.h"

static sw_arena arena;
static sw_diag diag;

static const sw_test *parse(const char *program)
{
    const char *text = sw_arena_format(&arena, "PTX t\n%s exists true", program);
    const sw_test *test;
    EXPECT_INT(sw_test_parse(&arena, "row", text, strlen(text), &test, &diag), SW_OK);
    return test;
}

static void test_steps(void)
{
    static const struct {
        bool up;
        const char *program, *steps;
    } rows[] = {
        { false, "P0@cta 0; st x,1; ld.relaxed.cta r0,x;", "" },
        { false, "P0@cta 0; fence.acq_rel.gpu;",
          "P0: fence.acq_rel.gpu becomes fence.acquire.gpu\nP0: fence.acq_rel.gpu becomes fence.release.gpu\n"
          "P0: fence.acq_rel.gpu becomes fence.acq_rel.cta\nP0: remove fence.acq_rel.gpu\n" },
        { false, "P0@cta 0,cluster 0|P1@cta 1,cluster 0; lock.gpu m|;",
          "P0: lock.gpu m becomes lock.relaxed.gpu m\nP0: lock.gpu m becomes lock.cluster m\n" },
        { false, "P0@cta 0|P1@host; st.volatile x,1|ld.acquire.sys r0,x;",
          "P0: st.volatile x, 1 becomes st.relaxed.gpu x, 1\nP1: ld.acquire.sys r0, x becomes ld.relaxed.sys "
          "r0, x\n" },
        { false, "P0@cta 0|P1@cta 0|P2@cta 1; bar.arrive 1|bar.sync 1|bar.sync 1;",
          "P0: remove bar.cta.arrive 1\nP2: remove bar.cta.sync 1\n" },
        { false, "{s @ shared;} P0@cta 0; fence.proxy.async; cp.async.bulk x,s; cp.async.bulk.wait_group 0;",
          "P0: fence.proxy.async becomes fence.proxy.async.global\n"
          "P0: fence.proxy.async becomes fence.proxy.async.shared::cluster\nP0: remove fence.proxy.async\n"
          "P0: cp.async.bulk.wait_group 0 becomes cp.async.bulk.wait_group 1\n"
          "P0: cp.async.bulk.wait_group 0 becomes cp.async.bulk.wait_group.read 0\n"
          "P0: remove cp.async.bulk.wait_group 0\n" },
        { false, "{m @ mbarrier 1;} P0@cta 0; mbarrier.test_wait.parity.relaxed.cta r0,[m],0;",
          "P0: mbarrier.test_wait.relaxed.cta.parity r0, [m], 0 becomes mov r0, 1\n" },
        { false, "P0@cta 0; fence.proxy.tensormap::generic.release.gpu;",
          "P0: fence.proxy.tensormap::generic.release.gpu becomes "
          "fence.proxy.tensormap::generic.release.cta\n"
          "P0: remove fence.proxy.tensormap::generic.release.gpu\n" },
        { false, "P0@host; event.record e,s0; event.wait e,s1; stream.query r0,s1; device.sync;",
          "P0: remove event.wait e, s1\nP0: stream.query r0, s1 becomes mov r0, 1\nP0: remove "
          "device.sync\n" },
        { true, "P0@cta 0; cp.async.wait_group 1;",
          "P0: cp.async.wait_group 1 becomes cp.async.wait_group 0\n" },
        { true, "P0@cta 0; ld.global.nc r0,x;",
          "P0: ld.weak.nc r0, x becomes ld.relaxed.cta r0, x\nP0: ld.weak.nc r0, x becomes ld.weak r0, x\n" },
        { true, "P0@cta 0; st x,1; fence.sc.sys;",
          "P0: st.weak x, 1 becomes st.relaxed.cta x, 1\nP0: add fence.acquire.cta before fence.sc.sys\n"
          "P0: add fence.release.cta before fence.sc.sys\n" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        const sw_test *test = parse(rows[i].program);
        sw_edits steps;
        sw_text text = { 0 };
        EXPECT_INT((rows[i].up ? sw_test_strengthenings : sw_test_weakenings)(&arena, test, &steps, &diag),
                   SW_OK);
        for (size_t k = 0; k < steps.count; k++) {
            sw_edit_print(test, &steps.edits[k], &text);
            sw_text_put(&text, "\n");
        }
        EXPECT_STRING(sw_text_string(&text), rows[i].steps);
        sw_text_close(&text);
    }
}

static void test_last_removal(const char *program, const char *rest)
{
    const sw_test *test = parse(program);
    sw_edits steps;
    int written = test->threads[1].code_count;
    EXPECT_INT(sw_test_weakenings(&arena, test, &steps, &diag), SW_OK);
    if (!EXPECT_INT(steps.count, 2))
        return;
    EXPECT(sw_test_hash(sw_edit_apply(&arena, test, &steps.edits[1])).low == sw_test_hash(parse(rest)).low);
    EXPECT_INT(test->threads[1].code_count, written);
}

int main(void)
{
    test_steps();
    test_last_removal("P0@cta 0|P1@cta 0; bar.sync 0|bar.sync 0; st x,1|bar.sync 0; bar.sync 0|ld r0,x;",
                      "P0@cta 0|P1@cta 0; bar.sync 0|bar.sync 0; st x,1|ld r0,x;");
    test_last_removal("P0@cta 0,cluster 0|P1@cta 1,cluster 0; barrier.cluster.arrive|bar.cluster.sync;"
                      "st x,1|ld r0,x; barrier.cluster.wait|;",
                      "P0@cta 0,cluster 0|P1@cta 1,cluster 0; st x,1|ld r0,x;");
    EXPECT(sw_order_covers(SW_ORDER_ACQ_REL, SW_ORDER_RELEASE) &&
           !sw_order_covers(SW_ORDER_RELEASE, SW_ORDER_ACQUIRE));
    sw_arena_close(&arena);
    return sw_expect_status();
}
