#include "inspect/checks/names/world.h"

#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/project/index.h"

#include <string.h>

const struct resolver *resolver_of(const struct language *language)
{
    const struct resolver *const resolvers[] = {&python_resolver, &script_resolver};
    for (size_t i = 0; language && i < COUNT_OF(resolvers); i++)
        if (word_in(language->name, resolvers[i]->languages))
            return resolvers[i];
    return NULL;
}

void worlds_start(const struct review *review, struct world *base, struct world *patched)
{
    *base = (struct world){.review = review};
    *patched = (struct world){.review = review, .base = base};
    for (size_t i = 0; i < review->count; i++) {
        const struct changed_file *file = review->items[i].file;
        map_put(&base->changed, file->path, &review->items[i]);
        struct strings directories = directories_above(file->path);
        strings_each(directory, &directories) {
            if (file->after.exists)
                map_put(&patched->new_directories, directory, "");
        }
    }
    patched->changed = base->changed;
}

static const struct file_version *version_in(const struct world *world, const char *path)
{
    const struct reviewed_file *item = map_get(&world->changed, path);
    return !item ? NULL : world->base ? &item->file->after : &item->file->before;
}

bool world_has_file(const struct world *world, const char *path)
{
    const struct file_version *version = version_in(world, path);
    return version ? version->exists : file_exists(path) && !is_directory(path);
}

bool world_has_directory(const struct world *world, const char *path)
{
    const struct file_version *version = version_in(world, path);
    return map_get(&world->new_directories, path) || is_directory(path) ||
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
    if (!world->base)
        return project_files();
    if (world->files.count == 0)
        world->files = patched_files(world->review->changes);
    return &world->files;
}

struct strings world_list(const struct world *world, const char *directory)
{
    struct strings present = {0}, names = {0};
    struct error ignored;
    (void)directory_names(AT_FDCWD, directory, &present, &ignored);
    strings_each(name, &present) {
        if (!version_in(world, path_join(directory, name)))
            strings_add(&names, name);
    }
    for (size_t i = 0; i < world->review->count; i++) {
        const char *path = world->review->items[i].file->path;
        if (text_equal(path_parent(path), directory) && version_in(world, path)->exists)
            strings_add(&names, path_base(path));
    }
    return names;
}

const struct module_facts *world_facts(struct world *world, const char *path)
{
    const struct reviewed_file *item = map_get(&world->changed, path);
    if (!item && world->base)
        return world_facts(world->base, path);
    struct module_facts *facts = map_get(&world->facts, path);
    if (facts)
        return facts;
    facts = arena_new(struct module_facts, 1);
    facts->is_open = true;
    map_put(&world->facts, path, facts);

    struct syntax parsed;
    const struct syntax *syntax = !item ? NULL : world->base ? item->after : item->before;
    const char *text = item ? NULL : project_read(path);
    const struct language *language = text ? language_of(path, text, strlen(text)) : NULL;
    struct error ignored;
    if (text && resolver_of(language) &&
        syntax_parse(language, text, strlen(text), &parsed, &ignored))
        syntax = &parsed;
    if (syntax && resolver_of(syntax->language))
        *facts = resolver_of(syntax->language)->facts(syntax);
    return facts;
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
