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

static void answer(const char *top, const cJSON *question, cJSON *reply)
{
    const char *target = follow_links(top, json_text(question, "path", "."), INSIDE);
    json_set_text(reply, "target", target);
    struct buffer content;
    struct error unreadable;
    if (!target || !json_true(question, "read") ||
        !file_read_beneath(path_parent(target), path_base(target), LARGEST_FILE, &content,
                           &unreadable))
        return;
    const char *key = json_text(question, "key", NULL), *text = buffer_text(&content);
    struct strings values = {0};
    if (key && strchr(key, '.'))
        strings_add_all(&values, cJSON_GetStringValue(toml_get(toml_parse(text), key)));
    else
        values = text_values(text, key);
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
