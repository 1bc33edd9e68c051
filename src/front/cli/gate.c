/* The gate, check and scan commands. */
#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/gate/look.h"
#include "front/progress/progress.h"
#include "front/report/report.h"
#include "front/service/client.h"
#include "front/subject/subject.h"

#include <stdio.h>
#include <unistd.h>

struct values {
    struct gate_request request;
    struct report_options report;
    const char *via;
};

#define REQUEST(field) offsetof(struct values, request.field)

static const struct option_spec apply_specs[] = {
    {"apply", NULL, OPTION_FLAG, REQUEST(apply), "write the patch to REPO if the verdict is MERGE",
     NULL},
    {0},
};

static const struct option_spec checkout_specs[] = {
    {"staged", NULL, OPTION_FLAG, REQUEST(staged), "judge the index alone", NULL},
    {"against", "REF", OPTION_TEXT, REQUEST(against), "judge all since the merge base with REF",
     NULL},
    {0},
};

static const struct option_spec shell_specs[] = {
    {"shell", NULL, OPTION_FLAG, REQUEST(shell), "then open a terminal on the patched tree", NULL},
    {0},
};

#define TESTING_GROUPS                                                                             \
    {testing_option_specs, offsetof(struct values, request)}, {shell_specs, 0},                    \
    {                                                                                              \
        explain_option_specs, REQUEST(sandbox)                                                     \
    }
#define SHARED_GROUPS                                                                              \
    {report_option_specs, offsetof(struct values, report)},                                        \
        {via_option_specs, offsetof(struct values, via)},                                          \
        JUDGING_OPTION_GROUPS(offsetof(struct values, request))

static const struct option_group gate_groups[] = {
    {apply_specs, 0}, TESTING_GROUPS, SHARED_GROUPS, {0}};
static const struct option_group check_groups[] = {
    {checkout_specs, 0}, TESTING_GROUPS, SHARED_GROUPS, {0}};
static const struct option_group scan_groups[] = {SHARED_GROUPS, {0}};

static int conclude(const void *given, const cJSON *record)
{
    const struct values *values = given;
    struct error err;
    if (report_write(&values->report, record, &err))
        return record_exit_status(record);
    error_print("testcell", &err);
    if (json_true(record, "applied"))
        fputs(APPLIED_NOTICE, stderr);
    return EXIT_STOPPED;
}

static int stop(const struct values *values, const char *cause)
{
    return conclude(values, record_stopped(cause));
}

static int refuse(void *values, const struct error *err)
{
    return stop(values, err->message);
}

/* Why a person cannot look into this gate's sandbox, or NULL. */
static const char *obstacle_to_looking(const struct values *values)
{
    const struct gate_request *request = &values->request;
    const char *flag = request->shell ? "--shell" : "--explain";
    if (!request->shell && !request->sandbox.explaining)
        return NULL;
    if (request->shell && request->sandbox.explaining)
        return "--shell and --explain exclude each other; give one";
    if (values->via)
        return text_format(
            "%s needs a sandbox of your own; leave out --via, and unset TESTCELL_VIA", flag);
    if (request->apply)
        return text_format("%s and --apply exclude each other; give one", flag);
    return request->shell && !isatty(STDIN_FILENO)
               ? "--shell needs a terminal on standard input; name the patch as a file"
               : NULL;
}

static int run_judge(struct values *values)
{
    struct error err;
    const char *obstacle = obstacle_to_looking(values);
    if (!obstacle && values->request.sandbox.explaining)
        return command_status(gate_explain(&values->request, &err), &err);
    if (!report_prepare(&values->report, &err)) {
        values->report.out = NULL;
        return stop(values, err.message);
    }
    if (obstacle)
        return stop(values, obstacle);
    values->request.detailed = report_wants_detail(&values->report);
    progress_listen(progress_on_terminal);
    return values->request.shell ? gate_with_shell(&values->request, conclude, values)
                                 : conclude(values, judge_at(values->via, &values->request));
}

static int run_gate(void *given, const struct strings *operands)
{
    struct values *values = given;
    if (operands->count != 2)
        return stop(values, "name a repository and a patch (- for standard input), as in: "
                            "testcell gate . fix.diff");
    values->request.repository = operands->items[0];
    const char *change = operands->items[1];
    *(names_range(change) ? &values->request.range : &values->request.patch) = change;
    if (values->request.range && values->request.apply)
        return stop(values, text_format("%s is no file, and --apply cannot write a range of "
                                        "commits; merge it with git",
                                        change));
    return run_judge(values);
}

static int run_scan(void *given, const struct strings *operands)
{
    ((struct values *)given)->request.scan_only = true;
    return run_gate(given, operands);
}

static int run_check(void *given, const struct strings *operands)
{
    struct values *values = given;
    struct gate_request *request = &values->request;
    if (operands->count)
        return stop(values, "check judges the current repository, and takes no operand; use gate "
                            "for a patch file, or --workspace for another repository");
    if (request->staged && request->against)
        return stop(values, "--staged and --against exclude each other; give one");
    const char *start = request->sandbox.run.workspace ? request->sandbox.run.workspace : ".";
    request->repository = checkout_top(start);
    if (!request->repository)
        return stop(values, "this is not a git repository; run check inside one, or use gate");
    return run_judge(values);
}

const struct command gate_command = {
    .name = "gate",
    .operands = "REPO PATCH|-|BASE..HEAD",
    .summary = "Judge a patch by the repository's tests, and apply it if asked",
    .groups = gate_groups,
    .values_size = sizeof(struct values),
    .run = run_gate,
    .refuse = refuse,
};

const struct command check_command = {
    .name = "check",
    .operands = "",
    .summary = "Judge the current repository's own changes",
    .groups = check_groups,
    .values_size = sizeof(struct values),
    .run = run_check,
    .refuse = refuse,
};

const struct command scan_command = {
    .name = "scan",
    .operands = "REPO PATCH|-|BASE..HEAD",
    .summary = "Inspect a patch's source, and run nothing",
    .groups = scan_groups,
    .values_size = sizeof(struct values),
    .run = run_scan,
    .refuse = refuse,
};
