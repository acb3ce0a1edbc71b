#ifndef SW_KERNEL_HISTOGRAM_H
#define SW_KERNEL_HISTOGRAM_H

/* The histogram of a trial, as the device builds it and the host reads it. */

#include "codegen/kernel/launch.h"

/* One comparison of the question. `next` is where to go when it is false and when it is true. */
typedef struct {
    sw_i64 constant[2];
    sw_u8 column[2]; /* SW_NO_CELL for the constant */
    sw_u8 accepts;   /* bit 0: true if the first is below the second; bit 1: if equal; bit 2: if above */
    sw_u16 next[2];
} sw_comparison;

enum { SW_RUN_COMPARISONS = 256, SW_IS_TARGET = 0xffff, SW_IS_NOT_TARGET = 0xfffe };

/* A table is these words, then `capacity` rows: a key (0 while free), a count, and a value a column. */
enum { SW_TABLE_SIGHTINGS, SW_TABLE_TIMEOUTS, SW_TABLE_LOST, SW_TABLE_HEADER };
enum { SW_ROW_KEY, SW_ROW_COUNT, SW_ROW_VALUES };

typedef struct {
    sw_u64 table; /* 0: only reset the memory */
    sw_u64
        question; /* sw_comparison[], starting at the first: does an instance pass the filter as a target? */
    sw_u64 sighted;  /* a word a warp: the serial of the last launch in which it saw the target */
    sw_u32 capacity; /* a power of two */
} sw_counting;

SW_FUNCTION sw_u32 sw_comparison_next(const sw_comparison *comparison, sw_i64 a, sw_i64 b)
{
    return comparison->next[comparison->accepts >> ((a >= b) + (a > b)) & 1];
}

#endif
