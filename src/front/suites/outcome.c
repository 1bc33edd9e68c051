#include "front/suites/outcome.h"

static const char *const status_names[] = {"absent", "passed", "failed", "skipped", "xfailed"};

const char *test_status_name(enum test_status status)
{
    return status_names[status];
}

static enum test_status status_named(const char *name)
{
    for (enum test_status status = TEST_PASSED; status <= TEST_EXPECTED_FAILURE; status++)
        if (text_equal(name, status_names[status]))
            return status;
    return TEST_FAILED;
}

void outcome_index(struct outcome *outcome)
{
    outcome->by_id = (struct map){0};
    for (size_t i = 0; i < outcome->count; i++)
        map_put(&outcome->by_id, outcome->items[i].id, &outcome->items[i]);
}

void outcome_add_break(struct outcome *outcome, const char *message)
{
    const char *output = json_text(outcome->facts, "output", "");
    cJSON *entry = (cJSON *)outcome_break(outcome, NULL);
    if (!entry)
        entry = json_push_object(json_array_at(outcome->facts, "breaks"));
    json_set_text(entry, "message", text_trim(text_format("%s\n%s", message, output)));
}

void outcome_load(struct outcome *outcome, cJSON *facts)
{
    *outcome = (struct outcome){.facts = facts};
    json_each(entry, json_get(facts, "tests")) {
        const char *id = json_text(entry, "id", "");
        list_push(outcome, (struct test){
                               .id = id,
                               .name = json_text(entry, "name", id),
                               .file = json_text(entry, "file", NULL),
                               .message = json_text(entry, "message", NULL),
                               .line = json_int(entry, "line", 0),
                               .status = status_named(json_text(entry, "status", "")),
                               .signature = json_text(entry, "signature", ""),
                               .failed_at = json_int(entry, "failed_at", 0),
                               .cross_device = json_true(entry, "cross_device"),
                           });
    }
    outcome_index(outcome);
}

void outcome_use_exit_status(struct outcome *outcome, const char *name)
{
    int exit_code = json_int(outcome->facts, "exit_code", -1);
    const char *message = text_trim(
        text_format("exit status %d\n%s", exit_code, json_text(outcome->facts, "output", "")));
    outcome->count = 0;
    list_push(outcome, (struct test){.id = name,
                                     .name = name,
                                     .signature = "",
                                     .message = exit_code ? message : NULL,
                                     .status = exit_code ? TEST_FAILED : TEST_PASSED});
    outcome_index(outcome);
}

const struct test *outcome_find(const struct outcome *outcome, const char *id)
{
    return map_get(&outcome->by_id, id);
}

enum test_status outcome_status(const struct outcome *outcome, const char *id)
{
    const struct test *test = outcome_find(outcome, id);
    return test ? test->status : TEST_ABSENT;
}

size_t outcome_count(const struct outcome *outcome, enum test_status status)
{
    size_t count = 0;
    for (size_t i = 0; i < outcome->count; i++)
        count += outcome->items[i].status == status;
    return count;
}

const cJSON *outcome_break(const struct outcome *outcome, const char *file)
{
    json_each(entry, json_get(outcome->facts, "breaks"))
        if (text_equal(json_text(entry, "file", NULL), file))
            return entry;
    return NULL;
}

bool outcome_has_new_break(const struct outcome *outcome, const struct outcome *before)
{
    json_each(entry, json_get(outcome->facts, "breaks"))
        if (!outcome_break(before, json_text(entry, "file", NULL)))
            return true;
    return false;
}
