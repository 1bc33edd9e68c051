#include "inspect/affected/compare.h"

static struct map parts_by_key(const struct mapped_file *file)
{
    struct map parts = {0};
    for (size_t i = 0; file && i < file->parts.count; i++)
        map_put(&parts, file->parts.items[i].key, &file->parts.items[i]);
    return parts;
}

static void add_differing(struct part_changes *changes, const struct mapped_file *file,
                          const struct map *others)
{
    for (size_t i = 0; file && i < file->parts.count; i++) {
        const struct part *part = &file->parts.items[i], *other = map_get(others, part->key);
        if (!other || !text_equal(other->hash, part->hash))
            list_push(changes, (struct part_change){file, part, !other});
    }
}

/* The statements that both versions have, in this one's order. */
static struct strings common_order(const struct mapped_file *file, const struct map *others)
{
    struct strings keys = {0};
    list_each(part, &file->parts)
        if (part->kind != PART_BODY && part->kind != PART_TEXT && map_get(others, part->key))
            strings_add(&keys, part->key);
    return keys;
}

struct part_changes compare_parts(const struct mapped_file *before, const struct mapped_file *after)
{
    struct map old = parts_by_key(before), new = parts_by_key(after);
    struct part_changes changes = {0};
    add_differing(&changes, before, &new);
    add_differing(&changes, after, &old);
    if (!before || !after)
        return changes;
    struct strings was = common_order(before, &new), is = common_order(after, &old);
    for (size_t i = 0; i < was.count && i < is.count; i++)
        if (!text_equal(was.items[i], is.items[i]))
            list_push(&changes, (struct part_change){before, map_get(&old, was.items[i]), false});
    return changes;
}
