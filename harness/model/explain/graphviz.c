/* Draws an execution for Graphviz: a box a thread, with program order downward. Kinds of edge differ in
 * label and line as well as in colour. */

#include "ir/weaken.h"
#include "model/explain/cycle.h"
#include "model/explain/describe.h"
#include "syntax/print.h"

enum { CAPTION_COLUMNS = 90, CAPTION_BYTES = 4000 };

static const char CYCLE_STYLE[] = "color=\"#b2182b\", fontcolor=\"#b2182b\", penwidth=2.2";

/* Text inside a quoted label, left-justified and wrapped. Nothing in it is markup. */
static void put_label(const char *text, sw_text *out)
{
    size_t column = 0;
    for (const char *at = text; *at; at++) {
        if (at - text > CAPTION_BYTES && *at == '\n')
            break;
        if (*at == '\n' || (*at == ' ' && column + strcspn(at + 1, " \n") >= CAPTION_COLUMNS)) {
            sw_text_put(out, "\\l");
            column = 0;
            continue;
        }
        column++;
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            sw_text_put(out, "?"); /* dot would copy U+FFFE and U+FFFF into SVG, where XML forbids them */
            at += 2;
            continue;
        }
        if (*at == '"' || *at == '\\')
            sw_text_put(out, "\\");
        if (*at == '&')
            sw_text_put(out, "&amp;");
        else
            sw_text_append(out, (unsigned char)*at < ' ' || *at == 0x7f ? " " : at, 1);
    }
    if (column)
        sw_text_put(out, "\\l");
}

/* An event is drawn as the first of its part. */
static int node_of(const sw_execution *x, int e)
{
    return sw_first(sw_event_part(x, e));
}

static bool on_cycle(const sw_execution *x, const sw_cycle *cycle, int from, int to)
{
    for (int i = 0; i < cycle->count; i++)
        if (node_of(x, cycle->steps[i].from) == node_of(x, from) &&
            (to == SW_NONE || node_of(x, cycle->steps[i].to) == node_of(x, to)))
            return true;
    return false;
}

static bool is_program_order(const sw_step *step)
{
    return step->edge == SW_EDGE_PO || step->edge == SW_EDGE_PO_LOCATION;
}

/* Whether the cycle follows program order into the node `e`. It passes by a copy that it does not end in. */
static bool spanned(const sw_execution *x, const sw_cycle *cycle, int e)
{
    for (int i = 0; i < cycle->count; i++)
        if (is_program_order(&cycle->steps[i]) && cycle->steps[i].from < e && e <= cycle->steps[i].to &&
            (!sw_has(x->async, e) || sw_has(sw_step_events(x, e), cycle->steps[i].to)))
            return true;
    return false;
}

/* Threads at a barrier await each other, and one edge says enough. */
static bool repeats_barrier(const sw_execution *x, const sw_cycle *cycle, int from, int to)
{
    return (to < from || on_cycle(x, cycle, to, from)) && sw_has(x->awaited_by[to], from);
}

static void draw_event(sw_execution *x, const sw_cycle *cycle, sw_set at_fault, int e, sw_text *out)
{
    const sw_event *event = &x->events[e];
    sw_text label = { 0 };
    sw_instruction_print(x->test, event->thread, event->instruction, &label);
    sw_describe_effects(x, sw_event_part(x, e), "\n", &label);
    sw_text_put(&label, sw_event_part(x, e) & at_fault ? "\nHAZARD" : "");
    sw_text_format(out, "    e%d [label=\"", e);
    put_label(sw_text_string(&label), out);
    sw_text_format(out, "\", group=p%d", event->thread);
    if (event->is_async)
        sw_text_put(out, ", style=\"filled,dashed\"");
    if (sw_event_is_stuck(x, e) || sw_event_part(x, e) & at_fault)
        sw_text_put(out, ", peripheries=2, color=\"#b2182b\"");
    else if (on_cycle(x, cycle, e, SW_NONE))
        sw_text_put(out, ", penwidth=2");
    sw_text_put(out, "];\n");
    out->failed |= label.failed;
    sw_text_close(&label);
}

/* Program order passes by an asynchronous operation, whose parts hang from the instruction before it. */
static void draw_events(sw_execution *x, const sw_cycle *cycle, sw_set at_fault, int t, sw_text *out)
{
    int last = SW_NONE, last_ordered = SW_NONE;
    SW_EACH(e, sw_thread_events(x, t)) {
        if (node_of(x, e) != e)
            continue;
        draw_event(x, cycle, at_fault, e, out);
        bool is_async = sw_has(x->async, e),
             continues = last != SW_NONE && sw_has(sw_step_events(x, e), last);
        int from = continues && is_async ? last : last_ordered;
        if (from != SW_NONE)
            sw_text_format(
                out, "    e%d -> e%d [weight=%d, %s%s];\n", from, e, is_async && !continues ? 1 : 20,
                is_async && !continues                          ? "label=\" issues \", "
                : continues && x->events[e].instruction->vector ? "label=\" in no order \", dir=none, "
                                                                : "",
                spanned(x, cycle, e) ? CYCLE_STYLE : "color=gray60");
        last = e;
        last_ordered = is_async ? last_ordered : e;
    }
}

static void draw_thread(sw_execution *x, const sw_cycle *cycle, sw_set at_fault, int t, sw_text *out)
{
    const sw_thread *thread = &x->test->threads[t];
    sw_text_format(out, "  subgraph cluster_%d {\n    label=\"P%d: ", t, t);
    bool has_gpus = false;
    for (int u = 0; u < x->test->thread_count; u++)
        has_gpus |= x->test->threads[u].gpu > 0;
    if (sw_thread_is_host(thread))
        sw_text_put(out, "host");
    else
        sw_text_format(out, "block %d", thread->cta);
    if (thread->agent.grid)
        sw_text_format(out, ", %s %s", sw_thread_is_host(thread) ? "callback" : "grid",
                       x->test->grids[thread->agent.grid]);
    if (!sw_thread_is_host(thread) && sw_test_has_cluster(x->test))
        sw_text_format(out, ", cluster %d", thread->cluster);
    if (!sw_thread_is_host(thread) && has_gpus)
        sw_text_format(out, ", GPU %d", thread->gpu);
    sw_text_put(out,
                "\"; labelloc=t; labeljust=l; style=\"rounded,filled\"; color=gray70; fillcolor=gray96;\n");
    draw_events(x, cycle, at_fault, t, out);
    sw_text_put(out, "  }\n");
}

/* The step that closes the cycle is laid out reversed, so that all the others lead downward. */
static void draw_edge(const sw_execution *x, sw_step step, bool closes, const char *style, sw_text *out)
{
    step.from = node_of(x, step.from);
    step.to = node_of(x, step.to);
    sw_text_format(out, "  e%d -> e%d [label=\" %s \", %s%s];\n", closes ? step.to : step.from,
                   closes ? step.from : step.to, sw_edge_name(step.edge), closes ? "dir=back, " : "", style);
}

/* The driver's edges from `e`, without those that follow from others. */
static sw_set direct_api_targets(const sw_execution *x, int e)
{
    sw_set targets = x->api_order[e];
    return targets & ~sw_image(x->fixed_order, x->fixed_order[e] & ~(targets & x->arrivals));
}

static void draw_edges(const sw_execution *x, const sw_cycle *cycle, sw_text *out)
{
    static const struct {
        sw_edge edge;
        const char *style;
    } kinds[] = { { SW_EDGE_RF, "color=\"#1b7837\", fontcolor=\"#1b7837\", style=dashed" },
                  { SW_EDGE_API, "color=\"#762a83\", fontcolor=\"#762a83\", style=bold" },
                  { SW_EDGE_SYNC, "color=\"#2166ac\", fontcolor=\"#2166ac\"" },
                  { SW_EDGE_AWAITED_BY, "color=\"#2166ac\", fontcolor=\"#2166ac\"" } };
    for (int e = 0; e < x->count; e++) {
        for (size_t k = 0; node_of(x, e) == e && k < SW_COUNT(kinds); k++) {
            sw_set nodes = 0;
            SW_EACH(part, sw_event_part(x, e))
                SW_EACH(to, kinds[k].edge == SW_EDGE_API
                                ? direct_api_targets(x, part)
                                : sw_edge_targets(x, kinds[k].edge, part) & ~x->po[part])
                    nodes |= sw_only(node_of(x, to));
            SW_EACH(to, nodes)
                if (!on_cycle(x, cycle, e, to) && !repeats_barrier(x, cycle, e, to))
                    draw_edge(x, (sw_step){ e, to, kinds[k].edge }, false, kinds[k].style, out);
        }
    }
    for (int i = 0; i < cycle->count; i++)
        if (!is_program_order(&cycle->steps[i]))
            draw_edge(x, cycle->steps[i], i == cycle->count - 1, CYCLE_STYLE, out);
}

void sw_graph_draw(sw_execution *x, const sw_cycle *cycle, sw_set at_fault, const char *title,
                   const char *caption, sw_text *out)
{
    sw_text_put(
        out, "digraph execution {\n"
             "  graph [fontname=Helvetica, fontsize=12, newrank=true, nodesep=0.6, ranksep=0.3, pad=0.2];\n"
             "  node [fontname=Courier, fontsize=11, shape=box, style=filled, fillcolor=white];\n"
             "  edge [fontname=Helvetica, fontsize=10];\n");
    for (int t = 0; x && t < x->test->thread_count; t++)
        draw_thread(x, cycle, at_fault, t, out);
    if (x)
        draw_edges(x, cycle, out);
    sw_text_put(out, "  labelloc=b; labeljust=l; label=\"\\l");
    put_label(title, out);
    put_label(caption, out);
    if (x && cycle->count)
        put_label("Thick red edges are the cycle. Edges with no label are program order.", out);
    if (x && x->async)
        put_label("Dashed boxes are asynchronous: they precede only what waits for them.", out);
    sw_text_put(out, "\";\n}\n");
}
