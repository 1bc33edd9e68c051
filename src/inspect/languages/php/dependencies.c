/* Composer. */
#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/dependencies/install.h"
#include "inspect/project/index.h"

#include <string.h>

/* An install sees no others, so the project's own scripts never run. */
#define SHOWN_MEMBERS                                                                              \
    "name version type require require-dev conflict replace provide minimum-stability "            \
    "prefer-stable repositories extra config autoload autoload-dev include-path target-dir"

/* Composer would look for the project's classes now, while the sources are absent. The script
 * looks for them in the tree that is tested. */
static void defer_class_map(cJSON *manifest, const char *vendor)
{
    bool has_map = false;
    json_each(section, manifest) {
        if (text_starts(section->string, "autoload") && json_get(section, "classmap")) {
            json_set(section, "classmap", NULL);
            has_map = true;
        }
    }
    cJSON *config = json_get(manifest, "config");
    if (cJSON_IsObject(config)) {
        json_set(config, "optimize-autoloader", NULL);
        json_set(config, "classmap-authoritative", NULL);
    }
    if (!has_map)
        return;
    cJSON *autoload = json_object_at(manifest, "autoload");
    struct strings own = json_strings(autoload, "files");
    struct strings files = strings_concat(strings_of(path_join(vendor, "class_map.php")), &own);
    json_set_strings(autoload, "files", &files);
}

static void add_local_packages(struct install *install, const char *directory,
                               const cJSON *repositories)
{
    json_each(repository, repositories) {
        const char *pattern = tree_path(directory, json_text(repository, "url", "/"));
        if (!pattern || !text_equal(json_text(repository, "type", ""), "path"))
            continue;
        struct strings manifests = tree_glob(path_join(pattern, "composer.json"));
        strings_each(path, &manifests)
            install_reads(install, path);
    }
}

/* A name with no vendor is PHP itself, or one of its extensions. */
static void list_packages(struct install *install, const cJSON *manifest, const cJSON *lock)
{
    json_each(list, cJSON_IsObject(lock) ? lock : NULL)
        json_each(package, text_starts(list->string, "packages") ? list : NULL)
            install_package(install, json_text(package, "name", ""),
                            json_text(package, "version", ""));
    json_each(list, lock ? NULL : manifest)
        json_each(package, text_starts(list->string, "require") ? list : NULL)
            if (package->string && strchr(package->string, '/'))
                install_package(install, package->string, cJSON_GetStringValue(package) ?: "");
}

static void plan_composer(struct install *install, const char *directory)
{
    const char *path = path_join(directory, "composer.json");
    const char *lock = path_join(directory, "composer.lock");
    cJSON *manifest = project_read_json(path), *shown = cJSON_CreateObject();
    json_each(member, cJSON_IsObject(manifest) ? manifest : NULL)
        if (word_in(member->string, SHOWN_MEMBERS))
            json_set(shown, member->string, json_copy(member));
    size_t before = install->packages.count;
    list_packages(install, shown, project_read_json(lock));
    const char *vendor = json_text(json_get(shown, "config"), "vendor-dir", "vendor");
    const char *kept = tree_path(directory, vendor);
    if (install->packages.count == before || !kept || !path_is_plain(vendor))
        return;
    defer_class_map(shown, vendor);
    install_add(install, path, json_print_exact(shown), INPUT_DECLARES);
    install_reads(install, lock);
    add_local_packages(install, directory, json_get(shown, "repositories"));
    strings_add_all(&install->tools, "php", "composer");
    strings_add(&install->keep, kept);
    install_step(install, directory, strings_of("install_composer", vendor),
                 file_exists(path_join(kept, "autoload.php")));
}

const struct ecosystem php_ecosystem = {
    "php", NULL, {{"composer.json", true, plan_composer}}, ".php"};
