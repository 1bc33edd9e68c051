#include "front/sandbox/inspect.h"

#include "common/files.h"
#include "common/path.h"
#include "front/sandbox/backend.h"

#include <string.h>
#include <sys/stat.h>

/* Inside the workspace a layer could replace the program, so there it runs from a copy. */
static bool find_inspector(struct sandbox *sandbox, const char **path, struct error *err)
{
    if (!program_path("testcell-inspect", path, err))
        return false;
    if (!path_within(*path, sandbox->workspace))
        return true;
    const char *directory = NULL;
    if (!sandbox_new_directory(sandbox, &directory, err))
        return false;
    SCOPED_FD original = open(*path, O_RDONLY | O_CLOEXEC);
    *path = path_join(directory, path_base(*path));
    SCOPED_FD copy = open(*path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0755);
    if (original < 0 || copy < 0 || !copy_fd(original, copy) || fchmod(copy, 0755) < 0)
        return fail_errno(err, "cannot copy the inspector to %s", *path);
    return true;
}

static bool read_reply(const struct job *job, const char *verb, cJSON **reply, struct error *err)
{
    const char *outcome = job->report.outcome;
    if (text_is(outcome, "timeout", "memory", "disk"))
        return fail(err, "the inspector's '%s' step reached its %s limit", verb,
                    text_equal(outcome, "timeout") ? "time" : outcome);
    struct stat output;
    if (stat(job->stdout_path, &output) == 0 && (size_t)output.st_size >= LARGEST_REPLY)
        return fail(err, "the reply to the inspector's '%s' step is too large", verb);
    bool parsed = json_read_file(job->stdout_path, LARGEST_REPLY, reply, err);
    if (parsed && json_text(*reply, "error", NULL))
        return fail(err, "%s", json_text(*reply, "error", NULL));
    if (job->status != 0)
        return fail(err, "the inspector's '%s' step %s%s", verb,
                    job->status > 128 ? text_format("crashed (%s)", strsignal(job->status - 128))
                                      : text_format("ended with status %d", job->status),
                    job_last_words(job));
    return (parsed && cJSON_IsObject(*reply)) ||
           fail(err, "the reply to the inspector's '%s' step is incomplete", verb);
}

bool inspect_start(struct sandbox *sandbox, struct job *job, const char *verb, const cJSON *request,
                   struct error *err)
{
    const char *inspector = sandbox->state->inspector, *directory = NULL;
    if ((!inspector && !find_inspector(sandbox, &inspector, err)) ||
        !sandbox_new_directory(sandbox, &directory, err))
        return false;
    sandbox->state->inspector = inspector;
    job->phase = PHASE_INSPECT;
    job->argv = (struct strings){0};
    strings_add_all(&job->argv, inspector, verb);
    job->stdin_path = path_join(directory, "request");
    /* The caller's lists may be shared with jobs that must not see the inspector. */
    struct exposure given = job->exposure;
    job->exposure = (struct exposure){0};
    exposure_add(&job->exposure, &given);
    strings_add(&job->exposure.ro, inspector);
    const char *text = json_print_exact(request);
    bool started =
        file_write(job->stdin_path, text, strlen(text), 0600, err) && job_start(sandbox, job, err);
    job->exposure = given;
    return started;
}

bool inspect_finish(struct sandbox *sandbox, struct job *job, const struct message_type *type,
                    void *reply, struct error *err)
{
    cJSON *json = NULL;
    return job_wait(sandbox, job, err) && read_reply(job, job->argv.items[1], &json, err) &&
           message_read(type, json, reply, err);
}

bool inspect_message(struct sandbox *sandbox, struct job *job, const char *verb,
                     const cJSON *request, const struct message_type *type, void *reply,
                     struct error *err)
{
    return inspect_start(sandbox, job, verb, request, err) &&
           inspect_finish(sandbox, job, type, reply, err);
}
