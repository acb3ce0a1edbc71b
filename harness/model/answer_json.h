#ifndef SW_MODEL_ANSWER_JSON_H
#define SW_MODEL_ANSWER_JSON_H

/* What a model says, as the JSON of docs/reference/results.md. Each call gives a new value, or NULL if memory
 * runs out.
 */

#include "model/model.h"

#include <jansson.h>

/* {"P1:r0": 0, "x": 1} */
json_t *sw_answer_state_json(const sw_test *test, const sw_value *state);

/* [{"kind": "vacuous", "lines": [6], "message": "..."}] */
json_t *sw_notes_json(const sw_note *first);

/* The fields of a test up to "racy", then "hang", "separate", "undefined" and "incomplete" where they apply,
 * then "hazards" and "assumptions". "holds", "terminates" and "racy" are each null if an incomplete search
 * left it open. */
json_t *sw_answer_test_json(const sw_test *test, const sw_model *model, const sw_allowed *allowed);

#endif
