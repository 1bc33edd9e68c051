/* Builds the shell command for one run, with the scripts and settings that it needs. */
#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/project/index.h"

#include <string.h>

/* One argument may not pass 128 KiB. Past this, whole files are run. */
#define LONGEST_PATTERN (32 * KIB)

struct arguments {
    struct strings options, paths;
    bool filtered;
};

static const char *unquoted(const char *word)
{
    return word + (*word == '\'' || *word == '"');
}

static struct arguments sort_arguments(const struct plan *plan, const struct runner *runner)
{
    struct strings words = json_strings(plan->suite->own, "arguments");
    struct arguments sorted = {0};
    struct strings dropped = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *name = unquoted(word);
        bool valued = option_listed(runner->valued, name) && !strchr(word, '=');
        struct strings *list = *name == '-' ? &sorted.options : &sorted.paths;
        if (option_listed(runner->dropped, name) ||
            (plan->request->only.count &&
             option_listed("-[tg] --grep --test*[nN]ame*attern --testPathPattern*", name) &&
             option_listed(runner->filters, name)))
            list = &dropped;
        sorted.filtered = sorted.filtered || option_listed(runner->filters, name);
        strings_add(list, word);
        if (valued && i + 1 < words.count)
            strings_add(list, words.items[++i]);
    }
    return sorted;
}

static void add_escaped(struct buffer *pattern, const char *text)
{
    for (; *text; text++)
        buffer_format(pattern, "%s%c", strchr("\\^$.*+?()[]{}|/", *text) ? "\\" : "", *text);
}

/* The title of the outermost test, since a subtest runs only within it. A title may itself hold a
 * separator, so each reading of the id is an alternative. */
static void add_own_titles(struct buffer *pattern, const char *titles)
{
    for (const char *start = titles; start;) {
        for (const char *end = start; (end = strstr(end, ID_SUBTEST)); end++) {
            add_escaped(pattern, text_copy(start, (size_t)(end - start)));
            buffer_add_text(pattern, "|");
        }
        add_escaped(pattern, start);
        start = strstr(start, ID_TITLE_END);
        start = start ? start + strlen(ID_TITLE_END) : NULL;
        buffer_add_text(pattern, start ? "|" : "");
    }
}

static void add_joined_titles(struct buffer *pattern, const char *titles)
{
    for (const char *end = NULL; (end = strstr(titles, ID_TITLE_END));
         titles = end + strlen(ID_TITLE_END)) {
        add_escaped(pattern, text_copy(titles, (size_t)(end - titles)));
        buffer_add_text(pattern, " (> )?");
    }
    add_escaped(pattern, titles);
}

static void add_name(struct buffer *pattern, const char *titles, const struct runner *runner)
{
    const char *mark = strstr(titles, ID_REPEAT);
    titles = text_copy(titles, mark ? (size_t)(mark - titles) : strlen(titles));
    buffer_add_text(pattern, pattern->length ? "|" : "");
    (runner->matches_own_title ? add_own_titles : add_joined_titles)(pattern, titles);
    buffer_add_text(pattern, mark ? "( \\[#.*)?" : "");
}

/* Replaces the paths by those of the chosen tests. Gives a pattern for their names, or NULL. */
static const char *select_tests(const struct plan *plan, const struct runner *runner,
                                struct strings *paths)
{
    struct strings files = {0};
    struct buffer pattern = {0};
    bool whole_files = false;
    strings_extend(&files, &plan->request->files);
    strings_each(id, &plan->request->only) {
        const char *end = strstr(id, ID_FILE_END);
        strings_add_unique(&files, end ? text_copy(id, (size_t)(end - id)) : id);
        whole_files = whole_files || !end;
        if (end)
            add_name(&pattern, end + strlen(ID_FILE_END), runner);
    }
    if (files.count)
        *paths = (struct strings){0};
    strings_each(file, &files)
        if (file_exists(file) || !paths->count)
            strings_add(paths, text_shell_word(path_from(plan->directory, file)));
    return whole_files || pattern.length > LONGEST_PATTERN ? NULL : pattern.data;
}

static bool write_support(struct plan *plan, const struct runner *runner, const char *planted_test,
                          const char *names, struct error *err)
{
    cJSON *settings = cJSON_CreateObject(), *spans = json_object_at(settings, "points");
    json_set_text(settings, "reports", plan->request->reports);
    json_set_text(settings, "planted", planted_test);
    json_set_text(settings, "names", names);
    json_set_bool(settings, "failFast", plan->request->fail_fast);
    json_set_bool(settings, "traces", plan->request->traces);
    json_set_strings(settings, "leftOut",
                     plan->request->left_out ? &plan->request->left_out->groups
                                             : &(struct strings){0});
    json_set_text(settings, "unfit", plan->outputs.unfit);
    json_set_strings(settings, "untracked", &plan->outputs.untracked);
    cJSON *hidden = json_array_at(settings, "signals");
    for (const char *const *name = runner->signals; name && *name; name++)
        if (!strings_contain(&plan->suite->signals, *name))
            json_push(hidden, cJSON_CreateString(*name));
    strings_each(path, &plan->request->coverage) {
        struct points points;
        struct error reported_with_results;
        if (is_measurable(path) && points_of(path, &points, &reported_with_results))
            json_set(spans, path, points.spans);
    }
    const char *written = NULL;
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_starts(file->path, SCRIPTS) && !plan_add_script(plan, file->path, &written, err))
            return false;
    return plan_add_support(plan, "settings.json", json_print(settings), &written, err);
}

/* What an earlier build left must not stand in for what this one makes. */
static void delete_build_output(struct plan *plan)
{
    const char *ignored[] = {project_read(".gitignore"),
                             project_read(path_join(plan->directory, ".gitignore"))};
    for (size_t i = 0; i < COUNT_OF(ignored); i++) {
        struct strings lines = text_split(ignored[i] ? ignored[i] : "", '\n');
        strings_each(line, &lines) {
            const char *name = path_base(path_normalise(text_trim(line)));
            const char *path = path_join(plan->directory, name);
            if (*line != '!' && text_is(name, "dist", "out") && is_directory(path) &&
                !strings_contain(&plan->deleted, path))
                plan_delete(plan, path);
        }
    }
    strings_each(path, project_files())
        if (text_ends(path, ".tsbuildinfo") && path_within(path, plan->directory))
            plan_delete(plan, path);
}

static const char *shell_command(const struct plan *plan, const struct runner *runner,
                                 const struct strings *words)
{
    struct strings line = {0};
    /* Some backends run a copy of the workspace, so only the run knows where it is. */
    strings_add(&line,
                text_format("(cd -P %s && pwd) >%s/workspace", path_from(plan->directory, "."),
                            text_shell_word(plan->request->reports)));
    if (strchr(plan->request->executable, '/'))
        strings_add(&line, text_format("export PATH=%s:\"$PATH\"",
                                       text_shell_word(path_parent(plan->request->executable))));
    strings_add(&line, text_format("export %s", package_search_path(plan->directory)));
    const char *preload = runner->preload ?: plan->request->traces ? runner->tracing_preload : NULL;
    if (preload) {
        const char *option = text_format("--require \"%s/%s\" ", plan->support, preload);
        strings_add(
            &line, text_format("export NODE_OPTIONS=%s\"$NODE_OPTIONS\"", text_shell_word(option)));
    }
    strings_add(&line,
                text_format(runner->valued ? "exec %s" : "{ %s\n}", strings_join(words, " ")));
    return strings_join(&line, " && ");
}

static bool set_command(struct plan *plan, const struct runner *runner, const char *command,
                        struct error *err)
{
    if (runner->valued) {
        strings_add_all(&plan->argv, "sh", "-c", command);
        return true;
    }
    struct suite_description *suite = arena_new(struct suite_description, 1);
    *suite = *plan->suite;
    suite->own = json_copy(suite->own);
    json_set_text(suite->own, "script", command);
    plan->suite = suite;
    return command_framework.plan(plan, err);
}

bool javascript_plan(struct plan *plan, struct error *err)
{
    const struct runner *runner = runner_named(json_text(plan->suite->own, "runner", NULL));
    const char *planted_test = NULL, *names = NULL;
    if (!runner)
        return fail(err, "the suite names no JavaScript test runner");
    struct strings words = json_strings(plan->suite->own, "program"), ours = {0};
    struct arguments arguments = {.options = json_strings(plan->suite->own, "arguments")};
    if (runner->valued) {
        arguments = sort_arguments(plan, runner);
        names = select_tests(plan, runner, &arguments.paths);
    }
    if (!arguments.filtered && !names && !plant_test(plan, runner, &planted_test, err))
        return false;
    if (planted_test && arguments.paths.count)
        strings_add(&arguments.paths, text_shell_word(path_from(plan->directory, planted_test)));
    /* Jest's and Vitest's configuration is code, so only a run can tell what they collect. */
    plan->planted =
        planted_test && (text_equal(runner->name, "node") || text_equal(runner->name, "tape"));
    if (runner->add_options)
        runner->add_options(plan, names, &ours);
    strings_extend(&words, &arguments.options);
    strings_each(option, &ours)
        strings_add(&words, *option == '"' ? option : text_shell_word(option));
    strings_extend(&words, &arguments.paths);
    if (suite_runs_first(plan->suite, STEP_BUILD))
        delete_build_output(plan);
    return set_command(plan, runner, shell_command(plan, runner, &words), err) &&
           write_support(plan, runner, planted_test, names, err);
}
