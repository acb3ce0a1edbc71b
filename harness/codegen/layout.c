#include "codegen/layout.h"

#include "codegen/barrier.h"
#include "codegen/question.h"
#include "codegen/target.h"

#include <string.h>

enum { BULK_BYTES = 16, BLOCK_BARRIERS = 15, PORTABLE_CLUSTER = 8 };

#define refuse(diag, ...) sw_fail(diag, SW_ERR_UNSUPPORTED, __VA_ARGS__)

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t power_of_two_from(uint32_t least)
{
    uint32_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

/* Number the thread within its warp, its warp within its block, and so on, after the threads before it. */
static void seat_role(const sw_test *test, int t, sw_layout *layout)
{
    const sw_thread *thread = &test->threads[t];
    sw_role *role = &layout->roles[t];
    role->block = (uint8_t)thread->cta;
    role->cluster = (uint8_t)thread->cluster;
    const sw_role *same_block = NULL, *same_warp = NULL;
    for (int u = 0; u < t; u++) {
        const sw_thread *other = &test->threads[u];
        const sw_role *seated = &layout->roles[u];
        if (other->warp == thread->warp)
            same_warp = seated;
        if (other->cta == thread->cta) {
            same_block = seated;
            role->warp = (uint8_t)larger(role->warp, seated->warp + 1U);
        }
        if (other->cluster == thread->cluster)
            role->rank = (uint8_t)larger(role->rank, seated->rank + 1U);
    }
    if (same_block)
        role->rank = same_block->rank;
    if (same_warp) {
        role->warp = same_warp->warp;
        role->member = (uint8_t)(same_warp->member + 1);
    }
    layout->clusters = larger(layout->clusters, role->cluster + 1U);
    layout->cluster_size = larger(layout->cluster_size, role->rank + 1U);
    layout->role_warps = larger(layout->role_warps, role->warp + 1U);
    layout->members = larger(layout->members, power_of_two_from(role->member + 1U));
}

static sw_status seat_roles(const sw_test *test, sw_layout *layout, sw_diag *diag)
{
    layout->role_count = (uint32_t)test->thread_count;
    layout->clusters = layout->cluster_size = layout->role_warps = layout->members = 1;
    for (int t = 0; t < test->thread_count; t++) {
        if (test->threads[t].gpu > 0)
            return refuse(
                diag,
                "the test needs a second GPU, and run uses one at a time; check gives the model's answer");
        layout->roles[t].is_host = sw_thread_is_host(&test->threads[t]) || layout->backend == SW_CPU;
        if (layout->roles[t].is_host)
            layout->host_roles++;
        else
            seat_role(test, t, layout);
    }
    return SW_OK;
}

static int find_cell(const sw_layout *layout, int location, int copy)
{
    for (uint32_t c = 0; c < layout->cell_count; c++)
        if (layout->cells[c].location == location && layout->cells[c].copy == copy)
            return (int)c;
    return SW_NONE;
}

int sw_layout_cell(const sw_layout *layout, const sw_test *test, int location, int thread)
{
    return find_cell(layout, location, sw_location_copy(test, location, thread));
}

int sw_layout_barrier_cell(const sw_layout *layout, int key)
{
    return find_cell(layout, SW_NONE, key);
}

uint32_t sw_layout_open_cells(const sw_layout *layout)
{
    uint32_t cells = 0;
    for (uint32_t c = layout->cell_count; c-- > 0;)
        cells =
            cells << 1 | (layout->cells[c].space < SW_CELL_SHARED && layout->cells[c].location != SW_NONE);
    return cells;
}

static sw_status append_cell(sw_layout *layout, sw_cell cell, sw_diag *diag)
{
    if (layout->cell_count >= SW_RUN_CELLS)
        return refuse(diag, "run handles at most %d locations, counting each copy", SW_RUN_CELLS);
    cell.leader = (uint8_t)layout->cell_count;
    cell.span = cell.bytes;
    layout->cells[layout->cell_count++] = cell;
    return SW_OK;
}

static sw_cell_space space_of(sw_place place, sw_backend backend)
{
    static const sw_cell_space spaces[] = {
        [SW_PLACE_GLOBAL] = SW_CELL_GLOBAL, [SW_PLACE_SHARED] = SW_CELL_SHARED,
        [SW_PLACE_LOCAL] = SW_CELL_LOCAL,   [SW_PLACE_SHARED_OF] = SW_CELL_SHARED,
        [SW_PLACE_MAPPED] = SW_CELL_MAPPED, [SW_PLACE_MANAGED] = SW_CELL_MANAGED,
    };
    return backend == SW_CPU && place != SW_PLACE_LOCAL ? SW_CELL_GLOBAL : spaces[place];
}

static int first_thread_of_block(const sw_test *test, int cta)
{
    for (int t = 0; t < test->thread_count; t++)
        if (test->threads[t].cta == cta)
            return t;
    return SW_NONE;
}

/* Put the newest cell right behind the one that its location is declared after. */
static sw_status attach_cell(sw_layout *layout, int before, const char *name, sw_diag *diag)
{
    sw_cell *cell = &layout->cells[layout->cell_count - 1], *previous = &layout->cells[before];
    cell->leader = previous->leader;
    cell->offset = (uint16_t)(previous->offset + previous->bytes);
    if (cell->space != previous->space || cell->space == SW_CELL_LOCAL || cell->offset % cell->bytes)
        return refuse(diag, "%s cannot lie directly after its neighbour on a device", name);
    sw_cell *leader = &layout->cells[cell->leader];
    leader->span = (uint16_t)power_of_two_from(larger(leader->span, (uint32_t)cell->offset + cell->bytes));
    return SW_OK;
}

static sw_status need_cell(const sw_test *test, int index, int thread, sw_layout *layout, sw_cell **out,
                           sw_diag *diag)
{
    const sw_location *location = &test->locations[index];
    if (location->alias_of != SW_NONE)
        return refuse(diag, "%s is an alias, and run gives each location one address", location->name);
    if (sw_layout_cell(layout, test, index, thread) == SW_NONE) {
        sw_cell *before = NULL;
        if (location->after != SW_NONE)
            SW_TRY(need_cell(test, location->after, thread, layout, &before, diag));
        int keeper =
            location->place == SW_PLACE_SHARED_OF ? first_thread_of_block(test, location->owner) : thread;
        if (keeper == SW_NONE)
            return refuse(diag, "%s belongs to a block that has no thread", location->name);
        sw_cell cell = { .location = index,
                         .copy = sw_location_copy(test, index, thread),
                         .space = space_of(location->place, layout->backend),
                         .bytes = (uint8_t)(location->width / 8),
                         .keeper = (uint8_t)keeper,
                         .initial = location->initial };
        SW_TRY(append_cell(layout, cell, diag));
        if (before)
            SW_TRY(attach_cell(layout, (int)(before - layout->cells), location->name, diag));
    }
    *out = &layout->cells[sw_layout_cell(layout, test, index, thread)];
    return SW_OK;
}

static bool has_neighbour(const sw_test *test, int location)
{
    for (int i = 0; i < test->location_count; i++)
        if (test->locations[i].after == location)
            return true;
    return test->locations[location].after != SW_NONE;
}

static sw_status place_copy(const sw_test *test, int t, const sw_instruction *copy, sw_layout *layout,
                            sw_diag *diag)
{
    const int ends[] = { copy->address.base, copy->source.base };
    for (size_t i = 0; i < SW_COUNT(ends); i++) {
        sw_cell *cell;
        SW_TRY(need_cell(test, ends[i], t, layout, &cell, diag));
        if (has_neighbour(test, ends[i]) ||
            (cell->space == SW_CELL_SHARED && cell->copy != test->threads[t].cta))
            return refuse(diag, "a bulk copy moves %d bytes, within its own block and with no neighbour",
                          BULK_BYTES);
        cell->span = BULK_BYTES;
    }
    if (sw_is_jumped_over(&test->threads[t], (int)(copy - test->threads[t].code)))
        return refuse(diag,
                      "a branch of P%d goes past a bulk copy, so run cannot know whether to wait for it", t);
    layout->bulk_copies = true;
    return SW_OK;
}

static sw_status place_barrier(const sw_test *test, int t, const sw_instruction *barrier, sw_layout *layout,
                               sw_diag *diag)
{
    int key = sw_barrier_key(test, t, barrier);
    if (layout->backend == SW_CPU) {
        layout->loops = true;
        sw_cell counter = { .location = SW_NONE, .copy = key, .space = SW_CELL_GLOBAL, .bytes = 4 };
        return sw_layout_barrier_cell(layout, key) == SW_NONE ? append_cell(layout, counter, diag) : SW_OK;
    }
    if (sw_ops[barrier->op].barrier == SW_BARRIER_WARP)
        return SW_OK;
    if (layout->members > 1)
        return refuse(
            diag, "block and cluster barriers count whole warps, and this test splits one among its threads");
    if (sw_ops[barrier->op].barrier != SW_BARRIER_CLUSTER) {
        layout->barrier_ids = larger(layout->barrier_ids, (uint32_t)sw_barrier_ordinal(test, key) + 1);
        layout->arrives |= !sw_op_is(barrier->op, SW_WAITS);
        return layout->barrier_ids > BLOCK_BARRIERS
                   ? refuse(diag, "run has %d barriers a block", BLOCK_BARRIERS)
                   : SW_OK;
    }
    layout->cluster_barriers = (uint32_t)sw_barrier_uses(test, key, t, test->threads[t].code_count);
    for (int u = 0; u < test->thread_count; u++) {
        const sw_thread *other = &test->threads[u];
        int uses = sw_barrier_uses(test, sw_barrier_key(test, u, barrier), u, other->code_count);
        if (uses && (uint32_t)uses != layout->cluster_barriers)
            return refuse(diag, "the clusters pass their barriers a different number of times");
        if (!uses && other->cluster == test->threads[t].cluster)
            return refuse(diag, "the cluster barrier waits for the whole cluster, and P%d does not name it",
                          u);
    }
    return SW_OK;
}

static sw_status place_instruction(const sw_test *test, int t, int at, sw_layout *layout, sw_diag *diag)
{
    const sw_instruction *instruction = &test->threads[t].code[at];
    sw_op op = instruction->op;
    sw_cell *cell;
    if (sw_op_is_barrier(op))
        return place_barrier(test, t, instruction, layout, diag);
    if (sw_op_is(op, SW_IS_ASYNC))
        SW_TRY(place_copy(test, t, instruction, layout, diag));
    if (instruction->mbarrier.base != SW_NONE) {
        SW_TRY(need_cell(test, instruction->mbarrier.base, t, layout, &cell, diag));
        cell->is_mbarrier = layout->loops = true;
        cell->span = cell->bytes = 8;
    }
    if (instruction->address.base != SW_NONE) {
        SW_TRY(need_cell(test, instruction->address.base, t, layout, &cell, diag));
        uint32_t bit = 1U << (size_t)(cell - layout->cells) % SW_RUN_CELLS;
        layout->roles[t].reads |= sw_op_is(op, SW_READS) ? bit : 0;
        layout->roles[t].writes |= sw_op_is(op, SW_WRITES) ? bit : 0;
    }
    layout->loops |= sw_op_is(op, SW_RETRIES) || sw_branch_goes_back(&test->threads[t], at);
    return SW_OK;
}

/* How the threads use a cell that is a semaphore. */
typedef struct {
    uint32_t releasers, acquirers; /* sets of threads */
    int releases;
    bool repeats, is_raw; /* in a loop; by anything but an ordered semaphore operation */
    bool on_host, on_device;
} count_use;

static count_use survey_count(const sw_test *test, const sw_layout *layout, int cell)
{
    count_use use = { 0 };
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *at = &test->threads[t].code[i];
            if (at->address.base == SW_NONE || sw_layout_cell(layout, test, at->address.base, t) != cell)
                continue;
            bool releases = at->op == SW_OP_SEM_RELEASE, acquires = at->op == SW_OP_SEM_ACQUIRE;
            use.releasers |= (uint32_t)releases << t;
            use.acquirers |= (uint32_t)acquires << t;
            use.releases += releases;
            use.repeats |= releases && sw_is_jumped_over(&test->threads[t], i);
            use.is_raw |= !(releases || acquires) || at->order == SW_ORDER_RELAXED;
            *(layout->roles[t].is_host ? &use.on_host : &use.on_device) = true;
        }
    }
    return use;
}

static sw_status choose_semaphore(const sw_test *test, sw_layout *layout, uint32_t index, sw_diag *diag)
{
    sw_cell *cell = &layout->cells[index];
    count_use use = survey_count(test, layout, (int)index);
    if (!use.releasers && !use.acquirers)
        return SW_OK;
    bool at_most_one = !use.repeats && cell->initial >= 0 && cell->initial + use.releases <= 1;
    bool one_to_one = __builtin_popcount(use.releasers) == 1 && __builtin_popcount(use.acquirers) == 1;
    cell->count_kind = at_most_one && !use.is_raw ? SW_COUNT_BINARY : SW_COUNT_ANY;
    if (at_most_one || !one_to_one || !use.on_host || !use.on_device)
        return SW_OK;
    if (use.is_raw || has_neighbour(test, cell->location) ||
        memchr(layout->column_cell, (int)index, layout->column_count))
        return refuse(diag,
                      "between host and device the semaphore %s takes two words, so only sem.acquire and "
                      "sem.release may name it",
                      test->locations[cell->location].name);
    cell->count_kind = SW_COUNT_HANDOFF;
    cell->span = cell->bytes = 8;
    cell->initial = (uint32_t)cell->initial;
    return SW_OK;
}

/* The thread whose copy a question means: the parser allows only a location with a single one. */
static int first_user(const sw_test *test, const sw_layout *layout, int location)
{
    for (uint32_t c = 0; c < layout->cell_count; c++)
        if (layout->cells[c].location == location)
            return layout->cells[c].keeper;
    int block_0 = first_thread_of_block(test, 0);
    return block_0 == SW_NONE ? 0 : block_0;
}

static sw_status place_columns(const sw_test *test, sw_layout *layout, sw_diag *diag)
{
    layout->column_count = (uint32_t)test->column_count;
    layout->comparison_count = sw_prop_comparisons(test->filter) + sw_prop_comparisons(test->question);
    if (layout->column_count > SW_RUN_COLUMNS || layout->comparison_count > SW_RUN_COMPARISONS)
        return refuse(diag, "run handles a question of at most %d names and %d comparisons", SW_RUN_COLUMNS,
                      SW_RUN_COMPARISONS);
    for (int i = 0; i < test->column_count; i++) {
        const sw_column *column = &test->columns[i];
        layout->column_cell[i] = SW_NO_CELL;
        if (column->thread != SW_NONE) {
            layout->column_bytes[i] =
                (uint8_t)(test->threads[column->thread].registers[column->index].width / 8);
            continue;
        }
        sw_cell *cell;
        SW_TRY(need_cell(test, column->index, first_user(test, layout, column->index), layout, &cell, diag));
        if (cell->space < SW_CELL_SHARED)
            layout->column_cell[i] = (uint8_t)(cell - layout->cells);
        layout->column_bytes[i] = cell->space < SW_CELL_SHARED ? cell->bytes : cell->bytes > 4 ? 8 : 4;
    }
    return SW_OK;
}

/* HIP has one barrier a block, which all its waves must pass. The skeleton does that for a cluster's barrier,
 * and where there are no clusters a block is one. */
static sw_status widen_barriers(const sw_test *test, sw_layout *layout, sw_diag *diag)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        uint32_t passes = 0;
        for (int i = 0; i < thread->code_count; i++)
            passes += sw_ops[thread->code[i].op].barrier == SW_BARRIER_BLOCK;
        if (sw_thread_is_host(thread))
            continue;
        if (layout->barrier_ids > 1 || !passes ||
            (layout->cluster_barriers && layout->cluster_barriers != passes))
            return sw_fail(
                diag, SW_ERR_UNSUPPORTED,
                "HIP has one barrier a block, so all device threads must pass one barrier equally often");
        layout->cluster_barriers = passes;
    }
    layout->barrier_ids = 0;
    return SW_OK;
}

static bool waits(const sw_thread *thread)
{
    for (int i = 0; i < thread->code_count; i++) {
        sw_op op = thread->code[i].op;
        if (sw_op_is(op, SW_RETRIES) || sw_branch_goes_back(thread, i))
            return true;
    }
    return false;
}

/* A lane that has finished a wait stands still until its whole wave has. If two waves can each hold what
 * lanes of the other wait for, they would stop each other, so such a test gets one instance a wave. */
static sw_status fit_to_hip(const sw_test *test, const char *arch, sw_layout *layout, sw_diag *diag)
{
    int waiters = 0;
    for (int t = 0; t < test->thread_count; t++)
        waiters += waits(&test->threads[t]);
    if (waiters > 1 && !sw_arch_sm(arch))
        layout->members = strncmp(arch, "gfx9", 4) == 0 ? 64 : 32;
    return layout->barrier_ids ? widen_barriers(test, layout, diag) : SW_OK;
}

sw_status sw_layout_make(const sw_test *test, sw_backend backend, const char *arch, sw_layout *out,
                         sw_diag *diag)
{
    memset(out, 0, sizeof *out);
    out->backend = backend;
    SW_TRY(seat_roles(test, out, diag));
    SW_TRY(sw_target_check(test, backend, arch, diag));
    SW_TRY(sw_barriers_check(test, diag));
    if (out->cluster_size > PORTABLE_CLUSTER)
        return refuse(diag, "a cluster has at most %d blocks", PORTABLE_CLUSTER);
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            SW_TRY(place_instruction(test, t, i, out, diag));
    SW_TRY(place_columns(test, out, diag));
    for (uint32_t c = 0; c < out->cell_count; c++) {
        SW_TRY(choose_semaphore(test, out, c, diag));
        out->uses_managed |= out->cells[c].space == SW_CELL_MANAGED;
        if (out->cells[c].space == SW_CELL_SHARED && out->cells[c].leader == c)
            out->shared_bytes += out->cells[c].span;
    }
    return backend == SW_HIP ? fit_to_hip(test, arch, out, diag) : SW_OK;
}
