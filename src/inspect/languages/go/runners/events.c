/* Reads what `go test -json` reports. */
#include "common/path.h"
#include "inspect/languages/go/runners/go.h"
#include "inspect/project/index.h"

#include <string.h>

#define LONGEST_OUTPUT (2 * KIB)

/* A test, or with no name a package. */
struct subject {
    const char *directory, *name, *key;
    struct subject *package, *top; /* the latter is the test that a subtest belongs to */
    struct buffer output;
    const char *outcome;
    double seconds; /* with those of its subtests, which may run after it has returned */
    bool saw_planted, reached_end;
};

struct reading {
    struct results *results;
    struct map by_key, places;
    struct {
        struct subject **items;
        size_t count;
    } subjects;
    struct buffer build_output;
};

static struct subject *subject_of(struct reading *reading, const char *package, const char *name)
{
    const char *key = text_format("%s %s", package, name ?: "");
    struct subject *subject = map_get(&reading->by_key, key);
    if (subject)
        return subject;
    subject = arena_new(struct subject, 1);
    subject->name = name;
    subject->key = key;
    subject->top = name && strchr(name, '/')
                       ? subject_of(reading, package, text_copy(name, strcspn(name, "/")))
                       : subject;
    subject->package = name ? subject_of(reading, package, NULL) : subject;
    subject->directory =
        name ? subject->package->directory : go_local_path(reading->results->suite, package);
    subject->output.limit = LONGEST_OUTPUT;
    map_put(&reading->by_key, key, subject);
    list_push(&reading->subjects, subject);
    return subject;
}

/* Before Go 1.20, there is no event for a result if the test's own output does not end with a
 * newline. */
static void recover_outcome(struct reading *reading, const char *package, const char *line)
{
    static const char *const marks[][2] = {
        {"--- PASS: ", "pass"}, {"--- FAIL: ", "fail"}, {"--- SKIP: ", "skip"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *name = strstr(line, marks[i][0]);
        if (!name)
            continue;
        name += strlen(marks[i][0]);
        const char *key = text_format("%s %.*s", package, (int)strcspn(name, " "), name);
        struct subject *test = map_get(&reading->by_key, key);
        if (test && test->name && !test->outcome)
            test->outcome = marks[i][1];
    }
}

/* Before Go 1.24, a package that cannot be built gets a line of plain text. */
static cJSON *translate_line(const char *line)
{
    if (!text_starts(line, "FAIL\t") || !text_ends(line, " failed]"))
        return NULL;
    const char *package = line + strlen("FAIL\t");
    cJSON *event = cJSON_CreateObject();
    json_set_text(event, "Action", "fail");
    json_set_text(event, "Package", text_copy(package, strcspn(package, " \t")));
    json_set_text(event, "Output", line);
    return event;
}

static void read_event(struct reading *reading, const cJSON *event)
{
    const char *action = json_text(event, "Action", ""), *line = json_text(event, "Output", "");
    const char *package = json_text(event, "Package", NULL);
    if (text_equal(action, "build-output"))
        buffer_add_text(&reading->build_output, line);
    if (text_equal(action, "finished"))
        reading->results->run.ended = true;
    else if (!package && !text_starts(action, "build-"))
        results_unreadable(reading->results, json_print(event));
    if (!package)
        return;
    struct subject *subject = subject_of(reading, package, json_text(event, "Test", NULL));
    subject->top->seconds += json_number(event, "Elapsed", 0);
    /* Go 1.19 credits a program's exit status 0 to whichever test was running. */
    bool is_outcome =
        text_is(action, "fail", "skip") || (text_equal(action, "pass") && !subject->name);
    if (is_outcome && !text_equal(subject->outcome, "fail"))
        subject->outcome = action;
    if (!*line)
        return;
    recover_outcome(reading, package, line);
    subject->package->reached_end |= text_ends(line, "PASS\n") || text_ends(line, "FAIL\n");
    line += strspn(line, " \t");
    if (!text_starts(line, "=== ") && !text_starts(line, "--- "))
        buffer_add_text(&subject->output, line);
}

static void find_tests(struct reading *reading)
{
    struct strings files = go_test_files(reading->results->directory);
    strings_each(path, &files) {
        struct strings lines = text_split(project_read(path) ?: "", '\n');
        for (size_t i = 0; i < lines.count; i++) {
            if (!text_starts(lines.items[i], "func "))
                continue;
            const char *name = lines.items[i] + strlen("func ");
            struct test_result *place = arena_new(struct test_result, 1);
            *place = (struct test_result){
                .file = path, .name = text_copy(name, strcspn(name, "(")), .line = (unsigned)i + 1};
            map_put(&reading->places, text_format("%s::%s", path_parent(path), place->name), place);
        }
    }
}

/* Subtests are often named after values, pointers among them. */
static const char *without_addresses(const char *name)
{
    struct buffer stable = {0};
    for (const char *at = NULL; (at = strstr(name, "0x")); name = at) {
        size_t digits = strspn(at + 2, "0123456789abcdef");
        bool is_address = digits >= 9 && digits <= 12;
        buffer_add(&stable, name, (size_t)(at - name) + 2 + (is_address ? 0 : digits));
        at += 2 + digits;
    }
    buffer_add_text(&stable, name);
    return buffer_text(&stable);
}

static bool tells_of_crash(const char *output)
{
    return output && (strstr(output, "panic: ") || strstr(output, "fatal error: "));
}

static void add_test(struct reading *reading, struct subject *test)
{
    /* A subtest cannot be left out of a run of its parent. */
    reading->results->reply->coverage_includes_skips |=
        text_equal(test->outcome, "skip") && !strchr(test->name, '/');
    const char *key =
        text_format("%s::%.*s", test->directory, (int)strcspn(test->name, "/"), test->name);
    const struct test_result *place = map_get(&reading->places, key);
    struct test_result result = place ? *place : (struct test_result){0};
    result.id = text_format("%s::%s", test->directory, without_addresses(test->name));
    result.status = text_equal(test->outcome, "pass")   ? TEST_PASSED
                    : text_equal(test->outcome, "skip") ? TEST_SKIPPED
                                                        : TEST_FAILED;
    if (result.status == TEST_FAILED)
        result.message = text_trim(buffer_text(&test->output));
    struct run_part *part = result.part = results_part(reading->results, test->directory);
    result.key = test->key;
    result.timed = test->top == test;
    result.ms = test->seconds * 1000;
    /* A panic fails its test, and ends the program. Without one, the last to start is to blame. */
    if (!test->package->reached_end && (tells_of_crash(result.message) ||
                                        (!test->outcome && !tells_of_crash(part->running.message))))
        part->running = result;
    if (test->outcome)
        results_add_test(reading->results, &result);
    else
        strings_add(&part->collected, result.id);
    test->package->saw_planted |= results_is_planted(reading->results, test->name);
}

static const char *missing_module(const char *line)
{
    static const char *const signs[] = {"no required module provides package ",
                                        "missing go.sum entry for module providing package ",
                                        "cannot find module providing package "};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        const char *name = strstr(line, signs[i]);
        if (name)
            return text_copy(name + strlen(signs[i]), strcspn(name + strlen(signs[i]), " ;:"));
    }
    const char *version = strchr(line, '@'), *start = version;
    if (!version || !(strstr(line, "GOPROXY=off") || strstr(line, ": Get \"")))
        return NULL;
    while (start > line && start[-1] != ' ')
        start--;
    return text_copy(start, (size_t)(version - start));
}

/* The coverage tool reads a changed file before the compiler does, and names it by its whole path.
 * Gives the line as the compiler would have written it. */
static const char *in_compilers_form(const struct results *results, const char *line)
{
    const char *longest = "", *rest = NULL, *complaint = strstr(line, "cover: ");
    if (!complaint)
        return line;
    strings_each(path, &results->request->coverage) {
        const char *named = text_format("/%s:", path), *at = strstr(complaint, named);
        if (at && strlen(path) > strlen(longest)) {
            longest = path;
            rest = (strstr(at + 1, named) ?: at) + strlen(named);
        }
    }
    return rest ? text_format("%s:%s", path_from(results->directory, longest), rest) : line;
}

/* One break for each file that the compiler, vet or the module loader complains of. */
static bool add_build_breaks(struct results *results, const char *output)
{
    struct strings lines = text_split(output, '\n');
    bool any = false;
    strings_each(line, &lines) {
        line =
            text_starts(line, "vet: ") ? line + strlen("vet: ") : in_compilers_form(results, line);
        const char *missing = missing_module(line), *path = text_copy(line, strcspn(line, ": "));
        path = text_ends(path, ".go") ? path_normalise(path_join(results->directory, path)) : NULL;
        if (missing && !text_equal(go_local_path(results->suite, missing), missing))
            missing = NULL;
        if (!path && !missing)
            continue;
        results_add_break(results, path, line, missing);
        any = true;
    }
    return any;
}

static void describe_package(struct results *results, struct subject *package, bool build_broke)
{
    const char *output = text_trim(buffer_text(&package->output));
    if (text_equal(package->outcome, "skip") || (build_broke && strstr(output, " failed]")))
        return;
    struct run_part *part = results_part(results, package->directory);
    bool failed = !text_equal(package->outcome, "pass");
    part->output = output;
    part->exit_code = package->outcome ? failed : EXIT_UNKNOWN;
    part->ended = package->outcome && (package->reached_end || !part->tests) && !part->running.id;
    const char *planted_test =
        path_join(package->directory, text_format("zz%s_test.go", results->planted_test ?: ""));
    if (!failed && !package->saw_planted && !results->request->only.count &&
        project_read(planted_test))
        results_add_forgery(results,
                            text_format("the tests of %s passed without the one that must fail",
                                        package->directory));
}

bool go_read_results(struct results *results, struct error *err)
{
    (void)err;
    struct reading reading = {.results = results, .build_output.limit = MIB};
    json_each(event, results_read_lines(results, GO_EVENTS, translate_line))
        read_event(&reading, event);
    results->run.failure_code = 1;
    find_tests(&reading);
    buffer_add_text(&reading.build_output, results->errors);
    bool build_broke =
        results->exit_code && add_build_breaks(results, buffer_text(&reading.build_output));
    if (!reading.subjects.count && !build_broke)
        results_add_break(results, NULL, text_last_lines(results->errors, 8), NULL);
    for (size_t i = 0; i < reading.subjects.count; i++) {
        if (reading.subjects.items[i]->name)
            add_test(&reading, reading.subjects.items[i]);
    }
    for (size_t i = 0; i < reading.subjects.count; i++) {
        if (!reading.subjects.items[i]->name)
            describe_package(results, reading.subjects.items[i], build_broke);
    }
    go_read_coverage(results);
    return true;
}
