#include "front/batch/results.h"

#include "common/files.h"
#include "front/gate/judge.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* After a power cut, the end of a file may read as NULs. */
static bool is_half_written(const struct line *line)
{
    char first = 0, last = 0;
    return pread(line->fd, &first, 1, line->offset) == 1 &&
           pread(line->fd, &last, 1, line->offset + (off_t)line->length - 1) == 1 && last != '\n' &&
           (first == '{' || first == '\0');
}

bool results_index(int fd, const char *path, struct map *by_id, off_t *whole, struct error *err)
{
    struct lines lines = {0};
    if (!lines_index(fd, path, &lines, err))
        return false;
    *whole = 0;
    for (size_t i = 0; i < lines.count; i++) {
        const struct line *line = &lines.items[i];
        struct arena_mark mark = arena_mark();
        cJSON *record = NULL;
        bool parsed = line_parse(line, &record, err);
        if (!parsed && is_half_written(line))
            return true;
        if (parsed && json_int(record, "schema", 0) > RECORD_SCHEMA)
            return fail(err, "%s was written by a later testcell; upgrade to continue it", path);
        int exit_status = record_exit_status(record);
        const char *id =
            rewind_keeping(mark, parsed && json_get(record, "verdict") ? id_key(record) : NULL);
        if (!id)
            return fail(err,
                        "%s:%zu is not a batch's result; remove the line, or name another file",
                        path, line->number);
        struct result *result = arena_new(struct result, 1);
        *result = (struct result){*line, exit_status};
        const struct result *earlier = map_get(by_id, id);
        if (earlier && earlier->exit_status != exit_status)
            return fail(err,
                        "%s:%zu gives \"%s\" another verdict than an earlier result; remove the "
                        "one that is out of date",
                        path, line->number, id);
        if (!earlier)
            map_put(by_id, id, result);
        *whole = line->offset + (off_t)line->length;
    }
    return true;
}

bool results_open(const char *path, int *fd, struct map *by_id, struct error *err)
{
    *fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (*fd < 0)
        return fail_errno(err, "cannot open %s", path);
    /* This kind of lock is not inherited by the jobs, and works over NFS. */
    struct flock lock = {.l_type = F_WRLCK};
    if (fcntl(*fd, F_SETLK, &lock) < 0 && (errno == EAGAIN || errno == EACCES))
        return fail(err, "another batch is writing %s; give each shard a file of its own", path);
    off_t whole = 0;
    char last = '\n';
    if (!results_index(*fd, path, by_id, &whole, err))
        return false;
    if (ftruncate(*fd, whole) < 0 || (whole > 0 && pread(*fd, &last, 1, whole - 1) != 1) ||
        (last != '\n' && !write_all(*fd, "\n", 1)))
        return fail_errno(err, "cannot write %s", path);
    return true;
}

bool results_append(int fd, const char *line, struct error *err)
{
    return (write_all(fd, line, strlen(line)) && fdatasync(fd) == 0) ||
           fail_errno(err, "cannot write the results");
}
