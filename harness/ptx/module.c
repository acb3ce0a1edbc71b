/* Functions, their statements, and the directives of a module (PTX ISA 11). */
#include "ptx/reader.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

typedef struct seen_location {
    sw_ptx_location location;
    struct seen_location *next;
} seen_location;

typedef struct {
    sw_ptx_reader reader;
    const sw_ptx_location *location; /* of the next instruction */
    seen_location **seen;            /* by hash, the latest first */
} module_reader;

bool sw_ptx_is(const sw_ptx_instruction *instruction, const char *name)
{
    size_t length = strlen(name);
    return strncmp(instruction->mnemonic, name, length) == 0 &&
           (!instruction->mnemonic[length] || instruction->mnemonic[length] == '.');
}

static void skip_past(sw_ptx_reader *reader, const char *close)
{
    while (sw_ptx_before(reader, close))
        sw_ptx_next(reader);
}

static sw_ptx_location read_position(sw_ptx_reader *reader)
{
    sw_ptx_location position = { .file = sw_ptx_read_count(reader, SW_PTX_MOST_FILES) };
    position.line = sw_ptx_read_count(reader, INT32_MAX);
    position.column = sw_ptx_read_count(reader, INT32_MAX);
    return position;
}

static seen_location **bucket_of(module_reader *m, sw_ptx_location at)
{
    return &m->seen[sw_random_mix((uint64_t)at.file << 48 ^ (uint64_t)at.line << 16 ^ at.column) %
                    SW_PTX_BUCKETS];
}

static const sw_ptx_location *remember(module_reader *m, sw_ptx_location at)
{
    seen_location **bucket = bucket_of(m, at), made = { at, *bucket };
    seen_location *kept = sw_ptx_checked(&m->reader, sw_arena_copy(m->reader.arena, &made, 1, sizeof made));
    *bucket = kept ? kept : *bucket;
    return kept ? &kept->location : NULL;
}

/* `inlined_at` names only the caller's position. The rest of the chain is that of the latest .loc there. */
static const sw_ptx_location *find_caller(module_reader *m, sw_ptx_location at)
{
    unsigned tries = SW_PTX_MOST_NESTING * SW_PTX_MOST_NESTING;
    for (const seen_location *seen = *bucket_of(m, at); seen && tries--; seen = seen->next)
        if (seen->location.file == at.file && seen->location.line == at.line &&
            seen->location.column == at.column)
            return &seen->location;
    return remember(m, at);
}

static void read_location(module_reader *m)
{
    sw_ptx_reader *reader = &m->reader;
    sw_ptx_location at = read_position(reader);
    while (sw_ptx_accept(reader, ",")) {
        if (sw_ptx_accept(reader, "inlined_at")) {
            at.inlined_at = find_caller(m, read_position(reader));
            continue;
        }
        sw_ptx_expect(reader, "function_name");
        sw_ptx_next(reader);
        if (sw_ptx_sees(reader, "+"))
            sw_ptx_read_number(reader);
    }
    if (at.inlined_at && at.inlined_at->depth == SW_PTX_MOST_NESTING)
        at.inlined_at = at.inlined_at->inlined_at; /* the outer calls are the ones that matter */
    at.depth = at.inlined_at ? at.inlined_at->depth + 1 : 0;
    const sw_ptx_location *kept = remember(m, at);
    /* Line 0 is code that the compiler made up or merged. The line before is the best guess. */
    if (at.line || at.inlined_at)
        m->location = kept;
}

static void read_file_name(sw_ptx_reader *reader)
{
    size_t number = sw_ptx_read_count(reader, SW_PTX_MOST_FILES);
    sw_text path = { 0 };
    if (reader->token.kind != SW_PTX_AT_STRING)
        sw_ptx_fail(reader, "expected a file's name, in quotes");
    while (reader->token.kind == SW_PTX_AT_STRING) { /* clang writes the folder and the name apart */
        sw_ptx_token part = sw_ptx_next(reader);
        if (part.length > 1 && part.text[1] == '/')
            sw_text_clear(&path);
        sw_text_put(&path, path.size ? "/" : "");
        for (uint32_t i = 1; i + 1 < part.length; i++) {
            const char *at = part.text + i;
            bool is_octal = *at == '\\' && i + 4 < part.length && strspn(at + 1, "01234567") >= 3;
            char c = (char)(is_octal ? (at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7) : at[*at == '\\']);
            i += is_octal ? 3 : *at == '\\';
            sw_text_append(&path, &c, 1);
        }
    }
    const char *none = NULL, *name = sw_ptx_keep(reader, (sw_ptx_token){ .text = sw_text_string(&path),
                                                                         .length = (uint32_t)path.size });
    sw_text_close(&path);
    while (!reader->files.failed && reader->files.size <= number * sizeof name)
        sw_text_append(&reader->files, &none, sizeof none);
    if (!reader->files.failed)
        memcpy(reader->files.data + number * sizeof name, &name, sizeof name);
    while (sw_ptx_accept(reader, ","))
        sw_ptx_read_number(reader);
}

static void read_label(sw_ptx_reader *reader, const char *name)
{
    sw_ptx_operand meaning = { .kind = SW_PTX_LABEL, .index = reader->function->code_count };
    if (sw_ptx_accept(reader, ".callprototype") || sw_ptx_accept(reader, ".calltargets")) {
        skip_past(reader, ";");
        return;
    }
    if (sw_ptx_accept(reader, ".branchtargets")) {
        meaning = sw_ptx_read_operands(reader, ";");
    } else {
        sw_text_append(&reader->labels, &(sw_ptx_label){ name, meaning.index }, sizeof(sw_ptx_label));
        reader->function->label_count++;
    }
    meaning.name = name;
    sw_ptx_declare(reader, meaning, 0);
}

static const sw_ptx_operand *read_guard(sw_ptx_reader *reader)
{
    sw_ptx_operand guard = { .kind = SW_PTX_NAME, .is_negated = sw_ptx_accept(reader, "!") };
    guard.name = sw_ptx_keep(reader, sw_ptx_expect_word(reader));
    sw_ptx_resolve(reader, &guard);
    return sw_ptx_checked(reader, sw_arena_copy(reader->arena, &guard, 1, sizeof guard));
}

static void read_instruction_or_label(module_reader *m)
{
    sw_ptx_reader *reader = &m->reader;
    sw_ptx_instruction made = { .start = (uint32_t)(reader->token.text - reader->text),
                                .location = m->location };
    made.guard = sw_ptx_accept(reader, "@") ? read_guard(reader) : NULL;
    if (reader->token.kind != SW_PTX_AT_WORD)
        sw_ptx_fail(reader, "expected an instruction");
    sw_ptx_token word = sw_ptx_next(reader);
    made.mnemonic = sw_ptx_keep(reader, word);
    if (!made.guard && sw_ptx_accept(reader, ":")) {
        read_label(reader, made.mnemonic);
        return;
    }
    /* Space may stand before a qualifier. */
    for (int i = 0; i < SW_PTX_MOST_NESTING && reader->token.kind == SW_PTX_AT_DIRECTIVE; i++) {
        sw_ptx_token more = sw_ptx_next(reader);
        made.mnemonic = sw_ptx_checked(
            reader, sw_arena_format(reader->arena, "%s%.*s", made.mnemonic, (int)more.length, more.text));
    }
    made.line = word.line;
    made.head = (uint32_t)(word.text - reader->text);
    made.tail = (uint32_t)(reader->previous_end - reader->text);
    sw_ptx_operand operands = sw_ptx_read_operands(reader, ";");
    made.operands = operands.items;
    made.operand_count = operands.count;
    made.end = (uint32_t)(reader->previous_end - reader->text);
    sw_text_append(&reader->code, &made, sizeof made);
    reader->function->code_count++;
}

static void read_block(module_reader *m)
{
    sw_ptx_reader *reader = &m->reader;
    size_t unresolved = reader->unresolved.size;
    reader->depth++;
    for (sw_ptx_nest(reader); sw_ptx_before(reader, "}");) {
        bool is_extern = sw_ptx_accept(reader, ".extern");
        if (sw_ptx_accept(reader, "{"))
            read_block(m);
        else if (sw_ptx_accept(reader, ".loc"))
            read_location(m);
        else if (sw_ptx_accept(reader, ".file"))
            read_file_name(reader);
        else if (sw_ptx_accept(reader, ".pragma"))
            skip_past(reader, ";");
        else if (sw_ptx_sees_declaration(reader))
            sw_ptx_read_declaration(reader, is_extern, NULL);
        else if (!sw_ptx_accept(reader, ";"))
            read_instruction_or_label(m);
    }
    reader->nesting--;
    sw_ptx_leave_block(reader, unresolved);
}

static const sw_ptx_operand *read_parameters(sw_ptx_reader *reader, uint32_t *count)
{
    sw_text list = { 0 };
    if (sw_ptx_accept(reader, "("))
        for (; sw_ptx_before(reader, ")"); ++*count) {
            sw_ptx_operand parameter;
            if (*count)
                sw_ptx_expect(reader, ",");
            sw_ptx_read_declaration(reader, false, &parameter);
            sw_text_append(&list, &parameter, sizeof parameter);
        }
    const sw_ptx_operand *kept = sw_ptx_keep_array(reader, &list);
    sw_text_close(&list);
    return kept;
}

/* 11.4 and 11.7: what stands between a function's parameters and its body. */
static void read_tuning(sw_ptx_reader *reader, sw_ptx_function *function)
{
    while (reader->token.kind == SW_PTX_AT_DIRECTIVE) {
        uint32_t ignored[3];
        uint32_t *shape = sw_ptx_sees(reader, ".reqntid")             ? function->required_block
                          : sw_ptx_sees(reader, ".maxntid")           ? function->largest_block
                          : sw_ptx_sees(reader, ".reqnctapercluster") ? function->required_cluster
                                                                      : ignored;
        if (sw_ptx_accept(reader, ".pragma")) {
            skip_past(reader, ";");
            continue;
        }
        sw_ptx_next(reader);
        for (int i = 0; i < 3; i++, sw_ptx_accept(reader, ","))
            shape[i] = reader->token.kind == SW_PTX_AT_NUMBER ? sw_ptx_read_count(reader, 1 << 20) : 1;
    }
}

/* A definition fills in the record that an earlier declaration made, which calls already point to. */
static void keep_function(sw_ptx_reader *reader, sw_ptx_function *function, sw_ptx_function *record)
{
    function->index = record->index;
    function->code = sw_ptx_keep_array(reader, &reader->code);
    function->labels = sw_ptx_keep_array(reader, &reader->labels);
    if (function->is_defined || !record->is_defined)
        *record = *function;
    sw_ptx_checked(reader, reader->unresolved.failed ? NULL : reader);
    sw_text_clear(&reader->code);
    sw_text_clear(&reader->labels);
    sw_text_clear(&reader->unresolved);
}

static sw_ptx_function *declare_function(sw_ptx_reader *reader)
{
    sw_ptx_operand meaning = { .name = sw_ptx_keep(reader, reader->token) };
    sw_ptx_function **all = (sw_ptx_function **)(void *)reader->functions.data;
    if (sw_ptx_resolve(reader, &meaning) && meaning.function && !reader->functions.failed)
        return all[meaning.function->index];
    sw_ptx_function *record = sw_ptx_checked(reader, sw_arena_alloc(reader->arena, 1, sizeof *record));
    if (!record)
        return NULL;
    record->index = reader->module->function_count++;
    sw_text_append(&reader->functions, &record, sizeof(sw_ptx_function *));
    sw_ptx_declare(reader,
                   (sw_ptx_operand){ .kind = SW_PTX_FUNCTION, .name = meaning.name, .function = record }, 0);
    return record;
}

static void read_function(module_reader *m)
{
    sw_ptx_reader *reader = &m->reader, results;
    sw_ptx_function function = { .is_kernel = sw_ptx_sees(reader, ".entry"), .line = reader->line };
    sw_ptx_next(reader);
    if (sw_ptx_accept(reader, ".attribute"))
        skip_past(reader, ")");
    /* The name belongs to the module and the results to the body, so they are read out of order. */
    results = *reader;
    if (sw_ptx_sees(reader, "("))
        skip_past(reader, ")");
    sw_ptx_function *record = declare_function(reader);
    if (reader->status != SW_OK)
        return;
    reader->at = results.at;
    reader->line = results.line;
    reader->token = results.token;
    reader->function = &function;
    reader->depth++;
    m->location = NULL;
    function.results = read_parameters(reader, &function.result_count);
    function.name = sw_ptx_keep(reader, sw_ptx_expect_word(reader));
    function.parameters = read_parameters(reader, &function.parameter_count);
    read_tuning(reader, &function);
    function.is_defined = sw_ptx_accept(reader, "{");
    if (function.is_defined)
        read_block(m);
    else
        sw_ptx_expect(reader, ";");
    sw_ptx_leave_block(reader, 0);
    keep_function(reader, &function, record);
    reader->function = NULL;
}

static void read_target(sw_ptx_reader *reader)
{
    do {
        const char *target = sw_ptx_keep(reader, sw_ptx_expect_word(reader));
        if (strncmp(target, "sm_", 3) == 0)
            reader->module->sm = (unsigned)strtoul(target + 3, NULL, 10);
    } while (sw_ptx_accept(reader, ","));
}

/* `.alias name, function;` */
static void read_alias(sw_ptx_reader *reader)
{
    sw_ptx_function *alias = declare_function(reader);
    sw_ptx_operand names = sw_ptx_read_operands(reader, ";");
    sw_text_clear(&reader->unresolved);
    if (!alias || names.count != 2 || !names.items[1].function) {
        sw_ptx_fail(reader, "the alias before this does not name a function");
        return;
    }
    uint32_t index = alias->index;
    *alias = *names.items[1].function;
    alias->index = index;
    alias->name = names.items[0].name ? names.items[0].name : "";
}

static void read_directive(module_reader *m)
{
    sw_ptx_reader *reader = &m->reader;
    bool is_extern = sw_ptx_accept(reader, ".extern");
    if (sw_ptx_sees(reader, ".entry") || sw_ptx_sees(reader, ".func"))
        read_function(m);
    else if (sw_ptx_sees_declaration(reader))
        sw_ptx_read_declaration(reader, is_extern, NULL);
    else if (sw_ptx_accept(reader, ".version"))
        sw_ptx_read_number(reader);
    else if (sw_ptx_accept(reader, ".target"))
        read_target(reader);
    else if (sw_ptx_accept(reader, ".address_size"))
        reader->module->address_bits = sw_ptx_read_count(reader, 64);
    else if (sw_ptx_accept(reader, ".file"))
        read_file_name(reader);
    else if (sw_ptx_accept(reader, ".alias"))
        read_alias(reader);
    else if (sw_ptx_accept(reader, ".section"))
        skip_past(reader, "}");
    else if (sw_ptx_accept(reader, ".pragma"))
        skip_past(reader, ";");
    else if (!sw_ptx_accept(reader, ".visible") && !sw_ptx_accept(reader, ".weak") &&
             !sw_ptx_accept(reader, ".common"))
        sw_ptx_fail(reader, "expected a directive of PTX, such as '.version' or '.entry'");
}

sw_status sw_ptx_read(sw_arena *arena, const char *file, const char *text, size_t size, sw_ptx_module *out,
                      sw_diag *diag)
{
    *out = (sw_ptx_module){ 0 };
    if (size > SW_PTX_MOST_BYTES)
        return sw_fail(diag, SW_ERR_LIMIT, "the PTX is larger than the limit of %d bytes", SW_PTX_MOST_BYTES);
    module_reader m = { .reader = { .arena = arena,
                                    .diag = diag,
                                    .file = file,
                                    .text = text,
                                    .at = text,
                                    .end = text + size,
                                    .line = 1,
                                    .module = out } };
    sw_ptx_reader *reader = &m.reader;
    reader->buckets = sw_ptx_checked(reader, calloc(SW_PTX_BUCKETS, sizeof(sw_ptx_symbol *)));
    m.seen = sw_ptx_checked(reader, calloc(SW_PTX_BUCKETS, sizeof(seen_location *)));
    for (sw_ptx_next(reader); reader->token.kind != SW_PTX_AT_END;)
        read_directive(&m);
    out->functions = sw_ptx_keep_array(reader, &reader->functions);
    out->variables = sw_ptx_keep_array(reader, &reader->variables);
    out->files = sw_ptx_keep_array(reader, &reader->files);
    out->variable_count = (uint32_t)(reader->variables.size / sizeof(sw_ptx_variable *));
    out->file_count = (uint32_t)(reader->files.size / sizeof(const char *));
    sw_text *arrays[] = { &reader->functions, &reader->variables, &reader->files,
                          &reader->code,      &reader->labels,    &reader->unresolved };
    for (size_t i = 0; i < SW_COUNT(arrays); i++)
        sw_text_close(arrays[i]);
    sw_arena_close(&reader->scratch);
    free((void *)reader->buckets);
    free((void *)m.seen);
    if (reader->status != SW_OK)
        *out = (sw_ptx_module){ 0 };
    return reader->status;
}
