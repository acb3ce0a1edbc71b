#ifndef SW_IR_TEST_H
#define SW_IR_TEST_H

/* A litmus test as data: what the builder makes, and what the models and the emitter read. Everything
 * refers to everything else by index, and lives in one arena. docs/reference/language.md gives the text form.
 */

#include "base/arena.h"
#include "ir/ops.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SW_NONE = -1, /* an index that refers to nothing */
    SW_MAX_THREADS = 16,
    SW_MAX_LOCATIONS = 64,     /* names, aliases included */
    SW_MAX_REGISTERS = 64,     /* a thread */
    SW_MAX_INSTRUCTIONS = 128, /* a thread, labels included */
    SW_MAX_COLUMNS = 64,       /* registers and locations that the question, filter and locations name */
    SW_MAX_QUESTION = 2048,    /* comparisons and operators of the question and filter; nested parentheses */
    SW_MAX_NAME = 64,          /* characters in the name of a location, register or label */
    SW_MAX_TEST_NAME = 1024,   /* bytes, like the next two */
    SW_MAX_DESCRIPTION = 65536,
    SW_MAX_SOURCE = 1048576,
    SW_MAX_ARRAY = 8192, /* elements */
    SW_MAX_VECTOR = 4,
    SW_MAX_STREAMS = 16, /* and as many events */
    SW_WARP_LANES = 32,
    SW_TENSOR_BOX = 16,     /* the bytes that a tensor copy moves */
    SW_BLOCK_BARRIERS = 16, /* PTX ISA, "bar, barrier" */
};

/* Values of 8 and 16 bits are held zero-extended, values of 32 bits sign-extended. A 128-bit location holds
 * a 64-bit value, which the device stores in both halves so that a torn access shows. */
typedef int64_t sw_value;

#define SW_TORN_VALUE 0x7e7e7e7e7e7e7e7e /* what halves that differ read as */

typedef enum {
    SW_PLACE_GLOBAL,
    SW_PLACE_SHARED,    /* a copy per block */
    SW_PLACE_LOCAL,     /* a copy per thread */
    SW_PLACE_SHARED_OF, /* the copy of the block `owner`, which its cluster reaches */
    SW_PLACE_MAPPED,
    SW_PLACE_MANAGED,
} sw_place;

typedef enum { SW_OBJECT_DATA, SW_OBJECT_MBARRIER, SW_OBJECT_TENSORMAP } sw_object;

typedef struct {
    const char *name;

    /* Of each element. An mbarrier's is the arrivals that it expects, or 0 until mbarrier.init. A tensor
     * map's is the index of the array that it describes. */
    sw_value initial;
    unsigned width;  /* bits of an element. A scalar is as wide as its widest access, and an object has 64 */
    unsigned length; /* of an array; 0 for a scalar */
    sw_object object;
    sw_place place;
    int owner;        /* SW_PLACE_SHARED_OF: a value of sw_thread.cta; else SW_NONE */
    int alias_of;     /* `name @ PROXY aliases other`: other's index; else SW_NONE */
    sw_proxy proxy;   /* of that alias; a generic alias is a second virtual address */
    int after;        /* `name @ after other`: it starts at the byte where other ends; else SW_NONE */
    bool is_declared; /* else only instructions name it */
} sw_location;

/* `size` bytes, from `offset` and the value of the register `index` into the location `base`. */
typedef struct {
    int base;  /* SW_NONE if there is no such operand */
    int index; /* or SW_NONE */
    uint32_t offset, size;
} sw_address;

typedef enum { SW_DISJOINT, SW_OVERLAPS_PARTLY, SW_OVERLAPS_COMPLETELY } sw_overlap;

typedef struct {
    int reg; /* SW_NONE for a constant */
    sw_value constant;
} sw_operand;

/* One of a list in braces. */
typedef struct {
    int result; /* a register, or SW_NONE */
    sw_operand value;
} sw_element;

/* Fields that `op` does not use are SW_NONE or 0: start from sw_instruction_make. */
typedef struct {
    sw_op op;
    sw_test_order order;
    sw_test_scope scope; /* means nothing for a weak access */
    sw_proxy proxy;
    sw_alu alu;
    sw_compare compare;
    unsigned width; /* bits of the access, computation or comparison; in a vector, of each element */
    sw_number_type type;
    sw_state_space space; /* that a proxy fence is for */
    unsigned flags;
    bool is_volatile; /* written .volatile; the order and scope are then relaxed and sys */
    bool is_unsigned; /* div, min, max and comparisons */
    bool reads_only;  /* wait_group.read */
    sw_address address, source, mbarrier;
    int result; /* a register */
    sw_operand a, b;
    int vector; /* how many elements stand for `result` or `a`; or 0 */
    sw_element elements[SW_MAX_VECTOR];

    /* As written, or 0. `count` is a barrier's threads, or a mask of lanes or of a cluster's blocks. `bytes`
     * is a copy's size: between scalars, address.size may be less. */
    uint32_t count, bytes;
    int label;               /* which label this is, or goes to */
    int grid, stream, event; /* of a call of the driver */
    unsigned line;
} sw_instruction;

typedef struct {
    const char *name; /* without a leading % */
    sw_value initial;
    unsigned width; /* 64 if a wider instruction writes it, else 32 */
} sw_register;

/* What runs a thread's code. */
typedef struct {
    enum { SW_AGENT_GRID, SW_AGENT_HOST } kind;
    int grid; /* the kernel or callback that a launch starts; 0 for a thread that is running already */
} sw_agent;

typedef enum { SW_STREAM_NON_BLOCKING, SW_STREAM_BLOCKING, SW_STREAM_LEGACY } sw_stream_kind;

typedef struct {
    const char *name;
    sw_stream_kind kind;
} sw_stream;

/* Threads share a warp, block, cluster or GPU exactly if those numbers are equal: the builder renumbers them
 * from 0 across the whole test, in order of first use. All four are SW_NONE for a host thread. */
typedef struct {
    sw_agent agent;
    int warp, cta, cluster, gpu;
    sw_instruction *code;
    sw_register *registers;
    const char **labels;
    int code_count, register_count, label_count;
} sw_thread;

/* Something that a final state shows. */
typedef struct {
    const char *name; /* "P1:r0" or "x" */
    int thread;       /* SW_NONE for a location */
    int index;        /* of the register or location */
    unsigned element; /* of an array */
} sw_column;

typedef struct {
    int column; /* SW_NONE for a constant */
    sw_value constant;
} sw_term;

typedef enum { SW_PROP_COMPARE, SW_PROP_NOT, SW_PROP_AND, SW_PROP_OR } sw_prop_kind;

/* `true` and `false` are comparisons of constants. */
typedef struct sw_prop {
    sw_prop_kind kind;
    sw_compare compare;
    sw_term a, b;
    const struct sw_prop *left, *right; /* SW_PROP_NOT has only `left` */
} sw_prop;

typedef enum { SW_EXISTS, SW_NOT_EXISTS, SW_FORALL } sw_quantifier;

typedef struct sw_test {
    const char *name;        /* any valid UTF-8 on one line: never trust it in a path, source or command */
    const char *description; /* likewise, with newlines; may be empty */
    sw_thread *threads;
    sw_location *locations;
    int thread_count, location_count;

    const sw_stream *streams;
    const char *const *events, *const *grids; /* their names. Grids are numbered from 1, by first thread */
    int stream_count, event_count, grid_count;

    /* A state is the values of the first `state_width` columns. The rest are named by `filter` alone. */
    const sw_column *columns;
    int column_count, state_width;
    sw_quantifier quantifier;
    const sw_prop *question;
    const sw_prop *filter; /* or NULL */
    unsigned filter_line;
} sw_test;

static inline bool sw_thread_is_host(const sw_thread *thread)
{
    return thread->agent.kind == SW_AGENT_HOST;
}

/* With the order that it has when none is written. */
sw_instruction sw_instruction_make(sw_op op);

/* The spelling that it is printed with, or NULL for a label. */
const sw_spelling *sw_instruction_spelling(const sw_instruction *instruction);

/* An instruction with that spelling, and no qualifier or operand yet. */
sw_instruction sw_instruction_spelt(sw_op op, const sw_spelling *spelling);

/* Whether it was written as membar, and is still a fence that membar can spell. */
static inline bool sw_instruction_is_membar(const sw_instruction *instruction)
{
    return instruction->flags & SW_FLAG_MEMBAR && instruction->order == SW_ORDER_SC &&
           instruction->scope != SW_SCOPE_CLUSTER;
}

/* Its registers, as bits. */
uint64_t sw_registers_read(const sw_instruction *instruction);
uint64_t sw_registers_written(const sw_instruction *instruction);

/* Where the label stands in the thread's code, or SW_NONE. */
int sw_label_position(const sw_thread *thread, int label);

/* Whether instruction `at` is a branch to an earlier one; whether some branch can skip or repeat it. */
bool sw_branch_goes_back(const sw_thread *thread, int at);
bool sw_is_jumped_over(const sw_thread *thread, int at);

/* Whether it, or a later branch, goes back to it or before it. */
bool sw_is_in_loop(const sw_thread *thread, int at);

/* Whether some instruction has one of those effects. */
bool sw_test_uses(const sw_test *test, unsigned effects);

/* PTX ISA 8.2.1, through any aliases, for threads that use one copy. An index may reach any part of its base.
 */
sw_overlap sw_address_overlap(const sw_test *test, sw_address a, sw_address b);

/* A copy in `arena` whose threads, code and locations may be changed. It shares the rest with `test`, which
 * must outlive it. NULL if memory runs out. */
sw_test *sw_test_clone(sw_arena *arena, const sw_test *test);

static inline uint32_t sw_location_bytes(const sw_location *location)
{
    return location->width / 8 * (location->length ? location->length : 1);
}

/* The bytes that a copy or asynchronous store counts on its mbarrier. */
uint32_t sw_transaction_bytes(const sw_instruction *instruction);

/* What the address, and what an index adds to it, must be a multiple of. */
uint32_t sw_address_alignment(const sw_test *test, const sw_instruction *instruction,
                              const sw_address *address);

/* The block, a value of sw_thread.cta, with that rank in the thread's cluster; SW_NONE if the test has none.
 * Blocks are ranked in the order of their first threads. */
int sw_cluster_block(const sw_test *test, int thread, int rank);

/* The arrays that some tensor map describes at some time, as bits. */
uint64_t sw_tensor_arrays(const sw_test *test);

/* Whether a fence of `thread` that names the space covers copy number `copy` of the location. */
bool sw_space_covers(const sw_test *test, sw_state_space space, int thread, int location, int copy);

/* A float's bits, rounded to nearest even. */
sw_value sw_float_encode(double value, sw_number_type type);

/* `value` as a location or register of `width` bits holds it. */
sw_value sw_value_wrap(sw_value value, unsigned width);

/* Whether `width` bits hold it, signed or unsigned. */
bool sw_value_fits(sw_value value, unsigned width);

/* The instruction's alu or compare, at its width, type and signedness. An f32 atomic on global memory flushes
 * subnormals (PTX ISA, "atom"): the caller then sets SW_FLAG_FLUSH. */
sw_value sw_alu_apply(const sw_instruction *instruction, sw_value a, sw_value b);
bool sw_branch_taken(const sw_instruction *instruction, sw_value a, sw_value b);

/* `values` has one entry a column. */
bool sw_prop_holds(const sw_prop *prop, const sw_value *values);

/* Takes NULL. */
bool sw_prop_mentions(const sw_prop *prop, int column);

/* False if the question is left out, or is a constant that no state can be the target of. */
bool sw_test_has_question(const sw_test *test);

/* Whether it is neither declared nor written. */
bool sw_location_is_unset(const sw_test *test, int location);

/* Whether the state satisfies an exists or ~exists, or falsifies a forall. */
bool sw_state_is_target(const sw_test *test, const sw_value *state);

/* Whether an operation of that scope by thread `from` includes thread `to`. */
bool sw_scope_includes(const sw_test *test, sw_test_scope scope, int from, int to);

/* The location that holds the bytes of `location`, through any aliases. */
int sw_location_root(const sw_test *test, int location);

/* The first of the locations that `aliases` and `after` tie it to. They have one placement. */
int sw_location_head(const sw_test *test, int location);

/* Which copy of the location `thread` uses. Two threads share memory exactly if this is equal. */
int sw_location_copy(const sw_test *test, int location, int thread);

/* The width of an instruction written without one: 32, or 64 for arithmetic or a branch on a wide register.
 */
unsigned sw_instruction_default_width(const sw_thread *thread, const sw_instruction *instruction);

/* Whether it is in the shared state space, or in the global one. */
bool sw_place_is_global(sw_place place);
bool sw_place_is_shared(sw_place place);

/* Whether the location's placement lets `thread` use it. */
bool sw_thread_reaches(const sw_test *test, int thread, int location);

/* As the language spells it: "shared". */
const char *sw_place_name(sw_place place);

#endif
