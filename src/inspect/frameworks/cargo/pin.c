/* What in a Cargo project takes part in judging a patch. */
#include "common/path.h"
#include "inspect/frameworks/cargo/cargo.h"
#include "inspect/project/index.h"

#include <string.h>

struct manifest_line {
    const char *text;
    const char *table; /* its header, numbered if it repeats */
    bool is_header, in_test_table, is_test_key;
};

struct manifest {
    struct manifest_line *items;
    size_t count;
};

static struct manifest read_manifest(const char *text)
{
    struct manifest manifest = {0};
    struct strings lines = text_split(text, '\n'), tables = {0};
    const char *header = "", *table = "";
    strings_each(raw, &lines) {
        const char *line = text_trim(raw);
        bool is_header = *line == '[' && !strchr(line, ',');
        if (is_header) {
            table = header = text_trim(text_copy(line, strcspn(line, "#")));
            while (strings_contain(&tables, table))
                table = text_format("%s+", table);
            strings_add(&tables, table);
        }
        const char *name = line + strspn(line, "'\"");
        const char *key = text_copy(name, strcspn(name, " \t='\""));
        bool in_test_table = text_equal(header, "[[test]]") || text_starts(header, "[profile.test");
        bool is_test_key =
            text_is(header, "[package]", "[lib]", "[[bin]]", "[[example]]", "[profile.dev]") &&
            text_is(key, "test", "doctest", "harness", "autotests", "overflow-checks",
                    "debug-assertions");
        list_push(&manifest,
                  (struct manifest_line){raw, table, is_header, in_test_table, is_test_key});
    }
    return manifest;
}

static const char *test_settings(const struct manifest *manifest)
{
    struct buffer settings = {0};
    for (size_t i = 0; i < manifest->count; i++) {
        const struct manifest_line *line = &manifest->items[i];
        const char *text = text_trim(line->text);
        if ((line->in_test_table || line->is_test_key) && *text && *text != '#')
            buffer_format(&settings, "%s %s\n", line->table, text);
    }
    return buffer_text(&settings);
}

static void pin_manifest(const struct changed_file *file, struct pin *pin)
{
    struct manifest before = read_manifest(file->before.text),
                    after = read_manifest(file->after.text);
    if (text_equal(test_settings(&before), test_settings(&after)))
        return;
    struct strings lines = {0};
    for (size_t i = 0; i < after.count; i++) {
        const struct manifest_line *line = &after.items[i];
        if (!line->in_test_table && !line->is_test_key)
            strings_add(&lines, line->text);
        for (size_t j = 0; line->is_header && j < before.count; j++)
            if (before.items[j].is_test_key && text_equal(before.items[j].table, line->table))
                strings_add(&lines, before.items[j].text);
    }
    for (size_t i = 0; i < before.count; i++)
        if (before.items[i].in_test_table)
            strings_add(&lines, before.items[i].text);
    pin->kind = PIN_RUNNER;
    pin->text = strings_join(&lines, "\n");
}

/* Whether Cargo's configuration gains a line that puts another program in a tool's place. */
static bool swaps_tool(const struct changed_file *file)
{
    struct strings lines = text_split(file->after.text, '\n');
    strings_each(line, &lines) {
        const char *key = text_trim(text_copy(line, strcspn(line, "=")));
        key = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
        if (text_is(key, "runner", "rustc", "rustdoc", "rustc-wrapper",
                    "rustc-workspace-wrapper") &&
            !strstr(file->before.text, line))
            return true;
    }
    return false;
}

/* Whether the file is a module that its parent declares for tests alone. */
static bool is_test_module(const struct changed_file *file)
{
    const char *module = text_copy(file->path, strlen(file->path) - strlen(".rs"));
    module = text_equal(path_base(module), "mod") ? path_parent(module) : module;
    const char *directory = path_parent(module);
    const char *parents[] = {text_format("%s.rs", directory), path_join(directory, "mod.rs"),
                             path_join(directory, "lib.rs"), path_join(directory, "main.rs")};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        const char *text = project_read(parents[i]);
        const char *at = text ? strstr(text, text_format("mod %s;", path_base(module))) : NULL;
        const char *start = at;
        while (start && start > text && !strchr(";}", start[-1]))
            start--;
        if (at && strstr(text_copy(start, (size_t)(at - start)), "#[cfg(test)]"))
            return true;
    }
    return text_starts(file->before.text, "#![cfg(test)]") ||
           strstr(file->before.text, "\n#![cfg(test)]");
}

static void pin_source(const struct changed_file *file, struct pin *pin)
{
    if (is_test_module(file)) {
        pin->kind = PIN_TESTS;
    } else if (!file->before.exists || !file->after.exists) {
        pin->kind = PIN_NOTHING;
    } else if (!file->before.is_link && !file->after.is_link) {
        /* What cannot be taken apart is pinned whole. */
        pin->kind = PIN_TESTS;
        pin->text = with_base_tests(file);
    }
}

/* A page that the crate takes in as documentation holds doctests. */
static bool changes_doctests(const struct changed_file *file)
{
    const char *root = project_read(path_join(path_parent(file->path), "src/lib.rs"));
    return root && strstr(root, text_format("include_str!(\"../%s\")", path_base(file->path))) &&
           !strstr(fenced_code(file->after.text), fenced_code(file->before.text));
}

void cargo_pin(const cJSON *suite, const struct change_set *changes,
               const struct changed_file *file, struct pin *pin)
{
    const char *name = path_base(file->path);
    (void)changes;
    if (text_is(name, "config.toml", "config") &&
        text_equal(path_base(path_parent(file->path)), ".cargo")) {
        pin->kind = PIN_RUNNER;
        pin->replaces_runner = swaps_tool(file);
    } else if (!path_within(file->path, json_text(suite, "directory", ".")) ||
               role_is_testing(file->role)) {
        return;
    } else if (text_equal(name, "Cargo.toml") && file->before.exists && file->after.exists) {
        pin_manifest(file, pin);
    } else if (text_ends(name, ".rs")) {
        pin_source(file, pin);
    } else if (text_ends(name, ".md")) {
        pin->kind = changes_doctests(file) ? PIN_TESTS : PIN_NOTHING;
    }
}
