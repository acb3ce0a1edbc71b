#include "suite/generator.h"

#include "ir/weaken.h"

#include <string.h>

enum { FIRST_LINE = 5 }; /* of the code, as a generated test is printed */

void sw_generator_begin(sw_generator *generator, const char *shape, const sw_arrangement *arrangement,
                        sw_test_scope scope, const char *variant, const char *description,
                        const char *locations)
{
    sw_builder *builder = &generator->builder;
    sw_builder_start(builder, generator->sink->arena, generator->sink->diag);
    builder->test.name =
        sw_arena_format(builder->arena, "%s-%s-%s-%s-%s", shape, arrangement->name,
                        sw_place_name(arrangement->place), sw_test_scope_name(scope), variant);
    builder->test.description = sw_arena_string(builder->arena, description, strlen(description));
    if (!builder->test.name || !builder->test.description)
        builder->status = sw_fail_nomem(builder->diag);
    for (int t = 0; t < arrangement->thread_count; t++) {
        bool is_host = arrangement->cta[t] == SW_NONE;
        sw_builder_thread(
            builder, (sw_thread_position){ .agent = { is_host ? SW_AGENT_HOST : SW_AGENT_GRID, 0 },
                                           .warp = arrangement->kind == SW_ARRANGE_WARP ? 0 : SW_NONE,
                                           .cta = arrangement->cta[t],
                                           .cluster = arrangement->kind == SW_ARRANGE_CLUSTER ? 0 : SW_NONE,
                                           .gpu = is_host ? SW_NONE : 0 });
    }
    sw_builder_number_threads(builder);
    for (; *locations && arrangement->place != SW_PLACE_GLOBAL; locations++) {
        sw_location *location = &builder->locations[sw_builder_location(builder, locations, 1)];
        location->place = arrangement->place;
        location->owner = location->place == SW_PLACE_SHARED_OF ? arrangement->thread_count - 1 : SW_NONE;
    }
}

static int register_of(sw_builder *builder, int thread, int number)
{
    return sw_builder_register(builder, thread, (const char[]){ 'r', (char)('0' + number) }, 2);
}

static void append(sw_builder *builder, int thread, sw_instruction instruction)
{
    instruction.line = FIRST_LINE + (unsigned)builder->threads[thread].code_count;
    sw_builder_append(builder, thread, instruction);
}

void sw_generator_access(sw_generator *generator, int thread, sw_generated_access access, sw_test_scope scope)
{
    sw_builder *builder = &generator->builder;
    sw_instruction instruction = sw_instruction_with(sw_instruction_make(access.op), access.order, scope);
    if (*sw_ops[access.op].operands != 'x')
        instruction.result = register_of(builder, thread, access.result);
    instruction.address.base = sw_builder_location(builder, &access.location, 1);
    instruction.alu = access.alu;
    instruction.a.constant = access.a;
    instruction.b.constant = access.b;
    append(builder, thread, instruction);
}

void sw_generator_fence(sw_generator *generator, int thread, sw_test_order order, sw_test_scope scope)
{
    append(&generator->builder, thread, sw_instruction_with(sw_instruction_make(SW_OP_FENCE), order, scope));
}

static const sw_prop *compare(sw_builder *builder, const sw_generated_term *term)
{
    int column =
        term->location
            ? sw_builder_column(builder, SW_NONE, sw_builder_location(builder, &term->location, 1), 0)
            : sw_builder_column(builder, term->thread, register_of(builder, term->thread, term->reg), 0);
    return sw_builder_prop(
        builder, (sw_prop){ .compare = term->compare, .a = { column, 0 }, .b = { SW_NONE, term->value } });
}

static const sw_prop *join(sw_builder *builder, sw_prop_kind kind, const sw_prop *left, const sw_prop *right)
{
    return left ? sw_builder_prop(builder, (sw_prop){ .kind = kind, .left = left, .right = right }) : right;
}

sw_status sw_generator_end(sw_generator *generator, const sw_generated_term *target)
{
    sw_builder *builder = &generator->builder;
    SW_TRY(sw_builder_settle(builder));
    while (target->compare) {
        const sw_prop *any = NULL;
        do
            any = join(builder, SW_PROP_OR, any, compare(builder, target++));
        while (target->is_alternative);
        builder->test.question = join(builder, SW_PROP_AND, builder->test.question, any);
    }
    const sw_test *test;
    SW_TRY(sw_builder_finish(builder, &test));
    return generator->sink->take(generator->sink->context, test, generator->family);
}
