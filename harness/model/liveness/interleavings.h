#ifndef SW_MODEL_LIVENESS_INTERLEAVINGS_H
#define SW_MODEL_LIVENESS_INTERLEAVINGS_H

/* Internal. The graph of states that threads reach by taking turns on one memory. Unlike a search of
 * executions, it is finite for a loop that goes on changing memory.
 *
 * With every cell exact, the graph is sequential consistency, which every model allows. A cell may instead be
 * loose: a read of it returns any value that is ever written there. Every model keeps the accesses to one
 * cell that cannot race in one order, so a graph in which only one shared cell is exact allows all that a
 * model does. */

#include "base/text.h"
#include "model/enumerate/program.h"
#include "model/enumerate/state_set.h"

enum { SW_MAX_CELLS = 64, SW_MAX_CELL_VALUES = 16 };

typedef struct {
    int id;          /* as in sw_event.cell */
    bool is_private; /* one thread uses it, or none writes it */
    bool may_race;
    sw_value values[SW_MAX_CELL_VALUES]; /* the initial one, then those seen written while it was loose */
    int value_count;
} sw_interleaving_cell;

typedef struct {
    uint32_t from, to;
    uint16_t threads;     /* that move, as bits */
    int16_t pc;           /* of the first of them */
    int8_t cell;          /* a loose one that it reads or writes, or SW_NONE */
    int8_t read, written; /* indexes into that cell's values, or SW_NONE */
    bool is_dead;         /* no fair execution takes it for ever */
} sw_transition;

typedef struct {
    sw_program *program;
    sw_interleaving_cell cells[SW_MAX_CELLS];
    int cell_count;
    uint64_t loose;   /* cells */
    bool has_results; /* the registers that the final state shows are live */

    /* A state is each thread's pc and registers, then each cell's value: of a loose cell, for each thread,
     * the index of the value that it last wrote there, or SW_NONE. */
    sw_state_set states;
    size_t thread_at[SW_MAX_THREADS], cell_at[SW_MAX_CELLS];
    sw_transition *transitions; /* in the order of their `from` */
    size_t transition_count, transition_capacity;
} sw_interleavings;

/* SW_ERR_UNSUPPORTED for a test with proxies, aliases, or barriers other than a plain sync. Close the graph
 * whatever the result. */
sw_status sw_interleavings_open(sw_interleavings *graph, sw_program *program, sw_diag *diag);
void sw_interleavings_close(sw_interleavings *graph);

/* The threads' live registers must be known. Build the graph anew, until no loose cell gains a value.
 * SW_ERR_LIMIT if it is too large. */
sw_status sw_interleavings_explore(sw_interleavings *graph, uint64_t loose, sw_diag *diag);

/* Add the final states that pass the filter. *ends is set if there is any final state. */
sw_status sw_interleavings_results(const sw_interleavings *graph, sw_state_set *results, bool *ends,
                                   sw_diag *diag);

/* Where a thread is in a state; SW_NONE if it has ended. */
int sw_interleavings_pc(const sw_interleavings *graph, size_t state, int thread);

/* Whether the thread stands at a barrier that cannot yet open. */
bool sw_interleavings_blocked(const sw_interleavings *graph, size_t state, int thread);

/* The values of a loose cell, as bits, that could be last in coherence order if nobody wrote it again. */
unsigned sw_interleavings_last_values(const sw_interleavings *graph, size_t state, int cell);

typedef struct {
    unsigned unending, blocked; /* the threads, as bits, that some fair execution never ends; and blocks */
} sw_livelock;

/* Find whether some fair execution stays in the graph for ever, and if `words` is not NULL, say how. In
 * livelock.c. */
sw_status sw_interleavings_livelock(sw_interleavings *graph, sw_livelock *out, sw_text *words, sw_diag *diag);

#endif
