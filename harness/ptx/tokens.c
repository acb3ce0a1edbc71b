/* PTX ISA 4.1 to 4.5: comments, identifiers and constants. */
#include "ptx/reader.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

static void stop(sw_ptx_reader *reader, sw_status status)
{
    reader->status = status;
    reader->at = reader->end;
    reader->token = (sw_ptx_token){ SW_PTX_AT_END, reader->end, 0, reader->line };
}

void sw_ptx_fail(sw_ptx_reader *reader, const char *format, ...)
{
    if (reader->status != SW_OK)
        return;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sw_diag_set(reader->diag, "%s", message);
    sw_diag_locate(reader->diag, reader->file, reader->text, (size_t)(reader->end - reader->text),
                   (size_t)(reader->token.text - reader->text));
    stop(reader, SW_ERR_INPUT);
}

void *sw_ptx_checked(sw_ptx_reader *reader, void *allocated)
{
    if (!allocated && reader->status == SW_OK)
        stop(reader, sw_fail_nomem(reader->diag));
    return allocated;
}

const char *sw_ptx_keep(sw_ptx_reader *reader, sw_ptx_token token)
{
    const char *copy = sw_ptx_checked(reader, sw_arena_string(reader->arena, token.text, token.length));
    return copy ? copy : "";
}

void *sw_ptx_keep_array(sw_ptx_reader *reader, const sw_text *array)
{
    return sw_ptx_checked(
        reader, array->failed ? NULL : sw_arena_copy(reader->arena, sw_text_string(array), array->size, 1));
}

static char peek(const sw_ptx_reader *reader, size_t ahead)
{
    return (char)((size_t)(reader->end - reader->at) > ahead ? reader->at[ahead] : 0);
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

static void skip_past(sw_ptx_reader *reader, const char *mark)
{
    size_t length = strlen(mark);
    const char *found = memmem(reader->at, (size_t)(reader->end - reader->at), mark, length);
    for (const char *until = found ? found + length : reader->end; reader->at < until; reader->at++)
        reader->line += *reader->at == '\n';
}

static void skip_space(sw_ptx_reader *reader)
{
    while (reader->at < reader->end) {
        char c = *reader->at;
        if (c == '/' && peek(reader, 1) == '/') {
            skip_past(reader, "\n");
        } else if (c == '/' && peek(reader, 1) == '*') {
            reader->at += 2;
            skip_past(reader, "*/");
        } else if (isspace((unsigned char)c) || !c) { /* NVRTC's output ends in a NUL */
            reader->line += *reader->at++ == '\n';
        } else {
            break;
        }
    }
}

static void scan_name(sw_ptx_reader *reader, bool with_dots)
{
    for (reader->at++;;) {
        if (peek(reader, 0) == ':' && peek(reader, 1) == ':')
            reader->at += 2;
        else if (is_in_name(peek(reader, 0)) || (with_dots && peek(reader, 0) == '.'))
            reader->at++;
        else
            break;
    }
}

static void scan_number(sw_ptx_reader *reader)
{
    bool is_decimal = !isalpha((unsigned char)peek(reader, 1)) || *reader->at != '0';
    for (char c; is_in_name(c = peek(reader, 0)) || c == '.'; reader->at++)
        if (is_decimal && (c | ' ') == 'e' && (peek(reader, 1) == '-' || peek(reader, 1) == '+'))
            reader->at++;
}

static void scan_string(sw_ptx_reader *reader)
{
    for (reader->at++; peek(reader, 0) && *reader->at != '"' && *reader->at != '\n';)
        reader->at += *reader->at == '\\' && peek(reader, 1) ? 2 : 1;
    reader->at += peek(reader, 0) == '"';
}

static sw_ptx_token_kind scan(sw_ptx_reader *reader)
{
    char c = peek(reader, 0), next = peek(reader, 1);
    if (!c)
        return SW_PTX_AT_END;
    if (isdigit((unsigned char)c)) {
        scan_number(reader);
        return SW_PTX_AT_NUMBER;
    }
    if (c == '"') {
        scan_string(reader);
        return SW_PTX_AT_STRING;
    }
    if (is_in_name(c) || ((c == '%' || c == '.') && is_in_name(next))) {
        scan_name(reader, c != '.');
        return c == '.' ? SW_PTX_AT_DIRECTIVE : SW_PTX_AT_WORD;
    }
    reader->at += (c == '<' || c == '>') && next == c ? 2 : 1;
    return SW_PTX_AT_MARK;
}

sw_ptx_token sw_ptx_next(sw_ptx_reader *reader)
{
    sw_ptx_token last = reader->token;
    reader->previous_end = reader->at;
    skip_space(reader);
    const char *start = reader->at;
    sw_ptx_token_kind kind = scan(reader);
    reader->token = (sw_ptx_token){ kind, start, (uint32_t)(reader->at - start), reader->line };
    return last;
}

bool sw_ptx_sees(const sw_ptx_reader *reader, const char *text)
{
    const sw_ptx_token *token = &reader->token;
    return token->length && *token->text == *text && strncmp(token->text, text, token->length) == 0 &&
           !text[token->length];
}

bool sw_ptx_accept(sw_ptx_reader *reader, const char *text)
{
    if (!sw_ptx_sees(reader, text))
        return false;
    sw_ptx_next(reader);
    return true;
}

void sw_ptx_expect(sw_ptx_reader *reader, const char *text)
{
    if (!sw_ptx_accept(reader, text))
        sw_ptx_fail(reader, "expected '%s'", text);
}

sw_ptx_token sw_ptx_expect_word(sw_ptx_reader *reader)
{
    if (reader->token.kind != SW_PTX_AT_WORD)
        sw_ptx_fail(reader, "expected a name");
    return sw_ptx_next(reader);
}

bool sw_ptx_before(sw_ptx_reader *reader, const char *close)
{
    if (reader->token.kind == SW_PTX_AT_END)
        sw_ptx_fail(reader, "expected '%s' before the end of the file", close);
    return reader->status == SW_OK && !sw_ptx_accept(reader, close);
}

bool sw_ptx_nest(sw_ptx_reader *reader)
{
    if (++reader->nesting > SW_PTX_MOST_NESTING)
        sw_ptx_fail(reader, "this is nested more deeply than the limit of %d", SW_PTX_MOST_NESTING);
    return reader->status == SW_OK;
}
