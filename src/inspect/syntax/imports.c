/* The list of a file's imports, which each language's reader fills. */
#include "inspect/syntax/outline.h"

const char *import_target(struct outline *outline, const char *prefix, struct site *path)
{
    const struct strings *quoted =
        site_values(outline, site_kind(path) == FORM_STRING ? path : NULL);
    const char *name =
        name_normalise(outline, quoted->count ? quoted->items[0] : site_spelling(outline, path));
    return *prefix ? text_format("%s.%s", prefix, name) : name;
}

struct import *import_add(struct outline *outline, struct site *site, const char *module)
{
    struct import *import = arena_new(struct import, 1);
    *import = (struct import){.site = site, .module = module};
    list_push(&outline->imports, import);
    return import;
}

struct import *import_as(struct outline *outline, struct site *statement, struct site *alias,
                         const char *target)
{
    struct import *import = import_add(outline, statement, NULL);
    import->target = target;
    bind_imported(statement, alias ? site_spelling(outline, alias) : bare_name(target), import);
    return import;
}

void import_all(struct outline *outline, const char *target)
{
    strings_add_unique(&outline->star_imports, target);
}

void import_literal(struct outline *outline, struct site *path)
{
    path = site_unwrapped(path);
    if (site_kind(path) == FORM_STRING)
        import_add(outline, path, site_unquoted(outline, path));
}
