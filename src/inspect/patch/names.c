/* Which file a section means. */
#include "common/path.h"
#include "inspect/patch/internal.h"

#include <limits.h>
#include <string.h>

static const char escapes[] = "abtnvfr", escaped[] = "\a\b\t\n\v\f\r";

static bool is_octal(char digit)
{
    return digit >= '0' && digit <= '7';
}

/* Reads a name in git's C-like quotes, and moves past it. */
static const char *unquote(const char **text)
{
    struct buffer name = {0};
    const char *at = *text + 1;
    while (*at && *at != '"') {
        char byte = *at++;
        if (byte == '\\' && is_octal(at[0]) && is_octal(at[1]) && is_octal(at[2])) {
            byte = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 3;
        } else if (byte == '\\' && *at) {
            const char *known = strchr(escapes, *at);
            byte = *(known ? &escaped[known - escapes] : at);
            at++;
        }
        buffer_add(&name, &byte, 1);
    }
    *text = at + (*at == '"');
    /* No path holds a NUL, and the empty name is refused. */
    return strlen(buffer_text(&name)) == name.length ? name.data : "";
}

const char *name_read(const char *text)
{
    if (*text == '"')
        return unquote(&text);
    size_t length = strcspn(text, "\t\r\n");
    return text_copy(text, length);
}

const char *name_quoted(const char *prefix, const char *path)
{
    struct buffer quoted = {0};
    buffer_format(&quoted, "\"%s", prefix);
    for (; *path; path++) {
        if ((unsigned char)*path < ' ' || *path == '"' || *path == '\\')
            buffer_format(&quoted, "\\%03o", (unsigned)*path);
        else
            buffer_add(&quoted, path, 1);
    }
    buffer_add_text(&quoted, "\"");
    return quoted.data;
}

static const char *without_first(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : name;
}

/* Names may hold spaces, but unless other lines give them, the two are equal after their prefix. */
void names_from_git_header(const char *text, struct section *section)
{
    if (*text == '"') {
        section->old_name = unquote(&text);
        section->new_name = name_read(text + (*text == ' '));
        return;
    }
    if (strlen(text) > 2 * PATH_MAX)
        return;
    const char *split = strchr(text, ' ');
    for (const char *space = split; space; space = strchr(space + 1, ' ')) {
        const char *old = without_first(text), *new = without_first(space + 1);
        if (old + strlen(new) == space && strncmp(old, new, strlen(new)) == 0)
            split = space;
    }
    if (split) {
        section->old_name = text_copy(text, (size_t)(split - text));
        section->new_name = name_read(split + 1);
    }
}

/* The components at the end that both names share, or NULL. */
static const char *shared_tail(const char *old, const char *new)
{
    for (;; new = without_first(new)) {
        size_t length = strlen(new), whole = strlen(old);
        if (text_ends(old, new) && (whole == length || old[whole - length - 1] == '/'))
            return new;
        if (!strchr(new, '/'))
            return NULL;
    }
}

static const char *without_dot(const char *name)
{
    while (text_starts(name, "./"))
        name += 2;
    return name;
}

/* git's own prefixes, the mnemonic ones included. */
static bool has_prefix(const char *name)
{
    return name[0] && strchr("abciwo12", name[0]) && name[1] == '/';
}

/* The paths that the two names may stand for, the likeliest first, and the one for a new file. */
static const char *find_candidates(const struct section *section, struct strings *candidates)
{
    const char *old = section->old_name, *new = section->new_name;
    if (!old || !new) {
        const char *only = old ? old : new;
        strings_add(candidates, text_starts(only, old ? "a/" : "b/") ? only + 2 : only);
        return candidates->items[0];
    }
    bool prefixed = has_prefix(old) && has_prefix(new) && old[0] != new[0];
    old = without_dot(prefixed ? old + 2 : old);
    new = without_dot(prefixed ? new + 2 : new);
    if (text_equal(old, new)) {
        strings_add(candidates, new);
        if (!prefixed && path_is_plain(new))
            strings_add(candidates, without_first(new));
        return new;
    }
    /* Two copies of a tree or of a file. With prefixes, it may be a rename that does not say so. */
    const char *tail = shared_tail(old, new);
    if (tail)
        strings_add(candidates, tail);
    strings_add(candidates, new);
    if (!prefixed || text_starts(new, old))
        strings_add(candidates, old);
    return tail ? tail : new;
}

static bool check_path(struct patch *patch, const char *path, struct error *err)
{
    patch->fault = text_shorten(path, PATH_MAX);
    if (path[0] == '/' || path_has_component(path, ".."))
        return fail(err,
                    "the patch names %s, which is outside the repository; its paths must "
                    "start at the top, as those of 'git diff' do",
                    text_shorten(path, 200));
    if (path_names_git(path))
        return fail(err, "the patch writes %s, which is git's own", text_shorten(path, 200));
    if (!path_is_plain(path) || strlen(path) >= PATH_MAX)
        return fail(err, "the patch names '%s', which is not a file's path",
                    text_shorten(path, 200));
    return true;
}

bool names_resolve(struct patch *patch, struct section *section, target_reader *read,
                   struct error *err)
{
    if (section->from && section->to)
        return check_path(patch, section->to, err) && check_path(patch, section->from, err);
    const char *names[] = {section->old_name, section->new_name};
    if (section->from || section->to || (!names[0] && !names[1]))
        return fail(err, CUT_OFF ": the header at line %zu lacks a name", section->patch_line);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && strlen(names[i]) >= PATH_MAX)
            return check_path(patch, names[i], err);
    struct strings candidates = {0};
    const char *path = find_candidates(section, &candidates);
    for (size_t i = 0; i < candidates.count && !section->creates; i++) {
        struct target target = {0};
        if (path_is_plain(candidates.items[i]) && !read(candidates.items[i], false, &target, err))
            return false;
        if (target.exists) {
            path = candidates.items[i];
            break;
        }
    }
    section->from = section->to = without_dot(path);
    return check_path(patch, section->to, err);
}
