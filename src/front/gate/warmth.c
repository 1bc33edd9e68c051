#include "front/gate/warmth.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"
#include "front/gate/base_cache.h"
#include "front/gate/lineage.h"
#include "front/layers/layer.h"
#include "front/progress/progress.h"
#include "front/sandbox/backend.h"

#include <string.h>

/* A cache that goes by content only grows, so a line of builds starts afresh now and then. */
#define MOST_GENERATIONS 30

struct warmth {
    const char *key;   /* of the base's build, while that is missing */
    const char *alias; /* the name that its descendants know it by, or NULL */
    bool sought;       /* for a build to start from instead */
    bool costly, has_ancestor;
};

struct draft {
    const char *path, *changes;
    int lock;
};

static void start_from(struct gate *gate, size_t suite, const struct build *build)
{
    gate->base.builds[suite] = gate->patched.builds[suite] = build;
}

void warmth_start(struct gate *gate, size_t suite)
{
    struct suite *base = &gate->base.suites[suite];
    if (gate->request->cold || gate->suites_from_patch || gate->sandbox.options.run.layers.count ||
        !text_equal(gate->sandbox.backend->name, "namespace"))
        return;
    if (!gate->base.builds) {
        gate->base.workspace = gate->patched.workspace = gate->subject.listing;
        gate->base.builds = arena_new(const struct build *, gate->project.suites.count);
        gate->patched.builds = arena_new(const struct build *, gate->project.suites.count);
    }
    /* A build is of no use with another toolchain or other dependencies. */
    bool same = !base->unusable &&
                text_equal(base->fingerprint, gate->patched.suites[suite].fingerprint) &&
                text_equal(strings_join(&gate->base.dependencies.layers, ":"),
                           strings_join(&gate->patched.dependencies.layers, ":"));
    const char *key = same ? base_cache_key(gate, suite, "build", NULL) : NULL;
    start_from(gate, suite, key ? build_find(key, "base") : NULL);
    if (key && !gate->base.builds[suite])
        *(base->warmth = arena_new(struct warmth, 1)) = (struct warmth){.key = key};
}

/* NULL unless the base's build is yet to be made. */
static struct warmth *wanted(const struct gate *gate, size_t suite)
{
    struct warmth *warmth = gate->base.suites ? gate->base.suites[suite].warmth : NULL;
    return warmth && warmth->key ? warmth : NULL;
}

static const struct build *find_ancestors(struct gate *gate, size_t suite, struct warmth *warmth)
{
    struct lineage lineage;
    struct error unknown;
    if (!lineage_of_base(gate, NULL, &lineage, &unknown))
        return NULL;
    warmth->alias = lineage.commit ? base_cache_key(gate, suite, "commit", lineage.commit) : NULL;
    strings_each(commit, &lineage.ancestors) {
        const char *alias = base_cache_key(gate, suite, "commit", commit);
        const struct build *build = alias ? build_find_alias(alias, "ancestor") : NULL;
        if (build)
            return build->generation < MOST_GENERATIONS ? build : NULL;
    }
    return NULL;
}

static bool draft_start(struct draft *draft)
{
    struct error no_room;
    *draft = (struct draft){0};
    if (!cache_draft(BUILDS_KIND, &draft->path, &draft->lock, &no_room))
        return false;
    draft->changes = path_join(draft->path, "changes");
    return make_layer_directory(draft->changes, &no_room);
}

/* One that was stored is no longer there. */
static void draft_end(struct draft *draft)
{
    struct error ignored;
    if (draft->lock >= 0)
        remove_tree(AT_FDCWD, draft->path, &ignored);
    close_fd(&draft->lock);
}

/* Every project with this toolchain reads it, so the job that makes it sees none. */
static bool hide_workspace(struct sandbox *sandbox, struct job *job, struct error *err)
{
    const char *layer = NULL;
    struct strings names;
    if (!sandbox_new_directory(sandbox, &layer, err) ||
        !directory_names(AT_FDCWD, sandbox->workspace, &names, err))
        return false;
    strings_each(name, &names)
        if (!layer_delete(layer, name, err))
            return false;
    strings_add(&job->layers, layer);
    return true;
}

static const struct build *build_toolchain(struct gate *gate, const struct suite_run *planned)
{
    const struct suite *suite = &gate->base.suites[planned->suite];
    const struct build_outputs *outputs = planned->build.outputs;
    const char *named =
        text_format("%s\n%s\n%s", suite->fingerprint, strings_join(&outputs->warm_up, "\n"),
                    gate->sandbox.options.run.rootfs ?: "/");
    const char *key = digest_of(named, strlen(named));
    const struct build *build = build_find(key, "toolchain");
    if (build || suite->executable[0] != '/' ||
        path_within(suite->executable, gate->sandbox.workspace))
        return build;
    progress("building the standard library, once for this toolchain");
    struct job job = {.phase = PHASE_PROBE, .argv = outputs->warm_up};
    exposure_add(&job.exposure, &suite->exposure);
    struct draft draft;
    bool drafted = draft_start(&draft);
    job.keep_changes = draft.changes;
    struct build_use use = {.outputs = outputs, .shown = &(struct tree_listing){0}};
    struct error failed;
    if (drafted && hide_workspace(&gate->sandbox, &job, &failed) &&
        job_run(&gate->sandbox, &job, &failed) && job.status == 0)
        build = build_store(&use, draft.path, job.keep_changes, key, "toolchain");
    draft_end(&draft);
    return build;
}

/* Only a plan says whether the suite builds anything. */
static bool plan(struct gate *gate, struct suite_run *run, struct error *err)
{
    struct warmth *warmth = wanted(gate, run->suite);
    if (!suite_run_draft(&gate->sandbox, run, err))
        return false;
    const struct build_outputs *outputs = run->build.outputs;
    if (!warmth || warmth->sought || !outputs)
        return suite_run_add_build(&gate->sandbox, run, err);
    const struct build *seed = find_ancestors(gate, run->suite, warmth);
    warmth->sought = true;
    warmth->costly = outputs->costly;
    warmth->has_ancestor = seed;
    if (!seed && outputs->warm_up.count)
        seed = build_toolchain(gate, run);
    start_from(gate, run->suite, seed);
    return suite_run_add_build(&gate->sandbox, run, err);
}

bool warmth_plan_patched(struct gate *gate, struct suite_run *patched, bool *waits,
                         struct error *err)
{
    if (!sandbox_new_directory(&gate->sandbox, &patched->keep_changes, err) ||
        !plan(gate, patched, err))
        return false;
    const struct warmth *warmth = wanted(gate, patched->suite);
    *waits = warmth && warmth->costly && !warmth->has_ancestor;
    return true;
}

bool warmth_is_met(struct gate *gate, size_t suite)
{
    struct warmth *warmth = wanted(gate, suite);
    if (!warmth || !warmth->costly)
        return true;
    /* Another gate may have made it meanwhile. */
    const struct build *build = build_find(warmth->key, "base");
    if (build) {
        start_from(gate, suite, build);
        warmth->key = NULL;
    }
    return build;
}

bool warmth_run_base(struct gate *gate, struct suite_run *base, struct error *err)
{
    struct warmth *warmth = wanted(gate, base->suite);
    struct draft draft = {.lock = -1};
    if (!plan(gate, base, err))
        return false;
    if (warmth && base->build.outputs && draft_start(&draft))
        base->keep_changes = draft.changes;
    bool ran =
        suite_run_launch(&gate->sandbox, base, err) && suite_run_finish(&gate->sandbox, base, err);
    struct error edited;
    const struct build *build = NULL;
    if (ran && warmth && base->keep_changes && subject_still_current(&gate->subject, &edited))
        build = build_store(&base->build, draft.path, draft.changes, warmth->key, "base");
    draft_end(&draft);
    if (build && warmth->alias)
        build_alias(warmth->alias, warmth->key);
    if (build) {
        start_from(gate, base->suite, build);
        warmth->key = NULL;
    }
    return ran;
}

void warmth_keep_patched(struct gate *gate, const struct suite_run *patched)
{
    /* A second run with the patch starts from the first one's build, which has no origin. */
    if (patched->build.start && patched->build.start->origin) {
        cJSON *reuse = cJSON_CreateObject();
        json_set_number(reuse, "suite", (double)patched->suite);
        json_set_text(reuse, "from", patched->build.start->origin);
        json_push(json_array_at(gate->extras, "reused_builds"), reuse);
    }
    const char *layer = NULL;
    struct build *made = arena_new(struct build, 1);
    struct error no_room;
    if (patched->keep_changes && sandbox_new_directory(&gate->sandbox, &layer, &no_room) &&
        build_keep(&patched->build, patched->keep_changes, layer, false, made, &no_room))
        gate->patched.builds[patched->suite] = made;
}
