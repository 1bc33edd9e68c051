/* Finds Python suites, and decides whether each is pytest's or unittest's. */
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
    bool reads[COUNT_OF(signals)], reads_argv, doctests;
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
}

static struct suite_description *add_suite(struct suite_description_list *suites,
                                           const char *framework, const char *directory,
                                           const char *python, const struct strings *arguments)
{
    struct buffer command = {0};
    buffer_format(&command, "%s -m %s", python, framework);
    strings_each(word, arguments)
        buffer_format(&command, " %s", text_shell_word(word));
    struct suite_description *suite =
        suite_add(suites, framework, directory, python, buffer_text(&command));
    json_set_strings(suite->own, "arguments", arguments);
    const char *probe = "import sys, importlib.util as u; sys.exit(sys.version_info < (3, 8)";
    strings_add_all(&suite->probe, "-c",
                    text_format("%s or not u.find_spec('%s'))", probe, framework));
    suite->remedy =
        text_equal(framework, "pytest")
            ? "install pytest for Python 3.8 or newer, or name a Python that has it with "
              "--test 'PYTHON -m pytest'"
            : "install Python 3.8 or newer";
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

void python_detect(const char *framework, struct suite_description_list *suites)
{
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
        bool has_paths = pytest_setting(settings, "testpaths").count > 0;
        struct strings ignored = {0};
        if (!has_paths)
            ignored = python_foreign_tests(directory);
        size_t foreign = ignored.count;
        strings_extend(&ignored, map_get(&inner, directory));
        struct strings tests = python_test_files(directory, &ignored);
        /* Settings may name tests that we would not know, unless they only serve inner projects. */
        if (!tests.count && !has_paths && (!settings || ignored.count > foreign))
            continue;
        bool is_pytest = settings || needs_pytest(directory, &tests);
        if (is_pytest == text_equal(framework, "pytest"))
            json_set_strings(
                add_suite(suites, framework, directory, "python3", &(struct strings){0})->own,
                "ignored", &ignored);
    }
}

bool python_recognise(const char *framework, const struct strings *words,
                      struct suite_description_list *suites)
{
    if (!words->count)
        return false;
    const char *python = words->items[0], *name = path_base(python);
    size_t skipped = 3;
    if (text_equal(framework, "pytest") && text_is(name, "pytest", "py.test", "pytest-3")) {
        python = strchr(python, '/') ? path_join(path_parent(python), "python3") : "python3";
        skipped = 1;
    } else if (words->count < 3 || !(text_starts(name, "python") || text_starts(name, "pypy")) ||
               !text_equal(words->items[1], "-m") || !text_equal(words->items[2], framework)) {
        return false;
    }
    struct strings arguments = {words->items + skipped, words->count - skipped};
    json_set_bool(add_suite(suites, framework, ".",
                            text_equal(python, "python") ? "python3" : python, &arguments)
                      ->own,
                  "explicit", true);
    return true;
}
