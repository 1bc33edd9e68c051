#include "inspect/project/layout.h"

#include "common/path.h"

#include <fnmatch.h>
#include <string.h>

const struct layout *layout_of(const char *path)
{
    static const struct layout none;
    const struct language *language = language_of(path, NULL, 0);
    return language && language->layout ? language->layout : &none;
}

bool name_matches(const char *name, const char *globs)
{
    char glob[64];
    for (size_t length; globs && *globs; globs += length + (globs[length] == ' ')) {
        length = strcspn(globs, " ");
        *(char *)mempcpy(glob, globs, length < sizeof glob ? length : 0) = '\0';
        if (fnmatch(glob, name, 0) == 0)
            return true;
    }
    return false;
}

void add_relative_path(const char *importer, const struct import *import, struct strings *paths)
{
    strings_add(paths, path_normalise(path_join(path_parent(importer), import->module)));
}

struct strings imported_paths(const char *path, const char *text)
{
    struct strings paths = {0};
    const struct outline *outline = layout_of(path)->add_paths ? outline_read(path, text) : NULL;
    for (size_t i = 0; outline && i < outline->imports.count; i++) {
        const struct import *import = outline->imports.items[i];
        if (import->module && !site_is_test_code(outline, import->site))
            layout_of(path)->add_paths(path, import, &paths);
    }
    return paths;
}

const char *stem_of(const char *path)
{
    const char *name = path_base(path);
    return text_copy(name, strcspn(name, "."));
}

const char *module_name(const char *path)
{
    const char *stem = stem_of(path);
    return text_equal(stem, layout_of(path)->index) ? path_base(path_parent(path)) : stem;
}

const char *without_extension(const char *path)
{
    return text_copy(path, (size_t)(path_extension(path) - path));
}

struct strings directories_above(const char *path)
{
    struct strings directories = {0};
    do
        strings_add(&directories, path = path_parent(path));
    while (!text_is(path, ".", "/"));
    return directories;
}
