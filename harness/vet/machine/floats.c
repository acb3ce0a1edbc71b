/* PTX ISA, "Floating-Point Instructions" and "Half Precision Floating-Point Instructions". An instruction
 * that is only approximate there is rounded correctly here, so its last bits may differ from a GPU's. */
#include "vet/machine/arithmetic.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

typedef struct {
    int fraction_bits, exponent_bits;
} float_format;

static const float_format formats[] = {
    [SW_AS_F16] = { 10, 5 },  [SW_AS_BF16] = { 7, 8 }, [SW_AS_TF32] = { 10, 8 }, [SW_AS_F32] = { 23, 8 },
    [SW_AS_F64] = { 52, 11 }, [SW_AS_E4M3] = { 3, 4 }, [SW_AS_E5M2] = { 2, 5 },
};

enum { TF32_SHIFT = 13 }; /* it is an f32 whose low bits are 0 */

static int bias_of(float_format format)
{
    return (1 << (format.exponent_bits - 1)) - 1;
}

static float as_single(uint64_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){ (uint32_t)bits }, sizeof value);
    return value;
}

static uint32_t single_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? INT32_MAX : bits;
}

double sw_float_value(uint64_t bits, sw_data_kind kind, bool flushes)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    if (kind == SW_AS_F64)
        return value;
    if (kind == SW_AS_F32 || kind == SW_AS_TF32)
        return as_single(flushes && !(bits & 0x7f800000) ? bits & 1U << 31 : bits);
    float_format format = formats[kind];
    int top = (1 << format.exponent_bits) - 1, one = 1 << format.fraction_bits;
    int exponent = (int)(bits >> format.fraction_bits & (unsigned)top),
        fraction = (int)(bits & (unsigned)(one - 1));
    if (exponent == top &&
        (kind != SW_AS_E4M3 || fraction == one - 1)) /* e4m3 has no infinity, and one NaN */
        value = fraction ? NAN : INFINITY;
    else
        value = ldexp(exponent  ? one + fraction
                      : flushes ? 0
                                : fraction,
                      exponent + !exponent - bias_of(format) - format.fraction_bits);
    return bits >> (format.fraction_bits + format.exponent_bits) & 1 ? -value : value;
}

static bool rounds_outward(sw_rounding rounding, bool is_negative)
{
    return rounding == (is_negative ? SW_ROUND_DOWN : SW_ROUND_UP);
}

/* The bits of a positive finite number; or, if it is too large, some that are past the largest. */
static uint64_t round_magnitude(long double magnitude, float_format format, sw_rounding rounding,
                                bool is_negative)
{
    int least = 1 - bias_of(format), exponent = magnitude > 0 ? ilogbl(magnitude) : least;
    exponent = exponent < least ? least : exponent;
    if (exponent > bias_of(format) + 1)
        return INT64_MAX;
    long double units = scalbnl(magnitude, format.fraction_bits - exponent);
    units = rounding == SW_ROUND_NEAREST            ? rintl(units)
            : rounding == SW_ROUND_AWAY             ? roundl(units)
            : rounds_outward(rounding, is_negative) ? ceill(units)
                                                    : floorl(units);
    return ((uint64_t)(exponent - least) << format.fraction_bits) + (uint64_t)units;
}

uint64_t sw_float_bits(long double value, sw_data_kind kind, sw_rounding rounding, uint32_t has)
{
    if (has & SW_MOD_SATURATE)
        value = value > 1 ? 1 : value > 0 ? value : 0;
    if (has & SW_MOD_RELU && value < 0)
        value = 0;
    if (kind == SW_AS_F32 && rounding == SW_ROUND_NEAREST && !(has & (SW_MOD_FLUSH | SW_MOD_FINITE)))
        return single_bits((float)value);
    float_format format = formats[kind];
    uint64_t sign = 1ULL << (format.fraction_bits + format.exponent_bits), one = 1ULL << format.fraction_bits;
    uint64_t largest = kind == SW_AS_E4M3 ? sign - 2 : sign - one - 1, bits = sign - 1;
    bool is_negative = signbit(value);
    if (!isnan(value)) {
        bits = isinf(value) ? largest + 1 : round_magnitude(fabsl(value), format, rounding, is_negative);
        bool overflows = isinf(value) || rounding == SW_ROUND_NEAREST || rounding == SW_ROUND_AWAY ||
                         rounds_outward(rounding, is_negative);
        if (bits > largest)
            bits = largest + (overflows && !(has & SW_MOD_FINITE));
        bits = (has & SW_MOD_FLUSH && bits < one && kind != SW_AS_F64 ? 0 : bits) | (is_negative ? sign : 0);
    }
    return kind == SW_AS_TF32 ? bits << TF32_SHIFT : bits;
}

static double choose(const sw_decoded_step *step, double a, double b)
{
    bool is_negative = !signbit(a) != !signbit(b), wants_less = step->operation == SW_DO_MIN;
    if (step->has & SW_MOD_ABSOLUTE) {
        a = fabs(a);
        b = fabs(b);
    }
    if (isnan(a) || isnan(b))
        return step->has & SW_MOD_NAN ? NAN : isnan(a) ? b : a;
    double chosen = (a == b ? signbit(a) != 0 : a < b) == wants_less ? a : b; /* -0 is less than +0 */
    return step->has & SW_MOD_XOR_SIGN ? copysign(chosen, is_negative ? -1 : 1) : chosen;
}

static double evaluate(const sw_decoded_step *step, double a, double b, double c)
{
    switch (step->operation) {
    case SW_DO_ADD:
        return a + b;
    case SW_DO_SUB:
        return a - b;
    case SW_DO_MUL:
        return a * b;
    case SW_DO_MAD:
    case SW_DO_FMA:
        return step->type.kind == SW_AS_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case SW_DO_DIV:
        return a / b;
    case SW_DO_RCP:
        return 1 / a;
    case SW_DO_SQRT:
        return sqrt(a);
    case SW_DO_RSQRT:
        return 1 / sqrt(a);
    case SW_DO_SIN:
        return sin(a);
    case SW_DO_COS:
        return cos(a);
    case SW_DO_LG2:
        return log2(a);
    case SW_DO_EX2:
        return exp2(a);
    case SW_DO_TANH:
        return tanh(a);
    case SW_DO_ABS:
        return fabs(a);
    case SW_DO_NEG:
        return -a;
    case SW_DO_COPYSIGN:
        return copysign(b, a);
    default:
        return step->operand_count > 3 ? choose(step, choose(step, a, b), c) : choose(step, a, b);
    }
}

/* To round twice in one direction is to round once. To nearest, a double has bits enough for that too. */
static double evaluate_rounded(const sw_decoded_step *step, double a, double b, double c)
{
    static const int directions[] = { [SW_ROUND_ZERO] = FE_TOWARDZERO,
                                      [SW_ROUND_DOWN] = FE_DOWNWARD,
                                      [SW_ROUND_UP] = FE_UPWARD,
                                      [SW_ROUND_AWAY] = FE_TONEAREST };
    if (step->rounding == SW_ROUND_NEAREST)
        return evaluate(step, a, b, c);
    volatile double in[3] = { a, b, c }, result; /* so that the work stays between the two calls */
    fesetround(directions[step->rounding]);
    result = evaluate(step, in[0], in[1], in[2]);
    fesetround(FE_TONEAREST);
    return result;
}

static bool has_property(const sw_decoded_step *step, double value)
{
    int kind = step->type.kind == SW_AS_F32 ? fpclassify((float)value) : fpclassify(value);
    switch (step->mode) {
    case SW_MODE_FINITE:
        return kind != FP_NAN && kind != FP_INFINITE;
    case SW_MODE_INFINITE:
        return kind == FP_INFINITE;
    case SW_MODE_NUMBER:
        return kind != FP_NAN;
    case SW_MODE_NOT_A_NUMBER:
        return kind == FP_NAN;
    case SW_MODE_NORMAL:
        return kind == FP_NORMAL || kind == FP_ZERO;
    default:
        return kind == FP_SUBNORMAL;
    }
}

void sw_run_float(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    sw_data_kind kind = step->type.kind;
    uint64_t a = sw_slot_value(sim, thread, step->a), b = sw_slot_value(sim, thread, step->b),
             c = sw_slot_value(sim, thread, step->c), result = 0;
    bool flushes = step->has & SW_MOD_FLUSH;
    if (step->operation == SW_DO_TESTP) {
        result = has_property(step, sw_float_value(a, kind, false));
    } else if (kind == SW_AS_F64 && !step->has) {
        double value = evaluate_rounded(step, sw_float_value(a, kind, false), sw_float_value(b, kind, false),
                                        sw_float_value(c, kind, false));
        memcpy(&result, &value, sizeof value);
    } else if (kind == SW_AS_F32 && step->type.lanes == 1 && !step->has &&
               step->rounding == SW_ROUND_NEAREST) {
        result = single_bits((float)evaluate(step, as_single(a), as_single(b), as_single(c)));
    } else {
        for (unsigned shift = 0; shift < (unsigned)step->type.lanes * step->type.bits;
             shift += step->type.bits) {
            double value = evaluate_rounded(step, sw_float_value(a >> shift, kind, flushes),
                                            sw_float_value(b >> shift, kind, flushes),
                                            sw_float_value(c >> shift, kind, flushes));
            result |= sw_float_bits(value, kind, step->rounding, step->has) << shift;
        }
    }
    thread->registers[step->d] = result;
}
