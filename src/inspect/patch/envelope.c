/* Codex's apply_patch format: files between "*** Begin Patch" and "*** End Patch". */
#include "common/map.h"
#include "inspect/patch/internal.h"

#include <string.h>

#define ADD "*** Add File:"
#define UPDATE "*** Update File:"
#define DELETE "*** Delete File:"
#define MOVE "*** Move to:"

struct parser {
    struct patch *patch;
    const struct lines *lines;
    size_t at;
    struct map touched; /* the paths of the sections since the last that starts a commit */
};

static struct line current(const struct parser *parser)
{
    return line_at(parser->lines, parser->at);
}

static bool is_marker(struct line line, const char *marker)
{
    return line_starts(line, marker) && line_trimmed(line).length == strlen(marker);
}

bool envelope_starts(struct line line)
{
    return is_marker(line, "*** Begin Patch");
}

bool envelope_names_file(struct line line)
{
    return line_starts(line, ADD) || line_starts(line, UPDATE) || line_starts(line, DELETE);
}

static const char *take_path(struct parser *parser, const char *marker)
{
    const char *path = text_trim(line_text(current(parser), strlen(marker)));
    parser->at++;
    while (text_starts(path, "./"))
        path += 2;
    return path;
}

static bool is_empty(struct line line)
{
    return line_starts(line, "\n") || line_starts(line, "\r\n");
}

static struct line unsigned_line(struct line line)
{
    return is_empty(line) ? line : (struct line){line.text + 1, line.length - 1};
}

static void read_anchors(struct parser *parser, struct hunk *hunk)
{
    for (; line_starts(current(parser), "@@"); parser->at++) {
        struct line line = current(parser);
        struct line anchor = line_bare((struct line){line.text + 2, line.length - 2});
        /* A model that is used to diffs writes their numbers here. */
        if (anchor.length &&
            !(line_starts(anchor, "-") && memmem(anchor.text, anchor.length, "@@", 2)))
            list_push(&hunk->anchors, anchor);
    }
}

static bool read_hunk(struct parser *parser, struct section *section, struct error *err)
{
    struct hunk hunk = {.patch_line = parser->at + 1};
    read_anchors(parser, &hunk);
    size_t end = parser->at, filled = end;
    for (struct line line; (line = line_at(parser->lines, end)).length; end++) {
        if (!is_empty(line) && !byte_in(line.text[0], " +-"))
            break;
        filled = is_empty(line) ? filled : end + 1;
    }
    for (; parser->at < end; parser->at++) {
        struct line line = current(parser);
        /* Empty lines at the end are context only where there is some already. */
        if (parser->at < filled || hunk.old_count)
            hunk_add(&hunk, *(is_empty(line) ? " " : line.text), unsigned_line(line));
    }
    hunk.at_end = is_marker(current(parser), "*** End of File");
    parser->at += hunk.at_end;
    if (hunk.count == 0)
        return fail(err, CUT_OFF ": the hunk at line %zu has no lines", hunk.patch_line);
    list_push(section, hunk);
    return true;
}

static bool read_update(struct parser *parser, struct section *section, struct error *err)
{
    section->from = section->to = take_path(parser, UPDATE);
    if (line_starts(current(parser), MOVE))
        section->to = take_path(parser, MOVE);
    for (;;) {
        while (is_empty(current(parser)))
            parser->at++;
        struct line line = current(parser);
        if (!line_starts(line, "@@") && !(line.length && byte_in(line.text[0], " +-")))
            return true;
        if (!read_hunk(parser, section, err))
            return false;
    }
}

static void read_whole(struct parser *parser, struct section *section)
{
    struct hunk hunk = {.patch_line = parser->at + 1};
    section->deletes = line_starts(current(parser), DELETE);
    section->from = section->to = take_path(parser, section->deletes ? DELETE : ADD);
    section->whole = true;
    for (; !section->deletes && line_starts(current(parser), "+"); parser->at++)
        hunk_add(&hunk, '+', unsigned_line(current(parser)));
    list_push(section, hunk);
}

static bool read_file(struct parser *parser, struct error *err)
{
    struct section section = {.patch_line = parser->at + 1};
    if (!line_starts(current(parser), UPDATE))
        read_whole(parser, &section);
    else if (!read_update(parser, &section, err))
        return false;
    /* Each file's part sees what those before it did. */
    section.starts_commit =
        map_get(&parser->touched, section.from) || map_get(&parser->touched, section.to);
    if (section.starts_commit)
        parser->touched = (struct map){0};
    map_put(&parser->touched, section.from, section.from);
    map_put(&parser->touched, section.to, section.to);
    return patch_add_section(parser->patch, section, err);
}

static bool read_envelope(struct parser *parser, struct error *err)
{
    size_t start = ++parser->at, files = parser->patch->sections.count;
    while (!is_marker(current(parser), "*** End Patch")) {
        struct line line = current(parser);
        if (parser->at >= parser->lines->count)
            return fail(err, CUT_OFF ": the envelope at line %zu has no '*** End Patch'", start);
        if (line_trimmed(line).length == 0)
            parser->at++;
        else if (!envelope_names_file(line))
            return fail(err,
                        "line %zu of the patch does not belong in an envelope: '%s'. Each line of "
                        "a hunk starts with a space, '+' or '-', and each of a new file with '+'",
                        parser->at + 1, text_shorten(line_text(line, 0), 200));
        else if (!read_file(parser, err))
            return false;
    }
    return parser->patch->sections.count > files ||
           fail(err, "the envelope at line %zu of the patch names no file", start);
}

bool envelopes_parse(const struct lines *lines, struct patch *patch, struct error *err)
{
    struct parser parser = {.patch = patch, .lines = lines};
    for (; parser.at < lines->count; parser.at++) {
        struct line line = line_bare(current(&parser));
        if (envelope_names_file(line))
            return fail(err,
                        "line %zu of the patch names a file, with no '*** Begin Patch' above it",
                        parser.at + 1);
        if (!(envelope_starts(line) ? read_envelope(&parser, err)
                                    : check_one_form(patch, lines, parser.at, err)))
            return false;
    }
    return true;
}
