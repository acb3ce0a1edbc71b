/* State spaces, where an instruction names one. */

#include "syntax/parser.h"

static bool space_holds(sw_written_space space, sw_place place)
{
    if (space == SW_WRITTEN_ANYWHERE)
        return true;
    if (sw_place_is_shared(place))
        return space == SW_WRITTEN_SHARED || space == SW_WRITTEN_SHARED_CLUSTER;
    return space == (place == SW_PLACE_LOCAL ? SW_WRITTEN_LOCAL : SW_WRITTEN_GLOBAL);
}

/* Whether an ordinary access to `address` might need the fence at `fence` in thread `t`. */
static bool may_need_fence(const sw_test *test, sw_address address, int t, const sw_instruction *fence)
{
    for (int u = 0; u < test->thread_count; u++) {
        for (int i = 0; i < test->threads[u].code_count; i++) {
            const sw_instruction *access = &test->threads[u].code[i];
            if (!sw_op_is(access->op, SW_IS_ASYNC) && sw_address_overlap(test, access->address, address) &&
                (sw_op_is(access->op, SW_WRITES) || u != t || access < fence))
                return true;
        }
    }
    return false;
}

/* A fence for one state space is taken for the whole fence, unless that could change the answer. */
static sw_status check_narrow_fence(sw_parser *parser, int t, const sw_instruction *fence,
                                    const sw_instruction_note *note)
{
    const sw_test *test = &parser->ir.test;
    for (int u = 0; u < test->thread_count; u++) {
        for (int i = 0; i < test->threads[u].code_count; i++) {
            const sw_instruction *copy = &test->threads[u].code[i];
            if (!sw_op_is(copy->op, SW_IS_ASYNC))
                continue;
            bool covers_target = space_holds(note->space, test->locations[copy->address.base].place);
            sw_address uncovered = covers_target ? copy->source : copy->address;
            if (may_need_fence(test, uncovered, t, fence))
                return sw_scan_fail(
                    &parser->scan, note->where,
                    "a fence for one state space is not supported where the other matters too, as "
                    "it may for %s: write fence.proxy.async",
                    test->locations[uncovered.base].name);
        }
    }
    return SW_OK;
}

static sw_status check_space(sw_parser *parser, int t, sw_instruction *instruction,
                             const sw_instruction_note *note)
{
    if (note->space == SW_WRITTEN_ANYWHERE)
        return SW_OK;
    if (instruction->address.base == SW_NONE)
        return check_narrow_fence(parser, t, instruction, note);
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
