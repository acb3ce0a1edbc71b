#ifndef SW_VET_MNEMONIC_H
#define SW_VET_MNEMONIC_H

#include "vet/decode/step.h"

/* Fill in all of `step` that the mnemonic says, and how many operands it needs. False if the instruction, or
 * one of its qualifiers, is unknown. */
bool sw_mnemonic_decode(const char *mnemonic, sw_decoded_step *step, uint32_t *least_operands);

#endif
