/* Finds the packages that have tests, and describes each command that runs them as a suite. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/project/index.h"

#include <string.h>

/* How many files are read to learn a package's habits. */
#define MOST_TESTS_READ 200
#define MOST_SOURCES_READ 5000

struct package {
    const char *directory;
    const cJSON *manifest;
    struct strings scripts, tests; /* its JavaScript and TypeScript files, and its tests */
};

bool is_script_file(const char *path)
{
    return text_is(path_extension(path), ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts",
                   ".tsx");
}

static bool depends_on(const cJSON *package, const char *name)
{
    return json_get(json_get(package, "devDependencies"), name) ||
           json_get(json_get(package, "dependencies"), name);
}

/* A call of a test runner. Its words are as the script spells them. */
struct test_command {
    const struct runner *runner;
    struct strings program, arguments;
};

static struct package read_package(const char *directory, const cJSON *config)
{
    struct package package = {.directory = directory};
    package.manifest = project_read_json(path_join(directory, "package.json"));
    struct strings files = project_files_below(directory);
    strings_each(path, &files) {
        const char *below = is_script_file(path) ? path_below(path, directory) : NULL;
        if (!below || project_is_foreign(path))
            continue;
        strings_add(&package.scripts, path);
        if (role_of(path, config) == ROLE_TEST &&
            !option_listed("*.d.ts *.test-d.ts *.tst.ts", path) &&
            role_of(path_join(path_parent(below), "index.js"), config) != ROLE_AUXILIARY)
            strings_add(&package.tests, path);
    }
    return package;
}

static const struct package *package_at(const char *directory, const cJSON *config)
{
    static struct map known;
    struct package *package = map_get(&known, directory);
    if (!package) {
        package = arena_new(struct package, 1);
        *package = read_package(directory, config);
        map_put(&known, directory, package);
    }
    return package;
}

static bool names_module(const char *text, const char *module)
{
    return strstr(text, text_format("'%s'", module)) || strstr(text, text_format("\"%s\"", module));
}

static struct strings tests_importing(const struct package *package, const char *module)
{
    struct strings found = {0};
    for (size_t i = 0; i < package->tests.count && i < MOST_TESTS_READ; i++) {
        const char *text = project_read(package->tests.items[i]);
        if (text && names_module(text, module))
            strings_add(&found, package->tests.items[i]);
    }
    return found;
}

/* A test of the project for the planted test to lie beside: one that the command names, if any is.
 */
static const char *sample_test(const struct package *package, const struct test_command *command)
{
    const char *name = command->runner->name, *best = NULL;
    const char *module = text_is(name, "node", "borp") ? "node:test" : name;
    struct strings importing = tests_importing(package, module);
    int best_score = -1;
    strings_each(path, &package->tests) {
        const char *below = path_below(path, package->directory);
        int score =
            2 * strings_contain(&importing, path) + option_listed("*.test.* *.spec.*", path);
        score -= option_listed("*e2e* *cypress* *playwright* *__mocks__* dist/* build/*", below);
        strings_each(argument, &command->arguments)
            score += *argument != '-' && path_matches(argument, below) ? 4 : 0;
        if (score > best_score) {
            best = path;
            best_score = score;
        }
    }
    return best;
}

static bool reads_variable(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++) {
        char after = at[strlen(name)];
        bool whole = after != '_' && (after < 'A' || after > 'Z');
        if (whole && at - text >= 4 && (text_starts(at - 4, "env.") || strchr("'\"{ ", at[-1])) &&
            (strlen(name) > strlen("TEST") || at[-1] == '.'))
            return true;
    }
    return false;
}

static struct strings signals_read(const struct package *package, const struct runner *runner)
{
    struct strings read = {0};
    for (size_t i = 0; runner->signals && i < package->scripts.count && i < MOST_SOURCES_READ;
         i++) {
        const char *path = package->scripts.items[i];
        /* Configuration is read by the runner's own process, which keeps its variables. */
        const char *text = strstr(path_base(path), ".config.") ? NULL : project_read(path);
        for (const char *const *name = runner->signals; text && *name; name++)
            if (reads_variable(text, *name))
                strings_add_unique(&read, *name);
    }
    return read;
}

/* tap only starts each file, so files that are written for tape need nothing but tape. */
static void prefer_tape(const struct package *package, struct test_command *command)
{
    if (!text_equal(command->program.items[0], "tap") || tests_importing(package, "tap").count)
        return;
    struct strings tests = tests_importing(package, "tape"), globs = {0};
    strings_each(path, &tests) {
        const char *below = path_below(path, package->directory);
        const char *glob = text_format("*%s", strchr(path_base(below), '.'));
        strings_add_unique(&globs, text_shell_word(path_join(path_parent(below), glob)));
    }
    if (!globs.count)
        return;
    command->runner = runner_named("tape");
    command->program = text_split("tape", ' ');
    command->arguments = globs;
}

static void add_suite(const struct package *package, struct test_command *command,
                      struct suite_description_list *suites)
{
    prefer_tape(package, command);
    struct strings words = strings_concat(&command->program, &command->arguments);
    struct strings tools = {0}, probe = {0};
    struct suite_description *suite = suite_add(
        suites, command->runner->framework, package->directory, "node", strings_join(&words, " "));
    json_set_text(suite->own, "call", strings_join(&words, " "));
    strings_add_all(&tools, "npm");
    suite->tools = tools;
    suite->only_whole = !command->runner->valued;
    if (text_equal(command->runner->framework, "node")) {
        strings_add_all(&probe, "--test-reporter=tap", "--version");
        suite->probe = probe;
    }
    suite->remedy = "install Node.js 18.17 or later";
    struct strings signals = signals_read(package, command->runner);
    suite->signals = signals;
    json_set_text(suite->own, "runner", command->runner->name);
    json_set_text(suite->own, "sample", sample_test(package, command));
    json_set_strings(suite->own, "program", &command->program);
    json_set_strings(suite->own, "arguments", &command->arguments);
}

/* The runner that the step starts, and how many of its words name the program. */
static const char *runner_of(const struct step *step, size_t *length)
{
    const char *program = path_base(step_word(step, 0));
    *length = 1;
    if (text_is(program, "node", "tsx") && strings_contain(&step->command.words, "--test"))
        return "node";
    if (text_is(program, "react-scripts", "craco") && text_equal(step_word(step, 1), "test")) {
        *length = 2;
        return "jest";
    }
    if (text_equal(program, "node")) {
        while (*step_word(step, *length) == '-')
            ++*length;
        program = strstr(step_word(step, *length), "node_modules/");
        program = program ? path_base(program) : "";
        program = text_copy(program, strcspn(program, "."));
        ++*length;
    }
    program += text_equal(program, "_mocha");
    if (text_is(program, "tap", "uvu", "jasmine", "qunit", "lab", "karma"))
        return "other";
    return text_is(program, "jest", "vitest", "borp", "tape", "mocha", "ava") ? program : NULL;
}

bool javascript_adopt(const struct step *step, bool last_resort, const cJSON *config,
                      struct suite_description_list *suites)
{
    size_t length = 0;
    const struct strings *words = &step->command.spelled;
    const char *runner = step->command.literal ? runner_of(step, &length) : NULL;
    struct test_command command = {.runner = runner_named(runner ? runner : "other")};
    if (runner) {
        command.program = (struct strings){words->items, length};
        command.arguments = (struct strings){words->items + length, words->count - length};
    } else if (last_resort && step->scripts.count) {
        strings_add(&command.program, step->command.text);
    } else {
        return false;
    }
    add_suite(package_at(step->directory, config), &command, suites);
    return true;
}

static bool has_step(const struct steps *steps, enum step_kind kind)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].kind == kind)
            return true;
    return false;
}

/* Tests that import the build's output need the build, whether or not the script says so. */
static bool needs_build(const struct package *package)
{
    if (!json_get(json_get(package->manifest, "scripts"), "build"))
        return false;
    for (size_t i = 0; i < package->tests.count && i < MOST_TESTS_READ; i++) {
        const char *text = project_read(package->tests.items[i]) ?: "";
        if (strstr(text, "../dist/") || strstr(text, "../dist'") || strstr(text, "../dist\""))
            return true;
    }
    return false;
}

/* What the package's tests are written for, where no script says. */
static const char *likely_runner(const struct package *package)
{
    if (!package->tests.count)
        return "";
    if (depends_on(package->manifest, "vitest"))
        return "vitest";
    if (depends_on(package->manifest, "jest"))
        return "jest";
    if (depends_on(package->manifest, "ava"))
        return "ava";
    return tests_importing(package, "node:test").count ? "node --test" : "";
}

static struct steps steps_of(const struct package *package, const cJSON *config, bool *delegates)
{
    const char *script = json_text(json_get(package->manifest, "scripts"), "test", NULL);
    /* `npm init` writes a script that only says so, and fails. */
    bool has_script = script && !strstr(script, "no test specified");
    struct steps steps = package_steps(package->directory, has_script ? "npm test" : "", delegates);
    if (!has_step(&steps, STEP_TESTS) && !has_step(&steps, STEP_OTHER) && !*delegates) {
        struct steps likely = package_steps(package->directory, likely_runner(package), delegates);
        steps_extend(&steps, &likely);
    }
    bool prepared = has_step(&steps, STEP_BUILD) || json_get(config, "build");
    for (size_t i = 0; i < steps.count; i++)
        prepared |= steps.items[i].kind == STEP_OTHER && has_step(&steps, STEP_TESTS);
    if (prepared || !steps.count || !needs_build(package))
        return steps;
    struct steps built = package_steps(package->directory, "npm run build", &(bool){false});
    steps_mark_as_build(&built);
    steps_extend(&built, &steps);
    return built;
}

struct detection {
    const cJSON *config;
    struct suite_description_list suites;
    struct map with_suite;
    /* Of the top package, which leaves the tests to the others, and of those that have no tests. */
    struct steps shared, loose;
    bool delegated;
};

/* Below a package that has a suite, only its declared workspaces are tested too. */
static bool is_part_of_another(const char *directory, const struct map *with_suite)
{
    for (const char *above = directory; !text_equal(above, ".");) {
        above = path_parent(above);
        const struct package *package = map_get(with_suite, above);
        if (package && !json_get(package->manifest, "workspaces") &&
            !file_exists(path_join(above, "pnpm-workspace.yaml")))
            return true;
    }
    return false;
}

static void detect_package(const char *directory, struct detection *detection)
{
    if (map_get(&detection->with_suite, directory) ||
        is_part_of_another(directory, &detection->with_suite))
        return;
    const struct package *package = package_at(directory, detection->config);
    bool is_top = text_equal(directory, "."), delegates = false;
    if (!package->tests.count && !is_top && !detection->delegated)
        return;
    struct steps steps = steps_of(package, detection->config, &delegates);
    /* A runner with no tests to run is only a step. */
    bool has_tests = (package->tests.count && !delegates) ||
                     (is_top && (!delegates || has_step(&steps, STEP_TESTS)));
    detection->delegated |= is_top && delegates;
    size_t known = detection->suites.count;
    if (has_tests && suites_of_steps(&steps, detection->config, &detection->suites)) {
        map_put(&detection->with_suite, directory, package);
        for (; known < detection->suites.count; known++) {
            const char *entered = detection->suites.items[known].directory;
            map_put(&detection->with_suite, entered, package_at(entered, detection->config));
        }
    } else if (detection->delegated) {
        list_each(step, &steps)
            list_push(is_top && !step->follows_packages ? &detection->shared : &detection->loose,
                      *step);
    }
}

/* Every suite gets what the top package prepares, and the first gets all that only checks. */
static void share_steps(const struct detection *detection)
{
    list_each(suite, &detection->suites) {
        bool is_first = suite == detection->suites.items;
        struct suite_step_list steps = {0};
        list_each(step, &detection->shared)
            if (is_first || step_prepares(step->kind))
                list_push(&steps, step_describe(step));
        list_each(step, &suite->steps)
            list_push(&steps, *step);
        for (size_t i = 0; is_first && i < detection->loose.count; i++)
            list_push(&steps, step_describe(&detection->loose.items[i]));
        suite->steps = steps;
    }
}

void javascript_detect(const cJSON *config, struct suite_description_list *suites)
{
    struct strings directories = {0};
    struct strings manifests = project_files_named("package.json");
    strings_each(path, &manifests)
        if (strchr(path, '/') && !project_is_foreign(path) && role_of(path, config) == ROLE_SOURCE)
            strings_add(&directories, path_parent(path));
    strings_sort(&directories);
    struct detection detection = {.config = config};
    if (file_exists("package.json") || !directories.count)
        detect_package(".", &detection);
    strings_each(directory, &directories)
        detect_package(directory, &detection);
    share_steps(&detection);
    list_each(suite, &detection.suites)
        list_push(suites, *suite);
}
