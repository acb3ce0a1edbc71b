#ifndef SW_SUITE_RANDOM_TESTING_ARITHMETIC_H
#define SW_SUITE_RANDOM_TESTING_ARITHMETIC_H

/* For testing_interpreter.h: arithmetic on bits, from the PTX ISA's "atom", "setp", "shl" and "shr". It
 * shares nothing with ir/arithmetic.c. */

#include "ir/test.h"

#include <math.h>
#include <string.h>

static inline uint64_t low_bits(uint64_t bits, unsigned width)
{
    return width < 64 ? bits & ((1ULL << width) - 1) : bits;
}

static inline int64_t signed_bits(uint64_t bits, unsigned width)
{
    return width < 64 ? (int64_t)(bits << (64 - width)) >> (64 - width) : (int64_t)bits;
}

/* Negative, zero or positive. */
static inline int integer_order(const sw_instruction *at, uint64_t a, uint64_t b)
{
    uint64_t sign = at->is_unsigned ? 0 : 1ULL << (at->width < 64 ? at->width - 1 : 63);
    a = low_bits(a, at->width) ^ sign;
    b = low_bits(b, at->width) ^ sign;
    return (a > b) - (a < b);
}

static inline bool comparison_holds(const sw_instruction *at, uint64_t a, uint64_t b)
{
    int order = integer_order(at, a, b);
    const bool holds[] = { true, order == 0, order != 0, order<0, order <= 0, order> 0, order >= 0 };
    return holds[at->compare];
}

/* An IEEE format of 16 or 32 bits. */
typedef struct {
    int fraction, bias;
    uint64_t sign;
    bool flushes;
} small_float;

static inline double float_value(small_float format, uint64_t bits)
{
    int exponent = (int)((bits & (format.sign - 1)) >> format.fraction);
    double digits = (double)low_bits(bits, (unsigned)format.fraction);
    digits = exponent ? digits + ldexp(1, format.fraction) : format.flushes ? 0 : digits;
    return ldexp(bits & format.sign ? -digits : digits,
                 (exponent ? exponent : 1) - format.bias - format.fraction);
}

/* Rounded to nearest even. The tests' sums do not overflow. */
static inline uint64_t float_bits(small_float format, double value)
{
    int exponent = value != 0 && ilogb(value) + format.bias > 1 ? ilogb(value) + format.bias : 1;
    uint64_t digits = (uint64_t)nearbyint(ldexp(fabs(value), format.bias + format.fraction - exponent));
    return (signbit(value) ? format.sign : 0) | (((uint64_t)(exponent - 1) << format.fraction) + digits);
}

static inline uint64_t float_result(const sw_instruction *at, bool is_global, uint64_t a, uint64_t b)
{
    if (at->type == SW_TYPE_F64) {
        double x, y;
        memcpy(&x, &a, sizeof x);
        memcpy(&y, &b, sizeof y);
        x += y;
        memcpy(&a, &x, sizeof a);
        return a;
    }
    small_float format = at->type == SW_TYPE_F32   ? (small_float){ 23, 127, 1ULL << 31, is_global }
                         : at->type == SW_TYPE_F16 ? (small_float){ 10, 15, 1 << 15, false }
                                                   : (small_float){ 7, 127, 1 << 15, false };
    uint64_t result = 0;
    for (unsigned shift = 0; shift < at->width; shift += at->type == SW_TYPE_F32 ? 32 : 16) {
        double x = float_value(format, a >> shift), y = float_value(format, b >> shift);
        result |= float_bits(format, at->alu == SW_ALU_ADD   ? x + y
                                     : at->alu == SW_ALU_MIN ? fmin(x, y)
                                                             : fmax(x, y))
                  << shift;
    }
    return result;
}

static inline uint64_t operation_result(const sw_instruction *at, bool is_global, uint64_t a, uint64_t b)
{
    if (at->type && at->alu != SW_ALU_MOV)
        return float_result(at, is_global, a, b);
    a = low_bits(a, at->width);
    b = low_bits(b, at->width);
    switch (at->alu) {
    case SW_ALU_MOV:
        return b;
    case SW_ALU_ADD:
        return a + b;
    case SW_ALU_SUB:
        return a - b;
    case SW_ALU_MUL:
        return a * b;
    case SW_ALU_DIV:
        return b ? a / b : 0;
    case SW_ALU_AND:
        return a & b;
    case SW_ALU_OR:
        return a | b;
    case SW_ALU_XOR:
        return a ^ b;
    case SW_ALU_MIN:
        return integer_order(at, a, b) < 0 ? a : b;
    case SW_ALU_MAX:
        return integer_order(at, a, b) > 0 ? a : b;
    case SW_ALU_INC:
        return a >= b ? 0 : a + 1;
    case SW_ALU_DEC:
        return !a || a > b ? b : a - 1;
    case SW_ALU_SHL:
        return b < at->width ? a << b : 0;
    case SW_ALU_SHR:
        if (at->is_unsigned)
            return b < at->width ? a >> b : 0;
        return (uint64_t)(signed_bits(a, at->width) >> (b < 63 ? b : 63));
    }
    return 0;
}

#endif
