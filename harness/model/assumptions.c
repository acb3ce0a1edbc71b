#include "model/assumptions.h"

#include "ir/barriers.h"

static bool all_exit(const sw_test *test, int block)
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        bool exits = thread->cta != block;
        for (int i = 0; i < thread->code_count; i++)
            exits |= sw_op_is(thread->code[i].op, SW_EXITS);
        if (!exits)
            return false;
    }
    return true;
}

static void note_access(const sw_test *test, const sw_event *access, sw_note_list *out)
{
    const sw_location *location = &test->locations[access->location];
    unsigned line = access->instruction->line;
    if (access->instruction->op == SW_OP_MBARRIER_INIT && location->initial)
        sw_note_add(out, "lifetime", line,
                    "%s is declared as initialised, and is taken to be invalidated before its mbarrier.init",
                    location->name);
    if (access->proxy == SW_PROXY_TENSORMAP)
        sw_note_add(out, "tensormap", line,
                    "the tensor map %s, as it is declared, is taken to have been acquired before the test",
                    location->name);
    int block = sw_cell_copy(access->cell);
    if (!sw_place_is_shared(location->place) || block == test->threads[access->thread].cta)
        return;
    bool enters = sw_block_uses(test, block, SW_ENTERS), exits = all_exit(test, block);
    if (!enters || !exits)
        sw_note_add(out, "lifetime", line,
                    "block %d is taken %s%s%s while other blocks use its shared memory; give its threads "
                    "%s%s%s to check that",
                    block, enters ? "" : "to have started", enters || exits ? "" : " and ",
                    exits ? "" : "to keep running", enters ? "" : "`entry`", enters || exits ? "" : " and ",
                    exits ? "" : "`exit`");
}

static void note_barrier(const sw_test *test, int t, const sw_instruction *barrier, sw_note_list *out)
{
    if (sw_ops[barrier->op].barrier == SW_BARRIER_WARP) {
        if (__builtin_popcount(barrier->count) > __builtin_popcount(sw_barrier_lanes(test, t, barrier)))
            sw_note_add(out, "barrier", barrier->line,
                        "the lanes of the mask 0x%x that are not in the test are taken to come",
                        barrier->count);
        return;
    }
    uint32_t threads = sw_barrier_namers(test, t, barrier, (int)barrier->a.constant) | 1U << t;
    if ((int)barrier->count > SW_WARP_LANES * sw_warp_count(test, threads) &&
        !sw_block_uses(test, test->threads[t].cta, SW_ENTERS))
        sw_note_add(out, "barrier", barrier->line,
                    "warps that are not in the test are taken to make up the count of %u; with `entry` there "
                    "are none",
                    barrier->count);
}

static void note_operands(const sw_test *test, int t, const sw_instruction *at, sw_note_list *out)
{
    if (at->count && sw_op_is_barrier(at->op))
        note_barrier(test, t, at, out);
    if (at->bytes && at->bytes != at->address.size)
        sw_note_add(out, "size", at->line,
                    "a copy of %u bytes is taken to move one scalar, and nothing else that the test uses; "
                    "declare arrays to check that",
                    at->bytes);
    if (sw_op_is(at->op, SW_TESTS_PHASE) && (at->b.reg != SW_NONE || at->b.constant))
        sw_note_add(out, "time-limit", at->line,
                    "a try_wait is taken to return in a bounded time, whatever its limit");
}

void sw_note_assumptions(const sw_program *program, sw_note_list *out)
{
    const sw_test *test = program->test;
    for (int i = 0; i < program->access_count; i++)
        note_access(test, &program->accesses[i], out);
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            note_operands(test, t, &test->threads[t].code[i], out);
}
