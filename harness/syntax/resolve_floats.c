/* Numbers with a point, in declarations and questions. Their format is that of the instructions that use
 * them. */

#include "syntax/parser.h"

static sw_number_type float_type_of(const sw_parser *parser, int thread, int index)
{
    const sw_test *test = &parser->ir.test;
    sw_number_type type = SW_TYPE_INTEGER;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count && !type; i++) {
            const sw_instruction *at = &test->threads[t].code[i];
            bool uses = thread == SW_NONE
                            ? at->address.base == index || at->source.base == index
                            : t == thread && (sw_registers_read(at) | sw_registers_written(at)) >> index & 1;
            if (!uses || at->flags & SW_FLAG_PACKED)
                continue;
            type = parser->drafts[t].notes[i].float_type;
            if (!type && thread != SW_NONE && at->address.base != SW_NONE)
                type = float_type_of(parser, SW_NONE, at->address.base);
        }
    }
    return type;
}

sw_status sw_parser_encode(sw_parser *parser, int thread, int index, const char *where, sw_value *out)
{
    sw_scanner scan = parser->scan;
    double real;
    sw_scan_move(&scan, where);
    if (!sw_scan_real(&scan, &real))
        return SW_OK;
    sw_number_type type = float_type_of(parser, thread, index);
    if (!type || (thread == SW_NONE && parser->ir.locations[index].length && type != SW_TYPE_F32))
        return sw_scan_fail(&scan, where,
                            "expected a whole number: no instruction uses this as a float of its own width");
    *out = sw_float_encode(real, type);
    return SW_OK;
}
