/* The `links` verb: reads the symlinks and small files by which a project points outside itself.
 * The front end decides whether to follow any of them. */
#include "common/files.h"
#include "common/follow.h"
#include "common/path.h"
#include "common/values.h"
#include "inspect/syntax/toml.h"
#include "inspect/verbs.h"

#include <string.h>

#define LARGEST_FILE (256 * KIB)
#define MOST_VALUES 64

static void answer(const char *top, struct link_question *question)
{
    const char *target = question->target = follow_links(top, question->path, INSIDE);
    struct buffer content;
    struct error unreadable;
    if (!target || !question->read ||
        !file_read_beneath(path_parent(target), path_base(target), LARGEST_FILE, &content,
                           &unreadable))
        return;
    const char *key = question->key, *text = buffer_text(&content);
    struct strings values = {0};
    if (key && strchr(key, '.'))
        strings_add_all(&values, cJSON_GetStringValue(toml_get(toml_parse(text), key)));
    else
        values = text_values(text, key);
    values.count = values.count < MOST_VALUES ? values.count : MOST_VALUES;
    question->values = values;
}

bool verb_links(const struct links_request *request, struct links_reply *reply, struct error *err)
{
    const char *top = resolved_path(".");
    if (!top)
        return fail_errno(err, "cannot find the workspace");
    *reply = (struct links_reply){top, request->questions};
    list_each(question, &reply->answers)
        answer(top, question);
    return true;
}
