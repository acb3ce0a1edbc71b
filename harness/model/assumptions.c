#include "model/assumptions.h"

#include "ir/barriers.h"
#include "ir/streams.h"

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

static void note_calls(const sw_test *test, sw_note_list *out)
{
    sw_call_order order;
    sw_call_order_of(test, &order);
    for (int i = 0; i < order.count; i++) {
        const sw_instruction *call = order.calls[i];
        if (call->order != SW_ORDER_WEAK)
            sw_note_add(out, "stream-memory", call->line,
                        "stream.write is taken to be a release, and stream.wait an acquire, at system scope; "
                        "the PTX ISA does not list that edge, and the driver does not schedule by it");
        if (order.primary[i] != SW_NONE && order.complete[order.primary[i]])
            sw_note_add(out, "dependent-launch", call->line,
                        "%s is taken to see what was complete when %s started, even before it waits",
                        test->grids[call->grid], test->grids[order.calls[order.primary[i]]->grid]);
    }
}

/* libcu++, "Execution model": nothing promises that two kernels, or a kernel and the host, run at once. */
static void note_concurrency(const sw_program *program, const sw_event *wait, sw_note_list *out)
{
    const sw_test *test = program->test;
    const sw_thread *waiter = &test->threads[wait->thread];
    if (wait->is_async || !program->threads[wait->thread].waits[wait->instruction - waiter->code])
        return;
    for (const sw_event *write = program->accesses; write < program->accesses + program->access_count;
         write++) {
        int grid = test->threads[write->thread].agent.grid;
        if (write->writes && write->cell == wait->cell &&
            ((grid && grid != waiter->agent.grid) || sw_op_is(write->instruction->op, SW_ENQUEUES)) &&
            sw_may_run_together(test, wait->thread, wait->instruction, write->thread, write->instruction))
            sw_note_add(out, "concurrency", wait->instruction->line,
                        "%s is taken to run while P%d waits for it, which CUDA does not promise; see "
                        "--progress launch",
                        grid ? test->grids[grid] : "a stream", wait->thread);
    }
}

void sw_note_assumptions(const sw_program *program, sw_note_list *out)
{
    const sw_test *test = program->test;
    for (int i = 0; i < program->access_count; i++)
        note_access(test, &program->accesses[i], out);
    if (program->submitter != SW_NONE) {
        note_calls(test, out);
        for (int i = 0; i < program->access_count; i++)
            note_concurrency(program, &program->accesses[i], out);
    }
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            note_operands(test, t, &test->threads[t].code[i], out);
}
