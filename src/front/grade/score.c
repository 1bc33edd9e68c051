#include "front/grade/score.h"

#include <string.h>

/* The tests by each name under which one of the harness's log parsers would file them. */
struct names {
    struct map tests;
    struct strings ids;
};

static bool passes(const struct run_test *test)
{
    return test->status == TEST_PASSED || test->status == TEST_EXPECTED_FAILURE;
}

/* Of several tests with one name, the harness keeps the last line that it reads. */
static void add_in_run_order(struct names *names, const char *name, const struct run_test *test)
{
    if (!map_get(&names->tests, name) || test->status == TEST_PASSED || test->status == TEST_FAILED)
        map_put(&names->tests, name, test);
}

/* pytest's summary lists the failures last. */
static void add_in_summary_order(struct names *names, const char *name, const struct run_test *test)
{
    const struct run_test *known = map_get(&names->tests, name);
    if (!known || known->status != TEST_FAILED)
        add_in_run_order(names, name, test);
}

static void add_node_id(struct names *names, const struct run_test *test)
{
    strings_add(&names->ids, test->id);
    add_in_summary_order(names, test->id, test);
    /* Most parsers stop at a space. matplotlib's spells two constants as numbers. */
    const char *word = text_copy(test->id, strcspn(test->id, " \t"));
    word =
        text_substitute(text_substitute(word, "MouseButton.LEFT", "1"), "MouseButton.RIGHT", "3");
    add_in_summary_order(names, word, test);
    /* Another shortens a parameter that is a path. */
    const char *open = strchr(word, '[');
    if (open && open[1] == '/' && text_ends(word, "]"))
        add_in_summary_order(
            names, text_format("%.*s[%s", (int)(open - word), word, strrchr(word, '/')), test);
}

/* "test_a (module.Class)", to which Python 3.11 adds ".test_a"; and a docstring's first line. */
static void add_title(struct names *names, const struct run_test *test)
{
    struct strings lines = text_split(test->title, '\n');
    strings_each(line, &lines)
        add_in_run_order(names, text_trim(line), test);
    const char *first = lines.items[0];
    const char *ending = text_format(".%.*s)", (int)strcspn(first, " "), first);
    int kept = (int)strlen(first) - (text_ends(first, ending) ? (int)strlen(ending) : 1);
    if (text_ends(first, ")"))
        add_in_run_order(
            names, text_format("%.*s%s", kept, first, text_ends(first, ending) ? ")" : ending),
            test);
}

/* Its test has the worst result of them all. */
static bool is_subtest(const struct outcome *outcome, const char *id)
{
    for (const char *at = id; (at = strstr(at, " > ")); at++)
        if (outcome_find(outcome, text_copy(id, (size_t)(at - id))))
            return true;
    return false;
}

static void add_outcome(struct names *names, const struct outcome *outcome)
{
    list_each(test, outcome) {
        const char *scope = strstr(test->id, "::");
        if (test->file && text_ends(test->file, ".py") && is_subtest(outcome, test->id))
            continue;
        add_node_id(names, test);
        if (test->title)
            add_title(names, test);
        else if (scope && !strstr(scope + 2, "::"))
            add_in_run_order(names, scope + 2, test);
    }
}

static bool is_truncated(const char *id)
{
    int depth = 0;
    for (const char *at = id; *at; at++)
        depth += (*at == '[') - (*at == ']');
    return depth > 0;
}

/* An id that was cut inside its parameters stands for all that start so, and they must agree. */
static const struct run_test *find_truncated(const struct names *names, const char *id)
{
    const struct run_test *found = NULL;
    strings_each(name, &names->ids) {
        const struct run_test *test = text_starts(name, id) ? map_get(&names->tests, name) : NULL;
        if (test && found && passes(test) != passes(found))
            return NULL;
        found = found ?: test;
    }
    return found;
}

static const struct run_test *find(const struct names *names, const char *id)
{
    const struct run_test *test = map_get(&names->tests, id);
    if (test || is_truncated(id))
        return test ?: find_truncated(names, id);
    /* unittest ends no line after a failed subtest, so the next test's name was read with it. */
    const char *last = NULL;
    for (const char *at = id; (at = strstr(at, " ... ")); at++)
        last = at + strlen(" ... ");
    return last ? map_get(&names->tests, last) : NULL;
}

static void check(struct score *score, const struct names *names, const char *key,
                  const struct strings *ids, bool may_skip)
{
    struct strings success = {0}, failure = {0};
    strings_each(id, ids) {
        const struct run_test *test = find(names, id);
        bool holds = test && (passes(test) || (may_skip && test->status == TEST_SKIPPED));
        strings_add(holds ? &success : &failure, id);
        if (!holds)
            list_push(&score->misses, (struct miss){id, test});
    }
    json_set_strings(json_object_at(score->tests_status, key), "success", &success);
    json_set_strings(json_object_at(score->tests_status, key), "failure", &failure);
}

static bool failed_without_cause(const struct outcome *outcome)
{
    if (!outcome->facts || !outcome->facts->exit_code || outcome_count(outcome, TEST_FAILED))
        return false;
    /* Our planted test fails every run, so the account of the run has the say. */
    return outcome_break(outcome, NULL);
}

struct score score_of(const struct gate *gate, const struct task *task, bool of_base)
{
    struct score score = {.tests_status = cJSON_CreateObject()};
    struct names names = {0};
    for (size_t i = 0; gate->trials && i < gate->project.suites.count; i++) {
        const struct outcome *outcome = of_base ? &gate->trials[i].base : &gate->trials[i].patched;
        add_outcome(&names, outcome);
        score.any_passed |= outcome_count(outcome, TEST_PASSED) > 0;
        score.unexplained |=
            failed_without_cause(outcome) || (outcome->facts && outcome->facts->limit);
    }
    check(&score, &names, "FAIL_TO_PASS", &task->fail_to_pass, false);
    size_t unfixed = score.misses.count;
    check(&score, &names, "PASS_TO_PASS", &task->pass_to_pass, true);
    score.regressions = score.misses.count - unfixed;
    score.resolved = !score.misses.count && !score.unexplained;
    return score;
}
