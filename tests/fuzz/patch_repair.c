/* The input is a patch and, after a form feed, the content of every file that it names. */
#include "common/path.h"
#include "inspect/patch/patch.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct line file;

static bool read_target(const char *path, bool with_content, struct target *target,
                        struct error *err)
{
    (void)err;
    if (!path_is_plain(path))
        abort();
    *target = (struct target){.exists = !strstr(path, "new"), .is_link = strstr(path, "link")};
    if (target->exists && with_content)
        buffer_add(&target->content, file.text, file.length);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    const char *text = (const char *)data, *end = size ? memchr(text, '\f', size) : NULL;
    size_t length = end ? (size_t)(end - text) : size;
    file = end ? (struct line){end + 1, size - length - 1} : (struct line){"", 0};
    struct patch patch;
    struct error err;
    bool going = patch_parse(text, length, &patch, &err);
    while (going && patch.done < patch.sections.count) {
        size_t before = patch.done;
        going = patch_next_round(&patch, read_target, &(struct buffer){0}, &err);
        if (going && patch.done == before)
            abort();
    }
    arena_rewind(mark);
    return 0;
}
