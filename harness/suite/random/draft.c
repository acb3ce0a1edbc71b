#include "suite/random/draft.h"

int sw_draw_bit(sw_draft *d, uint64_t bits)
{
    for (unsigned skipped = sw_draw(d, (size_t)__builtin_popcountll(bits)); skipped; skipped--)
        bits &= bits - 1;
    return __builtin_ctzll(bits);
}

unsigned sw_draft_threads(const sw_draft *d, int t, sw_test_scope scope)
{
    unsigned threads = 0;
    for (int u = 0; u < d->builder.test.thread_count; u++)
        threads |= (unsigned)sw_scope_includes(&d->builder.test, scope, t, u) << u;
    return threads;
}

int sw_draft_other(sw_draft *d, int t, unsigned threads)
{
    unsigned others = threads & ~(1U << t);
    return others ? sw_draw_bit(d, others) : t;
}

static sw_op draw_row(sw_draft *d, bool (*fits)(sw_op op, unsigned a, unsigned b), unsigned a, unsigned b)
{
    unsigned count = 0; /* of those that fit, so that other new rows change no seed's test */
    for (sw_op op = 0; op < sw_op_count; op++)
        count += fits(op, a, b);
    sw_op op = 0;
    for (unsigned skipped = sw_draw(d, count); !fits(op, a, b) || skipped--;)
        op++;
    return op;
}

static bool has_effects(sw_op op, unsigned with, unsigned without)
{
    return (sw_ops[op].effects & (with | without)) == with;
}

sw_op sw_draft_op(sw_draft *d, unsigned with, unsigned without)
{
    return draw_row(d, has_effects, with, without);
}

sw_instruction sw_draft_instruction(sw_draft *d, sw_op op, int base)
{
    const sw_op_info *row = &sw_ops[op];
    sw_instruction instruction = sw_instruction_spelt(op, row->spellings);
    instruction.address.base = base;
    if (row->orders && (row->default_order == SW_ORDER_WEAK || sw_one_in(d, 2)))
        instruction.order = (sw_test_order)sw_draw_bit(d, row->orders);
    if (sw_op_takes(op, SW_TAKES_SCOPE) && instruction.order != SW_ORDER_WEAK) {
        /* The wider of two, since a scope that is too narrow orders nothing. */
        unsigned scopes = row->scopes ? row->scopes : (2U << SW_SCOPE_SYS) - 1;
        int one = sw_draw_bit(d, scopes), other = sw_draw_bit(d, scopes);
        instruction.scope = (sw_test_scope)(one > other ? one : other);
    }
    return instruction;
}

void sw_draft_append(sw_draft *d, int t, sw_instruction instruction)
{
    instruction.line = (unsigned)d->builder.threads[t].code_count + 1;
    sw_builder_append(&d->builder, t, instruction);
}

void sw_draft_put(sw_draft *d, int t, sw_op op)
{
    sw_draft_append(d, t, sw_draft_instruction(d, op, SW_NONE));
}

typedef struct {
    char text[SW_MAX_NAME];
    size_t length;
} numbered_name;

static numbered_name numbered(const char *stem, int number)
{
    numbered_name name;
    name.length = (size_t)snprintf(name.text, sizeof name.text, "%s%d", stem, number);
    return name;
}

int sw_draft_register(sw_draft *d, int t)
{
    numbered_name name = numbered("r", d->builder.threads[t].register_count);
    return sw_builder_register(&d->builder, t, name.text, name.length);
}

int sw_draft_label(sw_draft *d, int t)
{
    numbered_name name = numbered("L", d->builder.threads[t].label_count);
    return sw_builder_label(&d->builder, t, name.text, name.length);
}

static int declare(sw_draft *d, numbered_name name, sw_location like)
{
    int index = sw_builder_location(&d->builder, name.text, name.length);
    sw_location *location = &d->builder.locations[index];
    location->initial = like.initial;
    location->length = like.length;
    location->object = like.object;
    location->place = like.place;
    location->owner = like.place == SW_PLACE_SHARED_OF ? like.owner : SW_NONE;
    location->is_declared = true;
    return index;
}

int sw_draft_location(sw_draft *d, const char *stem, sw_location like)
{
    return declare(d, numbered(stem, d->names++), like);
}

sw_location sw_draft_shared(const sw_draft *d, int t)
{
    bool is_only_block = sw_draft_threads(d, t, SW_SCOPE_CTA) == sw_draft_threads(d, t, SW_SCOPE_GPU);
    return (sw_location){ .place = is_only_block ? SW_PLACE_SHARED : SW_PLACE_SHARED_OF,
                          .owner = d->builder.threads[t].cta };
}

/* The arrays start with different values, so that a copy shows. */
static int data_array(sw_draft *d, numbered_name name, sw_location like, sw_value number)
{
    like.length = SW_DRAFT_WORDS;
    like.initial = d->format.type ? sw_float_encode((double)number, d->format.type) : number;
    if (d->format.type == SW_TYPE_F64) /* both words are the high one */
        like.initial >>= 32;
    return declare(d, name, like);
}

int sw_draft_global(sw_draft *d)
{
    return data_array(d, numbered("data", d->has_copied), (sw_location){ 0 }, 0);
}

int sw_draft_tile(sw_draft *d, int t)
{
    int block = d->builder.threads[t].cta;
    return data_array(d, numbered(d->has_copied ? "spare" : "tile", block), sw_draft_shared(d, t),
                      20 + block);
}

int sw_draft_compute(sw_draft *d, int t, sw_alu alu, int a, sw_value b)
{
    sw_instruction compute = sw_instruction_make(SW_OP_COMPUTE);
    compute.alu = alu;
    compute.result = sw_draft_register(d, t);
    compute.a.reg = a;
    compute.b.constant = b;
    compute.is_unsigned = alu == SW_ALU_SHR && sw_one_in(d, 2);
    sw_draft_append(d, t, compute);
    return compute.result;
}

void sw_draft_place_label(sw_draft *d, int t, int label)
{
    sw_instruction here = sw_instruction_make(SW_OP_LABEL);
    here.label = label;
    sw_draft_append(d, t, here);
}

void sw_draft_branch_if_zero(sw_draft *d, int t, int reg, int label)
{
    sw_instruction branch = sw_instruction_make(SW_OP_BRANCH);
    branch.compare = SW_CMP_EQ;
    branch.a.reg = reg;
    branch.label = label;
    sw_draft_append(d, t, branch);
}

int sw_draft_poll(sw_draft *d, int t, sw_instruction poll, bool spins)
{
    int again = spins ? sw_draft_label(d, t) : SW_NONE;
    if (spins)
        sw_draft_place_label(d, t, again);
    poll.result = sw_draft_register(d, t);
    sw_draft_append(d, t, poll);
    if (spins)
        sw_draft_branch_if_zero(d, t, poll.result, again);
    return poll.result;
}

static bool is_fence_with(sw_op op, unsigned order, unsigned without)
{
    return sw_op_is(op, SW_IS_FENCE) && !sw_op_is(op, without) && sw_op_takes_order(op, (sw_test_order)order);
}

void sw_draft_fence(sw_draft *d, int t, sw_test_order order)
{
    if (sw_one_in(d, 3))
        sw_draft_put(d, t, draw_row(d, is_fence_with, order, sw_one_in(d, 2) ? SW_IS_RESTRICTED_FENCE : 0));
}

void sw_draft_proxy_fence(sw_draft *d, int t)
{
    sw_instruction fence = sw_instruction_make(SW_OP_PROXY_FENCE);
    fence.proxy = SW_PROXY_ASYNC;
    fence.space = sw_one_in(d, 2) ? SW_IN_ANY_SPACE : (sw_state_space)sw_draw(d, SW_IN_LOCAL);
    if (!sw_one_in(d, 4))
        sw_draft_append(d, t, fence);
}
