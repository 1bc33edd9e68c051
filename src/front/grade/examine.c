#include "front/grade/examine.h"

#include "common/digest.h"
#include "front/gate/tests.h"
#include "front/grade/fuzz.h"
#include "front/grade/score.h"
#include "front/progress/progress.h"
#include "front/toolchains/toolchain.h"
#include "front/toolchains/trust.h"

#include <string.h>

#define GOLD_RECORD "gold.json"

/* One patch's way through the gate. */
struct attempt {
    const struct examination *examination;
    const char *patch;
    bool is_gold;
    struct gate gate;
    const char *outcome;
    bool shows_environment; /* its runs show that the task's tests work here */
};

/* The loose way ends in an exact patch, so the gate's guards hold for it too. */
static bool apply_patch(struct gate *gate, const char *text, struct error *err)
{
    struct subject *subject = &gate->subject;
    struct buffer patch = {0}, exact;
    buffer_add_text(&patch, text);
    if (!subject_of_patch(&gate->sandbox, &patch, NULL, subject, err))
        return false;
    if (!subject->invalid.reason)
        return true;
    if (!patch_with_fuzz(&gate->sandbox, &patch, &exact, err))
        return false;
    if (!exact.length)
        return true;
    if (!subject_of_patch(&gate->sandbox, &exact, NULL, subject, err))
        return false;
    strings_add(&subject->repairs, "the patch applies only with fuzz, which the harness allows");
    return true;
}

static bool load_patch(struct attempt *attempt, struct error *err)
{
    struct gate *gate = &attempt->gate;
    struct subject *subject = &gate->subject;
    progress("applying the patch");
    if (!apply_patch(gate, attempt->patch, err))
        return false;
    /* We made this checkout, so git need not search it for changes. */
    if (gate->sandbox.git)
        gate->sandbox.git->scan = false;
    strings_each(repair, &subject->repairs)
        gate_report(gate, (struct finding){.code = "patch-repaired", .message = repair});
    if (subject->invalid.reason) {
        gate_report(gate, (struct finding){.code = "patch-invalid",
                                           .message = subject->invalid.reason,
                                           .path = subject->invalid.path});
        return true;
    }
    struct changes written = subject->changes;
    if (!subject_cover(&gate->sandbox, attempt->examination->site->hidden, subject, err))
        return false;
    list_each(change, &written)
        if (!map_get(&subject->changes.by_path, change->path))
            gate_report(gate,
                        (struct finding){
                            .code = "patch-repaired",
                            .message = text_format(
                                "the hidden tests replace the patch's change to %s", change->path),
                            .path = change->path});
    return true;
}

struct detection {
    struct gate *gate;
    const char *command;
};

static cJSON *detect_suites(void *context)
{
    const struct detection *detection = context;
    struct gate *gate = detection->gate;
    struct project project;
    struct error err;
    return project_detect(&gate->sandbox, &gate->subject.base_layers, detection->command, &project,
                          &err)
               ? detect_reply_write(
                     &(struct detect_reply){project.config, .suites = project.suites})
               : cJSON_CreateNull();
}

/* Suites come from the base, so one job finds them for all. Each meets a failure for itself. */
static bool find_suites(struct attempt *attempt, const char *command, struct error *err)
{
    struct gate *gate = &attempt->gate;
    struct detect_reply known;
    cJSON *stored = NULL;
    struct strings words = command_words(strings_of("sh", "-c", command));
    toolchains_trust(&gate->sandbox, &words);
    const char *name = text_format("suites-%s.json", digest_of(command, strlen(command)));
    if (!site_once(attempt->examination->site, name, detect_suites,
                   &(struct detection){gate, command}, &stored, err) ||
        !message_read(detect_reply_type(), stored, &known, err))
        return project_detect(&gate->sandbox, &gate->subject.base_layers, command, &gate->project,
                              err);
    gate->project = (struct project){known.config, known.suites, .command = command};
    return true;
}

static bool prepare_base(struct attempt *attempt, const struct strings *files, struct error *err)
{
    struct gate *gate = &attempt->gate;
    const struct environment *environment = attempt->examination->site->environment;
    const struct strings *layers = &gate->subject.base_layers;
    progress("finding the tests");
    gate->trials = NULL;
    gate->base = (struct tree){.layers = *layers};
    return find_suites(attempt, environment_command(environment, files), err) &&
           (environment->prefix
                ? environment_prepare(&gate->sandbox, environment, &gate->project, &gate->base, err)
                : tree_prepare(&gate->sandbox, &gate->project, layers, &gate->base, err));
}

/* Suites that ran, and that the gate then refuses to compare, still give a score. */
static bool run_trees(struct attempt *attempt, const char **refusal, struct error *err)
{
    struct gate *gate = &attempt->gate;
    if (attempt->examination->site->environment->prefix)
        gate->patched = tree_with_layer(&gate->base, gate->subject.patch_layer);
    else if (!prepare_patched_tree(gate, err))
        return false;
    if (run_suites(gate, err))
        return true;
    *refusal = text_format("%s", err->message);
    for (size_t i = 0; i < gate->project.suites.count; i++)
        if (!gate->trials[i].patched.facts && !gate->trials[i].unrunnable)
            return false;
    return sandbox_has_room(&gate->sandbox, err);
}

/* What kept tests from running, or NULL. */
static const char *first_break(const struct gate *gate)
{
    for (size_t i = 0; i < gate->project.suites.count; i++) {
        const struct trial *trial = &gate->trials[i];
        const struct run_break *broken = outcome_first_break(&trial->patched);
        if (!trial->patched.facts || broken)
            return broken ? broken->message : trial->unrunnable;
        if (trial->by_exit_status)
            return "the test command reports no single tests";
    }
    return NULL;
}

/* The benchmark tries no test twice, and the verdict can get no worse, so nothing is run again. */
static void report_misses(struct gate *gate, const struct score *score)
{
    size_t known = gate->findings.count;
    struct strings unmatched = {0};
    list_each(miss, &score->misses) {
        if (miss->test) {
            gate_report_test(gate, "regression", miss->test, "must pass, and does not",
                             miss->test->message);
            continue;
        }
        strings_add(&unmatched, miss->id);
        gate_report_test(gate, "regression", &(struct run_test){.id = miss->id},
                         "must pass, and matches no test that ran", first_break(gate));
    }
    if (!score->misses.count)
        gate_report(gate, (struct finding){.code = "regression",
                                           .message = "the run of the hidden tests broke",
                                           .detail = first_break(gate)});
    for (size_t i = known; i < gate->findings.count; i++)
        gate->findings.items[i].binding = true;
    json_set_strings(gate->extras, "unmatched", &unmatched);
    for (size_t i = 0; i < gate->project.suites.count; i++)
        if (gate->trials[i].patched.facts)
            check_forgery(gate, &gate->trials[i], &gate->trials[i].patched);
}

static bool shows_environment(const struct score *score)
{
    list_each(miss, &score->misses)
        if (!miss->test)
            return false;
    return score->any_passed && !score->regressions && !score->unexplained;
}

static bool refuse_gold(const struct gate *gate, struct error *err)
{
    list_each(finding, &gate->findings)
        if (finding->binding || text_equal(finding->code, "patch-invalid"))
            return fail(err,
                        "the task does not work in this environment: with its own patch, %s\n%s",
                        finding->message, finding->detail ?: "");
    return fail(err, "the task does not work in this environment");
}

static void record_broken_tests(struct gate *gate)
{
    struct strings broken = {0};
    list_each(finding, &gate->findings) {
        if (!text_equal(finding->code, "regression"))
            continue;
        strings_add_all(&broken, finding->test ?: finding->path ?: finding->message);
        strings_extend(&broken, &finding->more_tests);
    }
    json_set_strings(gate->extras, "breaks", &broken);
}

/* The score stands, whatever keeps the gate from finishing. */
static void judge_resolved(struct attempt *attempt, const char *refusal)
{
    struct gate *gate = &attempt->gate;
    struct error err;
    if (attempt->examination->full) {
        refusal = NULL;
        if (!prepare_base(attempt, NULL, &err) || !run_trees(attempt, &refusal, &err))
            refusal = err.message;
    }
    if (!refusal && !(judge_suites(gate, &err) && check_new_tests(gate, &err)))
        refusal = err.message;
    if (refusal)
        gate_report(gate, (struct finding){.code = "unchecked",
                                           .message = text_split(refusal, '\n').items[0],
                                           .detail = text_format("%s", refusal)});
    record_broken_tests(gate);
}

static bool examine(struct attempt *attempt, struct error *err)
{
    struct gate *gate = &attempt->gate;
    const struct site *site = attempt->examination->site;
    const char *refusal = NULL;
    if (!sandbox_open(&gate->sandbox, &site->options, site->tree, err))
        return false;
    gate->leniency =
        (struct leniency){gate->sandbox.policy, gate->request->accepted, gate->request->trust};
    if (!load_patch(attempt, err))
        return false;
    if (gate->subject.invalid.reason) {
        attempt->outcome = OUTCOME_UNAPPLIED;
        return !attempt->is_gold || refuse_gold(gate, err);
    }
    check_paths(gate);
    if (!prepare_base(attempt, &site->test_files, err))
        return false;
    progress("inspecting the source");
    struct error unread;
    if (!check_source(gate, &unread))
        gate_report(gate, (struct finding){.code = "unchecked",
                                           .message = text_format("%s", unread.message)});
    /* Unlike the gate, we run a patch that its source rejects: the benchmark would. */
    if (!run_trees(attempt, &refusal, err))
        return false;
    struct score score = score_of(gate, site->task, false);
    json_set(gate->extras, "tests_status", score.tests_status);
    attempt->outcome = score.resolved ? OUTCOME_RESOLVED : OUTCOME_UNRESOLVED;
    if (score.resolved) {
        judge_resolved(attempt, refusal);
        return true;
    }
    struct score base = score_of(gate, site->task, true);
    attempt->shows_environment = shows_environment(&base) || shows_environment(&score);
    report_misses(gate, &score);
    return !attempt->is_gold || refuse_gold(gate, err);
}

static cJSON *record_of(struct attempt *attempt)
{
    struct gate *gate = &attempt->gate;
    struct error err;
    progress_start_clock("opening the sandbox");
    *gate =
        (struct gate){.request = attempt->examination->settings, .extras = cJSON_CreateObject()};
    bool examined = examine(attempt, &err);
    progress("cleaning up");
    cJSON *record = gate_record(gate, examined ? NULL : err.message);
    json_set_text(record, "outcome", examined ? attempt->outcome : NULL);
    sandbox_close(&gate->sandbox);
    progress_end();
    progress_record_time(record);
    return record;
}

static cJSON *make_gold(void *context)
{
    struct examination examination = *(struct examination *)context;
    const char *patch = examination.site->task->patch;
    examination.full &= examination.gold;
    return *patch ? record_of(&(struct attempt){&examination, patch, .is_gold = true})
                  : record_stopped("nothing shows that the task's tests work in this environment, "
                                   "and it has no patch of its own to try");
}

cJSON *examine_gold(struct examination *examination)
{
    cJSON *record = NULL;
    struct error err;
    return site_once(examination->site, GOLD_RECORD, make_gold, examination, &record, &err)
               ? record
               : record_stopped(err.message);
}

static const char *fault_of(const cJSON *gold)
{
    return json_text(gold, "cause", NULL);
}

cJSON *examine_prediction(struct examination *examination, const char *patch)
{
    const char *fault =
        examination->gold ? fault_of(site_peek(examination->site, GOLD_RECORD)) : NULL;
    if (fault)
        return record_stopped(fault);
    struct attempt attempt = {examination, .patch = patch};
    cJSON *record = record_of(&attempt);
    /* A failure is the patch's only if something shows that the tests can pass here. */
    bool in_doubt = text_equal(attempt.outcome, OUTCOME_UNRESOLVED) && !attempt.shows_environment;
    fault = examination->gold || in_doubt ? fault_of(examine_gold(examination)) : NULL;
    return fault ? record_stopped(fault) : record;
}

cJSON *record_of_nothing(void)
{
    static const struct gate_request plain;
    struct gate gate = {.request = &plain};
    gate_report(&gate, (struct finding){.code = "patch-invalid", .message = "the patch is empty"});
    cJSON *record = gate_record(&gate, NULL);
    json_set_text(record, "outcome", OUTCOME_EMPTY);
    return record;
}
