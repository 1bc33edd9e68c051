/* What in a Cargo project takes part in judging a patch. */
#include "common/path.h"
#include "inspect/languages/rust/runners/cargo.h"
#include "inspect/languages/rust/rust.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <string.h>

static const char test_keys[] =
    "test|profile.test|@(package|lib|bin.+([0-9])|example.+([0-9])|profile.dev)."
    "@(test|doctest|harness|autotests|overflow-checks|debug-assertions)";
static const char tool_keys[] = "*.@(runner|rustc|rustdoc|rustc-wrapper|rustc-workspace-wrapper)";

static void pin_manifest(const struct changed_file *file, struct pin *pin)
{
    if (text_equal(toml_select(toml_parse(file->before.text), test_keys),
                   toml_select(toml_parse(file->after.text), test_keys)))
        return;
    pin->kind = PIN_RUNNER;
    pin->text = toml_restore(file->before.text, file->after.text, test_keys);
}

/* Whether Cargo's configuration gains a setting that puts another program in a tool's place. */
static bool swaps_tool(const struct changed_file *file)
{
    const char *before = toml_select(toml_parse(file->before.text), tool_keys);
    struct strings lines = text_split(toml_select(toml_parse(file->after.text), tool_keys), '\n');
    strings_each(line, &lines)
        if (!strstr(before, line))
            return true;
    return false;
}

static void pin_source(const struct changed_file *file, struct pin *pin)
{
    if (rust_is_test_module(file->path, file->before.text)) {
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

void cargo_pin(const struct suite_description *suite, const struct change_set *changes,
               const struct changed_file *file, struct pin *pin)
{
    const char *name = path_base(file->path);
    (void)changes;
    if (text_is(name, "config.toml", "config") &&
        text_equal(path_base(path_parent(file->path)), ".cargo")) {
        pin->kind = PIN_RUNNER;
        pin->replaces_runner = swaps_tool(file);
    } else if (!path_within(file->path, suite->directory) || role_is_testing(file->role)) {
        return;
    } else if (text_equal(name, "Cargo.toml") && file->before.exists && file->after.exists) {
        pin_manifest(file, pin);
    } else if (text_ends(name, ".rs")) {
        pin_source(file, pin);
    } else if (text_ends(name, ".md")) {
        pin->kind = changes_doctests(file) ? PIN_TESTS : PIN_NOTHING;
    }
}
