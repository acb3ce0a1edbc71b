#ifndef SW_KERNEL_HOST_FLOAT_H
#define SW_KERNEL_HOST_FLOAT_H

/* Float atomics for host threads, on bits, with the results of PTX ISA, "atom": rounded to nearest even, and
 * with one NaN. */

#include "codegen/kernel/body.h"

typedef struct {
    sw_u32 bits, fraction;
} sw_float_format;

#define SW_FLOAT_F16 ((sw_float_format){ 16, 10 })
#define SW_FLOAT_BF16 ((sw_float_format){ 16, 7 })
#define SW_FLOAT_F32 ((sw_float_format){ 32, 23 })
#define SW_FLOAT_F64 ((sw_float_format){ 64, 52 })

typedef enum { SW_FLOAT_ADD, SW_FLOAT_ADD_FLUSHED, SW_FLOAT_MIN, SW_FLOAT_MAX } sw_float_operation;

/* A narrower float's fields, moved to those of a double, are its value times a power of two. That holds for
 * subnormals too, and a sum needs no scale. */
static sw_u64 sw_float_sum(sw_u64 a, sw_u64 b, sw_float_format format)
{
    sw_u32 top = format.bits - 1, shift = 52 - format.fraction;
    sw_u64 magnitude = (1ULL << top) - 1, infinity = magnitude >> format.fraction << format.fraction;
    if ((a & magnitude) == infinity || (b & magnitude) == infinity)
        return (a ^ b) == magnitude + 1 ? magnitude : (a & magnitude) == infinity ? a : b;
    sw_u64 sum = (sw_u64)sw_bits_of_f64(sw_f64_of((sw_i64)(a >> top << 63 | (a & magnitude) << shift)) +
                                        sw_f64_of((sw_i64)(b >> top << 63 | (b & magnitude) << shift)));
    sw_u64 size = sum << 1 >> 1;
    if (shift)
        size = (size + (1ULL << (shift - 1)) - 1 + (size >> shift & 1)) >> shift;
    return sum >> 63 << top | (size < infinity ? size : infinity);
}

static sw_u64 sw_float_apply(sw_u64 a, sw_u64 b, sw_float_format format, sw_float_operation operation)
{
    sw_u64 sign = 1ULL << (format.bits - 1), infinity = (sign - 1) >> format.fraction << format.fraction;
    bool a_is_nan = (a & ~sign) > infinity, b_is_nan = (b & ~sign) > infinity;
    if (operation >= SW_FLOAT_MIN && !(a_is_nan && b_is_nan)) {
        bool a_is_less = (a ^ b) & sign ? (a & sign) != 0 : (a < b) == !(a & sign);
        return b_is_nan || (!a_is_nan && a_is_less == (operation == SW_FLOAT_MIN)) ? a : b;
    }
    if (a_is_nan || b_is_nan)
        return sign - 1;
    if (operation == SW_FLOAT_ADD)
        return sw_float_sum(a, b, format);
    sw_u64 sum = sw_float_sum(a & infinity ? a : a & sign, b & infinity ? b : b & sign, format);
    return sum & infinity ? sum : sum & sign;
}

/* Update the `width` bits at `at`, which are one float or two, and return what they were. */
SW_FUNCTION sw_u64 sw_host_float_update(void *at, sw_u32 width, sw_u64 operand, sw_float_format format,
                                        sw_float_operation operation, sw_order order)
{
    sw_u64 seen = 0, before, each = ~0ULL >> (64 - format.bits);
    do {
        sw_u64 after = 0;
        before = seen;
        for (sw_u32 low = 0; low < width; low += format.bits)
            after |= sw_float_apply(before >> low & each, operand >> low & each, format, operation) << low;
        seen = width == 16
                   ? sw_atomic_compare_exchange_u16(at, (sw_u16)before, (sw_u16)after, order, SW_SYSTEM)
               : width == 32
                   ? sw_atomic_compare_exchange_u32(at, (sw_u32)before, (sw_u32)after, order, SW_SYSTEM)
                   : sw_atomic_compare_exchange_u64(at, before, after, order, SW_SYSTEM);
    } while (seen != before);
    return before;
}

#endif
