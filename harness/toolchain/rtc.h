#ifndef SW_RTC_H
#define SW_RTC_H

/* Run-time compilers. hipRTC copies NVRTC's interface, so one set of calls drives both. */

#include "toolchain/compiler.h"

typedef struct {
    int (*size)(void *program, size_t *out);
    int (*bytes)(void *program, char *out);
} sw_rtc_output;

/* The library's functions, which return 0 for success. */
typedef struct {
    int (*version)(int *major, int *minor);
    const char *(*error)(int result);
    int (*create)(void **program, const char *source, const char *name, int headers, const void *,
                  const void *);
    int (*compile)(void *program, int count, const char *const *options);
    int (*destroy)(void **program);
    sw_rtc_output log, ptx, code;
    int (*target_count)(int *out), (*targets)(int *out); /* NVRTC's only */
} sw_rtc_api;

/* Load the library that the toolkit names, or if it names none yet, the one that is found. */
sw_status sw_rtc_load(sw_toolkit *toolkit, sw_diag *diag);

/* Load it, and fill in the rest of the toolkit. */
sw_status sw_rtc_open(sw_toolkit *toolkit, sw_diag *diag);
sw_status sw_rtc_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);

/* Each is built only if its vendor's headers are found. */
sw_status sw_nvrtc_load(sw_toolkit *toolkit, sw_rtc_api *api, sw_diag *diag);
sw_status sw_hiprtc_load(sw_toolkit *toolkit, sw_rtc_api *api, sw_diag *diag);

/* The failure for a back end whose vendor's headers were not. */
sw_status sw_backend_not_built(sw_backend backend, sw_diag *diag);

#endif
