/* Finds a JavaScript or TypeScript project's own modules, and their exports. */
#include "common/path.h"
#include "common/words.h"
#include "inspect/languages/javascript/names.h"

#include <string.h>

/* The entries of its directory that could be meant by `stem`, whatever the bundler's settings. */
static void add_candidates(struct world *world, const char *stem, struct strings *files)
{
    const char *directory = path_parent(stem), *name = path_base(stem);
    struct strings entries = world_list(world, directory);
    strings_each(entry, &entries) {
        if (!text_starts(entry, name) || !strchr(".", entry[strlen(name)]))
            continue;
        const char *path = path_join(directory, entry), *rest = entry + strlen(name);
        if (!strstr(rest, ".test.") && !strstr(rest, ".spec.") && world_has_file(world, path))
            strings_add(files, path);
    }
}

static bool is_relative(const char *specifier)
{
    return text_starts(specifier, "./") || text_starts(specifier, "../") ||
           text_is(specifier, ".", "..");
}

/* `file` is set only where exactly one source file can be meant. */
static struct ruling find_module(struct world *world, const char *path, const char *specifier,
                                 const char **file)
{
    *file = NULL;
    if (!is_relative(specifier))
        return script_rule_on_package(world, path, specifier);
    const char *target = path_normalise(path_join(path_parent(path), specifier));
    if (strpbrk(specifier, "?#!$+%\\") || text_starts(target, "..") ||
        world_has_file(world, path_join(target, "package.json")))
        return (struct ruling){.standing = STANDS};
    const char *extension = path_extension(target), *stem = target;
    if (word_in(extension, SCRIPT_EXTENSIONS))
        stem = without_extension(target);
    struct strings files = {0};
    add_candidates(world, stem, &files);
    add_candidates(world, path_join(target, "index"), &files);
    if (files.count == 1 && word_in(path_extension(files.items[0]), SCRIPT_EXTENSIONS) &&
        !strstr(files.items[0], ".d."))
        *file = files.items[0];
    if (files.count > 0 || world_ignores(world, target) || strstr(specifier, "generated") ||
        world_ignores(world, text_format("%s.js", stem)) ||
        world_ignores(world, text_format("%s.ts", stem)))
        return (struct ruling){.standing = STANDS};
    struct strings components = text_split(specifier, '/');
    strings_each(component, &components) {
        if (word_in(component, "dist build out node_modules"))
            return (struct ruling){.standing = STANDS};
    }
    struct ruling ruling = {LACKS_FILE, .name = specifier};
    struct strings siblings = world_list(world, path_parent(target));
    strings_each(sibling, &siblings) {
        strings_add(&ruling.alternatives, *extension ? sibling : stem_of(sibling));
    }
    return ruling;
}

static const char *follow_star(struct world *world, const char *file, const char *star,
                               struct strings *names)
{
    (void)names;
    const char *source = NULL;
    if (is_relative(star))
        find_module(world, file, star, &source);
    return source;
}

static struct ruling rule(struct world *world, const char *path, const struct claim *claim)
{
    const char *file, *source = world_read(world, path);
    /* A mock's factory can make up modules and members. */
    if (source && (strstr(source, text_format("ock('%s'", claim->module)) ||
                   strstr(source, text_format("ock(\"%s\"", claim->module))))
        return (struct ruling){.standing = STANDS};
    struct ruling ruling = find_module(world, path, claim->module, &file);
    if (!file || claim->members.count == 0)
        return ruling;
    const char *member = claim->members.items[0];
    struct strings names = {0};
    if (!world_exports(world, file, &names) || strings_contain(&names, member) ||
        text_starts(member, "__"))
        return ruling;
    return (struct ruling){LACKS_MEMBER, member, file, names};
}

static bool mentions_near(const char *text, const char *name, const char *const *signs)
{
    for (const char *at = find_word(text, text, name); at; at = find_word(text, at + 1, name)) {
        const char *start = at;
        while (start > text && start[-1] != '\n' && at - start < 200)
            start--;
        const char *before = text_copy(start, (size_t)(at - start));
        for (const char *const *sign = signs; *sign; sign++)
            if (strstr(before, *sign))
                return true;
    }
    return false;
}

static bool may_provide_global(struct world *world, const char *path, const char *text,
                               const char *name)
{
    static const char *const signs[] = {"global", "Global", "window", "self.", "declare ", NULL};
    const char *base = path_base(path), *extension = path_extension(path);
    if (strstr(base, "eslintrc") || strstr(base, "config") || strstr(base, ".d.") ||
        word_in(extension, ".html .htm .jshintrc") || word_in(base, "package.json .jshintrc"))
        return true;
    if (!word_in(extension, SCRIPT_EXTENSIONS))
        return false;
    if (mentions_near(text, name, signs) || strstr(text, "declare global") ||
        strstr(text, "assign(global") || strstr(text, "assign(window"))
        return true;
    const struct module_facts *facts = world_facts(world->base, path);
    for (size_t i = 0; i < facts->claims.count; i++)
        if (text_equal(facts->claims.items[i].name, name))
            return true;
    return facts->is_script;
}

static bool may_provide(struct world *world, const char *path, const char *text,
                        const struct ruling *ruling)
{
    if (ruling->standing == LACKS_NAME)
        return may_provide_global(world, path, text, ruling->name);
    if (ruling->standing == LACKS_MEMBER)
        return word_in(path_extension(path), SCRIPT_EXTENSIONS) &&
               (strstr(text, "declare module") ||
                (world_facts(world, ruling->where)->inherited &&
                 strstr(text, text_format(".%s = ", ruling->name)) &&
                 !strstr(text, text_format("exports.%s = ", ruling->name))));
    /* A workspace package, an alias, or a module that is only declared. */
    const char *base = path_base(path);
    return text_equal(base, "package.json") || strstr(base, "config") || strstr(base, "babelrc") ||
           strstr(base, ".d.") || text_starts(base, "deno.") || strstr(base, "map.json") ||
           text_ends(base, ".html");
}

static bool may_inject(struct world *world, const char *path, const char *name)
{
    static const char *const frameworks[] = {"nuxt",    "auto-import", "meteor",
                                             "nitro",   "\"zx\"",      "wdio",
                                             "cypress", "detox",       "workers-types"};
    struct strings directories = directories_above(path);
    strings_each(directory, &directories) {
        const char *manifest = world_read(world, path_join(directory, "package.json"));
        for (size_t i = 0; manifest && i < COUNT_OF(frameworks); i++)
            if (strstr(manifest, frameworks[i]))
                return true;
        const char *types = path_join(directory, "node_modules/@types");
        struct strings packages = world_list(world, types);
        strings_each(package, &packages) {
            const char *text = world_read(world, text_format("%s/%s/index.d.ts", types, package));
            if (text &&
                mentions_near(text, name, (const char *const[]){"declare ", "as namespace", NULL}))
                return true;
        }
    }
    return false;
}

const struct resolver script_resolver = {
    &script_name_reader, NAMES("'..'", "\"..\"", "/'", "index"), follow_star, rule, may_provide,
    may_inject};
