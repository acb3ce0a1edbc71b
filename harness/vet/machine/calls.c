/* Frames, calls and the other steps that change where a thread goes. Parameters live in local memory. */
#include "vet/machine/units.h"

#include <string.h>

enum { MOST_DEPTH = 1024, MOST_LOCAL_BYTES = 512 << 10, FRAME_ALIGNMENT = 256 };

/* Returns where the new bytes start, or 0. The first bytes are never used, so that no address is null. */
static uint32_t grow_local(sw_sim *sim, sw_sim_thread *thread, uint64_t bytes, uint32_t alignment)
{
    uint32_t start = (thread->local_used + alignment) / alignment * alignment;
    if (bytes > MOST_LOCAL_BYTES || start + bytes > MOST_LOCAL_BYTES + FRAME_ALIGNMENT) {
        sw_sim_give_up(sim, thread, SW_ERR_LIMIT,
                       "a thread needs more local memory than the limit of %d bytes", MOST_LOCAL_BYTES);
        return 0;
    }
    if (!sw_sim_reserve(sim, &thread->local, &thread->local_capacity, start + bytes, 1))
        return 0;
    memset(thread->local + thread->local_used, 0, start + bytes - thread->local_used);
    thread->local_used = start + (uint32_t)bytes;
    return start;
}

bool sw_thread_enter(sw_sim *sim, sw_sim_thread *thread, const sw_routine_code *routine)
{
    uint32_t local_base =
        routine->local_bytes ? grow_local(sim, thread, routine->local_bytes, FRAME_ALIGNMENT) : 0;
    if (sim->is_stopped ||
        !sw_sim_reserve(sim, &thread->stack, &thread->slot_capacity,
                        (uint64_t)thread->slots_used + routine->slot_count, sizeof(uint64_t)))
        return false;
    thread->registers = memset(thread->stack + thread->slots_used, 0, routine->slot_count * sizeof(uint64_t));
    thread->slots_used += routine->slot_count;
    thread->registers[SW_SLOT_LOCAL_BASE] = local_base;
    thread->registers[SW_SLOT_SHARED_BASE] = thread->block->rank << SW_RANK_SHIFT;
    thread->pc = routine->entry;
    return true;
}

void sw_thread_free_frames(sw_sim *sim, sw_sim_thread *thread)
{
    sw_sim_free(sim, thread->stack, thread->slot_capacity, sizeof(uint64_t));
    sw_sim_free(sim, thread->local, thread->local_capacity, 1);
    sw_sim_free(sim, thread->frames, thread->frame_capacity, sizeof(sw_call_frame));
    thread->stack = thread->registers = NULL;
    thread->local = NULL;
    thread->frames = NULL;
}

/* The bytes of an argument in the frame with those registers; NULL for a constant that is to be written. */
static void *bytes_of(const sw_sim *sim, sw_sim_thread *thread, uint64_t *registers, sw_argument argument,
                      bool writes)
{
    if (argument.size)
        return thread->local + registers[SW_SLOT_LOCAL_BASE] + argument.at;
    if (argument.at & SW_SLOT_CONSTANT)
        return writes ? NULL : (void *)&sim->code->constants[argument.at ^ SW_SLOT_CONSTANT];
    return &registers[argument.at];
}

static void pass(void *to, sw_argument parameter, const void *from, sw_argument argument)
{
    uint32_t room = parameter.size ? parameter.size : 8, size = argument.size ? argument.size : 8;
    if (to)
        memmove(to, from, size < room ? size : room);
}

static void call_built_in(sw_sim *sim, sw_sim_thread *thread, sw_built_in_function function)
{
    const sw_signature *call = thread->step->call;
    const sw_argument whole = { 0 };
    uint64_t arguments[3] = { 0 };
    for (uint32_t i = 0; i < call->argument_count && i < SW_COUNT(arguments); i++)
        pass(&arguments[i], whole, bytes_of(sim, thread, thread->registers, call->arguments[i], false),
             call->arguments[i]);
    uint64_t result = sw_call_built_in(sim, thread, function, arguments);
    if (call->result_count)
        pass(bytes_of(sim, thread, thread->registers, *call->results, true), *call->results, &result, whole);
}

static void call_routine(sw_sim *sim, sw_sim_thread *thread, const sw_routine_code *routine)
{
    const sw_signature *call = thread->step->call, *callee = &routine->signature;
    if (thread->depth == MOST_DEPTH)
        sw_sim_give_up(sim, thread, SW_ERR_LIMIT, "calls are nested more deeply than the limit of %d",
                       MOST_DEPTH);
    if (sim->is_stopped || !sw_sim_reserve(sim, &thread->frames, &thread->frame_capacity,
                                           thread->depth + 1ULL, sizeof(sw_call_frame)))
        return;
    sw_call_frame frame = { thread->pc - 1, (uint32_t)(thread->registers - thread->stack), thread->local_used,
                            thread->caller };
    if (!sw_thread_enter(sim, thread, routine))
        return;
    thread->caller = !thread->depth || sim->setup->is_users[frame.step] ? frame.step : thread->caller;
    thread->frames[thread->depth++] = frame;
    for (uint32_t i = 0; i < call->argument_count && i < callee->argument_count; i++)
        pass(bytes_of(sim, thread, thread->registers, callee->arguments[i], true), callee->arguments[i],
             bytes_of(sim, thread, thread->stack + frame.slot_base, call->arguments[i], false),
             call->arguments[i]);
}

static void call(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_ptx_module *module = sim->code->module;
    uint64_t index = sw_slot_value(sim, thread, thread->step->a) - sw_region_address(SW_REGION_CODE);
    const sw_routine_code *routine = index < module->function_count ? &sim->code->routines[index] : NULL;
    if (routine && routine->built_in)
        call_built_in(sim, thread, routine->built_in);
    else if (routine && routine->end && !module->functions[index]->is_kernel)
        call_routine(sim, thread, routine);
    else
        sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0, "calls an address that is no function's");
}

static void return_to_caller(sw_sim *sim, sw_sim_thread *thread)
{
    sw_call_frame frame = thread->frames[--thread->depth];
    const sw_signature *call = sim->code->steps[frame.step].call,
                       *callee = &sim->code->routines[thread->step->target].signature;
    for (uint32_t i = 0; i < call->result_count && i < callee->result_count; i++)
        pass(bytes_of(sim, thread, thread->stack + frame.slot_base, call->results[i], true), call->results[i],
             bytes_of(sim, thread, thread->registers, callee->results[i], false), callee->results[i]);
    thread->slots_used = (uint32_t)(thread->registers - thread->stack);
    thread->registers = thread->stack + frame.slot_base;
    thread->local_used = frame.local_base;
    thread->caller = frame.caller;
    thread->pc = frame.step + 1;
}

static void branch_by_index(sw_sim *sim, sw_sim_thread *thread)
{
    uint32_t index = sw_operand_word(sim, thread, 0);
    if (index < sw_operand_length(thread->step, 1))
        thread->pc = (uint32_t)sw_operand_value(sim, thread, 1, index);
    else
        sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0, "branches to target %u of a list that is shorter", index);
}

void sw_run_control(sw_sim *sim, sw_sim_thread *thread)
{
    uint32_t first = sw_operand_word(sim, thread, 0);
    switch (thread->step->operation) {
    case SW_DO_BRX:
        branch_by_index(sim, thread);
        break;
    case SW_DO_CALL:
        call(sim, thread);
        break;
    case SW_DO_RET:
        (thread->depth ? return_to_caller : sw_thread_exit)(sim, thread);
        break;
    case SW_DO_EXIT:
        sw_thread_exit(sim, thread);
        break;
    case SW_DO_NANOSLEEP:
        thread->timer += first;
        break;
    case SW_DO_ALLOCA:
        sw_set_result(thread, 0, grow_local(sim, thread, sw_operand_word(sim, thread, 1), FRAME_ALIGNMENT));
        break;
    case SW_DO_STACKSAVE:
        sw_set_result(thread, 0, thread->local_used);
        break;
    case SW_DO_STACKRESTORE:
        thread->local_used = first < thread->local_used ? first : thread->local_used;
        break;
    default:
        sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0, "traps");
        break;
    }
}
