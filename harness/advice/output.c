/* Advice as text, and as JSON. */

#include "advice/advice.h"
#include "advice/code.h"
#include "model/answer_json.h"
#include "syntax/print.h"

#include <string.h>

static const char *const answer_names[] = { "safe", "fixable", "placement", "unfixable", "undecided" };

/* Append `block` with each line indented, and close it. */
static void put_indented(sw_text *block, sw_text *out)
{
    for (const char *line = sw_text_string(block); *line;) {
        size_t length = strcspn(line, "\n");
        sw_text_format(out, "    %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
    out->failed |= block->failed;
    sw_text_close(block);
}

static void put_changes(const sw_changes *changes, const char *indent, sw_text *out)
{
    for (size_t i = 0; i < changes->count; i++)
        sw_text_format(out, "%s- %s\n", indent, changes->lines[i]);
}

static void put_warnings(const sw_changes *warnings, const char *indent, sw_text *out)
{
    for (size_t i = 0; i < warnings->count; i++)
        sw_text_format(out, "%sWarning: %s.\n", indent, warnings->lines[i]);
}

static void put_code(const char *title, const sw_test *test, sw_lowering via, sw_text *out)
{
    sw_text block = { 0 };
    sw_text_format(out, "  %s:\n", title);
    sw_code_print(test, via, &block);
    put_indented(&block, out);
}

static void put_cxx_problem(const sw_proposal *proposal, const char *indent, sw_text *out)
{
    if (!proposal->cxx_problem)
        return;
    sw_text_format(out, "%sThis is not enough for C++: %s.%s\n", indent, proposal->cxx_problem,
                   proposal->cxx_changes.count ? " There, also:" : "");
    put_changes(&proposal->cxx_changes, indent, out);
    if (proposal->cxx_needs_atomics)
        sw_text_format(
            out, "%sData may stay plain if it is accessed only after a wait or branch has seen the signal.\n",
            indent);
}

static void put_proposal(const sw_proposal *proposal, sw_text *out)
{
    sw_text block = { 0 };
    put_changes(&proposal->changes, "  ", out);
    for (size_t i = 0; i < proposal->cuda_calls.count; i++)
        sw_text_format(out, "  In CUDA: %s\n", proposal->cuda_calls.lines[i]);
    for (size_t i = 0; i < proposal->hip_calls.count; i++)
        sw_text_format(out, "  In HIP: %s\n", proposal->hip_calls.lines[i]);
    put_warnings(&proposal->warnings, "  ", out);
    sw_text_put(out, "  As a test:\n");
    sw_test_print(proposal->test, &block);
    put_indented(&block, out);
    put_code("With <scopewise/sync.h>", proposal->test, SW_THROUGH_PRIMITIVES, out);
    put_cxx_problem(proposal, "  ", out);
    if (proposal->cxx)
        put_code(proposal->cxx_problem ? "In CUDA C++, with those changes too" : "In CUDA C++", proposal->cxx,
                 SW_THROUGH_LIBCU, out);
}

static void put_proposals(const char *title, const sw_proposals *list, sw_text *out)
{
    for (size_t i = 0; i < list->count; i++) {
        sw_text_format(out, "\n%s %zu of %zu (cost %+d):\n", title, i + 1, list->found, list->items[i].cost);
        put_proposal(&list->items[i], out);
    }
    if (list->found > list->count)
        sw_text_format(out, "\n%zu more, at no lower cost: --limit %zu shows all.\n",
                       list->found - list->count, list->found);
}

static void put_fault(const sw_allowed *allowed, sw_text *out)
{
    if (allowed->target_allowed)
        sw_text_put(out, "The target is allowed. ");
    if (allowed->hang)
        sw_text_format(out, "It %s. ", allowed->can_end ? "may not terminate" : "never terminates");
    if (allowed->hazards)
        sw_text_put(out, "It has a hazard. ");
    if (allowed->undefined)
        sw_text_put(out, "Its behaviour is undefined. ");
}

static void put_summary(const sw_advice *advice, sw_text *out)
{
    static const char *const sentences[] = {
        [SW_ADVICE_SAFE] = "The target is forbidden, and every thread ends: the test is safe as written.",
        [SW_ADVICE_FIXABLE] = "Orders, scopes and fences can mend it.",
        [SW_ADVICE_PLACEMENT] = "Placement is at fault, so no scope will help.",
        [SW_ADVICE_UNFIXABLE] = "No order, scope or fence mends it: the protocol itself must change.",
        [SW_ADVICE_UNDECIDED] = "No fix was found before a limit was reached.",
    };
    put_fault(&advice->allowed, out);
    bool is_unfixable = advice->answer == SW_ADVICE_UNFIXABLE;
    if (advice->fixes.count && advice->fixes.items[0].cuda_calls.count)
        sw_text_put(out, "An edge between kernels, copies and the host can mend it.");
    else if (advice->fixes.count && advice->fixes.items[0].rewritten)
        sw_text_put(out, "No order, scope or fence is enough, but a local change mends it.");
    else if (advice->fixes.count && sw_test_uses(advice->test, SW_IS_ASYNC))
        sw_text_put(out, "Orders, scopes, fences and waits can mend it.");
    else if (is_unfixable && advice->allowed.hazard_kinds >> SW_HAZARD_VACUOUS & 1)
        sw_text_put(out, "The test cannot ask what it means to, so correct the test itself first.");
    else
        sw_text_put(out, sentences[advice->answer]);
    if (is_unfixable && advice->alternatives.count)
        sw_text_put(out, " The alternative below is enough.");
    if (advice->answer == SW_ADVICE_SAFE && !advice->weakenings.found && advice->complete)
        sw_text_put(out, " Nothing in it can be weakened.");
}

static void put_layout(const sw_layout_advice *layout, sw_text *out)
{
    static const char *const titles[] = { "", "same block", "same cluster", "same device", "with the host" };
    static const char *const scopes[] = { "block (cta)", "cluster", "device (gpu)", "system (sys)" };
    static const char *const answers[] = {
        [SW_ADVICE_SAFE] = "safe as written",
        [SW_ADVICE_FIXABLE] = "not safe as written",
        [SW_ADVICE_PLACEMENT] = "no scope will help",
        [SW_ADVICE_UNFIXABLE] = "no order, scope or fence is enough",
        [SW_ADVICE_UNDECIDED] = "undecided",
    };
    sw_text_format(out, "  %-15s", titles[layout->apart]);
    if (layout->impossible) {
        sw_text_format(out, "does not apply: %s\n", layout->impossible);
        return;
    }
    bool only_moves = layout->answer == SW_ADVICE_SAFE && layout->moves.count;
    sw_text_put(out, only_moves ? "safe only once its memory is moved" : answers[layout->answer]);
    if (layout->has_scope)
        sw_text_format(out, "; the least scope is %s", scopes[layout->scope]);
    if (layout->apart == SW_APART_HOST)
        sw_text_format(out, " (%s)", layout->layout);
    sw_text_put(out, "\n");
    put_changes(&layout->moves, "                 ", out);
    put_changes(&layout->changes, "                 ", out);
    put_warnings(&layout->warnings, "                 ", out);
    if (layout->caveat)
        sw_text_format(out, "                 Unless the machine has native host atomics: %s\n",
                       layout->caveat);
}

void sw_advice_print(const sw_advice *advice, sw_text *out)
{
    const sw_allowed *allowed = &advice->allowed;
    const char *const notes[] = { allowed->separate, allowed->hang, allowed->undefined, allowed->incomplete };
    sw_text_format(out, "%s, under %s\nLayout assumed: %s.\n", advice->test->name,
                   sw_model_name(advice->model), advice->layout);
    put_summary(advice, out);
    sw_text_put(out, "\n");
    for (size_t i = 0; i < SW_COUNT(notes); i++)
        if (notes[i])
            sw_text_format(out, "  %s\n", notes[i]);
    sw_notes_print(allowed->hazards, "  hazard", out);
    sw_notes_print(allowed->assumptions, "  assumed", out);
    sw_notes_print(advice->vendor_faults, "  warning", out);
    if (!sw_test_has_question(advice->test))
        sw_text_put(out, "  warning: the test asks no question, so only termination was checked\n");
    put_cxx_problem(&advice->own, "", out);
    put_proposals("Fix", &advice->fixes, out);
    put_proposals("Safe weakening", &advice->weakenings, out);
    put_proposals("Alternative", &advice->alternatives, out);
    bool can_move = !sw_test_uses(advice->test, SW_IS_API);
    sw_text_put(out, can_move ? "\nIf the threads were elsewhere:\n" : "");
    for (size_t i = 0; can_move && i < SW_ADVICE_LAYOUTS; i++)
        put_layout(&advice->layouts[i], out);
    if (!advice->complete)
        sw_text_put(
            out,
            "\nThe time allowed (--seconds) or a limit of the model cut the search short. Each proposal is "
            "safe,\nbut there may be others, and cheaper ones.\n");
}

/* The text as a JSON string. It is closed. */
static json_t *text_json(sw_text *text)
{
    json_t *json = text->failed ? NULL : json_string(sw_text_string(text));
    sw_text_close(text);
    return json;
}

static json_t *source_json(const sw_test *test)
{
    sw_text text = { 0 };
    if (!test)
        return json_null();
    sw_test_print(test, &text);
    return text_json(&text);
}

static json_t *code_json(const sw_test *test, sw_lowering via)
{
    sw_text text = { 0 };
    if (!test)
        return json_null();
    sw_code_print(test, via, &text);
    return text_json(&text);
}

/* The array, with `item` appended; NULL if either is. */
static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *changes_json(const sw_changes *changes)
{
    json_t *array = json_array();
    for (size_t i = 0; i < changes->count; i++)
        array = append(array, json_string(changes->lines[i]));
    return array;
}

static json_t *cxx_json(const sw_proposal *proposal)
{
    if (!proposal->test)
        return json_null();
    return json_pack("{sb ss? so so so so}", "safe", !proposal->cxx_problem, "problem", proposal->cxx_problem,
                     "changes", changes_json(&proposal->cxx_changes), "source", source_json(proposal->cxx),
                     "cuda", code_json(proposal->cxx, SW_THROUGH_LIBCU), "hip",
                     code_json(proposal->cxx, SW_THROUGH_HIP));
}

static json_t *proposals_json(const sw_proposals *list)
{
    json_t *array = json_array();
    for (const sw_proposal *item = list->items; item < list->items + list->count; item++)
        array = append(array,
                       json_pack("{si so so so so so s{so so}}", "cost", item->cost, "changes",
                                 changes_json(&item->changes), "source", source_json(item->test),
                                 "primitives", code_json(item->test, SW_THROUGH_PRIMITIVES), "cxx",
                                 cxx_json(item), "warnings", changes_json(&item->warnings), "calls", "cuda",
                                 changes_json(&item->cuda_calls), "hip", changes_json(&item->hip_calls)));
    return array;
}

static json_t *layout_json(const sw_layout_advice *layout)
{
    const char *relation = sw_apart_name(layout->apart);
    if (layout->impossible)
        return json_pack("{ss ss ss}", "relation", relation, "answer", "impossible", "reason",
                         layout->impossible);
    return json_pack(
        "{ss ss ss ss? so so so ss? so}", "relation", relation, "answer", answer_names[layout->answer],
        "layout", layout->layout, "scope", layout->has_scope ? sw_test_scope_name(layout->scope) : NULL,
        "moves", changes_json(&layout->moves), "changes", changes_json(&layout->changes), "source",
        source_json(layout->test), "caveat", layout->caveat, "warnings", changes_json(&layout->warnings));
}

json_t *sw_advice_json(const sw_advice *advice)
{
    sw_text summary = { 0 };
    put_summary(advice, &summary);
    json_t *layouts = json_array();
    for (size_t i = 0; i < SW_ADVICE_LAYOUTS; i++)
        layouts = append(layouts, layout_json(&advice->layouts[i]));
    return json_pack(
        "{si ss ss ss ss so ss? ss? sb so so so so so so so so}", "schema", 1, "name", advice->test->name,
        "model", sw_model_name(advice->model), "layout", advice->layout, "answer",
        answer_names[advice->answer], "summary", text_json(&summary), "separate", advice->allowed.separate,
        "hang", advice->allowed.hang, "complete", advice->complete, "cxx", cxx_json(&advice->own), "fixes",
        proposals_json(&advice->fixes), "weakenings", proposals_json(&advice->weakenings), "alternatives",
        proposals_json(&advice->alternatives), "layouts", layouts, "hazards",
        sw_notes_json(advice->allowed.hazards), "assumptions", sw_notes_json(advice->allowed.assumptions),
        "warnings", sw_notes_json(advice->vendor_faults));
}
