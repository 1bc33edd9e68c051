#include "common/words.h"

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
