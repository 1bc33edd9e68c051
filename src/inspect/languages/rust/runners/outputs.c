/* What a run of Cargo leaves for a later one, and the changes that Cargo cannot follow. */
#include "common/files.h"
#include "common/path.h"
#include "inspect/languages/rust/runners/cargo.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <string.h>

/* Cargo runs a changed script again, and leaves in place the files that it used to write.
 * cargo-test.sh sees to a change in the script's own sources. */
static void add_build_dependencies(struct strings *paths)
{
    struct strings manifests = project_files_named("Cargo.toml"), names = {0};
    struct buffer needed = {0};
    strings_each(path, &manifests) {
        const cJSON *manifest = toml_parse(project_read(path));
        buffer_add_text(&needed, toml_select(manifest, "?(target.*.)build[-_]dependencies"));
        strings_add(&names, cJSON_GetStringValue(toml_get(manifest, "package.name")) ?: "");
    }
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i] && strstr(buffer_text(&needed), names.items[i]))
            strings_add(paths, path_parent(manifests.items[i]));
}

void cargo_describe_outputs(struct plan *plan)
{
    /* Cargo trusts times and fingerprints, which a patch can supply. */
    const char *target = path_join(plan->directory, "target");
    if (file_exists(target))
        plan_delete(plan, target);
    struct build_outputs *outputs = &plan->outputs;
    *outputs = (struct build_outputs){.built = path_join(target, "testcell-built"), .costly = true};
    strings_add(&outputs->directories, target);
    strings_add(&outputs->sources, "*");
    strings_add_all(&outputs->tracked, "*.rs", "*.md");
    strings_add(&outputs->incidental, "*Cargo.lock");
    if (plan->request->warm)
        add_build_dependencies(&outputs->untracked);
}
