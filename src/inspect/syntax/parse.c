/* Parsing, within bounds. */
#include "inspect/syntax/decode.h"
#include "inspect/syntax/scratch.h"

#include <time.h>

#define SIZE_LIMIT (2 * MIB)
#define PARSE_SECONDS 5

double syntax_cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static const char *read_text(void *payload, uint32_t offset, TSPoint point, uint32_t *length)
{
    const struct buffer *text = payload;
    (void)point;
    *length = offset < text->length ? (uint32_t)(text->length - offset) : 0;
    return *length ? text->data + offset : "";
}

static bool out_of_time(TSParseState *state)
{
    return syntax_cpu_seconds() > *(const double *)state->payload;
}

/* Enters only the subtrees that have enough nodes to reach the limit. */
static bool too_deep(TSNode root)
{
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    unsigned depth = 1;
    while (depth > 0 && depth <= SYNTAX_DEPTH_LIMIT) {
        uint32_t size = ts_node_descendant_count(ts_tree_cursor_current_node(&cursor));
        if (depth + size > SYNTAX_DEPTH_LIMIT && ts_tree_cursor_goto_first_child(&cursor)) {
            depth++;
            continue;
        }
        while (depth > 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            ts_tree_cursor_goto_parent(&cursor);
            depth--;
        }
    }
    ts_tree_cursor_delete(&cursor);
    return depth > 0;
}

bool syntax_read(const TSLanguage *grammar, const char *bytes, size_t length, struct syntax *syntax,
                 struct error *err)
{
    if (length > SIZE_LIMIT)
        return fail(err, "it is too large to inspect (over %zu MiB)", SIZE_LIMIT / MIB);
    struct buffer text = {0};
    if (!source_decode(syntax->grammar, bytes ? bytes : "", length, &text, err))
        return false;

    double deadline = syntax_cpu_seconds() + PARSE_SECONDS;
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, grammar);
    TSTree *tree = ts_parser_parse_with_options(
        parser, NULL,
        (TSInput){.payload = &text, .read = read_text, .encoding = TSInputEncodingUTF8},
        (TSParseOptions){.payload = &deadline, .progress_callback = out_of_time});
    ts_parser_delete(parser);
    if (!tree)
        return fail(err, "it is too slow to parse (over %d seconds)", PARSE_SECONDS);
    if (too_deep(ts_tree_root_node(tree))) {
        ts_tree_delete(tree);
        return fail(err, "it is nested too deeply to inspect (over %d levels)", SYNTAX_DEPTH_LIMIT);
    }
    scratch_adopt(tree);
    struct form *forms = arena_new(struct form, ts_language_symbol_count(grammar));
    *syntax = (struct syntax){syntax->language,   syntax->grammar, forms,
                              buffer_text(&text), text.length,     ts_tree_root_node(tree)};
    return true;
}
