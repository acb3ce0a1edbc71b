#include "toolchain/compiler.h"

#include "base/cache.h"
#include "base/flatten.h"
#include "device/worker/worker_client.h"
#include "toolchain/vendors.h"

#include <string.h>

sw_status sw_compiler_open(sw_compiler *compiler, sw_backend backend, const char *arch, bool to_ptx,
                           sw_diag *diag)
{
    const sw_compiler_ops *toolchain;
    *compiler = (sw_compiler){ .backend = backend, .to_ptx = to_ptx };
    snprintf(compiler->arch, sizeof compiler->arch, "%s", arch);
    SW_TRY(sw_toolchain_find(backend, &toolchain, diag));
    return toolchain->open(compiler, diag);
}

static sw_status compile_apart(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    if (!compiler->apart->pid)
        SW_TRY(sw_worker_start(compiler->apart, diag));
    sw_text request = { 0 };
    sw_text_append(&request, compiler, sizeof *compiler);
    sw_text_put(&request, source);
    sw_status status = sw_text_status(&request, diag);
    if (status == SW_OK)
        status =
            sw_worker_request(compiler->apart, SW_MESSAGE_COMPILE, request.data, request.size, image, diag);
    sw_text_close(&request);
    return status;
}

sw_status sw_compile_request(const sw_text *request, sw_text *image, sw_diag *diag)
{
    static sw_compiler opened; /* for its side effect: the library is then loaded */
    const sw_compiler_ops *toolchain;
    sw_compiler compiler;
    memcpy(&compiler, request->data, sizeof compiler);
    SW_TRY(sw_toolchain_find(compiler.backend, &toolchain, diag));
    if (!opened.version[0])
        SW_TRY(sw_compiler_open(&opened, compiler.backend, compiler.arch, compiler.to_ptx, diag));
    SW_TRY(toolchain->compile(&compiler, request->data + sizeof compiler, image, diag));
    return sw_text_status(image, diag);
}

static sw_status compile_flat(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    const sw_compiler_ops *toolchain;
    SW_TRY(sw_toolchain_find(compiler->backend, &toolchain, diag));
    sw_hash key = sw_hash_start();
    sw_hash_string(&key, compiler->version);
    sw_hash_string(&key, compiler->arch);
    sw_hash_string(&key, compiler->to_ptx ? "ptx" : compiler->with_ptx ? "both" : "machine code");
    sw_hash_string(&key, toolchain->options);
    sw_hash_bytes(&key, &compiler->headers_stamp, sizeof compiler->headers_stamp);
    for (size_t i = 0; i < SW_COMPILER_FLAGS && *compiler->flags[i]; i++)
        sw_hash_string(&key, compiler->flags[i]);
    sw_hash_string(&key, source);
    if (sw_cache_get("kernels", key, image))
        return SW_OK;
    SW_TRY((compiler->apart ? compile_apart : toolchain->compile)(compiler, source, image, diag));
    SW_TRY(sw_text_status(image, diag));
    sw_cache_put("kernels", key, image);
    return SW_OK;
}

sw_status sw_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    sw_text flat = { 0 };
    sw_source_flatten(source, &flat);
    sw_status status = sw_text_status(&flat, diag);
    if (status == SW_OK)
        status = compile_flat(compiler, sw_text_string(&flat), image, diag);
    sw_text_close(&flat);
    return status;
}
