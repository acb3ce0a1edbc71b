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

/* The bits that it puts in each register that it writes. */
static unsigned result_width(const sw_instruction *instruction)
{
    if (sw_op_is(instruction->op, SW_COMPARES | SW_TESTS_PHASE))
        return 32;
    if (sw_op_is(instruction->op, SW_IS_MBARRIER))
        return 64;
    return instruction->op == SW_OP_UNPACK ? instruction->width / (unsigned)instruction->vector
                                           : instruction->width;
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
            for (uint64_t left = result_width(instruction) > 32 ? sw_registers_written(instruction) : 0; left;
                 left &= left - 1) {
                grew |= thread->registers[__builtin_ctzll(left)].width != 64;
                thread->registers[__builtin_ctzll(left)].width = 64;
            }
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

static bool widen(sw_location *location, unsigned width)
{
    bool grows = !location->length && location->object == SW_OBJECT_DATA && width > location->width;
    location->width = grows ? width : location->width;
    return grows;
}

/* A bulk copy or a memcpy, whose size is that of its ends. */
static bool copies_whole(sw_op op)
{
    return sw_op_is(op, SW_COPIES) && sw_op_is(op, SW_IS_BULK | SW_IS_API);
}

/* A scalar is as wide as its widest access. Then one that such a copy alone names is as wide as the other
 * end, if that is a scalar too. Says whether any grew. */
static bool size_scalars(sw_test *test, bool by_bulk_copies)
{
    bool grew = false;
    for (sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            bool copies = sw_op_is(at->op, SW_COPIES);
            if (at->address.base == SW_NONE || at->op == SW_OP_MEMSET ||
                by_bulk_copies != (copies_whole(at->op) && !sw_op_is(at->op, SW_READS)))
                continue;
            sw_location *to = root_of(test, at->address.base),
                        *from = copies ? root_of(test, at->source.base) : to;
            unsigned width = sw_op_takes(at->op, SW_TAKES_TYPE) || !copies ? at->width : 8 * at->bytes;
            if (by_bulk_copies) {
                grew |= !to->width && !from->length && widen(to, from->width);
                grew |= !from->width && !to->length && widen(from, to->width);
            } else {
                widen(to, width);
                widen(from, width);
            }
        }
    }
    return grew;
}

/* Between arrays, a copy with no size moves all that both have. A bulk copy moves no more than a scalar has.
 */
static uint32_t copy_size(const sw_test *test, const sw_instruction *copy)
{
    const sw_location *to = &test->locations[copy->address.base], *from = &test->locations[copy->source.base];
    uint32_t size = sw_op_is(copy->op, SW_USES_TENSORMAP) ? SW_TENSOR_BOX : copy->bytes;
    const struct {
        const sw_location *location;
        uint32_t offset;
    } ends[] = { { to, copy->address.offset },
                 { from->object ? to : from, from->object ? 0 : copy->source.offset } };
    for (size_t i = 0; i < SW_COUNT(ends) && copies_whole(copy->op) && !from->object; i++) {
        uint32_t all = sw_location_bytes(ends[i].location),
                 room = all > ends[i].offset ? all - ends[i].offset : all;
        if (!ends[i].location->length && !ends[1 - i].location->length)
            size = i && size < all ? size : all;
        else if (!size || (room < size && (!copy->bytes || !ends[i].location->length)))
            size = room;
    }
    return size;
}

static void size_addresses(const sw_test *test, sw_instruction *at)
{
    bool copies = sw_op_is(at->op, SW_COPIES);
    uint32_t size = copies ? copy_size(test, at) : at->width / 8 * (uint32_t)(at->vector ? at->vector : 1);
    sw_address *const addresses[] = { &at->address, &at->source, &at->mbarrier };
    unsigned width = at->width;
    for (size_t i = 0; i < SW_COUNT(addresses); i++) {
        const sw_location *location =
            addresses[i]->base == SW_NONE ? NULL : &test->locations[addresses[i]->base];
        bool is_whole = location && (location->object != SW_OBJECT_DATA || addresses[i] == &at->mbarrier);
        addresses[i]->size = !location ? 0 : is_whole ? location->width / 8 : size;
        if (location && at->op == SW_OP_MEMSET && addresses[i]->offset < sw_location_bytes(location))
            addresses[i]->size = sw_location_bytes(location) - addresses[i]->offset;
        if (location && !i && ((copies && !sw_op_takes(at->op, SW_TAKES_TYPE)) || at->op == SW_OP_MEMSET))
            width = location->width;
    }
    at->width = width;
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
    location->length = root->length;
    return SW_OK;
}

static sw_status settle_instruction(sw_builder *builder, int t, int at)
{
    sw_instruction *instruction = &builder->threads[t].code[at];
    builder->site = (sw_site){ SW_SITE_INSTRUCTION, t, at };
    size_addresses(&builder->test, instruction);
    unsigned each = instruction->width / (instruction->op == SW_OP_PACK ? (unsigned)instruction->vector : 1);
    for (int i = 0; i < instruction->vector; i++)
        SW_TRY(fit(builder, each, &instruction->elements[i].value.constant));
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
    for (sw_location *location = test->locations; location < test->locations + test->location_count;
         location++)
        location->width = location->object != SW_OBJECT_DATA ? 64 : location->length ? 32 : 0;
    size_scalars(test, false);
    while (size_scalars(test, true))
        continue;
    for (int i = 0; i < test->location_count; i++)
        SW_TRY(settle_location(builder, i));
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            SW_TRY(settle_instruction(builder, t, i));
    return sw_test_verify(test, &builder->site, builder->diag);
}
