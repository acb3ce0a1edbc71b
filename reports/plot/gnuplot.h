#ifndef SW_GNUPLOT_H
#define SW_GNUPLOT_H

/* The gnuplot scripts. Each stands alone, and writes its pictures into the current folder. */

#include "reports/results/results.h"

/* The first line of every script, by which a later run knows the files that it may replace. */
#define SW_GNUPLOT_MARK "# Written by scopewise. Run it with gnuplot, in this folder.\n"

/* Draws overview.svg and overview.png. */
void sw_gnuplot_overview(const json_t *results, sw_text *out);

/* Draws STEM.svg. `stem` holds only letters, digits and "+-_.,". */
void sw_gnuplot_test(const json_t *results, const json_t *test, const char *stem, sw_text *out);

/* What both draw with. Positions are pixels from the top left of a picture that is `width` by `height`, which
 * are variables of the script. */

typedef struct {
    const char *align; /* left, center or right */
    unsigned size;     /* in pixels */
    const char *colour;
    bool bold;
    size_t limit; /* characters; longer text is cut */
} sw_font;

#define SW_INK "#1f2328"
#define SW_FAINT_INK "#57606a"

void sw_gnuplot_start(sw_text *out, double width, double height);
void sw_gnuplot_label(sw_text *out, double x, double y, sw_font font, const char *text);
void sw_gnuplot_box(sw_text *out, double x, double y, double width, double height, const char *fill);

/* End a script of labels and boxes: it draws STEM.svg, and STEM.png with `png_options` if gnuplot can. */
void sw_gnuplot_finish(sw_text *out, const char *stem, const char *png_options);

#endif
