#ifndef SW_LEVELS_H
#define SW_LEVELS_H

/* Internal to advice/: the strength of one instruction, as a set of bits. More bits are stronger, and a
 * fence, commit or wait with none is left out. */

#include "ir/weaken.h"

typedef uint16_t sw_level;

enum {
    SW_LEVEL_STRONG = 1 << 0,  /* an access is not weak; a fence, commit or wait is there */
    SW_LEVEL_GENERAL = 1 << 1, /* it has lost its .volatile, .nc or .read */
    SW_LEVEL_RELEASE = 1 << 2,
    SW_LEVEL_ACQUIRE = 1 << 3,
    SW_LEVEL_SC = 1 << 4,
    SW_LEVEL_CLUSTER = 1 << 5, /* at least that scope */
    SW_LEVEL_GPU = 1 << 6,
    SW_LEVEL_SYS = 1 << 7,
    SW_LEVEL_GLOBAL = 1 << 8, /* the state spaces of a fence.proxy.async */
    SW_LEVEL_SHARED = 1 << 9,
    SW_LEVEL_FEW_PENDING = 1 << 10, /* a wait leaves at most 5 groups; each later bit is one fewer */
    SW_LEVEL_HIGHEST = 1 << 15,
    SW_LEVEL_ALL = 0xffff,
};

/* Whether advice may add or remove such an instruction by itself: it can only order, and never hangs. */
bool sw_is_optional(const sw_instruction *instruction);

/* The models have a fence for these, and PTX has none. */
static inline bool sw_is_graphics_proxy(sw_proxy proxy)
{
    return proxy == SW_PROXY_CONSTANT || proxy == SW_PROXY_SURFACE || proxy == SW_PROXY_TEXTURE;
}

/* Element `k` of a vector access, as an access of its own. */
sw_instruction sw_vector_element(const sw_instruction *vector, int k);

sw_level sw_level_of(const sw_instruction *instruction);

/* The most that it can be raised to, with no scope past `widest`; and the least that a weakening keeps. */
sw_level sw_level_ceiling(const sw_instruction *instruction, sw_test_scope widest);
sw_level sw_level_floor(const sw_instruction *instruction);

/* The strongest of its levels that has only bits of `bits`. */
sw_level sw_level_within(const sw_instruction *instruction, unsigned bits);

/* The instruction at one of its levels. */
sw_instruction sw_level_apply(const sw_instruction *instruction, sw_level level);

/* A rank, not a time: wider and stronger cost more, and a fence more than an access of its order. */
int sw_instruction_cost(const sw_instruction *instruction);

#endif
