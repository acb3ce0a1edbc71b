#ifndef SW_PTX_MODULE_H
#define SW_PTX_MODULE_H

/* A file of PTX as data. The reader knows the syntax (PTX ISA, chapters 4, 5 and 11) and resolves names; it
 * knows no instruction, so what a mnemonic means, and whether a name that nothing declares is a special
 * register, is for its users to say. */

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SW_PTX_MOST_BYTES = 256 << 20,   /* of the text, and of one variable */
    SW_PTX_MOST_REGISTERS = 1 << 20, /* that a function declares */
    SW_PTX_MOST_NESTING = 64,        /* of blocks, brackets, expressions and inlined calls */
    SW_PTX_MOST_FILES = 1 << 16,
};

typedef enum { SW_PTX_GLOBAL, SW_PTX_CONST, SW_PTX_SHARED, SW_PTX_LOCAL, SW_PTX_PARAM } sw_ptx_space;

/* A line of the program that the PTX was compiled from. */
typedef struct sw_ptx_location {
    unsigned file, line, column, depth;
    const struct sw_ptx_location *inlined_at; /* or NULL */
} sw_ptx_location;

typedef struct sw_ptx_function sw_ptx_function;
typedef struct sw_ptx_variable sw_ptx_variable;

/* `size` bytes of an initial value, which are those of an address plus `addend`, from bit `shift` up. */
typedef struct sw_ptx_relocation {
    uint32_t offset, size, shift;
    uint64_t addend;
    const sw_ptx_variable *variable; /* one of these two */
    const sw_ptx_function *function;
    const struct sw_ptx_relocation *next;
} sw_ptx_relocation;

struct sw_ptx_variable {
    const char *name, *type; /* "u32" */
    sw_ptx_space space;
    uint32_t index;           /* among all of the module's, those of its functions included */
    uint32_t size, alignment; /* an array with no length has size 0 */
    bool is_array, is_extern;
    const uint8_t *initial; /* its first `initial_size` bytes; the rest are 0 */
    uint32_t initial_size;
    const sw_ptx_relocation *relocations;
};

typedef enum {
    SW_PTX_NAME, /* that nothing declares: a special register, `_`, or a mistake */
    SW_PTX_REGISTER,
    SW_PTX_VARIABLE,
    SW_PTX_FUNCTION,
    SW_PTX_LABEL,
    SW_PTX_INTEGER,
    SW_PTX_SINGLE,
    SW_PTX_DOUBLE,
    SW_PTX_ADDRESS, /* [a+4] and [map, {x, y}] */
    SW_PTX_LIST,    /* {a, b}, (a, b), or the name of a .branchtargets */
    SW_PTX_PAIR,    /* a|b */
} sw_ptx_operand_kind;

typedef struct sw_ptx_operand {
    sw_ptx_operand_kind kind;
    bool is_negated;            /* written with "!" */
    bool is_wide, is_predicate; /* a register of 128 bits, or of one */
    const char *name;           /* as written, or NULL */
    uint32_t index;             /* of a register in its function, or of the instruction after a label */
    uint32_t count;             /* of `items` */
    uint64_t value;             /* a number's bits, or what is added to a name */
    const sw_ptx_variable *variable;
    const sw_ptx_function *function;
    struct sw_ptx_operand *items;
} sw_ptx_operand;

typedef struct {
    const char *mnemonic;        /* with its qualifiers: "ld.global.u32" */
    const sw_ptx_operand *guard; /* or NULL */
    const sw_ptx_operand *operands;
    uint32_t operand_count;
    uint32_t line;                   /* of the PTX */
    uint32_t start, head, tail, end; /* in the text: the guard, the mnemonic, the operands, past the ';' */
    const sw_ptx_location *location; /* or NULL */
} sw_ptx_instruction;

typedef struct {
    const char *name;
    uint32_t index; /* of the instruction after it */
} sw_ptx_label;

struct sw_ptx_function {
    const char *name;
    uint32_t index, line;
    bool is_kernel, is_defined;
    const sw_ptx_operand *parameters, *results; /* variables or registers */
    uint32_t parameter_count, result_count, register_count;
    const sw_ptx_instruction *code;
    const sw_ptx_label *labels; /* in order */
    uint32_t code_count, label_count;
    uint32_t required_block[3], largest_block[3], required_cluster[3]; /* all 0 if it does not say */
};

typedef struct {
    const sw_ptx_function *const *functions;
    const sw_ptx_variable *const *variables;
    const char *const *files; /* by number; NULL where no .file has that number */
    uint32_t function_count, variable_count, file_count;
    unsigned sm, address_bits; /* of .target and .address_size, or 0 */
} sw_ptx_module;

/* Read `size` bytes, which may be anything; `file` names them in errors. The module lives in `arena`, and
 * keeps no pointer to `text`. Threads may call it at once. SW_ERR_INPUT points at the first error. */
sw_status sw_ptx_read(sw_arena *arena, const char *file, const char *text, size_t size, sw_ptx_module *out,
                      sw_diag *diag);

/* Whether the mnemonic is `name`, or starts with it and a dot. */
bool sw_ptx_is(const sw_ptx_instruction *instruction, const char *name);

#endif
