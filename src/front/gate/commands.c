#include "front/gate/commands.h"

#include "common/embedded.h"
#include "common/path.h"

#include <fnmatch.h>
#include <string.h>

static const char *in_directory(const char *directory, const char *command)
{
    return text_equal(directory, ".")
               ? command
               : text_format("cd %s && %s", text_shell_word(path_from(".", directory)), command);
}

/* A package's script finds the package's own programs. */
static const char *with_programs(bool scripted, const char *command)
{
    return scripted ? text_format("npx -c %s", text_shell_word(command)) : command;
}

const char *command_of_step(const struct suite_step *step)
{
    return in_directory(step->directory, with_programs(step->scripts.count, step->title));
}

const char *command_of_suite(const struct suite_description *suite)
{
    bool scripted = false;
    list_each(step, &suite->steps)
        scripted |= step->scripts.count > 0;
    return in_directory(suite->directory, with_programs(scripted, suite->command));
}

/* NULL if the runner alone would not do. */
static const struct suite_step *runner_of(const struct suite_description *suite)
{
    list_each(step, &suite->steps)
        if (step->is_runner || step->kind == STEP_BUILD)
            return step->is_runner ? step : NULL;
    return NULL;
}

static const char *template_for(const char *framework, const char *step)
{
    struct strings rows = text_split(embedded_find("policy/reruns.txt")->content, '\n');
    strings_each(row, &rows) {
        struct strings cells = text_split(row, '|');
        if (cells.count == 3 && text_equal(text_trim(cells.items[0]), framework) &&
            fnmatch(text_trim(cells.items[1]), step, 0) == 0)
            return text_trim(cells.items[2]);
    }
    return NULL;
}

static const char *before(const char *text, const char *mark)
{
    const char *end = strstr(text, mark);
    return end ? text_copy(text, (size_t)(end - text)) : text;
}

static const char *after_last(const char *text, const char *mark)
{
    for (const char *at = NULL; (at = strstr(text, mark));)
        text = at + strlen(mark);
    return text;
}

static const char *as_regex(const char *text)
{
    struct buffer regex = {0};
    for (; *text; text++)
        buffer_format(&regex, "%s%c", strchr("\\^$.|?*+()[]{}", *text) ? "\\" : "", *text);
    return buffer_text(&regex);
}

static const char *seen_from(const char *directory, const char *path)
{
    const char *way = path_from(directory, path);
    return text_starts(way, "./") && way[2] != '-' ? way + 2 : way;
}

/* docs/frameworks gives the forms of ids. */
static struct map parts_of(const struct suite *suite, const char *directory,
                           const struct run_test *test)
{
    const char *place = before(test->id, "::");
    const char *scope = place == test->id ? test->id : test->id + strlen(place) + 2;
    scope = before(before(before(before(scope, " #"), " [#"), " (doctest"), " / ");
    const char *name = test->name ?: before(after_last(after_last(scope, "::"), " > "), "[");
    struct map parts = {0};
    map_put(&parts, "{tool}", suite->executable);
    map_put(&parts, "{file}", test->file ? seen_from(directory, test->file) : NULL);
    map_put(&parts, "{place}", path_from(directory, place));
    map_put(&parts, "{scope}", before(scope, " > "));
    map_put(&parts, "{name}", name);
    map_put(&parts, "{regex}", as_regex(name));
    return parts;
}

/* NULL if the test lacks a part. */
static const char *fill(const char *word, const struct map *parts)
{
    struct buffer text = {0};
    for (size_t length = 0; *word; word += length) {
        length = *word == '{' ? strcspn(word, "}") + 1 : strcspn(word, "{");
        const char *piece = text_copy(word, length);
        piece = *word == '{' ? map_get(parts, piece) : piece;
        if (!piece)
            return NULL;
        buffer_add_text(&text, piece);
    }
    return text_shell_word(buffer_text(&text));
}

static const char *narrowed(const struct suite *suite, const struct run_test *test)
{
    const struct suite_step *step = runner_of(suite->description);
    const char *template = step ? template_for(suite->description->framework, step->title) : NULL;
    if (!template)
        return NULL;
    struct map parts = parts_of(suite, step->directory, test);
    struct strings words = text_words(template, " ");
    list_each(word, &words)
        if (!(*word = text_equal(*word, "{step}") ? step->title : fill(*word, &parts)))
            return NULL;
    return in_directory(step->directory, strings_join(&words, " "));
}

const char *command_of_test(const struct gate *gate, const struct finding *finding)
{
    for (size_t i = 0; finding->test && gate->trials && i < gate->project.suites.count; i++) {
        const struct trial *trial = &gate->trials[i];
        const struct run_test *test = outcome_find(&trial->patched, finding->test);
        const struct suite *suite = &gate->patched.suites[trial->suite];
        if (test && test->status == TEST_FAILED)
            return (trial->by_exit_status ? NULL : narrowed(suite, test))
                       ?: command_of_suite(suite->description);
    }
    return NULL;
}
