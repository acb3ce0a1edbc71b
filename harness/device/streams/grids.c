/* Each kernel is the test's one compiled kernel, launched with a plan in which only its own roles have a
 * place. Instances keep their numbers, and so their memory. */

#include "device/streams/engine.h"

sw_status sw_grid_run_on_host(const sw_grid_run *grid, sw_status (*alongside)(void *context, sw_diag *diag),
                              void *context, sw_diag *diag)
{
    sw_layout layout = grid->engine->in.trial->program->layout;
    layout.host_roles = (uint32_t)__builtin_popcount(grid->roles);
    for (uint32_t role = 0; role < layout.role_count; role++)
        layout.roles[role].is_host = grid->roles >> role & 1;
    return sw_host_threads_run(grid->engine->in.host_code, &layout, &grid->plan, alongside, context, diag);
}

/* A lone role runs on the driver's own thread, as that is what the driver orders. */
static void play_on_host(void *context)
{
    sw_grid_run *grid = context;
    void (*run)(const sw_launch *launch, sw_u32 role, sw_u32 thread, sw_u32 threads);
    if (grid->roles & (grid->roles - 1))
        grid->status = sw_grid_run_on_host(grid, NULL, NULL, &grid->diag);
    else if ((grid->status = sw_host_code_find(grid->engine->in.host_code, "sw_run", &run, &grid->diag)) ==
             SW_OK)
        run(&grid->plan.launch, (sw_u32)__builtin_ctz(grid->roles), 0, 1);
}

/* Leave out the clusters of other kernels. */
static void keep_own_clusters(const sw_layout *layout, sw_grid_run *grid)
{
    sw_launch *launch = &grid->plan.launch;
    uint32_t clusters = 0;
    for (uint32_t role = 0; role < layout->role_count; role++)
        clusters |= (grid->roles >> role & 1) << layout->roles[role].cluster;
    for (uint32_t role = 0; role < layout->role_count; role++) {
        const sw_role *place = &layout->roles[role];
        uint32_t cluster = (uint32_t)__builtin_popcount(clusters & ((1U << place->cluster) - 1));
        launch->roles[role].position = grid->roles >> role & 1
                                           ? sw_position_key(cluster, place->rank, place->warp, place->member)
                                           : UINT32_MAX;
    }
    launch->clusters = (uint32_t)__builtin_popcount(clusters);
    uint32_t blocks = launch->teams * launch->clusters * launch->cluster_size;
    grid->plan.grid.blocks -= launch->blocks - blocks;
    launch->blocks = blocks;
}

/* `partners` are the roles that run at the same time, and so can meet before their bodies. */
static void plan_grid(sw_streams *engine, sw_grid_run *grid, uint32_t roles, uint32_t partners, bool on_host)
{
    const sw_layout *layout = &engine->in.trial->program->layout;
    grid->engine = engine;
    grid->roles = roles;
    grid->status = SW_OK;
    if (!roles && grid != &engine->host)
        return;
    grid->function = (sw_host_function){ on_host ? play_on_host : NULL, grid };
    grid->plan = on_host ? *engine->in.host_plan : *engine->in.plan;
    grid->plan.noise_threads = 0;
    grid->plan.launch.rendezvous_roles = 0;
    for (uint32_t role = 0; role < layout->role_count; role++)
        grid->plan.launch.rendezvous_roles |= (sw_u64)(partners >> role & 1) * 0xff << 8 * (role % 8);
    for (uint32_t c = 0; c < layout->cell_count; c++)
        if (engine->submission->common_flags >> c & 1)
            grid->plan.launch.cells[c].step = 0;
    if (!on_host)
        keep_own_clusters(layout, grid);
}

void sw_streams_plan_grids(sw_streams *engine)
{
    const sw_submission *submission = engine->submission;
    uint32_t running = submission->grids[0].roles | submission->grids[1].roles | submission->host_roles;
    for (size_t g = 0; g < SW_RUN_GRIDS; g++) {
        const sw_planned_grid *grid = &submission->grids[g];
        plan_grid(engine, &engine->grids[g], grid->roles, g < SW_RUN_GPUS ? running : grid->roles,
                  grid->is_callback || engine->info.backend == SW_CPU);
    }
    plan_grid(engine, &engine->host, submission->host_roles, running, true);
}

void sw_streams_set_serial(sw_streams *engine, uint32_t serial)
{
    engine->host.plan.launch.serial = serial;
    for (size_t g = 0; g < SW_RUN_GRIDS; g++)
        engine->grids[g].plan.launch.serial = serial;
}

sw_status sw_streams_launch_grid(sw_streams *engine, int number, void *stream, unsigned flags, sw_diag *diag)
{
    sw_grid_run *grid = &engine->grids[number];
    void *arguments[] = { &grid->plan.launch };
    sw_driver_call call = { .op = SW_OP_LAUNCH, .stream = stream, .flags = flags };
    if (grid->function.run) {
        call.function = &grid->function;
    } else {
        call.kernel = engine->submission->grids[number].gpu
                          ? engine->programs[engine->in.trial->program->id].peer_kernel
                          : engine->in.kernel;
        call.arguments = arguments;
        call.grid = grid->plan.grid;
        call.in_remote_domain = engine->variant == SW_VARIANT_SYNC_DOMAINS && number % 2;
    }
    return SW_DRIVER(engine, grid->function.run ? "launch a host function" : "launch the kernel", call,
                     &call);
}
