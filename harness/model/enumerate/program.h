#ifndef SW_MODEL_ENUMERATE_PROGRAM_H
#define SW_MODEL_ENUMERATE_PROGRAM_H

/* Internal. A test as the enumerator sees it: facts about its text, and each thread's paths. */

#include "model/enumerate/event.h"

enum { SW_MAX_PATHS = 4096 /* a thread */ };

/* Something that the values read must satisfy for a thread to take its path. */
typedef struct {
    sw_expr *condition;
    bool wanted;
    int position; /* how many of the path's events come before it */
} sw_guard;

typedef enum {
    SW_PATH_ENDS,
    SW_PATH_SPINS, /* its last events are a round that changes nothing, so it may repeat for ever */
    SW_PATH_CUT,   /* by the loop bound */
} sw_path_end;

typedef struct {
    const sw_event *events;
    const sw_guard *guards;
    sw_expr *const *registers; /* at the end */
    sw_expr *
        repeats; /* if it is cut in a loop: whether the last round left the registers as they were; or NULL */
    int event_count, guard_count;
    int steps; /* instructions run */
    sw_path_end end;
    bool stalls; /* it ends where the thread is never run again, which --progress may permit */
    bool idles;  /* it keeps a round that changes nothing, which matters only if that round races */
} sw_path;

typedef struct {
    int *target;     /* by instruction: where a branch goes */
    bool *is_head;   /* by instruction: some branch goes back to it */
    bool *waits;     /* by instruction: what it reads decides whether a loop goes on */
    bool *ends_loop; /* likewise, for a loop that ends anyway or goes on changing things */
    uint64_t *live;  /* by instruction: the registers that can still matter */
    sw_path *paths;
    int path_count;
    sw_path unstarted; /* of a thread that nothing launches */
    bool has_loops;
    bool strays;     /* some path has an address outside its array */
    bool counts_far; /* its counters do not bound its loops, so the loop bound applies to those too */
} sw_thread_paths;

/* A cell that the final state shows, or part of. */
typedef struct {
    int cell; /* in any copy */
    uint32_t size;
    uint64_t completes; /* the columns of which it is the last cell */
} sw_shown_cell;

enum { SW_MAX_SHOWN_CELLS = 128, SW_MAX_ACCESSES = 4096 };

typedef struct {
    sw_arena arena;
    const sw_model *model;
    const sw_test *test;
    sw_thread_paths threads[SW_MAX_THREADS];
    sw_forward_progress progress;
    sw_cells cells;
    sw_event *accesses; /* every event that some instruction can make on a cell */
    sw_shown_cell *shown;
    int access_count, shown_count;
    unsigned possible_hazards; /* as in hazards.h, once it is unrolled */
    bool has_loops;
    bool has_waits; /* barriers, copies or streams */
    int submitter;  /* the host thread that calls the driver, or SW_NONE */
    int64_t work;   /* what may still be spent, in units of a few nanoseconds */
} sw_program;

/* Study the text. Close the program whatever the result. */
sw_status sw_program_open(sw_program *program, const sw_model *model, const sw_test *test,
                          sw_forward_progress progress, sw_diag *diag);
void sw_program_close(sw_program *program);

/* Fill in a thread's `live`, which opening does only for one with loops. Unless `for_results`, it does not
 * matter that the final state shows a register. */
void sw_program_find_live(sw_program *program, int thread, bool for_results);

/* Find each thread's paths on which loops go round at most `bound` times. Rounds that change nothing are left
 * out, and rounds that a counter bounds are free. */
sw_status sw_program_unroll(sw_program *program, int bound, sw_diag *diag);

/* Whether the text has an access that conflicts with this one and is not morally strong with it. */
bool sw_access_may_race(const sw_program *program, const sw_event *access);

/* Whether that is so of some access to the cell; to any cell, for SW_NONE. */
bool sw_cell_may_race(const sw_program *program, int cell);

/* Whether no other thread, and no bulk copy, writes the cell that `write` does. */
bool sw_writes_alone(const sw_program *program, const sw_event *write);

/* Whether it is morally strong with no access of another thread, so that only causality orders it with one.
 */
bool sw_writes_unobserved(const sw_program *program, const sw_event *write);

/* Whether two barrier instructions, by those threads and with those numbers, name one barrier. */
bool sw_same_barrier(const sw_test *test, const sw_event *a, const sw_event *b);

/* The refusal for a test whose executions are too many to visit. */
sw_status sw_fail_work(sw_diag *diag);

#endif
