/* SASS, from nvdisasm -c -hex. An instruction is two lines: its text and low word, then its high word. */
#include "audit/read.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Empirical, for sm_70 to sm_120: the high word names the scoreboard that tracks the instruction's result (7
 * for none), and the set of scoreboards that it waits for before it issues. */
enum { RESULT_BIT = 46, NO_SCOREBOARD = 7, WAITS_BIT = 52, SCOREBOARDS = 0x3f, ONLY_MEMBAR = 0x80 };

static bool is(const char *mnemonic, const char *name)
{
    return strncmp(mnemonic, name, strlen(name)) == 0 && strchr(".", mnemonic[strlen(name)]);
}

static long constant_of_address(const char *operands)
{
    const char *address = strrchr(operands, '[');
    const char *constant = address ? strstr(address, "+0x") : NULL;
    return constant ? strtol(constant + 1, NULL, 16) : 0;
}

static void read_control(sw_reader *reader, const char *operands, sw_insn *insn)
{
    const char *label = strstr(operands, "`(");
    bool branches = is(insn->text, "BRA");
    if (branches || is(insn->text, "CALL")) /* a routine within the function is one more path */
        insn->target = label ? sw_reader_keep(reader, label + 2, strcspn(label + 2, ")")) : "";
    bool is_conditional = insn->guard || (branches && (label != operands || strcmp(insn->text, "BRA") != 0));
    insn->stops = !is_conditional &&
                  (branches || is(insn->text, "EXIT") || is(insn->text, "RET") || is(insn->text, "BPT"));
}

/* Loads of one kind return in order, so ptxas gives a scoreboard only to the last of a run. */
static void share_scoreboard(sw_routine *routine)
{
    const sw_insn *last = &routine->code[routine->count - 1];
    for (int i = routine->count - 2; i >= 0 && !routine->code[i].label; i--) {
        sw_insn *earlier = &routine->code[i];
        if (earlier->returns && earlier->in_lds && last->in_lds && earlier->counted == ONLY_MEMBAR)
            earlier->counted = last->counted;
    }
}

static void read_instruction(sw_reader *reader, char *at, const char *second_line)
{
    const char *high = second_line ? strstr(second_line, "/* 0x") : NULL;
    char *end = strchr(at, ';');
    if (!high || !end) {
        sw_reader_refuse(reader, at);
        return;
    }
    *end = '\0';
    unsigned long long word = strtoull(high + 3, NULL, 16);
    unsigned scoreboard = word >> RESULT_BIT & 7;
    sw_insn insn = { .waits = word >> WAITS_BIT & SCOREBOARDS,
                     .counted = scoreboard == NO_SCOREBOARD ? ONLY_MEMBAR : 1U << scoreboard };
    const char *operands = sw_reader_mnemonic(reader, at, &insn);
    insn.offset = constant_of_address(operands);
    /* A test of a phase acquires only if it succeeds, so what runs under its result counts as following it.
     */
    if (!insn.guard && is(insn.text, "SYNCS.PHASECHK")) {
        char guard[16];
        snprintf(guard, sizeof guard, "@%.*s", (int)strcspn(operands, ","), operands);
        insn.guard = sw_reader_keep(reader, guard, strlen(guard));
    }
    read_control(reader, operands, &insn);
    int before = reader->routines ? reader->routines->count : 0;
    sw_reader_add(reader, insn);
    if (reader->routines && reader->routines->count > before)
        share_scoreboard(reader->routines);
}

void sw_read_sass(sw_reader *reader, char *text)
{
    for (char *line; (line = strsep(&text, "\n"));) {
        size_t length = strlen(line);
        char *at = line + strspn(line, " \t");
        char *after_address = strncmp(at, "/*", 2) == 0 && at[2] != ' ' ? strstr(at, "*/") : NULL;
        if (strncmp(line, ".text.", 6) == 0 && line[length - 1] == ':')
            sw_reader_begin(reader, line + 6, length - 7);
        else if (at == line && length && line[length - 1] == ':')
            sw_reader_label(reader, line, length - 1);
        else if (after_address)
            read_instruction(reader, after_address + 2 + strspn(after_address + 2, " "), strsep(&text, "\n"));
    }
}
