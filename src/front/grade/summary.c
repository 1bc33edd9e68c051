#include "front/grade/summary.h"

#include "common/buffer.h"
#include "front/batch/results.h"
#include "front/grade/examine.h"

#include <string.h>

#define HARNESS_SCHEMA 2

enum group {
    SUBMITTED,
    COMPLETED,
    INCOMPLETE,
    RESOLVED,
    UNRESOLVED,
    EMPTY,
    ERROR,
    INFRA_FAILURE,
    MERGED,
    DOUBTED,
    BREAKING,
    GROUP_COUNT
};

static const char *const group_names[GROUP_COUNT] = {
    "submitted",        "completed", "incomplete",    "resolved",       "unresolved",
    "empty_patch",      "error",     "infra_failure", "resolved_merge", "resolved_not_merge",
    "resolved_breaking"};

struct model {
    struct strings groups[GROUP_COUNT];
    struct map graded; /* the tasks that it has a result for */
};

#define IN(group) (1U << (group))

static unsigned groups_of(const struct result *result)
{
    struct error ignored;
    cJSON *record = NULL;
    line_parse(&result->line, &record, &ignored);
    const char *outcome = json_text(record, "outcome", OUTCOME_ERROR);
    if (text_equal(outcome, OUTCOME_RESOLVED))
        return IN(COMPLETED) | IN(RESOLVED) |
               IN(result->exit_status == VERDICT_MERGE ? MERGED : DOUBTED) |
               (json_first(json_get(record, "breaks")) ? IN(BREAKING) : 0);
    if (text_equal(outcome, OUTCOME_UNRESOLVED))
        return IN(COMPLETED) | IN(UNRESOLVED);
    if (text_equal(outcome, OUTCOME_EMPTY))
        return IN(EMPTY);
    /* To the harness, a patch that does not apply is an error too. */
    return IN(ERROR) | (text_equal(outcome, OUTCOME_UNAPPLIED) ? 0 : IN(INFRA_FAILURE));
}

static void count(struct model *model, const struct submission *submission,
                  const struct result *result)
{
    struct arena_mark mark = arena_mark();
    unsigned groups = IN(SUBMITTED) | (result && submission->task ? groups_of(result) : 0);
    arena_rewind(mark);
    for (int group = 0; group < GROUP_COUNT; group++)
        if (groups & IN(group))
            strings_add(&model->groups[group], submission->instance);
    if (result)
        map_put(&model->graded, submission->instance, result);
}

static cJSON *describe(const struct roster *roster, struct model *model)
{
    cJSON *report = cJSON_CreateObject();
    strings_each(instance, &roster->instances)
        if (!map_get(&model->graded, instance))
            strings_add(&model->groups[INCOMPLETE], instance);
    json_set_number(report, "total_instances", (double)roster->instances.count);
    for (int group = 0; group < GROUP_COUNT; group++)
        json_set_number(report, text_format("%s_instances", group_names[group]),
                        (double)model->groups[group].count);
    for (int group = 0; group < GROUP_COUNT; group++) {
        strings_sort(&model->groups[group]);
        json_set_strings(report, text_format("%s_ids", group_names[group]), &model->groups[group]);
    }
    json_set_number(report, "schema_version", HARNESS_SCHEMA);
    return report;
}

bool summary_make(const struct roster *roster, int results_fd, const char *path, cJSON **summary,
                  struct error *err)
{
    struct map results = {0}, models = {0};
    struct strings names = {0};
    off_t whole = 0;
    if (!results_index(results_fd, path, &results, &whole, err))
        return false;
    list_each(job, &roster->jobs) {
        const struct submission *submission = job->own;
        if (!submission->model)
            continue;
        if (!map_get(&models, submission->model)) {
            map_put(&models, submission->model, arena_new(struct model, 1));
            strings_add(&names, submission->model);
        }
        count(map_get(&models, submission->model), submission, map_get(&results, job->id));
    }
    *summary = cJSON_CreateObject();
    strings_each(name, &names)
        cJSON_AddItemToObject(*summary, name, describe(roster, map_get(&models, name)));
    return true;
}

const char *summary_table(const cJSON *summary)
{
    static const struct {
        const char *title;
        enum group group;
    } columns[] = {{"submitted", SUBMITTED}, {"unresolved", UNRESOLVED}, {"empty", EMPTY},
                   {"errors", ERROR},        {"resolved", RESOLVED},     {"MERGE", MERGED},
                   {"breaking", BREAKING}};
    struct buffer table = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        buffer_format(&table, "%s  ", columns[i].title);
    buffer_add_text(&table, " score  model\n");
    json_each(report, summary) {
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            buffer_format(
                &table, "%*d  ", (int)strlen(columns[i].title),
                json_int(report, text_format("%s_instances", group_names[columns[i].group]), 0));
        buffer_format(&table, "%5.1f%%  %s\n",
                      100 * json_number(report, "resolved_instances", 0) /
                          json_number(report, "total_instances", 1),
                      text_printable_line(report->string));
    }
    return buffer_text(&table);
}
