/* The hook command. */
#include "front/hook/hook.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/hook/install.h"
#include "front/service/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Agents show this as an error. They would take the usual 2 for "go on working". */
#define EXIT_HOOK_FAILED 1

struct values {
    const char *agent;
    bool of_user;
    struct hook_settings settings;
};

#define SETTING(field) offsetof(struct values, settings.field)

static const struct option_spec specs[] = {
    {"agent", AGENT_NAMES, OPTION_TEXT, offsetof(struct values, agent),
     "whose event is on standard input", NULL},
    {"user", NULL, OPTION_FLAG, offsetof(struct values, of_user),
     "edit your own settings, not the repository's", NULL},
    {0},
};

static const struct option_spec round_specs[] = {
    {"max-rounds", "N", OPTION_COUNT, SETTING(max_rounds),
     "send the agent back at most N times in a row (default 3)", NULL},
    {0},
};

/* An install writes all but the first into the hook's command. */
static const struct option_group groups[] = {
    {specs, 0},
    {round_specs, 0},
    {testing_option_specs, SETTING(gate)},
    {via_option_specs, SETTING(via)},
    JUDGING_OPTION_GROUPS(SETTING(gate)),
    {0},
};

static int refuse(void *values, const struct error *err)
{
    (void)values;
    error_print("testcell", err);
    return EXIT_HOOK_FAILED;
}

/* By name if that finds this program, so that a team can share the settings. */
static const char *own_name(void)
{
    const char *self = resolved_path("/proc/self/exe");
    struct strings path = text_words(getenv("PATH") ?: "", ":");
    strings_each(bin, &path)
        if (access(path_join(bin, "testcell"), X_OK) == 0)
            return text_equal(resolved_path(path_join(bin, "testcell")), self) ? "testcell" : self;
    return self ?: "testcell";
}

static const char *hook_command_line(const struct values *values, const struct agent *agent)
{
    struct strings words = {0}, quoted = {0};
    strings_add_all(&words, own_name(), "hook", "--agent", agent->name);
    for (const struct option_group *group = groups + 1; group->specs; group++)
        for (const struct option_spec *spec = group->specs; spec->name; spec++)
            /* A variable's value may be a secret, and the hook will read it there too. */
            if (!spec->variable || !*(getenv(spec->variable) ?: ""))
                options_unparse((const struct option_spec[]){*spec, {0}},
                                (const char *)values + group->offset, &words);
    strings_each(word, &words)
        strings_add(&quoted, text_shell_word(word));
    return strings_join(&quoted, " ");
}

static bool set_up(struct values *values, const struct strings *operands, struct error *err)
{
    const char *verb = operands->items[0];
    const char *name = operands->count == 2 ? operands->items[1] : values->agent;
    if (!text_is(verb, "install", "uninstall") || operands->count > 2 || !name)
        return fail(err, "say what to do and for which agent, as in: testcell hook install claude");
    struct run_options *run = &values->settings.gate.sandbox.run;
    const char *start = run->workspace ?: ".", *path = NULL;
    run->workspace = NULL;
    const struct agent *agent = NULL;
    bool installing = text_equal(verb, "install"), changed = false;
    if (!agent_find(name, &agent, err) ||
        !check_accepted_codes(&values->settings.gate.accepted, err) ||
        !settings_path(agent, values->of_user, start, &path, err) ||
        !settings_edit(agent, path, installing ? hook_command_line(values, agent) : NULL, &changed,
                       err))
        return false;
    const char *done = installing ? changed ? "Added the hook to" : "The hook is already in"
                       : changed  ? "Removed the hook from"
                                  : "The hook is not in";
    printf("%s %s\n", done, text_printable_line(path));
    if (installing)
        printf("It takes effect in the next conversation. %s\n",
               agent->advice ?: "'testcell check' shows what it would say now.");
    return true;
}

static int run(void *given, const struct strings *operands)
{
    struct values *values = given;
    struct error err;
    if (operands->count)
        return command_status(set_up(values, operands, &err), &err);
    const struct agent *agent = NULL;
    struct event event;
    if (!(values->agent ? agent_find(values->agent, &agent, &err)
                        : fail(&err, "give --agent, or set the hook up with: testcell hook install "
                                     "claude")) ||
        !event_read(agent, STDIN_FILENO, &event, &err))
        return refuse(values, &err);
    const char *workspace = values->settings.gate.sandbox.run.workspace;
    if (workspace)
        event.directories.items = &workspace, event.directories.count = 1;
    struct answer answer = hook_answer(&values->settings, agent, &event);
    /* Cursor keeps this in its log of hooks. */
    if (agent->follows_up && answer.for_person)
        fprintf(stderr, "%s\n", answer.for_person);
    puts(json_print(answer_write(agent, answer)));
    return 0;
}

const struct command hook_command = {
    .name = "hook",
    .operands = "[install|uninstall AGENT]",
    .summary = "Judge a coding agent's work when it stops, and send it back to fix it",
    .groups = groups,
    .values_size = sizeof(struct values),
    .run = run,
    .refuse = refuse,
};
