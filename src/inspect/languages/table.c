#include "inspect/languages/language.h"

// clang-format off
#define LANGUAGES(ROW) \
    ROW(python) \
    ROW(javascript) ROW(typescript) ROW(tsx) \
    ROW(go) \
    ROW(rust) \
    ROW(c) ROW(cpp) \
    ROW(java) \
    ROW(ruby) \
    ROW(shell) \
    ROW(php) \
    ROW(csharp)
// clang-format on

#define DECLARE(name) extern const struct language name##_language;
#define ADDRESS(name) &name##_language,

LANGUAGES(DECLARE)
const struct language *const languages[] = {LANGUAGES(ADDRESS) NULL};
