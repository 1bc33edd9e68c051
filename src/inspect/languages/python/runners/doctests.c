/* Pins the examples in docstrings and documents, and nothing else of their files. */
#include "common/path.h"
#include "inspect/languages/language.h"
#include "inspect/languages/python/runners/python.h"

#include <string.h>

/* A module, class or function. With no docstring, `start` and `end` are where one would go. */
struct documented {
    const char *name, *docstring;
    size_t start, end;
    unsigned column;
};

struct documentation {
    struct documented *items;
    size_t count;
    struct map uses; /* the names taken */
};

/* Each `>>>` with the lines up to the next blank one, without indentation. */
static const char *examples_of(const char *text)
{
    struct buffer examples = {0};
    struct strings lines = text_split(text, '\n');
    bool within = false;
    strings_each(line, &lines) {
        const char *trimmed = text_trim(line);
        within = strstr(trimmed, ">>>") || (within && *trimmed);
        if (within && !text_is(trimmed, "\"\"\"", "'''"))
            buffer_format(&examples, "%s\n", trimmed);
    }
    return buffer_text(&examples);
}

static void add_scope(const struct syntax *syntax, TSNode body, const char *name,
                      struct documentation *found)
{
    struct nodes statements = node_children(body);
    if (!statements.count)
        return;
    TSNode first = statements.items[0];
    bool has_docstring =
        node_is(first, "expression_statement") && node_is(ts_node_named_child(first, 0), "string");
    while (map_get(&found->uses, name))
        name = text_format("%s'", name);
    map_put(&found->uses, name, name);
    list_push(found, (struct documented){
                         .name = name,
                         .docstring = has_docstring ? node_text(syntax, first) : "",
                         .start = ts_node_start_byte(first),
                         .end = has_docstring ? ts_node_end_byte(first) : ts_node_start_byte(first),
                         .column = ts_node_start_point(first).column,
                     });
}

static void find_scopes(const struct syntax *syntax, TSNode node, const char *name,
                        struct documentation *found)
{
    if (node_is_any(node, "function_definition", "class_definition")) {
        name = text_format("%s.%s", name, node_text(syntax, node_field(node, "name")));
        add_scope(syntax, node_field(node, "body"), name, found);
    }
    struct nodes children = node_children(node);
    for (size_t i = 0; i < children.count; i++)
        find_scopes(syntax, children.items[i], name, found);
}

static bool read_documentation(const char *path, const struct file_version *version,
                               struct syntax *syntax, struct documentation *found)
{
    struct error ignored;
    const struct language *python = language_of(path, version->text, version->length);
    if (!python || !syntax_parse(python, version->text, version->length, syntax, &ignored))
        return false;
    add_scope(syntax, syntax->root, "", found);
    find_scopes(syntax, syntax->root, "", found);
    return true;
}

void python_pin_doctests(const struct changed_file *file, struct pin *pin)
{
    struct syntax before, after;
    struct documentation old = {0}, new = {0};
    if (!text_ends(file->path, ".py")) {
        if (text_is(path_extension(file->path), ".txt", ".rst", ".md") &&
            !text_equal(examples_of(file->before.text), examples_of(file->after.text)))
            pin->kind = PIN_TESTS;
        return;
    }
    if (!read_documentation(file->path, &file->before, &before, &old) ||
        !read_documentation(file->path, &file->after, &after, &new)) {
        pin->kind = PIN_TESTS;
        return;
    }
    struct map docstrings = {0};
    for (size_t i = 0; i < old.count; i++)
        map_put(&docstrings, old.items[i].name, old.items[i].docstring);
    struct buffer text = {0};
    size_t copied = 0;
    *pin = (struct pin){.kind = PIN_NOTHING};
    for (const struct documented *scope = new.items; scope < new.items + new.count; scope++) {
        const char *docstring = map_get(&docstrings, scope->name) ?: "";
        if (!strstr(docstring, ">>>") || scope->start < copied ||
            text_equal(examples_of(docstring), examples_of(scope->docstring)))
            continue;
        buffer_add(&text, after.text + copied, scope->start - copied);
        buffer_add_text(&text, docstring);
        if (!*scope->docstring)
            buffer_format(&text, "\n%.*s", (int)scope->column,
                          after.text + scope->start - scope->column);
        copied = scope->end;
        pin->kind = PIN_TESTS;
    }
    if (pin->kind == PIN_TESTS)
        pin->text = text_format("%s%s", buffer_text(&text), after.text + copied);
}
