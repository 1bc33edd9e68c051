/* Builds in the cache: a directory with the `layer` and its `build.json`. */
#include "common/files.h"
#include "common/path.h"
#include "front/builds/build.h"
#include "front/cache/cache.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY_VERSION 1
#define ENTRY_FILE "build.json"
#define LARGEST_ENTRY (256 * MIB)
#define LONGEST_KEY 256

static const char *path_of(const char *key)
{
    const char *directory = NULL;
    struct error ignored;
    return cache_directory(BUILDS_KIND, &directory, &ignored) ? path_join(directory, key) : NULL;
}

const struct build *build_find(const char *key, const char *origin)
{
    const char *path = path_of(key);
    int lock = path ? cache_hold(path) : -1;
    cJSON *entry = NULL;
    struct error damaged;
    if (lock < 0 || !is_directory(path_join(path, "layer")) ||
        !json_read_file(path_join(path, ENTRY_FILE), LARGEST_ENTRY, &entry, &damaged) ||
        json_int(entry, "version", 0) != ENTRY_VERSION) {
        close_fd(&lock);
        return NULL;
    }
    futimens(lock, NULL);
    struct build *build = arena_new(struct build, 1);
    *build = (struct build){.roots = json_strings(entry, "roots"),
                            .sources = json_get(entry, "sources"),
                            .generation = json_int(entry, "generation", 0),
                            .origin = origin};
    strings_add(&build->layers, path_join(path, "layer"));
    return build;
}

void build_alias(const char *name, const char *key)
{
    struct error ignored;
    if (path_of(name))
        file_replace(path_of(name), key, strlen(key), 0600, &ignored);
}

const struct build *build_find_alias(const char *name, const char *origin)
{
    struct buffer key;
    struct error absent;
    if (!path_of(name) || !file_read(path_of(name), LONGEST_KEY, &key, &absent))
        return NULL;
    utimensat(AT_FDCWD, path_of(name), NULL, 0);
    return key.length ? build_find(path_base(buffer_text(&key)), origin) : NULL;
}

static bool write_entry(const char *draft, const struct build *build, struct error *err)
{
    cJSON *entry = cJSON_CreateObject();
    json_set_number(entry, "version", ENTRY_VERSION);
    json_set_number(entry, "generation", build->generation);
    json_set_strings(entry, "roots", &build->roots);
    if (build->sources)
        cJSON_AddItemReferenceToObject(entry, "sources", build->sources);
    const char *text = json_print_exact(entry);
    return file_write(path_join(draft, ENTRY_FILE), text, strlen(text), 0600, err);
}

const struct build *build_store(const struct build_use *use, const char *draft, const char *changes,
                                const char *key, const char *origin)
{
    const char *layer = path_join(draft, "layer"), *path = path_join(path_parent(draft), key);
    struct build made;
    struct error err;
    if (!make_layer_directory(layer, &err) || !build_keep(use, changes, layer, true, &made, &err) ||
        !remove_tree(AT_FDCWD, changes, &err) || !write_entry(draft, &made, &err) ||
        !cache_record_size(draft, &err))
        return NULL;
    /* Another gate may have got there first; anything else in the way is damaged. */
    if (rename(draft, path) < 0 && !build_find(key, origin) && remove_tree(AT_FDCWD, path, &err))
        rename(draft, path);
    return build_find(key, origin);
}
