#include "reports/results/store.h"

#include "base/clock.h"

#include "reports/results/journal.h"
#include "reports/results/judgement.h"
#include "reports/results/limits.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each test goes to the journal at once. Rewriting the whole file each time would be quadratic, so that is
 * done only while it has cost less than a fixed allowance plus a share of the run: a small file is always
 * current. */
static const double rewrite_allowance = 0.2, rewrite_share = 0.02;

struct sw_store {
    json_t *results, *positions;
    sw_text path, journal_path, line;
    bool is_stream; /* a pipe or device, which takes the document once, at the end */
    int journal;
    off_t journal_size;
    char token[48];
    size_t devices_written;
    double opened, spent;
};

static sw_status fail_on_journal(const sw_store *store, int error, sw_diag *diag)
{
    sw_diag_set(diag, "cannot write: %s", strerror(error));
    sw_diag_file(diag, store->journal_path.data);
    return SW_ERR_SYSTEM;
}

/* Writing at the end of the last whole line also covers up what a failed write left there. */
static sw_status append_line(sw_store *store, sw_diag *diag)
{
    sw_text_put(&store->line, "\n");
    SW_TRY(sw_text_status(&store->line, diag));
    SW_TRY(sw_limits_check(store->line.data, diag));
    if ((size_t)store->journal_size + store->line.size > SW_RESULTS_MAX_BYTES ||
        sw_field_size(store->results, "tests") > SW_RESULTS_MAX_TESTS)
        return fail_on_journal(store, EFBIG, diag);
    for (size_t done = 0; done < store->line.size;) {
        ssize_t wrote = pwrite(store->journal, store->line.data + done, store->line.size - done,
                               store->journal_size + (off_t)done);
        if (wrote < 0 && errno != EINTR)
            return fail_on_journal(store, errno, diag);
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    store->journal_size += (off_t)store->line.size;
    return SW_OK;
}

static sw_status write_file(sw_store *store, const char *token, sw_diag *diag)
{
    if (token && json_object_set_new(store->results, "journal", json_string(token)) != 0)
        return sw_fail_nomem(diag);
    sw_status status = sw_results_write(store->results, NULL, store->path.data, diag);
    json_object_del(store->results, "journal");
    return status;
}

/* The file comes first: a kill in between leaves a journal that repeats it. */
static sw_status rewrite(sw_store *store, sw_diag *diag)
{
    double start = sw_clock_seconds();
    sw_status status = write_file(store, store->token, diag);
    store->spent += sw_clock_seconds() - start;
    SW_TRY(status);
    store->devices_written = sw_field_size(store->results, "devices");
    if (store->journal < 0) {
        unlink(store->journal_path.data); /* where locks do not work, another run may be writing that one */
        store->journal = open(store->journal_path.data, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    }
    if (store->journal < 0 || ftruncate(store->journal, 0) != 0)
        return fail_on_journal(store, errno, diag);
    store->journal_size = 0;
    sw_text_clear(&store->line);
    sw_text_put(&store->line, store->token);
    return append_line(store, diag);
}

/* A run that was killed while it wrote leaves FILE.PID-N.tmp, which may be large. */
static void remove_leftovers(const char *path)
{
    char *copy = strdup(path);
    DIR *folder = copy ? opendir(dirname(copy)) : NULL;
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    size_t length = strlen(name);
    for (struct dirent *entry; folder && (entry = readdir(folder)) != NULL;) {
        if (strncmp(entry->d_name, name, length) != 0)
            continue;
        int end = 0;
        const char *ending = entry->d_name + length;
        sscanf(ending, ".%*9[0-9]-%*[0-9].tmp%n", &end);
        if (end && !ending[end] && kill((pid_t)strtol(ending + 1, NULL, 10), 0) != 0 && errno == ESRCH)
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    if (folder)
        closedir(folder);
    free(copy);
}

static sw_status start(sw_store *store, const char *path, sw_diag *diag)
{
    store->positions = sw_journal_positions(json_object_get(store->results, "tests"));
    if (!store->positions)
        return sw_fail_nomem(diag);
    SW_TRY(sw_results_conclude(store->results, false, diag));
    if (!path)
        return SW_OK;
    sw_text_put(&store->path, path);
    sw_journal_path(path, &store->journal_path);
    if (store->path.failed || store->journal_path.failed)
        return sw_fail_nomem(diag);
    struct stat info;
    store->is_stream = stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
    if (store->is_stream)
        return SW_OK;
    snprintf(store->token, sizeof store->token, "%ld-%.9f", (long)getpid(), store->opened);
    remove_leftovers(path);
    return rewrite(store, diag);
}

sw_status sw_store_open(const char *path, json_t *results, sw_store **out, sw_diag *diag)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return sw_fail_nomem(diag);
    **out = (sw_store){ .results = json_incref(results), .journal = -1, .opened = sw_clock_seconds() };
    sw_status status = start(*out, path, diag);
    if (status != SW_OK) {
        sw_store_close(*out);
        *out = NULL;
    }
    return status;
}

sw_status sw_store_put(sw_store *store, json_t *test, sw_diag *diag)
{
    SW_TRY(sw_journal_apply(json_object_get(store->results, "tests"), store->positions, test, diag));
    if (store->journal < 0)
        return SW_OK;
    /* The journal must not name a device that the file lacks. */
    if (store->devices_written != sw_field_size(store->results, "devices"))
        SW_TRY(rewrite(store, diag));
    sw_text_clear(&store->line);
    sw_json_put(&store->line, test);
    SW_TRY(append_line(store, diag));
    if (store->spent < rewrite_allowance + rewrite_share * (sw_clock_seconds() - store->opened))
        return rewrite(store, diag);
    return SW_OK;
}

sw_status sw_store_refresh(sw_store *store, sw_diag *diag)
{
    return store->journal < 0 ? SW_OK : rewrite(store, diag);
}

json_t *sw_store_find(const sw_store *store, size_t device, size_t index)
{
    const json_t *position =
        json_object_get(store->positions, sw_journal_key_of((double)device, (double)index).text);
    return position ? json_array_get(json_object_get(store->results, "tests"),
                                     (size_t)json_integer_value(position))
                    : NULL;
}

sw_status sw_store_finish(sw_store *store, bool finished, sw_diag *diag)
{
    SW_TRY(sw_results_sort(store->results, diag));
    SW_TRY(sw_results_conclude(store->results, finished, diag));
    if (!store->path.size)
        return SW_OK;
    SW_TRY(write_file(store, NULL, diag));
    if (!store->is_stream)
        unlink(store->journal_path.data);
    return SW_OK;
}

void sw_store_close(sw_store *store)
{
    if (!store)
        return;
    if (store->journal >= 0)
        close(store->journal);
    json_decref(store->results);
    json_decref(store->positions);
    sw_text_close(&store->path);
    sw_text_close(&store->journal_path);
    sw_text_close(&store->line);
    free(store);
}
