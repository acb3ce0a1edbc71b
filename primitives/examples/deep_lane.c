/* A function far down the call chain finds its own lane, with nothing passed to it. */
#include "example.h"

enum { BLOCKS = 2, THREADS = 80 };

typedef struct {
    unsigned lane[BLOCKS * THREADS], warp_size;
} answers;

static DEVICE __attribute__((noinline)) unsigned innermost(void)
{
    return sw_lane_rank();
}

static DEVICE __attribute__((noinline)) unsigned inner(void)
{
    return innermost();
}

static DEVICE __attribute__((noinline)) unsigned outer(void)
{
    return inner();
}

KERNEL void ask(void *state)
{
    answers *a = (answers *)state;
    a->lane[sw_global_rank()] = outer();
    if (sw_global_rank() == 0)
        a->warp_size = sw_warp_size();
}

int main(void)
{
    static answers a;
    bool right = run(ask, BLOCKS, THREADS, &a, sizeof a);
    for (unsigned i = 0; right && i < BLOCKS * THREADS; i++)
        right = a.lane[i] == i % THREADS % a.warp_size;
    puts(right ? "every thread found its lane" : "WRONG");
    return !right;
}
