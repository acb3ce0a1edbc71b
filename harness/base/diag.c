#include "base/diag.h"

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

void sw_diag_set(sw_diag *diag, const char *format, ...)
{
    sw_diag fresh = { 0 }; /* an argument may point into `diag` */
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *diag = fresh;
}

void sw_diag_file(sw_diag *diag, const char *file)
{
    snprintf(diag->file, sizeof diag->file, "%s", file);
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static unsigned count_characters(const char *text, size_t from, size_t to)
{
    unsigned count = 0;
    for (size_t i = from; i < to; i++)
        count += !continues_character(text[i]);
    return count;
}

void sw_diag_locate(sw_diag *diag, const char *file, const char *text, size_t size, size_t offset)
{
    enum { CONTEXT = 120 };
    sw_diag_file(diag, file);
    if (offset > size)
        offset = size;

    size_t start = 0;
    diag->line = 1;
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n') {
            diag->line++;
            start = i + 1;
        }
    }
    diag->column = count_characters(text, start, offset) + 1;

    if (offset - start > CONTEXT)
        start = offset - CONTEXT;
    while (start < offset && continues_character(text[start]))
        start++;
    size_t end = offset;
    while (end < size && text[end] != '\n' && text[end] != '\r' && end - start < sizeof diag->excerpt - 1)
        end++;
    while (end > offset && end < size && continues_character(text[end]))
        end--;
    for (size_t i = start; i < end; i++)
        diag->excerpt[i - start] = (char)(text[i] == '\t' || text[i] == '\0' ? ' ' : text[i]);
    diag->excerpt[end - start] = '\0';
    diag->caret = count_characters(text, start, offset);
}

void sw_print_plain(const char *text, FILE *stream)
{
    while (*text) { /* in runs, since standard error has no buffer */
        size_t run = 0;
        while (text[run] == '\n' || ((unsigned char)text[run] >= ' ' && text[run] != 0x7f))
            run++;
        fwrite(run ? text : "?", 1, run ? run : 1, stream);
        text += run ? run : 1;
    }
}

void sw_diag_print(const sw_diag *diag, FILE *stream)
{
    sw_print_plain(diag->file[0] ? diag->file : "scopewise", stream);
    if (diag->line)
        fprintf(stream, ":%u", diag->line);
    if (diag->line && diag->column)
        fprintf(stream, ":%u", diag->column);
    fputs(": error: ", stream);
    sw_print_plain(diag->message, stream);
    fputc('\n', stream);
    if (diag->excerpt[0]) {
        sw_print_plain(diag->excerpt, stream);
        fprintf(stream, "\n%*s^\n", (int)diag->caret, "");
    }
}
