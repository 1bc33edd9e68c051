/* pytest's part of the INI and TOML files that it shares with other tools. */
#include "common/path.h"
#include "inspect/languages/python/manifest.h"
#include "inspect/languages/python/runners/python.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <string.h>

/* In the order in which pytest looks. Those that are named after it count even when empty. */
static const struct {
    const char *name, *table;
} files[] = {
    {"pytest.toml", "pytest"},    {".pytest.toml", "pytest"},        {"pytest.ini", "pytest"},
    {".pytest.ini", "pytest"},    {"pyproject.toml", "tool.pytest"}, {"tox.ini", "pytest"},
    {"setup.cfg", "tool:pytest"},
};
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
        const char *name =
            *line == '[' ? text_trim(text_copy(line + 1, strcspn(line + 1, "]"))) : NULL;
        if (name)
            part = text_is(name, "pytest", "tool:pytest") ? &division.runner : &division.rest;
        if (!strchr("#", *text_trim(line)))
            buffer_format(part, "%s\n", line);
    }
    return division;
}

const cJSON *pytest_settings_of(const char *directory)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *text = project_read(path_join(directory, files[i].name));
        const cJSON *table = toml_get(manifest_parse(files[i].name, text), files[i].table);
        if (table || (text && strstr(files[i].name, "pytest")))
            return json_get(table, "ini_options") ?: table ?: cJSON_CreateObject();
    }
    return NULL;
}

struct strings pytest_setting(const cJSON *settings, const char *key)
{
    struct strings items = json_strings(settings, key);
    return text_words(json_text(settings, key, strings_join(&items, " ")), " \t\r\n=,\"'");
}

const char *python_settings_in(const char *path)
{
    const char *text = project_read(path), *project = path_parent(path);
    if (!text || python_builds(project)->child)
        return text;
    struct strings roots = python_roots(project);
    struct division sections = divide(text);
    return text_format("%s\n%s\n%s", strings_join(&roots, "\n"), buffer_text(&sections.runner),
                       toml_select(manifest_parse(path, text), runner_keys));
}

/* Whether pytest's part changes. `restored` gets the new file with the old part, if it can. */
static bool changes_runner(const struct changed_file *file, const char **restored)
{
    const char *old = file->before.text, *new = file->after.text;
    bool is_toml = text_ends(file->path, ".toml");
    *restored = is_toml ? toml_restore(old, new, runner_keys) : NULL;
    bool changes = !text_equal(toml_select(manifest_parse(file->path, old), runner_keys),
                               toml_select(manifest_parse(file->path, new), runner_keys));
    if (changes || is_toml)
        return changes;
    struct division before = divide(old), after = divide(new);
    *restored = text_format("%s%s", buffer_text(&after.rest), buffer_text(&before.runner));
    return !text_equal(buffer_text(&before.runner), buffer_text(&after.runner));
}

bool pytest_pin_settings(const struct changed_file *file, struct pin *pin)
{
    const char *name = path_base(file->path), *restored = NULL;
    size_t row = 0;
    while (row < COUNT_OF(files) && !text_equal(files[row].name, name))
        row++;
    if (row == COUNT_OF(files))
        return false;
    if (strstr(name, "pytest") || file->before.is_link || file->after.is_link ||
        file->after.too_large || strlen(file->after.text) != file->after.length ||
        changes_runner(file, &restored)) {
        pin->kind = PIN_RUNNER;
        pin->text = restored;
    } else if (pin->kind == PIN_RUNNER) {
        pin->kind = PIN_NOTHING;
    }
    return true;
}
