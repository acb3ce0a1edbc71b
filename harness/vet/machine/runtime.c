/* The functions that the driver gives to device code. */
#include "vet/machine/units.h"

#include <string.h>

enum { HEAP_GAP = 64, MOST_MESSAGE = 160 };

/* Heap memory is never used twice, so that a use after free shows. */
typedef struct {
    uint32_t offset, size;
    bool is_freed;
} heap_block;

static heap_block *block_before(const sw_sim *sim, uint64_t offset)
{
    heap_block *blocks = (heap_block *)(void *)sim->allocations.data;
    size_t low = 0, high = sim->allocations.size / sizeof *blocks;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (blocks[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &blocks[low - 1] : NULL;
}

bool sw_heap_holds(const sw_sim *sim, uint32_t offset, uint32_t size)
{
    const heap_block *block = block_before(sim, offset);
    return block && !block->is_freed && (uint64_t)offset + size <= block->offset + block->size;
}

static uint64_t allocate(sw_sim *sim, sw_sim_thread *thread, uint64_t size)
{
    const heap_block *last = block_before(sim, UINT32_MAX);
    uint32_t capacity = sim->regions[SW_REGION_HEAP].size;
    heap_block made = { last ? (last->offset + last->size + 2 * HEAP_GAP) / HEAP_GAP * HEAP_GAP : 0,
                        (uint32_t)size, false };
    if (size > capacity)
        return 0;
    sw_text_append(&sim->allocations, &made, sizeof made);
    if (made.offset + size > capacity || sim->allocations.failed)
        sw_sim_give_up(sim, thread, SW_ERR_LIMIT,
                       "the kernel allocates more, in all, than the limit of %u bytes", capacity);
    return sw_region_address(SW_REGION_HEAP) + made.offset;
}

static void release(sw_sim *sim, sw_sim_thread *thread, uint64_t address)
{
    uint64_t offset = address - sw_region_address(SW_REGION_HEAP);
    heap_block *block = block_before(sim, offset);
    if (block && block->offset == offset && !block->is_freed)
        block->is_freed = true;
    else if (address)
        sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0, "frees memory that is not allocated");
}

static void fail_assertion(sw_sim *sim, sw_sim_thread *thread, uint64_t message)
{
    uint32_t region = sw_region_of(message);
    uint64_t offset = message - sw_region_address(region);
    const sw_sim_region *holder = region < sim->setup->memory->count ? &sim->regions[region] : NULL;
    size_t room = holder && offset < holder->size ? holder->size - offset : 0;
    const char *text = room ? (const char *)holder->bytes + offset : "";
    sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0, "fails the assertion `%.*s`",
                 (int)strnlen(text, room < MOST_MESSAGE ? room : MOST_MESSAGE), text);
}

/* printf prints nothing: each of many schedules would repeat it. */
uint64_t sw_call_built_in(sw_sim *sim, sw_sim_thread *thread, sw_built_in_function function,
                          const uint64_t arguments[3])
{
    if (function == SW_BUILT_ASSERT)
        fail_assertion(sim, thread, arguments[0]);
    if (function == SW_BUILT_FREE)
        release(sim, thread, arguments[0]);
    return function == SW_BUILT_MALLOC ? allocate(sim, thread, arguments[0]) : 0;
}
