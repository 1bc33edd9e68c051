/* The `links` verb: reads the symlinks and small files by which a project points outside itself.
 * The front end decides whether to follow any of them. */
#include "common/files.h"
#include "common/path.h"
#include "common/values.h"
#include "inspect/verbs.h"

#include <string.h>

#define LARGEST_FILE (256 * KIB)
#define MOST_LINKS 40
#define MOST_VALUES 64

/* Follows symlinks for as long as they lie in the workspace. NULL for a loop. */
static const char *follow(const char *top, const char *path)
{
    const char *reached = path[0] == '/' ? "/" : top, *rest = path;
    for (int links = 0; *rest;) {
        size_t length = strcspn(rest, "/");
        const char *next = path_normalise(path_join(reached, text_copy(rest, length)));
        rest += length + (rest[length] == '/');
        const char *target = path_within(next, top) ? link_target(AT_FDCWD, next) : NULL;
        if (!target) {
            reached = next;
            continue;
        }
        if (++links > MOST_LINKS)
            return NULL;
        reached = target[0] == '/' ? "/" : reached;
        rest = text_format("%s/%s", target, rest);
    }
    return reached;
}

static void answer(const char *top, const cJSON *question, cJSON *reply)
{
    const char *target = follow(top, json_text(question, "path", "."));
    json_set_text(reply, "target", target);
    struct buffer content;
    struct error unreadable;
    if (!target || !json_true(question, "read") ||
        !file_read_beneath(path_parent(target), path_base(target), LARGEST_FILE, &content,
                           &unreadable))
        return;
    struct strings values = text_values(buffer_text(&content), json_text(question, "key", NULL));
    values.count = values.count < MOST_VALUES ? values.count : MOST_VALUES;
    json_set_strings(reply, "values", &values);
}

bool verb_links(const cJSON *request, cJSON *reply, struct error *err)
{
    const char *top = resolved_path(".");
    if (!top)
        return fail_errno(err, "cannot find the workspace");
    json_set_text(reply, "top", top);
    cJSON *answers = json_array_at(reply, "answers");
    json_each(question, json_get(request, "questions"))
        answer(top, question, json_push_object(answers));
    return true;
}
