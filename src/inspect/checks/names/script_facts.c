/* The scopes and imports of JavaScript and TypeScript. A block shares its function's scope, which
 * errs on the side of silence. Types are left to the compiler. */
#include "common/words.h"
#include "inspect/checks/names/claims.h"

#include <ctype.h>
#include <string.h>

struct reader {
    const struct syntax *syntax;
    struct module_facts facts;
    struct name_scope *module;
    struct uses uses;
    bool has_dynamic_scope;
};

struct context {
    struct name_scope *scope;
    bool guarded; /* the code expects that something here may be absent */
    bool lazy;
};

static void visit(struct reader *reader, struct context context, TSNode node);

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

static void bind(struct reader *reader, struct name_scope *scope, TSNode node)
{
    struct nodes names = {0};
    script_bound_names(node, &names);
    for (size_t i = 0; i < names.count; i++)
        scope_bind(scope, node_text(reader->syntax, names.items[i]), NULL);
}

static const char *unquoted(const struct reader *reader, TSNode node)
{
    const char *text = node_text(reader->syntax, node);
    return node_is(node, "string") ? text_copy(text + 1, strlen(text) - 2) : text;
}

static struct claim add_claim(struct reader *reader, struct context context, TSNode source,
                              TSNode at, const char *member)
{
    struct claim claim = {.module = unquoted(reader, source), .line = node_line(at)};
    claim.is_lazy = context.lazy;
    if (member)
        strings_add(&claim.members, member);
    if (!context.guarded)
        list_push(&reader->facts.claims, claim);
    return claim;
}

/* An import, or an export from another module. */
static void read_import(struct reader *reader, struct context context, TSNode node, TSNode source)
{
    reader->facts.is_script = false;
    context.lazy |= node_is(ts_node_child(node, 1), "type");
    struct claim whole = add_claim(reader, context, source, source, NULL);
    struct nodes parts = node_find_any(node, "import_clause", "namespace_import",
                                       "import_specifier", "export_specifier");
    for (size_t i = 0; i < parts.count; i++) {
        TSNode part = parts.items[i], name = node_field(part, "name");
        TSNode first = ts_node_named_child(part, 0), alias = node_field(part, "alias");
        if (node_is(part, "namespace_import")) {
            scope_bind(context.scope, node_text(reader->syntax, first), &whole);
        } else if (!node_is(part, "import_clause")) {
            add_claim(reader, context, source, part, unquoted(reader, name));
            if (node_is(part, "import_specifier"))
                bind(reader, context.scope, ts_node_is_null(alias) ? name : alias);
        } else if (node_is(first, "identifier")) {
            add_claim(reader, context, source, part, "default");
            bind(reader, context.scope, first);
        }
    }
}

/* The literal that a call to require or import names, or a null node. */
static TSNode required_by(const struct reader *reader, TSNode call)
{
    TSNode function = node_field(call, "function");
    if (!node_is(call, "call_expression") || !node_is_any(function, "identifier", "import") ||
        !word_in(node_text(reader->syntax, function), "require import"))
        return (TSNode){0};
    struct nodes arguments = node_children(node_field(call, "arguments"));
    return arguments.count && node_is(arguments.items[0], "string") ? arguments.items[0]
                                                                    : (TSNode){0};
}

static void read_declarator(struct reader *reader, struct context context, TSNode node)
{
    TSNode name = node_field(node, "name"), value = node_field(node, "value");
    TSNode source = required_by(reader, value);
    visit(reader, context, value);
    if (ts_node_is_null(source) || context.guarded ||
        node_is(node_field(value, "function"), "import")) {
        bind(reader, context.scope, name);
        visit(reader, context, name);
    } else if (node_is(name, "identifier")) {
        scope_bind(context.scope, node_text(reader->syntax, name),
                   &(struct claim){.module = unquoted(reader, source)});
    } else {
        struct nodes parts = node_children(name);
        for (size_t i = 0; i < parts.count; i++) {
            TSNode part = parts.items[i];
            TSNode key =
                node_is(node_field(part, "value"), "identifier") ? node_field(part, "key") : part;
            if (node_is_any(key, "shorthand_property_identifier_pattern", "property_identifier"))
                add_claim(reader, context, source, key, node_text(reader->syntax, key));
        }
        bind(reader, context.scope, name);
    }
}

static void add_use(struct reader *reader, struct context context, TSNode name, TSNode member)
{
    struct use use = {node_text(reader->syntax, name), {0}, node_line(name), context.scope};
    if (!ts_node_is_null(member))
        strings_add(&use.members, node_text(reader->syntax, member));
    reader->has_dynamic_scope |= text_equal(use.name, "eval");
    if (word_in(use.name, "require module exports"))
        reader->facts.is_script = false;
    if (!context.guarded)
        list_push(&reader->uses, use);
}

/* Reading an absent member is a way to ask whether it is there, so only a call claims it. */
static void read_call(struct reader *reader, struct context context, TSNode node)
{
    TSNode callee = ts_node_named_child(node, 0), source = required_by(reader, node);
    TSNode object = node_field(callee, "object"), property = node_field(callee, "property");
    if (!ts_node_is_null(source)) {
        context.lazy |= node_is(callee, "import");
        add_claim(reader, context, source, source, NULL);
    }
    bool is_optional = node_is_any(ts_node_child(node, 1), "?.", "optional_chain");
    if (node_is(object, "identifier") && !is_optional)
        add_use(reader, context, object, property);
    else
        visit(reader, context, callee);
    TSNode arguments = node_field(node, "arguments"),
           last = ts_node_is_null(property) ? callee : property;
    const char *word = ts_node_child_count(last) == 0 ? node_text(reader->syntax, last) : "";
    context.guarded |=
        word_in(word, "throws throwsAsync rejects evaluate") ||
        (text_equal(word, "expect") && !ts_node_is_null(arguments) &&
         node_is_any(ts_node_named_child(arguments, 0), "arrow_function", "function_expression"));
    visit(reader, context, arguments);
}

static bool is_type_only(const char *type)
{
    return text_is(type, "type_annotation", "type_arguments", "type_parameters", "index_signature",
                   "interface_declaration", "type_alias_declaration", "ambient_declaration",
                   "function_signature", "method_signature", "abstract_method_signature",
                   "implements_clause", "type_predicate_annotation", "asserts_annotation",
                   "enum_declaration", "import_alias", "jsx_closing_element", "jsx_namespace_name");
}

/* The grammar can take `await f<T>(x)` for two comparisons, which makes values of its types. */
static bool is_misread_generic(TSNode comparison)
{
    TSNode left = ts_node_child(comparison, 0), sign = ts_node_child(comparison, 1);
    return node_is(sign, "<") && ts_node_end_byte(left) == ts_node_start_byte(sign) &&
           !node_is(left, "identifier");
}

/* Binds what the node declares, and returns the context of its children. */
static struct context enter(struct reader *reader, struct context context, TSNode node,
                            const char *type)
{
    if (text_ends(type, "_declaration") ||
        text_is(type, "class", "function_expression", "generator_function", "internal_module",
                "module")) {
        bind(reader, context.scope, node_field(node, "name"));
    }
    if (text_is(type, "function_declaration", "function_expression", "arrow_function",
                "method_definition", "generator_function", "generator_function_declaration")) {
        context.scope = scope_inside(context.scope);
        context.lazy = true;
        bind(reader, context.scope, node_field(node, "parameters"));
        bind(reader, context.scope, node_field(node, "parameter"));
    } else if (text_equal(type, "catch_clause")) {
        bind(reader, context.scope, node_field(node, "parameter"));
    } else if (text_equal(type, "for_in_statement")) {
        bind(reader, context.scope, node_field(node, "left"));
    } else if (text_equal(type, "assignment_expression")) {
        /* Outside strict mode this makes a global. */
        bind(reader, reader->module, node_field(node, "left"));
    } else if (text_equal(type, "unary_expression") && node_is(ts_node_child(node, 0), "typeof")) {
        bind(reader, reader->module, node_field(node, "argument"));
    } else if (text_equal(type, "try_statement")) {
        context.guarded |= !ts_node_is_null(node_field(node, "handler"));
    } else if (text_is(type, "if_statement", "ternary_expression")) {
        context.lazy = true;
        context.guarded |=
            text_starts(node_text(reader->syntax, node_field(node, "condition")), "(typeof");
    }
    reader->has_dynamic_scope |=
        text_is(type, "with_statement", "internal_module") ||
        (text_equal(type, "binary_expression") && is_misread_generic(node));
    if (text_is(type, "import_statement", "export_statement"))
        reader->facts.is_script = false;
    return context;
}

static void visit(struct reader *reader, struct context context, TSNode node)
{
    if (ts_node_is_null(node))
        return;
    const char *type = ts_node_type(node);
    if (text_is(type, "identifier", "shorthand_property_identifier")) {
        add_use(reader, context, node, (TSNode){0});
    } else if (ts_node_child_count(node) == 0) {
        return;
    } else if (is_type_only(type)) {
        bind(reader, context.scope, node);
    } else if (text_is(type, "import_statement", "export_statement") &&
               !ts_node_is_null(node_field(node, "source"))) {
        read_import(reader, context, node, node_field(node, "source"));
    } else if (text_equal(type, "import_require_clause")) {
        bind(reader, context.scope, ts_node_named_child(node, 0));
    } else if (text_equal(type, "variable_declarator")) {
        read_declarator(reader, context, node);
    } else if (text_is(type, "call_expression", "new_expression")) {
        read_call(reader, context, node);
    } else if (text_is(type, "as_expression", "satisfies_expression", "export_specifier")) {
        visit(reader, context, ts_node_named_child(node, 0));
    } else {
        context = enter(reader, context, node, type);
        struct nodes children = node_children(node);
        /* A tag in lower case is HTML's. */
        bool is_tag = text_is(type, "jsx_opening_element", "jsx_self_closing_element") &&
                      !isupper((unsigned char)*node_text(reader->syntax, node_field(node, "name")));
        for (size_t i = is_tag; i < children.count; i++)
            visit(reader, context, children.items[i]);
    }
}

struct module_facts script_facts(const struct syntax *syntax)
{
    struct reader reader = {
        .syntax = syntax, .module = scope_inside(NULL), .facts.is_script = true};
    if (ts_node_has_error(syntax->root))
        return (struct module_facts){.is_open = true};
    visit(&reader, (struct context){.scope = reader.module}, syntax->root);
    bool expects_errors =
        strstr(syntax->text, "@ts-expect-error") || strstr(syntax->text, "@ts-ignore");
    claim_uses(&reader.uses,
               !reader.has_dynamic_scope && !reader.facts.is_script && !expects_errors,
               is_script_global, &reader.facts.claims);
    script_exports(syntax, &reader.facts);
    return reader.facts;
}
