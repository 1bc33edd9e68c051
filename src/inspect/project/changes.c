#include "inspect/project/changes.h"

#include "common/files.h"
#include "common/path.h"
#include "inspect/project/index.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool load_version(const char *root, const char *path, struct file_version *version,
                         struct error *err)
{
    const char *whole = path_join(root, path);
    struct stat status;
    if (lstat(whole, &status) < 0)
        return fail_errno(err, "cannot read %s", path);
    version->exists = true;
    version->is_link = S_ISLNK(status.st_mode);
    if (version->is_link) {
        version->text = link_target(AT_FDCWD, whole);
        version->length = version->text ? strlen(version->text) : 0;
        return version->text || fail_errno(err, "cannot read %s", path);
    }
    version->executable = status.st_mode & S_IXUSR;
    struct buffer content;
    if (!file_read_beneath(root, path, LARGEST_SOURCE, &content, err)) {
        version->too_large = err->number == EFBIG;
        return version->too_large;
    }
    version->text = content.data;
    version->length = content.length;
    return true;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct changed_file *)a)->path, ((const struct changed_file *)b)->path);
}

bool change_set_load(const struct change_request *request, struct change_set *set,
                     struct error *err)
{
    *set = (struct change_set){.patch_layer = request->patch_layer, .config = request->config};
    list_each(change, &request->changes) {
        const char *path = change->path, *status = change->status;
        struct changed_file file = {.path = path, .role = role_of(path, set->config)};
        file.before.text = file.after.text = "";
        if (!text_equal(status, "added") && !load_version(".", path, &file.before, err))
            return false;
        if (!text_equal(status, "deleted") &&
            !load_version(set->patch_layer, path, &file.after, err))
            return false;
        list_push(set, file);
    }
    if (set->count)
        qsort(set->items, set->count, sizeof *set->items, compare_paths);
    find_product(set);
    return true;
}

const struct changed_file *change_set_find(const struct change_set *set, const char *path)
{
    struct changed_file key = {.path = path};
    return set->count ? bsearch(&key, set->items, set->count, sizeof key, compare_paths) : NULL;
}

const char *patched_read(const struct change_set *set, const char *path)
{
    for (int links = 0; links < 8; links++) {
        const struct changed_file *file = change_set_find(set, path);
        if (!file)
            return project_read(path);
        if (!file->after.is_link)
            return file->after.exists && !file->after.too_large ? file->after.text : NULL;
        path = path_normalise(path_join(path_parent(path), file->after.text));
    }
    return NULL;
}

struct strings patched_files(const struct change_set *set)
{
    struct strings files = {0};
    strings_each(path, project_files())
        if (!change_set_find(set, path))
            strings_add(&files, path);
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].after.exists)
            strings_add(&files, set->items[i].path);
    return files;
}
