/* Random loads, stores and atomics, in the forms that the PTX ISA's pages on them list. */

#include "suite/random/draft.h"

static const sw_data_format formats[] = {
    { 8, SW_TYPE_INTEGER, false },  { 16, SW_TYPE_INTEGER, false },  { 32, SW_TYPE_INTEGER, false },
    { 64, SW_TYPE_INTEGER, false }, { 128, SW_TYPE_INTEGER, false }, { 16, SW_TYPE_F16, false },
    { 16, SW_TYPE_BF16, false },    { 32, SW_TYPE_F16, true },       { 32, SW_TYPE_BF16, true },
    { 32, SW_TYPE_F32, false },     { 64, SW_TYPE_F64, false },
};
enum { WORD_FORMAT = 2, INTEGER_FORMATS = 5 };

sw_data_format sw_draft_format(sw_draft *d)
{
    return formats[sw_one_in(d, 2) ? WORD_FORMAT : sw_draw(d, SW_COUNT(formats))];
}

/* Each differs from those before it, and a wide one has bits in both halves. */
sw_value sw_draft_value(sw_draft *d, sw_data_format format)
{
    sw_value number = ++d->stores;
    if (!format.type)
        return format.width > 64 ? number : number | number << format.width / 2 * (format.width != 32);
    sw_value bits = sw_float_encode((double)number + 0.5, format.type);
    return format.is_packed ? bits << 16 | sw_float_encode((double)number, format.type) : bits;
}

static bool is_global(const sw_draft *d, const sw_instruction *access)
{
    return sw_place_is_global(d->builder.locations[access->address.base].place);
}

static bool choose_reduction(sw_draft *d, sw_data_format format, sw_instruction *update)
{
    static const sw_alu integer[] = { SW_ALU_ADD, SW_ALU_MIN, SW_ALU_MAX, SW_ALU_AND,
                                      SW_ALU_OR,  SW_ALU_XOR, SW_ALU_INC, SW_ALU_DEC };
    enum { ONLY_ADD = 1, WITH_EXTREMES = 3, WITH_BITS = 6 };
    bool is_async = sw_op_is(update->op, SW_IS_ASYNC), is_remote = is_async && !is_global(d, update);
    bool is_half = format.type == SW_TYPE_F16 || format.type == SW_TYPE_BF16;
    if (format.type ? is_remote || (is_async && format.is_packed) : format.width != 32 && format.width != 64)
        return false;
    size_t choices = format.type ? (is_half && (is_async || update->vector) ? WITH_EXTREMES : ONLY_ADD)
                     : format.width == 32 ? SW_COUNT(integer)
                     : is_remote          ? ONLY_ADD
                                          : WITH_BITS;
    update->alu = sw_one_in(d, 3) ? SW_ALU_ADD : integer[sw_draw(d, choices)];
    update->width = format.width;
    update->type = format.type;
    update->flags |= format.is_packed ? SW_FLAG_PACKED : 0U;
    update->is_unsigned =
        !format.type && (update->alu == SW_ALU_MIN || update->alu == SW_ALU_MAX) && sw_one_in(d, 2);
    return true;
}

bool sw_draft_reduction(sw_draft *d, sw_instruction *update)
{
    return choose_reduction(d, d->format, update);
}

static void choose_shape(sw_draft *d, sw_data_format format, sw_instruction *access)
{
    bool has_vectors = sw_op_is_atomic(access->op) ? format.type && format.width < 64 && is_global(d, access)
                                                   : format.width < 128;
    if (sw_op_takes(access->op, SW_TAKES_VECTOR) && has_vectors && sw_one_in(d, 4))
        access->vector = format.width < 64 && sw_one_in(d, 2) ? 4 : 2;
    access->width = format.width;

    /* Mostly the first two elements, so that accesses meet. */
    uint32_t size = format.width / 8 * (uint32_t)(access->vector ? access->vector : 1);
    uint32_t element = sw_one_in(d, 2) ? 0 : sw_draw(d, sw_one_in(d, 4) ? SW_DRAFT_BYTES : 2);
    access->address.offset = element * size % SW_DRAFT_BYTES;

    unsigned flags = sw_ops[access->op].flags;
    if (flags & SW_FLAG_MMIO && is_global(d, access) && !access->vector && sw_one_in(d, 10)) {
        access->flags |= SW_FLAG_MMIO;
        access->order = SW_ORDER_RELAXED;
        access->scope = SW_SCOPE_SYS;
    } else if (sw_one_in(d, 8)) {
        access->flags |= flags & SW_FLAG_GENERIC;
    }
}

static void choose_operands(sw_draft *d, int t, sw_data_format format, sw_instruction *access)
{
    bool has_result = sw_op_is(access->op, SW_READS) && !sw_op_is(access->op, SW_IS_REDUCTION);
    for (int i = 0; i < (access->vector ? access->vector : 1); i++) {
        if (has_result)
            *(access->vector ? &access->elements[i].result : &access->result) = sw_draft_register(d, t);
        if (sw_op_is(access->op, SW_WRITES))
            (access->vector ? &access->elements[i].value : &access->a)->constant = sw_draft_value(d, format);
    }
    if (access->op == SW_OP_CAS) {
        access->b = access->a;
        access->a.constant = sw_draw(d, 2);
    }
}

static sw_instruction draw_form(sw_draft *d, sw_op op, int array, sw_data_format format)
{
    sw_instruction access = sw_draft_instruction(d, op, array);
    choose_shape(d, format, &access);
    bool exchanges = op == SW_OP_CAS
                         ? format.width > 8
                         : op == SW_OP_ATOM && format.width > 16 && !access.vector && sw_one_in(d, 4);
    if (sw_op_is_atomic(op) && !exchanges && (op == SW_OP_CAS || !choose_reduction(d, format, &access)))
        return draw_form(d, SW_OP_STORE, array, format);
    if (sw_op_is(op, SW_IS_REDUCTION) && access.order != SW_ORDER_RELAXED) /* PTX has no red.acquire */
        access.order = SW_ORDER_RELEASE;
    return access;
}

static sw_instruction draw_access(sw_draft *d, int t, sw_op op, int array, sw_data_format format)
{
    sw_instruction access = draw_form(d, op, array, format);
    choose_operands(d, t, format, &access);
    return access;
}

static sw_op draw_writer(sw_draft *d)
{
    return sw_one_in(d, 2) ? SW_OP_STORE : sw_draft_op(d, SW_IS_ACCESS | SW_WRITES, 0);
}

void sw_draft_write(sw_draft *d, int t, int array)
{
    sw_draft_append(d, t, draw_access(d, t, draw_writer(d), array, d->format));
}

void sw_draft_read(sw_draft *d, int t, int array)
{
    sw_draft_append(d, t, draw_access(d, t, SW_OP_LOAD, array, d->format));
}

static int compare(sw_draft *d, int t, int reg)
{
    sw_instruction setp = sw_instruction_make(SW_OP_COMPARE);
    setp.compare = (sw_compare)(SW_CMP_EQ + sw_draw(d, SW_CMP_GE));
    setp.is_unsigned = setp.compare >= SW_CMP_LT && sw_one_in(d, 2);
    setp.result = sw_draft_register(d, t);
    setp.a.reg = reg;
    setp.b.constant = sw_draw(d, 2);
    sw_draft_append(d, t, setp);
    return setp.result;
}

void sw_draft_read_after(sw_draft *d, int t, int array, int seen)
{
    unsigned way = sw_draw(d, 6);
    if (way == 0) {
        int skip = sw_draft_label(d, t);
        sw_draft_branch_if_zero(d, t, sw_one_in(d, 2) ? seen : compare(d, t, seen), skip);
        sw_draft_read(d, t, array);
        sw_draft_place_label(d, t, skip);
        return;
    }
    sw_op op = way == 1 && sw_one_in(d, 3) ? draw_writer(d) : SW_OP_LOAD;
    sw_instruction access = draw_form(d, op, array, d->format);
    unsigned size = access.width / 8 * (unsigned)(access.vector ? access.vector : 1);
    if (way == 1 && (size < SW_DRAFT_BYTES || sw_draft_errs(d))) {
        int bit = sw_one_in(d, 2) ? compare(d, t, seen) : sw_draft_compute(d, t, SW_ALU_AND, seen, 1);
        access.address.index = sw_draft_compute(d, t, SW_ALU_SHL, bit, __builtin_ctz(size));
        access.address.offset = access.address.offset + size < SW_DRAFT_BYTES ? access.address.offset : 0;
    }
    choose_operands(d, t, d->format, &access);
    sw_draft_append(d, t, access);
}

int sw_draft_common_array(sw_draft *d, int t, int u)
{
    if (!(sw_draft_threads(d, t, SW_SCOPE_CLUSTER) >> u & 1) || sw_one_in(d, 2))
        return sw_draft_global(d);
    return sw_draft_tile(d, sw_one_in(d, 2) ? t : u);
}

void sw_draft_race(sw_draft *d, int t)
{
    int other = sw_draft_other(d, t, sw_draft_threads(d, t, SW_SCOPE_GPU));
    const int threads[] = { t, other };
    int arrays[2];
    for (int i = 0; i < 2; i++)
        arrays[i] = sw_draft_common_array(d, t, other);
    for (int i = 0; i < 2; i++) {
        sw_draft_write(d, threads[i], arrays[i]);
        sw_draft_fence(d, threads[i], SW_ORDER_SC);
        (sw_one_in(d, 4) ? sw_draft_write : sw_draft_read)(d, threads[i], arrays[1 - i]);
    }
}

/* Take a loaded register apart, and store it with its parts in reverse. */
static void store_reversed(sw_draft *d, int t, const sw_instruction *load)
{
    sw_instruction unpack = sw_instruction_make(SW_OP_UNPACK), pack = sw_instruction_make(SW_OP_PACK);
    sw_instruction store = sw_instruction_make(SW_OP_STORE);
    unpack.width = pack.width = store.width = load->width;
    unpack.vector = pack.vector = sw_one_in(d, 2) ? 2 : 4;
    unpack.b.reg = load->result;
    for (int i = 0; i < pack.vector; i++)
        unpack.elements[i].result = pack.elements[pack.vector - 1 - i].value.reg = sw_draft_register(d, t);
    pack.result = store.a.reg = sw_draft_register(d, t);
    store.address = load->address;
    sw_draft_append(d, t, unpack);
    sw_draft_append(d, t, pack);
    sw_draft_append(d, t, store);
}

static void read_non_coherent(sw_draft *d, int t)
{
    int array =
        sw_draft_errs(d)
            ? sw_draft_global(d)
            : sw_draft_location(d, "table", (sw_location){ .length = SW_DRAFT_WORDS, .initial = 0x01020304 });
    sw_instruction load = draw_access(d, t, SW_OP_LOAD, array, d->format);
    load.flags = SW_FLAG_NON_COHERENT;
    load.order = SW_ORDER_WEAK;
    load.scope = SW_SCOPE_CTA;
    sw_draft_append(d, t, load);
}

/* On an array of the thread's own, so there is no race, unless by mistake. */
void sw_draft_mixed_sizes(sw_draft *d, int t)
{
    sw_location like = sw_one_in(d, 2) ? sw_draft_shared(d, t) : (sw_location){ 0 };
    like.length = SW_DRAFT_WORDS;
    like.initial = sw_one_in(d, 2) ? -0x01020304 : 0;
    int array = sw_one_in(d, 12) ? sw_draft_global(d) : sw_draft_location(d, "own", like);
    for (unsigned left = 1 + sw_draw(d, 2); left; left--) {
        sw_op op = draw_writer(d);
        sw_draft_append(d, t, draw_access(d, t, op, array, formats[sw_draw(d, INTEGER_FORMATS)]));
    }
    sw_instruction load = draw_access(d, t, SW_OP_LOAD, array, formats[sw_draw(d, INTEGER_FORMATS)]);
    sw_draft_append(d, t, load);
    if (!load.vector && (load.width == 32 || load.width == 64))
        store_reversed(d, t, &load);
    if (!load.vector && load.width <= 32) {
        sw_alu shift = sw_one_in(d, 2) ? SW_ALU_SHL : SW_ALU_SHR;
        sw_draft_compute(d, t, shift, load.result, sw_draw(d, 40));
    }
    if (sw_one_in(d, 2))
        read_non_coherent(d, t);
}
