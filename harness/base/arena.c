#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_BLOCK = 2048, LARGEST_BLOCK = 1 << 20 };

struct sw_arena_block {
    struct sw_arena_block *older;
    size_t used, size;
    max_align_t data[];
};

static size_t next_block_size(const struct sw_arena_block *last)
{
#ifdef __SANITIZE_ADDRESS__
    (void)last;
    return 0; /* a block for each allocation, so that the sanitizer sees overruns */
#else
    if (!last)
        return FIRST_BLOCK;
    return last->size < LARGEST_BLOCK ? 2 * last->size : LARGEST_BLOCK;
#endif
}

void *sw_arena_alloc(sw_arena *arena, size_t count, size_t size)
{
    const size_t align = _Alignof(max_align_t);
    if (size && count > SIZE_MAX / 4 / size)
        return NULL;
    size_t bytes = (count * size + align - 1) / align * align;

    struct sw_arena_block *block = arena->newest;
    if (!block || block->size - block->used < bytes) {
        size_t room = next_block_size(block);
        if (room < bytes)
            room = bytes;
        block = calloc(1, sizeof *block + room);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->size = room;
        arena->newest = block;
    }
    void *memory = (char *)block->data + block->used;
    block->used += bytes;
    return memory;
}

void *sw_arena_copy(sw_arena *arena, const void *objects, size_t count, size_t size)
{
    void *copy = sw_arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, objects, count * size);
    return copy;
}

char *sw_arena_string(sw_arena *arena, const char *text, size_t length)
{
    char *copy = sw_arena_alloc(arena, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

char *sw_arena_format(sw_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = length < 0 ? NULL : sw_arena_alloc(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(args, format);
        vsnprintf(text, (size_t)length + 1, format, args);
        va_end(args);
    }
    return text;
}

void sw_arena_close(sw_arena *arena)
{
    while (arena->newest) {
        struct sw_arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
}
