/* SEARCH/REPLACE blocks among prose, each below the path of its file, as Aider asks for them. */
#include "common/map.h"
#include "inspect/patch/internal.h"

#include <string.h>

#define SHORTEST_MARKER 5
#define LONGEST_NAME_LINE 4200

struct parser {
    struct patch *patch;
    const struct lines *lines;
    size_t prose;        /* the first line after the last block */
    const char *path;    /* of the last block */
    struct map sections; /* a path's index among them */
};

/* The number of `sign`s, if the line is those and then `word`; otherwise 0. */
static size_t marker_width(struct line line, char sign, const char *word)
{
    line = line_trimmed(line);
    size_t width = 0;
    while (width < line.length && line.text[width] == sign)
        width++;
    return width >= SHORTEST_MARKER && line.length == width + strlen(word) && line_ends(line, word)
               ? width
               : 0;
}

bool block_starts(struct line line)
{
    return marker_width(line, '<', " SEARCH");
}

/* Without the marks of a heading, a comment, emphasis or code. */
static const char *unadorned(struct line line)
{
    while (line.length && byte_in(line.text[0], "#*` \t"))
        line = (struct line){line.text + 1, line.length - 1};
    while (line.length && byte_in(line.text[line.length - 1], ":*` \t"))
        line.length--;
    const char *name = text_substitute(text_copy(line.text, line.length), "\\_", "_");
    while (text_starts(name, "./"))
        name += 2;
    return name;
}

/* A plain word, or several, may be prose. `adjacent` says that no empty line follows it. */
static const char *name_in(struct line line, bool adjacent)
{
    const char *name = line.length < LONGEST_NAME_LINE ? unadorned(line) : "";
    const char *space = strrchr(name, ' ');
    bool marked = strpbrk(space ?: name, "./") && !text_ends(name, ".") && !strchr(name, '`');
    bool alone = adjacent && !line_ends(line, ":");
    return (space ? marked && alone : marked || (alone && *name && !text_ends(name, "."))) ? name
                                                                                           : NULL;
}

/* The path above the block, or the last block's if only fences lie between the two. */
static const char *find_path(const struct parser *parser, size_t start)
{
    bool adjacent = true;
    for (size_t at = start; at > parser->prose; at--) {
        struct line line = line_bare(parser->lines->items[at - 1]);
        if (line_is_fence(line)) {
            const char *label = line_text(line, 3), *space = strrchr(label, ' ');
            label = space ? space + 1 : label;
            if (at == start && strpbrk(label, "./"))
                return unadorned((struct line){label, strlen(label)});
        } else if (line.length == 0) {
            adjacent = false;
        } else if (!line_starts(line, "<")) { /* Aider's other fences are tags, such as <source>. */
            return name_in(line, adjacent);
        }
    }
    return parser->path;
}

struct block {
    size_t start, divider, end; /* the lines of its markers */
    size_t indent;
};

static struct line line_of(const struct parser *parser, const struct block *block, size_t at)
{
    return line_dedented(line_at(parser->lines, at), block->indent);
}

/* Only markers as wide as the first count, so wider ones can hold text with the usual ones. */
static bool find_markers(const struct parser *parser, struct block *block, struct error *err)
{
    size_t width = marker_width(line_of(parser, block, block->start), '<', " SEARCH");
    size_t number = block->start + 1;
    for (block->end = number; block->end < parser->lines->count; block->end++) {
        struct line line = line_of(parser, block, block->end);
        if (marker_width(line, '>', " REPLACE") == width)
            return block->divider ||
                   fail(err, "the block at line %zu of the patch has no '=======' line", number);
        if (marker_width(line, '<', " SEARCH") == width)
            return fail(err,
                        "the block at line %zu of the patch has no '>>>>>>> REPLACE' before the "
                        "next one, at line %zu",
                        number, block->end + 1);
        if (marker_width(line, '=', "") != width)
            continue;
        if (block->divider)
            return fail(err,
                        "the block at line %zu of the patch has a '=======' at lines %zu and %zu; "
                        "if one is the file's own, make the block's three markers longer",
                        number, block->divider + 1, block->end + 1);
        block->divider = block->end;
    }
    return fail(err, CUT_OFF ": the block at line %zu has no '>>>>>>> REPLACE'", number);
}

/* What the two halves start and end with becomes context, which keeps the file's own bytes. */
static struct hunk hunk_of(const struct parser *parser, const struct block *block)
{
    const struct line *all = parser->lines->items;
    struct hunk hunk = {.patch_line = block->start + 1};
    size_t old = block->start + 1, old_end = block->divider;
    size_t new = block->divider + 1, new_end = block->end;
    while (old < old_end && line_trimmed(all[old]).length == 0)
        old++;
    if (old < old_end) /* Empty lines alone are no text to search for. */
        old = block->start + 1;
    for (; old < old_end && new < new_end &&line_equal(all[old], all[new], false); old++, new ++)
        hunk_add(&hunk, ' ', line_of(parser, block, old));
    for (; old < old_end && new < new_end &&line_equal(all[old_end - 1], all[new_end - 1], false);
         old_end--)
        new_end--;
    for (; old < old_end; old++)
        hunk_add(&hunk, '-', line_of(parser, block, old));
    for (; new < block->end; new ++)
        hunk_add(&hunk, new < new_end ? '+' : ' ', line_of(parser, block, new));
    return hunk;
}

static bool add_block(struct parser *parser, const struct block *block, struct error *err)
{
    struct patch *patch = parser->patch;
    const char *path = parser->path = find_path(parser, block->start);
    if (!path)
        return fail(err,
                    "the block at line %zu of the patch names no file; put the path alone on the "
                    "line above it, or above its fence",
                    block->start + 1);
    size_t *index = map_get(&parser->sections, path);
    if (!index) {
        map_put(&parser->sections, path, index = arena_new(size_t, 1));
        *index = patch->sections.count;
        struct section section = {.patch_line = block->start + 1, .from = path, .to = path};
        if (!patch_add_section(patch, section, err))
            return false;
    }
    list_push(&patch->sections.items[*index], hunk_of(parser, block));
    parser->prose = block->end + 1;
    return true;
}

bool blocks_parse(const struct lines *lines, struct patch *patch, struct error *err)
{
    struct parser parser = {.patch = patch, .lines = lines};
    for (size_t at = 0; at < lines->count; at++) {
        struct line whole = lines->items[at], line = line_dedented(whole, whole.length);
        struct block block = {.start = at, .indent = whole.length - line.length};
        if (marker_width(line, '>', " REPLACE"))
            return fail(err, "line %zu of the patch ends a block that has no '<<<<<<< SEARCH'",
                        at + 1);
        if (!check_one_form(patch, lines, at, err))
            return false;
        if (!block_starts(line))
            continue;
        if (!find_markers(&parser, &block, err) || !add_block(&parser, &block, err))
            return false;
        at = block.end;
    }
    return true;
}
