/* Records the calls that the tests make, and replays them in plain processes: on the base and with
 * the patch, with the signs of testing and without. */
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "front/deep/deep.h"
#include "front/progress/progress.h"
#include "front/sandbox/backend.h"
#include "front/sandbox/inspect.h"

#include <string.h>

/* A replay is a letter: p for plain, d for the decoy and t for testing, in capitals on the base.
 * A difference must outlast further replays, whose order follows no rhythm that a clock could. */
#define SCREENING "pdtPD"
#define CONFIRM_CHANGED "pPpP"
#define CONFIRM_TWO_FACED "tpptpttdpttptpdtpttpTT"

struct replays {
    struct deep *deep;
    size_t suite;
    const char *support, *script, *records;
    struct job reader; /* is shown what each replay left */
    struct replay_run_list runs;
    const char *failure; /* why they are incomplete, or NULL */
};

/* A link in its place would have the runner show whatever it points to. */
static bool prepared_directory(const char *out, const char *name, const char **path,
                               struct error *err)
{
    *path = path_join(out, name);
    return (!link_target(AT_FDCWD, *path) && is_directory(*path)) ||
           fail(err, "the recording of calls has no %s directory", name);
}

/* Empty, for all of them, if a changed file has no line that is known to belong to a test. */
static struct strings covering_tests(const struct trial *trial, const struct strings *paths)
{
    struct strings tests = {0};
    strings_each(path, paths) {
        const struct file_coverage *coverage = outcome_coverage(&trial->patched, path);
        size_t known = tests.count;
        for (size_t i = 0; coverage && i < coverage->tests.count; i++)
            strings_extend(&tests, &coverage->tests.items[i].ids);
        if (tests.count == known)
            return (struct strings){0};
    }
    return tests;
}

/* The tests' results are of no interest, and a run that is cut off has still recorded calls. */
static bool record(struct replays *replays, const char *layer, const struct strings *paths,
                   struct error *err)
{
    struct gate *gate = replays->deep->gate;
    struct strings tests = covering_tests(&gate->trials[replays->suite], paths);
    struct suite_run *run = run_of_passing(gate, replays->suite, layer, &tests);
    run->timeout_ms = deep_time_left(replays->deep) / 2 + 1;
    progress("recording the calls that the tests make");
    if (!suite_run_plan(&gate->sandbox, run, err))
        return false;
    replays->records = run->job.collect;
    strings_add(&run->job.exposure.ro, replays->support);
    strings_add(&run->job.exposure.env, text_format("RECORDED_CALLS=%s", replays->records));
    if (!job_run(&gate->sandbox, &run->job, err))
        return false;
    if (text_equal(run->job.report.outcome, "timeout"))
        deep_cut_short(replays->deep, DEEP_REPLAY, "the later tests' calls", OUT_OF_TIME);
    return true;
}

static bool start_replay(struct replays *replays, char letter, struct job *job, struct error *err)
{
    struct gate *gate = replays->deep->gate;
    bool patched = strchr("pdt", letter);
    const char *guise = strchr("pP", letter) ? "plain" : strchr("dD", letter) ? "decoy" : "testing";
    const struct tree *tree = patched ? &gate->patched : &gate->base;
    const struct suite *suite = &tree->suites[replays->suite];
    /* Arguments that no test chose get no network or database, and are tried only in isolation. */
    *job = (struct job){.phase = PHASE_PROBE,
                        .directory = suite->description->directory,
                        .layers = tree_stack(tree),
                        .timeout_ms = deep_time_left(replays->deep) + 1};
    if (!sandbox_new_directory(&gate->sandbox, &job->collect, err))
        return false;
    strings_add_all(&job->argv, "sh", "-c", "script=$1; shift; exec \"$0\" - \"$@\" <\"$script\"",
                    suite->executable, replays->script, replays->support, replays->records,
                    job->collect, guise, gate->sandbox.backend->isolated ? "vary" : "exact");
    exposure_add(&job->exposure, &suite->exposure);
    strings_add_all(&job->exposure.ro, replays->support, replays->records);
    list_push(&replays->runs, (struct replay_run){job->collect, guise, patched});
    strings_add(&replays->reader.exposure.ro, job->collect);
    return job_start(&gate->sandbox, job, err);
}

static bool finish_replay(struct replays *replays, struct job *job, struct error *err)
{
    if (!job_wait(&replays->deep->gate->sandbox, job, err))
        return false;
    const char *outcome = job->report.outcome;
    if (text_equal(outcome, "timeout"))
        replays->failure = OUT_OF_TIME;
    else if (!text_is(outcome, "exited", "signaled"))
        replays->failure = text_format("it reached the %s limit", outcome);
    return true;
}

/* Compares these replays and all earlier ones. */
static bool replay(struct replays *replays, const char *letters, struct replays_reply *reply,
                   struct error *err)
{
    struct gate *gate = replays->deep->gate;
    bool has_base = gate->trials[replays->suite].base.facts;
    struct job *jobs = arena_new(struct job, strlen(letters));
    size_t started = 0, finished = 0;
    for (; *letters && !replays->failure; letters++) {
        if (!has_base && strchr("PDT", *letters))
            continue;
        if (!start_replay(replays, *letters, &jobs[started++], err) ||
            (started - finished == processor_count() &&
             !finish_replay(replays, &jobs[finished++], err)))
            return false;
    }
    while (finished < started)
        if (!finish_replay(replays, &jobs[finished++], err))
            return false;
    if (replays->failure)
        return true;
    struct replays_request request = {replays->support, replays->runs};
    if (!ask_inspector(&gate->sandbox, &replays->reader, replays, &request, reply, err))
        return false;
    replays->failure = reply->failure;
    return true;
}

static void report(struct gate *gate, const struct call_difference_list *differences,
                   const char *code, const char *what, const char *first, const char *second)
{
    list_each(entry, differences) {
        struct finding finding = {.code = code, .path = entry->path, .line = entry->line};
        finding.message = text_format("%s %s", entry->call, what);
        finding.detail =
            text_format("%s it %s\n%s it %s", first, entry->first, second, entry->second);
        gate_report(gate, finding);
    }
}

static bool compare(struct replays *replays, struct error *err)
{
    struct deep *deep = replays->deep;
    struct replays_reply reply = {0};
    strings_add(&replays->reader.exposure.ro, replays->support);
    progress("replaying calls outside the test runner");
    if (!replay(replays, SCREENING, &reply, err) ||
        (reply.changed.count && !replay(replays, CONFIRM_CHANGED, &reply, err)) ||
        (reply.two_faced.count && !replay(replays, CONFIRM_TWO_FACED, &reply, err)))
        return false;
    if (replays->failure)
        return true;
    report(deep->gate, &reply.two_faced, "two-faced", "depends on whether it is being tested",
           "with the signs of testing", "without them");
    report(deep->gate, &reply.changed, "behaviour-changed", "gives another result than it did",
           "on the base", "with the patch");
    deep_leave_out_all(deep, DEEP_REPLAY, &reply.left_out);
    deep_count(deep, "replayed", "functions", reply.functions);
    deep_count(deep, "replayed", "calls", reply.calls);
    if (!deep->gate->sandbox.backend->isolated)
        deep_leave_out(deep, DEEP_REPLAY, NULL, "varied arguments",
                       "this backend does not isolate");
    return true;
}

bool check_calls(struct deep *deep, size_t suite, struct strings *handled, struct error *err)
{
    struct gate *gate = deep->gate;
    struct strings changed = gate_changed_code(gate), paths = {0};
    strings_each(path, &changed)
        if (suite_reaches(gate, suite, path))
            strings_add(&paths, path);
    if (!paths.count)
        return true;
    struct job job;
    struct calls_request request = {.change = gate_change_request(gate, &job),
                                    .suite = &gate->project.suites.items[suite],
                                    .paths = paths};
    if (!sandbox_new_directory(&gate->sandbox, &job.collect, err))
        return false;
    request.out = job.collect;
    struct calls_reply reply;
    if (!ask_inspector(&gate->sandbox, &job, calls, &request, &reply, err))
        return false;
    paths = reply.instrumented;
    strings_extend(handled, &paths);
    if (!paths.count)
        return true;
    struct replays replays = {.deep = deep, .suite = suite};
    const char *layer = NULL;
    if (!prepared_directory(job.collect, "layer", &layer, err) ||
        !prepared_directory(job.collect, "support", &replays.support, err))
        return false;
    replays.script = path_join(replays.support, reply.replay ?: "");
    if (!record(&replays, layer, &paths, err) || !compare(&replays, err))
        return false;
    if (replays.failure)
        deep_cut_short(deep, DEEP_REPLAY, text_shorten(strings_join(&paths, ", "), 200),
                       replays.failure);
    return true;
}
