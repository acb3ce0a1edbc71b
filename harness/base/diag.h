#ifndef SW_DIAG_H
#define SW_DIAG_H

#include <stddef.h>
#include <stdio.h>

#define SW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SW_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Return early if `call` fails. Only for functions that hold nothing to release. */
#define SW_TRY(call)                 \
    do {                             \
        sw_status sw_tried = (call); \
        if (sw_tried != SW_OK)       \
            return sw_tried;         \
    } while (0)

typedef enum {
    SW_OK,
    SW_ERR_INPUT,       /* the user's file or arguments are wrong */
    SW_ERR_LIMIT,       /* well-formed, but past a stated limit */
    SW_ERR_UNSUPPORTED, /* this machine, device or lowering cannot do it */
    SW_ERR_SYSTEM,      /* a file, process, compiler or device failed */
    SW_ERR_NOMEM,
} sw_status;

/* Why a call failed. It owns its text, so it may outlive everything else. Start it as { 0 }. */
typedef struct {
    char message[1024];
    char file[1024];       /* empty if no file is at fault */
    unsigned line, column; /* from 1, in characters; 0 if unknown */
    char excerpt[200];     /* the source line, or the part of it around the column */
    unsigned caret;        /* characters of `excerpt` before the column */
} sw_diag;

/* Replace the contents of `diag` with a message. */
void sw_diag_set(sw_diag *diag, const char *format, ...) SW_PRINTF(2, 3);

/* Set the message and yield `status`: `return sw_fail(diag, SW_ERR_INPUT, "...")`. A macro, so that static
 * analysis sees which status comes back. */
#define sw_fail(diag, status, ...) (sw_diag_set(diag, __VA_ARGS__), (sw_status)(status))
#define sw_fail_nomem(diag) sw_fail(diag, SW_ERR_NOMEM, "out of memory")

/* Name the file at fault, keeping the message. */
void sw_diag_file(sw_diag *diag, const char *file);

/* Point at byte `offset` of `text`, the contents of `file`, keeping the message. */
void sw_diag_locate(sw_diag *diag, const char *file, const char *text, size_t size, size_t offset);

/* "file:line:column: error: message", then the line and a caret. */
void sw_diag_print(const sw_diag *diag, FILE *stream);

/* Write a user's text so that it cannot drive a terminal or reorder a line. Each control character other than
 * a newline, and each control of direction, becomes '?', and bytes that are not UTF-8 become U+FFFD. */
void sw_print_plain(const char *text, FILE *stream);
void sw_printf_plain(FILE *stream, const char *format, ...) SW_PRINTF(2, 3);

#endif
