/* Decides how far to search. The search of executions settles nearly every test with no loop bound at all.
 * Where a loop can go on changing things, the graphs of interleavings.h give a floor and a ceiling for what
 * it may have missed, and the bound grows until they meet or the work runs out. */

#include "model/analysis.h"

#include "model/axioms/axioms.h"
#include "model/liveness/interleavings.h"

enum {
    QUICK_WORK = SW_ENUMERATOR_WORK / 100,
    GRAPH_WORK = SW_ENUMERATOR_WORK / 5,
    DEEPER_WORK = SW_ENUMERATOR_WORK / 5
};

static void settle_all(sw_analysis *analysis)
{
    analysis->all_states = analysis->all_hangs = analysis->all_barrier_hangs = analysis->all_races = true;
    analysis->all_hazards = true;
}

bool sw_analysis_lacks_hazards(const sw_analysis *analysis)
{
    unsigned settled = analysis->search.found.hazards | SW_ANY_RACE | (analysis->all_races ? SW_RACES : 0U);
    return !analysis->all_hazards && analysis->program.possible_hazards & ~settled;
}

bool sw_analysis_is_complete(const sw_analysis *analysis)
{
    const sw_findings *found = &analysis->search.found;
    return analysis->all_states && (analysis->all_hangs || found->hangs) &&
           (analysis->all_races || found->hazards & SW_ANY_RACE) && !sw_analysis_lacks_hazards(analysis);
}

static void compare_with_ceiling(sw_analysis *analysis)
{
    /* What was found lies under the ceiling, so it is all there is once it is as large. */
    analysis->all_states |=
        analysis->has_ceiling && analysis->search.found.states.count == analysis->ceiling.count;
}

static sw_status search_to(sw_analysis *analysis, int bound, sw_diag *diag)
{
    analysis->is_unrolled = false;
    SW_TRY(sw_program_unroll(&analysis->program, bound, diag));
    analysis->is_unrolled = true;
    SW_TRY(sw_enumerator_run(&analysis->search, SW_SEEK_ALL, 0));
    analysis->bound = bound;
    if (!analysis->search.found.cut)
        settle_all(analysis);
    compare_with_ceiling(analysis);
    return SW_OK;
}

static uint64_t shared_cells(const sw_interleavings *graph)
{
    uint64_t cells = 0;
    for (int c = 0; c < graph->cell_count; c++)
        cells |= graph->cells[c].is_private ? 0 : (uint64_t)1 << c;
    return cells;
}

/* Whether the model allows nothing that threads cannot do by taking turns. */
static bool is_sequential(const sw_interleavings *graph)
{
    uint64_t shared = shared_cells(graph);
    return graph->program->model == &sw_model_sc || !shared ||
           (!(shared & (shared - 1)) && !graph->cells[sw_first(shared)].may_race);
}

static sw_status raise_floor(sw_analysis *analysis, sw_interleavings *graph, sw_diag *diag)
{
    sw_findings *found = &analysis->search.found;
    sw_livelock livelock;
    SW_TRY(sw_interleavings_explore(graph, 0, diag));
    if (graph->has_results)
        SW_TRY(sw_interleavings_results(graph, &found->states, &found->can_end, diag));
    SW_TRY(sw_interleavings_livelock(graph, &livelock, found->hangs ? NULL : &found->hang, diag));
    found->hangs |= livelock.unending != 0;
    found->barrier_hangs |= livelock.blocked != 0;
    if (is_sequential(graph)) {
        analysis->all_states |= graph->has_results;
        analysis->all_hangs |= analysis->program.progress == SW_PROGRESS_RESIDENT;
        analysis->all_barrier_hangs = analysis->all_races = true;
    }
    return SW_OK;
}

/* Keep in the ceiling only the states that the graph has too. */
static sw_status intersect(sw_analysis *analysis, const sw_interleavings *graph, sw_diag *diag)
{
    sw_state_set results = { .width = analysis->ceiling.width }, both = results;
    bool ends = false;
    sw_status status = sw_interleavings_results(graph, &results, &ends, diag);
    for (size_t i = 0; status == SW_OK && i < results.count; i++)
        if (!analysis->has_ceiling ||
            sw_state_set_find(&analysis->ceiling, sw_state_set_at(&results, i)) != SW_NONE)
            status = sw_states_add(&both, sw_state_set_at(&results, i), diag);
    sw_state_set_close(&results);
    if (status != SW_OK) {
        sw_state_set_close(&both);
        return status;
    }
    sw_state_set_close(&analysis->ceiling);
    analysis->ceiling = both;
    analysis->has_ceiling = true;
    compare_with_ceiling(analysis);
    return SW_OK;
}

static sw_status lower_ceiling(sw_analysis *analysis, sw_interleavings *graph, uint64_t loose, sw_diag *diag)
{
    sw_livelock livelock;
    SW_TRY(sw_interleavings_explore(graph, loose, diag));
    if (graph->has_results)
        SW_TRY(intersect(analysis, graph, diag));
    SW_TRY(sw_interleavings_livelock(graph, &livelock, NULL, diag));
    analysis->ending |= ~livelock.unending; /* each graph may vouch for different threads */
    analysis->all_hangs |= !~analysis->ending && analysis->program.progress == SW_PROGRESS_RESIDENT;
    analysis->all_barrier_hangs |= !(livelock.blocked & ~analysis->ending);
    return SW_OK;
}

/* The first ceiling, with every shared cell loose, teaches the cells their values. */
static sw_status bound_by_graphs(sw_analysis *analysis, sw_interleavings *graph, sw_diag *diag)
{
    uint64_t shared = shared_cells(graph);
    SW_TRY(raise_floor(analysis, graph, diag));
    if (!sw_analysis_is_complete(analysis))
        SW_TRY(lower_ceiling(analysis, graph, shared, diag));
    SW_EACH(cell, shared)
        if (!sw_analysis_is_complete(analysis) && !graph->cells[cell].may_race)
            SW_TRY(lower_ceiling(analysis, graph, shared & ~((uint64_t)1 << cell), diag));
    return SW_OK;
}

static void find_live(sw_program *program, bool for_results)
{
    for (int t = 0; t < program->test->thread_count; t++)
        sw_program_find_live(program, t, for_results);
}

typedef enum {
    IF_EXACT,
    AS_BOUNDS,
    FOR_HANGS, /* ignore the final state, so that a count of rounds does not make the graph endless */
} graph_use;

/* A graph that is too large, or cannot express the test, only leaves the analysis as it was. */
static sw_status use_graphs(sw_analysis *analysis, graph_use use, sw_diag *diag)
{
    sw_interleavings graph;
    analysis->program.work = GRAPH_WORK;
    sw_status status = sw_interleavings_open(&graph, &analysis->program, diag);
    graph.has_results = use != FOR_HANGS;
    find_live(&analysis->program, graph.has_results);
    if (status == SW_OK && (use != IF_EXACT || is_sequential(&graph)))
        status = bound_by_graphs(analysis, &graph, diag);
    find_live(&analysis->program, true);
    sw_interleavings_close(&graph);
    if (status == SW_ERR_LIMIT && use == AS_BOUNDS && !analysis->all_hangs && !analysis->search.found.hangs)
        return use_graphs(analysis, FOR_HANGS, diag);
    return status == SW_ERR_NOMEM ? status : SW_OK;
}

/* Many atomics on one counter have far more executions than states, so a graph may do what a search cannot.
 */
static sw_status search_first(sw_analysis *analysis, sw_diag *diag)
{
    analysis->program.work = QUICK_WORK;
    sw_status status = search_to(analysis, 0, diag);
    if (status != SW_ERR_LIMIT)
        return status;
    SW_TRY(use_graphs(analysis, IF_EXACT, diag));
    if (sw_analysis_is_complete(analysis))
        return SW_OK;
    for (int t = 0; t < analysis->program.test->thread_count; t++)
        analysis->program.threads[t].counts_far = false;
    analysis->program.work = SW_ENUMERATOR_WORK;
    return search_to(analysis, 0, diag);
}

static sw_status deepen(sw_analysis *analysis, sw_diag *diag)
{
    static const int bounds[] = { 1, 2, 3, 4, 6, 8, 12, 16, 24, 32 };
    enum { BEFORE_GRAPHS = 1 };
    sw_status status = SW_OK;
    analysis->all_races |= !sw_cell_may_race(&analysis->program, SW_NONE);
    for (size_t i = 0; i < SW_COUNT(bounds) && !sw_analysis_is_complete(analysis); i++) {
        if (i == BEFORE_GRAPHS)
            SW_TRY(use_graphs(analysis, AS_BOUNDS, diag));
        if (i <= BEFORE_GRAPHS)
            analysis->program.work = DEEPER_WORK;
        if (status == SW_OK && !sw_analysis_is_complete(analysis))
            status = search_to(analysis, bounds[i], diag);
    }
    if (status != SW_ERR_LIMIT)
        return status;
    analysis->program.work = DEEPER_WORK;
    analysis->is_unrolled = sw_program_unroll(&analysis->program, analysis->bound, diag) == SW_OK;
    return SW_OK;
}

sw_status sw_analysis_open(sw_analysis *analysis, const sw_model *model, const sw_test *test,
                           sw_forward_progress progress, sw_diag *diag)
{
    memset(analysis, 0, offsetof(sw_analysis, search));
    analysis->ceiling.width = (size_t)test->state_width;
    sw_status status = sw_program_open(&analysis->program, model, test, progress, diag);
    sw_enumerator_open(&analysis->search, &analysis->program, diag);
    SW_TRY(status);
    SW_TRY(search_first(analysis, diag));
    return sw_analysis_is_complete(analysis) ? SW_OK : deepen(analysis, diag);
}

void sw_analysis_close(sw_analysis *analysis)
{
    sw_enumerator_close(&analysis->search);
    sw_state_set_close(&analysis->ceiling);
    sw_program_close(&analysis->program);
}
