#include "suite/conformance/conformance.h"

#include "suite/forms.h"

#define AT(name) (1U << SW_AT_##name)

/* Each fence, barrier and mbarrier operation guards plain data. ptxas 13.0 orders a load after a block-scope
 * wait only if a branch does: the baits show that, and these tests are to show other faults. */
static sw_status add_rows(sw_generator *generator)
{
    sw_placed_link links[SW_MOST_LINKS];
    const sw_test *straight, *guarded;
    SW_TRY(sw_template_named(generator->sink, "forms/", "flag", &straight));
    SW_TRY(sw_template_named(generator->sink, "forms/", "flag-guarded", &guarded));
    for (size_t i = 0, count = sw_links_of_each_row(links); i < count; i++) {
        const sw_link *link = &links[i].link;
        const sw_test *template =
            link->object && links[i].distance == SW_AT_BLOCK_GLOBAL ? guarded : straight;
        generator->family = link->object                                 ? "mbarrier"
                            : sw_op_is_barrier(link->acquire.code[0].op) ? "barrier"
                                                                         : "fence";
        SW_TRY(
            sw_template_vary(generator, template,
                             (sw_variation){ .distance = &sw_distances[links[i].distance], .link = link }));
    }
    return SW_OK;
}

/* PTX ISA 8.9.5: what a block's threads pass among themselves, in each way, goes on to other blocks. */
static sw_status add_leaders(sw_generator *generator)
{
    sw_placed_link links[SW_MOST_LINKS];
    const sw_test *template;
    SW_TRY(sw_template_named(generator->sink, "forms/", "leaders", &template));
    generator->family = "clause";
    for (size_t i = 0, count = sw_links_of_each_kind(links); i < count; i++) {
        sw_test_scope scope = sw_distances[links[i].distance].scope;
        sw_distance_kind pairs = links[i].distance == SW_AT_WARP ? SW_AT_WARP_PAIRS
                                 : scope == SW_SCOPE_CTA         ? SW_AT_BLOCK_PAIRS
                                                                 : SW_AT_CLUSTER_PAIRS;
        if (scope < SW_SCOPE_GPU)
            SW_TRY(
                sw_template_vary(generator, template,
                                 (sw_variation){ .distance = &sw_distances[pairs], .link = &links[i].link }));
    }
    return SW_OK;
}

/* The host's thread must be one of the test's, and a device must not update what the host writes. */
static bool suits(const sw_test *template, sw_distance_kind kind)
{
    if (sw_distances[kind].flag != SW_PLACE_MAPPED)
        return true;
    for (const sw_thread *thread = template->threads; thread < template->threads + template->thread_count;
         thread++)
        for (int i = 0; i < thread->code_count; i++)
            if (sw_op_is_atomic(thread->code[i].op))
                return false;
    return (int)(kind - SW_AT_HOST_0) < template->thread_count;
}

/* A folder's templates, at each of those distances or else as written, with each of those scopes or else
 * none. */
typedef struct {
    const char *folder, *family;
    unsigned distances, scopes;
} folder_plan;

static sw_status add_template(sw_generator *generator, const folder_plan *plan, const sw_test *template)
{
    if (!plan->distances && !plan->scopes)
        return sw_template_vary(generator, template, (sw_variation){ 0 });
    for (sw_distance_kind kind = 0; plan->distances >> kind; kind++)
        if (plan->distances >> kind & 1 && suits(template, kind))
            SW_TRY(sw_template_vary(generator, template, (sw_variation){ .distance = &sw_distances[kind] }));
    for (sw_test_scope scope = 0; plan->scopes >> scope; scope++)
        SW_TRY(sw_template_vary(generator, template, (sw_variation){ .scope = &scope }));
    return SW_OK;
}

static sw_status add_folders(sw_generator *generator)
{
    static const folder_plan plans[] = {
        { "ordering/", "clause",
          AT(BLOCK_DATA) | AT(CLUSTER) | AT(ACROSS) | AT(HOST_0) | AT(HOST_1) | AT(HOST_2), 0 },
        { "agreement/", "clause", AT(CLUSTER) | AT(ACROSS), 0 },
        { "coherence/", "clause", AT(BLOCK) | AT(BLOCK_GLOBAL) | AT(CLUSTER_DATA) | AT(ACROSS), 0 },
        { "thin-air/", "clause", AT(ACROSS), 0 },
        { "protocols/", "protocol", 0, 0 },
        { "tensor-maps/", "protocol", 0, (2U << SW_SCOPE_SYS) - 1 },
    };
    for (const folder_plan *plan = plans; plan < plans + SW_COUNT(plans); plan++) {
        generator->family = plan->family;
        for (size_t number = 0;; number++) {
            const sw_test *template;
            SW_TRY(sw_template_at(generator->sink, plan->folder, number, &template));
            if (!template)
                break;
            SW_TRY(add_template(generator, plan, template));
        }
    }
    return SW_OK;
}

/* Each form of the asynchronous stores and reductions. */
static sw_status add_asynchronous(sw_generator *generator)
{
    static const struct {
        const char *template;
        sw_op op;
        sw_place place;
    } plans[] = { { "bulk-reduce", SW_OP_BULK_REDUCE, SW_PLACE_GLOBAL },
                  { "remote-bulk-reduce", SW_OP_BULK_REDUCE, SW_PLACE_SHARED_OF },
                  { "remote-store", SW_OP_ASYNC_STORE, SW_PLACE_SHARED_OF },
                  { "remote-reduce", SW_OP_ASYNC_RED, SW_PLACE_SHARED_OF } };
    generator->family = "copy";
    for (size_t p = 0; p < SW_COUNT(plans); p++) {
        sw_instruction forms[SW_MOST_FORMS];
        const sw_test *template;
        SW_TRY(sw_template_named(generator->sink, "forms/", plans[p].template, &template));
        for (size_t i = 0, count = sw_forms_of(plans[p].op, forms); i < count; i++)
            if (sw_form_suits(&forms[i], plans[p].place))
                SW_TRY(sw_template_vary(generator, template, (sw_variation){ .form = &forms[i] }));
    }
    return SW_OK;
}

sw_status sw_generate_conformance(sw_generator *generator)
{
    static sw_status (*const parts[])(sw_generator *) = {
        sw_generate_flags, add_rows,         sw_generate_atomicity, add_folders,
        add_leaders,       add_asynchronous, sw_generate_baits,
    };
    for (size_t i = 0; i < SW_COUNT(parts); i++)
        SW_TRY(parts[i](generator));
    return SW_OK;
}
