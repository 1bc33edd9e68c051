/* The detect verb: finds the project's commands, and makes a suite of each runner in them. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/config.h"
#include "inspect/frameworks/frameworks.h"
#include "inspect/verbs.h"

#include <string.h>

#define MOST_STEPS 1000

static struct steps command_steps(const char *command)
{
    struct steps steps = steps_parse(command, &(struct step){.directory = "."});
    for (size_t i = 0; framework_at(i); i++)
        if (framework_at(i)->expand)
            steps = framework_at(i)->expand(&steps);
    return steps;
}

static bool is_skipped(const struct step *step, const cJSON *config)
{
    struct strings names = json_strings(config, "skip_steps");
    const char *title = step_title(step), *text = step->command.text;
    strings_each(name, &names)
        if (text_equal(name, title) || text_equal(name, text) ||
            text_starts(text, text_format("%s ", name)) || strings_contain(&step->scripts, name))
            return true;
    return step->kind == STEP_COVERAGE;
}

/* The suite of a runner that an adapter knows, or NULL. `prepared` says that an earlier step may
 * have made what the runner needs. */
static cJSON *recognise(const struct step *step, bool prepared, const cJSON *config)
{
    cJSON *found = cJSON_CreateArray();
    const char *program = step_word(step, 0);
    bool is_plain = step->command.literal && text_equal(step->directory, ".") &&
                    !(prepared && strchr(program, '/') && !file_exists(program));
    for (size_t i = 0; framework_at(i) && !json_first(found); i++) {
        const struct framework *framework = framework_at(i);
        if (framework->adopt)
            framework->adopt(step, false, config, found);
        else if (framework->recognise && is_plain && !(prepared && framework->builds_itself))
            framework->recognise(&step->command.words, found);
    }
    return json_first(found);
}

static cJSON *as_any_command(const struct step *step, const cJSON *config)
{
    cJSON *found = cJSON_CreateArray();
    for (size_t i = 0; framework_at(i); i++)
        if (framework_at(i)->adopt && framework_at(i)->adopt(step, true, config, found))
            return json_first(found);
    cJSON *suite = suite_add(found, "command", step->directory, "sh", step->command.text);
    json_set_text(suite, "script", step->command.text);
    json_set(suite, "junit", json_copy(json_get(config, "junit")));
    return suite;
}

static bool starts_test_file(const struct step *step, const cJSON *config)
{
    strings_each(file, &step->files)
        if (*file == '/' && role_is_testing(role_of(file + 1, config)))
            return true;
    return false;
}

static bool only_checks(const struct step *step)
{
    return step->skipped || !step_prepares(step);
}

static void join_step(struct step *whole, const struct step *part, struct strings *texts)
{
    const struct shell_command *command = &part->command;
    const char *text = command->text;
    if (command->variables.count || !command->words.count)
        text = text_format("(%s%s\n)",
                           command->variables.count
                               ? text_format("export %s; ", strings_join(&command->variables, " "))
                               : "",
                           text);
    strings_add(texts, command->tolerated ? text_format("{ %s; true; }", text) : text);
    whole->programs = strings_concat(&whole->programs, &part->programs);
    whole->files = strings_concat(&whole->files, &part->files);
    whole->origins = strings_concat(&whole->origins, &part->origins);
    whole->environment = whole->environment.count ? whole->environment : part->environment;
}

/* With no runner that we know, the tests start at `first`. A report may come from any later step,
 * so these run as one, and the checks among them follow it. */
static struct steps join_from(const struct steps *steps, size_t first)
{
    struct steps joined = {0}, later = {0};
    struct step whole = steps->items[first];
    struct strings texts = {0};
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        if (i < first)
            list_push(&joined, *step);
        else if (only_checks(step) || step->is_hook > whole.is_hook)
            list_push(&later, *step);
        else
            join_step(&whole, step, &texts);
    }
    if (texts.count > 1)
        whole.command = (struct shell_command){.text = strings_join(&texts, " && ")};
    whole.kind = STEP_TESTS;
    list_push(&joined, whole);
    steps_extend(&joined, &later);
    return joined;
}

/* The first step that runs tests, or else the last that might; `count` if there is none. */
static size_t start_of_tests(const struct steps *steps, const cJSON *config)
{
    size_t start = steps->count;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        if (step->skipped || (step->kind != STEP_TESTS && step->kind != STEP_OTHER))
            continue;
        if (step->kind == STEP_TESTS || (json_get(config, "junit") && !step->is_hook))
            return i;
        start = step->is_hook && start < steps->count ? start : i;
    }
    return start;
}

/* A suite has the steps since the last runner, and the earlier ones that it may depend on. The
 * last suite has those that follow it too. */
static void give_steps(const struct steps *steps, cJSON *const *known, size_t runner, cJSON *suite)
{
    size_t since = runner, end = runner + 1;
    while (since && !steps->items[since - 1].is_runner)
        since--;
    while (end < steps->count && !steps->items[end].is_runner)
        end++;
    struct steps own = {0};
    for (size_t i = 0; i < (end == steps->count ? end : runner + 1); i++) {
        struct step step = steps->items[i];
        bool is_needed = !only_checks(&step) && !known[i] && (!step.is_runner || known[runner]);
        step.is_runner = i == runner;
        if (i >= since || is_needed)
            list_push(&own, step);
    }
    suite_set_steps(suite, &own);
}

bool suites_of_steps(const struct steps *given, const cJSON *config, cJSON *suites)
{
    struct steps steps = {0};
    steps_extend(&steps, given);
    cJSON **known = arena_new(cJSON *, steps.count + 1);
    bool prepared = false, any_known = false;
    for (size_t i = 0; i < steps.count; i++) {
        struct step *step = &steps.items[i];
        step->skipped = is_skipped(step, config);
        known[i] =
            step->skipped || step->kind == STEP_BUILD ? NULL : recognise(step, prepared, config);
        if (known[i] ||
            (step->kind == STEP_OTHER && !step->is_hook && starts_test_file(step, config)))
            step->kind = STEP_TESTS;
        any_known |= known[i] != NULL;
        prepared |= !only_checks(step) && step->kind != STEP_SHELL;
    }
    size_t start = start_of_tests(&steps, config);
    if (start == steps.count)
        return false;
    if (!any_known)
        steps = join_from(&steps, start);
    for (size_t i = 0; i < steps.count; i++)
        steps.items[i].is_runner =
            any_known ? steps.items[i].kind == STEP_TESTS && !steps.items[i].skipped : i == start;
    for (size_t i = 0; i < steps.count; i++) {
        if (!steps.items[i].is_runner)
            continue;
        cJSON *suite = json_copy(known[i] ? known[i] : as_any_command(&steps.items[i], config));
        give_steps(&steps, known, i, json_push(suites, suite));
    }
    return true;
}

/* Puts the `build` setting first, and says what the whole list is and which programs it needs. */
static void complete(cJSON *suite, const struct steps *build, const cJSON *config)
{
    struct steps steps = {0}, own = suite_steps(suite);
    struct strings tools = json_strings(suite, "tools"), titles = {0};
    if (!own.count)
        list_push(&own, (struct step){.command.text = json_text(suite, "command", ""),
                                      .directory = json_text(suite, "directory", "."),
                                      .kind = STEP_TESTS,
                                      .is_runner = true});
    steps_extend(&steps, build);
    steps_extend(&steps, &own);
    for (size_t i = 0; i < steps.count; i++) {
        struct step *step = &steps.items[i];
        step->skipped = !step->is_runner && is_skipped(step, config);
        if (step->is_runner)
            step->command.text = json_text(suite, "command", "");
        if (!step->is_runner || json_get(suite, "script") || json_get(suite, "call"))
            strings_extend(&tools, &step->programs);
        if (step->environment.count)
            strings_add(&tools, "npm");
        if (i >= build->count)
            strings_add(&titles, step_title(step));
    }
    suite_set_steps(suite, &steps);
    json_set_strings(suite, "tools", &tools);
    json_set_text(suite, "command", strings_join(&titles, " && "));
}

static void complete_all(cJSON *suites, const cJSON *config)
{
    struct steps build = command_steps(json_text(config, "build", ""));
    steps_mark_as_build(&build);
    json_each(suite, suites)
        complete(suite, &build, config);
}

static bool add_named_suites(const char *command, const cJSON *config, cJSON *suites,
                             struct error *err)
{
    struct steps steps = command_steps(command);
    if (steps.count > MOST_STEPS)
        return fail(err, "the test command has more than %d steps; put them in a script",
                    MOST_STEPS);
    if (suites_of_steps(&steps, config, suites))
        return true;
    /* It was named as the tests, though it only builds or checks. */
    struct step whole = {.command.text = command, .directory = "."};
    step_classify(&whole);
    whole.kind = STEP_TESTS;
    whole.is_runner = true;
    for (size_t i = 0; i < steps.count; i++) {
        if (steps.items[i].skipped || is_skipped(&steps.items[i], config))
            return fail(err,
                        "skip_steps leaves no step of '%s' that runs tests; take that entry out",
                        text_shorten(command, 200));
        whole.origins = strings_concat(&whole.origins, &steps.items[i].origins);
    }
    suite_set_steps(json_push(suites, json_copy(as_any_command(&whole, config))),
                    &(struct steps){&whole, 1});
    return true;
}

bool verb_detect(const cJSON *request, cJSON *reply, struct error *err)
{
    cJSON *config = NULL;
    if (!config_read(&config, err))
        return false;
    json_set(reply, "config", config);
    cJSON *suites = json_array_at(reply, "suites");
    const char *command = json_text(request, "command", json_text(config, "test", NULL));
    if (json_true(request, "config_only"))
        return true;
    for (size_t i = 0; framework_at(i); i++)
        if (framework_at(i)->detect)
            framework_at(i)->detect(config, suites);
    complete_all(suites, config);
    /* Naming the command that was found changes nothing, so `testcell init` can write it down. */
    const cJSON *first = json_first(suites);
    if (!command || (first && !first->next && text_equal(json_text(first, "directory", ""), ".") &&
                     text_equal(json_text(first, "command", ""), command)))
        return true;
    suites = json_set(reply, "suites", cJSON_CreateArray());
    if (!add_named_suites(command, config, suites, err))
        return false;
    complete_all(suites, config);
    return true;
}
