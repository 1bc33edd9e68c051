#include "inspect/checks/units/outline.h"

#include "common/buffer.h"
#include "common/map.h"
#include "common/words.h"

#include <string.h>

/* Functions that have been met, but not yet read. */
struct backlog {
    struct function *items;
    size_t count;
};

struct builder {
    const struct syntax *syntax;
    const struct dialect *dialect;
    struct map *likenesses;
    unsigned *kinds; /* by symbol */
    const char *scope;
    struct backlog backlog;
    struct outline outline;
};

/* A statement while its own tokens are being read. */
struct reading {
    struct statement *statement;
    struct buffer shape;
    TSNode function, body; /* of the function that it defines */
    bool in_run;           /* the last block is a run of statements without brackets */
};

static unsigned kind_of(struct builder *builder, TSNode node)
{
    TSSymbol symbol = ts_node_symbol(node);
    if (symbol >= ts_language_symbol_count(ts_node_language(node)))
        return KNOWN;
    if (!builder->kinds[symbol])
        builder->kinds[symbol] = dialect_kind_of(builder->dialect, node);
    return builder->kinds[symbol];
}

static const char *intern(struct builder *builder, const char *text)
{
    const char *known = map_get(builder->likenesses, text);
    if (!known)
        map_put(builder->likenesses, text, text);
    return known ? known : text;
}

static bool is_inert(struct builder *builder, TSNode node, TSNode previous)
{
    return (kind_of(builder, node) & INERT) ||
           (builder->dialect->is_inert && ts_node_child_count(node) > 0 &&
            builder->dialect->is_inert(builder->syntax, node, previous));
}

static TSNode name_of(TSNode node)
{
    static const char *const fields[] = {"name", "left", "key", "property", "declarator"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        TSNode name = node_field(node, fields[i]);
        if (!ts_node_is_null(name))
            return text_ends(ts_node_type(name), "_declarator") ? name_of(name) : name;
    }
    if (node_is_any(node, "parenthesized_declarator", "reference_declarator"))
        return name_of(ts_node_named_child(node, 0));
    return node_is(node, "impl_item") ? node_field(node, "type") : (TSNode){0};
}

/* The named function that `node` does nothing but define, or a null node. */
static TSNode function_defined_by(struct builder *builder, TSNode node, const char **name)
{
    *name = NULL;
    for (unsigned kind = kind_of(builder, node); kind & (NAMER | FUNCTION);
         kind = kind_of(builder, node)) {
        TSNode own_name = name_of(node);
        if (!ts_node_is_null(own_name))
            *name = node_text(builder->syntax, own_name);
        else if (node_is(node, "export_statement"))
            *name = "default";
        if (kind & FUNCTION)
            return *name ? node : (TSNode){0};
        struct nodes children = node_children(node);
        if (children.count == 0 ||
            (children.count > 1 && node_is(children.items[0], "variable_declarator")))
            break;
        node = children.items[children.count - 1];
    }
    return (TSNode){0};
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
        else if (!is_inert(builder, child, i ? children.items[i - 1] : (TSNode){0}))
            add_statement(builder, block, child);
    }
}

static struct block block_of(struct builder *builder, TSNode node)
{
    struct block block = {0};
    if (kind_of(builder, node) & BLOCK)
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

static const char *qualify(const char *scope, const char *name)
{
    return scope ? text_format("%s.%s", scope, text_shorten(name, 100)) : name;
}

/* A named function is a unit of its own, and no part of the code around it. */
static bool take_function(struct builder *builder, TSNode node)
{
    struct function function = {0};
    function.node = function_defined_by(builder, node, &function.name);
    if (ts_node_is_null(function.node))
        return false;
    const char *scope = builder->scope;
    struct nodes receiver = node_find_any(node_field(function.node, "receiver"), "type_identifier");
    if (receiver.count > 0)
        scope = node_text(builder->syntax, receiver.items[0]);
    function.qualified = qualify(scope, function.name);
    function.definition = start_reading(node).statement;
    if (ts_node_is_null(builder->outline.first_definition))
        builder->outline.first_definition = node;
    list_push(&builder->backlog, function);
    return true;
}

static void read_function(struct builder *builder, struct function function)
{
    builder->scope = function.qualified;
    struct reading reading = {.statement = function.definition};
    reading.function = function.node;
    reading.body = node_field(function.node, "body");
    read_node(builder, &reading, function.definition->node);
    if (!ts_node_is_null(reading.body))
        function.body = block_of(builder, reading.body);
    list_push(&reading.statement->blocks, function.body);
    add_likenesses(builder, &reading);
    list_push(&builder->outline.functions, function);
}

static void add_statement(struct builder *builder, struct block *block, TSNode node)
{
    if (take_function(builder, node))
        return;
    struct reading reading = start_reading(node);
    if (kind_of(builder, node) & BLOCK)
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

static void read_child(struct builder *builder, struct reading *reading, unsigned parent_kind,
                       TSNode child, const char *field)
{
    struct statement *statement = reading->statement;
    unsigned kind = kind_of(builder, child);
    bool is_branch = (kind & STATEMENT) && !(parent_kind & CASE) &&
                     word_in(field, "body consequence alternative");
    bool follows_label =
        (parent_kind & CASE) && ts_node_is_named(child) && (!field || text_equal(field, "body"));
    if (holds(child, reading->function)) {
        read_node(builder, reading, child);
        return;
    }
    if ((kind & BLOCK) || is_branch) {
        list_push(&statement->blocks, block_of(builder, child));
        reading->in_run = false;
    } else if ((kind & (STATEMENT | CLAUSE)) || follows_label) {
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
    unsigned kind = kind_of(builder, node);
    /* The separators of a loop's header say which of its parts are left out. */
    bool keeps_semicolons = node_is_any(node, "for_statement", "for_clause");
    TSNode previous = {0};
    size_t before_previous = 0;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        size_t length = reading->shape.length;
        if (is_inert(builder, child, previous)) {
            if (node_is(child, "type") && node_is_any(previous, ":", "->"))
                buffer_text(&reading->shape)[reading->shape.length = before_previous] = '\0';
        } else if ((keeps_semicolons && node_is(child, ";")) ||
                   (node_is(child, ",") && node_is_any(previous, ",", "["))) {
            buffer_add_text(&reading->shape, "; ");
        } else if (!ts_node_eq(child, reading->body)) {
            read_child(builder, reading, kind, child, ts_tree_cursor_current_field_name(&cursor));
        }
        previous = child;
        before_previous = length;
    }
    ts_tree_cursor_delete(&cursor);
}

static void read_token(struct builder *builder, struct reading *reading, TSNode node)
{
    unsigned kind = kind_of(builder, node);
    list_push(&reading->statement->own, node);
    reading->statement->only_keywords &= !ts_node_is_named(node);
    if (kind & PUNCTUATION)
        return;
    const char *text =
        (kind & LITERAL) ? node_shape(builder->syntax, node) : node_text(builder->syntax, node);
    buffer_format(&reading->shape, "%zu:%s", strlen(text), text);
}

static void read_node(struct builder *builder, struct reading *reading, TSNode node)
{
    node = without_type_cast(builder->syntax, node);
    unsigned kind = kind_of(builder, node);
    if (ts_node_child_count(node) == 0 || (kind & LITERAL)) {
        read_token(builder, reading, node);
        return;
    }
    const char *outer = builder->scope;
    if ((kind & CLASS) && !ts_node_is_null(name_of(node)))
        builder->scope = qualify(outer, node_text(builder->syntax, name_of(node)));
    if (!(kind & TRANSPARENT)) {
        bool is_tuple = node_is_any(node, "expression_list", "pattern_list", "tuple_pattern");
        buffer_add_text(&reading->shape, is_tuple ? "tuple" : ts_node_type(node));
        buffer_add_text(&reading->shape, "(");
    }
    read_children(builder, reading, node);
    buffer_add_text(&reading->shape, (kind & TRANSPARENT) ? "" : ")");
    builder->scope = outer;
}

static struct builder read_top_level(const struct syntax *syntax, struct map *likenesses)
{
    struct builder builder = {.syntax = syntax, .likenesses = likenesses};
    if (!syntax)
        return builder;
    builder.dialect = dialect_of(syntax->language);
    builder.kinds = arena_new(unsigned, ts_language_symbol_count(ts_node_language(syntax->root)));
    add_statements(&builder, &builder.outline.top, syntax->root);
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
            const struct function *function = &backlogs[side].items[i];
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

void outline_both(const struct syntax *before, const struct syntax *after, struct outline *old,
                  struct outline *new)
{
    struct map likenesses = {0};
    struct builder sides[2] = {read_top_level(before, &likenesses),
                               read_top_level(after, &likenesses)};
    while (sides[0].backlog.count + sides[1].backlog.count > 0)
        read_backlogs(sides);
    *old = sides[0].outline;
    *new = sides[1].outline;
}
