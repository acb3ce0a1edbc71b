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
    if (via != SW_THROUGH_PRIMITIVES)
        sw_text_format(out, "#include %s\n", sw_lowering_header(via, true));
    sw_text_put(out, "#include \"audit/kernel/frame.h\"\n\n#if !SW_BACKEND_HOST\n");
    for (size_t i = 0; i < count; i++)
        sw_text_format(out, "\nSW_PROBE(sw_probe_%zu)\n{\n    SW_PROBE_START;\n%s    SW_PROBE_END;\n}\n", i,
                       first[i]->source);
    sw_text_put(out, "\n#endif\n");
}
