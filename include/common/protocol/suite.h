/* The verb `detect`. A suite comes from the base and is used unchanged for every run, so a patch
 * cannot choose its own command. */
#pragma once

#include "common/protocol/message.h"

/* policy/steps.txt says what each means, and which programs are of it. */
enum step_kind {
    STEP_OTHER, STEP_SHELL, STEP_BUILD, STEP_TYPES, STEP_LINT, STEP_COVERAGE, STEP_TESTS
};
CHOICE(step_kind, "other", "shell", "build", "types", "lint", "coverage", "tests")

MESSAGE(suite_step,
    (REQUIRED, text, title) /* as people know it */
    (REQUIRED, text, text) (OPTIONAL, texts, variables) /* what sh runs, and exports first */
    (REQUIRED, text, directory) (REQUIRED, choice(step_kind), kind)
    (OPTIONAL, texts, programs) /* those that it may start */
    (OPTIONAL, texts, scripts)  /* the package's scripts that lead to it */
    (OPTIONAL, texts, files)    /* patterns for the files that define it */
    (OPTIONAL, flag, tolerated) /* the command can succeed after it has failed */
    (OPTIONAL, flag, is_runner) /* the suite's adapter runs it, with our reporter */
    (OPTIONAL, flag, skipped))

MESSAGE(suite_description,
    (REQUIRED, text, framework) (REQUIRED, text, directory)
    (REQUIRED, text, command) /* the equivalent shell command, for people */
    (REQUIRED, text, tool)    /* the program that runs it, such as python3 */
    (OPTIONAL, texts, tools)  /* other programs that it may start */
    (OPTIONAL, texts, probe)  /* arguments with which a usable tool exits 0 */
    (OPTIONAL, text, remedy)  /* what to do if none does */
    (OPTIONAL, texts, signals) /* test-only variables that the base's own code reads */
    (OPTIONAL, list(suite_step), steps)
    (OPTIONAL, flag, only_whole) /* it has no way to run chosen tests */
    (OPTIONAL, flag, plain_copy) /* the front end's: run where any directory can be renamed */
    (REQUIRED, json, own))       /* whatever else its adapter needs to remember */

MESSAGE(detect_request,
    (OPTIONAL, text, command)      /* the operator's */
    (OPTIONAL, flag, config_only)) /* find no suites */
MESSAGE(suggestion, (REQUIRED, text, file) (REQUIRED, text, command))
MESSAGE(detect_reply,
    (REQUIRED, json, config) (REQUIRED, list(suite_description), suites)
    /* Where there are none: the frameworks tried, and the commands in the project's own files. */
    (OPTIONAL, texts, looked_for) (OPTIONAL, list(suggestion), suggestions))
