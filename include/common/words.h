/* A table of words written as one string, with a space between them. */
#pragma once

#include <stdbool.h>

/* Either may be NULL. */
bool word_in(const char *word, const char *words);
