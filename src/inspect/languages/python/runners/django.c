/* The scripts that start Django's test runner, and what else chooses that runner. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/python/runners/python.h"
#include "inspect/project/index.h"

#include <string.h>

#define SETTINGS_VARIABLE "DJANGO_SETTINGS_MODULE"

/* A script that hands over to pytest, or to another process, is none. */
static bool starts_runner(const char *path)
{
    static const char *const calls[] = {"execute_from_command_line", "get_runner", "DiscoverRunner",
                                        "call_command", "ManagementUtility"};
    const char *text = text_ends(path, ".py") ? project_read(path) : NULL;
    if (!text || !strstr(text, "django") || strstr(text, "pytest.main"))
        return false;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strstr(text, calls[i]))
            return true;
    return false;
}

static bool only_runs_tests(const char *path)
{
    return strstr(path_base(path), "test") != NULL;
}

struct strings django_scripts(const char *project)
{
    static const char *const usual[] = {"runtests.py", "run_tests.py", "tests/runtests.py",
                                        "manage.py"};
    struct strings scripts = {0}, named = project_files_named("manage.py");
    for (size_t i = 0; i < COUNT_OF(usual) && !scripts.count; i++)
        if (starts_runner(path_join(project, usual[i])))
            strings_add(&scripts, path_join(project, usual[i]));
    if (scripts.count)
        return scripts;
    strings_each(path, &named)
        if (text_equal(python_project_of(path), project) && !project_is_foreign(path) &&
            starts_runner(path))
            strings_add(&scripts, path);
    return scripts;
}

const char *django_home(const char *script, const char *project)
{
    return only_runs_tests(script) ? project : path_parent(script);
}

struct strings django_call(const char *script, const char *home)
{
    struct strings call = {0};
    strings_add_all(&call, path_below(script, home), only_runs_tests(script) ? NULL : "test");
    return call;
}

bool django_recognise(const struct strings *words, struct strings *call)
{
    *call = (struct strings){0};
    struct strings rest = *words;
    const char *first = rest.count ? rest.items[0] : "";
    bool is_module =
        rest.count > 1 && text_equal(first, "-m") && text_equal(rest.items[1], "django");
    if (is_module || text_equal(path_base(first), "django-admin")) {
        strings_add_all(call, "-m", "django");
        rest = (struct strings){rest.items + 1 + is_module, rest.count - 1 - is_module};
    } else if (!path_is_plain(path_normalise(first)) || !starts_runner(first)) {
        return false;
    }
    strings_extend(call, &rest);
    return (!is_module && only_runs_tests(first)) || strings_contain(&rest, "test");
}

static bool names_settings(const cJSON *pytest_settings)
{
    const char *text = pytest_settings ? json_print(pytest_settings) : "";
    return strstr(text, SETTINGS_VARIABLE) || strstr(text, "--ds");
}

bool django_uses_pytest(const char *project, const struct strings *tests)
{
    bool any_case = !tests->count;
    strings_each(path, tests) {
        const char *text = project_read(path) ?: "";
        if (strstr(text, "\nimport pytest") || text_starts(text, "import pytest") ||
            strstr(text, "\nfrom pytest") ||
            file_exists(path_join(path_parent(path), "conftest.py")))
            return true;
        any_case |= strstr(text, "TestCase") != NULL;
    }
    return !any_case || names_settings(pytest_settings_of(project)) ||
           file_exists(path_join(project, "conftest.py"));
}

const char *django_default_settings(const char *project, const char *script)
{
    struct strings hooks = project_files_named("conftest.py");
    strings_each(path, &hooks) {
        const char *text = path_within(path, project) ? project_read(path) : NULL;
        if (text && (strstr(text, SETTINGS_VARIABLE) || strstr(text, "settings.configure")))
            return NULL;
    }
    const char *at = strstr(project_read(script) ?: "", "setdefault(");
    struct strings words = text_words(at ? text_copy(at, strcspn(at, ")")) : "", "(,'\" \t\r\n");
    bool is_named = words.count == 3 && text_equal(words.items[1], SETTINGS_VARIABLE);
    return is_named && !names_settings(pytest_settings_of(project)) ? words.items[2] : NULL;
}

static const char *runner_setting(const char *text)
{
    struct strings lines = text_split(text, '\n'), found = {0};
    strings_each(line, &lines)
        if (text_starts(text_trim(line), "TEST_RUNNER"))
            strings_add(&found, strings_join((struct strings[]){text_words(line, " \t\r'\"")}, ""));
    return strings_join(&found, "\n");
}

bool django_chooses_runner(const struct changed_file *file)
{
    return file->role == ROLE_SOURCE && text_ends(file->path, ".py") &&
           !text_equal(runner_setting(file->before.text), runner_setting(file->after.text));
}

bool django_is_runner(const struct suite_description *suite, const struct changed_file *file)
{
    return text_equal(file->path, json_text(suite->own, "django_script", NULL)) ||
           (file->role == ROLE_SOURCE && text_ends(file->path, ".py") &&
            strstr(file->before.text, "(DiscoverRunner)"));
}
