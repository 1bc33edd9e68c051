#include "inspect/formats/tap.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_DIAGNOSIS (2 * KIB)
#define LONGEST_GROUP 500

struct reader {
    struct results *results;
    bool cut_short, awaits_plan, in_yaml, after_version;
    bool has_groups; /* as tape writes: a comment names the test that its assertions belong to */
    const char *group;
    const char *failed_subtest;
    struct test_result point; /* held back until its diagnosis has been read */
    struct buffer diagnosis;
};

static bool is_plan(const char *line)
{
    if (!text_starts(line, "1..") || !isdigit((unsigned char)line[3]))
        return false;
    line += 3 + strspn(line + 3, "0123456789");
    line += strspn(line, " \t\r");
    return !*line || *line == '#';
}

static bool is_point(const char *line, const char *word)
{
    return text_starts(line, word) && strchr(" \r", line[strlen(word)]);
}

static void flush_point(struct reader *reader)
{
    if (reader->point.status == TEST_FAILED && reader->diagnosis.length)
        reader->point.message = text_trim(buffer_text(&reader->diagnosis));
    if (reader->point.id)
        results_add_test(reader->results, &reader->point);
    reader->point = (struct test_result){0};
    reader->diagnosis = (struct buffer){.limit = LONGEST_DIAGNOSIS};
}

/* Cuts the directive off the description, and gives the status that the point has with it. */
static enum test_status apply_directive(char *description, bool ok)
{
    for (char *at = description; *at; at++) {
        at += *at == '\\' && at[1] ? 1 : 0;
        if (*at != '#' || (at > description && at[-1] != ' ' && at[-1] != '\t'))
            continue;
        const char *word = at + 1 + strspn(at + 1, " \t");
        bool skip = !strncasecmp(word, "skip", 4), todo = !strncasecmp(word, "todo", 4);
        if (!skip && !todo && !text_starts(word, "time="))
            continue;
        *at = '\0';
        if (todo)
            return TEST_EXPECTED_FAILURE;
        return !ok ? TEST_FAILED : skip ? TEST_SKIPPED : TEST_PASSED;
    }
    return ok ? TEST_PASSED : TEST_FAILED;
}

static void read_point(struct reader *reader, const char *line, bool ok)
{
    flush_point(reader);
    line += strlen(ok ? "ok" : "not ok");
    line += strspn(line, " ");
    line += strspn(line, "0123456789");
    line += strspn(line, " -");
    char *description = text_copy(line, strlen(line));
    enum test_status status = apply_directive(description, ok);
    /* Numbers shift when a test is added, so a point is known by its description. */
    const char *name = *text_trim(description) ? text_trim(description) : "test";
    const char *id = reader->group ? text_format("%s > %s", reader->group, name) : name;
    reader->point = (struct test_result){
        .id = id,
        .name = reader->group ?: name,
        .status = status == TEST_PASSED && reader->failed_subtest ? TEST_FAILED : status,
    };
    if (reader->failed_subtest)
        buffer_format(&reader->diagnosis, "%s\n", reader->failed_subtest);
    reader->failed_subtest = NULL;
    reader->results->run.entries++;
}

static void read_indented(struct reader *reader, char *text)
{
    if (text_equal(text, reader->in_yaml ? "..." : "---"))
        reader->in_yaml = !reader->in_yaml;
    else if (reader->in_yaml || *text == '#')
        buffer_format(&reader->diagnosis, "%s\n", text);
    else if (is_point(text, "not ok") && apply_directive(text, false) == TEST_FAILED)
        reader->failed_subtest = reader->failed_subtest ?: text;
}

static void read_line(struct reader *reader, const char *line)
{
    bool after_version = reader->after_version;
    if (!*line || isspace((unsigned char)*line)) {
        read_indented(reader, text_trim(line));
        return;
    }
    reader->in_yaml = false;
    reader->after_version = text_starts(line, "TAP version ");
    if (reader->after_version) {
        reader->cut_short |= reader->awaits_plan;
        reader->awaits_plan = true;
        reader->has_groups = false;
        reader->group = NULL;
    } else if (is_point(line, "ok") || is_point(line, "not ok")) {
        read_point(reader, line, *line == 'o');
    } else if (is_plan(line)) {
        reader->results->run.declared += strtoul(line + 3, NULL, 10);
        reader->results->run.declares = true;
        reader->awaits_plan = false;
    } else if (text_starts(line, "Bail out!")) {
        results_add_break(reader->results, NULL, line, NULL);
        reader->cut_short = true;
    } else if (*line == '#') {
        reader->has_groups |= after_version && !text_starts(line, "# Subtest");
        if (reader->has_groups)
            reader->group = text_shorten(text_trim(line + 1), LONGEST_GROUP);
        else
            buffer_format(&reader->diagnosis, "%s\n", text_trim(line + 1));
    }
}

bool tap_read(struct results *results, const char *text)
{
    struct strings lines = text_split(text, '\n');
    bool is_tap = false;
    strings_each(line, &lines)
        is_tap = is_tap || is_plan(line) || text_starts(line, "TAP version ");
    if (!is_tap)
        return false;
    struct reader reader = {.results = results, .diagnosis.limit = LONGEST_DIAGNOSIS};
    strings_each(line, &lines)
        read_line(&reader, line);
    flush_point(&reader);
    results->run.ended = results->run.declares && !reader.awaits_plan && !reader.cut_short;
    return true;
}
