/* Finds why two accesses of an allowed execution are not ordered, where no order or scope is to blame: a
 * wait, an arrival or a barrier is absent, misplaced, or does not cover them. */

#include "ir/barriers.h"
#include "ir/weaken.h"
#include "model/explain/cycle.h"
#include "model/explain/pair.h"

#include <inttypes.h>
#include <string.h>

static const sw_instruction *instruction_of(const sw_unordered_pair *p, int e)
{
    return p->x->events[e].instruction;
}

static sw_set before(const sw_execution *x, int e)
{
    return sw_preimage(x->base, sw_below(x->count), sw_only(e));
}

static int commits_between(const sw_unordered_pair *p, int wait, bool is_bulk)
{
    int commits = 0;
    SW_EACH(e, sw_events_with(p->x, SW_COMMITS) & sw_below(wait + 1) & ~sw_below(p->first))
        commits += sw_op_is(instruction_of(p, e)->op, SW_IS_BULK) == is_bulk;
    return commits;
}

static bool blame_group_wait(const sw_unordered_pair *p, int wait, bool is_bulk)
{
    int commits = commits_between(p, wait, is_bulk);
    if (sw_op_is(instruction_of(p, wait)->op, SW_IS_BULK) != is_bulk)
        return sw_pair_say(
            p,
            "$c waits for the other kind of group: bulk copies and cp.async are counted apart, so $a "
            "is not waited for",
            wait, 0);
    if (!commits)
        return sw_pair_say(p, "$c waits only for committed groups, and no commit_group has put $a in one",
                           wait, 0);
    if (commits > p->x->events[wait].number)
        return sw_pair_say(
            p, "$c waits only until $a has read its source, and not until it has written: drop .read", wait,
            0);
    sw_pair_say(p, "$c leaves the group of $a pending: ", wait, 0);
    sw_text_format(p->out, "it is number %d from the newest, so the count must be %s%d", commits,
                   commits > 1 ? "at most " : "", commits - 1);
    return true;
}

/* PTX ISA, "cp.async.wait_group" and "cp.async.bulk.wait_group". */
static bool blame_group(const sw_unordered_pair *p)
{
    const sw_execution *x = p->x;
    bool is_bulk = sw_op_is(instruction_of(p, p->first)->op, SW_IS_BULK);
    if (!sw_joins_group(instruction_of(p, p->first), is_bulk) || x->fixed_order[p->first] & x->mbarriers)
        return false;
    sw_set waits = sw_events_with(x, SW_AWAITS_GROUPS) & sw_thread_events(x, x->events[p->first].thread) &
                   ~sw_below(p->first);
    sw_set ahead = waits & before(x, p->second);
    if (x->awaited_by[p->first] && !ahead)
        return sw_pair_say(
            p,
            x->events[p->first].thread == x->events[p->second].thread
                ? "$c covers $a, but comes after $b"
                : "$c covers $a only for its own thread, and no barrier or signal after that wait "
                  "comes before $b",
            sw_first(x->awaited_by[p->first]), 0);
    if (waits)
        return blame_group_wait(p, sw_latest(ahead ? ahead : waits), is_bulk);
    return sw_pair_say(
        p,
        "nothing waits for $a before $b: no fence or barrier does that, only a commit_group and a wait_group",
        0, 0);
}

/* The wait is on the signal's mbarrier, and has not seen it. */
static bool blame_phase(const sw_unordered_pair *p, int signal, int wait)
{
    sw_execution *x = p->x;
    if (x->events[wait].acquires_nothing)
        return sw_pair_say(
            p,
            "$d fails, and its thread goes on: a wait that fails acquires nothing, so repeat it until "
            "it succeeds",
            signal, wait);
    if (x->source[wait] < 0 || instruction_of(p, x->source[wait])->op == SW_OP_MBARRIER_INIT)
        return sw_pair_say(
            p,
            "$d succeeds at once on a new mbarrier, without $c: the first phase has parity 0, and "
            "parity 1 stands for the one before",
            signal, wait);
    sw_set tests =
        sw_events_with(x, SW_TESTS_PHASE) & x->same_cell[wait] & sw_preimage(x->po, x->reads, sw_only(wait));
    if (tests && x->source[sw_latest(tests)] == x->source[wait])
        return sw_pair_say(
            p,
            "$d succeeds for a phase that its thread has already seen end, and $c belongs to a later "
            "one: the parity must alternate",
            signal, wait);
    if (sw_has(x->async, signal))
        return sw_pair_say(p,
                           "$d succeeds before $c is complete, as the phase does not wait for it: it must be "
                           "expected, by expect_tx or by the count of arrivals, before the last arrival",
                           signal, wait);
    return sw_pair_say(
        p,
        "$d succeeds before $c has come: the mbarrier expects too few arrivals, or the parity is that "
        "of another phase",
        signal, wait);
}

/* The arrivals and completions that would cover the first access. */
static sw_set signals_after(const sw_unordered_pair *p)
{
    const sw_execution *x = p->x;
    return x->mbarriers & x->writes & (x->fixed_order[p->first] | x->base[p->first]) &
           (x->async | x->releases);
}

static bool blame_mbarrier(const sw_unordered_pair *p)
{
    const sw_execution *x = p->x;
    sw_set waits = sw_events_with(x, SW_TESTS_PHASE) & before(x, p->second), signals = signals_after(p);
    SW_EACH(signal, signals) {
        int wait = sw_latest(waits & x->same_cell[signal]);
        if (wait != SW_NONE && (x->events[wait].acquires_nothing || !sw_has(x->observation[signal], wait)))
            return blame_phase(p, signal, wait);
    }
    if (!sw_has(x->async, p->first) || instruction_of(p, p->first)->mbarrier.base == SW_NONE)
        return false;
    sw_pair_say(p, "$a is complete only for a thread that has waited on ", 0, 0);
    sw_text_put(p->out, x->test->locations[instruction_of(p, p->first)->mbarrier.base].name);
    return sw_pair_say(p, ", and no such wait comes before $b", 0, 0);
}

/* Two barrier instructions that stand between the accesses, and do not meet. */
static bool blame_meeting(const sw_unordered_pair *p, int arrival, int wait)
{
    const sw_execution *x = p->x;
    const sw_event *one = &x->events[arrival], *other = &x->events[wait];
    sw_barrier_level level = sw_ops[one->instruction->op].barrier;
    if (level != sw_ops[other->instruction->op].barrier || one->thread == other->thread)
        return false;
    if (!sw_op_is(other->instruction->op, SW_WAITS))
        return sw_pair_say(p, "$d only arrives, and does not wait for $c", arrival, wait);
    if (sw_has(x->awaited_by[arrival], wait))
        return sw_pair_say(
            p, "$c releases nothing, and no release fence at cluster scope comes between it and $a", arrival,
            wait);
    if (level == SW_BARRIER_WARP &&
        x->test->threads[one->thread].warp == x->test->threads[other->thread].warp &&
        one->instruction->count != other->instruction->count)
        return sw_pair_say(p,
                           "$c and $d have different masks, so they do not meet: each must name both lanes",
                           arrival, wait);
    if (!sw_same_barrier_group(x->test, one->thread, one->instruction, other->thread, other->instruction)) {
        static const char *const groups[] = { "", "warps", "blocks", "clusters" };
        sw_pair_say(p, "$c and $d do not meet, as their threads are in different ", arrival, wait);
        sw_text_put(p->out, groups[level]);
        return true;
    }
    if (one->number != other->number)
        return sw_pair_say(p, "$c and $d have different numbers, so they do not meet", arrival, wait);
    return one->quorum &&
           sw_pair_say(p, "the count of $d is made up without $c, so they do not meet", arrival, wait);
}

static bool blame_barrier(const sw_unordered_pair *p)
{
    const sw_execution *x = p->x;
    sw_set barriers = x->arrivals | sw_events_with(x, SW_WAITS);
    sw_set ahead = barriers & before(x, p->second) & sw_thread_events(x, x->events[p->second].thread);
    SW_EACH(arrival, x->arrivals & x->base[p->first] & sw_thread_events(x, x->events[p->first].thread))
        for (sw_set rest = ahead; rest; rest &= ~sw_only(sw_latest(rest)))
            if (blame_meeting(p, arrival, sw_latest(rest)))
                return true;
    return false;
}

/* The threads do synchronize, but one of the accesses is on the wrong side of that. */
static bool blame_position(const sw_unordered_pair *p)
{
    const sw_execution *x = p->x;
    sw_set own = sw_thread_events(x, x->events[p->first].thread),
           other = sw_thread_events(x, x->events[p->second].thread);
    if (own == other)
        return false;
    SW_EACH(signal, own & ~sw_below(p->first) & x->base[p->first])
        SW_EACH(wait, (x->sync[signal] | x->awaited_by[signal]) & other & ~sw_below(p->second))
            return sw_pair_say(p, "$b comes before $d, the wait that would order it after $a", signal, wait);
    int signal = SW_NONE;
    SW_EACH(e, own & sw_below(p->first))
        signal = (x->sync[e] | x->awaited_by[e]) & other & before(x, p->second) ? e : signal;
    return signal != SW_NONE &&
           sw_pair_say(p,
                       "$a comes after $c, which orders only what comes before it: a signal or "
                       "barrier must follow the access",
                       signal, 0);
}

/* PTX ISA 8.2.3 and 8.2.4. */
static bool blame_vector(const sw_unordered_pair *p)
{
    const sw_execution *x = p->x;
    int vector = instruction_of(p, p->first)->vector ? p->first : p->second;
    sw_set writes = sw_step_events(x, p->first), reads = sw_step_events(x, p->second);
    bool sees_part =
        sw_image(x->rf, writes) & (instruction_of(p, p->second)->vector ? reads : before(x, p->second));
    if (sees_part && sw_op_is(instruction_of(p, p->first)->op, SW_ENQUEUES))
        return sw_pair_say(p,
                           "$a writes its bytes in no order, so to see one says nothing of another: only the "
                           "end of the task does",
                           0, 0);
    if (!sees_part && instruction_of(p, p->second)->vector)
        sees_part = sw_image(x->rf, x->po[p->first]) & reads;
    return instruction_of(p, vector)->vector && sees_part &&
           sw_pair_say(
               p,
               "$c is one access for each element, in no order, so one element can be new and another old: "
               "only a scalar access is single",
               vector, 0);
}

static bool blame(const sw_unordered_pair *p)
{
    if (blame_vector(p) || sw_blame_tasks(p))
        return true;
    if (sw_has(p->x->strong[p->first], p->second))
        return blame_barrier(p);
    return blame_group(p) || blame_mbarrier(p) || blame_barrier(p) || blame_position(p);
}

/* The kinds of pair, likeliest first. Morally strong accesses are often the signal itself, which needs no
 * order. */
typedef enum { RACING, STRONG, BETWEEN_TASKS, PAIR_KINDS } pair_kind;

/* The accesses that may have been meant to come before `second`. */
static sw_set rivals_of(const sw_execution *x, int second, pair_kind kind)
{
    sw_set later = sw_communication_after(x, second) | sw_edge_targets(x, SW_EDGE_LAST, second);
    if (kind == BETWEEN_TASKS) /* submitted in the wrong order, or writes that race and so have none */
        later = x->fr[second] | (sw_has(x->writes, second)
                                     ? x->same_cell[second] & x->writes & sw_below(second) & ~x->base[second]
                                     : 0);
    else
        later &= ~x->base[second] & (kind == STRONG ? x->strong[second] : ~x->strong[second]);
    return later & ~before(x, second) & ~sw_only(second);
}

void sw_describe_missing_wait(sw_execution *x, sw_text *out)
{
    enum { MOST_LINES = 3 };
    int lines = 0;
    sw_text line = { 0 };
    for (pair_kind kind = RACING; kind < PAIR_KINDS && !lines; kind++) {
        SW_EACH(second, x->accesses & ~x->mbarriers) {
            SW_EACH(first, rivals_of(x, second, kind)) {
                const sw_unordered_pair p = { x, first, second, &line };
                sw_text_clear(&line);
                if (lines == MOST_LINES || !(kind == BETWEEN_TASKS ? sw_blame_tasks(&p) : blame(&p)) ||
                    strstr(sw_text_string(out), sw_text_string(&line)))
                    continue;
                sw_text_format(out, "%s\n", sw_text_string(&line));
                lines++;
            }
        }
    }
    out->failed |= line.failed;
    sw_text_close(&line);
}

static void describe_stuck_phase(sw_execution *x, int wait, sw_text *out)
{
    int64_t expected = 0, brought = 0;
    SW_EACH(e, x->same_cell[wait] & x->writes) {
        const sw_instruction *at = x->events[e].instruction;
        if (at->op == SW_OP_MBARRIER_ARRIVE_EXPECT || at->op == SW_OP_MBARRIER_DROP_EXPECT ||
            at->op == SW_OP_MBARRIER_EXPECT)
            expected = at->a.reg == SW_NONE && expected >= 0 ? expected + at->a.constant : -1;
        if (sw_has(x->async, e) && at->address.base != SW_NONE)
            brought += sw_transaction_bytes(at);
        brought += at->op == SW_OP_MBARRIER_COMPLETE ? at->a.constant : 0;
    }
    sw_describe_cell(x->test, &x->events[wait], out);
    if (expected >= 0 && expected != brought)
        sw_text_format(out,
                       " is told to expect %" PRId64 " bytes, and gets %" PRId64
                       ": a phase ends only when the two agree.\n",
                       expected, brought);
    else
        sw_describe_sentence(x,
                             " gets too few arrivals to end the phase that $a waits for: check the count "
                             "that it expects, and the wait's parity.\n",
                             &wait, out);
}

void sw_describe_stuck_phases(sw_execution *x, sw_text *out)
{
    sw_set said = 0;
    SW_EACH(wait, sw_events_with(x, SW_TESTS_PHASE)) {
        if (x->events[wait].spins && !(x->same_cell[wait] & said))
            describe_stuck_phase(x, wait, out);
        said |= x->events[wait].spins ? sw_only(wait) : 0;
    }
}
