/* What a step is, going by its programs. policy/steps.txt is the table. */
#include "common/embedded.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/steps/step.h"

#include <fnmatch.h>
#include <string.h>

struct row {
    const char *kind;
    struct strings programs, files;
};

struct rows {
    struct row *items;
    size_t count;
};

static const struct rows *table(void)
{
    static struct rows rows;
    if (rows.count)
        return &rows;
    struct strings lines = text_split(embedded_find("policy/steps.txt")->content, '\n');
    strings_each(line, &lines) {
        struct strings columns = text_split(line, '|');
        if (*line == '#' || columns.count < 2)
            continue;
        struct row row = {.kind = text_trim(columns.items[0]),
                          .programs = text_split(text_trim(columns.items[1]), ' ')};
        if (columns.count > 2)
            row.files = text_split(text_trim(columns.items[2]), ' ');
        list_push(&rows, row);
    }
    return &rows;
}

/* A file of the project's own is not the program that it may be named after. */
static const char *program_name(const char *word)
{
    const char *directory = path_parent(path_normalise(word));
    bool installed =
        *word == '/' || text_equal(path_base(directory), ".bin") || text_ends(directory, "/bin");
    return installed ? path_base(word) : word;
}

static bool call_matches(const char *pattern, const struct strings *call)
{
    const char *argument = strchr(pattern, ':');
    if (fnmatch(text_copy(pattern, strcspn(pattern, ":")), program_name(call->items[0]), 0) != 0)
        return false;
    bool has_operand = false;
    for (size_t i = 1; argument && i < call->count; i++) {
        if (fnmatch(argument + 1, call->items[i], 0) == 0)
            return true;
        has_operand |= !strchr("-0123456789$", *call->items[i]) && !strchr(call->items[i], '=');
    }
    return !argument || (!argument[1] && !has_operand);
}

static const struct row *row_of(const struct strings *call)
{
    static const struct row unknown = {.kind = "other"};
    for (size_t i = 0; call->count && i < table()->count; i++)
        strings_each(pattern, &table()->items[i].programs)
            if (call_matches(pattern, call))
                return &table()->items[i];
    return &unknown;
}

bool is_output_filter(const struct strings *call)
{
    return text_equal(row_of(call)->kind, "filter");
}

/* What a launcher or an interpreter starts: the call from its first operand on. */
static struct strings started_by(const struct strings *call)
{
    size_t at = 1;
    while (at < call->count &&
           (strchr("-0123456789", *call->items[at]) || strchr(call->items[at], '=') ||
            text_is(call->items[at], "run", "exec")))
        at += text_is(call->items[at], "-r", "--require", "--import", "--conditions", "-C") ? 2 : 1;
    at = at < call->count ? at : call->count;
    return (struct strings){call->items + at, call->count - at};
}

static void add_file(struct step *step, const char *word)
{
    const char *path = path_normalise(path_join(step->directory, word));
    if (*word == '/' || !path_is_plain(path) || is_directory(path))
        return;
    strings_add_unique(&step->files, text_format("/%s", path));
    /* Only sh knows which directory such a command's parts run in. */
    if (!step->command.words.count && strstr(step->command.text, "cd ") && *path_extension(path))
        strings_add_unique(&step->files, path_base(path));
}

static void add_configuration(struct step *step, const struct row *row, const struct strings *call)
{
    strings_each(pattern, &row->files)
        strings_add_unique(&step->files, pattern);
    for (size_t i = 1; row->files.count && i < call->count; i++) {
        const char *word = call->items[i], *value = strchr(word, '=');
        const char *option = value ? text_copy(word, (size_t)(value - word)) : call->items[i - 1];
        const char *named = value ? value + 1 : word;
        if (*path_extension(named) && text_is(option, "-c", "--config", "--config-file", "-p",
                                              "--project", "--rcfile", "--ignore-path", "-f"))
            add_file(step, named);
    }
}

/* Calls of two kinds make a step of neither, unless one of them runs tests. */
static enum step_kind combined(enum step_kind a, enum step_kind b)
{
    if (a == STEP_SHELL || b == STEP_SHELL || a == b)
        return a == STEP_SHELL ? b : a;
    return a == STEP_TESTS || b == STEP_TESTS ? STEP_TESTS : STEP_OTHER;
}

void step_learn(struct step *step, const struct strings *call)
{
    strings_extend(&step->words, call);
    strings_add(&step->programs, call->items[0]);
    struct strings started = *call;
    const struct row *row = row_of(&started);
    bool is_script = strchr(started.items[0], '/');
    while (text_is(row->kind, "launcher", "interpreter") && started_by(&started).count) {
        bool interprets = text_equal(row->kind, "interpreter");
        started = started_by(&started);
        strings_add(&step->programs, started.items[0]);
        is_script = interprets || strchr(started.items[0], '/');
        row = interprets && !strchr(started.items[0], '/') ? row_of(&(struct strings){0})
                                                           : row_of(&started);
    }
    if (is_script)
        add_file(step, started.items[0]);
    add_configuration(step, row, &started);
    int found =
        choice_named(step_kind_type(), text_equal(row->kind, "filter") ? "shell" : row->kind);
    step->kind = combined(step->kind, found < 0 ? STEP_OTHER : (enum step_kind)found);
}

void step_classify(struct step *step)
{
    step->kind = STEP_SHELL;
    step->programs = step->words = step->files = (struct strings){0};
    struct word_lists calls = shell_calls(step->command.text);
    for (size_t i = 0; i < calls.count; i++)
        step_learn(step, &calls.items[i]);
}
