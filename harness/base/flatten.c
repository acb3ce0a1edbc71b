#include "base/flatten.h"

#include "base/embedded.h"

#include <string.h>

enum { MAX_FILES = 256 };

/* The files whose text is certain to have been seen by now, and so need not be repeated. */
typedef struct {
    const sw_embedded *files[MAX_FILES];
    size_t count;
} seen_files;

/* What follows `#name` on the line, or NULL if it is another kind of line. */
static const char *after_directive(const char *line, const char *name)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    return strncmp(line, name, strlen(name)) == 0 ? line + strlen(name) : NULL;
}

static const sw_embedded *included_file(const char *line, const char *from)
{
    const char *name = after_directive(line, "include");
    if (!name)
        return NULL;
    name += strspn(name, " \t\"<");
    int length = (int)strcspn(name, "\">\n");
    const char *const roots[] = { from, "primitives/include/", "harness/" };
    for (size_t i = 0; i < SW_COUNT(roots); i++) {
        const char *slash = strrchr(roots[i], '/');
        char path[512];
        snprintf(path, sizeof path, "%.*s%.*s", slash ? (int)(slash + 1 - roots[i]) : 0, roots[i], length,
                 name);
        const sw_embedded *file = sw_embedded_find(path);
        if (file)
            return file;
    }
    return NULL;
}

static bool is_new(seen_files *seen, const sw_embedded *file)
{
    for (size_t i = 0; i < seen->count; i++)
        if (seen->files[i] == file)
            return false;
    if (seen->count < MAX_FILES)
        seen->files[seen->count++] = file;
    return true;
}

static void expand(const char *text, const char *path, seen_files *seen, sw_text *out)
{
    int depth = *path ? -1 : 0; /* a header's own guard is no condition */
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        depth += (after_directive(text, "if") != NULL) - (after_directive(text, "endif") != NULL);
        const sw_embedded *file = included_file(text, path);
        size_t certain = seen->count;
        if (!file)
            sw_text_append(out, text, length);
        else if (is_new(seen, file))
            expand(file->text, file->path, seen, out);
        if (depth > 0)
            seen->count = certain;
        text += length;
    }
}

void sw_source_flatten(const char *source, sw_text *out)
{
    seen_files seen = { .count = 0 };
    expand(source, "", &seen, out);
}
