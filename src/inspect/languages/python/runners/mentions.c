#include "inspect/languages/python/runners/mentions.h"

#include "common/path.h"
#include "common/words.h"

#include <string.h>

#define LONGEST_NAME 200
/* These reach a module's names, or any module, without spelling them. The tracer says which
 * modules import_module gave. */
#define SEES_OWN_MODULE "globals eval exec"
#define SEES_ANY_MODULE "__import__ iter_modules walk_packages"

bool is_python_import(TSNode node)
{
    return node_is_any(node, "import_statement", "import_from_statement");
}

const char *python_module_name(const char *path)
{
    const char *name = path_base(path);
    return text_equal(name, "__init__.py") ? path_base(path_parent(path))
                                           : text_copy(name, strcspn(name, "."));
}

TSNode undecorated(TSNode node)
{
    return node_is(node, "decorated_definition") ? node_field(node, "definition") : node;
}

TSNode docstring_of(TSNode block)
{
    struct nodes statements = node_children(block);
    bool is_text = statements.count && node_is(statements.items[0], "expression_statement") &&
                   ts_node_named_child_count(statements.items[0]) == 1 &&
                   node_is(ts_node_named_child(statements.items[0], 0), "string") &&
                   !node_find_any(statements.items[0], "interpolation").count;
    return is_text ? statements.items[0] : (TSNode){0};
}

static const char *last_word(const struct python_module *module, const char *dotted)
{
    struct strings words = text_words(dotted, ". \t\\\n");
    if (words.count)
        return words.items[words.count - 1];
    const char *package = module->path;
    for (size_t dots = strlen(dotted); dots; dots--)
        package = path_parent(package);
    return path_base(package);
}

struct imported_names imported_names(const struct python_module *module, TSNode statement)
{
    struct imported_names names = {0};
    struct nodes children = node_children(statement);
    bool takes = node_is(statement, "import_from_statement") && children.count;
    const char *from = takes ? node_text(module->syntax, children.items[0]) : "";
    for (size_t i = takes; i < children.count; i++) {
        TSNode child = children.items[i], alias = node_field(child, "alias");
        bool is_aliased = !ts_node_is_null(alias);
        const char *name =
            node_text(module->syntax, is_aliased ? node_field(child, "name") : child);
        struct strings path = text_words(text_format("%s.%s", from, name), ". \t\\\n*");
        const char *first = text_copy(name, strcspn(name, "."));
        const char *mentions = text_format("@%s", strings_join(&path, " @"));
        if (takes)
            mentions = text_format("%s %s:%s", mentions, last_word(module, from), name);
        list_push(&names,
                  (struct imported_name){is_aliased ? node_text(module->syntax, alias) : first,
                                         is_aliased ? last_word(module, name) : first, mentions});
    }
    return names;
}

static void mention(struct piece *piece, const char *sign, const char *name)
{
    strings_add(&piece->mentions, text_format("%s%s", sign, name));
}

/* A string may name something, for getattr, a mock or an annotation. One that is handed to a call,
 * or used as a key, may fetch a whole module. */
static void mention_text(struct piece *piece, const char *text)
{
    size_t length = strlen(text);
    if (length > LONGEST_NAME || strcspn(text, " \t\r\n\\@*/") < length)
        return;
    struct strings words = text_words(text, ".:[],");
    strings_each(word, &words) {
        mention(piece, "", word);
        mention(piece, ".", word);
        mention(piece, "@", word);
        if (piece->is_in_argument)
            mention(piece, "*", word);
    }
}

/* A module that is passed around, and not just looked into, may be searched. */
static void mention_chain(struct piece *piece, const struct python_module *module, TSNode node)
{
    const char *last = NULL;
    for (; node_is(node, "attribute"); node = node_field(node, "object")) {
        const char *name = node_text(module->syntax, node_field(node, "attribute"));
        buffer_format(&piece->shape, ".%s", name);
        mention(piece, ".", name);
        if (word_in(name, SEES_ANY_MODULE))
            mention(piece, "*", "");
        if (text_equal(name, "modules"))
            mention(piece, "*", python_module_name(module->path));
        last = text_is(name, "__dict__", "__all__") ? NULL : last ?: name;
    }
    if (!node_is(node, "identifier")) {
        piece_add(piece, module, node);
        return;
    }
    const char *name = node_text(module->syntax, node),
               *original = map_get(&module->imported, name);
    buffer_format(&piece->shape, " %s ", name);
    mention(piece, "", name);
    if (original)
        mention(piece, "*", last ?: original);
    if (word_in(name, SEES_OWN_MODULE))
        mention(piece, "*", python_module_name(module->path));
    if (original ? word_in(original, SEES_ANY_MODULE) : text_equal(name, "__import__"))
        mention(piece, "*", "");
}

/* The name of a parameter, or of a keyword argument, stands for nothing in the module. */
static bool is_label(TSNode parent, size_t position, TSNode node)
{
    return node_is(node, "identifier") &&
           (node_is(parent, "parameters") ||
            (!position && node_is_any(parent, "keyword_argument", "typed_parameter",
                                      "default_parameter", "typed_default_parameter")));
}

static void add_node(struct piece *piece, struct piece *annotations,
                     const struct python_module *module, TSNode node, TSNode skipped)
{
    if (node_is(node, "comment") || ts_node_eq(node, skipped))
        return;
    if (annotations && node_is(node, "type")) {
        piece_add(annotations, module, node);
        buffer_add_text(&piece->shape, node_shape(module->syntax, node));
    } else if (node_is_any(node, "attribute", "identifier")) {
        mention_chain(piece, module, node);
    } else if (!annotations && node_is(undecorated(node), "function_definition")) {
        list_push(&piece->functions, node);
        piece_add_header(piece, piece, module, node);
        TSNode docstring = docstring_of(node_field(undecorated(node), "body"));
        buffer_add_text(&piece->shape,
                        ts_node_is_null(docstring) ? "" : node_text(module->syntax, docstring));
    } else if (node_is(node, "string_content") || !ts_node_child_count(node)) {
        const char *text = node_text(module->syntax, node);
        buffer_format(&piece->shape, "%zu:%s", strlen(text), text);
        if (node_is(node, "string_content"))
            mention_text(piece, text);
    } else {
        struct imported_names names = {0};
        if (is_python_import(node))
            names = imported_names(module, node);
        list_each(name, &names)
            mention(piece, "", name->mentions);
        /* The blanks of a format and the `=` of a field are in no token of their own. */
        buffer_format(&piece->shape, "(%s %s", ts_node_type(node),
                      node_is(node, "interpolation") ? node_text(module->syntax, node) : "");
        struct nodes parts = node_parts(node);
        list_each(part, &parts) {
            if (!node_is(node, "string"))
                piece->is_in_argument = node_is_any(node, "argument_list", "subscript");
            if (is_label(node, (size_t)(part - parts.items), *part))
                buffer_format(&piece->shape, " %s ", node_text(module->syntax, *part));
            else
                add_node(piece, annotations, module, *part, skipped);
        }
        buffer_add_text(&piece->shape, ")");
    }
}

void piece_add(struct piece *piece, const struct python_module *module, TSNode node)
{
    add_node(piece, NULL, module, node, (TSNode){0});
}

void piece_add_header(struct piece *piece, struct piece *annotations,
                      const struct python_module *module, TSNode definition)
{
    add_node(piece, annotations, module, definition, node_field(undecorated(definition), "body"));
}
