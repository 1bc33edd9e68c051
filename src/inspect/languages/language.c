#include "inspect/languages/language.h"

#include "common/path.h"

#include <string.h>
#include <strings.h>

static bool has_word(const char *list, const char *word, size_t length)
{
    while (list && *list) {
        size_t size = strcspn(list, " ");
        if (size == length && strncasecmp(list, word, length) == 0)
            return true;
        list += size + (list[size] == ' ');
    }
    return false;
}

/* The first word that names an interpreter, which skips `env` and its options. */
static const struct language *by_shebang(const char *bytes, size_t length)
{
    char *line = text_copy(bytes, length < 256 ? length : 256);
    if (text_starts(line, "\xef\xbb\xbf"))
        line += 3;
    if (!text_starts(line, "#!"))
        return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    char *rest = line + 2;
    for (const char *word; (word = strsep(&rest, " \t"));) {
        const char *name = path_base(word);
        languages_each(language)
            if (has_word(language->interpreters, name, strcspn(name, "0123456789.")))
                return language;
    }
    return NULL;
}

const struct language *language_of(const char *path, const char *bytes, size_t length)
{
    const char *name = *path_extension(path) ? path_extension(path) : path_base(path);
    languages_each(language)
        if (has_word(language->files, name, strlen(name)))
            return bytes && language->by_content ? language->by_content(path, bytes, length)
                                                 : language;
    return bytes ? by_shebang(bytes, length) : NULL;
}

const struct language *language_named(const char *name)
{
    languages_each(language)
        if (text_equal(language->name, name))
            return language;
    return NULL;
}

bool syntax_parse(const struct language *language, const char *bytes, size_t length,
                  struct syntax *syntax, struct error *err)
{
    *syntax = (struct syntax){.language = language, .grammar = language->grammar};
    return syntax_read(language->parser(), bytes, length, syntax, err);
}

struct outline *outline_parse(const struct language *language, const char *bytes, size_t length,
                              struct error *err)
{
    struct syntax *syntax = arena_new(struct syntax, 1);
    return syntax_parse(language, bytes, length, syntax, err) ? outline_of(syntax) : NULL;
}

struct outline *outline_read(const char *path, const char *text)
{
    const struct language *language = text ? language_of(path, text, strlen(text)) : NULL;
    struct error ignored;
    return language ? outline_parse(language, text, strlen(text), &ignored) : NULL;
}
