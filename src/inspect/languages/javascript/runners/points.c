/* Gives each line of a file to the statement or function that decides whether it ran. */
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/languages/language.h"
#include "inspect/project/index.h"

#include <string.h>

struct painter {
    const struct syntax *syntax;
    struct points *points;
    size_t count;
    /* The last position that was converted, so that a long line is not counted again and again. */
    uint32_t byte, row, column;
};

static bool is_function(TSNode node)
{
    return ts_node_is_named(node) &&
           node_is_any(node, "function_declaration", "function_expression", "arrow_function",
                       "generator_function", "generator_function_declaration", "method_definition");
}

static bool is_erased(TSNode node)
{
    return node_is_comment(node) ||
           node_is_any(node, "hash_bang_line", "interface_declaration", "type_alias_declaration",
                       "ambient_declaration", "function_signature", "method_signature",
                       "abstract_method_signature", "index_signature", "empty_statement") ||
           (node_is(node, "export_statement") &&
            !ts_node_is_null(node_field(node, "declaration")) &&
            is_erased(node_field(node, "declaration"))) ||
           (node_is_any(node, "import_statement", "export_statement") &&
            node_is(ts_node_child(node, 1), "type"));
}

static bool is_statement(TSNode node)
{
    return text_ends(ts_node_type(node), "_statement") ||
           node_is_any(node, "lexical_declaration", "variable_declaration", "class_declaration",
                       "abstract_class_declaration", "enum_declaration", "switch_case",
                       "switch_default", "catch_clause");
}

/* Imports and bare exports are moved about by every transformer. */
static bool is_linkage(TSNode node)
{
    return node_is(node, "import_statement") ||
           (node_is(node, "export_statement") && ts_node_is_null(node_field(node, "declaration")) &&
            ts_node_is_null(node_field(node, "value")));
}

static uint32_t utf16_column(struct painter *painter, TSPoint point, uint32_t byte)
{
    if (point.row != painter->row || byte < painter->byte) {
        painter->byte = byte - point.column;
        painter->row = point.row;
        painter->column = 0;
    }
    for (; painter->byte < byte; painter->byte++) {
        unsigned char unit = (unsigned char)painter->syntax->text[painter->byte];
        painter->column += unit >= 0xf0 ? 2 : (unit & 0xc0) != 0x80;
    }
    return painter->column;
}

static size_t add_span(struct painter *painter, TSNode node)
{
    TSPoint start = ts_node_start_point(node), end = ts_node_end_point(node);
    /* The end only bounds a search, so bytes are exact enough for it. */
    const int span[] = {(int)start.row, (int)utf16_column(painter, start, ts_node_start_byte(node)),
                        (int)end.row, (int)end.column};
    json_push(painter->points->spans, cJSON_CreateIntArray(span, COUNT_OF(span)));
    return ++painter->count;
}

static void claim_lines(const struct painter *painter, TSNode token, size_t owner)
{
    for (size_t line = node_line(token); line <= node_last_line(token); line++)
        if (line <= painter->points->lines && painter->points->owners[line] == OWNER_NONE)
            painter->points->owners[line] = owner;
}

/* A line belongs to the owner of its first token. Tokens that only shape blocks do not count. */
static void paint(struct painter *painter, TSNode node, size_t owner, bool in_function)
{
    if (is_erased(node))
        return;
    size_t *owners = painter->points->owners;
    TSNode body = node_field(node, "body");
    if (is_function(node) && !ts_node_is_null(body)) {
        owner = add_span(painter, body);
        /* Merely defining a function does not test it. A callback's first line stays with the
         * statement that passes it on. */
        if (!in_function || owners[node_line(node)] == OWNER_NONE)
            owners[node_line(node)] = owner;
        in_function = true;
    } else if (is_linkage(node)) {
        owner = OWNER_MODULE;
    } else if (is_statement(node)) {
        owner = add_span(painter, node);
    }
    bool is_block = node_is_any(node, "statement_block", "class_body", "switch_body", "else_clause",
                                "finally_clause", "program");
    if (!ts_node_child_count(node) && !is_block)
        claim_lines(painter, node, owner);
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if (!is_block || ts_node_is_named(child))
            paint(painter, child, owner, in_function);
    }
    ts_tree_cursor_delete(&cursor);
    if (is_function(node) && owners[node_last_line(node)] == OWNER_NONE)
        owners[node_last_line(node)] = owner;
}

bool points_of(const char *path, struct points *points, struct error *err)
{
    const char *text = project_read(path);
    if (!text)
        return fail(err, "it cannot be read");
    struct syntax syntax;
    if (!syntax_parse(language_of(path, text, strlen(text)), text, strlen(text), &syntax, err))
        return false;
    *points = (struct points){.spans = cJSON_CreateArray(), .lines = 1};
    for (const char *at = syntax.text;
         (at = memchr(at, '\n', syntax.length - (size_t)(at - syntax.text))); at++)
        points->lines++;
    points->owners = arena_new(size_t, points->lines + 1);
    paint(&(struct painter){.syntax = &syntax, .points = points}, syntax.root, OWNER_MODULE, false);
    return true;
}

bool is_measurable(const char *path)
{
    const char *text = project_read(path);
    const struct language *language = text ? language_of(path, text, strlen(text)) : NULL;
    return language && text_is(language->name, "javascript", "typescript");
}
