#include "ir/weaken.h"
#include "suite/conformance/conformance.h"
#include "suite/conformance/pairs.h"
#include "suite/forms.h"

#include <stdlib.h>

typedef enum { RELEASING, ACQUIRING, UPDATING } access_role;

typedef struct {
    sw_cover *cover;
    const sw_distance *distance;
    access_role role;
    sw_test_scope widest;
    bool is_host;
} access_offer;

/* PTX ISA 8.1.1. The host and a device can both update only managed memory, and the host only words. */
static bool suits_host(const access_offer *offer, const sw_instruction *form)
{
    bool is_atomic = sw_op_is_atomic(form->op);
    if (offer->distance->flag == SW_PLACE_MANAGED)
        return (offer->is_host ? !is_atomic : is_atomic) && !form->type && !form->vector &&
               (form->width == 32 || form->width == 64);
    if (offer->distance->flag != SW_PLACE_MAPPED)
        return true;
    return form->width <= 64 &&
           !(is_atomic && (offer->is_host || offer->role != RELEASING || form->vector || form->flags));
}

static bool plays(const access_offer *offer, sw_op op, sw_test_order order)
{
    if (!sw_ptx_has_order(op, order) || order == SW_ORDER_WEAK)
        return false;
    if (offer->role == UPDATING)
        return sw_op_is_atomic(op) && order == SW_ORDER_RELAXED;
    if (offer->role == RELEASING)
        return sw_op_is(op, SW_WRITES) && order != SW_ORDER_ACQUIRE;
    return sw_op_is(op, SW_READS) && !sw_op_is(op, SW_IS_REDUCTION) && order != SW_ORDER_RELEASE;
}

static void offer_qualifiers(const access_offer *offer, sw_instruction access)
{
    sw_place place = offer->role == UPDATING ? offer->distance->data : offer->distance->flag;
    bool may_be_volatile =
        !sw_op_is_atomic(access.op) && access.order == SW_ORDER_RELAXED && access.scope == SW_SCOPE_SYS;
    sw_instruction ways[] = { access, access, access, access };
    ways[1].flags |= SW_FLAG_GENERIC;
    ways[2].is_volatile = true;
    ways[3].flags |= SW_FLAG_MMIO;
    size_t count = offer->is_host ? 1 : !may_be_volatile ? 2 : access.vector ? 3 : 4;
    for (size_t i = 0; i < count; i++)
        if (sw_form_suits(&ways[i], place))
            sw_cover_offer(offer->cover, ways[i]);
}

/* The stronger orders come first, and so are chosen where nothing else decides. */
static void offer_row(const access_offer *offer, sw_op op)
{
    static const sw_test_order orders[] = { SW_ORDER_RELEASE, SW_ORDER_ACQUIRE, SW_ORDER_ACQ_REL,
                                            SW_ORDER_RELAXED };
    sw_instruction forms[SW_MOST_FORMS];
    size_t count = sw_forms_of(op, forms);
    for (const sw_instruction *form = forms; form < forms + count; form++)
        for (size_t i = 0; i < SW_COUNT(orders); i++)
            for (sw_test_scope scope = offer->distance->scope; scope <= offer->widest; scope++)
                if (plays(offer, op, orders[i]) && suits_host(offer, form))
                    offer_qualifiers(offer, sw_instruction_with(*form, orders[i], scope));
}

static sw_cover *open_cover(const sw_distance *distance, access_role role, sw_cover_depth depth,
                            sw_test_scope widest)
{
    const access_offer offer = { sw_cover_open(depth), distance, role, widest,
                                 role != UPDATING && sw_distance_has_host(distance, role == ACQUIRING) };
    for (sw_op op = 0; offer.cover && op < sw_op_count; op++)
        if (sw_op_is(op, SW_IS_ACCESS))
            offer_row(&offer, op);
    return offer.cover;
}

/* One shape, so that no race is mixed-size; and one kind of number, unless one only loads or stores. */
static bool can_pair(const sw_instruction *a, const sw_instruction *b)
{
    bool have_one_length = a->vector == sw_form_rival_vector(b) || b->vector == sw_form_rival_vector(a);
    return a->width == b->width && have_one_length && !((a->flags ^ b->flags) & SW_FLAG_PACKED) &&
           (a->type == b->type || !sw_op_is_atomic(a->op) || !sw_op_is_atomic(b->op));
}

static sw_status add_flags(sw_generator *generator, const sw_test *template, const sw_distance *distance,
                           sw_cover *const covers[2])
{
    int turn = 0;
    for (int first = RELEASING; first <= ACQUIRING; first++) {
        const sw_instruction *sides[2];
        while ((sides[first] = sw_cover_take(covers[first], true, NULL, NULL))) {
            sides[!first] = sw_cover_take(covers[!first], false, can_pair, sides[first]);
            if (!sides[!first])
                return sw_fail(generator->sink->diag, SW_ERR_INPUT, "a form of %s has no partner",
                               sw_ops[sides[first]->op].noun);
            sw_instruction fence;
            while (!sw_fence_kind(turn++, distance->scope, &fence))
                turn = 0;
            const sw_link link = sw_link_of_accesses(*sides[RELEASING], *sides[ACQUIRING], fence);
            SW_TRY(
                sw_template_vary(generator, template, (sw_variation){ .distance = distance, .link = &link }));
        }
    }
    return SW_OK;
}

/* Every form is tried where a fault shows best, and in shared memory, for which assemblers write other code.
 */
sw_status sw_generate_flags(sw_generator *generator)
{
    static const struct {
        sw_distance_kind distance;
        sw_cover_depth releasing, acquiring;
        sw_test_scope widest;
    } plans[] = {
        { SW_AT_ACROSS, SW_COVER_FORMS, SW_COVER_FORMS, SW_SCOPE_SYS },
        { SW_AT_CLUSTER, SW_COVER_PAIRS, SW_COVER_PAIRS, SW_SCOPE_CLUSTER },
        { SW_AT_CLUSTER_PUSH, SW_COVER_FORMS, SW_COVER_SINGLES, SW_SCOPE_CLUSTER },
        { SW_AT_CLUSTER_PULL, SW_COVER_SINGLES, SW_COVER_FORMS, SW_SCOPE_CLUSTER },
        { SW_AT_BLOCK_DATA, SW_COVER_PAIRS, SW_COVER_PAIRS, SW_SCOPE_CTA },
        { SW_AT_BLOCK_FLAG, SW_COVER_FORMS, SW_COVER_FORMS, SW_SCOPE_SYS },
        { SW_AT_HOST_1, SW_COVER_PAIRS, SW_COVER_NOTHING, SW_SCOPE_SYS },
        { SW_AT_HOST_0, SW_COVER_NOTHING, SW_COVER_PAIRS, SW_SCOPE_SYS },
        { SW_AT_MANAGED, SW_COVER_NOTHING, SW_COVER_SINGLES, SW_SCOPE_SYS },
    };
    const sw_test *template;
    sw_status status = sw_template_named(generator->sink, "forms/", "flag", &template);
    generator->family = "flag";
    for (size_t i = 0; status == SW_OK && i < SW_COUNT(plans); i++) {
        const sw_distance *distance = &sw_distances[plans[i].distance];
        sw_cover *const covers[] = { open_cover(distance, RELEASING, plans[i].releasing, plans[i].widest),
                                     open_cover(distance, ACQUIRING, plans[i].acquiring, plans[i].widest) };
        status = covers[0] && covers[1] ? add_flags(generator, template, distance, covers)
                                        : sw_fail_nomem(generator->sink->diag);
        free(covers[0]);
        free(covers[1]);
    }
    return status;
}

static sw_status add_updates(sw_generator *generator, const sw_distance *distance, sw_cover *cover)
{
    const sw_test *atom, *red;
    SW_TRY(sw_template_named(generator->sink, "forms/", "atomic", &atom));
    SW_TRY(sw_template_named(generator->sink, "forms/", "reduction", &red));
    for (const sw_instruction *form; (form = sw_cover_take(cover, true, NULL, NULL));)
        SW_TRY(sw_template_vary(generator, sw_op_is(form->op, SW_IS_REDUCTION) ? red : atom,
                                (sw_variation){ .distance = distance, .scope = &form->scope, .form = form }));
    return SW_OK;
}

static sw_status add_tearing(sw_generator *generator, const sw_distance *distance)
{
    const sw_test *template;
    sw_instruction forms[SW_MOST_FORMS];
    SW_TRY(sw_template_named(generator->sink, "forms/", "tearing", &template));
    for (size_t i = 0, count = sw_forms_of(SW_OP_LOAD, forms); i < count; i++)
        if (!forms[i].vector &&
            (forms[i].width == 64 || (forms[i].width > 64 && distance->scope != SW_SCOPE_SYS)))
            SW_TRY(sw_template_vary(generator, template,
                                    (sw_variation){ .distance = distance, .form = &forms[i] }));
    return SW_OK;
}

/* No weakening makes a device lose an update, so across blocks these are few: there the tests of flags show a
 * lost update too. */
sw_status sw_generate_atomicity(sw_generator *generator)
{
    static const struct {
        sw_distance_kind distance;
        sw_cover_depth depth;
    } plans[] = {
        { SW_AT_ACROSS, SW_COVER_SINGLES },  { SW_AT_CLUSTER_DATA, SW_COVER_SINGLES },
        { SW_AT_BLOCK, SW_COVER_FORMS },     { SW_AT_BLOCK_GLOBAL, SW_COVER_FORMS },
        { SW_AT_MANAGED, SW_COVER_SINGLES }, { SW_AT_HOST_0, SW_COVER_NOTHING },
        { SW_AT_HOST_1, SW_COVER_NOTHING },
    };
    generator->family = "atomicity";
    for (size_t i = 0; i < SW_COUNT(plans); i++) {
        const sw_distance *distance = &sw_distances[plans[i].distance];
        sw_cover *cover = open_cover(distance, UPDATING, plans[i].depth, SW_SCOPE_SYS);
        sw_status status =
            cover ? add_updates(generator, distance, cover) : sw_fail_nomem(generator->sink->diag);
        free(cover);
        SW_TRY(status);
        if (plans[i].distance != SW_AT_MANAGED)
            SW_TRY(add_tearing(generator, distance));
    }
    return SW_OK;
}
