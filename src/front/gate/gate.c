/* The gate's steps, in order. */
#include "front/gate/gate.h"

#include "front/report/progress.h"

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

static bool load_subject(struct gate *gate, struct error *err)
{
    const struct gate_request *request = gate->request;
    struct subject *subject = &gate->subject;
    progress("%s", request->patch ? "applying the patch" : "finding the changes");
    if (!(request->patch
              ? subject_of_patch(&gate->sandbox, request->patch, request->base_ref, subject, err)
              : subject_of_checkout(&gate->sandbox, request->staged, request->against, subject,
                                    err)))
        return false;
    strings_each(repair, &subject->repairs)
        gate_report(gate, (struct finding){.code = "patch-repaired", .message = repair});
    if (request->patch && !subject->changes.count && !subject->invalid)
        subject->invalid = "the patch changes nothing";
    if (subject->invalid)
        gate_report(gate, (struct finding){.code = "patch-invalid",
                                           .message = subject->invalid,
                                           .path = subject->invalid_path});
    gate->base.layers = subject->base_layers;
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
    if (!project_detect(&gate->sandbox, &gate->subject.base_layers, gate->request->test_command,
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
           (gate_rejects(gate) || (require_imports(gate, err) && run_tests(gate, err)));
}

static bool run_gate(struct gate *gate, struct error *err)
{
    const struct gate_request *request = gate->request;
    if (!check_accepted_codes(&request->accepted, err) ||
        !sandbox_open(&gate->sandbox, &request->sandbox, request->repository, err))
        return false;
    gate->leniency = (struct leniency){gate->sandbox.policy, request->accepted, request->trust};
    if (!load_subject(gate, err))
        return false;
    if (gate->subject.invalid || !gate->subject.changes.count)
        return true;
    check_paths(gate);
    if (request->detailed && !describe_diff(gate, err))
        return false;
    if (request->scan_only)
        return scan(gate, err);
    if (!inspect_and_test(gate, err))
        return false;
    if (!request->apply || verdict_of(&gate->findings, &gate->leniency) != VERDICT_MERGE)
        return true;
    progress("writing the patch");
    gate->applied = subject_apply(&gate->sandbox, &gate->subject, err);
    return gate->applied;
}

cJSON *judge(const struct gate_request *request)
{
    struct gate gate = {.request = request, .extras = cJSON_CreateObject()};
    struct error err;
    bool judged = run_gate(&gate, &err);
    progress_end();
    cJSON *record = gate_record(&gate, judged ? NULL : err.message);
    sandbox_close(&gate.sandbox);
    return record;
}
