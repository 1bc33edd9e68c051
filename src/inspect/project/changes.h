/* The changed files of a request. The current directory is the base. */
#pragma once

#include "common/buffer.h"
#include "common/protocol/change.h"
#include "inspect/project/role.h"

struct file_version {
    bool exists;
    bool is_link, executable;
    bool too_large;   /* so `text` is empty */
    const char *text; /* never NULL; a symlink's is its target */
    size_t length;
};

struct changed_file {
    const char *path;
    enum file_role role;
    struct file_version before, after;
    bool in_product;      /* it is source, or source imports it whatever its role */
    bool base_imports_it; /* the product did before the patch, too */
    const char *importer; /* a file of the product that was seen to import it, or NULL */
};

struct change_set {
    struct changed_file *items;
    size_t count;
    const char *patch_layer;
    const cJSON *config;
};

bool change_set_load(const struct change_request *request, struct change_set *set,
                     struct error *err);
/* The last step of loading. */
void find_product(struct change_set *set);
const struct changed_file *change_set_find(const struct change_set *set, const char *path);
/* As project_read and project_files, for the patched tree. */
const char *patched_read(const struct change_set *set, const char *path);
struct strings patched_files(const struct change_set *set);
