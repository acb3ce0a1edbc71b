#ifndef SW_IR_BUILDER_H
#define SW_IR_BUILDER_H

/* Makes a test piece by piece, for the parser and the generators: threads, locations and code, then
 * sw_builder_settle, then the question, then sw_builder_finish.
 *
 * A call that passes a limit, or runs out of memory, sets `status` and `diag`. It still returns something
 * that is safe to use, so a caller may check once, at the end. */

#include "ir/verify.h"

/* Where a thread runs, in the caller's own numbers: a warp within its block, and the rest within a grid and
 * GPU. A warp or cluster of SW_NONE is one of its own. */
typedef struct {
    sw_agent agent;
    sw_value warp, cta, cluster, gpu;
} sw_thread_position;

typedef struct {
    sw_instruction code[SW_MAX_INSTRUCTIONS];
    sw_register registers[SW_MAX_REGISTERS];
    const char *labels[SW_MAX_INSTRUCTIONS];
} sw_thread_storage;

/* `test` points at the arrays here, and its fields may be set directly. It is large: allocate it. */
typedef struct {
    sw_arena *arena;
    sw_diag *diag;
    sw_status status;
    sw_site site; /* of an error of sw_builder_settle */
    sw_test test;
    int prop_count;
    bool is_listed[SW_MAX_COLUMNS]; /* a state shows the column even if the question does not name it */

    sw_thread threads[SW_MAX_THREADS];
    sw_thread_position positions[SW_MAX_THREADS];
    sw_thread_storage storage[SW_MAX_THREADS];
    sw_location locations[SW_MAX_LOCATIONS];
    sw_column columns[SW_MAX_COLUMNS];
    sw_prop *props[SW_MAX_QUESTION];
    sw_stream streams[SW_MAX_STREAMS];
    const char *events[SW_MAX_STREAMS], *grids[SW_MAX_THREADS + 1];
} sw_builder;

/* Begin an empty test, which will live in `arena`. There is nothing to close. */
void sw_builder_start(sw_builder *builder, sw_arena *arena, sw_diag *diag);

/* The index of a name, or SW_NONE. */
int sw_builder_find_location(const sw_builder *builder, const char *name, size_t length);
int sw_builder_find_register(const sw_builder *builder, int thread, const char *name, size_t length);

int sw_builder_find_grid(const sw_builder *builder, const char *name, size_t length);

/* Each of these gives an index. A name is added if it is new. */
int sw_builder_thread(sw_builder *builder, sw_thread_position position);
int sw_builder_location(sw_builder *builder, const char *name, size_t length);
int sw_builder_register(sw_builder *builder, int thread, const char *name, size_t length);
int sw_builder_label(sw_builder *builder, int thread, const char *name, size_t length);
int sw_builder_grid(sw_builder *builder, const char *name, size_t length);
int sw_builder_stream(sw_builder *builder, const char *name, size_t length); /* "legacy" is that stream */
int sw_builder_event(sw_builder *builder, const char *name, size_t length);
int sw_builder_column(sw_builder *builder, int thread, int index, unsigned element);

/* A computation or branch whose width is 0 becomes as wide as its registers. */
sw_instruction *sw_builder_append(sw_builder *builder, int thread, sw_instruction instruction);

const sw_prop *sw_builder_prop(sw_builder *builder, sw_prop prop);

/* Give the threads their final numbers. Call it after the last thread. */
void sw_builder_number_threads(sw_builder *builder);

/* Infer widths and sizes, wrap constants to them, and verify the program. In widths.c. */
sw_status sw_builder_settle(sw_builder *builder);

/* Put the columns in order and move the test to the arena. */
sw_status sw_builder_finish(sw_builder *builder, const sw_test **out);

#endif
