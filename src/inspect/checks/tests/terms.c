#include "inspect/checks/tests/terms.h"

#include "common/words.h"
#include "inspect/syntax/scratch.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *string_content(const char *text)
{
    const char *start = strpbrk(text, "\"'`");
    if (!start)
        return text_format("\"%s", text);
    size_t length = strlen(start);
    while (length > 0 && start[length - 1] == '#')
        length--;
    size_t quotes = length >= 6 && start[1] == *start && start[2] == *start ? 3 : 1;
    char *content = arena_new(char, length + 2), *end = content;
    *end++ = '"';
    for (size_t i = quotes; i + quotes < length; i++)
        if (start[i] != '\\' || !strchr("\"'`", start[i + 1]))
            *end++ = start[i];
    return content;
}

static const char *number_value(const char *text)
{
    char *value = arena_new(char, strlen(text) + 1), *end = value;
    for (; *text; text++)
        if (*text != '_')
            *end++ = (char)tolower((unsigned char)*text);
    if (text_ends(value, ".0"))
        end[-2] = '\0';
    return value;
}

const char *literal_of(const struct syntax *syntax, TSNode node)
{
    if (node_is_string(syntax, node)) {
        bool is_built = node_find_any(node, "interpolation", "template_substitution").count > 0;
        return is_built ? NULL : string_content(node_text(syntax, node));
    }
    return node_has(syntax, node, IS_SCALAR) ? number_value(node_text(syntax, node)) : NULL;
}

bool literal_is_boundary(const char *literal)
{
    return word_in(literal, "0 1 2 \" true false none null nil undefined");
}

bool is_constant(const struct syntax *syntax, TSNode node)
{
    if (ts_node_is_null(node))
        return false;
    if (literal_of(syntax, node) || node_is_any(node, "property_identifier", "type_identifier"))
        return true;
    struct nodes children = node_children(node);
    if (children.count == 0)
        return node_has(syntax, node, IS_COLLECTION);
    bool is_call = node_has(syntax, node, IS_CALL) || node_is(node, "new_expression");
    if (is_call) {
        const char *callee = node_text(syntax, children.items[0]);
        if (!isupper((unsigned char)*callee) || (strchr(callee, '.') || strchr(callee, '(')))
            return false;
    }
    for (size_t i = is_call || node_is(node, "keyword_argument"); i < children.count; i++)
        if (!is_constant(syntax, children.items[i]))
            return false;
    return true;
}

void terms_add(struct terms *terms, const struct syntax *syntax, TSNode node)
{
    if (ts_node_is_null(node))
        return;
    const char *literal = literal_of(syntax, node);
    if (literal) {
        list_push(terms, (struct term){literal, TERM_LITERAL});
    } else if (ts_node_child_count(node) == 0) {
        bool is_called = syntax->text[ts_node_end_byte(node)] == '(';
        list_push(terms, (struct term){node_text(syntax, node), is_called ? TERM_CALL : TERM_NAME});
    } else {
        struct nodes children = node_children(node);
        for (size_t i = 0; i < children.count; i++)
            terms_add(terms, syntax, children.items[i]);
    }
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct term *)a)->text, ((const struct term *)b)->text);
}

void terms_sort(struct terms *terms)
{
    if (terms->count > 1)
        qsort(terms->items, terms->count, sizeof(struct term), by_text);
}

struct terms terms_of(const struct syntax *syntax, TSNode node)
{
    struct terms terms = {0};
    terms_add(&terms, syntax, node);
    terms_sort(&terms);
    return terms;
}

struct terms terms_only(const struct terms *terms, unsigned kinds)
{
    struct terms chosen = {0};
    for (size_t i = 0; i < terms->count; i++)
        if (terms->items[i].kind & kinds)
            list_push(&chosen, terms->items[i]);
    return chosen;
}

/* The first position whose text compares to `text` as `order` or above. */
static size_t position(const struct terms *terms, const char *text, int order)
{
    size_t low = 0, high = terms->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(terms->items[middle].text, text) < order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t terms_count(const struct terms *terms, const char *text)
{
    return position(terms, text, 1) - position(terms, text, 0);
}

bool terms_within(const struct terms *part, unsigned kinds, const struct terms *whole)
{
    for (size_t i = 0; i < part->count; i++)
        if ((part->items[i].kind & kinds) && terms_count(whole, part->items[i].text) == 0)
            return false;
    return true;
}

double terms_similarity(const struct terms *a, const struct terms *b)
{
    double shared = 0, total = 0;
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        int order = i == a->count ? 1 : j == b->count ? -1 : by_text(&a->items[i], &b->items[j]);
        double weight = (order <= 0 ? a->items[i] : b->items[j]).kind == TERM_LITERAL ? 2 : 1;
        shared += order == 0 ? 2 * weight : 0;
        total += order == 0 ? 2 * weight : weight;
        i += order <= 0;
        j += order >= 0;
    }
    return total > 0 ? shared / total : 1;
}

void terms_keep(struct terms *terms)
{
    terms->items = lasting_copy(terms->items, terms->count * sizeof *terms->items);
    for (size_t i = 0; i < terms->count; i++)
        terms->items[i].text = lasting_text(terms->items[i].text);
}
