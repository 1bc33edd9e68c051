/* The detect verb: finds the project's commands, and makes a suite of each runner in them. */
#include "common/files.h"
#include "inspect/config.h"
#include "inspect/frameworks/framework.h"
#include "inspect/verbs.h"

#include "inspect/languages/c/runners/build.h"
#include "inspect/steps/suggestions.h"
#include <string.h>

static struct steps command_steps(const char *command)
{
    struct steps steps = steps_parse(command, &(struct step){.directory = "."});
    for (size_t i = 0; framework_at(i); i++)
        if (framework_at(i)->expand)
            steps = framework_at(i)->expand(&steps);
    return steps;
}

static bool is_skipped(struct suite_step step, const cJSON *config)
{
    struct strings names = json_strings(config, "skip_steps");
    strings_each(name, &names)
        if (text_is(name, step.title, step.text) ||
            text_starts(step.text, text_format("%s ", name)) ||
            strings_contain(&step.scripts, name))
            return true;
    return step.kind == STEP_COVERAGE;
}

/* The suite of a runner that an adapter knows, or NULL. `prepared` says that an earlier step may
 * have made what the runner needs. */
static struct suite_description *recognise(const struct step *step, bool prepared,
                                           const cJSON *config)
{
    struct suite_description_list found = {0};
    const char *program = step_word(step, 0);
    bool is_plain = step->command.literal && text_equal(step->directory, ".") &&
                    !(prepared && strchr(program, '/') && !file_exists(program));
    for (size_t i = 0; framework_at(i) && !found.count; i++) {
        const struct framework *framework = framework_at(i);
        if (framework->adopt)
            framework->adopt(step, false, config, &found);
        else if (framework->recognise && is_plain && !(prepared && framework->builds_itself))
            framework->recognise(&step->command.words, &found);
    }
    return found.items;
}

static struct suite_description *as_any_command(const struct step *step, const cJSON *config)
{
    struct suite_description_list found = {0};
    for (size_t i = 0; framework_at(i); i++)
        if (framework_at(i)->adopt && framework_at(i)->adopt(step, true, config, &found))
            return found.items;
    struct suite_description *suite =
        suite_add(&found, "command", step->directory, "sh", step->command.text);
    json_set_text(suite->own, "script", step->command.text);
    json_set(suite->own, "junit", json_copy(json_get(config, "junit")));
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
    return step->skipped || !step_prepares(step->kind);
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
    whole->words = strings_concat(&whole->words, &part->words);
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
        else if (only_checks(step) || step->is_hook > whole.is_hook ||
                 !text_equal(step->directory, whole.directory))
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

/* Where the tests start if no runner is known; `count` if nowhere. Any unknown program may print
 * results, so it is the first of them. In a package's scripts, where most only prepare, it is the
 * last whose status counts. */
static size_t start_of_tests(const struct steps *steps, const cJSON *config)
{
    size_t start = steps->count;
    for (size_t i = 0; i < steps->count; i++) {
        const struct step *step = &steps->items[i];
        if (step->skipped || (step->kind != STEP_TESTS && step->kind != STEP_OTHER))
            continue;
        bool may_report =
            !step->scripts.count || step->command.tolerated || json_get(config, "junit");
        start = step->is_hook && start < steps->count && step->kind != STEP_TESTS ? start : i;
        if (step->kind == STEP_TESTS || (may_report && !step->is_hook))
            break;
    }
    while (start && start < steps->count && steps->items[start - 1].kind == STEP_SHELL &&
           !steps->items[start - 1].is_hook && !steps->items[start - 1].skipped)
        start--;
    return start;
}

/* A suite has the steps since the last runner, and the earlier ones that it may depend on. The
 * last suite has those that follow it too. */
static void give_steps(const struct steps *steps, struct suite_description *const *known,
                       size_t runner, struct suite_description *suite)
{
    size_t since = runner, end = runner + 1;
    while (since && !steps->items[since - 1].is_runner)
        since--;
    while (end < steps->count && !steps->items[end].is_runner)
        end++;
    for (size_t i = 0; i < (end == steps->count ? end : runner + 1); i++) {
        struct step step = steps->items[i];
        bool is_needed = !only_checks(&step) && !known[i] && (!step.is_runner || known[runner]);
        step.is_runner = i == runner;
        if (i >= since || is_needed)
            list_push(&suite->steps, step_describe(&step));
    }
}

bool suites_of_steps(const struct steps *given, const cJSON *config,
                     struct suite_description_list *suites)
{
    struct steps steps = {0};
    steps_extend(&steps, given);
    struct suite_description **known = arena_new(struct suite_description *, steps.count + 1);
    bool prepared = false, any_known = false;
    for (size_t i = 0; i < steps.count; i++) {
        struct step *step = &steps.items[i];
        step->skipped = is_skipped(step_describe(step), config);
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
        struct suite_description *suite = known[i] ?: as_any_command(&steps.items[i], config);
        give_steps(&steps, known, i, suite);
        list_push(suites, *suite);
    }
    return true;
}

/* Puts the `build` setting first, and says what the whole list is and which programs it needs. */
static void complete(struct suite_description *suite, const struct steps *build,
                     const cJSON *config)
{
    struct suite_step_list steps = {0};
    struct strings titles = {0};
    if (!suite->steps.count)
        list_push(&suite->steps, (struct suite_step){.title = suite->command,
                                                     .text = suite->command,
                                                     .directory = suite->directory,
                                                     .kind = STEP_TESTS,
                                                     .is_runner = true});
    list_each(step, build)
        list_push(&steps, step_describe(step));
    list_each(step, &suite->steps) {
        /* The adapter knows best what it runs, as when it puts tape in the place of tap. */
        if (step->is_runner)
            step->title = text_format("%.*s%s", (int)(strlen(step->title) - strlen(step->text)),
                                      step->title, suite->command);
        strings_add(&titles, step->title);
        list_push(&steps, *step);
    }
    list_each(step, &steps) {
        step->skipped = !step->is_runner && is_skipped(*step, config);
        if (step->is_runner ? json_get(suite->own, "script") || json_get(suite->own, "call")
                            : !step->skipped)
            strings_extend(&suite->tools, &step->programs);
        if (step->scripts.count)
            strings_add(&suite->tools, "npm");
    }
    suite->steps = steps;
    suite->command = strings_join(&titles, " && ");
}

static void complete_all(struct suite_description_list *suites, const cJSON *config)
{
    struct steps build = command_steps(json_text(config, "build", ""));
    steps_mark_as_build(&build);
    list_each(suite, suites)
        complete(suite, &build, config);
}

static bool add_named_suites(const char *command, const cJSON *config,
                             struct suite_description_list *suites, struct error *err)
{
    struct steps steps = command_steps(command);
    if (suites_of_steps(&steps, config, suites))
        return true;
    /* It was named as the tests, though it only builds or checks. */
    struct step whole = {.command.text = command, .directory = "."};
    step_classify(&whole);
    whole.kind = STEP_TESTS;
    whole.is_runner = true;
    for (size_t i = 0; i < steps.count; i++) {
        if (is_skipped(step_describe(&steps.items[i]), config))
            return fail(err,
                        "skip_steps leaves no step of '%s' that runs tests; take that entry out",
                        text_shorten(command, 200));
        whole.origins = strings_concat(&whole.origins, &steps.items[i].origins);
    }
    struct suite_description *suite = as_any_command(&whole, config);
    list_push(&suite->steps, step_describe(&whole));
    list_push(suites, *suite);
    return true;
}

static void advise(struct detect_reply *reply)
{
    for (size_t i = 0; framework_at(i) != &command_framework; i++)
        strings_add(&reply->looked_for, framework_at(i)->name);
    strings_add_all(&reply->looked_for, "make test", "make check");
    reply->suggestions = suggest_test_commands();
}

bool verb_detect(const struct detect_request *request, struct detect_reply *reply,
                 struct error *err)
{
    if (!config_read(&reply->config, err))
        return false;
    const cJSON *config = reply->config;
    struct suite_description_list *suites = &reply->suites;
    const char *command = request->command ?: json_text(config, "test", NULL);
    if (request->config_only)
        return true;
    for (size_t i = 0; framework_at(i); i++)
        if (framework_at(i)->detect)
            framework_at(i)->detect(config, suites);
    make_detect(config, suites);
    complete_all(suites, config);
    if (!command && !suites->count)
        advise(reply);
    /* Naming the command that was found changes nothing, so `testcell init` can write it down. */
    if (!command || (suites->count == 1 && text_equal(suites->items->directory, ".") &&
                     text_equal(suites->items->command, command)))
        return true;
    *suites = (struct suite_description_list){0};
    if (!add_named_suites(command, config, suites, err))
        return false;
    complete_all(suites, config);
    return true;
}
