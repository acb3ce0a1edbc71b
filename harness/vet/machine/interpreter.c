/* The loop that runs a thread. It has the commonest steps itself, and calls a unit for the rest. */
#include "vet/machine/arithmetic.h"
#include "vet/machine/units.h"

/* These may suspend the thread, move its frame, or change where it goes next. */
static void run_unit(sw_sim *sim, sw_sim_thread *thread)
{
    sim->result->is_reached[thread->step - sim->code->steps] = true;
    if (thread->step->unit == SW_UNIT_MEMORY)
        sw_run_memory(sim, thread);
    else if (thread->step->unit == SW_UNIT_CONTROL)
        sw_run_control(sim, thread);
    else if (thread->step->unit == SW_UNIT_WARP)
        sw_run_warp(sim, thread);
    else if (thread->step->unit == SW_UNIT_MATRIX)
        sw_run_matrix(sim, thread);
    else
        sw_run_address(sim, thread);
}

#define IN(slot) ((slot)&SW_SLOT_CONSTANT ? constants[(slot) ^ SW_SLOT_CONSTANT] : registers[slot])

void sw_thread_run(sw_sim *sim, sw_sim_thread *thread, uint32_t steps)
{
    const sw_decoded_step *const code = sim->code->steps, *next = code + thread->pc;
    const uint64_t *const constants = sim->code->constants;
    uint64_t *registers = thread->registers;
    uint32_t instructions = 0;
    for (; steps; steps--) {
        const sw_decoded_step *step = next++;
        instructions += step->weight;
        if (step->guard && (registers[step->guard] & 1) == step->is_guard_negated)
            continue;
        switch ((sw_unit)step->unit) {
        case SW_UNIT_MOVE:
            registers[step->d] = IN(step->a);
            break;
        case SW_UNIT_ADD:
            registers[step->d] = IN(step->a) + IN(step->b);
            break;
        case SW_UNIT_SUBTRACT:
            registers[step->d] = IN(step->a) - IN(step->b);
            break;
        case SW_UNIT_MULTIPLY_ADD:
            registers[step->d] = IN(step->a) * IN(step->b) + IN(step->c);
            break;
        case SW_UNIT_MULTIPLY_WIDE:
            registers[step->d] = sw_widen(IN(step->a), step->type) * sw_widen(IN(step->b), step->type);
            break;
        case SW_UNIT_AND:
            registers[step->d] = IN(step->a) & IN(step->b);
            break;
        case SW_UNIT_OR:
            registers[step->d] = IN(step->a) | IN(step->b);
            break;
        case SW_UNIT_XOR:
            registers[step->d] = IN(step->a) ^ IN(step->b);
            break;
        case SW_UNIT_SHIFT_LEFT:
            registers[step->d] = (uint32_t)IN(step->b) < 64 ? IN(step->a) << (uint32_t)IN(step->b) : 0;
            break;
        case SW_UNIT_SELECT:
            registers[step->d] = IN(step->c) & 1 ? IN(step->a) : IN(step->b);
            break;
        case SW_UNIT_COMPARE:
            registers[step->d] =
                (step->comparison & sw_relate_integers(IN(step->a), IN(step->b), step->type)) != 0;
            break;
        case SW_UNIT_RESIZE:
            registers[step->d] = sw_widen(sw_widen(IN(step->a), step->from), step->type);
            break;
        case SW_UNIT_BRANCH:
            thread->step = step;
            next = code + step->target;
            break;
        case SW_UNIT_NOTHING:
            break;
        case SW_UNIT_INTEGER:
            thread->step = step;
            sw_run_integer(sim, thread);
            break;
        case SW_UNIT_FLOAT:
            thread->step = step;
            sw_run_float(sim, thread);
            break;
        case SW_UNIT_CONVERT:
            thread->step = step;
            sw_run_conversion(sim, thread);
            break;
        case SW_UNIT_SPECIAL:
            registers[step->d] = sw_special_value(sim, thread, step);
            break;
        case SW_UNIT_ADDRESS:
        case SW_UNIT_CONTROL:
        case SW_UNIT_MEMORY:
        case SW_UNIT_WARP:
        case SW_UNIT_MATRIX:
            thread->step = step;
            thread->pc = (uint32_t)(next - code);
            run_unit(sim, thread);
            next = code + thread->pc;
            registers = thread->registers;
            steps = sim->turn ? steps : 1;
            break;
        }
    }
    thread->pc = (uint32_t)(next - code);
    sim->instructions += instructions;
}
