#include "suite/forms.h"

#include <string.h>

#define OP(name) (1ULL << SW_OP_##name)
#define ALU(name) (1U << SW_ALU_##name)
#define MOVES (OP(LOAD) | OP(STORE))
#define UPDATES (OP(ATOM) | OP(RED))
#define ASYNC_UPDATES (OP(BULK_REDUCE) | OP(ASYNC_RED))

enum {
    BITWISE = ALU(AND) | ALU(OR) | ALU(XOR),
    EXTREMES = ALU(MIN) | ALU(MAX),
    SCALAR = 1 << 0,
    V2 = 1 << 2,
    V4 = 1 << 4,
};

typedef struct {
    uint64_t ops;
    unsigned alus, width, vectors;
    sw_number_type type;
    bool is_packed;
} form_row;

/* PTX ISA, "ld", "st", "atom", "red", "st.async", "red.async" and "cp.reduce.async.bulk". */
/* clang-format off */
static const form_row rows[] = {
    { MOVES | OP(ASYNC_STORE),      ALU(MOV), 32,  SCALAR | V2 | V4, SW_TYPE_INTEGER, false },
    { MOVES | OP(ASYNC_STORE),      ALU(MOV), 64,  SCALAR | V2,      SW_TYPE_INTEGER, false },
    { MOVES,                        ALU(MOV), 8,   SCALAR | V2 | V4, SW_TYPE_INTEGER, false },
    { MOVES,                        ALU(MOV), 16,  SCALAR | V2 | V4, SW_TYPE_INTEGER, false },
    { UPDATES | ASYNC_UPDATES,      ALU(ADD) | BITWISE | EXTREMES | ALU(INC) | ALU(DEC), 32, SCALAR, SW_TYPE_INTEGER, false },
    { UPDATES | ASYNC_UPDATES,      ALU(ADD), 64,  SCALAR,           SW_TYPE_INTEGER, false },
    { UPDATES | OP(BULK_REDUCE),    BITWISE | EXTREMES, 64, SCALAR,  SW_TYPE_INTEGER, false },
    { OP(ATOM) | OP(CAS),           ALU(MOV), 32,  SCALAR,           SW_TYPE_INTEGER, false },
    { OP(ATOM) | OP(CAS),           ALU(MOV), 64,  SCALAR,           SW_TYPE_INTEGER, false },
    { OP(CAS),                      ALU(MOV), 16,  SCALAR,           SW_TYPE_INTEGER, false },
    { MOVES | OP(ATOM) | OP(CAS),   ALU(MOV), 128, SCALAR,           SW_TYPE_INTEGER, false },
    { UPDATES | OP(BULK_REDUCE),    ALU(ADD), 32,  SCALAR,           SW_TYPE_F32,     false },
    { UPDATES | OP(BULK_REDUCE),    ALU(ADD), 64,  SCALAR,           SW_TYPE_F64,     false },
    { UPDATES,                      ALU(ADD), 32,  V2 | V4,          SW_TYPE_F32,     false },
    { UPDATES,                      ALU(ADD), 16,  SCALAR,           SW_TYPE_F16,     false },
    { UPDATES,                      ALU(ADD), 16,  SCALAR,           SW_TYPE_BF16,    false },
    { UPDATES,                      ALU(ADD), 32,  SCALAR,           SW_TYPE_F16,     true },
    { UPDATES,                      ALU(ADD), 32,  SCALAR,           SW_TYPE_BF16,    true },
    { UPDATES,           ALU(ADD) | EXTREMES, 16,  V2 | V4,          SW_TYPE_F16,     false },
    { UPDATES,           ALU(ADD) | EXTREMES, 16,  V2 | V4,          SW_TYPE_BF16,    false },
    { UPDATES,           ALU(ADD) | EXTREMES, 32,  V2 | V4,          SW_TYPE_F16,     true },
    { UPDATES,           ALU(ADD) | EXTREMES, 32,  V2 | V4,          SW_TYPE_BF16,    true },
    { OP(BULK_REDUCE),   ALU(ADD) | EXTREMES, 16,  SCALAR,           SW_TYPE_F16,     false },
    { OP(BULK_REDUCE),   ALU(ADD) | EXTREMES, 16,  SCALAR,           SW_TYPE_BF16,    false },
};
/* clang-format on */

static bool is_extreme(const sw_instruction *form)
{
    return EXTREMES >> form->alu & 1;
}

static size_t add_row(sw_op op, const form_row *row, sw_instruction *out)
{
    sw_instruction form = sw_instruction_spelt(op, sw_ops[op].spellings);
    size_t count = 0;
    form.width = row->width;
    form.type = row->type;
    form.flags = row->is_packed ? SW_FLAG_PACKED : 0U;
    for (unsigned alus = row->alus; alus; alus &= alus - 1) {
        form.alu = (sw_alu)__builtin_ctz(alus);
        for (unsigned vectors = row->vectors; vectors; vectors &= vectors - 1) {
            form.vector = __builtin_ctz(vectors);
            out[count++] = form;
            if (is_extreme(&form) && !form.type) {
                out[count] = form;
                out[count++].is_unsigned = true;
            }
        }
    }
    return count;
}

size_t sw_forms_of(sw_op op, sw_instruction out[SW_MOST_FORMS])
{
    size_t count = 0;
    for (const form_row *row = rows; op < 64 && row < rows + SW_COUNT(rows); row++)
        if (row->ops >> op & 1)
            count += add_row(op, row, out + count);
    return count;
}

bool sw_form_suits(const sw_instruction *form, sw_place place)
{
    if (form->op == SW_OP_BULK_REDUCE && !sw_place_is_global(place))
        return !form->type && (form->width == 32 || form->alu == SW_ALU_ADD);
    bool is_global_only = form->flags & SW_FLAG_MMIO || (form->vector && sw_op_is_atomic(form->op));
    return sw_place_is_global(place) || !is_global_only;
}

bool sw_ptx_has_order(sw_op op, sw_test_order order)
{
    return sw_op_takes_order(op, order) &&
           !(sw_op_is(op, SW_IS_REDUCTION) && (order == SW_ORDER_ACQUIRE || order == SW_ORDER_ACQ_REL));
}

sw_value sw_form_value(const sw_instruction *form, int number)
{
    static const int rising[] = { 0, 1, 2 }, falling[] = { 0, -1, -2 }, cleared[] = { 7, 2, 1 },
                     limits[] = { 0, 9, 7 };
    const int *values = form->alu == SW_ALU_AND || (form->alu == SW_ALU_MIN && form->is_unsigned) ? cleared
                        : form->alu == SW_ALU_MIN                                                 ? falling
                        : form->alu == SW_ALU_INC || form->alu == SW_ALU_DEC                      ? limits
                                                                                                  : rising;
    if (form->type && !(form->flags & SW_FLAG_PACKED))
        return sw_value_wrap(sw_float_encode(values[number], form->type), form->width);
    unsigned half = form->width > 64 ? 32 : form->width / 2;
    sw_value each = form->type ? sw_float_encode(values[number], form->type) : values[number];
    uint64_t bits = (uint64_t)each & UINT64_MAX >> (64 - half);
    return sw_value_wrap((sw_value)(bits << half | bits), form->width);
}

sw_value sw_form_result(const sw_instruction *form)
{
    return sw_value_wrap(sw_alu_apply(form, sw_form_value(form, 0), sw_form_value(form, 1)), form->width);
}

static void put_type(const sw_instruction *form, sw_text *out)
{
    static const char *const floats[] = { "", "f16", "bf16", "f32", "f64" };
    if (sw_op_takes(form->op, SW_TAKES_ALU))
        sw_text_format(out, ".%s", form->alu == SW_ALU_MOV ? "exch" : sw_alu_name(form->alu));
    if (form->vector)
        sw_text_format(out, ".v%d", form->vector);
    if (form->type)
        sw_text_format(out, ".%s%s", floats[form->type], form->flags & SW_FLAG_PACKED ? "x2" : "");
    else if (is_extreme(form))
        sw_text_format(out, ".%c%u", form->is_unsigned ? 'u' : 's', form->width);
    else
        sw_text_format(out, ".%c%u", (BITWISE | ALU(MOV)) >> form->alu & 1 ? 'b' : 'u', form->width);
}

static void put_order(const sw_instruction *form, sw_text *out)
{
    bool is_membar = sw_instruction_is_membar(form);
    if (sw_op_takes(form->op, SW_TAKES_ORDER) && !is_membar)
        sw_text_format(out, ".%s", form->is_volatile ? "volatile" : sw_test_order_name(form->order));
    if (sw_op_takes(form->op, SW_TAKES_SCOPE) && !form->is_volatile && form->order != SW_ORDER_WEAK)
        sw_text_format(out, ".%s",
                       is_membar && form->scope == SW_SCOPE_GPU ? "gl" : sw_test_scope_name(form->scope));
}

static void put_flags(const sw_instruction *form, sw_text *out)
{
    if (sw_op_takes(form->op, SW_TAKES_PROXY))
        sw_text_format(out, ".%s", sw_proxy_name(form->proxy));
    if (form->space != SW_IN_ANY_SPACE)
        sw_text_format(out, ".%s", sw_space_name(form->space));
    if (form->reads_only)
        sw_text_put(out, ".read");
    for (unsigned left = form->flags & sw_ops[form->op].flags; left; left &= left - 1)
        sw_text_format(out, ".%s", sw_flag_name(left & -left));
}

void sw_form_print(const sw_instruction *form, unsigned parts, sw_text *out)
{
    const sw_spelling *spelling = sw_instruction_spelling(form);
    const char *name =
        sw_instruction_is_membar(form) ? "membar" : (spelling ? spelling : sw_ops[form->op].spellings)->name;
    if (form->flags & SW_FLAG_UNALIGNED && strncmp(name, "bar.", strlen("bar.")) == 0) {
        sw_text_put(out, "barrier");
        name += strlen("bar");
    }
    sw_text_put(out, name);
    if (parts == SW_NAME_WHOLE && sw_op_is_barrier(form->op) && !(form->flags & SW_FLAG_UNALIGNED) &&
        strncmp(name, "bar.", strlen("bar.")) != 0)
        sw_text_put(out, ".aligned");
    if (sw_ops[form->op].suffix)
        sw_text_format(out, ".%s", sw_ops[form->op].suffix);
    if (parts & SW_NAME_ORDER)
        put_order(form, out);
    if (parts & SW_NAME_FLAGS)
        put_flags(form, out);
    if (parts & SW_NAME_TYPE && sw_op_takes(form->op, SW_TAKES_TYPE))
        put_type(form, out);
}
