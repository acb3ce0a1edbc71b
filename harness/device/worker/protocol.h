#ifndef SW_WORKER_PROTOCOL_H
#define SW_WORKER_PROTOCOL_H

/* What passes between a run and its worker process. Both are the same binary, so records go as bytes. */

#include "device/device.h"
#include "toolchain/locate.h"

typedef enum {
    SW_MESSAGE_OPEN,    /* sw_open_request; the reply carries sw_device_info */
    SW_MESSAGE_PROGRAM, /* sw_compiled_test, its question and its two images; no reply */
    SW_MESSAGE_RUN,     /* sw_trial[], each with an id in place of `program`; the reply carries outcomes */
    SW_MESSAGE_FORGET,  /* no reply */
    SW_MESSAGE_COMPILE, /* sw_compiler, then the source; the reply carries the image */
    SW_MESSAGE_TOOLKIT, /* sw_toolkit; the reply carries it, filled in */
    SW_MESSAGE_STREAMS, /* see device/streams/second_process.c; the reply is empty */
    SW_MESSAGE_DONE,    /* a reply */
    SW_MESSAGE_FAILED,  /* a reply: sw_failure_reply */
} sw_message_kind;

enum { SW_WORKER_FD = 3 }; /* the worker's end */

typedef struct {
    sw_backend backend;
    unsigned index;
    char toolkit[SW_PATH_BYTES]; /* sw_toolkit_chosen() */
} sw_open_request;

typedef struct {
    sw_status status;
    sw_diag diag;
} sw_failure_reply;

/* False if the other end is gone. */
bool sw_message_send(int fd, sw_message_kind kind, const void *bytes, size_t size);

/* Append the next message's contents. False if the other end is gone, or silent for `seconds`. */
bool sw_message_receive(int fd, double seconds, sw_message_kind *kind, sw_text *contents);

#endif
