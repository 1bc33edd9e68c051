/* Compiling a query costs more than all else, so a pattern's predicates are read first, and it is
 * left out unless the file has the words that they need. */
#include "inspect/checks/danger/predicates.h"

#include <ctype.h>
#include <string.h>

/* A quoted string or a bare word. */
static const char *next_token(const char **at)
{
    struct buffer token = {0};
    const char *text = *at;
    if (*text != '"') {
        *at += strcspn(text + 1, " \t\r\n()\"") + 1;
        return text_copy(text, (size_t)(*at - text));
    }
    for (text++; *text && *text != '"'; text++) {
        text += *text == '\\' && text[1];
        buffer_add(&token, text, 1);
    }
    *at = text + (*text == '"');
    return buffer_text(&token);
}

static void add_operand(struct predicate *predicate, const char *token, bool quoted)
{
    if (!quoted && *token == '@') {
        *(predicate->capture ? &predicate->other_capture : &predicate->capture) = token + 1;
    } else if (!quoted && text_starts(token, "arg.")) {
        const char *selector = token + strlen("arg."),
                   *keyword = selector + strspn(selector, "0123456789.");
        predicate->on_argument = true;
        predicate->position = isdigit((unsigned char)*selector) ? *selector - '0' : -1;
        predicate->keyword = *keyword ? keyword : NULL;
    } else {
        strings_add(&predicate->operands, token);
    }
}

static bool parse_predicate(const char **at, struct predicate *predicate, struct error *err)
{
    const char *name = next_token(at) + 1;
    predicate->negated = text_starts(name, "not-");
    name += predicate->negated ? strlen("not-") : 0;
    struct strings known = {0};
    for (const struct predicate_type *type = predicate_types; type->name && !predicate->type;
         type++) {
        strings_add(&known, type->name);
        predicate->type = text_equal(name, type->name) ? type : NULL;
    }
    if (!predicate->type)
        return rules_know(&known, "predicate", name, err);
    while (*(*at += strspn(*at, " \t\r\n")) && **at != ')') {
        bool quoted = **at == '"';
        add_operand(predicate, next_token(at), quoted);
    }
    bool has_operands = predicate->operands.count > 0 || predicate->other_capture;
    if (!predicate->capture || has_operands != (predicate->type->operands != OPERANDS_NONE))
        return fail(err, "#%s takes a capture and %s", name,
                    predicate->type->operands == OPERANDS_NONE ? "nothing else"
                                                               : "at least one string");
    return true;
}

bool predicates_parse(struct pattern *pattern, struct error *err)
{
    if (!strstr(pattern->text, "@finding"))
        return fail(err, "the pattern must capture a node as @finding");
    for (const char *at = pattern->text; *(at += strcspn(at, "\";#"));) {
        struct predicate predicate = {0};
        if (*at == '"')
            next_token(&at);
        else if (*at == ';')
            at += strcspn(at, "\n");
        else if (parse_predicate(&at, &predicate, err))
            list_push(&pattern->predicates, predicate);
        else
            return false;
    }
    return true;
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static void add_words(struct map *seen, struct buffer *words, const char *text)
{
    if (map_get(seen, text))
        return;
    map_put(seen, text, text);
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length(text);
        buffer_add(words, text, length);
        buffer_add(words, "\n", length > 0);
    }
}

const char *vocabulary_of(struct outline *outline)
{
    struct map seen = {0};
    struct buffer words = {0};
    buffer_add_text(&words, "\n");
    for (size_t i = 0; i < outline->imports.count; i++)
        add_words(&seen, &words, outline->imports.items[i]->target ?: "");
    for (struct site *site = outline->sites; site < outline->sites->end; site++) {
        enum kind kind = site_kind(site);
        /* A string that stands alone is documentation. */
        if (kind == FORM_STRING && site_is(site->parent, "expression_statement") &&
            site_values(outline, site)->count) {
            site = site->end - 1;
            continue;
        }
        if (site->end == site + 1 || kind == FORM_NAME)
            add_words(&seen, &words, site_spelling(outline, site));
        if (kind == FORM_STRING || kind == FORM_LITERAL || kind == FORM_JOIN || kind == FORM_BINARY)
            strings_each(value, site_values(outline, site))
                add_words(&seen, &words, value);
    }
    return buffer_text(&words);
}

/* A word beside a star may be part of a longer one. */
static bool has_words_of(const char *vocabulary, const char *glob)
{
    size_t length;
    for (const char *at = glob; *at; at += length ? length : 1) {
        char needle[128] = "\n";
        length = word_length(at);
        if (length == 0 || length > sizeof(needle) - 3)
            continue;
        memcpy(needle + 1, at, length);
        needle[length + 1] = at[length] == '*' ? '\0' : '\n';
        if (!strstr(vocabulary, needle + (at > glob && at[-1] == '*')))
            return false;
    }
    return true;
}

bool pattern_may_match(const struct pattern *pattern, const char *vocabulary)
{
    /* The operator's rules are always compiled, so that a mistake in one shows at once. */
    for (size_t i = 0; pattern->built_in && i < pattern->predicates.count; i++) {
        const struct predicate *predicate = &pattern->predicates.items[i];
        bool possible = predicate->negated || predicate->type->operands != OPERANDS_WORDS;
        strings_each(glob, &predicate->operands)
            possible = possible || has_words_of(vocabulary, glob);
        if (!possible)
            return false;
    }
    return true;
}
