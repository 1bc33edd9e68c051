/* Any other command: JUnit XML if it writes some, or else TAP, or else its exit status alone. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/formats/junit.h"
#include "inspect/formats/tap.h"
#include "inspect/frameworks/failure.h"
#include "inspect/frameworks/framework.h"

#include "inspect/formats/automake.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define LAST_WORDS 12

static bool plan_command(struct plan *plan, struct error *err)
{
    const char *script = NULL, *name = "*.xml";
    if (!plan_add_script(plan, "src/inspect/frameworks/scripts/command.sh", &script, err))
        return false;
    struct strings globs = json_strings(plan->suite->own, "junit");
    strings_each(glob, &globs) {
        if (!text_ends(glob, ".xml"))
            name = "*";
    }
    strings_add_all(&plan->argv, "sh", script, plan->request->reports,
                    json_text(plan->suite->own, "script", ""), name);
    for (size_t i = 0; framework_at(i); i++) {
        if (framework_at(i)->delete_stale)
            framework_at(i)->delete_stale(plan);
        if (framework_at(i)->add_cache)
            framework_at(i)->add_cache(plan);
    }
    return true;
}

static void add_report(struct results *results, const struct junit_report *report, const char *path)
{
    for (size_t i = 0; i < report->count; i++) {
        struct test_result test = report->items[i].result;
        test.timed = false; /* nothing can tell which test is running */
        /* Meson and CTest say only that it failed, and leave the reason to its output. */
        if (test.status == TEST_FAILED && !strchr(test.message ?: "", '\n'))
            test.message =
                text_trim(text_format("%s\n%s", test.message ?: "",
                                      text_last_lines(report->items[i].output ?: "", LAST_WORDS)));
        results_add_test(results, &test);
    }
    results->run.declared_failures += report->declared_failures;
    if (report->error) {
        results_add_break(results, NULL, text_format("%s: %s", path, report->error), NULL);
        results->run.ended = false;
    }
}

/* With no globs to go by, any JUnit file that the run wrote is taken. */
static bool read_junit_files(struct results *results, const struct strings *globs)
{
    struct buffer list = results_read(results, "written");
    struct strings written = text_split(list.data, '\n');
    bool any = false;
    for (size_t i = 0; i + 1 < written.count; i++) {
        bool named = false;
        strings_each(glob, globs)
            named = named || path_matches(path_normalise(glob), written.items[i]);
        if (globs->count && !named)
            continue;
        const char *copy = text_format("%zu.xml", i + 1);
        if (!file_exists(path_join(results->reports, copy)))
            results_unreadable(results, text_format("%s was not kept", written.items[i]));
        struct buffer content = results_read(results, copy);
        struct junit_report report = junit_parse(content.data, content.length);
        /* One whose opening is damaged must not pass for some other XML file. */
        if (named || report.is_junit || strstr(content.data, "<testcase")) {
            add_report(results, &report, written.items[i]);
            any = true;
        }
    }
    if (file_exists(path_join(results->reports, text_format("%zu.xml", written.count))))
        results_unreadable(results, "the list of its files is cut short");
    return any;
}

static bool read_printed_junit(struct results *results, const char *output)
{
    const char *start = strstr(output, "<testsuite"), *end = NULL;
    if (!start || (start > output && !strchr("\n>", start[-1])))
        return false;
    const char *closing = text_starts(start, "<testsuites") ? "</testsuites>" : "</testsuite>";
    for (const char *at = strstr(start, closing); at; at = strstr(end, closing))
        end = at + strlen(closing);
    struct junit_report report = junit_parse(start, end ? (size_t)(end - start) : strlen(start));
    add_report(results, &report, "the printed report");
    return true;
}

/* The status that stands for the signal which a line ends by describing, or 0. */
static int signal_status(const char *line)
{
    line = text_trim(text_substitute(line, "(core dumped)", ""));
    for (int number = 1; number <= SIGSYS; number++)
        if (text_equal(line, strsignal(number)))
            return 128 + number;
    return 0;
}

static bool tells_of_error(const char *line)
{
    static const char *const signs[] = {"error", "exception", "panic", "fatal", "abort", "fault"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(line, signs[i]))
            return true;
    return false;
}

/* A wrapper has one status for every failure, so a failed test would explain a crash after it.
 * make, at least, prints the status that it hides: `make: *** [check] Error 139`. */
static void read_last_words(struct results *results)
{
    struct strings lines = text_split(text_last_lines(results->errors, LAST_WORDS), '\n');
    const char *error = "";
    int inner = 0;
    strings_each(line, &lines) {
        const char *target = strstr(line, ": *** ["),
                   *ending = target ? strstr(target, "] ") : NULL;
        if (ending && !inner)
            inner = text_starts(ending, "] Error ")
                        ? (int)strtol(ending + strlen("] Error "), NULL, 10)
                        : signal_status(ending + strlen("] "));
        else if (!ending && tells_of_error(line))
            error = line;
    }
    if (!results->exit_code)
        return;
    results->run.exit_code = inner > 0 ? inner : results->exit_code;
    results->reply->ending = text_trim(text_format("exit status %d\n%s", results->run.exit_code,
                                                   failure_signature(text_shorten(error, KIB))));
}

static bool read_command(struct results *results, struct error *err)
{
    (void)err;
    struct strings globs = json_strings(results->suite->own, "junit");
    struct buffer printed = results_read(results, "output");
    const char *output = text_valid_utf8(printed.data, printed.length);
    results->run.ended = true;
    read_last_words(results);
    if (read_junit_files(results, &globs))
        return true;
    if (globs.count) {
        results->run.ended = false;
        results_add_break(results, NULL,
                          text_format("the command wrote no report that matches %s\n%s",
                                      strings_join(&globs, " or "),
                                      text_last_lines(results->errors, 8)),
                          NULL);
    } else if (!automake_read(results, output) && !tap_read(results, output) &&
               !read_printed_junit(results, output)) {
        results->reply->exit_status_only = true;
    }
    return true;
}

const struct framework command_framework = {
    .name = "command",
    .plan = plan_command,
    .read_results = read_command,
};
