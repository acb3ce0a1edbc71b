#ifndef SW_CLI_RECORDED_H
#define SW_CLI_RECORDED_H

/* What `replay` and `shrink` take from a results file, which is their first operand. */

#include "campaign/campaign.h"
#include "cli/hardware.h"

/* Of the entries with that name or hash, the one with the most alarming verdict. */
sw_status sw_recorded_find(const sw_args *args, const json_t *results, const char *name, json_t **out,
                           sw_diag *diag);

/* Set the campaign's lowering and `jit` as the run had them. */
sw_status sw_recorded_lowering(const sw_args *args, const json_t *results, sw_campaign *campaign,
                               sw_diag *diag);

/* The entry's program, in `arena`. It also sets the campaign's model. */
sw_status sw_recorded_test(sw_arena *arena, const json_t *entry, sw_campaign *campaign, const sw_test **out,
                           sw_diag *diag);

/* The back end of --backend, or else of the entry's device. It applies --toolkit. */
sw_status sw_recorded_backend(const sw_args *args, const json_t *results, const json_t *entry,
                              sw_backend *out, sw_diag *diag);

/* The device of that back end that --device names. */
sw_status sw_recorded_open(const sw_args *args, sw_backend backend, bool jit, sw_hardware *out,
                           sw_diag *diag);

#endif
