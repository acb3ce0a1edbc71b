#include "audit/probe.h"

#include "audit/kernel/offsets.h"
#include "codegen/lowering.h"

#include <fnmatch.h>
#include <string.h>

#define FRAME(what, kind, at, strength, shared)                                                        \
    {                                                                                                  \
        .text = (what), .kinds = (kind), .offset = (at), .order = (strength), .is_shared = (shared),   \
        .extent = (strength) == SW_ORDER_WEAK ? SW_TO_NONE : SW_TO_BLOCK, .is_frame = true, .jump = -1 \
    }

/* As in kernel/frame.h. A test's probes leave out the last of each. */
static const sw_source_op before[] = {
    FRAME("an earlier store", SW_KIND_STORE, SW_AT_STORED_BEFORE, SW_ORDER_WEAK, false),
    FRAME("an earlier relaxed load", SW_KIND_LOAD, SW_AT_LOADED_BEFORE, SW_ORDER_RELAXED, false),
    FRAME("an earlier store to shared memory", SW_KIND_STORE, SW_AT_SHARED_BEFORE, SW_ORDER_WEAK, true),
};
static const sw_source_op after[] = {
    FRAME("a later load", SW_KIND_LOAD, SW_AT_LOADED_AFTER, SW_ORDER_WEAK, false),
    FRAME("a later relaxed store", SW_KIND_STORE, SW_AT_STORED_AFTER, SW_ORDER_RELAXED, false),
    FRAME("a later load from shared memory", SW_KIND_LOAD, SW_AT_SHARED_AFTER, SW_ORDER_WEAK, true),
};

sw_extent sw_extent_of_scope(sw_test_scope scope)
{
    static const sw_extent extents[] = { SW_TO_BLOCK, SW_TO_CLUSTER, SW_TO_DEVICE, SW_TO_SYSTEM };
    return extents[scope];
}

bool sw_probe_may_blend(const sw_probe *probe, int index)
{
    enum { WIDEST = 16 };
    const sw_source_op *op = &probe->ops[index];
    for (int step = -1; step <= 1 && op->span; step += 2) {
        for (int i = index + step; i >= 0 && i < probe->count; i += step) {
            const sw_source_op *other = &probe->ops[i];
            bool is_near = other->span && other->kinds && other->offset / WIDEST == op->offset / WIDEST;
            if (is_near && (other->offset != op->offset || other->span != op->span) &&
                (op->order == SW_ORDER_WEAK || other->order == SW_ORDER_WEAK))
                return true;
            if (other->order > SW_ORDER_RELAXED)
                break;
        }
    }
    return false;
}

bool sw_arch_has_clusters(const char *arch)
{
    return sw_arch_sm(arch) >= 90;
}

static bool frame(sw_arena *arena, sw_probe *probe)
{
    size_t side = SW_COUNT(before) - probe->is_of_test, count = (size_t)probe->count;
    sw_source_op *ops = sw_arena_alloc(arena, count + 2 * side, sizeof *ops);
    if (!ops)
        return false;
    memcpy(ops, before, side * sizeof *ops);
    for (size_t i = 0; i < count; i++) {
        ops[side + i] = probe->ops[i];
        ops[side + i].jump += ops[side + i].jump < 0 ? 0 : (int)side;
        if (!ops[side + i].text)
            return false;
    }
    memcpy(ops + side + count, after, side * sizeof *ops);
    probe->ops = ops;
    probe->count = (int)(count + 2 * side);
    return true;
}

void sw_probes_add(sw_probes *probes, sw_probe probe)
{
    if (probe.name && probes->filter && fnmatch(probes->filter, probe.name, 0) != 0)
        return;
    bool whole = probe.name && (probe.skipped || (probe.source && frame(probes->arena, &probe)));
    sw_probe *copy = whole ? sw_arena_copy(probes->arena, &probe, 1, sizeof probe) : NULL;
    probes->failed |= !copy;
    if (!copy)
        return;
    *(probes->last ? &probes->last->next : &probes->first) = copy;
    probes->last = copy;
    probes->count++;
}

void sw_probes_source(const sw_probe *const *first, size_t count, sw_lowering via, sw_text *out)
{
    if (count && sw_probe_tests_for_local(*first))
        sw_text_put(out, "#define SW_TEST_LOCAL_ATOMICS 1\n");
    if (sw_lowering_header(via, true))
        sw_text_format(out, "#include %s\n", sw_lowering_header(via, true));
    sw_text_put(out, "#include \"audit/kernel/frame.h\"\n\n#if !SW_BACKEND_HOST\n");
    for (size_t i = 0; i < count; i++)
        sw_text_format(out, "\nSW_PROBE(sw_probe_%zu)\n{\n    SW_PROBE_START;\n%s    SW_PROBE_END;\n}\n", i,
                       first[i]->source);
    sw_text_put(out, "\n#endif\n");
}
