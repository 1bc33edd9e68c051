#include "inspect/languages/python/manifest.h"

#include "common/path.h"
#include "inspect/languages/language.h"
#include "inspect/project/index.h"
#include "inspect/syntax/toml.h"

#include <string.h>

static cJSON *parse_ini(const char *text)
{
    cJSON *top = cJSON_CreateObject(), *section = NULL, *value = NULL;
    struct strings lines = text_words(text_starts(text, "\xef\xbb\xbf") ? text + 3 : text, "\r\n");
    strings_each(line, &lines) {
        size_t length = strspn(line, " \t#;") ? 0 : strcspn(line, *line == '[' ? "]" : "=:");
        if (*line == '[')
            section = json_object_at(top, text_trim(text_copy(line + 1, length - 1)));
        else if (length && section)
            value = json_array_at(section, text_trim(text_copy(line, length)));
        const char *item = text_trim(line + length + (length && line[length]));
        if (value && *line != '[' && !strchr("#;", *item))
            json_push(value, cJSON_CreateString(item));
    }
    return top;
}

static const char *word_of(const struct syntax *syntax, TSNode node)
{
    return node_text(syntax, node_is(node, "string") ? ts_node_named_child(node, 1) : node);
}

/* A variable is no literal. NULL if there is none. */
static cJSON *literal_of(const struct syntax *syntax, TSNode node)
{
    bool finds = node_is(node, "call") &&
                 text_ends(node_text(syntax, node_field(node, "function")), "_packages");
    if (finds || node_is(node, "binary_operator"))
        return literal_of(syntax, node_field(node, finds ? "arguments" : "left"));
    if (node_is(node, "string") && ts_node_named_child_count(node) == 3)
        return cJSON_CreateString(word_of(syntax, node));
    if (!node_is_any(node, "list", "tuple", "argument_list", "dictionary"))
        return NULL;
    struct nodes items = node_children(node);
    cJSON *literal = node_is(node, "dictionary") ? cJSON_CreateObject() : cJSON_CreateArray();
    list_each(item, &items)
        if (node_is(*item, "pair"))
            json_set(literal, word_of(syntax, node_field(*item, "key")),
                     literal_of(syntax, node_field(*item, "value")));
        else if (cJSON_IsArray(literal))
            json_push(literal, literal_of(syntax, *item));
    return literal;
}

/* The first mention of a name wins, but an extension's `name` is not the project's. */
static cJSON *parse_script(const char *text)
{
    cJSON *top = cJSON_CreateObject();
    struct syntax syntax;
    struct error unreadable;
    if (!*text || !syntax_parse(language_named("python"), text, strlen(text), &syntax, &unreadable))
        return top;
    const char *call = strstr(syntax.text, "setup(") ?: syntax.text;
    struct nodes found = node_find_any(syntax.root, "keyword_argument", "assignment", "pair");
    list_each(node, &found) {
        const char *key = word_of(&syntax, ts_node_named_child(*node, 0));
        if (!text_equal(key, "name") || syntax.text + ts_node_start_byte(*node) > call)
            cJSON_AddItemToObject(
                top, key,
                literal_of(&syntax,
                           node_field(*node, node_is(*node, "assignment") ? "right" : "value")));
    }
    return top;
}

cJSON *manifest_parse(const char *name, const char *text)
{
    if (text_ends(name, ".py"))
        return parse_script(text ?: "");
    return text_is(path_extension(name), ".ini", ".cfg") ? parse_ini(text ?: "") : toml_parse(text);
}

cJSON *manifest_read(const char *directory, const char *name)
{
    return manifest_parse(name, project_read(path_join(directory, name)));
}
