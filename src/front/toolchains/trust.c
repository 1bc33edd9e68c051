#include "front/toolchains/trust.h"

#include "common/files.h"
#include "common/path.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"
#include "front/toolchains/managers.h"
#include "front/toolchains/toolchain.h"

#include <stdlib.h>

struct strings search_path(const struct sandbox *sandbox)
{
    struct strings path = {0};
    const char *const homes[] = {"VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT"};
    struct strings entries = text_split(getenv("PATH") ? getenv("PATH") : "", ':');
    /* What is built for the host may not run in another userland. */
    if (sandbox->options.run.rootfs)
        entries.count = 0;
    for (size_t i = 0; i < COUNT_OF(homes) && entries.count; i++) {
        const char *home = directory_from(homes[i], NULL);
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
        if (word[0] == '/' && is_program(word))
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

bool directory_trusted(const struct sandbox *sandbox, const char *directory)
{
    const char *resolved = resolved_path(directory);
    if (!resolved || in_userland(resolved))
        return resolved != NULL;
    struct strings path = operator_directories(sandbox);
    struct strings roots = managers_directories(&path);
    struct strings listed = json_strings(sandbox->policy, "toolchains");
    strings_extend(&roots, &listed);
    strings_each(root, &roots) {
        const char *place = resolved_path(root);
        if (place && path_within(resolved, place) && !leads_into_workspace(sandbox, root))
            return true;
    }
    strings_each(entry, &path)
        if (provides(sandbox, entry, resolved))
            return true;
    return false;
}

bool program_trusted(const struct sandbox *sandbox, const char *program)
{
    const char *resolved = resolved_path(program);
    if (!resolved || !is_program(resolved))
        return false;
    if (directory_trusted(sandbox, path_parent(resolved)))
        return true;
    struct strings path = operator_directories(sandbox);
    const char *const names[] = {path_base(program), path_base(resolved), "python3"};
    strings_each(entry, &path)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (provides(sandbox, path_join(entry, names[i]), resolved))
                return true;
    return false;
}
