#ifndef SW_VET_TENSOR_MAP_H
#define SW_VET_TENSOR_MAP_H

/* A tensor map is opaque to a kernel, so the interpreter has a layout of its own in those 128 bytes. The
 * numbers are those of PTX ISA, "tensormap.replace". */

#include <stdint.h>

enum { SW_MAP_BYTES = 128, SW_MAP_DIMENSIONS = 5, SW_MOST_BOX = 256 };

typedef enum {
    SW_ELEMENT_U8,
    SW_ELEMENT_U16,
    SW_ELEMENT_U32,
    SW_ELEMENT_S32,
    SW_ELEMENT_U64,
    SW_ELEMENT_S64,
    SW_ELEMENT_F16,
    SW_ELEMENT_F32,
    SW_ELEMENT_F32_FLUSHED,
    SW_ELEMENT_F64,
    SW_ELEMENT_BF16,
    SW_ELEMENT_TF32,
    SW_ELEMENT_TF32_FLUSHED,
} sw_map_element;

typedef struct {
    uint64_t address;
    uint64_t strides[SW_MAP_DIMENSIONS - 1]; /* in bytes, of the dimensions after the first */
    uint32_t extents[SW_MAP_DIMENSIONS];     /* the first is the one whose elements are adjacent */
    uint32_t box[SW_MAP_DIMENSIONS], steps[SW_MAP_DIMENSIONS];
    uint32_t rank, element, interleave, fill;
    uint32_t swizzle; /* 0 for none; 1, 2 and 3 for 32, 64 and 128 bytes */
} sw_tensor_map;

/* Where a swizzle puts the byte at a shared address: its 16-byte chunk moves within a row of 128. */
static inline uint32_t sw_swizzled(uint32_t address, uint32_t swizzle)
{
    return address ^ (address >> 7 & ((1U << swizzle) - 1)) << 4;
}

#endif
