/* Puts the base's test items and doctests into a patched Rust source file. */
#include "inspect/languages/rust/runners/cargo.h"
#include "inspect/languages/rust/rust.h"

#include <string.h>

/* An item, with the attributes and documentation in front of it. Offsets are in bytes. */
struct item {
    const char *key;
    TSNode node;
    size_t start, end, docs_start, docs_end;
    bool is_test, paired;
};

struct items {
    struct item *items;
    size_t count;
    struct map by_key; /* to the index */
};

struct merger {
    struct syntax before, after;
    struct buffer text;
    size_t copied; /* how much of `after` has been dealt with */
};

const char *fenced_code(const char *text)
{
    struct strings lines = text_split(text, '\n'), code = {0};
    bool inside = false;
    strings_each(line, &lines) {
        const char *content = text_trim(line + strspn(line, " \t/!*"));
        bool fence = text_starts(content, "```") || text_starts(content, "~~~");
        if (*content && (inside || fence))
            strings_add(&code, content);
        inside = inside != fence;
    }
    return strings_join(&code, "\n");
}

static const char *key_of(const struct syntax *syntax, TSNode node)
{
    if (node_is(node, "impl_item"))
        return text_format("impl %s %s", node_text(syntax, node_field(node, "trait")),
                           node_text(syntax, node_field(node, "type")));
    TSNode name = node_field(node, "name");
    return text_format("%s %s", ts_node_type(node),
                       ts_node_is_null(name) ? node_shape(syntax, node) : node_text(syntax, name));
}

static void add_item(struct items *items, struct item *item, const char *key)
{
    item->key = key;
    for (size_t repeat = 2; map_get(&items->by_key, item->key); repeat++)
        item->key = text_format("%s %zu", key, repeat);
    list_push(items, *item);
    size_t *index = arena_new(size_t, 1);
    *index = items->count - 1;
    map_put(&items->by_key, item->key, index);
    *item = (struct item){0};
}

static struct items items_in(const struct syntax *syntax, TSNode container)
{
    struct items items = {0};
    struct item item = {0};
    bool inner = false;
    TSTreeCursor cursor = ts_tree_cursor_new(container);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode node = ts_tree_cursor_current_node(&cursor);
        bool is_doc = node_is_comment(node) && !ts_node_is_null(node_field(node, "doc"));
        bool is_inner_doc = is_doc && !ts_node_is_null(node_field(node, "inner"));
        if (!ts_node_is_named(node) || (node_is_comment(node) && !is_doc))
            continue;
        if (inner && !is_inner_doc)
            add_item(&items, &item, "//!");
        inner = is_inner_doc;
        item.start = item.end ? item.start : ts_node_start_byte(node);
        item.end = ts_node_end_byte(node);
        if (is_doc) {
            item.docs_start = item.docs_end ? item.docs_start : ts_node_start_byte(node);
            item.docs_end = item.end;
        } else if (node_is(node, "attribute_item")) {
            item.is_test = item.is_test || rust_mark_of(syntax, node) != UNMARKED;
        } else {
            item.node = node;
            add_item(&items, &item, key_of(syntax, node));
        }
    }
    ts_tree_cursor_delete(&cursor);
    if (inner)
        add_item(&items, &item, "//!");
    return items;
}

static const char *slice(const struct syntax *syntax, size_t start, size_t end)
{
    return text_copy(syntax->text + start, end - start);
}

static void replace(struct merger *merger, size_t start, size_t end, const char *text)
{
    buffer_add(&merger->text, merger->after.text + merger->copied, start - merger->copied);
    buffer_add_text(&merger->text, text);
    merger->copied = end;
}

static void merge_docs(struct merger *merger, const struct item *old, const struct item *new)
{
    const char *docs = slice(&merger->before, old->docs_start, old->docs_end);
    const char *code = fenced_code(docs);
    if (!*code || strstr(fenced_code(slice(&merger->after, new->docs_start, new->docs_end)), code))
        return;
    if (new->docs_end)
        replace(merger, new->docs_start, new->docs_end, docs);
    else
        replace(merger, new->start, new->start, docs);
}

static void merge(struct merger *merger, TSNode before, TSNode after)
{
    struct items olds = items_in(&merger->before, before), news = items_in(&merger->after, after);
    for (size_t i = 0; i < news.count; i++) {
        const struct item *new = &news.items[i];
        const size_t *index = map_get(&olds.by_key, new->key);
        struct item *old = index ? &olds.items[*index] : NULL;
        if (!old) {
            if (new->is_test)
                replace(merger, new->start, new->end, "");
            continue;
        }
        old->paired = true;
        /* A helper that the patch moves into the product stays as the patch has it. */
        if (new->is_test || (old->is_test && node_is(old->node, "mod_item"))) {
            replace(merger, new->start, new->end, slice(&merger->before, old->start, old->end));
            continue;
        }
        merge_docs(merger, old, new);
        TSNode old_body = node_field(old->node, "body"), new_body = node_field(new->node, "body");
        if (node_is_any(new_body, "declaration_list", "field_declaration_list",
                        "enum_variant_list") &&
            !ts_node_is_null(old_body))
            merge(merger, old_body, new_body);
    }
    size_t end = node_is(after, "source_file") ? merger->after.length : ts_node_end_byte(after) - 1;
    for (size_t i = 0; i < olds.count && node_is_any(after, "source_file", "declaration_list");
         i++) {
        const struct item *old = &olds.items[i];
        if (old->is_test && !old->paired && end >= merger->copied)
            replace(merger, end, end,
                    text_format("\n%s\n", slice(&merger->before, old->start, old->end)));
    }
}

const char *with_base_tests(const struct changed_file *file)
{
    struct merger merger = {0};
    struct error ignored;
    if (file->before.too_large || file->after.too_large ||
        !syntax_parse(&rust_language, file->before.text, file->before.length, &merger.before,
                      &ignored) ||
        !syntax_parse(&rust_language, file->after.text, file->after.length, &merger.after,
                      &ignored))
        return NULL;
    merge(&merger, merger.before.root, merger.after.root);
    if (!merger.copied && !merger.text.length)
        return file->after.text;
    replace(&merger, merger.after.length, merger.after.length, "");
    return buffer_text(&merger.text);
}
