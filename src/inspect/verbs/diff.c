/* The diff verb: the change as unified hunks, for reports. It is drawn from the two trees, so it
 * shows what was judged whatever the patch claimed. */
#include "common/files.h"
#include "common/process.h"
#include "inspect/project/changes.h"
#include "inspect/verbs.h"

#include <string.h>

#define MOST_FILES 300
#define LARGEST_FILE_DIFF (256 * KIB)
#define LARGEST_WHOLE_DIFF (4 * MIB)

/* NULL for a diff that is too large. */
static const char *hunks_of(const struct changed_file *file)
{
    SCOPED_FD before = memory_file(file->before.text, file->before.length);
    SCOPED_FD after = memory_file(file->after.text, file->after.length);
    struct spawn spawn = {.extra_fds = {before, after}, .extra_count = 2};
    strings_add_all(&spawn.argv, "diff", "-u", "/dev/fd/3", "/dev/fd/4");
    struct captured result;
    struct error ignored;
    if (before < 0 || after < 0 ||
        !process_capture(spawn, NULL, LARGEST_FILE_DIFF, &result, &ignored) || result.status > 1)
        return NULL;
    /* diff looks for NUL only at a file's start, and a later one would hide all that follows. */
    const char *first = strstr(text_valid_utf8(result.out.data, result.out.length), "\n@@");
    return first ? first + 1 : "";
}

bool verb_diff(const struct diff_request *request, struct diff_reply *reply, struct error *err)
{
    struct change_set changes;
    if (!change_set_load(&request->change, &changes, err))
        return false;
    size_t whole = 0;
    for (size_t i = 0; i < changes.count; i++) {
        const struct changed_file *file = &changes.items[i];
        const char *status = file->before.exists ? "modified" : "added";
        bool fits = i < MOST_FILES && whole < LARGEST_WHOLE_DIFF && !file->before.too_large &&
                    !file->after.too_large;
        const char *hunks = fits ? hunks_of(file) : NULL;
        list_push(&reply->diff,
                  (struct file_diff){file->path, file->after.exists ? status : "deleted", hunks});
        whole += hunks ? strlen(hunks) : 0;
    }
    return true;
}
