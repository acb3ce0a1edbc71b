#include "emit/statement.h"

#include "emit/barrier.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char *const order_names[] = {
    [SW_ORDER_RELAXED] = "SW_RELAXED", [SW_ORDER_ACQUIRE] = "SW_ACQUIRE", [SW_ORDER_RELEASE] = "SW_RELEASE",
    [SW_ORDER_ACQ_REL] = "SW_ACQ_REL", [SW_ORDER_SC] = "SW_SEQ_CST",
};
static const char *const scope_names[] = { "SW_BLOCK", "SW_CLUSTER", "SW_DEVICE", "SW_SYSTEM" };

const char *sw_emit_type(unsigned width)
{
    static const char *const types[] = { "sw_u8", "sw_u16", "sw_u32", "sw_u64", "sw_u128" };
    return types[__builtin_ctz(width / 8)];
}

/* The type that holds a value of that width as lang/test.h says, or as an unsigned operation reads it. */
static const char *value_type(unsigned width, bool is_unsigned)
{
    if (width >= 64)
        return is_unsigned ? "sw_u64" : "sw_i64";
    return width == 32 && !is_unsigned ? "sw_i32" : sw_emit_type(width);
}

void sw_emit_constant(sw_value value, sw_text *out)
{
    if (value > INT32_MIN && value <= INT32_MAX)
        sw_text_format(out, "%" PRId64, value);
    else
        sw_text_format(out, "(sw_i64)0x%" PRIx64 "ULL", (uint64_t)value);
}

void sw_emit_cell_name(const sw_emitter *e, int cell)
{
    int location = e->layout->cells[cell].location;
    const char *name = location == SW_NONE ? "barrier" : e->test->locations[location].name;
    /* No keyword or name of ours ends in an underscore and digits, except macros, which are in upper case. */
    sw_text_put(e->out, isalpha((unsigned char)*name) ? "" : "at");
    for (size_t i = 0; name[i] && i < 32; i++)
        sw_text_format(e->out, "%c", isalnum((unsigned char)name[i]) ? tolower((unsigned char)name[i]) : '_');
    sw_text_format(e->out, "_%d", cell);
}

static void put_operand(const sw_emitter *e, sw_operand operand, const char *type)
{
    bool wide = strcmp(type, "sw_u128") == 0;
    if (wide)
        sw_text_put(e->out, "sw_both_halves(");
    else if (operand.reg != SW_NONE || operand.constant < 0 || operand.constant > INT8_MAX)
        sw_text_format(e->out, "(%s)", type);
    if (operand.reg != SW_NONE)
        sw_text_format(e->out, "r%d", operand.reg);
    else
        sw_emit_constant(operand.constant, e->out);
    sw_text_put(e->out, wide ? ")" : "");
}

static int cell_of(const sw_emitter *e, int location)
{
    return sw_layout_cell(e->layout, e->test, location, e->thread);
}

/* Append `form` with these filled in from the instruction:
 *   $l $f $m  its location, source and mbarrier     $a $b  its operands, as `type`
 *   $o $s     its order and scope                   $t     `type`; $T, without the sw_ */
static void put_form(const sw_emitter *e, const sw_instruction *instruction, const char *type,
                     const char *form)
{
    for (; *form; form++) {
        if (*form != '$') {
            sw_text_append(e->out, form, 1);
            continue;
        }
        char field = *++form;
        if (field == 'l')
            sw_emit_cell_name(e, cell_of(e, instruction->location));
        else if (field == 'f' || field == 'm')
            sw_emit_cell_name(e, cell_of(e, field == 'f' ? instruction->source : instruction->mbarrier));
        else if (field == 'a' || field == 'b')
            put_operand(e, field == 'a' ? instruction->a : instruction->b, type);
        else if (field == 'o' || field == 's')
            sw_text_put(e->out,
                        field == 'o' ? order_names[instruction->order] : scope_names[instruction->scope]);
        else
            sw_text_put(e->out, field == 't' ? type : type + strlen("sw_"));
    }
}

/* `form` is an expression, assigned to the result if there is one. */
static void put_expression(const sw_emitter *e, const sw_instruction *instruction, const char *type,
                           const char *form)
{
    bool wide = instruction->width == 128 && instruction->op != SW_OP_COMPUTE;
    if (instruction->result != SW_NONE && wide)
        sw_text_format(e->out, "r%d = sw_wide_value(", instruction->result);
    else if (instruction->result != SW_NONE)
        sw_text_format(e->out, "r%d = (%s)", instruction->result, value_type(instruction->width, false));
    put_form(e, instruction, type, form);
    sw_text_put(e->out, instruction->result != SW_NONE && wide ? ");" : ";");
}

static void put_update(const sw_emitter *e, const sw_instruction *instruction)
{
    static const struct {
        const char *name;
        bool has_reduction, has_sign;
    } updates[] = {
        [SW_ALU_MOV] = { "exchange", false, false }, [SW_ALU_ADD] = { "add", true, false },
        [SW_ALU_SUB] = { "add", true, false },       [SW_ALU_AND] = { "and", true, false },
        [SW_ALU_OR] = { "or", true, false },         [SW_ALU_XOR] = { "xor", true, false },
        [SW_ALU_MIN] = { "min", true, true },        [SW_ALU_MAX] = { "max", true, true },
        [SW_ALU_INC] = { "inc", false, false },      [SW_ALU_DEC] = { "dec", false, false },
    };
    /* PTX's red cannot acquire. An atom whose result is dropped does all that a red does. */
    bool reduces = instruction->op == SW_OP_RED && updates[instruction->alu].has_reduction &&
                   (instruction->order == SW_ORDER_RELAXED || instruction->order == SW_ORDER_RELEASE);
    bool is_signed = updates[instruction->alu].has_sign && !instruction->is_unsigned;
    char form[96];
    snprintf(form, sizeof form, "sw_%s_%s_$T(%s$l, %s$a, $o, $s)", reduces ? "reduce" : "atomic",
             updates[instruction->alu].name, is_signed ? "($t *)" : "",
             instruction->alu == SW_ALU_SUB ? "0 - ($t)" : "");
    put_expression(e, instruction,
                   is_signed ? value_type(instruction->width, false) : sw_emit_type(instruction->width),
                   form);
}

static void put_computation(const sw_emitter *e, const sw_instruction *instruction)
{
    static const char *const forms[] = {
        [SW_ALU_MOV] = "($b)",
        [SW_ALU_ADD] = "(($t)$a + $b)",
        [SW_ALU_SUB] = "(($t)$a - $b)",
        [SW_ALU_MUL] = "(($t)$a * $b)",
        [SW_ALU_DIV] = "SW_ALU_DIVIDE($a, $b)",
        [SW_ALU_AND] = "($a & $b)",
        [SW_ALU_OR] = "($a | $b)",
        [SW_ALU_XOR] = "($a ^ $b)",
        [SW_ALU_MIN] = "SW_ALU_LEAST($a, $b)",
        [SW_ALU_MAX] = "SW_ALU_GREATEST($a, $b)",
    };
    sw_alu alu = instruction->alu;
    bool ordered = alu == SW_ALU_DIV || alu == SW_ALU_MIN || alu == SW_ALU_MAX;
    bool signed_division = alu == SW_ALU_DIV && !instruction->is_unsigned && instruction->width >= 32;
    put_expression(e, instruction,
                   ordered ? value_type(instruction->width, instruction->is_unsigned) : "sw_u64",
                   signed_division ? "SW_ALU_DIVIDE_SIGNED($a, $b)" : forms[alu]);
}

static void put_branch(const sw_emitter *e, int at)
{
    static const char *const conditions[] = {
        [SW_CMP_ALWAYS] = "true", [SW_CMP_EQ] = "$a == $b", [SW_CMP_NE] = "$a != $b", [SW_CMP_LT] = "$a < $b",
        [SW_CMP_LE] = "$a <= $b", [SW_CMP_GT] = "$a > $b",  [SW_CMP_GE] = "$a >= $b",
    };
    const sw_thread *thread = &e->test->threads[e->thread];
    const sw_instruction *branch = &thread->code[at];
    sw_text_put(e->out, "if (");
    put_form(e, branch, value_type(branch->width, branch->is_unsigned), conditions[branch->compare]);
    sw_text_format(e->out, "%s)\n        goto label%d;",
                   sw_branch_goes_back(thread, at) ? " && sw_may_go_on(in)" : "", branch->label);
}

static void put_primitive(const sw_emitter *e, const sw_instruction *instruction)
{
    static const char *const attempts[] = {
        [SW_COUNT_ANY] = "sw_semaphore_try_acquire((sw_semaphore *)$l, $s)",
        [SW_COUNT_BINARY] = "sw_binary_semaphore_try_acquire((sw_binary_semaphore *)$l, $s)",
        [SW_COUNT_HANDOFF] = "sw_handoff_try_acquire((sw_handoff *)$l, $s)",
    };
    static const char *const releases[] = {
        [SW_COUNT_ANY] = "sw_semaphore_release((sw_semaphore *)$l, $s);",
        [SW_COUNT_BINARY] = "sw_binary_semaphore_release((sw_binary_semaphore *)$l, $s);",
        [SW_COUNT_HANDOFF] = "sw_handoff_release((sw_handoff *)$l, $s);",
    };
    sw_count_kind kind = e->layout->cells[cell_of(e, instruction->location)].count_kind;
    bool ordered = instruction->order != SW_ORDER_RELAXED;
    if (instruction->op == SW_OP_SEM_RELEASE) {
        put_form(e, instruction, "", ordered ? releases[kind] : "sw_reduce_add_u32($l, 1, $o, $s);");
    } else if (instruction->op == SW_OP_UNLOCK) {
        put_form(e, instruction, "",
                 ordered ? "sw_mutex_unlock((sw_mutex *)$l, $s);" : "sw_atomic_store_u32($l, 0, $o, $s);");
    } else {
        sw_text_put(e->out, "while (!");
        if (instruction->op == SW_OP_LOCK)
            put_form(e, instruction, "",
                     ordered ? "sw_mutex_try_lock((sw_mutex *)$l, $s)" : "sw_unordered_lock($l, $s)");
        else
            put_form(e, instruction, "", ordered ? attempts[kind] : "sw_unordered_take($l, $s)");
        sw_text_put(e->out, " && sw_may_go_on(in))\n        continue;");
    }
}

static void put_barrier(const sw_emitter *e, int at)
{
    const sw_instruction *barrier = &e->test->threads[e->thread].code[at];
    int key = sw_barrier_key(e->test, e->thread, barrier);
    uint32_t threads = sw_barrier_members(e->test, key);
    bool waits = barrier->op != SW_OP_BAR_ARRIVE;
    if (e->layout->backend == SW_CPU) {
        sw_text_put(e->out, waits ? "sw_counted_sync(in, " : "sw_counted_arrive(");
        sw_emit_cell_name(e, sw_layout_barrier_cell(e->layout, key));
        if (waits)
            sw_text_format(e->out, ", %d",
                           __builtin_popcount(threads) * sw_barrier_uses(e->test, key, e->thread, at + 1));
        sw_text_put(e->out, ");");
    } else if (barrier->op == SW_OP_BAR_CLUSTER) {
        sw_text_put(e->out, "sw_cluster_sync();");
    } else if (barrier->op == SW_OP_BAR_WARP) {
        sw_text_put(e->out, "sw_warp_sync(");
        for (uint32_t left = threads; left; left &= left - 1)
            sw_text_format(e->out, "SW_MEMBER_LANE(in, %u)%s", e->layout->roles[__builtin_ctz(left)].member,
                           left & (left - 1) ? " | " : ");");
    } else {
        sw_text_format(e->out, "sw_named_barrier_%s(SW_BARRIER_ID(in, %d), %d * SW_WAVE);",
                       waits ? "sync" : "arrive", sw_barrier_ordinal(e->test, key),
                       __builtin_popcount(threads));
    }
}

static const char wait_for_copy[] =
    "while (!sw_mbarrier_try_wait((sw_mbarrier *)$m, 0) && sw_may_go_on(in))\n        continue;";

static const char *plain_form(const sw_instruction *instruction)
{
    bool weak = instruction->order == SW_ORDER_WEAK;
    switch (instruction->op) {
    case SW_OP_LOAD:
        return weak ? "sw_weak_load_$T($l)" : "sw_atomic_load_$T($l, $o, $s)";
    case SW_OP_STORE:
        return weak ? "sw_weak_store_$T($l, $a)" : "sw_atomic_store_$T($l, $a, $o, $s)";
    case SW_OP_CAS:
        return "sw_atomic_compare_exchange_$T($l, $a, $b, $o, $s)";
    case SW_OP_FENCE:
        return "sw_fence($o, $s)";
    case SW_OP_PROXY_FENCE:
        return "sw_fence_proxy_async()";
    case SW_OP_BULK_COMMIT:
        return "sw_bulk_commit()";
    case SW_OP_BULK_WAIT:
        return instruction->reads_only ? "sw_bulk_wait_read($a)" : "sw_bulk_wait($a)";
    default:
        if (instruction->mbarrier == SW_NONE)
            return "sw_bulk_copy_to_global($l, $f, 16)";
        return "sw_mbarrier_arrive_expect((sw_mbarrier *)$m, 16);\n"
               "    sw_bulk_copy_to_shared($l, $f, 16, (sw_mbarrier *)$m)";
    }
}

void sw_emit_statement(const sw_emitter *e, int at)
{
    const sw_instruction *instruction = &e->test->threads[e->thread].code[at];
    sw_op op = instruction->op;
    sw_text_put(e->out, op == SW_OP_LABEL ? "" : "    ");
    if (op == SW_OP_LABEL)
        sw_text_format(e->out, "label%d:;", instruction->label);
    else if (op == SW_OP_BRANCH)
        put_branch(e, at);
    else if (op == SW_OP_COMPUTE)
        put_computation(e, instruction);
    else if (op == SW_OP_ATOM || op == SW_OP_RED)
        put_update(e, instruction);
    else if (sw_op_is_primitive(op))
        put_primitive(e, instruction);
    else if (sw_op_is_barrier(op))
        put_barrier(e, at);
    else if (op == SW_OP_MBARRIER_WAIT)
        put_form(e, instruction, "", wait_for_copy);
    else
        put_expression(e, instruction, sw_emit_type(instruction->width), plain_form(instruction));
    sw_text_put(e->out, "\n");
}

void sw_emit_drain(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    for (const sw_instruction *copy = thread->code; copy < thread->code + thread->code_count; copy++) {
        if (copy->op != SW_OP_BULK_COPY)
            continue;
        sw_text_put(e->out, "    ");
        put_form(e, copy, "",
                 copy->mbarrier == SW_NONE ? "sw_bulk_commit();\n    sw_bulk_wait(0);" : wait_for_copy);
        sw_text_put(e->out, "\n");
    }
}
