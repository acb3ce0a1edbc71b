/* The cuda and hip back ends: a batch of trials is queued, counted on the device, and read back once. */
#include "device/histogram.h"
#include "device/l2_partitions.h"
#include "device/self_check.h"
#include "device/streams/streams.h"
#include "toolchain/filter.h"

#include <stdlib.h>
#include <string.h>

enum { POOLS = SW_MEMORY_MANAGED + 1, TABLE_BYTES = 32 << 20, BLOCK_THREADS = 1024, PREPARE_THREADS = 256 };
enum { FEWEST_IN_GRAPH = 4, MOST_IN_GRAPH = 64 }; /* launches of a test */

typedef struct {
    void *module, *kernel, *prepare, *finish, *count;
    uint64_t constants;
    sw_host_code host;
} loaded;

typedef struct {
    sw_device device;
    sw_gpu *gpu;
    sw_buffer pools[POOLS];        /* each is allocated when a test first needs it */
    sw_buffer aliased;             /* likewise: device memory for tests with aliases */
    uint64_t textures[3], surface; /* of device memory, of that, and of the surface's array */
    sw_buffer tables, staging, sighted, sm_sites;
    void *count_kernel;
    void *graphs[MOST_IN_GRAPH + 1]; /* by their number of launches */
    uint32_t serial;
    sw_streams *streams;
    uint8_t variants[SW_DEVICE_BATCH]; /* by trial, as in sw_outcome */
    loaded programs[SW_DEVICE_PROGRAMS];
} gpu_device;

/* A trial on its way through the device. */
typedef struct {
    gpu_device *device;
    const sw_trial *trial;
    const loaded *code;
    sw_plan plan;
    sw_plan host_plan; /* the same launch as host threads address it */
    sw_counting counting;
    size_t offset; /* of its table, in `tables` and `staging` */
} queued_trial;

static sw_status load_own_kernel(gpu_device *self, const char *source, const char *name, void **kernel,
                                 sw_diag *diag)
{
    sw_compiler compiler;
    sw_text image = { 0 };
    void *module = NULL;
    sw_status status =
        sw_compiler_open(&compiler, self->device.info.backend, self->device.info.arch, false, diag);
    sw_filter_drop(&compiler.toolkit); /* a fault in these would be no fault of a test */
    if (status == SW_OK)
        status = sw_compile(&compiler, source, &image, diag);
    if (status == SW_OK)
        status = sw_gpu_load(self->gpu, image.data, &module, diag);
    sw_text_close(&image);
    return status == SW_OK ? sw_gpu_find(self->gpu, module, name, kernel, diag) : status;
}

/* `tables` and `staging` are free between batches. */
static sw_status find_partitions(gpu_device *self, sw_diag *diag)
{
    enum { TICK_BYTES = sizeof(uint32_t) * SW_MOST_SMS * SW_PROBED_PAGES };
    void *probe;
    uint32_t zero = 0;
    uint64_t probed = self->tables.address + TICK_BYTES;
    void *arguments[] = { &probed, &self->tables.address, &zero };
    uint16_t sites[SW_MOST_SMS];
    SW_TRY(load_own_kernel(self, "#include \"codegen/kernel/latency_probe.h\"\n", "sw_probe_latencies",
                           &probe, diag));
    SW_TRY(sw_gpu_allocate(self->gpu, SW_MEMORY_DEVICE, sizeof sites, &self->sm_sites, diag));
    memset(self->staging.host, 0, TICK_BYTES);
    SW_TRY(sw_gpu_upload(self->gpu, self->tables.address, self->staging.host, TICK_BYTES, diag));
    SW_TRY(sw_gpu_launch(self->gpu, probe, (sw_grid){ 2 * self->device.info.sms, BLOCK_THREADS, 0, 0 },
                         arguments, diag));
    SW_TRY(sw_gpu_download(self->gpu, self->staging.host, self->tables.address, TICK_BYTES, diag));
    SW_TRY(sw_gpu_wait(self->gpu, diag));
    sw_l2_partitions_find(self->staging.host, sites);
    memcpy(self->staging.host, sites, sizeof sites);
    SW_TRY(sw_gpu_upload(self->gpu, self->sm_sites.address, self->staging.host, sizeof sites, diag));
    return sw_gpu_wait(self->gpu, diag);
}

static sw_status start_up(gpu_device *self, sw_diag *diag)
{
    SW_TRY(sw_gpu_allocate(self->gpu, SW_MEMORY_DEVICE, TABLE_BYTES, &self->tables, diag));
    SW_TRY(sw_gpu_allocate(self->gpu, SW_MEMORY_MAPPED, TABLE_BYTES, &self->staging, diag));
    SW_TRY(
        sw_gpu_allocate(self->gpu, SW_MEMORY_DEVICE, SW_PLAN_WARPS * sizeof(sw_u32), &self->sighted, diag));
    memset(self->staging.host, 0, self->sighted.size);
    SW_TRY(sw_gpu_upload(self->gpu, self->sighted.address, self->staging.host, self->sighted.size, diag));
    SW_TRY(sw_gpu_wait(self->gpu, diag));
    return load_own_kernel(self, "#include \"codegen/kernel/count.h\"\n", "sw_count", &self->count_kernel,
                           diag);
}

static sw_buffer *pool_for(gpu_device *self, const sw_layout *layout, sw_memory_kind kind)
{
    return kind == SW_MEMORY_DEVICE && layout->mappings > 1 ? &self->aliased : &self->pools[kind];
}

static uint64_t *texture_for(gpu_device *self, const sw_layout *layout)
{
    return &self->textures[layout->surface_cells ? 2 : layout->mappings > 1];
}

static sw_status allocate_pools(gpu_device *self, const sw_layout *layout, sw_diag *diag)
{
    for (sw_memory_kind kind = 0; kind <= SW_MEMORY_MANAGED; kind++) {
        sw_buffer *pool = pool_for(self, layout, kind);
        size_t size = sw_pool_size(layout->backend, kind);
        if (!pool->size && sw_plan_needs(layout, kind))
            SW_TRY(pool == &self->aliased
                       ? sw_gpu_allocate_aliased(self->gpu, size, SW_MOST_MAPPINGS, pool, diag)
                       : sw_gpu_allocate(self->gpu, kind, size, pool, diag));
    }
    uint64_t *texture = texture_for(self, layout);
    if (layout->surface_cells && !*texture)
        SW_TRY(sw_gpu_create_surface(self->gpu, SW_SURFACE_SIDE, &self->surface, texture, diag));
    if (layout->uses_texture && !*texture)
        SW_TRY(sw_gpu_create_texture(self->gpu, pool_for(self, layout, SW_MEMORY_DEVICE)->address,
                                     SW_TEXTURE_BYTES, texture, diag));
    return SW_OK;
}

static sw_status load(gpu_device *self, const sw_compiled_test *program, sw_diag *diag)
{
    loaded *code = &self->programs[program->id];
    SW_TRY(allocate_pools(self, &program->layout, diag));
    if (program->kernel.size && !code->module) {
        SW_TRY(sw_gpu_load(self->gpu, program->kernel.data, &code->module, diag));
        SW_TRY(sw_gpu_find(self->gpu, code->module, "sw_run", &code->kernel, diag));

        if (program->is_specialised)
            SW_TRY(sw_gpu_find(self->gpu, code->module, "sw_count", &code->count, diag));
        if (program->layout.surface_cells)
            SW_TRY(sw_gpu_find(self->gpu, code->module, "sw_finish", &code->finish, diag));
        if (program->layout.tensor_maps || program->layout.surface_cells)
            SW_TRY(sw_gpu_find(self->gpu, code->module, "sw_prepare", &code->prepare, diag));
        if (program->layout.constant_bytes)
            SW_TRY(sw_gpu_find_variable(self->gpu, code->module, "sw_constants", &code->constants, diag));
    }
    if (program->host_code.size && !code->host.library)
        SW_TRY(sw_host_code_open(&program->host_code, &code->host, diag));
    return SW_OK;
}

static void plan_over(const queued_trial *f, const sw_stress *stress, const sw_pools *pools,
                      uint64_t constants, sw_plan *plan)
{
    sw_plan_make(&f->trial->program->layout, stress, &f->device->device.info, pools, f->trial->self_check,
                 plan);
    plan->launch.spin_limit = f->trial->spin_limit;
    plan->launch.texture = *texture_for(f->device, &f->trial->program->layout);
    plan->launch.surface = f->device->surface;
    plan->launch.sm_sites = f->device->sm_sites.address;
    sw_launch_bind(&plan->launch, constants);
}

/* A role that waits for a block which is not resident would only time out, so the grid shrinks to what is. */
static sw_status plan_trial(queued_trial *f, sw_stress *stress, sw_diag *diag)
{
    gpu_device *self = f->device;
    const sw_layout *layout = &f->trial->program->layout;
    sw_pools on_device, on_host;
    for (sw_memory_kind i = 0; i <= SW_MEMORY_MANAGED; i++) {
        on_device.base[i] = pool_for(self, layout, i)->address;
        on_host.base[i] = (uintptr_t)self->pools[i].host;
    }
    bool is_fixed = f->trial->program->is_specialised;
    *stress = is_fixed ? f->trial->program->stress : f->trial->stress;
    plan_over(f, stress, &on_device, f->code->constants, &f->plan);
    unsigned resident = f->plan.grid.blocks;
    if (f->code->kernel && !is_fixed)
        SW_TRY(sw_gpu_resident_blocks(self->gpu, f->code->kernel, f->plan.grid, &resident, diag));
    if (resident < f->plan.grid.blocks) {
        uint32_t team = layout->clusters * layout->cluster_size;
        uint32_t teams = (uint32_t)((uint64_t)stress->blocks * resident / f->plan.grid.blocks / team);
        stress->noise_blocks = stress->noise_blocks * resident / f->plan.grid.blocks / team * team;
        stress->blocks = (teams ? teams : 1) * team;
        plan_over(f, stress, &on_device, f->code->constants, &f->plan);
    }
    if (layout->host_roles)
        plan_over(f, stress, &on_host, 0, &f->host_plan);
    return SW_OK;
}

static sw_status queue_count(queued_trial *f, bool only_reset, sw_diag *diag)
{
    const sw_device_info *info = &f->device->device.info;
    sw_counting counting = f->counting;
    if (only_reset)
        counting.table = 0;
    /* Every block adds its own histogram to the table, so few large ones are quickest. */
    unsigned threads = info->threads_per_sm / 2 < BLOCK_THREADS ? info->threads_per_sm / 2 : BLOCK_THREADS;
    unsigned blocks = (f->plan.launch.instances + threads - 1) / threads;
    sw_grid grid = { blocks < 2 * info->sms ? blocks : 2 * info->sms, threads, 0, 0 };
    void *arguments[] = { &f->plan.launch, &counting };
    return sw_gpu_launch(f->device->gpu,
                         f->trial->program->is_specialised ? f->code->count : f->device->count_kernel, grid,
                         arguments, diag);
}

/* Launch the kernel with a thread for each instance, if it is `wanted`. */
static sw_status queue_for_instances(queued_trial *f, bool wanted, void *kernel, sw_diag *diag)
{
    void *arguments[] = { &f->plan.launch };
    const sw_grid each_instance = { (f->plan.launch.instances + PREPARE_THREADS - 1) / PREPARE_THREADS,
                                    PREPARE_THREADS, 0, 0 };
    return wanted ? sw_gpu_launch(f->device->gpu, kernel, each_instance, arguments, diag) : SW_OK;
}

static sw_status queue_kernel(void *context, sw_diag *diag)
{
    queued_trial *f = context;
    sw_gpu *gpu = f->device->gpu;
    void *arguments[] = { &f->plan.launch };
    if (f->plan.copy_bytes)
        SW_TRY(sw_gpu_copy_concurrently(gpu, f->plan.copy_to, f->plan.copy_from, f->plan.copy_bytes, diag));
    return f->code->kernel ? sw_gpu_launch(gpu, f->code->kernel, f->plan.grid, arguments, diag) : SW_OK;
}

/* Host threads and a test's own streams start only once the reset is done, and have been joined before the
 * count is queued. */
static sw_status queue_roles(queued_trial *f, sw_diag *diag)
{
    const sw_layout *layout = &f->trial->program->layout;

    if (!layout->host_roles && !layout->submission.is_used)
        return queue_kernel(f, diag);
    SW_TRY(sw_gpu_wait(f->device->gpu, diag));
    if (layout->submission.is_used)
        return sw_streams_launch(f->device->streams, diag);
    return sw_host_threads_run(&f->code->host, layout, &f->host_plan, queue_kernel, f, diag);
}

static sw_status queue_test(queued_trial *f, sw_diag *diag)
{
    f->plan.launch.serial = f->host_plan.launch.serial = ++f->device->serial;
    SW_TRY(queue_for_instances(f, f->plan.launch.prepares, f->code->prepare, diag));
    SW_TRY(queue_roles(f, diag));
    return queue_for_instances(f, f->plan.launch.surface_cells, f->code->finish, diag);
}

/* Bring the device's pool to the host, where `copy` addresses it, and the constants to just after it. */
static sw_status snapshot(const queued_trial *f, const sw_pools *copy, sw_diag *diag)
{
    sw_gpu *gpu = f->device->gpu;
    char *to = sw_host_pointer(copy->base[SW_MEMORY_DEVICE]);
    size_t used = f->plan.used[SW_MEMORY_DEVICE];
    SW_TRY(sw_gpu_download(
        gpu, to, pool_for(f->device, &f->trial->program->layout, SW_MEMORY_DEVICE)->address, used, diag));
    if (f->plan.constant_bytes)
        SW_TRY(sw_gpu_download(gpu, to + used, f->code->constants, f->plan.constant_bytes, diag));
    return sw_gpu_wait(gpu, diag);
}

static sw_status check_launch(queued_trial *f, const sw_plan *seen, const sw_pools *copy, uint64_t *table,
                              sw_diag *diag)
{
    const sw_layout *layout = &f->trial->program->layout;
    sw_gpu *gpu = f->device->gpu;
    SW_TRY(sw_self_check_overlap(layout, seen, copy, diag));
    SW_TRY(snapshot(f, copy, diag));
    SW_TRY(sw_self_check_reset(&seen->launch, diag));
    void *trace = sw_host_pointer(seen->launch.trace);
    memset(trace, 0, sw_trace_bytes(&seen->launch));
    if (!layout->host_roles)
        SW_TRY(sw_gpu_upload(gpu, f->plan.launch.trace, trace, sw_trace_bytes(&seen->launch), diag));

    SW_TRY(queue_test(f, diag));
    SW_TRY(snapshot(f, copy, diag));
    SW_TRY(sw_self_check_trace(layout, &seen->launch, diag));
    sw_histogram_count(f->trial, &seen->launch, table);

    uint64_t *counted = (uint64_t *)f->device->staging.host + f->offset / sizeof *table;
    SW_TRY(queue_count(f, false, diag));
    SW_TRY(
        sw_gpu_download(gpu, counted, f->counting.table, sw_histogram_words(f->trial) * sizeof *table, diag));
    SW_TRY(snapshot(f, copy, diag));
    if (!sw_histogram_equal(f->trial, table, counted))
        return sw_fail(diag, SW_ERR_SYSTEM,
                       "self-check failed: the device's histogram differs from the host's count");
    return sw_self_check_reset(&seen->launch, diag);
}

static sw_status self_check(queued_trial *f, const sw_stress *stress, sw_diag *diag)
{
    const sw_buffer *pools = f->device->pools;
    void *memory = aligned_alloc(4096, f->plan.used[SW_MEMORY_DEVICE] + SW_CONSTANT_BYTES);
    uint64_t *table = calloc(sw_histogram_words(f->trial), sizeof *table);
    const sw_pools copy = { { (uintptr_t)memory, (uintptr_t)pools[SW_MEMORY_MAPPED].host,
                              (uintptr_t)pools[SW_MEMORY_MANAGED].host } };
    sw_plan seen;
    plan_over(f, stress, &copy, (uintptr_t)memory + f->plan.used[SW_MEMORY_DEVICE], &seen);
    sw_status status = memory && table ? check_launch(f, &seen, &copy, table, diag) : sw_fail_nomem(diag);
    free(memory);
    free(table);
    return status;
}

static sw_status prepare_streams(queued_trial *f, const sw_stress *stress, sw_diag *diag)
{
    gpu_device *self = f->device;
    const sw_stream_trial planned = { f->trial,
                                      stress,
                                      f->code->kernel,
                                      &f->code->host,
                                      &f->plan,
                                      &f->host_plan,
                                      self->pools[SW_MEMORY_DEVICE].address };
    SW_TRY(sw_gpu_wait(self->gpu, diag)); /* the trial before may still be using the pools */
    return sw_streams_prepare(&self->streams, &self->device.info, &planned, diag);
}

static sw_status queue_launches(queued_trial *f, uint32_t launches, sw_diag *diag)
{
    for (uint32_t i = 0; i < launches; i++) {
        SW_TRY(queue_test(f, diag));
        SW_TRY(queue_count(f, false, diag));
    }
    return SW_OK;
}

/* *graph is the trial's launches, or NULL if they are too few to repay it, or need the host or a second
 * stream. */
static sw_status make_graph(queued_trial *f, void **graph, sw_diag *diag)
{
    const sw_layout *layout = &f->trial->program->layout;
    uint32_t launches = f->trial->launches;
    *graph = NULL;
    if (layout->backend != SW_CUDA || f->plan.grid.cluster > 1 || layout->host_roles ||
        layout->submission.is_used || f->plan.copy_bytes || f->trial->self_check ||
        launches < FEWEST_IN_GRAPH || launches > MOST_IN_GRAPH)
        return SW_OK;
    SW_TRY(sw_gpu_begin_graph(f->device->gpu, diag));
    SW_TRY(queue_launches(f, launches, diag));
    SW_TRY(sw_gpu_end_graph(f->device->gpu, &f->device->graphs[launches], diag));
    *graph = f->device->graphs[launches];
    return SW_OK;
}

/* Marks 2n + 1 and 2n + 2 enclose the launches of trial n; its reset comes after mark 2n. */
static sw_status queue_trial(gpu_device *self, const sw_trial *trial, unsigned number, size_t offset,
                             sw_diag *diag)
{
    queued_trial f = {
        .device = self, .trial = trial, .code = &self->programs[trial->program->id], .offset = offset
    };
    uint64_t table = self->tables.address + offset;
    f.counting = (sw_counting){ table, table + sw_histogram_words(trial) * sizeof(uint64_t),
                                self->sighted.address, trial->capacity };
    sw_stress stress;
    SW_TRY(plan_trial(&f, &stress, diag));
    bool has_streams = trial->program->layout.submission.is_used;
    if (has_streams)
        SW_TRY(prepare_streams(&f, &stress, diag));
    uint32_t launches = has_streams ? sw_streams_launches(self->streams) : trial->launches;
    self->variants[number] = (uint8_t)(has_streams ? 1 + sw_streams_variant(self->streams) : 0);
    void *graph;
    SW_TRY(make_graph(&f, &graph, diag));
    SW_TRY(queue_count(&f, true, diag));
    SW_TRY(sw_gpu_mark(self->gpu, 2 * number + 1, diag));
    if (trial->self_check)
        SW_TRY(self_check(&f, &stress, diag));
    else
        SW_TRY(graph ? sw_gpu_launch_graph(self->gpu, graph, diag) : queue_launches(&f, launches, diag));
    return sw_gpu_mark(self->gpu, 2 * number + 2, diag);
}

/* Stage an empty table and the question for as many trials as fit, and return how many. */
static size_t stage(gpu_device *self, const sw_trial *trials, size_t count, size_t *offsets)
{
    offsets[0] = 0;
    for (size_t i = 0; i < count; i++) {
        size_t table = sw_histogram_words(&trials[i]) * sizeof(uint64_t);
        size_t question = trials[i].program->layout.comparison_count * sizeof(sw_comparison);
        offsets[i + 1] = offsets[i] + table + question;
        if (offsets[i + 1] > TABLE_BYTES)
            return i;
        char *at = (char *)self->staging.host + offsets[i];
        memset(at, 0, table);
        memcpy(at + table, trials[i].program->question, question);
    }
    return count;
}

static sw_status run_staged(gpu_device *self, const sw_trial *trials, unsigned count, const size_t *offsets,
                            sw_text *outcomes, sw_diag *diag)
{
    SW_TRY(sw_gpu_upload(self->gpu, self->tables.address, self->staging.host, offsets[count], diag));
    SW_TRY(sw_gpu_mark(self->gpu, 0, diag));
    for (unsigned i = 0; i < count; i++)
        SW_TRY(queue_trial(self, &trials[i], i, offsets[i], diag));
    SW_TRY(sw_gpu_download(self->gpu, self->staging.host, self->tables.address, offsets[count], diag));
    SW_TRY(sw_gpu_wait(self->gpu, diag));
    for (unsigned i = 0; i < count; i++) {
        sw_outcome timing = { .variant = self->variants[i] };
        SW_TRY(sw_gpu_elapsed(self->gpu, 2 * i, 2 * i + 1, &timing.setup_seconds, diag));
        SW_TRY(sw_gpu_elapsed(self->gpu, 2 * i + 1, 2 * i + 2, &timing.seconds, diag));
        sw_histogram_export(&trials[i], (const uint64_t *)self->staging.host + offsets[i] / sizeof(uint64_t),
                            &timing, outcomes);
    }
    return sw_text_status(outcomes, diag);
}

static bool is_placed(const sw_trial *trial)
{
    for (uint32_t r = 0; r < trial->program->layout.role_count; r++)
        if (trial->stress.roles[r].partition)
            return true;
    return false;
}

static sw_status gpu_run(sw_device *device, const sw_trial *trials, size_t count, sw_text *outcomes,
                         sw_diag *diag)
{
    gpu_device *self = (gpu_device *)device;
    if (!self->count_kernel)
        SW_TRY(start_up(self, diag));
    for (size_t i = 0; i < count; i++) {
        SW_TRY(load(self, trials[i].program, diag));
        if (!self->sm_sites.size && is_placed(&trials[i]))
            SW_TRY(find_partitions(self, diag));
    }
    while (count) {
        size_t offsets[SW_DEVICE_BATCH + 1], staged = stage(self, trials, count, offsets);
        if (!staged)
            return sw_fail(diag, SW_ERR_LIMIT, "the test has too many distinct states to count");
        SW_TRY(run_staged(self, trials, (unsigned)staged, offsets, outcomes, diag));
        trials += staged;
        count -= staged;
    }
    return SW_OK;
}

static void gpu_forget(sw_device *device)
{
    gpu_device *self = (gpu_device *)device;
    sw_streams_forget(self->streams);
    for (size_t i = 0; i < SW_COUNT(self->graphs); i++)
        sw_gpu_destroy_graph(self->gpu, &self->graphs[i]);
    for (loaded *code = self->programs; code < self->programs + SW_DEVICE_PROGRAMS; code++) {
        if (code->module)
            sw_gpu_unload(self->gpu, code->module);
        code->module = code->kernel = NULL;
        sw_host_code_close(&code->host);
    }
}

static void gpu_close(sw_device *device)
{
    gpu_forget(device);
    sw_streams_close(((gpu_device *)device)->streams);
    sw_gpu_close(((gpu_device *)device)->gpu);
    free(device);
}

sw_status sw_gpu_device_open(sw_backend backend, unsigned index, sw_device **out, sw_diag *diag)
{
    gpu_device *self = calloc(1, sizeof *self);
    sw_status status = self ? sw_gpu_open(backend, index, &self->gpu, diag) : sw_fail_nomem(diag);
    if (status != SW_OK) {
        free(self);
        return status;
    }
    self->device = (sw_device){ self->gpu->info, gpu_run, gpu_forget, gpu_close };
    self->device.info.processors = sw_host_processors();
    sw_streams_find_peer(&self->device.info);
    *out = &self->device;
    return SW_OK;
}
