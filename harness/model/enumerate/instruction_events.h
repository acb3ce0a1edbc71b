#ifndef SW_MODEL_ENUMERATE_INSTRUCTION_EVENTS_H
#define SW_MODEL_ENUMERATE_INSTRUCTION_EVENTS_H

/* Internal. */

#include "model/enumerate/program.h"

/* Where an instruction's addresses point in one run, and which array its tensor map describes. */
typedef struct {
    uint32_t address, source, mbarrier;
    int tensor;
} sw_operand_offsets;

/* Write its events, in the order of their roles for each block that it reaches, taking an atomic to succeed.
 * Returns how many there are, or more than `room` if they do not fit. */
int sw_instruction_events(const sw_program *program, int thread, const sw_instruction *instruction,
                          const sw_operand_offsets *offsets, sw_event *out, int room);

#endif
