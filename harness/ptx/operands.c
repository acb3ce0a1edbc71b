/* Operands, and constant expressions (PTX ISA 4.5). */
#include "ptx/reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static sw_ptx_operand read_literal(sw_ptx_reader *reader)
{
    sw_ptx_operand number = { .kind = SW_PTX_INTEGER };
    char text[80] = "", *end = text;
    if (reader->token.kind == SW_PTX_AT_NUMBER && reader->token.length < sizeof text)
        memcpy(text, reader->token.text, reader->token.length);
    int prefix = text[0] == '0' ? text[1] | ' ' : 0;
    errno = 0;
    if (prefix == 'f' || prefix == 'd') {
        number.kind = prefix == 'f' ? SW_PTX_SINGLE : SW_PTX_DOUBLE;
        number.value = strtoull(text + 2, &end, 16);
    } else if (prefix != 'x' && strpbrk(text, ".eE")) {
        double real = strtod(text, &end);
        number.kind = SW_PTX_DOUBLE;
        memcpy(&number.value, &real, sizeof real);
    } else {
        number.value = prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
        end += *end == 'U';
    }
    if (!*text || *end || errno)
        sw_ptx_fail(reader, "expected a number of at most 64 bits");
    sw_ptx_next(reader);
    return number;
}

static sw_ptx_operand read_factor(sw_ptx_reader *reader)
{
    sw_ptx_operand number = { .kind = SW_PTX_INTEGER };
    if (!sw_ptx_nest(reader))
        return number;
    if (sw_ptx_accept(reader, "(")) {
        number = sw_ptx_read_number(reader);
        sw_ptx_expect(reader, ")");
    } else if (sw_ptx_accept(reader, "-")) {
        number = read_factor(reader);
        number.value = number.kind == SW_PTX_INTEGER
                           ? 0 - number.value
                           : number.value ^ 1ULL << (number.kind == SW_PTX_SINGLE ? 31 : 63);
    } else if (sw_ptx_accept(reader, "~")) {
        number.value = ~read_factor(reader).value;
    } else {
        number = sw_ptx_accept(reader, "+") ? read_factor(reader) : read_literal(reader);
    }
    reader->nesting--;
    return number;
}

static uint64_t apply(sw_ptx_reader *reader, char operation, uint64_t a, uint64_t b)
{
    uint64_t sign = 0 - (a >> 63);
    switch (operation) {
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case '<':
        return b < 64 ? a << b : 0;
    case '>':
        return (b < 64 ? (a ^ sign) >> b : 0) ^ sign;
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    default:
        if (!b)
            sw_ptx_fail(reader, "division by zero");
        return !b || b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
    }
}

static sw_ptx_operand read_binary(sw_ptx_reader *reader, size_t level)
{
    static const char *const levels[][2] = { { "|", "|" },   { "^", "^" }, { "&", "&" },
                                             { "<<", ">>" }, { "+", "-" }, { "*", "/" } };
    if (level == SW_COUNT(levels))
        return read_factor(reader);
    sw_ptx_operand left = read_binary(reader, level + 1);
    while (sw_ptx_sees(reader, levels[level][0]) || sw_ptx_sees(reader, levels[level][1])) {
        char operation = *sw_ptx_next(reader).text;
        sw_ptx_operand right = read_binary(reader, level + 1);
        if (left.kind != SW_PTX_INTEGER || right.kind != SW_PTX_INTEGER)
            sw_ptx_fail(reader, "only integers can be combined in a constant");
        left.value = apply(reader, operation, left.value, right.value);
    }
    return left;
}

sw_ptx_operand sw_ptx_read_number(sw_ptx_reader *reader)
{
    return read_binary(reader, 0);
}

uint32_t sw_ptx_read_count(sw_ptx_reader *reader, uint32_t most)
{
    sw_ptx_operand number = read_factor(reader);
    if (number.kind == SW_PTX_INTEGER && number.value <= most)
        return (uint32_t)number.value;
    sw_ptx_fail(reader, "the number before this is not a whole number up to the limit of %u", most);
    return 0;
}

static sw_ptx_operand read_name(sw_ptx_reader *reader)
{
    sw_ptx_operand name = { .kind = SW_PTX_NAME, .is_negated = sw_ptx_accept(reader, "!") };
    name.name = sw_ptx_keep(reader, sw_ptx_expect_word(reader));
    if (sw_ptx_sees(reader, "+") || sw_ptx_sees(reader, "-"))
        name.value = sw_ptx_read_number(reader).value;
    sw_ptx_resolve(reader, &name);
    return name;
}

/* Whether the parenthesis here opens a call's list, and not an expression. */
static bool opens_list(const sw_ptx_reader *reader)
{
    sw_ptx_reader ahead = *reader;
    sw_ptx_next(&ahead);
    return ahead.token.kind == SW_PTX_AT_WORD || sw_ptx_sees(&ahead, ")");
}

static sw_ptx_operand read_operand(sw_ptx_reader *reader)
{
    if (sw_ptx_accept(reader, "{"))
        return sw_ptx_read_operands(reader, "}");
    if (sw_ptx_sees(reader, "(") && opens_list(reader) && sw_ptx_accept(reader, "("))
        return sw_ptx_read_operands(reader, ")");
    if (sw_ptx_accept(reader, "[")) {
        sw_ptx_operand address = sw_ptx_read_operands(reader, "]");
        address.kind = SW_PTX_ADDRESS;
        if (!address.count)
            sw_ptx_fail(reader, "the address before this is empty");
        return address;
    }
    if (reader->token.kind != SW_PTX_AT_WORD && !sw_ptx_sees(reader, "!"))
        return sw_ptx_read_number(reader);
    return read_name(reader);
}

static sw_ptx_operand read_operand_or_pair(sw_ptx_reader *reader)
{
    sw_ptx_operand both[2] = { read_operand(reader) };
    if (!sw_ptx_accept(reader, "|"))
        return both[0];
    both[1] = read_name(reader);
    sw_ptx_operand *items = sw_ptx_checked(reader, sw_arena_copy(reader->arena, both, 2, sizeof *both));
    return (sw_ptx_operand){ .kind = SW_PTX_PAIR, .items = items, .count = items ? 2 : 0 };
}

sw_ptx_operand sw_ptx_read_operands(sw_ptx_reader *reader, const char *close)
{
    sw_ptx_operand list = { .kind = SW_PTX_LIST };
    sw_text items = { 0 };
    for (sw_ptx_nest(reader); sw_ptx_before(reader, close); list.count++) {
        if (list.count && !sw_ptx_accept(reader, ","))
            sw_ptx_fail(reader, "expected ',' or '%s'", close);
        sw_ptx_operand item = read_operand_or_pair(reader);
        sw_text_append(&items, &item, sizeof item);
    }
    reader->nesting--;
    list.items = sw_ptx_keep_array(reader, &items);
    sw_text_close(&items);
    list.count = list.items ? list.count : 0;
    for (sw_ptx_operand *item = list.items; item && item < list.items + list.count; item++)
        if (item->kind == SW_PTX_NAME || item->kind == SW_PTX_LABEL)
            sw_text_append(&reader->unresolved, &item, sizeof(sw_ptx_operand *));
    return list;
}
