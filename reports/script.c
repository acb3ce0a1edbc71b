#include "reports/script.h"

#include "reports/escape.h"

void sw_script_start(sw_text *out, double width, double height)
{
    sw_text_format(out,
                   SW_SCRIPT_MARK "reset\nset encoding utf8\nunset key\nwidth = %.0f.0\nheight = %.0f.0\n"
                                  "X(x) = x / width\nY(y) = 1 - y / height\n"
                                  "regular = 'sans-serif,%%d'\nbold = 'sans-serif Bold,%%d'\n",
                   width, height);
}

void sw_script_label(sw_text *out, double x, double y, sw_pen pen, const char *text)
{
    if (!*text)
        return;
    sw_text_put(out, "set label \"");
    sw_escape_cut(out, SW_AS_GNUPLOT, text, pen.limit);
    sw_text_format(
        out, "\" at screen X(%.1f), Y(%.1f) %s font sprintf(%s, %u) textcolor rgb '%s' front noenhanced\n", x,
        y, pen.align, pen.bold ? "bold" : "regular", pen.size, pen.colour);
}

void sw_script_box(sw_text *out, double x, double y, double width, double height, const char *fill)
{
    sw_text_format(out,
                   "set object rectangle from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) "
                   "fillcolor rgb '%s' fillstyle solid noborder behind\n",
                   x, y, x + width, y + height, fill);
}
