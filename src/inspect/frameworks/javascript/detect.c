/* Finds the packages that have tests, and describes each command that runs them as a suite. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/javascript/javascript.h"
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

bool depends_on(const cJSON *package, const char *name)
{
    return json_get(json_get(package, "devDependencies"), name) ||
           json_get(json_get(package, "dependencies"), name);
}

static bool is_foreign(const char *path)
{
    struct strings names = text_split(path_parent(path), '/');
    strings_each(name, &names)
        if (option_listed("*fixture* vendor* third[_-]party bower_components template* .?* "
                          "playground*",
                          name))
            return true;
    return false;
}

static struct package package_at(const char *directory, const cJSON *config)
{
    struct package package = {.directory = directory};
    package.manifest = project_read_json(path_join(directory, "package.json"));
    strings_each(path, project_files()) {
        const char *below = is_script_file(path) ? path_below(path, directory) : NULL;
        if (!below || is_foreign(below))
            continue;
        strings_add(&package.scripts, path);
        if (role_of(path, config) == ROLE_TEST &&
            !option_listed("*.d.ts *.test-d.ts *.tst.ts", path) &&
            role_of(path_join(path_parent(below), "index.js"), config) != ROLE_AUXILIARY)
            strings_add(&package.tests, path);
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

/* A test of the project for the canary to lie beside: one that the command names, if any is. */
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

/* Tests that import the build's output need the build, whether or not the script says so. */
static void add_implied_build(const struct package *package, struct test_command *command)
{
    if (command->steps.count || !json_get(json_get(package->manifest, "scripts"), "build"))
        return;
    for (size_t i = 0; i < package->tests.count && i < MOST_TESTS_READ; i++) {
        const char *text = project_read(package->tests.items[i]);
        if (!text ||
            !(strstr(text, "../dist/") || strstr(text, "../dist'") || strstr(text, "../dist\"")))
            continue;
        struct strings words = {0};
        strings_add_all(&words, "npm", "run", "build");
        command->steps = follow_command(package->directory, package->manifest, &words).steps;
        return;
    }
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
    command->program.items[0] = "tape";
    command->arguments = globs;
}

static void add_suite(const struct package *package, struct test_command *command, cJSON *suites)
{
    prefer_tape(package, command);
    if (text_equal(command->program.items[0], "ava"))
        strings_add(&command->arguments, "--tap");
    add_implied_build(package, command);
    struct strings words = {0}, line = {0}, tools = {0}, probe = {0};
    strings_extend(&words, &command->variables);
    strings_extend(&words, &command->program);
    strings_extend(&words, &command->arguments);
    strings_extend(&line, &command->steps);
    strings_add(&line, strings_join(&words, " "));
    cJSON *suite = suite_add(suites, command->runner->framework, package->directory, "node",
                             strings_join(&line, " && "));
    strings_add_all(&tools, "npm");
    json_set_strings(suite, "tools", &tools);
    if (text_equal(command->runner->framework, "node")) {
        strings_add_all(&probe, "--test-reporter=tap", "--version");
        json_set_strings(suite, "probe", &probe);
    }
    json_set_text(suite, "remedy", "install Node.js 18.17 or later");
    struct strings signals = signals_read(package, command->runner);
    json_set_strings(suite, "signals", &signals);
    json_set_text(suite, "runner", command->runner->name);
    json_set_text(suite, "sample", sample_test(package, command));
    json_set_strings(suite, "steps", &command->steps);
    json_set_strings(suite, "variables", &command->variables);
    json_set_strings(suite, "program", &command->program);
    json_set_strings(suite, "arguments", &command->arguments);
}

/* What the `test` script runs, or else what the package's tests are written for. */
static struct test_commands commands_of(const struct package *package)
{
    struct strings words = {0};
    strings_add_all(&words, "npm", "test");
    struct test_commands commands = follow_command(package->directory, package->manifest, &words);
    if (commands.count || commands.delegates || !package->tests.count)
        return commands;
    words = (struct strings){0};
    if (depends_on(package->manifest, "vitest"))
        strings_add(&words, "vitest");
    else if (depends_on(package->manifest, "jest"))
        strings_add(&words, "jest");
    else if (tests_importing(package, "node:test").count)
        strings_add_all(&words, "node", "--test");
    return follow_command(package->directory, package->manifest, &words);
}

/* Below a package that has a suite, only its declared workspaces are tested too. */
static bool is_part_of_another(const char *directory, const cJSON *suites)
{
    json_each(suite, suites) {
        const char *above = json_text(suite, "directory", ".");
        const cJSON *manifest = project_read_json(path_join(above, "package.json"));
        if (path_within(directory, above) && !json_get(manifest, "workspaces") &&
            !file_exists(path_join(above, "pnpm-workspace.yaml")))
            return true;
    }
    return false;
}

static void detect_package(const char *directory, const cJSON *config, cJSON *suites)
{
    if (is_part_of_another(directory, suites))
        return;
    struct package package = package_at(directory, config);
    if (!package.tests.count && !text_equal(directory, "."))
        return;
    struct test_commands commands = commands_of(&package);
    for (size_t i = 0; i < commands.count; i++)
        add_suite(&package, &commands.items[i], suites);
}

static cJSON *detect_all(const cJSON *config)
{
    struct strings directories = {0};
    strings_each(path, project_files())
        if (text_ends(path, "/package.json") && !is_foreign(path) &&
            role_of(path, config) == ROLE_SOURCE)
            strings_add(&directories, path_parent(path));
    strings_sort(&directories);
    cJSON *suites = cJSON_CreateArray();
    if (file_exists("package.json") || !directories.count)
        detect_package(".", config, suites);
    strings_each(directory, &directories)
        detect_package(directory, config, suites);
    return suites;
}

void javascript_detect(const char *framework, const cJSON *config, cJSON *suites)
{
    static const cJSON *all;
    all = all ? all : detect_all(config);
    json_each(suite, all)
        if (text_equal(json_text(suite, "framework", NULL), framework))
            json_push(suites, json_copy(suite));
}

bool javascript_recognise(const struct strings *words, cJSON *suites)
{
    struct test_commands commands = follow_command(".", project_read_json("package.json"), words);
    if (!commands.count || commands.delegates ||
        (!commands.scripts.count && commands.items[0].runner == runner_named("other")))
        return false;
    struct package package = package_at(".", NULL);
    for (size_t i = 0; i < commands.count; i++)
        add_suite(&package, &commands.items[i], suites);
    return true;
}
