#include "reports/plot/cost_plot.h"

#include "base/process.h"
#include "reports/plot/gnuplot.h"
#include "reports/results/files.h"

#include <math.h>
#include <string.h>

enum { LABELS = 230, COLUMN = 128, ROW = 17, TOP = 112, GAP = 6, MARGIN = 16, GNUPLOT_SECONDS = 60 };

static const struct {
    const char *placement, *scope;
} columns[] = {
    { "shared", "block" },   { "shared", "cluster" }, { "cluster_shared", "cluster" }, { "global", "block" },
    { "global", "cluster" }, { "global", "device" },  { "global", "system" },          { "mapped", "system" },
};

/* The costs of one operation at one order, which are next to each other in the document. */
typedef struct {
    const char *operation, *order;
    bool starts_operation;
    const json_t *cells[SW_COUNT(columns)];
} cost_row;

static bool is(const json_t *cost, const char *key, const char *value)
{
    return strcmp(sw_field_text(cost, key), value) == 0;
}

/* Reads the row that starts at *next, and moves *next past it. */
static bool read_row(const json_t *document, size_t *next, cost_row *row)
{
    const json_t *costs = json_object_get(document, "costs"), *cost = json_array_get(costs, *next);
    if (!cost)
        return false;
    *row = (cost_row){ .operation = sw_field_text(cost, "operation"), .order = sw_field_text(cost, "order") };
    row->starts_operation = *next == 0 || !is(json_array_get(costs, *next - 1), "operation", row->operation);
    for (; cost && is(cost, "operation", row->operation) && is(cost, "order", row->order);
         cost = json_array_get(costs, ++*next))
        for (size_t c = 0; c < SW_COUNT(columns); c++)
            if (is(cost, "placement", columns[c].placement) && is(cost, "scope", columns[c].scope))
                row->cells[c] = cost;
    return true;
}

/* Puts the columns that have a cost in `used`, and returns how many. */
static size_t find_columns(const json_t *document, size_t used[SW_COUNT(columns)])
{
    size_t count = 0;
    for (size_t c = 0; c < SW_COUNT(columns); c++) {
        cost_row row;
        bool found = false;
        for (size_t next = 0; !found && read_row(document, &next, &row);)
            found = row.cells[c] != NULL;
        if (found)
            used[count++] = c;
    }
    return count;
}

static const char *device_name(const json_t *document)
{
    return sw_field_text(json_array_get(json_object_get(document, "devices"), 0), "name");
}

static int decimals(double ns)
{
    return ns < 10 ? 1 : 0;
}

static int text_width(size_t column)
{
    return (int)fmax(7, (double)strlen(columns[column].placement));
}

void sw_cost_table(const json_t *document, sw_text *out)
{
    size_t used[SW_COUNT(columns)], count = find_columns(document, used);
    sw_text_format(out, "Nanoseconds a call, for one thread alone, on %s\n\n%25s", device_name(document),
                   "placement");
    for (size_t c = 0; c < count; c++)
        sw_text_format(out, " %*s", text_width(used[c]), columns[used[c]].placement);
    sw_text_format(out, "\n%25s", "scope");
    for (size_t c = 0; c < count; c++)
        sw_text_format(out, " %*s", text_width(used[c]), columns[used[c]].scope);
    cost_row row;
    for (size_t next = 0; read_row(document, &next, &row);) {
        sw_text_format(out, "\n%-17s %-7s", row.starts_operation ? row.operation : "", row.order);
        for (size_t c = 0; c < count; c++) {
            double ns = sw_field_number(row.cells[used[c]], "ns");
            int width = text_width(used[c]);
            if (row.cells[used[c]])
                sw_text_format(out, " %*.*f", width, decimals(ns), ns);
            else
                sw_text_format(out, " %*s", width, "-");
        }
    }
    sw_text_put(out, "\n");
}

/* On a log axis from 1 ns to 100 us. */
static double bar_length(double ns)
{
    return (COLUMN - 8) * fmin(log10(fmax(ns, 1.1)) / 5, 1);
}

static void draw_cell(sw_text *out, double x, double y, const json_t *cost)
{
    double ns = sw_field_number(cost, "ns"), busy = sw_field_number(cost, "busy_ns");
    char number[32];
    snprintf(number, sizeof number, "%.*f", decimals(ns), ns);
    sw_gnuplot_box(out, x, y + 1, bar_length(ns), ROW - 5, "#a5cdf5");
    if (busy > 0)
        sw_gnuplot_box(out, x, y + ROW - 4, bar_length(busy), 2, "#bc4c00");
    sw_gnuplot_label(out, x + 3, y + 7, (sw_font){ "left", 10, SW_INK, false, 16 }, number);
}

/* Returns the y below the last row. With no `out` it only measures. */
static double draw_rows(const json_t *document, const size_t *used, size_t count, sw_text *out)
{
    unsigned y = TOP;
    cost_row row;
    for (size_t next = 0; read_row(document, &next, &row); y += ROW) {
        y += row.starts_operation ? GAP : 0;
        if (!out)
            continue;
        if (row.starts_operation) {
            sw_gnuplot_box(out, MARGIN, y - GAP / 2.0, LABELS - MARGIN + COLUMN * (double)count, 1,
                           "#d0d7de");
            sw_gnuplot_label(out, MARGIN, y + 7, (sw_font){ "left", 11, SW_INK, true, 24 }, row.operation);
        }
        sw_gnuplot_label(out, LABELS - 12, y + 7, (sw_font){ "right", 11, SW_FAINT_INK, false, 12 },
                         row.order);
        for (size_t c = 0; c < count; c++)
            if (row.cells[used[c]])
                draw_cell(out, LABELS + COLUMN * (double)c, y, row.cells[used[c]]);
    }
    return y;
}

static void write_script(const json_t *document, sw_text *out)
{
    size_t used[SW_COUNT(columns)], count = find_columns(document, used);
    const sw_font note = { "left", 11, SW_FAINT_INK, false, 200 };
    char title[256];
    snprintf(title, sizeof title, "The price of synchronisation on %s", device_name(document));
    sw_gnuplot_start(out, fmax(LABELS + COLUMN * (double)count, 760) + MARGIN,
                     draw_rows(document, used, count, NULL) + MARGIN);
    sw_gnuplot_label(out, MARGIN, 22, (sw_font){ "left", 16, SW_INK, true, 80 }, title);
    sw_gnuplot_label(out, MARGIN, 44, note,
                     "Number and thick bar: nanoseconds a call for one thread alone. Thin line: for each "
                     "thread of a busy card.");
    sw_gnuplot_label(out, MARGIN, 60, note,
                     "Bars are on a log axis from 1 ns to 100 us. Nothing is contended. A fence includes the "
                     "store before it.");
    for (size_t c = 0; c < count; c++) {
        double x = LABELS + COLUMN * (double)c;
        snprintf(title, sizeof title, "%s scope", columns[used[c]].scope);
        sw_gnuplot_label(out, x, TOP - 24, (sw_font){ "left", 11, SW_INK, true, 20 },
                         columns[used[c]].placement);
        sw_gnuplot_label(out, x, TOP - 9, note, title);
    }
    draw_rows(document, used, count, out);
    sw_gnuplot_finish(out, "cost", "size width, height fontscale 0.75");
}

sw_status sw_cost_plot(const json_t *document, const char *folder, FILE *messages, sw_diag *diag)
{
    static const char *const argv[] = { "gnuplot", "--default-settings", "cost.gp", NULL };
    sw_text text = { 0 };
    write_script(document, &text);
    sw_status status = sw_text_save(&text, folder, "cost.gp", diag);
    if (status == SW_OK)
        status = sw_process_run(argv, folder, GNUPLOT_SECONDS, &text, diag);
    sw_text_close(&text);
    if (status == SW_OK)
        sw_printf_plain(messages, "Plot: %s/cost.svg\n", folder);
    if (status != SW_ERR_UNSUPPORTED)
        return status;
    sw_printf_plain(messages, "No picture was drawn (%s). Install gnuplot, and run it on %s/cost.gp.\n",
                    diag->message, folder);
    return SW_OK;
}
