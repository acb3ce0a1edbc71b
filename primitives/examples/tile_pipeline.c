/* One thread copies tiles from global memory into a ring in shared memory, while another warp sums them. The
 * copies are bulk copies on sm_90, cp.async on sm_80, and loads and stores elsewhere. */
#include "example.h"

#include <stdalign.h>

enum { WARP = 32, STAGES = 3, TILES = 40, TILE_WORDS = 4 * WARP };

typedef struct {
    alignas(16) unsigned input[TILES][TILE_WORDS];
    unsigned sums[WARP];
} problem;

typedef struct {
    alignas(16) unsigned tiles[STAGES][TILE_WORDS];
    sw_pipeline pipeline;
} ring;

KERNEL void sum_tiles(void *state)
{
    problem *p = (problem *)state;
    ring *r = (ring *)sw_dynamic_shared();
    if (sw_thread_rank() == 0)
        sw_pipeline_init(&r->pipeline, STAGES, 1, WARP);
    sw_block_sync();

    sw_pipeline_cursor cursor = sw_pipeline_start(&r->pipeline);
    if (sw_thread_rank() == 0) {
        for (int tile = 0; tile < TILES; tile++) {
            unsigned stage = sw_pipeline_acquire(&cursor);
            sw_pipeline_copy(&cursor, r->tiles[stage], p->input[tile], sizeof r->tiles[stage]);
            sw_pipeline_commit(&cursor);
        }
    } else if (sw_warp_rank() == 1) {
        unsigned sum = 0;
        for (int tile = 0; tile < TILES; tile++) {
            unsigned stage = sw_pipeline_wait(&cursor);
            for (unsigned i = sw_lane_rank(); i < TILE_WORDS; i += WARP)
                sum += r->tiles[stage][i];
            sw_pipeline_release(&cursor);
        }
        p->sums[sw_lane_rank()] = sum;
    }
    sw_block_sync(); /* the producer stays until its copies have landed */
}

int main(void)
{
    static problem p;
    unsigned count = TILES * TILE_WORDS, total = 0;
    for (unsigned i = 0; i < count; i++)
        p.input[i / TILE_WORDS][i % TILE_WORDS] = i;
    bool ran = run(sum_tiles, 1, 2 * WARP, &p, sizeof p);
    for (int lane = 0; lane < WARP; lane++)
        total += p.sums[lane];
    bool right = ran && total == count * (count - 1) / 2;
    printf("the sum is %u: %s\n", total, right ? "right" : "WRONG");
    return !right;
}
