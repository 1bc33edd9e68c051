/* Whether a bare specifier names a package that is installed, declared, or neither. */
#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/languages/javascript/names.h"

#include <string.h>

static const char *package_of(const char *specifier)
{
    size_t length = strcspn(specifier, "/");
    if (*specifier == '@' && specifier[length])
        length += 1 + strcspn(specifier + length + 1, "/");
    return text_copy(specifier, length);
}

/* Node also looks above the workspace, and Debian's looks in its own directories. */
static bool is_installed(const char *path, const char *package)
{
    const char *workspace = resolved_path(".");
    struct strings places = {0},
                   above = directories_above(path_join(workspace ? workspace : ".", path));
    strings_each(directory, &above) {
        strings_add(&places, path_join(directory, "node_modules"));
    }
    strings_add_all(&places, "/usr/share/nodejs", "/usr/lib/nodejs");
    strings_each(place, &places) {
        if (file_exists(path_join(place, package)) ||
            file_exists(text_format("%s/%s.js", place, package)))
            return true;
    }
    return false;
}

static cJSON *manifest_in(struct world *world, const char *directory)
{
    const char *text = world_read(world, path_join(directory, "package.json"));
    cJSON *manifest = NULL;
    struct error ignored;
    return text && json_parse(text, strlen(text), "package.json", &manifest, &ignored) ? manifest
                                                                                       : NULL;
}

static bool has_other_resolver(struct world *world, const char *directory)
{
    static const char *const signs[] = {"alias",     "\"paths\"",   "baseUrl",
                                        "NODE_PATH", "modulePaths", "moduleDirectories",
                                        "NameMapper"};
    struct strings names = world_list(world, directory);
    strings_each(name, &names) {
        if (text_starts(name, ".pnp.") || text_starts(name, "deno."))
            return true;
        bool configures = strstr(name, "config") || word_in(name, "package.json .babelrc");
        const char *text = configures ? world_read(world, path_join(directory, name)) : NULL;
        for (size_t i = 0; text && i < COUNT_OF(signs); i++)
            if (strstr(text, signs[i]))
                return true;
    }
    return false;
}

static struct ruling rule_on_built_in(const char *specifier)
{
    struct ruling ruling = {LACKS_FILE, specifier, .alternatives = node_modules_built_in()};
    const char *name = package_of(specifier + strlen("node:"));
    /* A later Node may have more, so only a near miss is certain. */
    return !is_node_module(name) && strings_nearest(&ruling.alternatives, name) && strlen(name) > 4
               ? ruling
               : (struct ruling){.standing = STANDS};
}

struct ruling script_rule_on_package(struct world *world, const char *path, const char *specifier)
{
    if (text_starts(specifier, "node:"))
        return rule_on_built_in(specifier);
    const char *package = package_of(specifier);
    if (strchr("/#~$._", *specifier) || text_starts(specifier, "@/") ||
        strpbrk(specifier, ":!?\\") || is_node_module(package) ||
        word_in(package, "vscode electron atom bun k6 meteor aws-sdk") ||
        is_installed(path, package) || is_installed(path, text_format("@types/%s", package)))
        return (struct ruling){.standing = STANDS};

    struct ruling ruling = {LACKS_PACKAGE, package, .alternatives = node_modules_built_in()};
    bool is_doubtful = false, is_declared = false;
    struct strings directories = directories_above(path);
    strings_each(directory, &directories) {
        const cJSON *manifest = manifest_in(world, directory);
        if (text_equal(json_text(manifest, "name", NULL), package) ||
            world_has_file(world, path_join(directory, ".pnp.cjs")))
            return (struct ruling){.standing = STANDS};
        const cJSON *lists[] = {json_get(manifest, "dependencies"),
                                json_get(manifest, "devDependencies")};
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            json_each(dependency, lists[i]) {
                if (!dependency->string)
                    continue;
                is_declared |= text_equal(dependency->string, package);
                /* It would bring packages of its own. */
                is_doubtful = is_doubtful || !is_installed(path, dependency->string);
                strings_add(&ruling.alternatives, dependency->string);
            }
        is_doubtful = is_doubtful || has_other_resolver(world, directory);
    }
    if (is_declared)
        return (struct ruling){NOT_INSTALLED, .name = package};
    if (is_doubtful || world_has_stem(world, package))
        return (struct ruling){.standing = STANDS};
    return ruling;
}
