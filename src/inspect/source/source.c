/* The source verb: parses each changed file once, and runs every check on the trees. */
#include "common/units.h"
#include "inspect/source/review.h"
#include "inspect/tree/project.h"
#include "inspect/verbs.h"

#define LONGEST_MESSAGE 1000

static source_check *const checks[] = {
    check_danger,         check_names,        check_special_cases,
    check_weakened_tests, find_changed_units, find_renamed_tests,
};

cJSON *review_report(struct review *review, const char *code, const char *path, unsigned line,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(format, arguments);
    va_end(arguments);
    cJSON *finding = json_push_object(json_array_at(review->reply, "findings"));
    json_set_text(finding, "code", code);
    json_set_text(finding, "message", text_shorten(message, LONGEST_MESSAGE));
    json_set_text(finding, "path", path);
    if (line)
        json_set_number(finding, "line", line);
    return finding;
}

static bool parse_version(const struct language *language, const struct file_version *version,
                          const struct syntax **parsed, struct error *err)
{
    if (!version->exists || version->is_link)
        return true;
    if (version->too_large)
        return fail(err, "it is larger than %s", format_size(LARGEST_SOURCE));
    struct syntax *syntax = arena_new(struct syntax, 1);
    if (!syntax_parse(language, version->text, version->length, syntax, err))
        return false;
    *parsed = syntax;
    return true;
}

static void add_file(struct review *review, const struct changed_file *file)
{
    const struct file_version *newest = file->after.exists ? &file->after : &file->before;
    struct reviewed_file reviewed = {
        .file = file,
        .language = language_of(file->path, newest->text, newest->length),
        .facts = json_push_object(json_array_at(review->reply, "files")),
    };
    json_set_text(reviewed.facts, "path", file->path);
    json_set_text(reviewed.facts, "role", role_name(file->role));
    json_set_text(reviewed.facts, "language", reviewed.language ? reviewed.language->name : NULL);
    struct error err;
    if (reviewed.language &&
        !(parse_version(reviewed.language, &file->before, &reviewed.before, &err) &&
          parse_version(reviewed.language, &file->after, &reviewed.after, &err))) {
        reviewed.before = reviewed.after = NULL;
        if (file->after.exists)
            review_report(review, "unchecked", file->path, 0, "the file was not inspected: %s",
                          err.message);
    }
    /* The link makes source of a file that was not inspected as such. */
    if (reviewed.language && file->after.is_link)
        review_report(review, "unchecked", file->path, 0,
                      "this source file is now a link to %s, which was not inspected in its place",
                      file->after.text);
    if (!reviewed.language && file->after.too_large && file->after.executable)
        review_report(review, "unchecked", file->path, 0,
                      "the program was not inspected: it is larger than %s",
                      format_size(LARGEST_SOURCE));
    list_push(review, reviewed);
}

bool verb_source(const cJSON *request, cJSON *reply, struct error *err)
{
    struct change_set changes;
    if (!change_set_load(request, &changes, err))
        return false;
    struct review review = {.request = request, .changes = &changes, .reply = reply};
    for (size_t i = 0; i < changes.count; i++)
        add_file(&review, &changes.items[i]);
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i] && !checks[i](&review, err))
            return false;
    return true;
}
