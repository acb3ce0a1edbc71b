/* PTX. Inline assembly takes whole addresses, so the constant part of each is followed through registers. */
#include "audit/read.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"
#define NAME_ENDS SPACE ",+]():;"

/* A register that holds some address plus a constant. Any other register counts as an address plus 0. */
typedef struct displaced {
    const char *name;
    long offset;
    struct displaced *next;
} displaced;

typedef struct {
    sw_reader *reader;
    displaced *registers;
} parser;

static displaced *find_register(const parser *p, const char *name)
{
    size_t length = strcspn(name, NAME_ENDS);
    displaced *known = p->registers;
    while (known && (strncmp(known->name, name, length) != 0 || known->name[length]))
        known = known->next;
    return known;
}

static long offset_in(const parser *p, const char *name)
{
    const displaced *known = find_register(p, name);
    return known ? known->offset : 0;
}

static const char *next_operand(const char *operand)
{
    operand += strcspn(operand, ",");
    return operand + strspn(operand, "," SPACE);
}

static bool is_one_of(const char *mnemonic, const char *const *names)
{
    size_t length = strcspn(mnemonic, ".");
    while (*names && (strncmp(mnemonic, *names, length) != 0 || (*names)[length]))
        names++;
    return *names;
}

static void follow_address(parser *p, const char *mnemonic, const char *result)
{
    const char *first = next_operand(result), *second = next_operand(first);
    long offset = 0;
    if (is_one_of(mnemonic, (const char *[]){ "mov", "cvta", "cvt", "mapa", NULL }))
        offset = offset_in(p, first);
    else if (is_one_of(mnemonic, (const char *[]){ "add", NULL }) &&
             (isdigit((unsigned char)*second) || *second == '-'))
        offset = (long)((unsigned long)offset_in(p, first) + strtoul(second, NULL, 0));
    displaced *known = find_register(p, result);
    if (known) {
        known->offset = known->offset == offset ? offset : 0; /* it depends on the path */
    } else if (offset) {
        displaced made = { sw_reader_keep(p->reader, result, strcspn(result, NAME_ENDS)), offset,
                           p->registers };
        known = sw_arena_copy(p->reader->arena, &made, 1, sizeof made);
        p->reader->failed |= !known;
        p->registers = known ? known : p->registers;
    }
}

static void read_instruction(parser *p, const char *at)
{
    sw_insn insn = { 0 };
    const char *operands = sw_reader_mnemonic(p->reader, at, &insn), *address = strchr(operands, '[');
    if (address) {
        address += 1 + strspn(address + 1, SPACE);
        const char *after = address + strcspn(address, "+]");
        insn.offset =
            (long)((unsigned long)offset_in(p, address) + (*after == '+' ? strtoul(after + 1, NULL, 0) : 0));
    }
    if (is_one_of(insn.text, (const char *[]){ "bra", NULL }))
        insn.target = sw_reader_keep(p->reader, operands, strcspn(operands, SPACE));
    else if (*operands == '%')
        follow_address(p, insn.text, operands);
    insn.stops = !insn.guard && is_one_of(insn.text, (const char *[]){ "bra", "ret", "exit", "trap", NULL });
    sw_reader_add(p->reader, insn);
}

/* What stands before a semicolon: braces, labels, a function's heading, then one instruction or directive. */
static void read_statement(parser *p, const char *at)
{
    for (;;) {
        at += strspn(at, "{}" SPACE);
        size_t length = strcspn(at, NAME_ENDS);
        const char *entry = *at == '.' ? strstr(at, ".entry ") : NULL;
        if (entry) {
            entry += strlen(".entry ");
            sw_reader_begin(p->reader, entry, strcspn(entry, NAME_ENDS));
            p->registers = NULL;
            at = entry + strcspn(entry, "{");
        } else if (*at == '.' && strstr(at, ".func")) {
            sw_reader_begin(p->reader, "", 0);
            return;
        } else if (strncmp(at, ".loc", 4) == 0 && isspace((unsigned char)at[4])) { /* has no semicolon */
            at += strcspn(at, "\n");
        } else if (length && at[length] == ':' && at[length + 1] != ':') {
            sw_reader_label(p->reader, at, length);
            at += length + 1;
        } else {
            break;
        }
    }
    if (*at && *at != '.')
        read_instruction(p, at);
}

void sw_read_ptx(sw_reader *reader, char *text)
{
    parser p = { reader, NULL };
    for (char *comment = strstr(text, "//"); comment; comment = strstr(comment, "//")) {
        size_t length = strcspn(comment, "\n");
        memset(comment, ' ', length);
        comment += length;
    }
    for (char *statement; (statement = strsep(&text, ";"));)
        read_statement(&p, statement);
}
