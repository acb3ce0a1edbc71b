#include "suite/coverage.h"

#include "ir/weaken.h"
#include "suite/forms.h"

#include <string.h>

/* The names of an instruction's forms, and where they go. */
typedef struct {
    sw_text name, *names;
    size_t first;        /* where this list starts in `names` */
    sw_item_taker *each; /* or NULL */
    void *context;
} form_list;

static bool has_line(const char *lines, const char *line)
{
    for (; *lines; lines += strcspn(lines, "\n") + 1)
        if (strncmp(lines, line, strlen(line)) == 0 && lines[strlen(line)] == '\n')
            return true;
    return false;
}

/* Keep the name in hand, if it is new. */
static void keep(form_list *list, const char *why_not)
{
    const char *name = sw_text_string(&list->name);
    list->names->failed |= list->name.failed;
    if (!list->names->failed && !has_line(sw_text_string(list->names) + list->first, name)) {
        sw_text_format(list->names, "%s\n", name);
        if (list->each)
            list->each(list->context, false, name, why_not);
    }
    sw_text_clear(&list->name);
}

static const char *excuse(const sw_instruction *at)
{
    if (sw_op_is(at->op, SW_IS_PRIMITIVE) || at->op == SW_OP_MBARRIER_WAIT)
        return "it is not PTX, but is written with forms that are covered";
    bool is_texture =
        at->proxy == SW_PROXY_CONSTANT || at->proxy == SW_PROXY_SURFACE || at->proxy == SW_PROXY_TEXTURE;
    if (is_texture && (sw_op_is_atomic(at->op) || sw_op_is(at->op, SW_IS_FENCE)))
        return "within a kernel, the memory model does not apply to this proxy (PTX ISA 8.1)";
    return NULL;
}

static void add_part(form_list *list, const sw_instruction *at, unsigned part)
{
    sw_form_print(at, part, &list->name);
    keep(list, excuse(at));
}

static bool has_flags(const sw_instruction *at)
{
    return at->flags & sw_ops[at->op].flags || at->reads_only || sw_op_takes(at->op, SW_TAKES_PROXY);
}

/* A plain access orders nothing and is not atomic, so its type is of no interest. */
static void add_instruction(form_list *list, const sw_instruction *at)
{
    if (sw_op_is(at->op, SW_IS_ACCESS) && at->proxy != SW_PROXY_GENERIC) {
        add_part(list, at, 0);
        return;
    }
    if (!sw_op_takes(at->op, SW_TAKES_PROXY) && !at->reads_only)
        add_part(list, at, SW_NAME_ORDER);
    if (sw_op_takes(at->op, SW_TAKES_TYPE) && (at->order != SW_ORDER_WEAK || !sw_op_is(at->op, SW_IS_ACCESS)))
        add_part(list, at, SW_NAME_TYPE);
    sw_instruction one = *at;
    unsigned flags = at->flags & sw_ops[at->op].flags;
    do {
        one.flags = flags & -flags;
        if (has_flags(&one))
            add_part(list, &one, SW_NAME_FLAGS);
        flags &= flags - 1;
    } while (flags);
}

/* Whether PTX has the row for several state spaces. */
static bool has_spaces(sw_op op)
{
    bool signals =
        sw_op_is(op, SW_IS_MBARRIER) && sw_op_takes(op, SW_TAKES_SCOPE) && !sw_op_is(op, SW_TESTS_PHASE);
    return signals || sw_op_is(op, SW_IS_ACCESS) || op == SW_OP_BULK_COPY || op == SW_OP_BULK_REDUCE;
}

static void add_spaces(form_list *list, sw_op op, sw_state_space to, sw_state_space from)
{
    const sw_instruction plain = sw_instruction_spelt(op, sw_ops[op].spellings);
    sw_form_print(&plain, 0, &list->name);
    sw_text_format(&list->name, ".%s", sw_space_name(to));
    if (from != SW_IN_ANY_SPACE)
        sw_text_format(&list->name, ".%s", sw_space_name(from));
    keep(list, NULL);
}

static sw_state_space space_of(const sw_test *test, int t, int location)
{
    if (location == SW_NONE)
        return SW_IN_ANY_SPACE;
    if (!sw_place_is_shared(test->locations[location].place))
        return test->locations[location].place == SW_PLACE_LOCAL ? SW_IN_LOCAL : SW_IN_GLOBAL;
    return sw_location_copy(test, location, t) == test->threads[t].cta ? SW_IN_SHARED : SW_IN_SHARED_CLUSTER;
}

void sw_test_covers(const sw_test *test, sw_text *clauses, sw_text *forms)
{
    form_list list = { .names = forms, .first = forms->size };
    sw_test_clauses(test, clauses);
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            if (sw_op_is(at->op, SW_IS_LOCAL) || (sw_thread_is_host(thread) && !sw_op_is(at->op, SW_IS_API)))
                continue;
            add_instruction(&list, at);
            if (has_spaces(at->op))
                add_spaces(&list, at->op, space_of(test, t, at->address.base),
                           space_of(test, t, at->source.base));
        }
    }
    sw_text_close(&list.name);
}

/* ---- Everything that the table's rows can be */

static void want_orders(form_list *list, sw_instruction at)
{
    bool takes_order = sw_op_takes(at.op, SW_TAKES_ORDER);
    for (sw_test_order order = SW_ORDER_WEAK; order <= SW_ORDER_SC; order++) {
        for (sw_test_scope scope = SW_SCOPE_CTA; scope <= SW_SCOPE_SYS; scope++) {
            if (takes_order ? !sw_ptx_has_order(at.op, order) : order != at.order)
                continue;
            sw_instruction way = sw_instruction_with(at, order, scope);
            add_instruction(list, &way);
            way.is_volatile = sw_ops[at.op].flags & SW_FLAG_MMIO && order == SW_ORDER_RELAXED;
            way.flags |= sw_op_is(at.op, SW_IS_MEMORY_FENCE) ? SW_FLAG_MEMBAR : 0U;
            way.flags |= sw_ops[at.op].barrier == SW_BARRIER_BLOCK ? SW_FLAG_UNALIGNED : 0U;
            way.reads_only = sw_op_takes(at.op, SW_TAKES_READ);
            add_instruction(list, &way);
        }
    }
}

static void want_proxies(form_list *list, sw_instruction fence)
{
    for (fence.proxy = SW_PROXY_CONSTANT; fence.proxy <= SW_PROXY_ALIAS; fence.proxy++)
        for (fence.space = SW_IN_ANY_SPACE;
             fence.space <= (fence.proxy == SW_PROXY_ASYNC ? SW_IN_SHARED_CLUSTER : SW_IN_ANY_SPACE);
             fence.space++)
            add_instruction(list, &fence);
}

/* PTX ISA, "cp.async.bulk" and "cp.reduce.async.bulk", for the directions. */
static void want_spaces(form_list *list, sw_op op)
{
    for (sw_state_space to = SW_IN_GLOBAL; to <= SW_IN_SHARED_CLUSTER; to++) {
        if (!sw_op_is(op, SW_COPIES) && (to != SW_IN_GLOBAL || sw_op_is(op, SW_IS_ACCESS)))
            add_spaces(list, op, to, SW_IN_ANY_SPACE);
        if (sw_op_is(op, SW_COPIES) && to != SW_IN_SHARED)
            add_spaces(list, op, to, SW_IN_SHARED);
        if (sw_op_is(op, SW_COPIES) && !sw_op_is(op, SW_READS) && to != SW_IN_GLOBAL)
            add_spaces(list, op, to, SW_IN_GLOBAL);
    }
}

static void want_row(form_list *list, sw_op op)
{
    sw_instruction forms[SW_MOST_FORMS] = { sw_instruction_spelt(op, sw_ops[op].spellings) };
    size_t count = sw_forms_of(op, forms);
    if (sw_op_takes(op, SW_TAKES_PROXY))
        want_proxies(list, forms[0]);
    else
        want_orders(list, forms[0]);
    for (size_t i = 0; i < count; i++)
        add_part(list, &forms[i], SW_NAME_TYPE);
    for (unsigned left = sw_ops[op].flags; left; left &= left - 1) {
        forms[0].flags = left & -left;
        add_part(list, forms, SW_NAME_FLAGS);
    }
    if (has_spaces(op))
        want_spaces(list, op);
    for (const sw_spelling *spelling = sw_ops[op].spellings; spelling->name && sw_op_is(op, SW_IS_ACCESS);
         spelling++) {
        const sw_instruction proxied = sw_instruction_spelt(op, spelling);
        if (proxied.proxy != SW_PROXY_GENERIC)
            add_instruction(list, &proxied);
    }
}

void sw_conformance_items(sw_item_taker *each, void *context)
{
    static const char *const lacking[] = { "bar.red", "ld.v8",  "st.v8",
                                           "atom.v8", "red.v8", "cp.async.bulk.tensor (stores, and 2d to 5d)",
                                           "wgmma",   "tcgen05" };
    sw_text names = { 0 };
    form_list list = { .names = &names, .each = each, .context = context };
    sw_clause_items(each, context);
    for (sw_op op = 0; op < sw_op_count; op++)
        if (!sw_op_is(op, SW_IS_LOCAL))
            want_row(&list, op);
    for (size_t i = 0; i < SW_COUNT(lacking); i++)
        each(context, false, lacking[i], "the test language lacks it");
    sw_text_close(&list.name);
    sw_text_close(&names);
}
