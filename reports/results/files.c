#include "reports/results/files.h"

#include "base/encoding.h"
#include "base/file.h"

sw_status sw_text_from_file(const sw_text *bytes, sw_text *out, sw_diag *diag)
{
    sw_text_clear(out);
    SW_TRY(sw_text_decode(sw_text_string(bytes), bytes->size, out, diag));
    size_t size = out->size;
    out->size = 0;
    for (size_t i = 0; i < size; i++)
        if (out->data[i])
            out->data[out->size++] = out->data[i];
    sw_text_put(out, "");
    return sw_text_status(out, diag);
}

sw_status sw_text_save(sw_text *text, const char *folder, const char *name, sw_diag *diag)
{
    sw_text path = { 0 };
    sw_text_format(&path, "%s/%s", folder, name);
    sw_status status = path.failed || text->failed ? sw_fail_nomem(diag)
                                                   : sw_file_write(path.data, text->data, text->size, diag);
    sw_text_close(&path);
    sw_text_clear(text);
    return status;
}
