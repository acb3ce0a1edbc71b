#include "suite/generator.h"

#include "syntax/parse.h"

#include <stdarg.h>

typedef struct {
    sw_arrangement *layouts;
    size_t count;
    unsigned kinds;
} layout_list;

static void add_layout(layout_list *list, sw_arrangement layout, unsigned kind, const char *name,
                       sw_place place)
{
    if (!(list->kinds & kind))
        return;
    layout.kind = kind;
    layout.place = place;
    snprintf(layout.name, sizeof layout.name, "%s", name);
    list->layouts[list->count++] = layout;
}

/* Every partition of the threads from `thread` on, given that `blocks` blocks are in use. */
static void add_groupings(layout_list *list, sw_arrangement layout, int thread, int blocks)
{
    if (thread < layout.thread_count) {
        for (layout.cta[thread] = 0; layout.cta[thread] <= blocks; layout.cta[thread]++)
            add_groupings(list, layout, thread + 1, blocks + (layout.cta[thread] == blocks));
        return;
    }
    char name[2 * SW_GENERATED_THREADS + 1] = "";
    size_t length = 0;
    for (int block = 0; block < blocks; block++) {
        if (block)
            name[length++] = '_';
        for (int t = 0; t < layout.thread_count; t++)
            if (layout.cta[t] == block)
                name[length++] = (char)('0' + t);
    }
    if (blocks > 1 && blocks < layout.thread_count)
        add_layout(list, layout, SW_LAYOUT_GROUPED, name, SW_PLACE_GLOBAL);
}

size_t sw_arrangements(int thread_count, unsigned kinds, sw_arrangement out[SW_MOST_ARRANGEMENTS])
{
    layout_list list = { out, 0, kinds };
    const sw_arrangement together = { .thread_count = thread_count };
    const sw_arrangement apart = { .thread_count = thread_count, .cta = { 0, 1, 2, 3 } };
    add_layout(&list, apart, SW_LAYOUT_ACROSS, "across", SW_PLACE_GLOBAL);
    add_groupings(&list, together, 0, 0);
    add_layout(&list, together, SW_LAYOUT_WITHIN, "within", SW_PLACE_GLOBAL);
    add_layout(&list, together, SW_LAYOUT_SHARED, "within", SW_PLACE_SHARED);
    add_layout(&list, together, SW_LAYOUT_WARP, "warp", SW_PLACE_SHARED);
    add_layout(&list, apart, SW_LAYOUT_CLUSTER, "cluster", SW_PLACE_GLOBAL);
    add_layout(&list, apart, SW_LAYOUT_CLUSTER, "cluster", SW_PLACE_SHARED_OF);
    for (int t = 0; t < thread_count; t++) {
        sw_arrangement mixed = apart;
        const char name[] = { 'h', 'o', 's', 't', (char)('0' + t), '\0' };
        mixed.cta[t] = SW_NONE;
        add_layout(&list, mixed, SW_LAYOUT_HOST, name, SW_PLACE_MAPPED);
    }
    return list.count;
}

bool sw_arrangement_suits(const sw_arrangement *layout, sw_test_scope scope)
{
    if (layout->kind == SW_LAYOUT_HOST)
        return scope == SW_SCOPE_SYS;
    if (layout->kind == SW_LAYOUT_CLUSTER)
        return scope <= SW_SCOPE_CLUSTER;
    return layout->kind == SW_LAYOUT_WARP ? scope == SW_SCOPE_CTA : scope != SW_SCOPE_CLUSTER;
}

void sw_sketch_begin(sw_sketch *sketch, const char *shape, const sw_arrangement *layout, sw_test_scope scope,
                     const char *variant, const char *description, const char *locations)
{
    sw_text *text = &sketch->text;
    sketch->layout = layout;
    sw_text_clear(text);
    sw_text_format(text, "PTX %s-%s-%s-%s-%s\n\"%s\"\n{", shape, layout->name, sw_place_name(layout->place),
                   sw_test_scope_name(scope), variant, description);
    for (; *locations && layout->place != SW_PLACE_GLOBAL; locations++) {
        sw_text_format(text, "%c @ %s", *locations, sw_place_name(layout->place));
        if (layout->place == SW_PLACE_SHARED_OF)
            sw_text_format(text, " cta %d", layout->thread_count - 1);
        sw_text_put(text, ";");
    }
    sw_text_put(text, "}");
    for (int t = 0; t < layout->thread_count; t++) {
        if (layout->cta[t] == SW_NONE)
            sw_text_format(text, "P%d@host", t);
        else
            sw_text_format(text, "P%d@cta %d%s", t, layout->cta[t],
                           layout->kind == SW_LAYOUT_WARP      ? ",warp 0"
                           : layout->kind == SW_LAYOUT_CLUSTER ? ",cluster 0"
                                                               : "");
        sw_text_put(text, t + 1 < layout->thread_count ? "|" : ";\n");
    }
}

/* Each instruction gets a row to itself: the printer closes the gaps. */
void sw_sketch_line(sw_sketch *sketch, int thread, const char *format, ...)
{
    static const char bars[SW_GENERATED_THREADS + 1] = "||||";
    char line[80];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    sw_text_append(&sketch->text, bars, (size_t)thread);
    sw_text_put(&sketch->text, line);
    sw_text_append(&sketch->text, bars, (size_t)(sketch->layout->thread_count - thread - 1));
    sw_text_put(&sketch->text, ";\n");
}

sw_status sw_sketch_end(sw_sketch *sketch, const char *target)
{
    const sw_sink *sink = sketch->sink;
    const sw_test *test;
    sw_text_format(&sketch->text, "exists (%s)", target);
    SW_TRY(sw_text_status(&sketch->text, sink->diag));
    SW_TRY(sw_test_parse(sink->arena, "generated", sketch->text.data, sketch->text.size, &test, sink->diag));
    return sink->take(sink->context, test, sketch->family);
}
