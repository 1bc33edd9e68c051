/* Reads PHPUnit's JUnit report. It is written at the end, so another log names a test that crashed.
 */
#include "common/files.h"
#include "common/path.h"
#include "inspect/formats/events.h"
#include "inspect/formats/junit.h"
#include "inspect/frameworks/call.h"
#include "inspect/languages/php/runners/phpunit.h"
#include "inspect/project/index.h"

#include <string.h>

/* The first package that composer.json asks for, and vendor/ lacks. */
static const char *absent_package(const char *directory, bool counts_phpunit)
{
    const cJSON *composer = project_read_json(path_join(directory, "composer.json"));
    if (file_exists(path_join(directory, "vendor/composer/installed.json")))
        return NULL;
    const struct strings *keys = strings_of("require", "require-dev");
    strings_each(key, keys)
        json_each(package, json_get(composer, key)) {
            const char *name = package->string ?: "";
            if (strchr(name, '/') && (counts_phpunit || !text_equal(name, "phpunit/phpunit")) &&
                !is_directory(path_join(directory, path_join("vendor", name))))
                return name;
        }
    return NULL;
}

static bool lacks_class(const char *message)
{
    return strstr(message, "\" not found") || strstr(message, "' not found") ||
           strstr(message, "does not exist");
}

/* Before version 10, a test that asserts nothing is an error in the report, though not a failure.
 */
static bool is_risky(const struct junit_case *entry)
{
    const char *type = entry->type ?: "";
    return text_starts(type, "PHPUnit\\Framework\\") &&
           (strstr(type, "Risky") || strstr(type, "OutputError") || strstr(type, "Cover"));
}

static void add_case(struct results *results, const struct junit_case *entry, const char *start)
{
    struct test_result test = entry->result;
    test.id = entry->class ? text_format("%s::%s", entry->class, test.name) : test.name;
    test.name = text_copy(test.name, strcspn(test.name, " "));
    test.file = call_local_path(start, results, test.file);
    test.status = is_risky(entry) ? TEST_SKIPPED : test.status;
    const char *message = test.message ?: "";
    message += text_starts(message, test.id) ? strlen(test.id) : 0;
    test.message = test.status == TEST_FAILED && *start
                       ? text_trim(text_substitute(message, text_format("%s/", start), ""))
                       : NULL;
    results_add_test(results, &test);
}

static void read_planted(struct results *results, const char *start)
{
    struct buffer xml = results_read(results, "planted.xml");
    struct junit_report report = junit_parse(xml.data, xml.length);
    list_each(entry, &report)
        if (results_is_planted(results, entry->class))
            add_case(results, entry, start);
    /* A changed class that cannot be loaded has forged nothing. */
    const char *status = text_trim(results_read(results, "planted.status").data);
    if (!results->planted_tests.count && text_equal(status, "255"))
        results_add_break(results, results->planted_test, NULL, NULL);
    events_discount_planted(results);
}

static void explain_start(struct results *results)
{
    const char *output = text_trim(text_format("%s\n%s", results->out, results->errors));
    const char *trace = strstr(output, "\nStack trace:") ?: strstr(output, "\n#0 ");
    results->run.output =
        text_last_lines(trace ? text_copy(output, (size_t)(trace - output)) : output, 10);
    if (results->exit_code == 127 || strstr(output, "Could not open input file"))
        results->run.missing = "phpunit";
    else if (lacks_class(output) || strstr(output, "autoload.php"))
        results->run.missing = absent_package(results->directory, true);
}

bool phpunit_read_results(struct results *results, struct error *err)
{
    (void)err;
    struct buffer xml = results_read(results, "junit.xml");
    struct junit_report report = junit_parse(xml.data, xml.length);
    const char *start = text_trim(results_read(results, "start").data);
    const char *absent = absent_package(results->directory, false);
    size_t risky = 0;
    list_each(entry, &report) {
        add_case(results, entry, start);
        risky += is_risky(entry) && entry->result.status == TEST_FAILED;
        if (absent && entry->result.status == TEST_FAILED &&
            lacks_class(entry->result.message ?: ""))
            results_add_break(results, NULL, entry->result.message, absent);
    }
    results->run.ended = !report.error;
    results->run.declared_failures = report.declared_failures - risky;
    struct strings running = text_split(results_read(results, "running").data, '\n');
    if (report.error && text_starts(running.items[0], "0 ") && strchr(running.items[0] + 2, ' ')) {
        results->run.running.id = strchr(running.items[0] + 2, ' ') + 1;
        results->run.output =
            text_last_lines(text_format("%s\n%s", results->out, results->errors), 8);
    } else if (!report.count) {
        explain_start(results);
    }
    if (report.count)
        read_planted(results, start);
    return true;
}
