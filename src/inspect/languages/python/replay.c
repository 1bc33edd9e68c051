/* Rewrites a Python module so that it records its functions' arguments. */
#include "common/path.h"
#include "inspect/checks/deep/calls.h"
#include "inspect/languages/python/source.h"

static struct callables callables_of(const struct outline *outline)
{
    struct callables found = {0};
    for (size_t i = 0; i < outline->functions.count; i++) {
        const struct function *function = outline->functions.items[i];
        if (!site_function(function->site))
            list_push(&found, (struct callable){function->qualified, function->site->node});
    }
    return found;
}

static size_t after_preamble(const struct syntax *syntax)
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

static void instrument(struct rewrite *rewrite, const char *path, const struct callables *callables,
                       const char *support)
{
    const struct syntax *syntax = rewrite->syntax;
    rewrite_insert(
        rewrite, after_preamble(syntax),
        text_format("\n__watch__ = __import__('runpy').run_path(%s)['watcher'](%s, __name__)\n",
                    quoted_literal(path_join(support, "record.py")), quoted_literal(path)));
    for (size_t i = 0; i < callables->count; i++) {
        size_t start = ts_node_start_byte(callables->items[i].node);
        size_t indent = ts_node_start_point(callables->items[i].node).column;
        rewrite_insert(rewrite, start,
                       text_format("@__watch__(%s)\n%.*s", quoted_literal(callables->items[i].name),
                                   (int)indent, syntax->text + start - indent));
    }
    rewrite_insert(rewrite, syntax->length, "");
}

const struct recorder python_recorder = {
    "python",    "src/inspect/languages/python/scripts/replay/",
    "replay.py", callables_of,
    instrument,  python_roots};
