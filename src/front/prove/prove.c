/* The steps of a proof, in order. */
#include "front/prove/prove.h"
#include "common/files.h"
#include "common/listing.h"
#include "common/path.h"
#include "front/progress/progress.h"
#include "front/prove/proof.h"
#include "front/sandbox/inspect.h"

static bool is_foreign(const struct proof *proof, const char *path)
{
    strings_each(directory, &proof->foreign)
        if (path_within(path, directory))
            return true;
    return false;
}

/* A new directory of proposals may lie in the checkout, and is no part of the change. */
static void note_foreign(struct proof *proof, const char *directory)
{
    const char *resolved = directory ? resolved_path(directory) : NULL;
    const char *path = resolved ? path_below(resolved, proof->gate.sandbox.workspace) : NULL;
    if (!path || !path_is_plain(path))
        return;
    const struct tree_listing *base = proof->gate.subject.base;
    for (size_t i = 0; i < base->count; i++)
        if (entry_is_leaf(base->items[i]) && path_within(base->items[i]->path, path))
            return;
    strings_add(&proof->foreign, path);
}

static bool load_changes(struct proof *proof, struct error *err)
{
    struct subject *subject = &proof->gate.subject;
    if (!subject_of_checkout(&proof->gate.sandbox, false, proof->against, subject, err))
        return false;
    note_foreign(proof, proof->request->proposals);
    note_foreign(proof, proof->request->keep_tests);
    struct changes own = {0};
    for (size_t i = 0; i < subject->changes.count; i++)
        if (!is_foreign(proof, subject->changes.items[i].path))
            list_push(&own, subject->changes.items[i]);
    subject->changes = own;
    return true;
}

/* The uncommitted work, or else the branch. */
static bool find_change(struct proof *proof, struct error *err)
{
    const struct changes *changes = &proof->gate.subject.changes;
    struct history_reply history;
    progress("finding the changes");
    if (!proof->against && !load_changes(proof, err))
        return false;
    if (changes->count)
        return true;
    if (!subject_history(&proof->gate.sandbox, proof->against, &history, err))
        return false;
    proof->against = proof->against ?: history.default_branch;
    if (!proof->intent && history.messages.count)
        proof->intent = strings_join(&history.messages, "\n\n");
    if (proof->against && !load_changes(proof, err))
        return false;
    return changes->count ||
           fail(err,
                "nothing to prove: there are no changes%s; name an earlier commit with "
                "--against, as in --against HEAD~1",
                proof->against ? text_format(" since %s", proof->against) : "");
}

static bool find_file(struct proof *proof, struct error *err)
{
    const char *named = proof->request->characterize, *workspace = proof->gate.sandbox.workspace;
    const char *resolved = resolved_path(named);
    if (!resolved || !path_within(resolved, workspace))
        resolved = resolved_path(path_join(workspace, named));
    const char *path = resolved ? path_below(resolved, workspace) : NULL;
    if (!subject_of_workspace(&proof->gate.sandbox, &proof->gate.subject, err))
        return false;
    if (!path || !entry_is_leaf(listing_find(proof->gate.subject.base, path)))
        return fail(err, "--characterize: %s is not a source file of %s", named, workspace);
    strings_add(&proof->targets, path);
    return true;
}

static bool find_targets(struct proof *proof, struct error *err)
{
    struct gate *gate = &proof->gate;
    progress("inspecting the source");
    if (!check_source(gate, err))
        return false;
    proof->targets = gate_changed_code(gate);
    /* What may be applied is the gate's question. */
    gate->findings = (struct finding_list){0};
    return true;
}

static bool prepare_trees(struct proof *proof, struct error *err)
{
    struct gate *gate = &proof->gate;
    if (proof->request->dry_run || gate->project.suites.count == proof->prepared_suites)
        return true;
    proof->prepared_suites = gate->project.suites.count;
    if (!tree_prepare(&gate->sandbox, &gate->project, &gate->subject.base_layers, &gate->base,
                      err) ||
        !prepare_patched_tree(gate, err))
        return false;
    for (size_t i = 0; i < gate->findings.count; i++)
        strings_add_unique(&proof->notes, gate->findings.items[i].message);
    return require_imports(gate, err);
}

struct venue_request proof_venue(const struct proof *proof, struct job *job)
{
    return (struct venue_request){gate_change_request(&proof->gate, job), proof->targets,
                                  proof->foreign};
}

bool proof_add_suites(struct proof *proof, const struct suite_description_list *suites,
                      struct error *err)
{
    struct gate *gate = &proof->gate;
    /* The suites that were known keep the descriptions that their trees point to. */
    size_t index = 0;
    list_each(suite, suites) {
        const char *directory = suite->directory;
        if (index++ < gate->project.suites.count)
            continue;
        if (!text_equal(directory, ".") && !path_is_plain(directory))
            return fail(err, "the test directory '%s' is not inside the repository", directory);
        list_push(&gate->project.suites, *suite);
    }
    return prepare_trees(proof, err);
}

bool proof_context(struct proof *proof, struct context_reply *context, struct error *err)
{
    struct job job;
    struct context_request request = {proof_venue(proof, &job)};
    return ask_inspector(&proof->gate.sandbox, &job, context, &request, context, err) &&
           proof_add_suites(proof, &context->suites, err);
}

static bool try_files(struct proof *proof, const cJSON *files, struct proposals *placed,
                      struct error *err)
{
    return proposals_place(proof, files, placed, err) && proposals_try(proof, placed, err);
}

/* A file that found something is left alone, for its repair might drop the finding. */
static const char *complaints_about(const struct proposal *proposal)
{
    struct buffer text = {0};
    for (size_t i = 0; i < proposal->failures.count; i++) {
        const struct failure *failure = &proposal->failures.items[i];
        if (failure_counts(failure))
            return NULL;
        if (failure->sorting == SORTED_BROKEN_TEST)
            buffer_format(&text, "In %s, %s:\n%s\n\n", proposal->name, failure->test.id,
                          failure->test.message);
    }
    return text.data;
}

static bool repair(struct proof *proof, const struct proposals *first, struct error *err)
{
    struct buffer complaints = {0};
    for (size_t i = 0; i < first->count; i++)
        buffer_add_text(&complaints, complaints_about(first->items[i]) ?: "");
    if (!complaints.length)
        return true;
    cJSON *files = NULL;
    struct proposals repaired = {0};
    struct error why;
    if (!ask_for_repair(proof, complaints.data, &files, &why)) {
        strings_add(&proof->notes, text_format("no repair was made: %s", why.message));
        return true;
    }
    for (size_t i = 0; i < first->count; i++) {
        struct proposal *old = first->items[i];
        const char *name = json_get(files, old->name) || !old->path ? old->name : old->path;
        old->superseded = json_get(files, name) && complaints_about(old);
        if (!old->superseded)
            cJSON_DetachItemFromObjectCaseSensitive(files, name);
    }
    return try_files(proof, files, &repaired, err);
}

static bool prove_change(struct proof *proof, struct error *err)
{
    cJSON *files = NULL;
    struct context_reply context;
    struct proposals placed = {0};
    if (proof->request->proposals)
        return proposals_read(proof->request->proposals, &files, err) && find_targets(proof, err) &&
               try_files(proof, files, &placed, err);
    if (!find_targets(proof, err) || !proof_context(proof, &context, err) ||
        !ask_for_files(proof, &context, &files, err))
        return false;
    return !files || (try_files(proof, files, &placed, err) && repair(proof, &placed, err));
}

static bool run_proof(struct proof *proof, struct error *err)
{
    const struct prove_request *request = proof->request;
    struct gate *gate = &proof->gate;
    if (request->dry_run && request->proposals)
        return fail(err, "--dry-run shows what a model would be sent, and --proposals uses none");
    if (request->characterize && request->against)
        return fail(err, "--characterize records the code as it is, and takes no --against");
    if (request->characterize && request->audit)
        return fail(err,
                    "--characterize expects nothing of the code, so there is nothing to audit");
    if (!sandbox_open(&gate->sandbox, &request->sandbox, request->repository, err))
        return false;
    gate->leniency.policy = gate->sandbox.policy;
    if ((!request->proposals || request->audit) &&
        !model_open(&proof->model, &request->model, gate->sandbox.policy, !request->dry_run, err))
        return false;
    proof->model.afresh = request->cold;
    if (!(request->characterize ? find_file : find_change)(proof, err))
        return false;
    if (request->audit && !proof->intent)
        return fail(err,
                    "--audit holds the tests against the intent; give --intent or --intent-file");
    intent_bound(proof);
    gate->base.layers = gate->subject.base_layers;
    return project_detect(&gate->sandbox, &gate->base.layers, request->test_command, &gate->project,
                          err) &&
           (request->characterize ? characterize : prove_change)(proof, err) &&
           proposals_keep(proof, err);
}

cJSON *prove(const struct prove_request *request)
{
    model_take_keys();
    struct proof proof = {.request = request,
                          .against = request->against,
                          .intent = request->intent,
                          .gate_request.cold = request->cold,
                          .coverage = cJSON_CreateObject()};
    proof.gate = (struct gate){.request = &proof.gate_request, .extras = cJSON_CreateObject()};
    struct error err;
    bool proved = run_proof(&proof, &err);
    cJSON *record = proof_record(&proof, proved ? NULL : err.message);
    if (request->audit && text_equal(json_text(record, "verdict", ""), "BROKEN"))
        audit_findings(&proof, record);
    progress_end();
    sandbox_close(&proof.gate.sandbox);
    return record;
}
