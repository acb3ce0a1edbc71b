#include "campaign/kin.h"

#include <string.h>

static void add_trait(sw_subject *subject, size_t *used, unsigned value, unsigned weight)
{
    for (unsigned i = 0; i < weight; i++, ++*used) {
        uint8_t *trait = &subject->traits[*used % SW_TRAITS];
        *trait = (uint8_t)(31 * *trait + value);
    }
}

static void describe_thread(sw_subject *subject, const sw_thread *thread, size_t *used)
{
    const sw_instruction *fence = NULL;
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
        if (at->op == SW_OP_FENCE || at->op == SW_OP_PROXY_FENCE || sw_op_is_barrier(at->op))
            fence = at;
        if (at->location == SW_NONE)
            continue;
        const int access[] = { (int)at->op, at->location };
        sw_hash_bytes(&subject->shape, access, sizeof access);
        add_trait(subject, used, at->order, 1);
        add_trait(subject, used, at->order != SW_ORDER_WEAK && at->scope != SW_SCOPE_CTA, 1);
        add_trait(subject, used, fence ? 8 * fence->op + fence->order : 0, 1);
        add_trait(subject, used, fence && fence->scope != SW_SCOPE_CTA, 1);
        fence = NULL;
    }
    sw_hash_string(&subject->shape, thread->is_host ? "host" : "device");
}

void sw_kin_describe(sw_subject *subject)
{
    const sw_test *test = subject->test;
    size_t used = 0;
    subject->shape = sw_hash_start();
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        describe_thread(subject, thread, &used);
        for (const sw_thread *other = test->threads; other < thread; other++) {
            add_trait(subject, &used, other->cta == thread->cta, 2);
            add_trait(subject, &used,
                      (other->warp == thread->warp) + 2U * (other->cluster == thread->cluster), 1);
        }
    }
    for (int i = 0; i < test->location_count; i++)
        add_trait(subject, &used, test->locations[i].place, 3);
    subject->identity = subject->shape;
    sw_hash_bytes(&subject->identity, subject->traits, sizeof subject->traits);
}

static void offer_relative(sw_subject *subject, sw_subject *other)
{
    uint8_t distance = 0;
    for (size_t i = 0; i < SW_TRAITS; i++)
        distance = (uint8_t)(distance + (subject->traits[i] != other->traits[i]));
    size_t at = subject->relative_count;
    if (at == SW_RELATIVES && distance >= subject->distances[--at])
        return;
    subject->relative_count = at + 1;
    for (; at > 0 && subject->distances[at - 1] > distance; at--) {
        subject->relatives[at] = subject->relatives[at - 1];
        subject->distances[at] = subject->distances[at - 1];
    }
    subject->relatives[at] = other;
    subject->distances[at] = distance;
}

void sw_kin_relate(sw_subject *const *subjects, size_t count)
{
    for (size_t j = 0; j < count; j++) {
        sw_subject *other = subjects[j];
        for (size_t i = 0; i < count && !other->skipped && other->allowed.target_allowed; i++)
            if (i != j && memcmp(&subjects[i]->shape, &other->shape, sizeof other->shape) == 0)
                offer_relative(subjects[i], other);
    }
}
