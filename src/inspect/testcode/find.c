/* Recognises tests, and the tables and helpers beside them. */
#include "common/words.h"
#include "inspect/testcode/tests.h"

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
                       "func_literal");
}

/* The function that a call such as test("title", ...) or t.Run("title", ...) takes. */
static TSNode callback_of(TSNode call)
{
    struct nodes arguments = node_children(node_field(call, "arguments"));
    for (size_t i = 0; i < arguments.count; i++) {
        TSNode argument = arguments.items[i];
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
    return node_is(callee, "identifier") && word_in(node_text(syntax, callee), words);
}

static const char *title_of(const struct syntax *syntax, TSNode call, const char *callees)
{
    if (!node_is(call, "call_expression") ||
        !callee_has(syntax, node_field(call, "function"), callees) ||
        ts_node_is_null(callback_of(call)))
        return NULL;
    TSNode first = node_children(node_field(call, "arguments")).items[0];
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

static bool is_test_function(const struct syntax *syntax, TSNode node, const char *name)
{
    if (node_is(node, "function_item"))
        return has_rust_attribute(syntax, node, "test");
    if (text_equal(syntax->language->name, "go"))
        return text_starts(name, "Test") || text_starts(name, "Example") ||
               text_starts(name, "Fuzz");
    return node_is(node, "function_definition") && text_starts(name, "test");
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
                           "method_declaration") ||
               (node_is(node, "variable_declarator") && is_function(value))) {
        if (!place.in_test) {
            group = node_text(syntax, name);
            struct test *test =
                add_test(finder, place, node, is_function(value) ? value : node, group);
            test->is_helper = !is_test_function(syntax, node, group);
            place.in_test = !test->is_helper;
            TSNode parent = node_is(node, "function_definition") ? ts_node_parent(node) : node;
            if (test->is_helper)
                define(finder, name, node_is(parent, "decorated_definition") ? parent : node);
        }
    } else if (node_is_any(node, "class_definition", "mod_item")) {
        group = node_text(syntax, name);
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
    for (size_t i = 0; i < children.count; i++)
        if (ts_node_child_count(children.items[i]) > 0)
            visit(finder, place, children.items[i]);
}

void tests_find(struct tests *tests, const char *path, const struct syntax *syntax)
{
    if (!syntax || !word_in(syntax->language->name, "python javascript typescript go rust"))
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
