#include "common/words.h"
#include "inspect/languages/python/source.h"

#include <string.h>

/* Compatibility modules pass these on, and nothing else has their names. */
static const char *home_of(const char *name, const char *module)
{
    if (*module && text_equal(name, "import_module"))
        return "importlib";
    return *module && text_is(name, "Popen", "check_call", "check_output") ? "subprocess" : module;
}

static const char *dotted(const struct outline *outline, const struct site *path)
{
    const char *text = site_text(outline, path);
    char *name = arena_new(char, strlen(text) + 1), *end = name;
    for (; *text; text++)
        if (!strchr(" \t\r\n\\", *text))
            *end++ = *text;
    return name;
}

static void read_import(struct outline *outline, struct site *statement)
{
    struct site *from = site_part(statement, "module_name");
    /* A relative import is the project's own, whatever it is called. */
    const char *home =
        site_is(from, "relative_import") ? UNKNOWN : import_target(outline, "", from);
    site_each(item, statement) {
        if (site_is(item, "wildcard_import")) {
            import_all(outline, home);
            import_add(outline, item, dotted(outline, from))->member = "*";
        } else if (!text_equal(item->field, "module_name") && !site_is(item, "line_continuation")) {
            struct site *first = site_part(item, "0"), *alias = site_part(item, "alias");
            const char *prefix = home_of(site_spelling(outline, first), home);
            struct import *import =
                import_as(outline, statement, alias, import_target(outline, prefix, first));
            const char *name = dotted(outline, alias ? first : item);
            *import = (struct import){item, from ? dotted(outline, from) : name, from ? name : NULL,
                                      import->target};
        }
    }
}

static const char *last_name(const struct syntax *syntax, TSNode node)
{
    return node_text(syntax, node_is(node, "attribute") ? node_field(node, "attribute") : node);
}

static bool any_is_named(const struct syntax *syntax, struct nodes nodes, const char *names)
{
    for (size_t i = 0; i < nodes.count; i++) {
        TSNode node = nodes.items[i];
        if (node_is_any(node, "decorator", "subscript"))
            node = ts_node_named_child(node, 0);
        if (node_is_any(node, "identifier", "attribute") && word_in(last_name(syntax, node), names))
            return true;
    }
    return false;
}

static bool assigns_a_type(const struct syntax *syntax, TSNode assignment)
{
    TSNode value = node_field(assignment, "right"), type = node_field(assignment, "type");
    if (ts_node_is_null(value))
        return true;
    if (!ts_node_is_null(type) && text_ends(node_text(syntax, type), "TypeAlias"))
        return true;
    if (node_is(value, "subscript"))
        return word_in(last_name(syntax, node_field(value, "value")),
                       "Union Optional Callable Literal");
    return node_is(value, "call") && word_in(last_name(syntax, node_field(value, "function")),
                                             "TypeVar ParamSpec TypeVarTuple NewType");
}

static bool is_inert(const struct syntax *syntax, TSNode node)
{
    static const char typing[] = "typing typing_extensions collections.abc";
    if (node_is(node, "expression_statement") && ts_node_named_child_count(node) == 1) {
        TSNode inner = ts_node_named_child(node, 0);
        if (node_is(inner, "assignment"))
            return assigns_a_type(syntax, inner);
        return node_is(inner, "ellipsis") || (node_is_any(inner, "string", "concatenated_string") &&
                                              node_find_any(inner, "interpolation").count == 0);
    }
    if (node_is(node, "if_statement"))
        return ts_node_is_null(node_field(node, "alternative")) &&
               text_equal(last_name(syntax, node_field(node, "condition")), "TYPE_CHECKING");
    if (node_is(node, "import_from_statement"))
        return word_in(node_text(syntax, node_field(node, "module_name")), typing);
    if (node_is(node, "import_statement") && ts_node_named_child_count(node) == 1) {
        TSNode name = ts_node_named_child(node, 0);
        name = node_is(name, "aliased_import") ? node_field(name, "name") : name;
        return word_in(node_text(syntax, name), typing);
    }
    if (node_is(node, "class_definition"))
        return any_is_named(syntax, node_children(node_field(node, "superclasses")), "TypedDict");
    return node_is(node, "decorated_definition") &&
           any_is_named(syntax, node_children(node), "overload");
}

static TSNode without_cast(const struct syntax *syntax, TSNode node)
{
    TSNode function = node_field(node, "function");
    if (!node_is_any(function, "identifier", "attribute") ||
        !word_in(node_text(syntax, function), "cast typing.cast t.cast"))
        return node;
    struct nodes arguments = node_children(node_field(node, "arguments"));
    return arguments.count == 2 ? arguments.items[1] : node;
}

static bool is_stub(const struct syntax *syntax, TSNode statement)
{
    return node_is(statement, "pass_statement") ||
           text_starts(node_text(syntax, statement), "raise NotImplementedError");
}

static bool is_abstract(const char *header, const char *definition)
{
    return strstr(header, "Protocol") || strstr(header, "(ABC)") || strstr(header, "(object)") ||
           strstr(definition, "abstractmethod") || strstr(definition, "overload");
}

const struct grammar python_grammar = {
    .kinds[FORM_MEMBER] = "attribute(object,attribute)",
    .kinds[FORM_INDEX] = "subscript(value,subscript)",
    .kinds[FORM_CALL] = "call",
    .kinds[FORM_KEYWORD] = "keyword_argument(name,value)",
    .kinds[FORM_WRAPPER] = "await",
    .kinds[FORM_CHOICE] = "conditional_expression(0,$) boolean_operator(left,right)",
    .kinds[FORM_BINARY] = "binary_operator comparison_operator(0,1)",
    .kinds[FORM_LITERAL] = "none",
    .kinds[FORM_LIST] = "list tuple set expression_list pattern_list tuple_pattern list_pattern",
    .kinds[FORM_HOLDER] = "argument_list decorator",
    .kinds[FORM_DECLARE] = "assignment(left,right) named_expression as_pattern(alias.0,0)",
    .kinds[FORM_UPDATE] = "augmented_assignment",
    .kinds[FORM_LOOP] = "for_statement for_in_clause",
    .kinds[FORM_FUNCTION] = "lambda",
    .kinds[FORM_CLASS] = "class_definition",
    .kinds[FORM_BLOCK] =
        "list_comprehension set_comprehension dictionary_comprehension generator_expression",
    .kinds[FORM_OUTER] = "global_statement nonlocal_statement",
    .kinds[FORM_UNBIND] = "delete_statement",
    .kinds[IS_IMPORT] = "import_statement import_from_statement",
    .kinds[IS_HOISTED] = "named_expression",
    .kinds[IS_NAMER] = "decorated_definition",
    .kinds[IS_BODY] = "block",
    .kinds[IS_CLAUSE] = "except_clause",
    .kinds[IS_INERT] =
        "type type_parameter type_alias_statement future_import_statement line_continuation",
    .kinds[IS_TRANSPARENT] = "typed_parameter default_parameter typed_default_parameter",
    .kinds[IS_SCALAR] = "none",
    .kinds[IS_COLLECTION] = "list tuple dictionary",
    .kinds[IS_OPERATION] =
        "binary_operator comparison_operator boolean_operator augmented_assignment not_operator",
    .kinds[IS_EFFECT] = "raise_statement delete_statement",
    .kinds[IS_RAISE] = "raise_statement",
    .kinds[IS_ARM] = "case_clause",
    .kinds[IS_TABLE] = "tuple list",
    .kinds[IS_ROW] = "tuple list",
    .declares_encoding = true,
    .indents_blocks = true,
    .read_import = read_import,
    .implied = NAMES("builtins.", "__builtins__.", "globals()."),
    .held_modules = NAMES(".os.", ".sys.", ".subprocess.", ".builtins."),
    .module_table = "sys.modules.",
    .importers = "__import__ importlib.import_module importlib.__import__",
    .getters = "getattr inspect.getattr_static",
    .lookups = "get __getattribute__ __getitem__",
    .aliases = "__call__ __dict__",
    .wrappers = "vars functools.partial",
    .observers = "isinstance issubclass functools.partial",
    .harmless = "check timeout text universal_newlines encoding errors capture_output stdout "
                "stderr bufsize",
    .concatenation = "+",
    .late_binding = true,
    .runs_top_level = true,
    .is_inert = is_inert,
    .without_cast = without_cast,
    .is_stub = is_stub,
    .is_abstract = is_abstract,
};
