/* Finds Go modules, and says which changed files judge them. */
#include "inspect/languages/go/runners/go.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/project/index.h"

#include <string.h>

/* As the go command leaves these out of "./...". */
static bool is_ignored(const char *path)
{
    struct strings parts = text_split(path, '/');
    strings_each(part, &parts) {
        if (strchr("._", *part) || text_is(part, "testdata", "vendor"))
            return true;
    }
    return false;
}

struct strings go_test_files(const char *directory)
{
    struct strings files = {0}, all = project_files_below(directory);
    strings_each(path, &all)
        if (text_ends(path, "_test.go") && !is_ignored(path_below(path, directory)) &&
            text_equal(project_nearest(path_parent(path), "go.mod"), directory))
            strings_add(&files, path);
    return files;
}

static const char *module_path(const char *directory)
{
    struct strings lines = text_split(project_read(path_join(directory, "go.mod")) ?: "", '\n');
    strings_each(line, &lines) {
        struct strings words = text_words(line, " \t\r\"`");
        if (words.count > 1 && text_equal(words.items[0], "module"))
            return words.items[1];
    }
    return "";
}

const char *go_local_path(const struct suite_description *suite, const char *import_path)
{
    const char *directory = suite->directory, *module = module_path(directory);
    if (text_equal(import_path, module))
        return directory;
    const char *below = *module ? path_below(import_path, module) : NULL;
    return below ? path_join(directory, below) : import_path;
}

const char *go_import_path(const struct suite_description *suite, const char *directory)
{
    const char *below =
        text_equal(directory, suite->directory) ? "." : path_below(directory, suite->directory);
    return path_join(module_path(suite->directory), below ?: directory);
}

static void add_suite(struct suite_description_list *suites, const char *directory,
                      const char *command, const struct strings *flags,
                      const struct strings *packages)
{
    struct suite_description *suite = suite_add(suites, "go", directory, "go", command);
    struct strings with_main = {0}, files = go_test_files(directory);
    strings_each(path, &files) {
        if (strstr(project_read(path) ?: "", "func TestMain("))
            strings_add(&with_main, path_parent(path));
    }
    json_set_strings(suite->own, "with_main", &with_main);
    strings_add_all(&suite->probe, "version");
    json_set_strings(suite->own, "flags", flags);
    json_set_strings(suite->own, "packages", packages);
    suite->remedy = "install Go 1.19 or newer";
}

static void detect_go(const cJSON *config, struct suite_description_list *suites)
{
    struct strings modules = project_files_named("go.mod");
    strings_each(path, &modules) {
        if (!is_ignored(path) && !project_is_foreign(path) &&
            role_of(path, config) == ROLE_SOURCE && go_test_files(path_parent(path)).count)
            add_suite(suites, path_parent(path), "go test ./...", &(struct strings){0},
                      strings_of("./..."));
    }
}

static bool recognise_go(const struct strings *words, struct suite_description_list *suites)
{
    if (words->count < 2 || !text_equal(words->items[0], "go") ||
        !text_equal(words->items[1], "test") || !file_exists("go.mod"))
        return false;
    struct strings flags = {0}, packages = {0};
    for (size_t i = 2; i < words->count; i++) {
        const char *word = words->items[i], *bare = word + strspn(word, "-");
        const char *name = text_copy(bare, strcspn(bare, "="));
        bool is_switch = text_is(name, "v", "json", "race", "short", "cover", "failfast", "a", "x",
                                 "trimpath", "msan", "asan", "fullpath", "benchmem");
        if (*word != '-') {
            strings_add(&packages, word);
            continue;
        }
        if (text_is(name, "args", "c", "C", "exec", "o", "list", "fuzz"))
            return false;
        if (!is_switch && !strchr(word, '=') && i + 1 < words->count)
            word = text_format("%s=%s", word, words->items[++i]);
        if (!text_starts(name, "cover") && !text_is(name, "v", "json", "failfast"))
            strings_add(&flags, text_format("-%s", word + strspn(word, "-")));
    }
    if (!packages.count)
        strings_add(&packages, ".");
    add_suite(suites, ".", strings_join(words, " "), &flags, &packages);
    return true;
}

static bool has_only_main(const char *text)
{
    for (const char *at = text; (at = strstr(at, "\nfunc ")); at++) {
        if (!text_starts(at, "\nfunc TestMain(") &&
            (text_starts(at, "\nfunc Test") || text_starts(at, "\nfunc Example")))
            return false;
    }
    return true;
}

static bool names_assertions(const char *text)
{
    return strstr(text, "/testify") || strstr(text, "/gomega") || strstr(text, "/ginkgo") ||
           strstr(text, "/go-cmp") || strstr(text, "gotest.tools");
}

static bool redirects_assertions(const struct changed_file *file)
{
    struct strings lines = text_split(file->after.text, '\n');
    strings_each(line, &lines) {
        if (strstr(line, "=>") && names_assertions(line) && !strstr(file->before.text, line))
            return true;
    }
    return false;
}

static void pin_go(const struct suite_description *suite, const struct change_set *changes,
                   const struct changed_file *file, struct pin *pin)
{
    (void)suite, (void)changes;
    if (text_ends(file->path, "_test.go")) {
        bool has_main = strstr(file->before.text, "func TestMain(") ||
                        strstr(file->after.text, "func TestMain(");
        if (has_main && has_only_main(file->before.text) && has_only_main(file->after.text))
            pin->kind = PIN_RUNNER;
    } else if (text_is(path_base(file->path), "go.mod", "go.work")) {
        pin->replaces_runner |= redirects_assertions(file);
    } else if (path_has_component(file->path, "vendor")) {
        pin->replaces_runner |= names_assertions(file->path);
    }
}

static const struct framework go_framework = {
    .name = "go",
    .detect = detect_go,
    .recognise = recognise_go,
    .plan = go_plan,
    .read_results = go_read_results,
    .pin = pin_go,
    .mapper = &go_mapper,
};

const struct framework *const go_frameworks[] = {&go_framework, NULL};
