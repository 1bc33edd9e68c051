#include "front/gate/varying.h"

#include "front/gate/successor.h"
#include "front/progress/progress.h"

#include <ctype.h>
#include <string.h>

/* Each id is held against the patterns of its file, which are few unless nothing in it is steady.
 */
#define MOST_PATTERNS 200

/* The ids that start and end like this, of which the base has `count`. */
struct id_pattern {
    const char *start, *end;
    size_t count, taken;
};

struct id_patterns {
    struct id_pattern *items;
    size_t count;
};

static bool is_of_value(char character)
{
    return isalnum((unsigned char)character) || character == '-' || character == '.' ||
           character & 0x80;
}

/* Two random values may begin or end alike by chance, so only whole words count as common. */
static struct id_pattern pattern_of(const char *a, const char *b)
{
    size_t length_a = strlen(a), length_b = strlen(b), start = 0, end = 0;
    while (a[start] && a[start] == b[start])
        start++;
    while (start && is_of_value(a[start - 1]))
        start--;
    while (start + end < length_a && start + end < length_b &&
           a[length_a - end - 1] == b[length_b - end - 1])
        end++;
    while (end && is_of_value(a[length_a - end]))
        end--;
    return (struct id_pattern){text_copy(a, start), a + length_a - end, 1, 0};
}

static void add_pattern(struct trial *trial, const char *file, struct id_pattern pattern)
{
    struct id_patterns *known = map_get(&trial->varying, file) ?: arena_new(struct id_patterns, 1);
    map_put(&trial->varying, file, known);
    for (size_t i = 0; i < known->count; i++) {
        if (text_equal(known->items[i].start, pattern.start) &&
            text_equal(known->items[i].end, pattern.end)) {
            known->items[i].count++;
            return;
        }
    }
    if (known->count < MOST_PATTERNS)
        list_push(known, pattern);
}

/* By file and in their order, the ids of `outcome` that `other` lacks. */
static struct map ids_only_in(const struct outcome *outcome, const struct outcome *other)
{
    struct map by_file = {0};
    for (size_t i = 0; i < outcome->count; i++) {
        const struct run_test *test = &outcome->items[i];
        if (outcome_find(other, test->id))
            continue;
        struct strings *ids = map_get(&by_file, test->file ?: "") ?: arena_new(struct strings, 1);
        map_put(&by_file, test->file ?: "", ids);
        strings_add(ids, test->id);
    }
    return by_file;
}

static void learn_patterns(struct trial *trial, const struct outcome *again)
{
    struct map first = ids_only_in(&trial->base, again), second = ids_only_in(again, &trial->base);
    for (size_t i = 0; i < trial->base.count; i++) {
        const struct run_test *test = &trial->base.items[i];
        const char *file = test->file ?: "";
        const struct strings *a = map_get(&first, file), *b = map_get(&second, file);
        if (outcome_find(again, test->id))
            map_put(&trial->steady, test->id, test);
        for (size_t j = 0; a && b && a->count == b->count && j < a->count; j++)
            add_pattern(trial, file, pattern_of(a->items[j], b->items[j]));
        map_put(&first, file, NULL);
    }
}

/* The closest pattern that has not yet taken as many tests as the base has of it. */
static struct id_pattern *pattern_for(struct id_patterns *patterns, const char *id)
{
    struct id_pattern *best = NULL;
    size_t longest = 0;
    for (size_t i = 0; patterns && i < patterns->count; i++) {
        struct id_pattern *pattern = &patterns->items[i];
        size_t length = strlen(pattern->start) + strlen(pattern->end);
        if (pattern->taken < pattern->count && length >= longest && length <= strlen(id) &&
            text_starts(id, pattern->start) && text_ends(id, pattern->end)) {
            best = pattern;
            longest = length;
        }
    }
    return best;
}

void steady_ids(const struct trial *trial, struct outcome *outcome)
{
    struct map begun = {0};
    for (size_t i = 0; trial->varying.count && i < outcome->count; i++) {
        struct run_test *test = &outcome->items[i];
        const char *file = test->file ?: "";
        struct id_patterns *patterns = map_get(&trial->varying, file);
        for (size_t j = 0; patterns && !map_get(&begun, file) && j < patterns->count; j++)
            patterns->items[j].taken = 0;
        map_put(&begun, file, test);
        struct id_pattern *pattern =
            map_get(&trial->steady, test->id) ? NULL : pattern_for(patterns, test->id);
        if (!pattern)
            continue;
        const char *number = ++pattern->taken > 1 ? text_format(" #%zu", pattern->taken) : "";
        test->id = text_format("%s...%s%s", pattern->start, pattern->end, number);
        test->varies = true;
    }
    if (trial->varying.count)
        outcome_index(outcome);
}

void conform_to_trial(const struct trial *trial, struct outcome *outcome)
{
    if (trial->by_exit_status)
        outcome_use_exit_status(outcome, trial->name);
    steady_ids(trial, outcome);
}

/* Where the base's own tests ran with the patch, a rename cannot be why an id is missing. */
static bool ids_matter(const struct trial *trial)
{
    const struct outcome *later = trial->pinned.facts ? &trial->pinned : &trial->patched;
    struct map fresh = ids_only_in(later, &trial->base);
    struct families before = families_of(&trial->base), after = families_of(later);
    for (size_t i = 0; i < trial->base.count; i++) {
        const struct run_test *test = &trial->base.items[i];
        if (!outcome_find(later, test->id) && map_get(&fresh, test->file ?: "") &&
            (test->status == TEST_FAILED || !same_function_survives(test, &before, &after)))
            return true;
    }
    return false;
}

bool steady_varying_ids(struct gate *gate, struct trial *trial, struct error *err)
{
    if (!trial->patched.facts || !ids_matter(trial))
        return true;
    progress("running the base again, to see whether its tests' ids vary");
    struct suite_run *again = suite_run_new(&gate->base, trial->suite);
    if (!suite_run_all(&gate->sandbox, again, 1, err))
        return false;
    learn_patterns(trial, &again->outcome);
    steady_ids(trial, &trial->base);
    steady_ids(trial, &trial->patched);
    steady_ids(trial, &trial->pinned);
    return true;
}

struct strings selection_of(const struct trial *trial, const struct strings *ids)
{
    const struct strings everything = {0};
    bool whole = trial->by_exit_status;
    strings_each(id, ids) {
        const struct run_test *test = outcome_find(&trial->base, id);
        whole = whole || (test && test->varies);
    }
    return whole ? everything : *ids;
}

bool can_select(const struct gate *gate, const struct trial *trial)
{
    return !trial->by_exit_status && !gate->patched.suites[trial->suite].description->only_whole;
}
