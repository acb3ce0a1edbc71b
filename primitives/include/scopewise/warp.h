#ifndef SCOPEWISE_WARP_H
#define SCOPEWISE_WARP_H

/* Warps of 32 or 64 lanes. A call that takes `lanes` must be made by each lane of that mask, with the same
 * mask, and the caller must be one of them; lanes past the end of the warp or block are ignored. Without
 * SW_HAS_INDEPENDENT_LANES they must also come by the same path. Only sw_warp_sync() orders memory. */

#include <scopewise/identity.h>

#define SW_ALL_LANES (~0ull)

SW_FUNCTION sw_u32 sw_lanes_count(sw_lanes lanes)
{
    return sw_impl_count_lanes(lanes);
}

/* The lowest lane of a mask that is not empty. */
SW_FUNCTION sw_u32 sw_lanes_first(sw_lanes lanes)
{
    return sw_impl_first_lane(lanes);
}

/* How many of `lanes` are below the caller. */
SW_FUNCTION sw_u32 sw_lanes_rank(sw_lanes lanes)
{
    return sw_lanes_count(lanes & ((1ull << sw_lane_rank()) - 1));
}

/* The lanes that happen to execute this call together. It promises nothing about those that took the same
 * branch, and on the host it is the caller alone. */
SW_FUNCTION sw_lanes sw_warp_active(void)
{
    return sw_impl_active_lanes();
}

/* Waits for `lanes`. What each did before happens before what any does after. */
SW_FUNCTION void sw_warp_sync(sw_lanes lanes)
{
    sw_impl_warp_sync(lanes);
}

/* Those of `lanes` whose vote is true. */
SW_FUNCTION sw_lanes sw_warp_ballot(sw_lanes lanes, bool vote)
{
    return sw_impl_ballot(lanes, vote);
}

/* The `value` of lane `from`, modulo the warp size, which must be one of `lanes`. */
SW_FUNCTION sw_u32 sw_warp_shuffle_u32(sw_lanes lanes, sw_u32 value, sw_u32 from)
{
    return sw_impl_shuffle(lanes, value, from);
}

SW_FUNCTION sw_u64 sw_warp_shuffle_u64(sw_lanes lanes, sw_u64 value, sw_u32 from)
{
    sw_u64 high = sw_warp_shuffle_u32(lanes, (sw_u32)(value >> 32), from);
    return high << 32 | sw_warp_shuffle_u32(lanes, (sw_u32)value, from);
}

SW_FUNCTION float sw_warp_shuffle_f32(sw_lanes lanes, float value, sw_u32 from)
{
    union {
        float real;
        sw_u32 bits;
    } both = { value };
    both.bits = sw_warp_shuffle_u32(lanes, both.bits, from);
    return both.real;
}

SW_FUNCTION double sw_warp_shuffle_f64(sw_lanes lanes, double value, sw_u32 from)
{
    union {
        double real;
        sw_u64 bits;
    } both = { value };
    both.bits = sw_warp_shuffle_u64(lanes, both.bits, from);
    return both.real;
}

/* Those of `lanes` that pass the same value as the caller. */
SW_FUNCTION sw_lanes sw_warp_match_any_u32(sw_lanes lanes, sw_u32 value)
{
#if SW_IMPL_HAS_MATCH
    return sw_impl_match_any(lanes, value);
#else
    sw_lanes mine = 0;
    for (sw_lanes left = sw_warp_ballot(lanes, true); left;) {
        bool same = sw_warp_shuffle_u32(lanes, value, sw_lanes_first(left)) == value;
        sw_lanes group = sw_warp_ballot(lanes, same);
        mine = same ? group : mine;
        left &= ~group;
    }
    return mine;
#endif
}

SW_FUNCTION sw_lanes sw_warp_match_any_u64(sw_lanes lanes, sw_u64 value)
{
    sw_lanes high = sw_warp_match_any_u32(lanes, (sw_u32)(value >> 32));
    return high & sw_warp_match_any_u32(lanes, (sw_u32)value);
}

/* Lanes that run in lock step cannot wait for each other: one that spins on a lock stops the one that holds
 * it. This loop runs its body in one lane at a time, which makes any lock or semaphore safe on any hardware:
 *
 *     for (sw_turns turns = sw_turns_begin(); sw_turns_next(&turns);)
 *         if (turns.mine) { lock; ...; unlock; }
 *
 * The body must not leave the loop, nor keep a lock past its turn. */
typedef struct {
    bool mine;
    sw_lanes impl_all, impl_left;
} sw_turns;

SW_FUNCTION sw_turns sw_turns_begin(void)
{
    sw_lanes active = sw_warp_active();
    sw_turns turns = { false, active, active };
    return turns;
}

SW_FUNCTION bool sw_turns_next(sw_turns *turns)
{
    sw_lanes left = turns->impl_left;
    sw_warp_sync(turns->impl_all); /* which also keeps the compiler from moving the body out of the loop */
    turns->mine = left && sw_lanes_first(left) == sw_lane_rank();
    turns->impl_left = left & (left - 1);
    return left != 0;
}

/* Lanes that are here together for one object, so that their leader can act for all. */
typedef struct {
    sw_lanes lanes;
    sw_u32 size, rank, leader;
} sw_impl_party;

/* All the active lanes if they name the same object, else the caller alone. Equal addresses in local memory
 * are different objects. */
SW_FUNCTION sw_impl_party sw_impl_party_at(const void *p)
{
    sw_lanes lanes = sw_warp_active();
#if SW_IMPL_HAS_MATCH
    bool same = sw_impl_match_all(lanes, (sw_u64)p);
#else
    bool same =
        sw_warp_ballot(lanes, sw_warp_shuffle_u64(lanes, (sw_u64)p, sw_lanes_first(lanes)) != (sw_u64)p) == 0;
#endif
    if (!same || sw_impl_is_private(p))
        lanes = 1ull << sw_lane_rank();
    sw_impl_party party = { lanes, sw_lanes_count(lanes), sw_lanes_rank(lanes), sw_lanes_first(lanes) };
    return party;
}

#endif
