#include "front/service/snapshot.h"

#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"
#include "front/journal/journal.h"
#include "front/subject/generated.h"

#include <string.h>
#include <sys/stat.h>

#define LARGEST_RELOCATED (256 * KIB)

static struct parcel *parcel_at(const struct snapshot *snapshot, const char *path)
{
    return map_get(&snapshot->parcels.by_path, path_join(snapshot->tree, path));
}

void snapshot_withhold(struct snapshot *snapshot, const char *absolute_path)
{
    const char *path = absolute_path ? path_below(absolute_path, snapshot->workspace) : NULL;
    struct parcel *parcel = path ? parcel_at(snapshot, path) : NULL;
    if (parcel && parcel->header.kind == PARCEL_FILE && !parcel->content)
        parcel->header.kind = PARCEL_WITHHELD;
}

bool snapshot_list(struct snapshot *snapshot, struct error *err)
{
    const struct tree_listing *listing = &snapshot->listing;
    if (!journal_settle(snapshot->workspace, err) ||
        !listing_read(snapshot->workspace, false, &snapshot->listing, err))
        return false;
    parcels_add_directory(&snapshot->parcels, snapshot->tree);
    for (size_t i = 0; i < listing->count; i++) {
        const struct tree_entry *entry = listing->items[i];
        if (!text_equal(path_base(entry->path), ".git"))
            parcels_add(&snapshot->parcels, path_join(snapshot->tree, entry->path), entry);
    }
    for (size_t i = 0; i < listing->count; i++) {
        const struct tree_entry *entry = listing->items[i];
        /* Resolved, because the secret is in the target where the name is on a symlink. */
        if (credential_file(entry->path))
            snapshot_withhold(snapshot, resolved_path(path_join(entry->root, entry->path)));
        if (text_equal(path_base(entry->path), ".git") &&
            !snapshot_add_history(snapshot, entry, err))
            return false;
    }
    return true;
}

/* Scripts' first lines and editable installs. */
static bool may_name_workspace(const struct parcel *parcel)
{
    return parcel->header.kind == PARCEL_FILE &&
           text_is(path_base(path_parent(parcel->path)), "bin", ".bin", "site-packages");
}

void snapshot_relocate(struct snapshot *snapshot, const char *copy)
{
    for (size_t i = 0; i < snapshot->listing.count; i++) {
        const char *path = snapshot->listing.items[i]->path;
        struct parcel *parcel = parcel_at(snapshot, path);
        const char *target = parcel && parcel->target[0] == '/'
                                 ? path_below(parcel->target, snapshot->workspace)
                                 : NULL;
        if (!parcel || (!target && !may_name_workspace(parcel)) ||
            !installed_root(&snapshot->listing, path))
            continue;
        struct buffer text;
        struct error too_large;
        if (target) {
            parcel->target = path_join(copy, target);
        } else if (file_read_beneath(snapshot->workspace, path, LARGEST_RELOCATED, &text,
                                     &too_large) &&
                   strlen(buffer_text(&text)) == text.length &&
                   strstr(text.data, snapshot->workspace)) {
            const char *moved = text_substitute(text.data, snapshot->workspace, copy);
            parcels_set_content(&snapshot->parcels, parcel->path, moved, strlen(moved));
        }
    }
}
