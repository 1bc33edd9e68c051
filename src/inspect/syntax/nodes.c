/* Reading a tree's nodes. */
#include "inspect/syntax/syntax.h"

#include <string.h>

bool node_is(TSNode node, const char *type)
{
    return !ts_node_is_null(node) && strcmp(ts_node_type(node), type) == 0;
}

bool node_in(TSNode node, const char *const *types)
{
    return !ts_node_is_null(node) && text_in(ts_node_type(node), types);
}

bool node_is_comment(TSNode node)
{
    return !ts_node_is_null(node) && text_ends(ts_node_type(node), "comment");
}

TSNode node_field(TSNode node, const char *field)
{
    return ts_node_is_null(node)
               ? node
               : ts_node_child_by_field_name(node, field, (uint32_t)strlen(field));
}

const char *node_text(const struct syntax *syntax, TSNode node)
{
    if (ts_node_is_null(node))
        return "";
    uint32_t start = ts_node_start_byte(node);
    return text_copy(syntax->text + start, ts_node_end_byte(node) - start);
}

unsigned node_line(TSNode node)
{
    return ts_node_is_null(node) ? 0 : ts_node_start_point(node).row + 1;
}

unsigned node_last_line(TSNode node)
{
    if (ts_node_is_null(node))
        return 0;
    /* A node that takes in its newline ends at the start of the next line. */
    TSPoint end = ts_node_end_point(node);
    return end.column == 0 && end.row >= node_line(node) ? end.row : end.row + 1;
}

static struct nodes children_of(TSNode node, bool tokens_too)
{
    struct nodes children = {0};
    if (ts_node_is_null(node) || ts_node_child_count(node) == 0)
        return children;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if ((tokens_too || ts_node_is_named(child)) && !node_is_comment(child))
            list_push(&children, child);
    }
    ts_tree_cursor_delete(&cursor);
    return children;
}

struct nodes node_children(TSNode node)
{
    return children_of(node, false);
}

struct nodes node_parts(TSNode node)
{
    return children_of(node, true);
}

static struct nodes find(const struct syntax *syntax, TSNode node, enum kind kind,
                         const char *const *types)
{
    struct nodes found = {0};
    if (ts_node_is_null(node))
        return found;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = true; more;) {
        TSNode current = ts_tree_cursor_current_node(&cursor);
        if (ts_node_is_named(current) &&
            (types ? node_in(current, types) : node_has(syntax, current, kind)))
            list_push(&found, current);
        if (ts_tree_cursor_goto_first_child(&cursor))
            continue;
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor))
            more = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    return found;
}

struct nodes node_find(TSNode node, const char *const *types)
{
    return find(NULL, node, FORM_OTHER, types);
}

struct nodes node_find_kind(const struct syntax *syntax, TSNode node, enum kind kind)
{
    return find(syntax, node, kind, NULL);
}
