#include "ir/verify.h"

#include "ir/mbarrier.h"
#include "ir/verify_memory.h"
#include "ir/verify_streams.h"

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
    const sw_location *linked = link_of(location) == SW_NONE ? NULL : &locations[link_of(location)];
    if (linked && (location->object || linked->object ||
                   (location->after != SW_NONE && (location->length || linked->length))))
        return refuse(diag,
                      "%s cannot be tied to %s: arrays have no neighbours, and mbarriers and tensor maps no "
                      "aliases either",
                      location->name, linked->name);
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

static sw_status check_location(const sw_test *test, int index, sw_diag *diag)
{
    const sw_location *location = &test->locations[index];
    if (location->object == SW_OBJECT_MBARRIER && !sw_place_is_shared(location->place))
        return refuse(diag, "an mbarrier is in shared memory, but %s is in %s memory", location->name,
                      sw_place_name(location->place));
    if (location->object == SW_OBJECT_MBARRIER &&
        (location->initial < 0 || location->initial > SW_MBARRIER_MOST))
        return refuse(diag, "an mbarrier expects from 1 to %d arrivals", SW_MBARRIER_MOST);
    if (location->object == SW_OBJECT_TENSORMAP &&
        (location->length || test->locations[location->initial].object))
        return refuse(diag, "the tensor map %s must be a single one, and describe an array of data",
                      location->name);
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

static sw_status check_form(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_thread *thread = &test->threads[t];
    const sw_instruction *instruction = &thread->code[at];
    sw_op op = instruction->op;
    if (at == SW_MAX_INSTRUCTIONS)
        return sw_fail(diag, SW_ERR_LIMIT, "too many instructions in a thread: the limit is %d", at);
    if (sw_op_takes(op, SW_TAKES_ORDER) && !sw_op_takes_order(op, instruction->order))
        return refuse(diag, "a %s cannot be %s", sw_ops[op].noun, sw_test_order_name(instruction->order));
    if (sw_ops[op].scopes && !sw_op_takes_scope(op, instruction->scope))
        return refuse(diag, "this %s cannot have %s scope", sw_ops[op].noun,
                      sw_test_scope_name(instruction->scope));
    if (instruction->flags & SW_FLAG_MMIO &&
        (instruction->order != SW_ORDER_RELAXED || instruction->scope != SW_SCOPE_SYS || instruction->vector))
        return refuse(diag, "an mmio access is a scalar one, and .relaxed.sys");
    if (instruction->flags & SW_FLAG_NON_COHERENT &&
        (instruction->order != SW_ORDER_WEAK || instruction->proxy))
        return refuse(diag, "only a weak ld can be non-coherent");
    if (sw_op_is(op, SW_ENTERS) && at > 0)
        return refuse(diag, "entry must be the thread's first instruction");
    SW_TRY(check_label(thread, t, at, diag));
    if (sw_thread_is_host(thread) && (sw_op_is(op, SW_NEEDS_GPU) || instruction->proxy != SW_PROXY_GENERIC ||
                                      instruction->flags & (SW_FLAG_MMIO | SW_FLAG_NON_COHERENT)))
        return refuse(diag, "P%d is a host thread, and only a GPU has this instruction", t);
    if (sw_ops[op].barrier == SW_BARRIER_BLOCK &&
        (instruction->a.constant < 0 || instruction->a.constant >= SW_BLOCK_BARRIERS))
        return refuse(diag, "a block's barriers are numbered from 0 to %d", SW_BLOCK_BARRIERS - 1);
    return SW_OK;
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
    if (test->locations[location].object)
        return refuse(diag, "%s is opaque, so it has no final value", test->locations[location].name);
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
    SW_TRY(check_code(test, sw_verify_call, site, diag));
    for (*site = (sw_site){ .kind = SW_SITE_THREAD }; site->thread < test->thread_count; site->thread++)
        SW_TRY(sw_verify_grid(test, site->thread, diag));
    SW_TRY(check_code(test, sw_verify_addresses, site, diag));
    SW_TRY(check_locations(test, check_location, site, diag));
    SW_TRY(check_code(test, sw_verify_async, site, diag));
    *site = (sw_site){ .kind = SW_SITE_TEST };
    for (int c = 0; c < test->column_count; c++)
        if (test->columns[c].thread == SW_NONE)
            SW_TRY(sw_test_verify_shown(test, test->columns[c].index, diag));
    return SW_OK;
}
