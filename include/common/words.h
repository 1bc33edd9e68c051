/* A table of words written as one string, with a space between them. */
#pragma once

#include <stdbool.h>

/* Either may be NULL. */
bool word_in(const char *word, const char *words);
/* The next place where `word` stands as a whole name in `text`, or NULL. */
const char *find_word(const char *text, const char *from, const char *word);
