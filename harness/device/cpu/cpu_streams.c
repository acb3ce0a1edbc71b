/* Streams, events and graphs on host threads. Each task is a thread that waits for the tasks before it, and
 * for no others, so a missing edge shows as it would on a device. */

#include "device/streams/stream_driver.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { FAILED = 1, MOST_PREREQUISITES = 2 + 2 * SW_MAX_STREAMS, OBJECTS = 512, NO_NODE = -1 };

/* A task that is submitted, or a node of a graph. Both are named by number. */
typedef struct {
    sw_driver_call call; /* an event's record does nothing */
    long after[MOST_PREREQUISITES];
    size_t after_count;
} cpu_task;

typedef struct {
    cpu_task *nodes;
    long count;
} cpu_graph;

/* A stream or an event: the last task in it. During a capture, that is a node of `graph`. */
typedef struct {
    long last, before_last;
    cpu_graph *graph;
    long last_node;
    bool is_blocking;
} cpu_marker;

/* Only one thread calls the driver. Tasks are numbered from 1, and fewer than a ring of them are unfinished.
 */
enum { RING = 1 << 14 };
static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    long submitted, unfinished[RING], pending;
    cpu_marker objects[OBJECTS], legacy;
    size_t object_count;
} cpu = { .lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER };

/* With the lock held. A number below 0 stands for all tasks. */
static bool is_pending(long task)
{
    return task < 0 ? cpu.pending > 0 : task && cpu.unfinished[task % RING] == task;
}

static unsigned await(long task, bool only_ask)
{
    pthread_mutex_lock(&cpu.lock);
    while (!only_ask && is_pending(task))
        pthread_cond_wait(&cpu.ended, &cpu.lock);
    unsigned result = is_pending(task) ? SW_DRIVER_NOT_READY : 0;
    pthread_mutex_unlock(&cpu.lock);
    if (result)
        sched_yield(); /* the task may need this processor */
    return result;
}

static void perform(const sw_driver_call *call)
{
    char *to = sw_host_pointer(call->to);
    _Atomic uint32_t *word = sw_host_pointer(call->to);
    if (call->function)
        call->function->run(call->function->context);
    else if (call->op == SW_OP_MEMCPY)
        memcpy(to, sw_host_pointer(call->from), call->bytes);
    else if (call->op == SW_OP_STREAM_WRITE)
        atomic_store_explicit(word, call->value, memory_order_release);
    for (size_t at = 0; call->op == SW_OP_MEMSET && at < call->bytes; at += call->element_bytes)
        memcpy(to + at, &call->value, call->element_bytes);
    while (call->op == SW_OP_STREAM_WAIT &&
           (int32_t)(atomic_load_explicit(word, memory_order_acquire) - call->value) < 0)
        sched_yield();
}

typedef struct {
    cpu_task task;
    long number;
} running_task;

static void *run_task(void *argument)
{
    running_task self = *(running_task *)argument;
    free(argument);
    for (size_t i = 0; i < self.task.after_count; i++)
        await(self.task.after[i], false);
    perform(&self.task.call);
    pthread_mutex_lock(&cpu.lock);
    cpu.unfinished[self.number % RING] = 0;
    cpu.pending--;
    pthread_cond_broadcast(&cpu.ended);
    pthread_mutex_unlock(&cpu.lock);
    return NULL;
}

/* Gives its number, or NO_NODE. */
static long start(const cpu_task *task)
{
    running_task *running = malloc(sizeof *running);
    pthread_t thread;
    if (!running)
        return NO_NODE;
    long number = ++cpu.submitted;
    *running = (running_task){ *task, number };
    pthread_mutex_lock(&cpu.lock);
    bool started = pthread_create(&thread, NULL, run_task, running) == 0;
    cpu.unfinished[number % RING] = started ? number : 0;
    cpu.pending += started;
    pthread_mutex_unlock(&cpu.lock);
    if (started)
        pthread_detach(thread);
    else
        free(running);
    return started ? number : NO_NODE;
}

static long add_node(cpu_graph *graph, const cpu_task *task)
{
    cpu_task *nodes = realloc(graph->nodes, (size_t)(graph->count + 1) * sizeof *nodes);
    if (!nodes)
        return NO_NODE;
    graph->nodes = nodes;
    nodes[graph->count] = *task;
    return ++graph->count;
}

static void follow(cpu_task *task, long other)
{
    if (other)
        task->after[task->after_count++] = other;
}

static const cpu_task nothing = { .call.op = SW_OP_EVENT_RECORD };

static void follow_implicitly(cpu_task *task, const cpu_marker *stream)
{
    if (stream->is_blocking)
        follow(task, cpu.legacy.last);
    for (size_t i = 0; stream == &cpu.legacy && i < cpu.object_count; i++)
        if (cpu.objects[i].is_blocking)
            follow(task, cpu.objects[i].last);
}

static unsigned capture(const sw_driver_call *call, cpu_marker *stream, cpu_marker *event)
{
    cpu_task task = { .call = *call };
    if (!stream->graph)
        *stream = (cpu_marker){ stream->last, stream->before_last, event->graph, 0, stream->is_blocking };
    follow(&task, stream->last_node);
    follow(&task, call->op == SW_OP_EVENT_WAIT ? event->last_node : 0);
    stream->last_node = add_node(stream->graph, &task);
    if (call->op == SW_OP_EVENT_RECORD)
        *event = (cpu_marker){ .graph = stream->graph, .last_node = stream->last_node };
    return stream->last_node == NO_NODE ? FAILED : 0;
}

/* A programmatic launch follows what the task before it did, and a task with nothing to do then joins the
 * two. */
static unsigned enqueue(const sw_driver_call *call, cpu_marker *stream, cpu_marker *event)
{
    bool overlaps = call->flags & SW_FLAG_PROGRAMMATIC && stream->before_last != NO_NODE;
    cpu_task task = { .call = *call }, join = nothing;
    follow(&task, overlaps ? stream->before_last : stream->last);
    follow(&task, call->op == SW_OP_EVENT_WAIT ? event->last : 0);
    follow_implicitly(&task, stream);
    follow(&join, stream->last);
    stream->before_last =
        call->function && task.after_count <= 1 ? (task.after_count ? task.after[0] : 0) : NO_NODE;
    stream->last = start(&task);
    if (overlaps && stream->last != NO_NODE) {
        follow(&join, stream->last);
        stream->last = start(&join);
    }
    if (call->op == SW_OP_EVENT_RECORD)
        *event = (cpu_marker){ .last = stream->last };
    return stream->last == NO_NODE ? FAILED : 0;
}

static unsigned cpu_call(const sw_driver_call *call)
{
    cpu_marker *stream = call->stream, *event = call->event;
    if (call->op == SW_OP_DEVICE_SYNC)
        return await(-1, false);
    if (!sw_op_is(call->op, SW_ENQUEUES))
        return await(event ? event->last : stream->last,
                     call->op == SW_OP_EVENT_QUERY || call->op == SW_OP_STREAM_QUERY);
    bool is_captured = stream->graph || (call->op == SW_OP_EVENT_WAIT && event->graph);
    return is_captured ? capture(call, stream, event) : enqueue(call, stream, event);
}

static unsigned create_event(void **out, unsigned flags)
{
    (void)flags;
    if (cpu.object_count == OBJECTS)
        return FAILED;
    *out = &cpu.objects[cpu.object_count++];
    return 0;
}

static unsigned create_stream(void **out, unsigned flags, int priority)
{
    (void)priority;
    unsigned result = create_event(out, 0);
    if (!result)
        *(cpu_marker *)*out = (cpu_marker){ .is_blocking = !(flags & SW_STREAM_FLAG_NON_BLOCKING) };
    return result;
}

static unsigned create_graph(void **graph, unsigned flags)
{
    (void)flags;
    *graph = calloc(1, sizeof(cpu_graph));
    return *graph ? 0 : FAILED;
}

static unsigned destroy_graph(void *graph)
{
    free(((cpu_graph *)graph)->nodes);
    free(graph);
    return 0;
}

static unsigned begin_capture(void *handle, int mode)
{
    (void)mode;
    cpu_marker *stream = handle;
    stream->last_node = 0;
    return create_graph((void **)&stream->graph, 0);
}

static unsigned end_capture(void *stream, void **graph)
{
    *graph = ((cpu_marker *)stream)->graph;
    for (size_t i = 0; i < cpu.object_count; i++)
        cpu.objects[i].graph = NULL;
    return 0;
}

/* Copy the child's nodes in, after those others. The node that is given back is its last, as a capture of one
 * stream ends in one. A node's handle is its number. */
static unsigned add_child(void **node, void *graph, void *const *after, size_t count, void *child)
{
    cpu_graph *into = graph;
    const cpu_graph *from = child;
    long base = into->count, last = 0;
    for (long i = 0; i < from->count && last != NO_NODE; i++) {
        cpu_task task = from->nodes[i];
        for (size_t k = 0; k < task.after_count; k++)
            task.after[k] += base;
        for (size_t k = 0; k < count && !from->nodes[i].after_count; k++)
            follow(&task, (long)(uintptr_t)after[k]);
        last = add_node(into, &task);
    }
    *node = sw_host_pointer((uint64_t)last);
    return last == NO_NODE ? FAILED : 0;
}

static unsigned instantiate(void **executable, void *graph, unsigned long long flags)
{
    void *node;
    (void)flags;
    return create_graph(executable, 0) ? FAILED : add_child(&node, *executable, NULL, 0, graph);
}

/* Each node is a task. A chain of tasks with nothing to do makes the stream follow them all. */
static unsigned launch_graph(void *executable, void *handle)
{
    const cpu_graph *graph = executable;
    cpu_marker *stream = handle;
    long base = cpu.submitted;
    for (long i = 0; i < graph->count; i++) {
        cpu_task task = graph->nodes[i];
        for (size_t k = 0; k < task.after_count; k++)
            task.after[k] += base;
        follow(&task, stream->last);
        if (start(&task) == NO_NODE)
            return FAILED;
    }
    stream->before_last = NO_NODE;
    for (long i = 0; i < graph->count && stream->last != NO_NODE;) {
        cpu_task join = nothing;
        follow(&join, stream->last);
        while (i < graph->count && join.after_count < MOST_PREREQUISITES)
            follow(&join, base + ++i);
        stream->last = start(&join);
    }
    return stream->last == NO_NODE ? FAILED : 0;
}

static sw_status cpu_open(const sw_device_info *info, sw_diag *diag)
{
    (void)info;
    (void)diag;
    memset(cpu.objects, 0, sizeof cpu.objects);
    cpu.object_count = 0;
    return SW_OK;
}

static sw_status check(unsigned result, const char *action, sw_diag *diag)
{
    return result ? sw_fail(diag, SW_ERR_SYSTEM, "the host has no thread or memory left for: %s", action)
                  : SW_OK;
}

/* Both GPUs are the host. */
static unsigned cpu_select(unsigned gpu)
{
    (void)gpu;
    return 0;
}

sw_stream_driver sw_cpu_streams = {
    .open = cpu_open,
    .check = check,
    .select = cpu_select,
    .call = cpu_call,
    .legacy_stream = &cpu.legacy,
    .create_stream = create_stream,
    .create_event = create_event,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .create_graph = create_graph,
    .add_child = add_child,
    .destroy_graph = destroy_graph,
    .instantiate = instantiate,
    .launch_graph = launch_graph,
    .destroy_executable = destroy_graph,
};
