#include "front/grade/task.h"

#include "common/path.h"

#include <string.h>

static bool read_ids(const cJSON *value, const char *key, struct strings *ids, struct error *err)
{
    cJSON *list = json_get(value, key);
    const char *held = cJSON_GetStringValue(list);
    if (held && !json_parse(held, strlen(held), key, &list, err))
        list = NULL;
    bool all_ids = cJSON_IsArray(list);
    json_each(id, list) {
        all_ids = all_ids && cJSON_IsString(id);
        strings_add(ids, id->valuestring);
    }
    return all_ids ||
           fail(err, "\"%s\" must be a list of test ids, or a string that holds one", key);
}

static bool read_members(const cJSON *value, struct task *task, struct error *err)
{
    const cJSON *version = json_get(value, "version");
    task->id = json_text(value, "instance_id", "");
    task->repo = json_text(value, "repo", "");
    task->version = cJSON_IsNumber(version) ? json_print(version) : json_text(value, "version", "");
    task->commit = json_text(value, "base_commit", "");
    task->patch = json_text(value, "patch", "");
    task->test_patch = json_text(value, "test_patch", "");
    if (!*task->id)
        return fail(err, "a task needs an \"instance_id\"");
    if (!path_is_plain(task->repo))
        return fail(err, "\"repo\" must be OWNER/NAME");
    if (strlen(task->commit) < 7 || task->commit[strspn(task->commit, "0123456789abcdefABCDEF")])
        return fail(err, "\"base_commit\" must be a commit's hash");
    if (!read_ids(value, "FAIL_TO_PASS", &task->fail_to_pass, err) ||
        !read_ids(value, "PASS_TO_PASS", &task->pass_to_pass, err))
        return false;
    return task->fail_to_pass.count + task->pass_to_pass.count ||
           fail(err, "the task names no test");
}

bool task_read(const cJSON *value, const char *place, struct task *task, struct error *err)
{
    *task = (struct task){.place = place};
    return read_members(value, task, err) || fail_context(err, "%s", place);
}
