#ifndef SW_JUDGE_H
#define SW_JUDGE_H

/* From what the model says and what the device showed to a verdict. docs/reference/running.md gives the
 * rules. */

#include "campaign/test_state.h"
#include "reports/results/results.h"

/* The verdict, with its reason appended to `reason` (NULL if it is not wanted). */
sw_verdict sw_judge(const sw_test_state *test_state, sw_text *reason);

/* The strongest control that was observed, and under whose settings the test then ran; or NULL. */
const sw_control *sw_judge_control(const sw_test_state *test_state);

/* How likely the run was to catch a fault as frequent as that control's. */
double sw_judge_confidence(const sw_test_state *test_state);

/* Account for a trial of the guarded test that ran beside one of its control, under the same settings. */
void sw_control_weigh(sw_control *control, const sw_trial_stats *of_control,
                      const sw_trial_stats *of_guarded);

/* The model says that every instance must end, and none has. */
bool sw_judge_stalled(const sw_test_state *test_state);

#endif
