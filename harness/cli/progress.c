#include "cli/progress.h"

#include "base/clock.h"

#include <unistd.h>

static double interval(const sw_meter *meter)
{
    return meter->on_terminal ? 0.25 : meter->seconds > 600 ? 60 : 5;
}

sw_meter sw_meter_start(double seconds)
{
    sw_meter meter = { .seconds = seconds, .on_terminal = isatty(STDERR_FILENO) };
    meter.next = sw_clock_seconds() + interval(&meter);
    return meter;
}

void sw_meter_clear(sw_meter *meter)
{
    if (meter->shown && meter->on_terminal)
        fputs("\r\033[K", stderr);
    meter->shown = false;
}

void sw_meter_show(sw_meter *meter, const sw_progress *progress)
{
    double now = sw_clock_seconds();
    if (now < meter->next)
        return;
    meter->next = now + interval(meter);
    sw_meter_clear(meter);
    fprintf(stderr, "ran %.0f of %.0f s, settled %zu of %zu tests", progress->spent, meter->seconds,
            progress->finished, progress->tests);
    if (progress->built < progress->programs)
        fprintf(stderr, ", compiled %zu of %zu", progress->built, progress->programs);
    fputs(meter->on_terminal ? "" : "\n", stderr);
    meter->shown = true;
}
