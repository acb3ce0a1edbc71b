/* Every thread prints in turn under a semaphore. Where the semaphore is decides who takes turns with whom. */
#include "example.h"

enum { BLOCKS = 3, THREADS = 40 };

typedef struct {
    unsigned turns[BLOCKS]; /* plain counters, which only the semaphore protects */
} tally;

/* sw_turns lets the lanes of a warp contend even on hardware that runs them in lock step. */
static DEVICE void print_in_turn(const char *label, sw_binary_semaphore *semaphore, sw_scope scope,
                                 unsigned *turn)
{
    for (sw_turns turns = sw_turns_begin(); sw_turns_next(&turns);) {
        if (turns.mine) {
            sw_binary_semaphore_acquire(semaphore, scope);
            unsigned now = *turn;
            printf("%s: turn %u is thread %u of block %u\n", label, now, sw_thread_rank(),
                   (unsigned)sw_block_rank());
            *turn = now + 1;
            sw_binary_semaphore_release(semaphore, scope);
        }
    }
}

/* One for the device. */
static DEVICE sw_binary_semaphore at_file_scope = SW_BINARY_SEMAPHORE_INIT(1);

KERNEL void with_global(void *state)
{
    print_in_turn("global", &at_file_scope, SW_DEVICE, &((tally *)state)->turns[0]);
}

/* Also one for the device. Without `static` each thread would have its own, and no scope would help. */
KERNEL void with_static(void *state)
{
    static sw_binary_semaphore in_function = SW_BINARY_SEMAPHORE_INIT(1);
    print_in_turn("static", &in_function, SW_DEVICE, &((tally *)state)->turns[0]);
}

/* One for each block, so only the threads of a block take turns. Shared memory has no initialisers. */
KERNEL void with_shared(void *state)
{
    sw_binary_semaphore *in_block = (sw_binary_semaphore *)sw_dynamic_shared();
    if (sw_thread_rank() == 0)
        sw_binary_semaphore_init(in_block, 1);
    sw_block_sync();
    print_in_turn("shared", in_block, SW_BLOCK, &((tally *)state)->turns[sw_block_rank()]);
}

int main(void)
{
    tally global = { { 0 } }, in_function = { { 0 } }, shared = { { 0 } };
    bool right = run(with_global, BLOCKS, THREADS, &global, sizeof global) &&
                 run(with_static, BLOCKS, THREADS, &in_function, sizeof in_function) &&
                 run(with_shared, BLOCKS, THREADS, &shared, sizeof shared) &&
                 global.turns[0] == BLOCKS * THREADS && in_function.turns[0] == BLOCKS * THREADS;
    for (int block = 0; block < BLOCKS; block++)
        right = right && shared.turns[block] == THREADS;
    puts(right ? "no turn was lost" : "WRONG");
    return !right;
}
