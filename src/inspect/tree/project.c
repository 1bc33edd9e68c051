#include "inspect/tree/project.h"

#include "common/files.h"
#include "common/path.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#define DEEPEST_DIRECTORY 64

static bool is_foreign_name(const char *name)
{
    return text_is(name, ".git", ".hg", ".svn", "node_modules", "__pycache__", ".tox", ".nox",
                   ".pytest_cache", ".mypy_cache", ".ruff_cache", "site-packages");
}

bool marks_foreign_directory(const char *name)
{
    return text_is(name, "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt");
}

/* By the entry's type alone where it has one: a stat for each file is slow through an overlay. */
static bool entry_is_directory(DIR *directory, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static void walk(const char *path, unsigned depth, struct strings *files)
{
    DIR *directory = depth < DEEPEST_DIRECTORY ? opendir(path) : NULL;
    if (!directory)
        return;
    struct strings found = {0}, below = {0};
    bool foreign = false;
    for (const struct dirent *entry = NULL; !foreign && (entry = readdir(directory));) {
        const char *name = entry->d_name;
        foreign = depth > 0 && marks_foreign_directory(name);
        if (!text_is(name, ".", "..") && !is_foreign_name(name))
            strings_add(entry_is_directory(directory, entry) ? &below : &found,
                        path_join(path, text_copy(name, strlen(name))));
    }
    closedir(directory);
    if (foreign)
        return;
    strings_extend(files, &found);
    strings_each(child, &below)
        walk(child, depth + 1, files);
}

const struct strings *project_files(void)
{
    static struct strings files;
    if (!files.count) {
        walk(".", 0, &files);
        strings_sort(&files);
    }
    return &files;
}

const char *project_read(const char *path)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    struct buffer content = {.limit = LARGEST_SOURCE};
    struct error ignored;
    bool readable = fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                    buffer_read(&content, fd, path, &ignored);
    return readable ? content.data : NULL;
}

cJSON *project_read_json(const char *path)
{
    const char *text = project_read(path);
    cJSON *value = NULL;
    struct error ignored;
    return text && json_parse(text, strlen(text), path, &value, &ignored) ? value : NULL;
}
