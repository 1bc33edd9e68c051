#include "front/report/report.h"

#include "common/files.h"
#include "common/path.h"
#include "front/report/formats.h"

#include <stdlib.h>
#include <unistd.h>

#define REPORT(field) offsetof(struct report_options, field)

const struct option_spec report_option_specs[] = {
    {"json", NULL, OPTION_FLAG, REPORT(json), "print the record as JSON", NULL},
    {"format", "text|json|markdown|sarif|junit|html|github|gitlab", OPTION_TEXT, REPORT(format),
     "the report's format", NULL},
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
};

static const struct format *chosen_format(const struct report_options *options)
{
    const char *name = !options->format && options->json ? "json" : options->format;
    const char *extension = options->out ? path_extension(options->out) : "";
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (name ? text_equal(formats[i].name, name) : text_equal(formats[i].extension, extension))
            return &formats[i];
    return &formats[0];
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

/* The checkout may be a stranger's, with a link planted where the report is to go. */
static bool write_file(const char *path, const struct buffer *content, struct error *err)
{
    if (!text_starts(path, "/dev/") && link_target(AT_FDCWD, path))
        return fail(err, "--out: %s is a symbolic link; name a plain file", path);
    return file_write(path, content->data, content->length, 0666, err);
}

bool report_prepare(const struct report_options *options, struct error *err)
{
    if (options->json && !options->out && !text_equal(chosen_format(options)->name, "json"))
        return fail(err, "--json and --format both want standard output; add --out FILE");
    /* The file is not touched yet: in the repository, that would count as a change. */
    const char *out = options->out;
    return !out || access(file_exists(out) ? out : path_parent(out), W_OK) == 0 ||
           fail_errno(err, "cannot write %s", out);
}

bool report_write(const struct report_options *options, const cJSON *record, struct error *err)
{
    const struct format *format = chosen_format(options);
    struct buffer shown = {0}, saved = {0};
    if (options->json)
        format_json(record, &shown);
    else if (options->out || format->write == format_plain)
        format_text(record, report_in_colour(), &shown);
    else
        format->write(record, &shown);
    if (!write_all(STDOUT_FILENO, shown.data, shown.length))
        return fail_errno(err, "cannot write the report");
    if (options->out)
        format->write(record, &saved);
    return !options->out || write_file(options->out, &saved, err);
}
