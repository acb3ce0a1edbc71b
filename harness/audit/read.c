#include "audit/read.h"

#include <stdlib.h>
#include <string.h>

const sw_routine *sw_routine_find(const sw_routine *list, const char *name)
{
    while (list && strcmp(list->name, name) != 0)
        list = list->next;
    return list;
}

const char *sw_reader_keep(sw_reader *reader, const char *text, size_t length)
{
    const char *copy = sw_arena_string(reader->arena, text, length);
    reader->failed |= !copy;
    return copy ? copy : "";
}

const char *sw_reader_mnemonic(sw_reader *reader, const char *at, sw_insn *insn)
{
    size_t length = strcspn(at, " \t\r\n");
    const char *word = sw_reader_keep(reader, at, length),
               *rest = at + length + strspn(at + length, " \t\r\n");
    bool is_guard = *at == '@' && !insn->guard;
    *(is_guard ? &insn->guard : &insn->text) = word;
    return is_guard ? sw_reader_mnemonic(reader, rest, insn) : rest;
}

void sw_reader_begin(sw_reader *reader, const char *name, size_t length)
{
    sw_routine routine = { .name = sw_reader_keep(reader, name, length), .next = reader->routines };
    sw_routine *copy = sw_arena_copy(reader->arena, &routine, 1, sizeof routine);
    reader->failed |= !copy;
    reader->routines = copy ? copy : reader->routines;
}

void sw_reader_refuse(sw_reader *reader, const char *what)
{
    if (!reader->routines || reader->routines->unreadable)
        return;
    reader->routines->unreadable = sw_arena_format(reader->arena, "no rule understands '%.200s'", what);
    reader->failed |= !reader->routines->unreadable;
}

static void append(sw_reader *reader, sw_insn insn)
{
    sw_routine *routine = reader->routines;
    if (!routine)
        return;
    if (routine->count == routine->capacity) {
        sw_insn *code = sw_arena_alloc(reader->arena, 2 * (size_t)routine->count + 16, sizeof insn);
        reader->failed |= !code;
        if (!code)
            return;
        if (routine->count)
            memcpy(code, routine->code, (size_t)routine->count * sizeof insn);
        routine->code = code;
        routine->capacity = 2 * routine->count + 16;
    }
    insn.jump = -1;
    routine->code[routine->count++] = insn;
}

void sw_reader_label(sw_reader *reader, const char *name, size_t length)
{
    append(reader, (sw_insn){ .text = "", .label = sw_reader_keep(reader, name, length) });
}

void sw_reader_add(sw_reader *reader, sw_insn insn)
{
    if (!sw_rules_classify(reader->isa, &insn))
        sw_reader_refuse(reader, insn.text);
    bool matters = insn.kinds || insn.waits || insn.target || insn.stops;
    for (size_t effect = 0; effect < SW_EFFECTS; effect++)
        matters |= insn.effects[effect] != SW_TO_NONE;
    if (matters)
        append(reader, insn);
}

static void resolve_jumps(sw_routine *routine)
{
    for (sw_insn *from = routine->code; from && from < routine->code + routine->count; from++) {
        for (int to = 0; from->target && from->jump < 0 && to < routine->count; to++)
            if (routine->code[to].label && strcmp(routine->code[to].label, from->target) == 0)
                from->jump = to;
        if (from->target && from->jump < 0 && !routine->unreadable)
            routine->unreadable = "it jumps to, or calls, code outside itself";
    }
}

sw_status sw_code_read(sw_arena *arena, sw_isa isa, const char *text, const sw_routine **out, sw_diag *diag)
{
    sw_reader reader = { .arena = arena, .isa = isa };
    char *copy = strdup(text);
    if (!copy)
        return sw_fail_nomem(diag);
    (isa == SW_ISA_PTX ? sw_read_ptx : isa == SW_ISA_SASS ? sw_read_sass : sw_read_amd)(&reader, copy);
    free(copy);
    for (sw_routine *routine = reader.routines; routine; routine = routine->next)
        resolve_jumps(routine);
    *out = reader.routines;
    return reader.failed ? sw_fail_nomem(diag) : SW_OK;
}
