#include "inspect/checks/danger/rules.h"

#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/checks/danger/predicates.h"
#include "inspect/languages/language.h"

#include <string.h>

#define BUILT_IN "policy/danger/"
#define EXTENSION ".scm"

struct reader {
    struct rule_set *set;
    bool built_in;
    const char *origin;
    struct rule *rule;
    struct strings languages, files;
};

bool rules_know(const struct strings *known, const char *what, const char *name, struct error *err)
{
    if (strings_contain(known, name))
        return true;
    const char *nearest = strings_nearest(known, name);
    if (nearest)
        return fail(err, "there is no %s \"%s\"; did you mean \"%s\"?", what, name, nearest);
    return fail(err, "there is no %s \"%s\"; choose from %s", what, name,
                strings_join(known, ", "));
}

static bool add_pattern(struct reader *reader, int kind, const char *text, struct error *err)
{
    const struct rule *rule = reader->rule;
    if (!rule || !rule->class || !rule->reason)
        return fail(err,
                    "a pattern needs \"; rule:\", \"; class:\" and \"; reason:\" lines before it");
    struct pattern pattern = {.rule = rule,
                              .kind = kind,
                              .origin = reader->origin,
                              .text = text,
                              .targets = kind == PATTERN_QUERY ? reader->languages : reader->files,
                              .built_in = reader->built_in};
    if (pattern.targets.count == 0 && kind != PATTERN_CHARACTERS)
        return fail(err, "this needs a \"; %s:\" line before it",
                    kind == PATTERN_QUERY ? "language" : "files");
    if (kind == PATTERN_QUERY && !predicates_parse(&pattern, err))
        return false;
    list_push(reader->set, pattern);
    return true;
}

static bool start_rule(struct reader *reader, const char *id, struct error *err)
{
    if (strings_contain(&reader->set->ids, id))
        return fail(err, "the rule \"%s\" exists already; choose another name", id);
    strings_add(&reader->set->ids, id);
    reader->rule = arena_new(struct rule, 1);
    reader->rule->id = id;
    reader->languages = reader->files = (struct strings){0};
    return true;
}

static bool read_header(struct reader *reader, const char *key, const char *value,
                        struct error *err)
{
    struct rule *rule = reader->rule;
    if (text_equal(key, "rule"))
        return start_rule(reader, value, err);
    if (!rule)
        return fail(err, "\"; %s:\" comes before any \"; rule:\"", key);
    if (text_is(key, "keys", "lines", "characters"))
        return add_pattern(reader,
                           *key == 'k'   ? PATTERN_KEYS
                           : *key == 'l' ? PATTERN_LINES
                                         : PATTERN_CHARACTERS,
                           value, err);
    if (text_equal(key, "class")) {
        rule->class = value;
        strings_add_unique(&reader->set->classes, value);
    } else if (text_equal(key, "reason")) {
        rule->reason = value;
    } else if (text_equal(key, "tests") && text_equal(value, "mild")) {
        rule->mild = true;
    } else if (text_equal(key, "default") && text_equal(value, "allow")) {
        rule->allowed = true;
    } else if (text_equal(key, "files")) {
        reader->files = text_split(value, ' ');
    } else if (text_equal(key, "language")) {
        reader->languages =
            text_equal(value, "any") ? reader->set->languages : text_split(value, ' ');
        strings_each(language, &reader->languages)
            if (!rules_know(&reader->set->languages, "language", language, err))
                return false;
    } else if (!text_is(key, "match", "ignore")) {
        return fail(err, "\"; %s: %s\" means nothing here; a comment starts with \";;\"", key,
                    value);
    }
    return true;
}

/* An entry is a line, with the indented lines that follow it. */
static bool read_entry(struct reader *reader, const char *entry, struct error *err)
{
    if (!*entry || text_starts(entry, ";;"))
        return true;
    if (*entry != ';')
        return add_pattern(reader, PATTERN_QUERY, entry, err);
    const char *key = entry + 1 + strspn(entry + 1, " "), *colon = strchr(key, ':');
    if (!colon)
        return fail(err, "expected \"; KEY: VALUE\"; a comment starts with \";;\"");
    return read_header(reader, text_copy(key, strcspn(key, " :")), text_trim(colon + 1), err);
}

static bool read_rules(struct rule_set *set, const char *path, const char *text, bool built_in,
                       struct error *err)
{
    struct reader reader = {.set = set, .built_in = built_in};
    for (unsigned line = 1; *text;) {
        reader.origin = text_format("%s:%u", path, line);
        const char *end = text;
        do {
            end += strcspn(end, "\n");
            end += *end == '\n';
            line++;
        } while (*end == ' ' || *end == '\t' || *end == ')' || *end == ']');
        if (!read_entry(&reader, text_trim(text_copy(text, (size_t)(end - text))), err))
            return fail_context(err, "%s", reader.origin);
        text = end;
    }
    return true;
}

static bool read_path(struct rule_set *set, const char *path, struct error *err)
{
    struct strings names = {0}, files = {0};
    if (!is_directory(path))
        strings_add(&files, path);
    else if (!directory_names(AT_FDCWD, path, &names, err))
        return false;
    strings_each(name, &names)
        if (text_ends(name, EXTENSION))
            strings_add(&files, path_join(path, name));
    if (files.count == 0)
        return fail(err, "%s holds no " EXTENSION " file of danger rules", path);
    strings_each(file, &files) {
        struct buffer text = {0};
        if (!file_read(file, MIB, &text, err) ||
            !read_rules(set, file, buffer_text(&text), false, err))
            return false;
    }
    return true;
}

bool rules_load(const struct strings *paths, struct rule_set *set, struct error *err)
{
    *set = (struct rule_set){0};
    languages_each(language)
        strings_add_unique(&set->languages, language->name);
    /* The first rule of a class to match a node claims it, so the operator's go first. */
    strings_each(path, paths)
        if (!read_path(set, path, err))
            return false;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts(file->path, BUILT_IN) && text_ends(file->path, EXTENSION) &&
            !read_rules(set, file->path, file->content, true, err))
            return false;
    return true;
}
