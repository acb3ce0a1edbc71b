#include "suite/conformance/link.h"

#include "ir/weaken.h"
#include "suite/forms.h"

enum { BYTES = 8 }; /* that an mbarrier is told to expect */

static sw_instruction *add(sw_link_side *side, sw_instruction instruction)
{
    side->code[side->count] = instruction;
    return &side->code[side->count++];
}

static sw_instruction row(sw_op op, sw_test_order order, sw_test_scope scope)
{
    return sw_instruction_with(sw_instruction_spelt(op, sw_ops[op].spellings), order, scope);
}

bool sw_fence_kind(int number, sw_test_scope scope, sw_instruction *out)
{
    static const sw_test_order orders[] = { SW_ORDER_ACQ_REL, SW_ORDER_RELEASE, SW_ORDER_SC, SW_ORDER_SC };
    enum { MEMBAR = 3 };
    if (number > MEMBAR || (number == MEMBAR && scope == SW_SCOPE_CLUSTER))
        return false;
    *out = row(SW_OP_FENCE, orders[number], scope);
    out->flags |= number == MEMBAR ? SW_FLAG_MEMBAR : 0U;
    return true;
}

/* A store takes the type of an atomic that reads it, which may then add to a number. */
static void set_operand(sw_instruction *access, const sw_instruction *typed, sw_value expected, int number)
{
    access->address.base = SW_LINK_FLAG;
    if (sw_op_is(access->op, SW_WRITES))
        access->a.constant = access->op == SW_OP_CAS ? expected : sw_form_value(typed, number);
    if (access->op == SW_OP_CAS)
        access->b.constant = sw_form_value(typed, number);
}

sw_link sw_link_of_accesses(sw_instruction release, sw_instruction acquire, sw_instruction fence)
{
    sw_instruction typed = release;
    typed.type = release.op == SW_OP_STORE ? acquire.type : release.type;
    sw_link link = { .initial = sw_form_value(&typed, 0),
                     .unseen = sw_form_value(&typed, 0),
                     .seen = sw_form_result(&typed) };
    set_operand(&release, &typed, link.unseen, 1);
    set_operand(&acquire, &acquire, link.seen, 2);
    release.result =
        sw_op_is(release.op, SW_READS) && !sw_op_is(release.op, SW_IS_REDUCTION) ? SW_LINK_OTHER : SW_NONE;
    acquire.result = SW_LINK_SEEN;
    if (release.order == SW_ORDER_RELAXED)
        add(&link.release, fence);
    add(&link.release, release);
    add(&link.acquire, acquire);
    if (acquire.order == SW_ORDER_RELAXED)
        add(&link.acquire, fence)->order = fence.order == SW_ORDER_RELEASE ? SW_ORDER_ACQUIRE : fence.order;
    return link;
}

/* A test's hash ignores how a fence or barrier is spelt, and a run takes two tests with one hash for the
 * same. So each spelling passes a value of its own. */
static sw_value value_for(unsigned flags)
{
    return flags ? 2 : 1;
}

static sw_link fenced(sw_instruction fence)
{
    sw_link link = sw_link_of_accesses(row(SW_OP_STORE, SW_ORDER_RELAXED, fence.scope),
                                       row(SW_OP_LOAD, SW_ORDER_RELAXED, fence.scope), fence);
    link.release.code[1].a.constant = link.seen *= value_for(fence.flags);
    return link;
}

static sw_link ordered(sw_op release, sw_op acquire, sw_test_scope scope)
{
    sw_instruction update = row(release, SW_ORDER_RELEASE, scope);
    update.alu = sw_op_takes(release, SW_TAKES_ALU) ? SW_ALU_ADD : SW_ALU_MOV;
    sw_link link = sw_link_of_accesses(update, row(acquire, SW_ORDER_ACQUIRE, scope), update);
    link.acquire.code[0].b.constant =
        link.acquire.code[0].a.constant; /* so that trying again changes nothing */
    return link;
}

static sw_link barrier(sw_op release, sw_op acquire, unsigned flags, uint32_t count)
{
    sw_link link = { .seen = value_for(flags) };
    sw_instruction instruction = sw_instruction_make(release);
    instruction.flags = flags;
    instruction.count = count;
    add(&link.release, instruction);
    add(&link.acquire, instruction)->op = acquire;
    return link;
}

/* "barrier.cluster": a relaxed arrival releases only with a fence. */
static sw_link split_cluster_barrier(sw_test_order order, unsigned flags)
{
    sw_link link = { .seen = value_for(flags) };
    if (order == SW_ORDER_RELAXED)
        add(&link.release, row(SW_OP_FENCE, SW_ORDER_ACQ_REL, SW_SCOPE_CLUSTER));
    add(&link.release, row(SW_OP_CLUSTER_ARRIVE, order, SW_SCOPE_CLUSTER))->flags = flags;
    add(&link.release, sw_instruction_make(SW_OP_CLUSTER_WAIT))->flags = flags;
    add(&link.acquire, row(SW_OP_CLUSTER_ARRIVE, SW_ORDER_RELAXED, SW_SCOPE_CLUSTER))->flags = flags;
    add(&link.acquire, sw_instruction_make(SW_OP_CLUSTER_WAIT))->flags = flags;
    return link;
}

static sw_instruction *add_counting(sw_link_side *side, sw_instruction operation, sw_value count)
{
    operation.address.base = SW_LINK_FLAG;
    operation.a.constant = count;
    return add(side, operation);
}

/* The arrival, with whatever else it takes to complete the phase. Says how many arrivals that makes. */
static sw_value add_arrival(sw_link_side *side, sw_instruction arrival)
{
    sw_instruction expect = row(SW_OP_MBARRIER_EXPECT, SW_ORDER_RELAXED, arrival.scope);
    bool expects = sw_ops[arrival.op].suffix, is_relaxed = arrival.order == SW_ORDER_RELAXED;
    if (is_relaxed && !expects)
        add_counting(side, expect, BYTES);
    if (is_relaxed)
        add(side, row(SW_OP_FENCE, SW_ORDER_RELEASE, arrival.scope));
    add_counting(side, arrival, expects ? BYTES : 1);
    if (is_relaxed || expects)
        add_counting(side, row(SW_OP_MBARRIER_COMPLETE, SW_ORDER_RELAXED, arrival.scope), BYTES);
    if (!(arrival.flags & SW_FLAG_NO_COMPLETE))
        return 1;
    add_counting(side, row(SW_OP_MBARRIER_ARRIVE, SW_ORDER_RELAXED, arrival.scope), 1);
    return 2;
}

/* A wait with no parity needs a token, and so arrives too. */
static sw_link mbarrier(sw_instruction arrival, sw_instruction wait)
{
    sw_link link = { .object = SW_OBJECT_MBARRIER, .seen = 1 };
    link.initial = add_arrival(&link.release, arrival);
    if (!(wait.flags & SW_FLAG_PARITY)) {
        add_counting(&link.acquire, row(SW_OP_MBARRIER_ARRIVE, SW_ORDER_RELAXED, wait.scope), 1)->result =
            SW_LINK_TOKEN;
        wait.a.reg = SW_LINK_TOKEN;
        link.initial++;
    }
    add_counting(&link.acquire, wait, 0)->result = SW_LINK_SEEN;
    if (wait.order == SW_ORDER_RELAXED)
        add(&link.acquire, row(SW_OP_FENCE, SW_ORDER_ACQUIRE, wait.scope));
    return link;
}

static sw_link plain_mbarrier(sw_test_scope scope)
{
    sw_instruction wait = row(SW_OP_MBARRIER_TRY, SW_ORDER_ACQUIRE, scope);
    wait.flags = SW_FLAG_PARITY;
    return mbarrier(row(SW_OP_MBARRIER_ARRIVE, SW_ORDER_RELEASE, scope), wait);
}

size_t sw_links_of_each_kind(sw_placed_link out[SW_MOST_LINKS])
{
    sw_instruction membar = row(SW_OP_FENCE, SW_ORDER_SC, SW_SCOPE_GPU);
    membar.flags = SW_FLAG_MEMBAR;
    sw_placed_link *next = out;
    *next++ = (sw_placed_link){ ordered(SW_OP_STORE, SW_OP_LOAD, SW_SCOPE_GPU), SW_AT_ACROSS };
    *next++ = (sw_placed_link){ ordered(SW_OP_STORE, SW_OP_LOAD, SW_SCOPE_SYS), SW_AT_ACROSS };
    *next++ = (sw_placed_link){ ordered(SW_OP_RED, SW_OP_CAS, SW_SCOPE_GPU), SW_AT_ACROSS };
    *next++ = (sw_placed_link){ fenced(row(SW_OP_FENCE, SW_ORDER_ACQ_REL, SW_SCOPE_GPU)), SW_AT_ACROSS };
    *next++ = (sw_placed_link){ fenced(row(SW_OP_FENCE, SW_ORDER_RELEASE, SW_SCOPE_GPU)), SW_AT_ACROSS };
    *next++ = (sw_placed_link){ fenced(membar), SW_AT_ACROSS };
    *next++ = (sw_placed_link){ ordered(SW_OP_STORE, SW_OP_LOAD, SW_SCOPE_CLUSTER), SW_AT_CLUSTER_PUSH };
    *next++ = (sw_placed_link){ split_cluster_barrier(SW_ORDER_RELEASE, SW_FLAG_UNALIGNED), SW_AT_CLUSTER };
    *next++ = (sw_placed_link){ plain_mbarrier(SW_SCOPE_CLUSTER), SW_AT_CLUSTER };
    *next++ = (sw_placed_link){ ordered(SW_OP_STORE, SW_OP_LOAD, SW_SCOPE_CTA), SW_AT_BLOCK_DATA };
    *next++ = (sw_placed_link){ fenced(row(SW_OP_FENCE, SW_ORDER_ACQ_REL, SW_SCOPE_CTA)), SW_AT_BLOCK_DATA };
    *next++ = (sw_placed_link){ ordered(SW_OP_RED, SW_OP_CAS, SW_SCOPE_CTA), SW_AT_BLOCK_FLAG };
    *next++ = (sw_placed_link){ plain_mbarrier(SW_SCOPE_CTA), SW_AT_BLOCK_GLOBAL };
    *next++ = (sw_placed_link){ barrier(SW_OP_BAR_SYNC, SW_OP_BAR_SYNC, SW_FLAG_UNALIGNED, 0), SW_AT_BLOCK };
    *next++ = (sw_placed_link){ barrier(SW_OP_BAR_WARP, SW_OP_BAR_WARP, 0, 0), SW_AT_WARP };
    return (size_t)(next - out);
}

/* Each at the distance that needs all of its scope, so that a narrower one can show. */
static sw_placed_link *add_fences(sw_placed_link *next)
{
    static const struct {
        sw_test_scope scope;
        sw_distance_kind distance;
    } places[] = { { SW_SCOPE_CTA, SW_AT_BLOCK_DATA },  { SW_SCOPE_CTA, SW_AT_BLOCK_FLAG },
                   { SW_SCOPE_CLUSTER, SW_AT_CLUSTER }, { SW_SCOPE_GPU, SW_AT_ACROSS },
                   { SW_SCOPE_SYS, SW_AT_ACROSS },      { SW_SCOPE_SYS, SW_AT_HOST_0 },
                   { SW_SCOPE_SYS, SW_AT_HOST_1 } };
    sw_instruction fence;
    for (size_t i = 0; i < SW_COUNT(places); i++)
        for (int kind = 0; sw_fence_kind(kind, places[i].scope, &fence); kind++)
            *next++ = (sw_placed_link){ fenced(fence), places[i].distance };
    *next = (sw_placed_link){ fenced(sw_instruction_make(SW_OP_SHARED_RELEASE)), SW_AT_CLUSTER_DATA };
    next->link.acquire.code[1] = sw_instruction_make(SW_OP_SHARED_ACQUIRE);
    return next + 1;
}

static sw_placed_link *add_barriers(sw_placed_link *next)
{
    for (unsigned flags = 0; flags <= SW_FLAG_UNALIGNED; flags += SW_FLAG_UNALIGNED) {
        *next++ = (sw_placed_link){ barrier(SW_OP_BAR_SYNC, SW_OP_BAR_SYNC, flags, 2 * SW_WARP_LANES),
                                    SW_AT_BLOCK };
        *next++ = (sw_placed_link){ barrier(SW_OP_BAR_SYNC, SW_OP_BAR_SYNC, flags, 0), SW_AT_BLOCK_GLOBAL };
        for (sw_distance_kind at = SW_AT_BLOCK; at <= SW_AT_BLOCK_GLOBAL; at++)
            *next++ =
                (sw_placed_link){ barrier(SW_OP_BAR_ARRIVE, SW_OP_BAR_SYNC, flags, 2 * SW_WARP_LANES), at };
        for (sw_distance_kind at = SW_AT_CLUSTER; at <= SW_AT_CLUSTER_DATA; at++) {
            *next++ = (sw_placed_link){ split_cluster_barrier(SW_ORDER_RELEASE, flags), at };
            *next++ = (sw_placed_link){ split_cluster_barrier(SW_ORDER_RELAXED, flags), at };
        }
    }
    *next++ = (sw_placed_link){ barrier(SW_OP_BAR_CLUSTER, SW_OP_BAR_CLUSTER, 0, 0), SW_AT_CLUSTER };
    *next++ = (sw_placed_link){ barrier(SW_OP_BAR_WARP, SW_OP_BAR_WARP, 0, 3), SW_AT_WARP };
    return next;
}

static bool is_arrival(sw_op op)
{
    return sw_op_is(op, SW_IS_MBARRIER) && sw_op_takes_order(op, SW_ORDER_RELEASE);
}

/* The waits take turns. One that follows a drop arrives too, so that the count stays above 0. */
static sw_placed_link arrival_with_wait(sw_instruction arrival, unsigned turn)
{
    sw_instruction wait = row(turn & 1 ? SW_OP_MBARRIER_TEST : SW_OP_MBARRIER_TRY,
                              turn & 2 ? SW_ORDER_RELAXED : SW_ORDER_ACQUIRE, arrival.scope);
    wait.flags =
        arrival.op == SW_OP_MBARRIER_DROP || arrival.op == SW_OP_MBARRIER_DROP_EXPECT ? 0U : SW_FLAG_PARITY;
    return (sw_placed_link){ mbarrier(arrival, wait),
                             arrival.scope == SW_SCOPE_CTA ? SW_AT_BLOCK_GLOBAL : SW_AT_CLUSTER };
}

static sw_placed_link *add_mbarriers(sw_placed_link *next, sw_test_scope scope)
{
    unsigned turn = 0;
    for (sw_op op = 0; op < sw_op_count; op++) {
        if (!is_arrival(op))
            continue;
        sw_instruction arrival = row(op, SW_ORDER_RELEASE, scope);
        *next++ = arrival_with_wait(arrival, turn);
        *next++ = arrival_with_wait(row(op, SW_ORDER_RELAXED, scope), ++turn + 1);
        arrival.flags = sw_ops[op].flags;
        if (arrival.flags && scope == SW_SCOPE_CTA)
            *next++ = arrival_with_wait(arrival, turn);
    }
    return next;
}

size_t sw_links_of_each_row(sw_placed_link out[SW_MOST_LINKS])
{
    sw_placed_link *next = add_barriers(add_fences(out));
    return (size_t)(add_mbarriers(add_mbarriers(next, SW_SCOPE_CTA), SW_SCOPE_CLUSTER) - out);
}
