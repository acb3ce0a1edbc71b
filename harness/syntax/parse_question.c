/* What follows the program: `locations`, `filter` and the question, in any order. */

#include "syntax/parser.h"

typedef struct {
    sw_parser *parser;
    sw_scanner *scan;
    int depth;
} question_parser;

static sw_status add_column(question_parser *in, int thread, int index, unsigned element, const char *where,
                            int *out)
{
    *out = sw_builder_column(&in->parser->ir, thread, index, element);
    return sw_parser_status(in->parser, where);
}

static sw_status add_node(question_parser *in, sw_prop node, const sw_prop **out)
{
    *out = sw_builder_prop(&in->parser->ir, node);
    return sw_parser_status(in->parser, in->scan->last_end);
}

static sw_status parse_register_column(question_parser *in, int thread, const char *where, int *out)
{
    if (thread >= in->parser->ir.test.thread_count)
        return sw_scan_fail(in->scan, where, "there is no thread P%d", thread);
    sw_word name;
    sw_scan_symbol(in->scan, "%");
    SW_TRY(sw_scan_name(in->scan, "a register", &name));
    int index = sw_parser_find_register(in->parser, thread, name);
    if (index != SW_NONE)
        return add_column(in, thread, index, 0, where, out);
    sw_guess guess = { .word = name };
    for (int i = 0; i < in->parser->ir.threads[thread].register_count; i++)
        sw_guess_consider(&guess, in->parser->ir.threads[thread].registers[i].name);
    return sw_scan_fail(in->scan, name.text, "P%d has no register '%.*s'%s", thread, SW_WORD(name),
                        guess.hint);
}

static sw_status parse_column(question_parser *in, int *out)
{
    const sw_test *test = &in->parser->ir.test;
    const char *where = in->scan->at;
    int index;
    if (sw_scan_thread(in->scan, ":", &index))
        return parse_register_column(in, index, where, out);
    bool bracketed = sw_scan_symbol(in->scan, "[");
    sw_word name;
    SW_TRY(sw_scan_name(in->scan, "a register such as P0:r0, a location or a number", &name));
    SW_TRY(sw_parser_known_location(in->parser, name, &index));
    if (sw_test_verify_shown(test, index, in->scan->diag) != SW_OK) {
        sw_scan_locate(in->scan, name.text);
        return SW_ERR_INPUT;
    }
    sw_value element = 0;
    if (sw_scan_symbol(in->scan, "[")) {
        const char *element_where = in->scan->at;
        SW_TRY(sw_scan_number(in->scan, "an element's number", &element));
        if (element < 0 || element >= test->locations[index].length)
            return sw_scan_fail(in->scan, element_where, "%.*s has no such element: it %s", SW_WORD(name),
                                test->locations[index].length ? "is shorter" : "is not an array");
        SW_TRY(sw_scan_require(in->scan, "]", "']'"));
    }
    SW_TRY(add_column(in, SW_NONE, index, (unsigned)element, where, out));
    return bracketed ? sw_scan_require(in->scan, "]", "']'") : SW_OK;
}

static sw_status parse_term(question_parser *in, sw_term *out)
{
    sw_scanner ahead = *in->scan;
    int thread;
    double real;
    *out = (sw_term){ SW_NONE, 0 };
    if (sw_scan_real(in->scan, &real)) /* see encode_float */
        return SW_OK;
    if (sw_scan_at_number(in->scan) && !sw_scan_thread(&ahead, ":", &thread))
        return sw_scan_number(in->scan, "a number", &out->constant);
    return parse_column(in, &out->column);
}

/* A 32-bit word equals 0xffffffff exactly if it equals -1. */
static void match_width(const question_parser *in, sw_term *constant, sw_term other)
{
    if (constant->column != SW_NONE || other.column == SW_NONE)
        return;
    const sw_column *column = &in->parser->ir.columns[other.column];
    unsigned width = column->thread == SW_NONE
                         ? in->parser->ir.locations[column->index].width
                         : in->parser->ir.threads[column->thread].registers[column->index].width;
    if (sw_value_fits(constant->constant, width))
        constant->constant = sw_value_wrap(constant->constant, width);
}

static sw_status encode_float(const question_parser *in, const char *where, sw_term *constant, sw_term other)
{
    sw_scanner ahead = *in->scan;
    double real;
    sw_scan_move(&ahead, where);
    if (!sw_scan_real(&ahead, &real))
        return SW_OK;
    if (other.column == SW_NONE)
        return sw_scan_fail(in->scan, where, "a float is compared with a register or a location");
    const sw_column *column = &in->parser->ir.columns[other.column];
    return sw_parser_encode(in->parser, column->thread, column->index, where, &constant->constant);
}

static sw_status parse_comparison(question_parser *in, const sw_prop **out)
{
    static const struct {
        const char *symbol;
        sw_compare compare;
    } symbols[] = { { "==", SW_CMP_EQ }, { "=", SW_CMP_EQ },  { "!=", SW_CMP_NE }, { "<>", SW_CMP_NE },
                    { "<=", SW_CMP_LE }, { ">=", SW_CMP_GE }, { "<", SW_CMP_LT },  { ">", SW_CMP_GT } };
    sw_prop node = { .kind = SW_PROP_COMPARE };
    const char *left = in->scan->at;
    SW_TRY(parse_term(in, &node.a));
    for (size_t i = 0; node.compare == SW_CMP_ALWAYS && i < SW_COUNT(symbols); i++)
        if (sw_scan_symbol(in->scan, symbols[i].symbol))
            node.compare = symbols[i].compare;
    if (node.compare == SW_CMP_ALWAYS)
        return sw_scan_expected(in->scan, "a comparison: ==, !=, <, <=, > or >=");
    const char *right = in->scan->at;
    SW_TRY(parse_term(in, &node.b));
    SW_TRY(encode_float(in, left, &node.a, node.b));
    SW_TRY(encode_float(in, right, &node.b, node.a));
    if (node.compare == SW_CMP_EQ || node.compare == SW_CMP_NE) {
        match_width(in, &node.a, node.b);
        match_width(in, &node.b, node.a);
    }
    return add_node(in, node, out);
}

static sw_status add_truth(question_parser *in, bool truth, const sw_prop **out)
{
    sw_prop node = { .compare = truth ? SW_CMP_EQ : SW_CMP_NE, .a = { SW_NONE, 0 }, .b = { SW_NONE, 0 } };
    return add_node(in, node, out);
}

/* A location of the same name hides these words. */
static bool scan_unless_location(question_parser *in, const char *keyword)
{
    return sw_word_is_keyword(sw_scan_peek(in->scan), keyword) &&
           sw_parser_find_location(in->parser, sw_scan_peek(in->scan)) == SW_NONE &&
           sw_scan_keyword(in->scan, keyword);
}

static sw_status parse_chain(question_parser *in, sw_prop_kind kind, const sw_prop **out);

static sw_status parse_primary(question_parser *in, const sw_prop **out)
{
    if (scan_unless_location(in, "true"))
        return add_truth(in, true, out);
    if (scan_unless_location(in, "false"))
        return add_truth(in, false, out);
    const char *where = in->scan->at;
    if (!sw_scan_symbol(in->scan, "("))
        return parse_comparison(in, out);
    if (++in->depth > SW_MAX_QUESTION)
        return sw_scan_too_many(in->scan, where, SW_MAX_QUESTION, "nested parentheses");
    SW_TRY(parse_chain(in, SW_PROP_OR, out));
    in->depth--;
    return sw_scan_require(in->scan, ")", "')', '/\\' or '\\/'");
}

static sw_status parse_negation(question_parser *in, const sw_prop **out)
{
    int count = 0;
    while (sw_scan_symbol(in->scan, "~") || sw_scan_symbol(in->scan, "!") || scan_unless_location(in, "not"))
        count++;
    SW_TRY(parse_primary(in, out));
    for (; count > 0; count--)
        SW_TRY(add_node(in, (sw_prop){ .kind = SW_PROP_NOT, .left = *out }, out));
    return SW_OK;
}

static bool scan_connective(sw_scanner *scan, sw_prop_kind kind)
{
    if (kind == SW_PROP_AND)
        return sw_scan_symbol(scan, "/\\") || sw_scan_symbol(scan, "&&") || sw_scan_keyword(scan, "and");
    return sw_scan_symbol(scan, "\\/") || sw_scan_symbol(scan, "||") || sw_scan_keyword(scan, "or");
}

/* A disjunction of conjunctions, or one conjunction. */
static sw_status parse_chain(question_parser *in, sw_prop_kind kind, const sw_prop **out)
{
    *out = NULL;
    do {
        const sw_prop *next;
        SW_TRY(kind == SW_PROP_OR ? parse_chain(in, SW_PROP_AND, &next) : parse_negation(in, &next));
        if (*out)
            SW_TRY(add_node(in, (sw_prop){ .kind = kind, .left = *out, .right = next }, &next));
        *out = next;
    } while (scan_connective(in->scan, kind));
    return SW_OK;
}

static sw_status parse_locations(question_parser *in)
{
    SW_TRY(sw_scan_require(in->scan, "[", "'[' and a list, such as [x; P0:r0]"));
    while (!sw_scan_symbol(in->scan, "]")) {
        int column;
        SW_TRY(parse_column(in, &column));
        in->parser->ir.is_listed[column] = true;
        if (!sw_scan_symbol(in->scan, ";") && !sw_scan_symbol(in->scan, ",") && *in->scan->at != ']')
            return sw_scan_expected(in->scan, "';' or ']'");
    }
    return SW_OK;
}

static sw_status parse_clause(question_parser *in)
{
    sw_scanner *scan = in->scan;
    sw_test *test = &in->parser->ir.test;
    const char *where = scan->at;
    if (sw_scan_keyword(scan, "locations"))
        return parse_locations(in);
    if (sw_scan_keyword(scan, "filter")) {
        test->filter_line = 1;
        for (const char *at = scan->text; at < where; at++)
            test->filter_line += *at == '\n';
        return test->filter ? sw_scan_fail(scan, where, "a test has at most one filter")
                            : parse_chain(in, SW_PROP_OR, &test->filter);
    }
    bool negated = sw_scan_symbol(scan, "~") || sw_scan_keyword(scan, "not");
    if (sw_scan_keyword(scan, "exists"))
        test->quantifier = negated ? SW_NOT_EXISTS : SW_EXISTS;
    else if (!negated && sw_scan_keyword(scan, "forall"))
        test->quantifier = SW_FORALL;
    else
        return sw_scan_expected(scan, test->question ? "the end of the test" : "exists, ~exists or forall");
    return test->question ? sw_scan_fail(scan, where, "a test asks only one question")
                          : parse_chain(in, SW_PROP_OR, &test->question);
}

sw_status sw_parse_question(sw_parser *parser)
{
    question_parser in = { .parser = parser, .scan = &parser->scan };
    while (*in.scan->at) {
        SW_TRY(parse_clause(&in));
        sw_scan_symbol(in.scan, ";");
    }
    if (sw_test_uses(&parser->ir.test, SW_IS_MBARRIER)) /* the question may have named a token */
        SW_TRY(sw_parser_locate(parser, sw_test_verify(&parser->ir.test, &parser->ir.site, in.scan->diag)));
    if (!parser->ir.test.question) {
        bool lists_any = false;
        for (int i = 0; i < parser->ir.test.column_count; i++)
            lists_any |= parser->ir.is_listed[i];
        if (!lists_any)
            return sw_scan_expected(in.scan, "a question: exists, ~exists or forall");
        parser->ir.test.quantifier = SW_FORALL;
        SW_TRY(add_truth(&in, true, &parser->ir.test.question));
    }
    return SW_OK;
}
