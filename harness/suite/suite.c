#include "suite/suite.h"

#include "base/text.h"
#include "suite/built_in.h"
#include "syntax/parse.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { DEEPEST_FOLDER = 64 };

typedef struct {
    sw_suite *suite;
    const sw_selection *selection;
    size_t capacity, read; /* `read` counts the tests before the filter */
    const char *origin;    /* of built-in tests */
    FILE *errors;
    sw_diag *diag;
} gathering;

/* The folders that the walk is inside, so that a link back to one is not followed. */
typedef struct ancestor {
    dev_t device;
    ino_t inode;
    int depth;
    const struct ancestor *parent;
} ancestor;

static bool is_wanted(const gathering *in, const char *name)
{
    const char *filter = in->selection->filter;
    return !filter || strcmp(filter, name) == 0 || fnmatch(filter, name, 0) == 0;
}

static sw_status add_entry(gathering *in, sw_suite_entry entry)
{
    sw_suite *suite = in->suite;
    if (!entry.origin || !entry.family)
        return sw_fail_nomem(in->diag);
    in->read++;
    if (!is_wanted(in, entry.test->name))
        return SW_OK;
    if (suite->count == in->capacity) {
        in->capacity = in->capacity ? 2 * in->capacity : 256;
        sw_suite_entry *entries = realloc(suite->entries, in->capacity * sizeof *entries);
        if (!entries)
            return sw_fail_nomem(in->diag);
        suite->entries = entries;
    }
    suite->entries[suite->count++] = entry;
    return SW_OK;
}

static sw_status report_bad(gathering *in, sw_status status)
{
    if (status == SW_ERR_NOMEM)
        return status;
    if (in->errors)
        sw_diag_print(in->diag, in->errors);
    sw_suite *suite = in->suite;
    sw_bad_file *bad = sw_arena_copy(&suite->arena, &(sw_bad_file){ *in->diag, NULL }, 1, sizeof *bad);
    if (!bad)
        return sw_fail_nomem(in->diag);
    *(suite->last_bad ? &suite->last_bad->next : &suite->first_bad) = bad;
    suite->last_bad = bad;
    suite->bad_files++;
    return SW_OK;
}

static sw_status add_file(gathering *in, const char *path, const char *family)
{
    sw_arena *arena = &in->suite->arena;
    const sw_test *test;
    sw_status status = sw_test_load(arena, path, &test, in->diag);
    if (status != SW_OK)
        return report_bad(in, status);
    return add_entry(in, (sw_suite_entry){ test, sw_arena_string(arena, path, strlen(path)), family });
}

/* The name of the folder at `path` or, unless `is_folder`, of the one that holds it. */
static const char *family_of(sw_arena *arena, const char *path, bool is_folder)
{
    char *real = realpath(path, NULL);
    if (real && !is_folder)
        *strrchr(real, '/') = '\0';
    const char *slash = real ? strrchr(real, '/') : NULL;
    const char *family = sw_arena_format(arena, "%s", slash && slash[1] ? slash + 1 : "other");
    free(real);
    return family;
}

static bool is_test_name(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, ".litmus") == 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static sw_status add_folder(gathering *in, const char *path, const struct stat *info, const ancestor *parent);

static sw_status add_child(gathering *in, const char *folder, const char *name, const char *family,
                           const ancestor *parent)
{
    sw_text path = { 0 };
    sw_text_format(&path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    sw_status status = sw_text_status(&path, in->diag);
    struct stat info;
    bool exists = status == SW_OK && stat(path.data, &info) == 0;
    if (exists && S_ISDIR(info.st_mode))
        status = add_folder(in, path.data, &info, parent);
    else if (status == SW_OK && is_test_name(name) && (!exists || S_ISREG(info.st_mode)))
        status = add_file(in, path.data, family);
    sw_text_close(&path);
    return status;
}

static sw_status add_folder(gathering *in, const char *path, const struct stat *info, const ancestor *parent)
{
    for (const ancestor *above = parent; above; above = above->parent)
        if (above->device == info->st_dev && above->inode == info->st_ino)
            return SW_OK;
    ancestor self = { info->st_dev, info->st_ino, parent ? parent->depth + 1 : 0, parent };
    struct dirent **names;
    int count = self.depth < DEEPEST_FOLDER ? scandir(path, &names, is_visible, by_name) : -1;
    if (count < 0) {
        sw_diag_set(in->diag, "cannot read: %s",
                    self.depth < DEEPEST_FOLDER ? strerror(errno) : "folders nest too deeply");
        sw_diag_file(in->diag, path);
        return report_bad(in, SW_ERR_INPUT);
    }
    const char *family = family_of(&in->suite->arena, path, true);
    sw_status status = SW_OK;
    for (int i = 0; i < count; i++) {
        if (status == SW_OK)
            status = add_child(in, path, names[i]->d_name, family, &self);
        free(names[i]);
    }
    free(names);
    return status;
}

static sw_status add_path(gathering *in, const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return add_file(in, path, family_of(&in->suite->arena, path, false));
    size_t before = in->read + in->suite->bad_files;
    SW_TRY(add_folder(in, path, &info, NULL));
    if (in->read + in->suite->bad_files != before)
        return SW_OK;
    sw_diag_set(in->diag, "this folder holds no .litmus file");
    sw_diag_file(in->diag, path);
    return report_bad(in, SW_ERR_INPUT);
}

static sw_status take_built_in(void *context, const sw_test *test, const char *family)
{
    gathering *in = context;
    return add_entry(in, (sw_suite_entry){ test, in->origin, family });
}

static sw_status add_built_in(gathering *in, const char *name)
{
    in->origin = sw_arena_string(&in->suite->arena, name, strlen(name));
    return sw_built_in_suite(name, &(sw_sink){ &in->suite->arena, take_built_in, in, in->diag });
}

sw_status sw_suite_open(sw_suite *suite, const sw_selection *selection, FILE *errors, sw_diag *diag)
{
    *suite = (sw_suite){ 0 };
    gathering in = { .suite = suite, .selection = selection, .errors = errors, .diag = diag };
    if (selection->suite || selection->path_count == 0)
        SW_TRY(add_built_in(&in, selection->suite ? selection->suite : "core"));
    for (size_t i = 0; i < selection->path_count; i++)
        SW_TRY(add_path(&in, selection->paths[i]));
    if (suite->count)
        return SW_OK;
    if (in.read)
        return sw_fail(diag, SW_ERR_INPUT, "no test matches '%s'; 'scopewise list' shows the names",
                       selection->filter);
    return sw_fail(diag, SW_ERR_INPUT, "no test could be read");
}

const char *sw_suite_default_via(const char *suite)
{
    return suite && strcmp(suite, "conformance") == 0 ? "ptx" : "primitives";
}

void sw_suite_close(sw_suite *suite)
{
    free(suite->entries);
    sw_arena_close(&suite->arena);
    *suite = (sw_suite){ 0 };
}
