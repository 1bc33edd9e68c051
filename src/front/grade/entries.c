#include "front/grade/entries.h"

#include "common/files.h"
#include "common/path.h"
#include "common/process.h"

#include <string.h>

#define LARGEST_DOCUMENT GIB
#define LONGEST_NAME 240

static bool holds_lines(const char *path, const struct lines *lines)
{
    struct arena_mark mark = arena_mark();
    struct error ignored;
    cJSON *first = NULL;
    bool does = line_parse(lines->items, &first, &ignored) &&
                (lines->count > 1 || json_get(first, "instance_id") || text_ends(path, ".jsonl"));
    arena_rewind(mark);
    return does;
}

static bool write_as_lines(const char *path, int fd, struct error *err)
{
    cJSON *document = NULL;
    if (!json_read_file(path, LARGEST_DOCUMENT, &document, err))
        return false;
    if (!cJSON_IsArray(document) && !cJSON_IsObject(document))
        return fail(err, "%s holds neither a list nor an object", path);
    bool is_one = json_get(document, "instance_id");
    for (cJSON *item = is_one ? document : json_first(document); item; item = item->next) {
        if (item->string && cJSON_IsObject(item) && !json_get(item, "instance_id"))
            json_set_text(item, "instance_id", item->string);
        const char *line = json_print_exact(item);
        if (!write_all(fd, line, strlen(line)) || !write_all(fd, "\n", 1))
            return fail_errno(err, "cannot hold %s in memory", path);
    }
    return true;
}

static bool index_document(const char *path, struct lines *lines, struct error *err)
{
    int fd = memory_file("", 0);
    struct arena_mark mark = arena_mark();
    bool written =
        fd >= 0 ? write_as_lines(path, fd, err) : fail_errno(err, "cannot read %s", path);
    arena_rewind(mark);
    *lines = (struct lines){0};
    return written && lines_index(fd, path, lines, err);
}

bool entries_load(const char *path, struct entries *entries, struct error *err)
{
    if (text_is(path_extension(path), ".parquet", ".arrow"))
        return fail(err, "%s is not JSON; export it, as with the datasets library's to_json", path);
    struct lines lines;
    if (!lines_open(path, &lines, err))
        return false;
    if (!lines.count)
        return fail(err, "%s is empty", path);
    struct lines items;
    bool by_line = holds_lines(path, &lines);
    if (!by_line && index_document(path, &items, err))
        lines = items;
    else if (!by_line && !(by_line = text_ends(path, ".jsonl"))) /* whose first line is bad */
        return false;
    *entries = (struct entries){0};
    list_each(line, &lines)
        list_push(entries,
                  (struct entry){*line, text_format("%s, %s %zu", path_base(path),
                                                    by_line ? "line" : "entry", line->number)});
    return true;
}

bool entry_parse(const struct entry *entry, cJSON **value, struct error *err)
{
    return line_parse(&entry->line, value, err) || fail_context(err, "%s", entry->place);
}

const char *entry_name(const struct entry *entry, const char *key)
{
    struct arena_mark mark = arena_mark();
    struct error ignored;
    cJSON *value = NULL;
    const char *name = entry_parse(entry, &value, &ignored) ? json_text(value, key, "") : "";
    name = text_valid_utf8(name, strlen(name));
    return rewind_keeping(mark, strlen(name) <= LONGEST_NAME ? name : NULL);
}
