/* What computations, branches and questions make of values. */

#include "ir/test.h"

#include <math.h>

/* IEEE 754 binary formats, and bfloat16. */
static const struct {
    int exponent_bits, fraction_bits;
} formats[] = { [SW_TYPE_F16] = { 5, 10 },
                [SW_TYPE_BF16] = { 8, 7 },
                [SW_TYPE_F32] = { 8, 23 },
                [SW_TYPE_F64] = { 11, 52 } };

sw_value sw_float_encode(double value, sw_number_type type)
{
    int fraction = formats[type].fraction_bits, bits = fraction + formats[type].exponent_bits;
    int least = 2 - (1 << (formats[type].exponent_bits - 1));
    uint64_t all = ((uint64_t)1 << bits) - 1, infinity = all >> fraction << fraction, magnitude = infinity;
    if (isnan(value))
        return (sw_value)all;
    if (isfinite(value)) { /* the leading bit of a normal number carries into its exponent */
        int exponent = value == 0 || ilogb(value) < least ? least : ilogb(value);
        magnitude = ((uint64_t)(exponent - least) << fraction) +
                    (uint64_t)nearbyint(ldexp(fabs(value), fraction - exponent));
    }
    magnitude = magnitude < infinity ? magnitude : infinity;
    return sw_value_wrap((sw_value)(magnitude | (uint64_t)(signbit(value) != 0) << bits), (unsigned)bits + 1);
}

static double decode(uint64_t bits, sw_number_type type, bool flush)
{
    int fraction = formats[type].fraction_bits, top = (1 << formats[type].exponent_bits) - 1;
    int exponent = (int)(bits >> fraction) & top;
    uint64_t one = (uint64_t)1 << fraction, digits = bits & (one - 1);
    double size = exponent == top ? (digits ? NAN : INFINITY)
                  : exponent      ? ldexp((double)(digits | one), exponent - top / 2 - fraction)
                  : flush         ? 0
                                  : ldexp((double)digits, 1 - top / 2 - fraction);
    return bits >> (fraction + formats[type].exponent_bits) & 1 ? -size : size;
}

/* A double has more than twice the digits of the narrower types, so rounding twice changes no sum. */
static uint64_t apply_float(const sw_instruction *instruction, uint64_t a, uint64_t b)
{
    sw_number_type type = instruction->type;
    bool flush = instruction->flags & SW_FLAG_FLUSH;
    double x = decode(a, type, flush), y = decode(b, type, flush), result = x + y;
    if (instruction->alu != SW_ALU_ADD) {
        bool x_is_less = x < y || (x == y && signbit(x));
        result = isnan(y) || (!isnan(x) && x_is_less == (instruction->alu == SW_ALU_MIN)) ? x : y;
    }
    return (uint64_t)sw_float_encode(decode((uint64_t)sw_float_encode(result, type), type, flush), type);
}

static uint64_t unsigned_bits(sw_value value, unsigned width)
{
    return width >= 64 ? (uint64_t)value : (uint64_t)value & (((uint64_t)1 << width) - 1);
}

sw_value sw_value_wrap(sw_value value, unsigned width)
{
    return width == 32 ? (int32_t)(uint32_t)value : (sw_value)unsigned_bits(value, width);
}

/* -1, 0 or 1, as a is below, at or above b. */
static int order_of(sw_value a, sw_value b, unsigned width, bool is_unsigned)
{
    if (is_unsigned)
        return (unsigned_bits(a, width) > unsigned_bits(b, width)) -
               (unsigned_bits(a, width) < unsigned_bits(b, width));
    a = sw_value_wrap(a, width);
    b = sw_value_wrap(b, width);
    return (a > b) - (a < b);
}

static uint64_t divide(sw_value a, sw_value b, unsigned width, bool is_unsigned)
{
    if (unsigned_bits(b, width) == 0)
        return 0;
    if (is_unsigned)
        return unsigned_bits(a, width) / unsigned_bits(b, width);
    b = sw_value_wrap(b, width);
    return b == -1 ? 0 - (uint64_t)a : (uint64_t)(sw_value_wrap(a, width) / b);
}

static uint64_t apply(const sw_instruction *instruction, sw_value a, sw_value b)
{
    unsigned width = instruction->width;
    uint64_t x = unsigned_bits(a, width), y = unsigned_bits(b, width);
    if (instruction->flags & SW_FLAG_PACKED)
        return apply_float(instruction, x & 0xffff, y & 0xffff) | apply_float(instruction, x >> 16, y >> 16)
                                                                      << 16;
    if (instruction->type != SW_TYPE_INTEGER)
        return apply_float(instruction, x, y);
    uint64_t sign = !instruction->is_unsigned && sw_value_wrap(a, width) < 0 ? UINT64_MAX : 0;
    switch (instruction->alu) {
    case SW_ALU_SHL:
        return y >= width ? 0 : x << y;
    case SW_ALU_SHR:
        return y >= width ? sign : (((x ^ sign) & unsigned_bits(-1, width)) >> y) ^ sign;
    case SW_ALU_MOV:
        break;
    case SW_ALU_ADD:
        return x + y;
    case SW_ALU_SUB:
        return x - y;
    case SW_ALU_MUL:
        return x * y;
    case SW_ALU_DIV:
        return divide(a, b, width, instruction->is_unsigned);
    case SW_ALU_AND:
        return x & y;
    case SW_ALU_OR:
        return x | y;
    case SW_ALU_XOR:
        return x ^ y;
    case SW_ALU_MIN:
        return order_of(a, b, width, instruction->is_unsigned) < 0 ? x : y;
    case SW_ALU_MAX:
        return order_of(a, b, width, instruction->is_unsigned) > 0 ? x : y;
    case SW_ALU_INC:
        return x >= y ? 0 : x + 1;
    case SW_ALU_DEC:
        return x == 0 || x > y ? y : x - 1;
    }
    return y;
}

sw_value sw_alu_apply(const sw_instruction *instruction, sw_value a, sw_value b)
{
    return sw_value_wrap((sw_value)apply(instruction, a, b), instruction->width);
}

static bool satisfies(sw_compare compare, int order)
{
    static const bool when[][3] = {
        [SW_CMP_ALWAYS] = { true, true, true }, [SW_CMP_EQ] = { false, true, false },
        [SW_CMP_NE] = { true, false, true },    [SW_CMP_LT] = { true, false, false },
        [SW_CMP_LE] = { true, true, false },    [SW_CMP_GT] = { false, false, true },
        [SW_CMP_GE] = { false, true, true },
    };
    return when[compare][order + 1];
}

bool sw_branch_taken(const sw_instruction *instruction, sw_value a, sw_value b)
{
    return satisfies(instruction->compare, order_of(a, b, instruction->width, instruction->is_unsigned));
}

static sw_value term_value(sw_term term, const sw_value *values)
{
    return term.column == SW_NONE ? term.constant : values[term.column];
}

bool sw_prop_holds(const sw_prop *prop, const sw_value *values)
{
    switch (prop->kind) {
    case SW_PROP_NOT:
        return !sw_prop_holds(prop->left, values);
    case SW_PROP_AND:
        return sw_prop_holds(prop->left, values) && sw_prop_holds(prop->right, values);
    case SW_PROP_OR:
        return sw_prop_holds(prop->left, values) || sw_prop_holds(prop->right, values);
    case SW_PROP_COMPARE:
        break;
    }
    return satisfies(prop->compare,
                     order_of(term_value(prop->a, values), term_value(prop->b, values), 64, false));
}

bool sw_state_is_target(const sw_test *test, const sw_value *state)
{
    return sw_prop_holds(test->question, state) != (test->quantifier == SW_FORALL);
}

bool sw_value_fits(sw_value value, unsigned width)
{
    return width >= 64 || (value >= -((sw_value)1 << (width - 1)) && value < (sw_value)1 << width);
}
