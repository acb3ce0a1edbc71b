#include "device/host_threads.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

sw_status sw_host_code_open(const sw_text *image, sw_host_code *out, sw_diag *diag)
{
    /* The descriptor stays open: the loader knows a library by its path, which must not come round again. */
    int fd = memfd_create("scopewise-test", MFD_CLOEXEC);
    if (fd < 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot load host code: %s", strerror(errno));
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    bool written = write(fd, image->data, image->size) == (ssize_t)image->size;
    void *library = written ? dlopen(path, RTLD_NOW) : NULL;
    if (library) {
        *out = (sw_host_code){ library, fd };
        return SW_OK;
    }
    sw_diag_set(diag, "cannot load host code: %s", written ? dlerror() : strerror(errno));
    close(fd);
    return SW_ERR_SYSTEM;
}

sw_status sw_host_code_find(const sw_host_code *code, const char *name, void *slot, sw_diag *diag)
{
    void *function = dlsym(code->library, name);
    memcpy(slot, &function, sizeof function);
    return function ? SW_OK : sw_fail(diag, SW_ERR_SYSTEM, "cannot load host code: %s", dlerror());
}

void sw_host_code_close(sw_host_code *code)
{
    if (code->library) {
        dlclose(code->library);
        close(code->fd);
    }
    *code = (sw_host_code){ 0 };
}

uint32_t sw_host_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
}

void sw_on_each_processor(size_t most, void *(*work)(void *context), void *context)
{
    pthread_t others[63];
    size_t started = 0, processors = sw_host_processors();
    while (started < SW_COUNT(others) && started + 1 < processors && started + 1 < most &&
           pthread_create(&others[started], NULL, work, context) == 0)
        started++;
    work(context);
    while (started)
        pthread_join(others[--started], NULL);
}

typedef struct {
    void (*run)(const sw_launch *launch, sw_u32 role, sw_u32 thread, sw_u32 threads);
    const sw_plan *plan;
    uint32_t size;
    atomic_uint arrived, playing;
    atomic_bool abandoned;
} thread_group;

typedef struct {
    thread_group *group;
    pthread_t thread;
    uint32_t role, index; /* SW_NO_ROLE makes noise */
} member;

static bool wait_for_all(thread_group *all)
{
    for (unsigned poll = 1; atomic_load(&all->arrived) < all->size; poll++) {
        if (atomic_load(&all->abandoned))
            return false;
        if (poll % 4096 == 0)
            sched_yield();
    }
    return true;
}

static void *serve(void *argument)
{
    member *self = argument;
    thread_group *all = self->group;
    atomic_fetch_add(&all->arrived, 1);
    if (!wait_for_all(all))
        return NULL;
    if (self->role != SW_NO_ROLE) {
        all->run(&all->plan->launch, self->role, self->index, all->plan->host_threads);
        atomic_fetch_sub(&all->playing, 1);
        return NULL;
    }
    for (uint32_t i = self->index; atomic_load_explicit(&all->playing, memory_order_relaxed); i++)
        sw_atomic_store_u32(sw_host_pointer(sw_strided_address(&all->plan->host_noise_at, i)), i, SW_RELAXED,
                            SW_SYSTEM);
    return NULL;
}

/* Threads left to the scheduler often start on one processor and take turns, which shows nothing. */
static int start_pinned(member *self, uint32_t number)
{
    cpu_set_t allowed, chosen;
    CPU_ZERO(&chosen);
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return pthread_create(&self->thread, NULL, serve, self);
    uint32_t skip = number % (uint32_t)CPU_COUNT(&allowed);
    for (size_t cpu = 0; cpu < CPU_SETSIZE && !CPU_COUNT(&chosen); cpu++)
        if (CPU_ISSET(cpu, &allowed) && skip-- == 0)
            CPU_SET(cpu, &chosen);
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    pthread_attr_setaffinity_np(&attributes, sizeof chosen, &chosen);
    error = pthread_create(&self->thread, &attributes, serve, self);
    pthread_attr_destroy(&attributes);
    return error;
}

static void assign_roles(thread_group *all, const sw_layout *layout, member *members)
{
    for (uint32_t index = 0; index < all->plan->host_threads; index++)
        for (uint32_t role = 0; role < layout->role_count; role++)
            if (layout->roles[role].is_host)
                *members++ = (member){ .group = all, .role = role, .index = index };
    for (uint32_t i = 0; i < all->plan->noise_threads; i++)
        *members++ = (member){ .group = all, .role = SW_NO_ROLE, .index = i << 12 };
}

sw_status sw_host_threads_run(const sw_host_code *code, const sw_layout *layout, const sw_plan *plan,
                              sw_status (*alongside)(void *context, sw_diag *diag), void *context,
                              sw_diag *diag)
{
    uint32_t players = layout->host_roles * plan->host_threads;
    thread_group all = { NULL, plan, players + plan->noise_threads, 0, players, false };
    SW_TRY(sw_host_code_find(code, "sw_run", &all.run, diag));
    member *members = calloc(all.size, sizeof *members);
    if (!members)
        return sw_fail_nomem(diag);
    assign_roles(&all, layout, members);

    /* Starting after this thread's own processor leaves that one for last. */
    uint32_t started = 0, first = (uint32_t)sched_getcpu() + 1;
    int error = 0;
    while (started < all.size && !(error = start_pinned(&members[started], first + started)))
        started++;
    atomic_store(&all.abandoned, error != 0);
    sw_status status =
        error ? sw_fail(diag, SW_ERR_SYSTEM, "cannot start a thread: %s", strerror(error)) : SW_OK;
    if (alongside && wait_for_all(&all))
        status = alongside(context, diag);
    for (uint32_t i = 0; i < started; i++)
        pthread_join(members[i].thread, NULL);
    free(members);
    return status;
}
