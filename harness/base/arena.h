#ifndef SW_ARENA_H
#define SW_ARENA_H

#include "base/diag.h"

#include <stddef.h>

/* Memory that is freed together. Start it as { 0 }. One thread at a time. */
typedef struct {
    struct sw_arena_block *newest;
} sw_arena;

/* Zeroed room for `count` objects, aligned for any type; not NULL for a count of 0. Like the rest of this
 * header, it returns NULL only when memory runs out. */
void *sw_arena_alloc(sw_arena *arena, size_t count, size_t size);
void *sw_arena_copy(sw_arena *arena, const void *objects, size_t count, size_t size);
char *sw_arena_string(sw_arena *arena, const char *text, size_t length);
char *sw_arena_format(sw_arena *arena, const char *format, ...) SW_PRINTF(2, 3);

/* Free everything. The arena is then empty and may be used again. */
void sw_arena_close(sw_arena *arena);

#endif
