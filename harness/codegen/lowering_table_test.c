/* Every row of the instruction table can be written in a kernel: by a call of primitives/, or as PTX. */

#include "base/expect.h"
#include "codegen/ptx_form.h"

int main(void)
{
    sw_text form = { 0 };
    for (sw_op op = 0; op < sw_op_count; op++) {
        sw_instruction instruction = sw_instruction_make(op);
        instruction.proxy = (sw_proxy)sw_ops[op].spellings[0].variant;
        bool is_c = sw_op_is(op, SW_IS_LOCAL | SW_IS_PRIMITIVE | SW_ENTERS | SW_EXITS);
        sw_text_clear(&form);
        if (is_c ? !EXPECT(sw_lowering_form(&instruction, SW_THROUGH_PRIMITIVES, SW_IN_KERNEL))
                 : !EXPECT(sw_ptx_form(&instruction, SW_IN_KERNEL, &form) != sw_op_is(op, SW_IS_API)))
            fprintf(stderr, "  for opcode %d, a %s\n", op, sw_ops[op].noun);
    }
    sw_text_close(&form);
    return sw_expect_status();
}
