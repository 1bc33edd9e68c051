/* Python's scopes and imports. Comprehensions share the scope around them, which errs on the side
 * of silence. */
#include "common/words.h"
#include "inspect/checks/names/claims.h"

#include <string.h>

struct reader {
    const struct syntax *syntax;
    struct module_facts facts;
    struct name_scope *module;
    struct uses uses;
};

struct context {
    struct name_scope *scope;
    bool guarded; /* the code expects that something here may be absent */
    bool lazy;
};

static void visit(struct reader *reader, struct context context, TSNode node);

static void visit_children(struct reader *reader, struct context context, TSNode node)
{
    struct nodes children = node_children(node);
    for (size_t i = 0; i < children.count; i++)
        visit(reader, context, children.items[i]);
}

static void bind_all(struct reader *reader, struct name_scope *scope, TSNode node)
{
    struct nodes names = node_find_any(node, "identifier");
    for (size_t i = 0; i < names.count; i++)
        scope_bind(scope, node_text(reader->syntax, names.items[i]), NULL);
}

static void bind_target(struct reader *reader, struct context context, TSNode node)
{
    if (node_is(node, "identifier")) {
        scope_bind(context.scope, node_text(reader->syntax, node), NULL);
    } else if (node_is(node, "attribute")) {
        visit(reader, context, node_field(node, "object"));
    } else if (node_is_any(node, "subscript", "call")) {
        visit(reader, context, node);
    } else {
        struct nodes parts = node_children(node);
        for (size_t i = 0; i < parts.count; i++)
            bind_target(reader, context, parts.items[i]);
    }
}

static const char *dotted(const struct reader *reader, TSNode node)
{
    const char *text = node_text(reader->syntax, node);
    char *name = arena_new(char, strlen(text) + 1), *end = name;
    for (; *text; text++)
        if (!strchr(" \t\r\n\\", *text))
            *end++ = *text;
    return name;
}

static void read_import(struct reader *reader, struct context context, TSNode node)
{
    struct nodes parts = node_children(node);
    bool from = node_is(node, "import_from_statement");
    for (size_t i = from; i < parts.count; i++) {
        TSNode part = parts.items[i], alias = node_field(part, "alias");
        if (node_is(part, "line_continuation"))
            continue;
        const char *name = dotted(reader, ts_node_is_null(alias) ? part : node_field(part, "name"));
        struct claim claim = {.line = node_line(part), .is_lazy = context.lazy};
        claim.module = from ? dotted(reader, node_field(node, "module_name")) : name;
        if (node_is(part, "wildcard_import"))
            strings_add(&reader->facts.stars, claim.module);
        else if (from)
            strings_add(&claim.members, name);
        if (!context.guarded)
            list_push(&reader->facts.claims, claim);
        if (!ts_node_is_null(alias))
            name = node_text(reader->syntax, alias);
        else if (!from)
            claim.module = name = text_copy(name, strcspn(name, "."));
        if (!node_is(part, "wildcard_import"))
            scope_bind(context.scope, name, context.guarded ? NULL : &claim);
    }
}

static void read_definition(struct reader *reader, struct context context, TSNode node)
{
    struct context inner = context;
    inner.scope = scope_inside(context.scope);
    inner.scope->is_class = node_is(node, "class_definition");
    inner.lazy |= !inner.scope->is_class;
    bind_all(reader, context.scope, node_field(node, "name"));
    bind_all(reader, context.scope, node_field(node, "type_parameters"));
    bind_all(reader, inner.scope->is_class ? reader->module : inner.scope,
             node_field(node, "type_parameters"));
    visit(reader, context, node_field(node, "superclasses"));
    visit(reader, context, node_field(node, "return_type"));
    struct nodes parameters = node_children(node_field(node, "parameters"));
    for (size_t i = 0; i < parameters.count; i++) {
        TSNode parameter = parameters.items[i];
        bool has_more = text_ends(ts_node_type(parameter), "_parameter");
        bind_all(reader, inner.scope, has_more ? ts_node_named_child(parameter, 0) : parameter);
        visit(reader, context, node_field(parameter, "type"));
        visit(reader, context, node_field(parameter, "value"));
    }
    visit(reader, inner, node_field(node, "body"));
}

static void read_use(struct reader *reader, struct context context, TSNode node)
{
    struct nodes attributes = {0};
    for (; node_is(node, "attribute"); node = node_field(node, "object"))
        list_push(&attributes, node_field(node, "attribute"));
    if (!node_is(node, "identifier")) {
        visit(reader, context, node);
        return;
    }
    struct use use = {node_text(reader->syntax, node), {0}, node_line(node), context.scope};
    for (size_t i = attributes.count; i-- > 0;)
        strings_add(&use.members, node_text(reader->syntax, attributes.items[i]));
    const char *last = attributes.count ? use.members.items[attributes.count - 1] : use.name;
    if (word_in(use.name, "globals exec execfile __path__ __builtins__") ||
        (word_in(use.name, "locals vars setattr") && !context.lazy) ||
        word_in(last, "global_enum _convert_ f_globals") ||
        (attributes.count && text_equal(use.members.items[0], "modules")))
        reader->facts.is_open = true;
    if (!context.guarded)
        list_push(&reader->uses, use);
}

static bool mentions_any(const struct reader *reader, TSNode node, const char *const *signs)
{
    const char *text = node_text(reader->syntax, node);
    for (; *signs; signs++)
        if (strstr(text, *signs))
            return true;
    return false;
}

static bool is_guard(const struct reader *reader, TSNode node, const char *type)
{
    static const char *const errors[] = {"ImportError",    "ModuleNotFoundError", "NameError",
                                         "AttributeError", "Exception",           NULL};
    static const char *const circumstances[] = {
        "version", "VERSION", "PY",        "py2",      "py3",   "python",  "platform",
        "os.name", "WIN",     "win",       "TYPE_CH",  "HAS",   "hasattr", "has_",
        "HAVE",    "have_",   "find_spec", "vailable", "False", "bytes",   NULL};
    if (text_equal(type, "if_statement") || text_equal(type, "elif_clause"))
        return mentions_any(reader, node_field(node, "condition"), circumstances);
    if (text_equal(type, "conditional_expression") || text_equal(type, "boolean_operator"))
        return mentions_any(reader, ts_node_named_child(node, *type == 'c'), circumstances);
    if (text_equal(type, "with_statement"))
        return mentions_any(reader, ts_node_named_child(node, 0), errors) ||
               mentions_any(reader, ts_node_named_child(node, 0),
                            (const char *const[]){"raises", "Raises", "patch", NULL});
    if (text_equal(type, "call"))
        return node_is(ts_node_named_child(node_field(node, "arguments"), 0), "identifier") &&
               text_in(
                   node_text(reader->syntax, ts_node_named_child(node_field(node, "arguments"), 0)),
                   errors);
    struct nodes clauses =
        text_equal(type, "try_statement") ? node_children(node) : (struct nodes){0};
    for (size_t i = 0; i < clauses.count; i++) {
        TSNode caught = node_field(clauses.items[i], "value");
        if (node_is(clauses.items[i], "except_clause") &&
            (ts_node_is_null(caught) || mentions_any(reader, caught, errors)))
            return true;
    }
    return false;
}

/* The child that a node binds, or a null node. */
static TSNode target_of(TSNode node, const char *type)
{
    if (text_is(type, "assignment", "for_statement", "for_in_clause", "type_alias_statement"))
        return node_field(node, "left");
    if (text_equal(type, "named_expression"))
        return node_field(node, "name");
    return text_is(type, "as_pattern", "except_clause") ? node_field(node, "alias") : (TSNode){0};
}

static void visit(struct reader *reader, struct context context, TSNode node)
{
    if (ts_node_is_null(node))
        return;
    const char *type = ts_node_type(node);
    if (text_is(type, "identifier", "attribute")) {
        read_use(reader, context, node);
    } else if (ts_node_child_count(node) == 0 || text_equal(type, "future_import_statement")) {
        return;
    } else if (text_is(type, "import_statement", "import_from_statement")) {
        read_import(reader, context, node);
    } else if (text_is(type, "function_definition", "class_definition", "lambda")) {
        read_definition(reader, context, node);
    } else if (text_equal(type, "keyword_argument")) {
        visit(reader, context, node_field(node, "value"));
    } else if (text_equal(type, "member_type")) {
        visit(reader, context, ts_node_named_child(node, 0));
    } else if (text_is(type, "global_statement", "case_pattern", "type_alias_statement")) {
        bind_all(reader, *type == 'g' ? reader->module : context.scope, node);
    } else {
        TSNode target = target_of(node, type);
        context.guarded = context.guarded || is_guard(reader, node, type);
        context.lazy |= text_equal(type, "if_statement");
        struct nodes children = node_children(node);
        for (size_t i = 0; i < children.count; i++)
            if (ts_node_eq(children.items[i], target))
                bind_target(reader, context, target);
            else
                visit(reader, context, children.items[i]);
    }
}

struct module_facts python_facts(const struct syntax *syntax)
{
    struct reader reader = {.syntax = syntax, .module = scope_inside(NULL)};
    if (ts_node_has_error(syntax->root))
        return (struct module_facts){.is_open = true};
    visit_children(&reader, (struct context){.scope = reader.module}, syntax->root);
    struct module_facts *facts = &reader.facts;
    claim_uses(&reader.uses, !facts->is_open && facts->stars.count == 0, is_python_builtin,
               &facts->claims);
    facts->exports = reader.module->names;
    facts->is_open |= strings_contain(&facts->exports, "__getattr__") ||
                      strings_contain(&facts->exports, "__path__");
    return *facts;
}
