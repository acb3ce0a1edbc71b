#ifndef SW_TOOLKIT_H
#define SW_TOOLKIT_H

#include "base/hash.h"
#include "base/text.h"
#include "codegen/device_info.h"

/* A back end's compiler, with its version, headers and disassembler. It needs no device. Plain data: there is
 * nothing to close, and it crosses a process boundary as bytes. */
typedef struct {
    sw_backend backend;
    char program[1024]; /* cc, nvcc or clang; empty for the run-time compiler, NVRTC or hipRTC */
    char version[160];  /* "NVRTC 13.0.88" */
    unsigned release;   /* of a run-time compiler: 1300 */
    bool has_ptx;
    char headers[1024]; /* libcu++'s folder, or empty */
    sw_hash headers_stamp;
    char disassembler[1024]; /* or empty */
} sw_toolkit;

/* Each of these gives SW_ERR_UNSUPPORTED, with the cause, if what it looks for is not installed. */

/* The compiler that `run` uses: NVRTC, hipRTC, or the system's cc. */
sw_status sw_toolkit_open(sw_toolkit *toolkit, sw_backend backend, sw_diag *diag);

/* An nvcc or a clang: that one, or with NULL the first that is found. */
sw_status sw_toolkit_open_program(sw_toolkit *toolkit, sw_backend backend, const char *program,
                                  sw_diag *diag);

sw_status sw_toolkit_find_libcu(sw_toolkit *toolkit, sw_diag *diag);
sw_status sw_toolkit_find_disassembler(sw_toolkit *toolkit, sw_diag *diag);

#endif
