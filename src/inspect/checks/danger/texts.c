/* The patterns that are no queries: a manifest's keys, a file's lines, and single characters. */
#include "common/path.h"
#include "inspect/checks/danger/constructs.h"
#include "inspect/syntax/decode.h"

#include <stdlib.h>
#include <string.h>

struct text_search {
    struct search *search;
    const struct pattern *pattern;
    const struct reviewed_file *file;
    const char *text;
};

static void found(const struct text_search *in, unsigned line, const char *excerpt)
{
    struct construct construct = {
        .rule = in->pattern->rule, .file = in->file, .line = line, .excerpt = excerpt};
    construct.keys[MOVED] = text_format("%s %s", construct.rule->id, excerpt);
    construct.keys[SAME_FILE] = text_format("%s %s", in->file->file->path, construct.keys[MOVED]);
    search_add(in->search, construct);
}

static unsigned line_of_key(const char *text, const char *key)
{
    const char *place = strstr(text, text_format("\"%s\"", key));
    unsigned line = 1;
    for (; place && text < place; text++)
        line += *text == '\n';
    return line;
}

/* Visits every member of that name, since readers disagree on which of two duplicates counts. */
static void find_key(const struct text_search *in, const cJSON *object, const char *path)
{
    size_t length = strcspn(path, ".");
    const char *key = text_copy(path, length);
    json_each(member, object) {
        if (!text_equal(member->string, key))
            continue;
        if (path[length])
            find_key(in, member, path + length + 1);
        else
            found(in, line_of_key(in->text, key),
                  text_format("\"%s\": %s", key, json_print(member)));
    }
}

static void find_keys(const struct text_search *in)
{
    cJSON *manifest;
    struct error problem;
    if (!json_parse(in->text, strlen(in->text), "it", &manifest, &problem)) {
        /* A base that cannot be read has no hooks to excuse; tests keep broken manifests on
         * purpose. */
        if (!in->search->before && !role_is_testing(in->file->file->role))
            search_gave_up(in->search, in->file, "it is not valid JSON");
        return;
    }
    struct strings paths = text_split(in->pattern->text, ' ');
    strings_each(path, &paths)
        find_key(in, manifest, path);
}

static bool find_lines(const struct text_search *in, struct error *err)
{
    regex_t regex;
    if (regcomp(&regex, in->pattern->text, REG_EXTENDED | REG_NOSUB) != 0)
        return fail(err, "%s: this is not a POSIX extended regular expression",
                    in->pattern->origin);
    struct strings lines = text_split(in->text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (regexec(&regex, lines.items[i], 0, NULL, 0) == 0)
            found(in, (unsigned)i + 1, text_trim(lines.items[i]));
    regfree(&regex);
    return true;
}

/* The text is valid UTF-8. */
static unsigned long next_character(const unsigned char **at)
{
    unsigned long code = *(*at)++;
    if (code >= 0x80)
        code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f;
    while ((**at & 0xc0) == 0x80)
        code = code << 6 | (*(*at)++ & 0x3f);
    return code;
}

/* Ranges read as "202A-202E 2066". */
static bool in_ranges(const char *ranges, unsigned long code)
{
    for (char *end; *ranges; ranges = end) {
        unsigned long first = strtoul(ranges, &end, 16),
                      last = *end == '-' ? strtoul(end + 1, &end, 16) : first;
        if (end == ranges)
            break;
        if (first <= code && code <= last)
            return true;
    }
    return false;
}

static void find_characters(const struct text_search *in)
{
    const char *start = in->text;
    for (unsigned line = 1; *start; line++) {
        const char *end = start + strcspn(start, "\n");
        for (const unsigned char *at = (const unsigned char *)start; (const char *)at < end;) {
            unsigned long code = next_character(&at);
            if (code >= 0x80 && in_ranges(in->pattern->text, code)) {
                found(in, line, text_trim(text_copy(start, (size_t)(end - start))));
                break;
            }
        }
        start = end + (*end == '\n');
    }
}

static bool search_file(struct text_search in, struct error *err)
{
    const struct changed_file *file = in.file->file;
    enum side side = in.search->before ? BEFORE : AFTER;
    const struct file_version *version = review_version(in.file, side);
    bool wanted = in.pattern->targets.count == 0 && in.file->is_parsed[side];
    SCOPED_SCRATCH;
    strings_each(glob, &in.pattern->targets)
        wanted |= version->exists && path_matches(glob, file->path);
    if (!wanted)
        return true;
    if (version->too_large || version->is_link) {
        search_gave_up(in.search, in.file,
                       version->is_link ? "it is a symbolic link" : "it is too large");
        return true;
    }
    struct buffer text = {0};
    if (in.file->is_parsed[side] &&
        !source_decode(in.file->language->grammar, version->text, version->length, &text, err))
        return false;
    in.text = text.data ?: text_valid_utf8(version->text, version->length);
    if (in.pattern->kind == PATTERN_LINES)
        return find_lines(&in, err);
    if (in.pattern->kind == PATTERN_KEYS)
        find_keys(&in);
    else
        find_characters(&in);
    return true;
}

bool search_texts(struct search *search, struct error *err)
{
    for (size_t i = 0; i < search->rules->count; i++) {
        const struct pattern *pattern = &search->rules->items[i];
        if (pattern->kind == PATTERN_QUERY || !search_wants(search, pattern))
            continue;
        for (size_t j = 0; j < search->review->count; j++)
            if (!search_file((struct text_search){search, pattern, &search->review->items[j], NULL},
                             err))
                return false;
    }
    return true;
}
