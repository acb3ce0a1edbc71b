/* PTX ISA, "cvt", "cvt.pack", and "Comparison and Selection Instructions". */
#include "vet/machine/arithmetic.h"

#include <math.h>

/* A long double holds any integer of 64 bits exactly. */
static long double exact_value(uint64_t bits, sw_data_type type, uint32_t has)
{
    if (sw_type_is_float(type))
        return sw_float_value(bits, type.kind, has & SW_MOD_FLUSH && type.kind == SW_AS_F32);
    return type.kind == SW_AS_SIGNED ? (long double)sw_sign_extend(bits, type.bits)
                                     : (long double)sw_widen(bits, type);
}

static long double round_to_integer(long double value, sw_rounding rounding)
{
    return rounding == SW_ROUND_ZERO   ? truncl(value)
           : rounding == SW_ROUND_DOWN ? floorl(value)
           : rounding == SW_ROUND_UP   ? ceill(value)
                                       : rintl(value);
}

static uint64_t saturate(long double value, sw_data_type type)
{
    bool is_signed = type.kind == SW_AS_SIGNED;
    uint64_t largest = sw_low_bits(UINT64_MAX, (unsigned)type.bits - is_signed);
    if (value >= (long double)largest)
        return largest;
    if (value < 0)
        return !is_signed ? 0 : value <= -(long double)largest - 1 ? ~largest : (uint64_t)(int64_t)value;
    return (uint64_t)value;
}

static uint64_t convert(const sw_decoded_step *step, uint64_t bits)
{
    long double value = exact_value(bits, step->from, step->has);
    if (step->has & SW_MOD_INTEGRAL)
        value = round_to_integer(value, step->rounding);
    if (sw_type_is_float(step->type))
        return sw_float_bits(value, step->type.kind, step->rounding,
                             step->type.kind == SW_AS_F32 ? step->has : step->has & ~(uint32_t)SW_MOD_FLUSH);
    if (isnan(value))
        return step->type.bits == 64 || step->from.bits == 64 ? 1ULL << (step->type.bits - 1) : 0;
    if (sw_type_is_float(step->from) || step->has & SW_MOD_SATURATE)
        return saturate(value, step->type);
    return sw_widen(sw_widen(bits, step->from), step->type);
}

static uint64_t convert_lanes(const sw_decoded_step *step, uint64_t a, uint64_t b)
{
    if (step->type.lanes == 1)
        return convert(step, a);
    bool is_packed = step->from.lanes > 1; /* else the first operand goes to the upper half */
    return convert(step, is_packed ? a >> step->from.bits : a) << step->type.bits % 64 |
           sw_low_bits(convert(step, is_packed ? a : b), step->type.bits);
}

static uint64_t pack(const sw_decoded_step *step, uint64_t a, uint64_t b, uint64_t rest)
{
    unsigned bits = step->type.bits % 32;
    uint64_t high = saturate(exact_value(a, step->from, 0), step->type),
             low = saturate(exact_value(b, step->from, 0), step->type);
    return rest << 2 * bits | sw_low_bits(high, bits) << bits | sw_low_bits(low, bits);
}

static bool compare(const sw_decoded_step *step, sw_data_type type, uint64_t a, uint64_t b)
{
    if (!sw_type_is_float(type))
        return step->comparison & sw_relate_integers(a, b, type);
    bool flushes = step->has & SW_MOD_FLUSH;
    double x = sw_float_value(a, type.kind, flushes), y = sw_float_value(b, type.kind, flushes);
    return step->comparison & (x < y    ? SW_IF_LESS
                               : x == y ? SW_IF_EQUAL
                               : x > y  ? SW_IF_GREATER
                                        : SW_IF_UNORDERED);
}

static bool with_predicate(const sw_decoded_step *step, bool truth, uint64_t other)
{
    sw_data_type predicate = { SW_AS_PREDICATE, 1, 1 };
    return step->has & SW_MOD_ALU ? sw_combine(step->alu, predicate, truth, other, false) & 1 : truth;
}

static uint64_t set_lanes(const sw_decoded_step *step, uint64_t a, uint64_t b, uint64_t c)
{
    unsigned bits = (unsigned)step->type.bits * step->type.lanes / step->from.lanes;
    uint64_t truth = sw_type_is_float(step->type) ? sw_float_bits(1, step->type.kind, SW_ROUND_NEAREST, 0)
                                                  : sw_low_bits(UINT64_MAX, bits);
    uint64_t result = 0;
    for (unsigned lane = 0; lane < step->from.lanes; lane++)
        if (with_predicate(
                step, compare(step, step->from, a >> lane * step->from.bits, b >> lane * step->from.bits), c))
            result |= truth << lane * bits;
    return result;
}

void sw_run_conversion(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    uint64_t a = sw_slot_value(sim, thread, step->a), b = sw_slot_value(sim, thread, step->b),
             c = sw_slot_value(sim, thread, step->c);
    if (step->operation == SW_DO_SETP) {
        bool truth = compare(step, step->type, a, b);
        bool second = step->type.lanes > 1
                          ? compare(step, step->type, a >> step->type.bits, b >> step->type.bits)
                          : !truth;
        sw_set_result(thread, 0, with_predicate(step, truth, c));
        sw_set_result(thread, 1, with_predicate(step, second, c));
        return;
    }
    thread->registers[step->d] = step->operation == SW_DO_CVT                 ? convert_lanes(step, a, b)
                                 : step->operation == SW_DO_CVT_PACK          ? pack(step, a, b, c)
                                 : step->operation == SW_DO_SET               ? set_lanes(step, a, b, c)
                                 : exact_value(c, step->from, step->has) >= 0 ? a
                                                                              : b;
}
