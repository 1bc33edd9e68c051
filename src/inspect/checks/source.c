/* The source verb: parses each changed file once, and runs every check on the trees. */
#include "common/path.h"
#include "common/units.h"
#include "inspect/checks/review.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"
#include "inspect/verbs.h"

#define LONGEST_MESSAGE 1000

static source_check *const checks[] = {
    check_opaque_files,   check_danger,       check_names,        check_special_cases,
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

/* `require` and `#include` take a file of any name for code. Bundlers import assets too, which do
 * not parse. */
static const struct language *language_in_use(const struct changed_file *file)
{
    const struct file_version *newest = file->after.exists ? &file->after : &file->before;
    const struct language *language = language_of(file->path, newest->text, newest->length);
    if (language || !file->importer || text_equal(path_extension(file->path), ".json"))
        return language;
    language = language_of(file->importer, NULL, 0);
    struct syntax syntax;
    struct error too_much;
    bool is_code = language->layout->imports_any_name &&
                   (!syntax_parse(language, newest->text, newest->length, &syntax, &too_much) ||
                    !ts_node_has_error(syntax.root));
    return is_code ? language : NULL;
}

static void add_file(struct review *review, const struct changed_file *file)
{
    struct reviewed_file reviewed = {
        .file = file,
        .language = language_in_use(file),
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
        if (!checks[i](&review, err))
            return false;
    return true;
}
