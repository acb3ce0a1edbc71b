/* A sum in one launch: each block writes its part, and whichever block finishes last adds the parts. No block
 * waits for another, so the grid may be any size. */
#include "example.h"

enum { BLOCKS = 12, THREADS = 32, COUNT = 5000 };

typedef struct {
    sw_u64 values[COUNT], parts[BLOCKS], total;
    sw_u32 finished;
} sum;

/* Every thread gets the sum of its block's `own` values. */
static DEVICE sw_u64 block_sum(sw_u64 own)
{
    sw_u64 *total = (sw_u64 *)sw_dynamic_shared();
    if (sw_thread_rank() == 0)
        *total = 0;
    sw_block_sync();
    sw_reduce_add_u64(total, own, SW_RELAXED, SW_BLOCK);
    sw_block_sync();
    return *total;
}

KERNEL void add_up(void *state)
{
    sum *s = (sum *)state;
    sw_u64 own = 0;
    for (sw_u64 i = sw_global_rank(); i < COUNT; i += sw_grid_threads())
        own += s->values[i];
    sw_u64 part = block_sum(own);

    /* The release publishes this block's part, and the acquire shows the last block all the others. Both need
     * device scope. */
    bool last = false;
    if (sw_thread_rank() == 0) {
        s->parts[sw_block_rank()] = part;
        last = sw_atomic_add_u32(&s->finished, 1, SW_ACQ_REL, SW_DEVICE) == BLOCKS - 1;
    }
    if (!sw_block_sync_any(last))
        return;
    sw_u64 total = block_sum(sw_thread_rank() < BLOCKS ? s->parts[sw_thread_rank()] : 0);
    if (last)
        s->total = total;
}

int main(void)
{
    static sum s;
    for (unsigned i = 0; i < COUNT; i++)
        s.values[i] = i + 1;
    bool right = run(add_up, BLOCKS, THREADS, &s, sizeof s) && s.total == (sw_u64)COUNT * (COUNT + 1) / 2;
    printf("%s: %llu\n", right ? "the sum is" : "WRONG", s.total);
    return !right;
}
