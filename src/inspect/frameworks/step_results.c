/* Reads the log that scripts/steps.sh keeps. */
#include "inspect/frameworks/steps.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NOT_FOUND_STATUS 127
#define MOST_ERRORS 500
#define SHOWN_LINES 12
#define LONGEST_LINE 300

struct logged {
    bool started, ended;
    int status;
    double start, end;
};

/* A line is a step's number, "started" or its status, and the time in seconds. */
static struct logged *read_log(struct results *results, size_t count)
{
    struct logged *logged = arena_new(struct logged, count + 1);
    struct strings lines = text_split(results_read(results, "steps/log").data, '\n');
    strings_each(line, &lines) {
        struct strings fields = text_split(line, ' ');
        size_t number = strtoul(line, NULL, 10);
        if (fields.count != 3 || number >= count)
            continue;
        struct logged *step = &logged[number];
        const char *event = fields.items[1];
        if (text_equal(event, "started")) {
            step->started = true;
            step->start = strtod(fields.items[2], NULL);
        } else if (!step->status) { /* nothing that comes later takes a failure back */
            step->ended = true;
            step->status = text_equal(event, "0") ? 0 : (int)strtol(event, NULL, 10) ?: -1;
            step->end = strtod(fields.items[2], NULL);
        }
    }
    return logged;
}

/* An error as it stays when lines move and names change: without numbers and quoted text. */
static const char *error_shape(const char *line)
{
    struct buffer shape = {.limit = LONGEST_LINE};
    for (const char *at = line; *at && !shape.overflowed; at++) {
        const char *closing = strchr("'\"`", *at) ? strchr(at + 1, *at) : NULL;
        if (closing)
            at = closing;
        else if (isalpha((unsigned char)*at))
            buffer_add(&shape, at, 1);
    }
    return buffer_text(&shape);
}

static bool is_error(const char *line)
{
    return strcasestr(line, "error") || strcasestr(line, "fail") || strstr(line, "✖");
}

static void describe_failure(struct step_result *result, const char *output)
{
    struct strings lines = text_split(output, '\n'), shapes = {0}, shown = {0};
    size_t errors = 0;
    strings_each(line, &lines) {
        errors += is_error(line);
        if (is_error(line) && shapes.count < MOST_ERRORS)
            strings_add(&shapes, error_shape(line));
        if (errors && *text_trim(line) && shown.count < SHOWN_LINES)
            strings_add(&shown, text_shorten(line, LONGEST_LINE));
    }
    /* A short output is shown whole, and a long one from its first error on. */
    const char *end = text_last_lines(output, 2 * SHOWN_LINES);
    bool whole = !errors || lines.count <= SHOWN_LINES;
    result->output = text_shorten(whole ? text_trim(end) : strings_join(&shown, "\n"),
                                  SHOWN_LINES * LONGEST_LINE);
    result->error_count = (int)errors;
    result->errors = shapes;
}

/* The step's own program, if the shell or a launcher says that there is none. */
static const char *missing_program(const struct suite_step *step, int status, const char *output)
{
    static const char *const complaints[][2] = {
        {": ", ": not found"},       {": ", ": command not found"}, {"No module named ", ""},
        {"no such command: `", "`"}, {"-", "' is not installed"},
    };
    const char *end = text_last_lines(output, SHOWN_LINES);
    strings_each(word, &step->programs)
        for (size_t i = 0; i < COUNT_OF(complaints) && *word; i++)
            if ((i > 1 || status == NOT_FOUND_STATUS) &&
                strstr(end, text_format("%s%s%s", complaints[i][0], word, complaints[i][1])))
                return word;
    return NULL;
}

static enum step_outcome read_step(struct results *results, const struct suite_step *step,
                                   size_t number, const struct logged *logged,
                                   struct step_result *result)
{
    if (!logged->ended)
        return logged->started ? STEP_UNFINISHED : STEP_NOT_RUN;
    double seconds = logged->end - logged->start;
    result->wall_ms = seconds > 0 && seconds < 1e6 ? (uint64_t)(seconds * 1000 + 0.5) : 0;
    if (!logged->status || step->is_runner)
        return logged->status ? STEP_FAILED : STEP_PASSED;
    struct buffer printed = results_read(results, text_format("steps/%zu", number));
    const char *output = text_valid_utf8(printed.data, printed.length);
    const char *missing = missing_program(step, logged->status, output);
    describe_failure(result, output);
    /* What the tests would find without the build is not what the project tests. */
    if (missing && step->kind == STEP_BUILD && !step->tolerated)
        results_add_break(results, NULL, text_format("the step '%s' cannot start", step->title),
                          missing);
    return missing ? STEP_MISSING : STEP_FAILED;
}

void steps_read(struct results *results)
{
    struct suite_step_list steps = steps_of_run(results->request);
    const struct logged *logged = read_log(results, steps.count);
    for (size_t i = 0; i < steps.count; i++) {
        struct step_result result = {.outcome = STEP_SKIPPED};
        if (!steps.items[i].skipped)
            result.outcome = read_step(results, &steps.items[i], i, &logged[i], &result);
        list_push(&results->reply->steps, result);
    }
}
