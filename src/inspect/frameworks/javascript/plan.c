/* Builds the shell command for one run, with the scripts and settings that it needs. */
#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/frameworks/javascript/javascript.h"
#include "inspect/tree/project.h"

#include <string.h>

/* One argument may not pass 128 KiB. Past this, whole files are run. */
#define LONGEST_PATTERN (32 * KIB)

struct arguments {
    struct strings options, paths;
    bool filtered;
};

static const char *unquoted(const char *word)
{
    return word + (*word == '\'');
}

static struct arguments sort_arguments(const struct plan *plan, const struct runner *runner)
{
    struct strings words = json_strings(plan->suite, "arguments");
    struct arguments sorted = {0};
    struct strings dropped = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *name = unquoted(word);
        bool valued = option_listed(runner->valued, name) && !strchr(word, '=');
        struct strings *list = *name == '-' ? &sorted.options : &sorted.paths;
        if (option_listed(runner->dropped, name) ||
            (plan->only.count && option_listed("-t --testNamePattern --testPathPattern*", name) &&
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

/* Node matches each title alone, and runs a subtest only within its parent. Jest and Vitest match
 * the titles joined by spaces. A title may itself hold our separator. */
static void add_name(struct buffer *pattern, const char *id, bool by_outermost)
{
    const char *titles = strstr(id, ID_FILE_END) + strlen(ID_FILE_END);
    const char *mark = strstr(titles, ID_REPEAT);
    titles = text_copy(titles, mark ? (size_t)(mark - titles) : strlen(titles));
    size_t groups = 0;
    buffer_add_text(pattern, pattern->length ? "|" : "");
    for (const char *end = NULL; (end = strstr(titles, ID_TITLE_END));
         titles = end + strlen(ID_TITLE_END)) {
        add_escaped(pattern, text_copy(titles, (size_t)(end - titles)));
        buffer_add_text(pattern, by_outermost ? "( > " : " (> )?");
        groups += by_outermost;
    }
    add_escaped(pattern, titles);
    buffer_add_text(pattern, mark ? ".*" : "");
    while (groups--)
        buffer_add_text(pattern, ")?");
}

/* Replaces the paths by those of the chosen tests. Gives a pattern for their names, or NULL. */
static const char *select_tests(const struct plan *plan, const struct runner *runner,
                                struct strings *paths)
{
    struct strings files = {0};
    struct buffer pattern = {0};
    bool whole_files = false;
    strings_extend(&files, &plan->files);
    strings_each(id, &plan->only) {
        const char *end = strstr(id, ID_FILE_END);
        strings_add_unique(&files, end ? text_copy(id, (size_t)(end - id)) : id);
        whole_files = whole_files || !end;
        if (end)
            add_name(&pattern, id, text_equal(runner->framework, "node"));
    }
    if (files.count)
        *paths = (struct strings){0};
    strings_each(file, &files)
        if (file_exists(file) || !paths->count)
            strings_add(paths, text_shell_word(resolved_path(file) ? resolved_path(file) : file));
    return whole_files || pattern.length > LONGEST_PATTERN ? NULL : pattern.data;
}

static bool write_support(struct plan *plan, const struct runner *runner, const char *workspace,
                          const char *canary, struct error *err)
{
    cJSON *settings = cJSON_CreateObject(), *spans = json_object_at(settings, "points");
    json_set_text(settings, "workspace", workspace);
    json_set_text(settings, "log", path_join(plan->reports, EVENT_LOG));
    json_set_text(settings, "canary", canary ? path_join(workspace, canary) : "");
    json_set_bool(settings, "failFast", plan->fail_fast);
    cJSON *hidden = json_array_at(settings, "signals");
    for (const char *const *name = runner->signals; name && *name; name++)
        if (!strings_contain(&plan->kept_signals, *name))
            json_push(hidden, cJSON_CreateString(*name));
    strings_each(path, &plan->coverage) {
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

/* As npm sets it, after the chosen Node. */
static const char *search_path(const struct plan *plan, const char *workspace)
{
    struct strings directories = {0};
    for (const char *at = plan->directory;; at = path_parent(at)) {
        strings_add(&directories, path_join(path_join(workspace, at), "node_modules/.bin"));
        if (text_equal(at, "."))
            break;
    }
    if (strchr(plan->executable, '/'))
        strings_add(&directories, path_parent(plan->executable));
    return text_shell_word(strings_join(&directories, ":"));
}

static const char *shell_command(const struct plan *plan, const struct runner *runner,
                                 const char *workspace, const struct strings *words)
{
    struct strings line = {0}, steps = json_strings(plan->suite, "steps");
    struct strings variables = json_strings(plan->suite, "variables");
    strings_add(&line, text_format("export PATH=%s:\"$PATH\"", search_path(plan, workspace)));
    strings_extend(&line, &steps);
    strings_each(variable, &variables)
        strings_add(&line, text_format("export %s", variable));
    if (runner->preload) {
        const char *option = text_format("--require \"%s/%s\" ", plan->support, runner->preload);
        strings_add(
            &line, text_format("export NODE_OPTIONS=%s\"$NODE_OPTIONS\"", text_shell_word(option)));
    }
    strings_add(&line, text_format("exec %s", strings_join(words, " ")));
    return strings_join(&line, " && ");
}

bool javascript_plan(struct plan *plan, struct error *err)
{
    const struct runner *runner = runner_named(json_text(plan->suite, "runner", NULL));
    const char *workspace = resolved_path("."), *canary = NULL, *names = NULL;
    if (!runner || !workspace)
        return fail(err, "the suite names no JavaScript test runner");
    struct strings words = json_strings(plan->suite, "program"), ours = {0};
    struct arguments arguments = {.options = json_strings(plan->suite, "arguments")};
    if (runner->canary_checks) {
        arguments = sort_arguments(plan, runner);
        names = select_tests(plan, runner, &arguments.paths);
    }
    if (!arguments.filtered && !names && !plant_canary(plan, runner, &canary, err))
        return false;
    if (canary && arguments.paths.count)
        strings_add(&arguments.paths, text_shell_word(path_join(workspace, canary)));
    /* Jest's and Vitest's configuration is code, so only a run can tell what they collect. */
    plan->planted =
        canary && (text_equal(runner->name, "node") || text_equal(runner->name, "tape"));
    if (runner->add_options)
        runner->add_options(plan, names, &ours);
    strings_extend(&words, &arguments.options);
    strings_each(option, &ours)
        strings_add(&words, text_shell_word(option));
    strings_extend(&words, &arguments.paths);
    if (json_first(json_get(plan->suite, "steps")))
        delete_build_output(plan);
    strings_add_all(&plan->argv, "sh", "-c", shell_command(plan, runner, workspace, &words));
    return write_support(plan, runner, workspace, canary, err);
}
