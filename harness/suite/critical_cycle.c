#include "suite/critical_cycle.h"

#include <stdarg.h>
#include <string.h>

static const char *const thread_kinds[] = { "w", "ww", "wr", "rw", "rr" };

/* Names have no '+', which `ctest -R` would take for an operator. */
static const struct {
    const char *spelling, *name;
} classics[] = {
    { "ww.rr", "mp" },         { "wr.wr", "sb" },         { "rw.rw", "lb" },         { "ww.wr", "r" },
    { "ww.rw", "s" },          { "ww.ww", "2.2w" },       { "w.rw.rr", "wrc" },      { "w.rr.wr", "rwc" },
    { "w.rw.rw", "wwc" },      { "ww.rw.rr", "isa2" },    { "wr.wr.wr", "3.sb" },    { "rw.rw.rw", "3.lb" },
    { "ww.ww.ww", "3.2w" },    { "w.rr.w.rr", "iriw" },   { "w.rr.w.rw", "irrwiw" }, { "w.rw.w.rw", "irwiw" },
    { "wr.wr.wr.wr", "4.sb" }, { "rw.rw.rw.rw", "4.lb" }, { "ww.ww.ww.ww", "4.2w" },
};

typedef struct {
    int count;
    const char *kinds[SW_GENERATED_THREADS];
} ring;

SW_PRINTF(3, 4) static void append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, size - used, format, args);
    va_end(args);
}

/* Two reads have no edge. A lone write must be read next: else its two edges would make one. */
static bool is_critical(const ring *threads)
{
    int pairs = 0;
    for (int t = 0; t < threads->count; t++) {
        const char *own = threads->kinds[t], *next = threads->kinds[(t + 1) % threads->count];
        if (own[1] ? own[1] == 'r' && next[0] == 'r' : next[0] != 'r')
            return false;
        pairs += own[1] != '\0';
    }
    return pairs >= 2;
}

static const char *classic_name(const char *spelling)
{
    for (size_t i = 0; i < SW_COUNT(classics); i++)
        if (strcmp(classics[i].spelling, spelling) == 0)
            return classics[i].name;
    return NULL;
}

static void spell(const ring *threads, int first, sw_critical_cycle *out)
{
    *out = (sw_critical_cycle){ .thread_count = threads->count };
    for (int t = 0; t < threads->count; t++)
        append(out->name, sizeof out->name, "%s%s", t ? "." : "",
               threads->kinds[(first + t) % threads->count]);
    out->is_classic = classic_name(out->name) != NULL;
}

/* One rotation stands for all: the classic one, or else the last in alphabetical order. */
static bool is_representative(const ring *threads, const sw_critical_cycle *own)
{
    for (int first = 1; !own->is_classic && first < threads->count; first++) {
        sw_critical_cycle other;
        spell(threads, first, &other);
        if (other.is_classic || strcmp(other.name, own->name) > 0)
            return false;
    }
    return true;
}

/* Each step of program order moves on to the next location, and the last comes back to the first. */
static void assign_locations(const ring *threads, sw_critical_cycle *cycle)
{
    static const char letters[] = "xyzw";
    size_t pairs = 0, at = 0;
    for (int t = 0; t < threads->count; t++)
        pairs += threads->kinds[t][1] != '\0';
    memcpy(cycle->locations, letters, pairs);
    for (int t = 0; t < threads->count; t++) {
        cycle->length[t] = (int)strlen(threads->kinds[t]);
        for (int i = 0; i < cycle->length[t]; i++) {
            at = at + (size_t)i == pairs ? 0 : at + (size_t)i;
            cycle->accesses[t][i] = (sw_critical_cycle_access){ threads->kinds[t][i] == 'w', letters[at], 0 };
        }
    }
}

/* Along one location, from the second access of thread `t`: writes count up, and a read sees the one before.
 */
static int assign_values(sw_critical_cycle *cycle, int t)
{
    int value = cycle->accesses[t][1].value = cycle->accesses[t][1].is_write;
    do {
        t = (t + 1) % cycle->thread_count;
        value = cycle->accesses[t][0].value = value + cycle->accesses[t][0].is_write;
    } while (cycle->length[t] == 1);
    return value;
}

/* What each read sees, then the final value of each location that has several writes. */
static void write_target(sw_critical_cycle *cycle)
{
    int last[SW_GENERATED_THREADS] = { 0 };
    sw_generated_term *term = cycle->target;
    for (int t = 0; t < cycle->thread_count; t++)
        last[t] = cycle->length[t] == 2 ? assign_values(cycle, t) : 0;
    for (int t = 0; t < cycle->thread_count; t++)
        for (int i = 0, reads = 0; i < cycle->length[t]; i++)
            if (!cycle->accesses[t][i].is_write)
                *term++ = (sw_generated_term){ SW_CMP_EQ, 0, t, reads++, cycle->accesses[t][i].value, false };
    for (int t = 0; t < cycle->thread_count; t++)
        if (last[t] > 1)
            *term++ = (sw_generated_term){ SW_CMP_EQ, cycle->accesses[t][1].location, 0, 0, last[t], false };
}

static void write_description(sw_critical_cycle *cycle)
{
    append(cycle->description, sizeof cycle->description, "The cycle");
    for (int t = 0; t < cycle->thread_count; t++) {
        const sw_critical_cycle_access *first = &cycle->accesses[t][0],
                                       *last = &cycle->accesses[t][cycle->length[t] - 1];
        bool to_write = cycle->accesses[(t + 1) % cycle->thread_count][0].is_write;
        if (first != last)
            append(cycle->description, sizeof cycle->description, " %c%c -po->", "RW"[first->is_write],
                   first -> location);
        append(cycle->description, sizeof cycle->description, " %c%c -%s->", "RW"[last->is_write],
               last -> location,
               !last -> is_write   ? "fr"
                        : to_write ? "co"
                                   : "rf");
    }
    append(cycle->description, sizeof cycle->description, " %cx.", "RW"[cycle->accesses[0][0].is_write]);
}

static size_t add_rings(ring threads, int filled, sw_critical_cycle *out)
{
    if (filled < threads.count) {
        size_t count = 0;
        for (size_t kind = 0; kind < SW_COUNT(thread_kinds); kind++) {
            threads.kinds[filled] = thread_kinds[kind];
            count += add_rings(threads, filled + 1, out + count);
        }
        return count;
    }
    spell(&threads, 0, out);
    if (!is_critical(&threads) || !is_representative(&threads, out))
        return 0;
    if (out->is_classic)
        snprintf(out->name, sizeof out->name, "%s", classic_name(out->name));
    assign_locations(&threads, out);
    write_target(out);
    write_description(out);
    return 1;
}

size_t sw_critical_cycles(sw_critical_cycle out[SW_MOST_CYCLES])
{
    size_t count = 0;
    for (int threads = 2; threads <= SW_GENERATED_THREADS; threads++)
        count += add_rings((ring){ .count = threads }, 0, out + count);
    return count;
}
