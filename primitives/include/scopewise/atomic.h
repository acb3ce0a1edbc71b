#ifndef SCOPEWISE_ATOMIC_H
#define SCOPEWISE_ATOMIC_H

/* Scoped atomics on ordinary, naturally aligned objects. With T the type that the name ends in:
 *
 *   T    sw_atomic_load_T(p, order, scope)
 *   void sw_atomic_store_T(p, value, order, scope)
 *   T    sw_atomic_OPERATION_T(p, value, order, scope)                      returns the old value
 *   T    sw_atomic_compare_exchange_T(p, expected, value, order, scope)     stored if it returns `expected`
 *   void sw_reduce_OPERATION_T(p, value, order, scope)                      an update that acts as a store
 *   T    sw_weak_load_T(p), void sw_weak_store_T(p, value)                  plain accesses that are not
 * removed before the assembler
 *
 * Two operations are atomic, and can synchronise, only if each one's scope includes the other's thread (PTX
 * ISA 8.7, "Morally strong operations"). A load cannot release and a store or reduction cannot acquire: as a
 * constant such an order does not compile, and as a variable it acts as SW_SEQ_CST. A failed compare-exchange
 * writes nothing, so it does not release. On local memory all of these are plain accesses. */

#include <scopewise/fence.h>
#include <scopewise/space.h>

SW_FUNCTION sw_order sw_impl_load_order(sw_order order)
{
    return sw_impl_releases(order) ? SW_SEQ_CST : order;
}

SW_FUNCTION sw_order sw_impl_store_order(sw_order order)
{
    return sw_impl_acquires(order) ? SW_SEQ_CST : order;
}

/* NVRTC would spend 0.1 s a kernel parsing the instruction tables. It parses a template only once it is used.
 */
#ifdef __CUDACC_RTC__
#define SW_IMPL_LAZY template <int = 0> SW_FUNCTION
#else
#define SW_IMPL_LAZY SW_FUNCTION
#endif

/* clang-format off */
#define SW_IMPL_MIN(old, value) ((value) < (old) ? (value) : (old))
#define SW_IMPL_MAX(old, value) ((value) > (old) ? (value) : (old))
#define SW_IMPL_INC(old, limit) ((old) >= (limit) ? 0 : (old) + 1)
#define SW_IMPL_DEC(old, limit) ((old) == 0 || (old) > (limit) ? (limit) : (old) - 1)
#define SW_IMPL_EQUAL(a, b) ((a) == (b))
#define SW_IMPL_EQUAL_128(a, b) ((a).lo == (b).lo && (a).hi == (b).hi)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and statements. */
#define SW_IMPL_ATOMICALLY(plain, ATOMIC, T)                                                          \
    SW_IMPL_CHECK_PLACEMENT(p, scope);                                                              \
    sw_impl_order_before(order, scope);                                                             \
    if (sw_impl_is_private(p)) { plain; } else { ATOMIC(T); }                                       \
    sw_impl_order_after(order, scope)

#define SW_IMPL_DEFINE_LOAD(name, T, LOAD)                                                          \
    SW_IMPL_LAZY T name(const T *p, sw_order order, sw_scope scope)                                  \
    { T old; order = sw_impl_load_order(order); SW_IMPL_ATOMICALLY(old = *p, LOAD, T); return old; }
#define SW_IMPL_DEFINE_WRITE(name, T, WRITE, update)                                                \
    SW_IMPL_LAZY void name(T *p, T value, sw_order order, sw_scope scope)                            \
    { order = sw_impl_store_order(order); SW_IMPL_ATOMICALLY(*p = update, WRITE, T); }
#define SW_IMPL_DEFINE_RMW(name, T, RMW, update)                                                    \
    SW_IMPL_LAZY T name(T *p, T value, sw_order order, sw_scope scope)                               \
    { T old; SW_IMPL_ATOMICALLY(old = *p; *p = update, RMW, T); return old; }
#define SW_IMPL_DEFINE_CAS(name, T, CAS, EQUAL)                                                     \
    SW_IMPL_LAZY T name(T *p, T expected, T value, sw_order order, sw_scope scope)                   \
    { T old; SW_IMPL_ATOMICALLY(old = *p; if (EQUAL(old, expected)) *p = value, CAS, T); return old; }
#define SW_IMPL_DEFINE_WEAK(load, store, T, LOAD, STORE)                                            \
    SW_IMPL_LAZY T load(const T *p)                                                                  \
    { T old; if (sw_impl_is_private(p)) old = *p; else LOAD(T); return old; }                       \
    SW_IMPL_LAZY void store(T *p, T value)                                                           \
    { if (sw_impl_is_private(p)) *p = value; else STORE(T); }
#define SW_IMPL_DEFINE_LOOP(name, T, load, cas, update)                                             \
    SW_IMPL_LAZY T name(T *p, T value, sw_order order, sw_scope scope)                               \
    {                                                                                               \
        T old, seen = load(p, SW_RELAXED, scope);                                                   \
        do { old = seen; seen = cas(p, old, (T)(update), order, scope); } while (seen != old);      \
        return old;                                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- 32 bits */

SW_IMPL_DEFINE_WEAK(sw_weak_load_u32, sw_weak_store_u32, sw_u32, SW_IMPL_WEAK_LOAD, SW_IMPL_WEAK_STORE)
SW_IMPL_DEFINE_LOAD(sw_atomic_load_u32,            sw_u32, SW_IMPL_LOAD)
SW_IMPL_DEFINE_WRITE(sw_atomic_store_u32,          sw_u32, SW_IMPL_STORE,        value)
SW_IMPL_DEFINE_CAS(sw_atomic_compare_exchange_u32, sw_u32, SW_IMPL_CAS,          SW_IMPL_EQUAL)
SW_IMPL_DEFINE_RMW(sw_atomic_exchange_u32,         sw_u32, SW_IMPL_RMW_EXCHANGE, value)
SW_IMPL_DEFINE_RMW(sw_atomic_add_u32,              sw_u32, SW_IMPL_RMW_ADD,      old + value)
SW_IMPL_DEFINE_RMW(sw_atomic_and_u32,              sw_u32, SW_IMPL_RMW_AND,      old & value)
SW_IMPL_DEFINE_RMW(sw_atomic_or_u32,               sw_u32, SW_IMPL_RMW_OR,       old | value)
SW_IMPL_DEFINE_RMW(sw_atomic_xor_u32,              sw_u32, SW_IMPL_RMW_XOR,      old ^ value)
SW_IMPL_DEFINE_RMW(sw_atomic_min_u32,              sw_u32, SW_IMPL_RMW_MIN,      SW_IMPL_MIN(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_max_u32,              sw_u32, SW_IMPL_RMW_MAX,      SW_IMPL_MAX(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_min_i32,              sw_i32, SW_IMPL_RMW_MIN,      SW_IMPL_MIN(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_max_i32,              sw_i32, SW_IMPL_RMW_MAX,      SW_IMPL_MAX(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_inc_u32,              sw_u32, SW_IMPL_RMW_INC,      SW_IMPL_INC(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_dec_u32,              sw_u32, SW_IMPL_RMW_DEC,      SW_IMPL_DEC(old, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_add_u32,            sw_u32, SW_IMPL_REDUCE_ADD,   *p + value)
SW_IMPL_DEFINE_WRITE(sw_reduce_and_u32,            sw_u32, SW_IMPL_REDUCE_AND,   *p & value)
SW_IMPL_DEFINE_WRITE(sw_reduce_or_u32,             sw_u32, SW_IMPL_REDUCE_OR,    *p | value)
SW_IMPL_DEFINE_WRITE(sw_reduce_xor_u32,            sw_u32, SW_IMPL_REDUCE_XOR,   *p ^ value)
SW_IMPL_DEFINE_WRITE(sw_reduce_min_u32,            sw_u32, SW_IMPL_REDUCE_MIN,   SW_IMPL_MIN(*p, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_max_u32,            sw_u32, SW_IMPL_REDUCE_MAX,   SW_IMPL_MAX(*p, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_min_i32,            sw_i32, SW_IMPL_REDUCE_MIN,   SW_IMPL_MIN(*p, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_max_i32,            sw_i32, SW_IMPL_REDUCE_MAX,   SW_IMPL_MAX(*p, value))

SW_FUNCTION sw_u32 sw_atomic_sub_u32(sw_u32 *p, sw_u32 value, sw_order order, sw_scope scope)
{
    return sw_atomic_add_u32(p, 0 - value, order, scope);
}

/* ---- 64 bits */

SW_IMPL_DEFINE_LOAD(sw_atomic_load_u64,            sw_u64, SW_IMPL_LOAD)
SW_IMPL_DEFINE_WRITE(sw_atomic_store_u64,          sw_u64, SW_IMPL_STORE,        value)
SW_IMPL_DEFINE_RMW(sw_atomic_add_u64,              sw_u64, SW_IMPL_RMW_ADD,      old + value)
SW_IMPL_DEFINE_WRITE(sw_reduce_add_u64,            sw_u64, SW_IMPL_REDUCE_ADD,   *p + value)

/* Define SW_ATOMIC_MINIMAL to leave out the rest, which halves the time that NVRTC spends on this header. */
#ifndef SW_ATOMIC_MINIMAL

SW_IMPL_DEFINE_WEAK(sw_weak_load_u64, sw_weak_store_u64, sw_u64, SW_IMPL_WEAK_LOAD, SW_IMPL_WEAK_STORE)
SW_IMPL_DEFINE_CAS(sw_atomic_compare_exchange_u64, sw_u64, SW_IMPL_CAS,          SW_IMPL_EQUAL)
SW_IMPL_DEFINE_RMW(sw_atomic_exchange_u64,         sw_u64, SW_IMPL_RMW_EXCHANGE, value)
SW_IMPL_DEFINE_RMW(sw_atomic_and_u64,              sw_u64, SW_IMPL_RMW_AND,      old & value)
SW_IMPL_DEFINE_RMW(sw_atomic_or_u64,               sw_u64, SW_IMPL_RMW_OR,       old | value)
SW_IMPL_DEFINE_RMW(sw_atomic_xor_u64,              sw_u64, SW_IMPL_RMW_XOR,      old ^ value)
SW_IMPL_DEFINE_RMW(sw_atomic_min_u64,              sw_u64, SW_IMPL_RMW_MIN,      SW_IMPL_MIN(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_max_u64,              sw_u64, SW_IMPL_RMW_MAX,      SW_IMPL_MAX(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_min_i64,              sw_i64, SW_IMPL_RMW_MIN,      SW_IMPL_MIN(old, value))
SW_IMPL_DEFINE_RMW(sw_atomic_max_i64,              sw_i64, SW_IMPL_RMW_MAX,      SW_IMPL_MAX(old, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_and_u64,            sw_u64, SW_IMPL_REDUCE_AND,   *p & value)
SW_IMPL_DEFINE_WRITE(sw_reduce_or_u64,             sw_u64, SW_IMPL_REDUCE_OR,    *p | value)
SW_IMPL_DEFINE_WRITE(sw_reduce_xor_u64,            sw_u64, SW_IMPL_REDUCE_XOR,   *p ^ value)
SW_IMPL_DEFINE_WRITE(sw_reduce_min_u64,            sw_u64, SW_IMPL_REDUCE_MIN,   SW_IMPL_MIN(*p, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_max_u64,            sw_u64, SW_IMPL_REDUCE_MAX,   SW_IMPL_MAX(*p, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_min_i64,            sw_i64, SW_IMPL_REDUCE_MIN,   SW_IMPL_MIN(*p, value))
SW_IMPL_DEFINE_WRITE(sw_reduce_max_i64,            sw_i64, SW_IMPL_REDUCE_MAX,   SW_IMPL_MAX(*p, value))

SW_FUNCTION sw_u64 sw_atomic_sub_u64(sw_u64 *p, sw_u64 value, sw_order order, sw_scope scope)
{
    return sw_atomic_add_u64(p, 0 - value, order, scope);
}

/* ---- Floats. On NVIDIA an f32 add in global memory flushes subnormal numbers to zero (PTX ISA, "atom"). */

SW_IMPL_DEFINE_LOAD(sw_atomic_load_f32,   float,  SW_IMPL_LOAD)
SW_IMPL_DEFINE_WRITE(sw_atomic_store_f32, float,  SW_IMPL_STORE,       value)
SW_IMPL_DEFINE_RMW(sw_atomic_add_f32,     float,  SW_IMPL_RMW_FADD,    old + value)
SW_IMPL_DEFINE_WRITE(sw_reduce_add_f32,   float,  SW_IMPL_REDUCE_FADD, *p + value)
SW_IMPL_DEFINE_LOAD(sw_atomic_load_f64,   double, SW_IMPL_LOAD)
SW_IMPL_DEFINE_WRITE(sw_atomic_store_f64, double, SW_IMPL_STORE,       value)
SW_IMPL_DEFINE_RMW(sw_atomic_add_f64,     double, SW_IMPL_RMW_FADD,    old + value)
SW_IMPL_DEFINE_WRITE(sw_reduce_add_f64,   double, SW_IMPL_REDUCE_FADD, *p + value)

/* ---- 8 and 16 bits. Loads and stores are single instructions, and updates are compare-exchange loops. */

SW_IMPL_DEFINE_WEAK(sw_weak_load_u8,  sw_weak_store_u8,  sw_u8,  SW_IMPL_WEAK_LOAD, SW_IMPL_WEAK_STORE)
SW_IMPL_DEFINE_WEAK(sw_weak_load_u16, sw_weak_store_u16, sw_u16, SW_IMPL_WEAK_LOAD, SW_IMPL_WEAK_STORE)
SW_IMPL_DEFINE_LOAD(sw_atomic_load_u8,    sw_u8,  SW_IMPL_LOAD)
SW_IMPL_DEFINE_LOAD(sw_atomic_load_u16,   sw_u16, SW_IMPL_LOAD)
SW_IMPL_DEFINE_WRITE(sw_atomic_store_u8,  sw_u8,  SW_IMPL_STORE, value)
SW_IMPL_DEFINE_WRITE(sw_atomic_store_u16, sw_u16, SW_IMPL_STORE, value)

/* Compare-exchange of the bits `field` at `p`, through the aligned word around them. Little-endian. */
SW_FUNCTION sw_u32 sw_impl_cas_in_word(void *p, sw_u32 field, sw_u32 expected, sw_u32 value, sw_order order,
                                       sw_scope scope)
{
    sw_u32 offset = (sw_u32)(sw_u64)p & 3, shift = 8 * offset;
    sw_u32 *word = (sw_u32 *)((char *)p - offset);
    for (sw_u32 seen = sw_atomic_load_u32(word, SW_RELAXED, scope);;) {
        sw_u32 rest = seen & ~(field << shift), wanted = rest | expected << shift;
        seen = sw_atomic_compare_exchange_u32(word, wanted, rest | value << shift, order, scope);
        if (seen == wanted || (seen >> shift & field) != expected)
            return seen >> shift & field;
    }
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SW_IMPL_DEFINE_CAS_IN_WORD(name, T)                                                         \
    SW_IMPL_LAZY T name(T *p, T expected, T value, sw_order order, sw_scope scope)                   \
    {                                                                                               \
        if (!sw_impl_is_private(p)) return (T)sw_impl_cas_in_word(p, (T)~0u, expected, value, order, scope); \
        SW_IMPL_CHECK_PLACEMENT(p, scope);                                                          \
        T old = *p;                                                                                 \
        if (old == expected) *p = value;                                                            \
        return old;                                                                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
#if SW_IMPL_HAS_CAS_8
SW_IMPL_DEFINE_CAS(sw_atomic_compare_exchange_u8, sw_u8, SW_IMPL_CAS, SW_IMPL_EQUAL)
#else
SW_IMPL_DEFINE_CAS_IN_WORD(sw_atomic_compare_exchange_u8, sw_u8)
#endif
#if SW_IMPL_HAS_CAS_16
SW_IMPL_DEFINE_CAS(sw_atomic_compare_exchange_u16, sw_u16, SW_IMPL_CAS, SW_IMPL_EQUAL)
#else
SW_IMPL_DEFINE_CAS_IN_WORD(sw_atomic_compare_exchange_u16, sw_u16)
#endif

#define SW_IMPL_DEFINE_NARROW(name8, name16, update)                                                \
    SW_IMPL_DEFINE_LOOP(name8, sw_u8, sw_atomic_load_u8, sw_atomic_compare_exchange_u8, update)     \
    SW_IMPL_DEFINE_LOOP(name16, sw_u16, sw_atomic_load_u16, sw_atomic_compare_exchange_u16, update)
SW_IMPL_DEFINE_NARROW(sw_atomic_exchange_u8, sw_atomic_exchange_u16, value)
SW_IMPL_DEFINE_NARROW(sw_atomic_add_u8,      sw_atomic_add_u16,      old + value)
SW_IMPL_DEFINE_NARROW(sw_atomic_sub_u8,      sw_atomic_sub_u16,      old - value)
SW_IMPL_DEFINE_NARROW(sw_atomic_and_u8,      sw_atomic_and_u16,      old & value)
SW_IMPL_DEFINE_NARROW(sw_atomic_or_u8,       sw_atomic_or_u16,       old | value)
SW_IMPL_DEFINE_NARROW(sw_atomic_xor_u8,      sw_atomic_xor_u16,      old ^ value)
SW_IMPL_DEFINE_NARROW(sw_atomic_min_u8,      sw_atomic_min_u16,      SW_IMPL_MIN(old, value))
SW_IMPL_DEFINE_NARROW(sw_atomic_max_u8,      sw_atomic_max_u16,      SW_IMPL_MAX(old, value))

/* ---- 128 bits. On the host even a load is a compare-exchange, so the memory must be writable. */

#if SW_HAS_LOAD_STORE_128
SW_IMPL_DEFINE_WEAK(sw_weak_load_u128, sw_weak_store_u128, sw_u128, SW_IMPL_WEAK_LOAD_128, SW_IMPL_WEAK_STORE_128)
SW_IMPL_DEFINE_LOAD(sw_atomic_load_u128,   sw_u128, SW_IMPL_LOAD_128)
SW_IMPL_DEFINE_WRITE(sw_atomic_store_u128, sw_u128, SW_IMPL_STORE_128, value)
#endif
#if SW_HAS_EXCHANGE_128
SW_IMPL_DEFINE_RMW(sw_atomic_exchange_u128,         sw_u128, SW_IMPL_EXCHANGE_128, value)
SW_IMPL_DEFINE_CAS(sw_atomic_compare_exchange_u128, sw_u128, SW_IMPL_CAS_128,      SW_IMPL_EQUAL_128)
#endif

#endif /* SW_ATOMIC_MINIMAL */

/* ---- Refusing impossible orders. Each macro below has the name of the function whose order it checks. */

#if defined(__CUDACC_RTC__) || (defined(__NVCC__) && defined(__CUDACC__))
/* NVIDIA's compilers cannot tell a constant from a variable, so there the order is known by its spelling. */
static constexpr SW_HOST_DEVICE bool sw_impl_spells(const char *text, const char *name)
{
    return *text == '(' || *text == ')' ? sw_impl_spells(text + 1, name)
                                        : *text == *name && (!*text || sw_impl_spells(text + 1, name + 1));
}
#define SW_IMPL_IS_CONSTANT(order, name) sw_impl_spells(#order, #name)
#elif defined(__cplusplus)
#define SW_IMPL_IS_CONSTANT(order, name) (__builtin_constant_p(order) ? (order) == (name) : false)
#else /* only a constant zero makes a null pointer constant, which takes the other operand's type (C11 6.5.15) */
#define SW_IMPL_IS_CONSTANT(order, name) \
    _Generic(1 ? (void *)(long)((order) != (name)) : (int *)0, int *: 1, default: 0) /* NOLINT */
#endif

#define SW_IMPL_ORDER_MESSAGE "impossible order: a load cannot release, and a store or reduction cannot acquire"
#ifdef __cplusplus
extern "C++" template <bool impossible> struct sw_impl_refuse { static_assert(!impossible, SW_IMPL_ORDER_MESSAGE); };
#define SW_IMPL_REFUSE(impossible) sizeof(sw_impl_refuse<(impossible)>)
#else
#define SW_IMPL_REFUSE(impossible) sizeof(struct { _Static_assert(!(impossible), SW_IMPL_ORDER_MESSAGE); char c; })
#endif
#define SW_IMPL_WITHOUT(order, side) \
    ((void)SW_IMPL_REFUSE(SW_IMPL_IS_CONSTANT(order, side) || SW_IMPL_IS_CONSTANT(order, SW_ACQ_REL)), order)
#define SW_IMPL_READING(order) SW_IMPL_WITHOUT(order, SW_RELEASE)
#define SW_IMPL_WRITING(order) SW_IMPL_WITHOUT(order, SW_ACQUIRE)

#define sw_atomic_load_u8(p, order, scope) sw_atomic_load_u8(p, SW_IMPL_READING(order), scope)
#define sw_atomic_load_u16(p, order, scope) sw_atomic_load_u16(p, SW_IMPL_READING(order), scope)
#define sw_atomic_load_u32(p, order, scope) sw_atomic_load_u32(p, SW_IMPL_READING(order), scope)
#define sw_atomic_load_u64(p, order, scope) sw_atomic_load_u64(p, SW_IMPL_READING(order), scope)
#define sw_atomic_load_u128(p, order, scope) sw_atomic_load_u128(p, SW_IMPL_READING(order), scope)
#define sw_atomic_load_f32(p, order, scope) sw_atomic_load_f32(p, SW_IMPL_READING(order), scope)
#define sw_atomic_load_f64(p, order, scope) sw_atomic_load_f64(p, SW_IMPL_READING(order), scope)
#define sw_atomic_store_u8(p, value, order, scope) sw_atomic_store_u8(p, value, SW_IMPL_WRITING(order), scope)
#define sw_atomic_store_u16(p, value, order, scope) sw_atomic_store_u16(p, value, SW_IMPL_WRITING(order), scope)
#define sw_atomic_store_u32(p, value, order, scope) sw_atomic_store_u32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_atomic_store_u64(p, value, order, scope) sw_atomic_store_u64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_atomic_store_u128(p, value, order, scope) sw_atomic_store_u128(p, value, SW_IMPL_WRITING(order), scope)
#define sw_atomic_store_f32(p, value, order, scope) sw_atomic_store_f32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_atomic_store_f64(p, value, order, scope) sw_atomic_store_f64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_add_u32(p, value, order, scope) sw_reduce_add_u32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_add_u64(p, value, order, scope) sw_reduce_add_u64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_and_u32(p, value, order, scope) sw_reduce_and_u32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_and_u64(p, value, order, scope) sw_reduce_and_u64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_or_u32(p, value, order, scope) sw_reduce_or_u32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_or_u64(p, value, order, scope) sw_reduce_or_u64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_xor_u32(p, value, order, scope) sw_reduce_xor_u32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_xor_u64(p, value, order, scope) sw_reduce_xor_u64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_min_u32(p, value, order, scope) sw_reduce_min_u32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_min_u64(p, value, order, scope) sw_reduce_min_u64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_max_u32(p, value, order, scope) sw_reduce_max_u32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_max_u64(p, value, order, scope) sw_reduce_max_u64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_min_i32(p, value, order, scope) sw_reduce_min_i32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_min_i64(p, value, order, scope) sw_reduce_min_i64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_max_i32(p, value, order, scope) sw_reduce_max_i32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_max_i64(p, value, order, scope) sw_reduce_max_i64(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_add_f32(p, value, order, scope) sw_reduce_add_f32(p, value, SW_IMPL_WRITING(order), scope)
#define sw_reduce_add_f64(p, value, order, scope) sw_reduce_add_f64(p, value, SW_IMPL_WRITING(order), scope)
/* clang-format on */

#endif
