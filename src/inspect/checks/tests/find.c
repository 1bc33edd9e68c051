/* Recognises tests, and the tables and helpers beside them. */
#include "common/words.h"
#include "inspect/checks/tests/tests.h"

#include <string.h>

struct finder {
    struct tests *tests;
    struct test_file *file;
};

/* What surrounds a node. */
struct place {
    const char *group;
    TSNode feeder; /* the outermost decorator list or loop */
    bool in_test;
};

static bool is_function(TSNode node)
{
    return node_is_any(node, "arrow_function", "function_expression", "generator_function",
                       "func_literal", "anonymous_function");
}

static TSNode unwrapped(TSNode argument)
{
    return node_is(argument, "argument") ? ts_node_named_child(argument, 0) : argument;
}

/* The function that a call such as test("title", ...) or t.Run("title", ...) takes. */
static TSNode callback_of(TSNode call)
{
    if (node_is(call, "call"))
        return node_field(call, "block");
    struct nodes arguments = node_children(node_field(call, "arguments"));
    for (size_t i = 0; i < arguments.count; i++) {
        TSNode argument = unwrapped(arguments.items[i]);
        if (is_function(argument))
            return argument;
        if (i > 0 && node_is(argument, "call_expression") &&
            !ts_node_is_null(callback_of(argument)))
            return callback_of(argument);
    }
    return (TSNode){0};
}

static bool callee_has(const struct syntax *syntax, TSNode callee, const char *words)
{
    if (node_is(callee, "call_expression"))
        return callee_has(syntax, node_field(callee, "function"), words);
    if (node_is(callee, "selector_expression"))
        return word_in(node_text(syntax, node_field(callee, "field")), words);
    if (node_is(callee, "member_expression"))
        return word_in(node_text(syntax, node_field(callee, "property")), words) ||
               callee_has(syntax, node_field(callee, "object"), words);
    return node_is_any(callee, "identifier", "name") && word_in(node_text(syntax, callee), words);
}

static const char *title_of(const struct syntax *syntax, TSNode call, const char *callees)
{
    if (!node_is_any(call, "call_expression", "function_call_expression", "call") ||
        ts_node_is_null(callback_of(call)) ||
        !callee_has(syntax, node_field(call, node_is(call, "call") ? "method" : "function"),
                    callees))
        return NULL;
    struct nodes arguments = node_children(node_field(call, "arguments"));
    if (arguments.count == 0)
        return NULL;
    TSNode first = unwrapped(arguments.items[0]);
    if (is_function(first))
        return NULL;
    const char *literal = literal_of(syntax, first);
    return literal && *literal == '"' ? literal + 1 : node_text(syntax, first);
}

const char *test_title(const struct syntax *syntax, TSNode call)
{
    if (title_of(syntax, call, "describe suite context"))
        return NULL;
    return title_of(syntax, call, "test it specify xit xtest fit tape Run");
}

static void define(struct finder *finder, TSNode name, TSNode node)
{
    if (!node_is(name, "identifier"))
        return;
    TSNode *copy = arena_new(TSNode, 1);
    *copy = node;
    map_put(&finder->file->definitions, node_text(finder->file->syntax, name), copy);
}

static bool has_rust_attribute(const struct syntax *syntax, TSNode node, const char *word)
{
    while (node = ts_node_prev_named_sibling(node),
           node_is(node, "attribute_item") || node_is_comment(node))
        if (!node_is_comment(node) && strstr(node_text(syntax, node), word) &&
            !strstr(node_text(syntax, node), "cfg"))
            return true;
    return false;
}

/* An annotation, an attribute or a doc comment: @Test, [Fact], #[Test] or @test. */
static bool is_marked(const struct syntax *syntax, TSNode method)
{
    struct nodes marks = node_find_any(method, "marker_annotation", "annotation", "attribute");
    for (size_t i = 0; i < marks.count; i++) {
        const char *mark = node_text(syntax, ts_node_named_child(marks.items[i], 0));
        if (strstr(mark, "Test") || text_ends(mark, "Fact") || text_ends(mark, "Theory"))
            return true;
    }
    TSNode before = ts_node_prev_named_sibling(method);
    return node_is_comment(before) && strstr(node_text(syntax, before), "@test");
}

/* That of TEST(Suite, Name) is its last argument. */
static const char *function_name(const struct syntax *syntax, TSNode node, bool *is_test)
{
    TSNode declarator = node_field(node, "declarator");
    const char *name =
        node_text(syntax, ts_node_is_null(declarator) ? node_field(node, "name")
                                                      : node_field(declarator, "declarator"));
    struct nodes arguments = node_children(node_field(declarator, "parameters"));
    *is_test = arguments.count > 0 && strstr(name, "TEST");
    return *is_test ? node_text(syntax, arguments.items[arguments.count - 1]) : name;
}

static bool is_test_function(const struct syntax *syntax, TSNode node, const char *name)
{
    if (node_is(node, "function_item"))
        return has_rust_attribute(syntax, node, "test");
    if (text_equal(syntax->language->name, "go"))
        return text_starts(name, "Test") || text_starts(name, "Example") ||
               text_starts(name, "Fuzz");
    if (node_is(node, "method_declaration") && is_marked(syntax, node))
        return true;
    return node_is_any(node, "function_definition", "method_declaration", "method") &&
           text_starts(name, "test");
}

static struct test *add_test(struct finder *finder, struct place place, TSNode node,
                             TSNode function, const char *name)
{
    const struct syntax *syntax = finder->file->syntax;
    struct test *test = arena_new(struct test, 1);
    *test = (struct test){.file = finder->file, .name = name, .group = place.group, .node = node};
    test->body = node_field(function, "body");
    test->context = ts_node_is_null(place.feeder) ? node : place.feeder;
    test->is_parametrised =
        !ts_node_is_null(place.feeder) ||
        callee_has(syntax, node_field(node, "function"), "each for") ||
        (node_is(node, "function_item") && has_rust_attribute(syntax, node, "case"));
    list_push(finder->tests, test);
    return test;
}

/* TEST_CASE("title") { ... } parses as a call, and then a block. */
static void add_macro_test(struct finder *finder, struct place place, TSNode head, TSNode body)
{
    const struct syntax *syntax = finder->file->syntax;
    TSNode call = node_is(head, "expression_statement") ? ts_node_named_child(head, 0) : head;
    struct nodes arguments = node_children(node_field(call, "arguments"));
    const char *title = arguments.count ? literal_of(syntax, arguments.items[0]) : NULL;
    if (title && *title == '"' &&
        callee_has(syntax, node_field(call, "function"), "TEST_CASE SCENARIO"))
        add_test(finder, place, body, body, title + 1)->body = body;
}

/* To the shell's grammar, `@test "title" {` is a command like those below it. So the test's body is
 * parsed apart. */
static void add_bats_test(struct finder *finder, struct place place, TSNode command)
{
    const struct syntax *syntax = finder->file->syntax;
    TSNode title = node_field(command, "argument");
    if (ts_node_is_null(title) ||
        !text_equal(node_text(syntax, node_field(command, "name")), "@test"))
        return;
    const char *start = syntax->text + ts_node_end_byte(title), *end = start;
    while (*end && !text_starts(end, "\n}") && !text_starts(end, "@test"))
        end++;
    start += strspn(start, " {");
    struct syntax *body = arena_new(struct syntax, 1);
    struct error ignored;
    if (!syntax_parse(syntax->language, start, (size_t)(end - start), body, &ignored))
        return;
    struct finder inner = {finder->tests, arena_new(struct test_file, 1)};
    *inner.file = (struct test_file){.path = finder->file->path, .syntax = body};
    const char *quoted = node_text(syntax, title);
    add_test(&inner, place, body->root, body->root,
             node_is(title, "word") ? quoted
                                    : text_copy(quoted + 1, strlen(quoted) - 1 - (quoted[1] != 0)))
        ->body = body->root;
}

static bool feeds_tests(const struct syntax *syntax, TSNode node)
{
    if (node_is(node, "decorated_definition")) {
        struct nodes parts = node_children(node);
        for (size_t i = 0; i + 1 < parts.count; i++) {
            const char *decorator = node_text(syntax, parts.items[i]);
            if (strstr(decorator, "parametr") || strstr(decorator, "parameter") ||
                strstr(decorator, "data("))
                return true;
        }
    }
    return node_is_any(node, "for_statement", "for_in_statement") ||
           (node_is(node, "call_expression") &&
            callee_has(syntax, node_field(node, "function"), "forEach map each"));
}

static void visit(struct finder *finder, struct place place, TSNode node)
{
    const struct syntax *syntax = finder->file->syntax;
    TSNode name = node_field(node, "name"), value = node_field(node, "value");
    const char *title = test_title(syntax, node), *group = title;
    if (ts_node_is_null(place.feeder) && feeds_tests(syntax, node))
        place.feeder = node;
    if (title) {
        add_test(finder, place, node, callback_of(node), title);
        place.in_test = true;
    } else if (node_is_any(node, "function_definition", "function_declaration", "function_item",
                           "method_declaration", "method") ||
               (node_is(node, "variable_declarator") && is_function(value))) {
        if (!place.in_test) {
            bool is_test;
            group = function_name(syntax, node, &is_test);
            struct test *test =
                add_test(finder, place, node, is_function(value) ? value : node, group);
            test->is_helper = !is_test && !is_test_function(syntax, node, group);
            place.in_test = !test->is_helper;
            TSNode parent = node_is(node, "function_definition") ? ts_node_parent(node) : node;
            if (test->is_helper)
                define(finder, name, node_is(parent, "decorated_definition") ? parent : node);
        }
    } else if (node_is_any(node, "class_definition", "mod_item") ||
               (node_is_any(node, "class_declaration", "class") &&
                !word_in(syntax->language->name, "javascript typescript"))) {
        group = node_text(syntax, name);
    } else if (node_is(node, "command")) {
        add_bats_test(finder, place, node);
    } else if (node_is_any(node, "assignment", "variable_declarator", "var_spec", "const_item")) {
        if (!place.in_test)
            define(finder, node_is(node, "assignment") ? node_field(node, "left") : name, node);
    } else {
        group = title_of(syntax, node, "describe suite context");
    }
    if (place.in_test && node_is_any(node, "function_definition", "function_item"))
        return;
    if (group)
        place.group = text_format("%s/%s", place.group, text_shorten(group, 200));
    struct nodes children = node_children(node);
    for (size_t i = 0; i < children.count; i++) {
        if (i > 0 && node_is(children.items[i], "compound_statement"))
            add_macro_test(finder, place, children.items[i - 1], children.items[i]);
        if (ts_node_child_count(children.items[i]) > 0)
            visit(finder, place, children.items[i]);
    }
}

void tests_find(struct tests *tests, const char *path, const struct syntax *syntax)
{
    if (!syntax)
        return;
    struct finder finder = {tests, arena_new(struct test_file, 1)};
    *finder.file = (struct test_file){.path = path, .syntax = syntax};
    visit(&finder, (struct place){.group = ""}, syntax->root);
}

struct test *test_read(struct test *test)
{
    if (test->is_read)
        return test;
    const struct syntax *syntax = test->file->syntax;
    test->is_read = true;
    test->assertions = assertions_in(test->file, test->body);
    test->terms = terms_of(syntax, test->body);
    test->is_parametrised |=
        node_find_any(test->body, "for_statement", "for_in_statement", "for_expression").count >
            0 ||
        terms_count(&test->terms, "forEach") > 0;

    terms_add(&test->reach, syntax, test->context);
    for (TSNode attribute = test->node;
         node_is(test->node, "function_item") &&
         node_is(attribute = ts_node_prev_named_sibling(attribute), "attribute_item");)
        terms_add(&test->reach, syntax, attribute);
    struct map followed = {0};
    for (size_t i = 0, own = test->reach.count; i < own; i++) {
        const char *name = test->reach.items[i].text;
        const TSNode *definition = map_get(&test->file->definitions, name);
        if (definition && !map_get(&followed, name)) {
            map_put(&followed, name, name);
            terms_add(&test->reach, syntax, *definition);
            test->is_parametrised |= node_is(*definition, "decorated_definition") &&
                                     strstr(node_text(syntax, *definition), "params=");
        }
    }
    terms_sort(&test->reach);
    return test;
}
