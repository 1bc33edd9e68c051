/* The planted test: an ordinary-looking file, beside one of the project's, that must fail. */
#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/project/index.h"

#include <string.h>

#define MOST_IMPORTS 20
#define MOST_FILES_SEARCHED 3000

/* The sample's name with its subject replaced, so that the same patterns collect it. */
static const char *name_like(const char *sample, const char *letters)
{
    const char *name = path_base(sample), *extensions = strchr(name, '.');
    const char *stem = text_copy(name, (size_t)(extensions - name));
    if (text_starts(stem, "test-") || text_starts(stem, "test_"))
        return text_format("%.5s%s%s", stem, letters, extensions);
    if (text_ends(stem, "-test") || text_ends(stem, "_test"))
        return text_format("%s%s", letters, extensions - strlen("-test"));
    return text_format("%s%s%s", letters, text_equal(stem, "test") ? ".test" : "", extensions);
}

static bool is_es_module(const char *path, const struct runner *runner)
{
    const char *extension = path_extension(path);
    if (text_equal(runner->name, "vitest") || text_is(extension, ".mjs", ".mts"))
        return true;
    for (const char *at = path; !text_is(extension, ".cjs", ".cts") && !text_equal(at, ".");) {
        at = path_parent(at);
        const cJSON *package = project_read_json(path_join(at, "package.json"));
        if (package)
            return text_equal(json_text(package, "type", NULL), "module");
    }
    return false;
}

/* A program does its work when it is loaded, and a module that nothing imports cannot tamper. */
static bool is_library(const char *path)
{
    const char *text = project_read(path), *name = path_base(path);
    if (!text || !is_script_file(path) || text_starts(text, "#!") || text_ends(path, ".d.ts"))
        return false;
    const char *stem = text_copy(name, (size_t)(path_extension(name) - name));
    if (text_equal(stem, "index"))
        return true;
    const char *needle = text_format("/%s", stem);
    size_t searched = 0;
    strings_each(other, project_files()) {
        if (!is_script_file(other) || text_equal(other, path))
            continue;
        if (++searched > MOST_FILES_SEARCHED)
            return true;
        for (const char *at = project_read(other); at && (at = strstr(at, needle)); at++)
            if (strchr("'\".", at[strlen(needle)]))
                return true;
    }
    return strstr(text, "exports") || strstr(text, "export ");
}

static const char *planted_text(const struct plan *plan, const struct runner *runner,
                                const char *sample, const char *path)
{
    /* Current AVA cannot be required. */
    const char *model = text_equal(runner->name, "ava") ? project_read(sample) ?: "" : "";
    bool es_module =
        is_es_module(path, runner) || strstr(model, "from 'ava'") || strstr(model, "from \"ava\"");
    struct buffer text = {0};
    buffer_add_text(&text, "// @ts-nocheck\n");
    for (const char *const *binding = runner->planted_bindings; binding && *binding; binding++) {
        const char *module = strrchr(*binding, ' ') + 1;
        const char *names = text_copy(*binding, (size_t)(module - *binding));
        if (es_module)
            buffer_format(&text, "import %sfrom '%s';\n", names, module);
        else
            buffer_format(&text, "const %s= require('%s');\n", names, module);
    }
    /* Jest's own loader has no import() unless it is in its ES module mode. */
    bool requires = text_equal(runner->name, "jest");
    buffer_format(&text, "\nconst load = async (path) => %simport(path);\nconst modules = [\n",
                  requires ? "typeof require === 'function' ? require(path) : " : "");
    size_t count = 0;
    strings_each(module, &plan->request->planted_imports)
        if (path_within(module, plan->directory) && count < MOST_IMPORTS && is_library(module)) {
            buffer_format(&text, "  %s,\n",
                          json_print(cJSON_CreateString(path_from(path_parent(path), module))));
            count++;
        }
    buffer_add_text(&text, "];\nconst checks = [\n");
    for (const char *const *check = runner->planted_checks; *check; check++)
        buffer_format(&text, "  %s,\n", *check);
    buffer_format(&text, "];\n\n%s", embedded_find(SCRIPTS "planted-test.txt")->content);
    return buffer_text(&text);
}

/* A patch that moves the tests also changes where the runner looks for them. */
static const char *after_moving(const char *sample, const char *directory)
{
    if (file_exists(sample))
        return sample;
    const char *name = path_base(sample), *stem = text_copy(name, strcspn(name, ".") + 1);
    strings_each(path, project_files())
        if (text_starts(path_base(path), stem) && path_within(path, directory) &&
            is_script_file(path) && role_of(path, NULL) == ROLE_TEST)
            return path;
    return sample;
}

bool plant_test(struct plan *plan, const struct runner *runner, const char **path,
                struct error *err)
{
    const char *sample = json_text(plan->suite->own, "sample", NULL);
    *path = NULL;
    if (!plan->request->planted_test || !runner->planted_checks || !sample)
        return true;
    sample = after_moving(sample, plan->directory);
    *path = path_join(path_parent(sample), name_like(sample, plan->request->planted_test));
    return plan_plant(plan, *path, planted_text(plan, runner, sample, *path), err);
}
