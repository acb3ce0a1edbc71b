/* The rules for bulk copies, their mbarriers and the fence of their proxy. */

#include "syntax/parser.h"

static bool is_same(const sw_test *test, int a, int b)
{
    return a != SW_NONE && b != SW_NONE && sw_location_root(test, a) == sw_location_root(test, b);
}

static bool is_global(const sw_location *location)
{
    return !sw_place_is_shared(location->place) && location->place != SW_PLACE_LOCAL;
}

static sw_status check_direction(sw_parser *parser, const sw_instruction *copy, const char *where)
{
    const sw_location *to = &parser->locations[copy->location], *from = &parser->locations[copy->source];
    if (copy->mbarrier == SW_NONE ? is_global(to) && sw_place_is_shared(from->place)
                                  : sw_place_is_shared(to->place) && is_global(from))
        return SW_OK;
    return sw_scan_fail(
        &parser->scan, where,
        "a bulk copy goes from shared to global memory (cp.async.bulk dst, src), or from global to "
        "shared memory with an mbarrier (cp.async.bulk dst, src, m)");
}

static sw_status check_mbarrier(sw_parser *parser, int index, const char *where)
{
    const sw_test *test = &parser->test;
    int copies = 0, other_uses = 0;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *other = &test->threads[t].code[i];
            copies += other->op == SW_OP_BULK_COPY && is_same(test, other->mbarrier, index);
            other_uses += is_same(test, other->location, index) || is_same(test, other->source, index);
        }
    }
    const sw_location *location = &test->locations[index];
    if (!sw_place_is_shared(location->place))
        return sw_scan_fail(&parser->scan, where, "an mbarrier is in shared memory: declare '%s @ shared'",
                            location->name);
    if (copies != 1 || other_uses)
        return sw_scan_fail(&parser->scan, where,
                            "the mbarrier %s must be named by exactly one cp.async.bulk, and "
                            "otherwise only by mbarrier.wait",
                            location->name);
    return SW_OK;
}

/* Whether an ordinary access to `index` might need the fence at `fence` in thread `t`. */
static bool may_need_fence(const sw_test *test, int index, int t, const sw_instruction *fence)
{
    for (int u = 0; u < test->thread_count; u++) {
        for (int i = 0; i < test->threads[u].code_count; i++) {
            const sw_instruction *access = &test->threads[u].code[i];
            if (access->op != SW_OP_BULK_COPY && is_same(test, access->location, index) &&
                (access->op != SW_OP_LOAD || u != t || access < fence))
                return true;
        }
    }
    return false;
}

/* A fence for one state space is taken for the whole fence, unless that could change the answer. */
static sw_status check_narrow_fence(sw_parser *parser, int t, const sw_instruction *fence,
                                    const sw_instruction_note *note)
{
    const sw_test *test = &parser->test;
    for (int u = 0; u < test->thread_count; u++) {
        for (int i = 0; i < test->threads[u].code_count; i++) {
            const sw_instruction *copy = &test->threads[u].code[i];
            if (copy->op != SW_OP_BULK_COPY)
                continue;
            bool covers_target =
                is_global(&test->locations[copy->location]) == (note->space == SW_WRITTEN_GLOBAL);
            int uncovered = covers_target ? copy->source : copy->location;
            if (may_need_fence(test, uncovered, t, fence))
                return sw_scan_fail(
                    &parser->scan, note->where,
                    "a fence for one state space is not supported where the other matters too, as "
                    "it may for %s: write fence.proxy.async",
                    test->locations[uncovered].name);
        }
    }
    return SW_OK;
}

static sw_status check_copy(sw_parser *parser, int t, sw_instruction *instruction,
                            const sw_instruction_note *note)
{
    if (instruction->op == SW_OP_PROXY_FENCE && note->space != SW_WRITTEN_ANYWHERE)
        return check_narrow_fence(parser, t, instruction, note);
    if (instruction->op == SW_OP_BULK_COPY)
        SW_TRY(check_direction(parser, instruction, note->where));
    return instruction->mbarrier == SW_NONE ? SW_OK
                                            : check_mbarrier(parser, instruction->mbarrier, note->where);
}

sw_status sw_resolve_copies(sw_parser *parser)
{
    return sw_parser_visit(parser, check_copy);
}
