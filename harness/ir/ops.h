#ifndef SW_IR_OPS_H
#define SW_IR_OPS_H

/* The instructions and their qualifiers. A pass asks the table of ops.def what an instruction does, or else
 * has a switch with no default, so that the compiler names each place that a new row must touch. The numbers
 * of these enumerators are part of every test's hash: add new ones at the end. */

#include <stdbool.h>
#include <stddef.h>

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
    SW_PROXY_TENSORMAP,
    SW_PROXY_NON_COHERENT, /* of ld.global.nc, which no fence orders */
} sw_proxy;

/* A state space, as an instruction names it. */
typedef enum {
    SW_IN_ANY_SPACE,
    SW_IN_GLOBAL,
    SW_IN_SHARED,
    SW_IN_SHARED_CLUSTER,
    SW_IN_LOCAL
} sw_state_space;

/* What arithmetic takes its operands for. An instruction that only moves bits has SW_TYPE_INTEGER. */
typedef enum { SW_TYPE_INTEGER, SW_TYPE_F16, SW_TYPE_BF16, SW_TYPE_F32, SW_TYPE_F64 } sw_number_type;

/* Qualifiers that an instruction has or lacks. */
enum {
    SW_FLAG_GENERIC = 1 << 0, /* the device is given a generic address, and must find the state space */
    SW_FLAG_MMIO = 1 << 1,
    SW_FLAG_NON_COHERENT = 1 << 2,
    SW_FLAG_PARITY = 1 << 3,
    SW_FLAG_NO_COMPLETE = 1 << 4,
    SW_FLAG_NO_INCREMENT = 1 << 5,
    SW_FLAG_MULTICAST = 1 << 6,
    SW_FLAG_BYPASS_L1 = 1 << 7,
    SW_FLAG_PROGRAMMATIC = 1 << 12,
    SW_FLAG_COOPERATIVE = 1 << 13,
    /* These have no name of their own. */
    SW_FLAG_UNALIGNED = 1 << 8, /* `barrier` without .aligned: lanes may reach it on different branches */
    SW_FLAG_PACKED = 1 << 9,    /* each 32 bits are two 16-bit floats */
    SW_FLAG_FLUSH =
        1 << 10, /* subnormal floats count as 0. It follows from the placement: see sw_alu_apply */
    SW_FLAG_MEMBAR = 1 << 11, /* written as membar: see sw_instruction_is_membar */
};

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
    SW_ALU_SHL, /* a shift by the width or more leaves nothing but the sign */
    SW_ALU_SHR,
} sw_alu;

typedef enum { SW_CMP_ALWAYS, SW_CMP_EQ, SW_CMP_NE, SW_CMP_LT, SW_CMP_LE, SW_CMP_GT, SW_CMP_GE } sw_compare;

typedef enum {
#define SW_OP(name, number, ...) SW_OP_##name = (number),
#include "ir/ops.def"
#undef SW_OP
} sw_op;

/* Kinds of qualifier. An instruction takes at most one of each, other than hints. */
enum {
    SW_TAKES_ORDER = 1 << 0,
    SW_TAKES_SCOPE = 1 << 1,
    SW_TAKES_TYPE = 1 << 2,
    SW_TAKES_SPACE = 1 << 3,
    SW_TAKES_ALU = 1 << 4,
    SW_TAKES_PROXY = 1 << 5,
    SW_TAKES_READ = 1 << 6,
    SW_TAKES_CACHE_HINT = 1 << 7, /* PTX ISA, "Cache Operators": these do not change the model's answer */
    SW_TAKES_FLOW_HINT = 1 << 8,
    SW_TAKES_COPY_HINT = 1 << 9, /* the operands' placements say the same */
    SW_TAKES_VECTOR = 1 << 10,
    SW_TAKES_OBJECT_TYPE = 1 << 11, /* .b64 or .b1024, which an mbarrier or tensor map always is */
};

/* What an instruction does. */
enum {
    SW_READS = 1 << 0, /* its address */
    SW_WRITES = 1 << 1,
    SW_IS_ACCESS = 1 << 2,    /* a load, store or read-modify-write */
    SW_IS_REDUCTION = 1 << 3, /* it reads, but gives its thread nothing to acquire (PTX ISA 8.8) */
    SW_IS_SEMAPHORE = 1 << 4,
    SW_IS_LOCK = 1 << 5,
    SW_RETRIES = 1 << 6, /* until its address has a value that lets it through */
    SW_IS_MEMORY_FENCE = 1 << 7,
    SW_IS_PROXY_FENCE = 1 << 8,
    SW_ARRIVES = 1 << 9,   /* at a barrier */
    SW_WAITS = 1 << 10,    /* for a barrier or a copy */
    SW_IS_ASYNC = 1 << 11, /* its accesses are outside program order (PTX ISA 8.9.1.1) */
    SW_IS_BULK = 1 << 12,  /* a bulk copy, or what completes one */
    SW_COMMITS = 1 << 13,
    SW_COMPUTES = 1 << 14,
    SW_IS_LABEL = 1 << 15,
    SW_BRANCHES = 1 << 16,
    SW_NEEDS_GPU = 1 << 17, /* no host thread has it */
    SW_COMPARES = 1 << 18,
    SW_COPIES = 1 << 19,        /* it reads its source */
    SW_AWAITS_GROUPS = 1 << 20, /* of bulk copies if it is SW_IS_BULK, and else of cp.async */
    SW_IS_MBARRIER = 1 << 21,   /* its address is one */
    SW_TESTS_PHASE = 1 << 22,
    SW_IS_RESTRICTED_FENCE = 1 << 23, /* it orders only some accesses */
    SW_USES_TENSORMAP = 1 << 24,
    SW_ENTERS = 1 << 25,
    SW_EXITS = 1 << 26,
    SW_IS_API = 1 << 27,       /* a host thread's call of the driver */
    SW_ENQUEUES = 1 << 28,     /* a task, which is outside program order */
    SW_AWAITS_TASKS = 1 << 29, /* an event, a stream, the device, or the kernel before its own */

    SW_IS_PRIMITIVE = SW_IS_SEMAPHORE | SW_IS_LOCK,
    SW_IS_FENCE = SW_IS_MEMORY_FENCE | SW_IS_PROXY_FENCE | SW_IS_RESTRICTED_FENCE,
    SW_IS_LOCAL = SW_COMPUTES | SW_IS_LABEL | SW_BRANCHES, /* no other thread can notice it */
};

/* Which threads a barrier is for. */
typedef enum { SW_BARRIER_NONE, SW_BARRIER_WARP, SW_BARRIER_BLOCK, SW_BARRIER_CLUSTER } sw_barrier_level;

typedef struct {
    const char *name;
    int variant; /* the alu of a computation, the comparison of a branch, the order of a memory fence, or the
                  * proxy
                  */
    const char *operands; /* NULL for those of the row */
} sw_spelling;

enum { SW_MAX_SPELLINGS = 16 };

typedef struct {
    const char *noun;                        /* for messages */
    sw_spelling spellings[SW_MAX_SPELLINGS]; /* the first of each variant is the one that is printed */
    const char *suffix;                      /* a qualifier that tells it from another row of that spelling */

    /* A letter each:
     *   r  the result; _  likewise, but it may be dropped; w  a list of results
     *   x  the address; y  the source; m  the mbarrier; s  the source, then a size, an mbarrier and a mask
     *   t  a tensor map with its coordinate; z  the number 128
     *   a, b  values; v  a list of them; c  a, if it is not 1; h  b, if it is not 0
     *   i  a barrier's number and count; k  a mask; n  a number of groups; l  the label
     *   g  a grid; q  a stream; e  an event
     * In a vector, r and a are lists too. */
    const char *operands;
    unsigned qualifiers, effects;
    unsigned flags;  /* those that may be written */
    unsigned orders; /* likewise, as bits */
    unsigned
        scopes; /* likewise, and the narrowest is the default; 0 for all, with no default but an atomic's */
    sw_test_order default_order;
    sw_barrier_level barrier;
    unsigned sm;        /* the first NVIDIA architecture that has it; 0 for any that has the memory model */
    const char *clause; /* its section of the PTX ISA's "Instructions"; NULL if it is not PTX */
    const char *call;   /* the function of the CUDA driver that it is; or NULL */
} sw_op_info;

extern const sw_op_info sw_ops[];
extern const size_t sw_op_count;

/* Whether it has any of those effects. */
static inline bool sw_op_is(sw_op op, unsigned effects)
{
    return (sw_ops[op].effects & effects) != 0;
}

static inline bool sw_op_is_barrier(sw_op op)
{
    return sw_ops[op].barrier != SW_BARRIER_NONE;
}

/* An atom or red. */
static inline bool sw_op_is_atomic(sw_op op)
{
    return sw_op_is(op, SW_IS_ACCESS) && sw_op_is(op, SW_READS) && sw_op_is(op, SW_WRITES);
}

static inline bool sw_op_takes(sw_op op, unsigned qualifiers)
{
    return (sw_ops[op].qualifiers & qualifiers) != 0;
}

static inline const char *sw_spelling_operands(sw_op op, const sw_spelling *spelling)
{
    return spelling->operands ? spelling->operands : sw_ops[op].operands;
}

static inline bool sw_op_takes_order(sw_op op, sw_test_order order)
{
    return sw_ops[op].orders >> order & 1;
}

static inline bool sw_op_takes_scope(sw_op op, sw_test_scope scope)
{
    return sw_ops[op].scopes ? sw_ops[op].scopes >> scope & 1 : sw_op_takes(op, SW_TAKES_SCOPE);
}

typedef struct {
    const char *name;
    sw_test_scope scope;
} sw_scope_spelling;

extern const sw_scope_spelling sw_scope_spellings[]; /* ended by a row whose name is NULL */

/* The scope with that spelling, in any letter case. */
bool sw_test_scope_find(const char *name, size_t length, sw_test_scope *out);

/* As the language spells them: "gpu", "acq_rel". */
const char *sw_test_scope_name(sw_test_scope scope);
const char *sw_test_order_name(sw_test_order order);
const char *sw_proxy_name(sw_proxy proxy);
const char *sw_alu_name(sw_alu alu);
const char *sw_space_name(sw_state_space space);
const char *sw_flag_name(unsigned flag); /* or NULL */

#endif
