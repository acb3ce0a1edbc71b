/* Declarations of registers, variables and parameters (PTX ISA 5.4). */
#include "ptx/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const spaces[] = { [SW_PTX_GLOBAL] = ".global",
                                      [SW_PTX_CONST] = ".const",
                                      [SW_PTX_SHARED] = ".shared",
                                      [SW_PTX_LOCAL] = ".local",
                                      [SW_PTX_PARAM] = ".param" };

static size_t space_seen(const sw_ptx_reader *reader)
{
    size_t space = 0;
    while (space < SW_COUNT(spaces) && !sw_ptx_sees(reader, spaces[space]))
        space++;
    return space;
}

bool sw_ptx_sees_declaration(const sw_ptx_reader *reader)
{
    return sw_ptx_sees(reader, ".reg") || space_seen(reader) < SW_COUNT(spaces);
}

/* Of "u32" or "bf16x2"; 0 if it is no type. Textures, samplers and surfaces are handles. */
static uint32_t type_bytes(const char *type)
{
    size_t letters = strcspn(type, "0123456789");
    if (!type[letters])
        return strcmp(type, "pred") == 0 ? 1 : strstr(type, "ref") ? 8 : 0;
    char *end;
    unsigned long bits = strtoul(type + letters, &end, 10);
    return strchr("bsuft", *type) && bits <= 128 ? (uint32_t)bits / 8 * (*end == 'x' ? 2 : 1) : 0;
}

/* Sets the type, the alignment, and the size of one element. */
static void read_attributes(sw_ptx_reader *reader, sw_ptx_variable *variable)
{
    uint32_t lanes = 1, alignment = 0;
    bool is_pointer = false; /* what follows .ptr is about the memory that it points to */
    while (reader->token.kind == SW_PTX_AT_DIRECTIVE) {
        const char *word = sw_ptx_keep(reader, sw_ptx_next(reader));
        word += *word != 0;
        if (strcmp(word, "align") == 0) {
            uint32_t given = sw_ptx_read_count(reader, 1 << 16);
            alignment = is_pointer ? alignment : given;
        } else if (strcmp(word, "attribute") == 0) {
            while (sw_ptx_before(reader, ")"))
                sw_ptx_next(reader);
        } else if (word[0] == 'v' && isdigit((unsigned char)word[1])) {
            lanes = (uint32_t)(word[1] - '0');
        } else if (type_bytes(word)) {
            variable->type = word;
        }
        is_pointer |= strcmp(word, "ptr") == 0;
    }
    variable->size = lanes * type_bytes(variable->type);
    variable->alignment = alignment ? alignment : variable->size;
    if (!variable->size)
        sw_ptx_fail(reader, "expected a type");
}

static uint64_t as_type(sw_ptx_operand number, const char *type)
{
    double real;
    memcpy(&real, &number.value, sizeof real);
    if (number.kind == SW_PTX_SINGLE || *type != 'f')
        return number.value;
    real = number.kind == SW_PTX_INTEGER ? (double)(int64_t)number.value : real;
    float narrow = (float)real;
    uint64_t bits = 0;
    if (type_bytes(type) == 4)
        memcpy(&bits, &narrow, sizeof narrow);
    else
        memcpy(&bits, &real, sizeof real);
    return bits;
}

/* `name+4` or `generic(name)+4`. */
static void read_relocation(sw_ptx_reader *reader, sw_ptx_variable *variable, sw_ptx_relocation made)
{
    bool is_generic = sw_ptx_accept(reader, "generic") && sw_ptx_accept(reader, "(");
    sw_ptx_operand target = { .name = sw_ptx_keep(reader, reader->token) };
    if (!sw_ptx_resolve(reader, &target) || (!target.variable && !target.function))
        sw_ptx_fail(reader, "expected a variable or a function");
    sw_ptx_next(reader);
    if (is_generic)
        sw_ptx_expect(reader, ")");
    made.addend = sw_ptx_sees(reader, "+") ? sw_ptx_read_number(reader).value : 0;
    made.variable = target.variable;
    made.function = target.function;
    made.next = variable->relocations;
    variable->relocations = sw_ptx_checked(reader, sw_arena_copy(reader->arena, &made, 1, sizeof made));
}

static void read_initial(sw_ptx_reader *reader, sw_ptx_variable *variable, sw_text *bytes)
{
    if (sw_ptx_accept(reader, "{")) {
        for (sw_ptx_nest(reader); sw_ptx_before(reader, "}"); sw_ptx_accept(reader, ","))
            read_initial(reader, variable, bytes);
        reader->nesting--;
        return;
    }
    uint64_t value[4] = { 0 };
    sw_ptx_relocation part = { .offset = (uint32_t)bytes->size, .size = type_bytes(variable->type) };
    if (reader->token.kind == SW_PTX_AT_WORD) {
        read_relocation(reader, variable, part);
    } else if ((value[0] = as_type(sw_ptx_read_number(reader), variable->type)) &&
               sw_ptx_accept(reader, "(")) {
        part.shift = (uint32_t)__builtin_ctzll(value[0]); /* 0xFF00(name) is the second byte of an address */
        read_relocation(reader, variable, part);
        sw_ptx_expect(reader, ")");
    }
    sw_text_append(bytes, value, part.size);
    if (bytes->size > SW_PTX_MOST_BYTES)
        sw_ptx_fail(reader, "this value is larger than the limit of %d bytes", SW_PTX_MOST_BYTES);
}

static sw_ptx_operand read_variable(sw_ptx_reader *reader, sw_ptx_variable variable)
{
    while (sw_ptx_accept(reader, "[")) {
        uint64_t length = sw_ptx_sees(reader, "]") ? 0 : sw_ptx_read_count(reader, SW_PTX_MOST_BYTES);
        if (length * variable.size > SW_PTX_MOST_BYTES)
            sw_ptx_fail(reader, "this array is larger than the limit of %d bytes", SW_PTX_MOST_BYTES);
        variable.size *= (uint32_t)length;
        variable.is_array = true;
        sw_ptx_expect(reader, "]");
    }
    variable.index = (uint32_t)(reader->variables.size / sizeof(sw_ptx_variable *));
    sw_ptx_variable *kept =
        sw_ptx_checked(reader, sw_arena_copy(reader->arena, &variable, 1, sizeof variable));
    sw_ptx_operand meaning = { .kind = SW_PTX_VARIABLE, .name = variable.name, .variable = kept };
    sw_text_append(&reader->variables, &kept, sizeof(sw_ptx_variable *));
    sw_ptx_declare(reader, meaning, 0);
    if (kept && sw_ptx_accept(reader, "=")) {
        sw_text bytes = { 0 };
        read_initial(reader, kept, &bytes);
        kept->initial = sw_ptx_keep_array(reader, &bytes);
        kept->initial_size = (uint32_t)bytes.size;
        kept->size = kept->size ? kept->size : kept->initial_size;
        if (kept->initial_size > kept->size)
            sw_ptx_fail(reader, "the value before this has more elements than its variable");
        sw_text_close(&bytes);
    }
    return meaning;
}

static sw_ptx_operand read_register(sw_ptx_reader *reader, const sw_ptx_variable *declared)
{
    sw_ptx_operand meaning = { .kind = SW_PTX_REGISTER,
                               .name = declared->name,
                               .is_wide = declared->size == 16,
                               .is_predicate = *declared->type == 'p' };
    uint32_t range = 0;
    if (sw_ptx_accept(reader, "<")) {
        range = sw_ptx_read_count(reader, SW_PTX_MOST_REGISTERS);
        sw_ptx_expect(reader, ">");
    }
    if (!reader->function) {
        sw_ptx_fail(reader, "the register before this is outside any function");
        return meaning;
    }
    meaning.index = reader->function->register_count;
    reader->function->register_count += range ? range : 1;
    if (reader->function->register_count > SW_PTX_MOST_REGISTERS)
        sw_ptx_fail(reader, "the function has more than the limit of %d registers", SW_PTX_MOST_REGISTERS);
    sw_ptx_declare(reader, meaning, range);
    return meaning;
}

void sw_ptx_read_declaration(sw_ptx_reader *reader, bool is_extern, sw_ptx_operand *parameter)
{
    if (!sw_ptx_sees_declaration(reader))
        sw_ptx_fail(reader, "expected '.param' or '.reg'");
    bool is_register = sw_ptx_sees(reader, ".reg");
    sw_ptx_variable variable = { .space = (sw_ptx_space)space_seen(reader),
                                 .type = "",
                                 .is_extern = is_extern };
    sw_ptx_next(reader);
    read_attributes(reader, &variable);
    do {
        variable.name = sw_ptx_keep(reader, sw_ptx_expect_word(reader));
        sw_ptx_operand meaning =
            is_register ? read_register(reader, &variable) : read_variable(reader, variable);
        if (parameter) {
            *parameter = meaning;
            return;
        }
    } while (sw_ptx_accept(reader, ","));
    sw_ptx_expect(reader, ";");
}
