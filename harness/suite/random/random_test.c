/* Random tests print as they are, use every instruction and qualifier, and mostly have something to show. */

#include "base/expect.h"
#include "model/model.h"
#include "suite/random.h"
#include "syntax/test_equal.h"

enum { TESTS = 4000, CHECKED = 200, MOST_OPS = 128 };

typedef struct {
    unsigned count, orders, scopes, flags;
} op_uses;

static void note_uses(const sw_test *test, op_uses *uses, unsigned *types)
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            uses[at->op].count++;
            uses[at->op].orders |= 1U << at->order;
            uses[at->op].scopes |= 1U << at->scope;
            uses[at->op].flags |= at->flags;
            *types |= 1U << at->type;
        }
    }
}

/* The built-in suites have the primitives, the wait for a copy of scalars, and whatever takes several
 * kernels. */
static void expect_every_use(const op_uses *uses)
{
    for (sw_op op = 0; op < sw_op_count; op++) {
        const sw_op_info *row = &sw_ops[op];
        unsigned orders = op == SW_OP_RED ? 1U << SW_ORDER_RELEASE : row->orders;
        if (sw_op_is(op, SW_IS_PRIMITIVE | SW_IS_API | SW_AWAITS_TASKS) || op == SW_OP_GRID_TRIGGER ||
            op == SW_OP_MBARRIER_WAIT)
            continue;
        if (!EXPECT(uses[op].count && !(orders & ~uses[op].orders) && !(row->scopes & ~uses[op].scopes) &&
                    !(row->flags & ~uses[op].flags)))
            fprintf(stderr, "  row %d, %s\n", (int)op, row->noun);
    }
}

int main(void)
{
    static op_uses uses[MOST_OPS];
    const sw_model *ptx;
    sw_diag diag = { 0 };
    unsigned types = 0, sound = 0, varied = 0;
    EXPECT_INT(sw_model_find("ptx", &ptx, &diag), SW_OK);
    for (uint64_t seed = 1; seed <= TESTS && sw_expect_failures < 5; seed++) {
        sw_arena arena = { 0 };
        const sw_test *test;
        sw_allowed allowed;
        if (!EXPECT_INT(sw_random_test(&arena, seed, &test, &diag), SW_OK)) {
            fprintf(stderr, "  seed %d: %s\n", (int)seed, diag.message);
        } else if (EXPECT(sw_round_trips(test))) {
            note_uses(test, uses, &types);
            if (seed <= CHECKED &&
                sw_model_check(&arena, ptx, test, (sw_machine){ 0 }, &allowed, &diag) == SW_OK) {
                sound += allowed.terminates && !allowed.undefined;
                varied += allowed.state_count > 1;
            }
        }
        sw_arena_close(&arena);
    }
    expect_every_use(uses);
    EXPECT_INT(types, (2U << SW_TYPE_F64) - 1);
    EXPECT(sound > CHECKED * 8 / 10 && sound < CHECKED);
    EXPECT(varied > CHECKED * 6 / 10);
    return sw_expect_status();
}
