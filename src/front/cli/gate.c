/* The gate, check and scan commands. */
#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/progress/progress.h"
#include "front/report/report.h"
#include "front/service/client.h"
#include "front/subject/subject.h"

#include <stdio.h>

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

#define TESTING_GROUP                                                                              \
    {                                                                                              \
        testing_option_specs, offsetof(struct values, request)                                     \
    }
#define SHARED_GROUPS                                                                              \
    {report_option_specs, offsetof(struct values, report)},                                        \
        {via_option_specs, offsetof(struct values, via)},                                          \
        JUDGING_OPTION_GROUPS(offsetof(struct values, request))

static const struct option_group gate_groups[] = {
    {apply_specs, 0}, TESTING_GROUP, SHARED_GROUPS, {0}};
static const struct option_group check_groups[] = {
    {checkout_specs, 0}, TESTING_GROUP, SHARED_GROUPS, {0}};
static const struct option_group scan_groups[] = {SHARED_GROUPS, {0}};

static int conclude(const struct values *values, const cJSON *record)
{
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

static int run_judge(struct values *values)
{
    struct error err;
    if (!report_prepare(&values->report, &err)) {
        values->report.out = NULL;
        return stop(values, err.message);
    }
    values->request.detailed = report_wants_detail(&values->report);
    progress_listen(progress_on_terminal);
    return conclude(values, values->via ? judge_via(values->via, &values->request)
                                        : judge(&values->request));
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
