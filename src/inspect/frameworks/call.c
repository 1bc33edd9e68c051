#include "inspect/frameworks/call.h"

#include "common/path.h"
#include "inspect/project/index.h"

#include <string.h>

struct suite_description *call_add_suite(struct suite_description_list *suites,
                                         const char *framework, const char *tool,
                                         const struct step *step)
{
    struct suite_description *suite =
        suite_add(suites, framework, step->directory, tool, step->command.text);
    json_set_text(suite->own, "call", step->command.text);
    return suite;
}

void call_add_found(const char *command, const char *directory, const cJSON *config,
                    struct suite_description_list *suites)
{
    struct steps steps = steps_parse(command, &(struct step){.directory = directory});
    suites_of_steps(&steps, config, suites);
}

bool call_has_suite(const struct suite_description_list *suites, const char *framework,
                    const char *directory)
{
    list_each(suite, suites)
        if (text_equal(suite->framework, framework) && path_within(directory, suite->directory))
            return true;
    return false;
}

struct strings call_directories(const struct strings *names, const cJSON *config)
{
    struct strings directories = {0};
    strings_each(name, names) {
        struct strings paths = project_files_named(name);
        strings_each(path, &paths)
            if (!project_is_foreign(path) &&
                role_of(path_join(path_parent(path), "x"), config) == ROLE_SOURCE)
                strings_add(&directories, path_parent(path));
    }
    strings_sort(&directories);
    return strings_distinct(directories);
}

void call_plan(struct plan *plan)
{
    const char *call = json_text(plan->suite->own, "call", "false");
    strings_add_all(&plan->argv, "sh", "-c", text_format("exec %s \"$@\"", call), "sh");
}

bool call_is_vendored_tool(const char *path, const struct strings *names)
{
    strings_each(name, names)
        if (project_is_vendored(path) && strstr(path_parent(path), text_format("/%s", name)))
            return true;
    return false;
}

const char *call_local_path(const char *start, const struct results *results, const char *path)
{
    const char *top = start;
    for (const char *at = results->directory; !text_equal(at, "."); at = path_parent(at))
        top = path_parent(top);
    return path && *top == '/' ? path_below(path_normalise(path), top) : NULL;
}

const char *call_word_after(const char *text, const struct strings *signs)
{
    strings_each(sign, signs) {
        const char *word = strstr(text, sign);
        if (!word)
            continue;
        word += strlen(sign);
        word += strspn(word, "'\"`");
        return text_copy(word, strcspn(word, " ,'\"`\r\n"));
    }
    return NULL;
}

const char *call_quote_pattern(const char *text)
{
    struct buffer pattern = {0};
    for (; *text; text++)
        buffer_format(&pattern, "%s%c", strchr("^$.[]{}()*+?|\\", *text) ? "\\" : "", *text);
    return buffer_text(&pattern);
}
