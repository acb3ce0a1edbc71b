#include "campaign/search.h"

#include "campaign/vary.h"

#include <math.h>
#include <string.h>

typedef enum {
    FRESH,
    REPEAT,
    MUTATE_OWN,
    CROSS,
    BORROW,
    MUTATE_BORROWED,
    RECALL,
    OTHER_SHAPE,
    SIEGE,
    MOVES
} move;

/* In percent. A move that has nothing to work from is drawn again. */
static const uint32_t odds_while_unseen[MOVES] = {
    [FRESH] = 14,           [MUTATE_OWN] = 12, [CROSS] = 6,        [BORROW] = 18,
    [MUTATE_BORROWED] = 26, [RECALL] = 4,      [OTHER_SHAPE] = 10, [SIEGE] = 10
};
static const uint32_t odds_once_seen[MOVES] = {
    [FRESH] = 6,           [REPEAT] = 12, [MUTATE_OWN] = 59, [CROSS] = 6, [BORROW] = 6,
    [MUTATE_BORROWED] = 4, [RECALL] = 1,  [OTHER_SHAPE] = 3, [SIEGE] = 3
};

/* From 0 to count - 1, favouring the first. */
static size_t pick_early(sw_search *search, size_t count)
{
    uint32_t a = sw_random_below(&search->random, (uint32_t)count),
             b = sw_random_below(&search->random, (uint32_t)count);
    return a < b ? a : b;
}

const sw_elite *sw_search_proven(sw_search *search, const sw_subject *subject)
{
    size_t proven = 0;
    while (proven < subject->elite_count && subject->elites[proven].yield.sightings)
        proven++;
    return proven ? &subject->elites[pick_early(search, proven)] : NULL;
}

/* Of two relatives that have been seen, the one that was harder to see has more to teach. */
static const sw_elite *of_relative(sw_search *search, const sw_subject *subject)
{
    const sw_elite *chosen = NULL;
    for (int attempt = 0, found = 0; attempt < 8 && found < 2 && subject->relative_count; attempt++) {
        const sw_elite *elite =
            sw_search_proven(search, subject->relatives[pick_early(search, subject->relative_count)]);
        found += elite != NULL;
        if (elite && (!chosen || elite->score < chosen->score))
            chosen = elite;
    }
    return chosen;
}

/* The best settings of the nearest relative that has improved since they were last tried here. */
static const sw_elite *news_from_relatives(sw_subject *subject)
{
    for (size_t i = 0; i < subject->relative_count; i++) {
        const sw_subject *relative = subject->relatives[i];
        if (relative->improvements > 2 * subject->borrowed[i]) {
            subject->borrowed[i] = relative->improvements;
            return &relative->elites[0];
        }
    }
    return NULL;
}

static const sw_elite *starting_point(sw_search *search, sw_subject *subject, move kind)
{
    if (kind == SIEGE && !search->facts->sms)
        return NULL;
    if (kind == SIEGE)
        kind = sw_random_below(&search->random, 2) ? MUTATE_OWN : MUTATE_BORROWED;
    if (kind == REPEAT || kind == MUTATE_OWN || kind == CROSS)
        return subject->elite_count ? &subject->elites[pick_early(search, subject->elite_count)] : NULL;
    if (kind == OTHER_SHAPE) {
        size_t held = search->pooled < SW_SEARCH_POOL ? search->pooled : SW_SEARCH_POOL;
        return held ? &search->pool[sw_random_below(&search->random, (uint32_t)held)] : NULL;
    }
    const sw_elite *news = kind == BORROW ? news_from_relatives(subject) : NULL;
    return news ? news : of_relative(search, subject);
}

/* False if the move has nothing to work from. */
static bool make_move(sw_search *search, sw_subject *subject, move kind, sw_stress *out, double *seconds)
{
    sw_random *random = &search->random;
    *seconds = 0;
    if (kind == RECALL)
        return sw_lore_recall(search->lore, subject->shape, (uint32_t)sw_random_next(random), out);
    if (kind == FRESH) {
        sw_vary_fresh(random, subject, search->facts, out);
        if (sw_random_below(random, 3))
            sw_vary_stage(random, subject, out);
        return true;
    }
    const sw_elite *from = starting_point(search, subject, kind),
                   *other = kind == CROSS ? of_relative(search, subject) : from;
    if (!from || !other)
        return false;
    *out = from->stress;
    *seconds = sw_elite_launch_seconds(from);
    if (kind == CROSS)
        sw_vary_cross(random, subject, &other->stress, out);
    if (kind == SIEGE) {
        sw_vary_besiege(random, search->facts, out);
        *seconds = 0;
    }
    if ((kind == OTHER_SHAPE || kind == SIEGE) && sw_random_below(random, 2))
        sw_vary_stage(random, subject, out);
    if (kind == MUTATE_OWN || kind == MUTATE_BORROWED)
        sw_vary_mutate(random, subject, search->facts, out);
    return true;
}

static move draw_move(sw_search *search, const sw_subject *subject)
{
    enum { OPENING = 8 };
    if (!subject->total.sightings && subject->proposals < OPENING)
        return sw_random_below(&search->random, 2)   ? BORROW
               : sw_random_below(&search->random, 4) ? FRESH
                                                     : RECALL;
    const uint32_t *odds =
        subject->total.sightings || search->goal == SW_GOAL_INSTANCES ? odds_once_seen : odds_while_unseen;
    uint32_t ticket = sw_random_below(&search->random, 100);
    move kind = FRESH;
    for (; kind + 1 < MOVES && ticket >= odds[kind]; kind++)
        ticket -= odds[kind];
    return kind;
}

/* Varying the best settings finds only the top of their own hill, and another may be far higher. So once a
 * subject has had its first climb, half its trials go to a line that starts afresh whenever it stops gaining.
 */
static bool challenge(sw_search *search, sw_subject *subject, sw_candidate *out)
{
    enum { FIRST_CLIMB = 200, FRESH_STARTS = 32, STALL = 60 };
    if (subject->proposals < FIRST_CLIMB || !subject->total.sightings || sw_random_below(&search->random, 2))
        return false;
    if (subject->challenger_trials > subject->challenger_improved_at + STALL) {
        subject->challenger = (sw_elite){ .score = 0 };
        subject->challenger_trials = subject->challenger_improved_at = 0;
    }
    if (subject->challenger_trials++ < FRESH_STARTS || !subject->challenger.yield.launches)
        return make_move(search, subject, sw_random_below(&search->random, 4) ? FRESH : OTHER_SHAPE,
                         &out->stress, &out->launch_seconds);
    out->stress = subject->challenger.stress;
    out->launch_seconds = sw_elite_launch_seconds(&subject->challenger);
    sw_vary_mutate(&search->random, subject, search->facts, &out->stress);
    return true;
}

void sw_search_propose(sw_search *search, sw_subject *subject, sw_candidate *out)
{
    out->launch_seconds = 0;
    out->challenges = challenge(search, subject, out);
    bool made = subject->proposals++ ? out->challenges
                                     : sw_lore_recall(search->lore, subject->identity, 0, &out->stress);
    while (!made)
        made = make_move(search, subject, draw_move(search, subject), &out->stress, &out->launch_seconds);
    sw_stress_fit(&out->stress, &subject->program.layout, search->facts);
}

/* Any sighting outranks any nearness, and a forbidden state outranks both. A few sightings may be luck, so
 * they count for less. */
static double score(const sw_search *search, const sw_subject *subject, const sw_yield *yield)
{
    double sightings = (double)yield->sightings, seconds = fmax(yield->seconds, 1e-6);
    if (search->goal == SW_GOAL_INSTANCES)
        return (double)sw_yield_counted(yield) / seconds;
    if (yield->forbidden && !subject->allowed.incomplete)
        return 1e20 * (double)yield->forbidden / seconds;
    if (yield->sightings)
        return sqrt(sightings * (double)yield->targets) / seconds * sightings / (sightings + 2);
    return 1e-20 * yield->nearness / seconds;
}

static void sort_elites(sw_subject *subject)
{
    for (size_t i = 1; i < subject->elite_count; i++) {
        for (size_t j = i; j > 0 && subject->elites[j].score > subject->elites[j - 1].score; j--) {
            sw_elite better = subject->elites[j];
            subject->elites[j] = subject->elites[j - 1];
            subject->elites[j - 1] = better;
        }
    }
}

void sw_search_learn(sw_search *search, sw_subject *subject, const sw_stress *stress, bool challenges,
                     const sw_yield *yield)
{
    double alone = score(search, subject, yield);
    if (challenges && alone > 1.2 * subject->challenger.score)
        subject->challenger_improved_at = subject->challenger_trials;
    if (challenges && alone > subject->challenger.score)
        subject->challenger = (sw_elite){ *stress, *yield, alone };

    size_t at = 0;
    while (at < subject->elite_count && memcmp(&subject->elites[at].stress, stress, sizeof *stress) != 0)
        at++;
    sw_elite elite = { *stress, *yield, 0 };
    bool known = at < subject->elite_count;
    if (known)
        sw_yield_add(&elite.yield, &subject->elites[at].yield);
    elite.score = score(search, subject, &elite.yield);
    if (at == SW_ELITES && elite.score <= subject->elites[--at].score)
        return;
    if (!known && yield->sightings && (!subject->elite_count || elite.score > subject->elites[0].score)) {
        subject->improvements++;
        search->pool[search->pooled++ % SW_SEARCH_POOL] = elite;
    }
    subject->elites[at] = elite;
    subject->elite_count += at == subject->elite_count;
    sort_elites(subject);
}

double sw_search_hope(const sw_subject *subject)
{
    double seen = 0.05, all = 0.1; /* with no relatives, even odds */
    for (size_t i = 0; i < subject->relative_count; i++) {
        const sw_subject *relative = subject->relatives[i];
        double likeness = 1.0 / (1 + subject->distances[i] * subject->distances[i]);
        all += relative->trials ? likeness : 0;
        seen += relative->total.sightings ? likeness : 0;
    }
    return seen / all;
}
