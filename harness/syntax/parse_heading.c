/* The first line of a test, and its description. */

#include "syntax/parser.h"

#include "base/encoding.h"

#include <string.h>

static sw_word trimmed(const char *from, const char *to)
{
    while (from < to && strchr(" \t\n", *from))
        from++;
    while (to > from && strchr(" \t\n", to[-1]))
        to--;
    return (sw_word){ from, (int)(to - from) };
}

static const char *line_end(const char *at)
{
    return at + strcspn(at, "\n");
}

/* herd places threads in a line of its own after the code, so its row of threads has no '@'. */
static sw_status refuse_scope_tree(sw_scanner *scan)
{
    for (const char *at = strchr(scan->text, '@') ? "" : scan->text; *at; at += strcspn(at, "\n")) {
        at += strspn(at, " \t\n");
        if (strncmp(at, "ScopeTree", 9) == 0 || strncmp(at, "scopes:", 7) == 0)
            return sw_scan_fail(
                scan, at,
                "this is a scope tree, from herd's dialect; scopewise places each thread at the head of "
                "its column, as in P0@cta 0,gpu 0");
    }
    return SW_OK;
}

static sw_status parse_dialect(sw_scanner *scan)
{
    static const char *const others[] = { "AArch64", "ARM",    "ASL",  "BPF",    "C",   "GPU_PTX",
                                          "JAVA",    "LISA",   "MIPS", "OpenCL", "PPC", "RISCV",
                                          "SPIRV",   "Vulkan", "X86",  "X86_64" };
    sw_word word = sw_scan_peek(scan);
    if (sw_scan_keyword(scan, "PTX"))
        return refuse_scope_tree(scan);
    if (!*scan->at)
        return sw_scan_fail(scan, scan->text, "the file is empty; a test starts with 'PTX' and its name");
    for (size_t i = 0; i < SW_COUNT(others); i++)
        if (sw_word_is_keyword(word, others[i]))
            return sw_scan_fail(
                scan, word.text,
                "this test is written for %s, another architecture or dialect; scopewise reads "
                "PTX litmus tests, whose first line is 'PTX' and a name",
                others[i]);
    if (*scan->at == '.' || *scan->at == '$')
        return sw_scan_fail(
            scan, scan->at,
            "this looks like a .test file of NVlabs/mixedproxy, another dialect, or a whole PTX module; "
            "scopewise reads PTX litmus tests, whose first line is 'PTX' and a name");
    return sw_scan_expected(scan, "a litmus test, which starts with 'PTX' and its name");
}

/* A name may hold anything, so only a plain comment or declaration that ends the line cuts it short. */
static const char *name_end(const char *from)
{
    sw_word line = trimmed(from, line_end(from));
    const char *end = line.text + line.length;
    for (const char *at = line.text + 1; at < end; at++) {
        if (at[-1] != ' ' && at[-1] != '\t')
            continue;
        if (strncmp(at, "// ", 3) == 0 || (strncmp(at, "(* ", 3) == 0 && strncmp(end - 2, "*)", 2) == 0))
            return at;
    }
    return end;
}

/* Where the quoted text that starts at `from` closes, or NULL. Quotes inside need no escape: the closing one
 * ends its line, or else comes before a comment or the declarations. */
static const char *closing_quote(const char *from)
{
    for (const char *end; *from; from = end + (*end != '\0')) {
        end = line_end(from);
        sw_word line = trimmed(from, end);
        if (line.length && line.text[line.length - 1] == '"')
            return line.text + line.length - 1;
        for (const char *at = from; at < end; at++) {
            const char *next = *at == '"' ? at + 1 + strspn(at + 1, " \t") : "";
            if (*next == '{' || *next == '#' || (*next && strchr("(/", *next) && next[1] == '*') ||
                strncmp(next, "//", 2) == 0)
                return at;
        }
    }
    return NULL;
}

/* Word processors curl quotes, and in a file that is not Unicode decoding has replaced them. */
static size_t curly_quote_length(const char *at)
{
    static const char *const quotes[] = { "\u201c", "\u201d", "\u201e", "\u2018",
                                          "\u2019", "\u00ab", "\u00bb", SW_REPLACEMENT };
    for (size_t i = 0; i < SW_COUNT(quotes); i++)
        if (strncmp(at, quotes[i], strlen(quotes[i])) == 0)
            return strlen(quotes[i]);
    return 0;
}

/* Take a line that is in such quotes. The scanner has passed over a replaced one as a blank. */
static bool take_curly_line(sw_scanner *scan, sw_text *out)
{
    const char *start = scan->at + curly_quote_length(scan->at), *end = line_end(start);
    if (start == scan->at && !(start - scan->last_end >= 3 && curly_quote_length(start - 3) == 3))
        return false;
    sw_word line = trimmed(start, end);
    for (size_t length = 1; length <= 3 && length <= (size_t)line.length; length++) {
        const char *quote = line.text + line.length - length;
        if (*quote == '"' || curly_quote_length(quote) == length) {
            sw_text_format(out, "%.*s\n", (int)(quote - start), start);
            sw_scan_move(scan, end);
            return true;
        }
    }
    return false;
}

static bool at_thread_row(const sw_scanner *scan)
{
    sw_scanner ahead = *scan;
    int thread;
    return sw_scan_thread(&ahead, "@", &thread);
}

/* Other lines before the declarations, such as the Cycle= of herdtools, are passed over as Dartagnan does. */
static sw_status gather_description(sw_scanner *scan, sw_text *out)
{
    enum { MOST_OTHER_LINES = 100 };
    const char *first_other = NULL;
    for (int others = 0; *scan->at && *scan->at != '{' && !at_thread_row(scan);) {
        const char *start = scan->at, *end = *start == '"' ? closing_quote(start + 1) : NULL;
        if (strncmp(start, "(*", 2) == 0 || strncmp(start, "/*", 2) == 0)
            return sw_scan_expected(scan, "'{'");
        if (!end && ++others > MOST_OTHER_LINES)
            return sw_scan_too_many(scan, start, MOST_OTHER_LINES, "lines outside quotes before the '{'");
        if (*start != '"' && take_curly_line(scan, out))
            continue;
        if (*start != '"') {
            first_other = first_other ? first_other : start;
            sw_scan_move(scan, start + strcspn(start, "{\n"));
            continue;
        }
        if (!end) /* other text follows the description on its line */
            end = memrchr(start + 1, '"', (size_t)(line_end(start) - start - 1));
        if (!end)
            return sw_scan_fail(scan, start, "this description has no closing '\"'");
        sw_text_append(out, start + 1, (size_t)(end - start - 1));
        sw_text_put(out, "\n");
        if (out->size > SW_MAX_DESCRIPTION)
            return sw_scan_too_many(scan, start, SW_MAX_DESCRIPTION, "bytes in the description");
        sw_scan_move(scan, end + 1);
    }
    if (out->size > SW_MAX_DESCRIPTION)
        return sw_scan_too_many(scan, scan->at, SW_MAX_DESCRIPTION, "bytes in the description");
    if (first_other && *scan->at != '{')
        return sw_scan_fail(scan, first_other, "expected '{' and the initial values, such as { x=0; }");
    return sw_text_status(out, scan->diag);
}

static sw_status parse_description(sw_parser *parser)
{
    sw_text text = { 0 };
    sw_status status = gather_description(&parser->scan, &text);
    sw_word whole = trimmed(sw_text_string(&text), sw_text_string(&text) + text.size);
    parser->ir.test.description = sw_arena_string(parser->ir.arena, whole.text, (size_t)whole.length);
    sw_text_close(&text);
    return status == SW_OK && !parser->ir.test.description ? sw_fail_nomem(parser->scan.diag) : status;
}

sw_status sw_parse_heading(sw_parser *parser)
{
    sw_scanner *scan = &parser->scan;
    SW_TRY(parse_dialect(scan));
    const char *start = scan->last_end, *end = name_end(start);
    const char *brace = memchr(start, '{', (size_t)(end - start));
    if (brace && !strchr(end, '{'))
        end = brace; /* the declarations start on this line */
    sw_word name = trimmed(start, end);
    if (name.length == 0)
        return sw_scan_fail(scan, start, "expected the test's name after 'PTX'");
    if (name.length > SW_MAX_TEST_NAME)
        return sw_scan_too_many(scan, name.text, SW_MAX_TEST_NAME, "bytes in the test's name");
    parser->ir.test.name = sw_arena_string(parser->ir.arena, name.text, (size_t)name.length);
    if (!parser->ir.test.name)
        return sw_fail_nomem(scan->diag);
    sw_scan_move(scan, end);
    return parse_description(parser);
}
