#include "front/service/delivery.h"

#include "common/files.h"
#include "common/path.h"
#include "front/layers/layer.h"
#include "front/setup/setup.h"
#include "front/subject/subject.h"

#define LARGEST_LAYER (8 * GIB)

bool delivery_send(struct wire *wire, const char *workspace, const struct tree_listing *before,
                   const char *layer, struct error *err)
{
    struct tree_listing after, written;
    if (!listing_read(workspace, false, &after, err))
        return false;
    struct differences differences = listing_touched(before, &after);
    if (!make_directories(layer, 0700, err) || !layer_write(layer, &differences, err) ||
        !listing_read(layer, true, &written, err))
        return false;
    struct parcels parcels = {0};
    for (size_t i = 0; i < written.count; i++)
        if (!parcels_add(&parcels, written.items[i]->path, written.items[i]))
            return fail(err, "cannot read the patched %s", written.items[i]->path);
    parcels_send(wire, &parcels);
    for (size_t i = 0; i < parcels.count; i++)
        if (parcel_has_content(parcels.items[i]) &&
            !parcel_send_content(wire, parcels.items[i], err))
            return false;
    return true;
}

bool delivery_receive(struct wire *wire, const char *layer, struct error *err)
{
    struct parcels parcels;
    SCOPED_FD root = open_root(layer);
    if (!parcels_receive(wire, LARGEST_LAYER, &parcels, err))
        return false;
    for (size_t i = 0; i < parcels.count; i++) {
        struct parcel *parcel = parcels.items[i];
        /* Our own umask decides the rest. */
        parcel->header.mode = parcel->header.mode & 0100 ? 0777 : 0666;
        if (path_names_git(parcel->path))
            return fail(err, "nothing was applied: the service sent %s, which is git's own",
                        parcel->path);
        if ((parcel_is_large(parcel) && !parcels_spend(&parcels, parcel->header.size, err)) ||
            !parcel_create(root, parcel, err) ||
            (parcel_has_content(parcel) && !parcel_receive_content(wire, root, parcel, err)))
            return false;
    }
    return true;
}

/* A patch can only have been tested against what the service was given. */
static bool was_sent(const struct snapshot *snapshot, const char *path)
{
    const struct parcel *sent =
        map_get(&snapshot->parcels.by_path, path_join(snapshot->tree, path));
    return sent && sent->header.kind != PARCEL_WITHHELD && !sent->content &&
           !path_has_component(path, ".git");
}

static bool check_layer(const struct snapshot *snapshot, const struct subject *subject,
                        const cJSON *record, struct error *err)
{
    struct map judged = map_of(json_strings(record, "changed"));
    struct differences differences = tree_differences(subject->base, subject->patched);
    size_t leaves = 0;
    for (size_t i = 0; i < differences.count; i++) {
        const struct difference *difference = &differences.items[i];
        bool leaf = entry_is_leaf(difference->before) || entry_is_leaf(difference->after);
        leaves += leaf;
        if ((leaf && !map_get(&judged, difference->path)) ||
            (difference->before && !was_sent(snapshot, difference->path)))
            return fail(err, "it would change %s, which was not judged", difference->path);
    }
    return leaves == judged.count || fail(err, "it is not the whole of the change that was judged");
}

bool delivery_apply(struct snapshot *snapshot, const char *layer, const cJSON *record,
                    struct error *err)
{
    struct tree_listing received;
    if (!listing_read(layer, true, &received, err))
        return false;
    struct subject subject = {.workspace = snapshot->workspace,
                              .patch_layer = layer,
                              .listing = &snapshot->listing,
                              .base = &snapshot->listing,
                              .patched = layer_stack(&snapshot->listing, &received)};
    /* The service tested a copy, so no ignored file can have changed under the tests. Only git
     * knows which those are, and it needs a sandbox. Where none starts, every change counts. */
    struct sandbox sandbox = {.workspace = snapshot->workspace};
    struct error unneeded;
    subject.tested_as_copy = true;
    if (!subject_still_current(&subject, &unneeded) &&
        !sandbox_open(&sandbox, &(struct sandbox_options){.network.mode = "none"},
                      snapshot->workspace, &unneeded))
        sandbox.backend = NULL;
    bool applied = (subject_undisturbed(&sandbox, &subject, err) ||
                    fail(err, "nothing was applied: %s; run again", err->message)) &&
                   (check_layer(snapshot, &subject, record, err) ||
                    fail_context(err, "nothing of what the service sent was applied")) &&
                   subject_apply(&sandbox, &subject, err);
    sandbox_close(&sandbox);
    return applied;
}
