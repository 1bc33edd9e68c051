/* Any other command: JUnit XML if it writes some, or else TAP, or else its exit status alone. */
#include "common/path.h"
#include "inspect/frameworks/python/python.h"
#include "inspect/reports/junit.h"
#include "inspect/reports/tap.h"

#include <string.h>

static bool plan_command(struct plan *plan, struct error *err)
{
    const char *script = NULL, *name = "*.xml";
    if (!plan_add_script(plan, "src/inspect/frameworks/command/scripts/command.sh", &script, err))
        return false;
    struct strings globs = json_strings(plan->suite, "junit");
    strings_each(glob, &globs) {
        if (!text_ends(glob, ".xml"))
            name = "*";
    }
    strings_add_all(&plan->argv, plan->executable, script, plan->reports,
                    json_text(plan->suite, "script", ""), name);
    python_delete_compiled(plan);
    return true;
}

static void add_report(struct results *results, const struct junit_report *report, const char *path)
{
    for (size_t i = 0; i < report->count; i++)
        results_add_test(results, &report->items[i].result);
    if (report->error) {
        results_add_break(results, NULL, text_format("%s: %s", path, report->error), NULL);
        results->finished = false;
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
        struct buffer content = results_read(results, text_format("%zu.xml", i + 1));
        struct junit_report report = junit_parse(content.data, content.length);
        if (named || report.is_junit) {
            add_report(results, &report, written.items[i]);
            any = true;
        }
    }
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

static bool read_command(struct results *results, struct error *err)
{
    (void)err;
    struct strings globs = json_strings(results->suite, "junit");
    struct buffer printed = results_read(results, "output");
    const char *output = text_valid_utf8(printed.data, printed.length);
    results->finished = true;
    if (read_junit_files(results, &globs))
        return true;
    if (globs.count) {
        results->finished = false;
        results_add_break(results, NULL,
                          text_format("the command wrote no report that matches %s\n%s",
                                      strings_join(&globs, " or "),
                                      text_last_lines(results->errors, 8)),
                          NULL);
    } else if (!tap_read(results, output) && !read_printed_junit(results, output)) {
        results->exit_status_only = true;
    }
    return true;
}

const struct framework command_framework = {
    .name = "command",
    .plan = plan_command,
    .read_results = read_command,
};
