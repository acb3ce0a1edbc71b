#ifndef SW_KERNEL_TENSOR_MAP_H
#define SW_KERNEL_TENSOR_MAP_H

/* Each instance has tensor maps of its own, so the device writes them: PTX ISA, "tensormap.replace". A test's
 * map has one dimension of 32-bit words, and a box of four. */

#include "codegen/kernel/body.h"

/* Every other field is 0: no interleaving, no swizzle, and zeros out of bounds. A rank is stored less one,
 * and type 2 is .u32. */
#define SW_TENSOR_MAP_MAKE(space, map, address, array, words)                                           \
    for (sw_u32 i = 0; i < 16; i++)                                                                     \
        ((sw_u64 *)(map))[i] = 0;                                                                       \
    asm volatile("tensormap.replace.tile.global_address" space ".b1024.b64 [%0], %1;\n\t"               \
                 "tensormap.replace.tile.rank" space ".b1024.b32 [%0], 0;\n\t"                          \
                 "tensormap.replace.tile.box_dim" space ".b1024.b32 [%0], 0, 4;\n\t"                    \
                 "tensormap.replace.tile.global_dim" space ".b1024.b32 [%0], 0, %2;\n\t"                \
                 "tensormap.replace.tile.element_stride" space ".b1024.b32 [%0], 0, 1;\n\t"             \
                 "tensormap.replace.tile.elemtype" space ".b1024.b32 [%0], 2;\n\t"                      \
                 "tensormap.replace.tile.interleave_layout" space ".b1024.b32 [%0], 0;\n\t"             \
                 "tensormap.replace.tile.swizzle_mode" space ".b1024.b32 [%0], 0;\n\t"                  \
                 "tensormap.replace.tile.fill_mode" space ".b1024.b32 [%0], 0;" ::"l"((sw_u64)address), \
                 "l"((sw_u64)__cvta_generic_to_global(array)), "r"(words)                               \
                 : "memory")

SW_FUNCTION void sw_tensor_map_make_shared(void *map, const void *array, sw_u32 words)
{
    SW_TENSOR_MAP_MAKE(".shared::cta", map, __cvta_generic_to_shared(map), array, words);
}

SW_FUNCTION void sw_tensor_map_make_global(void *map, const void *array, sw_u32 words)
{
    SW_TENSOR_MAP_MAKE(".global", map, __cvta_generic_to_global(map), array, words);
    asm volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
}

/* Acquire the map as it is declared, which the test assumes, and cache it so that it can go stale. */
SW_FUNCTION void sw_tensor_map_fetch(const void *map)
{
    asm volatile(
        "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;\n\tprefetch.tensormap [%0];" ::"l"(map)
        : "memory");
}

#define SW_TENSOR_MAP_PUBLISH(scope, to, from)                                               \
    for (sw_u32 i = 0; i < 32; i++)                                                          \
        sw_weak_store_u32((sw_u32 *)(to) + i, sw_weak_load_u32((const sw_u32 *)(from) + i)); \
    asm volatile("fence.proxy.tensormap::generic.release." scope ";" ::: "memory")

/* All 32 lanes run the block that follows for the instance `other` of each in turn. */
SW_FUNCTION bool sw_lane_instance(const sw_instance *in, sw_instance *other)
{
    __syncwarp();
    other->number = in->number - in->lane + other->lane;
    other->local = in->local - in->lane + other->lane;
    return other->lane < SW_WAVE;
}

#define SW_FOR_EACH_LANE(other) \
    SW_ROLLED for (sw_instance other = { in->launch }; sw_lane_instance(in, &other); other.lane++)

#endif
