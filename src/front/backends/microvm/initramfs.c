/* The guest's first files, as a "newc" cpio archive. It is packed for each command, so that it
 * never holds the programs of another build. */
#include "common/files.h"
#include "common/path.h"
#include "front/backends/microvm/image.h"
#include "front/sandbox/sandbox.h"

#include <fnmatch.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_FILE (64 * MIB)

struct archive {
    struct buffer bytes;
    struct strings directories;
};

static void pad(struct buffer *bytes)
{
    buffer_add(bytes, "\0\0\0", -bytes->length % 4);
}

static void add(struct archive *archive, const char *name, mode_t mode,
                const struct buffer *content)
{
    const char *parent = path_parent(name);
    if (!text_equal(parent, ".") && !strings_contain(&archive->directories, parent)) {
        strings_add(&archive->directories, parent);
        add(archive, parent, S_IFDIR | 0755, &(struct buffer){0});
    }
    /* Inode, mode, owner and group, links, time, size, two device numbers, name size, checksum. */
    buffer_format(&archive->bytes, "070701%08x%08x%016x%08x%08x%08zx%032x%08zx%08x", 0, mode, 0, 1,
                  0, content->length, 0, strlen(name) + 1, 0);
    buffer_add(&archive->bytes, name, strlen(name) + 1);
    pad(&archive->bytes);
    buffer_add(&archive->bytes, content->data, content->length);
    pad(&archive->bytes);
}

static bool add_file(struct archive *archive, const char *name, const char *path, struct error *err)
{
    struct buffer content;
    if (!file_read(path, LARGEST_FILE, &content, err))
        return false;
    add(archive, name, S_IFREG | 0755, &content);
    return true;
}

static int note_library(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    if (fnmatch("/*/@(ld-*|libc.so*|libcjson.so*)", library->dlpi_name, FNM_EXTMATCH) == 0)
        strings_add(paths, library->dlpi_name);
    return 0;
}

/* The guest program links a part of what this one does, so our own libraries serve it. */
static bool add_libraries(struct archive *archive, struct error *err)
{
    struct strings paths = {0};
    dl_iterate_phdr(note_library, &paths);
    strings_each(path, &paths) {
        const char *name = path_base(path);
        if (!add_file(archive, text_starts(name, "ld-") ? path + 1 : path_join("libraries", name),
                      path, err))
            return false;
    }
    return true;
}

static bool pack(const struct image *image, struct archive *archive, struct error *err)
{
    const char *guest = NULL, *runner = NULL, *modules = path_join(image->directory, "modules");
    struct strings names;
    if (!program_path("testcell-guest", &guest, err) || !add_file(archive, "init", guest, err) ||
        !program_path("testcell-run", &runner, err) || !add_file(archive, "runner", runner, err) ||
        !add_libraries(archive, err) || !directory_names(AT_FDCWD, modules, &names, err))
        return false;
    add(archive, "modules", S_IFDIR | 0755, &(struct buffer){0});
    strings_each(name, &names)
        if (!add_file(archive, path_join("modules", name), path_join(modules, name), err))
            return false;
    add(archive, "TRAILER!!!", 0, &(struct buffer){0});
    return true;
}

bool initramfs_write(const struct image *image, const char *path, struct error *err)
{
    struct arena_mark mark = arena_mark();
    struct archive archive = {0};
    bool written = pack(image, &archive, err) &&
                   file_replace(path, archive.bytes.data, archive.bytes.length, 0644, err);
    arena_rewind(mark);
    return written;
}
