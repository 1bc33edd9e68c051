#include "inspect/affected/map.h"

#include "inspect/frameworks/framework.h"

#include <stdlib.h>
#include <string.h>

struct draft {
    struct number_list uses;
    struct strings keeps;
};

const char *thing_named(enum thing kind, const char *name)
{
    return text_format("%c %s", kind, name);
}

const char *any_file_in(const char *directory)
{
    return text_format("%s/*", directory);
}

const char *part_name(const char *path, const struct part *part)
{
    return text_format("%s\t%s", path, part->key);
}

const char *group_of(const char *id)
{
    const char *end = strstr(id, "::");
    return end ? text_copy(id, (size_t)(end - id)) : id;
}

struct number_list owner_uses(const struct test_map *map, const struct owner *owner)
{
    struct number_list uses = {0};
    char *end = NULL;
    for (const char *at = owner->uses;; at = end) {
        unsigned long number = strtoul(at, &end, 10);
        if (end == at)
            return uses;
        if (number < map->things.count)
            list_push(&uses, (int)number);
    }
}

bool map_parse(const char *text, struct test_map *map, struct error *err)
{
    return test_map_read(text, strlen(text), map, err);
}

static struct draft *draft_of(struct map_builder *builder, const char *owner)
{
    struct draft *draft = map_get(&builder->drafts, owner);
    if (!draft) {
        map_put(&builder->drafts, owner, draft = arena_new(struct draft, 1));
        strings_add(&builder->keys, owner);
    }
    return draft;
}

void builder_use(struct map_builder *builder, const char *owner, const char *thing)
{
    struct draft *draft = draft_of(builder, owner);
    if (!thing)
        return;
    int *number = map_get(&builder->numbers, thing);
    if (!number) {
        map_put(&builder->numbers, thing, number = arena_new(int, 1));
        *number = (int)builder->map.things.count;
        strings_add(&builder->map.things, thing);
    }
    list_push(&draft->uses, *number);
}

void builder_keep(struct map_builder *builder, const char *owner, const struct strings *names)
{
    strings_extend(&draft_of(builder, owner)->keeps, names);
}

void builder_add_file(struct map_builder *builder, const struct mapped_file *file)
{
    map_put(&builder->files, file->path, file);
    list_push(&builder->map.files, *file);
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

const char *builder_finish(struct map_builder *builder)
{
    strings_each(key, &builder->keys) {
        struct draft *draft = draft_of(builder, key);
        struct buffer uses = {0};
        if (draft->uses.count)
            qsort(draft->uses.items, draft->uses.count, sizeof(int), compare_numbers);
        list_each(number, &draft->uses)
            if (number == draft->uses.items || *number != number[-1])
                buffer_format(&uses, "%d ", *number);
        list_push(&builder->map.owners,
                  (struct owner){key, buffer_text(&uses), strings_distinct(draft->keeps)});
    }
    return json_print_exact(test_map_write(&builder->map));
}

const struct mapper *mapper_of(const struct suite_description *suite)
{
    const struct framework *framework = NULL;
    struct error unknown;
    return framework_of(suite, &framework, &unknown) ? framework->mapper : NULL;
}
