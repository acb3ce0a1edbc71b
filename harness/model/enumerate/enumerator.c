#include "model/enumerate/enumerator.h"

#include "model/axioms/axioms.h"
#include "model/explain/describe.h"

static void fail(sw_enumerator *s, sw_status status)
{
    s->status = status;
    s->stopped = true;
}

/* A tenth of all the work has gone on less than a thousandth of these paths' choices. */
static bool is_hopeless(const sw_enumerator *s)
{
    return s->work_at_start - s->x.program->work > SW_ENUMERATOR_WORK / 10 && s->done < 1e-3;
}

static bool judge(sw_enumerator *s)
{
    if (!s->judged && (s->x.program->work < 0 || is_hopeless(s)))
        fail(s, sw_fail_work(s->diag));
    else if (!s->judged)
        s->judged = sw_execution_judge(&s->x, s->waived);
    return s->judged;
}

/* Push the chosen orders, and give their place on the trail. */
static size_t save(sw_enumerator *s)
{
    size_t mark = s->trail.size;
    sw_text_append(&s->trail, s->x.chosen, (size_t)s->x.count * sizeof(sw_set));
    if (s->trail.failed)
        fail(s, sw_fail_nomem(s->diag));
    return mark;
}

/* Go back to them, and leave them on top of the trail. A search that has stopped keeps what it found. */
static void restore(sw_enumerator *s, size_t mark)
{
    size_t size = (size_t)s->x.count * sizeof(sw_set);
    if (s->stopped || !size)
        return;
    if (memcmp(s->x.chosen, s->trail.data + mark, size) != 0) {
        memcpy(s->x.chosen, s->trail.data + mark, size);
        s->judged = false;
    }
    s->trail.size = mark + size;
}

static void order(sw_enumerator *s, int first, int second)
{
    sw_execution *x = &s->x;
    if (sw_has(x->chosen[first], second))
        return;
    if (sw_has(x->writes, first))
        sw_relation_extend(x->chosen, x->count, first, sw_only(second));
    else
        x->chosen[first] |= sw_only(second);
    s->judged = false;
}

/* Two events that must be ordered and are not yet, the likelier first. */
static bool find_open_pair(const sw_execution *x, int *a, int *b)
{
    SW_EACH(one, x->writes | x->sc_fences) {
        const sw_set *ordered = sw_has(x->writes, one) ? x->chosen : x->base;
        SW_EACH(other, x->must_pair[one] & ~ordered[one] & ~sw_below(one))
            if (!sw_has(ordered[other], one)) {
                bool swap = sw_has(x->cause[other], one);
                *a = swap ? other : one;
                *b = swap ? one : other;
                return true;
            }
    }
    return false;
}

static bool has_race(const sw_enumerator *s)
{
    int a, b;
    return sw_execution_race(&s->x, &a, &b);
}

/* Whether the open orders can be chosen so that the execution is allowed, and racy if asked. If so, they are.
 */
static bool choose_orders(sw_enumerator *s, bool racy)
{
    int a, b;
    if (s->stopped || !judge(s) || (racy && !has_race(s)))
        return false;
    if (!find_open_pair(&s->x, &a, &b))
        return true;
    size_t mark = save(s);
    order(s, a, b);
    if (choose_orders(s, racy))
        return true;
    if (s->stopped)
        return false;
    restore(s, mark);
    order(s, b, a);
    return choose_orders(s, racy);
}

/* Likewise, with the writes of x->last last. */
static bool complete(sw_enumerator *s, bool racy)
{
    sw_execution *x = &s->x;
    SW_EACH(write, x->last)
        SW_EACH(other, x->must_pair[write])
            order(s, other, write);
    return !sw_image(x->chosen, x->last) && choose_orders(s, racy);
}

/* A filter speaks of final states, so under one only the executions that end can count as racy. */
static bool wants_race(const sw_enumerator *s)
{
    bool sought = s->seek == SW_SEEK_RACE || (s->seek == SW_SEEK_ALL && !s->found.racy);
    return sought && s->x.program->model->has_races && (s->x.end == SW_PATH_ENDS || !s->x.test->filter);
}

static bool is_blocked(const sw_execution *x)
{
    for (int t = 0; t < x->test->thread_count; t++)
        if (x->absent[t])
            return true;
    return false;
}

/* Whether it would be news that these paths, which do not all end, can be taken. */
static bool wants_unending(const sw_enumerator *s)
{
    if (s->x.end == SW_PATH_CUT)
        return s->seek == SW_SEEK_ALL && !s->found.cut;
    if (s->seek != SW_SEEK_ALL)
        return s->seek == SW_SEEK_HANG;
    return !s->found.hangs || (!s->found.barrier_hangs && is_blocked(&s->x));
}

typedef enum { NO, MAYBE, YES } truth;

static truth truth_of(const sw_enumerator *s, const sw_prop *prop)
{
    if (prop->kind == SW_PROP_COMPARE) {
        bool is_open = (prop->a.column != SW_NONE && !(s->known >> prop->a.column & 1)) ||
                       (prop->b.column != SW_NONE && !(s->known >> prop->b.column & 1));
        if (is_open)
            return MAYBE;
        return sw_prop_holds(prop, s->state) ? YES : NO;
    }
    truth left = truth_of(s, prop->left);
    if (prop->kind == SW_PROP_NOT)
        return (truth)(YES - left);
    truth right = truth_of(s, prop->right);
    return (prop->kind == SW_PROP_AND) == (left < right) ? left : right;
}

static bool may_pass_filter(const sw_enumerator *s)
{
    return !s->x.test->filter || truth_of(s, s->x.test->filter) != NO;
}

/* Whether a final state that agrees with the known columns could be news. */
static bool wants_state(const sw_enumerator *s)
{
    const sw_test *test = s->x.test;
    if (s->seek == SW_SEEK_TARGET)
        return may_pass_filter(s) &&
               truth_of(s, test->question) != (test->quantifier == SW_FORALL ? YES : NO);
    if (s->seek != SW_SEEK_ALL)
        return false;
    uint64_t shown = (uint64_t)sw_below(test->state_width);
    bool is_old = (s->known & shown) == shown && sw_state_set_find(&s->found.states, s->state) != SW_NONE;
    return !s->found.can_end || (!is_old && may_pass_filter(s));
}

static bool wants_outcome(const sw_enumerator *s)
{
    return !s->only_races && (s->x.end == SW_PATH_ENDS ? wants_state(s) : wants_unending(s));
}

static void note_outcome(sw_enumerator *s)
{
    sw_findings *found = &s->found;
    if (s->seek != SW_SEEK_ALL) {
        s->stopped = true;
    } else if (s->x.end == SW_PATH_CUT) {
        found->cut = true;
    } else if (s->x.end == SW_PATH_SPINS) {
        if (!found->hangs)
            sw_describe_hang(&s->x, &found->hang);
        found->hangs = true;
        found->barrier_hangs |= is_blocked(&s->x);
    } else {
        found->can_end = true;
        sw_status status = may_pass_filter(s) ? sw_states_add(&found->states, s->state, s->diag) : SW_OK;
        if (status != SW_OK)
            fail(s, status);
    }
}

static void note_race(sw_enumerator *s)
{
    if (s->seek == SW_SEEK_RACE) {
        s->stopped = true;
        return;
    }
    s->found.racy = true;
    if (s->x.program->model->races_are_undefined)
        sw_describe_race(&s->x, &s->found.race);
}

/* Everything but the open orders is decided. */
static void conclude(sw_enumerator *s)
{
    s->x.program->work -= 40 + 4 * s->x.test->column_count;
    size_t mark = save(s);
    if (wants_outcome(s) && complete(s, false))
        note_outcome(s);
    restore(s, mark);
    if (!s->stopped && wants_race(s) && may_pass_filter(s) && complete(s, true))
        note_race(s);
    restore(s, mark);
    s->trail.size = mark;
}

static void show_location(sw_enumerator *s, int root, sw_value value)
{
    const sw_test *test = s->x.test;
    for (int c = 0; c < test->column_count; c++)
        if (test->columns[c].thread == SW_NONE && sw_location_root(test, test->columns[c].index) == root) {
            s->state[c] = value;
            s->known |= (uint64_t)1 << c;
        }
}

/* A location's final value is that of any write that can be last in coherence order. */
static void choose_final_values(sw_enumerator *s)
{
    sw_execution *x = &s->x;
    uint64_t known = s->known, open = (uint64_t)sw_below(x->test->column_count) & ~known;
    if (!open) {
        conclude(s);
        return;
    }
    if ((x->program->work -= 40 + 4 * x->count) < 0)
        fail(s, sw_fail_work(s->diag));
    if (!wants_outcome(s) && !wants_race(s))
        return;
    int root = sw_location_root(x->test, x->test->columns[sw_first(open)].index);
    sw_set writes = 0, last = x->last;
    SW_EACH(write, x->writes)
        writes |= sw_cell_root(x->events[write].cell) == root ? sw_only(write) : 0;
    if (!writes) {
        show_location(s, root, x->test->locations[root].initial);
        choose_final_values(s);
    }
    SW_EACH(write, writes & ~sw_preimage(x->chosen, writes, writes)) {
        sw_value value;
        if (s->stopped || !sw_value_of(x, x->events[write].stored, &value))
            continue;
        s->known = known;
        show_location(s, root, value);
        x->last = last | sw_only(write);
        choose_final_values(s);
    }
    if (!s->stopped) {
        x->last = last;
        s->known = known;
    }
}

static void show_registers(sw_enumerator *s)
{
    sw_execution *x = &s->x;
    s->known = 0;
    for (int c = 0; x->end == SW_PATH_ENDS && c < x->test->column_count; c++) {
        const sw_column *column = &x->test->columns[c];
        if (column->thread != SW_NONE &&
            sw_value_of(x, x->paths[column->thread]->registers[column->index], &s->state[c]))
            s->known |= (uint64_t)1 << c;
    }
}

static void settle(sw_enumerator *s)
{
    if (!sw_values_settle(&s->x, s->waived & SW_WAIVE_THIN_AIR ? &s->guess : NULL))
        return;
    if (s->x.pinned)
        show_registers(s);
    if (s->x.end == SW_PATH_ENDS)
        choose_final_values(s);
    else
        conclude(s);
}

/* Fairness: a read that spins for ever comes to see a write that is last in coherence order. */
static bool must_see_last(const sw_execution *x, int read)
{
    return x->end == SW_PATH_SPINS && x->events[read].spins;
}

/* The writes that the read could read, going by the orders so far, and whether it could read the initial one.
 */
static sw_set find_sources(const sw_enumerator *s, int read, bool *initial)
{
    const sw_execution *x = &s->x;
    sw_set writes = x->same_cell[read] & x->writes;
    sw_set seen = s->waived ? 0 : sw_preimage(x->cause, writes, sw_only(read));
    *initial = !seen && !(writes && must_see_last(x, read));
    if (s->waived)
        return writes;
    sw_set hidden = sw_preimage(x->chosen, writes, must_see_last(x, read) ? writes : seen);
    return writes & ~hidden & ~sw_caused_by_read(x, read);
}

static void choose_sources(sw_enumerator *s, sw_set open);

static void try_source(sw_enumerator *s, sw_set open, int read, int source, size_t mark)
{
    sw_execution *x = &s->x;
    if (s->stopped)
        return;
    sw_set last = x->last;
    double share = s->share, done = s->done;
    x->source[read] = source;
    if (source >= 0) {
        x->rf[source] |= sw_only(read);
        x->last |= must_see_last(x, read) ? sw_only(source) : 0;
    }
    choose_sources(s, open & ~sw_only(read));
    if (s->stopped)
        return;
    if (source >= 0)
        x->rf[source] &= ~sw_only(read);
    s->share = share;
    s->done = done + share;
    x->source[read] = SW_UNCHOSEN;
    x->last = last;
    restore(s, mark);
}

/* Reads that a guard or the final state needs go first, so that a dead end or an old state shows early. */
static void choose_sources(sw_enumerator *s, sw_set open)
{
    sw_execution *x = &s->x;
    s->judged = false;
    sw_values_forget(x);
    if (!sw_guards_hold(x))
        return;
    show_registers(s);
    bool for_outcome = wants_outcome(s);
    if (!for_outcome && !(wants_race(s) && may_pass_filter(s)))
        return;
    if (!judge(s) || (!for_outcome && !has_race(s)))
        return;
    if (!open) {
        settle(s);
        return;
    }
    int read = x->blocker != SW_NONE ? x->blocker : sw_first(open);
    bool initial;
    sw_set sources = find_sources(s, read, &initial);
    size_t mark = save(s);
    s->share /= sources ? sw_size(sources) + initial : 1;
    if (initial)
        try_source(s, open, read, SW_INITIAL, mark);
    SW_EACH(write, sources)
        try_source(s, open, read, write, mark);
    s->trail.size = mark;
}

static void search_paths(sw_enumerator *s)
{
    sw_execution *x = &s->x;
    int idlers = 0;
    for (int t = 0; t < x->test->thread_count; t++)
        idlers += x->paths[t]->idles;
    s->only_races = idlers > 0;
    s->known = 0;
    sw_execution_reach(x);
    x->program->work -= 10 * x->test->thread_count + (x->program->has_waits ? 100 * x->count : 0);
    if (idlers > 2 || (!wants_outcome(s) && !wants_race(s))) /* a race has only two sides */
        return;
    if (x->count <= SW_MAX_EVENTS) {
        x->program->work -= 200 + 4 * (int64_t)x->count * x->count;
        s->work_at_start = x->program->work;
        s->share = 1;
        s->done = 0;
        sw_execution_build(x);
        choose_sources(s, x->reads);
    } else if (x->program->has_loops) {
        s->found.cut = true;
    } else {
        fail(s, sw_fail(s->diag, SW_ERR_LIMIT, "%d accesses, fences and barriers: the model's limit is %d",
                        x->count, SW_MAX_EVENTS));
    }
}

sw_status sw_enumerator_run(sw_enumerator *search, sw_seek seek, unsigned waived)
{
    sw_program *program = search->x.program;
    int threads = program->test->thread_count, choice[SW_MAX_THREADS] = { 0 };
    search->seek = seek;
    search->waived = waived;
    search->stopped = false;
    search->status = SW_OK;
    search->trail.size = 0;
    if (seek == SW_SEEK_ALL)
        search->found.cut = false;
    for (bool more = true; more && !search->stopped;) {
        if (program->work < 0)
            return sw_fail_work(search->diag);
        for (int t = 0; t < threads; t++)
            search->x.paths[t] = &program->threads[t].paths[choice[t]];
        search_paths(search);
        more = false;
        for (int t = 0; t < threads && !more; t++) {
            more = ++choice[t] < program->threads[t].path_count;
            choice[t] = more ? choice[t] : 0;
        }
    }
    /* A probe that ran out of work gave no real answer. */
    return search->status == SW_OK && program->work < 0 ? sw_fail_work(search->diag) : search->status;
}

void sw_enumerator_open(sw_enumerator *search, sw_program *program, sw_diag *diag)
{
    memset(search, 0,
           offsetof(sw_enumerator, x)); /* the execution is large, and is filled in as it is used */
    search->found.states.width = (size_t)program->test->state_width;
    search->diag = diag;
    search->x.program = program;
    search->x.test = program->test;
    search->x.stamp = 0;
}

void sw_enumerator_close(sw_enumerator *search)
{
    sw_state_set_close(&search->found.states);
    sw_text_close(&search->found.hang);
    sw_text_close(&search->found.race);
    sw_text_close(&search->trail);
}
