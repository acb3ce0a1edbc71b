/* PTX. Inline assembly takes whole addresses, so the constant part of each is followed through registers. */
#include "audit/read.h"

#include "ptx/module.h"

#include <string.h>

/* A register that holds some address plus a constant. Any other register counts as an address plus 0. */
typedef struct {
    bool is_known;
    uint64_t offset;
} displaced;

static bool is_one_of(const sw_ptx_instruction *instruction, const char *const *names)
{
    while (*names && !sw_ptx_is(instruction, *names))
        names++;
    return *names;
}

static uint64_t offset_in(const displaced *registers, const sw_ptx_operand *operand)
{
    return operand->kind == SW_PTX_REGISTER ? registers[operand->index].offset : 0;
}

static void follow_address(displaced *registers, const sw_ptx_instruction *instruction)
{
    const sw_ptx_operand *operands = instruction->operands;
    uint64_t offset = 0;
    if (instruction->operand_count > 1 &&
        is_one_of(instruction, (const char *[]){ "mov", "cvta", "cvt", "mapa", NULL }))
        offset = offset_in(registers, &operands[1]);
    else if (instruction->operand_count > 2 && sw_ptx_is(instruction, "add") &&
             operands[2].kind == SW_PTX_INTEGER)
        offset = offset_in(registers, &operands[1]) + operands[2].value;
    displaced *known = &registers[operands[0].index];
    if (known->is_known)
        known->offset = known->offset == offset ? offset : 0; /* it depends on the path */
    else
        *known = (displaced){ offset != 0, offset };
}

/* Each piece of inline assembly may use the same name for a label, so a label is known by where it stands. */
static const char *label_name(sw_reader *reader, uint32_t index)
{
    char name[16];
    return sw_reader_keep(reader, name, (size_t)snprintf(name, sizeof name, "%u", index));
}

static void read_instruction(sw_reader *reader, displaced *registers, const sw_ptx_instruction *instruction)
{
    const sw_ptx_operand *first = instruction->operand_count ? instruction->operands : NULL,
                         *guard = instruction->guard;
    sw_insn insn = { .text = instruction->mnemonic };
    if (guard) {
        insn.guard = sw_arena_format(reader->arena, "@%s%s", guard->is_negated ? "!" : "", guard->name);
        reader->failed |= !insn.guard;
    }
    for (uint32_t i = instruction->operand_count; i-- > 0;) {
        const sw_ptx_operand *address = instruction->operands[i].items;
        if (instruction->operands[i].kind == SW_PTX_ADDRESS)
            insn.offset = (long)(offset_in(registers, address) + address->value);
    }
    if (first && first->kind == SW_PTX_INTEGER)
        insn.number = (unsigned)first->value;
    if (first && sw_ptx_is(instruction, "bra"))
        insn.target = first->kind == SW_PTX_LABEL ? label_name(reader, first->index) : "";
    else if (first && first->kind == SW_PTX_REGISTER)
        follow_address(registers, instruction);
    insn.stops = !guard && is_one_of(instruction, (const char *[]){ "bra", "ret", "exit", "trap", NULL });
    sw_reader_add(reader, insn);
}

static void read_kernel(sw_reader *reader, const sw_ptx_function *kernel)
{
    displaced *registers = sw_arena_alloc(reader->arena, kernel->register_count, sizeof *registers);
    reader->failed |= !registers;
    sw_reader_begin(reader, kernel->name, strlen(kernel->name));
    for (uint32_t i = 0, label = 0; registers && i <= kernel->code_count; i++) {
        for (; label < kernel->label_count && kernel->labels[label].index == i; label++) {
            const char *name = label_name(reader, i);
            sw_reader_label(reader, name, strlen(name));
        }
        if (i < kernel->code_count)
            read_instruction(reader, registers, &kernel->code[i]);
    }
}

/* Text that is not PTX has no kernel, which the audit reports for each one that it looks for. */
void sw_read_ptx(sw_reader *reader, char *text)
{
    sw_ptx_module module;
    sw_diag diag;
    reader->failed |= sw_ptx_read(reader->arena, "", text, strlen(text), &module, &diag) == SW_ERR_NOMEM;
    for (uint32_t i = 0; i < module.function_count; i++)
        if (module.functions[i]->is_kernel)
            read_kernel(reader, module.functions[i]);
}
