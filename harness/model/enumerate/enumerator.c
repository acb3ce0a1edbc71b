#include "model/enumerate/enumerator.h"

#include "model/axioms/axioms.h"
#include "model/enumerate/waits.h"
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

static bool has_any(sw_enumerator *s, unsigned hazards)
{
    sw_hazard_witness witness;
    SW_EACH(hazard, hazards)
        if (sw_execution_has(&s->x, (sw_hazard)hazard, &witness))
            return true;
    return false;
}

/* Whether the open orders can be chosen so that the execution is allowed, and has one of `hazards` if there
 * are any. If so, they are. */
static bool choose_orders(sw_enumerator *s, unsigned hazards)
{
    int a, b;
    if (s->stopped || !judge(s) || (hazards && !has_any(s, hazards)))
        return false;
    if (!find_open_pair(&s->x, &a, &b))
        return true;
    size_t mark = save(s);
    order(s, a, b);
    if (choose_orders(s, hazards))
        return true;
    if (s->stopped)
        return false;
    restore(s, mark);
    order(s, b, a);
    return choose_orders(s, hazards);
}

/* Likewise, with the writes of x->last last. */
static bool complete(sw_enumerator *s, unsigned hazards)
{
    sw_execution *x = &s->x;
    SW_EACH(write, x->last)
        SW_EACH(other, x->must_pair[write])
            order(s, other, write);
    return !sw_image(x->chosen, x->last) && choose_orders(s, hazards);
}

/* Whether something waits in a way that no bound on a loop would end: at a barrier, or in a stream. */
static bool is_blocked(const sw_execution *x)
{
    for (int t = 0; t < x->test->thread_count; t++)
        if (x->absent[t] && !sw_op_is(x->paths[t]->events[x->first[t + 1] - x->first[t] - 1].instruction->op,
                                      SW_AWAITS_TASKS))
            return true;
    return x->stuck_events != 0;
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

/* Those that would be news. A filter speaks of final states, so under one only the executions that end, and
 * pass it, can count as racy. What the ISA leaves undefined counts in any. */
static unsigned wanted_hazards(const sw_enumerator *s)
{
    unsigned wanted =
        s->seek == SW_SEEK_ALL && !s->stalls ? s->x.program->possible_hazards & ~s->found.hazards : 0;
    if (s->seek == SW_SEEK_HAZARD && !s->stalls)
        wanted = s->sought;
    bool may_race =
        !s->x.test->filter || (wanted & SW_RACES && s->x.end == SW_PATH_ENDS && may_pass_filter(s));
    return may_race ? wanted : wanted & ~(unsigned)SW_RACES;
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
    return !s->only_hazards && (s->x.end == SW_PATH_ENDS ? wants_state(s) : wants_unending(s));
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

static void note_hazard(sw_enumerator *s, sw_hazard hazard)
{
    sw_findings *found = &s->found;
    sw_hazard_witness witness;
    s->stopped = s->seek == SW_SEEK_HAZARD;
    if (s->stopped)
        return;
    found->hazards |= 1U << hazard;
    if (hazard == SW_HAZARD_COUNT) {
        if (s->x.program->model->races_are_undefined)
            sw_describe_race(&s->x, &found->race);
    } else if (sw_execution_has(&s->x, hazard, &witness)) {
        sw_describe_hazard(&s->x, hazard, &witness, &found->hazard[hazard]);
        found->hazard_lines[hazard][0] = s->x.events[witness.a].instruction->line;
        found->hazard_lines[hazard][1] = witness.b == SW_NONE ? 0 : s->x.events[witness.b].instruction->line;
    }
}

/* Everything but the open orders is decided. */
static void conclude(sw_enumerator *s)
{
    s->x.program->work -= 40 + 4 * s->x.test->column_count;
    size_t mark = save(s);
    if (wants_outcome(s) && complete(s, 0))
        note_outcome(s);
    restore(s, mark);
    SW_EACH(hazard, wanted_hazards(s)) {
        if (!s->stopped && complete(s, 1U << hazard))
            note_hazard(s, (sw_hazard)hazard);
        restore(s, mark);
    }
    s->trail.size = mark;
}

/* A location's value from those of its cells. */
static sw_value final_value(const sw_enumerator *s, const sw_column *column)
{
    const sw_program *program = s->x.program;
    int root = sw_location_root(s->x.test, column->index);
    uint32_t size = s->x.test->locations[root].width / 8;
    uint64_t halves[2] = { 0, 0 };
    for (int i = 0; i < program->shown_count; i++) {
        const sw_shown_cell *shown = &program->shown[i];
        uint32_t at = sw_cell_offset(shown->cell) - column->element * size;
        if (sw_cell_root(shown->cell) != root || at >= size)
            continue;
        if (shown->size == size)
            return s->finals[i];
        halves[at / 8] |= ((uint64_t)s->finals[i] & UINT64_MAX >> (64 - 8 * shown->size)) << at % 8 * 8;
    }
    return size == 16 && halves[0] != halves[1] ? SW_TORN_VALUE
                                                : sw_value_wrap((sw_value)halves[0], 8 * size);
}

static void choose_final_values(sw_enumerator *s, int index);

static void show_cell(sw_enumerator *s, int index, sw_value value)
{
    uint64_t known = s->known, columns = s->x.program->shown[index].completes;
    s->finals[index] = value;
    SW_EACH(c, columns)
        s->state[c] = final_value(s, &s->x.test->columns[c]);
    s->known |= columns;
    choose_final_values(s, index + 1);
    s->known = s->stopped ? s->known : known;
}

/* A cell's final value is that of any write that can be last in coherence order. */
static void choose_final_values(sw_enumerator *s, int index)
{
    sw_execution *x = &s->x;
    if (index == x->program->shown_count) {
        conclude(s);
        return;
    }
    if ((x->program->work -= 40 + 4 * x->count) < 0)
        fail(s, sw_fail_work(s->diag));
    if (!wants_outcome(s) && !wanted_hazards(s))
        return;
    const sw_shown_cell *shown = &x->program->shown[index];
    sw_set writes = 0, last = x->last;
    SW_EACH(write, x->writes)
        writes |= sw_cells_correspond(x->events[write].cell, shown->cell) ? sw_only(write) : 0;
    if (!writes)
        show_cell(
            s, index,
            sw_cell_initial(x->test, sw_cell_root(shown->cell), sw_cell_offset(shown->cell), shown->size));
    SW_EACH(write, writes & ~sw_preimage(x->chosen, writes, writes)) {
        sw_value value;
        if (s->stopped || !sw_value_of(x, x->events[write].stored, &value))
            continue;
        x->last = last | sw_only(write);
        show_cell(s, index, value);
    }
    x->last = s->stopped ? x->last : last;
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
        choose_final_values(s, 0);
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
    unsigned hazards = for_outcome ? 0 : wanted_hazards(s);
    if ((!for_outcome && !hazards) || !judge(s))
        return;
    if (!for_outcome && !has_any(s, hazards))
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
    bool is_possible = sw_execution_reach(x);
    int idlers = 0;
    s->stalls = false;
    for (int t = 0; t < x->test->thread_count; t++) {
        idlers += x->paths[t]->idles;
        s->stalls |= x->paths[t]->stalls;
    }
    s->only_hazards = idlers > 0;
    s->known = 0;
    x->program->work -= 10 * x->test->thread_count + (x->program->has_waits ? 100 * (x->count + 1) : 0);
    if (!is_possible || idlers > 2 ||
        (!wants_outcome(s) && !wanted_hazards(s))) /* a race has only two sides */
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
    for (int i = 0; i < SW_HAZARD_COUNT; i++)
        sw_text_close(&search->found.hazard[i]);
    sw_text_close(&search->trail);
}
