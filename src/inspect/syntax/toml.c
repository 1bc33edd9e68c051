#include "inspect/syntax/toml.h"

#include "common/buffer.h"
#include "common/map.h"
#include "inspect/syntax/syntax.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST 32
#define PARSE_MICROSECONDS 30000000
/* The member that holds the text of a document with errors. No valid one has such a key. */
#define UNREAD "\xff"

const TSLanguage *tree_sitter_toml(void);

struct place {
    cJSON *table;
    const char *path; /* ends in a dot, but for the top's */
    int depth;
};

/* A table's header, or a pair that is not within another. */
struct line {
    const char *text, *table, *path;
};

struct document {
    struct syntax syntax;
    cJSON *top;
    struct {
        struct line *items;
        size_t count;
    } lines;
};

/* JSON has TOML's escapes, but for \U. */
static const char *unescaped(const char *escape)
{
    unsigned long code = escape[1] == 'U' ? strtoul(escape + 2, NULL, 16) : 0;
    if (code > 0xFFFF)
        escape = text_format("\\u%04lx\\u%04lx", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
    else if (code)
        escape = text_format("\\u%04lx", code);
    return cJSON_GetStringValue(cJSON_Parse(text_format("\"%s\"", escape))) ?: "";
}

static const char *read_text(const struct syntax *syntax, TSNode node)
{
    const char *whole = node_text(syntax, node);
    size_t marks = text_starts(whole, "\"\"\"") || text_starts(whole, "'''") ? 3 : 1;
    if (!node_is_any(node, "string", "quoted_key") || strlen(whole) < 2 * marks)
        return whole;
    const char *at = whole + marks, *end = whole + strlen(whole) - marks;
    at += text_starts(at, "\r\n") ? 2 : *at == '\n';
    struct buffer text = {0};
    struct nodes escapes =
        *whole == '"' && strchr(whole, '\\') ? node_children(node) : (struct nodes){0};
    list_each(child, &escapes) {
        const char *escape = node_text(syntax, *child);
        const char *start = whole + (ts_node_start_byte(*child) - ts_node_start_byte(node));
        if (*escape != '\\' || start < at || start + strlen(escape) > end)
            continue;
        buffer_format(&text, "%.*s%s", (int)(start - at), at, unescaped(escape));
        at = start + strlen(escape);
        at += text_ends(escape, "\n") ? strspn(at, " \t\r\n") : 0;
    }
    return text_format("%s%.*s", buffer_text(&text), at < end ? (int)(end - at) : 0, at);
}

/* Of an array of tables, the latest. Such an array counts them in its `valueint`. */
static void enter(struct place *place, const char *name)
{
    cJSON *member = json_get(place->table, name);
    place->path = text_format("%s%s.", place->path, name);
    if (cJSON_IsArray(member) && member->child) {
        place->path = text_format("%s%d.", place->path, member->valueint - 1);
        member = member->child->prev;
    }
    place->table =
        cJSON_IsObject(member) ? member : json_set(place->table, name, cJSON_CreateObject());
}

/* Returns the last part of a dotted key, and moves to where that part belongs. */
static const char *read_key(const struct syntax *syntax, TSNode key, struct place *place)
{
    if (!node_is(key, "dotted_key") || ++place->depth > DEEPEST)
        return read_text(syntax, key);
    enter(place, read_key(syntax, ts_node_named_child(key, 0), place));
    return read_text(syntax, ts_node_named_child(key, 1));
}

static cJSON *read_value(const struct syntax *syntax, TSNode node, int depth);

/* Returns its path. */
static const char *read_pair(const struct syntax *syntax, TSNode pair, struct place place)
{
    struct nodes parts = node_children(pair);
    if (!node_is(pair, "pair") || parts.count < 2)
        return place.path;
    const char *name = read_key(syntax, parts.items[0], &place);
    cJSON_AddItemToObject(place.table, name, read_value(syntax, parts.items[1], place.depth + 1));
    return text_format("%s%s.", place.path, name);
}

static cJSON *read_value(const struct syntax *syntax, TSNode node, int depth)
{
    bool is_array = node_is(node, "array");
    if ((!is_array && !node_is(node, "inline_table")) || depth > DEEPEST)
        return cJSON_CreateString(read_text(syntax, node));
    cJSON *container = is_array ? cJSON_CreateArray() : cJSON_CreateObject();
    struct nodes items = node_children(node);
    for (size_t i = 0; i < items.count; i++)
        if (is_array)
            json_push(container, read_value(syntax, items.items[i], depth + 1));
        else
            read_pair(syntax, items.items[i], (struct place){container, "", depth});
    return container;
}

static void read_header(struct document *document, TSNode table, struct place *place)
{
    const char *name = read_key(&document->syntax, ts_node_named_child(table, 0), place);
    if (node_is(table, "table_array_element")) {
        cJSON *array = json_array_at(place->table, name);
        json_push_object(array);
        array->valueint++;
    }
    enter(place, name);
    const char *start = document->syntax.text + ts_node_start_byte(table);
    list_push(&document->lines,
              (struct line){text_copy(start, strcspn(start, "\n")), NULL, place->path});
}

static void read_table(struct document *document, TSNode table, bool is_top)
{
    struct place place = {document->top, "", 0};
    struct nodes members = node_children(table);
    if (!is_top)
        read_header(document, table, &place);
    list_each(member, &members) {
        if (is_top && node_is_any(*member, "table", "table_array_element"))
            read_table(document, *member, false);
        else if (node_is(*member, "pair"))
            list_push(&document->lines,
                      (struct line){node_text(&document->syntax, *member), place.path,
                                    read_pair(&document->syntax, *member, place)});
    }
}

/* Not by syntax_read: lockfiles are larger than any source that it takes. */
static struct document read_document(const char *text)
{
    struct document document = {.syntax = {.text = text, .length = strlen(text)},
                                cJSON_CreateObject()};
    if (!*text)
        return document;
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, tree_sitter_toml());
    ts_parser_set_timeout_micros(parser, PARSE_MICROSECONDS);
    TSTree *tree = ts_parser_parse_string(parser, NULL, text, (uint32_t)document.syntax.length);
    ts_parser_delete(parser);
    if (tree)
        read_table(&document, ts_tree_root_node(tree), true);
    if (!tree || ts_node_has_error(ts_tree_root_node(tree)))
        json_set_text(document.top, UNREAD, text);
    ts_tree_delete(tree);
    return document;
}

cJSON *toml_parse(const char *text)
{
    return read_document(text ?: "").top;
}

bool toml_is_valid(const char *text)
{
    struct document document = read_document(text);
    struct map defined = {0};
    list_each(line, &document.lines) {
        if (map_get(&defined, line->path))
            return false;
        map_put(&defined, line->path, line);
    }
    return !json_get(document.top, UNREAD);
}

cJSON *toml_get(const cJSON *table, const char *path)
{
    struct strings names = text_split(path, '.');
    strings_each(name, &names)
        table = json_get(table, name);
    return (cJSON *)table;
}

static bool is_among(const char *path, const char *keys)
{
    return fnmatch(text_format("@(%s|" UNREAD ").*", keys), path, FNM_EXTMATCH) == 0;
}

static void select_below(const cJSON *value, const char *path, const char *keys,
                         struct strings *lines)
{
    int index = 0;
    json_each(member, value) {
        const char *below =
            text_format("%s%s.", path, member->string ?: text_format("%d", index++));
        if (!member->child && is_among(below, keys))
            strings_add(lines, text_format("%.*s=%s", (int)strlen(below) - 1, below,
                                           json_print_exact(member)));
        select_below(member, below, keys, lines);
    }
}

const char *toml_select(const cJSON *document, const char *keys)
{
    struct strings lines = {0};
    select_below(document, "", keys, &lines);
    strings_sort(&lines);
    return strings_join(&lines, "\n");
}

const char *toml_restore(const char *before, const char *after, const char *keys)
{
    struct document old = read_document(before), new = read_document(after);
    struct buffer text = {0}, tables = {0};
    struct map pairs = {0}; /* from a table that stays to the lines that it gets back */
    list_each(line, &old.lines) {
        if (is_among(line->table ?: line->path, keys))
            buffer_format(&tables, "%s\n", line->text);
        else if (is_among(line->path, keys))
            map_put(&pairs, line->table,
                    text_format("%s%s\n", (char *)map_get(&pairs, line->table) ?: "", line->text));
    }
    buffer_add_text(&text, map_get(&pairs, "") ?: "");
    list_each(line, &new.lines)
        if (!is_among(line->path, keys))
            buffer_format(&text, "%s\n%s", line->text,
                          (line->table ? NULL : (char *)map_get(&pairs, line->path)) ?: "");
    buffer_add_text(&text, buffer_text(&tables));
    bool restored =
        !json_get(new.top, UNREAD) &&
        text_equal(toml_select(toml_parse(buffer_text(&text)), keys), toml_select(old.top, keys));
    return restored ? buffer_text(&text) : NULL;
}
