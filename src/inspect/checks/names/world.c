#include "inspect/checks/names/world.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/project/index.h"

#include <string.h>

#define MOST_STARS 32

const struct resolver *resolver_of(const struct language *language)
{
    return language ? language->names : NULL;
}

void worlds_start(const struct review *review, struct world *base, struct world *patched)
{
    *base = (struct world){.review = review};
    *patched = (struct world){.review = review, .base = base};
    for (size_t i = 0; i < 2 * review->count; i++) {
        struct world *world = i % 2 ? patched : base;
        const char *path = review->items[i / 2].file->path;
        if (!review_version(&review->items[i / 2], i % 2 ? AFTER : BEFORE)->exists)
            continue;
        struct strings directories = directories_above(path);
        strings_each(directory, &directories)
            if (!map_get(&world->changed, directory))
                map_put(&world->changed, directory, arena_new(struct strings, 1));
        strings_add(map_get(&world->changed, path_parent(path)), path_base(path));
    }
}

static const struct file_version *version_in(const struct world *world, const char *path)
{
    const struct changed_file *file = change_set_find(world->review->changes, path);
    return !file ? NULL : world->base ? &file->after : &file->before;
}

bool world_has_file(const struct world *world, const char *path)
{
    const struct file_version *version = version_in(world, path);
    return version ? version->exists : file_exists(path) && !is_directory(path);
}

bool world_has_directory(const struct world *world, const char *path)
{
    const struct file_version *version = version_in(world, path);
    return map_get(&world->changed, path) || is_directory(path) ||
           (version && version->exists && version->is_link);
}

const char *world_read(const struct world *world, const char *path)
{
    const struct file_version *version = version_in(world, path);
    if (!version)
        return project_read(path);
    return version->exists && !version->is_link && !version->too_large ? version->text : NULL;
}

const struct strings *world_files(struct world *world)
{
    SCOPED_LASTING;
    if (!world->base)
        return project_files();
    if (world->files.count == 0)
        world->files = patched_files(world->review->changes);
    return &world->files;
}

struct strings world_list(struct world *world, const char *directory)
{
    struct strings *names = map_get(&world->listings, directory), present = {0};
    if (names)
        return *names;
    SCOPED_LASTING;
    lasting_put(&world->listings, directory, names = arena_new(struct strings, 1));
    struct error ignored;
    (void)directory_names(AT_FDCWD, directory, &present, &ignored);
    strings_each(name, &present)
        if (!version_in(world, path_join(directory, name)))
            strings_add(names, name);
    if (map_get(&world->changed, directory))
        strings_extend(names, map_get(&world->changed, directory));
    return *names;
}

void world_learn(struct world *world, const char *path, const struct outline *outline)
{
    const struct resolver *resolver = outline ? outline->syntax->language->names : NULL;
    struct module_facts facts =
        resolver ? facts_of(outline, resolver->reader) : (struct module_facts){.is_open = true};
    lasting_put(&world->facts, path, lasting_copy(&facts, sizeof facts));
}

const struct module_facts *world_facts(struct world *world, const char *path)
{
    if (world->base && !version_in(world, path))
        world = world->base;
    if (!map_get(&world->facts, path)) {
        SCOPED_SCRATCH;
        world_learn(world, path,
                    version_in(world, path) ? NULL : outline_read(path, project_read(path)));
    }
    return map_get(&world->facts, path);
}

static bool add_exports(struct world *world, const char *file, struct strings *names,
                        struct strings *visited)
{
    if (strings_contain(visited, file))
        return true;
    strings_add(visited, file);
    const struct module_facts *facts = world_facts(world, file);
    const struct resolver *resolver = resolver_of(language_of(file, NULL, 0));
    if (facts->is_open || !resolver || visited->count > MOST_STARS)
        return false;
    strings_extend(names, &facts->exports);
    struct strings inherited =
        facts->inherited ? text_split(facts->inherited, ' ') : (struct strings){0};
    strings_extend(names, &inherited);
    strings_each(star, &facts->stars) {
        const char *source = resolver->follow_star(world, file, star, names);
        if (!source || !add_exports(world, source, names, visited))
            return false;
    }
    return true;
}

bool world_exports(struct world *world, const char *file, struct strings *names)
{
    return add_exports(world, file, names, &(struct strings){0});
}

bool world_ignores(const struct world *world, const char *path)
{
    struct strings directories = directories_above(path);
    strings_each(directory, &directories) {
        const char *text = world_read(world, path_join(directory, ".gitignore"));
        struct strings lines = text_split(text ? text : "", '\n');
        strings_each(line, &lines) {
            const char *pattern = text_trim(line);
            if (*pattern && !strchr("#!", *pattern) &&
                path_matches(pattern, path_below(path, directory)))
                return true;
        }
    }
    return false;
}

bool world_has_stem(struct world *world, const char *stem)
{
    size_t length = strlen(stem);
    strings_each(path, world_files(world)) {
        for (const char *at = find_word(path, path, stem); at; at = find_word(path, at + 1, stem))
            if ((at == path || at[-1] == '/') && strchr("./", at[length]))
                return true;
    }
    return false;
}
