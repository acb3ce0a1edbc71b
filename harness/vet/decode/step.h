#ifndef SW_VET_STEP_H
#define SW_VET_STEP_H

/* An instruction, decoded once so that running it looks nothing up. */

#include "ir/ops.h"
#include "ptx/module.h"

/* An operand: a register of the thread's frame, or with the top bit a constant. A register holds 64 bits, of
 * which those past its width mean nothing. One of 128 bits is two slots. */
typedef uint32_t sw_value_slot;

#define SW_SLOT_CONSTANT 0x80000000U
#define SW_SLOT_ZERO SW_SLOT_CONSTANT

/* The first slots of every frame. */
enum { SW_SLOT_SINK, SW_SLOT_LOCAL_BASE, SW_SLOT_SHARED_BASE, SW_SLOT_CARRY, SW_FIXED_SLOTS };

typedef enum {
    SW_AS_NOTHING,
    SW_AS_PREDICATE,
    SW_AS_UNSIGNED, /* or bits */
    SW_AS_SIGNED,
    SW_AS_F16,
    SW_AS_BF16,
    SW_AS_TF32,
    SW_AS_F32,
    SW_AS_F64,
    SW_AS_E4M3,
    SW_AS_E5M2,
} sw_data_kind;

typedef struct {
    uint8_t kind, bits, lanes; /* f16x2 has 16 bits and 2 lanes */
} sw_data_type;

/* Which code runs a step. Those before SW_UNIT_INTEGER are common cases, which the interpreter's loop has. */
typedef enum {
    SW_UNIT_MOVE,
    SW_UNIT_ADD,
    SW_UNIT_SUBTRACT,
    SW_UNIT_MULTIPLY_ADD,
    SW_UNIT_MULTIPLY_WIDE,
    SW_UNIT_AND,
    SW_UNIT_OR,
    SW_UNIT_XOR,
    SW_UNIT_SHIFT_LEFT,
    SW_UNIT_SELECT,
    SW_UNIT_COMPARE,
    SW_UNIT_RESIZE,
    SW_UNIT_BRANCH,
    SW_UNIT_NOTHING,
    SW_UNIT_INTEGER,
    SW_UNIT_FLOAT,
    SW_UNIT_CONVERT,
    SW_UNIT_SPECIAL, /* reads the special register `mode` */
    SW_UNIT_ADDRESS,
    SW_UNIT_CONTROL,
    SW_UNIT_MEMORY, /* the row `op` of the instruction table */
    SW_UNIT_WARP,
    SW_UNIT_MATRIX,
} sw_unit;

typedef enum {
#define SW_INSTRUCTION(name, ...) SW_DO_##name,
#include "vet/decode/instructions.def"
#undef SW_INSTRUCTION
} sw_operation;

/* A comparison is the set of relations for which it is true. */
enum { SW_IF_LESS = 1, SW_IF_EQUAL = 2, SW_IF_GREATER = 4, SW_IF_UNORDERED = 8 };

typedef enum { SW_ROUND_NEAREST, SW_ROUND_ZERO, SW_ROUND_DOWN, SW_ROUND_UP, SW_ROUND_AWAY } sw_rounding;

typedef enum {
    SW_VIA_GENERIC,
    SW_VIA_GLOBAL,
    SW_VIA_SHARED,
    SW_VIA_CLUSTER,
    SW_VIA_LOCAL,
    SW_VIA_PARAM
} sw_window;

/* Qualifiers that pick one of an instruction's forms. */
typedef enum {
    SW_MODE_NONE,
    SW_MODE_UP,
    SW_MODE_DOWN,
    SW_MODE_BUTTERFLY,
    SW_MODE_INDEX,
    SW_MODE_ALL,
    SW_MODE_ANY,
    SW_MODE_UNIFORM,
    SW_MODE_BALLOT,
    SW_MODE_COUNT,
    SW_MODE_LEFT,
    SW_MODE_RIGHT,
    SW_MODE_F4E,
    SW_MODE_B4E,
    SW_MODE_RC8,
    SW_MODE_ECL,
    SW_MODE_ECR,
    SW_MODE_RC16,
    SW_MODE_FINITE,
    SW_MODE_INFINITE,
    SW_MODE_NUMBER,
    SW_MODE_NOT_A_NUMBER,
    SW_MODE_NORMAL,
    SW_MODE_SUBNORMAL,
    SW_MODE_A,
    SW_MODE_B,
    SW_MODE_C,
    SW_MODE_MAP_ADDRESS,
    SW_MODE_MAP_RANK,
    SW_MODE_MAP_BOX,
    SW_MODE_MAP_EXTENT,
    SW_MODE_MAP_STRIDE,
    SW_MODE_MAP_STEP,
    SW_MODE_MAP_TYPE,
    SW_MODE_MAP_INTERLEAVE,
    SW_MODE_MAP_SWIZZLE,
    SW_MODE_MAP_FILL,
} sw_mode;

enum {
    SW_MOD_HIGH = 1 << 0,
    SW_MOD_WIDE = 1 << 1,
    SW_MOD_SATURATE = 1 << 2,
    SW_MOD_FINITE = 1 << 3,
    SW_MOD_FLUSH = 1 << 4,
    SW_MOD_CARRY = 1 << 5,
    SW_MOD_RELU = 1 << 6,
    SW_MOD_NAN = 1 << 7,
    SW_MOD_ABSOLUTE = 1 << 8,
    SW_MOD_XOR_SIGN = 1 << 9,
    SW_MOD_INTEGRAL = 1 << 10, /* .rni and the like */
    SW_MOD_CLAMP = 1 << 11,
    SW_MOD_SHIFT_AMOUNT = 1 << 12,
    SW_MOD_TO = 1 << 13,
    SW_MOD_VOLATILE = 1 << 14,
    SW_MOD_READ = 1 << 15,
    SW_MOD_ALIGNED = 1 << 16,
    SW_MOD_TRANSPOSE = 1 << 17,
    SW_MOD_COLUMNS = 1 << 18,
    SW_MOD_TENSOR = 1 << 19,
    SW_MOD_MBARRIER = 1 << 20,
    SW_MOD_CACHE_POLICY = 1 << 21, /* which is then the last operand */
    SW_MOD_ALU = 1 << 22,
    SW_MOD_IGNORE_SOURCE = 1 << 23, /* a cp.async whose fourth operand is a predicate */
    SW_MOD_SPARSE = 1 << 24,
};

/* A parameter, an argument or a result: `size` bytes of the frame's local memory, or with size 0 a slot. */
typedef struct {
    uint32_t at, size;
} sw_argument;

typedef struct {
    const sw_argument *arguments, *results;
    uint32_t argument_count, result_count;
} sw_signature;

enum { SW_STEP_OPERANDS = 12 };

typedef struct {
    uint8_t unit, operation, op; /* sw_unit, sw_operation and sw_op */
    uint8_t weight;              /* 1, or 0 for a step that only works out an operand of the next */
    sw_data_type type, from;     /* its first two types */
    uint8_t comparison;
    bool is_guard_negated;
    sw_value_slot guard;      /* or 0 */
    sw_value_slot d, a, b, c; /* the start of each of the first four operands */
    uint32_t target;          /* the step that a branch goes to, or the function that a return leaves */
    uint64_t offset;          /* from the address of a load, store or atomic */

    uint8_t mode, rounding, alu, vector;
    uint8_t order, scope, proxy;
    uint8_t window, source_window;
    uint8_t operand_count;
    bool has_result;   /* its first operand is written, and no other ever is */
    uint16_t shape[3]; /* m, n and k */
    uint32_t has;      /* SW_MOD_ */
    uint32_t flags;    /* SW_FLAG_ */
    uint32_t line_key; /* equal for steps of one source line, inlined through the same lines */
    uint16_t starts[SW_STEP_OPERANDS + 1]; /* where each operand starts in `slots` */
    const sw_value_slot *slots;
    const sw_signature *call;
    const sw_ptx_instruction *source;
} sw_decoded_step;

static inline uint32_t sw_operand_length(const sw_decoded_step *step, unsigned operand)
{
    return operand < step->operand_count ? (uint32_t)(step->starts[operand + 1] - step->starts[operand]) : 0;
}

/* An element that was not written reads as 0. */
static inline sw_value_slot sw_operand_slot(const sw_decoded_step *step, unsigned operand, unsigned element)
{
    return element < sw_operand_length(step, operand) ? step->slots[step->starts[operand] + element]
                                                      : SW_SLOT_ZERO;
}

static inline bool sw_type_is_float(sw_data_type type)
{
    return type.kind >= SW_AS_F16;
}

static inline uint32_t sw_type_bytes(sw_data_type type)
{
    return (uint32_t)type.bits * type.lanes / 8;
}

static inline bool sw_step_is(const sw_decoded_step *step, unsigned effects)
{
    return step->unit == SW_UNIT_MEMORY && sw_op_is((sw_op)step->op, effects);
}

static inline bool sw_step_is_op(const sw_decoded_step *step, sw_op op)
{
    return step->unit == SW_UNIT_MEMORY && step->op == op;
}

#endif
