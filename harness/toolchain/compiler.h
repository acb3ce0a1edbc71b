#ifndef SW_COMPILER_H
#define SW_COMPILER_H

#include "base/hash.h"
#include "base/text.h"
#include "codegen/device_info.h"

enum { SW_COMPILER_FLAGS = 4 };

/* A run-time compiler for one target: NVRTC, hipRTC, or the system's cc. It needs no device. */
typedef struct {
    sw_backend backend;
    char arch[64];
    bool to_ptx;        /* stop at PTX, for the driver to finish */
    char version[160];  /* "NVRTC 13.0" */
    unsigned release;   /* as a number, where the options depend on it */
    char headers[1024]; /* a folder that sources may include from, or empty */
    sw_hash headers_stamp;
    bool with_ptx;                     /* NVRTC's image is the PTX, a NUL, and then the machine code */
    char flags[SW_COMPILER_FLAGS][48]; /* further options for hipRTC, up to the first empty one */
    /* If set, compile in this worker process, started when first needed: NVRTC lets only a few threads of one
     * process work at a time, and can loop for ever. One thread a worker. */
    struct sw_worker_client *apart;
} sw_compiler;

/* SW_ERR_UNSUPPORTED, with the cause, if the compiler is not installed. There is nothing to close. */
sw_status sw_compiler_open(sw_compiler *compiler, sw_backend backend, const char *arch, bool to_ptx,
                           sw_diag *diag);

/* Let sources include libcu++, from $SCOPEWISE_CCCL or else the CUDA Toolkit. SW_ERR_UNSUPPORTED if it is not
 * there. */
sw_status sw_compiler_use_libcu(sw_compiler *compiler, sw_diag *diag);

/* Put the loadable image of `source` in the empty `image`, from the disk cache if it is there. The source may
 * include <scopewise/...> and the files of kernel folders, by their path below harness/. Threads may call it
 * at once. A source that does not compile gives SW_ERR_SYSTEM and the start of the compiler's log. */
sw_status sw_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);

/* The worker's half of `apart`. */
sw_status sw_compile_request(const sw_text *request, sw_text *image, sw_diag *diag);

#endif
