/* The system's C compiler behind toolchain/compiler.h. The image is a shared object. */
#include "base/file.h"
#include "base/process.h"
#include "toolchain/vendors.h"

#include <stdlib.h>
#include <string.h>

enum { SECONDS = 300, LARGEST_IMAGE = 64 << 20 };

static const char *command(void)
{
    const char *chosen = getenv("SCOPEWISE_CC");
    return chosen && *chosen ? chosen : "cc";
}

static sw_status cc_open(sw_compiler *compiler, sw_diag *diag)
{
    sw_text output = { 0 };
    sw_status status =
        sw_process_run((const char *[]){ command(), "--version", NULL }, NULL, SECONDS, &output, diag);
    const char *text = sw_text_string(&output);
    snprintf(compiler->version, sizeof compiler->version, "%.*s", (int)strcspn(text, "\n"), text);
    sw_text_close(&output);
    if (status == SW_ERR_UNSUPPORTED)
        sw_diag_set(diag, "host threads need a C compiler (the package gcc, or set SCOPEWISE_CC): %.800s",
                    diag->message);
    return status;
}

static sw_status compile_in(const char *folder, const char *source, sw_text *image, sw_diag *diag)
{
    sw_text input = { 0 }, output = { 0 }, log = { 0 };
    sw_text_format(&input, "%s/kernel.c", folder);
    sw_text_format(&output, "%s/kernel.so", folder);
    sw_status status = input.failed || output.failed
                           ? sw_fail_nomem(diag)
                           : sw_file_write(input.data, source, strlen(source), diag);
    const char *const argv[] = { command(), "-std=gnu11", "-O2",       "-pipe",    "-shared",
                                 "-fPIC",   "-o",         output.data, input.data, NULL };
    if (status == SW_OK)
        status = sw_process_run(argv, NULL, SECONDS, &log, diag);
    if (status == SW_OK && sw_file_read(output.data, LARGEST_IMAGE, image, diag) != SW_OK)
        status = SW_ERR_SYSTEM;
    sw_text_close(&input);
    sw_text_close(&output);
    sw_text_close(&log);
    return status;
}

static sw_status cc_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    (void)compiler;
    sw_text folder = { 0 };
    sw_status status = sw_folder_temporary(&folder, diag);
    if (status == SW_OK) {
        status = compile_in(folder.data, source, image, diag);
        sw_folder_remove(folder.data);
    }
    sw_text_close(&folder);
    return status;
}

const sw_compiler_ops sw_cc_toolchain = { cc_open, cc_compile, "-std=gnu11 -O2 -shared -fPIC" };
