#ifndef SW_WIRE_H
#define SW_WIRE_H

/* What passes between a run and its worker process. Both are the same binary, so records go as bytes. */

#include "device/device.h"

typedef enum {
    SW_WIRE_OPEN,    /* sw_wire_open; the reply carries sw_device_info */
    SW_WIRE_PROGRAM, /* sw_compiled_test, its question and its two images; no reply */
    SW_WIRE_RUN, /* sw_trial[], each with its program's id in `program`'s place; the reply carries outcomes */
    SW_WIRE_FORGET,  /* no reply */
    SW_WIRE_COMPILE, /* sw_compiler, then the source; the reply carries the image */
    SW_WIRE_DONE,    /* a reply */
    SW_WIRE_FAILED,  /* a reply: sw_wire_failure */
} sw_wire_kind;

enum { SW_WIRE_FD = 3 }; /* the worker's end */

typedef struct {
    sw_backend backend;
    unsigned index;
} sw_wire_open;

typedef struct {
    sw_status status;
    sw_diag diag;
} sw_wire_failure;

/* False if the other end is gone. */
bool sw_wire_send(int fd, sw_wire_kind kind, const void *bytes, size_t size);

/* Append the next message's contents. False if the other end is gone, or silent for `seconds`. */
bool sw_wire_receive(int fd, double seconds, sw_wire_kind *kind, sw_text *contents);

#endif
