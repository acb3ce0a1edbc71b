#ifndef SW_VET_DECODER_H
#define SW_VET_DECODER_H

/* What the files of the decoder share. */

#include "base/text.h"
#include "vet/decode/executable.h"

typedef struct {
    sw_arena *arena;
    sw_diag *diag;
    sw_executable *out;
    sw_routine_code *routines;
    const uint32_t *regions;
    uint32_t *offsets; /* by variable: in shared memory, among the parameters, or in its frame, plus 1 */
    sw_text steps, constants, slots;

    const sw_ptx_function *function;
    sw_routine_code *routine;
    sw_value_slot *registers; /* the slot of each of the function's, or 0 until it is used */
    sw_value_slot temporaries[2 * SW_STEP_OPERANDS];
    uint32_t temporaries_used;
    const sw_ptx_instruction *instruction;
} sw_decoder;

/* layout.c: mark the routines that the kernel can reach, and place the shared variables that they use. */
sw_status sw_decoder_lay_out(sw_decoder *decoder);

/* operands.c: fill in the operands of `step`, from the instruction in hand. That may add steps before it. */
sw_status sw_decoder_operands(sw_decoder *decoder, sw_decoded_step *step);
sw_status sw_decoder_call(sw_decoder *decoder, sw_decoded_step *step);
sw_status sw_decoder_signature(sw_decoder *decoder, sw_ptx_operand arguments, sw_ptx_operand results,
                               sw_signature *out);

static inline uint32_t sw_align_up(uint32_t offset, uint32_t alignment)
{
    return (offset + alignment - 1) / alignment * alignment;
}

#endif
