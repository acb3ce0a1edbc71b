#include "model/notes.h"

#include <stdarg.h>
#include <string.h>

const char *sw_hazard_name(sw_hazard hazard)
{
    static const char *const names[SW_HAZARD_COUNT] = { "race",     "mixed-size", "non-coherent",
                                                        "lifetime", "barrier",    "vacuous" };
    return names[hazard];
}

static void add_line(sw_note *note, unsigned line)
{
    int at = 0;
    while (at < note->line_count && note->lines[at] < line)
        at++;
    if (!line || note->line_count == SW_NOTE_LINES || (at < note->line_count && note->lines[at] == line))
        return;
    memmove(&note->lines[at + 1], &note->lines[at], (size_t)(note->line_count++ - at) * sizeof line);
    note->lines[at] = line;
}

void sw_notes_print(const sw_note *first, const char *prefix, sw_text *out)
{
    for (const sw_note *note = first; note; note = note->next) {
        sw_text_format(out, "%s (%s", prefix, note->kind);
        for (int i = 0; i < note->line_count; i++)
            sw_text_format(out, ", %s%u", i ? "" : note->line_count > 1 ? "lines " : "line ", note->lines[i]);
        sw_text_format(out, "): %s\n", note->message);
    }
}

void sw_note_add(sw_note_list *list, const char *kind, unsigned line, const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    sw_note **link = &list->first;
    while (*link && strcmp((*link)->message, message) != 0)
        link = &(*link)->next;
    if (!*link) {
        sw_note note = { .kind = kind, .message = sw_arena_string(list->arena, message, strlen(message)) };
        *link = note.message ? sw_arena_copy(list->arena, &note, 1, sizeof note) : NULL;
    }
    if (*link)
        add_line(*link, line);
    else
        list->failed = true;
}
