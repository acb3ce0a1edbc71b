/* Rewritings of the form of an access: its width, its elements and its proxy. Each changes every access to
 * one location, from the last of a thread to the first, so that positions hold. */

#include "advice/patch.h"

enum { ACCESS_FORM = 2 }; /* cost */

static bool is_load_or_store(const sw_instruction *access)
{
    return access->op == SW_OP_LOAD || access->op == SW_OP_STORE;
}

/* The mov between the elements of a vector access and the register `whole`. */
static sw_instruction repacking(const sw_instruction *vector, bool unpacks, int whole)
{
    sw_instruction move = sw_instruction_make(unpacks ? SW_OP_UNPACK : SW_OP_PACK);
    move.width = vector->width * (unsigned)vector->vector;
    move.vector = vector->vector;
    for (int k = 0; k < vector->vector; k++)
        move.elements[k] = vector->elements[k];
    *(unpacks ? &move.b.reg : &move.result) = whole;
    return move;
}

/* PTX ISA 8.2.3: a vector is several accesses, and a wide scalar is one. */
static void join_elements(sw_patch *patch, int t, int at, sw_instruction access, int unused)
{
    (void)unused;
    unsigned width = access.width * (unsigned)access.vector;
    if (!access.vector || !is_load_or_store(&access) || width > 64)
        return;
    bool loads = access.op == SW_OP_LOAD;
    sw_instruction scalar = sw_vector_element(&access, 0);
    scalar.width = width;
    int whole = sw_patch_register(patch, t, width > 32 ? 64 : 32, 0);
    if (loads)
        scalar.result = whole;
    else
        scalar.a = (sw_operand){ whole, 0 };
    sw_patch_splice(patch, t, at,
                    loads ? (sw_instruction[]){ scalar, repacking(&access, true, whole) }
                          : (sw_instruction[]){ repacking(&access, false, whole), scalar },
                    2);
}

/* The element `flag` is stored last and loaded first, so that orders on it can cover the others. */
static int list_elements(const sw_instruction *vector, int flag, sw_instruction *out)
{
    bool loads = vector->op == SW_OP_LOAD;
    int count = 0;
    for (int i = 0; i < vector->vector; i++) {
        sw_instruction part = sw_vector_element(vector, (flag + i + !loads) % vector->vector);
        if (!loads || part.result != SW_NONE)
            out[count++] = part;
    }
    return count;
}

static void split_elements(sw_patch *patch, int t, int at, sw_instruction access, int flag)
{
    sw_instruction parts[SW_MAX_VECTOR];
    if (flag < access.vector && is_load_or_store(&access))
        sw_patch_splice(patch, t, at, parts, list_elements(&access, flag, parts));
}

/* PTX ISA 8.7.2: accesses that race must have one size. */
static void split_halves(sw_patch *patch, int t, int at, sw_instruction access, int flag)
{
    if (access.vector || access.width != 64 || !is_load_or_store(&access))
        return;
    bool loads = access.op == SW_OP_LOAD, is_constant = !loads && access.a.reg == SW_NONE;
    sw_instruction halves = access, parts[3];
    halves.width = 32;
    halves.vector = 2;
    for (int k = 0; k < 2; k++) {
        int half = is_constant ? SW_NONE : sw_patch_register(patch, t, 32, 0);
        sw_value bits = sw_value_wrap((sw_value)((uint64_t)access.a.constant >> 32 * k), 32);
        halves.elements[k] = (sw_element){ half, { half, is_constant ? bits : 0 } };
    }
    int count = 0;
    if (!loads && !is_constant)
        parts[count++] = repacking(&halves, true, access.a.reg);
    count += list_elements(&halves, flag, parts + count);
    if (loads)
        parts[count++] = repacking(&halves, false, access.result);
    sw_patch_splice(patch, t, at, parts, count);
}

/* PTX has no fence for the constant, surface or texture proxy, so every access leaves them. */
static void try_generic_proxy(sw_rewrites *list)
{
    const sw_test *test = list->test;
    sw_patch patch = sw_patch_start(list, ACCESS_FORM);
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = test->threads[t].code_count - 1; i >= 0; i--) {
            sw_instruction instruction = test->threads[t].code[i];
            if (!sw_is_graphics_proxy(instruction.proxy))
                continue;
            instruction.proxy = SW_PROXY_GENERIC;
            if (sw_op_is(instruction.op, SW_IS_ACCESS)) {
                instruction.address.base = sw_location_root(test, instruction.address.base);
                sw_patch_replace(&patch, t, i, instruction);
            } else {
                sw_patch_remove(&patch, t, i);
            }
        }
    }
    if (patch.proposal.changes.count > list->base->changes.count)
        sw_patch_finish(&patch, SW_NONE);
}

static void try_form(sw_rewrites *list, int root,
                     void (*change)(sw_patch *patch, int t, int at, sw_instruction access, int argument),
                     int argument)
{
    const sw_test *test = list->test;
    sw_patch patch = sw_patch_start(list, ACCESS_FORM);
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = test->threads[t].code_count - 1; i >= 0; i--) {
            const sw_instruction *access = &test->threads[t].code[i];
            if (sw_op_is(access->op, SW_IS_ACCESS) && sw_location_root(test, access->address.base) == root)
                change(&patch, t, i, *access, argument);
        }
    }
    if (patch.proposal.changes.count > list->base->changes.count)
        sw_patch_finish(&patch, SW_NONE);
}

/* The widths of its accesses, each as the bit of that value. */
static unsigned widths_of(const sw_test *test, int root)
{
    unsigned widths = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            if (sw_op_is(at->op, SW_IS_ACCESS) && sw_location_root(test, at->address.base) == root)
                widths |= at->width;
    return widths;
}

void sw_rewrite_accesses(sw_rewrites *list)
{
    try_generic_proxy(list);
    for (int root = 0; root < list->test->location_count; root++) {
        unsigned widths = widths_of(list->test, root);
        if (!widths)
            continue;

        try_form(list, root, join_elements, 0);
        for (int flag = 0; flag < SW_MAX_VECTOR; flag++)
            try_form(list, root, split_elements, flag);
        for (int flag = 0; flag < 2 && widths == (32 | 64); flag++)
            try_form(list, root, split_halves, flag);
    }
}
