#include "ir/verify_memory.h"

#define refuse(diag, ...) sw_fail(diag, SW_ERR_INPUT, __VA_ARGS__)

static sw_status check_reach(const sw_test *test, int t, int index, sw_diag *diag)
{
    const sw_location *location = &test->locations[index];
    if (sw_thread_reaches(test, t, index))
        return SW_OK;
    if (sw_thread_is_host(&test->threads[t]))
        return refuse(diag, "P%d is a host thread, so it cannot reach %s in %s memory; use mapped or managed",
                      t, location->name, sw_place_name(location->place));
    return refuse(diag, "P%d cannot reach %s, which is in the shared memory of a block outside its cluster",
                  t, location->name);
}

static sw_object object_wanted(const sw_test *test, const sw_instruction *at, const sw_address *address)
{
    if (address == &at->mbarrier) /* that of a bulk copy may be a plain location: see check_simple_mbarrier */
        return sw_op_is(at->op, SW_IS_BULK) && !test->locations[address->base].object ? SW_OBJECT_DATA
                                                                                      : SW_OBJECT_MBARRIER;
    if (sw_op_is(at->op, SW_IS_MBARRIER))
        return SW_OBJECT_MBARRIER;
    bool is_data = address == &at->address ? sw_op_is(at->op, SW_IS_BULK) : at->op == SW_OP_TENSORMAP_REPLACE;
    return sw_op_is(at->op, SW_USES_TENSORMAP) && !is_data ? SW_OBJECT_TENSORMAP : SW_OBJECT_DATA;
}

static sw_status check_address(const sw_test *test, int t, const sw_instruction *at,
                               const sw_address *address, sw_diag *diag)
{
    static const char *const objects[] = { "data", "an mbarrier", "a tensor map" };
    if (address->base == SW_NONE)
        return SW_OK;
    const sw_location *location = &test->locations[address->base];
    if (!sw_op_is(at->op, SW_IS_API))
        SW_TRY(check_reach(test, t, address->base, diag));
    sw_object wanted = object_wanted(test, at, address);
    if (location->object != wanted)
        return refuse(diag, "this operand must be %s, but %s is %s%s", objects[wanted], location->name,
                      objects[location->object],
                      wanted == SW_OBJECT_TENSORMAP ? ": declare one as 'map @ tensormap ARRAY'" : "");
    if (!address->size)
        return refuse(diag, "this copy needs a size");
    uint32_t bytes = sw_location_bytes(location), alignment = sw_address_alignment(test, at, address);
    if (address->offset > bytes || address->size > bytes - address->offset)
        return refuse(diag, "%u bytes at offset %u are outside %s, which has %u%s", address->size,
                      address->offset, location->name, bytes,
                      location->length ? "" : ": declare an array, as in 'x[4]=0;'");
    if (address->offset % alignment)
        return refuse(diag, "offset %u of %s is not aligned to %u bytes", address->offset, location->name,
                      alignment);
    if (!location->length && address->index != SW_NONE)
        return refuse(diag, "%s is not an array, so it takes no index", location->name);
    return SW_OK;
}

static sw_status check_access(const sw_test *test, const sw_instruction *at, sw_diag *diag)
{
    const sw_location *root = &test->locations[sw_location_root(test, at->address.base)];
    if (sw_op_is(at->op, SW_IS_LOCK) && root->initial != 0 && root->initial != 1)
        return refuse(diag, "the lock %s must start at 0 (free) or 1 (taken)", root->name);
    bool is_global_only =
        at->flags & (SW_FLAG_MMIO | SW_FLAG_NON_COHERENT) || (at->vector && sw_op_is_atomic(at->op));
    if (is_global_only && !sw_place_is_global(root->place))
        return refuse(diag, ".mmio, .nc and vector atomics are for global memory, but %s is in %s memory",
                      root->name, sw_place_name(root->place));
    return SW_OK;
}

sw_status sw_verify_addresses(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_instruction *instruction = &test->threads[t].code[at];
    SW_TRY(check_address(test, t, instruction, &instruction->address, diag));
    SW_TRY(check_address(test, t, instruction, &instruction->source, diag));
    SW_TRY(check_address(test, t, instruction, &instruction->mbarrier, diag));
    return sw_op_is(instruction->op, SW_IS_ACCESS | SW_IS_PRIMITIVE) ? check_access(test, instruction, diag)
                                                                     : SW_OK;
}

typedef enum { GLOBAL, OWN_SHARED, OTHER_SHARED, LOCAL } memory;

static memory memory_of(const sw_test *test, int t, int location)
{
    sw_place place = test->locations[location].place;
    if (!sw_place_is_shared(place))
        return place == SW_PLACE_LOCAL ? LOCAL : GLOBAL;
    return sw_location_copy(test, location, t) == test->threads[t].cta ? OWN_SHARED : OTHER_SHARED;
}

/* Without its own state, an mbarrier stands for the completion of one bulk copy, which `mbarrier.wait` waits
 * for. */
static sw_status check_simple_mbarrier(const sw_test *test, sw_address mbarrier, sw_diag *diag)
{
    int copies = 0, other_uses = 0;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *other = &test->threads[t].code[i];
            copies += sw_op_is(other->op, SW_IS_ASYNC) && sw_address_overlap(test, other->mbarrier, mbarrier);
            other_uses += sw_address_overlap(test, other->address, mbarrier) ||
                          sw_address_overlap(test, other->source, mbarrier);
        }
    }
    const sw_location *location = &test->locations[mbarrier.base];
    if (!sw_place_is_shared(location->place))
        return refuse(diag, "an mbarrier is in shared memory: declare '%s @ shared'", location->name);
    if (copies != 1 || other_uses || location->length)
        return refuse(diag,
                      "the mbarrier %s must be named by exactly one cp.async.bulk, and otherwise only by "
                      "mbarrier.wait; "
                      "for more, declare '%s @ mbarrier 1'",
                      location->name, location->name);
    return SW_OK;
}

static sw_status check_mbarrier(const sw_test *test, int t, const sw_instruction *at, int index,
                                sw_diag *diag)
{
    const sw_location *location = &test->locations[index];
    if (!location->object)
        return check_simple_mbarrier(test, at->mbarrier, diag);
    if (sw_op_is(at->op, SW_WAITS))
        return refuse(diag,
                      "%s has phases: wait for one with a loop around 'mbarrier.try_wait.parity r0, [%s], 0'",
                      location->name, location->name);
    bool is_signal = sw_op_is(at->op, SW_IS_MBARRIER) && sw_op_takes(at->op, SW_TAKES_SCOPE) &&
                     !sw_op_is(at->op, SW_TESTS_PHASE);
    bool may_be_remote = is_signal ? at->result == SW_NONE && !at->flags
                                   : at->address.base != index && sw_op_is(at->op, SW_WRITES);
    if (memory_of(test, t, index) == OTHER_SHARED && !may_be_remote)
        return refuse(diag,
                      "%s is another block's mbarrier: P%d can only arrive on it, with '_' as the result, or "
                      "count bytes on it",
                      location->name, t);
    if (at->mbarrier.base == index && at->address.base != SW_NONE &&
        sw_location_copy(test, index, t) != sw_location_copy(test, at->address.base, t))
        return refuse(diag, "the mbarrier %s must be in the block that %s is in", location->name,
                      test->locations[at->address.base].name);
    return SW_OK;
}

static sw_status check_multicast(const sw_test *test, int t, const sw_instruction *copy, sw_diag *diag)
{
    const sw_location *mbarrier =
        copy->mbarrier.base == SW_NONE ? NULL : &test->locations[copy->mbarrier.base];
    if (!mbarrier || !mbarrier->object || mbarrier->place != SW_PLACE_SHARED ||
        test->locations[copy->address.base].place != SW_PLACE_SHARED ||
        memory_of(test, t, copy->source.base) != GLOBAL)
        return refuse(diag, "a multicast goes from global memory to a location and an mbarrier that each "
                            "block has a copy of");
    if (!copy->count || sw_cluster_block(test, t, 31 - __builtin_clz(copy->count)) == SW_NONE)
        return refuse(
            diag,
            "a multicast's mask must name some of the test's blocks of the cluster, the first as bit 0");
    return SW_OK;
}

static sw_status check_bulk(const sw_test *test, int t, const sw_instruction *copy, sw_diag *diag)
{
    const sw_location *to = &test->locations[copy->address.base], *from = &test->locations[copy->source.base];
    memory into = memory_of(test, t, copy->address.base), out_of = memory_of(test, t, copy->source.base);
    bool reduces = sw_op_is(copy->op, SW_READS), is_shared = into == OWN_SHARED || into == OTHER_SHARED;
    bool is_legal = copy->mbarrier.base == SW_NONE
                        ? into == GLOBAL && (out_of == OWN_SHARED || out_of == OTHER_SHARED)
                    : out_of == GLOBAL ? is_shared && !reduces
                                       : out_of == OWN_SHARED && into == OTHER_SHARED && !from->object;
    if (!is_legal && reduces)
        return refuse(diag, "a bulk reduction goes from shared to global memory, or to another block's "
                            "shared memory with an mbarrier");
    if (!is_legal)
        return refuse(
            diag,
            "a bulk copy goes from shared to global memory (cp.async.bulk dst, src), or from global to "
            "shared memory with an mbarrier (cp.async.bulk dst, src, m)%s",
            is_shared && out_of == OWN_SHARED ? "; from shared memory it can also go to another block's"
                                              : "");
    if (!to->length && !from->length && !from->object && to->width != from->width)
        return refuse(
            diag, "the ends of a bulk copy of scalars must be equally wide: %s has %u bits, and %s has %u",
            to->name, to->width, from->name, from->width);
    if ((to->length || from->length) &&
        (copy->bytes % 16 || (to->length && from->length && copy->address.size % 16)))
        return refuse(diag, "a bulk copy's size is a multiple of 16 bytes");
    if (reduces && copy->address.size % (copy->width / 8))
        return refuse(diag, "%s is narrower than the reduction's type", to->name);
    return copy->flags & SW_FLAG_MULTICAST ? check_multicast(test, t, copy, diag) : SW_OK;
}

static sw_status check_tensor(const sw_test *test, int t, const sw_instruction *at, sw_diag *diag)
{
    bool publishes = sw_op_is(at->op, SW_COPIES) && !sw_op_is(at->op, SW_IS_BULK);
    if (publishes &&
        (memory_of(test, t, at->address.base) != GLOBAL || memory_of(test, t, at->source.base) != OWN_SHARED))
        return refuse(
            diag,
            "tensormap.cp_fenceproxy copies a tensor map from the block's shared memory to global memory");
    if (!publishes && at->source.base != SW_NONE && memory_of(test, t, at->source.base) != GLOBAL)
        return refuse(diag, "%s must be in global memory", test->locations[at->source.base].name);
    if (at->source.offset || at->source.index != SW_NONE)
        return refuse(diag, "%s is named whole here, with no offset", test->locations[at->source.base].name);
    for (uint64_t left = sw_tensor_arrays(test); left; left &= left - 1) {
        const sw_location *array = &test->locations[__builtin_ctzll(left)];
        if (array->object || !sw_place_is_global(array->place) || at->a.constant % 4 || at->a.constant < 0 ||
            at->a.constant + SW_TENSOR_BOX / 4 > array->length)
            return refuse(diag,
                          "a tensor is an array in global memory, and a copy takes four of its words from a "
                          "multiple of 4: "
                          "%s cannot give those",
                          array->name);
    }
    return SW_OK;
}

/* A token's bits are the hardware's own, so only a wait may read them. */
static sw_status check_token(const sw_test *test, int t, const sw_instruction *arrival, sw_diag *diag)
{
    const sw_thread *thread = &test->threads[t];
    bool is_used = false;
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
        is_used |= sw_registers_read(at) >> arrival->result & 1 &&
                   (!sw_op_is(at->op, SW_TESTS_PHASE) || at->flags & SW_FLAG_PARITY);
    for (int c = 0; c < test->column_count; c++)
        is_used |= test->columns[c].thread == t && test->columns[c].index == arrival->result;
    return is_used ? refuse(diag,
                            "%s holds an arrival's token, which only a test_wait or try_wait without .parity "
                            "can use",
                            thread->registers[arrival->result].name)
                   : SW_OK;
}

static sw_status check_phase(const sw_thread *thread, const sw_instruction *wait, sw_diag *diag)
{
    bool is_token = false;
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
        is_token |= sw_op_is(at->op, SW_IS_MBARRIER) && !sw_op_is(at->op, SW_TESTS_PHASE) &&
                    at->result != SW_NONE && at->result == wait->a.reg;
    if (!(wait->flags & SW_FLAG_PARITY) && !is_token)
        return refuse(diag, "this wait needs the register that an mbarrier.arrive wrote; to name a phase by "
                            "0 or 1, add .parity");
    return wait->a.constant == 0 || wait->a.constant == 1 ? SW_OK : refuse(diag, "a parity is 0 or 1");
}

sw_status sw_verify_async(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_instruction *instruction = &test->threads[t].code[at];
    sw_op op = instruction->op;
    int to = instruction->address.base, from = instruction->source.base;
    if (sw_op_is(op, SW_COPIES) && sw_op_is(op, SW_IS_BULK)) {
        SW_TRY(check_bulk(test, t, instruction, diag));
    } else if (sw_op_is(op, SW_COPIES) && sw_op_is(op, SW_IS_ASYNC)) {
        if (memory_of(test, t, to) != OWN_SHARED || memory_of(test, t, from) != GLOBAL ||
            instruction->mbarrier.base != SW_NONE)
            return refuse(
                diag,
                "cp.async goes from global memory to the block's own shared memory, and names no mbarrier");
        if (instruction->bytes != 16 &&
            (instruction->flags & SW_FLAG_BYPASS_L1 || (instruction->bytes != 4 && instruction->bytes != 8)))
            return refuse(diag, "cp.async moves 4, 8 or 16 bytes, and with .cg 16");
    } else if (sw_op_is(op, SW_IS_ASYNC) && to != SW_NONE && !sw_place_is_shared(test->locations[to].place)) {
        return refuse(diag, "st.async and red.async write shared memory, but %s is not there",
                      test->locations[to].name);
    }
    if (sw_op_is(op, SW_USES_TENSORMAP))
        SW_TRY(check_tensor(test, t, instruction, diag));
    if (sw_op_is(op, SW_TESTS_PHASE))
        SW_TRY(check_phase(&test->threads[t], instruction, diag));
    else if (sw_op_is(op, SW_IS_MBARRIER) && instruction->result != SW_NONE)
        SW_TRY(check_token(test, t, instruction, diag));
    int mbarrier = sw_op_is(op, SW_IS_MBARRIER) ? to : instruction->mbarrier.base;
    return mbarrier == SW_NONE ? SW_OK : check_mbarrier(test, t, instruction, mbarrier, diag);
}
