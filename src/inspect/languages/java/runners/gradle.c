/* Gradle, with an init script that listens to every test task. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/formats/events.h"
#include "inspect/languages/java/runners/java.h"
#include "inspect/project/index.h"

#include <string.h>

#define BUILD_FILES "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"
#define ERROR_LINES 12

static void detect_gradle(const cJSON *config, struct suite_description_list *suites)
{
    java_detect(strings_of(BUILD_FILES), "gradle test", config, suites);
}

static bool adopt_gradle(const struct step *step, bool last_resort, const cJSON *config,
                         struct suite_description_list *suites)
{
    (void)config;
    bool tests = false, checks = false;
    if (last_resort || !text_is(path_base(step_word(step, 0)), "gradle", "gradlew"))
        return false;
    for (size_t i = 1; i < step->command.words.count; i++) {
        const char *word = step_word(step, i), *colon = strrchr(word, ':');
        const char *task = colon ? colon + 1 : word;
        if (text_is(word, "-x", "--exclude-task") && text_equal(step_word(step, i + 1), "test"))
            return false;
        if (text_is(word, "-x", "--exclude-task", "--tests"))
            i++;
        else if (text_is(task, "check", "build"))
            tests = checks = true;
        else if (*word != '-')
            tests |= text_equal(task, "test") ||
                     (text_ends(task, "Test") && !text_starts(task, "clean"));
    }
    if (!tests)
        return false;
    java_add_suite(suites, "gradle", "gradle", step);
    json_set_bool(suites->items[suites->count - 1].own, "checks", checks);
    return true;
}

/* Gradle trusts its record of what is up to date, and that lies in the tree. `build` itself may
 * hold a project's own scripts. */
static void delete_gradle_output(struct plan *plan)
{
    struct strings stale = {0};
    const struct strings *names = strings_of(BUILD_FILES);
    const struct strings *outputs =
        strings_of(".gradle", "build/classes", "build/resources", "build/generated", "build/kotlin",
                   "build/libs", "build/tmp", "build/test-results");
    strings_each(name, names) {
        struct strings files = project_files_named(name);
        strings_each(file, &files)
            strings_each(output, outputs)
                if (!role_is_testing(role_of(file, NULL)))
                    strings_add(&stale, path_join(path_parent(file), output));
    }
    stale = strings_distinct(stale);
    strings_each(path, &stale)
        if (file_exists(path))
            plan_delete(plan, path);
}

static bool has_build_source(void)
{
    strings_each(path, project_files())
        if (path_has_component(path, "buildSrc"))
            return true;
    return false;
}

static bool plan_gradle(struct plan *plan, struct error *err)
{
    const char *script = NULL, *listener = NULL, *caching = NULL, *cache = plan_add_cache(plan);
    bool plants =
        plan->request->planted_test && !(json_true(plan->suite->own, "checks") &&
                                         java_build_checks_style(plan, strings_of(BUILD_FILES)));
    if (!plan_add_script(plan, JAVA_SCRIPTS "gradle.sh", &script, err) ||
        !plan_add_script(plan, JAVA_SCRIPTS "listener.gradle", &listener, err) ||
        (cache && !plan_add_script(plan, JAVA_SCRIPTS "cache.gradle", &caching, err)) ||
        (plants && !java_plant_tests(plan, err)))
        return false;
    delete_gradle_output(plan);
    strings_add_all(&plan->argv, "sh", script, plan->request->reports, cache ?: "");
    call_plan(plan);
    if (cache)
        strings_add_all(&plan->argv, "--init-script", caching,
                        text_format("-Dtestcell.buildSrc=%d", has_build_source()));
    strings_add_all(&plan->argv, "--init-script", listener,
                    text_format("-Dtestcell.reports=%s", plan->request->reports),
                    text_format("-Dtestcell.classes=%s", java_selection(plan, ".")));
    return true;
}

static const char *missing_module(const char *message)
{
    return call_word_after(message,
                           strings_of("No cached version of ", "No cached version listing for ",
                                      "Plugin [id: ", "Could not resolve plugin artifact "));
}

/* The compiler's errors, and then what Gradle says went wrong. */
static const char *cause_of_failure(struct results *results)
{
    struct strings lines = text_split(results->errors, '\n'), kept = {0};
    bool in_cause = false;
    strings_each(line, &lines) {
        if (text_starts(line, "* "))
            in_cause = text_equal(line, "* What went wrong:");
        else if (*line && (in_cause || strstr(line, ": error: ") || text_starts(line, "e: ")))
            strings_add(&kept, line);
    }
    return kept.count ? java_local_text(results, &kept, ERROR_LINES)
                      : text_last_lines(results->errors, ERROR_LINES);
}

static bool read_gradle(struct results *results, struct error *err)
{
    (void)err;
    struct run_part *run = &results->run;
    if (!events_read(results, &(struct event_dialect){missing_module, java_place}))
        run->ended = !results->exit_code;
    java_settle_status(results);
    if (results->exit_code && !results->limit) {
        const char *cause = cause_of_failure(results);
        run->output = cause;
        if (!run->running.id)
            results_add_break(results, NULL, cause, missing_module(cause));
    }
    return true;
}

/* The build's own code and properties say what a test task does, as its scripts do. */
static void pin_gradle(const struct suite_description *suite, const struct change_set *changes,
                       const struct changed_file *file, struct pin *pin)
{
    (void)changes;
    if (path_within(file->path, suite->directory) && pin->kind == PIN_NOTHING &&
        (text_equal(path_base(file->path), "gradle.properties") ||
         path_has_component(file->path, "buildSrc") ||
         path_has_component(file->path, "build-logic")))
        *pin = (struct pin){.kind = PIN_RUNNER, .builds = true};
}

const struct framework gradle_framework = {
    .name = "gradle",
    .detect = detect_gradle,
    .adopt = adopt_gradle,
    .delete_stale = delete_gradle_output,
    .plan = plan_gradle,
    .read_results = read_gradle,
    .pin = pin_gradle,
};
