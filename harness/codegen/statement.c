#include "codegen/statement.h"

#include "codegen/barrier.h"
#include "codegen/lowering.h"
#include "codegen/ptx_form.h"

#include "ir/weaken.h"

#include <string.h>

static bool is_on_host(const sw_statement *s)
{
    return s->e->layout->roles[s->e->thread].is_host;
}

static bool is_alone_in_warp(const sw_test *test, int thread)
{
    for (int t = 0; t < test->thread_count; t++)
        if (t != thread && test->threads[t].warp == test->threads[thread].warp)
            return false;
    return true;
}

static unsigned context_of(const sw_statement *s)
{
    static const unsigned counts[] = {
        [SW_COUNT_ANY] = 0, [SW_COUNT_BINARY] = SW_AS_BINARY, [SW_COUNT_HANDOFF] = SW_AS_HANDOFF
    };
    const sw_emitter *e = s->e;
    const sw_instruction *at = s->instruction;
    unsigned context = SW_IN_KERNEL | sw_operand_places(e->test, e->thread, at);
    context |= is_on_host(s) ? SW_ON_CPU : e->layout->backend == SW_HIP ? SW_ON_HIP : 0;
    context |= is_alone_in_warp(e->test, e->thread) ? SW_AS_WHOLE_WARP : 0;
    if (sw_op_is(at->op, SW_IS_SEMAPHORE))
        context |= counts[e->layout->cells[sw_layout_cell(e->layout, e->test, at->address.base, e->thread)]
                              .count_kind];
    return context | (sw_lowering_is_plain(e->test, s->via, e->thread, s->at) ? SW_AS_PLAIN : 0U);
}

static bool put_ptx(sw_statement s)
{
    sw_text form = { 0 };
    s.via = SW_THROUGH_PTX;
    bool exists = sw_ptx_form(s.instruction, context_of(&s), &form);
    sw_lowering_expand(sw_text_string(&form), s.instruction, s.via, sw_emit_field, &s, s.e->out);
    s.e->out->failed |= form.failed;
    sw_text_close(&form);
    return exists;
}

/* Append `part` as one statement: the library's form, or else inline PTX. False if it has neither. */
static bool put_part(sw_statement s, const sw_instruction *part)
{
    s.instruction = part;
    const char *form = sw_lowering_form(part, s.via, context_of(&s));
    if (!form)
        return put_ptx(s);
    bool is_expression = !strchr(form, ';'), assigns = is_expression && part->result != SW_NONE;
    bool converts = assigns && (part->width == 128 || sw_takes_floats(&s));
    if (assigns)
        sw_emit_field(&s, "r");
    sw_text_put(s.e->out, converts ? "(" : "");
    sw_lowering_expand(form, part, s.via, sw_emit_field, &s, s.e->out);
    sw_text_put(s.e->out, converts ? ");" : is_expression ? ";" : "");
    return true;
}

/* A semaphore or lock out of a vendor's atomics. A failed attempt writes nothing. */
static void put_from_atomics(sw_statement s)
{
    sw_instruction part = *s.instruction;
    bool is_lock = sw_op_is(part.op, SW_IS_LOCK);
    if (!sw_op_is(part.op, SW_RETRIES)) {
        part.op = is_lock ? SW_OP_STORE : SW_OP_ATOM;
        part.alu = is_lock ? SW_ALU_MOV : SW_ALU_ADD;
        part.a.constant = !is_lock;
        put_part(s, &part);
        return;
    }
    const int seen = s.e->test->threads[s.e->thread].register_count, next = seen + 1;
    sw_instruction look = sw_instruction_with(part, SW_ORDER_RELAXED, part.scope);
    look.op = SW_OP_LOAD;
    look.result = part.a.reg = seen;
    part.op = SW_OP_CAS;
    part.result = part.b.reg = next;
    sw_text_format(s.e->out, "do {\n        sw_u32 r%d, r%d;\n        ", seen, next);
    put_part(s, &look);
    sw_text_format(s.e->out,
                   "\n        if (r%d %s 0)\n            continue;\n        r%d = r%d %c 1;\n        ", seen,
                   is_lock ? "!=" : "==", next, seen, is_lock ? '+' : '-');
    put_part(s, &part);
    sw_text_format(s.e->out, "\n        if (r%d == r%d)\n            break;\n    } while (sw_may_go_on(in));",
                   next, seen);
}

/* Legacy accesses take no order, so fences stand around them. */
static void put_whole(sw_statement s)
{
    const sw_instruction *at = s.instruction;
    bool is_fenced = s.via == SW_THROUGH_LEGACY && at->address.base != SW_NONE;
    sw_instruction fence = sw_instruction_with(sw_instruction_make(SW_OP_FENCE), SW_ORDER_SC, at->scope);
    if (is_fenced && sw_order_covers(at->order, SW_ORDER_RELEASE)) {
        put_part(s, &fence);
        sw_text_put(s.e->out, "\n    ");
    }
    if (!put_part(s, at))
        put_from_atomics(s);
    if (is_fenced && sw_order_covers(at->order, SW_ORDER_ACQUIRE)) {
        sw_text_put(s.e->out, "\n    ");
        put_part(s, &fence);
    }
}

/* ---- What only PTX has as one instruction */

/* A vector is an access for each element (PTX ISA 8.2.3). Their results go to spare registers first, since
 * one may be an operand of the next. */
static void put_elements(sw_statement s, const sw_instruction *vector)
{
    static const char *const places[] = { "0", "each", "2 * each", "3 * each" };
    const int spare = s.e->test->threads[s.e->thread].register_count;
    sw_instruction part = *vector;
    sw_text_format(s.e->out, "{\n        enum { each = %u };", vector->width / 8);
    for (int i = 0; i < vector->vector && i < SW_MAX_VECTOR; i++) {
        part.vector = 0;
        part.a = vector->elements[i].value;
        part.result = vector->elements[i].result == SW_NONE ? SW_NONE : spare + i;
        s.further = places[i];
        sw_text_put(s.e->out, part.result == SW_NONE ? "\n        " : "\n        sw_i64 ");
        put_part(s, &part);
    }
    for (int i = 0; i < vector->vector; i++)
        if (vector->elements[i].result != SW_NONE)
            sw_text_format(s.e->out, "\n        r%d = r%d;", vector->elements[i].result, spare + i);
    sw_text_put(s.e->out, "\n    }");
}

static void put_host_copy(sw_statement s)
{
    const sw_instruction *copy = s.instruction;
    bool reduces = sw_op_is(copy->op, SW_READS);
    sw_instruction load = sw_instruction_make(SW_OP_LOAD), store = *copy;
    store.op = reduces ? SW_OP_RED : SW_OP_STORE;
    store.order = reduces ? SW_ORDER_RELAXED : SW_ORDER_WEAK;
    store.scope = SW_SCOPE_SYS;
    load.width = store.width = reduces ? copy->width : copy->address.size % 4 ? 8 : 32;
    load.address = copy->source;
    load.result = store.a.reg = s.e->test->threads[s.e->thread].register_count;
    load.address.size = store.address.size = copy->address.size;
    s.further = "moved";
    sw_text_format(s.e->out, "for (sw_u32 moved = 0; moved < %u; moved += %u) {\n        sw_i64 ",
                   copy->address.size, load.width / 8);
    put_part(s, &load);
    sw_text_put(s.e->out, "\n        ");
    put_part(s, &store);
    sw_text_put(s.e->out, "\n    }");
}

/* A host thread does the work at once, which is one of the ways in which it may go, and then completes it. */
static void put_host_async(sw_statement s)
{
    const sw_instruction *at = s.instruction;
    sw_instruction access = *at, completion = sw_instruction_make(SW_OP_MBARRIER_ARRIVE);
    access.op = sw_op_is(at->op, SW_READS) ? SW_OP_RED : SW_OP_STORE;
    if (sw_op_is(at->op, SW_COPIES))
        put_host_copy(s);
    else if (at->vector)
        put_elements(s, &access);
    else if (sw_op_is(at->op, SW_WRITES))
        put_part(s, &access);
    if (at->mbarrier.base == SW_NONE)
        return;
    completion.address = at->mbarrier;
    completion.a.constant = sw_op_is(at->op, SW_WRITES) || at->flags & SW_FLAG_NO_INCREMENT;
    if (sw_op_is(at->op, SW_WRITES) && s.e->test->locations[at->mbarrier.base].object) {
        completion.op = SW_OP_MBARRIER_COMPLETE;
        completion.a.constant = sw_transaction_bytes(at);
    }
    sw_text_put(s.e->out, "\n    ");
    put_part(s, &completion);
}

static void put_host_multicast(sw_statement s)
{
    const sw_emitter *e = s.e;
    sw_emitter receiver = *e;
    s.e = &receiver;
    for (uint32_t left = sw_receivers(e->test, e->thread, s.instruction); left; left &= left - 1) {
        sw_test test = *e->test; /* as if this thread were in the receiver's block */
        sw_thread threads[SW_MAX_THREADS];
        test.threads = memcpy(threads, e->test->threads, (size_t)test.thread_count * sizeof *threads);
        threads[e->thread].cta = threads[__builtin_ctz(left)].cta;
        receiver.test = &test;
        put_host_async(s);
        sw_text_put(e->out, left & (left - 1) ? "\n    " : "");
    }
}

static void put_instruction(sw_statement s)
{
    const sw_instruction *at = s.instruction;
    bool has_ptx = !is_on_host(&s) && s.e->layout->backend == SW_CUDA;
    if (is_on_host(&s) && (sw_op_is_barrier(at->op) || sw_op_is(at->op, SW_COMMITS | SW_AWAITS_GROUPS)))
        sw_text_put(s.e->out, ";");
    else if (is_on_host(&s) && sw_op_is(at->op, SW_IS_ASYNC))
        put_host_multicast(s);
    else if (!has_ptx && at->vector && sw_op_is(at->op, SW_IS_ACCESS))
        put_elements(s, at);
    else
        put_whole(s);
}

/* Arithmetic and branches are always C. A vendor's library writes only accesses, fences, semaphores and
 * locks. */
static sw_lowering lowering_of(const sw_emitter *e, const sw_instruction *at)
{
    bool is_ours = e->layout->roles[e->thread].is_host ||
                   sw_op_is(at->op, SW_IS_LOCAL | SW_ENTERS | SW_EXITS) ||
                   (sw_op_is(at->op, SW_IS_ACCESS) && at->proxy != SW_PROXY_GENERIC) ||
                   (!sw_op_is(at->op, SW_IS_ACCESS | SW_IS_PRIMITIVE | SW_IS_MEMORY_FENCE) &&
                    e->layout->via != SW_THROUGH_PTX);
    return is_ours ? SW_THROUGH_PRIMITIVES : e->layout->via;
}

void sw_emit_instruction(const sw_emitter *e, int at)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    sw_instruction instruction = thread->code[at];
    if (sw_op_is(instruction.op, SW_IS_MBARRIER))
        instruction.width = 64; /* of a token */
    sw_text_put(e->out, sw_op_is(instruction.op, SW_IS_LABEL) ? "" : "    ");
    put_instruction((sw_statement){ e, &instruction, at, lowering_of(e, &instruction), NULL });
    sw_text_put(e->out, "\n");
}

void sw_emit_exit_label(const sw_emitter *e, int at)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    if (at + 1 == thread->code_count && sw_comes_before(thread, SW_EXITS, thread->code_count))
        sw_text_put(e->out, "end:;\n");
}

void sw_emit_statement(const sw_emitter *e, int at)
{
    sw_emit_instruction(e, at);
    sw_emit_exit_label(e, at);
}
