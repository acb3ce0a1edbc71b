/* The driver's edges. Each test has two tasks that use the location x, and one way of ordering them that the
 * driver guarantees. Its target is the state in which the second did not follow the first. */

#include "suite/generator.h"

#include <string.h>

enum { FIRST_LINE = 5 }; /* of the code, when the test is printed */

typedef enum { KERNEL, COPY, HOST_COPY, MEMSET, CALLBACK, HOST, ACTORS } actor;

static const struct {
    const char *name, *noun;
} actors[ACTORS] = {
    { "kernel", "a kernel" }, { "copy", "a copy" },         { "hostcopy", "a copy between host and device" },
    { "memset", "a memset" }, { "callback", "a callback" }, { "host", "the host" },
};

typedef struct {
    sw_op op;
    const char *stream, *event;
} edge_call;

typedef enum {
    STREAM,
    EVENT,
    STREAM_VALUE,
    LEGACY,
    TO_LEGACY,
    FROM_LEGACY,
    THROUGH_LEGACY,
    EVENT_CHAIN,
    EVENT_REUSED,
    STREAM_SYNC,
    EVENT_SYNC,
    DEVICE_SYNC,
    STREAM_QUERY,
    EVENT_QUERY,
    EDGES
} edge_kind;

#define RECORD(event, stream)             \
    {                                     \
        SW_OP_EVENT_RECORD, stream, event \
    }
#define WAIT(event, stream)             \
    {                                   \
        SW_OP_EVENT_WAIT, stream, event \
    }

/* Streams whose names start with b are blocking ones. */
static const struct {
    const char *name, *how, *first_stream, *second_stream;
    edge_call calls[4];
} edges[EDGES] = {
    { "stream", "in one stream", "s0", "s0", { { 0 } } },
    { "event", "across an event", "s0", "s1", { RECORD("e", "s0"), WAIT("e", "s1") } },
    { "value",
      "across a stream's write and wait",
      "s0",
      "s1",
      { { SW_OP_STREAM_WRITE, "s0", NULL }, { SW_OP_STREAM_WAIT, "s1", NULL } } },
    { "legacy", "in the legacy stream", "legacy", "legacy", { { 0 } } },
    { "tolegacy", "from a blocking stream to the legacy one", "b0", "legacy", { { 0 } } },
    { "fromlegacy", "from the legacy stream to a blocking one", "legacy", "b0", { { 0 } } },
    { "vialegacy",
      "between blocking streams, through the legacy one",
      "b0",
      "b1",
      { RECORD("e", "legacy") } },
    { "eventchain",
      "across two events and an idle stream",
      "s0",
      "s1",
      { RECORD("e", "s0"), WAIT("e", "s2"), RECORD("g", "s2"), WAIT("g", "s1") } },
    { "eventreused",
      "across an event that is then recorded again",
      "s0",
      "s1",
      { RECORD("e", "s0"), WAIT("e", "s1"), RECORD("e", "s2") } },
    { "streamsync",
      "once the host has waited for the stream",
      "s0",
      "s1",
      { { SW_OP_STREAM_SYNC, "s0", NULL } } },
    { "eventsync",
      "once the host has waited for an event",
      "s0",
      "s1",
      { RECORD("e", "s0"), { SW_OP_EVENT_SYNC, NULL, "e" } } },
    { "devicesync",
      "once the host has waited for the device",
      "s0",
      "s1",
      { { SW_OP_DEVICE_SYNC, NULL, NULL } } },
    { "streamquery",
      "once a query of the stream succeeds",
      "s0",
      "s1",
      { { SW_OP_STREAM_QUERY, "s0", NULL } } },
    { "eventquery",
      "once a query of an event succeeds",
      "s0",
      "s1",
      { RECORD("e", "s0"), { SW_OP_EVENT_QUERY, NULL, "e" } } },
};

typedef enum { READ_AFTER_WRITE, WRITE_AFTER_READ, WRITE_AFTER_WRITE } dependence;

#define BIT(number) (1U << (number))
enum {
    ALL_EDGES = BIT(EDGES) - 1,
    HOST_WAITS = ALL_EDGES & ~(BIT(STREAM_SYNC) - 1),
    USUAL = BIT(STREAM) | BIT(EVENT),
    COPIES = BIT(COPY) | BIT(HOST_COPY),
};

/* Each row is every combination of its sets. */
static const struct {
    dependence kind;
    sw_place place;
    unsigned firsts, seconds, edges;
} plans[] = {
    { READ_AFTER_WRITE, SW_PLACE_GLOBAL, BIT(KERNEL) | BIT(HOST_COPY) | BIT(MEMSET),
      BIT(KERNEL) | BIT(HOST_COPY), ALL_EDGES },
    { READ_AFTER_WRITE, SW_PLACE_GLOBAL, BIT(KERNEL) | COPIES, BIT(KERNEL) | COPIES,
      USUAL | BIT(STREAM_VALUE) },
    { READ_AFTER_WRITE, SW_PLACE_MAPPED, BIT(KERNEL) | BIT(COPY) | BIT(MEMSET) | BIT(CALLBACK), BIT(HOST),
      HOST_WAITS },
    { READ_AFTER_WRITE, SW_PLACE_MAPPED, BIT(KERNEL) | BIT(COPY) | BIT(CALLBACK),
      BIT(KERNEL) | BIT(COPY) | BIT(CALLBACK), USUAL },
    { READ_AFTER_WRITE, SW_PLACE_MANAGED, BIT(KERNEL) | BIT(MEMSET), BIT(KERNEL) | BIT(COPY), USUAL },
    { READ_AFTER_WRITE, SW_PLACE_MANAGED, BIT(KERNEL), BIT(HOST),
      BIT(STREAM_SYNC) | BIT(EVENT_SYNC) | BIT(DEVICE_SYNC) },
    { WRITE_AFTER_READ, SW_PLACE_GLOBAL, BIT(KERNEL) | BIT(HOST_COPY),
      BIT(KERNEL) | BIT(HOST_COPY) | BIT(MEMSET), USUAL | BIT(STREAM_VALUE) },
    { WRITE_AFTER_READ, SW_PLACE_MAPPED, BIT(KERNEL) | BIT(COPY), BIT(HOST),
      BIT(STREAM_SYNC) | BIT(EVENT_SYNC) | BIT(EVENT_QUERY) },
    { WRITE_AFTER_WRITE, SW_PLACE_GLOBAL, BIT(KERNEL) | BIT(HOST_COPY) | BIT(MEMSET),
      BIT(KERNEL) | BIT(MEMSET), USUAL },
};

typedef struct {
    dependence kind;
    sw_place place;
    actor first, second;
    edge_kind edge;
} driver_test;

/* The test being built. */
typedef struct {
    sw_builder *builder;
    int host, column;
} driver_draft;

static int location(const driver_draft *d, const char *name, sw_place place, sw_value initial)
{
    int index = sw_builder_location(d->builder, name, strlen(name));
    d->builder->locations[index].place = place;
    d->builder->locations[index].initial = initial;
    d->builder->locations[index].is_declared = true;
    return index;
}

static sw_instruction *append(const driver_draft *d, int t, sw_op op)
{
    sw_instruction *instruction = sw_builder_append(d->builder, t, sw_instruction_make(op));
    instruction->line = FIRST_LINE - 1 + (unsigned)d->builder->threads[t].code_count;
    return instruction;
}

static sw_instruction *call(const driver_draft *d, sw_op op, const char *stream, const char *event)
{
    sw_instruction *made = append(d, d->host, op);
    if (stream)
        made->stream = sw_builder_stream(d->builder, stream, strlen(stream));
    if (stream && *stream == 'b')
        d->builder->streams[made->stream].kind = SW_STREAM_BLOCKING;
    if (event)
        made->event = sw_builder_event(d->builder, event, strlen(event));
    return made;
}

static void put_edge_call(const driver_draft *d, const edge_call *wanted)
{
    bool polls = *sw_ops[wanted->op].operands == 'r';
    int label = polls ? sw_builder_label(d->builder, d->host, "POLL", 4) : SW_NONE;
    if (polls)
        append(d, d->host, SW_OP_LABEL)->label = label;
    sw_instruction *made = call(d, wanted->op, wanted->stream, wanted->event);
    if (made->order != SW_ORDER_WEAK) {
        made->address.base = location(d, "flag", SW_PLACE_GLOBAL, 0);
        made->a.constant = 1;
    }
    if (!polls)
        return;
    made->result = sw_builder_register(d->builder, d->host, "r1", 2);
    sw_instruction *branch = append(d, d->host, SW_OP_BRANCH);
    branch->compare = SW_CMP_EQ;
    branch->a.reg = made->result;
    branch->label = label;
}

/* The thread of a kernel or callback; else SW_NONE. */
static int add_thread(sw_builder *builder, actor who, const char *name)
{
    if (who != KERNEL && who != CALLBACK)
        return SW_NONE;
    sw_agent agent = { who == KERNEL ? SW_AGENT_GRID : SW_AGENT_HOST, sw_builder_grid(builder, name, 1) };
    sw_value place = who == KERNEL ? 0 : SW_NONE;
    return sw_builder_thread(builder, (sw_thread_position){ agent, SW_NONE, place, SW_NONE, place });
}

/* Write `value` to x; or if that is 0, read x into d->column. */
static void put_task(driver_draft *d, actor who, int t, const char *stream, sw_value value)
{
    const int x = 0;
    if (who == COPY || who == HOST_COPY) {
        const char *name = !value ? "result" : value == 1 ? "one" : "two";
        int other = location(d, name, who == COPY ? SW_PLACE_GLOBAL : SW_PLACE_MAPPED, value);
        sw_instruction *copy = call(d, SW_OP_MEMCPY, stream, NULL);
        copy->address.base = value ? x : other;
        copy->source.base = value ? other : x;
        d->column = value ? d->column : sw_builder_column(d->builder, SW_NONE, other, 0);
        return;
    }
    if (t != SW_NONE)
        call(d, SW_OP_LAUNCH, stream, NULL)->grid = d->builder->threads[t].agent.grid;
    t = t == SW_NONE ? d->host : t;
    sw_instruction *access =
        who == MEMSET ? call(d, SW_OP_MEMSET, stream, NULL) : append(d, t, value ? SW_OP_STORE : SW_OP_LOAD);
    access->address.base = x;
    access->a.constant = value;
    if (!value) {
        access->result = sw_builder_register(d->builder, t, "r0", 2);
        d->column = sw_builder_column(d->builder, t, access->result, 0);
    }
}

static void name_test(sw_builder *builder, const driver_test *test)
{
    static const char *const shapes[] = { "raw", "war", "waw" };
    builder->test.name =
        sw_arena_format(builder->arena, "%s-%s-%s-%s-%s", shapes[test->kind], actors[test->first].name,
                        actors[test->second].name, sw_place_name(test->place), edges[test->edge].name);
    builder->test.description =
        sw_arena_format(builder->arena, "A %s by %s, then a %s by %s, in %s memory, %s.",
                        test->kind == WRITE_AFTER_READ ? "read" : "write", actors[test->first].noun,
                        test->kind == READ_AFTER_WRITE ? "read" : "write", actors[test->second].noun,
                        sw_place_name(test->place), edges[test->edge].how);
    if (!builder->test.name || !builder->test.description)
        builder->status = sw_fail_nomem(builder->diag);
}

static sw_status generate(sw_generator *generator, const driver_test *test)
{
    sw_builder *builder = &generator->builder;
    sw_builder_start(builder, generator->sink->arena, generator->sink->diag);
    name_test(builder, test);
    int first = add_thread(builder, test->first, "a"), second = add_thread(builder, test->second, "b");
    driver_draft d = { builder,
                       sw_builder_thread(
                           builder,
                           (sw_thread_position){ { SW_AGENT_HOST, 0 }, SW_NONE, SW_NONE, SW_NONE, SW_NONE }),
                       SW_NONE };
    sw_builder_number_threads(builder);
    int x = location(&d, "x", test->place, 0);

    put_task(&d, test->first, first, edges[test->edge].first_stream, test->kind == WRITE_AFTER_READ ? 0 : 1);
    for (size_t i = 0; i < SW_COUNT(edges[0].calls) && edges[test->edge].calls[i].op; i++)
        put_edge_call(&d, &edges[test->edge].calls[i]);
    put_task(&d, test->second, second, edges[test->edge].second_stream,
             test->kind == READ_AFTER_WRITE ? 0 : 2);
    SW_TRY(sw_builder_settle(builder));

    static const sw_value targets[] = {
        [READ_AFTER_WRITE] = 0, [WRITE_AFTER_READ] = 2, [WRITE_AFTER_WRITE] = 1
    };
    int column = d.column == SW_NONE ? sw_builder_column(builder, SW_NONE, x, 0) : d.column;
    builder->test.question = sw_builder_prop(
        builder,
        (sw_prop){ .compare = SW_CMP_EQ, .a = { column, 0 }, .b = { SW_NONE, targets[test->kind] } });
    const sw_test *made;
    SW_TRY(sw_builder_finish(builder, &made));
    return generator->sink->take(generator->sink->context, made, generator->family);
}

sw_status sw_generate_driver(sw_generator *generator)
{
    generator->family = "driver";
    for (size_t p = 0; p < SW_COUNT(plans); p++) {
        for (unsigned i = 0; i < ACTORS * ACTORS * EDGES; i++) {
            driver_test test = { plans[p].kind, plans[p].place, i / EDGES / ACTORS, i / EDGES % ACTORS,
                                 i % EDGES };
            /* The driver may run callbacks one at a time, so no control of two could show. */
            if (plans[p].firsts & BIT(test.first) && plans[p].seconds & BIT(test.second) &&
                plans[p].edges & BIT(test.edge) && (test.first != CALLBACK || test.second != CALLBACK))
                SW_TRY(generate(generator, &test));
        }
    }
    return SW_OK;
}
