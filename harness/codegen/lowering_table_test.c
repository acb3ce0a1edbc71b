/* Every row of the instruction table can be written with primitives/, in a kernel and in advice. */

#include "base/expect.h"
#include "codegen/lowering_table.h"

int main(void)
{
    for (sw_op op = 0; op < sw_op_count; op++) {
        sw_instruction instruction = sw_instruction_make(op);
        if (!EXPECT(sw_lowering_form(&instruction, SW_THROUGH_PRIMITIVES, SW_IN_KERNEL)) ||
            !EXPECT(sw_lowering_form(&instruction, SW_THROUGH_PRIMITIVES, SW_IN_ADVICE)))
            fprintf(stderr, "  for opcode %d, a %s\n", op, sw_ops[op].noun);
    }
    return sw_expect_status();
}
