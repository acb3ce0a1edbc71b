#ifndef SW_VET_ARITHMETIC_H
#define SW_VET_ARITHMETIC_H

/* What instructions compute. The bits of an operand or a result past its width mean nothing. */

#include "vet/machine/sim.h"

static inline uint64_t sw_low_bits(uint64_t value, unsigned bits)
{
    return bits < 64 ? value & ((1ULL << bits) - 1) : value;
}

static inline int64_t sw_sign_extend(uint64_t value, unsigned bits)
{
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* Extended as its type says. */
static inline uint64_t sw_widen(uint64_t value, sw_data_type type)
{
    return type.kind == SW_AS_SIGNED ? (uint64_t)sw_sign_extend(value, type.bits)
                                     : value << (64 - type.bits) >> (64 - type.bits);
}

/* One of SW_IF_LESS, SW_IF_EQUAL and SW_IF_GREATER. */
static inline unsigned sw_relate_integers(uint64_t a, uint64_t b, sw_data_type type)
{
    uint64_t sign = (uint64_t)(type.kind == SW_AS_SIGNED) << 63;
    a = a << (64 - type.bits) ^ sign;
    b = b << (64 - type.bits) ^ sign;
    return 1U << ((a >= b) + (a > b));
}

/* ---- integers.c */

void sw_run_integer(sw_sim *sim, sw_sim_thread *thread);

/* What an atomic or a reduction leaves, in one lane of `type`. */
uint64_t sw_combine(sw_alu alu, sw_data_type type, uint64_t old, uint64_t operand, bool flushes);

/* ---- floats.c */

double sw_float_value(uint64_t bits, sw_data_kind kind, bool flushes);

/* `has` may ask to flush, to saturate and so on. */
uint64_t sw_float_bits(long double value, sw_data_kind kind, sw_rounding rounding, uint32_t has);
void sw_run_float(sw_sim *sim, sw_sim_thread *thread);

/* ---- conversions.c */

void sw_run_conversion(sw_sim *sim, sw_sim_thread *thread);

#endif
