#include "front/service/oversize.h"

#include "common/path.h"
#include "common/protocol/git.h"
#include "front/sandbox/inspect.h"

#include <stdlib.h>

bool large_files_fit(const struct parcels *parcels)
{
    struct parcels account = *parcels;
    struct error too_large;
    list_each(parcel, parcels)
        if (parcel_is_large(*parcel) &&
            !parcels_spend(&account, (*parcel)->header.size, &too_large))
            return false;
    return true;
}

static int smallest_first(const void *a, const void *b)
{
    uint64_t left = (*(struct parcel *const *)a)->header.size;
    uint64_t right = (*(struct parcel *const *)b)->header.size;
    return (left > right) - (left < right);
}

bool choose_left_out(struct sandbox *sandbox, const char *tree, struct parcels *parcels,
                     struct strings *left_out, struct error *err)
{
    struct ignored_request request = {0};
    struct ignored_reply reply;
    list_each(parcel, parcels) {
        const char *path = path_below((*parcel)->path, tree);
        if (parcel_is_large(*parcel) && path && !path_names_git(path))
            strings_add(&request.paths, path);
    }
    if (!ask_inspector(sandbox, &(struct job){0}, ignored, &request, &reply, err))
        return false;
    struct map ignored = map_of(reply.ignored);
    struct parcels optional = {0};
    list_each(parcel, parcels) {
        if (!parcel_is_large(*parcel))
            continue;
        if (map_get(&ignored, path_below((*parcel)->path, tree) ?: ""))
            list_push(&optional, *parcel);
        else if (!parcels_spend(parcels, (*parcel)->header.size, err))
            return false;
    }
    if (optional.count > 1)
        qsort((void *)optional.items, optional.count, sizeof(struct parcel *), smallest_first);
    struct error too_large;
    list_each(parcel, &optional)
        if (!parcels_spend(parcels, (*parcel)->header.size, &too_large))
            strings_add(left_out, path_below((*parcel)->path, tree));
    return true;
}
