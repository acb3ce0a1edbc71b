#ifndef SW_AUDIT_TOOLS_H
#define SW_AUDIT_TOOLS_H

/* The compiler under audit, and the disassembler that reads what it makes. */

#include "audit/rules.h"
#include "codegen/lowering.h"
#include "toolchain/compiler.h"

typedef struct {
    sw_backend backend;
    const char *arch;
    unsigned isas; /* those to audit, of the architecture's */
    sw_lowering via;
    const char *compiler; /* a program, or NULL for the run-time compiler */
    unsigned wave;        /* 32 or 64; 0 for the target's own */
    bool no_workarounds;
} sw_audit_target;

typedef struct {
    sw_audit_target target;
    sw_compiler library;
    char program[1024]; /* the compiler; empty if `library` is used */
    char disassembler[1024];
    char version[160];
} sw_tools;

/* SW_ERR_UNSUPPORTED, with the cause, if a tool is not installed. There is nothing to close. */
sw_status sw_tools_open(const sw_audit_target *target, sw_tools *out, sw_diag *diag);

/* Compile for one of the target's instruction sets, and put the code as text in the empty `listing`. On
 * NVIDIA one compilation gives both levels, so `ptx` gets the PTX. Threads may call it at once, each with its
 * own link. */
sw_status sw_tools_compile(const sw_tools *tools, struct sw_worker_client *worker, sw_isa isa,
                           const char *source, sw_text *ptx, sw_text *listing, sw_diag *diag);

#endif
