#include "base/cache.h"

#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_ENTRY = 256 << 20, USUAL_MEGABYTES = 1000 };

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
    if (whole) {
        out->size -= sizeof(sw_hash);
        sw_hash expected = checksum(key, out->data, out->size);
        whole = memcmp(&expected, out->data + out->size, sizeof expected) == 0;
        out->data[out->size] = '\0';
    }
    if (!whole)
        sw_text_close(out);
    else
        utimensat(AT_FDCWD, path.data, NULL, 0); /* pruning goes by this time */
    sw_text_close(&path);
    return whole;
}

typedef struct {
    char name[SW_HASH_HEX];
    struct timespec used;
    uint64_t size;
} stored_entry;

static int latest_first(const void *a, const void *b)
{
    struct timespec x = ((const stored_entry *)a)->used, y = ((const stored_entry *)b)->used;
    return x.tv_sec != y.tv_sec ? (x.tv_sec < y.tv_sec) - (x.tv_sec > y.tv_sec)
                                : (x.tv_nsec < y.tv_nsec) - (x.tv_nsec > y.tv_nsec);
}

/* Append the folder's entries to `out`, and remove what writers that were killed a day ago or more left.
 * Files with other names are not the cache's. */
static void list_entries(DIR *folder, sw_text *out)
{
    enum { DAY = 24 * 60 * 60, DIGITS = SW_HASH_HEX - 1 };
    for (const struct dirent *file; (file = readdir(folder));) {
        struct stat info;
        if (strspn(file->d_name, "0123456789abcdef") != DIGITS ||
            fstatat(dirfd(folder), file->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        stored_entry entry = { .used = info.st_mtim, .size = (uint64_t)info.st_size };
        memcpy(entry.name, file->d_name, DIGITS);
        if (!file->d_name[DIGITS])
            sw_text_append(out, &entry, sizeof entry);
        else if (fnmatch(".*.tmp", file->d_name + DIGITS, 0) == 0 && info.st_mtime < time(NULL) - DAY)
            unlinkat(dirfd(folder), file->d_name, 0);
    }
}

/* Keep the entries that were used last, up to `limit` bytes. */
static void prune(const char *path, uint64_t limit)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    sw_text list = { 0 };
    list_entries(folder, &list);
    stored_entry *entries = (stored_entry *)(void *)list.data;
    size_t count = list.failed ? 0 : list.size / sizeof *entries;
    if (count)
        qsort(entries, count, sizeof *entries, latest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        if ((total += entries[i].size) > limit)
            unlinkat(dirfd(folder), entries[i].name, 0);
    sw_text_close(&list);
    closedir(folder);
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
        sw_printf_plain(stderr, "note: going on without saving to the cache: %s%s%s\n", diag.file,
                        diag.file[0] ? ": " : "", diag.message);
    sw_text_close(&path);
    sw_text_close(&entry);
}

/* Listing a full folder takes a while. So it is done at a process's first call, and then whenever it has
 * written another eighth of the limit. */
void sw_cache_prune(const char *subfolder, size_t written)
{
    static atomic_size_t so_far;
    const char *text = getenv("SCOPEWISE_CACHE_MB");
    double megabytes = text ? strtod(text, NULL) : 0;
    uint64_t limit = (uint64_t)(1e6 * (megabytes >= 1e-3 ? fmin(megabytes, 1e9) : (double)USUAL_MEGABYTES));
    size_t before = atomic_fetch_add(&so_far, written);
    sw_text path = { 0 };
    if ((!before || before / (limit / 8) != (before + written) / (limit / 8)) &&
        subfolder_path(subfolder, &path))
        prune(path.data, limit - limit / 8);
    sw_text_close(&path);
}
