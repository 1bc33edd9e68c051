#include "inspect/languages/c/runners/build.h"

#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/formats/lines.h"
#include "inspect/project/index.h"

#include <string.h>
#include <strings.h>

#define ERROR_LINES 8

const struct framework *const c_frameworks[] = {&ctest_framework, &meson_framework, NULL};

bool is_c_source(const char *path)
{
    return text_is(path_extension(path), ".c", ".cc", ".cpp", ".cxx");
}

static bool is_among(const char *word, const char *choices)
{
    struct strings all = text_split(choices, ' ');
    strings_each(choice, &all)
        if (strcasecmp(word, choice) == 0)
            return true;
    return false;
}

bool turns_tests_on(const char *option)
{
    struct strings words = text_words(option, "_-");
    if (!words.count || !is_among(words.items[words.count - 1], "test tests testing buildtests"))
        return false;
    const char *before = words.count > 1 ? words.items[words.count - 2] : "build";
    return is_among(before, "build enable with unit") ||
           (words.count == 2 &&
            !is_among(before, "no skip disable fuzz slow install installed network"));
}

static const char *outermost_with(const char *name, const char *path)
{
    const char *project = NULL;
    do {
        path = path_parent(path);
        if (file_exists(path_join(path, name)))
            project = path;
    } while (!text_equal(path, "."));
    return project;
}

struct strings build_projects(const char *name, bool (*has_tests)(const char *text),
                              const cJSON *config)
{
    struct strings files = project_files_named(name), projects = {0};
    struct map found = {0};
    strings_each(path, &files) {
        const char *project = outermost_with(name, path), *top = path_join(project ?: ".", name);
        if (!project || map_get(&found, project) || project_is_vendored(path) ||
            path_has_component(path, "subprojects") || project_is_foreign(top) ||
            role_of(top, config) != ROLE_SOURCE || !has_tests(project_read(path) ?: ""))
            continue;
        map_put(&found, project, project);
        strings_add(&projects, project);
    }
    return projects;
}

const char *build_id_prefix(const char *directory)
{
    return text_equal(directory, ".") ? "" : text_format("%s::", directory);
}

/* The one place that keeps the user's own build output out of a run. CMake would take the last two
 * for a build in the source directory. */
static void delete_stale(struct plan *plan)
{
    const struct strings *names = strings_of(BUILD_DIRECTORY, "CMakeCache.txt", "CMakeFiles");
    strings_each(name, names)
        if (file_exists(path_join(plan->directory, name)))
            plan_delete(plan, path_join(plan->directory, name));
}

/* Both tools go by times, and know for certain only which objects a source or a header is in. */
static void describe_outputs(struct plan *plan)
{
    const char *build = path_join(plan->directory, BUILD_DIRECTORY);
    plan->outputs =
        (struct build_outputs){.built = path_join(build, "testcell-built"), .costly = true};
    strings_add(&plan->outputs.directories, build);
    strings_add(&plan->outputs.sources, "*");
    strings_add_all(&plan->outputs.untracked_if_new, "*.h", "*.hh", "*.hpp");
    strings_add_all(&plan->outputs.tracked, "*.c", "*.cc", "*.cpp", "*.cxx", "*.md", "*.rst");
    strings_extend(&plan->outputs.tracked, &plan->outputs.untracked_if_new);
    strings_add_all(&plan->outputs.incidental, "*__pycache__/*", "*subprojects/.wraplock",
                    "*/meson-logs/*", "*/Testing/Temporary/*", "*.gcda");
}

bool build_plan(struct plan *plan, const char *tool, const struct strings *more_options,
                struct error *err)
{
    const char *script = NULL;
    if (!plan_add_script(plan, SCRIPTS "running.sh", &script, err) ||
        !plan_add_script(plan, text_format(SCRIPTS "%s.sh", tool), &script, err) ||
        !plan_add_script(plan, SCRIPTS "build.sh", &script, err))
        return false;
    delete_stale(plan);
    describe_outputs(plan);
    struct strings options = json_strings(plan->suite->own, "options");
    struct strings arguments = json_strings(plan->suite->own, "arguments");
    strings_add_all(&plan->argv, "sh", script, tool, plan->request->reports, BUILD_DIRECTORY,
                    plan->request->coverage.count ? path_from(plan->directory, ".") : "");
    strings_extend(&plan->argv, &options);
    strings_extend(&plan->argv, more_options);
    strings_add(&plan->argv, "--");
    strings_extend(&plan->argv, &arguments);
    return true;
}

void pin_test_program(const struct changed_file *file, struct pin *pin)
{
    const char *text = file->before.text;
    if (pin->kind == PIN_NOTHING && is_c_source(file->path) &&
        strcasestr(path_base(file->path), "test") && find_word(text, text, "main"))
        pin->kind = PIN_TESTS;
}

const char *build_error(const char *log)
{
    const char *error = NULL;
    const struct strings *signs =
        strings_of("CMake Error", "ERROR: ", "undefined reference", "error:");
    strings_each(sign, signs)
        error = error ?: strstr(log, sign);
    while (error && error > log && error[-1] != '\n')
        error--;
    struct strings lines = text_split(error ?: text_last_lines(log, ERROR_LINES), '\n');
    lines.count = lines.count < ERROR_LINES ? lines.count : ERROR_LINES;
    return strings_join(&lines, "\n");
}

void build_read_coverage(struct results *results)
{
    struct buffer text = results_read(results, "gcov.txt");
    if (!text.length)
        return;
    struct line_table table = line_table_start(results);
    gcov_read(&table, text.data);
    strings_each(path, &results->coverage) {
        if (is_c_source(path) && path_within(path, results->directory))
            line_table_add(&table, path, 0, 0, false);
    }
    line_table_report(&table, results);
    results->reply->coverage_includes_failures = true;
}
