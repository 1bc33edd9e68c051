#include "inspect/formats/junit.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST_SUITE 64
#define LONGEST_TEXT (16 * KIB)
#define LONGEST_NAME 500

struct reader {
    XML_Parser parser;
    struct junit_report report;
    const char *suites[DEEPEST_SUITE]; /* the id's prefix at each depth */
    size_t depth;
    size_t declared_failures[DEEPEST_SUITE], failures_before[DEEPEST_SUITE], failures;
    struct map suites_seen;
    bool in_case;
    struct junit_case current;
    struct buffer message, output, *text;
};

static const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (text_equal(attributes[0], name) && *attributes[1])
            return text_format("%s", text_shorten(attributes[1], LONGEST_NAME));
    }
    return NULL;
}

static void refuse(struct reader *reader, const char *why)
{
    reader->report.error = why;
    XML_StopParser(reader->parser, XML_FALSE);
}

static size_t number_in(const char **attributes, const char *name)
{
    return strtoul(attribute(attributes, name) ?: "", NULL, 10);
}

static void start_suite(struct reader *reader, const char **attributes)
{
    const char *name = attribute(attributes, "name");
    if (reader->depth + 1 == DEEPEST_SUITE) {
        refuse(reader, "its suites are nested too deeply");
        return;
    }
    const char *outer = text_shorten(reader->suites[reader->depth], 2 * (size_t)LONGEST_NAME);
    const char *prefix = name ? text_format("%s%s > ", outer, name) : outer;
    size_t *uses = map_get(&reader->suites_seen, prefix) ?: arena_new(size_t, 1);
    map_put(&reader->suites_seen, prefix, uses);
    reader->suites[++reader->depth] =
        ++*uses > 1 ? text_format("%s#%zu > ", prefix, *uses) : prefix;
    reader->declared_failures[reader->depth] =
        number_in(attributes, "failures") + number_in(attributes, "errors");
    reader->failures_before[reader->depth] = reader->failures;
}

/* Tools differ on whether a case with two failures counts once or twice, so both are allowed. */
static void end_suite(struct reader *reader)
{
    size_t declared = reader->declared_failures[reader->depth];
    size_t found = reader->failures - reader->failures_before[reader->depth--];
    if (declared > found) {
        reader->report.declared_failures += declared - found;
        reader->failures += declared - found;
    }
}

static void start_case(struct reader *reader, const char **attributes)
{
    const char *name = attribute(attributes, "name") ?: "", *prefix = reader->suites[reader->depth];
    const char *class = attribute(attributes, "classname");
    const char *status = attribute(attributes, "status") ?: "";
    if (class && !text_equal(class, name) && !text_ends(prefix, text_format("%s > ", class)))
        prefix = text_format("%s%s > ", prefix, class);
    reader->current.result = (struct test_result){
        .id = text_format("%s%s", prefix, name),
        .name = name,
        .file = attribute(attributes, "file"),
        .line = (unsigned)number_in(attributes, "line"),
        .timed = attribute(attributes, "time") != NULL,
        .ms = strtod(attribute(attributes, "time") ?: "", NULL) * 1000,
        .status = text_is(status, "fail", "failed", "error")         ? TEST_FAILED
                  : text_is(status, "notrun", "disabled", "skipped") ? TEST_SKIPPED
                                                                     : TEST_PASSED,
    };
    reader->current.class = attribute(attributes, "class") ?: class;
    reader->current.type = NULL;
    reader->message = reader->output = (struct buffer){.limit = LONGEST_TEXT};
    reader->in_case = true;
}

static void start_outcome(struct reader *reader, enum test_status status, const char **attributes)
{
    const char *message = attribute(attributes, "message");
    if (status > reader->current.result.status)
        reader->current.result.status = status;
    if (message)
        buffer_format(&reader->message, "%s\n", message);
    reader->text = &reader->message;
}

static void start_element(void *data, const char *name, const char **attributes)
{
    struct reader *reader = data;
    bool is_failure = text_is(name, "failure", "error");
    reader->report.is_junit |= text_is(name, "testsuites", "testsuite");
    if (!reader->report.is_junit) {
        refuse(reader, "it is not JUnit XML");
    } else if (text_equal(name, "testsuite")) {
        start_suite(reader, attributes);
    } else if (text_equal(name, "testcase")) {
        if (reader->in_case)
            refuse(reader, "one test case lies inside another");
        else
            start_case(reader, attributes);
    } else if (is_failure && !reader->in_case) {
        reader->report.error = attribute(attributes, "message") ?: "a whole suite failed";
    } else if (is_failure) {
        reader->failures += reader->current.result.status == TEST_FAILED;
        reader->current.type = reader->current.type ?: attribute(attributes, "type");
        start_outcome(reader, TEST_FAILED, attributes);
    } else if (text_equal(name, "skipped") && reader->in_case) {
        bool expected = text_is(attribute(attributes, "type") ?: "", "pytest.xfail", "todo");
        start_outcome(reader, expected ? TEST_EXPECTED_FAILURE : TEST_SKIPPED, attributes);
    } else if (text_is(name, "system-out", "system-err") && reader->in_case) {
        reader->text = &reader->output;
    }
}

static void end_element(void *data, const char *name)
{
    struct reader *reader = data;
    reader->text = NULL;
    if (text_equal(name, "testsuite") && reader->depth) {
        end_suite(reader);
    } else if (text_equal(name, "testcase") && reader->in_case) {
        if (reader->message.length)
            reader->current.result.message = text_trim(buffer_text(&reader->message));
        reader->current.output = buffer_text(&reader->output);
        bool failed = reader->current.result.status == TEST_FAILED;
        reader->failures += failed || reader->current.result.status == TEST_EXPECTED_FAILURE;
        reader->report.declared_failures += failed;
        list_push(&reader->report, reader->current);
        reader->in_case = false;
    }
}

static void add_text(void *data, const char *text, int length)
{
    struct reader *reader = data;
    struct buffer *output = &reader->output;
    /* The cause of a failure is at the end of a test's output. */
    if (reader->text == output && output->length > LONGEST_TEXT / 2 &&
        output->length + (size_t)length > LONGEST_TEXT) {
        memmove(output->data, output->data + output->length - LONGEST_TEXT / 4,
                LONGEST_TEXT / 4 + 1);
        output->length = LONGEST_TEXT / 4;
    }
    if (reader->text)
        buffer_add(reader->text, text, (size_t)length);
}

static void start_doctype(void *data, const char *name, const char *system, const char *public,
                          int has_declarations)
{
    (void)name, (void)system, (void)public;
    if (has_declarations)
        refuse(data, "it declares entities");
}

static bool is_forbidden(unsigned long character)
{
    return (character < ' ' && character != '\t' && character != '\n' && character != '\r') ||
           (character >= 0xd800 && character < 0xe000) || (character | 1) == 0xffff;
}

/* Tools copy a test's output into their reports as it is, though XML forbids some of it. */
static const char *well_formed(const char *bytes, size_t length)
{
    char *text = text_valid_utf8(bytes, length);
    for (char *at = text; *at; at++) {
        if (text_starts(at, "\xef\xbf\xbe") || text_starts(at, "\xef\xbf\xbf"))
            at[2] = '\xbd';
        else if (is_forbidden((unsigned char)*at) ||
                 (text_starts(at, "&#") &&
                  is_forbidden(strtoul(at + 2 + (at[2] == 'x'), NULL, at[2] == 'x' ? 16 : 10))))
            *at = '?';
    }
    return text + strspn(text, " \t\r\n");
}

struct junit_report junit_parse(const char *bytes, size_t length)
{
    bool is_wide = length >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    if (!is_wide) {
        bytes = well_formed(bytes, length);
        length = strlen(bytes);
    }
    struct reader reader = {.parser = XML_ParserCreate(is_wide ? NULL : "UTF-8"), .suites = {""}};
    if (!reader.parser)
        return (struct junit_report){.error = "there is no memory to read it"};
    XML_SetUserData(reader.parser, &reader);
    XML_SetElementHandler(reader.parser, start_element, end_element);
    XML_SetCharacterDataHandler(reader.parser, add_text);
    XML_SetStartDoctypeDeclHandler(reader.parser, start_doctype);
    if (XML_Parse(reader.parser, bytes, (int)length, XML_TRUE) != XML_STATUS_OK &&
        !reader.report.error)
        reader.report.error = text_format("line %lu: %s", XML_GetCurrentLineNumber(reader.parser),
                                          XML_ErrorString(XML_GetErrorCode(reader.parser)));
    XML_ParserFree(reader.parser);
    return reader.report;
}
