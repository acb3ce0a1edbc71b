#include "model/enumerate/hazards.h"

#include "ir/barriers.h"
#include "ir/mbarrier.h"
#include "model/axioms/axioms.h"

static bool decides_a_wait(const sw_program *program, const sw_event *read)
{
    const sw_thread_paths *flow = &program->threads[read->thread];
    ptrdiff_t pc = read->instruction - program->test->threads[read->thread].code;
    return read->reads && (flow->waits[pc] || flow->ends_loop[pc]);
}

/* PTX ISA 8.7.2. A copy has no size of its own. */
static bool differ_in_size(const sw_event *a, const sw_event *b)
{
    return a->unit_size && b->unit_size && a->unit_size != b->unit_size;
}

/* The block whose shared memory the access must not outlive, or SW_NONE. Its own threads keep it alive, but
 * not for a bulk copy. */
static int block_needed(const sw_test *test, const sw_event *access)
{
    if (access->cell == SW_NONE || !sw_place_is_shared(test->locations[access->location].place))
        return SW_NONE;
    int block = sw_cell_copy(access->cell);
    return block != test->threads[access->thread].cta || sw_op_is(access->instruction->op, SW_IS_BULK)
               ? block
               : SW_NONE;
}

static unsigned possible_of_access(const sw_program *program, const sw_event *access)
{
    const sw_test *test = program->test;
    unsigned found = access->is_mbarrier ? 1U << SW_HAZARD_LIFETIME | 1U << SW_HAZARD_BARRIER : 0;
    int block = block_needed(test, access);
    if (block != SW_NONE && sw_block_uses(test, block, SW_ENTERS | SW_EXITS))
        found |= 1U << SW_HAZARD_LIFETIME;
    if (access->proxy == SW_PROXY_NON_COHERENT)
        found |= 1U << SW_HAZARD_NON_COHERENT;
    if (decides_a_wait(program, access) && sw_access_may_race(program, access))
        found |= 1U << SW_HAZARD_RACE;
    for (int i = 0; program->cells.is_cut[sw_cell_root(access->cell)] && program->model->has_races &&
                    i < program->access_count;
         i++)
        if (program->accesses[i].cell == access->cell && differ_in_size(access, &program->accesses[i]))
            found |= 1U << SW_HAZARD_MIXED_SIZE;
    return found;
}

unsigned sw_possible_hazards(const sw_program *program)
{
    const sw_test *test = program->test;
    unsigned found = program->model->has_races ? SW_ANY_RACE : 0;
    for (int i = 0; i < program->access_count; i++)
        found |= possible_of_access(program, &program->accesses[i]);
    for (int t = 0; t < test->thread_count; t++) {
        found |= program->threads[t].strays ? 1U << SW_HAZARD_LIFETIME : 0;
        for (int i = 0; program->has_waits && i < test->threads[t].code_count; i++) {
            const sw_instruction *at = &test->threads[t].code[i];
            if (sw_op_is_barrier(at->op) &&
                (!sw_op_is(at->op, SW_WAITS) || sw_barrier_count_matters(test, t, at) ||
                 sw_barrier_may_diverge(test, t, at)))
                found |= 1U << SW_HAZARD_BARRIER;
        }
    }
    return found;
}

static bool precedes(const sw_execution *x, int a, int b)
{
    bool read_matters = sw_has(x->reads, a) && sw_has(x->writes, b);
    return sw_has(read_matters ? sw_caused_by_read(x, a) : x->cause[a], b);
}

static bool is_race_of(const sw_execution *x, sw_hazard hazard, int write, int other)
{
    if (hazard == SW_HAZARD_RACE)
        return decides_a_wait(x->program, &x->events[other]);
    return hazard != SW_HAZARD_MIXED_SIZE || differ_in_size(&x->events[write], &x->events[other]);
}

static bool find_race(const sw_execution *x, sw_hazard hazard, sw_hazard_witness *out)
{
    SW_EACH(write, x->program->model->has_races ? x->writes : 0)
        SW_EACH(other, x->same_cell[write] & ~x->strong[write])
            if (is_race_of(x, hazard, write, other) && !precedes(x, write, other) &&
                !precedes(x, other, write)) {
                *out = (sw_hazard_witness){ SW_BY_RACE, write, other };
                return true;
            }
    return false;
}

bool sw_execution_race(const sw_execution *x, int *a, int *b)
{
    sw_hazard_witness race = { 0 };
    bool found = find_race(x, SW_HAZARD_COUNT, &race);
    *a = race.a;
    *b = race.b;
    return found;
}

/* PTX ISA, "ld.global.nc": the data must not change while the kernel runs. A programmatic launch runs from
 * before the end of its primary, whatever it waits for. */
static bool find_non_coherent(const sw_execution *x, sw_hazard_witness *out)
{
    SW_EACH(read, x->reads & x->proxied) {
        if (x->events[read].proxy != SW_PROXY_NON_COHERENT)
            continue;
        sw_set launch = sw_preimage(x->api_order, x->async, sw_only(read));
        sw_set writes =
            x->same_cell[read] & x->writes & ~x->api_order[read] & ~sw_image(x->base, x->api_order[read]);
        writes &= ~sw_preimage(x->base, writes, launch);
        if (writes) {
            *out = (sw_hazard_witness){ SW_BY_NON_COHERENT_READ, read, sw_first(writes) };
            return true;
        }
    }
    return false;
}

/* Everything that must run after `e`, whether or not memory is ordered on the way. */
static sw_set run_after(const sw_execution *x, int e)
{
    sw_set found = 0;
    for (sw_set next = sw_only(e); next;) {
        next =
            (sw_image(x->fixed_order, next) | sw_image(x->awaited_by, next) | sw_image(x->rf, next)) & ~found;
        found |= next;
    }
    return found;
}

/* Everything before which the access is known to be over: in causality order, or as its write or its
 * completion has been observed. */
static sw_set performed_before(const sw_execution *x, int access)
{
    sw_set signals = sw_only(access) | (sw_has(x->async, access) ? x->fixed_order[access] : 0);
    return x->base[access] | sw_image(x->base, sw_image(x->observation, signals));
}

/* The block's entries or exits. For exits, none unless all its threads have run one. */
static sw_set block_bounds(const sw_execution *x, int block, unsigned effect)
{
    sw_set found = 0;
    for (int t = 0; t < x->test->thread_count; t++) {
        if (x->test->threads[t].cta != block)
            continue;
        int e = effect == SW_ENTERS ? x->first[t] : x->first[t + 1] - 1;
        if (x->first[t] < x->first[t + 1] && sw_op_is(x->events[e].instruction->op, effect))
            found |= sw_only(e);
        else if (effect == SW_EXITS)
            return 0;
    }
    return found;
}

/* CUDA C++ Programming Guide, "Distributed Shared Memory": the block must have started, and must not exit
 * until the access is complete. */
static bool outlives_block(const sw_execution *x, int access, sw_hazard_witness *out)
{
    int block = block_needed(x->test, &x->events[access]);
    if (block == SW_NONE)
        return false;
    sw_set entries =
        block == x->test->threads[x->events[access].thread].cta ? 0 : block_bounds(x, block, SW_ENTERS);
    sw_set exits = block_bounds(x, block, SW_EXITS), started = 0;
    for (int t = 0; entries && t < x->test->thread_count; t++)
        if (x->test->threads[t].cta == block && x->first[t] < x->first[t + 1])
            started |= run_after(x, x->first[t]);
    bool is_early = entries && !sw_has(started, access);
    if (!is_early && (!exits || performed_before(x, access) & exits))
        return false;
    *out = (sw_hazard_witness){ is_early ? SW_BY_EARLY_ACCESS : SW_BY_LATE_ACCESS, access,
                                sw_first(is_early ? entries : exits) };
    return true;
}

/* An operation whose state is not yet known may be at fault. A later one only inherits the fault. */
static bool find_mbarrier_fault(sw_execution *x, bool of_lifetime, sw_hazard_witness *out)
{
    SW_EACH(e, x->mbarriers) {
        const sw_event *event = &x->events[e];
        sw_value before, after;
        *out = (sw_hazard_witness){ SW_BY_MBARRIER, e, SW_NONE };
        if (!sw_value_of(x, event->loaded, &before) ||
            !sw_value_of(x, event->writes ? event->stored : event->loaded, &after))
            return true;
        sw_mbarrier_fault fault =
            event->writes || sw_mbarrier_is_valid(before) ? sw_mbarrier_fault_of(after) : SW_MBARRIER_INVALID;
        if (fault && !sw_mbarrier_fault_of(before) && of_lifetime == (fault <= SW_MBARRIER_REINITIALISED))
            return true;
    }
    return false;
}

static bool find_lifetime(sw_execution *x, sw_hazard_witness *out)
{
    for (int e = 0; e < x->count; e++) {
        *out = (sw_hazard_witness){ SW_BY_STRAY_ADDRESS, e, SW_NONE };
        if (x->events[e].strays || outlives_block(x, e, out))
            return true;
    }
    return find_mbarrier_fault(x, true, out);
}

static int line_among_barriers(const sw_test *test, const sw_event *arrival)
{
    return sw_barrier_lines(test, arrival->thread, arrival->instruction,
                            (int)(arrival->instruction - test->threads[arrival->thread].code));
}

/* Columns that name a barrier equally often are taken for one program, so their nth lines are one
 * instruction. */
static bool diverge(const sw_test *test, const sw_event *a, const sw_event *b)
{
    const sw_thread *one = &test->threads[a->thread], *other = &test->threads[b->thread];
    return one->warp == other->warp && sw_ops[a->instruction->op].barrier != SW_BARRIER_WARP &&
           a->instruction->op == b->instruction->op &&
           !(a->instruction->flags & b->instruction->flags & SW_FLAG_UNALIGNED) &&
           sw_barrier_lines(test, a->thread, a->instruction, one->code_count) ==
               sw_barrier_lines(test, b->thread, b->instruction, other->code_count) &&
           line_among_barriers(test, a) != line_among_barriers(test, b);
}

/* PTX ISA, "bar, barrier" and "barrier.cluster": a thread that has not waited may arrive again only once the
 * phase is over. */
static bool clash(const sw_execution *x, int a, int b, sw_hazard_witness *out)
{
    const sw_event *one = &x->events[a], *other = &x->events[b];
    if (one->phase != other->phase || !sw_same_barrier(x->test, one, other))
        return false;
    bool are_counted = sw_ops[one->instruction->op].barrier == SW_BARRIER_BLOCK && one->instruction->count &&
                       other->instruction->count;
    *out = (sw_hazard_witness){ are_counted && one->instruction->count != other->instruction->count
                                    ? SW_BY_COUNTS
                                    : SW_BY_DIVERGENCE,
                                a, b };
    if (out->cause == SW_BY_COUNTS || diverge(x->test, one, other))
        return true;
    SW_EACH(next, sw_op_is(one->instruction->op, SW_WAITS) ? 0 : x->arrivals & x->po[a]) {
        *out = (sw_hazard_witness){ SW_BY_SECOND_ARRIVAL, a, next };
        if (sw_same_barrier(x->test, one, &x->events[next]) && !sw_has(run_after(x, b), next - 1))
            return true;
    }
    return false;
}

static bool find_barrier(sw_execution *x, sw_hazard_witness *out)
{
    SW_EACH(a, x->arrivals) {
        const sw_event *arrival = &x->events[a];
        *out = (sw_hazard_witness){ SW_BY_OWN_MASK, a, SW_NONE };
        if (sw_ops[arrival->instruction->op].barrier == SW_BARRIER_WARP &&
            !(arrival->participants >> arrival->thread & 1))
            return true;
        SW_EACH(b, x->arrivals & ~sw_thread_events(x, arrival->thread))
            if (clash(x, a, b, out))
                return true;
    }
    return find_mbarrier_fault(x, false, out);
}

bool sw_execution_has(sw_execution *x, sw_hazard hazard, sw_hazard_witness *out)
{
    if (hazard == SW_HAZARD_NON_COHERENT)
        return find_non_coherent(x, out);
    if (hazard == SW_HAZARD_LIFETIME)
        return find_lifetime(x, out);
    return hazard == SW_HAZARD_BARRIER ? find_barrier(x, out) : find_race(x, hazard, out);
}
