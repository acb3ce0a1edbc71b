/* The names of locations, registers and labels. */

#include "syntax/parser.h"

static sw_status keep_name(sw_parser *parser, sw_word name, const char **out)
{
    *out = sw_arena_string(parser->arena, name.text, (size_t)name.length);
    return *out ? SW_OK : sw_fail_nomem(parser->scan.diag);
}

int sw_parser_find_location(const sw_parser *parser, sw_word name)
{
    for (int i = 0; i < parser->test.location_count; i++)
        if (sw_word_is(name, parser->locations[i].name))
            return i;
    return SW_NONE;
}

sw_status sw_parser_location(sw_parser *parser, sw_word name, int *out)
{
    *out = sw_parser_find_location(parser, name);
    if (*out != SW_NONE)
        return SW_OK;
    if (parser->test.location_count == SW_MAX_LOCATIONS)
        return sw_scan_too_many(&parser->scan, name.text, SW_MAX_LOCATIONS, "locations");
    *out = parser->test.location_count++;
    parser->locations[*out] = (sw_location){ .owner = SW_NONE, .alias_of = SW_NONE, .after = SW_NONE };
    parser->location_notes[*out].where = name.text;
    return keep_name(parser, name, &parser->locations[*out].name);
}

sw_status sw_parser_known_location(sw_parser *parser, sw_word name, int *out)
{
    *out = sw_parser_find_location(parser, name);
    if (*out != SW_NONE)
        return SW_OK;
    for (int t = 0; t < parser->test.thread_count; t++)
        if (sw_parser_find_register(parser, t, name) != SW_NONE)
            return sw_scan_fail(&parser->scan, name.text,
                                "a register is named with its thread, as in P%d:%.*s", t, SW_WORD(name));
    sw_guess guess = { .word = name };
    for (int i = 0; i < parser->test.location_count; i++)
        sw_guess_consider(&guess, parser->locations[i].name);
    return sw_scan_fail(&parser->scan, name.text, "unknown location '%.*s'%s", SW_WORD(name), guess.hint);
}

int sw_parser_find_register(const sw_parser *parser, int thread, sw_word name)
{
    for (int i = 0; i < parser->threads[thread].register_count; i++)
        if (sw_word_is(name, parser->threads[thread].registers[i].name))
            return i;
    return SW_NONE;
}

sw_status sw_parser_register(sw_parser *parser, int thread, sw_word name, int *out)
{
    sw_thread *owner = &parser->threads[thread];
    *out = sw_parser_find_register(parser, thread, name);
    if (*out != SW_NONE)
        return SW_OK;
    if (owner->register_count == SW_MAX_REGISTERS)
        return sw_scan_too_many(&parser->scan, name.text, SW_MAX_REGISTERS, "registers in a thread");
    *out = owner->register_count++;
    owner->registers[*out] = (sw_register){ .width = 32 };
    return keep_name(parser, name, &owner->registers[*out].name);
}

/* An instruction names at most one label, so they cannot run out first. */
sw_status sw_parser_label(sw_parser *parser, int thread, sw_word name, int *out)
{
    sw_thread *owner = &parser->threads[thread];
    for (*out = 0; *out < owner->label_count; ++*out)
        if (sw_word_is(name, owner->labels[*out]))
            return SW_OK;
    return keep_name(parser, name, &owner->labels[owner->label_count++]);
}
