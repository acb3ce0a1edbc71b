#ifndef SW_PTX_READER_H
#define SW_PTX_READER_H

/* What the files of the reader share. The first error sticks: from then on every token is the end of the
 * file, so each loop ends, and callers need not test every step. */

#include "base/text.h"
#include "ptx/module.h"

typedef enum {
    SW_PTX_AT_END,
    SW_PTX_AT_WORD,      /* a name or a mnemonic, dots and all */
    SW_PTX_AT_DIRECTIVE, /* a dot and a word, up to the next dot */
    SW_PTX_AT_NUMBER,
    SW_PTX_AT_STRING,
    SW_PTX_AT_MARK,
} sw_ptx_token_kind;

typedef struct {
    sw_ptx_token_kind kind;
    const char *text;
    uint32_t length, line;
} sw_ptx_token;

typedef struct sw_ptx_symbol {
    sw_ptx_operand meaning;
    uint32_t range; /* `%r<8>` is the name "%r" with a range of 8 */
    uint32_t bucket, depth;
    struct sw_ptx_symbol *shadowed, *older;
} sw_ptx_symbol;

enum { SW_PTX_BUCKETS = 1 << 16 };

typedef struct {
    sw_arena *arena, scratch;
    sw_diag *diag;
    sw_status status;
    const char *file, *text, *at, *end;
    uint32_t line, nesting;
    sw_ptx_token token;
    const char *previous_end; /* of the token before */

    sw_ptx_module *module;
    sw_text functions, variables, files; /* arrays of pointers */
    sw_ptx_symbol **buckets, *newest;
    uint32_t depth;

    sw_ptx_function *function;
    sw_text code, labels;
    sw_text unresolved; /* pointers to operands that may name a label further on */
} sw_ptx_reader;

/* ---- tokens.c */

void sw_ptx_fail(sw_ptx_reader *reader, const char *format, ...) SW_PRINTF(2, 3);
void *sw_ptx_checked(sw_ptx_reader *reader, void *allocated);
const char *sw_ptx_keep(sw_ptx_reader *reader, sw_ptx_token token);

/* The contents of `array`, moved to the arena. */
void *sw_ptx_keep_array(sw_ptx_reader *reader, const sw_text *array);

/* Returns the token that it steps over. */
sw_ptx_token sw_ptx_next(sw_ptx_reader *reader);
bool sw_ptx_sees(const sw_ptx_reader *reader, const char *text);
bool sw_ptx_accept(sw_ptx_reader *reader, const char *text);
void sw_ptx_expect(sw_ptx_reader *reader, const char *text);
sw_ptx_token sw_ptx_expect_word(sw_ptx_reader *reader);

/* Steps over `close`, and says false, if it is next; the end of the file is then an error. */
bool sw_ptx_before(sw_ptx_reader *reader, const char *close);

/* Count a level of nesting, which the caller takes off again. False past the limit. */
bool sw_ptx_nest(sw_ptx_reader *reader);

/* ---- symbols.c */

void sw_ptx_declare(sw_ptx_reader *reader, sw_ptx_operand meaning, uint32_t range);

/* Give `operand` the meaning of its name, if that has one. */
bool sw_ptx_resolve(const sw_ptx_reader *reader, sw_ptx_operand *operand);

/* Forget the names of the innermost block, after resolving the names from `unresolved` on with its labels. */
void sw_ptx_leave_block(sw_ptx_reader *reader, size_t unresolved);

/* ---- operands.c */

/* A constant expression. */
sw_ptx_operand sw_ptx_read_number(sw_ptx_reader *reader);
uint32_t sw_ptx_read_count(sw_ptx_reader *reader, uint32_t most);

/* Operands between commas, and then `close`, as a list. */
sw_ptx_operand sw_ptx_read_operands(sw_ptx_reader *reader, const char *close);

/* ---- variables.c */

/* Whether a declaration starts here. */
bool sw_ptx_sees_declaration(const sw_ptx_reader *reader);

/* Read one. With `parameter` it has one name and no semicolon, and that is set to what it declares. */
void sw_ptx_read_declaration(sw_ptx_reader *reader, bool is_extern, sw_ptx_operand *parameter);

#endif
