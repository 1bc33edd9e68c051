#include "common/words.h"

#include <ctype.h>
#include <string.h>

bool word_in(const char *word, const char *words)
{
    if (!word || !words || !*word || strchr(word, ' '))
        return false;
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static bool continues_a_name(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

const char *find_word(const char *text, const char *from, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = strstr(from, word); at && length; at = strstr(at + 1, word))
        if ((at == text || !continues_a_name(at[-1])) && !continues_a_name(at[length]))
            return at;
    return NULL;
}
