#ifndef SW_MODEL_ENUMERATE_EVENT_H
#define SW_MODEL_ENUMERATE_EVENT_H

/* Internal. What one run of one instruction does, with its values as expressions over the thread's reads. */

#include "model/enumerate/cells.h"
#include "model/enumerate/relation.h"
#include "model/model.h"

typedef enum { SW_EXPR_CONSTANT, SW_EXPR_READ, SW_EXPR_ALU, SW_EXPR_COMPARE, SW_EXPR_MBARRIER } sw_expr_kind;

typedef struct sw_expr {
    sw_set reads; /* the reads that it mentions, numbered within their thread */
    struct sw_expr *a, *b;
    sw_value value; /* of a constant; else what the evaluation `stamp` found, if `known` */
    uint64_t stamp;
    sw_expr_kind kind;
    sw_alu alu;
    sw_compare compare; /* yields 0 or 1 */
    sw_op op;           /* on an mbarrier, whose state is a */
    sw_number_type type;
    unsigned width, flags;
    int thread; /* of a read */
    bool is_unsigned, known;
} sw_expr;

/* The operation of one that is not a constant or a read, on those values. */
sw_value sw_expr_apply(const sw_expr *expr, sw_value a, sw_value b);

/* The parts of one instruction, in the order in which they happen. Most have only a target. */
typedef enum {
    SW_ROLE_DESCRIPTOR, /* the read of a tensor map, or the increment before an asynchronous arrival */
    SW_ROLE_SOURCE,
    SW_ROLE_TARGET,
    SW_ROLE_COMPLETION, /* the signal on an mbarrier, or the fence that follows a tensor map's copy */
} sw_event_role;

/* An instruction has an event for each cell that it touches. An atomic's both reads and writes, as in the PTX
 * ISA. */
typedef struct {
    sw_set depends; /* the reads of its thread that its text lets change its value, or whether it happens */
    const sw_instruction *instruction;
    sw_expr *loaded, *stored;
    sw_value initial; /* of its cell */
    int thread;
    int step;      /* the first event of the same run of its instruction, numbered within its thread */
    int location;  /* as the instruction names it; SW_NONE, like the next two, unless it is an access */
    int cell;      /* the physical location: see cells.h */
    int address;   /* the virtual address */
    uint32_t size; /* of its cell */

    int number; /* of a block barrier; or how many groups a wait leaves pending */
    int phase;  /* of a barrier, from 0 */
    unsigned participants;
    uint8_t quorum; /* the warps that its count takes, if more name it; else 0 */

    /* The single access that it is part of: which of the instruction's, its bytes, and where the cell is in
     * it. For a copy, `unit` counts cells and the rest are 0. */
    uint8_t unit_size, shift;
    uint16_t unit;

    sw_event_role role;
    sw_test_order order;
    sw_test_scope scope;
    sw_proxy proxy;
    bool reads, writes, is_async, is_mbarrier, is_fence;
    bool acquires_nothing; /* it reads, but not for its thread: a reduction (PTX ISA 8.8); or it is a wait or
                              query that fails */
    bool spins;            /* it is in the round of a loop that repeats for ever */
    bool strays;           /* its address is outside its array, so it touches nothing */
} sw_event;

/* Whether `from` is strong, with a scope that includes `thread`. */
bool sw_event_reaches(const sw_test *test, const sw_event *from, int thread);

/* Whether the two are in program order, or each is strong at a scope that includes the other. */
bool sw_events_in_scope(const sw_test *test, const sw_event *a, const sw_event *b);

/* PTX ISA 8.7, and what C++ asks of two atomics. An mbarrier counts every arrival whatever its scope, so the
 * operations on one are strong with each other: their scopes say only who synchronizes. */
bool sw_morally_strong(const sw_test *test, const sw_event *a, const sw_event *b);

static inline bool sw_event_releases(const sw_event *event)
{
    return event->order == SW_ORDER_RELEASE || event->order >= SW_ORDER_ACQ_REL;
}

static inline bool sw_event_acquires(const sw_event *event)
{
    return (event->order == SW_ORDER_ACQUIRE || event->order >= SW_ORDER_ACQ_REL) && !event->acquires_nothing;
}

#endif
