#include "front/batch/lines.h"

#include "common/units.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LONGEST_LINE (256 * MIB)

bool lines_index(int fd, const char *path, struct lines *lines, struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return fail(err, "%s is not a regular file", path);
    struct line line = {.fd = fd, .number = 1};
    bool blank = true;
    char chunk[32 * KIB];
    for (ssize_t got = 0;
         (got = pread(fd, chunk, sizeof chunk, line.offset + (off_t)line.length));) {
        if (got < 0)
            return fail_errno(err, "cannot read %s", path);
        if (line.offset == 0 && line.length == 0 && got > 1 && (unsigned char)chunk[0] >= 0xFE)
            return fail(err, "%s is UTF-16; save it as UTF-8", path);
        for (ssize_t i = 0; i < got; i++) {
            line.length++;
            blank = blank && isspace((unsigned char)chunk[i]);
            if (chunk[i] != '\n')
                continue;
            if (!blank)
                list_push(lines, line);
            line = (struct line){fd, line.number + 1, line.offset + (off_t)line.length, 0};
            blank = true;
        }
    }
    if (!blank)
        list_push(lines, line);
    return true;
}

bool lines_open(const char *path, struct lines *lines, struct error *err)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    *lines = (struct lines){0};
    return fd >= 0 ? lines_index(fd, path, lines, err) : fail_errno(err, "cannot open %s", path);
}

bool line_read(const struct line *line, const char **text, struct error *err)
{
    if (line->length > LONGEST_LINE)
        return fail(err, "the line is longer than %s", format_size(LONGEST_LINE));
    char *bytes = arena_alloc(line->length + 1, 1);
    *text = bytes;
    return pread(line->fd, bytes, line->length, line->offset) == (ssize_t)line->length ||
           fail(err, "the file changed while it was in use");
}

bool line_parse(const struct line *line, cJSON **value, struct error *err)
{
    const char *text = NULL;
    if (!line_read(line, &text, err))
        return false;
    return (json_parse(text, line->length, "", value, err) && cJSON_IsObject(*value)) ||
           fail(err, "the line is not a JSON object");
}

const char *id_key(const cJSON *value)
{
    const cJSON *id = json_get(value, "id");
    /* A longer number would come back rounded. */
    if (cJSON_IsNumber(id) && (id->valuedouble >= 1e15 || id->valuedouble <= -1e15))
        return NULL;
    const char *key = cJSON_IsNumber(id) ? json_print(id) : json_text(value, "id", "");
    return *key && strlen(key) <= LONGEST_ID ? text_valid_utf8(key, strlen(key)) : NULL;
}

const char *rewind_keeping(struct arena_mark mark, const char *text)
{
    char kept[4 * LONGEST_ID];
    snprintf(kept, sizeof kept, "%s", text ? text : "");
    arena_rewind(mark);
    return *kept ? text_copy(kept, strlen(kept)) : NULL;
}
