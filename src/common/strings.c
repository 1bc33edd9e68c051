#include "common/buffer.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_COMPARED 64

void strings_add(struct strings *list, const char *text)
{
    list_push(list, text);
}

void strings_add_unique(struct strings *list, const char *text)
{
    if (!strings_contain(list, text))
        strings_add(list, text);
}

void strings_add_table(struct strings *list, const char *const *table)
{
    for (; *table; table++)
        strings_add(list, *table);
}

void strings_extend(struct strings *list, const struct strings *more)
{
    for (size_t i = 0, count = more->count; i < count; i++)
        strings_add(list, more->items[i]);
}

struct strings strings_concat(const struct strings *first, const struct strings *second)
{
    struct strings both = {0};
    strings_extend(&both, first);
    strings_extend(&both, second);
    return both;
}

bool strings_contain(const struct strings *list, const char *text)
{
    strings_each(item, list)
        if (text_equal(item, text))
            return true;
    return false;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_items);
}

char *strings_join(const struct strings *list, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < list->count; i++) {
        buffer_add_text(&joined, i ? separator : "");
        buffer_add_text(&joined, list->items[i]);
    }
    return buffer_text(&joined);
}

struct strings text_split(const char *text, char separator)
{
    struct strings pieces = {0};
    for (;;) {
        const char *end = strchrnul(text, separator);
        strings_add(&pieces, text_copy(text, (size_t)(end - text)));
        if (!*end)
            return pieces;
        text = end + 1;
    }
}

struct strings text_words(const char *text, const char *separators)
{
    struct strings words = {0};
    for (; *(text += strspn(text, separators)); text += strcspn(text, separators))
        strings_add(&words, text_copy(text, strcspn(text, separators)));
    return words;
}

char **strings_vector(const struct strings *list)
{
    char **vector = arena_new(char *, list->count + 1);
    if (list->count)
        memcpy(vector, list->items, list->count * sizeof *vector);
    return vector;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                bool same = tolower((unsigned char)a[i - 1]) == tolower((unsigned char)b[j - 1]);
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (same ? 0U : 1U));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

const char *strings_nearest(const struct strings *candidates, const char *word)
{
    const char *nearest = NULL;
    size_t best = strnlen(word, LONGEST_COMPARED) / 3 + 2;
    strings_each(candidate, candidates) {
        size_t distance = edit_distance(candidate, word);
        if (distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}
