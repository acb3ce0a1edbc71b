#ifndef SW_MODEL_ASSUMPTIONS_H
#define SW_MODEL_ASSUMPTIONS_H

/* Internal. What the answer takes for granted, where the test leaves something out or has an operand that the
 * model does not follow. */

#include "model/enumerate/program.h"

void sw_note_assumptions(const sw_program *program, sw_note_list *out);

#endif
