#include "toolchain/filter.h"

#include "base/cache.h"
#include "toolchain/program.h"

#include <stdlib.h>
#include <string.h>

#define MARK ", filtered by "

sw_status sw_filter_open(sw_toolkit *toolkit, sw_diag *diag)
{
    const char *named = getenv("SCOPEWISE_PTX_FILTER");
    if (!named || !*named)
        return SW_OK;
    if ((size_t)snprintf(toolkit->filter, sizeof toolkit->filter, "%s", named) >= sizeof toolkit->filter)
        return sw_fail(diag, SW_ERR_INPUT, "SCOPEWISE_PTX_FILTER is too long");
    SW_TRY(sw_toolkit_find_assembler(toolkit, diag));
    const char *slash = strrchr(named, '/');
    char *end = toolkit->version + strlen(toolkit->version);
    snprintf(end, sizeof toolkit->version - strlen(toolkit->version), MARK "%.80s",
             slash ? slash + 1 : named);
    for (; *end; end++) /* it goes into JSON */
        *end = (char)(*end >= ' ' && *end <= '~' ? *end : '?');
    return SW_OK;
}

void sw_filter_drop(sw_toolkit *toolkit)
{
    char *mark = strstr(toolkit->version, MARK);
    if (mark)
        *mark = '\0';
    *toolkit->filter = '\0';
}

static sw_status assemble(const sw_compiler *compiler, const sw_text *ptx, sw_text *image, sw_diag *diag)
{
    sw_hash key = sw_hash_start();
    sw_hash_string(&key, compiler->toolkit.version);
    sw_hash_string(&key, compiler->toolkit.assembler);
    sw_hash_string(&key, compiler->arch);
    sw_hash_bytes(&key, &compiler->toolkit.stamp, sizeof compiler->toolkit.stamp);
    sw_hash_string(&key, sw_text_string(ptx));
    sw_text code = { 0 };
    sw_status status = SW_OK;
    if (!sw_cache_get("kernels", key, &code) && (status = sw_assemble(compiler, ptx, &code, diag)) == SW_OK) {
        sw_cache_put("kernels", key, &code);
        sw_cache_prune("kernels", code.size);
    }
    if (compiler->with_ptx)
        sw_text_append(image, sw_text_string(ptx), strlen(sw_text_string(ptx)) + 1);
    sw_text_append(image, code.data, code.size);
    sw_text_close(&code);
    return status;
}

/* What the filter leaves alone is compiled as if there were none, and so is shared by all filters. */
sw_status sw_filter_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    sw_compiler plain = *compiler;
    sw_filter_drop(&plain.toolkit);
    sw_compiler first = plain;
    first.to_ptx = true;
    first.with_ptx = false;
    bool wants_code = compiler->with_ptx || (!compiler->to_ptx && !*compiler->toolkit.program);
    sw_text ptx = { 0 }, filtered = { 0 };
    sw_status status = sw_compile(&first, source, &ptx, diag);
    if (status == SW_OK)
        status = sw_run_filter(compiler->toolkit.filter, sw_text_string(&ptx), &filtered, diag);
    if (status == SW_OK && !wants_code)
        sw_text_append(image, filtered.data, filtered.size);
    else if (status == SW_OK && strcmp(sw_text_string(&ptx), sw_text_string(&filtered)) == 0)
        status = sw_compile(&plain, source, image, diag);
    else if (status == SW_OK)
        status = assemble(&plain, &filtered, image, diag);
    sw_text_close(&ptx);
    sw_text_close(&filtered);
    return status == SW_OK ? sw_text_status(image, diag) : status;
}
