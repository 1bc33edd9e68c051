/* Turns the paths of the workspace, and of other jobs' copies, into those of this copy. */
#include "common/files.h"
#include "common/path.h"
#include "front/backends/local/tree.h"

#include <ctype.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

static bool continues_name(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("._-", letter));
}

/* Earlier jobs wrote down where their copies lay. Every root has the same length, and differs from
 * ours only in the name of the job's directory. */
static void replace_other_roots(const struct local_tree *tree, char *bytes, size_t length)
{
    size_t whole = strlen(tree->root), shared = strlen(tree->scratch);
    const char *last = strrchr(tree->root, '/'), *end = bytes + length;
    for (char *at = bytes; (at = memmem(at, (size_t)(end - at), tree->root, shared)); at++)
        if ((size_t)(end - at) >= whole &&
            memcmp(at + (last - tree->root), last, strlen(last)) == 0)
            memcpy(at, tree->root, whole);
}

static bool adopt_file(const struct local_tree *tree, const char *path, size_t size)
{
    int fd = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    char *bytes = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    bool names_a_job =
        bytes != MAP_FAILED && memmem(bytes, size, tree->scratch, strlen(tree->scratch));
    /* The lock lasts as long as this job, so another that needs the file waits its turn. */
    if (names_a_job && flock(fd, LOCK_EX) == 0)
        replace_other_roots(tree, bytes, size);
    else
        close_fd(&fd);
    if (bytes != MAP_FAILED)
        munmap(bytes, size);
    return fd >= 0;
}

void local_adopt(struct local_tree *tree, const char *path)
{
    struct stat status;
    struct strings names = {0};
    struct error unreadable;
    if (!path_within(path, tree->scratch) || lstat(path, &status) < 0 ||
        map_get(&tree->adopted, path))
        return;
    if (S_ISREG(status.st_mode) && adopt_file(tree, path, (size_t)status.st_size))
        map_put(&tree->adopted, path, path);
    if (S_ISDIR(status.st_mode))
        directory_names(AT_FDCWD, path, &names, &unreadable);
    strings_each(name, &names)
        local_adopt(tree, path_join(path, name));
}

const char *local_relocate(const struct local_tree *tree, const char *text)
{
    struct buffer moved = {0};
    size_t length = strlen(tree->workspace);
    for (const char *at = text; *at; at++) {
        if (text_starts(at, tree->workspace) && !continues_name(at[length]) &&
            (at == text || !continues_name(at[-1])))
            buffer_add_text(&moved, tree->root);
        buffer_add(&moved, at, 1);
    }
    replace_other_roots(tree, buffer_text(&moved), moved.length);
    return moved.data;
}
