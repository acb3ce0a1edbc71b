/* State spaces, where an instruction names one. */

#include "syntax/parser.h"

static bool space_holds(sw_state_space space, sw_place place)
{
    if (space == SW_IN_ANY_SPACE)
        return true;
    if (sw_place_is_shared(place))
        return space == SW_IN_SHARED || space == SW_IN_SHARED_CLUSTER;
    return space == (place == SW_PLACE_LOCAL ? SW_IN_LOCAL : SW_IN_GLOBAL);
}

static sw_status check_space(sw_parser *parser, int t, sw_instruction *instruction,
                             const sw_instruction_note *note)
{
    (void)t;
    if (note->space == SW_IN_ANY_SPACE || instruction->address.base == SW_NONE)
        return SW_OK;
    const sw_location *location = &parser->ir.locations[instruction->address.base];
    if (space_holds(note->space, location->place))
        return SW_OK;
    return sw_scan_fail(&parser->scan, note->where,
                        "this instruction names another state space, but %s is in %s memory", location->name,
                        sw_place_name(location->place));
}

sw_status sw_resolve_spaces(sw_parser *parser)
{
    return sw_parser_visit(parser, check_space);
}
