/* Where each location is. Those tied by `aliases` or `after` form a group, which has one placement. It is
 * settled on the group's head, and then copied to the rest. */

#include "syntax/parser.h"

#include <inttypes.h>

static bool is_named_in_grid(const sw_test *test, int location, int grid)
{
    bool is_named = false;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            if (at->address.base != location && at->source.base != location && at->mbarrier.base != location)
                continue;
            if (thread->agent.grid == grid)
                return true;
            is_named = true;
        }
    }
    return !is_named && grid == test->threads[0].agent.grid;
}

/* Each grid numbers its own blocks, so the block is one of the grid that uses the location. */
static sw_status find_owner(sw_parser *parser, int index)
{
    const sw_location_note *note = &parser->location_notes[index];
    int *owner = &parser->ir.locations[index].owner;
    for (int t = 0; t < parser->ir.test.thread_count; t++) {
        const sw_thread_position *draft = &parser->ir.positions[t];
        if (draft->cta != note->owner_cta || (note->owner_gpu != SW_NONE && note->owner_gpu != draft->gpu))
            continue;
        if (parser->ir.test.grid_count && !is_named_in_grid(&parser->ir.test, index, draft->agent.grid))
            continue;
        if (*owner != SW_NONE && *owner != parser->ir.threads[t].cta)
            return parser->ir.test.grid_count
                       ? sw_scan_fail(&parser->scan, note->place_where,
                                      "%s is one block's shared memory, but two grids use it",
                                      parser->ir.locations[index].name)
                       : sw_scan_fail(&parser->scan, note->place_where,
                                      "several GPUs have that block: write 'shared cta %" PRId64 ",gpu N'",
                                      note->owner_cta);
        *owner = parser->ir.threads[t].cta;
    }
    if (*owner == SW_NONE)
        return sw_scan_fail(&parser->scan, note->place_where, "no thread is in cta %" PRId64,
                            note->owner_cta);
    return SW_OK;
}

static sw_status declare_place(sw_parser *parser, int index)
{
    const sw_location *location = &parser->ir.locations[index];
    const char *where = parser->location_notes[index].place_where;
    int head_index = sw_location_head(&parser->ir.test, index);
    sw_location *head = &parser->ir.locations[head_index];
    if (!where)
        return SW_OK;
    if (parser->location_notes[head_index].place_where &&
        (head->place != location->place || head->owner != location->owner))
        return sw_scan_fail(&parser->scan, where,
                            "%s and %s are tied together, so they need the same placement", location->name,
                            head->name);
    head->place = location->place;
    head->owner = location->owner;
    parser->location_notes[head_index].place_where = where;
    return SW_OK;
}

/* A location with no declared placement takes it from a host thread, or from a qualifier such as .shared. */
static sw_status imply_place(sw_parser *parser, int t, sw_instruction *instruction,
                             const sw_instruction_note *note)
{
    if (instruction->address.base == SW_NONE || sw_op_is(instruction->op, SW_IS_API))
        return SW_OK;
    int head = sw_location_head(&parser->ir.test, instruction->address.base);
    bool is_host = sw_thread_is_host(&parser->ir.threads[t]);
    if (parser->location_notes[head].place_where ||
        (!is_host && note->space != SW_IN_SHARED && note->space != SW_IN_LOCAL))
        return SW_OK;
    parser->location_notes[head].place_where = note->where;
    parser->ir.locations[head].place = is_host                      ? SW_PLACE_MAPPED
                                       : note->space == SW_IN_LOCAL ? SW_PLACE_LOCAL
                                                                    : SW_PLACE_SHARED;
    return SW_OK;
}

/* An mbarrier needs no declaration if the test initialises it. */
static sw_status imply_mbarrier(sw_parser *parser, int t, sw_instruction *instruction,
                                const sw_instruction_note *note)
{
    (void)t;
    (void)note;
    sw_location *location =
        instruction->op == SW_OP_MBARRIER_INIT ? &parser->ir.locations[instruction->address.base] : NULL;
    if (location && !location->object && !location->initial && !location->length)
        location->object = SW_OBJECT_MBARRIER;
    return SW_OK;
}

sw_status sw_resolve_places(sw_parser *parser)
{
    sw_test *test = &parser->ir.test;
    SW_TRY(sw_parser_visit(parser, imply_mbarrier));
    SW_TRY(sw_parser_locate(parser, sw_test_verify_links(test, &parser->ir.site, parser->scan.diag)));
    for (int i = 0; i < test->location_count; i++)
        if (test->locations[i].place == SW_PLACE_SHARED_OF)
            SW_TRY(find_owner(parser, i));
    for (int i = 0; i < test->location_count; i++)
        SW_TRY(declare_place(parser, i));
    SW_TRY(sw_parser_visit(parser, imply_place));
    for (int i = 0; i < test->location_count; i++) {
        if (test->locations[i].object == SW_OBJECT_MBARRIER && !parser->location_notes[i].place_where)
            test->locations[i].place = SW_PLACE_SHARED;
        test->locations[i].place = test->locations[sw_location_head(test, i)].place;
        test->locations[i].owner = test->locations[sw_location_head(test, i)].owner;
    }
    return SW_OK;
}
