/* Rewrites a module so that it records its functions' arguments, under any test runner. */
#include "common/embedded.h"
#include "common/path.h"
#include "inspect/checks/deep/calls.h"

#include <string.h>

/* Insertions are made in source order. */
struct rewrite {
    const struct syntax *syntax;
    struct buffer text;
    size_t copied;
};

static void insert(struct rewrite *rewrite, size_t at, const char *text)
{
    if (at > rewrite->copied) {
        buffer_add(&rewrite->text, rewrite->syntax->text + rewrite->copied, at - rewrite->copied);
        rewrite->copied = at;
    }
    buffer_add_text(&rewrite->text, text);
}

/* A JSON string is a literal in both languages. */
static const char *quoted(const char *text)
{
    return json_print(cJSON_CreateString(text));
}

static size_t after_python_preamble(const struct syntax *syntax)
{
    struct nodes statements = node_children(syntax->root);
    for (size_t i = 0; i < statements.count; i++) {
        TSNode node = statements.items[i];
        if (!node_is(node, "future_import_statement") &&
            !(i == 0 && node_is(ts_node_named_child(node, 0), "string")))
            return ts_node_start_byte(node);
    }
    return syntax->length;
}

const char *instrument_python(const struct revision *revision, const struct callables *callables,
                              const char *support)
{
    const struct syntax *syntax = &revision->after;
    struct rewrite rewrite = {.syntax = syntax};
    insert(&rewrite, after_python_preamble(syntax),
           text_format("\n__watch__ = __import__('runpy').run_path(%s)['watcher'](%s, __name__)\n",
                       quoted(path_join(support, "record.py")), quoted(revision->file->path)));
    for (size_t i = 0; i < callables->count; i++) {
        size_t start = ts_node_start_byte(callables->items[i].node);
        size_t indent = ts_node_start_point(callables->items[i].node).column;
        insert(&rewrite, start,
               text_format("@__watch__(%s)\n%.*s", quoted(callables->items[i].name), (int)indent,
                           syntax->text + start - indent));
    }
    insert(&rewrite, syntax->length, "");
    return buffer_text(&rewrite.text);
}

static void watch_javascript(struct rewrite *rewrite, const struct callable *callable)
{
    const char *name = quoted(callable->name);
    TSNode node = callable->node;
    if (node_is(node, "arrow_function")) {
        insert(rewrite, ts_node_start_byte(node),
               text_format("((f) => (...all) => (__watch(%s, all), f(...all)))(", name));
        insert(rewrite, ts_node_end_byte(node), ")");
        return;
    }
    bool has_receiver = strchr(callable->name, '.') && !text_ends(callable->name, ".constructor");
    insert(rewrite, ts_node_start_byte(node_field(node, "body")) + 1,
           text_format("__watch(%s, arguments%s);", name, has_receiver ? ", this" : ""));
}

/* The recorder is appended as hoisted functions, so no runner has to resolve a module of ours. */
const char *instrument_javascript(const struct revision *revision,
                                  const struct callables *callables, const char *support)
{
    (void)support;
    const struct syntax *syntax = &revision->after;
    struct rewrite rewrite = {.syntax = syntax};
    for (size_t i = 0; i < callables->count; i++)
        watch_javascript(&rewrite, &callables->items[i]);
    bool is_module = text_ends(revision->file->path, ".mjs") ||
                     node_find_any(syntax->root, "import_statement", "export_statement").count;
    insert(&rewrite, syntax->length, is_module ? "\n;import * as __fs from 'fs';\n" : "\n;\n");
    buffer_format(&rewrite.text, "%s\nfunction __watch(...call) { __record(%s, %s, ...call); }\n",
                  embedded_find(DEEP_SCRIPTS "record.cjs")->content,
                  is_module ? "__fs" : "require('fs')", quoted(revision->file->path));
    buffer_add_text(&rewrite.text, "__watch();\n");
    return buffer_text(&rewrite.text);
}
