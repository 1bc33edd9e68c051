#include "common/words.h"
#include "inspect/languages/rust/rust.h"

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
