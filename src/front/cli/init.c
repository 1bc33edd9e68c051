/* testcell init: writes what was detected to .testcell.json. */
#include "common/files.h"
#include "common/path.h"
#include "front/cli/command.h"
#include "front/sandbox/inspect.h"
#include "front/setup/setup.h"
#include "front/subject/subject.h"
#include "front/suites/project.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CONFIG_FILE ".testcell.json"

struct init_options {
    struct sandbox_options sandbox;
    const char *test;
};

static const struct option_spec specs[] = {
    {"test", "COMMAND", OPTION_TEXT, offsetof(struct init_options, test),
     "write this command in place of the detected one", NULL},
    {0},
};
static const struct option_group groups[] = {
    {specs, 0}, SANDBOX_OPTION_GROUPS(offsetof(struct init_options, sandbox)), {0}};

/* A named command replaces detection, so name it only if it leads to the very same suites. */
static bool choose_command(struct sandbox *sandbox, const char **command, struct error *err)
{
    struct subject subject;
    struct project found;
    if (!subject_of_workspace(sandbox, &subject, err) ||
        !project_detect(sandbox, &subject.base_layers, NULL, &found, err))
        return false;
    if (!found.suites.count)
        return fail(err, "found no tests in %s; %s", sandbox->workspace, found.advice);
    list_each(suite, &found.suites)
        printf("Found %s in %s: %s\n", text_printable_line(suite->framework),
               text_printable_line(suite->directory), text_printable_line(suite->command));
    const char *candidate = found.suites.items->command;
    struct detect_reply again;
    if (!ask_inspector(sandbox, &(struct job){0}, detect,
                       &(struct detect_request){.command = candidate}, &again, err))
        return false;
    struct detect_reply first = {.config = found.config, .suites = found.suites};
    *command = cJSON_Compare(detect_reply_write(&first), detect_reply_write(&again), true)
                   ? candidate
                   : NULL;
    return true;
}

static bool write_config(const char *path, const char *command, struct error *err)
{
    const char *test =
        command ? text_format("  \"test\": %s,\n", json_print(cJSON_CreateString(command))) : "";
    const char *text = text_format("{\n  \"version\": 1,\n%s  \"test_paths\": [],\n"
                                   "  \"danger\": {\"allow\": [], \"deny\": []}\n}\n",
                                   test);
    SCOPED_FD fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0 && write_all(fd, text, strlen(text)))
        return true;
    error_set_errno(err, "cannot write %s", path);
    if (fd >= 0)
        unlink(path);
    return false;
}

static bool initialise(struct sandbox *sandbox, const struct init_options *options,
                       const struct strings *operands, struct error *err)
{
    if (operands->count > 1)
        return fail(err, "init takes one repository at most");
    if (options->test && !*text_trim(options->test))
        return fail(err, "--test needs a command");
    const char *top = operands->count ? operands->items[0] : options->sandbox.run.workspace;
    if (!sandbox_open(sandbox, &options->sandbox, top ? top : checkout_top("."), err))
        return false;
    const char *path = path_join(sandbox->workspace, CONFIG_FILE), *command = options->test;
    if (file_exists(path))
        return fail(err, "%s exists already; edit it, or remove it and run init again", path);
    if ((!command && !choose_command(sandbox, &command, err)) || !write_config(path, command, err))
        return false;
    printf("Wrote %s%s.\nCommit it: 'testcell check' reads it from the base.\n",
           text_printable_line(path),
           command ? "" : " without \"test\", since detection knows more than one command can say");
    return true;
}

static int run(void *values, const struct strings *operands)
{
    struct sandbox sandbox = {0};
    struct error err;
    bool done = initialise(&sandbox, values, operands, &err);
    sandbox_close(&sandbox);
    if (!done)
        error_print("testcell", &err);
    return done ? 0 : EXIT_STOPPED;
}

const struct command init_command = {
    .name = "init",
    .operands = "[REPO]",
    .summary = "Write what was detected to " CONFIG_FILE,
    .groups = groups,
    .values_size = sizeof(struct init_options),
    .run = run,
};
