#include "reports/results/split.h"

#include "reports/results/decode.h"

#include <errno.h>
#include <string.h>

typedef enum { BEFORE_DOCUMENT, IN_DOCUMENT, LIST_START, AFTER_COMMA, AFTER_TEST, IN_TEST } place;

typedef struct {
    sw_piece_taker *take;
    void *context;
    sw_piece document, test;
    place at;
    unsigned depth, line, list_line;
    bool in_string, escaped;
    size_t bytes, tests;
} splitter;

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* Whether `text`, which ends in '[', ends in the key "tests" and that bracket. */
static bool opens_tests(const sw_text *text)
{
    static const char key[] = "\"tests\"";
    size_t end = text->size ? text->size - 1 : 0, length = sizeof key - 1;
    while (end && (is_space(text->data[end - 1]) || text->data[end - 1] == ':'))
        end--;
    return end > length && memcmp(text->data + end - length, key, length) == 0 &&
           text->data[end - length - 1] != '\\';
}

/* Read up to and including the bracket that opens the list of tests or closes a test; returns the bytes used.
 */
static size_t scan(splitter *s, sw_piece *piece, const char *text, size_t size)
{
    static const bool special[256] = { ['"'] = true, ['\\'] = true, ['\n'] = true, [','] = true,
                                       ['{'] = true, ['}'] = true,  ['['] = true,  [']'] = true };
    size_t i = s->escaped;
    s->escaped = false;
    while (i < size) {
        char c = text[i++];
        if (!special[(unsigned char)c])
            continue;
        s->line += c == '\n';
        if (c == '"') {
            s->in_string = !s->in_string;
        } else if (s->in_string) {
            i += c == '\\';
        } else if (c == ',') {
            piece->values++;
        } else if (c == '{' || c == '[') {
            piece->values++;
            if (++s->depth > SW_RESULTS_MAX_DEPTH || (s->depth == 2 && c == '['))
                break;
        } else if ((c == '}' || c == ']') && s->depth && --s->depth == 2 && s->at == IN_TEST) {
            break;
        }
    }
    s->escaped = i > size;
    return i - s->escaped;
}

static sw_status check_limits(const splitter *s, const sw_piece *piece, sw_diag *diag)
{
    const char *what = s->at == IN_TEST ? "this test" : "what stands outside \"tests\"";
    if (s->depth > SW_RESULTS_MAX_DEPTH)
        return sw_fail(diag, SW_ERR_LIMIT, "nested deeper than the limit of %d levels", SW_RESULTS_MAX_DEPTH);
    if (piece->bytes > SW_PIECE_MAX_BYTES)
        return sw_fail(diag, SW_ERR_LIMIT, "%s is larger than the limit of %d MiB", what,
                       SW_PIECE_MAX_BYTES >> 20);
    if (piece->values > SW_PIECE_MAX_VALUES)
        return sw_fail(diag, SW_ERR_LIMIT, "%s has more than the limit of %d values", what,
                       SW_PIECE_MAX_VALUES);
    return sw_text_status(&piece->text, diag);
}

static sw_status step_in_piece(splitter *s, const char *text, size_t size, size_t *used, sw_diag *diag)
{
    sw_piece *piece = s->at == IN_TEST ? &s->test : &s->document;
    *used = scan(s, piece, text, size);
    piece->bytes += *used;
    if (s->take || s->at != IN_TEST)
        sw_text_append(&piece->text, text, *used);
    SW_TRY(check_limits(s, piece, diag));
    if (s->depth != 2 || s->in_string)
        return SW_OK;
    if (s->at == IN_TEST) {
        s->at = AFTER_TEST;
        return s->take ? s->take(s->context, piece, true, diag) : SW_OK;
    }
    if (text[*used - 1] == '[' && opens_tests(&piece->text)) {
        s->at = LIST_START;
        s->list_line = s->line;
        piece->gap_offset = piece->text.size;
    }
    return SW_OK;
}

static sw_status start_test(splitter *s, sw_diag *diag)
{
    if (++s->tests > SW_RESULTS_MAX_TESTS)
        return sw_fail(diag, SW_ERR_LIMIT, "more than the limit of %d tests", SW_RESULTS_MAX_TESTS);
    sw_text_clear(&s->test.text);
    s->test = (sw_piece){ .text = s->test.text, .line = s->line };
    s->at = IN_TEST;
    return SW_OK;
}

/* Before the document, or between two tests. */
static sw_status step_between(splitter *s, char c, size_t *used, sw_diag *diag)
{
    *used = 0;
    if (is_space(c)) {
        *used = 1;
        s->line += c == '\n';
        s->document.bytes++;
        return check_limits(s, &s->document, diag);
    }
    if (s->at == BEFORE_DOCUMENT) {
        if (c != '{')
            return sw_fail(diag, SW_ERR_INPUT, "not a results file: %s",
                           c == 0x1f ? "it is compressed; unpack it first" : "it does not start with '{'");
        s->at = IN_DOCUMENT;
        s->document.line = s->line;
    } else if (c == ']' && s->at != AFTER_COMMA) {
        s->at = IN_DOCUMENT;
        s->document.gap_lines += s->line - s->list_line;
    } else if (s->at == AFTER_TEST) {
        if (c != ',')
            return sw_fail(diag, SW_ERR_INPUT, "expected ',' or ']' after a test");
        *used = 1;
        s->at = AFTER_COMMA;
    } else if (c == '{') {
        return start_test(s, diag);
    } else {
        return sw_fail(diag, SW_ERR_INPUT, "expected a test, which is an object");
    }
    return SW_OK;
}

static sw_status split_all(splitter *s, FILE *stream, sw_diag *diag)
{
    sw_decoder decoder = { .stream = stream };
    const char *text;
    for (size_t size; (size = sw_decoder_next(&decoder, &text)) != 0;) {
        s->bytes += size;
        if (s->bytes > SW_RESULTS_MAX_BYTES)
            return sw_fail(diag, SW_ERR_LIMIT, "larger than the limit of %d MiB", SW_RESULTS_MAX_BYTES >> 20);
        for (size_t at = 0, used = 0; at < size; at += used) {
            if (s->at == IN_DOCUMENT || s->at == IN_TEST)
                SW_TRY(step_in_piece(s, text + at, size - at, &used, diag));
            else
                SW_TRY(step_between(s, text[at], &used, diag));
        }
    }
    if (ferror(stream))
        return sw_fail(diag, SW_ERR_INPUT, "cannot read: %s", strerror(errno));
    if (s->at == BEFORE_DOCUMENT)
        return sw_fail(diag, SW_ERR_INPUT, "not a results file: it is empty");
    if (s->depth)
        return sw_fail(diag, SW_ERR_INPUT, "the file is cut short, or a quote or bracket is not closed");
    return s->take ? s->take(s->context, &s->document, false, diag) : SW_OK;
}

sw_status sw_results_split(FILE *stream, sw_piece_taker *take, void *context, sw_diag *diag)
{
    splitter s = { .take = take, .context = context, .line = 1 };
    sw_status status = split_all(&s, stream, diag);
    if (status != SW_OK && !diag->line && !ferror(stream))
        diag->line = s.line;
    sw_text_close(&s.document.text);
    sw_text_close(&s.test.text);
    return status;
}
