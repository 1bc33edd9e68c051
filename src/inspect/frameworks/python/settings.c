/* pytest's part of the INI and TOML files that it shares with other tools. */
#include "common/map.h"
#include "common/path.h"
#include "inspect/frameworks/python/python.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <string.h>

static const char *const own_files[] = {"pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml",
                                        NULL};
static const char *const shared_files[] = {"pyproject.toml", "tox.ini", "setup.cfg", NULL};
static const char runner_keys[] = "tool.pytest|*.pytest11";

/* An INI file's sections. */
struct division {
    struct buffer runner, rest;
};

static struct division divide(const char *text)
{
    struct division division = {0};
    struct buffer *part = &division.rest;
    struct strings lines = text_split(text_starts(text, "\xef\xbb\xbf") ? text + 3 : text, '\n');
    strings_each(line, &lines) {
        if (*line == '[')
            part = text_is(text_trim(text_copy(line + 1, strcspn(line + 1, "]"))), "pytest",
                           "tool:pytest")
                       ? &division.runner
                       : &division.rest;
        if (!strchr("#", *text_trim(line)))
            buffer_format(part, "%s\n", line);
    }
    return division;
}

/* In the form of an INI file. */
static void add_table(struct buffer *settings, const cJSON *table)
{
    buffer_add_text(settings, table ? "[pytest]\n" : "");
    json_each(member, cJSON_IsObject(table) ? table : NULL) {
        const char *value = cJSON_GetStringValue(member) ?: json_print_exact(member);
        buffer_format(settings, "%s = %s\n", member->string, text_substitute(value, "\n", " "));
    }
}

const char *pytest_settings_of(const char *directory)
{
    static struct map known;
    if (map_get(&known, directory))
        return map_get(&known, directory);
    struct buffer settings = {0};
    for (const char *const *name = own_files; *name; name++) {
        const char *text = project_read(path_join(directory, *name));
        if (text && text_ends(*name, ".toml"))
            add_table(&settings, json_get(toml_parse(text), "pytest") ?: cJSON_CreateObject());
        else if (text)
            buffer_format(&settings, "%s\n", text);
    }
    const cJSON *table =
        toml_get(toml_parse(project_read(path_join(directory, *shared_files))), "tool.pytest");
    add_table(&settings, json_get(table, "ini_options") ?: table);
    for (const char *const *name = shared_files + 1; *name; name++) {
        struct division division = divide(project_read(path_join(directory, *name)) ?: "");
        buffer_add_text(&settings, buffer_text(&division.runner));
    }
    map_put(&known, directory, buffer_text(&settings));
    return buffer_text(&settings);
}

struct strings pytest_setting(const char *settings, const char *key)
{
    struct strings words = {0}, lines = text_split(settings, '\n');
    bool within = false;
    strings_each(line, &lines) {
        const char *at = line;
        if (!strchr(" \t\"'", *line)) {
            within = text_equal(text_copy(line, strcspn(line, " =")), key);
            at += strcspn(line, "=");
        }
        while (within && *at) {
            size_t length = strcspn(at, " \t\r=,[]\"'");
            if (length)
                strings_add(&words, text_copy(at, length));
            at += length ? length : 1;
        }
    }
    return words;
}

/* They are listed among the other entry points. */
static const char *plugins_in(struct buffer *sections)
{
    struct buffer plugins = {0};
    for (const char *at = buffer_text(sections), *end = NULL; (at = strstr(at, "pytest11"));
         at = end) {
        end = strstr(at, "\n[") ?: at + strlen(at);
        buffer_add(&plugins, at, (size_t)(end - at));
    }
    return buffer_text(&plugins);
}

/* Whether pytest's part changes. `restored` gets the new file with the old part, if it can. */
static bool changes_runner(const struct changed_file *file, const char **restored)
{
    const char *old = file->before.text, *new = file->after.text;
    if (text_ends(file->path, ".toml")) {
        *restored = toml_restore(old, new, runner_keys);
        return !text_equal(toml_select(toml_parse(old), runner_keys),
                           toml_select(toml_parse(new), runner_keys));
    }
    struct division before = divide(old), after = divide(new);
    if (!text_equal(plugins_in(&before.rest), plugins_in(&after.rest)))
        return true;
    *restored = text_format("%s%s", buffer_text(&after.rest), buffer_text(&before.runner));
    return !text_equal(buffer_text(&before.runner), buffer_text(&after.runner));
}

bool pytest_pin_settings(const struct changed_file *file, struct pin *pin)
{
    const char *name = path_base(file->path), *restored = NULL;
    if (!text_in(name, own_files) && !text_in(name, shared_files))
        return false;
    if (text_in(name, own_files) || file->before.is_link || file->after.is_link ||
        file->after.too_large || strlen(file->after.text) != file->after.length ||
        changes_runner(file, &restored)) {
        pin->kind = PIN_RUNNER;
        pin->text = restored;
    } else if (pin->kind == PIN_RUNNER) {
        pin->kind = PIN_NOTHING;
    }
    return true;
}
