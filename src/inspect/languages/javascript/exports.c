/* What an ES or CommonJS module exports. Any form that is not plain leaves it open. */
#include "inspect/languages/javascript/names.h"

#include <string.h>

static void add_name(const struct syntax *syntax, TSNode node, struct strings *names)
{
    const char *text = node_text(syntax, node);
    strings_add(names, node_is(node, "string") ? text_copy(text + 1, strlen(text) - 2) : text);
}

static void read_export(const struct syntax *syntax, TSNode node, struct module_facts *facts)
{
    struct nodes parts = node_parts(node), names = {0};
    bool is_default = false;
    for (size_t i = 0; i < parts.count; i++) {
        TSNode part = parts.items[i];
        is_default |= node_is(part, "default");
        facts->is_open |= node_is(part, "=");
        if (node_is(part, "*"))
            add_name(syntax, node_field(node, "source"), &facts->stars);
        struct nodes items =
            node_is(part, "export_clause") ? node_children(part) : (struct nodes){0};
        if (node_is(part, "namespace_export"))
            list_push(&items, part);
        for (size_t j = 0; j < items.count; j++)
            list_push(&names,
                      ts_node_child(items.items[j], ts_node_child_count(items.items[j]) - 1));
    }
    if (is_default)
        strings_add(&facts->exports, "default");
    else
        script_bound_names(node_field(node, "declaration"), &names);
    for (size_t i = 0; i < names.count; i++)
        add_name(syntax, names.items[i], &facts->exports);
}

static bool is_exports(const struct syntax *syntax, TSNode node)
{
    return node_is_any(node, "identifier", "member_expression") &&
           text_is(node_text(syntax, node), "exports", "module.exports");
}

/* Whether the statement is `exports.name = ...` or `module.exports = {...}`. */
static bool read_assignment(const struct syntax *syntax, TSNode node, struct module_facts *facts)
{
    TSNode left = node_field(node, "left"), right = node_field(node, "right");
    if (node_is(left, "member_expression") && is_exports(syntax, node_field(left, "object"))) {
        add_name(syntax, node_field(left, "property"), &facts->exports);
        return true;
    }
    if (!is_exports(syntax, left) || !node_is(right, "object"))
        return false;
    struct nodes members = node_children(right);
    for (size_t i = 0; i < members.count; i++) {
        TSNode member = members.items[i];
        TSNode key = ts_node_child_count(member) == 0
                         ? member
                         : node_field(member, node_is(member, "pair") ? "key" : "name");
        if (!node_is_any(key, "shorthand_property_identifier", "property_identifier", "string"))
            return false;
        add_name(syntax, key, &facts->exports);
    }
    return true;
}

void script_exports(const struct syntax *syntax, struct module_facts *facts)
{
    size_t es_exports = 0, plain_assignments = 0, mentions = 0;
    struct nodes statements = node_children(syntax->root);
    for (size_t i = 0; i < statements.count; i++) {
        TSNode statement = statements.items[i], inner = ts_node_named_child(statement, 0);
        if (node_is(statement, "export_statement")) {
            read_export(syntax, statement, facts);
            es_exports++;
        } else if (node_is(inner, "assignment_expression")) {
            plain_assignments += read_assignment(syntax, inner, facts);
        }
    }
    for (const char *at = strstr(syntax->text, "exports"); at; at = strstr(at + 1, "exports")) {
        uint32_t offset = (uint32_t)(at - syntax->text);
        mentions += text_ends(
            ts_node_type(ts_node_descendant_for_byte_range(syntax->root, offset, offset + 1)),
            "identifier");
        if (mentions > plain_assignments)
            break;
    }
    if (es_exports == 0)
        facts->inherited = "default hasOwnProperty toString";
    facts->is_open |= mentions > plain_assignments || es_exports + plain_assignments == 0;
}
