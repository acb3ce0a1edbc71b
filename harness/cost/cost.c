#include "cost/cost.h"

#include "cost/catalog.h"
#include "device/host_threads.h"
#include "device/worker/worker_client.h"

#include <fnmatch.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/utsname.h>

enum { REPEATS = 3, STEPS = 512, SLOW_STEPS = 128, CPU_STEPS = 100000 };

/* One operation's kernels. */
typedef struct {
    sw_cost_cell cells[SW_COST_MAX_CELLS];
    size_t count;
    sw_text image;
    sw_status status;
    sw_diag diag;
} unit;

typedef struct {
    sw_gpu *gpu;
    sw_device_info info;
    sw_compiler compiler;
    unit *units;
    size_t unit_count;
    atomic_size_t next_unit;
    sw_buffer memory, mapped, out;
    json_t *costs;
} session;

static void *compile_units(void *context)
{
    session *s = context;
    sw_worker_client worker = { 0 };
    sw_compiler compiler = s->compiler;
    sw_worker_take_compiler(&worker, &compiler);
    for (size_t i; (i = atomic_fetch_add(&s->next_unit, 1)) < s->unit_count;) {
        unit *u = &s->units[i];
        sw_text source = { 0 };
        sw_cost_source(u->cells, u->count, &source);
        u->status =
            source.failed ? sw_fail_nomem(&u->diag) : sw_compile(&compiler, source.data, &u->image, &u->diag);
        sw_text_close(&source);
    }
    sw_worker_stop(&worker);
    return NULL;
}

static sw_status compile_all(session *s, sw_diag *diag)
{
    SW_TRY(sw_compiler_open_for(&s->compiler, &s->info, false, diag));
    sw_on_each_processor(s->unit_count, compile_units, s);
    for (const unit *u = s->units; u < s->units + s->unit_count; u++) {
        if (u->status != SW_OK) {
            *diag = u->diag;
            return u->status;
        }
    }
    return SW_OK;
}

/* Nanoseconds a step, to one decimal. */
static double median(const uint64_t times[REPEATS], uint32_t steps)
{
    double a = (double)times[0], b = (double)times[1], c = (double)times[2];
    return round(10 * fmax(fmin(a, b), fmin(fmax(a, b), c)) / steps) / 10;
}

static sw_status record(session *s, const sw_cost_cell *cell, double alone, double busy, sw_diag *diag)
{
    json_t *row = json_pack("{ss ss? ss ss sf so}", "operation", cell->operation->name, "order", cell->order,
                            "scope", cell->site->scope, "placement", cell->site->placement, "ns", alone,
                            "busy_ns", busy < 0 ? json_null() : json_real(busy));
    return json_array_append_new(s->costs, row) == 0 ? SW_OK : sw_fail_nomem(diag);
}

static sw_status time_on_gpu(session *s, void *kernel, const sw_cost_site *site, bool busy, double *ns,
                             sw_diag *diag)
{
    unsigned cluster = site->clustered ? 2 : 1;
    sw_grid grid = { busy ? s->info.sms / cluster * cluster : cluster, busy ? SW_COST_BUSY_THREADS : 1,
                     cluster, 0 };
    uint32_t steps = busy || site->mapped ? SLOW_STEPS : STEPS, zero = 0;
    void *arguments[] = { site->mapped ? &s->mapped.address : &s->memory.address, &s->out.address, &steps,
                          &zero };
    uint64_t times[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        uint64_t out[2] = { 0 };
        SW_TRY(sw_gpu_upload(s->gpu, s->out.address, out, sizeof out, diag));
        SW_TRY(sw_gpu_launch(s->gpu, kernel, grid, arguments, diag));
        SW_TRY(sw_gpu_download(s->gpu, out, s->out.address, sizeof out, diag));
        SW_TRY(sw_gpu_wait(s->gpu, diag));
        if (out[1] & 1) /* the bit in which sw_grid_barrier notes a time-out */
            return sw_fail(diag, SW_ERR_SYSTEM,
                           "a block for each multiprocessor did not run at once: is the GPU shared?");
        times[i] = out[0];
    }
    *ns = median(times, steps);
    return SW_OK;
}

static sw_status measure_on_gpu(session *s, const unit *u, sw_diag *diag)
{
    void *module, *kernel;
    SW_TRY(sw_gpu_load(s->gpu, u->image.data, &module, diag)); /* closing the GPU unloads it */
    for (const sw_cost_cell *cell = u->cells; cell < u->cells + u->count; cell++) {
        double alone, busy = -1;
        SW_TRY(sw_gpu_find(s->gpu, module, cell->kernel, &kernel, diag));
        SW_TRY(time_on_gpu(s, kernel, cell->site, false, &alone, diag));
        if (!cell->site->mapped)
            SW_TRY(time_on_gpu(s, kernel, cell->site, true, &busy, diag));
        SW_TRY(record(s, cell, alone, busy, diag));
    }
    return SW_OK;
}

static sw_status time_on_cpu(session *s, const sw_host_code *code, const sw_cost_cell *cell, sw_diag *diag)
{
    void (*kernel)(void *memory, uint64_t *out, uint32_t steps, uint32_t zero);
    SW_TRY(sw_host_code_find(code, cell->kernel, &kernel, diag));
    uint64_t slot[SW_COST_SLOT_BYTES / 8], times[REPEATS];
    for (size_t i = 0; i < REPEATS; i++)
        kernel(slot, &times[i], CPU_STEPS, 0);
    return record(s, cell, median(times, CPU_STEPS), -1, diag);
}

static sw_status measure_on_cpu(session *s, const unit *u, sw_diag *diag)
{
    sw_host_code code = { 0 };
    sw_status status = sw_host_code_open(&u->image, &code, diag);
    for (size_t i = 0; i < u->count && status == SW_OK; i++)
        status = time_on_cpu(s, &code, &u->cells[i], diag);
    sw_host_code_close(&code);
    return status;
}

static sw_status choose(session *s, const char *filter, sw_diag *diag)
{
    for (size_t i = 0; i < sw_cost_operation_count; i++) {
        unit *u = &s->units[s->unit_count];
        u->count = fnmatch(filter, sw_cost_operations[i].name, 0) == 0
                       ? sw_cost_cells(&sw_cost_operations[i], &s->info, u->cells)
                       : 0;
        s->unit_count += u->count > 0;
    }
    if (s->unit_count == 0)
        return sw_fail(diag, SW_ERR_INPUT, "no operation that this device has matches '%.200s'", filter);
    return SW_OK;
}

static sw_status measure(session *s, const char *filter, json_t *document, sw_diag *diag)
{
    SW_TRY(choose(s, filter, diag));
    SW_TRY(compile_all(s, diag));
    if (s->gpu) {
        size_t bytes = (size_t)s->info.sms * SW_COST_BUSY_THREADS * SW_COST_SLOT_BYTES;
        SW_TRY(sw_gpu_allocate(s->gpu, SW_MEMORY_DEVICE, bytes, &s->memory, diag));
        SW_TRY(sw_gpu_allocate(s->gpu, SW_MEMORY_DEVICE, 2 * sizeof(uint64_t), &s->out, diag));
        SW_TRY(sw_gpu_allocate(s->gpu, SW_MEMORY_MAPPED, SW_COST_SLOT_BYTES, &s->mapped, diag));
    }
    for (const unit *u = s->units; u < s->units + s->unit_count; u++)
        SW_TRY(s->gpu ? measure_on_gpu(s, u, diag) : measure_on_cpu(s, u, diag));
    const sw_device_info *info = &s->info;
    json_t *fields =
        json_pack("{s[{ss ss ss ss ss sI}] sO}", "devices", "backend", sw_backend_name(info->backend), "name",
                  info->name, "arch", info->arch, "driver", info->driver, "compiler",
                  s->compiler.toolkit.version, "sms", (json_int_t)info->sms, "costs", s->costs);
    return json_object_update_new(document, fields) == 0 ? SW_OK : sw_fail_nomem(diag);
}

static sw_device_info host_info(void)
{
    sw_device_info info = { .backend = SW_CPU, .name = "host processor", .sms = 1 };
    struct utsname system;
    if (uname(&system) == 0)
        snprintf(info.arch, sizeof info.arch, "%.63s", system.machine);
    return info;
}

sw_status sw_cost_measure(sw_gpu *gpu, const char *filter, json_t *document, sw_diag *diag)
{
    session s = { .gpu = gpu,
                  .info = gpu ? gpu->info : host_info(),
                  .units = calloc(sw_cost_operation_count, sizeof(unit)),
                  .costs = json_array() };
    sw_status status = s.units && s.costs ? measure(&s, filter, document, diag) : sw_fail_nomem(diag);
    for (size_t i = 0; i < s.unit_count; i++)
        sw_text_close(&s.units[i].image);
    free(s.units);
    json_decref(s.costs);
    return status;
}
