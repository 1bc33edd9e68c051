/* Finds Cargo's workspaces, and plans a run of one. */
#include "inspect/languages/rust/runners/cargo.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <string.h>

#define SCRIPTS "src/inspect/languages/rust/runners/scripts/"

/* At the end of a crate's root, so that it meets every macro that the crate redefines. */
#define PLANTED_MODULE                                                                             \
    "\n#[cfg(test)]\nmod %s {\n"                                                                   \
    "    fn one() -> u8 { 1 }\n"                                                                   \
    "    #[test]\n    fn equal() { assert_eq!(one(), 2); }\n"                                      \
    "    #[test]\n    fn unequal() { assert_ne!(one(), 1); }\n"                                    \
    "    #[test]\n    fn holds() { assert!(one() == 2); }\n"                                       \
    "}\n"

static void add_suite(struct suite_description_list *suites, const char *directory,
                      const struct strings *arguments)
{
    struct strings words = {0};
    strings_add_all(&words, "cargo", "test");
    strings_each(argument, arguments)
        strings_add(&words, text_shell_word(argument));
    struct suite_description *suite =
        suite_add(suites, "cargo", directory, "cargo", strings_join(&words, " "));
    strings_add_all(&suite->tools, "rustc", "rustdoc", "cc");
    strings_add_all(&suite->probe, "--version");
    suite->remedy = "install Rust, with rustup or your distribution's cargo";
    json_set_strings(suite->own, "arguments", arguments);
}

static bool is_own_manifest(const char *path, const cJSON *config)
{
    return project_has(path) && role_of(path, config) == ROLE_SOURCE && !project_is_foreign(path);
}

static bool has_tests(const char *directory)
{
    struct strings files = project_files_below(directory);
    strings_each(path, &files) {
        const char *text = text_ends(path, ".rs") ? project_read(path) : NULL;
        if (text && (strstr(text, "test]") || strstr(text, "/// ```")))
            return true;
    }
    return false;
}

static void detect(const cJSON *config, struct suite_description_list *suites)
{
    struct strings manifests = project_files_named("Cargo.toml");
    bool is_alone = !suites->count;
    strings_each(path, &manifests) {
        const char *directory = path_parent(path), *above = directory;
        bool outermost = is_own_manifest(path, config);
        while (outermost && !text_equal(above, "."))
            outermost =
                !is_own_manifest(path_join(above = path_parent(above), "Cargo.toml"), config);
        if (!outermost || !(has_tests(directory) || (text_equal(directory, ".") && is_alone)))
            continue;
        const cJSON *workspace = json_get(toml_parse(project_read(path)), "workspace");
        bool whole = workspace && !json_get(workspace, "default-members");
        add_suite(suites, directory, whole ? strings_of("--workspace") : &(struct strings){0});
    }
}

static bool recognise(const struct strings *words, struct suite_description_list *suites)
{
    if (words->count < 2 || !text_equal(words->items[0], "cargo") ||
        !text_is(words->items[1], "test", "t"))
        return false;
    struct strings arguments = {0};
    for (size_t i = 2; i < words->count; i++) {
        const char *word = words->items[i];
        if (text_is(word, "--target", "--target-dir", "--message-format", "--format", "--no-run") ||
            text_starts(word, "--target=") || text_starts(word, "--message-format="))
            return false;
        /* These would hide results, repeat ours, or let tests write among libtest's lines. */
        if (!text_is(word, "-q", "--quiet", "--offline", "--no-fail-fast", "--nocapture",
                     "--no-capture"))
            strings_add(&arguments, word);
    }
    add_suite(suites, ".", &arguments);
    return true;
}

static bool plant_tests(struct plan *plan, struct error *err)
{
    struct strings manifests = project_files_named("Cargo.toml");
    strings_each(path, &manifests) {
        if (!plan->request->planted_test || !path_within(path, plan->directory) ||
            !is_own_manifest(path, NULL))
            continue;
        const char *root = path_join(path_parent(path), "src/lib.rs");
        root = file_exists(root) ? root : path_join(path_parent(path), "src/main.rs");
        const char *text = project_read(root);
        if (text &&
            !plan_plant(plan, root,
                        text_format("%s" PLANTED_MODULE, text, plan->request->planted_test), err))
            return false;
    }
    return true;
}

/* The option that picks this integration test, or NULL if its manifest may name it otherwise. */
static const char *target_option(const char *root)
{
    const char *directory = path_parent(root), *name = path_base(root);
    const char *text = project_read(path_join(path_parent(directory), "Cargo.toml"));
    return text && text_equal(path_base(directory), "tests") && !json_get(toml_parse(text), "test")
               ? text_format("--test=%s", text_copy(name, strcspn(name, ".")))
               : NULL;
}

/* Empty unless each root has an option. */
static struct strings target_options(struct strings roots)
{
    struct strings options = {0};
    roots = strings_distinct(roots);
    strings_each(root, &roots) {
        const char *option = target_option(root);
        if (!option)
            return (struct strings){0};
        strings_add(&options, option);
    }
    return strings_distinct(options);
}

/* Chooses targets, where the suite's own arguments leave that to us. */
static void add_targets(struct plan *plan, const struct strings *arguments)
{
    strings_each(word, arguments)
        if (text_is(word, "--lib", "--doc", "--all-targets") || text_starts(word, "--test") ||
            text_starts(word, "--bin") || text_starts(word, "--example"))
            return;
    struct strings roots = {0};
    strings_each(id, &plan->request->only) {
        const char *end = strstr(id, ID_FILE_END);
        if (strstr(id, ID_DOCTEST))
            return;
        strings_add(&roots, end ? text_copy(id, (size_t)(end - id)) : id);
    }
    struct strings options = target_options(roots.count ? roots : plan->request->files);
    strings_extend(&plan->argv, &options);
    if (roots.count && !options.count)
        strings_add(&plan->argv, "--tests");
}

static bool write_lists(struct plan *plan, struct error *err)
{
    struct buffer chosen = {0}, measured = {0};
    strings_each(id, &plan->request->only) {
        const char *end = strstr(id, ID_FILE_END);
        buffer_format(&chosen, "%s\n", end ? end + strlen(ID_FILE_END) : id);
    }
    strings_each(path, &plan->request->coverage)
        if (text_ends(path, ".rs") && path_within(path, plan->directory))
            buffer_format(&measured, "%s\n", path_below(path, plan->directory));
    const char *written = NULL;
    return plan_add_support(plan, "chosen", buffer_text(&chosen), &written, err) &&
           plan_add_support(plan, "measured", buffer_text(&measured), &written, err);
}

static bool plan_run(struct plan *plan, struct error *err)
{
    const char *script = NULL;
    if (!plan_add_script(plan, SCRIPTS "instrument.sh", &script, err) ||
        !plan_add_script(plan, SCRIPTS "running.sh", &script, err) ||
        !plan_add_script(plan, SCRIPTS "run-binary.sh", &script, err) ||
        !plan_add_script(plan, SCRIPTS "cargo-test.sh", &script, err))
        return false;
    struct strings arguments = json_strings(plan->suite->own, "arguments");
    strings_add_all(&plan->argv, "sh", script, plan->request->reports, plan->request->executable,
                    "test", "--offline", "--message-format=json");
    if (!plan->request->fail_fast)
        strings_add(&plan->argv, "--no-fail-fast");
    add_targets(plan, &arguments);
    strings_extend(&plan->argv, &arguments);
    /* A panic names its line without debugging information. */
    strings_add_all(&plan->env, text_format("CARGO_INCREMENTAL=%d", plan->request->warm),
                    "CARGO_PROFILE_DEV_DEBUG=0", "CARGO_PROFILE_TEST_DEBUG=0",
                    "CARGO_TERM_COLOR=never", "RUST_BACKTRACE=0");
    cargo_describe_outputs(plan);
    return write_lists(plan, err) && plant_tests(plan, err);
}

static const struct framework cargo_framework = {
    .name = "cargo",
    .detect = detect,
    .recognise = recognise,
    .plan = plan_run,
    .read_results = cargo_results,
    .pin = cargo_pin,
};

const struct framework *const rust_frameworks[] = {&cargo_framework, NULL};
