/* Runs each thread alone on symbolic values, and forks wherever a value read decides what happens next.
 *
 * A round of a loop is idle if it leaves the live registers and memory as they were. Taking an idle round out
 * of an allowed execution leaves an allowed one with the same final state, as every axiom only forbids. So a
 * path needs an idle round only as its last, to stand for spinning for ever, or to show a race. */

#include "model/enumerate/hazards.h"
#include "model/enumerate/walker.h"

enum {
    MAX_STEPS = 50000,     /* instructions on a path */
    MAX_OPERATIONS = 1024, /* on values read, on a path: bounds the depth of evaluation */
    LOOK_BACK = 32,        /* earlier visits to loop heads that a visit is compared with */
    STEP_WORK = 100,
};

typedef struct sw_loop_visit {
    const struct sw_loop_visit *earlier;
    sw_expr *const *registers;
    int pc, event_count;
} sw_loop_visit;

static void walk(sw_walker *w, sw_path_cursor *at);

/* `so_far`, a truth value, and a equals b. */
static sw_expr *and_equal(sw_walker *w, sw_path_cursor *at, sw_expr *so_far, sw_expr *a, sw_expr *b)
{
    if (a == b || (sw_expr_is_constant(so_far) && !so_far->value))
        return so_far;
    sw_expr *equal = sw_expr_compare(w, at, SW_CMP_EQ, a, b);
    if (sw_expr_is_constant(equal))
        return equal->value ? so_far : equal;
    if (sw_expr_is_constant(so_far))
        return equal;
    return sw_expr_combine(w, at, (sw_expr){ .kind = SW_EXPR_ALU, .alu = SW_ALU_AND, .width = 64 }, so_far,
                           equal);
}

static sw_path *add_path(sw_walker *w)
{
    sw_thread_paths *flow = w->flow;
    if (flow->path_count == SW_MAX_PATHS) {
        w->status = sw_fail(w->diag, SW_ERR_LIMIT, "P%d has more than %d paths, which is the model's limit",
                            w->t, SW_MAX_PATHS);
        return NULL;
    }
    if (flow->path_count == w->capacity) {
        w->capacity = w->capacity ? 4 * w->capacity : 1;
        sw_path *paths = sw_arena_alloc(&w->program->arena, (size_t)w->capacity, sizeof *paths);
        if (!paths) {
            w->status = sw_fail_nomem(w->diag);
            return NULL;
        }
        if (flow->path_count)
            memcpy(paths, flow->paths, (size_t)flow->path_count * sizeof *paths);
        flow->paths = paths;
    }
    return &flow->paths[flow->path_count++];
}

/* The events from `round` on are those that spin. Their writes change nothing, so only their reads stay. */
static void finish(sw_walker *w, const sw_path_cursor *at, sw_path_end end, int round)
{
    sw_path *path = w->status == SW_OK ? add_path(w) : NULL;
    if (!path)
        return;
    sw_event *events = sw_walker_keep(w, w->events, at->event_count, sizeof *events);
    *path = (sw_path){ .events = events,
                       .guards = sw_walker_keep(w, w->guards, at->guard_count, sizeof(sw_guard)),
                       .registers =
                           sw_walker_keep(w, at->registers, w->thread->register_count, sizeof(sw_expr *)),
                       .event_count = at->event_count,
                       .guard_count = at->guard_count,
                       .steps = at->steps,
                       .end = end,
                       .stalls = at->stalls,
                       .idles = at->idles };
    for (int e = round; events && e < at->event_count; e++) {
        events[e].spins = true;
        events[e].writes = false;
        if (sw_has(at->control, e))
            w->flow->waits[events[e].instruction - w->thread->code] = true;
    }
}

static bool round_may_race(const sw_walker *w, const sw_path_cursor *at, int round)
{
    for (int e = round; e < at->event_count; e++)
        if (sw_access_may_race(w->program, &w->events[e]))
            return true;
    return false;
}

/* The value of the write that `e` may be merged with, or NULL. That is its thread's last write there, if it
 * is by the same instruction and no write of another thread can be ordered between them. */
static sw_expr *repeated(const sw_walker *w, int e)
{
    const sw_event *write = &w->events[e];
    bool publishes = false;
    while (--e >= 0 && !(w->events[e].writes && w->events[e].cell == write->cell))
        publishes |= sw_event_releases(&w->events[e]) || sw_op_is_barrier(w->events[e].instruction->op);
    if (e < 0 || w->events[e].instruction != write->instruction || write->is_async)
        return NULL;
    bool merges =
        sw_writes_alone(w->program, write) || (!publishes && sw_writes_unobserved(w->program, write));
    return merges ? w->events[e].stored : NULL;
}

/* The value that the write `e` replaces, or NULL if it must count as a change. An atomic that rewrites what
 * it read can be taken out, with its readers moved to the write before it, only if coherence order is total
 * there. Otherwise it may revive a value that another thread has replaced, and *must_stay is set. */
static sw_expr *replaced(const sw_walker *w, int e, bool *must_stay)
{
    const sw_event *write = &w->events[e];
    if (write->reads && !sw_cell_may_race(w->program, write->cell))
        return write->loaded;
    sw_expr *old = repeated(w, e);
    *must_stay |= !old;
    return old ? old : write->loaded;
}

static sw_expr *same_registers(sw_walker *w, sw_path_cursor *at, const sw_loop_visit *then)
{
    sw_expr *same = sw_expr_constant(w, 1);
    for (int r = 0; r < w->thread->register_count; r++)
        if (w->flow->live[at->pc] >> r & 1)
            same = and_equal(w, at, same, at->registers[r], then->registers[r]);
    return same;
}

/* The condition under which nothing has changed since an earlier visit, or NULL if something has. */
static sw_expr *idle_since(sw_walker *w, sw_path_cursor *at, const sw_loop_visit *then, bool *must_stay)
{
    sw_expr *idle = same_registers(w, at, then);
    for (int e = then->event_count; e < at->event_count; e++) {
        const sw_event *event = &w->events[e];
        sw_op op = event->instruction->op;
        if (event->cell == SW_NONE && !sw_op_is(op, SW_IS_FENCE | SW_AWAITS_TASKS))
            return NULL;
        if (!event->writes)
            continue;
        sw_expr *old = replaced(w, e, must_stay);
        if (!old)
            return NULL;
        idle = and_equal(w, at, idle, event->stored, old);
    }
    return idle;
}

/* Fork off the paths on which the round since `then` was idle. False if there are no others. */
static bool split_idle(sw_walker *w, sw_path_cursor *at, const sw_loop_visit *then)
{
    sw_path_cursor trial = *at;
    bool must_stay = false;
    sw_expr *idle = idle_since(w, &trial, then, &must_stay);
    if (!idle || !sw_walker_assume(w, &trial, idle, true))
        return true;
    at->operations = trial.operations;
    finish(w, &trial, SW_PATH_SPINS, then->event_count);
    if (must_stay)
        return true;
    if (!at->idles && round_may_race(w, at, then->event_count)) {
        trial.idles = true;
        trial.visits = then->earlier;
        walk(w, &trial);
    }
    return sw_walker_assume(w, at, idle, false);
}

static bool counter_moved(const sw_walker *w, const sw_path_cursor *at, const sw_loop_visit *then)
{
    for (int r = 0; r < w->thread->register_count; r++) {
        const sw_expr *now = at->registers[r], *old = then->registers[r];
        if ((w->flow->live[at->pc] >> r & 1) && sw_expr_is_constant(now) && sw_expr_is_constant(old) &&
            now->value != old->value)
            return true;
    }
    return false;
}

/* False if the path goes no further. */
static bool visit_head(sw_walker *w, sw_path_cursor *at)
{
    const sw_loop_visit *last = NULL, *then = at->visits;
    for (int back = 0; then && (back < LOOK_BACK || !last); back++, then = then->earlier) {
        if (then->pc != at->pc)
            continue;
        last = last ? last : then;
        if (!split_idle(w, at, then))
            return false;
    }
    if (last && (w->flow->counts_far || !counter_moved(w, at, last)) && ++at->rounds > w->bound) {
        for (int e = last->event_count; e < at->event_count; e++)
            w->flow->waits[w->events[e].instruction - w->thread->code] |= sw_has(at->control, e);
        finish(w, at, SW_PATH_CUT, at->event_count);
        if (w->status == SW_OK)
            w->flow->paths[w->flow->path_count - 1].repeats = same_registers(w, at, last);
        return false;
    }
    sw_loop_visit now = { at->visits,
                          sw_walker_keep(w, at->registers, w->thread->register_count, sizeof(sw_expr *)),
                          at->pc, at->event_count };
    at->visits = sw_walker_keep(w, &now, 1, sizeof now);
    return true;
}

/* Whether the branch at `pc` closes a loop, or leaves one that it is in. */
static bool may_end_loop(const sw_walker *w, int pc)
{
    for (int back = pc; back < w->thread->code_count; back++)
        if (sw_op_is(w->thread->code[back].op, SW_BRANCHES) && w->flow->target[back] <= pc &&
            (back == pc || w->flow->target[pc] > back))
            return true;
    return false;
}

static void run_branch(sw_walker *w, sw_path_cursor *at, const sw_instruction *instruction)
{
    int target = w->flow->target[at->pc - 1];
    if (instruction->compare == SW_CMP_ALWAYS) {
        at->pc = target;
        return;
    }
    sw_expr shape = { .kind = SW_EXPR_COMPARE,
                      .compare = instruction->compare,
                      .width = instruction->width,
                      .is_unsigned = instruction->is_unsigned };
    sw_expr *taken = sw_expr_combine(w, at, shape, sw_expr_operand(w, at, instruction->a),
                                     sw_expr_operand(w, at, instruction->b));
    at->control |= taken->reads;
    if (w->flow->has_loops && may_end_loop(w, at->pc - 1))
        SW_EACH(read, taken->reads)
            w->flow->ends_loop[w->events[read].instruction - w->thread->code] = true;
    if (!sw_expr_is_constant(taken)) {
        sw_path_cursor other = *at;
        sw_walker_assume(w, &other, taken, false);
        walk(w, &other);
    }
    if (sw_walker_assume(w, at, taken, true))
        at->pc = target;
}

static void overflow(sw_walker *w, const sw_path_cursor *at)
{
    if (w->flow->counts_far)
        finish(w, at, SW_PATH_CUT, at->event_count);
    else
        w->status = sw_fail(w->diag, SW_ERR_LIMIT,
                            "P%d runs more than %d accesses, fences and barriers, which is the model's limit",
                            w->t, SW_MAX_EVENTS);
}

static void stall(sw_walker *w, const sw_path_cursor *at)
{
    sw_path_cursor stalled = *at;
    stalled.stalls = true;
    finish(w, &stalled, SW_PATH_SPINS, at->event_count);
}

static bool has_warp_mate(const sw_walker *w)
{
    for (int t = 0; t < w->program->test->thread_count; t++)
        if (t != w->t && w->thread->warp != SW_NONE && w->program->test->threads[t].warp == w->thread->warp)
            return true;
    return false;
}

static void walk(sw_walker *w, sw_path_cursor *at)
{
    while (w->status == SW_OK && at->pc < w->thread->code_count) {
        const sw_instruction *instruction = &w->thread->code[at->pc];
        if ((w->program->work -= STEP_WORK) < 0) {
            w->status = sw_fail_work(w->diag);
            return;
        }
        if (at->guard_count + LOOK_BACK + 8 >= SW_MAX_GUARDS || at->steps >= MAX_STEPS ||
            at->operations >= MAX_OPERATIONS) {
            overflow(w, at);
            return;
        }
        if (w->flow->is_head[at->pc] && !visit_head(w, at))
            return;
        if (w->program->progress == SW_PROGRESS_LOCKSTEP && !at->idles &&
            !sw_op_is(instruction->op, SW_IS_LOCAL) && has_warp_mate(w))
            stall(w, at);
        at->pc++;
        at->steps++;
        if (sw_op_is(instruction->op, SW_BRANCHES))
            run_branch(w, at, instruction);
        else if (!sw_walker_run(w, at, instruction))
            return;
    }
    finish(w, at, SW_PATH_ENDS, at->event_count);
}

static sw_status unroll_thread(sw_program *program, int t, int bound, sw_diag *diag)
{
    sw_walker w; /* large, so only what is used is set */
    w.program = program;
    w.thread = &program->test->threads[t];
    w.flow = &program->threads[t];
    w.t = t;
    w.bound = bound;
    w.capacity = w.flow->path_count = 0;
    w.status = SW_OK;
    w.diag = diag;
    w.walk = walk;
    w.finish = finish;
    w.overflow = overflow;
    w.spare = (sw_expr){ .kind = SW_EXPR_CONSTANT };
    sw_path_cursor start = { 0 };
    for (int r = 0; r < w.thread->register_count; r++)
        start.registers[r] = sw_expr_constant(&w, w.thread->registers[r].initial);
    if (w.thread->agent.grid)
        w.flow->unstarted =
            (sw_path){ .registers =
                           sw_walker_keep(&w, start.registers, w.thread->register_count, sizeof(sw_expr *)) };
    if (program->progress == SW_PROGRESS_LAUNCH && !sw_thread_is_host(w.thread))
        stall(&w, &start);
    walk(&w, &start);
    return w.status;
}

sw_status sw_program_unroll(sw_program *program, int bound, sw_diag *diag)
{
    for (int t = 0; t < program->test->thread_count; t++) {
        sw_thread_paths *flow = &program->threads[t];
        sw_status status = unroll_thread(program, t, bound, diag);
        if (status == SW_ERR_LIMIT && flow->has_loops && !flow->counts_far) {
            flow->counts_far = true;
            status = unroll_thread(program, t, bound, diag);
        }
        SW_TRY(status);
    }
    program->possible_hazards = sw_possible_hazards(program);
    return SW_OK;
}
