/* Maven, read through the reports of Surefire and Failsafe and checked against its log. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/formats/junit.h"
#include "inspect/languages/java/runners/java.h"
#include "inspect/project/index.h"

#include <stdlib.h>
#include <string.h>

#define ERROR_LINES 10
#define MOST_FRAMES 4

static void detect_maven(const cJSON *config, struct suite_description_list *suites)
{
    java_detect(strings_of("pom.xml"), "mvn test", config, suites);
}

static bool adopt_maven(const struct step *step, bool last_resort, const cJSON *config,
                        struct suite_description_list *suites)
{
    (void)config;
    bool tests = false;
    if (last_resort || !text_is(path_base(step_word(step, 0)), "mvn", "mvnw"))
        return false;
    strings_each(word, &step->command.words) {
        if (text_is(word, "-DskipTests", "-DskipTests=true", "-Dmaven.test.skip",
                    "-Dmaven.test.skip=true"))
            return false;
        tests |= text_is(word, "test", "package", "integration-test", "verify", "install",
                         "surefire:test");
    }
    if (tests)
        java_add_suite(suites, "maven", "mvn", step);
    return tests;
}

static struct strings module_directories(void)
{
    struct strings poms = project_files_named("pom.xml"), directories = {0};
    strings_each(pom, &poms)
        if (!role_is_testing(role_of(pom, NULL)))
            strings_add(&directories, path_parent(pom));
    return directories;
}

/* Maven goes by file times, so old classes would stand in for a patched source. A build directory
 * of another name is known by the compiler's record in it. */
static void delete_maven_output(struct plan *plan)
{
    struct strings modules = module_directories(), stale = {0};
    struct strings records = project_files_named("inputFiles.lst");
    strings_each(module, &modules)
        strings_add(&stale, path_join(module, "target"));
    strings_each(record, &records) {
        const char *status = strstr(record, "/maven-status/");
        const char *output = status ? text_copy(record, (size_t)(status - record)) : ".";
        if (!text_is(path_base(output), ".", "target") && !role_is_testing(role_of(record, NULL)))
            strings_add_all(&stale, path_join(output, "classes"), path_join(output, "test-classes"),
                            path_join(output, "maven-status"));
    }
    stale = strings_distinct(stale);
    strings_each(path, &stale)
        if (file_exists(path) && !strstr(path, "/target/"))
            plan_delete(plan, path);
}

static bool reuse_classes(struct plan *plan, struct error *err)
{
    const char *cache = plan_add_cache(plan), *script = NULL, *list = NULL;
    if (!cache)
        return true;
    struct strings modules = module_directories();
    if (!plan_add_script(plan, JAVA_SCRIPTS "maven-classes.sh", &script, err) ||
        !plan_add_support(plan, "modules", text_format("%s\n", strings_join(&modules, "\n")), &list,
                          err))
        return false;
    strings_add(&plan->outputs.sources, "*");
    strings_add_all(&plan->outputs.tracked, "*.java");
    strings_add_all(&plan->argv, "sh", script, cache, path_from(plan->directory, "."), list,
                    plan->planted ? java_planted_pattern(plan) : "");
    return true;
}

static bool plan_maven(struct plan *plan, struct error *err)
{
    const struct strings *poms = strings_of("pom.xml");
    const char *script = NULL;
    /* With these settings the planted failure would keep other tests from running. */
    bool plants = plan->request->planted_test && !java_build_checks_style(plan, poms) &&
                  !java_build_mentions(
                      plan, poms, strings_of("<testFailureIgnore>false", "<skipAfterFailureCount"));
    if (!plan_add_script(plan, JAVA_SCRIPTS "maven.sh", &script, err) ||
        (plants && !java_plant_tests(plan, err)) || !reuse_classes(plan, err))
        return false;
    delete_maven_output(plan);
    strings_add_all(&plan->argv, "sh", script, plan->request->reports);
    call_plan(plan);
    const char *selection = java_selection(plan, "#");
    if (*selection)
        strings_add_all(&plan->argv, text_format("-Dtest=%s", selection), "-DfailIfNoTests=false",
                        "-Dsurefire.failIfNoSpecifiedTests=false");
    return true;
}

/* The failure, and the frames that are not a library's. */
static const char *shorten_trace(const char *message)
{
    struct strings lines = text_split(message, '\n'), kept = {0};
    size_t frames = 0;
    /* The report gives the message once by itself, and again at the head of the trace. */
    for (size_t i = lines.count > 1 && strstr(lines.items[1], lines.items[0]); i < lines.count;
         i++) {
        const char *line = lines.items[i], *file = strchr(line, '(');
        if (!text_starts(line, "\tat ") ||
            (file && project_files_named(text_copy(file + 1, strcspn(file + 1, ":)"))).count &&
             frames++ < MOST_FRAMES))
            strings_add(&kept, line);
    }
    return strings_join(&kept, "\n");
}

static void read_report(struct results *results, size_t number, const char *path)
{
    struct buffer xml = results_read(results, text_format("%zu.xml", number));
    struct junit_report report = junit_parse(xml.data, xml.length);
    const char *pom = project_nearest(path_parent(path_join(results->directory, path)), "pom.xml");
    const char *module = text_equal(pom, results->directory) ? NULL
                         : pom                               ? path_below(pom, results->directory)
                                                             : NULL;
    list_each(entry, &report) {
        struct test_result test = entry->result;
        test.id = text_format("%s%s%s#%s", module ?: "", module ? "::" : "", entry->class ?: "",
                              test.name);
        test.timed = false; /* nothing tells which test is running */
        test.message = test.status == TEST_FAILED ? shorten_trace(test.message ?: "") : NULL;
        java_place(results, &test);
        results_add_test(results, &test);
    }
    results->run.declared_failures += report.declared_failures;
    if (report.error)
        results_unreadable(results, text_format("%s: %s", path, report.error));
}

struct log {
    struct strings errors;
    const char *running; /* the class that started last, if it never ended */
    size_t tests, failures;
    const char *crash; /* what Surefire said of a Java process that it lost */
};

static size_t count_after(const char *line, const char *label)
{
    const char *count = strstr(line, label);
    return count ? strtoul(count + strlen(label), NULL, 10) : 0;
}

static struct log read_log(struct results *results)
{
    struct buffer text = results_read(results, "log");
    struct strings lines = text_split(text_valid_utf8(text.data, text.length), '\n');
    struct log log = {0};
    bool names_crash = false, past_cause = false;
    strings_each(line, &lines) {
        const char *level = *line == '[' ? strstr(line, "] ") : NULL;
        const char *said = level ? level + strlen("] ") : line;
        if (text_starts(said, "Running ") && !strchr(said + strlen("Running "), ' '))
            log.running = said + strlen("Running ");
        else if (names_crash)
            log.running = said;
        else if (text_starts(said, "Tests run: "))
            log.running = NULL;
        if (text_starts(said, "Tests run: ") && !strstr(said, "Time elapsed")) {
            log.tests += count_after(said, "Tests run: ");
            log.failures += count_after(said, "Failures: ") + count_after(said, "Errors: ");
        }
        names_crash = text_equal(said, "Crashed tests:");
        if (!log.crash && (strstr(said, "SurefireBooterForkException") ||
                           text_starts(line, "[ERROR] There was a timeout")))
            log.crash = said;
        if (text_starts(said, "Failed to execute goal") || text_starts(said, "COMPILATION ERROR"))
            log.errors = (struct strings){0};
        past_cause |= text_starts(said, "To see the full stack trace");
        if ((text_starts(line, "[ERROR] ") || text_starts(line, "[FATAL] ")) && *said &&
            !past_cause)
            strings_add(&log.errors, text_substitute(said, "-> [Help 1]", ""));
    }
    return log;
}

/* `Cannot access central (URL) in offline mode and the artifact GROUP:NAME:jar:1 has not been` */
static const char *missing_artifact(const char *message)
{
    return call_word_after(message,
                           strings_of("offline mode and the artifact ", "could not be resolved: ",
                                      "Could not find artifact ", "No plugin found for prefix "));
}

static bool read_maven(struct results *results, struct error *err)
{
    (void)err;
    struct run_part *run = &results->run;
    struct log log = read_log(results);
    struct strings written = text_split(results_read(results, "written").data, '\n');
    for (size_t i = 0; i + 1 < written.count; i++)
        read_report(results, i + 1, written.items[i]);
    run->declared_failures =
        run->declared_failures > log.failures ? run->declared_failures : log.failures;
    if (log.tests && !run->tests)
        results_unreadable(results, "Maven ran tests, and wrote no XML report of them");
    run->ended = !log.crash;
    java_settle_status(results);
    const char *cause = java_local_text(results, &log.errors, ERROR_LINES);
    if (log.running && (log.crash || results->limit)) {
        run->running.id = log.running;
        run->output = log.crash ? "Its Java process crashed, or called System.exit." : NULL;
        java_place(results, &run->running);
    } else if (results->exit_code && !results->limit &&
               (log.crash || !run->failed || !strstr(cause, "There are test failures"))) {
        const char *last = text_last_lines(*results->errors ? results->errors : results->out, 8);
        cause = log.crash ? text_format("%s\n%s", log.crash, cause) : cause;
        results_add_break(results, NULL, *cause ? cause : last, missing_artifact(cause));
    }
    return true;
}

const struct framework maven_framework = {
    .name = "maven",
    .detect = detect_maven,
    .adopt = adopt_maven,
    .delete_stale = delete_maven_output,
    .plan = plan_maven,
    .read_results = read_maven,
};
