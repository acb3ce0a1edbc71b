#ifndef SW_MODEL_VACUITY_H
#define SW_MODEL_VACUITY_H

/* Internal. Tests whose target is out of reach by a slip of the pen, and not by synchronisation. */

#include "model/model.h"

/* Add the `vacuous` hazards of a test whose states are in `allowed`. Says whether it has any. */
bool sw_note_vacuity(const sw_test *test, const sw_allowed *allowed, bool all_states, sw_note_list *hazards);

#endif
