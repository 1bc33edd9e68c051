/* Splits a Python module into the parts that a map tells apart. See affected/map.h. */
#include "common/digest.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/affected/map.h"
#include "inspect/languages/language.h"
#include "inspect/languages/python/runners/mentions.h"
#include "inspect/languages/python/runners/python.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"

#include <string.h>

#define HASH_DIGITS 16
/* Decorators that register nothing, by their last word. */
#define PLAIN_DECORATORS                                                                           \
    "staticmethod classmethod property setter getter deleter cached_property abstractmethod "      \
    "overload override final wraps cache lru_cache contextmanager asynccontextmanager dataclass "  \
    "total_ordering runtime_checkable unique fixture skip skipIf skipUnless expectedFailure patch"
/* Names that Python or a runner looks for. */
#define HOOKS                                                                                      \
    "pytest* setup* teardown* setUp* tearDown* load_tests collect_ignore* __getattr__ __dir__ "    \
    "__path__ __test__ __all__"

struct splitting {
    struct python_module module;
    struct mapped_file *file;
    struct map keys;
};

/* Where a statement stands. */
struct place {
    int parent;
    const char *prefix; /* the classes and functions around it, each with a dot */
    const char *guards; /* the hash of the conditions around it */
    bool in_class;
};

static const char *hash_of(const char *context, struct piece *piece)
{
    const char *text = text_format("%s %s", context, buffer_text(&piece->shape));
    return text_copy(digest_of(text, strlen(text)), HASH_DIGITS);
}

/* Gives its number. With no key, it is known by its text. */
static int add_part(struct splitting *splitting, struct place place, TSNode node,
                    struct piece *piece, struct part part)
{
    struct strings mentions = strings_distinct(piece->mentions);
    part.hash = hash_of(place.guards, piece);
    part.key = text_format("%s%s", place.prefix, part.key ?: part.hash);
    size_t *uses = map_get(&splitting->keys, part.key) ?: arena_new(size_t, 1);
    map_put(&splitting->keys, part.key, uses);
    if (++*uses > 1)
        part.key = text_format("%s %zu", part.key, *uses);
    part.parent = place.parent;
    part.mentions = strings_join(&mentions, " ");
    if (!ts_node_is_null(node)) {
        part.first = (int)node_line(node);
        part.last = (int)node_last_line(node);
    }
    list_push(&splitting->file->parts, part);
    return (int)splitting->file->parts.count;
}

static const char *text_of(const struct splitting *splitting, TSNode node)
{
    return node_text(splitting->module.syntax, node);
}

static void add_bodies(struct splitting *splitting, struct place place,
                       const struct nodes *functions);

/* `piece` has what the function's annotations mention. */
static void add_body(struct splitting *splitting, struct place place, TSNode definition,
                     struct piece *piece)
{
    TSNode block = node_field(undecorated(definition), "body"), docstring = docstring_of(block);
    const char *name = text_of(splitting, node_field(undecorated(definition), "name"));
    struct nodes statements = node_children(block);
    list_each(statement, &statements)
        if (!ts_node_eq(*statement, docstring))
            piece_add(piece, &splitting->module, *statement);
    place.parent = add_part(splitting, place, definition, piece,
                            (struct part){.key = text_format("%s()", name), .kind = PART_BODY});
    place.prefix = text_format("%s%s.", place.prefix, name);
    add_bodies(splitting, place, &piece->functions);
}

static void add_bodies(struct splitting *splitting, struct place place,
                       const struct nodes *functions)
{
    list_each(function, functions) {
        struct piece piece = {0};
        piece_add_header(&piece, &piece, &splitting->module, *function);
        add_body(splitting, place, *function, &piece);
    }
}

static bool has_active_decorator(const struct splitting *splitting, TSNode definition)
{
    struct nodes children = node_children(definition);
    list_each(child, &children) {
        const char *text = node_is(*child, "decorator") ? text_of(splitting, *child) : NULL;
        const char *callee = text ? text_copy(text + 1, strcspn(text + 1, "( \t\r\n#")) : NULL;
        if (!callee || strstr(callee, "mark.") || strstr(callee, "patch."))
            continue;
        if (!word_in(bare_name(callee), PLAIN_DECORATORS) || strstr(text, "autouse") ||
            (text_ends(callee, "fixture") && find_word(text, text, "name")))
            return true;
    }
    return false;
}

static void add_docstring(struct splitting *splitting, struct place place, TSNode block,
                          const char *binds, enum part_effect effect)
{
    TSNode docstring = docstring_of(block);
    struct piece piece = {0};
    if (ts_node_is_null(docstring))
        return;
    buffer_add_text(&piece.shape, text_of(splitting, docstring));
    add_part(splitting, place, (TSNode){0}, &piece,
             (struct part){.key = "__doc__", .kind = PART_TEXT, .binds = binds, .effect = effect});
}

static void add_block(struct splitting *splitting, struct place place, TSNode block);

static void add_definition(struct splitting *splitting, struct place place, TSNode definition)
{
    TSNode inner = undecorated(definition), block = node_field(inner, "body");
    const char *name = text_of(splitting, node_field(inner, "name"));
    bool is_class = node_is(inner, "class_definition");
    bool acts = has_active_decorator(splitting, definition);
    struct piece header = {0}, body = {0};
    piece_add_header(&header, &body, &splitting->module, definition);
    struct part part = {.key = name, .binds = name};
    if (is_class && !ts_node_is_null(node_field(inner, "superclasses")))
        part.binds = text_format("%s __subclasses__", name);
    if (place.in_class)
        part.kind = acts || text_starts(name, "__") ? PART_MEMBER : PART_METHOD;
    else if (acts || name_matches(name, HOOKS))
        part.effect = EFFECT_IN_FILE;
    /* The class is reached in its stead, and so spares every other class's method of that name. */
    if (place.in_class && text_starts(name, "__") && text_ends(name, "__"))
        part.binds = NULL;
    part.kind = is_class ? PART_CLASS : part.kind;
    struct place within = place;
    within.parent = add_part(splitting, place, definition, &header, part);
    if (!is_class)
        add_body(splitting, within, definition, &body);
    within.prefix = text_format("%s%s.", place.prefix, name);
    add_docstring(splitting, within, block, part.binds ? name : NULL, part.effect);
    within.in_class = true;
    if (is_class)
        add_block(splitting, within, block);
}

static void add_imports(struct splitting *splitting, struct place place, TSNode statement)
{
    struct imported_names names = imported_names(&splitting->module, statement);
    struct nodes children = node_children(statement);
    const char *from =
        node_is(statement, "import_from_statement") ? text_of(splitting, children.items[0]) : "";
    list_each(name, &names) {
        struct piece piece = {0};
        buffer_format(&piece.shape, "%s %s %s", from, name->bound, name->mentions);
        strings_add(&piece.mentions, name->mentions);
        bool is_star = text_equal(name->bound, "*");
        add_part(splitting, place, statement, &piece,
                 (struct part){.binds = is_star ? NULL : name->bound,
                               .effect = is_star ? EFFECT_IN_FILE : EFFECT_NONE});
    }
}

/* Each name in a plain `__all__` is a part, so that one more leaves the others alone. */
static bool add_exports(struct splitting *splitting, struct place place, TSNode assignment)
{
    TSNode list = node_field(assignment, "right");
    struct nodes items = node_children(list);
    if (!node_is(assignment, "assignment") || !node_is_any(list, "list", "tuple") ||
        !text_equal(text_of(splitting, node_field(assignment, "left")), "__all__"))
        return false;
    list_each(item, &items)
        if (!node_is(*item, "string"))
            return false;
    list_each(item, &items) {
        struct piece piece = {0};
        struct strings words = text_words(text_of(splitting, *item), "\"' \t");
        buffer_format(&piece.shape, "__all__ %s", strings_join(&words, " "));
        add_part(splitting, place, assignment, &piece,
                 (struct part){.kind = PART_TEXT, .binds = buffer_text(&piece.shape)});
    }
    add_part(splitting, place, assignment, &(struct piece){0},
             (struct part){.key = "__all__", .effect = EFFECT_IN_FILE});
    return true;
}

/* Adds the names whose values a target changes. False if some belong to another module. */
static bool bind_target(const struct splitting *splitting, TSNode target, struct strings *names)
{
    if (node_is(target, "identifier")) {
        strings_add(names, text_of(splitting, target));
        return true;
    }
    if (!node_is_any(target, "attribute", "subscript")) {
        struct nodes children = node_children(target);
        bool own = strstr(ts_node_type(target), "pattern");
        list_each(child, &children)
            own = own && bind_target(splitting, *child, names);
        return own;
    }
    if (node_is(target, "attribute"))
        strings_add(names, text_of(splitting, node_field(target, "attribute")));
    TSNode holder = ts_node_named_child(target, 0);
    return node_is(holder, "identifier") &&
           !map_get(&splitting->module.imported, text_of(splitting, holder)) &&
           bind_target(splitting, holder, names);
}

static void add_statement(struct splitting *splitting, struct place place, TSNode statement)
{
    TSNode expression =
        node_is(statement, "expression_statement") ? ts_node_named_child(statement, 0) : statement;
    if (!place.in_class && add_exports(splitting, place, expression))
        return;
    struct piece piece = {0};
    struct strings names = {0};
    piece_add(&piece, &splitting->module, statement);
    bool only_binds = node_is_any(expression, "assignment", "augmented_assignment", "string",
                                  "ellipsis", "pass_statement");
    for (TSNode at = expression; node_is_any(at, "assignment", "augmented_assignment");
         at = node_field(at, "right"))
        only_binds = bind_target(splitting, node_field(at, "left"), &names) && only_binds;
    /* A method of one of the module's own objects is taken to change only that object. */
    if (node_is(expression, "call") && node_is(node_field(expression, "function"), "attribute")) {
        TSNode holder = node_field(node_field(expression, "function"), "object");
        only_binds = node_is(holder, "identifier") &&
                     !map_get(&splitting->module.imported, text_of(splitting, holder)) &&
                     bind_target(splitting, holder, &names);
    }
    bool is_main =
        node_is(statement, "if_statement") &&
        ts_node_is_null(node_field(statement, "alternative")) &&
        text_starts(text_of(splitting, node_field(statement, "condition")), "__name__ ==");
    struct part part = {.binds = strings_join(&names, " ")};
    strings_each(name, &names)
        part.effect = name_matches(name, HOOKS) ? EFFECT_IN_FILE : part.effect;
    if (!only_binds && !is_main)
        part.effect = EFFECT_ANYWHERE;
    /* Its strings declare names, and use none. */
    if (text_equal(part.binds, "__slots__") && node_find_any(statement, "identifier").count == 1)
        piece.mentions = (struct strings){0};
    if (place.in_class)
        part = (struct part){.kind = PART_MEMBER, .binds = part.binds};
    place.parent = add_part(splitting, place, statement, &piece, part);
    add_bodies(splitting, place, &piece.functions);
}

/* An `if` or a `try`, without the blocks of its clauses. */
static void gather_guard(const struct splitting *splitting, TSNode node, struct piece *piece,
                         struct nodes *blocks)
{
    struct nodes parts = node_parts(node);
    list_each(part, &parts) {
        if (node_is(*part, "block"))
            list_push(blocks, *part);
        else if (text_ends(ts_node_type(*part), "_clause"))
            gather_guard(splitting, *part, piece, blocks);
        else
            piece_add(piece, &splitting->module, *part);
    }
}

static void add_guard(struct splitting *splitting, struct place place, TSNode statement)
{
    struct piece piece = {0};
    struct nodes blocks = {0};
    gather_guard(splitting, statement, &piece, &blocks);
    const char *hash = hash_of(place.guards, &piece);
    struct place within = place;
    within.parent =
        add_part(splitting, place, statement, &piece, (struct part){.kind = PART_GUARD});
    for (size_t i = 0; i < blocks.count; i++) {
        within.guards = text_format("%s %zu", hash, i);
        add_block(splitting, within, blocks.items[i]);
    }
}

static bool is_guard(const struct splitting *splitting, TSNode statement)
{
    if (node_is(statement, "try_statement"))
        return true;
    return node_is(statement, "if_statement") &&
           !text_starts(text_of(splitting, node_field(statement, "condition")), "__name__ ==");
}

static void add_block(struct splitting *splitting, struct place place, TSNode block)
{
    struct nodes statements = node_children(block);
    TSNode docstring = docstring_of(block);
    list_each(statement, &statements) {
        if (ts_node_eq(*statement, docstring))
            continue;
        if (node_is_any(undecorated(*statement), "function_definition", "class_definition"))
            add_definition(splitting, place, *statement);
        else if (!place.in_class && is_python_import(*statement))
            add_imports(splitting, place, *statement);
        else if (!place.in_class && is_guard(splitting, *statement))
            add_guard(splitting, place, *statement);
        else
            add_statement(splitting, place, *statement);
    }
}

static bool split_module(const char *path, struct mapped_file *file)
{
    const char *text = project_read(path);
    struct syntax syntax;
    struct error unreadable;
    if (!text ||
        !syntax_parse(language_named("python"), text, strlen(text), &syntax, &unreadable) ||
        ts_node_has_error(syntax.root))
        return false;
    *file = (struct mapped_file){.path = path, .module = python_module_name(path)};
    struct splitting splitting = {.module = {&syntax, path}, .file = file};
    struct nodes imports = node_find_any(syntax.root, "import_statement", "import_from_statement");
    list_each(statement, &imports) {
        struct imported_names names = imported_names(&splitting.module, *statement);
        list_each(name, &names)
            map_put(&splitting.module.imported, name->bound, name->original);
    }
    struct place top = {.prefix = "", .guards = ""};
    add_docstring(&splitting, top, syntax.root, "__doc__", EFFECT_NONE);
    add_block(&splitting, top, syntax.root);
    return true;
}

static bool split(const char *path, struct mapped_file *file)
{
    if (!name_matches(path_base(path), PYTHON_SHARED_SETTINGS))
        return split_module(path, file);
    const char *taken = python_settings_in(path);
    *file = (struct mapped_file){.path = path, .module = path};
    if (taken)
        list_push(&file->parts,
                  (struct part){"settings", digest_of(taken, strlen(taken)), .kind = PART_TEXT});
    return taken;
}

const struct mapper python_mapper = {.per_test = true,
                                     .extension = ".py",
                                     .split = split,
                                     .shared_settings = PYTHON_SHARED_SETTINGS};
