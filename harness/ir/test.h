#ifndef SW_IR_TEST_H
#define SW_IR_TEST_H

/* A litmus test as data: what the parser makes, and what the models and the emitter read. Everything
 * refers to everything else by index, and lives in one arena. docs/reference/language.md gives the text form.
 */

#include "base/arena.h"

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
};

/* Values of 8 and 16 bits are held zero-extended, values of 32 bits sign-extended. A 128-bit location holds
 * a 64-bit value, which the device stores in both halves so that a torn access shows. */
typedef int64_t sw_value;

/* The enumerators differ from those of primitives/, so that one file can use both. */
typedef enum { SW_SCOPE_CTA, SW_SCOPE_CLUSTER, SW_SCOPE_GPU, SW_SCOPE_SYS } sw_test_scope;

typedef enum {
    SW_ORDER_WEAK,
    SW_ORDER_RELAXED,
    SW_ORDER_ACQUIRE,
    SW_ORDER_RELEASE,
    SW_ORDER_ACQ_REL,
    SW_ORDER_SC, /* fences only: a seq_cst access is written as fence.sc and the access */
} sw_test_order;

typedef enum {
    SW_PROXY_GENERIC,
    SW_PROXY_CONSTANT,
    SW_PROXY_SURFACE,
    SW_PROXY_TEXTURE,
    SW_PROXY_ASYNC,
    SW_PROXY_ALIAS, /* only in fence.proxy.alias */
} sw_proxy;

typedef enum {
    SW_PLACE_GLOBAL,
    SW_PLACE_SHARED,    /* a copy per block */
    SW_PLACE_LOCAL,     /* a copy per thread */
    SW_PLACE_SHARED_OF, /* the copy of the block `owner`, which its cluster reaches */
    SW_PLACE_MAPPED,
    SW_PLACE_MANAGED,
} sw_place;

typedef struct {
    const char *name;
    sw_value initial;
    unsigned width; /* bits: that of every access to it, since mixed sizes are refused */
    sw_place place;
    int owner;      /* SW_PLACE_SHARED_OF: a value of sw_thread.cta; else SW_NONE */
    int alias_of;   /* `name @ PROXY aliases other`: other's index; else SW_NONE */
    sw_proxy proxy; /* of that alias; a generic alias is a second virtual address */
    int after;      /* `name @ after other`: it starts at the byte where other ends; else SW_NONE */
} sw_location;

typedef enum {
    SW_ALU_MOV, /* the second operand: an exchange, in atom */
    SW_ALU_ADD,
    SW_ALU_SUB,
    SW_ALU_MUL,
    SW_ALU_DIV, /* by zero gives 0 */
    SW_ALU_AND,
    SW_ALU_OR,
    SW_ALU_XOR,
    SW_ALU_MIN,
    SW_ALU_MAX,
    SW_ALU_INC, /* PTX atom.inc: old >= operand ? 0 : old + 1 */
    SW_ALU_DEC, /* PTX atom.dec: old == 0 || old > operand ? operand : old - 1 */
} sw_alu;

typedef enum { SW_CMP_ALWAYS, SW_CMP_EQ, SW_CMP_NE, SW_CMP_LT, SW_CMP_LE, SW_CMP_GT, SW_CMP_GE } sw_compare;

typedef enum {
    SW_OP_LOAD,        /* result = location */
    SW_OP_STORE,       /* location = a */
    SW_OP_ATOM,        /* result = location; location = alu(location, a) */
    SW_OP_CAS,         /* result = location; if that equals a, location = b */
    SW_OP_RED,         /* location = alu(location, a) */
    SW_OP_FENCE,       /* order, scope */
    SW_OP_PROXY_FENCE, /* proxy */
    SW_OP_SEM_ACQUIRE, /* location, scope; the order is acquire, or relaxed in a weakened test */
    SW_OP_SEM_RELEASE, /* likewise release */
    SW_OP_LOCK,        /* as SW_OP_SEM_ACQUIRE; the location holds 0 when free and 1 when taken */
    SW_OP_UNLOCK,      /* as SW_OP_SEM_RELEASE */
    SW_OP_BAR_SYNC,    /* bar.cta.sync a */
    SW_OP_BAR_ARRIVE,  /* bar.cta.arrive a */
    SW_OP_BAR_WARP,    /* bar.warp.sync */
    SW_OP_BAR_CLUSTER, /* bar.cluster.sync */
    SW_OP_BULK_COPY,   /* location = source, in the async proxy; completes on `mbarrier`, or by bulk group */
    SW_OP_BULK_COMMIT, /* cp.async.bulk.commit_group */
    SW_OP_BULK_WAIT,   /* cp.async.bulk.wait_group[.read] a */
    SW_OP_MBARRIER_WAIT, /* until the one copy that names `mbarrier` is complete */
    SW_OP_COMPUTE,       /* result = alu(a, b) */
    SW_OP_LABEL,
    SW_OP_BRANCH, /* if compare(a, b), go to `label` */
} sw_op;

typedef struct {
    int reg; /* SW_NONE for a constant */
    sw_value constant;
} sw_operand;

/* Fields that `op` does not use are SW_NONE or 0: start from sw_instruction_make. */
typedef struct {
    sw_op op;
    sw_test_order order;
    sw_test_scope scope; /* means nothing for a weak access */
    sw_proxy proxy;
    sw_alu alu;
    sw_compare compare;
    unsigned width;   /* bits of the access, computation or comparison */
    bool is_volatile; /* written .volatile; the order and scope are then relaxed and sys */
    bool is_unsigned; /* div, min, max and comparisons */
    bool reads_only;  /* wait_group.read */
    int location, source, mbarrier;
    int result; /* a register */
    sw_operand a, b;
    int label; /* which label this is, or goes to */
    unsigned line;
} sw_instruction;

typedef struct {
    const char *name; /* without a leading % */
    sw_value initial;
    unsigned width; /* 64 if a wider instruction writes it, else 32 */
} sw_register;

/* Threads share a warp, block, cluster or GPU exactly if those numbers are equal: the parser renumbers them
 * from 0 across the whole test, in order of first use. All four are SW_NONE for a host thread. */
typedef struct {
    bool is_host;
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

    /* A state is the values of the first `state_width` columns. The rest are named by `filter` alone. */
    const sw_column *columns;
    int column_count, state_width;
    sw_quantifier quantifier;
    const sw_prop *question;
    const sw_prop *filter; /* or NULL */
} sw_test;

sw_instruction sw_instruction_make(sw_op op);

/* A copy in `arena` whose threads, code and locations may be changed. It shares the rest with `test`, which
 * must outlive it. NULL if memory runs out. */
sw_test *sw_test_clone(sw_arena *arena, const sw_test *test);

/* `value` as a location or register of `width` bits holds it. */
sw_value sw_value_wrap(sw_value value, unsigned width);

/* The instruction's alu or compare, at its width and signedness. */
sw_value sw_alu_apply(const sw_instruction *instruction, sw_value a, sw_value b);
bool sw_branch_taken(const sw_instruction *instruction, sw_value a, sw_value b);

/* `values` has one entry a column. */
bool sw_prop_holds(const sw_prop *prop, const sw_value *values);

/* Whether the state satisfies an exists or ~exists, or falsifies a forall. */
bool sw_state_is_target(const sw_test *test, const sw_value *state);

/* Whether an operation of that scope by thread `from` includes thread `to`. */
bool sw_scope_includes(const sw_test *test, sw_test_scope scope, int from, int to);

/* The location that holds the bytes of `location`, through any aliases. */
int sw_location_root(const sw_test *test, int location);

/* Which copy of the location `thread` uses. Two threads share memory exactly if this is equal. */
int sw_location_copy(const sw_test *test, int location, int thread);

/* Loads, stores and read-modify-writes; semaphores and locks; the four barriers. */
bool sw_op_is_access(sw_op op);
bool sw_op_is_primitive(sw_op op);
bool sw_op_is_barrier(sw_op op);

/* Whether the language lets that access, primitive or fence have that order. */
bool sw_op_takes_order(sw_op op, sw_test_order order);

/* The width of an instruction written without one: 32, or 64 for arithmetic or a branch on a wide register.
 */
unsigned sw_instruction_default_width(const sw_thread *thread, const sw_instruction *instruction);

/* SW_PLACE_SHARED or SW_PLACE_SHARED_OF. */
bool sw_place_is_shared(sw_place place);

/* Whether the location's placement lets `thread` use it. */
bool sw_thread_reaches(const sw_test *test, int thread, int location);

/* Whether the name is a register's even without a %: r and digits. */
bool sw_name_is_register(const char *name, size_t length);

typedef struct {
    const char *name;
    sw_test_scope scope;
} sw_scope_spelling;

extern const sw_scope_spelling sw_scope_spellings[]; /* ended by a row whose name is NULL */

/* The scope with that spelling, in any letter case. */
bool sw_test_scope_find(const char *name, size_t length, sw_test_scope *out);

/* As the language spells them: "gpu", "acq_rel", "shared". */
const char *sw_test_scope_name(sw_test_scope scope);
const char *sw_test_order_name(sw_test_order order);
const char *sw_place_name(sw_place place);
const char *sw_proxy_name(sw_proxy proxy);
const char *sw_alu_name(sw_alu alu);

#endif
