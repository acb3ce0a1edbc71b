#ifndef SW_PLACEMENT_H
#define SW_PLACEMENT_H

/* Internal. What follows from where the locations and threads are, with no search. */

#include "base/text.h"
#include "model/enumerate/program.h"

/* Append a sentence if threads try to communicate through a name of which they have different copies. */
void sw_describe_separate(const sw_program *program, sw_text *out);

/* Append a sentence if a read-modify-write is not atomic on that machine. */
void sw_describe_torn(const sw_program *program, sw_machine machine, sw_text *out);

/* Once the program is unrolled: whether each wait is morally strong with every write that it may wait for. */
bool sw_waits_are_strong(const sw_program *program);

#endif
