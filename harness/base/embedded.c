#include "base/embedded.h"

#include <string.h>

const sw_embedded *sw_embedded_find(const char *path)
{
    for (const sw_embedded *file = sw_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}
