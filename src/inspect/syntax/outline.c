#include "inspect/syntax/outline.h"

#include "common/words.h"

#include <ctype.h>
#include <string.h>

struct builder {
    struct outline *outline;
    TSTreeCursor cursor;
    struct site *next;
};

static bool opens_scope(const struct outline *outline, const struct site *site)
{
    enum kind kind = site_kind(site);
    return !site->parent || site_is_function(site) || kind == FORM_CLASS || kind == FORM_BLOCK ||
           (outline->grammar->statement_scopes && (kind == FORM_IF || kind == FORM_LOOP));
}

static void add_site(struct builder *builder, TSNode node, struct site *parent, struct scope *scope)
{
    struct site *site = builder->next++;
    *site = (struct site){.node = node,
                          .form = node_form(builder->outline->syntax, node),
                          .parent = parent,
                          .field = ts_tree_cursor_current_field_name(&builder->cursor)};
    if (opens_scope(builder->outline, site)) {
        struct scope *inner = arena_new(struct scope, 1);
        *inner = (struct scope){.parent = scope, .owner = site};
        scope = inner;
    }
    site->scope = scope;
    if (ts_tree_cursor_goto_first_child(&builder->cursor)) {
        do {
            TSNode child = ts_tree_cursor_current_node(&builder->cursor);
            if (ts_node_is_named(child) && !node_is_comment(child))
                add_site(builder, child, site, scope);
        } while (ts_tree_cursor_goto_next_sibling(&builder->cursor));
        ts_tree_cursor_goto_parent(&builder->cursor);
    }
    site->end = builder->next;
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

/* The named function that `site` does nothing but define, or NULL. */
static struct site *function_defined_by(const struct outline *outline, struct site *site,
                                        const char **name)
{
    for (; site_has(site, IS_NAMER) || site_is_function(site); site = site_part(site, "$")) {
        if (!ts_node_is_null(name_of(site->node)))
            *name = node_text(outline->syntax, name_of(site->node));
        else if (site_is(site, "export_statement"))
            *name = "default";
        if (site_is_function(site))
            return *name ? site : NULL;
        if (site_kind(site_part(site, "0")) == FORM_DECLARE && site[1].end != site->end)
            break;
    }
    return NULL;
}

static const char *qualify(const char *owner, const char *name)
{
    return owner ? text_format("%s.%s", owner, text_shorten(name, 100)) : name;
}

static void find_functions(struct outline *outline, struct site *site, const char *owner)
{
    const struct function *around = site->function = site->parent ? site->parent->function : NULL;
    const char *name = NULL;
    bool is_found = around && site <= around->site && around->site < site->end;
    struct site *defined = is_found ? NULL : function_defined_by(outline, site, &name);
    if (defined) {
        struct nodes receiver =
            node_find_any(node_field(defined->node, "receiver"), "type_identifier");
        owner =
            qualify(receiver.count ? node_text(outline->syntax, receiver.items[0]) : owner, name);
        struct function *function = arena_new(struct function, 1);
        *function = (struct function){defined, site, name, owner};
        list_push(&outline->functions, function);
        site->function = function;
    } else if ((site_has(site, FORM_CLASS) || site_has(site, IS_OWNER)) &&
               !ts_node_is_null(name_of(site->node))) {
        owner = qualify(owner, node_text(outline->syntax, name_of(site->node)));
    }
    site_each(child, site)
        find_functions(outline, child, owner);
}

struct outline *outline_of(const struct syntax *syntax)
{
    struct site *sites = arena_new(struct site, ts_node_descendant_count(syntax->root));
    struct outline *outline = arena_new(struct outline, 1);
    *outline = (struct outline){.syntax = syntax, .grammar = syntax->grammar, .sites = sites};
    struct builder builder = {outline, ts_tree_cursor_new(syntax->root), sites};
    add_site(&builder, syntax->root, NULL, NULL);
    ts_tree_cursor_delete(&builder.cursor);
    find_functions(outline, sites, NULL);
    bind_variables(outline);
    return outline;
}

struct site *site_of(const struct outline *outline, TSNode node)
{
    struct site *low = outline->sites, *high = low->end;
    uint32_t start = ts_node_start_byte(node);
    while (low < high) {
        struct site *middle = low + (high - low) / 2;
        if (ts_node_start_byte(middle->node) < start)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < outline->sites->end && ts_node_start_byte(low->node) == start; low++)
        if (low->node.id == node.id)
            return low;
    return NULL;
}

enum kind site_kind(const struct site *site)
{
    return site ? site->form->kind : FORM_OTHER;
}

bool site_has(const struct site *site, enum kind kind)
{
    return site && (site->form->kinds >> kind & 1);
}

bool site_is(const struct site *site, const char *types)
{
    return site && word_in(ts_node_type(site->node), types);
}

bool site_is_function(const struct site *site)
{
    return site_kind(site) == FORM_FUNCTION || site_kind(site) == FORM_METHOD;
}

bool site_is_call(const struct site *site)
{
    return site_kind(site) == FORM_CALL || site_kind(site) == FORM_METHOD_CALL;
}

bool site_is_test_code(const struct outline *outline, const struct site *site)
{
    for (; site && outline->grammar->is_test_code; site = site->parent)
        if (outline->grammar->is_test_code(outline->syntax, site->node))
            return true;
    return false;
}

static struct site *follow(struct site *site, const char *path)
{
    size_t length = strcspn(path, ".|,)");
    int skip = isdigit((unsigned char)*path) ? *path - '0' : -1;
    site_each(child, site) {
        bool named =
            child->field && strncmp(child->field, path, length) == 0 && !child->field[length];
        if (named || skip-- == 0 || (*path == '$' && child->end == site->end))
            return path[length] == '.' ? follow(child, path + length + 1) : child;
    }
    return NULL;
}

struct site *site_part(struct site *site, const char *path)
{
    if (!site || !path)
        return NULL;
    struct site *part = follow(site, path);
    const char *other = path + strcspn(path, "|,)");
    return !part && *other == '|' ? site_part(site, other + 1) : part;
}

struct site *site_first(struct site *site)
{
    return site ? site_part(site, site->form->first) : NULL;
}

struct site *site_second(struct site *site)
{
    return site ? site_part(site, site->form->second) : NULL;
}

struct site *site_previous(struct site *site)
{
    if (!site || !site->parent || site == site->parent + 1)
        return NULL;
    struct site *previous = site - 1;
    while (previous->parent != site->parent)
        previous = previous->parent;
    return previous;
}

struct site *site_unwrapped(struct site *site)
{
    while (site_kind(site) == FORM_WRAPPER && site_first(site))
        site = site_first(site);
    return site;
}

struct site *site_function(struct site *site)
{
    do
        site = site ? site->parent : NULL;
    while (site && !site_is_function(site));
    return site;
}

const char *site_text(const struct outline *outline, const struct site *site)
{
    return site ? node_text(outline->syntax, site->node) : "";
}

const char *site_unquoted(const struct outline *outline, const struct site *site)
{
    const char *text = site_text(outline, site);
    return site_kind(site) == FORM_STRING && strlen(text) > 1
               ? text_copy(text + 1, strlen(text) - 2)
               : text;
}

const char *site_operator(const struct site *site)
{
    TSNode sign = site ? node_field(site->node, "operator") : (TSNode){0};
    return ts_node_is_null(sign) ? "" : ts_node_type(sign);
}

static struct site *keyword_value(const struct outline *outline, struct site *list,
                                  const char *keyword)
{
    site_each(item, list) {
        struct site *key = site_kind(item) == FORM_KEYWORD ? site_first(item) : NULL, *value = NULL;
        if (key &&
            text_equal(
                site_spelling(outline, site_kind(key) == FORM_STRING ? site_part(key, "0") : key),
                keyword))
            value = site_second(item);
        else if (site_is(item, "object"))
            value = keyword_value(outline, item, keyword);
        if (value)
            return value;
    }
    return NULL;
}

struct site *site_argument(const struct outline *outline, struct site *call, int position,
                           const char *keyword)
{
    struct site *list =
        site_kind(call) == FORM_CALL ? site_second(call) : site_part(call, "arguments");
    if (site_is(call, "command")) {
        site_each(word, call)
            if (text_equal(word->field, "argument") && position-- == 0)
                return word;
    }
    if (!list)
        return NULL;
    site_each(argument, list)
        if (site_kind(argument) != FORM_KEYWORD && position-- == 0)
            return argument;
    return keyword ? keyword_value(outline, list, keyword) : NULL;
}

const char *bare_name(const char *name)
{
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}
