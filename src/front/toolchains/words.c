/* Which programs a command may start, as far as its words tell. */
#include "common/files.h"
#include "common/path.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"
#include "front/toolchains/toolchain.h"

#include <fnmatch.h>
#include <string.h>

#define SHELLS "sh|bash|dash|zsh|ksh"
#define MOST_WORDS 256

static const struct {
    const char *programs, *calls;
} companions[] = {
    {"npm|npx|yarn|pnpm|corepack", "node"},     {"cargo", "rustc"},
    {"rustc|go|cmake|make|meson", "cc"},        {"mvn|mvnw|gradle|gradlew|ant|javac", "java"},
    {"uv|tox|nox|poetry|hatch|pdm", "python3"}, {"ctest", "cmake"},
};

/* These run whatever the project's files say, so the kind of project has to tell. */
static const char drivers[] = SHELLS "|make|gmake|just|task|cmake|ctest|ninja|meson";

static const struct {
    const char *files, *needs;
} project_kinds[] = {
    {"{pyproject.toml,setup.cfg,requirements*.txt,.python-version,*.py,{.,}venv}", "python3"},
    {"{package.json,.nvmrc}", "node"},
    {"Cargo.toml", "cargo"},
    {"go.mod", "go"},
    {"{pom.xml,build.gradle*}", "java"},
};

static bool is_one_of(const char *word, const char *programs)
{
    return fnmatch(text_format("@(%s)", programs), path_base(word), FNM_EXTMATCH) == 0;
}

struct strings command_words(const struct strings *argv)
{
    struct strings words = {0};
    bool in_shell = false;
    strings_each(argument, argv) {
        strings_add_unique(&words, argument);
        for (const char *at = argument; in_shell && *at;) {
            size_t length = strcspn(at, " \t\n;&|()<>`'\"=");
            if (length)
                strings_add_unique(&words, text_copy(at, length));
            at += length + (at[length] != '\0');
        }
        in_shell = in_shell || is_one_of(argument, SHELLS);
    }
    return words;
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
        driven = driven || is_one_of(word, drivers) || is_own_script(top, word);
    }
    for (size_t i = 0; driven && i < COUNT_OF(project_kinds); i++)
        if (paths_matching(top, project_kinds[i].files).count)
            strings_add_unique(&names, project_kinds[i].needs);
    for (size_t at = 0; at < names.count; at++)
        for (size_t i = 0; i < COUNT_OF(companions); i++)
            if (is_one_of(names.items[at], companions[i].programs))
                strings_add_unique(&names, companions[i].calls);
    return names;
}
