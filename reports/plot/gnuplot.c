#include "reports/plot/gnuplot.h"

#include "reports/text/escape.h"

void sw_gnuplot_start(sw_text *out, double width, double height)
{
    sw_text_format(out,
                   SW_GNUPLOT_MARK "reset\nset encoding utf8\nunset key\nwidth = %.0f.0\nheight = %.0f.0\n"
                                   "X(x) = x / width\nY(y) = 1 - y / height\n"
                                   "regular = 'sans-serif,%%d'\nbold = 'sans-serif Bold,%%d'\n",
                   width, height);
}

void sw_gnuplot_label(sw_text *out, double x, double y, sw_font font, const char *text)
{
    if (!*text)
        return;
    sw_text_put(out, "set label \"");
    sw_escape_cut(out, SW_AS_GNUPLOT, text, font.limit);
    sw_text_format(
        out, "\" at screen X(%.1f), Y(%.1f) %s font sprintf(%s, %u) textcolor rgb '%s' front noenhanced\n", x,
        y, font.align, font.bold ? "bold" : "regular", font.size, font.colour);
}

void sw_gnuplot_box(sw_text *out, double x, double y, double width, double height, const char *fill)
{
    sw_text_format(out,
                   "set object rectangle from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) "
                   "fillcolor rgb '%s' fillstyle solid noborder behind\n",
                   x, y, x + width, y + height, fill);
}

void sw_gnuplot_finish(sw_text *out, const char *stem, const char *png_options)
{
    sw_text_format(out,
                   "unset border\nunset tics\n"
                   "set terminal svg size width, height font sprintf(regular, 12) background 'white'\n"
                   "set output '%s.svg'\nplot [0:1][0:1] -1\n"
                   "if (strstrt(GPVAL_TERMINALS, 'pngcairo')) {\n"
                   "    set terminal pngcairo %s background 'white'\n"
                   "    set output '%s.png'\n    plot [0:1][0:1] -1\n}\nunset output\n",
                   stem, png_options, stem);
}
