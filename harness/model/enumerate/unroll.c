/* Runs each thread alone on symbolic values, and forks wherever a value read decides what happens next.
 *
 * A round of a loop is idle if it leaves the live registers and memory as they were. Taking an idle round out
 * of an allowed execution leaves an allowed one with the same final state, as every axiom only forbids. So a
 * path needs an idle round only as its last, to stand for spinning for ever, or to show a race. */

#include "model/enumerate/program.h"

enum {
    MAX_GUARDS = 512,
    MAX_STEPS = 50000,     /* instructions on a path */
    MAX_OPERATIONS = 1024, /* on values read, on a path: bounds the depth of evaluation */
    LOOK_BACK = 32,        /* earlier visits to loop heads that a visit is compared with */
    STEP_WORK = 100,
    BYTE_WORK = 16, /* keeps the paths within about 130 MB */
};

typedef struct visit {
    const struct visit *earlier;
    sw_expr *const *registers;
    int pc, event_count;
} visit;

/* How far one path has come. Its events and guards are the first of the walker's. */
typedef struct {
    sw_set control; /* reads that decided a branch or a wait */
    const visit *visits;
    int pc, event_count, guard_count, steps, operations, rounds;
    bool idles;
    sw_expr *registers[SW_MAX_REGISTERS];
} cursor;

typedef struct {
    sw_program *program;
    const sw_thread *thread;
    sw_thread_paths *flow;
    int t, bound, capacity;
    sw_status status;
    sw_diag *diag;
    sw_expr spare; /* stands in for what could not be allocated */
    sw_event events[SW_MAX_EVENTS];
    sw_guard guards[MAX_GUARDS];
} walker;

static void walk(walker *w, cursor *at);

static void *keep(walker *w, const void *objects, int count, size_t size)
{
    void *copy = sw_arena_copy(&w->program->arena, objects, (size_t)count, size);
    w->program->work -= BYTE_WORK * (int64_t)size * count;
    if (!copy)
        w->status = sw_fail_nomem(w->diag);
    return copy;
}

static sw_expr *intern(walker *w, sw_expr expr)
{
    sw_expr *copy = keep(w, &expr, 1, sizeof expr);
    return copy ? copy : &w->spare;
}

static sw_expr *constant(walker *w, sw_value value)
{
    return intern(w, (sw_expr){ .kind = SW_EXPR_CONSTANT, .value = value });
}

static bool is_constant(const sw_expr *expr)
{
    return expr->kind == SW_EXPR_CONSTANT;
}

static sw_expr *combine(walker *w, cursor *at, sw_expr shape, sw_expr *a, sw_expr *b)
{
    if (shape.kind == SW_EXPR_ALU && shape.alu == SW_ALU_MOV)
        a = b;
    if ((is_constant(a) && is_constant(b)) || (shape.kind == SW_EXPR_COMPARE && a == b))
        return constant(w, sw_expr_apply(&shape, a->value, b->value));
    at->operations++;
    shape.a = a;
    shape.b = b;
    shape.reads = a->reads | b->reads;
    return intern(w, shape);
}

static sw_expr *compute(walker *w, cursor *at, const sw_instruction *like, sw_alu alu, sw_expr *a, sw_expr *b)
{
    /* A copy of a value that already has the width is that value, so a loop that copies it changes nothing.
     */
    if (alu == SW_ALU_MOV && !is_constant(b) && b->width == like->width)
        return b;
    sw_expr shape = {
        .kind = SW_EXPR_ALU, .alu = alu, .width = like->width, .is_unsigned = like->is_unsigned
    };
    return combine(w, at, shape, a, b);
}

static sw_expr *compare(walker *w, cursor *at, sw_compare how, sw_expr *a, sw_expr *b)
{
    return combine(w, at, (sw_expr){ .kind = SW_EXPR_COMPARE, .compare = how, .width = 64 }, a, b);
}

/* `so_far`, a truth value, and a equals b. */
static sw_expr *and_equal(walker *w, cursor *at, sw_expr *so_far, sw_expr *a, sw_expr *b)
{
    if (a == b || (is_constant(so_far) && !so_far->value))
        return so_far;
    sw_expr *equal = compare(w, at, SW_CMP_EQ, a, b);
    if (is_constant(equal))
        return equal->value ? so_far : equal;
    if (is_constant(so_far))
        return equal;
    return combine(w, at, (sw_expr){ .kind = SW_EXPR_ALU, .alu = SW_ALU_AND, .width = 64 }, so_far, equal);
}

static sw_expr *operand(walker *w, const cursor *at, sw_operand from)
{
    return from.reg == SW_NONE ? constant(w, from.constant) : at->registers[from.reg];
}

/* Go on only where the condition is as wanted. False if it never is. */
static bool assume(walker *w, cursor *at, sw_expr *condition, bool wanted)
{
    if (is_constant(condition))
        return (condition->value != 0) == wanted;
    w->guards[at->guard_count++] = (sw_guard){ condition, wanted, at->event_count };
    return true;
}

static sw_event *emit(walker *w, cursor *at, sw_event event)
{
    event.depends = at->control;
    if (event.reads)
        event.loaded = intern(w, (sw_expr){ .kind = SW_EXPR_READ,
                                            .thread = w->t,
                                            .width = event.instruction->width,
                                            .reads = sw_only(at->event_count) });
    w->events[at->event_count] = event;
    return &w->events[at->event_count++];
}

static void set_stored(sw_event *event, sw_expr *stored, sw_set deciders)
{
    event->writes = true;
    event->stored = stored;
    event->depends |= stored->reads | deciders;
}

static sw_path *add_path(walker *w)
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
static void finish(walker *w, const cursor *at, sw_path_end end, int round)
{
    sw_path *path = w->status == SW_OK ? add_path(w) : NULL;
    if (!path)
        return;
    sw_event *events = keep(w, w->events, at->event_count, sizeof *events);
    *path = (sw_path){ .events = events,
                       .guards = keep(w, w->guards, at->guard_count, sizeof(sw_guard)),
                       .registers = keep(w, at->registers, w->thread->register_count, sizeof(sw_expr *)),
                       .event_count = at->event_count,
                       .guard_count = at->guard_count,
                       .steps = at->steps,
                       .end = end,
                       .idles = at->idles };
    for (int e = round; events && e < at->event_count; e++) {
        events[e].spins = true;
        events[e].writes = false;
        if (sw_has(at->control, e))
            w->flow->waits[events[e].instruction - w->thread->code] = true;
    }
}

static bool round_may_race(const walker *w, const cursor *at, int round)
{
    for (int e = round; e < at->event_count; e++)
        if (sw_access_may_race(w->program, &w->events[e]))
            return true;
    return false;
}

/* The value of the write that `e` may be merged with, or NULL. That is its thread's last write there, if it
 * is by the same instruction and no write of another thread can be ordered between them. */
static sw_expr *repeated(const walker *w, int e)
{
    const sw_event *write = &w->events[e];
    bool publishes = false;
    while (--e >= 0 && !(w->events[e].writes && w->events[e].cell == write->cell))
        publishes |= sw_event_releases(&w->events[e]) || sw_op_is_barrier(w->events[e].instruction->op);
    if (e < 0 || w->events[e].instruction != write->instruction)
        return NULL;
    bool merges =
        sw_writes_alone(w->program, write) || (!publishes && sw_writes_unobserved(w->program, write));
    return merges ? w->events[e].stored : NULL;
}

/* The value that the write `e` replaces, or NULL if it must count as a change. An atomic that rewrites what
 * it read can be taken out, with its readers moved to the write before it, only if coherence order is total
 * there. Otherwise it may revive a value that another thread has replaced, and *must_stay is set. */
static sw_expr *replaced(const walker *w, int e, bool *must_stay)
{
    const sw_event *write = &w->events[e];
    if (write->reads && !sw_cell_may_race(w->program, write->cell))
        return write->loaded;
    sw_expr *old = repeated(w, e);
    *must_stay |= !old;
    return old ? old : write->loaded;
}

/* The condition under which nothing has changed since an earlier visit, or NULL if something has. */
static sw_expr *idle_since(walker *w, cursor *at, const visit *then, bool *must_stay)
{
    sw_expr *idle = constant(w, 1);
    for (int r = 0; r < w->thread->register_count; r++)
        if (w->flow->live[at->pc] >> r & 1)
            idle = and_equal(w, at, idle, at->registers[r], then->registers[r]);
    for (int e = then->event_count; e < at->event_count; e++) {
        const sw_event *event = &w->events[e];
        sw_op op = event->instruction->op;
        if (event->cell == SW_NONE && !sw_op_is(op, SW_IS_FENCE))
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
static bool split_idle(walker *w, cursor *at, const visit *then)
{
    cursor trial = *at;
    bool must_stay = false;
    sw_expr *idle = idle_since(w, &trial, then, &must_stay);
    if (!idle || !assume(w, &trial, idle, true))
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
    return assume(w, at, idle, false);
}

static bool counter_moved(const walker *w, const cursor *at, const visit *then)
{
    for (int r = 0; r < w->thread->register_count; r++) {
        const sw_expr *now = at->registers[r], *old = then->registers[r];
        if ((w->flow->live[at->pc] >> r & 1) && is_constant(now) && is_constant(old) &&
            now->value != old->value)
            return true;
    }
    return false;
}

/* False if the path goes no further. */
static bool visit_head(walker *w, cursor *at)
{
    const visit *last = NULL, *then = at->visits;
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
        return false;
    }
    visit now = { at->visits, keep(w, at->registers, w->thread->register_count, sizeof(sw_expr *)), at->pc,
                  at->event_count };
    at->visits = keep(w, &now, 1, sizeof now);
    return true;
}

static void run_branch(walker *w, cursor *at, const sw_instruction *instruction)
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
    sw_expr *taken = combine(w, at, shape, operand(w, at, instruction->a), operand(w, at, instruction->b));
    at->control |= taken->reads;
    if (!is_constant(taken)) {
        cursor other = *at;
        assume(w, &other, taken, false);
        walk(w, &other);
    }
    if (assume(w, at, taken, true))
        at->pc = target;
}

static void run_cas(walker *w, cursor *at, sw_event *event)
{
    const sw_instruction *instruction = event->instruction;
    sw_expr *expected = operand(w, at, instruction->a), *desired = operand(w, at, instruction->b);
    sw_expr *equal =
        compare(w, at, SW_CMP_EQ, event->loaded, compute(w, at, instruction, SW_ALU_MOV, expected, expected));
    if (instruction->result != SW_NONE)
        at->registers[instruction->result] = event->loaded;

    cursor failed = *at;
    event->writes = false;
    assume(w, &failed, equal, false);
    walk(w, &failed);

    assume(w, at, equal, true);
    set_stored(event, compute(w, at, instruction, SW_ALU_MOV, desired, desired), equal->reads);
}

/* sem.acquire and lock: attempts that fail only read. */
static void run_retry(walker *w, cursor *at, sw_event *event)
{
    bool is_lock = sw_op_is(event->instruction->op, SW_IS_LOCK);
    sw_expr *passes = compare(w, at, is_lock ? SW_CMP_EQ : SW_CMP_GT, event->loaded, constant(w, 0));
    at->control |= passes->reads;

    cursor failed = *at;
    sw_test_order order = event->order;
    event->writes = false;
    event->order = SW_ORDER_RELAXED;
    assume(w, &failed, passes, false);
    finish(w, &failed, SW_PATH_SPINS, at->event_count - 1);
    if (!at->idles && sw_access_may_race(w->program, event)) {
        failed.idles = true;
        failed.pc--;
        walk(w, &failed);
    }

    event->order = order;
    assume(w, at, passes, true);
    sw_expr *one = constant(w, 1);
    set_stored(event, is_lock ? one : compute(w, at, event->instruction, SW_ALU_SUB, event->loaded, one),
               passes->reads);
}

/* A barrier's number may come from a register: then each number is a path. */
static void run_numbered(walker *w, cursor *at, sw_event *event)
{
    sw_expr *number = operand(w, at, event->instruction->a);
    event->number = (int)number->value;
    if (is_constant(number))
        return;
    at->control |= number->reads;
    event->depends |= number->reads;
    number = compute(w, at, event->instruction, SW_ALU_AND, number, constant(w, SW_BLOCK_BARRIERS - 1));
    for (event->number = SW_BLOCK_BARRIERS - 1;; event->number--) {
        cursor other = *at, *fork = event->number ? &other : at;
        assume(w, fork, compare(w, at, SW_CMP_EQ, number, constant(w, event->number)), true);
        w->guards[fork->guard_count - 1].position--; /* it holds even if the thread never gets past */
        if (fork == at)
            return;
        walk(w, fork);
    }
}

static void run_event(walker *w, cursor *at, const sw_instruction *instruction)
{
    sw_event made = sw_event_make(w->program->model, w->program->test, w->t, instruction);
    sw_expr *copied = NULL;
    if (sw_op_is(instruction->op, SW_IS_ASYNC))
        copied = emit(w, at, sw_event_copy_source(w->program->test, &made))->loaded;
    sw_event *event = emit(w, at, made);
    switch (instruction->op) {
    case SW_OP_STORE:
    case SW_OP_ATOM:
    case SW_OP_RED: {
        sw_alu alu = event->reads ? instruction->alu : SW_ALU_MOV;
        set_stored(event, compute(w, at, instruction, alu, event->loaded, operand(w, at, instruction->a)), 0);
        break;
    }
    case SW_OP_SEM_RELEASE:
        set_stored(event, compute(w, at, instruction, SW_ALU_ADD, event->loaded, constant(w, 1)), 0);
        break;
    case SW_OP_UNLOCK:
    case SW_OP_BULK_COPY:
        set_stored(event, copied ? copied : constant(w, 0), 0);
        break;
    case SW_OP_CAS:
        run_cas(w, at, event);
        break;
    case SW_OP_SEM_ACQUIRE:
    case SW_OP_LOCK:
        run_retry(w, at, event);
        break;
    case SW_OP_BAR_SYNC:
    case SW_OP_BAR_ARRIVE:
    case SW_OP_BULK_WAIT:
        run_numbered(w, at, event);
        break;
    case SW_OP_LOAD:
    case SW_OP_FENCE:
    case SW_OP_PROXY_FENCE:
    case SW_OP_BAR_WARP:
    case SW_OP_BAR_CLUSTER:
    case SW_OP_BULK_COMMIT:
    case SW_OP_MBARRIER_WAIT:
    case SW_OP_COMPUTE:
    case SW_OP_LABEL:
    case SW_OP_BRANCH:
        break;
    }
    if (instruction->result != SW_NONE && event->loaded)
        at->registers[instruction->result] = event->loaded;
}

static bool is_event(sw_op op)
{
    return !sw_op_is(op, SW_IS_LOCAL);
}

static bool has_room(const cursor *at, sw_op op)
{
    return at->event_count + is_event(op) + (sw_op_is(op, SW_IS_ASYNC)) <= SW_MAX_EVENTS &&
           at->guard_count + LOOK_BACK + 2 < MAX_GUARDS && at->steps < MAX_STEPS &&
           at->operations < MAX_OPERATIONS;
}

static void walk(walker *w, cursor *at)
{
    while (w->status == SW_OK && at->pc < w->thread->code_count) {
        const sw_instruction *instruction = &w->thread->code[at->pc];
        if ((w->program->work -= STEP_WORK) < 0) {
            w->status = sw_fail_work(w->diag);
            return;
        }
        if (!has_room(at, instruction->op)) {
            if (w->flow->counts_far)
                finish(w, at, SW_PATH_CUT, at->event_count);
            else
                w->status =
                    sw_fail(w->diag, SW_ERR_LIMIT,
                            "P%d runs more than %d accesses, fences and barriers, which is the model's limit",
                            w->t, SW_MAX_EVENTS);
            return;
        }
        if (w->flow->is_head[at->pc] && !visit_head(w, at))
            return;
        at->pc++;
        at->steps++;
        if (sw_op_is(instruction->op, SW_BRANCHES))
            run_branch(w, at, instruction);
        else if (sw_op_is(instruction->op, SW_COMPUTES))
            at->registers[instruction->result] =
                compute(w, at, instruction, instruction->alu, operand(w, at, instruction->a),
                        operand(w, at, instruction->b));
        else if (is_event(instruction->op))
            run_event(w, at, instruction);
    }
    finish(w, at, SW_PATH_ENDS, at->event_count);
}

static sw_status unroll_thread(sw_program *program, int t, int bound, sw_diag *diag)
{
    walker w; /* large, so only what is used is set */
    w.program = program;
    w.thread = &program->test->threads[t];
    w.flow = &program->threads[t];
    w.t = t;
    w.bound = bound;
    w.capacity = w.flow->path_count = 0;
    w.status = SW_OK;
    w.diag = diag;
    w.spare = (sw_expr){ .kind = SW_EXPR_CONSTANT };
    cursor start = { 0 };
    for (int r = 0; r < w.thread->register_count; r++)
        start.registers[r] = constant(&w, w.thread->registers[r].initial);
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
    return SW_OK;
}
