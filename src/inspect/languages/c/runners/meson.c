/* Meson. A test's id is SUITE+SUITE:NAME, or its name alone; Meson allows no colon in a name. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/c/runners/build.h"
#include "inspect/languages/c/runners/calls.h"
#include "inspect/project/index.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define OUTPUT_LINES 12

static bool defines_tests(const char *text)
{
    struct build_calls calls = meson_parse(text);
    list_each(call, &calls)
        if (text_equal(call->name, "test"))
            return true;
    return false;
}

/* A feature that is left to Meson is on wherever it can be. */
static struct strings test_options(const char *directory)
{
    const char *text = project_read(path_join(directory, "meson.options"))
                           ?: project_read(path_join(directory, "meson_options.txt"));
    struct build_calls calls = meson_parse(text ?: "");
    struct strings options = {0};
    list_each(call, &calls) {
        const struct strings *words = &call->arguments;
        const char *name = words->count ? text_substitute(words->items[0], "'", "") : "";
        const char *value = strings_contain(words, "'boolean'")    ? "true"
                            : !strings_contain(words, "'feature'") ? NULL
                            : strings_contain(words, "'disabled'") ? "enabled"
                                                                   : NULL;
        if (value && turns_tests_on(name))
            strings_add(&options, text_format("-D%s=%s", name, value));
    }
    return options;
}

static void add_suite(struct suite_description_list *suites, const char *directory,
                      const struct strings *arguments)
{
    struct strings options = test_options(directory);
    struct suite_description *suite =
        suite_add(suites, "meson", directory, "meson", "meson setup && meson test");
    strings_add_all(&suite->tools, "ninja", "cc", "c++", "gcov", "pkg-config");
    json_set_strings(suite->own, "options", &options);
    json_set_strings(suite->own, "arguments", arguments);
}

/* A project that offers CMake too has the same tests there. Python's own tools build the
 * extensions of a package, and run its tests. */
static void detect_meson(const cJSON *config, struct suite_description_list *suites)
{
    struct strings projects = build_projects("meson.build", defines_tests, config);
    struct map taken = {0};
    list_each(suite, suites)
        if (text_equal(suite->framework, "ctest"))
            map_put(&taken, suite->directory, suite->directory);
    strings_each(project, &projects)
        if (!map_get(&taken, project) &&
            !strstr(project_read(path_join(project, "pyproject.toml")) ?: "", "mesonpy"))
            add_suite(suites, project, &(struct strings){0});
}

static bool recognise_meson(const struct strings *words, struct suite_description_list *suites)
{
    if (words->count < 2 || !text_equal(words->items[0], "meson") ||
        !text_equal(words->items[1], "test") || !file_exists("meson.build"))
        return false;
    struct strings arguments = {0};
    for (size_t i = 2; i < words->count; i++) {
        const char *word = words->items[i];
        if (text_starts(word, "--repeat") || text_is(word, "--benchmark", "--list"))
            return false;
        if (text_is(word, "-C", "--logbase", "--maxfail"))
            i++;
        else if (!text_starts(word, "-C") && !text_starts(word, "--logbase=") &&
                 !text_starts(word, "--maxfail=") &&
                 !text_is(word, "--no-rebuild", "-q", "--quiet"))
            strings_add(&arguments, word);
    }
    add_suite(suites, ".", &arguments);
    return true;
}

static bool plan_meson(struct plan *plan, struct error *err)
{
    if (!build_plan(plan, "meson", &(struct strings){0}, err))
        return false;
    struct strings names = {0};
    strings_each(id, &plan->request->only) {
        const char *name = strrchr(id, ':') ? strrchr(id, ':') + 1 : id;
        const char *number = strrchr(name, '#');
        bool repeated = number && number > name && number[-1] == ' ' &&
                        strspn(number + 1, "0123456789") == strlen(number + 1);
        strings_add(&names, text_format(":%.*s", repeated ? (int)(number - 1 - name) : -1, name));
    }
    names = strings_distinct(names);
    strings_extend(&plan->argv, &names);
    if (plan->request->fail_fast)
        strings_add(&plan->argv, "--maxfail=1");
    return true;
}

/* Gives the ids by the names in Meson's log. Those depend on its version, and on whether other
 * tests are in other suites. */
static struct map ids_by_label(struct results *results)
{
    struct buffer text = results_read(results, "listed.json");
    struct map ids = {0};
    cJSON *listed = NULL;
    struct error err;
    if (!json_parse(text.data, text.length, "Meson's list of tests", &listed, &err))
        results_unreadable(results, err.message);
    json_each(test, listed) {
        struct strings given = json_strings(test, "suite"), suites = {0};
        const char *name = json_text(test, "name", ""), *project = "";
        strings_each(suite, &given) {
            project = text_copy(suite, strcspn(suite, ":"));
            if (strchr(suite, ':'))
                strings_add(&suites, strchr(suite, ':') + 1);
        }
        const char *group = strings_join(&suites, "+"), *colon = *group ? ":" : "";
        const char *id = text_format("%s%s%s", group, colon, name);
        map_put(&ids, name, id);
        map_put(&ids, text_format("%s%s%s / %s", project, colon, group, name), id);
        map_put(&ids, text_format("%s%s%s:%s", group, *group ? " - " : "", project, name), id);
    }
    return ids;
}

static const char *explain(const cJSON *entry)
{
    const char *result = json_text(entry, "result", ""), *cause = "";
    int code = json_int(entry, "returncode", 0);
    if (text_equal(result, "TIMEOUT"))
        cause = "It took longer than its timeout in Meson.";
    else if (text_equal(result, "UNEXPECTEDPASS"))
        cause = "It passed, and was expected to fail.";
    else if (code < 0 && code >= -SIGSYS)
        cause = text_format("It crashed with SIG%s.", sigabbrev_np(-code));
    struct strings parts = {0};
    const struct strings *said =
        strings_of(cause, json_text(entry, "stdout", ""), json_text(entry, "stderr", ""));
    strings_each(part, said)
        if (*text_trim(part))
            strings_add(&parts, text_last_lines(text_trim(part), OUTPUT_LINES));
    return parts.count ? strings_join(&parts, "\n") : text_format("exit status %d", code);
}

static void add_test(struct results *results, const struct map *ids, const cJSON *entry)
{
    const char *label = json_text(entry, "name", ""), *result = json_text(entry, "result", "");
    const char *id = map_get(ids, label) ?: label;
    struct test_result test = {
        .id = text_format("%s%s", build_id_prefix(results->directory), id),
        .name = strrchr(id, ':') ? strrchr(id, ':') + 1 : id,
        .key = label,
        .status = text_equal(result, "OK")             ? TEST_PASSED
                  : text_is(result, "SKIP", "IGNORED") ? TEST_SKIPPED
                  : text_equal(result, "EXPECTEDFAIL") ? TEST_EXPECTED_FAILURE
                                                       : TEST_FAILED,
        .timed = true,
        .ms = json_number(entry, "duration", 0) * 1000,
    };
    /* --maxfail ends the tests that are running. */
    if (text_equal(result, "INTERRUPT") && results->request->fail_fast)
        return;
    test.message = test.status == TEST_FAILED ? explain(entry) : NULL;
    results->reply->coverage_includes_skips |= test.status == TEST_SKIPPED;
    results_add_test(results, &test);
}

static int by_start(const void *first, const void *second)
{
    double a = json_number(*(const cJSON *const *)first, "starttime", 0);
    double b = json_number(*(const cJSON *const *)second, "starttime", 0);
    return (a > b) - (a < b);
}

/* Each test's line starts with its number and the number of all, as in ` 1/12 `. */
static void read_log(struct results *results)
{
    const char *log = results_read(results, "meson.log").data;
    struct strings lines = text_split(log, '\n');
    strings_each(line, &lines) {
        char *rest = NULL;
        if (!results->run.declares && strtoul(line, &rest, 10) && *rest == '/') {
            results->run.declares = true;
            results->run.declared = strtoul(rest + 1, NULL, 10);
        }
    }
    results->run.ended = results->run.declares ? strstr(log, "\nOk: ") : strstr(log, "defined.");
}

static bool read_meson(struct results *results, struct error *err)
{
    (void)err;
    struct buffer log = results_read(results, "build.log");
    if (log.length) {
        const char *message = build_error(log.data), *absent = strstr(message, "Dependency \"");
        absent = absent && strstr(absent, "not found") ? absent + strlen("Dependency \"") : NULL;
        if (strstr(message, "downloading is disabled"))
            message = text_format("Run 'meson subprojects download' first.\n%s", message);
        results_add_break(results, NULL, message,
                          absent ? text_copy(absent, strcspn(absent, "\"")) : NULL);
        return true;
    }
    struct map ids = ids_by_label(results);
    struct {
        const cJSON **items;
        size_t count;
    } entries = {0};
    json_each(entry, results_read_lines(results, "tests.json", NULL))
        list_push(&entries, entry);
    /* Tests of one name are numbered, and they end in any order. */
    if (entries.count)
        qsort(entries.items, entries.count, sizeof(const cJSON *), by_start);
    list_each(entry, &entries)
        add_test(results, &ids, *entry);
    results->run.entries = entries.count;
    read_log(results);
    build_read_coverage(results);
    return true;
}

static void pin_meson(const struct suite_description *suite, const struct change_set *changes,
                      const struct changed_file *file, struct pin *pin)
{
    (void)suite, (void)changes;
    pin_test_program(file, pin);
    /* The copy in subprojects/ is the one that the base's wrap file brought. */
    if (text_ends(file->path, ".wrap") && file->before.exists && file->after.exists)
        pin->refetches = true;
    if (pin->kind == PIN_NOTHING && text_equal(path_base(file->path), "meson.build"))
        meson_pin_tests(file, pin);
}

const struct framework meson_framework = {
    .name = "meson",
    .detect = detect_meson,
    .recognise = recognise_meson,
    .builds_itself = true,
    .plan = plan_meson,
    .read_results = read_meson,
    .pin = pin_meson,
};
