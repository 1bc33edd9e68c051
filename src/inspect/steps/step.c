#include "inspect/steps/step.h"

#include "common/map.h"

#include <string.h>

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

bool step_prepares(enum step_kind kind)
{
    return kind <= STEP_BUILD || kind == STEP_TESTS;
}

struct suite_step step_describe(const struct step *step)
{
    const struct shell_command *command = &step->command;
    return (struct suite_step){
        .title =
            text_trim(text_format("%s %s", strings_join(&command->variables, " "), command->text)),
        .text = command->text,
        .variables = strings_concat(&step->environment, &command->variables),
        .directory = step->directory,
        .kind = step->kind,
        /* A test command of any kind may be handed the program that it is to start. */
        .programs = strings_distinct(step->is_runner ? step->words : step->programs),
        .scripts = step->scripts,
        .files = strings_concat(&step->files, &step->origins),
        .tolerated = command->tolerated,
        .is_runner = step->is_runner,
    };
}

bool suite_runs_first(const struct suite_description *suite, enum step_kind kind)
{
    list_each(step, &suite->steps)
        if (step->is_runner || (step->kind == kind && !step->skipped))
            return !step->is_runner;
    return false;
}
