/* The results verb: what one run of a suite showed. */
#include "common/files.h"
#include "inspect/affected/trace.h"
#include "inspect/frameworks/account.h"
#include "inspect/frameworks/failure.h"
#include "inspect/frameworks/framework.h"
#include "inspect/frameworks/steps.h"
#include "inspect/verbs.h"

#include <stdlib.h>
#include <string.h>

static const char *read_stream(const char *path)
{
    struct buffer content;
    struct error ignored;
    file_read(path, LARGEST_REPORT, &content, &ignored);
    /* A NUL must not hide what follows it. */
    return text_valid_utf8(buffer_text(&content), content.length);
}

static bool met_cross_device(const struct results *results)
{
    if (!results->exit_code && !results->run.failed)
        return false;
    bool met = failure_is_cross_device(results->out) || failure_is_cross_device(results->errors);
    list_each(test, &results->reply->tests)
        met = met || test->cross_device;
    list_each(broken, &results->reply->breaks)
        met = met || failure_is_cross_device(broken->message);
    return met;
}

static struct number_list read_marks(const struct plan_request *plan)
{
    struct number_list marks = {0};
    struct strings names = {0};
    struct error ignored;
    if (plan->marks && directory_names(AT_FDCWD, plan->reports, &names, &ignored))
        strings_each(name, &names)
            if (text_starts(name, plan->marks))
                list_push(&marks, (int)strtol(name + strlen(plan->marks), NULL, 10));
    return marks;
}

bool verb_results(const struct results_request *request, struct results_reply *reply,
                  struct error *err)
{
    const struct plan_request *plan = &request->plan;
    struct results results = {
        .request = plan,
        .suite = plan->suite,
        .directory = plan->suite->directory,
        .reports = plan->reports,
        .planted_test = plan->planted_test,
        .coverage = plan->coverage,
        .exit_code = request->exit_code,
        .limit = request->limit,
        .out = read_stream(request->stdout_path),
        .errors = read_stream(request->stderr_path),
        .run.exit_code = request->exit_code,
        .reply = reply,
    };
    results_begin(&results);
    const struct framework *framework = NULL;
    if (!framework_of(plan->suite, &framework, err) || !framework->read_results(&results, err))
        return false;
    steps_read(&results);
    account_for_run(&results);
    results_conclude(&results);
    reply->marks = read_marks(plan);
    reply->map = map_of_run(&results);
    reply->cross_device = met_cross_device(&results);
    reply->exit_code = request->exit_code;
    reply->wall_ms = request->wall_ms;
    return true;
}
