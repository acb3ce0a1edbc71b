#include "stress/search.h"

#include "stress/guide.h"
#include "stress/mutate.h"
#include "stress/similarity.h"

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
    L2_THRASH,
    SLOW_ACCESS,
    LATE_WRITE,
    OVERTAKING,
    STALE_COPY,
    MOVES
} move;

/* In percent. A move that has nothing to work from is drawn again. */
static const uint32_t odds_while_unseen[MOVES] = {
    [FRESH] = 12,           [MUTATE_OWN] = 10, [CROSS] = 5,       [BORROW] = 18,
    [MUTATE_BORROWED] = 22, [RECALL] = 4,      [OTHER_SHAPE] = 9, [L2_THRASH] = 4,
    [SLOW_ACCESS] = 6,      [LATE_WRITE] = 4,  [OVERTAKING] = 6
};
/* What the first trials miss mostly needs a copy in L2 to stay stale, or an access to be very slow. */
static const uint32_t odds_if_elusive[MOVES] = {
    [FRESH] = 4,      [MUTATE_OWN] = 3,  [CROSS] = 2,     [BORROW] = 10,     [MUTATE_BORROWED] = 12,
    [RECALL] = 1,     [OTHER_SHAPE] = 4, [L2_THRASH] = 2, [SLOW_ACCESS] = 4, [LATE_WRITE] = 38,
    [OVERTAKING] = 20
};
static const uint32_t odds_once_seen[MOVES] = {
    [FRESH] = 6,       [REPEAT] = 12,   [MUTATE_OWN] = 55,     [STALE_COPY] = 3,
    [CROSS] = 6,       [BORROW] = 6,    [MUTATE_BORROWED] = 4, [RECALL] = 1,
    [OTHER_SHAPE] = 3, [L2_THRASH] = 2, [LATE_WRITE] = 1,      [OVERTAKING] = 1
};

static bool (*const guides[MOVES])(sw_random *, const sw_tuning *, const sw_device_info *, sw_stress *) = {
    [LATE_WRITE] = sw_guide_late_write, [OVERTAKING] = sw_guide_overtaking, [STALE_COPY] = sw_guide_stale_copy
};

static bool is_one_kernel(const sw_search *search, const sw_tuning *tuning)
{
    return search->info->sms && !tuning->layout->host_roles && !tuning->layout->submission.is_used;
}

static bool is_elusive(const sw_tuning *tuning)
{
    enum { PATIENCE = 24 };
    return !tuning->was_seen && tuning->can_show_target && tuning->proposals > PATIENCE &&
           tuning->layout->backend == SW_CUDA && tuning->layout->clusters > 1 && !tuning->layout->host_roles;
}

/* From 0 to count - 1, favouring the first. */
static size_t pick_early(sw_search *search, size_t count)
{
    uint32_t a = sw_random_below(&search->random, (uint32_t)count),
             b = sw_random_below(&search->random, (uint32_t)count);
    return a < b ? a : b;
}

const sw_best_config *sw_search_proven(sw_search *search, const sw_tuning *tuning)
{
    size_t proven = 0;
    while (proven < tuning->best_count && tuning->best[proven].stats.sightings)
        proven++;
    return proven ? &tuning->best[pick_early(search, proven)] : NULL;
}

/* Of a few neighbours that have been seen, the one that was hardest to see has most to teach. */
static const sw_best_config *of_neighbour(sw_search *search, const sw_tuning *tuning)
{
    const sw_best_config *chosen = NULL;
    int few = is_elusive(tuning) ? 3 : 2;
    for (int attempt = 0, found = 0; attempt < 4 * few && found < few && tuning->neighbour_count; attempt++) {
        const sw_best_config *config =
            sw_search_proven(search, tuning->neighbours[pick_early(search, tuning->neighbour_count)]);
        found += config != NULL;
        if (config && (!chosen || config->score < chosen->score))
            chosen = config;
    }
    return chosen;
}

/* The best settings of the nearest neighbour that has improved since they were last tried here. */
static const sw_best_config *news_from_neighbours(sw_tuning *tuning)
{
    for (size_t i = 0; i < tuning->neighbour_count; i++) {
        const sw_tuning *neighbour = tuning->neighbours[i];
        if (neighbour->improvements > 2 * tuning->borrowed[i]) {
            tuning->borrowed[i] = neighbour->improvements;
            return &neighbour->best[0];
        }
    }
    return NULL;
}

static const sw_best_config *starting_point(sw_search *search, sw_tuning *tuning, move kind)
{
    if ((kind == L2_THRASH || kind == SLOW_ACCESS) && !search->info->sms)
        return NULL;
    if (kind == L2_THRASH || kind == SLOW_ACCESS)
        kind = sw_random_below(&search->random, 2) ? MUTATE_OWN : MUTATE_BORROWED;
    if (kind == REPEAT || kind == MUTATE_OWN || kind == CROSS)
        return tuning->best_count ? &tuning->best[pick_early(search, tuning->best_count)] : NULL;
    if (kind == OTHER_SHAPE) {
        size_t held = search->pooled < SW_SEARCH_POOL ? search->pooled : SW_SEARCH_POOL;
        return held ? &search->pool[sw_random_below(&search->random, (uint32_t)held)] : NULL;
    }
    const sw_best_config *news = kind == BORROW ? news_from_neighbours(tuning) : NULL;
    return news ? news : of_neighbour(search, tuning);
}

/* False if the move has nothing to work from. */
static bool make_move(sw_search *search, sw_tuning *tuning, move kind, sw_stress *out, double *seconds)
{
    sw_random *random = &search->random;
    *seconds = 0;
    if (kind == RECALL)
        return sw_tuning_cache_get(search->tuning_cache, tuning->shape, (uint32_t)sw_random_next(random),
                                   out);
    if (guides[kind])
        return is_one_kernel(search, tuning) && guides[kind](random, tuning, search->info, out);
    if (kind == FRESH) {
        sw_mutate_fresh(random, tuning, search->info, out);
        if (sw_random_below(random, 3))
            sw_guide_toward_target(random, tuning, out);
        return true;
    }
    const sw_best_config *from = starting_point(search, tuning, kind),
                         *other = kind == CROSS ? of_neighbour(search, tuning) : from;
    if (!from || !other)
        return false;
    *out = from->stress;
    *seconds = sw_config_launch_seconds(from);
    if (kind == CROSS)
        sw_mutate_cross(random, tuning, &other->stress, out);
    if (kind == L2_THRASH) {
        sw_mutate_l2_thrash(random, search->info, out);
        *seconds = 0;
    }
    if ((kind == OTHER_SHAPE || kind == L2_THRASH) && sw_random_below(random, 2))
        sw_guide_toward_target(random, tuning, out);
    if (kind == L2_THRASH && sw_random_below(random, 4))
        sw_guide_partitions(random, tuning, out);
    if (kind == SLOW_ACCESS) {
        sw_guide_slow_first_access(random, tuning, out);
        *seconds = 0;
    }
    if (kind == MUTATE_OWN || kind == MUTATE_BORROWED)
        sw_mutate(random, tuning, search->info, out);
    return true;
}

static move draw_move(sw_search *search, const sw_tuning *tuning)
{
    enum { OPENING = 8 };
    if (!tuning->was_seen && tuning->proposals < OPENING)
        return sw_random_below(&search->random, 2)   ? BORROW
               : sw_random_below(&search->random, 4) ? FRESH
                                                     : RECALL;
    const uint32_t *odds = tuning->was_seen || search->goal == SW_GOAL_INSTANCES ? odds_once_seen
                           : is_elusive(tuning)                                  ? odds_if_elusive
                                                                                 : odds_while_unseen;
    uint32_t ticket = sw_random_below(&search->random, 100);
    move kind = FRESH;
    for (; kind + 1 < MOVES && ticket >= odds[kind]; kind++)
        ticket -= odds[kind];
    return kind;
}

/* Mutating the best settings finds only the top of their own hill, and another may be far higher. So once a
 * test has had its first climb, half its trials go to a line that starts afresh whenever it stops gaining.
 */
static bool propose_restart(sw_search *search, sw_tuning *tuning, sw_candidate *out)
{
    enum { FIRST_CLIMB = 200, FRESH_STARTS = 32, STALL = 60 };
    static const move starts[] = { FRESH,      FRESH,      FRESH,      OTHER_SHAPE,
                                   STALE_COPY, STALE_COPY, STALE_COPY, OVERTAKING };
    if (tuning->proposals < FIRST_CLIMB || !tuning->was_seen || sw_random_below(&search->random, 2))
        return false;
    if (tuning->restart_trials > tuning->restart_improved_at + STALL) {
        tuning->restart = (sw_best_config){ .score = 0 };
        tuning->restart_trials = tuning->restart_improved_at = 0;
    }
    if (tuning->restart_trials++ < FRESH_STARTS || !tuning->restart.stats.launches)
        return make_move(search, tuning, starts[sw_random_below(&search->random, SW_COUNT(starts))],
                         &out->stress, &out->launch_seconds);
    out->stress = tuning->restart.stress;
    out->launch_seconds = sw_config_launch_seconds(&tuning->restart);
    sw_mutate(&search->random, tuning, search->info, &out->stress);
    return true;
}

void sw_search_propose(sw_search *search, sw_tuning *tuning, sw_candidate *out)
{
    out->launch_seconds = 0;
    out->is_restart = propose_restart(search, tuning, out);
    bool made = tuning->proposals++
                    ? out->is_restart
                    : sw_tuning_cache_get(search->tuning_cache, tuning->identity, 0, &out->stress);
    while (!made)
        made = make_move(search, tuning, draw_move(search, tuning), &out->stress, &out->launch_seconds);
}

/* Any sighting outranks any nearness, and a forbidden state outranks both. A few sightings may be luck, so
 * they count for less. */
static double score(const sw_search *search, const sw_tuning *tuning, const sw_trial_stats *stats)
{
    double sightings = (double)stats->sightings, seconds = fmax(stats->seconds, 1e-6);
    if (search->goal == SW_GOAL_INSTANCES)
        return (double)sw_stats_counted(stats) / seconds;
    if (stats->forbidden && tuning->forbidden_is_certain)
        return 1e20 * (double)stats->forbidden / seconds;
    double targets = (double)stats->targets;
    if (stats->sightings)
        return (search->goal == SW_GOAL_TARGETS ? targets : sqrt(sightings * targets)) / seconds * sightings /
               (sightings + 2);
    return 1e-20 * stats->nearness / seconds;
}

static void sort_best(sw_tuning *tuning)
{
    for (size_t i = 1; i < tuning->best_count; i++) {
        for (size_t j = i; j > 0 && tuning->best[j].score > tuning->best[j - 1].score; j--) {
            sw_best_config better = tuning->best[j];
            tuning->best[j] = tuning->best[j - 1];
            tuning->best[j - 1] = better;
        }
    }
}

void sw_search_learn(sw_search *search, sw_tuning *tuning, const sw_stress *stress, bool is_restart,
                     const sw_trial_stats *stats)
{
    tuning->has_run = true;
    tuning->was_seen |= stats->sightings != 0;
    double alone = score(search, tuning, stats);
    if (is_restart && alone > 1.2 * tuning->restart.score)
        tuning->restart_improved_at = tuning->restart_trials;
    if (is_restart && alone > tuning->restart.score)
        tuning->restart = (sw_best_config){ *stress, *stats, alone };

    size_t at = 0;
    while (at < tuning->best_count && memcmp(&tuning->best[at].stress, stress, sizeof *stress) != 0)
        at++;
    sw_best_config config = { *stress, *stats, 0 };
    bool known = at < tuning->best_count;
    if (known)
        sw_stats_add(&config.stats, &tuning->best[at].stats);
    config.score = score(search, tuning, &config.stats);
    if (at == SW_BEST_CONFIGS && config.score <= tuning->best[--at].score)
        return;
    if (!known && stats->sightings && (!tuning->best_count || config.score > tuning->best[0].score)) {
        tuning->improvements++;
        search->pool[search->pooled++ % SW_SEARCH_POOL] = config;
    }
    tuning->best[at] = config;
    tuning->best_count += at == tuning->best_count;
    sort_best(tuning);
}

double sw_search_likelihood(const sw_tuning *tuning)
{
    double seen = 0.05, all = 0.1; /* with no neighbours, even odds */
    int unseen_though_weaker = 0;
    for (size_t i = 0; i < tuning->neighbour_count; i++) {
        const sw_tuning *neighbour = tuning->neighbours[i];
        double likeness = 1.0 / (1 + tuning->distances[i] * tuning->distances[i]);
        all += neighbour->has_run ? likeness : 0;
        seen += neighbour->was_seen ? likeness : 0;
        unseen_though_weaker +=
            neighbour->has_run && !neighbour->was_seen && sw_similarity_is_weaker(neighbour, tuning);
    }
    return seen / all * pow(0.35, fmin(unseen_though_weaker, 2));
}
