#include "vet/findings/finding.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

static const char *const kinds[] = { "race", "undefined", "hang", "note" };

static unsigned rank_of(sw_fault_kind kind)
{
    return kind == SW_FAULT_RACE ? 0 : kind == SW_FAULT_HANG ? 2 : kind == SW_FAULT_SAME_VALUE ? 3 : 1;
}

const char *sw_finding_kind(const sw_vet_finding *finding)
{
    return kinds[rank_of(finding->fault.kind)];
}

sw_origin sw_origin_at(const sw_vet_launch *launch, uint32_t step, uint32_t caller)
{
    sw_origin own = sw_origin_of(launch->source, sw_step_at(launch, step)->source);
    if (own.is_users || !launch->setup.is_users[caller])
        return own;
    sw_origin call = sw_origin_of(launch->source, sw_step_at(launch, caller)->source);
    call.library = own.library;
    return call;
}

static uint64_t key_of(sw_origin origin)
{
    return sw_random_mix(sw_random_mix((uint64_t)origin.outer.file << 32 | origin.outer.line) +
                         origin.inner.line);
}

void sw_findings_add(const sw_vet_launch *launch, const sw_fault *fault, uint32_t schedule,
                     sw_exploration *out)
{
    sw_vet_finding made = { .fault = *fault, .schedule = schedule, .key = sw_random_mix(fault->kind + 1ULL) };
    for (uint32_t i = 0; i < fault->party_count; i++) {
        made.origins[i] = sw_origin_at(launch, fault->parties[i].step, fault->parties[i].caller);
        made.key += key_of(made.origins[i]);
    }
    for (uint32_t i = 0; i < out->finding_count; i++)
        if (out->findings[i].key == made.key)
            return;
    for (uint32_t i = 0; i < fault->party_count; i++)
        made.is_waived |= sw_source_waives(launch->source, made.origins[i].outer, sw_finding_kind(&made)) ||
                          sw_source_waives(launch->source, made.origins[i].inner, sw_finding_kind(&made));
    /* Past the limit, what fails takes the place of what does not. */
    uint32_t at = out->finding_count;
    for (uint32_t i = 0; at == SW_MOST_FINDINGS && sw_finding_fails(&made) && i < SW_MOST_FINDINGS; i++)
        at = sw_finding_fails(&out->findings[i]) ? at : i;
    out->has_more |= out->finding_count == SW_MOST_FINDINGS;
    if (at < SW_MOST_FINDINGS)
        out->findings[at] = made;
    out->finding_count += out->finding_count < SW_MOST_FINDINGS;
}

static bool has_origin(const sw_vet_finding *finding, sw_origin origin)
{
    for (uint32_t i = 0; i < finding->fault.party_count; i++)
        if (key_of(finding->origins[i]) == key_of(origin))
            return true;
    return false;
}

/* Another finding says the same of the same lines, and more. Schedules may catch one hang at different
 * points. */
static bool is_covered(const sw_vet_finding *finding, const sw_vet_finding *other)
{
    sw_fault_kind kind = finding->fault.kind;
    bool is_lesser = kind == SW_FAULT_SAME_VALUE
                         ? other->fault.kind == SW_FAULT_RACE && has_origin(finding, other->origins[0]) &&
                               has_origin(finding, other->origins[1])
                         : other->fault.kind == kind && other->fault.party_count > finding->fault.party_count;
    for (uint32_t i = 0; is_lesser && i < finding->fault.party_count; i++)
        is_lesser = has_origin(other, finding->origins[i]);
    return is_lesser;
}

static uint64_t place_in_order(const sw_vet_finding *finding)
{
    uint64_t first = UINT32_MAX, last = 0;
    for (uint32_t i = 0; i < finding->fault.party_count; i++) {
        uint64_t line = finding->origins[i].outer.line & 0x3fffffff;
        first = line < first ? line : first;
        last = line > last ? line : last;
    }
    return (uint64_t)rank_of(finding->fault.kind) << 60 | first << 30 | last;
}

static int compare(const void *left, const void *right)
{
    const sw_vet_finding *a = left, *b = right;
    uint64_t x = place_in_order(a), y = place_in_order(b);
    return x != y ? (x > y) - (x < y) : (a->key > b->key) - (a->key < b->key);
}

void sw_findings_sort(sw_exploration *exploration)
{
    sw_vet_finding *findings = exploration->findings;
    for (uint32_t i = exploration->finding_count; i-- > 0;)
        for (uint32_t other = 0; other < exploration->finding_count; other++)
            if (is_covered(&findings[i], &findings[other])) {
                findings[i] = findings[--exploration->finding_count];
                break;
            }
    qsort(findings, exploration->finding_count, sizeof *findings, compare);
}
