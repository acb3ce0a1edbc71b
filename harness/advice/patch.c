#include "advice/patch.h"

#include "advice/code.h"
#include "syntax/parse.h"
#include "syntax/print.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_REWRITES = 2048 };

static void *need(sw_patch *patch, void *memory)
{
    if (!memory) {
        patch->list->status = sw_fail_nomem(patch->list->adviser->diag);
        patch->test = NULL;
    }
    return memory;
}

/* A copy of the array, with room for one more. */
static void *grown(sw_patch *patch, const void *items, size_t count, size_t size)
{
    void *copy = need(patch, sw_arena_alloc(patch->list->adviser->arena, count + 1, size));
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

sw_patch sw_patch_start(sw_rewrites *list, int cost)
{
    sw_patch patch = { list, *list->base, NULL };
    patch.proposal.cost += cost;
    if (list->count >= MOST_REWRITES)
        list->adviser->complete = false;
    else if (list->status == SW_OK)
        patch.test = need(&patch, sw_test_clone(list->adviser->arena, list->test));
    return patch;
}

static void say(sw_patch *patch, sw_text *line)
{
    if (sw_adviser_say(patch->list->adviser, line, &patch->proposal.changes) != SW_OK)
        need(patch, NULL);
}

/* A call of the driver that is new, or has changed or moved, is also given as code. */
static void say_call(sw_patch *patch, int thread, const sw_instruction *call)
{
    bool is_edge = sw_op_is(call->op, SW_IS_API | SW_AWAITS_TASKS);
    for (int i = 0; is_edge && patch->test && i < 2; i++) {
        sw_text line = { 0 };
        sw_code_statement(patch->test, thread, call, i ? SW_THROUGH_HIP : SW_THROUGH_LIBCU, &line);
        if (sw_adviser_say(patch->list->adviser, &line,
                           i ? &patch->proposal.hip_calls : &patch->proposal.cuda_calls) != SW_OK)
            need(patch, NULL);
    }
}

static void say_edit(sw_patch *patch, sw_edit edit)
{
    if (sw_adviser_edits(patch->list->adviser, patch->test, (sw_edits){ &edit, 1 },
                         &patch->proposal.changes) != SW_OK)
        need(patch, NULL);
    if (edit.kind != SW_EDIT_REMOVE)
        say_call(patch, edit.thread, &edit.instruction);
}

static void put_in(sw_patch *patch, int t, int at, sw_instruction instruction)
{
    if (!patch->test)
        return;
    sw_edit edit = { SW_EDIT_INSERT, t, at, instruction };
    patch->test = need(patch, sw_edit_apply(patch->list->adviser->arena, patch->test, &edit));
}

static void take_out(sw_patch *patch, int t, int at)
{
    if (!patch->test)
        return;
    sw_thread *thread = &patch->test->threads[t];
    thread->code_count--;
    memmove(&thread->code[at], &thread->code[at + 1],
            (size_t)(thread->code_count - at) * sizeof *thread->code);
}

void sw_patch_replace(sw_patch *patch, int thread, int at, sw_instruction instruction)
{
    if (!patch->test)
        return;
    sw_instruction *old = &patch->test->threads[thread].code[at];
    patch->proposal.cost += sw_instruction_cost(&instruction) - sw_instruction_cost(old);
    say_edit(patch, (sw_edit){ SW_EDIT_ORDER, thread, at, instruction });
    *old = instruction;
}

void sw_patch_insert(sw_patch *patch, int thread, int at, sw_instruction instruction)
{
    if (!patch->test)
        return;
    patch->proposal.cost += sw_instruction_cost(&instruction);
    say_edit(patch, (sw_edit){ SW_EDIT_INSERT, thread, at, instruction });
    put_in(patch, thread, at, instruction);
}

void sw_patch_remove(sw_patch *patch, int thread, int at)
{
    if (!patch->test)
        return;
    const sw_instruction *old = &patch->test->threads[thread].code[at];
    patch->proposal.cost -= sw_instruction_cost(old);
    say_edit(patch, (sw_edit){ SW_EDIT_REMOVE, thread, at, *old });
    take_out(patch, thread, at);
}

void sw_patch_splice(sw_patch *patch, int thread, int at, const sw_instruction *parts, int count)
{
    if (!patch->test)
        return;
    const sw_instruction *old = &patch->test->threads[thread].code[at];
    sw_text line = { 0 };
    sw_text_format(&line, "P%d: ", thread);
    sw_instruction_print(patch->test, thread, old, &line);
    patch->proposal.cost -= sw_instruction_cost(old);
    for (int i = 0; i < count; i++) {
        sw_text_put(&line, i ? "; " : " becomes ");
        sw_instruction_print(patch->test, thread, &parts[i], &line);
        patch->proposal.cost += sw_instruction_cost(&parts[i]);
    }
    sw_describe_position(patch->test, thread, at, &line);
    say(patch, &line);
    take_out(patch, thread, at);
    for (int i = 0; i < count; i++)
        put_in(patch, thread, at + i, parts[i]);
}

void sw_patch_warn(sw_patch *patch, const char *warning)
{
    sw_text line = { 0 };
    sw_text_put(&line, warning);
    if (sw_adviser_say(patch->list->adviser, &line, &patch->proposal.warnings) != SW_OK)
        need(patch, NULL);
}

void sw_patch_move(sw_patch *patch, int thread, int from, int to)
{
    if (!patch->test)
        return;
    const sw_instruction *code = patch->test->threads[thread].code, moved = code[from];
    sw_text line = { 0 };
    sw_text_format(&line, "P%d: move ", thread);
    sw_instruction_print(patch->test, thread, &moved, &line);
    sw_describe_position(patch->test, thread, from, &line);
    sw_text_put(&line, to > from ? " after " : " before ");
    sw_instruction_print(patch->test, thread, &code[to - (to > from)], &line);
    sw_describe_position(patch->test, thread, to - (to > from), &line);
    say(patch, &line);
    say_call(patch, thread, &moved);
    put_in(patch, thread, to, moved);
    take_out(patch, thread, from + (to <= from));
}

static bool has_name(const sw_test *test, const sw_thread *thread, const char *name)
{
    bool found = false;
    for (int i = 0; i < thread->register_count; i++)
        found |= strcmp(thread->registers[i].name, name) == 0;
    for (int i = 0; i < thread->label_count; i++)
        found |= strcmp(thread->labels[i], name) == 0;
    for (int i = 0; i < test->event_count; i++)
        found |= strcmp(test->events[i], name) == 0;
    for (int i = 0; i < test->stream_count; i++)
        found |= strcmp(test->streams[i].name, name) == 0;
    for (int i = 0; i < test->location_count; i++)
        found |= strcmp(test->locations[i].name, name) == 0;
    return found;
}

static const char *new_name(sw_patch *patch, int t, const char *stem)
{
    char name[SW_MAX_NAME];
    int number = 0;
    do
        snprintf(name, sizeof name, "%s%d", stem, number++);
    while (has_name(patch->test, &patch->test->threads[t], name));
    return need(patch, sw_arena_format(patch->list->adviser->arena, "%s", name));
}

int sw_patch_register(sw_patch *patch, int thread, unsigned width, sw_value initial)
{
    if (patch->test && patch->test->threads[thread].register_count == SW_MAX_REGISTERS)
        patch->test = NULL;
    if (!patch->test)
        return 0;
    sw_thread *own = &patch->test->threads[thread];
    const char *name = new_name(patch, thread, "r");
    sw_register *registers = grown(patch, own->registers, (size_t)own->register_count, sizeof *registers);
    if (!registers)
        return 0;
    registers[own->register_count] = (sw_register){ name, initial, width };
    own->registers = registers;
    return own->register_count++;
}

int sw_patch_event(sw_patch *patch)
{
    if (!patch->test)
        return 0;
    const char *name = new_name(patch, 0, "done");
    const char **events = (const char **)grown(patch, (const void *)patch->list->test->events,
                                               (size_t)patch->list->test->event_count, sizeof *events);
    if (!patch->test)
        return 0;
    events[patch->test->event_count] = name;
    patch->test->events = events;
    return patch->test->event_count++;
}

void sw_patch_loop(sw_patch *patch, int thread, int at)
{
    if (!patch->test)
        return;
    sw_thread *own = &patch->test->threads[thread];
    const char *name = new_name(patch, thread, "WAIT");
    const char **labels =
        (const char **)grown(patch, (const void *)own->labels, (size_t)own->label_count, sizeof *labels);
    if (!patch->test)
        return;
    sw_instruction label = sw_instruction_make(SW_OP_LABEL), branch = sw_instruction_make(SW_OP_BRANCH);
    labels[own->label_count] = name;
    own->labels = labels;
    label.label = branch.label = own->label_count++;
    branch.compare = SW_CMP_EQ;
    branch.a.reg = own->code[at].result;
    sw_text line = { 0 };
    sw_text_format(&line, "P%d: repeat ", thread);
    sw_instruction_print(patch->test, thread, &own->code[at], &line);
    sw_text_put(&line, " until it succeeds");
    say(patch, &line);
    put_in(patch, thread, at + 1, branch);
    put_in(patch, thread, at, label);
}

void sw_patch_set_register(sw_patch *patch, int thread, int reg, sw_value initial)
{
    if (!patch->test)
        return;
    sw_thread *own = &patch->test->threads[thread];
    sw_register *registers = grown(patch, own->registers, (size_t)own->register_count, sizeof *registers);
    if (!registers)
        return;
    sw_text line = { 0 };
    sw_text_format(&line, "P%d: start %s at %" PRId64, thread, registers[reg].name, initial);
    say(patch, &line);
    registers[reg].initial = initial;
    own->registers = registers;
}

void sw_patch_set_arrivals(sw_patch *patch, int mbarrier, sw_value arrivals)
{
    if (!patch->test)
        return;
    sw_location *location = &patch->test->locations[mbarrier];
    sw_text line = { 0 };
    sw_text_format(&line, "initialise %s for %" PRId64 " arrival%s, not %" PRId64, location->name, arrivals,
                   arrivals == 1 ? "" : "s", location->initial);
    say(patch, &line);
    location->initial = arrivals;
}

/* Reading the text back holds a rewriting to every rule of the language. */
static void add_if_well_formed(sw_patch *patch)
{
    sw_rewrites *list = patch->list;
    sw_text text = { 0 };
    sw_diag diag = { 0 };
    sw_test_print(patch->test, &text);
    sw_status status = text.failed ? SW_ERR_NOMEM
                                   : sw_test_parse(list->adviser->arena, "advice", text.data, text.size,
                                                   &patch->proposal.test, &diag);
    sw_text_close(&text);
    if (status == SW_ERR_NOMEM)
        need(patch, NULL);
    if (status != SW_OK)
        return;
    if (!(list->count & (list->count - 1))) { /* the array doubles */
        sw_proposal *items =
            need(patch, sw_arena_alloc(list->adviser->arena, 2 * list->count + 1, sizeof *items));
        if (!items)
            return;
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = patch->proposal;
}

static void print_code(const sw_test *test, int t, sw_text *out)
{
    for (int i = 0; i < test->threads[t].code_count; i++)
        sw_instruction_print(test, t, &test->threads[t].code[i], out);
    for (int r = 0; r < test->threads[t].register_count; r++)
        sw_text_format(out, " %s=%" PRId64, test->threads[t].registers[r].name,
                       test->threads[t].registers[r].initial);
}

static bool have_same_code(const sw_test *test, int t, int u)
{
    sw_text one = { 0 }, other = { 0 };
    print_code(test, t, &one);
    print_code(test, u, &other);
    bool same = !one.failed && !other.failed && strcmp(sw_text_string(&one), sw_text_string(&other)) == 0;
    sw_text_close(&one);
    sw_text_close(&other);
    return same;
}

void sw_patch_finish(sw_patch *patch, int thread)
{
    if (patch->test)
        add_if_well_formed(patch);
    int twins = 0, cost = patch->proposal.cost - patch->list->base->cost;
    for (int u = thread + 1; thread != SW_NONE && patch->test && u < patch->test->thread_count; u++) {
        if (!have_same_code(patch->list->test, thread, u))
            continue;
        sw_thread *twin = &patch->test->threads[u], changed = patch->test->threads[thread];
        changed.agent = twin->agent;
        changed.warp = twin->warp;
        changed.cta = twin->cta;
        changed.cluster = twin->cluster;
        changed.gpu = twin->gpu;
        *twin = changed;
        sw_text line = { 0 };
        sw_text_format(&line, "P%d: the same as in P%d", u, thread);
        say(patch, &line);
        patch->proposal.cost += cost;
        twins++;
    }
    if (twins && patch->test)
        add_if_well_formed(patch);
}
