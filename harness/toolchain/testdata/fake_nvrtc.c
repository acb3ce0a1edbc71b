/* A stand-in for NVRTC MAJOR.MINOR.PATCH, whose "machine code" is a line that names it and its options. As the real
 * one does, it asks the loader for its builtins by name. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static char output[4096];

int nvrtcVersion(int *major, int *minor) { *major = MAJOR; *minor = MINOR; return 0; }
const char *nvrtcGetErrorString(int result) { return "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"; }
int nvrtcCreateProgram(void **program) { *program = output; return 0; }
int nvrtcDestroyProgram(void **program) { return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = 2; return 0; }
int nvrtcGetSupportedArchs(int *archs) { archs[0] = MAJOR < 13 ? 50 : 75; archs[1] = MAJOR < 13 ? 90 : 121; return 0; }

int nvrtcCompileProgram(void *program, int count, const char *const *options)
{
    sprintf(output, "libnvrtc-builtins.so.%d.%d", MAJOR, MINOR);
    if (!dlopen(output, RTLD_NOW))
        return 7;
    char *at = output + sprintf(output, "// stand-in, V%d.%d.%d " TAG, MAJOR, MINOR, PATCH);
    for (int i = 0; i < count; i++)
        at += sprintf(at, " %s", options[i]);
    return 0;
}

#define OUTPUT(name) \
    int nvrtcGet##name##Size(void *program, size_t *size) { *size = strlen(output) + 1; return 0; } \
    int nvrtcGet##name(void *program, char *out) { strcpy(out, output); return 0; }
OUTPUT(ProgramLog)
OUTPUT(PTX)
OUTPUT(CUBIN)
