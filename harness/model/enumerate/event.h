#ifndef SW_MODEL_ENUMERATE_EVENT_H
#define SW_MODEL_ENUMERATE_EVENT_H

/* Internal. What one run of one instruction does, with its values as expressions over the thread's reads. */

#include "model/enumerate/relation.h"
#include "model/model.h"

typedef enum { SW_EXPR_CONSTANT, SW_EXPR_READ, SW_EXPR_ALU, SW_EXPR_COMPARE } sw_expr_kind;

typedef struct sw_expr {
    sw_set reads; /* the reads that it mentions, numbered within their thread */
    struct sw_expr *a, *b;
    sw_value value; /* of a constant; else what the evaluation `stamp` found, if `known` */
    uint64_t stamp;
    sw_expr_kind kind;
    sw_alu alu;
    sw_compare compare; /* yields 0 or 1 */
    unsigned width;
    int thread; /* of a read */
    bool is_unsigned, known;
} sw_expr;

/* The operation of an SW_EXPR_ALU or SW_EXPR_COMPARE, on those values. */
sw_value sw_expr_apply(const sw_expr *expr, sw_value a, sw_value b);

/* An atomic is one event that both reads and writes, as in the PTX ISA. A bulk copy is two. */
typedef struct {
    sw_set depends; /* the reads of its thread that its text lets change its value, or whether it happens */
    const sw_instruction *instruction;
    sw_expr *loaded, *stored;
    int thread;
    int location; /* as the instruction names it; SW_NONE, like the next two, unless it is an access */
    int cell;     /* the physical location: one copy of the name that holds the bytes */
    int address;  /* the virtual address */
    int number;   /* of a block barrier; or how many groups a bulk wait leaves pending */
    sw_test_order order;
    sw_proxy proxy;
    bool reads, writes;
    bool spins; /* it is in the round of a loop that repeats for ever */
} sw_event;

/* The event of an instruction, taking an atomic to succeed. Of a bulk copy, it is the write. */
sw_event sw_event_make(const sw_model *model, const sw_test *test, int thread,
                       const sw_instruction *instruction);

/* The read of the bulk copy whose write is `write`. */
sw_event sw_event_copy_source(const sw_test *test, const sw_event *write);

int sw_cell_of(const sw_test *test, int location, int thread);

/* The location that holds the bytes of a cell. */
int sw_cell_root(int cell);

/* Whether `from` is strong, with a scope that includes `thread`. */
bool sw_event_reaches(const sw_test *test, const sw_event *from, int thread);

/* PTX ISA 8.7. For C++: the two are in one thread, or each is atomic at a scope that includes the other. */
bool sw_morally_strong(const sw_test *test, const sw_event *a, const sw_event *b);

static inline bool sw_event_is_async(const sw_event *event)
{
    return sw_op_is(event->instruction->op, SW_IS_ASYNC);
}

static inline bool sw_event_is_fence(const sw_event *event)
{
    return sw_op_is(event->instruction->op, SW_IS_MEMORY_FENCE);
}

/* It reads, but gives its thread nothing to acquire (PTX ISA 8.11.1). */
static inline bool sw_event_is_reduction(const sw_event *event)
{
    return sw_op_is(event->instruction->op, SW_IS_REDUCTION);
}

static inline bool sw_event_releases(const sw_event *event)
{
    return event->order == SW_ORDER_RELEASE || event->order >= SW_ORDER_ACQ_REL;
}

static inline bool sw_event_acquires(const sw_event *event)
{
    return (event->order == SW_ORDER_ACQUIRE || event->order >= SW_ORDER_ACQ_REL) &&
           !sw_event_is_reduction(event);
}

/* What an instruction does to concrete values. */
typedef struct {
    bool waits; /* a semaphore or lock did not let it through: nothing happened */
    bool jumps, writes;
    sw_value stored;
} sw_step_result;

/* Run it on `registers`. `loaded` is what it reads, if it reads. */
sw_step_result sw_instruction_run(const sw_instruction *instruction, sw_value *registers, sw_value loaded);

#endif
