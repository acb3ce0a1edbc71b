#ifndef SW_CODEGEN_SUBMITTER_H
#define SW_CODEGEN_SUBMITTER_H

/* The body of the host thread that calls the driver. All instances share each call, so the body returns when
 * it comes to one, and is resumed after it: see codegen/kernel/submitter.h. */

#include "codegen/statement.h"

/* After the registers are declared: go on from where the instance stopped. Nothing for any other thread. */
void sw_emit_resumption(const sw_emitter *emitter);

/* An instruction that is SW_IS_API. */
void sw_emit_call(const sw_emitter *emitter, int at);

#endif
