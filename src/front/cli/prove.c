/* The prove command. */
#include "front/prove/prove.h"
#include "common/files.h"
#include "front/cli/command.h"
#include "front/progress/progress.h"
#include "front/report/report.h"
#include "front/subject/subject.h"

#include "front/service/client.h"
#include <unistd.h>

struct values {
    struct prove_request request;
    const char *intent_file, *via;
    bool json;
};

#define REQUEST(field) offsetof(struct values, request.field)

static const struct option_spec specs[] = {
    {"repo", "DIR", OPTION_TEXT, REQUEST(repository), "the repository, if not the current one",
     NULL},
    {"against", "REF", OPTION_TEXT, REQUEST(against), "take all since the merge base with REF",
     NULL},
    {"intent", "TEXT", OPTION_TEXT, REQUEST(intent),
     "what the change is for, in place of its commit messages", NULL},
    {"intent-file", "FILE", OPTION_TEXT, offsetof(struct values, intent_file),
     "the same from a file, such as an issue's text", NULL},
    {"audit", NULL, OPTION_FLAG, REQUEST(audit),
     "ask whether each failing test follows from the intent", NULL},
    {"cold", NULL, OPTION_FLAG, REQUEST(cold), "reuse no reply of the model, and no build output",
     NULL},
    {"proposals", "DIR", OPTION_TEXT, REQUEST(proposals), "run these test files, and ask no model",
     NULL},
    {"characterize", "PATH", OPTION_TEXT, REQUEST(characterize),
     "record what this source file does today, as tests", NULL},
    {"keep-tests", "DIR", OPTION_TEXT, REQUEST(keep_tests), "save the tests that ran", NULL},
    {"test", "COMMAND", OPTION_TEXT, REQUEST(test_command),
     "the project's test command, if it is not found", NULL},
    {"dry-run", NULL, OPTION_FLAG, REQUEST(dry_run), "show the request to the model, and stop",
     NULL},
    {"json", NULL, OPTION_FLAG, offsetof(struct values, json), "print the record as JSON", NULL},
    {0},
};

static const struct option_group groups[] = {
    {specs, 0},
    {model_option_specs, REQUEST(model)},
    {via_option_specs, offsetof(struct values, via)},
    SANDBOX_OPTION_GROUPS(REQUEST(sandbox)),
    {0},
};

static int conclude(const struct values *values, const cJSON *record)
{
    struct buffer out = {0};
    if (values->json)
        buffer_format(&out, "%s\n", json_print(record));
    else
        format_proof(record, report_in_colour(), &out);
    if (write_all(STDOUT_FILENO, out.data, out.length))
        return proof_exit_status(record);
    struct error err;
    error_set_errno(&err, "cannot write the report");
    error_print("testcell", &err);
    return EXIT_STOPPED;
}

static int refuse(void *values, const struct error *err)
{
    return conclude(values, proof_stopped(err->message));
}

static int run(void *given, const struct strings *operands)
{
    struct values *values = given;
    struct prove_request *request = &values->request;
    const char *start = request->repository ?: request->sandbox.run.workspace ?: ".";
    if (operands->count)
        return conclude(values, proof_stopped("prove takes no operand; name a repository with "
                                              "--repo, or a source file with --characterize"));
    request->repository = checkout_top(start);
    if (!request->repository)
        return conclude(values,
                        proof_stopped(text_format("%s is not in a git repository; run "
                                                  "prove inside one, or name it with --repo",
                                                  resolved_path(start) ?: start)));
    if (request->intent && values->intent_file)
        return conclude(values, proof_stopped("--intent and --intent-file exclude each other"));
    struct error err;
    cJSON *record = NULL;
    progress_listen(progress_on_terminal);
    if ((values->intent_file && !intent_read(values->intent_file, &request->intent, &err)) ||
        (values->via && !prove_via(values->via, request, &record, &err)))
        return refuse(values, &err);
    return conclude(values, record ?: prove(request));
}

const struct command prove_command = {
    .name = "prove",
    .operands = "",
    .summary = "Run edge-case tests, a model's or your own, against a change",
    .groups = groups,
    .values_size = sizeof(struct values),
    .run = run,
    .refuse = refuse,
};
