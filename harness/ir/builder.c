#include "ir/builder.h"

#include <string.h>

void sw_builder_start(sw_builder *builder, sw_arena *arena, sw_diag *diag)
{
    memset(builder, 0, offsetof(sw_builder, threads));
    builder->arena = arena;
    builder->diag = diag;
    builder->test = (sw_test){ .name = "",
                               .description = "",
                               .threads = builder->threads,
                               .locations = builder->locations,
                               .columns = builder->columns,
                               .streams = builder->streams,
                               .events = builder->events,
                               .grids = builder->grids };
    builder->grids[0] = "";
}

/* The index of one more item. Past the limit, that of the last. */
static int next_index(sw_builder *builder, int *count, int limit, const char *what)
{
    if (*count < limit)
        return (*count)++;
    builder->status = sw_fail(builder->diag, SW_ERR_LIMIT, "too many %s: the limit is %d", what, limit);
    return limit - 1;
}

static const char *checked(sw_builder *builder, const char *name)
{
    if (!name)
        builder->status = sw_fail_nomem(builder->diag);
    return name ? name : "";
}

static bool is_named(const char *known, const char *name, size_t length)
{
    return strncmp(known, name, length) == 0 && !known[length];
}

int sw_builder_find_location(const sw_builder *builder, const char *name, size_t length)
{
    for (int i = 0; i < builder->test.location_count; i++)
        if (is_named(builder->locations[i].name, name, length))
            return i;
    return SW_NONE;
}

int sw_builder_find_register(const sw_builder *builder, int thread, const char *name, size_t length)
{
    for (int i = 0; i < builder->threads[thread].register_count; i++)
        if (is_named(builder->threads[thread].registers[i].name, name, length))
            return i;
    return SW_NONE;
}

int sw_builder_thread(sw_builder *builder, sw_thread_position position)
{
    int t = next_index(builder, &builder->test.thread_count, SW_MAX_THREADS, "threads");
    sw_thread_storage *storage = &builder->storage[t];
    builder->positions[t] = position;
    builder->threads[t] =
        (sw_thread){ position.agent,     SW_NONE,         SW_NONE, SW_NONE, SW_NONE, storage->code,
                     storage->registers, storage->labels, 0,       0,       0 };
    return t;
}

int sw_builder_location(sw_builder *builder, const char *name, size_t length)
{
    int index = sw_builder_find_location(builder, name, length);
    if (index != SW_NONE)
        return index;
    index = next_index(builder, &builder->test.location_count, SW_MAX_LOCATIONS, "locations");
    builder->locations[index] =
        (sw_location){ .name = checked(builder, sw_arena_string(builder->arena, name, length)),
                       .owner = SW_NONE,
                       .alias_of = SW_NONE,
                       .after = SW_NONE };
    return index;
}

int sw_builder_register(sw_builder *builder, int thread, const char *name, size_t length)
{
    sw_thread *owner = &builder->threads[thread];
    int index = sw_builder_find_register(builder, thread, name, length);
    if (index != SW_NONE)
        return index;
    index = next_index(builder, &owner->register_count, SW_MAX_REGISTERS, "registers in a thread");
    owner->registers[index] =
        (sw_register){ checked(builder, sw_arena_string(builder->arena, name, length)), 0, 32 };
    return index;
}

int sw_builder_label(sw_builder *builder, int thread, const char *name, size_t length)
{
    sw_thread *owner = &builder->threads[thread];
    for (int i = 0; i < owner->label_count; i++)
        if (is_named(owner->labels[i], name, length))
            return i;
    int index = next_index(builder, &owner->label_count, SW_MAX_INSTRUCTIONS, "labels in a thread");
    owner->labels[index] = checked(builder, sw_arena_string(builder->arena, name, length));
    return index;
}

int sw_builder_find_grid(const sw_builder *builder, const char *name, size_t length)
{
    for (int i = 1; i <= builder->test.grid_count; i++)
        if (is_named(builder->grids[i], name, length))
            return i;
    return SW_NONE;
}

int sw_builder_grid(sw_builder *builder, const char *name, size_t length)
{
    int index = sw_builder_find_grid(builder, name, length);
    if (index != SW_NONE)
        return index;
    index = 1 + next_index(builder, &builder->test.grid_count, SW_MAX_THREADS, "grids");
    builder->grids[index] = checked(builder, sw_arena_string(builder->arena, name, length));
    return index;
}

int sw_builder_stream(sw_builder *builder, const char *name, size_t length)
{
    for (int i = 0; i < builder->test.stream_count; i++)
        if (is_named(builder->streams[i].name, name, length))
            return i;
    int index = next_index(builder, &builder->test.stream_count, SW_MAX_STREAMS, "streams");
    builder->streams[index] =
        (sw_stream){ checked(builder, sw_arena_string(builder->arena, name, length)),
                     is_named("legacy", name, length) ? SW_STREAM_LEGACY : SW_STREAM_NON_BLOCKING };
    return index;
}

int sw_builder_event(sw_builder *builder, const char *name, size_t length)
{
    for (int i = 0; i < builder->test.event_count; i++)
        if (is_named(builder->events[i], name, length))
            return i;
    int index = next_index(builder, &builder->test.event_count, SW_MAX_STREAMS, "events");
    builder->events[index] = checked(builder, sw_arena_string(builder->arena, name, length));
    return index;
}

int sw_builder_column(sw_builder *builder, int thread, int index, unsigned element)
{
    for (int c = 0; c < builder->test.column_count; c++)
        if (builder->columns[c].thread == thread && builder->columns[c].index == index &&
            builder->columns[c].element == element)
            return c;
    int c = next_index(builder, &builder->test.column_count, SW_MAX_COLUMNS,
                       "registers and locations in the question");
    const char *name = thread == SW_NONE ? builder->locations[index].name
                                         : sw_arena_format(builder->arena, "P%d:%s", thread,
                                                           builder->threads[thread].registers[index].name);
    if (element)
        name = sw_arena_format(builder->arena, "%s[%u]", name, element);
    builder->columns[c] = (sw_column){ checked(builder, name), thread, index, element };
    return c;
}

sw_instruction *sw_builder_append(sw_builder *builder, int thread, sw_instruction instruction)
{
    sw_thread *owner = &builder->threads[thread];
    int at = next_index(builder, &owner->code_count, SW_MAX_INSTRUCTIONS, "instructions in a thread");
    owner->code[at] = instruction;
    return &owner->code[at];
}

const sw_prop *sw_builder_prop(sw_builder *builder, sw_prop prop)
{
    int at = next_index(builder, &builder->prop_count, SW_MAX_QUESTION,
                        "comparisons and operators in the question");
    if (prop.kind != SW_PROP_COMPARE)
        prop.a.column = prop.b.column = SW_NONE;
    builder->props[at] = sw_arena_copy(builder->arena, &prop, 1, sizeof prop);
    if (!builder->props[at])
        builder->status = sw_fail_nomem(builder->diag);
    return builder->props[at];
}

void sw_builder_number_threads(sw_builder *builder)
{
    sw_thread next = { 0 };
    for (int t = 0; t < builder->test.thread_count; t++) {
        sw_thread *thread = &builder->threads[t];
        if (sw_thread_is_host(thread))
            continue;
        for (int u = 0; u < t; u++) {
            const sw_thread_position *a = &builder->positions[t], *b = &builder->positions[u];
            if (a->gpu != b->gpu)
                continue;
            thread->gpu = builder->threads[u].gpu;
            if (a->agent.grid != b->agent.grid)
                continue;
            if (a->cta == b->cta || (a->cluster != SW_NONE && a->cluster == b->cluster))
                thread->cluster = builder->threads[u].cluster;
            if (a->cta == b->cta)
                thread->cta = builder->threads[u].cta;
            if (a->cta == b->cta && a->warp != SW_NONE && a->warp == b->warp)
                thread->warp = builder->threads[u].warp;
        }
        thread->gpu = thread->gpu == SW_NONE ? next.gpu++ : thread->gpu;
        thread->cluster = thread->cluster == SW_NONE ? next.cluster++ : thread->cluster;
        thread->cta = thread->cta == SW_NONE ? next.cta++ : thread->cta;
        thread->warp = thread->warp == SW_NONE ? next.warp++ : thread->warp;
    }
}

typedef struct {
    int place[SW_MAX_COLUMNS]; /* from 1; 0 until placed */
    int count;
} column_order;

static void place_column(column_order *order, int column)
{
    if (column != SW_NONE && !order->place[column])
        order->place[column] = ++order->count;
}

static void place_columns_of(column_order *order, const sw_prop *prop)
{
    if (!prop)
        return;
    place_column(order, prop->a.column);
    place_column(order, prop->b.column);
    place_columns_of(order, prop->left);
    place_columns_of(order, prop->right);
}

static void renumber(const column_order *order, sw_term *term)
{
    if (term->column != SW_NONE)
        term->column = order->place[term->column] - 1;
}

/* Those of the question, then those of `locations`, then those of the filter alone. */
static sw_status order_columns(sw_builder *builder)
{
    sw_test *test = &builder->test;
    column_order order = { { 0 }, 0 };
    place_columns_of(&order, test->question);
    for (int i = 0; i < test->column_count; i++)
        if (builder->is_listed[i])
            place_column(&order, i);
    test->state_width = order.count;
    place_columns_of(&order, test->filter);

    sw_column *columns = sw_arena_alloc(builder->arena, (size_t)test->column_count, sizeof *columns);
    if (!columns)
        return sw_fail_nomem(builder->diag);
    for (int i = 0; i < test->column_count; i++)
        columns[order.place[i] - 1] = builder->columns[i];
    for (int i = 0; i < builder->prop_count; i++) {
        renumber(&order, &builder->props[i]->a);
        renumber(&order, &builder->props[i]->b);
    }
    test->columns = columns;
    return SW_OK;
}

sw_status sw_builder_finish(sw_builder *builder, const sw_test **out)
{
    SW_TRY(builder->status);
    SW_TRY(order_columns(builder));
    sw_test *test = sw_test_clone(builder->arena, &builder->test);
    if (!test)
        return sw_fail_nomem(builder->diag);
    test->streams =
        sw_arena_copy(builder->arena, test->streams, (size_t)test->stream_count, sizeof(sw_stream));
    test->events = sw_arena_copy(builder->arena, test->events, (size_t)test->event_count, sizeof(char *));
    test->grids = sw_arena_copy(builder->arena, test->grids, (size_t)test->grid_count + 1, sizeof(char *));
    if (!test->streams || !test->events || !test->grids)
        return sw_fail_nomem(builder->diag);
    for (int t = 0; t < test->thread_count; t++) {
        sw_thread *thread = &test->threads[t];
        thread->registers = sw_arena_copy(builder->arena, thread->registers, (size_t)thread->register_count,
                                          sizeof(sw_register));
        thread->labels =
            sw_arena_copy(builder->arena, thread->labels, (size_t)thread->label_count, sizeof(char *));
        if (!thread->registers || !thread->labels)
            return sw_fail_nomem(builder->diag);
    }
    *out = test;
    return SW_OK;
}
