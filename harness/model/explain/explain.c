#include "model/explain/explain.h"

#include "model/analysis.h"
#include "model/explain/cycle.h"
#include "model/explain/describe.h"
#include "syntax/print.h"

enum { SEEK_WORK = 50000000, MAX_GUESSES = 8 };

typedef struct {
    sw_analysis analysis;
    sw_arena arena;
    sw_allowed allowed;
    sw_cycle cycle;
    sw_set at_fault;      /* the events of the hazard that is shown */
    sw_text *out, *graph; /* the graph is NULL once it is drawn */
    sw_status status;
    bool gave_up; /* some search was too large */
} explainer;

static sw_execution *execution(explainer *e)
{
    return &e->analysis.search.x;
}

/* An explanation that costs too much is left vaguer, as the answer itself is known. */
static bool seek(explainer *e, sw_seek what, unsigned waived)
{
    e->analysis.program.work = waived ? SEEK_WORK : SW_ENUMERATOR_WORK;
    sw_status status =
        e->analysis.is_unrolled ? sw_enumerator_run(&e->analysis.search, what, waived) : SW_ERR_LIMIT;
    e->gave_up |= status == SW_ERR_LIMIT;
    if (status != SW_OK && status != SW_ERR_LIMIT)
        e->status = status;
    return status == SW_OK && e->analysis.search.stopped;
}

/* The first finding gives the graph, with the text since `start` as its caption. */
static void draw(explainer *e, bool has_execution, size_t start)
{
    if (e->graph)
        sw_graph_draw(has_execution ? execution(e) : NULL, &e->cycle, e->at_fault,
                      e->analysis.program.test->name, sw_text_string(e->out) + (e->out->failed ? 0 : start),
                      e->graph);
    e->graph = NULL;
}

/* The events are of one run of an instruction. */
static void describe_row(explainer *e, sw_set events)
{
    sw_execution *x = execution(e);
    const sw_event *event = &x->events[sw_first(events)];
    sw_text_format(e->out, "  P%d: ", event->thread);
    sw_instruction_print(x->test, event->thread, event->instruction, e->out);
    sw_describe_effects(x, events, "  -- ", e->out);
    sw_text_put(e->out, events & e->at_fault ? "  <- hazard\n" : "\n");
}

static void describe_execution(explainer *e, const char *heading)
{
    sw_text_put(e->out, heading);
    for (int event = 0; event < execution(e)->count; event++)
        if (sw_first(sw_step_events(execution(e), event)) == event)
            describe_row(e, sw_step_events(execution(e), event));
}

static void describe_cycle(explainer *e)
{
    bool chooses_fences = false;
    for (int i = 0; i < e->cycle.count; i++) {
        describe_row(e, sw_only(e->cycle.steps[i].from));
        sw_text_format(e->out, "        %s\n", sw_edge_words(e->cycle.steps[i].edge));
        chooses_fences |= e->cycle.steps[i].edge == SW_EDGE_FENCE_ORDER;
    }
    sw_text_put(e->out, "  ");
    sw_describe_event(execution(e)->test, &execution(e)->events[e->cycle.steps[0].from], e->out);
    sw_text_put(e->out, ", where the cycle began.\n");
    if (chooses_fences)
        sw_text_put(e->out, "The sc fences must take some order, and every other order is forbidden too.\n");
}

static void describe_state(explainer *e)
{
    const sw_test *test = e->analysis.program.test;
    if (!test->state_width)
        return;
    sw_text_put(e->out, " (");
    sw_state_print(test, e->analysis.search.state, e->out);
    sw_text_put(e->out, ")");
}

static bool interleaving_allows(explainer *e)
{
    sw_allowed allowed;
    sw_diag unused = { 0 };
    return sw_model_check(&e->arena, &sw_model_sc, e->analysis.program.test, (sw_machine){ 0 }, &allowed,
                          &unused) == SW_OK &&
           allowed.target_allowed;
}

/* Says whether it found any. */
static bool describe_links(explainer *e, bool only_waits)
{
    sw_text links = { 0 };
    if (only_waits)
        sw_describe_missing_wait(execution(e), &links);
    else
        sw_describe_missing_sync(execution(e), &e->cycle, &links);
    bool found = links.size > 0;
    for (const char *line = sw_text_string(&links); *line && !links.failed;) {
        int length = (int)strcspn(line, "\n");
        sw_text_format(e->out, "Missing link: %.*s.\n", length, line);
        line += length + (line[length] != '\0');
    }
    e->out->failed |= links.failed;
    sw_text_close(&links);
    return found;
}

static void describe_interleaving(explainer *e, bool found)
{
    int a, b;
    if (e->allowed.separate || (found && describe_links(e, true)))
        return;
    sw_text_put(e->out,
                "Missing link: a wait. Threads that simply take turns can reach the target, so no order, "
                "scope or fence forbids it: it takes a barrier, a lock or a wait for a signal.\n");
    if (found && !e->allowed.undefined && sw_execution_race(execution(e), &a, &b)) {
        sw_text_put(e->out, "There is a ");
        sw_describe_race(execution(e), e->out);
        sw_text_put(e->out, ".\n");
    }
}

static void describe_separate(explainer *e)
{
    if (e->allowed.separate)
        sw_text_format(e->out,
                       "%s. No order or scope will help: move it to memory that both threads share.\n",
                       e->allowed.separate);
}

static void explain_allowed(explainer *e)
{
    size_t start = e->out->size;
    bool found = seek(e, SW_SEEK_TARGET, 0);
    sw_text_put(e->out, "The target");
    if (found)
        describe_state(e);
    sw_text_format(e->out, " is allowed under %s.\n", e->analysis.program.model->name);
    describe_separate(e);
    if (!e->analysis.program.test->state_width)
        sw_text_put(e->out,
                    "The question names no register or location, so any execution that ends will do.\n");
    else if (interleaving_allows(e))
        describe_interleaving(e, found);
    else if (found)
        describe_links(e, false);
    draw(e, found, start);
    if (found)
        describe_execution(e, "Witness execution:\n");
}

/* Try the constants of the proposition as the value that comes out of thin air. */
static bool seek_guessing(explainer *e, const sw_prop *prop, unsigned waived, int *tries)
{
    if (prop->kind != SW_PROP_COMPARE)
        return seek_guessing(e, prop->left, waived, tries) ||
               (prop->right && seek_guessing(e, prop->right, waived, tries));
    sw_value constant = prop->a.column == SW_NONE ? prop->a.constant : prop->b.constant;
    for (uint64_t offset = 0; offset < 2 && *tries < MAX_GUESSES; offset++, ++*tries) {
        e->analysis.search.guess = (sw_value)((uint64_t)constant + offset);
        if (seek(e, SW_SEEK_TARGET, waived | SW_WAIVE_THIN_AIR))
            return true;
    }
    return false;
}

/* Find an execution that reaches the target and breaks as few axioms as it can. */
static bool seek_nearest(explainer *e)
{
    const sw_program *program = &e->analysis.program;
    unsigned waived = (1U << program->model->axiom_count) - 1;
    if (!seek(e, SW_SEEK_TARGET, waived)) {
        int tries = 0, more_tries = 0;
        return seek_guessing(e, program->test->question, 0, &tries) ||
               seek_guessing(e, program->test->question, waived, &more_tries);
    }
    bool in_place = true;
    for (int i = 0; i < program->model->axiom_count; i++) {
        unsigned fewer = waived & ~(1U << i);
        if (fewer && (in_place = seek(e, SW_SEEK_TARGET, fewer)))
            waived = fewer;
    }
    return in_place || seek(e, SW_SEEK_TARGET, waived);
}

static void explain_unreachable(explainer *e)
{
    const char *model = e->analysis.program.model->name;
    if (e->allowed.separate)
        sw_text_format(e->out, "The target is forbidden under %s, but that shows no synchronisation.\n",
                       model);
    else if (e->gave_up)
        sw_text_format(e->out,
                       "The target is forbidden under %s. The test is too large to single out a cycle.\n",
                       model);
    else
        sw_text_format(
            e->out,
            "The target is forbidden under %s, with no need of an axiom: whichever writes the reads take "
            "their values from, no execution that ends%s has such a state.\n",
            model, e->analysis.program.test->filter ? " and passes the filter" : "");
    describe_separate(e);
}

/* Those that an execution can show. */
static unsigned shown_hazards(const explainer *e)
{
    return e->allowed.hazard_kinds & ~(1U << SW_HAZARD_VACUOUS);
}

static void explain_forbidden(explainer *e)
{
    size_t start = e->out->size;
    const sw_axiom *axiom = seek_nearest(e) ? sw_cycle_of_violation(execution(e), &e->cycle) : NULL;
    if (!axiom) {
        explain_unreachable(e);
        return;
    }
    sw_text_put(e->out, "The target");
    describe_state(e);
    sw_text_format(e->out, " is forbidden under %s by the %s axiom (%s): %s.\n",
                   e->analysis.program.model->name, axiom->name, axiom->source, axiom->rule);
    describe_separate(e);
    if (!e->allowed.hang && !shown_hazards(e))
        draw(e, true, start);
    if (e->cycle.count) {
        sw_text_put(e->out, "An execution that reached it would have a cycle such as this:\n");
        describe_cycle(e);
    }
}

static void explain_hang(explainer *e, size_t start)
{
    bool never = !e->allowed.can_end && !e->allowed.incomplete;
    sw_text_format(e->out, "%s: %s.\n", never ? "It never terminates" : "It may not terminate",
                   e->allowed.hang);
    bool found = seek(e, SW_SEEK_HANG, 0);
    if (found) {
        sw_describe_weak_waits(execution(e), e->out);
        sw_describe_stuck_phases(execution(e), e->out);
    }
    e->cycle.count = 0;
    draw(e, found, start);
    if (found)
        describe_execution(e, "An execution that hangs:\n");
}

/* An execution is listed only if none has been yet. */
static void explain_hazards(explainer *e)
{
    size_t start = e->out->size;
    bool lists = !e->allowed.target_allowed && !e->allowed.hang;
    sw_notes_print(e->allowed.hazards, "Hazard", e->out);
    e->cycle.count = 0;
    SW_EACH(hazard, shown_hazards(e)) {
        sw_hazard_witness witness;
        e->analysis.search.sought = 1U << hazard;
        if (!seek(e, SW_SEEK_HAZARD, 0) || !sw_execution_has(execution(e), (sw_hazard)hazard, &witness))
            continue;
        sw_text_format(e->out, "To remove the %s hazard, %s.\n", sw_hazard_name((sw_hazard)hazard),
                       sw_hazard_remedy(execution(e), (sw_hazard)hazard, &witness));
        e->at_fault = sw_only(witness.a) | (witness.b == SW_NONE ? 0 : sw_only(witness.b));
        draw(e, true, start);
        if (lists)
            describe_execution(e, "An execution that has it:\n");
        lists = false;
    }
}

static void explain(explainer *e)
{
    const sw_allowed *allowed = &e->allowed;
    size_t start = e->out->size, hang_start = start;
    if (!sw_test_has_question(e->analysis.program.test)) {
        sw_text_put(e->out, "The test asks no question, so only termination is checked.\n");
        describe_separate(e);
    } else if (allowed->target_allowed) {
        explain_allowed(e);
    } else if (allowed->target_unknown) {
        sw_text_format(e->out, "The target is undecided under %s: it was not found.\n",
                       e->analysis.program.model->name);
        describe_separate(e);
    } else if (!allowed->can_end) {
        sw_text_put(e->out,
                    "No execution ends, so the target is never reached. That shows no synchronisation.\n");
        describe_separate(e);
    } else {
        explain_forbidden(e);
        hang_start = e->out->size;
    }
    if (allowed->hang)
        explain_hang(e, hang_start);
    if (allowed->undefined)
        sw_text_format(e->out, "The behaviour is undefined, so none of this is promised: %s.\n",
                       allowed->undefined);
    explain_hazards(e);
    sw_notes_print(allowed->assumptions, "Assumed", e->out);
    if (allowed->incomplete)
        sw_text_format(e->out, "The answer is incomplete: %s.\n", allowed->incomplete);
    draw(e, false, start);
}

sw_status sw_explain_with_graph(const sw_model *model, const sw_test *test, sw_forward_progress progress,
                                sw_text *out, sw_text *graph, sw_diag *diag)
{
    explainer e; /* large, so only what is used is set */
    e.arena = (sw_arena){ 0 };
    e.cycle.count = 0;
    e.at_fault = 0;
    e.out = out;
    e.graph = graph;
    e.gave_up = false;
    e.status = sw_analysis_open(&e.analysis, model, test, progress, diag);
    if (e.status == SW_OK)
        e.status = sw_analysis_report(&e.analysis, &e.arena, (sw_machine){ 0 }, &e.allowed, diag);
    if (e.status == SW_OK)
        explain(&e);
    sw_analysis_close(&e.analysis);
    sw_arena_close(&e.arena);
    SW_TRY(e.status);
    SW_TRY(sw_text_status(out, diag));
    return graph ? sw_text_status(graph, diag) : SW_OK;
}

sw_status sw_explain(const sw_model *model, const sw_test *test, sw_text *out, sw_diag *diag)
{
    return sw_explain_with_graph(model, test, SW_PROGRESS_RESIDENT, out, NULL, diag);
}
