#include "util/embedded.h"

#include <string.h>

const char *ks_embedded_find(const char *path)
{
    for (const struct ks_embedded *file = ks_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file->text;
    return NULL;
}
