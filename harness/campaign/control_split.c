/* Controls in which atomics, or wide stores, are done in parts. */
#include "campaign/controls.h"

#include "ir/weaken.h"

enum { MOST_PARTS = 4 };

typedef struct {
    sw_arena *arena;
    sw_thread *thread; /* with room for every register, and for each instruction's parts */
    bool failed;
} splitter;

static void append(splitter *s, sw_instruction instruction)
{
    s->thread->code[s->thread->code_count++] = instruction;
}

static int new_register(splitter *s, unsigned width)
{
    sw_thread *thread = s->thread;
    const char *name = sw_arena_format(s->arena, "part%d", thread->register_count);
    s->failed |= !name || thread->register_count == SW_MAX_REGISTERS;
    if (s->failed)
        return SW_NONE;
    thread->registers[thread->register_count] = (sw_register){ name, 0, width > 32 ? 64 : 32 };
    return thread->register_count++;
}

/* A load or store of the atomic's address, or of a vector's start, with that side of its order. */
static sw_instruction access_of(const sw_instruction *atomic, sw_op op, sw_test_order order)
{
    sw_instruction access = sw_instruction_make(op);
    access.width = atomic->vector && atomic->width < 32 ? 32 : atomic->width;
    access.address = atomic->address;
    access.address.size = access.width / 8;
    access.flags = atomic->flags & SW_FLAG_GENERIC;
    access.proxy = atomic->proxy;
    access.line = atomic->line;
    return sw_instruction_with(access, sw_order_covers(atomic->order, order) ? order : SW_ORDER_RELAXED,
                               atomic->scope);
}

static sw_instruction computation(const sw_instruction *atomic, sw_alu alu, int result, int a, sw_operand b)
{
    sw_instruction compute = sw_instruction_make(SW_OP_COMPUTE);
    compute.alu = alu;
    compute.width = atomic->width;
    compute.is_unsigned = alu != SW_ALU_MOV && atomic->is_unsigned;
    compute.result = result;
    compute.a.reg = alu == SW_ALU_MOV ? SW_NONE : a;
    compute.b = b;
    compute.line = atomic->line;
    return compute;
}

/* Each further element of a vector doubles the model's work, and a lost update shows in the first. */
static sw_instruction first_part_of(sw_instruction atomic)
{
    const sw_instruction blank = sw_instruction_make(atomic.op);
    for (; atomic.vector > 2; atomic.address.size -= atomic.width / 8)
        atomic.elements[--atomic.vector] = blank.elements[0];
    return atomic;
}

/* Where no computation does what the atomic does, the store puts back what the load saw, and the atomic
 * follows. An update between the two is lost just the same. */
static bool split_atomic(splitter *s, const sw_instruction *atomic)
{
    if (!sw_op_is_atomic(atomic->op))
        return false;
    sw_instruction load = access_of(atomic, SW_OP_LOAD, SW_ORDER_ACQUIRE),
                   store = access_of(atomic, SW_OP_STORE, SW_ORDER_RELEASE);
    store.a.reg = load.result = new_register(s, atomic->width);
    sw_instruction update = computation(atomic, atomic->alu, SW_NONE, load.result, atomic->a);
    bool is_computable = atomic->op != SW_OP_CAS && !atomic->vector && atomic->type == SW_TYPE_INTEGER &&
                         (atomic->width == 32 || atomic->width == 64) && sw_instruction_spelling(&update);
    append(s, load);
    if (is_computable) {
        store.a.reg = update.result = new_register(s, atomic->width);
        append(s, update);
    }
    append(s, store);
    if (!is_computable)
        append(s, first_part_of(*atomic));
    else if (atomic->result != SW_NONE)
        append(s, computation(atomic, SW_ALU_MOV, atomic->result, SW_NONE, (sw_operand){ load.result, 0 }));
    return true;
}

/* A 128-bit store puts its one value in both halves. */
static bool split_store(splitter *s, const sw_instruction *store)
{
    if (store->op != SW_OP_STORE || store->vector || store->width == 8 ||
        (store->a.reg != SW_NONE && store->width != 128))
        return false;
    sw_instruction half = *store;
    half.width /= 2;
    half.address.size /= 2;
    for (unsigned i = 0; i < 2; i++, half.address.offset += half.address.size) {
        if (store->width != 128)
            half.a.constant =
                sw_value_wrap((sw_value)((uint64_t)store->a.constant >> (i * half.width)), half.width);
        append(s, half);
    }
    return true;
}

static bool split_thread(sw_arena *arena, sw_thread *thread,
                         bool (*split)(splitter *, const sw_instruction *))
{
    const sw_thread was = *thread;
    splitter s = { arena, thread, false };
    thread->code = sw_arena_alloc(arena, (size_t)was.code_count * MOST_PARTS, sizeof *thread->code);
    thread->registers = sw_arena_alloc(arena, SW_MAX_REGISTERS, sizeof *thread->registers);
    bool changed = false;
    if (thread->code && thread->registers) {
        for (int r = 0; r < was.register_count; r++)
            thread->registers[r] = was.registers[r];
        thread->code_count = 0;
        for (int i = 0; i < was.code_count; i++) {
            bool is_split = split(&s, &was.code[i]);
            if (!is_split)
                append(&s, was.code[i]);
            changed |= is_split;
        }
    }
    if (!changed || s.failed || thread->code_count > SW_MAX_INSTRUCTIONS)
        *thread = was;
    return thread->code != was.code;
}

/* One thread at a time: first its atomics, and then its stores. That is enough to lose an update, it keeps
 * the model's work small, and the other threads keep a scalar as wide as it was. */
bool sw_control_split(sw_control_draft *draft, int number)
{
    sw_test *test = draft->copy;
    int thread = number % test->thread_count;
    bool of_stores = number >= test->thread_count;
    draft->is_last = number >= 2 * test->thread_count;
    snprintf(draft->how, sizeof draft->how, "P%d-split-%s", thread, of_stores ? "stores" : "atomics");
    return !draft->is_last &&
           split_thread(draft->arena, &test->threads[thread], of_stores ? split_store : split_atomic);
}
