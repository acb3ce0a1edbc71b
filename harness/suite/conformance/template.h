#ifndef SW_SUITE_CONFORMANCE_TEMPLATE_H
#define SW_SUITE_CONFORMANCE_TEMPLATE_H

/* Internal to suite/. A template is a test in assets/, whose names say what may be varied:
 *
 *   flag...   a release store of 1 and an acquire load, which a link replaces. Compare what is loaded with 0
 * or 1 sync...   is placed as a flag is, and keeps its instructions data...   takes a form's type. It starts
 * at 0, and its operands are 1 and 2. In a question, 3 is what both leave tile...   likewise, but it is the
 * source of a copy, and keeps its place and initial value
 *
 * Any other location is placed as data is. */

#include "suite/conformance/link.h"
#include "suite/generator.h"

/* What is NULL stays as it is written. */
typedef struct {
    const sw_distance *distance;
    const sw_test_scope *scope; /* of the template's own instructions; by default the distance's */
    const sw_link *link;
    const sw_instruction *form;
    const char *name;

    /* Called before each instruction of the template, which is `next`. It may append others. */
    void (*pad)(void *context, sw_builder *builder, int thread, const sw_instruction *next);
    void *context;
} sw_variation;

enum { SW_MOST_TEMPLATES = 64 }; /* in a folder */

/* Template `number` of a folder of assets/, or NULL past the last. */
sw_status sw_template_at(const sw_sink *sink, const char *folder, size_t number, const sw_test **out);
sw_status sw_template_named(const sw_sink *sink, const char *folder, const char *name, const sw_test **out);

/* Hand the sink the varied test, whose states show every register. */
sw_status sw_template_vary(sw_generator *generator, const sw_test *template, sw_variation variation);

#endif
