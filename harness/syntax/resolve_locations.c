/* Placement, width and initial value of each location. Locations tied by `aliases` or `after` form a group,
 * which has one placement. It is settled on the group's head, and then copied to the rest. */

#include "syntax/parser.h"

#include <inttypes.h>

static int link_of(const sw_location *location)
{
    return location->alias_of != SW_NONE ? location->alias_of : location->after;
}

static int head_of(const sw_parser *parser, int index)
{
    while (link_of(&parser->locations[index]) != SW_NONE)
        index = link_of(&parser->locations[index]);
    return index;
}

static sw_status check_links(sw_parser *parser, int index)
{
    const sw_location *location = &parser->locations[index];
    const char *where = parser->location_notes[index].where;
    int steps = 0;
    for (int at = index; at != SW_NONE; at = link_of(&parser->locations[at]))
        if (steps++ > SW_MAX_LOCATIONS)
            return sw_scan_fail(&parser->scan, where, "the locations that %s aliases or follows form a cycle",
                                location->name);
    if (location->after == SW_NONE)
        return SW_OK;
    if (parser->locations[location->after].alias_of != SW_NONE)
        return sw_scan_fail(&parser->scan, where, "%s cannot follow an alias", location->name);
    for (int other = 0; other < index; other++)
        if (parser->locations[other].after == location->after)
            return sw_scan_fail(&parser->scan, where, "%s and %s would overlap: both follow %s",
                                location->name, parser->locations[other].name,
                                parser->locations[location->after].name);
    return SW_OK;
}

static sw_status find_owner(sw_parser *parser, int index)
{
    const sw_location_note *note = &parser->location_notes[index];
    int *owner = &parser->locations[index].owner;
    for (int t = 0; t < parser->test.thread_count; t++) {
        const sw_thread_draft *draft = &parser->drafts[t];
        if (draft->cta != note->owner_cta || (note->owner_gpu != SW_NONE && note->owner_gpu != draft->gpu))
            continue;
        if (*owner != SW_NONE && *owner != parser->threads[t].cta)
            return sw_scan_fail(&parser->scan, note->place_where,
                                "several GPUs have that block: write 'shared cta %" PRId64 ",gpu N'",
                                note->owner_cta);
        *owner = parser->threads[t].cta;
    }
    if (*owner == SW_NONE)
        return sw_scan_fail(&parser->scan, note->place_where, "no thread is in cta %" PRId64,
                            note->owner_cta);
    return SW_OK;
}

static sw_status declare_place(sw_parser *parser, int index)
{
    const sw_location *location = &parser->locations[index];
    const char *where = parser->location_notes[index].place_where;
    int head_index = head_of(parser, index);
    sw_location *head = &parser->locations[head_index];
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
    if (instruction->location == SW_NONE)
        return SW_OK;
    int head = head_of(parser, instruction->location);
    bool is_host = parser->threads[t].is_host;
    if (parser->location_notes[head].place_where ||
        (!is_host && note->space != SW_WRITTEN_SHARED && note->space != SW_WRITTEN_LOCAL))
        return SW_OK;
    parser->location_notes[head].place_where = note->where;
    parser->locations[head].place = is_host                           ? SW_PLACE_MAPPED
                                    : note->space == SW_WRITTEN_LOCAL ? SW_PLACE_LOCAL
                                                                      : SW_PLACE_SHARED;
    return SW_OK;
}

static bool space_holds(sw_written_space space, sw_place place)
{
    if (space == SW_WRITTEN_ANYWHERE)
        return true;
    if (sw_place_is_shared(place))
        return space == SW_WRITTEN_SHARED || space == SW_WRITTEN_SHARED_CLUSTER;
    return space == (place == SW_PLACE_LOCAL ? SW_WRITTEN_LOCAL : SW_WRITTEN_GLOBAL);
}

static sw_status check_reach(sw_parser *parser, int t, int index, const sw_instruction_note *note)
{
    if (index == SW_NONE)
        return SW_OK;
    const sw_location *location = &parser->locations[index];
    const char *place = sw_place_name(location->place);
    if (!sw_thread_reaches(&parser->test, t, index)) {
        if (parser->threads[t].is_host)
            return sw_scan_fail(
                &parser->scan, note->where,
                "P%d is a host thread, so it cannot reach %s in %s memory; use mapped or managed", t,
                location->name, place);
        return sw_scan_fail(
            &parser->scan, note->where,
            "P%d cannot reach %s, which is in the shared memory of a block outside its cluster", t,
            location->name);
    }
    if (!space_holds(note->space, location->place))
        return sw_scan_fail(&parser->scan, note->where,
                            "this instruction names another state space, but %s is in %s memory",
                            location->name, place);
    return SW_OK;
}

static sw_status check_access(sw_parser *parser, int t, sw_instruction *instruction,
                              const sw_instruction_note *note)
{
    SW_TRY(check_reach(parser, t, instruction->location, note));
    SW_TRY(check_reach(parser, t, instruction->source, note));
    SW_TRY(check_reach(parser, t, instruction->mbarrier, note));
    if (instruction->location == SW_NONE || instruction->op == SW_OP_BULK_COPY)
        return SW_OK;
    sw_location *root = &parser->locations[sw_location_root(&parser->test, instruction->location)];
    if (root->width && root->width != instruction->width)
        return sw_scan_fail(
            &parser->scan, note->where,
            "mixed sizes are not supported: %s is accessed with %u bits here, and with %u elsewhere",
            root->name, instruction->width, root->width);
    root->width = instruction->width;
    bool is_lock = instruction->op == SW_OP_LOCK || instruction->op == SW_OP_UNLOCK;
    if (is_lock && root->initial != 0 && root->initial != 1)
        return sw_scan_fail(&parser->scan, note->where, "the lock %s must start at 0 (free) or 1 (taken)",
                            root->name);
    return SW_OK;
}

/* A copy is as wide as the accesses to either end. */
static sw_status spread_width(sw_parser *parser, int t, sw_instruction *instruction,
                              const sw_instruction_note *note)
{
    (void)t;
    if (instruction->op != SW_OP_BULK_COPY)
        return SW_OK;
    sw_location *to = &parser->locations[sw_location_root(&parser->test, instruction->location)];
    sw_location *from = &parser->locations[sw_location_root(&parser->test, instruction->source)];
    if (to->width && from->width && to->width != from->width)
        return sw_scan_fail(&parser->scan, note->where,
                            "mixed sizes are not supported: %s has %u bits, and %s has %u", to->name,
                            to->width, from->name, from->width);
    to->width = from->width = to->width ? to->width : from->width;
    instruction->width = to->width ? to->width : 32;
    return SW_OK;
}

static int count_unsized(const sw_parser *parser)
{
    int count = 0;
    for (int i = 0; i < parser->test.location_count; i++)
        count += parser->locations[i].width == 0;
    return count;
}

static sw_status settle_root(sw_parser *parser, int index)
{
    sw_location *location = &parser->locations[index];
    if (location->alias_of != SW_NONE)
        return SW_OK;
    if (!location->width)
        location->width = sw_value_fits(location->initial, 32) ? 32 : 64;
    return sw_parser_fit(parser, parser->location_notes[index].value_where, location->width,
                         &location->initial);
}

static sw_status settle_linked(sw_parser *parser, int index)
{
    sw_location *location = &parser->locations[index];
    const sw_location *root = &parser->locations[sw_location_root(&parser->test, index)];
    const sw_location_note *note = &parser->location_notes[index];
    if (location->initial && sw_value_wrap(location->initial, root->width) != root->initial)
        return sw_scan_fail(&parser->scan, note->value_where,
                            "%s is an alias, and takes its initial value from %s", location->name,
                            root->name);
    location->initial = root->initial;
    location->width = root->width;
    unsigned offset = 0;
    for (int at = location->after; at != SW_NONE; at = parser->locations[at].after)
        offset += parser->locations[at].width;
    if (offset % location->width)
        return sw_scan_fail(&parser->scan, note->where,
                            "%s would not be aligned: it has %u bytes, and starts at byte %u", location->name,
                            location->width / 8, offset / 8);
    return SW_OK;
}

static sw_status visit_locations(sw_parser *parser, sw_status (*visit)(sw_parser *, int))
{
    for (int i = 0; i < parser->test.location_count; i++)
        SW_TRY(visit(parser, i));
    return SW_OK;
}

sw_status sw_resolve_locations(sw_parser *parser)
{
    SW_TRY(visit_locations(parser, check_links));
    for (int i = 0; i < parser->test.location_count; i++)
        if (parser->locations[i].place == SW_PLACE_SHARED_OF)
            SW_TRY(find_owner(parser, i));
    SW_TRY(visit_locations(parser, declare_place));
    SW_TRY(sw_parser_visit(parser, imply_place));
    for (int i = 0; i < parser->test.location_count; i++) {
        parser->locations[i].place = parser->locations[head_of(parser, i)].place;
        parser->locations[i].owner = parser->locations[head_of(parser, i)].owner;
    }
    SW_TRY(sw_parser_visit(parser, check_access));
    for (int before = SW_NONE; before != count_unsized(parser);) {
        before = count_unsized(parser);
        SW_TRY(sw_parser_visit(parser, spread_width));
    }
    SW_TRY(visit_locations(parser, settle_root));
    SW_TRY(sw_parser_visit(parser, spread_width));
    return visit_locations(parser, settle_linked);
}
