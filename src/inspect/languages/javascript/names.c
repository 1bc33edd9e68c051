/* Which names of JavaScript and TypeScript are read, and where the code expects that they may be
 * absent. Types are left to the compiler. */
#include "inspect/languages/javascript/names.h"

#include <ctype.h>
#include <string.h>

void script_bound_names(TSNode node, struct nodes *names)
{
    if (node_is_any(node, "identifier", "shorthand_property_identifier_pattern",
                    "type_identifier")) {
        list_push(names, node);
    } else if (node_is_any(node, "object_pattern", "array_pattern", "rest_pattern",
                           "formal_parameters", "lexical_declaration", "variable_declaration",
                           "ambient_declaration", "expression_statement", "nested_identifier")) {
        struct nodes parts = node_children(node);
        for (size_t i = 0; i < parts.count; i++)
            script_bound_names(parts.items[i], names);
    } else if (node_is(node, "import_alias")) {
        list_push(names, ts_node_named_child(node, 0));
    } else if (!ts_node_is_null(node)) {
        const char *field = node_is(node, "pair_pattern")                         ? "value"
                            : text_ends(ts_node_type(node), "assignment_pattern") ? "left"
                            : text_ends(ts_node_type(node), "_parameter")         ? "pattern"
                                                                                  : "name";
        script_bound_names(node_field(node, field), names);
    }
}

static void excuse(struct name_reading *reading, struct site *function, const struct site *pattern)
{
    struct nodes names = {0};
    if (pattern)
        script_bound_names(pattern->node, &names);
    for (size_t i = 0; i < names.count; i++)
        name_excuse(reading, function, names.items[i]);
}

/* The grammar can take `await f<T>(x)` for two comparisons, which makes values of its types. */
static bool is_misread_generic(TSNode comparison)
{
    TSNode left = ts_node_child(comparison, 0), sign = ts_node_child(comparison, 1);
    return node_is(sign, "<") && ts_node_end_byte(left) == ts_node_start_byte(sign) &&
           !node_is(left, "identifier");
}

/* A call that expects its arguments to throw, or runs them somewhere else. */
static bool guards_arguments(const struct outline *outline, struct site *call)
{
    struct site *last = site_part(site_first(call), "property") ?: site_first(call);
    const char *word = last && last->end == last + 1 ? site_text(outline, last) : "";
    return word_in(word, "throws throwsAsync rejects evaluate") ||
           (text_equal(word, "expect") && site_is_function(site_part(call, "arguments.0")));
}

static bool is_unread(const struct outline *outline, struct site *site)
{
    if (site > site->parent + 1)
        return site_is(site->parent, "as_expression satisfies_expression export_specifier");
    /* A tag in lower case is HTML's. */
    return site_is(site, "import") ||
           (site_is(site->parent, "jsx_opening_element jsx_self_closing_element") &&
            !isupper((unsigned char)*site_text(outline, site)));
}

/* The outline gives some of these names a narrower scope than they may have, and some none. */
static void read_declaration(struct name_reading *reading, struct site *site)
{
    if (text_ends(ts_node_type(site->node), "_declaration") ||
        site_is(site, "class function_expression generator_function internal_module module"))
        excuse(reading, site_function(site), site_part(site, "name"));
    else if (site_has(site, FORM_LOOP))
        excuse(reading, site_function(site), site_first(site));
    else if (site_is(site, "unary_expression") && node_is(ts_node_child(site->node, 0), "typeof"))
        excuse(reading, NULL, site_part(site, "argument"));
    reading->has_unseen_names |= site_is(site, "with_statement internal_module") ||
                                 (site_has(site, FORM_BINARY) && is_misread_generic(site->node));
}

static unsigned read_site(struct name_reading *reading, struct site *site, unsigned context)
{
    const struct outline *outline = reading->outline;
    if ((context & UNREAD) || is_unread(outline, site))
        return UNREAD;
    if (site_has(site, FORM_NAME)) {
        reading->has_unseen_names |= text_equal(site_text(outline, site), "eval");
        reading->facts.is_script &= !word_in(site_text(outline, site), "require module exports");
        return 0;
    }
    if (site_has(site, IS_INERT) ||
        site_is(site, "enum_declaration import_alias jsx_closing_element jsx_namespace_name")) {
        excuse(reading, site_function(site), site);
        return UNREAD;
    }
    if (site_is(site, "import_statement export_statement")) {
        reading->facts.is_script = false;
        if (site_part(site, "source|0.source"))
            return UNREAD | (node_is(ts_node_child(site->node, 1), "type") ? LAZY : 0);
    }
    read_declaration(reading, site);
    if (site_has(site, IS_BRANCH))
        return LAZY |
               (text_starts(site_text(outline, site_part(site, "condition")), "(typeof") ? GUARDED
                                                                                         : 0);
    if (site_part(site, "handler") ||
        (text_equal(site->field, "arguments") && guards_arguments(outline, site->parent)))
        return GUARDED;
    return site_is_function(site) || (site_is_call(site) && site_is(site + 1, "import")) ? LAZY : 0;
}

static void finish(struct name_reading *reading)
{
    const struct syntax *syntax = reading->outline->syntax;
    reading->has_unseen_names |= reading->facts.is_script ||
                                 strstr(syntax->text, "@ts-expect-error") ||
                                 strstr(syntax->text, "@ts-ignore");
    script_exports(syntax, &reading->facts);
}

/* Reading an absent member is a way to ask whether it is there, so only a call claims it. */
static bool needs_member(struct site *member)
{
    return site_is_call(member->parent) && member == member->parent + 1 &&
           !node_is_any(ts_node_child(member->parent->node, 1), "?.", "optional_chain");
}

static const struct site *module_of(const struct outline *outline, const struct binding *binding,
                                    struct claim *claim)
{
    if (binding->import) {
        claim->module = binding->import->module;
        return site_is(binding->import->site->parent, "namespace_import") ? binding->import->site
                                                                          : NULL;
    }
    struct site *source = required_by(outline, binding->value);
    claim->module = site_unquoted(outline, source);
    return source && binding->relation == BOUND_TO_VALUE && !binding->member &&
                   !site_is(binding->value + 1, "import")
               ? source
               : NULL;
}

const struct name_reader script_name_reader = {true,         read_site, finish,
                                               needs_member, module_of, is_script_global};
