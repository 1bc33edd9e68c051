/* The names that each language's import statements bind. */
#include "inspect/checks/danger/outline.h"

#include <string.h>

static const char *dotted(struct outline *outline, struct site *path)
{
    const struct strings *quoted =
        site_values(outline, site_kind(path) == FORM_STRING ? path : NULL);
    return name_normalise(outline, quoted->count ? quoted->items[0] : site_spelling(outline, path));
}

static const char *below(const char *prefix, const char *name)
{
    return *prefix ? text_format("%s.%s", prefix, name) : name;
}

/* Under the alias if there is one, and otherwise under the last part of its name. */
static void bind_as(struct outline *outline, struct site *at, struct site *alias,
                    const char *target)
{
    const char *dot = strrchr(target, '.'), *last = dot ? dot + 1 : target;
    strings_add(&outline->imports, target);
    bind_imported(at, alias ? site_spelling(outline, alias) : last, target);
}

/* Compatibility modules pass these on, and nothing else has their names. */
static const char *home_of(const char *name, const char *module)
{
    if (*module && text_equal(name, "import_module"))
        return "importlib";
    return *module && text_is(name, "Popen", "check_call", "check_output") ? "subprocess" : module;
}

void bind_python_import(struct outline *outline, struct site *statement)
{
    struct site *from = site_part(statement, "module_name");
    /* A relative import is the project's own, whatever it is called. */
    const char *module = site_is(from, "relative_import") ? UNKNOWN : dotted(outline, from);
    site_each(item, statement) {
        struct site *alias = site_part(item, "alias");
        const char *name = dotted(outline, site_part(item, "0"));
        if (site_is(item, "wildcard_import"))
            strings_add_unique(&outline->star_imports, module);
        else if (item != from)
            bind_as(outline, statement, alias, below(home_of(name, module), name));
    }
}

void bind_javascript_import(struct outline *outline, struct site *statement)
{
    struct site *clause = site_part(statement, "0");
    struct site *source =
        site_part(site_is(clause, "import_require_clause") ? clause : statement, "source");
    if (!source)
        return;
    const char *module =
        strchr(site_text(outline, source), '.') ? UNKNOWN : dotted(outline, source);
    for (struct site *item = clause; item < clause->end; item++) {
        if (site_is(item, "import_specifier")) {
            const char *name = dotted(outline, site_part(item, "name"));
            bind_as(outline, statement, site_part(item, "$"),
                    text_equal(name, "default") ? module : below(module, name));
        } else if (site_kind(item) == FORM_NAME && !site_is(item->parent, "import_specifier")) {
            bind_as(outline, statement, item, module);
        }
    }
}

void bind_go_import(struct outline *outline, struct site *statement)
{
    struct site *alias = site_part(statement, "name");
    const char *package = dotted(outline, site_part(statement, "path"));
    if (site_is(alias, "dot"))
        strings_add_unique(&outline->star_imports, package);
    else
        bind_as(outline, statement, alias, package);
}

static void bind_rust_tree(struct outline *outline, struct site *tree, const char *prefix)
{
    if (!tree)
        return;
    struct site *path = site_is(tree, "use_as_clause") ? site_part(tree, "path") : tree;
    if (site_is(tree, "use_list")) {
        site_each(item, tree)
            bind_rust_tree(outline, item, prefix);
    } else if (site_is(tree, "scoped_use_list")) {
        bind_rust_tree(outline, site_part(tree, "list"),
                       below(prefix, dotted(outline, site_part(tree, "path"))));
    } else if (site_is(tree, "use_wildcard")) {
        strings_add_unique(&outline->star_imports,
                           below(prefix, dotted(outline, site_part(tree, "0"))));
    } else {
        bind_as(outline, tree, site_part(tree, "alias"),
                site_is(path, "self") ? prefix : below(prefix, dotted(outline, path)));
    }
}

void bind_rust_import(struct outline *outline, struct site *statement)
{
    bind_rust_tree(outline, site_part(statement, "argument"), "");
}

void bind_java_import(struct outline *outline, struct site *statement)
{
    const char *path = dotted(outline, site_part(statement, "0"));
    if (site_is(site_part(statement, "$"), "asterisk"))
        strings_add_unique(&outline->star_imports, path);
    else
        bind_as(outline, statement, NULL, path);
}

void bind_php_import(struct outline *outline, struct site *statement)
{
    bind_as(outline, statement, site_part(statement, "alias"),
            dotted(outline, site_part(statement, "0")));
}

void bind_csharp_import(struct outline *outline, struct site *statement)
{
    const char *path = dotted(outline, site_part(statement, "$"));
    if (site_part(statement, "name"))
        bind_as(outline, statement, site_part(statement, "name"), path);
    else
        strings_add_unique(&outline->star_imports, path);
}
