/* Loaded with LD_PRELOAD, this wraps NVIDIA's driver and drops the kind of call that DROP names. It drops only a test's own
 * calls: the harness's events have timing, and its one waited stream is made without a priority. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static int (*create_event)(void **, unsigned), (*create_stream)(void **, unsigned, int), (*wait_event)(void *, void *, unsigned),
    (*sync_event)(void *), (*sync_stream)(void *), (*add_child)(void **, void *, void *, size_t, void *);
static void *owned[1024];
static size_t owned_count;

static int own(int result, void **made, int is_tests)
{
    if (!result && is_tests)
        owned[owned_count++] = *made;
    return result;
}

static int is_owned(const void *object)
{
    for (size_t i = 0; i < owned_count; i++)
        if (owned[i] == object)
            return 1;
    return 0;
}

static int note_event(void **event, unsigned flags) { return own(create_event(event, flags), event, flags != 0); }
static int note_stream(void **stream, unsigned flags, int priority) { return own(create_stream(stream, flags, priority), stream, 1); }
static int drop_event_wait(void *stream, void *event, unsigned flags) { return is_owned(event) ? 0 : wait_event(stream, event, flags); }
static int drop_event_sync(void *event) { return is_owned(event) ? 0 : sync_event(event); }
static int drop_stream_sync(void *stream) { return is_owned(stream) ? 0 : sync_stream(stream); }
static int drop_edges(void **node, void *graph, void *after, size_t count, void *child) { return add_child(node, graph, NULL, 0, child); }
static int drop(void) { return 0; }

void *dlsym(void *library, const char *name)
{
    static const struct {
        const char *kind, *name;
        void *wrapper, *real;
    } rows[] = {
        { NULL, "cuEventCreate", note_event, &create_event },
        { NULL, "cuStreamCreateWithPriority", note_stream, &create_stream },
        { "event-wait", "cuStreamWaitEvent", drop_event_wait, &wait_event },
        { "stream-wait", "cuStreamWaitValue32_v2", drop, NULL },
        { "event-sync", "cuEventSynchronize", drop_event_sync, &sync_event },
        { "stream-sync", "cuStreamSynchronize", drop_stream_sync, &sync_stream },
        { "device-sync", "cuCtxSynchronize", drop, NULL },
        { "graph-edge", "cuGraphAddChildGraphNode", drop_edges, &add_child },
    };
    void *(*real_dlsym)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    if (library == RTLD_NEXT) /* It means "after the caller", so this must be a tail call: compile with -O2. */
        return real_dlsym(library, name);
    void *real = real_dlsym(library, name);
    for (size_t i = 0; real && i < sizeof rows / sizeof *rows; i++) {
        if (strcmp(rows[i].name, name) != 0 || (rows[i].kind && strcmp(rows[i].kind, getenv("DROP")) != 0))
            continue;
        if (rows[i].real)
            memcpy(rows[i].real, &real, sizeof real);
        return rows[i].wrapper;
    }
    return real;
}
