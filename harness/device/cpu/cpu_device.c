/* The cpu back end: each role on a real thread, with the bodies that a GPU would get. */
#include "base/clock.h"
#include "base/file.h"
#include "device/histogram.h"
#include "device/self_check.h"
#include "device/streams/streams.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

typedef struct {
    sw_device device;
    void *memory, *aliased; /* the second is mapped when a test first needs it */
    uint32_t serial;
    sw_streams *streams;
    sw_host_code code[SW_DEVICE_PROGRAMS];
} cpu_device;

enum { ALIASED_BYTES = SW_MOST_MAPPINGS * SW_CPU_MAPPING_BYTES };

/* A pool that is mapped SW_MOST_MAPPINGS times in a row. */
static sw_status map_aliased(cpu_device *cpu, sw_diag *diag)
{
    const size_t size = SW_CPU_MAPPING_BYTES;
    int file = memfd_create("scopewise-pool", MFD_CLOEXEC);
    char *start = mmap(NULL, ALIASED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    bool mapped = file >= 0 && start != MAP_FAILED && ftruncate(file, (off_t)size) == 0;
    for (size_t i = 0; mapped && i < SW_MOST_MAPPINGS; i++)
        mapped = mmap(start + i * size, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) !=
                 MAP_FAILED;
    sw_status status =
        mapped ? SW_OK : sw_fail(diag, SW_ERR_SYSTEM, "cannot map memory twice: %s", strerror(errno));
    if (!mapped && start != MAP_FAILED)
        munmap(start, ALIASED_BYTES);
    if (file >= 0)
        close(file);
    cpu->aliased = mapped ? start : NULL;
    return status;
}

static sw_status launch_once(cpu_device *cpu, const sw_trial *trial, sw_plan *plan, uint64_t *table,
                             sw_diag *diag)
{
    const sw_layout *layout = &trial->program->layout;
    plan->launch.serial = ++cpu->serial;
    sw_launch_reset(&plan->launch);
    if (trial->self_check) {
        memset(sw_host_pointer(plan->launch.trace), 0, sw_trace_bytes(&plan->launch));
        SW_TRY(sw_self_check_reset(&plan->launch, diag));
    }
    SW_TRY(layout->submission.is_used
               ? sw_streams_launch(cpu->streams, diag)
               : sw_host_threads_run(&cpu->code[trial->program->id], layout, plan, NULL, NULL, diag));
    sw_histogram_count(trial, &plan->launch, table);
    return trial->self_check ? sw_self_check_trace(layout, &plan->launch, diag) : SW_OK;
}

static sw_status run_trial(cpu_device *cpu, const sw_trial *trial, sw_text *outcomes, sw_diag *diag)
{
    const sw_compiled_test *program = trial->program;
    if (program->host_code.size && !cpu->code[program->id].library)
        SW_TRY(sw_host_code_open(&program->host_code, &cpu->code[program->id], diag));
    if (program->layout.mappings > 1 && !cpu->aliased)
        SW_TRY(map_aliased(cpu, diag));
    const sw_pools pools = { { (uintptr_t)(program->layout.mappings > 1 ? cpu->aliased : cpu->memory) } };
    sw_plan plan;
    sw_plan_make(&program->layout, &trial->stress, &cpu->device.info, &pools, trial->self_check, &plan);
    plan.launch.spin_limit = trial->spin_limit;
    if (trial->self_check)
        SW_TRY(sw_self_check_overlap(&program->layout, &plan, &pools, diag));

    sw_outcome timing = { 0 };
    if (program->layout.submission.is_used) {
        const sw_stream_trial planned = { trial, &trial->stress, NULL, &cpu->code[program->id],
                                          &plan, &plan,          0 };
        SW_TRY(sw_streams_prepare(&cpu->streams, &cpu->device.info, &planned, diag));
        timing.variant = 1U + sw_streams_variant(cpu->streams);
    }
    uint64_t *table = calloc(sw_histogram_words(trial), sizeof *table);
    sw_status status = table ? SW_OK : sw_fail_nomem(diag);
    double start = sw_clock_seconds();
    for (uint32_t i = 0; status == SW_OK && i < trial->launches; i++)
        status = launch_once(cpu, trial, &plan, table, diag);
    timing.seconds = sw_clock_seconds() - start;
    if (status == SW_OK)
        sw_histogram_export(trial, table, &timing, outcomes);
    free(table);
    return status;
}

static sw_status cpu_run(sw_device *device, const sw_trial *trials, size_t count, sw_text *outcomes,
                         sw_diag *diag)
{
    for (size_t i = 0; i < count; i++)
        SW_TRY(run_trial((cpu_device *)device, &trials[i], outcomes, diag));
    return sw_text_status(outcomes, diag);
}

static void cpu_forget(sw_device *device)
{
    sw_streams_forget(((cpu_device *)device)->streams);
    for (size_t i = 0; i < SW_DEVICE_PROGRAMS; i++)
        sw_host_code_close(&((cpu_device *)device)->code[i]);
}

static void cpu_close(sw_device *device)
{
    cpu_forget(device);
    sw_streams_close(((cpu_device *)device)->streams);
    free(((cpu_device *)device)->memory);
    if (((cpu_device *)device)->aliased)
        munmap(((cpu_device *)device)->aliased, ALIASED_BYTES);
    free(device);
}

static void read_info(sw_device_info *info)
{
    *info = (sw_device_info){ .backend = SW_CPU,
                              .device_count = 1,
                              .name = "CPU",
                              .lanes = 32,
                              .processors = sw_host_processors(),
                              .native_host_atomics = true,
                              .concurrent_managed = true };
    struct utsname system;
    if (uname(&system) == 0) {
        snprintf(info->arch, sizeof info->arch, "%.63s", system.machine);
        snprintf(info->driver, sizeof info->driver, "%.15s %.47s", system.sysname, system.release);
    }
    sw_text cpuinfo = { 0 };
    sw_diag ignored;
    sw_file_read("/proc/cpuinfo", 1 << 16, &cpuinfo, &ignored); /* the start is enough */
    const char *line = strstr(sw_text_string(&cpuinfo), "model name"),
               *name = line ? strstr(line, ": ") : NULL;
    if (name)
        snprintf(info->name, sizeof info->name, "%.*s", (int)strcspn(name + 2, "\n"), name + 2);
    sw_text_close(&cpuinfo);
}

sw_status sw_cpu_device_open(unsigned index, sw_device **out, sw_diag *diag)
{
    if (index != 0)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "there is no cpu device %u: the only one is 0", index);
    cpu_device *cpu = calloc(1, sizeof *cpu);
    void *memory = aligned_alloc(4096, sw_pool_size(SW_CPU, SW_MEMORY_DEVICE));
    if (!cpu || !memory) {
        free(cpu);
        free(memory);
        return sw_fail_nomem(diag);
    }
    cpu->memory = memory;
    cpu->device = (sw_device){ .run = cpu_run, .forget = cpu_forget, .close = cpu_close };
    read_info(&cpu->device.info);
    *out = &cpu->device;
    return SW_OK;
}
