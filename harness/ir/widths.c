/* The widths of registers, locations and addresses follow from the instructions that use them. */

#include "ir/builder.h"

#include <inttypes.h>

static sw_status fit(sw_builder *builder, unsigned width, sw_value *value)
{
    if (!sw_value_fits(*value, width))
        return sw_fail(builder->diag, SW_ERR_INPUT,
                       "%" PRId64 " does not fit in %u bits; a suffix such as .b64 widens an instruction",
                       *value, width);
    *value = sw_value_wrap(*value, width);
    return SW_OK;
}

static void settle_registers(sw_thread *thread)
{
    bool is_open[SW_MAX_INSTRUCTIONS] = { false };
    for (int r = 0; r < thread->register_count; r++)
        thread->registers[r].width = sw_value_fits(thread->registers[r].initial, 32) ? 32 : 64;
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = 0; i < thread->code_count; i++) {
            sw_instruction *instruction = &thread->code[i];
            is_open[i] |= !instruction->width;
            if (is_open[i])
                instruction->width = sw_instruction_default_width(thread, instruction);
            if (instruction->result == SW_NONE || instruction->width <= 32)
                continue;
            grew |= thread->registers[instruction->result].width != 64;
            thread->registers[instruction->result].width = 64;
        }
    }
    for (int r = 0; r < thread->register_count; r++)
        thread->registers[r].initial =
            sw_value_wrap(thread->registers[r].initial, thread->registers[r].width);
}

static sw_location *root_of(sw_test *test, int location)
{
    return &test->locations[sw_location_root(test, location)];
}

/* A location is as wide as its first access or, failing that, as the other end of a copy. Says whether any
 * gained a width. */
static bool size_locations(sw_test *test, bool by_copies)
{
    bool grew = false;
    for (sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            if (at->address.base == SW_NONE || by_copies != (at->source.base != SW_NONE))
                continue;
            sw_location *to = root_of(test, at->address.base),
                        *from = by_copies ? root_of(test, at->source.base) : to;
            unsigned width = to->width ? to->width : by_copies ? from->width : at->width;
            grew |= width && (!to->width || !from->width);
            to->width = width;
            from->width = from->width ? from->width : width;
        }
    }
    return grew;
}

static sw_status settle_location(sw_builder *builder, int index)
{
    sw_location *location = &builder->locations[index], *root = root_of(&builder->test, index);
    builder->site = (sw_site){ SW_SITE_INITIAL_VALUE, 0, (int)(root - builder->locations) };
    if (!root->width)
        root->width = sw_value_fits(root->initial, 32) ? 32 : 64;
    SW_TRY(fit(builder, root->width, &root->initial));
    builder->site.index = index;
    if (location->initial && sw_value_wrap(location->initial, root->width) != root->initial)
        return sw_fail(builder->diag, SW_ERR_INPUT, "%s is an alias, and takes its initial value from %s",
                       location->name, root->name);
    location->initial = root->initial;
    location->width = root->width;
    return SW_OK;
}

static sw_status settle_instruction(sw_builder *builder, int t, int at)
{
    sw_instruction *instruction = &builder->threads[t].code[at];
    builder->site = (sw_site){ SW_SITE_INSTRUCTION, t, at };
    if (instruction->source.base != SW_NONE)
        instruction->width = builder->locations[instruction->address.base].width;
    sw_address *const addresses[] = { &instruction->address, &instruction->source, &instruction->mbarrier };
    for (size_t i = 0; i < SW_COUNT(addresses); i++)
        addresses[i]->size = addresses[i]->base == SW_NONE ? 0 : instruction->width / 8;
    SW_TRY(fit(builder, instruction->width, &instruction->a.constant));
    return fit(builder, instruction->width, &instruction->b.constant);
}

sw_status sw_builder_settle(sw_builder *builder)
{
    sw_test *test = &builder->test;
    SW_TRY(builder->status);
    SW_TRY(sw_test_verify_links(test, &builder->site, builder->diag));
    for (int t = 0; t < test->thread_count; t++)
        settle_registers(&test->threads[t]);
    size_locations(test, false);
    while (size_locations(test, true))
        continue;
    for (int i = 0; i < test->location_count; i++)
        SW_TRY(settle_location(builder, i));
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            SW_TRY(settle_instruction(builder, t, i));
    return sw_test_verify(test, &builder->site, builder->diag);
}
