/* Which programs a command may start, as far as its words tell. */
#include "common/languages.h"
#include "common/path.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"
#include "front/toolchains/toolchain.h"

#include <string.h>

#define SHELLS "sh|bash|dash|zsh|ksh"
#define MOST_WORDS 256

/* These run whatever the project's files say, so the kind of project has to tell. */
static const char drivers[] = SHELLS "|make|gmake|just|task|cmake|ctest|ninja|meson";

struct strings command_words(const struct strings *argv)
{
    struct strings words = {0};
    bool in_shell = false;
    strings_each(argument, argv) {
        strings_add(&words, argument);
        struct strings parts = text_words(in_shell ? argument : "", " \t\n;&|()<>`'\"=");
        strings_extend(&words, &parts);
        in_shell = in_shell || fact_matches(SHELLS, argument);
    }
    return strings_distinct(words);
}

static bool is_own_script(const char *top, const char *word)
{
    return word[0] != '/' && strchr(word, '/') && is_program(path_join(top, word));
}

struct strings with_companions(const struct sandbox *sandbox, const struct strings *words,
                               const char *directory)
{
    const char *top = path_join(sandbox->workspace, directory);
    struct strings names = {0};
    bool driven = false;
    strings_each(word, words) {
        if (*word && *word != '-' && names.count < MOST_WORDS)
            strings_add_unique(&names, word);
        driven = driven || fact_matches(drivers, word) || is_own_script(top, word);
    }
    facts_each(row, "toolchain")
        if (driven && paths_matching(top, row->items[1]).count)
            strings_add_unique(&names, row->items[0]);
    for (size_t at = 0; at < names.count; at++)
        facts_each(row, "calls")
            if (fact_matches(row->items[0], names.items[at]))
                strings_add_unique(&names, row->items[1]);
    return names;
}
