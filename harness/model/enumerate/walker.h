#ifndef SW_MODEL_ENUMERATE_WALKER_H
#define SW_MODEL_ENUMERATE_WALKER_H

/* Internal to unrolling: one thread being run alone on symbolic values. unroll.c follows its control flow,
 * semantics.c gives each instruction its meaning, and symbolic.c makes the expressions. */

#include "model/enumerate/program.h"

enum { SW_MAX_GUARDS = 512 };

/* How far one path has come. Its events and guards are the first of the walker's. A fork is a copy. */
typedef struct {
    sw_set control; /* reads that decided a branch, a wait or an address */
    const struct sw_loop_visit *visits;
    int pc, event_count, guard_count, steps, operations, rounds;
    bool idles, stalls;
    sw_expr *registers[SW_MAX_REGISTERS];
} sw_path_cursor;

typedef struct sw_walker {
    sw_program *program;
    const sw_thread *thread;
    sw_thread_paths *flow;
    int t, bound, capacity;
    sw_status status;
    sw_diag *diag;

    /* For a fork: go on to the thread's end; end the path here, with the events from `round` on spinning; or
     * end it because it has no room for more events. */
    void (*walk)(struct sw_walker *w, sw_path_cursor *at);
    void (*finish)(struct sw_walker *w, const sw_path_cursor *at, sw_path_end end, int round);
    void (*overflow)(struct sw_walker *w, const sw_path_cursor *at);

    sw_expr spare; /* stands in for what could not be allocated */
    sw_event events[SW_MAX_EVENTS];
    sw_guard guards[SW_MAX_GUARDS];
} sw_walker;

/* symbolic.c. Copy objects to the program's arena, at the cost of some work. NULL, with the status set, if
 * memory runs out. */
void *sw_walker_keep(sw_walker *w, const void *objects, int count, size_t size);

sw_expr *sw_expr_make(sw_walker *w, sw_expr expr);
sw_expr *sw_expr_constant(sw_walker *w, sw_value value);
sw_expr *sw_expr_operand(sw_walker *w, const sw_path_cursor *at, sw_operand operand);

/* The operation of `shape` on a and b, worked out now if it can be. */
sw_expr *sw_expr_combine(sw_walker *w, sw_path_cursor *at, sw_expr shape, sw_expr *a, sw_expr *b);

/* Unsigned arithmetic at that width; and a signed comparison at 64 bits. */
sw_expr *sw_expr_alu(sw_walker *w, sw_path_cursor *at, sw_alu alu, unsigned width, sw_expr *a, sw_expr *b);
sw_expr *sw_expr_compare(sw_walker *w, sw_path_cursor *at, sw_compare how, sw_expr *a, sw_expr *b);

/* The `width` bits of a value from bit `from` on; and a value with such a part put in, where `whole` may be
 * NULL. */
sw_expr *sw_expr_extract(sw_walker *w, sw_path_cursor *at, sw_expr *value, unsigned from, unsigned width);
sw_expr *sw_expr_insert(sw_walker *w, sw_path_cursor *at, sw_expr *whole, sw_expr *part, unsigned from,
                        unsigned width);

static inline bool sw_expr_is_constant(const sw_expr *expr)
{
    return expr->kind == SW_EXPR_CONSTANT;
}

/* Go on only where the condition is as wanted. False if it never is. */
bool sw_walker_assume(sw_walker *w, sw_path_cursor *at, sw_expr *condition, bool wanted);

/* semantics.c. Run an instruction that is not a branch, which `at` has just passed. False if the path has
 * ended. */
bool sw_walker_run(sw_walker *w, sw_path_cursor *at, const sw_instruction *instruction);

#endif
