/* Entries that are directories: made under a passing name, and held while they are used. */
#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"

#include <errno.h>
#include <fts.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_ATTEMPTS 3

int cache_hold(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat held, named;
    if (fd >= 0 && (TEMP_FAILURE_RETRY(flock(fd, LOCK_SH)) < 0 || fstat(fd, &held) < 0 ||
                    stat(path, &named) < 0 || held.st_ino != named.st_ino))
        close_fd(&fd);
    return fd;
}

bool cache_draft(const char *kind, const char **path, int *lock, struct error *err)
{
    const char *directory = NULL;
    *lock = -1;
    if (!cache_directory(kind, &directory, err))
        return false;
    for (int attempt = 0; *lock < 0 && attempt < DRAFT_ATTEMPTS; attempt++) {
        *path = text_format("%s/" CACHE_PARTIAL_PREFIX "%s", directory, random_name(16));
        *lock = mkdir(*path, 0700) == 0 ? cache_hold(*path) : -1;
    }
    return *lock >= 0 || fail_errno(err, "cannot create %s", *path);
}

bool make_layer_directory(const char *path, struct error *err)
{
    return (mkdir(path, 0755) == 0 && chmod(path, 0755) == 0) ||
           fail_errno(err, "cannot create %s", path);
}

bool cache_record_size(const char *entry, struct error *err)
{
    uint64_t size = 0;
    FTS *walk = fts_open((char *[]){(char *)entry, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *item = NULL; walk && (item = fts_read(walk));)
        if (item->fts_info != FTS_DP && item->fts_info != FTS_NS && item->fts_info != FTS_ERR)
            size += (uint64_t)item->fts_statp->st_blocks * 512;
    if (walk)
        fts_close(walk);
    const char *text = text_format("%" PRIu64, size);
    return file_write(path_join(entry, CACHE_SIZE_FILE), text, strlen(text), 0600, err);
}
