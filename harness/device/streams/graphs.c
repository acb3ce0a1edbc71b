/* A test's tasks as a graph: captured from its own streams and events, or with each edge given explicitly. */

#include "device/streams/engine.h"

static sw_status make_wait(sw_streams *engine, void *stream, void *for_stream, sw_diag *diag)
{
    void *event = engine->gpus[0].forked;
    SW_TRY(SW_DRIVER(engine, "record an event", call,
                     &(sw_driver_call){ .op = SW_OP_EVENT_RECORD, .stream = for_stream, .event = event }));
    return SW_DRIVER(engine, "wait for an event", call,
                     &(sw_driver_call){ .op = SW_OP_EVENT_WAIT, .stream = stream, .event = event });
}

/* Every stream joins the capture before the first task, and leaves it after the last. A capture refuses a
 * wait for an event that it has not recorded, which orders nothing anyway. */
static sw_status capture_streams(sw_streams *engine, void **graph, sw_diag *diag)
{
    const sw_submission *submission = engine->submission;
    void *origin = engine->gpus[0].own_stream;
    bool is_ready;
    SW_TRY(SW_DRIVER(engine, "begin a capture", begin_capture, origin, SW_CAPTURE_RELAXED));
    for (uint32_t left = submission->streams; left; left &= left - 1)
        SW_TRY(make_wait(engine, engine->streams[__builtin_ctz(left)], origin, diag));
    for (int i = submission->first_task; i <= submission->last_task; i++)
        if (submission->calls[i].op != SW_OP_EVENT_WAIT || submission->calls[i].is_matched)
            SW_TRY(sw_streams_call(engine, i, engine->streams[submission->calls[i].stream], &is_ready, diag));
    for (uint32_t left = submission->streams; left; left &= left - 1)
        SW_TRY(make_wait(engine, origin, engine->streams[__builtin_ctz(left)], diag));
    return SW_DRIVER(engine, "end a capture", end_capture, origin, graph);
}

/* A node is a child graph that holds one call, so that every kind of launch and copy is added alike. */
static sw_status add_node(sw_streams *engine, void *graph, void **nodes, int number, sw_diag *diag)
{
    void *stream = engine->gpus[0].own_stream, *child, *after[SW_RUN_CALLS];
    size_t count = 0;
    bool is_ready;
    for (uint32_t left = engine->submission->calls[number].edges; left; left &= left - 1)
        after[count++] = nodes[__builtin_ctz(left)];
    SW_TRY(SW_DRIVER(engine, "begin a capture", begin_capture, stream, SW_CAPTURE_RELAXED));
    SW_TRY(sw_streams_call(engine, number, stream, &is_ready, diag));
    SW_TRY(SW_DRIVER(engine, "end a capture", end_capture, stream, &child));
    sw_status status = SW_DRIVER(engine, "add a node to a graph", add_child, &nodes[number], graph,
                                 count ? after : NULL, count, child);
    engine->driver->destroy_graph(child);
    return status;
}

static sw_status add_nodes(sw_streams *engine, void **graph, sw_diag *diag)
{
    const sw_submission *submission = engine->submission;
    void *nodes[SW_RUN_CALLS];
    SW_TRY(SW_DRIVER(engine, "make a graph", create_graph, graph, 0));
    for (int i = submission->first_task; i <= submission->last_task; i++)
        if (sw_call_does_work(&submission->calls[i]))
            SW_TRY(add_node(engine, *graph, nodes, i, diag));
    return SW_OK;
}

sw_status sw_streams_make_graph(sw_streams *engine, sw_diag *diag)
{
    void *graph = NULL;
    sw_status status = engine->variant == SW_VARIANT_CAPTURED_GRAPH ? capture_streams(engine, &graph, diag)
                                                                    : add_nodes(engine, &graph, diag);
    if (status == SW_OK)
        status = SW_DRIVER(engine, "instantiate a graph", instantiate, &engine->graph, graph, 0);
    if (graph)
        engine->driver->destroy_graph(graph);
    return status;
}
