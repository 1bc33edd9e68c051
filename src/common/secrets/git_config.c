/* Tokens turn up in headers, helpers, aliases and URL rewrites, so a git configuration is cut down
 * to the settings that are known to be harmless. */
#include "common/buffer.h"
#include "common/secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The first match decides. A subsection is left out of the name. */
static const struct {
    const char *pattern;
    bool kept;
} settings[] = {
    {"core.sshcommand", false},
    {"core.askpass", false},
    {"core.gitproxy", false},
    {"core.*", true},
    {"extensions.*", true},
    {"index.*", true},
    {"branch.*", true},
    {"remote.url", true},
    {"remote.fetch", true},
    {"remote.promisor", true},
    {"remote.partialclonefilter", true},
    {"submodule.url", true},
    {"submodule.active", true},
    {"user.name", true},
    {"user.email", true},
    {"gc.auto", true},
};

static const char *leading_name(const char *text)
{
    char *name = text_format("%s", text), *end = name;
    for (; isalnum((unsigned char)*end) || *end == '-'; end++)
        *end = (char)tolower((unsigned char)*end);
    *end = '\0';
    return name;
}

static bool is_kept(const char *section, const char *line)
{
    const char *name = text_format("%s.%s", section, leading_name(line));
    for (size_t i = 0; isalpha((unsigned char)line[0]) && i < COUNT_OF(settings); i++)
        if (fnmatch(settings[i].pattern, name, 0) == 0)
            return settings[i].kept;
    return false;
}

/* Over HTTP a user name alone can be a token, and so can the query. */
static const char *without_url_credentials(const char *line)
{
    const char *authority = strstr(line, "://");
    if (!authority)
        return line;
    authority += strlen("://");
    const char *at = strrchr(authority, '@'), *host = at ? at + 1 : authority;
    if (text_starts(authority, "git@") && host == authority + strlen("git@"))
        host = authority;
    const char *query = strchrnul(host, '?');
    return text_format("%.*s%.*s%s", (int)(authority - line), line, (int)(query - host), host,
                       query + strcspn(query, "\""));
}

/* Comments go too: an old token is often kept in one. */
static const char *without_comment(const char *line)
{
    bool quoted = false;
    const char *end = line;
    for (; *end && (quoted || (*end != '#' && *end != ';')); end++) {
        if (*end == '\\' && end[1])
            end++;
        else if (*end == '"')
            quoted = !quoted;
    }
    return text_trim(text_copy(line, (size_t)(end - line)));
}

static const char *header_end(const char *line)
{
    const char *last_quote = strstr(line, "\"]"), *bracket = strchrnul(line, ']');
    if (last_quote && memchr(line, '"', (size_t)(bracket - line)))
        bracket = last_quote + 1;
    return *bracket ? bracket + 1 : bracket;
}

const char *git_config_scrub(const char *text)
{
    struct buffer kept = {0};
    struct strings lines =
        text_split(text + (text_starts(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0), '\n');
    const char *section = "", *header = "";
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = without_comment(lines.items[i]);
        if (line[0] == '[') {
            const char *end = header_end(line);
            section = leading_name(line + 1);
            header =
                text_format("%s\n", without_url_credentials(text_copy(line, (size_t)(end - line))));
            line = text_trim(end);
        }
        bool continued = text_ends(line, "\\");
        while (continued && i + 1 < lines.count && text_ends(text_trim(lines.items[i]), "\\"))
            i++;
        line = without_url_credentials(line);
        if (continued || !is_kept(section, line) || secret_value(line))
            continue;
        buffer_format(&kept, "%s\t%s\n", header, line);
        header = "";
    }
    return buffer_text(&kept);
}

struct strings git_submodule_paths(const char *gitmodules)
{
    struct strings paths = {0}, lines = text_split(gitmodules, '\n');
    strings_each(raw, &lines) {
        const char *line = without_comment(raw), *equals = strchr(line, '=');
        if (equals && text_equal(leading_name(line), "path"))
            strings_add(&paths, text_trim(equals + 1));
    }
    return paths;
}
