#include "front/toolchains/installation.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/languages.h"
#include "common/path.h"
#include "common/secrets.h"
#include "front/toolchains/links.h"

#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40

/* The rest of a prefix is where credentials, package caches and other projects lie: etc/npmrc,
 * conf/settings.xml, conda's pkgs and envs, and others' registry, src and pkg. */
static const char prefix_parts[] =
    "{bin,sbin,lib,lib32,lib64,libexec,include,share,pyvenv.cfg,conda-meta,ssl,*-linux-gnu,"
    "release,jre,jmods,boot,conf/{security,logging,*.properties},Cellar,opt}";

/* A program in one of these may load from any other entry. */
static const char *const stores[] = {"/nix/store", "/gnu/store"};

/* The operator's home directory, resolved; "/" if there is none. */
static const char *home_directory(void)
{
    const char *home = getenv("HOME");
    const struct passwd *user = home && home[0] == '/' ? NULL : getpwuid(geteuid());
    home = user ? user->pw_dir : home;
    home = home && home[0] == '/' ? resolved_path(home) : NULL;
    return home ? home : "/";
}

const char *directory_from(const char *variable, const char *fallback)
{
    const char *chosen = variable ? getenv(variable) : NULL;
    if (chosen && chosen[0] == '/')
        return path_normalise(chosen);
    return fallback ? path_join(home_directory(), fallback) : NULL;
}

bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & 0111);
}

bool in_userland(const char *path)
{
    const char *const tops[] = {"/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives"};
    for (size_t i = 0; i < COUNT_OF(tops); i++)
        if (path_within(path, tops[i]))
            return true;
    return false;
}

bool is_python(const char *name)
{
    return fnmatch("@(python|pypy)*([0-9.])?([dt])", name, FNM_EXTMATCH) == 0;
}

static void show(const struct sandbox *sandbox, const char *path, struct exposure *exposure)
{
    const char *resolved = resolved_path(path);
    struct error refused;
    if (resolved && !in_userland(path) && !path_within(path, sandbox->workspace) &&
        (in_userland(resolved) || mount_allowed(resolved, sandbox->policy, &refused)))
        strings_add_unique(&exposure->ro, path);
}

static void show_parts(const struct sandbox *sandbox, const char *prefix, const char *pattern,
                       struct exposure *exposure)
{
    struct strings parts = paths_matching(prefix, pattern);
    strings_each(part, &parts)
        show(sandbox, part, exposure);
}

/* Many unrelated things are installed in these, so a program there is shown alone. */
static bool is_shared(const char *prefix)
{
    const char *home = home_directory(), *resolved = resolved_path(prefix);
    return !resolved || path_within(home, resolved) ||
           text_equal(resolved, resolved_path(path_join(home, ".local"))) ||
           text_is(resolved, "/opt", "/tmp", "/var", "/srv", "/snap");
}

static void show_prefix(const struct sandbox *sandbox, const char *program,
                        struct exposure *exposure)
{
    const char *bin = path_parent(program), *prefix = path_parent(bin);
    if (in_userland(program) || !text_is(path_base(bin), "bin", "sbin", "libexec") ||
        is_shared(prefix))
        return;
    show_parts(sandbox, prefix, prefix_parts, exposure);
    facts_each(row, "prefix")
        if (file_exists(path_join(prefix, row->items[0])))
            show_parts(sandbox, prefix, row->items[1], exposure);
}

/* The directory that holds all that the program loads, where its place tells; or NULL. */
static const char *enclosing_package(const struct sandbox *sandbox, const char *resolved)
{
    struct strings roots = json_strings(sandbox->policy, "toolchains");
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        strings_add(&roots, stores[i]);
    strings_each(root, &roots) {
        const char *directory = resolved_path(root);
        if (directory && path_within(resolved, directory))
            return root;
    }
    const char *modules = strstr(resolved, "/node_modules/");
    if (!modules)
        return NULL;
    const char *name = modules + strlen("/node_modules/");
    const char *end = strchrnul(name, '/');
    if (*name == '@' && *end)
        end = strchrnul(end + 1, '/');
    return text_copy(resolved, (size_t)(end - resolved));
}

static void show_user_packages(const struct sandbox *sandbox, const char *python,
                               struct exposure *exposure)
{
    const char *base = directory_from("PYTHONUSERBASE", ".local");
    const char *packages = text_format("%s/lib/%s/site-packages", base, path_base(python));
    if (getenv("PYTHONNOUSERSITE") || !is_directory(packages))
        return;
    show(sandbox, packages, exposure);
    strings_add_unique(&exposure->env, text_format("PYTHONUSERBASE=%s", base));
}

void installation_show_target(const struct sandbox *sandbox, const char *program,
                              struct exposure *exposure)
{
    const char *resolved = resolved_path(program);
    if (!resolved)
        return;
    const char *package = enclosing_package(sandbox, resolved);
    if (package)
        show(sandbox, package, exposure);
    else
        show_prefix(sandbox, resolved, exposure);
    /* The runner reproduces the links on the way, from the first that jobs do not see anyway. */
    for (int i = 0; i < MOST_LINKS && in_userland(program) && !in_userland(resolved); i++) {
        const char *parent = resolved_path(path_parent(program));
        const char *target = link_target(AT_FDCWD, program);
        if (!parent || !target)
            break;
        program = path_normalise(target[0] == '/' ? target : path_join(parent, target));
    }
    show(sandbox, in_userland(program) ? resolved : program, exposure);
}

void installation_show(const struct sandbox *sandbox, const char *program,
                       struct exposure *exposure)
{
    const char *prefix = path_parent(path_parent(program)), *resolved = resolved_path(program);
    bool in_virtualenv = file_exists(path_join(prefix, "pyvenv.cfg"));
    if (in_virtualenv)
        show_parts(sandbox, prefix, prefix_parts, exposure);
    else if (resolved && is_python(path_base(resolved)))
        show_user_packages(sandbox, resolved, exposure);
    installation_show_target(sandbox, program, exposure);
}

const char *installation_interpreter(const char *program)
{
    char start[512] = "";
    SCOPED_FD fd = open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || read(fd, start, sizeof start - 1) < 0 || !text_starts(start, "#!"))
        return NULL;
    struct strings words = text_split(text_copy(start + 2, strcspn(start + 2, "\r\n")), ' ');
    strings_each(word, &words)
        if (*word && *word != '-' && !strchr(word, '=') && !text_equal(path_base(word), "env"))
            return word;
    return NULL;
}

static void digest_status(struct digest *digest, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    digest_add_text(digest, path);
    digest_add(digest, &status.st_ino, sizeof status.st_ino);
    digest_add(digest, &status.st_mtim, sizeof status.st_mtim);
}

/* Adding, removing or upgrading a package changes the directory that lists it. */
const char *installation_fingerprint(const char *program, const struct exposure *exposure)
{
    struct strings lists = facts_words("packages");
    struct strings paths =
        paths_matching(path_parent(path_parent(program)),
                       text_format("{,local/}lib/{%s}", strings_join(&lists, ",")));
    strings_add_all(&paths, program, "/var/lib/dpkg/status", "/var/lib/rpm",
                    "/lib/apk/db/installed", "/var/lib/pacman/local");
    strings_extend(&paths, &exposure->ro);
    struct digest digest;
    digest_start(&digest);
    strings_each(path, &paths)
        digest_status(&digest, path);
    return digest_finish(&digest);
}
