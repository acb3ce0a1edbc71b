#ifndef SW_IR_MBARRIER_H
#define SW_IR_MBARRIER_H

/* An mbarrier's state as one value, and what each operation does to it. PTX ISA, "Contents of the mbarrier
 * object" and "Phase Completion of the mbarrier object". A wait names only the current phase or the one
 * before, so the state has the phase's parity, in its lowest bit. That bit is also the token that an arrival
 * returns. */

#include "base/text.h"
#include "ir/test.h"

enum { SW_MBARRIER_MOST = (1 << 20) - 1 }; /* arrivals, or bytes */

/* What the ISA leaves undefined. It stays in the state. */
typedef enum {
    SW_MBARRIER_SOUND,
    SW_MBARRIER_INVALID,       /* used before its init, or after its inval */
    SW_MBARRIER_REINITIALISED, /* initialised twice with no inval between */
    SW_MBARRIER_OUT_OF_RANGE,  /* more arrivals than are pending, or a count past its limit */
    SW_MBARRIER_COMPLETED,     /* by an arrival that says .noComplete */
} sw_mbarrier_fault;

/* The state of one that was initialised before the test. With no arrivals, it is not initialised. */
sw_value sw_mbarrier_initial(sw_value arrivals);

/* The state after an instruction with that opcode and flags, and the operand `count`. SW_OP_ASYNC_ARRIVE is
 * the increment of the pending count that such an instruction starts with. */
sw_value sw_mbarrier_apply(sw_op op, unsigned flags, sw_value state, sw_value count);

sw_mbarrier_fault sw_mbarrier_fault_of(sw_value state);
bool sw_mbarrier_is_valid(sw_value state);

/* Append "parity 0, 1 arrival and 16 bytes pending". */
void sw_mbarrier_describe(sw_value state, sw_text *out);

#endif
