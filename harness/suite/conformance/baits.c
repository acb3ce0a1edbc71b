/* Code that invites an optimiser to move, merge or drop a plain access across synchronisation. */

#include "base/random.h"
#include "ir/weaken.h"
#include "suite/conformance/conformance.h"
#include "suite/forms.h"

#include <inttypes.h>
#include <string.h>

enum { RANDOM_BAITS = 32 }; /* in the suite. A soak goes on with others */

typedef struct {
    sw_random random;
    sw_instruction data; /* the form */
    sw_distance distance;
    int registers;
} padder;

static unsigned draw(padder *p, size_t bound)
{
    return sw_random_below(&p->random, (uint32_t)bound);
}

static int new_register(padder *p, sw_builder *builder, int thread)
{
    char name[16];
    int length = snprintf(name, sizeof name, "r%d", 100 + p->registers++);
    return sw_builder_register(builder, thread, name, (size_t)length);
}

static int own_location(const padder *p, sw_builder *builder, int thread)
{
    const char name[] = { 'o', 'w', 'n', (char)('0' + thread) };
    int index = sw_builder_location(builder, name, sizeof name);
    builder->locations[index].is_declared = true;
    builder->locations[index].place = p->distance.data == SW_PLACE_SHARED ? SW_PLACE_SHARED : SW_PLACE_GLOBAL;
    return index;
}

/* More loads, and stores that no other thread reads, cannot allow a target. A loop must not store. */
static void pad(void *context, sw_builder *builder, int thread, const sw_instruction *next)
{
    padder *p = context;
    int data = sw_builder_find_location(builder, "data", strlen("data"));
    unsigned kind = draw(p, 12);
    sw_instruction extra =
        sw_instruction_make(kind == 0 && !builder->threads[thread].label_count ? SW_OP_STORE : SW_OP_LOAD);
    if (kind > 3 || next->op == SW_OP_BRANCH)
        return;
    if (kind > 1 && data != SW_NONE) {
        extra.address.base = data;
        extra.width = p->data.width;
    } else {
        extra.address.base = own_location(p, builder, thread);
        extra = sw_instruction_with(extra, draw(p, 2) ? SW_ORDER_RELAXED : SW_ORDER_WEAK, p->distance.scope);
    }
    if (extra.op == SW_OP_STORE)
        extra.a.constant = 1 + draw(p, 9);
    else
        extra.result = new_register(p, builder, thread);
    sw_builder_append(builder, thread, extra);
}

static sw_instruction draw_form(padder *p, sw_op op, sw_place place)
{
    sw_instruction forms[SW_MOST_FORMS], form;
    size_t count = sw_forms_of(op, forms);
    do
        form = forms[draw(p, count)];
    while (form.vector || form.flags || form.width > 64 || !sw_form_suits(&form, place));
    form.flags |= draw(p, 4) ? 0U : SW_FLAG_GENERIC;
    return form;
}

static sw_instruction draw_side(padder *p, sw_instruction form, sw_test_order order)
{
    sw_test_scope scope = (sw_test_scope)(p->distance.scope + draw(p, SW_SCOPE_SYS + 1 - p->distance.scope));
    return sw_instruction_with(form, draw(p, 3) ? order : SW_ORDER_RELAXED, scope);
}

/* Any form releases, and a load acquires. */
static sw_link draw_link(padder *p)
{
    static const sw_op releasers[] = { SW_OP_STORE, SW_OP_STORE, SW_OP_ATOM, SW_OP_CAS, SW_OP_RED };
    sw_instruction form = draw_form(p, releasers[draw(p, SW_COUNT(releasers))], p->distance.flag), fence;
    sw_instruction load = sw_instruction_make(SW_OP_LOAD);
    load.width = form.width;
    while (!sw_fence_kind((int)draw(p, 4), p->distance.scope, &fence))
        continue;
    form = draw_side(p, form, SW_ORDER_RELEASE);
    return sw_link_of_accesses(form, draw_side(p, load, SW_ORDER_ACQUIRE), fence);
}

sw_status sw_generate_random_bait(sw_generator *generator, uint64_t seed)
{
    const sw_sink *sink = generator->sink;
    padder p = { .random = { sw_random_mix(~seed) } };
    const sw_test *template = NULL;
    while (!template)
        SW_TRY(sw_template_at(sink, "baits/", draw(&p, SW_MOST_TEMPLATES), &template));
    sw_placed_link links[SW_MOST_LINKS];
    size_t count = sw_links_of_each_kind(links);
    sw_placed_link placed = links[draw(&p, count)];
    p.distance = sw_distances[placed.distance];
    if (placed.link.object == SW_OBJECT_DATA && !sw_op_is_barrier(placed.link.release.code[0].op))
        placed.link = draw_link(&p);
    p.data = draw_form(&p, SW_OP_LOAD, p.distance.data);
    const char *name = sw_arena_format(sink->arena, "random-%s-%" PRIu64, template->name, seed);
    if (!name)
        return sw_fail_nomem(sink->diag);
    return sw_template_vary(generator, template,
                            (sw_variation){ .distance = &p.distance,
                                            .link = &placed.link,
                                            .form = &p.data,
                                            .name = name,
                                            .pad = pad,
                                            .context = &p });
}

/* An answer can come in time for a single try only if that try waits a while. */
static sw_status add_single_waits(sw_generator *generator, const sw_placed_link *links, size_t count)
{
    const sw_test *template;
    SW_TRY(sw_template_named(generator->sink, "forms/", "reload-after-wait", &template));
    for (const sw_placed_link *placed = links; placed < links + count; placed++)
        if (placed->link.acquire.code[0].op == SW_OP_MBARRIER_TRY)
            SW_TRY(sw_template_vary(
                generator, template,
                (sw_variation){ .distance = &sw_distances[placed->distance], .link = &placed->link }));
    return SW_OK;
}

sw_status sw_generate_baits(sw_generator *generator)
{
    sw_placed_link links[SW_MOST_LINKS];
    size_t count = sw_links_of_each_kind(links);
    generator->family = "bait";
    for (size_t number = 0;; number++) {
        const sw_test *template;
        SW_TRY(sw_template_at(generator->sink, "baits/", number, &template));
        if (!template)
            break;
        for (const sw_placed_link *placed = links; placed < links + count; placed++)
            SW_TRY(sw_template_vary(
                generator, template,
                (sw_variation){ .distance = &sw_distances[placed->distance], .link = &placed->link }));
    }
    SW_TRY(add_single_waits(generator, links, count));
    for (uint64_t seed = 1; seed <= RANDOM_BAITS; seed++)
        SW_TRY(sw_generate_random_bait(generator, seed));
    return SW_OK;
}
