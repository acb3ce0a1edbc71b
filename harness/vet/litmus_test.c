/* Random litmus tests, compiled to kernels: vet reports no race that the ptx model denies, and finds nearly
 * all that it has. Set SCOPEWISE_ROUNDS for that many times as many. */
#include "model/testing.h"
#include "vet/testing.h"

enum { TESTS = 250, SCHEDULES = 48, RANKS = 2 };

static void put_operand(sw_operand operand, sw_text *out)
{
    sw_text_format(out, operand.reg == SW_NONE ? ", %d" : ", %%r%d",
                   operand.reg == SW_NONE ? (int)operand.constant : operand.reg);
}

static void put_access(const sw_instruction *at, sw_text *out)
{
    sw_text_format(out, "%s.%s", sw_ops[at->op].spellings[0].name, sw_test_order_name(at->order));
    if (at->order != SW_ORDER_WEAK)
        sw_text_format(out, ".%s", sw_test_scope_name(at->scope));
    if (sw_op_is_atomic(at->op))
        sw_text_format(out, ".%s",
                       at->op == SW_OP_CAS     ? "cas"
                       : at->alu == SW_ALU_MOV ? "exch"
                                               : sw_alu_name(at->alu));
    sw_text_put(out, ".b32 ");
    if (at->result != SW_NONE)
        sw_text_format(out, "%%r%d, ", at->result);
    sw_text_format(out, "[%%memory+%d]", 4 * at->address.base);
    if (at->op != SW_OP_LOAD)
        put_operand(at->a, out);
    if (at->op == SW_OP_CAS)
        put_operand(at->b, out);
}

/* The threads of a block that name the barrier, each of which is a warp. */
static int barrier_count(const sw_test *test, int cta, sw_value barrier)
{
    int count = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        bool names = false;
        for (int i = 0; i < thread->code_count; i++)
            names |= sw_op_is_barrier(thread->code[i].op) && thread->code[i].a.constant == barrier;
        count += names && thread->cta == cta ? SW_WARP_LANES : 0;
    }
    return count;
}

static void put_instruction(const sw_test *test, int thread, const sw_instruction *at, sw_text *out)
{
    if (at->op == SW_OP_LABEL) {
        sw_text_format(out, "L%d_%d:", thread, at->label);
    } else if (at->op == SW_OP_BRANCH) {
        sw_text_format(out, "setp.%s.s32 %%p", at->compare == SW_CMP_EQ ? "eq" : "ne");
        put_operand(at->a, out);
        put_operand(at->b, out);
        sw_text_format(out, "; @%%p bra L%d_%d", thread, at->label);
    } else if (at->op == SW_OP_FENCE) {
        sw_text_format(out, "fence.%s.%s", sw_test_order_name(at->order), sw_test_scope_name(at->scope));
    } else if (sw_op_is_barrier(at->op)) {
        sw_text_format(out, "bar.sync %d, %d", (int)at->a.constant,
                       barrier_count(test, test->threads[thread].cta, at->a.constant));
    } else {
        put_access(at, out);
    }
    sw_text_put(out, ";\n");
}

/* Thread t of the test is lane 0 of warp t of its block. Returns the number of blocks. */
static uint32_t compile(const sw_test *test, sw_text *out)
{
    int ranks[SW_MAX_THREADS] = { 0 }, blocks[SW_MAX_THREADS] = { 0 }, clusters = 0;
    sw_text_clear(out);
    sw_text_put(out,
                ".entry test(.param .u64 memory) { .reg .pred %p; .reg .b32 %r<64>, %id; .reg .b64 %memory;\n"
                "ld.param.u64 %memory, [memory]; mad.lo.u32 %id, %ctaid.x, 1024, %tid.x;\n");
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        if (!blocks[thread->cta])
            blocks[thread->cta] = 1 + RANKS * thread->cluster + ranks[thread->cluster]++;
        clusters = thread->cluster >= clusters ? thread->cluster + 1 : clusters;
        sw_text_format(out, "setp.ne.u32 %%p, %%id, %d; @%%p bra END%d;\n",
                       1024 * (blocks[thread->cta] - 1) + SW_WARP_LANES * t, t);
        for (int i = 0; i < thread->code_count; i++)
            put_instruction(test, t, &thread->code[i], out);
        sw_text_format(out, "END%d:\n", t);
    }
    sw_text_put(out, "}\n");
    return (uint32_t)(RANKS * clusters);
}

static const char *any_of(sampler *s, const char *const *words)
{
    unsigned count = 0;
    while (words[count])
        count++;
    return words[pick(s, count)];
}

#define ANY(...) any_of(s, (const char *const[]){ __VA_ARGS__, NULL })

static void put_order(sampler *s, const char *mnemonic, const char *order)
{
    sw_text_format(s->out, "%s.%s.%s", mnemonic, order,
                   ANY("gpu", "gpu", "gpu", "gpu", "gpu", "sys", "sys", "cluster", "cta"));
}

static void put_fence(sampler *s, const char *one_sided)
{
    if (pick(s, 3)) {
        put_order(s, "fence", ANY("sc", "sc", "acq_rel", one_sided));
        sw_text_put(s->out, ";");
    }
}

static void put_signal(sampler *s, unsigned flag)
{
    put_fence(s, "release");
    for (unsigned value = 1 + pick(s, 2), i = pick(s, 6) ? value : 1; i <= value; i++) {
        const char *how = ANY("st", "st", "red", "atom");
        put_order(s, how, i < value ? "release" : ANY("relaxed", "release"));
        sw_text_put(s->out, *how == 's' ? "" : *how == 'r' ? ".add" : ".exch r9,");
        sw_text_format(s->out, " f%u, %u;", flag, i);
    }
}

static void put_test_of(sampler *s, unsigned flag)
{
    bool is_load = pick(s, 3);
    put_order(s, is_load ? "ld" : "atom", ANY("relaxed", "acquire"));
    sw_text_format(s->out, is_load ? " r0, f%u; beq r0, 0, END;" : ".add r0, f%u, 0; beq r0, 0, END;", flag);
    if (!pick(s, 8))
        sw_text_format(s->out, "ld.acquire.gpu r1, f%u;", flag);
    put_fence(s, "acquire");
}

/* Tests of uniformly random statements nearly all race. These pass data along flags and barriers that are
 * about strong enough, so that one qualifier decides. */
static void sample_handover(uint64_t seed, sw_text *out)
{
    sampler state = { { seed }, 0, out, 0, 0 }, *s = &state;
    unsigned threads = 2 + pick(s, 3), cta = 0;
    bool follows_barrier = false;
    sw_text_clear(out);
    sw_text_put(out, "x=0; ");
    for (unsigned t = 0; t < threads; t++) {
        bool is_last = t + 1 == threads,
             by_barrier = !is_last && !follows_barrier && (t == 0 || t + 2 == threads) && !pick(s, 3);
        cta = follows_barrier ? cta : pick(s, 4);
        sw_text_format(out, "# cta %u,cluster %u:", cta, cta / RANKS);
        if (follows_barrier) {
            sw_text_format(out, "bar.cta.sync %u;", t);
            put_fence(s, "acq_rel");
        } else if (t) {
            put_test_of(s, t);
        }
        if (t == 0 || is_last)
            sw_text_put(out,
                        t ? ANY("ld.weak r2, x;", "st.weak x, 2;")
                          : ANY("st.weak x, 1;", "st.weak x, 1;", "ld.weak r2, x;", "st.relaxed.gpu x, 1;"));
        if (by_barrier) {
            put_fence(s, "acq_rel");
            sw_text_format(out, "bar.cta.sync %u;", t + 1);
        } else if (!is_last) {
            put_signal(s, t + 1);
        }
        sw_text_put(out, "END:;");
        follows_barrier = by_barrier;
    }
    sw_text_put(out, "# exists (x == 1)");
}

typedef struct {
    unsigned racy, found, free;
} tally;

static void compare(const char *brief, tally *counts)
{
    static vet_fixture f;
    sw_arena arena = { 0 };
    sw_text ptx = { 0 };
    const sw_test *test = parse_brief(&arena, brief);
    sw_allowed allowed;
    /* The model judges only executions that end. */
    if (sw_model_check(&arena, model_named("ptx"), test, (sw_machine){ 0 }, &allowed, &f.diag) == SW_OK &&
        !allowed.race_unknown && !allowed.barrier_can_hang && allowed.terminates) {
        fixture_reset(&f, compile(test, &ptx), SW_WARP_LANES * (uint32_t)test->thread_count - 31,
                      (const char *[]){ "memory=int[64]", NULL });
        memcpy(f.request.geometry.cluster, (uint32_t[]){ RANKS, 1, 1 }, sizeof f.request.geometry.cluster);
        f.options.schedules = SCHEDULES;
        if (!EXPECT(fixture_vet(&f, ptx.data, ptx.size) == SW_OK && !f.report.is_incomplete))
            sw_diag_print(&f.diag, stderr);
        bool has_race = f.report.launch_count && f.report.launches[0].exploration.finding_count;
        if (!EXPECT(allowed.racy || !has_race) || (allowed.racy && !has_race && getenv("SCOPEWISE_ROUNDS")))
            fprintf(stderr, "%s: %s\n", has_race ? "false alarm" : "missed", brief);
        counts->racy += allowed.racy;
        counts->found += allowed.racy && has_race;
        counts->free += !allowed.racy;
    }
    sw_arena_close(&f.arena);
    sw_arena_close(&arena);
    sw_text_close(&ptx);
}

int main(void)
{
    static const unsigned features[] = { 0, WITH_BRANCHES, WITH_BRANCHES | WITH_BARRIERS,
                                         WITH_SPINS | WITH_BRANCHES };
    sw_text brief = { 0 };
    for (int kind = 0; kind < 2; kind++) {
        tally counts = { 0 };
        for (unsigned seed = 0; seed < rounds(TESTS); seed++) {
            if (kind)
                sample_handover(seed, &brief);
            else
                sample_brief(seed, features[seed % SW_COUNT(features)], 3 + seed % 5, &brief);
            compare(brief.data, &counts);
        }
        printf("%s tests: %u with no race; of %u with one, %u found\n", kind ? "handover" : "uniform",
               counts.free, counts.racy, counts.found);
        EXPECT(counts.free > TESTS / 10 && counts.racy > TESTS / 10);
        EXPECT(100 * counts.found >= 95 * counts.racy);
    }
    sw_text_close(&brief);
    return sw_expect_status();
}
