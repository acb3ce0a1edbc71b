#include "codegen/statement.h"

#include "codegen/barrier.h"
#include "codegen/lowering.h"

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

/* The type that holds a value of that width as ir/test.h says, or as an unsigned operation reads it. */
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
    for (size_t i = 0; i < 32 && name[i]; i++)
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

/* NULL if the thread is written with primitives/. */
static const sw_dialect *dialect_of(const sw_emitter *e)
{
    return e->layout->roles[e->thread].is_host ? NULL : sw_lowering_dialect(e->layout->via);
}

static const char *word_for(const sw_emitter *e, const sw_instruction *instruction, char field)
{
    const sw_dialect *dialect = dialect_of(e);
    if (field == 'o')
        return dialect ? dialect->orders[instruction->order] : order_names[instruction->order];
    if (field == 's')
        return dialect ? dialect->scopes[instruction->scope] : scope_names[instruction->scope];
    return dialect ? dialect->updates[instruction->alu] : "";
}

/* Append `form` with these filled in from the instruction:
 *   $l $f $m  its location, source and mbarrier     $a $b  its operands, as `type`
 *   $o $s     its order and scope                   $t     `type`; $T, without the sw_
 *   $p        its location, as a pointer to `type`  $u     the name of its update in a vendor's library */
static void put_form(const sw_emitter *e, const sw_instruction *instruction, const char *type,
                     const char *form)
{
    for (; *form; form++) {
        if (*form != '$') {
            sw_text_append(e->out, form, 1);
            continue;
        }
        char field = *++form;
        if (field == 'p' && strcmp(type, sw_emit_type(instruction->width)) != 0)
            sw_text_format(e->out, "(%s *)", type);
        if (field == 'l' || field == 'p')
            sw_emit_cell_name(e, cell_of(e, instruction->location));
        else if (field == 'f' || field == 'm')
            sw_emit_cell_name(e, cell_of(e, field == 'f' ? instruction->source : instruction->mbarrier));
        else if (field == 'a' || field == 'b')
            put_operand(e, field == 'a' ? instruction->a : instruction->b, type);
        else if (field == 'o' || field == 's' || field == 'u')
            sw_text_put(e->out, word_for(e, instruction, field));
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
    } else if (barrier->op == SW_OP_BAR_CLUSTER ||
               (e->layout->backend == SW_HIP && barrier->op == SW_OP_BAR_SYNC)) {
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

/* ---- Through a vendor's library */

static void put_vendor_fence(const sw_emitter *e, const sw_dialect *dialect,
                             const sw_instruction *instruction)
{
    put_form(e, instruction, "", dialect->fences[instruction->scope]);
    sw_text_put(e->out, ";");
}

static void put_vendor_update(const sw_emitter *e, const sw_dialect *dialect, sw_instruction update)
{
    bool is_signed = (update.alu == SW_ALU_MIN || update.alu == SW_ALU_MAX) && !update.is_unsigned;
    const char *type = is_signed ? value_type(update.width, false) : sw_emit_type(update.width);
    const char *operand = strstr(dialect->update, "$a"), *sign = "";
    if (!dialect->updates[update.alu]) { /* a subtraction */
        update.alu = SW_ALU_ADD;
        sign = "0 - ($t)";
    }
    char form[128];
    snprintf(form, sizeof form, "%.*s%s%s", (int)(operand - dialect->update), dialect->update, sign, operand);
    put_expression(e, &update, type, form);
}

/* Where the library has no such object, it is made of the library's atomics. A failed attempt writes nothing.
 */
static void put_vendor_wait(const sw_emitter *e, const sw_dialect *dialect, const sw_instruction *wait)
{
    const int seen = e->test->threads[e->thread].register_count, wanted = seen + 1;
    bool locks = wait->op == SW_OP_LOCK;
    sw_instruction look = *wait, claim = *wait;
    look.order = SW_ORDER_RELAXED;
    claim.a = (sw_operand){ seen, 0 };
    claim.b = (sw_operand){ wanted, 0 };
    sw_text_format(e->out, "do {\n        sw_u32 r%d = ", seen);
    put_form(e, &look, "sw_u32", dialect->load);
    sw_text_format(e->out, ", r%d = r%d %c 1;\n        if (r%d %s 0 && ", wanted, seen, locks ? '+' : '-',
                   seen, locks ? "==" : "!=");
    put_form(e, &claim, "sw_u32", dialect->compare_exchange);
    sw_text_format(e->out, " == r%d)\n            break;\n    } while (sw_may_go_on(in));", seen);
}

static void put_vendor_primitive(const sw_emitter *e, const sw_dialect *dialect, sw_instruction at)
{
    bool own = dialect->try_acquire && at.order != SW_ORDER_RELAXED &&
               e->layout->cells[cell_of(e, at.location)].count_kind == SW_COUNT_BINARY;
    at.alu = SW_ALU_ADD;
    at.a = (sw_operand){ SW_NONE, at.op == SW_OP_SEM_RELEASE };
    if (at.op == SW_OP_SEM_ACQUIRE && own) {
        sw_text_put(e->out, "while (!");
        put_form(e, &at, "", dialect->try_acquire);
        sw_text_put(e->out, " && sw_may_go_on(in))\n        continue;");
    } else if (at.op == SW_OP_SEM_RELEASE) {
        put_expression(e, &at, "sw_u32", own ? dialect->release : dialect->update);
    } else if (at.op == SW_OP_UNLOCK) {
        put_expression(e, &at, "sw_u32", dialect->store);
    } else {
        put_vendor_wait(e, dialect, &at);
    }
}

static const char *vendor_form(const sw_dialect *dialect, const sw_instruction *access, bool plain)
{
    bool loads = access->op == SW_OP_LOAD;
    if (access->op == SW_OP_CAS)
        return dialect->compare_exchange;
    if (plain || access->order == SW_ORDER_WEAK)
        return loads ? "*$l" : "*$l = $a";
    if (access->is_volatile)
        return loads ? "*(volatile $t *)$l" : "*(volatile $t *)$l = $a";
    return loads ? dialect->load : dialect->store;
}

static void put_vendor_operation(const sw_emitter *e, const sw_dialect *dialect, int at)
{
    const sw_instruction *instruction = &e->test->threads[e->thread].code[at];
    sw_test_order order = dialect->fences_order ? instruction->order : SW_ORDER_RELAXED;
    if (order == SW_ORDER_RELEASE || order == SW_ORDER_ACQ_REL) {
        put_vendor_fence(e, dialect, instruction);
        sw_text_put(e->out, "\n    ");
    }
    if (sw_op_is_primitive(instruction->op))
        put_vendor_primitive(e, dialect, *instruction);
    else if (instruction->op == SW_OP_ATOM || instruction->op == SW_OP_RED)
        put_vendor_update(e, dialect, *instruction);
    else
        put_expression(
            e, instruction, sw_emit_type(instruction->width),
            vendor_form(dialect, instruction, sw_lowering_is_plain(e->test, e->layout->via, e->thread, at)));
    if (order == SW_ORDER_ACQUIRE || order == SW_ORDER_ACQ_REL) {
        sw_text_put(e->out, "\n    ");
        put_vendor_fence(e, dialect, instruction);
    }
}

void sw_emit_statement(const sw_emitter *e, int at)
{
    const sw_instruction *instruction = &e->test->threads[e->thread].code[at];
    const sw_dialect *dialect = dialect_of(e);
    sw_op op = instruction->op;
    sw_text_put(e->out, op == SW_OP_LABEL ? "" : "    ");
    if (op == SW_OP_LABEL)
        sw_text_format(e->out, "label%d:;", instruction->label);
    else if (op == SW_OP_BRANCH)
        put_branch(e, at);
    else if (op == SW_OP_COMPUTE)
        put_computation(e, instruction);
    else if (dialect && op == SW_OP_FENCE)
        put_vendor_fence(e, dialect, instruction);
    else if (dialect && (sw_op_is_access(op) || sw_op_is_primitive(op)))
        put_vendor_operation(e, dialect, at);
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
