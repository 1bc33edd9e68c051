/* Reads tsconfig.json, which may have comments and trailing commas, as JavaScript. */
#include "common/path.h"
#include "inspect/languages/javascript/runners/javascript.h"
#include "inspect/languages/language.h"
#include "inspect/project/index.h"

#include <string.h>

#define LONGEST_CHAIN 8

static const char *unquoted(const struct syntax *syntax, TSNode string)
{
    struct nodes parts = node_children(string);
    return node_is(string, "string") && parts.count ? node_text(syntax, parts.items[0]) : "";
}

/* The option's value as written, in this file or one that it extends; NULL if none sets it. */
static const char *option_in(const char *path, const char *option, unsigned depth)
{
    const char *text = depth < LONGEST_CHAIN ? project_read(path) : NULL, *inherited = NULL;
    struct syntax syntax;
    struct error unreadable;
    text = text ? text_format("(%s\n)", text) : NULL;
    if (!text ||
        !syntax_parse(language_named("javascript"), text, strlen(text), &syntax, &unreadable))
        return NULL;
    struct nodes pairs = node_find_any(syntax.root, "pair");
    for (size_t i = 0; i < pairs.count; i++) {
        const char *key = unquoted(&syntax, node_field(pairs.items[i], "key"));
        TSNode value = node_field(pairs.items[i], "value");
        const char *parent = unquoted(&syntax, value);
        if (text_equal(key, option))
            return node_text(&syntax, value);
        if (text_equal(key, "extends") && *parent == '.' && !inherited)
            inherited = text_format("%s%s", path_normalise(path_join(path_parent(path), parent)),
                                    text_ends(parent, ".json") ? "" : ".json");
    }
    return inherited ? option_in(inherited, option, depth + 1) : NULL;
}

bool tsc_only_checks(const struct step *step)
{
    const char *path = "tsconfig.json";
    if (!text_equal(path_base(step_word(step, 0)), "tsc"))
        return false;
    for (size_t i = 1; *step_word(step, i); i++)
        if (text_is(step_word(step, i - 1), "-p", "--project", "-b", "--build") &&
            *step_word(step, i) != '-')
            path = text_ends(step_word(step, i), ".json")
                       ? step_word(step, i)
                       : path_join(step_word(step, i), "tsconfig.json");
    path = path_normalise(path_join(step->directory, path));
    return text_equal(option_in(path, "noEmit", 0), "true") ||
           text_equal(option_in(path, "emitDeclarationOnly", 0), "true");
}
