/* Rewrites a JavaScript module so that it records the arguments of what a replay could call. */
#include "common/embedded.h"
#include "inspect/checks/deep/calls.h"
#include "inspect/languages/javascript/source.h"

#include <string.h>

#define SCRIPTS "src/inspect/languages/javascript/scripts/replay/"

/* The name that a declaration, an assignment or an export gives to its value. */
static const char *name_given(const struct syntax *syntax, TSNode node, const char *inherited)
{
    static const char *const fields[] = {"name", "key", "left"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        TSNode name = node_field(node, fields[i]);
        if (ts_node_is_null(name))
            continue;
        const char *text = node_text(syntax, name);
        if (text_equal(text, "module.exports"))
            return "default";
        if (text_starts(text, "exports.") || text_starts(text, "module.exports."))
            return strrchr(text, '.') + 1;
        return text;
    }
    return node_is(node, "export_statement") ? "default" : inherited;
}

static bool is_accessor(TSNode method)
{
    struct nodes parts = node_parts(method);
    for (size_t i = 0; i < parts.count; i++)
        if (node_is_any(parts.items[i], "get", "set"))
            return true;
    return false;
}

static void collect(const struct syntax *syntax, TSNode node, const char *scope, const char *given,
                    struct callables *found)
{
    bool is_value = node_is_any(node, "function_expression", "generator_function", "class");
    const char *name = is_value && given ? given : name_given(syntax, node, given);
    if (node_has(syntax, node, FORM_FUNCTION) || node_has(syntax, node, FORM_METHOD)) {
        if (name && !is_accessor(node))
            list_push(found, (struct callable){text_format("%s%s", scope, name), node});
        return;
    }
    if (node_is_any(node, "class_declaration", "class", "object")) {
        if (name && !(node_is(node, "object") && text_equal(name, "default")))
            scope = text_format("%s%s.", scope, name);
        name = NULL;
    } else if ((!node_has(syntax, node, IS_NAMER) || node_is(node, "field_definition")) &&
               !node_is_any(node, "program", "class_body", "if_statement", "else_clause",
                            "try_statement")) {
        return;
    }
    struct nodes children = node_children(node);
    for (size_t i = 0; i < children.count; i++)
        collect(syntax, children.items[i], scope, name, found);
}

static struct callables callables_of(const struct outline *outline)
{
    struct callables found = {0};
    collect(outline->syntax, outline->syntax->root, "", NULL, &found);
    return found;
}

static void watch(struct rewrite *rewrite, const struct callable *callable)
{
    const char *name = quoted_literal(callable->name);
    TSNode node = callable->node;
    if (node_is(node, "arrow_function")) {
        rewrite_insert(rewrite, ts_node_start_byte(node),
                       text_format("((f) => (...all) => (__watch(%s, all), f(...all)))(", name));
        rewrite_insert(rewrite, ts_node_end_byte(node), ")");
        return;
    }
    bool has_receiver = strchr(callable->name, '.') && !text_ends(callable->name, ".constructor");
    rewrite_insert(rewrite, ts_node_start_byte(node_field(node, "body")) + 1,
                   text_format("__watch(%s, arguments%s);", name, has_receiver ? ", this" : ""));
}

/* The recorder is appended as hoisted functions, so no runner has to resolve a module of ours. */
static void instrument(struct rewrite *rewrite, const char *path, const struct callables *callables,
                       const char *support)
{
    (void)support;
    const struct syntax *syntax = rewrite->syntax;
    for (size_t i = 0; i < callables->count; i++)
        watch(rewrite, &callables->items[i]);
    bool is_module = text_ends(path, ".mjs") ||
                     node_find_any(syntax->root, "import_statement", "export_statement").count;
    rewrite_insert(rewrite, syntax->length,
                   is_module ? "\n;import * as __fs from 'fs';\n" : "\n;\n");
    buffer_format(&rewrite->text, "%s\nfunction __watch(...call) { __record(%s, %s, ...call); }\n",
                  embedded_find(SCRIPTS "record.cjs")->content,
                  is_module ? "__fs" : "require('fs')", quoted_literal(path));
    buffer_add_text(&rewrite->text, "__watch();\n");
}

const struct recorder script_recorder = {"node",       SCRIPTS,    "replay.cjs",
                                         callables_of, instrument, NULL};
