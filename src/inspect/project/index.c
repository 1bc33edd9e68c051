#include "inspect/project/index.h"

#include "common/files.h"
#include "common/languages.h"
#include "common/map.h"
#include "common/path.h"
#include "inspect/syntax/scratch.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DEEPEST_DIRECTORY 64

#define VENDORED "vendor|_vendor|vendored|vendors|third[_-]party"
#define SAMPLES                                                                                    \
    "fixtures|__fixtures__|testdata|test_data|example?(s)|samples|demo|templates|doc?(s)|bench|"   \
    "benchmarks|.?*|*{{*"
/* A product's own modules have these names too, so they count only with projects in them. */
#define MAYBE_VENDORED "external|extern|deps"
#define MAYBE_SAMPLES "*fixture*|template|playground*|fuzz"

static struct strings by_path, by_name;
static struct map vendored, foreign; /* sets of directories */

#define is_named(path, patterns) (fnmatch("@(" patterns ")", path_base(path), FNM_EXTMATCH) == 0)

static bool holds_project(const struct strings *files)
{
    strings_each(path, files)
        if (is_manifest(path) || is_named(path, "CMakeLists.txt|LICEN[CS]E*|COPYING*"))
            return true;
    return false;
}

static void classify(const char *directory, const struct strings *files)
{
    const char *parent = path_parent(directory);
    bool is_copy =
        is_named(directory, VENDORED) || (is_named(parent, MAYBE_VENDORED) && holds_project(files));
    bool maybe_sample = is_named(directory, MAYBE_SAMPLES) || is_named(parent, MAYBE_SAMPLES);
    if (is_copy)
        map_put(&vendored, directory, directory);
    if (is_copy || is_named(directory, SAMPLES) || (maybe_sample && holds_project(files)))
        map_put(&foreign, directory, directory);
}

static bool is_installed(const char *name)
{
    return text_is(name, ".git", ".hg", ".svn") || facts_match("installed", name) ||
           facts_match("caches", name);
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

static void walk(const char *path, unsigned depth)
{
    DIR *directory = depth < DEEPEST_DIRECTORY ? opendir(path) : NULL;
    if (!directory)
        return;
    struct strings found = {0}, below = {0};
    bool made = false;
    for (const struct dirent *entry = NULL; !made && (entry = readdir(directory));) {
        const char *name = entry->d_name;
        made = depth > 0 && marks_foreign_directory(name);
        if (!text_is(name, ".", "..") && !is_installed(name))
            strings_add(entry_is_directory(directory, entry) ? &below : &found,
                        path_join(path, text_copy(name, strlen(name))));
    }
    closedir(directory);
    if (made)
        return;
    if (depth > 0)
        classify(path, &found);
    strings_extend(&by_path, &found);
    strings_each(child, &below)
        walk(child, depth + 1);
}

static int compare_names(const void *first, const void *second)
{
    const char *a = *(const char *const *)first, *b = *(const char *const *)second;
    return strcmp(path_base(a), path_base(b)) ?: strcmp(a, b);
}

const struct strings *project_files(void)
{
    if (!by_path.count) {
        SCOPED_LASTING;
        walk(".", 0);
        strings_sort(&by_path);
        strings_extend(&by_name, &by_path);
        if (by_name.count)
            qsort(by_name.items, by_name.count, sizeof *by_name.items, compare_names);
    }
    return &by_path;
}

/* The items whose key starts with `length` bytes of `start`. */
static struct strings range(const struct strings *list, const char *start, size_t length)
{
    size_t ends[2] = {0};
    project_files();
    for (int end = 0; end < 2; end++) {
        for (size_t high = list->count; ends[end] < high;) {
            size_t middle = ends[end] + (high - ends[end]) / 2;
            const char *path = list->items[middle];
            if (strncmp(list == &by_name ? path_base(path) : path, start, length) < end)
                ends[end] = middle + 1;
            else
                high = middle;
        }
    }
    return list->count ? (struct strings){list->items + ends[0], ends[1] - ends[0]} : *list;
}

struct strings project_files_below(const char *directory)
{
    const char *start = text_equal(directory, ".") ? "" : text_format("%s/", directory);
    return range(&by_path, start, strlen(start));
}

struct strings project_files_named(const char *name)
{
    return range(&by_name, name, strlen(name) + 1);
}

bool project_has(const char *path)
{
    return range(&by_path, path, strlen(path) + 1).count > 0;
}

const char *project_nearest(const char *directory, const char *name)
{
    for (; !project_has(path_join(directory, name)); directory = path_parent(directory))
        if (text_is(directory, ".", "/"))
            return NULL;
    return directory;
}

static const char *outermost(const struct map *directories, const char *path)
{
    const char *found = NULL;
    project_files();
    while (!text_is(path = path_parent(path), ".", "/"))
        if (map_get(directories, path))
            found = path;
    return found;
}

bool project_is_vendored(const char *path)
{
    return outermost(&vendored, path) != NULL;
}

const char *project_foreign_root(const char *path)
{
    return outermost(&foreign, path);
}

const char *project_read_within(const char *path, size_t limit)
{
    SCOPED_FD fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    struct buffer content = {.limit = limit};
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
