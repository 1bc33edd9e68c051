/* Finds Python suites, and decides whether each is pytest's, unittest's or Django's. */
#include "common/files.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/languages/python/manifest.h"
#include "inspect/languages/python/runners/python.h"
#include "inspect/project/index.h"

#include <string.h>

/* Reading every module of a huge tree would take seconds. */
#define MOST_SURVEYED 5000

static const char *const signals[] = {"PYTEST_CURRENT_TEST", "PYTEST_VERSION"};

/* Whether a line of the text has both words. */
static bool has_line_with(const char *text, const char *first, const char *second)
{
    for (const char *at = strstr(text, first); at; at = strstr(at, first)) {
        const char *start = at;
        while (start > text && start[-1] != '\n')
            start--;
        at = strchrnul(at, '\n');
        if (memmem(start, (size_t)(at - start), second, strlen(second)))
            return true;
    }
    return false;
}

struct survey {
    struct strings plugins;
    bool reads[COUNT_OF(signals)], reads_argv, doctests, compiles_itself;
};

/* What the base's own code relies on. It is the same for every suite. */
static const struct survey *survey_tree(void)
{
    static struct survey survey;
    static size_t surveyed;
    if (surveyed)
        return &survey;
    surveyed = 1;
    strings_each(path, project_files()) {
        const char *name = path_base(path);
        bool is_likely = text_starts(name, "conf") || text_starts(name, "settings");
        if (!text_ends(name, ".py") || (!is_likely && ++surveyed > MOST_SURVEYED))
            continue;
        struct arena_mark mark = arena_mark();
        const char *text = project_read(path) ?: "";
        bool has_plugins = text_equal(name, "conftest.py") && strstr(text, "pytest_plugins");
        for (size_t i = 0; i < COUNT_OF(signals); i++)
            survey.reads[i] |= strstr(text, signals[i]) != NULL;
        survey.reads_argv |= has_line_with(text, "sys.argv", "test");
        survey.compiles_itself |= python_compiles_itself(text);
        survey.doctests |= strstr(text, "doctest") && role_is_testing(role_of(path, NULL));
        arena_rewind(mark);
        struct strings named =
            pytest_setting(has_plugins ? manifest_read(".", path) : NULL, "pytest_plugins");
        strings_extend(&survey.plugins, &named);
    }
    return &survey;
}

static void note_survey(struct suite_description *suite, const struct strings *options)
{
    const struct survey *survey = survey_tree();
    struct strings plugins = {0}, read = {0};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        strings_add_all(&read, survey->reads[i] ? signals[i] : NULL);
    for (size_t i = 0; i + 1 < options->count; i++)
        if (text_equal(options->items[i], "-p"))
            strings_add(&plugins, options->items[i + 1]);
    strings_extend(&plugins, &survey->plugins);
    suite->signals = read;
    json_set_strings(suite->own, "plugins", &plugins);
    json_set_bool(suite->own, "doctests",
                  survey->doctests || strstr(strings_join(options, " "), "--doctest"));
    json_set_bool(suite->own, "keep_argv", survey->reads_argv);
    json_set_bool(suite->own, "compiles_itself", survey->compiles_itself);
}

/* A Python can run the suite only if it has this module. */
static void require_module(struct suite_description *suite, const char *module, const char *package)
{
    const char *probe = "import sys, importlib.util as u; sys.exit(sys.version_info < (3, 8)";
    suite->probe = (struct strings){0};
    strings_add_all(&suite->probe, "-c",
                    text_format("%s or not u.find_spec('%s'))", probe, module));
    suite->remedy =
        text_equal(module, "unittest")
            ? "install Python 3.8 or newer"
            : text_format("install %s for Python 3.8 or newer, or name a Python that has it with "
                          "--test 'PYTHON%s'",
                          package,
                          text_equal(module, "django") ? strchr(suite->command, ' ')
                                                       : " -m pytest");
}

/* Django's `arguments` start with its script. */
static struct suite_description *add_suite(struct suite_description_list *suites,
                                           const char *framework, const char *directory,
                                           const char *python, const struct strings *arguments)
{
    struct buffer command = {0};
    bool is_django = text_equal(framework, "django");
    buffer_format(&command, "%s%s", python, is_django ? "" : text_format(" -m %s", framework));
    strings_each(word, arguments)
        buffer_format(&command, " %s", text_shell_word(word));
    struct suite_description *suite =
        suite_add(suites, framework, directory, python, buffer_text(&command));
    json_set_strings(suite->own, "arguments", arguments);
    cJSON *builds = python_builds(directory);
    json_set(suite->own, "builds", builds);
    json_each(build, builds)
        strings_add_unique(&suite->tools,
                           text_equal(build->valuestring, "maturin") ? "cargo" : "cc");
    if (is_django)
        json_set_text(suite->own, "django_script",
                      path_normalise(path_join(directory, arguments->items[0])));
    if (text_equal(framework, "pytest") &&
        json_get(pytest_settings_of(directory), "DJANGO_SETTINGS_MODULE"))
        require_module(suite, "pytest_django", "pytest-django");
    else
        require_module(suite, framework, framework);
    struct strings options = pytest_setting(pytest_settings_of(directory), "addopts");
    strings_extend(&options, arguments);
    note_survey(suite, &options);
    return suite;
}

static bool needs_pytest(const char *directory, const struct strings *tests)
{
    static const char *const manifests[] = {
        "pyproject.toml",       "setup.cfg", "setup.py", "tox.ini", "requirements-dev.txt",
        "requirements-test.txt"};
    for (size_t i = 0; i < COUNT_OF(manifests); i++) {
        if (strstr(project_read(path_join(directory, manifests[i])) ?: "", "pytest"))
            return true;
    }
    bool any_case = false;
    strings_each(path, tests) {
        const char *text = project_read(path) ?: "";
        if (strstr(text, "import pytest") || strstr(text, "from pytest") ||
            text_starts(text, "def test_") || strstr(text, "\ndef test_") ||
            file_exists(path_join(path_parent(path), "conftest.py")))
            return true;
        any_case |= strstr(text, "unittest") || strstr(text, "TestCase");
    }
    return !any_case || file_exists(path_join(directory, "conftest.py"));
}

/* Whether an outer project's `testpaths` take in this one's tests. */
static bool is_run_from_above(const char *directory, const struct map *settings)
{
    const char *outer = python_project_of(directory);
    struct strings places = pytest_setting(map_get(settings, outer), "testpaths");
    strings_each(place, &places) {
        const char *path = path_normalise(path_join(outer, text_copy(place, strcspn(place, "*"))));
        if (path_within(path, directory) || path_within(directory, path))
            return !text_equal(directory, ".");
    }
    return false;
}

/* Adds the suites of the scripts, and has the project's other runner ignore their directories. */
static void add_django_suites(const struct strings *scripts, const char *project, bool has_tests,
                              struct strings *ignored, struct suite_description_list *suites)
{
    strings_each(script, scripts) {
        const char *home = django_home(script, project);
        struct strings call = django_call(script, home);
        /* A patch may bring a new project's first tests. But an empty suite vouches for nothing,
         * so it must not stand beside one that has tests. */
        if ((has_tests || project_files_named("package.json").count) &&
            !python_test_files(home, ignored).count)
            continue;
        json_set_strings(add_suite(suites, "django", home, "python3", &call)->own, "ignored",
                         ignored);
        strings_add(ignored, home);
    }
}

/* `ignored` ends with the `inner` projects within this one. */
static void add_project(const char *directory, const cJSON *settings, struct strings ignored,
                        size_t inner, struct suite_description_list *suites)
{
    struct strings tests = python_test_files(directory, &ignored);
    struct strings scripts = django_scripts(directory);
    size_t outside = ignored.count;
    bool is_pytest = scripts.count && django_uses_pytest(directory, &tests);
    if (scripts.count && !is_pytest) {
        add_django_suites(&scripts, directory, tests.count, &ignored, suites);
        tests = python_test_files(directory, &ignored);
        if (strings_contain(&ignored, directory) || (ignored.count > outside && !tests.count))
            return;
    }
    /* Settings may name tests that we would not know, unless they only serve inner projects. */
    if (!tests.count && !pytest_setting(settings, "testpaths").count && (!settings || inner))
        return;
    bool needed = is_pytest || settings || needs_pytest(directory, &tests);
    struct suite_description *suite = add_suite(suites, needed ? "pytest" : "unittest", directory,
                                                "python3", &(struct strings){0});
    json_set_strings(suite->own, "ignored", &ignored);
    const char *module = is_pytest ? django_default_settings(directory, scripts.items[0]) : NULL;
    if (module) {
        json_set_text(suite->own, "django_settings", module);
        json_set_text(suite->own, "django_root", path_parent(scripts.items[0]));
    }
}

static struct suite_description_list detect_all(void)
{
    struct suite_description_list suites = {0};
    struct strings projects = python_projects(), separate = {0};
    struct map inner = {0}; /* from a project to the separate ones within it */
    struct map settings_of = {0};
    strings_each(directory, &projects) {
        map_put(&inner, directory, arena_new(struct strings, 1));
        map_put(&settings_of, directory, pytest_settings_of(directory));
    }
    strings_each(directory, &projects) {
        if (is_run_from_above(directory, &settings_of))
            continue;
        strings_add(&separate, directory);
        for (const char *outer = directory; !text_equal(outer, ".");)
            strings_add(map_get(&inner, outer = python_project_of(outer)), directory);
    }
    strings_each(directory, &separate) {
        const cJSON *settings = map_get(&settings_of, directory);
        const struct strings *within = map_get(&inner, directory);
        struct strings ignored = {0};
        if (!pytest_setting(settings, "testpaths").count)
            ignored = python_foreign_tests(directory);
        strings_extend(&ignored, within);
        add_project(directory, settings, ignored, within->count, &suites);
    }
    return suites;
}

void python_detect(const char *framework, struct suite_description_list *suites)
{
    static struct suite_description_list all;
    static bool is_known;
    if (!is_known)
        all = detect_all();
    is_known = true;
    list_each(suite, &all)
        if (text_equal(suite->framework, framework))
            list_push(suites, *suite);
}

static bool is_interpreter(const char *word)
{
    return text_starts(path_base(word), "python") || text_starts(path_base(word), "pypy");
}

/* The Python that runs a program such as pytest. */
static const char *python_beside(const char *program)
{
    return strchr(program, '/') ? path_join(path_parent(program), "python3") : "python3";
}

bool python_recognise_django(const struct strings *words, struct suite_description_list *suites)
{
    if (!words->count)
        return false;
    const char *first = words->items[0];
    const char *python = text_ends(first, ".py") ? "python3" : python_beside(first);
    struct strings options = {0}, call = {0};
    size_t at = 0;
    if (is_interpreter(first)) {
        python = text_equal(first, "python") ? "python3" : first;
        for (at = 1; at < words->count && text_starts(words->items[at], "-W"); at++)
            strings_add(&options, words->items[at]);
    } else if (text_equal(path_base(first), "coverage") && words->count > 2 &&
               text_equal(words->items[1], "run")) {
        for (at = 2; at < words->count && !text_ends(words->items[at], ".py") &&
                     !text_equal(words->items[at], "-m");)
            at++;
    }
    if (!django_recognise(&(struct strings){words->items + at, words->count - at}, &call))
        return false;
    json_set_strings(add_suite(suites, "django", ".", python, &call)->own, "options", &options);
    return true;
}

bool python_recognise(const char *framework, const struct strings *words,
                      struct suite_description_list *suites)
{
    if (!words->count)
        return false;
    const char *python = words->items[0], *name = path_base(python);
    size_t skipped = 3;
    if (text_equal(framework, "pytest") && text_is(name, "pytest", "py.test", "pytest-3")) {
        python = python_beside(python);
        skipped = 1;
    } else if (words->count < 3 || !is_interpreter(python) || !text_equal(words->items[1], "-m") ||
               !text_equal(words->items[2], framework)) {
        return false;
    }
    struct strings arguments = {words->items + skipped, words->count - skipped};
    json_set_bool(add_suite(suites, framework, ".",
                            text_equal(python, "python") ? "python3" : python, &arguments)
                      ->own,
                  "explicit", true);
    return true;
}
