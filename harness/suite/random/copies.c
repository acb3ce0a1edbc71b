/* Random protocols with asynchronous copies and stores. */

#include "suite/random/draft.h"

static sw_instruction copy_of(sw_draft *d, sw_op op, int to, int from, int mbarrier)
{
    sw_instruction copy = sw_draft_instruction(d, op, to);
    copy.source.base = from;
    copy.mbarrier.base = mbarrier;
    copy.bytes = sw_op_is(op, SW_USES_TENSORMAP) || from == SW_NONE ? 0 : SW_DRAFT_BYTES;
    return copy;
}

/* Perhaps some thread touches the array before `t` copies it, or copies over it. */
static void touch_before(sw_draft *d, int t, int array, void (*touch)(sw_draft *, int, int))
{
    bool is_global = sw_place_is_global(d->builder.locations[array].place);
    int toucher = sw_draw_bit(d, sw_draft_threads(d, t, is_global ? SW_SCOPE_GPU : SW_SCOPE_CLUSTER));
    bool fences_first = toucher != t && sw_one_in(d, 2);
    touch(d, toucher, array);
    if (fences_first)
        sw_draft_proxy_fence(d, toucher);
    if (toucher != t)
        sw_draft_signal(d, toucher, t);
    if (!fences_first)
        sw_draft_proxy_fence(d, t);
}

static void prepare_copy(sw_draft *d, int t, int to, int from)
{
    if (sw_one_in(d, 4))
        touch_before(d, t, to, sw_draft_read);
    else
        touch_before(d, t, from, sw_draft_write);
}

static void wait_for_groups(sw_draft *d, int t, bool is_bulk, unsigned pending)
{
    sw_op op = is_bulk                      ? SW_OP_BULK_WAIT
               : pending || sw_one_in(d, 2) ? SW_OP_ASYNC_WAIT
                                            : SW_OP_ASYNC_WAIT_ALL;
    sw_instruction wait = sw_instruction_make(op);
    wait.a.constant = pending;
    wait.reads_only = sw_op_takes(op, SW_TAKES_READ) && sw_one_in(d, 2);
    sw_draft_append(d, t, wait);
}

static void arrive_after_copies(sw_draft *d, int t, int mbarrier)
{
    sw_instruction arrive = sw_instruction_make(SW_OP_ASYNC_ARRIVE);
    arrive.mbarrier.base = mbarrier;
    arrive.flags = sw_one_in(d, 2) ? sw_ops[arrive.op].flags : 0;
    sw_draft_append(d, t, arrive);
    if (!arrive.flags)
        sw_draft_expect(d, t, mbarrier, 0);
}

void sw_draft_async_copies(sw_draft *d, int t)
{
    int tile = sw_draft_tile(d, t), data = sw_draft_global(d);
    int mbarrier = sw_one_in(d, 3) ? sw_draft_mbarrier(d, t, 1) : SW_NONE;
    int copier = mbarrier == SW_NONE ? t : sw_draw_bit(d, sw_draft_threads(d, t, SW_SCOPE_CTA));
    sw_draft_write(d, sw_draw_bit(d, sw_draft_threads(d, t, SW_SCOPE_GPU)), data);
    uint32_t bytes = 4U << sw_draw(d, 3);
    unsigned copies = bytes < SW_DRAFT_BYTES ? 1 + sw_draw(d, 2) : 1;
    for (unsigned i = 0; i < copies; i++) { /* two copies to one address would be undefined */
        sw_instruction copy = copy_of(d, SW_OP_ASYNC_COPY, tile, data, SW_NONE);
        copy.bytes = bytes;
        copy.address.offset = i * bytes;
        copy.source.offset = sw_draw(d, 2) * bytes % SW_DRAFT_BYTES;
        copy.flags = bytes == SW_DRAFT_BYTES && sw_one_in(d, 2) ? sw_ops[copy.op].flags : 0;
        sw_draft_append(d, copier, copy);
        if (mbarrier == SW_NONE && !sw_one_in(d, 5))
            sw_draft_put(d, t, SW_OP_ASYNC_COMMIT);
    }
    if (mbarrier != SW_NONE) {
        arrive_after_copies(d, copier, mbarrier);
        sw_draft_await(d, t, mbarrier, tile);
        return;
    }
    wait_for_groups(d, t, false, sw_draw(d, 2));
    sw_draft_read(d, t, tile);
    if (sw_one_in(d, 2))
        sw_draft_put(d, t, SW_OP_ASYNC_WAIT_ALL);
}

/* The bytes are expected by the thread that waits or the one that sends, before or after it does. */
static void send(sw_draft *d, int from, int to, sw_instruction write, uint32_t bytes)
{
    int expecter = sw_one_in(d, 2) ? from : to;
    bool expects_late = sw_one_in(d, 4);
    if (!expects_late)
        sw_draft_expect(d, expecter, write.mbarrier.base, bytes);
    sw_draft_append(d, from, write);
    if (expects_late)
        sw_draft_expect(d, expecter, write.mbarrier.base, bytes);
    sw_draft_await(d, to, write.mbarrier.base, write.address.base);
}

void sw_draft_bulk_load(sw_draft *d, int t)
{
    int copier = sw_draw_bit(d, sw_draft_threads(d, t, SW_SCOPE_CLUSTER));
    int tile = sw_draft_tile(d, t), data = sw_draft_global(d), mbarrier = sw_draft_mbarrier(d, t, 1);
    prepare_copy(d, copier, tile, data);
    if (!sw_one_in(d, 6)) {
        send(d, copier, t, copy_of(d, SW_OP_BULK_COPY, tile, data, mbarrier), SW_DRAFT_BYTES);
        return;
    }
    /* One of two tiles, by a register. */
    int tiles = sw_draft_location(d, "source", (sw_location){ .length = 2 * SW_DRAFT_WORDS });
    sw_draft_write(d, copier, tiles);
    sw_draft_proxy_fence(d, copier);
    int seen = sw_draft_signal(d, sw_draft_other(d, copier, sw_draft_threads(d, t, SW_SCOPE_GPU)), copier);
    sw_instruction copy = copy_of(d, SW_OP_BULK_COPY, tile, tiles, mbarrier);
    copy.source.index = sw_draft_compute(d, copier, SW_ALU_MUL, seen, SW_DRAFT_BYTES);
    send(d, copier, t, copy, SW_DRAFT_BYTES);
}

static sw_instruction copy_or_reduction(sw_draft *d, int to, int from, int mbarrier)
{
    sw_instruction reduce = copy_of(d, SW_OP_BULK_REDUCE, to, from, mbarrier);
    return sw_one_in(d, 2) && sw_draft_reduction(d, &reduce)
               ? reduce
               : copy_of(d, SW_OP_BULK_COPY, to, from, mbarrier);
}

void sw_draft_bulk_store(sw_draft *d, int t)
{
    int tile = sw_draft_tile(d, t), data = sw_draft_global(d);
    prepare_copy(d, t, data, tile);
    sw_draft_append(d, t, copy_or_reduction(d, data, tile, SW_NONE));
    for (unsigned groups = 1 + sw_one_in(d, 4); groups; groups--)
        sw_draft_put(d, t, SW_OP_BULK_COMMIT);
    wait_for_groups(d, t, true, !d->exits && sw_one_in(d, 4));
    if (sw_one_in(d, 2))
        sw_draft_write(d, t, tile);
    int reader = sw_draw_bit(d, sw_draft_threads(d, t, SW_SCOPE_GPU));
    if (reader == t)
        sw_draft_read(d, t, data);
    else
        sw_draft_read_after(d, reader, data, sw_draft_signal(d, t, reader));
}

static sw_instruction async_store(sw_draft *d, int tile, int mbarrier)
{
    sw_instruction write = copy_of(d, SW_OP_ASYNC_RED, tile, SW_NONE, mbarrier);
    if (sw_one_in(d, 2) || !sw_draft_reduction(d, &write)) {
        write = copy_of(d, SW_OP_ASYNC_STORE, tile, SW_NONE, mbarrier);
        write.width = d->format.width;
        write.vector = sw_one_in(d, 2) ? 0 : write.width == 32 && sw_one_in(d, 2) ? 4 : 2;
    }
    for (int i = 0; i < (write.vector ? write.vector : 1); i++)
        (write.vector ? &write.elements[i].value : &write.a)->constant = sw_draft_value(d, d->format);
    return write;
}

/* PTX ISA, "red.async" and "cp.async.bulk": the destination is in another block. */
void sw_draft_remote_write(sw_draft *d, int t)
{
    unsigned remote = sw_draft_threads(d, t, SW_SCOPE_CLUSTER) & ~sw_draft_threads(d, t, SW_SCOPE_CTA);
    if (!remote) {
        sw_draft_async_copies(d, t);
        return;
    }
    int sender = sw_draw_bit(d, remote), tile = sw_draft_tile(d, t), mbarrier = sw_draft_mbarrier(d, t, 1);
    if ((d->format.width == 32 || d->format.width == 64) && !sw_one_in(d, 3)) {
        if (sw_one_in(d, 2))
            sw_draft_write(d, sender, tile);
        sw_instruction write = async_store(d, tile, mbarrier);
        send(d, sender, t, write, write.width / 8 * (uint32_t)(write.vector ? write.vector : 1));
        return;
    }
    int source = sw_draft_tile(d, sender);
    prepare_copy(d, sender, tile, source);
    send(d, sender, t, copy_or_reduction(d, tile, source, mbarrier), SW_DRAFT_BYTES);
}

void sw_draft_multicast(sw_draft *d, int t)
{
    const sw_test *test = &d->builder.test;
    int tile = sw_draft_location(
        d, "each", (sw_location){ .place = SW_PLACE_SHARED, .length = SW_DRAFT_WORDS, .initial = 9 });
    int mbarrier = sw_draft_location(
        d, "m", (sw_location){ .place = SW_PLACE_SHARED, .object = SW_OBJECT_MBARRIER, .initial = 1 });
    sw_instruction copy = copy_of(d, SW_OP_BULK_COPY, tile, sw_draft_global(d), mbarrier);
    unsigned blocks = 0;
    while (sw_cluster_block(test, t, (int)blocks) != SW_NONE)
        blocks++;
    copy.flags = sw_ops[copy.op].flags;
    copy.count = sw_one_in(d, 2) ? (1U << blocks) - 1 : 1 + sw_draw(d, (1U << blocks) - 1);
    touch_before(d, t, copy.source.base, sw_draft_write);
    sw_draft_append(d, t, copy);
    for (unsigned ranks = copy.count; ranks; ranks &= ranks - 1) {
        int u = 0;
        while (test->threads[u].cta != sw_cluster_block(test, t, __builtin_ctz(ranks)))
            u++;
        sw_draft_expect(d, u, mbarrier, SW_DRAFT_BYTES);
        sw_draft_await(d, u, mbarrier, tile);
    }
}

/* In place, or in shared memory and then published. */
static void edit_tensor_map(sw_draft *d, int t, int map, int array)
{
    sw_location like = sw_draft_shared(d, t);
    like.object = SW_OBJECT_TENSORMAP;
    like.initial = d->builder.locations[map].initial;
    int edited = sw_one_in(d, 2) ? map : sw_draft_location(d, "map", like);
    sw_draft_append(d, t, copy_of(d, SW_OP_TENSORMAP_REPLACE, edited, array, SW_NONE));
    if (edited != map)
        sw_draft_append(d, t, copy_of(d, SW_OP_TENSORMAP_PUBLISH, map, edited, SW_NONE));
    else if (!sw_one_in(d, 5))
        sw_draft_put(d, t, SW_OP_TENSORMAP_RELEASE);
}

void sw_draft_tensor_copy(sw_draft *d, int t)
{
    int before = sw_draft_location(d, "old", (sw_location){ .length = 2 * SW_DRAFT_WORDS, .initial = 7 });
    int after = sw_draft_location(d, "new", (sw_location){ .length = 2 * SW_DRAFT_WORDS, .initial = 8 });
    int map = sw_draft_location(d, "map", (sw_location){ .object = SW_OBJECT_TENSORMAP, .initial = before });
    int tile = sw_draft_tile(d, t), mbarrier = sw_draft_mbarrier(d, t, 1);
    int editor = sw_draw_bit(d, sw_draft_threads(d, t, SW_SCOPE_GPU));
    edit_tensor_map(d, editor, map, after);
    if (editor != t)
        sw_draft_signal(d, editor, t);
    if (!sw_one_in(d, 5))
        sw_draft_append(d, t, copy_of(d, SW_OP_TENSORMAP_ACQUIRE, SW_NONE, map, SW_NONE));
    sw_instruction copy = copy_of(d, SW_OP_TENSOR_COPY, tile, map, mbarrier);
    copy.a.constant = sw_one_in(d, 2) ? SW_DRAFT_WORDS : 0;
    send(d, t, t, copy, SW_TENSOR_BOX);
}
