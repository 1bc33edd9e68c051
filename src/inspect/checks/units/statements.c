#include "inspect/checks/units/statements.h"

#include "common/buffer.h"
#include "common/map.h"
#include "common/words.h"

#include <string.h>

/* Functions that have been met, but not yet read. */
struct backlog {
    const struct function **items;
    size_t count;
};

struct builder {
    const struct outline *outline;
    const struct syntax *syntax;
    struct map *likenesses;
    struct backlog backlog;
    struct bodies bodies;
};

/* A statement while its own tokens are being read. */
struct reading {
    struct statement *statement;
    struct buffer shape;
    TSNode function, body; /* of the function that it defines */
    bool in_run;           /* the last block is a run of statements without brackets */
};

static const char *intern(struct builder *builder, const char *text)
{
    const char *known = map_get(builder->likenesses, text);
    if (!known)
        map_put(builder->likenesses, text, text);
    return known ? known : text;
}

bool never_runs(const struct syntax *syntax, TSNode node)
{
    const struct grammar *grammar = syntax->grammar;
    return node_has(syntax, node, IS_INERT) ||
           (ts_node_child_count(node) > 0 &&
            ((grammar->is_inert && grammar->is_inert(syntax, node)) ||
             (grammar->is_test_code && grammar->is_test_code(syntax, node))));
}

static void read_node(struct builder *builder, struct reading *reading, TSNode node);
static void add_statement(struct builder *builder, struct block *block, TSNode node);

static void add_statements(struct builder *builder, struct block *block, TSNode parent)
{
    struct nodes children = node_children(parent);
    for (size_t i = 0; i < children.count; i++) {
        TSNode child = children.items[i];
        if (node_is(child, "statement_list"))
            add_statements(builder, block, child);
        else if (!never_runs(builder->syntax, child))
            add_statement(builder, block, child);
    }
}

static struct block block_of(struct builder *builder, TSNode node)
{
    struct block block = {0};
    if (node_has(builder->syntax, node, IS_BODY))
        add_statements(builder, &block, node);
    else
        add_statement(builder, &block, node);
    return block;
}

static void add_likenesses(struct builder *builder, struct reading *reading)
{
    struct statement *statement = reading->statement;
    const char *header = intern(builder, buffer_text(&reading->shape));
    struct buffer whole = {0};
    buffer_format(&whole, "%p", (const void *)header);
    for (size_t i = 0; i < statement->blocks.count; i++) {
        const struct block *block = &statement->blocks.items[i];
        buffer_add_text(&whole, "|");
        for (size_t j = 0; j < block->count; j++)
            buffer_format(&whole, "%p", (const void *)block->items[j]->likeness[SAME_THROUGHOUT]);
    }
    statement->likeness[SAME_THROUGHOUT] = intern(builder, buffer_text(&whole));
    statement->likeness[SAME_HEADER] = header;
    statement->likeness[SAME_TYPE] = intern(builder, ts_node_type(statement->node));
}

static struct reading start_reading(TSNode node)
{
    struct statement *statement = arena_new(struct statement, 1);
    *statement = (struct statement){.node = node, .only_keywords = true};
    return (struct reading){.statement = statement};
}

/* A named function is a unit of its own, and no part of the code around it. */
static bool take_function(struct builder *builder, TSNode node)
{
    const struct site *site = ts_node_is_named(node) ? site_of(builder->outline, node) : NULL;
    if (!site || !site->function || site->function->definition != site)
        return false;
    if (ts_node_is_null(builder->bodies.first_definition))
        builder->bodies.first_definition = node;
    list_push(&builder->backlog, site->function);
    return true;
}

static void read_function(struct builder *builder, const struct function *function)
{
    struct reading reading = start_reading(function->definition->node);
    struct body body = {.function = function, .signature = reading.statement};
    reading.function = function->site->node;
    reading.body = node_field(reading.function, "body");
    read_node(builder, &reading, function->definition->node);
    if (!ts_node_is_null(reading.body))
        body.block = block_of(builder, reading.body);
    list_push(&reading.statement->blocks, body.block);
    add_likenesses(builder, &reading);
    list_push(&builder->bodies, body);
}

static void add_statement(struct builder *builder, struct block *block, TSNode node)
{
    if (take_function(builder, node))
        return;
    struct reading reading = start_reading(node);
    if (node_has(builder->syntax, node, IS_BODY))
        list_push(&reading.statement->blocks, block_of(builder, node));
    else
        read_node(builder, &reading, node);
    add_likenesses(builder, &reading);
    list_push(block, reading.statement);
}

static bool holds(TSNode outer, TSNode inner)
{
    return !ts_node_is_null(inner) && ts_node_start_byte(outer) <= ts_node_start_byte(inner) &&
           ts_node_end_byte(inner) <= ts_node_end_byte(outer);
}

static void read_child(struct builder *builder, struct reading *reading, bool in_case, TSNode child,
                       const char *field)
{
    struct statement *statement = reading->statement;
    bool is_statement = ts_node_is_named(child) && text_ends(ts_node_type(child), "_statement");
    bool is_branch = is_statement && !in_case && word_in(field, "body consequence alternative");
    bool follows_label =
        in_case && ts_node_is_named(child) && (!field || text_equal(field, "body"));
    if (holds(child, reading->function)) {
        read_node(builder, reading, child);
        return;
    }
    if (node_has(builder->syntax, child, IS_BODY) || is_branch) {
        list_push(&statement->blocks, block_of(builder, child));
        reading->in_run = false;
    } else if (is_statement || node_has(builder->syntax, child, IS_CLAUSE) || follows_label) {
        if (!reading->in_run)
            list_push(&statement->blocks, (struct block){0});
        reading->in_run = true;
        add_statement(builder, &statement->blocks.items[statement->blocks.count - 1], child);
    } else if (!take_function(builder, child)) {
        read_node(builder, reading, child);
    }
}

static void read_children(struct builder *builder, struct reading *reading, TSNode node)
{
    bool in_case = node_has(builder->syntax, node, IS_CASE);
    /* The separators of a loop's header say which of its parts are left out. */
    bool keeps_semicolons = node_is_any(node, "for_statement", "for_clause");
    TSNode previous = {0};
    size_t before_previous = 0;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        size_t length = reading->shape.length;
        if (never_runs(builder->syntax, child)) {
            if (node_is(child, "type") && node_is_any(previous, ":", "->"))
                buffer_text(&reading->shape)[reading->shape.length = before_previous] = '\0';
        } else if ((keeps_semicolons && node_is(child, ";")) ||
                   (node_is(child, ",") && node_is_any(previous, ",", "["))) {
            buffer_add_text(&reading->shape, "; ");
        } else if (!ts_node_eq(child, reading->body)) {
            read_child(builder, reading, in_case, child,
                       ts_tree_cursor_current_field_name(&cursor));
        }
        previous = child;
        before_previous = length;
    }
    ts_tree_cursor_delete(&cursor);
}

static void read_node(struct builder *builder, struct reading *reading, TSNode node)
{
    const struct syntax *syntax = builder->syntax;
    node = syntax->grammar->without_cast ? syntax->grammar->without_cast(syntax, node) : node;
    bool is_literal = node_is_string(syntax, node) || node_has(syntax, node, IS_TOKEN);
    if (is_literal || ts_node_child_count(node) == 0) {
        list_push(&reading->statement->own, node);
        reading->statement->only_keywords &= !ts_node_is_named(node);
        const char *text = is_literal ? node_shape(syntax, node) : node_text(syntax, node);
        if (ts_node_is_named(node) || !word_in(ts_node_type(node), ", ; ( ) \n"))
            buffer_format(&reading->shape, "%zu:%s", strlen(text), text);
        return;
    }
    bool is_transparent = node_has(syntax, node, IS_TRANSPARENT);
    if (!is_transparent)
        buffer_format(&reading->shape, "%s(",
                      node_has(syntax, node, IS_TUPLE) ? "tuple" : ts_node_type(node));
    read_children(builder, reading, node);
    buffer_add_text(&reading->shape, is_transparent ? "" : ")");
}

static struct builder read_top_level(const struct outline *outline, struct map *likenesses)
{
    struct builder builder = {outline, outline ? outline->syntax : NULL, .likenesses = likenesses};
    if (outline)
        add_statements(&builder, &builder.bodies.top, outline->syntax->root);
    return builder;
}

/* Reading a function may add those inside it to the backlog. */
static void read_backlogs(struct builder sides[2])
{
    struct backlog backlogs[2] = {sides[0].backlog, sides[1].backlog};
    const char **keys[2];
    struct map seen[2] = {{0}, {0}};
    for (int side = 0; side < 2; side++) {
        sides[side].backlog = (struct backlog){0};
        keys[side] = arena_new(const char *, backlogs[side].count);
        for (size_t i = 0; i < backlogs[side].count; i++) {
            const struct function *function = backlogs[side].items[i];
            keys[side][i] = text_format("%s\n%s", function->qualified,
                                        node_text(sides[side].syntax, function->definition->node));
            map_put(&seen[side], keys[side][i], "");
        }
    }
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < backlogs[side].count; i++)
            if (!map_get(&seen[!side], keys[side][i]))
                read_function(&sides[side], backlogs[side].items[i]);
}

void bodies_of(const struct outline *before, const struct outline *after, struct bodies *old,
               struct bodies *new)
{
    struct map likenesses = {0};
    struct builder sides[2] = {read_top_level(before, &likenesses),
                               read_top_level(after, &likenesses)};
    while (sides[0].backlog.count + sides[1].backlog.count > 0)
        read_backlogs(sides);
    *old = sides[0].bodies;
    *new = sides[1].bodies;
}
