/* Finds a Python project's own modules, and their members. */
#include "common/path.h"
#include "common/words.h"
#include "inspect/languages/python/names.h"

#include <string.h>

/* A module of the project. */
struct module {
    const char *file;      /* NULL for a namespace package, or one that is not Python source */
    const char *directory; /* NULL unless it is a package */
    bool exists;
};

static struct module module_at(struct world *world, const char *stem)
{
    const char *init = path_join(stem, "__init__.py"), *plain = text_format("%s.py", stem);
    if (world_has_file(world, init))
        return (struct module){init, stem, true};
    if (world_has_file(world, plain))
        return (struct module){plain, NULL, true};
    if (world_has_directory(world, stem))
        return (struct module){NULL, stem, true};
    return (struct module){0};
}

/* An extension module, a stub, a template, or the work of a build or an import hook. */
static bool may_be_built(struct world *world, const char *directory, const char *name)
{
    static const char *const recipes[] = {"pyproject.toml", "setup.py",    "setup.cfg", "Makefile",
                                          "CMakeLists.txt", "meson.build", "Cargo.toml"};
    if (word_in(name, "version _version __version__") || strstr(name, "_pb2") ||
        world_ignores(world, path_join(directory, text_format("%s.py", name))))
        return true;
    struct strings siblings = world_list(world, directory);
    strings_each(sibling, &siblings) {
        const char *text =
            text_ends(sibling, ".py") ? world_read(world, path_join(directory, sibling)) : NULL;
        if (text_equal(stem_of(sibling), name) || (text && strstr(text, "sys.meta_path")))
            return true;
    }
    /* What the patch has just deleted was source, whoever still mentions it. */
    if (world->base && module_at(world->base, path_join(directory, name)).file)
        return false;
    struct strings directories = directories_above(path_join(directory, name));
    strings_each(above, &directories) {
        for (size_t i = 0; i < COUNT_OF(recipes); i++) {
            const char *text = world_read(world, path_join(above, recipes[i]));
            if (text && find_word(text, text, name))
                return true;
        }
    }
    return false;
}

static struct strings submodules_of(struct world *world, const char *directory)
{
    struct strings entries = world_list(world, directory), names = {0};
    strings_each(entry, &entries) {
        if (!text_starts(entry, "__") && text_is(path_extension(entry), ".py", ""))
            strings_add(&names, stem_of(entry));
    }
    return names;
}

/* The project's top-level module of this name, if just one could be meant. */
static struct module top_level_module(struct world *world, const char *path, const char *name)
{
    struct module found = {0};
    struct strings directories = directories_above(path), roots = {0};
    strings_each(directory, &directories) {
        if (text_equal(directory, ".") ||
            !world_has_file(world, path_join(directory, "__init__.py")))
            strings_add_unique(&roots, directory);
        strings_add_unique(&roots, path_join(directory, "src"));
    }
    strings_each(root, &roots) {
        struct module module = module_at(world, path_join(root, name));
        if (!module.file || (!module.directory && text_equal(module.file, path)))
            continue;
        /* Whether a script's directory or an installed package wins depends on how it is run. */
        bool is_surely_first = text_is(path_base(root), ".", "src") ||
                               (module.directory && path_within(path, module.directory));
        if (found.exists || (!is_surely_first &&
                             python_rule_on_package(world, path, name).standing != LACKS_PACKAGE &&
                             !text_starts(path_base(root), "test")))
            return (struct module){.exists = true};
        found = module;
    }
    return found;
}

static struct ruling find_module(struct world *world, const char *path, const char *dotted,
                                 struct module *module)
{
    size_t dots = strspn(dotted, ".");
    struct strings parts = dotted[dots] ? text_split(dotted + dots, '.') : (struct strings){0};
    *module = (struct module){0};
    if (dots > 0) {
        struct strings directories = directories_above(path);
        if (dots > directories.count)
            return (struct ruling){.standing = STANDS};
        const char *directory = directories.items[dots - 1];
        const char *init = path_join(directory, "__init__.py");
        *module = (struct module){world_has_file(world, init) ? init : NULL, directory, true};
    } else if (parts.count == 0 || is_python_standard_module(parts.items[0])) {
        return (struct ruling){.standing = STANDS};
    } else if (*module = top_level_module(world, path, parts.items[0]), !module->exists) {
        struct ruling ruling = python_rule_on_package(world, path, parts.items[0]);
        if (ruling.standing != STANDS && world_has_stem(world, parts.items[0]))
            return (struct ruling){.standing = STANDS};
        if (ruling.standing == LACKS_PACKAGE && world->base &&
            top_level_module(world->base, path, parts.items[0]).file)
            ruling.standing = LACKS_FILE;
        return ruling;
    }
    for (size_t i = dots == 0; i < parts.count; i++) {
        struct module parent = *module;
        *module = parent.directory ? module_at(world, path_join(parent.directory, parts.items[i]))
                                   : (struct module){0};
        if (module->exists)
            continue;
        if (!parent.directory || (!parent.file && i >= (size_t)(dots > 0)) ||
            (parent.file && world_facts(world, parent.file)->is_open) ||
            may_be_built(world, parent.directory, parts.items[i]))
            break;
        return (struct ruling){LACKS_FILE, dotted,
                               .alternatives = submodules_of(world, parent.directory)};
    }
    return (struct ruling){.standing = STANDS};
}

static const char *follow_star(struct world *world, const char *file, const char *star,
                               struct strings *names)
{
    struct module source;
    find_module(world, file, star, &source);
    struct strings submodules =
        source.directory ? submodules_of(world, source.directory) : (struct strings){0};
    strings_extend(names, &submodules);
    return source.file;
}

static struct ruling rule(struct world *world, const char *path, const struct claim *claim)
{
    struct module module;
    struct ruling ruling = find_module(world, path, claim->module, &module);
    for (size_t i = 0; i < claim->members.count && module.file; i++) {
        const char *member = claim->members.items[i];
        struct strings names = {0};
        if (!world_exports(world, module.file, &names) || text_starts(member, "__"))
            break;
        struct module inner = module.directory
                                  ? module_at(world, path_join(module.directory, member))
                                  : (struct module){0};
        /* A package's `from . import name` cannot be its own evidence. */
        bool is_own = text_equal(module.file, path) && !claim->is_lazy && module.directory;
        if (strings_contain(&names, member) && !is_own)
            break;
        if (inner.exists) {
            module = inner;
            continue;
        }
        if (module.directory && may_be_built(world, module.directory, member))
            break;
        if (module.directory) {
            struct strings submodules = submodules_of(world, module.directory);
            strings_extend(&names, &submodules);
        }
        return (struct ruling){LACKS_MEMBER, member, module.file, names};
    }
    return ruling;
}

static bool may_provide(struct world *world, const char *path, const char *text,
                        const struct ruling *ruling)
{
    (void)world;
    const char *name = ruling->name;
    if (!text_is(path_extension(path), ".py", ".pyi", ".pyx"))
        return false;
    bool is_quoted =
        strstr(text, text_format("\"%s\"", name)) || strstr(text, text_format("'%s'", name));
    bool is_assigned = strstr(text, text_format(".%s = ", name));
    if (ruling->standing == LACKS_NAME)
        return (is_quoted || is_assigned) && (strstr(text, "builtin") || strstr(text, "exec("));
    if (ruling->standing != LACKS_MEMBER)
        return is_quoted;
    const char *module = stem_of(
        text_ends(ruling->where, "__init__.py") ? path_parent(ruling->where) : ruling->where);
    return (text_ends(path, ".pyi") && text_starts(path, ruling->where)) ||
           strstr(text, text_format("%s.%s = ", module, name)) ||
           (is_quoted && find_word(text, text, module) &&
            (strstr(text, "setattr") || strstr(text, "hasattr") || strstr(text, "create=True")));
}

/* Some tools supply names to the files that they run, and a package gets those of its modules. */
static bool may_inject(struct world *world, const char *path, const char *name)
{
    if (text_equal(path_base(path), "__init__.py") &&
        module_at(world, path_join(path_parent(path), name)).exists)
        return true;
    return word_in(path_base(path), "SConstruct SConscript wscript conf.py __manifest__.py") ||
           text_ends(path, ".pyi");
}

const struct resolver python_resolver = {&python_name_reader, NAMES("from ."), follow_star, rule,
                                         may_provide,         may_inject};
