/* The names of locations and registers. */

#include "syntax/parser.h"

sw_status sw_parser_status(sw_parser *parser, const char *where)
{
    if (parser->ir.status != SW_OK)
        sw_scan_locate(&parser->scan, where);
    return parser->ir.status;
}

int sw_parser_find_location(const sw_parser *parser, sw_word name)
{
    return sw_builder_find_location(&parser->ir, name.text, (size_t)name.length);
}

sw_status sw_parser_location(sw_parser *parser, sw_word name, int *out)
{
    *out = sw_builder_location(&parser->ir, name.text, (size_t)name.length);
    if (!parser->location_notes[*out].where)
        parser->location_notes[*out].where = name.text;
    return sw_parser_status(parser, name.text);
}

sw_status sw_parser_known_location(sw_parser *parser, sw_word name, int *out)
{
    *out = sw_parser_find_location(parser, name);
    if (*out != SW_NONE)
        return SW_OK;
    for (int t = 0; t < parser->ir.test.thread_count; t++)
        if (sw_parser_find_register(parser, t, name) != SW_NONE)
            return sw_scan_fail(&parser->scan, name.text,
                                "a register is named with its thread, as in P%d:%.*s", t, SW_WORD(name));
    sw_guess guess = { .word = name };
    for (int i = 0; i < parser->ir.test.location_count; i++)
        sw_guess_consider(&guess, parser->ir.locations[i].name);
    return sw_scan_fail(&parser->scan, name.text, "unknown location '%.*s'%s", SW_WORD(name), guess.hint);
}

int sw_parser_find_register(const sw_parser *parser, int thread, sw_word name)
{
    return sw_builder_find_register(&parser->ir, thread, name.text, (size_t)name.length);
}

sw_status sw_parser_register(sw_parser *parser, int thread, sw_word name, int *out)
{
    *out = sw_builder_register(&parser->ir, thread, name.text, (size_t)name.length);
    return sw_parser_status(parser, name.text);
}
