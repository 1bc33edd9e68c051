#include "front/suites/outcome.h"

void outcome_index(struct outcome *outcome)
{
    outcome->by_id = (struct map){0};
    for (size_t i = 0; i < outcome->count; i++)
        map_put(&outcome->by_id, outcome->items[i].id, &outcome->items[i]);
}

void outcome_add_break(struct outcome *outcome, const char *message)
{
    message = text_trim(text_format("%s\n%s", message, outcome->facts->output));
    list_push(&outcome->breaks, (struct run_break){.message = message, .signature = ""});
}

void outcome_load(struct outcome *outcome, struct results_reply *facts)
{
    *outcome = (struct outcome){.facts = facts};
    list_each(reported, &facts->tests) {
        struct run_test test = *reported;
        test.name = test.name ?: test.id;
        test.signature = test.signature ?: "";
        list_push(outcome, test);
    }
    list_each(broken, &facts->breaks) {
        list_push(&outcome->breaks, *broken);
        if (broken->file && !outcome_break(outcome, broken->file))
            map_put(&outcome->broken_files, broken->file, broken);
    }
    list_each(file, &facts->coverage)
        map_put(&outcome->coverage, file->path, file);
    outcome_index(outcome);
}

void outcome_use_exit_status(struct outcome *outcome, const char *name)
{
    int exit_code = outcome->facts->exit_code;
    const char *message =
        text_trim(text_format("exit status %d\n%s", exit_code, outcome->facts->output));
    outcome->count = 0;
    list_push(outcome, (struct run_test){.id = name,
                                         .name = name,
                                         .signature = "",
                                         .message = exit_code ? message : NULL,
                                         .status = exit_code ? TEST_FAILED : TEST_PASSED});
    outcome_index(outcome);
}

const struct run_test *outcome_find(const struct outcome *outcome, const char *id)
{
    return map_get(&outcome->by_id, id);
}

enum test_status outcome_status(const struct outcome *outcome, const char *id)
{
    const struct run_test *test = outcome_find(outcome, id);
    return test ? test->status : TEST_ABSENT;
}

size_t outcome_count(const struct outcome *outcome, enum test_status status)
{
    size_t count = 0;
    for (size_t i = 0; i < outcome->count; i++)
        count += outcome->items[i].status == status;
    return count;
}

const struct run_break *outcome_break(const struct outcome *outcome, const char *file)
{
    if (file)
        return map_get(&outcome->broken_files, file);
    list_each(entry, &outcome->breaks)
        if (!entry->file)
            return entry;
    return NULL;
}

bool outcome_has_new_break(const struct outcome *outcome, const struct outcome *before)
{
    list_each(entry, &outcome->breaks)
        if (!outcome_break(before, entry->file))
            return true;
    return false;
}

const struct run_break *outcome_first_break(const struct outcome *outcome)
{
    return outcome->breaks.items;
}

const struct file_coverage *outcome_coverage(const struct outcome *outcome, const char *path)
{
    return map_get(&outcome->coverage, path);
}

bool outcome_has_failures(const struct outcome *outcome)
{
    return outcome_count(outcome, TEST_FAILED) || outcome_count(outcome, TEST_EXPECTED_FAILURE);
}
