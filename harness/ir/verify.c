#include "ir/verify.h"

#define refuse(diag, ...) sw_fail(diag, SW_ERR_INPUT, __VA_ARGS__)

static int link_of(const sw_location *location)
{
    return location->alias_of != SW_NONE ? location->alias_of : location->after;
}

static sw_status check_links(const sw_test *test, int index, sw_diag *diag)
{
    const sw_location *locations = test->locations, *location = &locations[index];
    int steps = 0;
    for (int at = index; at != SW_NONE; at = link_of(&locations[at]))
        if (steps++ > SW_MAX_LOCATIONS)
            return refuse(diag, "the locations that %s aliases or follows form a cycle", location->name);
    if (location->after == SW_NONE)
        return SW_OK;
    if (locations[location->after].alias_of != SW_NONE)
        return refuse(diag, "%s cannot follow an alias", location->name);
    for (int other = 0; other < index; other++)
        if (locations[other].after == location->after)
            return refuse(diag, "%s and %s would overlap: both follow %s", location->name,
                          locations[other].name, locations[location->after].name);
    return SW_OK;
}

static sw_status check_alignment(const sw_test *test, int index, sw_diag *diag)
{
    const sw_location *location = &test->locations[index];
    unsigned offset = 0;
    for (int at = location->after; at != SW_NONE; at = test->locations[at].after)
        offset += test->locations[at].width;
    if (offset % location->width)
        return refuse(diag, "%s would not be aligned: it has %u bytes, and starts at byte %u", location->name,
                      location->width / 8, offset / 8);
    return SW_OK;
}

static sw_status check_locations(const sw_test *test, sw_status (*check)(const sw_test *, int, sw_diag *),
                                 sw_site *site, sw_diag *diag)
{
    for (*site = (sw_site){ .kind = SW_SITE_LOCATION }; site->index < test->location_count; site->index++)
        SW_TRY(check(test, site->index, diag));
    return SW_OK;
}

static sw_status check_label(const sw_thread *thread, int t, int at, sw_diag *diag)
{
    int label = thread->code[at].label, position = sw_label_position(thread, label);
    if (label != SW_NONE && position == SW_NONE)
        return refuse(diag, "P%d has no label %s", t, thread->labels[label]);
    if (sw_op_is(thread->code[at].op, SW_IS_LABEL) && position != at)
        return refuse(diag, "P%d already has the label %s", t, thread->labels[label]);
    return SW_OK;
}

static sw_status check_reach(const sw_test *test, int t, sw_address address, sw_diag *diag)
{
    if (address.base == SW_NONE || sw_thread_reaches(test, t, address.base))
        return SW_OK;
    const sw_location *location = &test->locations[address.base];
    if (sw_thread_is_host(&test->threads[t]))
        return refuse(diag, "P%d is a host thread, so it cannot reach %s in %s memory; use mapped or managed",
                      t, location->name, sw_place_name(location->place));
    return refuse(diag, "P%d cannot reach %s, which is in the shared memory of a block outside its cluster",
                  t, location->name);
}

static sw_status check_access(const sw_test *test, const sw_instruction *access, sw_diag *diag)
{
    const sw_location *root = &test->locations[sw_location_root(test, access->address.base)];
    if (root->width != access->width)
        return refuse(
            diag, "mixed sizes are not supported: %s is accessed with %u bits here, and with %u elsewhere",
            root->name, access->width, root->width);
    if (sw_op_is(access->op, SW_IS_LOCK) && root->initial != 0 && root->initial != 1)
        return refuse(diag, "the lock %s must start at 0 (free) or 1 (taken)", root->name);
    return SW_OK;
}

static sw_status check_copy(const sw_test *test, const sw_instruction *copy, sw_diag *diag)
{
    const sw_location *to = &test->locations[copy->address.base], *from = &test->locations[copy->source.base];
    if (to->width != from->width)
        return refuse(diag, "mixed sizes are not supported: %s has %u bits, and %s has %u", to->name,
                      to->width, from->name, from->width);
    if (copy->mbarrier.base == SW_NONE ? sw_place_is_global(to->place) && sw_place_is_shared(from->place)
                                       : sw_place_is_shared(to->place) && sw_place_is_global(from->place))
        return SW_OK;
    return refuse(diag,
                  "a bulk copy goes from shared to global memory (cp.async.bulk dst, src), or from global to "
                  "shared memory with an mbarrier (cp.async.bulk dst, src, m)");
}

static sw_status check_mbarrier(const sw_test *test, sw_address mbarrier, sw_diag *diag)
{
    int copies = 0, other_uses = 0;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *other = &test->threads[t].code[i];
            copies += sw_op_is(other->op, SW_IS_ASYNC) && sw_address_overlap(test, other->mbarrier, mbarrier);
            other_uses += sw_address_overlap(test, other->address, mbarrier) ||
                          sw_address_overlap(test, other->source, mbarrier);
        }
    }
    const sw_location *location = &test->locations[mbarrier.base];
    if (!sw_place_is_shared(location->place))
        return refuse(diag, "an mbarrier is in shared memory: declare '%s @ shared'", location->name);
    if (copies != 1 || other_uses)
        return refuse(
            diag,
            "the mbarrier %s must be named by exactly one cp.async.bulk, and otherwise only by mbarrier.wait",
            location->name);
    return SW_OK;
}

static sw_status check_form(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_thread *thread = &test->threads[t];
    const sw_instruction *instruction = &thread->code[at];
    sw_op op = instruction->op;
    if (at == SW_MAX_INSTRUCTIONS)
        return sw_fail(diag, SW_ERR_LIMIT, "too many instructions in a thread: the limit is %d", at);
    if (sw_op_takes(op, SW_TAKES_ORDER) && !sw_op_takes_order(op, instruction->order))
        return refuse(diag, "a %s cannot be %s", sw_ops[op].noun, sw_test_order_name(instruction->order));
    SW_TRY(check_label(thread, t, at, diag));
    if (sw_thread_is_host(thread) && (sw_op_is(op, SW_NEEDS_GPU) || instruction->proxy != SW_PROXY_GENERIC))
        return refuse(diag, "P%d is a host thread, and only a GPU has this instruction", t);
    if (sw_ops[op].barrier == SW_BARRIER_BLOCK &&
        (instruction->a.constant < 0 || instruction->a.constant >= SW_BLOCK_BARRIERS))
        return refuse(diag, "a block's barriers are numbered from 0 to %d", SW_BLOCK_BARRIERS - 1);
    return SW_OK;
}

static sw_status check_addresses(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_instruction *instruction = &test->threads[t].code[at];
    SW_TRY(check_reach(test, t, instruction->address, diag));
    SW_TRY(check_reach(test, t, instruction->source, diag));
    SW_TRY(check_reach(test, t, instruction->mbarrier, diag));
    return sw_op_is(instruction->op, SW_IS_ACCESS | SW_IS_PRIMITIVE) ? check_access(test, instruction, diag)
                                                                     : SW_OK;
}

static sw_status check_async(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_instruction *instruction = &test->threads[t].code[at];
    if (sw_op_is(instruction->op, SW_IS_ASYNC))
        SW_TRY(check_copy(test, instruction, diag));
    return instruction->mbarrier.base == SW_NONE ? SW_OK : check_mbarrier(test, instruction->mbarrier, diag);
}

static sw_status check_code(const sw_test *test, sw_status (*check)(const sw_test *, int, int, sw_diag *),
                            sw_site *site, sw_diag *diag)
{
    for (*site = (sw_site){ .kind = SW_SITE_INSTRUCTION }; site->thread < test->thread_count; site->thread++)
        for (site->index = 0; site->index < test->threads[site->thread].code_count; site->index++)
            SW_TRY(check(test, site->thread, site->index, diag));
    return SW_OK;
}

sw_status sw_test_verify_links(const sw_test *test, sw_site *site, sw_diag *diag)
{
    return check_locations(test, check_links, site, diag);
}

sw_status sw_test_verify_shown(const sw_test *test, int location, sw_diag *diag)
{
    for (int t = 1; t < test->thread_count; t++)
        if (sw_location_copy(test, location, t) != sw_location_copy(test, location, 0))
            return refuse(diag,
                          "%s has several copies, one for each %s, so it has no single final value: "
                          "load it into a register, and ask about that",
                          test->locations[location].name,
                          test->locations[location].place == SW_PLACE_LOCAL ? "thread" : "block");
    return SW_OK;
}

sw_status sw_test_verify(const sw_test *test, sw_site *site, sw_diag *diag)
{
    SW_TRY(sw_test_verify_links(test, site, diag));
    SW_TRY(check_code(test, check_form, site, diag));
    SW_TRY(check_code(test, check_addresses, site, diag));
    SW_TRY(check_locations(test, check_alignment, site, diag));
    SW_TRY(check_code(test, check_async, site, diag));
    *site = (sw_site){ .kind = SW_SITE_TEST };
    for (int c = 0; c < test->column_count; c++)
        if (test->columns[c].thread == SW_NONE)
            SW_TRY(sw_test_verify_shown(test, test->columns[c].index, diag));
    return SW_OK;
}
