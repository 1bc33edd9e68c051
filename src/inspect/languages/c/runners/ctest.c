/* CTest, on a build that is made afresh for each run. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/formats/junit.h"
#include "inspect/formats/lines.h"
#include "inspect/languages/c/runners/cmake.h"
#include "inspect/project/index.h"

#include <stdlib.h>
#include <string.h>

#define BUILD_DIRECTORY "build.tmp"
#define SCRIPTS "src/inspect/languages/c/runners/scripts/"

/* Options such as FOO_BUILD_TESTS, but not those for further kinds of test. */
static bool turns_tests_on(const char *option)
{
    struct strings words = text_split(option, '_');
    if (!text_is(words.items[words.count - 1], "TEST", "TESTS", "TESTING", "BuildTests"))
        return false;
    const char *before = words.count > 1 ? words.items[words.count - 2] : "BUILD";
    return text_is(before, "BUILD", "ENABLE", "WITH", "UNIT") ||
           (words.count == 2 && !text_is(before, "NO", "SKIP", "DISABLE", "FUZZ", "SLOW"));
}

static bool enables_testing(const struct cmake_command *command)
{
    return text_is(command->name, "enable_testing", "add_test") ||
           (text_equal(command->name, "include") && strings_contain(&command->arguments, "CTest"));
}

static void add_suite(struct suite_description_list *suites, const char *directory,
                      const struct strings *arguments)
{
    struct strings options = {0};
    struct cmake_commands top =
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
    strings_add_all(&suite->compiles, "c", "cpp");
    suite->remedy = "install CMake 3.21 or newer";
}

/* The outermost directory around the file that has a CMakeLists.txt. */
static const char *project_of(const char *path)
{
    const char *project = NULL;
    do {
        path = path_parent(path);
        if (file_exists(path_join(path, "CMakeLists.txt")))
            project = path;
    } while (!text_equal(path, "."));
    return project;
}

static void detect_ctest(const cJSON *config, struct suite_description_list *suites)
{
    struct strings lists = project_files_named("CMakeLists.txt");
    struct map found = {0};
    strings_each(path, &lists) {
        const char *project = project_of(path), *top = path_join(project ?: ".", "CMakeLists.txt");
        if (!project || map_get(&found, project) || project_is_vendored(path) ||
            project_is_foreign(top) || role_of(top, config) != ROLE_SOURCE)
            continue;
        struct cmake_commands commands = cmake_parse(project_read(path) ?: "");
        for (size_t i = 0; i < commands.count; i++)
            if (enables_testing(&commands.items[i]))
                map_put(&found, project, project);
        if (map_get(&found, project))
            add_suite(suites, project, &(struct strings){0});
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

static bool is_compiled(const char *path)
{
    return text_is(path_extension(path), ".c", ".cc", ".cpp", ".cxx");
}

static const char *id_prefix(const char *directory)
{
    return text_equal(directory, ".") ? "" : text_format("%s::", directory);
}

static const char *pattern_of(const struct plan *plan)
{
    struct buffer pattern = {0};
    const char *prefix = id_prefix(plan->directory);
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
    static const char *const stale[] = {BUILD_DIRECTORY, "CMakeCache.txt", "CMakeFiles"};
    const char *script = NULL;
    if (!plan_add_script(plan, SCRIPTS "running.sh", &script, err) ||
        !plan_add_script(plan, SCRIPTS "ctest.sh", &script, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(stale); i++) {
        if (file_exists(path_join(plan->directory, stale[i])))
            plan_delete(plan, path_join(plan->directory, stale[i]));
    }
    struct strings options = json_strings(plan->suite->own, "options");
    struct strings arguments = json_strings(plan->suite->own, "arguments");
    strings_add_all(&plan->argv, "sh", script, plan->request->reports, BUILD_DIRECTORY,
                    plan->request->coverage.count ? path_from(plan->directory, ".") : "");
    strings_extend(&plan->argv, &options);
    strings_add(&plan->argv, "--");
    strings_extend(&plan->argv, &arguments);
    if (plan->request->only.count)
        strings_add_all(&plan->argv, "-R", pattern_of(plan));
    if (plan->request->fail_fast)
        strings_add(&plan->argv, "--stop-on-failure");
    return true;
}

static void add_build_break(struct results *results, const char *log)
{
    const char *error = strstr(log, "CMake Error") ?: strstr(log, "error:") ?: strstr(log, "undefined reference");
    while (error && error > log && error[-1] != '\n')
        error--;
    const char *absent = strstr(log, "Could NOT find "), *missing = NULL;
    if (absent && error && absent > error) {
        absent += strlen("Could NOT find ");
        missing = text_copy(absent, strcspn(absent, " :\n"));
    }
    struct strings lines = text_split(error ?: text_last_lines(log, 8), '\n');
    lines.count = lines.count < 8 ? lines.count : 8;
    results_add_break(results, NULL, strings_join(&lines, "\n"), missing);
}

static void read_coverage(struct results *results)
{
    struct buffer text = results_read(results, "gcov.txt");
    if (!text.length)
        return;
    struct line_table table = line_table_start(results);
    gcov_read(&table, text.data);
    strings_each(path, &results->coverage) {
        if (is_compiled(path) && path_within(path, results->directory))
            line_table_add(&table, path, 0, 0, false);
    }
    line_table_report(&table, results);
    results->reply->coverage_includes_failures = true;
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
                        text_format("%s%s", id_prefix(results->directory), name + 2));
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
        test.id = text_format("%s%s", id_prefix(results->directory), test.name);
        test.key = test.name;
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
    read_coverage(results);
    return true;
}

static const struct framework ctest_framework = {
    .name = "ctest",
    .detect = detect_ctest,
    .recognise = recognise_ctest,
    .builds_itself = true,
    .plan = plan_ctest,
    .read_results = read_ctest,
    .pin = cmake_pin,
};

const struct framework *const c_frameworks[] = {&ctest_framework, NULL};
