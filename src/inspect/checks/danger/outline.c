#include "inspect/checks/danger/outline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct builder {
    struct outline *outline;
    TSTreeCursor cursor;
    struct site *next;
    const struct form **forms; /* by symbol */
    uint32_t symbols;
};

static const struct form *form_at(struct builder *builder, TSNode node)
{
    uint32_t symbol = ts_node_symbol(node);
    const struct form **form =
        &builder->forms[symbol < builder->symbols ? symbol : builder->symbols];
    if (!*form)
        *form = form_of(builder->outline->semantics, ts_node_type(node));
    return *form;
}

static bool opens_scope(const struct outline *outline, const struct site *site)
{
    enum form_kind kind = site_kind(site);
    return !site->parent || site_is_function(site) || kind == FORM_CLASS || kind == FORM_BLOCK ||
           (outline->semantics->statement_scopes && (kind == FORM_IF || kind == FORM_LOOP));
}

static void add_site(struct builder *builder, TSNode node, struct site *parent, struct scope *scope)
{
    struct site *site = builder->next++;
    *site = (struct site){.node = node,
                          .form = form_at(builder, node),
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

/* The sites are most of the memory, and most files are done with at once: hence not the arena. */
struct outline *outline_open(const struct syntax *syntax)
{
    struct site *sites = calloc(ts_node_descendant_count(syntax->root), sizeof(*sites));
    if (!sites)
        return NULL;
    struct outline *outline = arena_new(struct outline, 1);
    *outline = (struct outline){
        .syntax = syntax, .semantics = semantics_of(syntax->language), .sites = sites};
    uint32_t symbols = ts_language_symbol_count(syntax->language->parser());
    struct builder builder = {outline, ts_tree_cursor_new(syntax->root), sites,
                              arena_alloc(symbols + 1, sizeof(void *)), symbols};
    add_site(&builder, syntax->root, NULL, NULL);
    ts_tree_cursor_delete(&builder.cursor);
    bind_variables(outline);
    return outline;
}

void outline_close(struct outline *outline)
{
    if (outline)
        free(outline->sites);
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

enum form_kind site_kind(const struct site *site)
{
    return site ? site->form->kind : FORM_OTHER;
}

bool site_is(const struct site *site, const char *type)
{
    return site && node_is(site->node, type);
}

bool site_is_function(const struct site *site)
{
    return site_kind(site) == FORM_FUNCTION || site_kind(site) == FORM_METHOD;
}

bool site_is_call(const struct site *site)
{
    return site_kind(site) == FORM_CALL || site_kind(site) == FORM_METHOD_CALL;
}

static struct site *follow(struct site *site, const char *path)
{
    size_t length = strcspn(path, ".|");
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
    const char *other = part ? NULL : strchr(path, '|');
    return other ? site_part(site, other + 1) : part;
}

struct site *site_first(struct site *site)
{
    return site ? site_part(site, site->form->first) : NULL;
}

struct site *site_second(struct site *site)
{
    return site ? site_part(site, site->form->second) : NULL;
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
