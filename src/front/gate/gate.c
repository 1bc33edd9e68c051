/* The gate's steps, in order. */
#include "front/gate/gate.h"

#include "common/path.h"
#include "front/progress/progress.h"

bool check_accepted_codes(const struct strings *accepted, struct error *err)
{
    struct strings known = {0};
    for (const struct finding_code *code = finding_codes; code->name; code++)
        strings_add(&known, code->name);
    strings_each(code, accepted) {
        const char *nearest = strings_nearest(&known, code);
        if (text_equal(code, "patch-invalid"))
            return fail(err, "--accept: a patch that does not apply cannot be accepted");
        if (!text_equal(nearest, code))
            return fail(err, "--accept: '%s' is not a finding's code; %s", code,
                        nearest ? text_format("did you mean '%s'?", nearest)
                                : "testcell(1) lists them");
    }
    return true;
}

/* What one attempt leaves to the next. */
struct attempts {
    struct buffer patch; /* a pipe can be read only once */
    bool patch_is_read;
    struct strings restless;
};

static bool find_subject(struct gate *gate, struct attempts *attempts, struct error *err)
{
    const struct gate_request *request = gate->request;
    struct sandbox *sandbox = &gate->sandbox;
    progress("%s", request->patch ? "applying the patch" : "finding the changes");
    if (request->range)
        return subject_of_range(sandbox, request->range, &gate->subject, err);
    if (request->since)
        return subject_since_mark(sandbox, request->since, &gate->subject, err);
    if (!request->patch)
        return subject_of_checkout(sandbox, request->staged, request->against, &gate->subject, err);
    if (!attempts->patch_is_read && !patch_read(request->patch, &attempts->patch, err))
        return false;
    attempts->patch_is_read = true;
    return subject_of_patch(sandbox, &attempts->patch, request->base_ref, &gate->subject, err);
}

static bool load_subject(struct gate *gate, struct attempts *attempts, struct error *err)
{
    const struct gate_request *request = gate->request;
    struct subject *subject = &gate->subject;
    if (!find_subject(gate, attempts, err))
        return false;
    subject->own_output = request->results;
    strings_each(repair, &subject->repairs)
        gate_report(gate, (struct finding){.code = "patch-repaired", .message = repair});
    if ((request->patch || request->range) && !subject->changes.count && !subject->invalid.reason)
        subject->invalid.reason =
            request->range ? "the two commits hold the same files" : "the patch changes nothing";
    if (subject->invalid.reason)
        gate_report(gate, (struct finding){.code = "patch-invalid",
                                           .message = subject->invalid.reason,
                                           .path = subject->invalid.path});
    gate->base.layers = subject->base_layers;
    return true;
}

static bool require_changed_files(struct gate *gate, struct error *err)
{
    struct map absent = map_of(gate->request->left_out);
    strings_each(path, &gate->request->left_out)
        for (const char *above = path; !text_equal(above, "."); above = path_parent(above))
            map_put(&absent, above, path);
    list_each(change, &gate->subject.changes)
        if (map_get(&absent, change->path))
            return fail(err, "the patch changes %s, which is too large for the service to take",
                        change->path);
    if (gate->request->left_out.count)
        json_set_strings(gate->extras, "left_out", &gate->request->left_out);
    return true;
}

static bool scan(struct gate *gate, struct error *err)
{
    return project_configure(&gate->sandbox, &gate->base.layers, &gate->project, err) &&
           check_source(gate, err) && (gate_rejects(gate) || require_imports(gate, err));
}

static bool inspect_and_test(struct gate *gate, struct error *err)
{
    progress("finding the tests");
    struct tree patched = tree_with_layer(&gate->base, gate->subject.patch_layer);
    if (!commit_ahead(&gate->sandbox, &patched.layers, err) ||
        !project_detect(&gate->sandbox, &gate->subject.base_layers, gate->request->test_command,
                        &gate->project, err))
        return false;
    /* A patch can be rejected on its source even where the base cannot be made ready. */
    struct error unready;
    struct tree base;
    bool ready =
        tree_prepare(&gate->sandbox, &gate->project, &gate->subject.base_layers, &base, &unready);
    if (ready)
        gate->base = base;
    progress("inspecting the source");
    if (!check_source(gate, err))
        return false;
    if (gate_rejects(gate))
        return true;
    if (!ready)
        return fail(err, "%s", unready.message);
    /* From here on the patch's code may run. */
    return prepare_patched_tree(gate, err) &&
           (gate_rejects(gate) ||
            (require_imports(gate, err) && run_tests(gate, err) && check_new_tests(gate, err)));
}

static bool open_subject(struct gate *gate, struct attempts *attempts, struct error *err)
{
    const struct gate_request *request = gate->request;
    if (!check_accepted_codes(&request->accepted, err) ||
        !sandbox_open(&gate->sandbox, &request->sandbox, request->repository, err) ||
        (request->shell && !sandbox_offers_terminal(&gate->sandbox, err)))
        return false;
    gate->sandbox.options.cold = request->cold;
    gate->leniency = (struct leniency){gate->sandbox.policy, request->accepted, request->trust};
    gate->sandbox.frozen = attempts->restless;
    return load_subject(gate, attempts, err) && require_changed_files(gate, err);
}

static bool run_gate(struct gate *gate, struct attempts *attempts, struct error *err)
{
    const struct gate_request *request = gate->request;
    if (!open_subject(gate, attempts, err))
        return false;
    if (gate->subject.invalid.reason || !gate->subject.changes.count)
        return true;
    check_paths(gate);
    if (request->detailed && !describe_diff(gate, err))
        return false;
    if (request->scan_only)
        return scan(gate, err);
    bool tested = inspect_and_test(gate, err);
    /* Neither a pass nor a failure says anything of a tree that changed meanwhile. */
    if (!tested || !request->apply || verdict_of(&gate->findings, &gate->leniency) != VERDICT_MERGE)
        return subject_undisturbed(&gate->sandbox, &gate->subject, err) && tested;
    progress("writing the patch");
    gate->applied = subject_apply(&gate->sandbox, &gate->subject, err);
    return gate->applied;
}

/* Gives the record, and leaves the sandbox open. */
static cJSON *reach_verdict(struct gate *gate, const struct gate_request *request)
{
    progress_start_clock("opening the sandbox");
    struct attempts attempts = {0};
    *gate = (struct gate){.request = request, .extras = cJSON_CreateObject()};
    struct error err;
    bool judged = run_gate(gate, &attempts, &err);
    if (gate->subject.disturbed) {
        progress("starting again, because the workspace changed");
        attempts.restless = gate->subject.restless;
        sandbox_close(&gate->sandbox);
        *gate = (struct gate){.request = request, .extras = cJSON_CreateObject()};
        judged = run_gate(gate, &attempts, &err);
    }
    if (gate->subject.disturbed) {
        gate->findings = (struct finding_list){0};
        error_prefix(&err, "the workspace changed during two attempts; stop what writes there, or "
                           "have git ignore its files");
    } else if (!judged) {
        sandbox_has_room(&gate->sandbox, &err); /* If not, that is the cause. */
    }
    progress("cleaning up");
    return gate_record(gate, judged ? NULL : err.message);
}

cJSON *judge(const struct gate_request *request)
{
    struct gate gate;
    cJSON *record = reach_verdict(&gate, request);
    sandbox_close(&gate.sandbox);
    progress_end();
    progress_record_time(record);
    return record;
}

cJSON *judge_and_stay(const struct gate_request *request, struct gate *gate)
{
    cJSON *record = reach_verdict(gate, request);
    progress_end();
    progress_record_time(record);
    return record;
}

bool gate_stage(const struct gate_request *request, struct gate *gate, struct error *err)
{
    *gate = (struct gate){.request = request, .extras = cJSON_CreateObject()};
    if (!open_subject(gate, &(struct attempts){0}, err))
        return false;
    if (gate->subject.invalid.reason)
        return fail(err, "%s", gate->subject.invalid.reason);
    const struct strings *layers = &gate->subject.base_layers;
    return project_detect(&gate->sandbox, layers, request->test_command, &gate->project, err) &&
           tree_prepare(&gate->sandbox, &gate->project, layers, &gate->base, err) &&
           prepare_patched_tree(gate, err);
}
