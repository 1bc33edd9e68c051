#include "inspect/formats/automake.h"

#include <stdlib.h>
#include <string.h>

#define OUTPUT_LINES 12
#define TOTAL "# TOTAL:"

static bool is_underline(const char *line)
{
    return *line == '=' && !line[strspn(line, "=")];
}

static bool read_result(const char *line, struct test_result *test)
{
    const char *end = strstr(line, ": "), *word = end ? text_copy(line, (size_t)(end - line)) : "";
    if (!text_is(word, "PASS", "SKIP", "XFAIL", "FAIL", "XPASS", "ERROR"))
        return false;
    *test = (struct test_result){.id = end + 2,
                                 .status = text_equal(word, "PASS")    ? TEST_PASSED
                                           : text_equal(word, "SKIP")  ? TEST_SKIPPED
                                           : text_equal(word, "XFAIL") ? TEST_EXPECTED_FAILURE
                                                                       : TEST_FAILED};
    return true;
}

/* With VERBOSE set, a failed test's log follows the results. It ends in `FAIL NAME (exit status:`.
 */
static struct map read_logs(const struct strings *lines)
{
    struct map logs = {0};
    for (size_t i = 0, start = 0; i < lines->count; i++) {
        const char *line = lines->items[i], *name = strchr(line, ' ');
        const char *end = strstr(line, " (exit status: ");
        start = is_underline(line) ? i + 1 : start;
        if (!end || name == end)
            continue;
        start = i - start > OUTPUT_LINES ? i - OUTPUT_LINES : start;
        struct strings log = {lines->items + start, i + 1 - start};
        map_put(&logs, text_copy(name + 1, (size_t)(end - name - 1)),
                text_trim(strings_join(&log, "\n")));
    }
    return logs;
}

/* Each directory's results end at a line of `=`. Then come its logs, which may hold lines that look
 * like results, and its summary. */
bool automake_read(struct results *results, const char *text)
{
    if (!strstr(text, "\nTestsuite summary for ") || !strstr(text, "\n" TOTAL))
        return false;
    struct strings lines = text_split(text, '\n');
    struct map logs = read_logs(&lines);
    enum { RESULTS, LOGS, SUMMARY } part = RESULTS;
    results->run.declares = true;
    strings_each(line, &lines) {
        struct test_result test;
        if (part != LOGS && read_result(line, &test)) {
            part = RESULTS;
            test.message = test.status == TEST_FAILED ? map_get(&logs, test.id) : NULL;
            results_add_test(results, &test);
            results->run.entries++;
        } else if (part == RESULTS && is_underline(line)) {
            part = LOGS;
        } else if (text_starts(line, "Testsuite summary for ")) {
            part = SUMMARY;
        } else if (part == SUMMARY && text_starts(line, TOTAL)) {
            results->run.declared += strtoul(line + strlen(TOTAL), NULL, 10);
        }
    }
    return true;
}
