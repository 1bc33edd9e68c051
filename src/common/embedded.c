#include "common/embedded.h"

#include "common/text.h"

const struct embedded_file *embedded_find(const char *path)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_equal(file->path, path))
            return file;
    return NULL;
}
