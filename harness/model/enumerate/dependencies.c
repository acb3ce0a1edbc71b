/* Tells real dependencies from fake ones (PTX ISA 8.10.4: an implementation may use "any chain of reasoning"
 * to find that a store does not depend on a load). It follows the thread's paths many times, with other
 * values for the reads in doubt, and sees whether the event ever changes. To miss a change can only allow
 * more. */

#include "model/enumerate/dependencies.h"
#include "base/random.h"

enum { MAX_PROBES = 256, MIXED_TRIALS = 400 };

typedef struct {
    sw_execution *x;
    int event, t;
    sw_set known;
    sw_value probes[MAX_PROBES];
    int probe_count, plain_count;   /* the first are the thread's constants as written */
    sw_value values[SW_MAX_EVENTS]; /* of the known reads */
    int trial;
} prober;

static void add_probe(prober *p, uint64_t bits)
{
    for (int i = 0; i < p->probe_count; i++)
        if (p->probes[i] == (sw_value)bits)
            return;
    if (p->probe_count < MAX_PROBES)
        p->probes[p->probe_count++] = (sw_value)bits;
}

/* The values that a comparison is likely to turn on: the constants at hand, their sums, differences and
 * quotients, and a few that have nothing to do with the test. */
static void choose_probes(prober *p)
{
    const sw_thread *thread = &p->x->test->threads[p->t];
    add_probe(p, 0);
    add_probe(p, 1);
    for (int pc = 0; pc < thread->code_count; pc++) {
        add_probe(p, (uint64_t)thread->code[pc].a.constant);
        add_probe(p, (uint64_t)thread->code[pc].b.constant);
    }
    for (int r = 0; r < thread->register_count; r++)
        add_probe(p, (uint64_t)thread->registers[r].initial);
    SW_EACH(read, p->known & sw_thread_events(p->x, p->t)) {
        sw_value value;
        if (sw_value_of(p->x, p->x->events[read].loaded, &value))
            add_probe(p, (uint64_t)(p->values[read] = value));
        else
            p->known &= ~sw_only(read);
    }
    p->plain_count = p->probe_count;
    add_probe(p, 0x5bd1e9955bd1e995U);
    add_probe(p, 0xa42e166aa42e166aU);
    for (int i = 0; i < p->plain_count; i++)
        for (int j = 0; j < p->plain_count; j++) {
            uint64_t a = (uint64_t)p->probes[i], b = (uint64_t)p->probes[j];
            add_probe(p, a + b);
            add_probe(p, a - b);
            add_probe(p, a ^ b);
            add_probe(p, a * b);
            add_probe(p, b ? a / b : 0);
        }
}

/* The first trials give every read in doubt one probe; the rest mix them. `key` names the read, on any path.
 */
static sw_value draw(const prober *p, uint64_t key)
{
    if (p->trial < p->probe_count)
        return p->probes[p->trial];
    sw_random random = { sw_random_mix(key) + (uint64_t)p->trial };
    int among = sw_random_below(&random, 4) ? p->plain_count : p->probe_count;
    return p->probes[sw_random_below(&random, (uint32_t)among)];
}

/* Whether one could stand for the other, as when both arms of a branch make the same store. */
static bool alike(const sw_event *a, const sw_event *b, bool exact)
{
    const sw_instruction *one = a->instruction, *other = b->instruction;
    return a->cell == b->cell && a->role == b->role && a->number == b->number &&
           (exact ? one == other
                  : one->op == other->op && a->location == b->location && one->order == other->order &&
                        a->scope == b->scope && a->proxy == b->proxy);
}

static int alike_before(const sw_path *path, int e, bool exact)
{
    int count = 0;
    for (int earlier = 0; earlier < e; earlier++)
        count += alike(&path->events[earlier], &path->events[e], exact);
    return count;
}

/* The event of the execution that event `e` of the path repeats: the same run of the same instruction, or, if
 * not `exact`, the one with as many like it before. SW_NONE if there is none. */
static int counterpart(const prober *p, const sw_path *path, int e, bool exact)
{
    int before = alike_before(path, e, exact);
    p->x->program->work -= 10 + 2 * e;
    SW_EACH(other, sw_thread_events(p->x, p->t))
        if (alike(&p->x->events[other], &path->events[e], exact) && before-- == 0)
            return other;
    return SW_NONE;
}

static sw_value load(const prober *p, const sw_path *path, int e)
{
    int read = counterpart(p, path, e, true);
    if (read == SW_NONE)
        read = counterpart(p, path, e, false);
    if (read != SW_NONE && sw_has(p->known, read))
        return p->values[read];
    const sw_event *event = &path->events[e];
    uint64_t pc = (uint64_t)(event->instruction - p->x->test->threads[p->t].code);
    return sw_value_wrap(
        draw(p, (uint64_t)event->cell << 32 | pc << 16 | (uint64_t)alike_before(path, e, true)),
        8 * event->size);
}

static sw_value evaluate(const prober *p, const sw_path *path, sw_expr *expr)
{
    if (expr->kind != SW_EXPR_CONSTANT && expr->stamp != p->x->stamp) {
        p->x->program->work -= 8;
        expr->value = expr->kind == SW_EXPR_READ
                          ? load(p, path, sw_first(expr->reads))
                          : sw_expr_apply(expr, evaluate(p, path, expr->a), evaluate(p, path, expr->b));
        expr->stamp = p->x->stamp;
    }
    return expr->value;
}

static bool is_taken(const prober *p, const sw_path *path)
{
    p->x->program->work -= 4 + path->guard_count;
    for (const sw_guard *guard = path->guards; guard < path->guards + path->guard_count; guard++)
        if ((evaluate(p, path, guard->condition) != 0) != guard->wanted)
            return false;
    return !path->idles && !path->stalls;
}

typedef enum { DOES_NOT_HAPPEN, MAY_HAPPEN /* past the loop bound */, HAPPENS } trial_result;

/* Whether the event happens in one trial, and with what value. Paths share their first expressions, and so
 * their values. */
static trial_result run_trial(const prober *p, sw_value *value)
{
    const sw_thread_paths *flow = &p->x->program->threads[p->t];
    const sw_event *event = &p->x->events[p->event];
    trial_result result = DOES_NOT_HAPPEN;
    p->x->stamp++;
    for (const sw_path *path = flow->paths; path < flow->paths + flow->path_count && result != HAPPENS;
         path++) {
        if (!is_taken(p, path))
            continue;
        /* While every read gives one value, a loop that has come back to the same registers never ends. */
        bool is_endless = p->trial < p->probe_count && path->repeats && evaluate(p, path, path->repeats);
        result = path->end == SW_PATH_CUT && !is_endless ? MAY_HAPPEN : result;
        for (int e = 0; e < path->event_count; e++) {
            if (!alike(&path->events[e], event, false) || path->events[e].writes != event->writes)
                continue;
            bool exact = counterpart(p, path, e, true) == p->event;
            if (exact || counterpart(p, path, e, false) == p->event) {
                *value = event->writes ? evaluate(p, path, path->events[e].stored) : 0;
                result = HAPPENS;
            }
            if (exact)
                break;
        }
    }
    p->x->stamp++;
    return result;
}

bool sw_event_is_certain(sw_execution *x, int e, sw_set known, sw_value *value)
{
    prober p = { .x = x, .event = e, .t = x->events[e].thread, .known = known };
    choose_probes(&p);
    x->program->work -= 20 * (int64_t)p.probe_count * p.plain_count;
    sw_set doubted = x->reads & ~known & sw_thread_events(x, p.t);
    bool is_simple = !(doubted & (doubted - 1)) && x->program->threads[p.t].path_count == 1;
    bool has_value = false;
    for (; p.trial < p.probe_count + (is_simple ? 0 : MIXED_TRIALS) && x->program->work >= 0; p.trial++) {
        sw_value stored = 0;
        trial_result result = run_trial(&p, &stored);
        if (result == DOES_NOT_HAPPEN || (result == HAPPENS && has_value && stored != *value))
            return false;
        *value = result == HAPPENS ? stored : *value;
        has_value |= result == HAPPENS;
    }
    return has_value;
}
