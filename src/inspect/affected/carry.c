/* The carry verb: the map of a new base, from that of an older one and a run of the tests that the
 * changes between the two affect. */
#include "inspect/affected/map.h"
#include "inspect/verbs.h"

#include <string.h>

static void copy_owner(struct map_builder *builder, const struct test_map *map,
                       const struct owner *owner)
{
    struct number_list uses = owner_uses(map, owner);
    builder_keep(builder, owner->key, &owner->keeps);
    list_each(number, &uses)
        builder_use(builder, owner->key, map->things.items[*number]);
}

/* A test that ran again has shown all that it uses. Shared work may have been done only in part. */
static bool still_counts(const char *key, const struct map *left_out)
{
    return !text_starts(key, "test ") || map_get(left_out, key + strlen("test "));
}

bool verb_carry(const struct carry_request *request, struct carry_reply *reply, struct error *err)
{
    const struct mapper *mapper = mapper_of(request->suite);
    struct test_map older, newer;
    if (!map_parse(request->map, &older, err) || !map_parse(request->newer, &newer, err))
        return false;
    struct map_builder builder = {0};
    struct map left_out = map_of(request->left_out->tests), changed = {0};
    list_each(change, &request->changes)
        map_put(&changed, change->path, change);
    list_each(owner, &newer.owners)
        copy_owner(&builder, &newer, owner);
    list_each(owner, &older.owners)
        if (still_counts(owner->key, &left_out))
            copy_owner(&builder, &older, owner);
    strings_each(id, &request->unmapped) {
        const char *owner = mapper && mapper->per_test ? text_format("test %s", id)
                                                       : text_format("group %s", group_of(id));
        builder_use(&builder, owner, thing_named(THING_UNKNOWN, ""));
    }
    list_each(file, &newer.files)
        builder_add_file(&builder, file);
    list_each(file, &older.files) {
        if (map_get(&builder.files, file->path))
            continue;
        if (!map_get(&changed, file->path) ||
            (mapper && mapper->split && mapper->split(file->path, file)))
            builder_add_file(&builder, file);
        else
            builder_use(&builder, "all", thing_named(THING_READ, file->path));
    }
    reply->map = builder_finish(&builder);
    return true;
}
