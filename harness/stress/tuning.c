#include "stress/tuning.h"

void sw_stats_add(sw_trial_stats *sum, const sw_trial_stats *more)
{
    sum->launches += more->launches;
    sum->instances += more->instances;
    sum->timeouts += more->timeouts;
    sum->filtered += more->filtered;
    sum->targets += more->targets;
    sum->sightings += more->sightings;
    sum->forbidden += more->forbidden;
    sum->seconds += more->seconds;
    sum->nearness += more->nearness;
}

uint64_t sw_stats_counted(const sw_trial_stats *stats)
{
    return stats->instances - stats->timeouts - stats->filtered;
}
