#include "reports/results/outline.h"

#include "reports/results/files.h"
#include "reports/results/limits.h"

#include <errno.h>
#include <string.h>

enum { CHUNK = 1 << 16 };

typedef struct {
    sw_limit_scanner scanner;
    sw_spool *spool;
    sw_text rest, *spans;
    sw_span entry; /* in hand */
    bool has_begun;
} outline_maker;

static sw_status check_start(outline_maker *c, const char *bytes, size_t size, sw_diag *diag)
{
    for (size_t i = 0; i < size && !c->has_begun; i++) {
        c->has_begun = bytes[i] == '{';
        if (!c->has_begun && !strchr(" \t\r\n", bytes[i]))
            return sw_fail(diag, SW_ERR_INPUT, "not a results file: %s",
                           bytes[i] == 0x1f ? "it is compressed; unpack it first"
                                            : "it does not start with '{'");
    }
    return SW_OK;
}

static void end_entry(outline_maker *c)
{
    c->entry.size = sw_spool_size(c->spool) - c->entry.offset;
    sw_text_append(c->spans, &c->entry, sizeof c->entry);
    sw_text_put(&c->rest, "null");
    static const char newlines[] = "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n";
    for (size_t left = c->scanner.newlines + 1 - c->entry.line, some; left; left -= some) {
        some = left < sizeof newlines - 1 ? left : sizeof newlines - 1;
        sw_text_append(&c->rest, newlines, some);
    }
}

static sw_status cut(outline_maker *c, const char *bytes, size_t size, sw_diag *diag)
{
    SW_TRY(check_start(c, bytes, size, diag));
    for (size_t taken; size; bytes += taken, size -= taken) {
        bool was_in_entry = c->scanner.in_entry;
        SW_TRY(sw_limits_take(&c->scanner, bytes, size, &taken, diag));
        if (was_in_entry)
            sw_spool_append(c->spool, bytes, taken);
        else
            sw_text_append(&c->rest, bytes, taken - c->scanner.in_entry);
        if (was_in_entry && !c->scanner.in_entry)
            end_entry(c);
        if (!was_in_entry && c->scanner.in_entry) {
            c->entry = (sw_span){ sw_spool_size(c->spool), 0, (unsigned)c->scanner.newlines + 1 };
            sw_spool_append(c->spool, "{", 1);
        }
    }
    return sw_spool_status(c->spool, diag);
}

/* UTF-16 and UTF-32 are rare, and are decoded whole. `start` is what has been read already. */
static sw_status cut_wide(outline_maker *c, FILE *stream, char start[static CHUNK], size_t size,
                          sw_diag *diag)
{
    sw_text bytes = { 0 }, text = { 0 };
    for (; size && bytes.size <= SW_RESULTS_MAX_BYTES && !bytes.failed; size = fread(start, 1, CHUNK, stream))
        sw_text_append(&bytes, start, size);
    sw_status status =
        bytes.size > SW_RESULTS_MAX_BYTES
            ? sw_fail(diag, SW_ERR_LIMIT, "larger than the limit of %d MiB", SW_RESULTS_MAX_BYTES >> 20)
            : sw_text_status(&bytes, diag);
    if (status == SW_OK)
        status = sw_text_from_file(&bytes, &text, diag);
    sw_text_close(&bytes);
    if (status == SW_OK)
        status = cut(c, text.data, text.size, diag);
    sw_text_close(&text);
    return status;
}

static sw_status cut_stream(outline_maker *c, FILE *stream, sw_diag *diag)
{
    char chunk[CHUNK];
    size_t got = fread(chunk, 1, CHUNK, stream),
           mark = got >= 3 && memcmp(chunk, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool is_wide = got >= 4 && memchr(chunk, '\0', 4) && *chunk != 0x1f;
    if (is_wide)
        SW_TRY(cut_wide(c, stream, chunk, got, diag));
    for (; got && !is_wide; got = fread(chunk, 1, CHUNK, stream), mark = 0)
        SW_TRY(cut(c, chunk + mark, got - mark, diag));
    if (ferror(stream))
        return sw_fail(diag, SW_ERR_INPUT, "cannot read: %s", strerror(errno));
    if (!c->has_begun)
        return sw_fail(diag, SW_ERR_INPUT, "not a results file: it is empty");
    if (!c->scanner.depth)
        return SW_OK;
    sw_diag_set(diag, "the file is cut short, or a quote or bracket is not closed");
    diag->line = (unsigned)c->scanner.newlines + 1;
    return SW_ERR_INPUT;
}

sw_status sw_outline_read(FILE *stream, sw_spool *spool, sw_outline *out, sw_diag *diag)
{
    outline_maker c = { .spool = spool, .spans = &out->spans };
    sw_status status = cut_stream(&c, stream, diag);
    if (status == SW_OK)
        status = c.rest.failed || out->spans.failed ? sw_fail_nomem(diag)
                                                    : sw_text_from_file(&c.rest, &out->rest, diag);
    sw_text_close(&c.rest);
    return status;
}

void sw_outline_close(sw_outline *outline)
{
    sw_text_close(&outline->rest);
    sw_text_close(&outline->spans);
}
