#include "reports/plot/gnuplot.h"
#include "reports/text/describe.h"
#include "reports/text/escape.h"
#include "reports/text/state_table.h"

#include <math.h>

enum { MAX_ROWS = 256, LABEL_LIMIT = 100 };
static const double margin = 24, row_height = 26, plot_top = 108, plot_width = 440, kind_width = 250;

/* A count of 0 has no place on a log axis: it gets a point, left of 1. */
static const double axis_start = 0.1, zero_at = 0.25;

static const struct {
    const char *name, *colour, *style;
} series[SW_STATE_KINDS] = {
    [SW_STATE_VIOLATION] = { "violation", "#c4122f", "fillstyle pattern 1 border linewidth 2" },
    [SW_STATE_FORBIDDEN] = { "forbidden", "#16808c", "pointtype 2 pointsize 1.1 linewidth 2.5" },
    [SW_STATE_SEEN] = { "seen", "#57708c", "fillstyle solid noborder" },
    [SW_STATE_UNSEEN] = { "unseen", "#8a4b00", "pointtype 6 pointsize 1.1 linewidth 1.5" },
};

static void draw_titles(sw_text *out, const json_t *results, const json_t *test, double width)
{
    const sw_verdict_style *style = &sw_styles[sw_style_of(test)];
    size_t limit = (size_t)((width - 2 * margin) / 6.4);
    sw_text text = { 0 };
    sw_gnuplot_label(out, margin, 26, (sw_font){ "left", 16, SW_INK, true, limit * 5 / 8 },
                     sw_field_text(test, "name"));
    sw_gnuplot_box(out, margin, 43, 124, 22, style->fill);
    sw_text_format(&text, "%s %s", style->mark, style->label);
    sw_gnuplot_label(out, margin + 62, 54, (sw_font){ "center", 12, style->ink, true, 20 },
                     sw_text_string(&text));
    sw_text_clear(&text);
    sw_describe_evidence(test, &text);
    sw_gnuplot_label(out, margin + 134, 54, (sw_font){ "left", 12, SW_INK, false, limit - 21 },
                     sw_text_string(&text));
    sw_text_clear(&text);
    if (*sw_field_text(test, "question"))
        sw_text_format(&text, "Target: %s.  ", sw_field_text(test, "question"));
    sw_text_format(&text, "Model %s", sw_field_text(test, "model"));
    if (sw_results_device(results, test)) {
        sw_text_put(&text, ", on ");
        sw_describe_device(sw_results_device(results, test), &text);
    }
    sw_gnuplot_label(out, margin, 82, (sw_font){ "left", 11, SW_FAINT_INK, false, limit },
                     sw_text_string(&text));
    out->failed |= text.failed;
    sw_text_close(&text);
}

static void draw_row_text(sw_text *out, const sw_state_row *row, size_t index, double left)
{
    double y = plot_top + row_height * ((double)index + 0.5), right = left + plot_width;
    bool alarming = row->kind == SW_STATE_VIOLATION;
    const char *ink = alarming ? series[row->kind].colour : SW_INK;
    if (row->target || alarming)
        sw_gnuplot_box(out, margin, y - row_height / 2 + 1, right + kind_width - margin, row_height - 2,
                       alarming                          ? "#ffebe9"
                       : row->kind == SW_STATE_FORBIDDEN ? "#e6f4f5"
                                                         : "#fff4e2");
    sw_gnuplot_label(out, left - 10, y, (sw_font){ "right", 12, ink, row->target || alarming, LABEL_LIMIT },
                     row->label);
    sw_gnuplot_label(out, right + 50, y, (sw_font){ "right", 12, ink, alarming, 16 },
                     sw_amount_of(row->count).text);
    char kind[64];
    snprintf(kind, sizeof kind, "%s%s", sw_state_kind_names[row->kind], row->target ? " (target)" : "");
    sw_gnuplot_label(out, right + 62, y,
                     (sw_font){ "left", 11, alarming ? ink : SW_FAINT_INK, alarming, sizeof kind }, kind);
}

static void draw_axis(sw_text *out, double left, size_t rows, double most)
{
    int decades = (int)fmax(3, ceil(log10(most + 1)));
    sw_text_format(
        out,
        "set lmargin at screen X(%.0f)\nset rmargin at screen X(%.0f)\n"
        "set tmargin at screen Y(%.0f)\nset bmargin at screen Y(%.0f)\n"
        "set logscale x\nset xrange [%g:1e%d]\nset yrange [%zu.5:0.5]\nunset ytics\n"
        "set border 1 linecolor rgb '#8c959f'\nset grid xtics back linetype 1 linecolor rgb '#d8dee4'\n"
        "set xlabel 'instances (log scale)' textcolor rgb '" SW_FAINT_INK "'\n"
        "set xtics nomirror scale 0 textcolor rgb '" SW_FAINT_INK "' ('0' %g 0",
        left, left + plot_width, plot_top, plot_top + row_height * (double)rows, axis_start, decades, rows,
        zero_at);
    for (int decade = 0; decade <= decades; decade += 1 + decades / 12)
        sw_text_format(out, ", '%s' 1e%d", sw_amount_of(pow(10, decade)).text, decade);
    sw_text_put(out, ")\n");
}

static void draw_series(sw_text *out, const sw_states *states)
{
    bool used[SW_STATE_KINDS] = { false };
    sw_text_put(out, "# row, count, kind, colour\n$states << END\n");
    for (size_t i = 0; i < states->count; i++) {
        const sw_state_row *row = &states->rows[i];
        const char *colour = row->kind == SW_STATE_SEEN && row->target ? "#f0932b" : series[row->kind].colour;
        sw_text_format(out, "%zu %.17g %d 0x%s\n", i + 1, row->count, (int)row->kind, colour + 1);
        used[row->kind] = true;
    }
    sw_text_put(out, "END\nplot -1");
    for (int kind = 0; kind < SW_STATE_KINDS; kind++) {
        if (!used[kind])
            continue;
        sw_text_format(out, ", \\\n    $states using ($3 == %d ? ", kind);
        if (kind == SW_STATE_SEEN || kind == SW_STATE_VIOLATION)
            sw_text_format(out, "$2 : NaN):1:(%g):2:($1 - 0.3):($1 + 0.3):4 with boxxyerror", zero_at);
        else
            sw_text_format(out, "%g : NaN):1:4 with points", zero_at);
        sw_text_format(out, " %s linecolor rgb variable title '%s'", series[kind].style, series[kind].name);
    }
    sw_text_put(out, "\nunset output\n");
}

void sw_gnuplot_test(const json_t *results, const json_t *test, const char *stem, sw_text *out)
{
    sw_states states = sw_states_join(test);
    size_t hidden = states.count > MAX_ROWS ? states.count - MAX_ROWS : 0;
    states.count -= hidden;
    double characters = 20, most = 0;
    for (size_t i = 0; i < states.count; i++) {
        characters = fmax(characters, fmin((double)sw_text_width(states.rows[i].label), LABEL_LIMIT));
        most = fmax(most, states.rows[i].count);
    }
    size_t rows = states.count ? states.count : 1;
    double left = ceil(margin + 16 + 8 * characters), width = left + plot_width + kind_width + margin;
    double height = plot_top + row_height * (double)rows + 62;
    sw_gnuplot_start(out, width, height);
    sw_text_format(
        out,
        "set terminal svg size width, height font sprintf(regular, 11) noenhanced background 'white'\n"
        "set output '%s.svg'\n",
        stem);
    draw_titles(out, results, test, width);
    for (size_t i = 0; i < states.count; i++)
        draw_row_text(out, &states.rows[i], i, left);
    char note[96];
    snprintf(note, sizeof note, "and %zu rarer states: see the JSON or the report", hidden);
    sw_font faint = { "left", 11, SW_FAINT_INK, false, sizeof note };
    if (hidden)
        sw_gnuplot_label(out, margin, height - 14, faint, note);
    snprintf(note, sizeof note, "%s of %s instances timed out, and are in no state",
             sw_amount_of(sw_field_number(test, "timeouts")).text,
             sw_amount_of(sw_field_number(test, "instances")).text);
    if (sw_field_number(test, "timeouts") > 0)
        sw_gnuplot_label(out, width - margin, height - 14,
                         (sw_font){ "right", 11, SW_INK, true, sizeof note }, note);
    if (!states.count)
        sw_gnuplot_label(out, margin, plot_top + row_height / 2, faint, "no final state");
    draw_axis(out, left, rows, most);
    draw_series(out, &states);
    sw_states_close(&states, out);
}
