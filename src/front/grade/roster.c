#include "front/grade/roster.h"

#define UNNAMED_MODEL "unnamed"

struct loading {
    struct roster *roster;
    struct entries tasks;
    struct map by_instance, ids;
    bool gold, *has_gold;
};

static const char *explain(const struct entry *entry, const char *problem)
{
    struct arena_mark mark = arena_mark();
    struct error err;
    cJSON *value = NULL;
    bool parsed = entry_parse(entry, &value, &err);
    arena_rewind(mark);
    return parsed ? text_format("%s: %s", entry->place, problem) : text_format("%s", err.message);
}

static void add_job(struct loading *loading, struct submission given)
{
    struct submission *submission = arena_new(struct submission, 1);
    struct batch_job job = job_of_line(&given.entry->line);
    *submission = given;
    job.own = submission;
    job.id =
        given.instance && given.model ? text_format("%s %s", given.instance, given.model) : NULL;
    const struct submission *earlier = job.id ? map_get(&loading->ids, job.id) : NULL;
    if (earlier) {
        submission->fault =
            text_format("%s: %s has a patch by %s for %s already; give each "
                        "attempt its own model_name_or_path",
                        given.entry->place, earlier->entry->place, given.model, given.instance);
        submission->model = NULL;
    }
    if (earlier || !job.id)
        job.id = given.entry->place;
    /* The two files may have one name. */
    while (map_get(&loading->ids, job.id))
        job.id = text_format("%s'", job.id);
    map_put(&loading->ids, job.id, submission);
    job.base = given.task ? (size_t)(given.task - loading->tasks.items) : loading->tasks.count;
    list_push(&loading->roster->jobs, job);
}

static void add_gold(struct loading *loading, const struct entry *task, const char *instance)
{
    bool *has_gold = &loading->has_gold[task - loading->tasks.items];
    if (loading->gold && !*has_gold)
        add_job(loading, (struct submission){task, task, instance, GOLD_MODEL, .is_gold = true});
    *has_gold = true;
}

static void add_task(struct loading *loading, const struct entry *task)
{
    const char *instance = entry_name(task, "instance_id");
    const struct entry *earlier = instance ? map_get(&loading->by_instance, instance) : NULL;
    if (!instance || earlier) {
        const char *problem =
            earlier ? text_format("%s has the id %s already", earlier->place, instance)
                    : "a task needs an \"instance_id\"";
        add_job(loading, (struct submission){task, .fault = explain(task, problem)});
        return;
    }
    map_put(&loading->by_instance, instance, task);
    strings_add(&loading->roster->instances, instance);
}

static void add_prediction(struct loading *loading, const struct entry *entry)
{
    struct submission submission = {entry, .instance = entry_name(entry, "instance_id")};
    if (!submission.instance) {
        submission.fault = explain(entry, "a prediction needs an \"instance_id\"");
    } else {
        submission.model = entry_name(entry, "model_name_or_path") ?: UNNAMED_MODEL;
        submission.task = map_get(&loading->by_instance, submission.instance);
        if (submission.task)
            add_gold(loading, submission.task, submission.instance);
        else
            submission.fault =
                text_format("%s: no task has the id %s", entry->place, submission.instance);
    }
    add_job(loading, submission);
}

bool roster_load(const char *tasks, const char *predictions, bool gold, struct roster *roster,
                 struct error *err)
{
    struct loading loading = {roster, .gold = gold};
    struct entries entries = {0};
    if (!entries_load(tasks, &loading.tasks, err) ||
        (predictions && !entries_load(predictions, &entries, err)))
        return false;
    *roster = (struct roster){.jobs.base_count = loading.tasks.count + 1};
    loading.has_gold = arena_new(bool, loading.tasks.count + 1);
    list_each(task, &loading.tasks)
        add_task(&loading, task);
    if (!roster->instances.count)
        return fail(err, "%s holds no task with an \"instance_id\"", tasks);
    list_each(entry, &entries)
        add_prediction(&loading, entry);
    strings_each(instance, &roster->instances)
        if (!predictions)
            add_gold(&loading, map_get(&loading.by_instance, instance), instance);
    for (size_t i = 0; i < roster->jobs.count; i++)
        roster->jobs.items[i].place = i;
    return true;
}

bool submission_patch(const struct submission *submission, const char **patch, struct error *err)
{
    const char *key = submission->is_gold ? "patch" : "model_patch";
    cJSON *value = NULL;
    if (submission->fault)
        return fail(err, "%s", submission->fault);
    if (!entry_parse(submission->entry, &value, err))
        return false;
    *patch = json_text(value, key, "");
    return cJSON_IsString(json_get(value, key)) || cJSON_IsNull(json_get(value, key)) ||
           fail(err, "%s: \"%s\" must be a string, or null", submission->entry->place, key);
}
