#include "cli/progress.h"

#include "base/clock.h"

#include <unistd.h>

static double interval(const sw_progress_line *line)
{
    return line->on_terminal ? 0.25 : line->seconds > 600 ? 60 : 5;
}

sw_progress_line sw_progress_line_start(double seconds)
{
    sw_progress_line line = { .seconds = seconds, .on_terminal = isatty(STDERR_FILENO) };
    line.next = sw_clock_seconds() + interval(&line);
    return line;
}

void sw_progress_line_clear(sw_progress_line *line)
{
    if (line->shown && line->on_terminal)
        fputs("\r\033[K", stderr);
    line->shown = false;
}

void sw_progress_line_show(sw_progress_line *line, const sw_progress *progress)
{
    double now = sw_clock_seconds();
    if (now < line->next)
        return;
    line->next = now + interval(line);
    sw_progress_line_clear(line);
    fprintf(stderr, "ran %.0f of %.0f s, settled %zu of %zu tests", progress->spent, line->seconds,
            progress->finished, progress->tests);
    if (progress->built < progress->programs)
        fprintf(stderr, ", compiled %zu of %zu", progress->built, progress->programs);
    fputs(line->on_terminal ? "" : "\n", stderr);
    line->shown = true;
}
