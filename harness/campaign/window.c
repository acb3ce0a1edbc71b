#include "campaign/window.h"

#include "campaign/controls.h"
#include "campaign/kin.h"
#include "codegen/emit.h"
#include "device/link.h"
#include "syntax/print.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Past this many tests, a slight control is used only if it is a test anyway: each new one costs a kernel. */
enum { FEW_TESTS = 256, MOST_COMPILERS = 64 };

_Static_assert(SW_WINDOW_TESTS *(1 + SW_CONTROLS) <= SW_DEVICE_PROGRAMS, "a window must fit a device");

void sw_compilers_open(sw_compilers *compilers, const sw_device_info *facts, bool jit, sw_lowering via)
{
    const size_t kernel = SW_SIDE_OF_KERNEL, host = SW_SIDE_OF_HOST;
    memset(compilers, 0, sizeof *compilers);
    if (facts->backend != SW_CPU)
        compilers->status[kernel] = sw_compiler_open(&compilers->of[kernel], facts->backend, facts->arch, jit,
                                                     &compilers->why[kernel]);
    if (facts->backend == SW_CUDA && via == SW_THROUGH_LIBCU && compilers->status[kernel] == SW_OK)
        compilers->status[kernel] = sw_compiler_use_libcu(&compilers->of[kernel], &compilers->why[kernel]);
    compilers->status[host] =
        sw_compiler_open(&compilers->of[host], SW_CPU, "host", false, &compilers->why[host]);
}

static sw_subject *find_subject(const sw_window *window, const sw_test *test)
{
    sw_hash hash = sw_test_hash(test);
    for (size_t i = 0; i < window->subject_count; i++)
        if (memcmp(&window->subjects[i]->hash, &hash, sizeof hash) == 0)
            return window->subjects[i];
    return NULL;
}

static sw_status open_subject(sw_window *window, const sw_test *test, sw_subject *subject, sw_diag *diag)
{
    const sw_campaign *campaign = window->campaign;
    SW_TRY(sw_subject_open(&window->arena, subject, test, campaign->model, campaign->via,
                           &campaign->device->facts, diag));
    for (sw_emit_side side = 0; side <= SW_SIDE_OF_HOST && !subject->skipped; side++)
        if (sw_emit_has(&subject->program.layout, side) &&
            window->compilers->status[side] == SW_ERR_UNSUPPORTED)
            subject->skipped = window->compilers->why[side].message;
    sw_kin_describe(subject);
    return SW_OK;
}

static sw_status adopt(sw_window *window, const sw_subject *opened, sw_subject **out, sw_diag *diag)
{
    *out = sw_arena_copy(&window->arena, opened, 1, sizeof *opened);
    if (!*out)
        return sw_fail_nomem(diag);
    (*out)->program.id = (uint32_t)window->subject_count;
    window->subjects[window->subject_count++] = *out;
    return SW_OK;
}

static bool can_control(const sw_subject *guarded, const sw_subject *candidate)
{
    for (size_t i = 0; i < guarded->control_count; i++)
        if (guarded->controls[i].subject == candidate)
            return false;
    return !candidate->skipped && candidate->allowed.target_allowed;
}

static sw_status add_controls(sw_window *window, sw_subject *guarded, sw_diag *diag)
{
    for (int number = 0; number < SW_WEAKENINGS && guarded->control_count < SW_CONTROLS; number++) {
        sw_weakening weakening;
        SW_TRY(sw_weakening_make(&window->arena, guarded->test, number, &weakening, diag));
        if (!weakening.test || (weakening.is_slight && guarded->control_count))
            continue;
        sw_subject *control = find_subject(window, weakening.test), opened = { 0 };
        if (!control && !(weakening.is_slight && window->job_count > FEW_TESTS)) {
            SW_TRY(open_subject(window, weakening.test, &opened, diag));
            if (can_control(guarded, &opened))
                SW_TRY(adopt(window, &opened, &control, diag));
        }
        if (control && can_control(guarded, control))
            guarded->controls[guarded->control_count++] = (sw_control){ .subject = control };
    }
    return SW_OK;
}

static sw_status analyse(sw_window *window, sw_diag *diag)
{
    window->of_job = sw_arena_alloc(&window->arena, window->job_count, sizeof(sw_subject *));
    window->subjects =
        sw_arena_alloc(&window->arena, window->job_count * (1 + SW_CONTROLS), sizeof(sw_subject *));
    if (!window->of_job || !window->subjects)
        return sw_fail_nomem(diag);
    for (size_t i = 0; i < window->job_count && !atomic_load(&window->abandoned); i++) {
        const sw_test *test = window->jobs[i].entry->test;
        sw_subject opened = { .is_test = true };
        window->of_job[i] = find_subject(window, test);
        if (window->of_job[i])
            continue;
        SW_TRY(open_subject(window, test, &opened, diag));
        SW_TRY(adopt(window, &opened, &window->of_job[i], diag));
    }
    for (size_t i = 0, tests = window->subject_count; i < tests && !atomic_load(&window->abandoned); i++) {
        sw_subject *subject = window->subjects[i];
        const sw_allowed *allowed = &subject->allowed;
        if (!subject->skipped && !allowed->target_allowed && allowed->can_end && !allowed->undefined &&
            !allowed->incomplete)
            SW_TRY(add_controls(window, subject, diag));
    }
    sw_kin_relate(window->subjects, window->subject_count);
    return SW_OK;
}

static void build(const sw_window *window, sw_link *link, sw_subject *subject)
{
    sw_compiled_test *program = &subject->program;
    for (sw_emit_side side = 0; side <= SW_SIDE_OF_HOST && !subject->skipped; side++) {
        if (!sw_emit_has(&program->layout, side))
            continue;
        sw_text source = { 0 }, *image = side == SW_SIDE_OF_HOST ? &program->host_code : &program->kernel;
        sw_diag diag = window->compilers->why[side];
        sw_compiler compiler = window->compilers->of[side];
        compiler.apart = side == SW_SIDE_OF_KERNEL ? link : NULL;
        sw_emit(subject->test, &program->layout, side, &source);
        if (window->compilers->status[side] != SW_OK || sw_text_status(&source, &diag) != SW_OK ||
            sw_compile(&compiler, source.data, image, &diag) != SW_OK)
            sw_subject_fail(subject, diag.message);
        sw_text_close(&source);
    }
}

static void *build_subjects(void *argument)
{
    sw_window *window = argument;
    sw_link link = { .what = "the compiler" };
    setpriority(PRIO_PROCESS, (id_t)gettid(),
                getpriority(PRIO_PROCESS, 0) + 5); /* feeding the device comes first */
    for (size_t i; !atomic_load(&window->abandoned) &&
                   (i = atomic_fetch_add(&window->claimed, 1)) < window->subject_count;) {
        build(window, &link, window->subjects[i]);
        atomic_store(&window->subjects[i]->built, true);
        atomic_fetch_add(&window->built, 1);
    }
    sw_link_stop(&link);
    return NULL;
}

static void *prepare(void *argument)
{
    sw_window *window = argument;
    window->status = analyse(window, &window->diag);
    atomic_store(&window->analysed, true);
    if (window->status != SW_OK)
        return NULL;
    pthread_t helpers[MOST_COMPILERS];
    size_t started = 0, processors = window->campaign->device->facts.processors;
    while (started + 1 < processors && started + 1 < window->subject_count && started < MOST_COMPILERS &&
           pthread_create(&helpers[started], NULL, build_subjects, window) == 0)
        started++;
    build_subjects(window);
    while (started)
        pthread_join(helpers[--started], NULL);
    return NULL;
}

sw_window *sw_window_open(const sw_campaign *campaign, const sw_compilers *compilers, const sw_job *jobs,
                          size_t count)
{
    sw_window *window = calloc(1, sizeof *window);
    if (!window)
        return NULL;
    window->campaign = campaign;
    window->compilers = compilers;
    window->jobs = jobs;
    window->job_count = count;
    if (pthread_create(&window->thread, NULL, prepare, window) == 0)
        return window;
    free(window);
    return NULL;
}

void sw_window_close(sw_window *window)
{
    if (!window)
        return;
    atomic_store(&window->abandoned, true);
    pthread_join(window->thread, NULL);
    for (size_t i = 0; i < window->subject_count; i++)
        sw_subject_close(window->subjects[i]);
    sw_arena_close(&window->arena);
    free(window);
}
