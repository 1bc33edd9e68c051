#include "front/toolchains/trust.h"

#include "common/files.h"
#include "common/follow.h"
#include "common/languages.h"
#include "common/path.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"
#include "front/toolchains/managers.h"

#include <stdlib.h>

struct strings search_path(const struct sandbox *sandbox)
{
    struct strings path = {0};
    struct strings entries = text_split(getenv("PATH") ? getenv("PATH") : "", ':');
    /* What is built for the host may not run in another userland. */
    if (sandbox->options.run.rootfs)
        entries.count = 0;
    facts_each(row, "home") {
        const char *home = entries.count ? directory_from(row->items[0], NULL) : NULL;
        /* One that is on PATH keeps its place there. */
        if (home && !strings_contain(&entries, path_join(home, "bin")))
            strings_add_unique(&path, path_join(home, "bin"));
    }
    strings_each(entry, &entries)
        if (entry[0] == '/')
            strings_add_unique(&path, path_normalise(entry));
    struct strings listed = json_strings(sandbox->policy, "toolchains");
    strings_each(root, &listed)
        strings_add_unique(&path,
                           is_directory(path_join(root, "bin")) ? path_join(root, "bin") : root);
    struct strings system = text_split(SYSTEM_PATH, ':');
    strings_each(entry, &system)
        strings_add_unique(&path, entry);
    return path;
}

void toolchains_trust(struct sandbox *sandbox, const struct strings *words)
{
    strings_each(word, words)
        if (!sandbox->options.for_caller && word[0] == '/' && is_program(word))
            strings_add_unique(&sandbox->named_programs, path_normalise(word));
}

static struct strings operator_directories(const struct sandbox *sandbox)
{
    struct strings directories = search_path(sandbox);
    strings_each(program, &sandbox->named_programs)
        strings_add(&directories, path_parent(program));
    return directories;
}

static bool provides(const struct sandbox *sandbox, const char *path, const char *resolved)
{
    return text_equal(resolved_path(path), resolved) && !leads_into_workspace(sandbox, path);
}

/* Where the operator's managers and policy keep whole toolchains. */
static struct strings toolchain_roots(const struct sandbox *sandbox, const struct strings *path)
{
    struct strings roots = managers_directories(path);
    struct strings listed = json_strings(sandbox->policy, "toolchains");
    strings_extend(&roots, &listed);
    return roots;
}

static bool lies_in_any(const struct sandbox *sandbox, const struct strings *roots,
                        const char *resolved)
{
    strings_each(root, roots) {
        const char *place = resolved_path(root);
        if (place && path_within(resolved, place) && !leads_into_workspace(sandbox, root))
            return true;
    }
    return false;
}

static bool is_operators_directory(const struct sandbox *sandbox, const char *resolved)
{
    if (in_userland(resolved))
        return true;
    struct strings path = operator_directories(sandbox), roots = toolchain_roots(sandbox, &path);
    strings_each(entry, &path)
        if (provides(sandbox, entry, resolved))
            return true;
    return lies_in_any(sandbox, &roots, resolved);
}

/* It lies in a place of theirs, or on the way to one. */
static bool is_operators_link(const struct sandbox *sandbox, const char *link)
{
    if (path_within(link, sandbox->workspace))
        return false;
    if (in_userland(link) || is_operators_directory(sandbox, path_parent(link)) ||
        already_shown(sandbox, link))
        return true;
    struct strings path = operator_directories(sandbox), named = toolchain_roots(sandbox, &path);
    struct strings shown = json_strings(sandbox->policy, "ro"), on_the_way = {0}, cellars = {0};
    strings_extend(&named, &shown);
    strings_extend(&named, &sandbox->options.run.ro);
    strings_extend(&named, &path);
    strings_add(&named, getenv("HOME") ?: "/");
    strings_each(place, &named)
        if (place[0] == '/' && !leads_into_workspace(sandbox, place))
            trace_links(place, &on_the_way);
    /* Homebrew reaches its packages through links in PREFIX/opt. */
    strings_each(entry, &path)
        if (is_directory(path_join(path_parent(entry), "Cellar")))
            strings_add(&cellars, path_join(path_parent(entry), "opt"));
    return strings_contain(&on_the_way, link) || lies_in_any(sandbox, &cellars, link);
}

const char *resolved_for_repository(const struct sandbox *sandbox, const char *path)
{
    struct strings links = {0};
    const char *resolved = trace_links(path, &links);
    strings_each(link, &links)
        if (!is_operators_link(sandbox, link))
            return NULL;
    return resolved && file_exists(resolved) ? resolved : NULL;
}

bool directory_trusted(const struct sandbox *sandbox, const char *directory)
{
    const char *resolved = resolved_for_repository(sandbox, directory);
    return resolved && is_operators_directory(sandbox, resolved);
}

bool program_trusted(const struct sandbox *sandbox, const char *program)
{
    const char *resolved = resolved_for_repository(sandbox, program);
    if (!resolved || !is_program(resolved))
        return false;
    if (is_operators_directory(sandbox, path_parent(resolved)))
        return true;
    struct strings path = operator_directories(sandbox);
    const char *const names[] = {path_base(program), path_base(resolved), "python3"};
    strings_each(entry, &path)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (provides(sandbox, path_join(entry, names[i]), resolved))
                return true;
    return false;
}
