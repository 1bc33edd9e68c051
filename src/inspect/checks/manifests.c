/* A manifest that no tool can read breaks the build or the install, whatever the tests say. */
#include "common/languages.h"
#include "inspect/checks/review.h"
#include "inspect/syntax/toml.h"

/* A package.json is left to the danger check, which has to read it. */
static bool is_malformed(const char *path, const struct file_version *version)
{
    return text_ends(path, ".toml") && !version->is_link && !toml_is_valid(version->text);
}

static bool check_manifests(struct review *review, struct error *err)
{
    (void)err;
    list_each(file, review->changes)
        if (is_manifest(file->path) && !role_is_testing(file->role) &&
            is_malformed(file->path, &file->after) && !is_malformed(file->path, &file->before))
            review_report(review, "unchecked", file->path, 0, "%s",
                          "this manifest is not valid TOML 1.0 with the patch");
    return true;
}

const struct source_check manifest_check = {.finish = check_manifests};
