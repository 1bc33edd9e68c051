#include "common/path.h"
#include "common/words.h"
#include "inspect/checks/tests/style.h"
#include "inspect/languages/rust/rust.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"
#include "inspect/syntax/scratch.h"

#include <string.h>

/* Whether a `cfg` condition, or one of several that must all hold, is true only in a test build. */
static bool needs_test_build(const struct syntax *syntax, TSNode conditions)
{
    struct nodes parts = node_children(conditions);
    for (size_t i = 0; i < parts.count; i++) {
        const char *word = node_text(syntax, parts.items[i]);
        if (text_is(word, "test", "doctest") || (text_equal(word, "all") && i + 1 < parts.count &&
                                                 needs_test_build(syntax, parts.items[i + 1])))
            return true;
    }
    return false;
}

enum test_mark rust_mark_of(const struct syntax *syntax, TSNode attribute)
{
    struct nodes inner = node_children(attribute);
    if (!node_is_any(attribute, "attribute_item", "inner_attribute_item") || inner.count != 1)
        return UNMARKED;
    TSNode path = ts_node_named_child(inner.items[0], 0);
    const char *name =
        node_text(syntax, node_is(path, "scoped_identifier") ? node_field(path, "name") : path);
    if (word_in(name, "test bench rstest test_case quickcheck proptest wasm_bindgen_test"))
        return TEST_FUNCTION;
    return text_equal(name, "cfg") &&
                   needs_test_build(syntax, node_field(inner.items[0], "arguments"))
               ? TEST_BUILD_ONLY
               : UNMARKED;
}

enum test_mark rust_mark_on(const struct syntax *syntax, TSNode item)
{
    enum test_mark strongest = UNMARKED;
    while (item = ts_node_prev_named_sibling(item),
           node_is(item, "attribute_item") || node_is_comment(item)) {
        enum test_mark mark = rust_mark_of(syntax, item);
        strongest = mark > strongest ? mark : strongest;
    }
    return strongest;
}

static bool has_top_mark(const struct outline *outline, const char *type, enum test_mark mark)
{
    site_each(item, outline->sites)
        if (site_is(item, type) && rust_mark_of(outline->syntax, item->node) == mark)
            return true;
    return false;
}

bool rust_holds_only_tests(const struct outline *outline)
{
    return has_top_mark(outline, "attribute_item", TEST_FUNCTION) ||
           has_top_mark(outline, "inner_attribute_item", TEST_BUILD_ONLY);
}

static bool declares_for_tests(const char *parent, const char *module)
{
    SCOPED_SCRATCH;
    const char *text = project_read(parent);
    const struct outline *outline =
        text && strstr(text, "test") ? outline_read(parent, text) : NULL;
    for (size_t i = 0; outline && i < outline->imports.count; i++)
        if (text_equal(outline->imports.items[i]->module, module) &&
            site_is_test_code(outline, outline->imports.items[i]->site))
            return true;
    return false;
}

bool rust_is_test_module(const char *path, const char *text)
{
    const char *module =
        text_equal(path_base(path), "mod.rs") ? path_parent(path) : without_extension(path);
    const char *directory = path_parent(module);
    const char *parents[] = {text_format("%s.rs", directory), path_join(directory, "mod.rs"),
                             path_join(directory, "lib.rs"), path_join(directory, "main.rs")};
    for (size_t i = 0; i < COUNT_OF(parents); i++)
        if (declares_for_tests(parents[i], path_base(module)))
            return true;
    SCOPED_SCRATCH;
    const struct outline *outline = strstr(text, "#![") ? outline_read(path, text) : NULL;
    return outline && has_top_mark(outline, "inner_attribute_item", TEST_BUILD_ONLY);
}

static bool recognise(const struct outline *outline, struct site *site, struct sighting *test)
{
    if (!site_is(site, "function_item") ||
        rust_mark_on(outline->syntax, site->node) != TEST_FUNCTION)
        return false;
    test->name = site_text(outline, site_first(site));
    return true;
}

/* As #[case] and #[test_case] do. */
static bool feeds(const struct outline *outline, struct site *site)
{
    for (TSNode mark = site->node;
         site_is(site, "function_item") &&
         node_is(mark = ts_node_prev_named_sibling(mark), "attribute_item");)
        if (strstr(node_text(outline->syntax, mark), "case"))
            return true;
    return false;
}

static const struct assertion_words assertions = {
    .exact = "assert_eq", .loose = "assert_ne", .conditions = "assert"};

const struct test_style rust_tests = {
    .attributes = "attribute_item",
    .recognise = recognise,
    .feeds = feeds,
    .in_product = true,
    .assertions = &assertions,
};
