#include "inspect/languages/java/runners/java.h"

#include "common/embedded.h"
#include "common/path.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"

#include <ctype.h>
#include <string.h>

#define EXTENSIONS ".java", ".kt", ".groovy", ".scala"

static bool is_test_source(const char *path)
{
    return text_is(path_extension(path), EXTENSIONS) && role_is_testing(role_of(path, NULL));
}

void java_detect(const struct strings *build_files, const char *command, const cJSON *config,
                 struct suite_description_list *suites)
{
    struct strings directories = call_directories(build_files, config);
    strings_each(directory, &directories) {
        if (call_has_suite(suites, "maven", directory) ||
            call_has_suite(suites, "gradle", directory))
            continue;
        struct strings files = project_files_below(directory);
        bool has_tests = false;
        strings_each(path, &files)
            has_tests = has_tests || is_test_source(path);
        if (has_tests)
            call_add_found(command, directory, config, suites);
    }
}

void java_add_suite(struct suite_description_list *suites, const char *framework, const char *tool,
                    const struct step *step)
{
    struct step call = *step;
    if (!text_equal(path_base(step_word(step, 0)), tool)) {
        struct strings arguments = {step->command.spelled.items + 1, step->command.words.count - 1};
        call.command.text = text_format("%s %s", tool, strings_join(&arguments, " "));
    }
    strings_add(&call_add_suite(suites, framework, tool, &call)->tools, "java");
}

bool java_build_mentions(const struct plan *plan, const struct strings *build_files,
                         const struct strings *words)
{
    strings_each(name, build_files) {
        struct strings paths = project_files_named(name);
        strings_each(path, &paths) {
            const char *text = path_within(path, plan->directory) ? project_read(path) : NULL;
            strings_each(word, words)
                if (text && strstr(text, word))
                    return true;
        }
    }
    return false;
}

bool java_build_checks_style(const struct plan *plan, const struct strings *build_files)
{
    return java_build_mentions(plan, build_files,
                               strings_of("spotless", "checkstyle", "fmt-maven", "formatter-maven",
                                          "javaformat", "java-format", "prettier", "impsort"));
}

static const char *package_of(const char *text)
{
    const char *clause = text_starts(text, "package ") ? text : strstr(text, "\npackage ");
    if (!clause)
        return "";
    clause = strchr(clause, ' ') + 1;
    return text_trim(text_copy(clause, strcspn(clause, ";\r\n")));
}

static const char *class_of_file(const char *path)
{
    const char *package = package_of(project_read(path) ?: "");
    return text_format("%s%s%s", package, *package ? "." : "", stem_of(path));
}

/* How the sample's library spells a test. */
static const struct library {
    const char *sign, *assertions, *import;
} libraries[] = {
    {"import org.junit.jupiter.", "org.junit.jupiter.api.Assertions", "org.junit.jupiter.api.Test"},
    {"import org.junit.Test;", "org.junit.Assert", "org.junit.Test"},
    {"import org.junit.*;", "org.junit.Assert", "org.junit.Test"},
    {"import org.testng.annotations.", "org.testng.Assert", "org.testng.annotations.Test"},
};

static const struct library *library_of(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strstr(text, libraries[i].sign))
            return &libraries[i];
    return NULL;
}

/* The class's name has the sample's form, and its file the sample's licence header. */
static bool plant_beside(struct plan *plan, const char *sample, const char *text, struct error *err)
{
    const struct library *library = library_of(text);
    const char *stem = stem_of(sample), *package = package_of(text);
    const char *name =
        text_format("%sZ%s%s", text_starts(stem, "Test") ? "Test" : "", plan->request->planted_test,
                    text_ends(stem, "Tests") ? "Tests" : "Test");
    const char *clause = text_starts(text, "package ") ? NULL : strstr(text, "\npackage ");
    const char *source = embedded_find(JAVA_SCRIPTS "planted-test.txt")->content;
    source = text_substitute(source, "CLASS", name);
    source = text_substitute(source, "ASSERTIONS", library->assertions);
    source = text_substitute(source, "IMPORT", library->import);
    source = text_format("%.*s%s%s", clause ? (int)(clause - text) + 1 : 0, text,
                         *package ? text_format("package %s;\n\n", package) : "", source);
    plan->planted = true;
    return plan_plant(plan, path_join(path_parent(sample), text_format("%s.java", name)), source,
                      err);
}

bool java_plant_tests(struct plan *plan, struct error *err)
{
    struct strings files = project_files_below(plan->directory);
    struct map modules = {0};
    strings_each(path, &files) {
        const char *whole = text_format("/%s", path), *sources = strstr(whole, "/src/test/java/");
        const char *module = sources ? text_copy(whole, (size_t)(sources - whole)) : "";
        /* A project below another's sources is one of its fixtures. */
        if (!text_ends(path, ".java") || map_get(&modules, module) ||
            strstr(text_format("%s/", sources ? module : whole), "/src/") ||
            project_is_foreign(sources ? path_join(module + (*module == '/'), "src") : path) ||
            !is_test_source(path) || !name_matches(stem_of(path), "Test* *Test *Tests"))
            continue;
        const char *text = project_read(path) ?: "";
        if (!library_of(text) || !strstr(text, "@Test"))
            continue;
        map_put(&modules, module, path);
        if (!plant_beside(plan, path, text, err))
            return false;
    }
    return true;
}

const char *java_planted_pattern(const struct plan *plan)
{
    return text_format("*Z%s*", plan->request->planted_test);
}

static const char *class_of_id(const char *id)
{
    const char *class = text_copy(id, strcspn(id, "#")), *colon = strrchr(class, ':');
    return colon ? colon + 1 : class;
}

/* A test that has parameters, or a title of its own, can only be named by its class. */
static const char *pattern_of(const char *id, const char *separator)
{
    const char *method = strchr(id, '#') ? strchr(id, '#') + 1 : "", *end = method;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (!separator || end == method || !text_is(end, "", "()"))
        return class_of_id(id);
    return text_format("%s%s%.*s", class_of_id(id), separator, (int)(end - method), method);
}

const char *java_selection(const struct plan *plan, const char *separator)
{
    struct strings patterns = {0};
    strings_each(id, &plan->request->only)
        strings_add(&patterns, pattern_of(id, separator));
    strings_each(path, &plan->request->files)
        if (is_test_source(path))
            strings_add_all(&patterns, class_of_file(path),
                            text_format("%s$*", class_of_file(path)));
    strings_each(pattern, &patterns)
        if (!*pattern || strpbrk(pattern, " ,"))
            return "";
    if (patterns.count && plan->planted)
        strings_add(&patterns, java_planted_pattern(plan));
    patterns = strings_distinct(patterns);
    const char *selection = strings_join(&patterns, ",");
    if (strlen(selection) <= LONGEST_SELECTION)
        return selection;
    return separator ? java_selection(plan, NULL) : "";
}

void java_place(const struct results *results, struct test_result *test)
{
    const char *class = class_of_id(test->id), *method = strchr(test->id, '#');
    const char *stem = text_substitute(text_copy(class, strcspn(class, "$")), ".", "/");
    const char *module = text_copy(test->id, strcspn(test->id, ":#"));
    test->name = method ? text_copy(method + 1, strcspn(method + 1, "([{")) : NULL;
    test->file = NULL;
    const struct strings *extensions = strings_of(EXTENSIONS);
    strings_each(extension, extensions) {
        const char *ending = text_format("/%s%s", stem, extension);
        struct strings paths = project_files_named(path_base(ending));
        strings_each(path, &paths)
            if (path_within(path, results->directory) &&
                text_ends(text_format("/%s", path), ending) &&
                (!test->file || path_within(path, path_join(results->directory, module))))
                test->file = path;
    }
}

void java_settle_status(struct results *results)
{
    if (!results->exit_code && results->run.failed)
        results->run.exit_code = 1;
}

const char *java_local_text(struct results *results, const struct strings *lines, size_t most)
{
    struct strings first = {lines->items, lines->count < most ? lines->count : most};
    const char *text = text_trim(strings_join(&first, "\n"));
    const char *start = text_trim(results_read(results, "start").data);
    return *start ? text_substitute(text, text_format("%s/", start), "") : text;
}

const struct framework *const java_frameworks[] = {&maven_framework, &gradle_framework, NULL};
