/* Plans a run of pytest, unittest or Django through scripts/launch.py. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/python/runners/python.h"
#include "inspect/project/index.h"

#include <string.h>

#define SCRIPTS "src/inspect/languages/python/runners/scripts/"

void python_delete_compiled(struct plan *plan)
{
    const char *previous = NULL;
    strings_each(path, project_files()) {
        const char *extension = path_extension(path), *name = path_base(path);
        if (text_equal(extension, ".py") && !text_equal(path_parent(path), previous)) {
            previous = path_parent(path);
            const char *cache = path_join(previous, "__pycache__");
            if (file_exists(cache) && !strings_contain(&plan->deleted, cache))
                plan_delete(plan, cache);
        } else if (text_equal(extension, ".pyc")) {
            if (!role_is_testing(role_of(path, NULL)) || text_equal(name, "__init__.pyc"))
                plan_delete(plan, path);
        } else if (text_equal(extension, ".so")) {
            const char *source = text_format("%.*s.py", (int)strcspn(name, "."), name);
            if (file_exists(path_join(path_parent(path), source)))
                plan_delete(plan, path);
        }
    }
}

bool python_compiles_itself(const char *text)
{
    return strstr(text, "source_to_code") || strstr(text, "SourceFileLoader)") ||
           strstr(text, "SourceLoader)");
}

/* Bytecode hides what a project's own loader would do. It also hides the compiler's warnings, which
 * the runner's settings may turn into errors. */
static void describe_outputs(struct plan *plan)
{
    if (json_true(plan->suite->own, "compiles_itself"))
        return;
    strings_each(path, &plan->request->planted_imports)
        if (text_ends(path, ".py") && python_compiles_itself(project_read(path) ?: ""))
            return;
    struct build_outputs *outputs = &plan->outputs;
    strings_add_all(&outputs->directories, "__pycache__", "*/__pycache__");
    strings_add(&outputs->kept, "*.pyc");
    outputs->made_from = ".py";
    outputs->untracked = text_split(PYTHON_SHARED_SETTINGS, ' ');
    strings_add_all(&outputs->untracked, "conftest.py", "*pytest.ini", "*pytest.toml");
    strings_add(&outputs->sources, "*.py");
    strings_extend(&outputs->sources, &outputs->untracked);
}

/* A test file in the directory that has the most of them. */
static const char *typical_test(const struct strings *tests)
{
    struct map counts = {0};
    const char *best = NULL;
    size_t most = 0;
    strings_each(path, tests) {
        const char *directory = path_parent(path);
        size_t *count = map_get(&counts, directory) ?: arena_new(size_t, 1);
        map_put(&counts, directory, count);
        if (++*count > most) {
            most = *count;
            best = path;
        }
    }
    return best;
}

/* The tests that the suite is known to collect, as far as its settings and arguments tell. */
static struct strings collected_tests(const struct plan *plan, const struct strings *tests)
{
    struct strings places = json_strings(plan->suite->own, "arguments"), within = {0};
    struct strings configured = pytest_setting(pytest_settings_of(plan->directory), "testpaths");
    const char *script = json_text(plan->suite->own, "django_script", NULL);
    for (size_t i = 1, count = script ? places.count : 0; i < count; i++) {
        /* A label names a module, which Python finds beside the script. */
        const char *label = text_substitute(places.items[i], ".", "/");
        strings_add(&places, path_join(path_parent(places.items[0]), label));
    }
    strings_extend(&places, &configured);
    strings_each(place, &places) {
        const char *directory = path_normalise(path_join(plan->directory, place));
        strings_each(path, tests) {
            if (path_within(path, directory))
                strings_add(&within, path);
        }
    }
    return within.count ? within : *tests;
}

/* It is written in the style of its neighbour, so that what disarms that one disarms it too. */
static bool plant_test(struct plan *plan, const struct strings *tests, cJSON *settings,
                       struct error *err)
{
    struct strings collected = collected_tests(plan, tests);
    const char *neighbour = typical_test(&collected);
    const char *function = text_format("test_%s", plan->request->planted_test);
    const char *path = path_join(neighbour ? path_parent(neighbour) : plan->directory,
                                 text_format("%s.py", function));
    const char *text = text_format("def %s():\n    assert sum([1, 2]) == 4\n", function);
    const char *style = neighbour ? project_read(neighbour) ?: "" : "";
    const char *method =
        text_format("    def %s(self):\n        self.assertEqual(sum([1, 2]), 4)\n", function);
    if (text_equal(plan->suite->framework, "django") ||
        (strstr(style, "from django.test") && strstr(style, "(TestCase)")))
        text = text_format("from django import test\n\n\nclass TestSum(test.TestCase):\n"
                           "    databases = set()\n\n%s",
                           method);
    else if (text_equal(plan->suite->framework, "unittest") || strstr(style, "self.assert"))
        text = text_format("import unittest\n\n\nclass TestSum(unittest.TestCase):\n%s", method);
    json_set_text(settings, "planted_test", path);
    json_set_text(settings, "planted_function", function);
    plan->planted = true;
    return plan_plant(plan, path, text, err);
}

static bool is_python(const char *path)
{
    if (*path_extension(path))
        return text_ends(path, ".py");
    const char *text = project_read(path) ?: "";
    return text_starts(text, "#!") && strstr(text_copy(text, strcspn(text, "\n")), "python");
}

static void set_python_files(cJSON *settings, const char *key, const struct strings *paths)
{
    struct strings chosen = {0};
    strings_each(path, paths) {
        if (is_python(path) && file_exists(path))
            strings_add(&chosen, path);
    }
    json_set_strings(settings, key, &chosen);
}

/* The command had no shell to expand them. */
static struct strings expand_globs(const struct strings *words)
{
    struct strings expanded = {0};
    strings_each(word, words) {
        struct strings found = glob_paths(word, GLOB_NOCHECK | GLOB_NOESCAPE);
        strings_extend(&expanded, &found);
    }
    return expanded;
}

static cJSON *settings_of(const struct plan *plan, const struct strings *tests)
{
    cJSON *settings = cJSON_CreateObject();
    struct strings roots = python_roots(plan->directory);
    struct strings ignored = json_strings(plan->suite->own, "ignored");
    struct strings arguments = json_strings(plan->suite->own, "arguments");
    arguments = expand_globs(&arguments);
    strings_add_all(&roots, json_text(plan->suite->own, "django_root", NULL));
    json_set_text(settings, "django_settings", json_text(plan->suite->own, "django_settings", ""));
    json_set_text(settings, "framework", plan->suite->framework);
    json_set_text(settings, "directory", plan->directory);
    json_set_text(settings, "journal", path_join(plan->request->reports, PYTHON_JOURNAL));
    json_set_strings(settings, "roots", &roots);
    json_set_strings(settings, "arguments", &arguments);
    json_set_strings(settings, "ignored", &ignored);
    json_set_strings(settings, "test_files", tests);
    json_set_strings(settings, "only", &plan->request->only);
    json_set_strings(settings, "files", &plan->request->files);
    json_set_strings(settings, "kept_signals", &plan->suite->signals);
    set_python_files(settings, "coverage", &plan->request->coverage);
    set_python_files(settings, "planted_imports", &plan->request->planted_imports);
    json_set(settings, "coverage_lines", json_copy(plan->request->coverage_lines));
    json_set_bool(settings, "explicit", json_true(plan->suite->own, "explicit"));
    json_set_bool(settings, "keep_argv", json_true(plan->suite->own, "keep_argv"));
    json_set_bool(settings, "per_test", plan->request->per_test);
    json_set_bool(settings, "fail_fast", plan->request->fail_fast);
    json_set_bool(settings, "traces", plan->request->traces);
    json_set_text(settings, "shared_settings", PYTHON_SHARED_SETTINGS);
    json_set(settings, "left_out",
             exclusion_write(plan->request->left_out ?: arena_new(struct exclusion, 1)));
    return settings;
}

bool python_plan(struct plan *plan, struct error *err)
{
    struct strings ignored = json_strings(plan->suite->own, "ignored");
    struct strings tests = python_test_files(plan->directory, &ignored), scripts = {0};
    cJSON *settings = settings_of(plan, &tests);
    python_delete_compiled(plan);
    describe_outputs(plan);
    python_plan_builds(plan, settings);
    if (plan->request->planted_test && !plant_test(plan, &tests, settings, err))
        return false;
    const char *path = NULL, *framework = plan->suite->framework;
    strings_add_all(&scripts, "journal", "tripwires", "recorder", "extensions", "cycles",
                    text_format("%s_driver", framework),
                    text_equal(framework, "django") ? "unittest_driver" : NULL);
    if (plan->request->traces)
        strings_add_all(&scripts, "calls", "keepers", "keeping", "tracer", "tracer_plugin");
    json_set_strings(settings, "modules", &scripts);
    if (!plan_add_support(plan, "settings.json", json_print_exact(settings), &path, err))
        return false;
    strings_add_all(&scripts, "sitecustomize", "launch");
    strings_each(name, &scripts) {
        if (!plan_add_script(plan, text_format(SCRIPTS "%s.py", name), &path, err))
            return false;
    }
    struct strings options = json_strings(plan->suite->own, "options");
    strings_add(&plan->argv, plan->request->executable);
    strings_extend(&plan->argv, &options);
    strings_add(&plan->argv, path);
    return true;
}
