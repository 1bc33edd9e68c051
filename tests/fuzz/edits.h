/* What the targets for patches share. Their input is a patch and, after a form feed, the content
 * of every file that it names. */
#pragma once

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

/* `opening` goes before the input, so that the fuzzer stays with one form. */
static void fuzz_patch(const char *opening, const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    const char *text = (const char *)data, *end = size ? memchr(text, '\f', size) : NULL;
    size_t length = end ? (size_t)(end - text) : size, before = strlen(opening);
    file = end ? (struct line){end + 1, size - length - 1} : (struct line){"", 0};
    /* Not in the arena, so that the sanitizer sees a read past its end. */
    char *whole = malloc(before + length ?: 1);
    if (!whole)
        abort();
    memcpy(mempcpy(whole, opening, before), length ? text : "", length);
    struct patch patch;
    struct error err = {0};
    bool going = patch_parse(whole, before + length, &patch, &err);
    while (going && patch.done < patch.sections.count) {
        size_t done = patch.done;
        going = patch_next_round(&patch, read_target, &(struct buffer){0}, &err);
        if (going && patch.done == done)
            abort();
    }
    if (!going && !err.message[0])
        abort();
    free(whole);
    arena_rewind(mark);
}
