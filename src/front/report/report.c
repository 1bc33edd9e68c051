#include "front/report/report.h"

#include "common/files.h"
#include "common/path.h"
#include "front/report/formats.h"

#include <stdlib.h>
#include <unistd.h>

#define REPORT(field) offsetof(struct report_options, field)

const struct option_spec report_option_specs[] = {
    {"json", NULL, OPTION_FLAG, REPORT(json), "print the record as JSON", NULL},
    {"format", "text|json|markdown|sarif|junit|html|github|gitlab|agent", OPTION_TEXT,
     REPORT(format), "the report's format", NULL},
    {"out", "FILE", OPTION_TEXT, REPORT(out), "write the report to FILE, and print the text", NULL},
    {"detailed", NULL, OPTION_FLAG, REPORT(detailed),
     "put the diff and every test's result in the record", NULL},
    {0},
};

static void format_plain(const cJSON *record, struct buffer *out)
{
    format_text(record, false, out);
}

static void format_json(const cJSON *record, struct buffer *out)
{
    buffer_format(out, "%s\n", json_print(record));
}

static const struct format {
    const char *name, *extension;
    record_format *write;
    bool detailed;
} formats[] = {
    {"text", ".txt", format_plain, false},       {"json", ".json", format_json, false},
    {"markdown", ".md", format_markdown, false}, {"sarif", ".sarif", format_sarif, false},
    {"junit", ".xml", format_junit, true},       {"html", ".html", format_html, true},
    {"github", NULL, format_github, false},      {"gitlab", NULL, format_gitlab, false},
    {"agent", NULL, format_agent, false},
};

static const struct format *chosen_format(const struct report_options *options)
{
    const char *name = options->format;
    const char *extension = options->out ? path_extension(options->out) : "";
    const struct format *fallback = NULL;
    for (const struct format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (name ? text_equal(format->name, name) : text_equal(format->extension, extension))
            return format;
        if (format->write == (options->json ? format_json : format_plain))
            fallback = format;
    }
    return fallback;
}

bool report_wants_detail(const struct report_options *options)
{
    return options->detailed || chosen_format(options)->detailed;
}

bool report_in_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) && !text_equal(getenv("TERM"), "dumb");
}

/* The file is not touched here: in the repository, that would count as a change. */
static bool can_write(const char *path, struct error *err)
{
    /* The checkout may be a stranger's, with a link planted where the report is to go. */
    bool descriptor = text_is(path, "/dev/stdout", "/dev/stderr") || text_starts(path, "/dev/fd/");
    if (!descriptor && link_target(AT_FDCWD, path))
        return fail(err, "--out: %s is a symbolic link; name a plain file", path);
    if (!*path || is_directory(path))
        return fail(err, "--out: '%s' is a directory, or empty; name a file", path);
    return access(file_exists(path) ? path : path_parent(path), W_OK) == 0 ||
           fail_errno(err, "cannot write %s", path);
}

bool report_prepare(const struct report_options *options, struct error *err)
{
    if (options->json && !options->out && !text_equal(chosen_format(options)->name, "json"))
        return fail(err, "--json and --format both want standard output; add --out FILE");
    return !options->out || can_write(options->out, err);
}

static bool save(const char *path, const struct format *format, const cJSON *record,
                 struct error *err)
{
    struct buffer content = {0};
    format->write(record, &content);
    return can_write(path, err) && file_write(path, content.data, content.length, 0666, err);
}

bool report_write(const struct report_options *options, const cJSON *record, struct error *err)
{
    const struct format *format = chosen_format(options);
    struct buffer shown = {0};
    if (options->json)
        format_json(record, &shown);
    else if (options->out || format->write == format_plain)
        format_text(record, report_in_colour(), &shown);
    else
        format->write(record, &shown);
    /* If one of the two cannot be written, the other still is. */
    bool printed = write_all(STDOUT_FILENO, shown.data, shown.length) ||
                   fail_errno(err, "cannot write the report");
    return (!options->out || save(options->out, format, record, err)) && printed;
}
