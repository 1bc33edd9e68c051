#include "inspect/steps/step.h"

#include <string.h>

static const char *const kind_names[] = {"other", "shell",    "build", "types",
                                         "lint",  "coverage", "tests"};

const char *step_kind_name(enum step_kind kind)
{
    return kind_names[kind];
}

const char *step_word(const struct step *step, size_t index)
{
    return index < step->command.words.count ? step->command.words.items[index] : "";
}

static bool is_assignment(const char *word)
{
    return strchr(word, '=') && is_variable_name(text_copy(word, strcspn(word, "=")));
}

void step_shift(struct step *step, size_t count)
{
    struct shell_command *command = &step->command;
    struct strings assignments = {0};
    count = count < command->words.count ? count : command->words.count;
    while (is_assignment(step_word(step, count)))
        strings_add(&assignments, command->spelled.items[count++]);
    command->variables = strings_concat(&command->variables, &assignments);
    command->words = (struct strings){command->words.items + count, command->words.count - count};
    command->spelled = (struct strings){command->spelled.items + count, command->words.count};
    command->text = strings_join(&command->spelled, " ");
}

/* Our reporters replace a runner's output, so a program that dresses it up has nothing to do. */
static void drop_filter(struct step *step)
{
    struct shell_command whole = step->command;
    if (!whole.piped || !is_output_filter(&whole.filter))
        return;
    step->command = *whole.piped;
    step->command.variables = strings_concat(&whole.variables, &whole.piped->variables);
    step->command.tolerated = whole.tolerated;
}

struct steps steps_parse(const char *script, const struct step *caller)
{
    struct shell_commands commands = shell_parse(script);
    struct steps steps = {0};
    for (size_t i = 0; i < commands.count; i++) {
        struct step step = *caller;
        step.command = commands.items[i];
        drop_filter(&step);
        step.command.variables =
            strings_concat(&caller->command.variables, &step.command.variables);
        step.command.tolerated |= caller->command.tolerated;
        while (text_is(step_word(&step, 0), "env", "exec") && *step_word(&step, 1) != '-' &&
               *step_word(&step, 1))
            step_shift(&step, 1);
        step_classify(&step);
        list_push(&steps, step);
    }
    return steps;
}

void steps_extend(struct steps *steps, const struct steps *more)
{
    for (size_t i = 0; i < more->count; i++)
        list_push(steps, more->items[i]);
}

void steps_mark_as_build(struct steps *steps)
{
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].kind == STEP_OTHER || steps->items[i].kind == STEP_TESTS)
            steps->items[i].kind = STEP_BUILD;
}

bool step_prepares(const struct step *step)
{
    return step->kind <= STEP_BUILD || step->kind == STEP_TESTS;
}

const char *step_title(const struct step *step)
{
    return text_trim(
        text_format("%s %s", strings_join(&step->command.variables, " "), step->command.text));
}

void suite_set_steps(cJSON *suite, const struct steps *steps)
{
    cJSON *list = json_set(suite, "steps", cJSON_CreateArray());
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        cJSON *entry = json_push_object(list);
        json_set_text(entry, "title", step_title(step));
        json_set_text(entry, "text", step->command.text);
        json_set_text(entry, "directory", step->directory);
        json_set_text(entry, "kind", step_kind_name(step->kind));
        json_set_strings(entry, "variables", &step->command.variables);
        json_set_strings(entry, "environment", &step->environment);
        struct strings files = strings_concat(&step->files, &step->origins);
        json_set_strings(entry, "files", &files);
        json_set_strings(entry, "programs", &step->programs);
        json_set_strings(entry, "scripts", &step->scripts);
        json_set_bool(entry, "tolerated", step->command.tolerated);
        json_set_bool(entry, "is_runner", step->is_runner);
        json_set_bool(entry, "skipped", step->skipped);
    }
}

struct steps suite_steps(const cJSON *suite)
{
    struct steps steps = {0};
    json_each(entry, json_get(suite, "steps")) {
        struct step step = {
            .command = {.text = json_text(entry, "text", ""),
                        .variables = json_strings(entry, "variables"),
                        .tolerated = json_true(entry, "tolerated")},
            .directory = json_text(entry, "directory", "."),
            .environment = json_strings(entry, "environment"),
            .files = json_strings(entry, "files"),
            .programs = json_strings(entry, "programs"),
            .scripts = json_strings(entry, "scripts"),
            .is_runner = json_true(entry, "is_runner"),
            .skipped = json_true(entry, "skipped"),
        };
        for (enum step_kind kind = STEP_OTHER; kind <= STEP_TESTS; kind++)
            if (text_equal(json_text(entry, "kind", NULL), kind_names[kind]))
                step.kind = kind;
        list_push(&steps, step);
    }
    return steps;
}

bool suite_runs_first(const cJSON *suite, enum step_kind kind)
{
    struct steps steps = suite_steps(suite);
    for (size_t i = 0; i < steps.count && !steps.items[i].is_runner; i++)
        if (steps.items[i].kind == kind && !steps.items[i].skipped)
            return true;
    return false;
}
