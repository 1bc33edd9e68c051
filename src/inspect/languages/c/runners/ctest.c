/* CMake and CTest. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/formats/junit.h"
#include "inspect/languages/c/runners/build.h"
#include "inspect/languages/c/runners/calls.h"
#include "inspect/project/index.h"

#include "common/process.h"
#include "inspect/steps/suggestions.h"
#include <stdlib.h>
#include <string.h>

static bool enables_testing(const char *text)
{
    struct build_calls calls = cmake_parse(text);
    list_each(call, &calls)
        if (text_is(call->name, "enable_testing", "add_test") ||
            (text_equal(call->name, "include") && strings_contain(&call->arguments, "CTest")))
            return true;
    return false;
}

static void add_suite(struct suite_description_list *suites, const char *directory,
                      const struct strings *arguments)
{
    struct strings options = {0};
    struct build_calls top =
        cmake_parse(project_read(path_join(directory, "CMakeLists.txt")) ?: "");
    list_each(command, &top) {
        if (text_is(command->name, "option", "cmake_dependent_option") &&
            command->arguments.count && turns_tests_on(command->arguments.items[0]))
            strings_add(&options, text_format("-D%s=ON", command->arguments.items[0]));
    }
    struct suite_description *suite =
        suite_add(suites, "ctest", directory, "ctest", "cmake && cmake --build && ctest");
    strings_add_all(&suite->probe, "--version");
    strings_add_all(&suite->tools, "cmake", "make", "ninja", "cc", "c++", "gcov");
    json_set_strings(suite->own, "options", &options);
    json_set_strings(suite->own, "arguments", arguments);
    suite->remedy = "install CMake 3.21 or newer";
    fetched_find(suite);
}

/* Tests that share files fail at random side by side, so the project has to say that they can. */
static bool runs_in_parallel(void)
{
    struct suggestion_list commands = ci_commands();
    list_each(entry, &commands) {
        const char *call = strstr(entry->command, "ctest ") ?: "";
        call = text_copy(call, strcspn(call, "&;|"));
        if (strstr(call, " -j") || strstr(call, " --parallel"))
            return true;
    }
    return false;
}

static void detect_ctest(const cJSON *config, struct suite_description_list *suites)
{
    struct strings projects = build_projects("CMakeLists.txt", enables_testing, config);
    bool parallel = projects.count && runs_in_parallel();
    strings_each(project, &projects) {
        add_suite(suites, project, &(struct strings){0});
        json_set_bool(suites->items[suites->count - 1].own, "parallel", parallel);
    }
}

static bool recognise_ctest(const struct strings *words, struct suite_description_list *suites)
{
    if (!words->count || !text_equal(words->items[0], "ctest") || !file_exists("CMakeLists.txt"))
        return false;
    struct strings arguments = {0};
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        if (text_starts(word, "--preset") || text_is(word, "-S", "--build-and-test"))
            return false;
        if (text_is(word, "--test-dir", "--output-junit"))
            i++;
        else if (!text_equal(word, "--stop-on-failure"))
            strings_add(&arguments, word);
    }
    add_suite(suites, ".", &arguments);
    return true;
}

static const char *pattern_of(const struct plan *plan)
{
    struct buffer pattern = {0};
    const char *prefix = build_id_prefix(plan->directory);
    strings_each(id, &plan->request->only) {
        buffer_add_text(&pattern, pattern.length ? "|^" : "^");
        for (const char *at = id + (text_starts(id, prefix) ? strlen(prefix) : 0); *at; at++)
            buffer_format(&pattern, "%s%c", strchr("^$.[]()*+?|\\", *at) ? "\\" : "", *at);
        buffer_add_text(&pattern, "$");
    }
    return buffer_text(&pattern);
}

static bool plan_ctest(struct plan *plan, struct error *err)
{
    struct strings copies = fetched_options(plan->suite);
    if (!build_plan(plan, "ctest", &copies, err))
        return false;
    if (json_true(plan->suite->own, "parallel"))
        strings_add(&plan->argv, text_format("-j%zu", processor_count()));
    if (plan->request->only.count)
        strings_add_all(&plan->argv, "-R", pattern_of(plan));
    if (plan->request->fail_fast)
        strings_add(&plan->argv, "--stop-on-failure");
    return true;
}

/* The word that follows `opening`, or NULL. */
static const char *word_after(const char *text, const char *opening)
{
    const char *at = strstr(text, opening);
    return at ? text_copy(at + strlen(opening), strcspn(at + strlen(opening), " :\n")) : NULL;
}

static void add_build_break(struct results *results, const char *log)
{
    const char *error = strstr(log, "CMake Error") ?: "", *message = build_error(log);
    const char *unfetched = word_after(error, "Build step for ");
    if (unfetched)
        message =
            text_format("FetchContent cannot download %s here. Configure the project once, as "
                        "with 'cmake -B build', and its build/_deps will be used.\n%s",
                        unfetched, message);
    results_add_break(results, NULL, message, word_after(error, "Could NOT find "));
}

/* Notes the tests that were started. Gives, by name, the signal that ended one. */
static struct map read_log(struct results *results)
{
    static const char *const signals[][2] = {{"***Exception: SegFault", "SIGSEGV"},
                                             {"***Exception: Illegal", "SIGILL"},
                                             {"***Exception: Numerical", "SIGFPE"},
                                             {"Bus error***", "SIGBUS"},
                                             {" aborted***", "SIGABRT"}};
    struct strings lines = text_split(results_read(results, "ctest.log").data, '\n');
    struct map names = {0}, crashes = {0};
    strings_each(line, &lines) {
        const char *start = line + strspn(line, " "), *name = strstr(line, ": ");
        const char *number = strchr(line, '#');
        const char *started = text_starts(start, "Start ") && name
                                  ? text_format("%ld", strtol(start + strlen("Start "), NULL, 10))
                                  : NULL;
        /* A test that runs CTest itself may print the same numbers. */
        if (started && !map_get(&names, started)) {
            map_put(&names, started, name + 2);
            strings_add(&results->run.collected,
                        text_format("%s%s", build_id_prefix(results->directory), name + 2));
        }
        name = number ? map_get(&names, text_format("%ld", strtol(number + 1, NULL, 10))) : NULL;
        for (size_t i = 0; name && i < COUNT_OF(signals); i++)
            if (strstr(line, signals[i][0]))
                map_put(&crashes, name, text_format("It crashed with %s.", signals[i][1]));
    }
    return crashes;
}

static bool read_ctest(struct results *results, struct error *err)
{
    (void)err;
    struct buffer log = results_read(results, "build.log"),
                  xml = results_read(results, "ctest.xml");
    if (log.length) {
        add_build_break(results, log.data);
        return true;
    }
    struct junit_report report = junit_parse(xml.data, xml.length);
    struct map crashes = read_log(results);
    for (size_t i = 0; i < report.count; i++) {
        struct test_result test = report.items[i].result;
        const char *reason = test.message ?: "";
        /* CTest calls a test that it could not start skipped, though it counts it as failed. */
        if (test.status == TEST_SKIPPED && *reason && !text_starts(reason, "SKIP_") &&
            !text_equal(reason, "Disabled"))
            test.status = TEST_FAILED;
        results->reply->coverage_includes_skips |= text_starts(reason, "SKIP_");
        test.id = text_format("%s%s", build_id_prefix(results->directory), test.name);
        test.key = test.name;
        reason = text_equal(reason, "Failed") ? "" : reason;
        test.message =
            text_trim(text_format("%s\n%s\n%s", (const char *)map_get(&crashes, test.name) ?: "",
                                  text_last_lines(report.items[i].output, 12), reason));
        if (test.status != TEST_FAILED)
            test.message = NULL;
        results_add_test(results, &test);
    }
    results->run.ended = !report.error;
    results->run.declared_failures = report.declared_failures;
    if (!xml.length && !results->exit_code)
        results_add_break(results, NULL, "CTest wrote no report; that needs version 3.21", NULL);
    build_read_coverage(results);
    return true;
}

static void pin_cmake(const struct suite_description *suite, const struct change_set *changes,
                      const struct changed_file *file, struct pin *pin)
{
    (void)changes;
    const char *name = path_base(file->path);
    pin_test_program(file, pin);
    if (text_starts(name, "CTest") && strstr(name, ".cmake"))
        pin->kind = PIN_RUNNER;
    if (!is_cmake_file(name))
        return;
    pin->refetches |= fetched_is_outdated(suite, file);
    if (pin->kind == PIN_NOTHING)
        cmake_pin_tests(file, pin);
}

const struct framework ctest_framework = {
    .name = "ctest",
    .detect = detect_ctest,
    .recognise = recognise_ctest,
    .builds_itself = true,
    .delete_stale = make_delete_stale,
    .add_cache = make_add_cache,
    .plan = plan_ctest,
    .read_results = read_ctest,
    .pin = pin_cmake,
};
