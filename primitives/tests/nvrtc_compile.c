/* nvrtc_compile FILE OPTION...: compiles FILE with NVRTC, and prints the log and then the PTX. */
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

static char source[1 << 20];

static void print(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                  nvrtcResult (*get)(nvrtcProgram, char *), FILE *to)
{
    size_t size = 0;
    char *text = get_size(program, &size) == NVRTC_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (text && get(program, text) == NVRTC_SUCCESS)
        fputs(text, to);
    free(text);
}

int main(int argc, char **argv)
{
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    nvrtcProgram program;
    if (!file || fread(source, 1, sizeof source - 1, file) == 0 || fclose(file) != 0 ||
        nvrtcCreateProgram(&program, source, "user.cu", 0, NULL, NULL) != NVRTC_SUCCESS)
        return 2;
    nvrtcResult result = nvrtcCompileProgram(program, argc - 2, (const char *const *)argv + 2);
    print(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, stderr);
    print(program, nvrtcGetPTXSize, nvrtcGetPTX, stdout);
    nvrtcDestroyProgram(&program);
    return result != NVRTC_SUCCESS;
}
