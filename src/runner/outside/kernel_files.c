#include "runner/outside/kernel_files.h"

#include "common/files.h"

#include <stdlib.h>
#include <string.h>

const char *kernel_text(int directory_fd, const char *path)
{
    struct buffer content = {.limit = MIB};
    struct error ignored;
    SCOPED_FD fd = openat(directory_fd, path, O_RDONLY | O_CLOEXEC);
    return fd >= 0 && buffer_read(&content, fd, path, &ignored) ? buffer_text(&content) : "";
}

uint64_t kernel_number(const char *text, const char *label)
{
    for (const char *line = text; line; line = strchr(line, '\n'), line = line ? line + 1 : NULL)
        if (text_starts(line, label))
            return strtoull(line + strlen(label), NULL, 10);
    return 0;
}
