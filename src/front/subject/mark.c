#include "front/subject/mark.h"

#include "common/files.h"
#include "common/path.h"
#include "common/units.h"
#include "front/layers/layer.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK_VERSION 1
#define MARK_FILE "mark.json"
#define LARGEST_MARK_FILE (64 * MIB)
#define LARGEST_CONTENT GIB

static const char *content_name(const struct mark *mark, const struct marked_file *file)
{
    return text_format("%td", file - mark->files.items);
}

/* A directory that went with its last file must go too. */
static struct marked_file describe(const struct tree_listing *workspace, const char *path)
{
    const struct tree_entry *entry = listing_find(workspace, path);
    if (entry_is_leaf(entry))
        return (struct marked_file){path, S_ISLNK(entry->mode)    ? MARKED_LINK
                                          : entry->mode & S_IXUSR ? MARKED_PROGRAM
                                                                  : MARKED_FILE};
    while (strchr(path, '/') && !entry_is_directory(listing_find(workspace, path_parent(path))))
        path = path_parent(path);
    return (struct marked_file){path, MARKED_DELETED};
}

static bool save_content(const char *directory, const char *name, const struct tree_entry *entry,
                         struct error *err)
{
    SCOPED_FD from = open_root(entry->root);
    SCOPED_FD to = open_root(directory);
    if (from < 0 || to < 0 || !copy_leaf(from, entry->path, to, name, 0600))
        return fail_errno(err, "cannot keep a copy of %s", entry->path);
    const char *target = link_target(to, name);
    return !target || (remove_tree(to, name, err) &&
                       file_write_beneath(directory, name, target, strlen(target), 0600, err));
}

bool mark_save(const char *directory, const char *commit, const struct tree_listing *workspace,
               const struct strings *changed, struct error *err)
{
    struct mark mark = {.version = MARK_VERSION, .commit = commit};
    uint64_t size = 0;
    strings_each(path, changed) {
        const struct tree_entry *entry = listing_find(workspace, path);
        size += entry ? entry->stamp.size : 0;
        if (size > LARGEST_CONTENT)
            return fail(err,
                        "the uncommitted files hold more than %s, with %s; have git ignore "
                        "the large ones",
                        format_size(LARGEST_CONTENT), path);
        list_push(&mark.files, describe(workspace, path));
    }
    list_each(file, &mark.files)
        if (file->kind != MARKED_DELETED && !save_content(directory, content_name(&mark, file),
                                                          listing_find(workspace, file->path), err))
            return false;
    const char *text = json_print_exact(mark_write(&mark));
    return file_write_beneath(directory, MARK_FILE, text, strlen(text), 0600, err);
}

bool mark_load(const char *directory, struct mark *mark, struct error *err)
{
    struct buffer text;
    if (!file_read_beneath(directory, MARK_FILE, LARGEST_MARK_FILE, &text, err) ||
        !mark_read(text.data, text.length, mark, err))
        return fail_context(err, "the record of the start, in %s, is damaged", directory);
    if (mark->version != MARK_VERSION)
        return fail(err,
                    "another release of testcell recorded the start; begin a new conversation");
    list_each(file, &mark->files)
        if (!path_is_plain(file->path) || path_names_git(file->path))
            return fail(err, "the record of the start may not hold %s", file->path);
    return true;
}

static bool unpack_file(const char *directory, const char *name, const struct marked_file *file,
                        const char *layer, struct error *err)
{
    struct buffer target;
    if (file->kind == MARKED_LINK && !file_read_beneath(directory, name, 4 * KIB, &target, err))
        return false;
    SCOPED_FD from = open_root(directory);
    SCOPED_FD root = open_root(layer);
    SCOPED_FD parent = root < 0 ? -1 : open_parent_beneath(root, file->path, true);
    const char *base = path_base(file->path);
    return (from >= 0 && parent >= 0 &&
            (file->kind == MARKED_LINK
                 ? symlinkat(buffer_text(&target), parent, base) == 0
                 : copy_leaf(from, name, parent, base, file->kind == MARKED_FILE ? 0666 : 0777))) ||
           fail_errno(err, "cannot restore %s as it was at the start", file->path);
}

bool mark_unpack(const char *directory, const struct mark *mark, const char *layer,
                 struct error *err)
{
    list_each(file, &mark->files)
        if (file->kind != MARKED_DELETED &&
            !unpack_file(directory, content_name(mark, file), file, layer, err))
            return false;
    /* What has taken a deleted path's place hides it already. */
    SCOPED_FD root = open_root(layer);
    list_each(file, &mark->files)
        if (file->kind == MARKED_DELETED &&
            text_equal(content_state(root, file->path), STATE_ABSENT) &&
            !layer_delete(layer, file->path, err))
            return false;
    return true;
}
