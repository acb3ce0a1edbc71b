/* Host threads' float atomics agree with the model's arithmetic, bit for bit. The two share no code. */
#include "base/expect.h"
#include "base/random.h"
#include "codegen/kernel/host_float.h"
#include "ir/test.h"

/* Half the time an exponent or a fraction is at one of its ends. */
static sw_u64 draw(sw_random *random, sw_float_format format)
{
    sw_u64 all = ~0ULL >> (64 - format.bits), fraction = (1ULL << format.fraction) - 1,
           exponent = all >> 1 & ~fraction;
    sw_u64 bits = sw_random_next(random) & all;
    const sw_u64 choices[] = { bits,
                               bits,
                               bits & ~exponent,
                               bits | exponent,
                               bits & ~fraction,
                               (bits | exponent) & ~fraction,
                               (bits | exponent) - fraction - 1,
                               (bits & ~exponent) + fraction + 1 };
    return choices[sw_random_below(random, SW_COUNT(choices))];
}

int main(void)
{
    const sw_float_format formats[] = {
        [SW_TYPE_F16] = SW_FLOAT_F16, SW_FLOAT_BF16, SW_FLOAT_F32, SW_FLOAT_F64
    };
    static const sw_alu alus[] = { SW_ALU_ADD, SW_ALU_ADD, SW_ALU_MIN, SW_ALU_MAX };
    sw_random random = { 1 };
    for (int i = 0; i < 200000 && sw_expect_failures < 10; i++) {
        sw_instruction atom = sw_instruction_make(SW_OP_ATOM);
        sw_float_operation operation = sw_random_below(&random, SW_COUNT(alus));
        atom.type = SW_TYPE_F16 + sw_random_below(&random, 4);
        atom.alu = alus[operation];
        atom.width = formats[atom.type].bits;
        atom.flags = operation == SW_FLOAT_ADD_FLUSHED ? SW_FLAG_FLUSH : 0;
        sw_u64 a = draw(&random, formats[atom.type]), b = draw(&random, formats[atom.type]);
        if (atom.width == 16 && i % 2) {
            atom.width = 32;
            atom.flags |= SW_FLAG_PACKED;
            a |= draw(&random, formats[atom.type]) << 16;
            b |= draw(&random, formats[atom.type]) << 16;
        }
        sw_u64 word = a;
        EXPECT(sw_host_float_update(&word, atom.width, b, formats[atom.type], operation, SW_RELAXED) == a);
        if (!EXPECT_INT(sw_value_wrap((sw_value)word, atom.width),
                        sw_alu_apply(&atom, (sw_value)a, (sw_value)b)))
            fprintf(stderr, "  for type %d, operation %d, %llx and %llx\n", atom.type, operation, a, b);
    }
    return sw_expect_status();
}
