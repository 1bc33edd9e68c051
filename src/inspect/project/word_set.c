#include "inspect/project/word_set.h"

#include "common/text.h"

#include <ctype.h>

static bool is_letter(char byte)
{
    return isalnum((unsigned char)byte) || (byte & 0x80) || byte == '_' || byte == '$';
}

static const char *next_word(const char **at)
{
    while (**at && !is_letter(**at))
        ++*at;
    const char *start = *at;
    while (is_letter(**at))
        ++*at;
    return start;
}

void word_set_add(struct word_set *set, const char *name)
{
    const char *word = next_word(&name);
    set->lengths[(unsigned char)*word] |= (uint64_t)1 << (name - word) % 64;
    map_put(&set->words, text_copy(word, (size_t)(name - word)), "");
}

const char *word_set_find(const struct word_set *set, const char **at)
{
    for (const char *word; *(word = next_word(at));)
        if ((set->lengths[(unsigned char)*word] >> (*at - word) % 64 & 1) &&
            map_get(&set->words, text_copy(word, (size_t)(*at - word))))
            return word;
    return NULL;
}
