#ifndef SW_TOOLKIT_H
#define SW_TOOLKIT_H

#include "base/hash.h"
#include "base/text.h"
#include "codegen/layout.h"
#include "toolchain/locate.h"

/* A back end's compiler, with its version, headers and disassembler. It needs no device. Plain data: there is
 * nothing to close, and it crosses a process boundary as bytes. */
typedef struct {
    sw_backend backend;
    sw_toolkit_place place;        /* of the run-time compiler, NVRTC or hipRTC; */
    char program[SW_PATH_BYTES];   /* or else cc, nvcc or clang */
    char version[160];             /* "NVRTC 13.0.88" */
    unsigned release;              /* 1300; 0 if it is not known */
    unsigned oldest_sm, newest_sm; /* of its targets; likewise */
    bool has_ptx;
    char headers[SW_PATH_BYTES];                          /* libcu++'s folder, or empty */
    char disassembler[SW_PATH_BYTES];                     /* or empty */
    unsigned libcu_release;                               /* of those headers, as 301; 0 if it is not known */
    char filter[SW_PATH_BYTES], assembler[SW_PATH_BYTES]; /* see filter.h; or empty */
    sw_hash stamp; /* of its files: one that was patched is as new as a new release */
} sw_toolkit;

/* These five give SW_ERR_UNSUPPORTED, with the cause, if what they look for is not installed. If it is the
 * folder of sw_toolkit_choose that lacks it, they give SW_ERR_INPUT and name the folder. One thread at a
 * time. */

/* The compiler that `run` uses: NVRTC, hipRTC, or the system's cc. */
sw_status sw_toolkit_open(sw_toolkit *toolkit, sw_backend backend, sw_diag *diag);

/* An nvcc or a clang: that one, or with NULL the first that is found. */
sw_status sw_toolkit_open_program(sw_toolkit *toolkit, sw_backend backend, const char *program,
                                  sw_diag *diag);

/* The compiler's own, unless $SCOPEWISE_CCCL names others. */
sw_status sw_toolkit_find_libcu(sw_toolkit *toolkit, sw_diag *diag);

/* The compiler's own if it has one, and otherwise any. */
sw_status sw_toolkit_find_disassembler(sw_toolkit *toolkit, sw_diag *diag);

/* ptxas, likewise. */
sw_status sw_toolkit_find_assembler(sw_toolkit *toolkit, sw_diag *diag);

/* SW_ERR_SYSTEM, with the remedy, if the compiler is too old or too new for the architecture. */
sw_status sw_toolkit_check_arch(const sw_toolkit *toolkit, const char *arch, sw_diag *diag);

/* SW_ERR_UNSUPPORTED, with the reason, if it cannot express an access of that many bytes, or a test.
 */
sw_status sw_toolkit_check_width(const sw_toolkit *toolkit, unsigned bytes, sw_diag *diag);
sw_status sw_toolkit_check_layout(const sw_toolkit *toolkit, const sw_layout *layout, sw_diag *diag);

#endif
