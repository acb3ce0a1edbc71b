#include "base/cache.h"

#include "base/file.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ENTRY = 256 << 20 };

static bool subfolder_path(const char *subfolder, sw_text *out)
{
    static const struct {
        const char *variable, *below;
    } roots[] = { { "SCOPEWISE_CACHE", "" },
                  { "XDG_CACHE_HOME", "/scopewise" },
                  { "HOME", "/.cache/scopewise" } };
    for (size_t i = 0; i < SW_COUNT(roots); i++) {
        const char *root = getenv(roots[i].variable);
        if (root && *root) {
            sw_text_format(out, "%s%s/%s", root, roots[i].below, subfolder);
            return !out->failed;
        }
    }
    return false;
}

static bool append_name(sw_hash key, sw_text *path)
{
    char hex[SW_HASH_HEX];
    sw_hash_hex(key, hex);
    sw_text_format(path, "/%s", hex);
    return !path->failed;
}

/* Each entry ends in this. It covers the key, so that another entry's bytes do not pass either. */
static sw_hash checksum(sw_hash key, const char *bytes, size_t size)
{
    sw_hash_bytes(&key, bytes, size);
    return key;
}

bool sw_cache_get(const char *subfolder, sw_hash key, sw_text *out)
{
    sw_text path = { 0 };
    sw_diag ignored;
    bool whole = subfolder_path(subfolder, &path) && append_name(key, &path) &&
                 sw_file_read(path.data, LARGEST_ENTRY, out, &ignored) == SW_OK &&
                 out->size >= sizeof(sw_hash);
    sw_text_close(&path);
    if (whole) {
        out->size -= sizeof(sw_hash);
        sw_hash expected = checksum(key, out->data, out->size);
        whole = memcmp(&expected, out->data + out->size, sizeof expected) == 0;
        out->data[out->size] = '\0';
    }
    if (!whole)
        sw_text_close(out);
    return whole;
}

void sw_cache_put(const char *subfolder, sw_hash key, const sw_text *contents)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    sw_text path = { 0 }, entry = { 0 };
    sw_diag diag = { .message = "set SCOPEWISE_CACHE or HOME" };
    sw_hash sum = checksum(key, contents->data, contents->size);
    sw_text_append(&entry, contents->data, contents->size);
    sw_text_append(&entry, &sum, sizeof sum);
    bool saved = !entry.failed && subfolder_path(subfolder, &path) &&
                 sw_folder_make(path.data, &diag) == SW_OK && append_name(key, &path) &&
                 sw_file_write(path.data, entry.data, entry.size, &diag) == SW_OK;
    if (!saved && !atomic_flag_test_and_set(&reported))
        fprintf(stderr, "note: going on without saving to the cache: %s%s%s\n", diag.file,
                diag.file[0] ? ": " : "", diag.message);
    sw_text_close(&path);
    sw_text_close(&entry);
}
