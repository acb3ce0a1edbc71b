/* Controls in which two operations of a thread have changed places. */
#include "campaign/controls.h"

#include <string.h>

enum { FARTHEST = 4 }; /* operations apart */

/* Instructions that no branch enters or leaves: usually one, or else a whole loop or conditional. */
typedef struct {
    int first, end;
    uint64_t reads, writes; /* registers */
    bool is_operation;      /* it does more than compute and fence */
    bool is_fixed;          /* a stream wait that is queued before what satisfies it could hold that up */
} piece;

static int cut_into_pieces(const sw_thread *thread, piece *pieces)
{
    int count = 0;
    for (int i = 0; i < thread->code_count; i++) {
        const sw_instruction *at = &thread->code[i];
        if (!count || !sw_is_jumped_over(thread, i))
            pieces[count++] = (piece){ .first = i };
        piece *last = &pieces[count - 1];
        last->end = i + 1;
        last->reads |= sw_registers_read(at);
        last->writes |= sw_registers_written(at);
        last->is_operation |=
            !sw_op_is(at->op, SW_IS_LOCAL | SW_IS_FENCE | SW_COMMITS) || sw_op_is(at->op, SW_WAITS);
        last->is_fixed |= sw_op_is(at->op, SW_ENTERS | SW_EXITS | SW_IS_API);
    }
    return count;
}

static bool can_pass(const piece *a, const piece *b)
{
    return !a->is_fixed && !b->is_fixed && !(a->writes & (b->reads | b->writes)) && !(b->writes & a->reads);
}

/* The piece that is `distance` operations after `from`, if the two can be swapped with every register keeping
 * its value; else NULL. */
static const piece *find_partner(const piece *from, const piece *end, int distance)
{
    const piece *to = from;
    while (distance && ++to < end)
        distance -= to->is_operation;
    if (to == end || !from->is_operation)
        return NULL;
    for (const piece *between = from; between < to; between++)
        if (!can_pass(from, between + 1) || !can_pass(between, to))
            return NULL;
    return to;
}

static void swap(sw_thread *thread, const piece *a, const piece *b)
{
    sw_instruction was[SW_MAX_INSTRUCTIONS], *to = thread->code + a->first;
    const int parts[][2] = { { b->first, b->end }, { a->end, b->first }, { a->first, a->end } };
    memcpy(was, thread->code, (size_t)thread->code_count * sizeof *was);
    for (size_t part = 0; part < SW_COUNT(parts); part++)
        for (int i = parts[part][0]; i < parts[part][1]; i++)
            *to++ = was[i];
}

bool sw_control_reorder(sw_control_draft *draft, int number)
{
    for (int distance = 1; distance <= FARTHEST; distance++) {
        for (int t = 0; t < draft->copy->thread_count; t++) {
            piece pieces[SW_MAX_INSTRUCTIONS];
            const piece *end = pieces + cut_into_pieces(&draft->copy->threads[t], pieces);
            for (const piece *from = pieces; from < end; from++) {
                const piece *to = find_partner(from, end, distance);
                if (!to || number-- > 0)
                    continue;
                snprintf(draft->how, sizeof draft->how, "P%d-swap-%d-%d", t, from->first + 1, to->first + 1);
                swap(&draft->copy->threads[t], from, to);
                return true;
            }
        }
    }
    draft->is_last = true;
    return false;
}
