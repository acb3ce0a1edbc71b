#ifndef SW_MODEL_NOTES_H
#define SW_MODEL_NOTES_H

/* What qualifies a model's answer: its hazards, and what it assumed. */

#include "base/arena.h"
#include "base/text.h"

#include <stdbool.h>

typedef enum {
    SW_HAZARD_RACE, /* a racing read decides whether a loop or a wait ends */
    SW_HAZARD_MIXED_SIZE,
    SW_HAZARD_NON_COHERENT,
    SW_HAZARD_LIFETIME,
    SW_HAZARD_BARRIER,
    SW_HAZARD_VACUOUS,
    SW_HAZARD_COUNT,
} sw_hazard;

/* As the results spell it: "mixed-size". */
const char *sw_hazard_name(sw_hazard hazard);

enum { SW_NOTE_LINES = 16 };

typedef struct sw_note {
    const char *kind, *message;
    unsigned lines[SW_NOTE_LINES]; /* of the test's file, rising: the first few, if there are more */
    int line_count;
    struct sw_note *next;
} sw_note;

/* A list being made. Running out of memory is sticky. */
typedef struct {
    sw_arena *arena;
    sw_note *first;
    bool failed;
} sw_note_list;

/* Append a note, or add the line to the one that has that message. A line of 0 is left out. */
void sw_note_add(sw_note_list *list, const char *kind, unsigned line, const char *format, ...)
    SW_PRINTF(4, 5);

/* Append a line for each: "<prefix> (vacuous, line 6): <message>". */
void sw_notes_print(const sw_note *first, const char *prefix, sw_text *out);

#endif
