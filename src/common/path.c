#include "common/path.h"

#include "common/buffer.h"
#include "common/text.h"

#include <fnmatch.h>
#include <string.h>

const char *path_join(const char *directory, const char *name)
{
    if (text_is(directory, "", "."))
        return name;
    if (text_is(name, "", "."))
        return directory;
    return text_format("%s%s%s", directory, text_ends(directory, "/") ? "" : "/", name);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    return slash == path ? "/" : text_copy(path, (size_t)(slash - path));
}

const char *path_extension(const char *path)
{
    const char *base = path_base(path), *dot = strrchr(base, '.');
    return dot && dot != base ? dot : path + strlen(path);
}

const char *path_below(const char *path, const char *directory)
{
    if (text_equal(path, directory))
        return ".";
    if (text_equal(directory, "."))
        return path[0] == '/' ? NULL : path;
    size_t length = text_equal(directory, "/") ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

bool path_within(const char *path, const char *directory)
{
    return path_below(path, directory) != NULL;
}

bool path_has_component(const char *path, const char *name)
{
    size_t length = strlen(name);
    for (;;) {
        const char *end = strchrnul(path, '/');
        if ((size_t)(end - path) == length && strncmp(path, name, length) == 0)
            return true;
        if (!*end)
            return false;
        path = end + 1;
    }
}

bool path_is_plain(const char *path)
{
    return !path_has_component(path, "") && !path_has_component(path, ".") &&
           !path_has_component(path, "..");
}

const char *path_normalise(const char *path)
{
    bool absolute = path[0] == '/';
    struct strings parts = text_split(path, '/'), kept = {0};
    strings_each(part, &parts) {
        bool up = text_equal(part, "..");
        if (up && kept.count > 0 && !text_equal(kept.items[kept.count - 1], ".."))
            kept.count--;
        else if (!text_is(part, "", ".") && !(up && absolute))
            strings_add(&kept, part);
    }
    if (absolute)
        return text_format("/%s", strings_join(&kept, "/"));
    return kept.count ? strings_join(&kept, "/") : ".";
}

bool path_matches(const char *pattern, const char *path)
{
    struct arena_mark mark = arena_mark();
    const char *slash = strchr(pattern, '/');
    bool anchored = slash && slash[1];
    struct strings globs = text_split(anchored ? pattern : text_format("**/%s", pattern), '/');
    struct strings parts = text_split(path, '/');
    /* reached[i]: the globs so far can match exactly the first i parts. */
    bool *reached = arena_new(bool, parts.count + 1);
    reached[0] = true;
    strings_each(glob, &globs) {
        if (text_equal(glob, "**")) {
            for (size_t i = 1; i <= parts.count; i++)
                reached[i] = reached[i] || reached[i - 1];
        } else if (!text_is(glob, "", ".")) {
            for (size_t i = parts.count; i > 0; i--)
                reached[i] = reached[i - 1] && fnmatch(glob, parts.items[i - 1], 0) == 0;
            reached[0] = false;
        }
    }
    bool matched = *pattern && memchr(reached, 1, parts.count + 1);
    arena_rewind(mark);
    return matched;
}

const char *path_from(const char *directory, const char *path)
{
    const char *up = "";
    for (; !path_within(path, directory); directory = path_parent(directory))
        up = text_format("../%s", up);
    const char *below = path_below(path, directory);
    return text_format("%s%s", *up ? up : "./", below ? below : "");
}

const char *path_as_pattern(const char *path)
{
    struct buffer pattern = {0};
    buffer_add_text(&pattern, "/");
    for (; *path; path++)
        buffer_format(&pattern, strchr("\\*?[ ", *path) ? "\\%c" : "%c",
                      *path == '\n' ? '?' : *path);
    return buffer_text(&pattern);
}

bool path_names_git(const char *path)
{
    return strcasestr(text_format("/%s/", path), "/.git/") != NULL;
}
