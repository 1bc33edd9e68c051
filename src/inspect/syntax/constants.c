/* The values of literals, and of what is made from nothing but literals. */
#include "inspect/syntax/decode.h"
#include "inspect/syntax/outline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MOST_VALUES 64
#define LONGEST_JOIN 1024
#define DEEPEST 200

static const struct strings not_constant;

/* Reads the escape after a backslash. Only those that can spell a name matter. */
static char unescape(const char **at)
{
    const char *text = *at;
    bool hexadecimal = *text == 'x' || *text == 'u' || *text == 'U',
         braced = hexadecimal && text[1] == '{';
    const char *digits = text + hexadecimal + braced;
    size_t most = braced || *text == 'U' ? 8 : *text == 'u' ? 4 : *text == 'x' ? 2 : 3, count = 0;
    while (count < most && (hexadecimal ? isxdigit((unsigned char)digits[count])
                                        : isdigit((unsigned char)digits[count])))
        count++;
    if (count == 0)
        return *(*at)++;
    *at = digits + count + (braced && digits[count] == '}');
    long value = strtol(text_copy(digits, count), NULL, hexadecimal ? 16 : 8);
    return (char)(value > 0 && value < 0x80 ? value : ' ');
}

static const char *unescaped(const char *text)
{
    if (!strchr(text, '\\'))
        return text;
    char *plain = text_copy(text, strlen(text)), *out = plain;
    while (*text) {
        char character = *text++;
        *out++ = (char)(character == '\\' && *text ? unescape(&text) : character);
    }
    *out = '\0';
    return plain;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

const char *site_spelling(const struct outline *outline, const struct site *site)
{
    char *text =
        text_copy(site ? outline->syntax->text + ts_node_start_byte(site->node) : "",
                  site ? ts_node_end_byte(site->node) - ts_node_start_byte(site->node) : 0);
    if (outline->grammar->ignores_case) {
        for (char *letter = text; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        return text;
    }
    /* Python reads full-width and mathematical letters as plain ones. */
    struct buffer plain = {0};
    struct error ignored;
    if (outline->grammar->late_binding && !is_ascii(text) &&
        source_convert("UTF-8", "ASCII//TRANSLIT", text, strlen(text), &plain, &ignored) &&
        !strchr(buffer_text(&plain), '?'))
        return buffer_text(&plain);
    return unescaped(text + (*text && *text == outline->grammar->verbatim));
}

static struct strings only(const char *value)
{
    struct strings values = {0};
    strings_add(&values, value);
    return values;
}

static struct strings joined(const struct strings *left, const struct strings *right)
{
    struct strings values = {0};
    if (left->count * right->count > MOST_VALUES)
        return not_constant;
    strings_each(start, left) {
        strings_each(end, right) {
            if (*start && *end && strlen(start) + strlen(end) > LONGEST_JOIN)
                return not_constant;
            strings_add(&values, text_format("%s%s", start, end));
        }
    }
    return values;
}

/* False, with the list emptied, once the union is no longer constant. */
static bool unite(struct strings *values, const struct strings *more)
{
    strings_each(value, more)
        strings_add_unique(values, value);
    if (more->count == 0 || values->count > MOST_VALUES)
        *values = not_constant;
    return values->count > 0;
}

static struct strings string_values(struct outline *outline, struct site *string)
{
    if (string->end == string + 1) {
        const char *text = site_text(outline, string);
        text += strcspn(text, "'\"`");
        return only(strlen(text) < 2 ? "" : unescaped(text_copy(text + 1, strlen(text) - 2)));
    }
    struct strings values = only("");
    site_each(piece, string) {
        values = joined(&values, site_values(outline, piece));
    }
    return values;
}

static struct strings piece_values(struct outline *outline, struct site *piece)
{
    const char *type = ts_node_type(piece->node);
    if (text_is(type, "string_start", "string_end"))
        return only("");
    if (text_is(type, "interpolation", "template_substitution"))
        return *site_values(outline, site_part(piece, "0"));
    if (text_ends(type, "content") || text_ends(type, "fragment") ||
        text_equal(type, "escape_sequence"))
        return only(unescaped(site_text(outline, piece)));
    return not_constant;
}

static struct strings element_values(struct outline *outline, struct site *collection)
{
    collection = site_unwrapped(collection);
    struct variable *variable =
        site_kind(collection) == FORM_NAME ? variable_of(outline, collection) : NULL;
    if (variable && variable->count == 1 && variable->items[0].relation == BOUND_TO_VALUE)
        collection = site_unwrapped(variable->items[0].value);
    struct strings values = {0};
    if (site_kind(collection) == FORM_LIST)
        site_each(element, collection)
            if (!unite(&values, site_values(outline, element)))
                break;
    return values;
}

static struct strings variable_values(struct outline *outline, struct variable *variable)
{
    if (!variable || variable->evaluating)
        return variable && variable->values ? *variable->values : not_constant;
    variable->evaluating = true;
    struct strings *values = arena_new(struct strings, 1);
    for (size_t i = 0; i < variable->count; i++) {
        const struct binding *binding = &variable->items[i];
        struct strings more = not_constant;
        if (binding->relation == BOUND_TO_ELEMENT && !binding->member)
            more = element_values(outline, binding->value);
        else if (binding->relation == BOUND_TO_VALUE && !binding->member)
            more = *site_values(outline, binding->value);
        if (!unite(values, &more))
            break;
    }
    variable->values = values;
    return *values;
}

static struct strings evaluate(struct outline *outline, struct site *site)
{
    struct strings values = {0};
    switch (site_kind(site)) {
    case FORM_LITERAL:
        return only(unescaped(site_text(outline, site) + site_is(site, "simple_symbol")));
    case FORM_STRING:
        return string_values(outline, site);
    case FORM_NAME:
        return variable_values(outline, variable_of(outline, site));
    case FORM_WRAPPER:
        return *site_values(outline, site_first(site));
    case FORM_CHOICE:
        if (unite(&values, site_values(outline, site_first(site))))
            unite(&values, site_values(outline, site_second(site)));
        return values;
    case FORM_BINARY:
        if (!text_equal(site_operator(site), outline->grammar->concatenation))
            return not_constant;
        return joined(site_values(outline, site_first(site)),
                      site_values(outline, site_second(site)));
    case FORM_JOIN:
        values = only("");
        site_each(piece, site)
            values = joined(&values, site_values(outline, piece));
        return values;
    default:
        if (site_kind(site->parent) == FORM_STRING)
            return piece_values(outline, site);
        /* A grammar may wrap even a single value in a list. */
        return site_is(site, "expression_list") && site + 1 < site->end && site[1].end == site->end
                   ? *site_values(outline, site + 1)
                   : not_constant;
    }
}

const struct strings *site_values(struct outline *outline, struct site *site)
{
    if (!site || (!site->values && outline->depth > DEEPEST))
        return &not_constant;
    if (!site->values) {
        outline->depth++;
        struct strings *values = arena_new(struct strings, 1);
        *values = evaluate(outline, site);
        site->values = values;
        outline->depth--;
    }
    return site->values;
}
