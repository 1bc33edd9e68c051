/* Keeps the copy of /etc between runs. It holds only shipped bytes, so one that is out of date
 * can lack a file, but never holds a secret. */
#include "front/setup/etc.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/cache/cache.h"

#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The cache holds this list of /etc's directories, and a copy named VERSION-STATE-POLICY. */
#define SEARCHED_FILE "directories"
#define VERSION "1"

/* Changes when a package does, or when a file or link comes or goes. */
static const char *state_of(const struct strings *searched)
{
    struct strings paths = strings_concat(strings_of(PACKAGE_STATUS), searched);
    struct digest digest;
    digest_start(&digest);
    strings_each(path, &paths) {
        struct stat status = {0};
        stat(path, &status);
        digest_add(&digest, &status.st_ino, sizeof status.st_ino);
        digest_add(&digest, &status.st_ctim, sizeof status.st_ctim);
    }
    return text_format(VERSION "-%.24s", digest_finish(&digest));
}

static const char *name_for(const char *state, const cJSON *policy)
{
    struct strings forbidden = json_strings(policy, "never_mount");
    const char *text = strings_join(&forbidden, "\n");
    return text_format("%s-%.16s", state, digest_of(text, strlen(text)));
}

/* -1 if it is locked against us, or was removed before we had the lock. */
static int lock_copy(const char *path, int how)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && (flock(fd, how | LOCK_NB) < 0 || !file_exists(path)))
        close_fd(&fd);
    return fd;
}

/* Each is renamed first, so that a kill leaves no half of one under its name. */
static void remove_outdated(const char *cache, const char *state)
{
    struct strings names;
    struct error ignored;
    directory_names(AT_FDCWD, cache, &names, &ignored);
    strings_each(name, &names) {
        const char *path = path_join(cache, name);
        const char *aside = text_format("%s/" CACHE_PARTIAL_PREFIX "%s", cache, random_name(16));
        SCOPED_FD lock = text_starts(name, state) ? -1 : lock_copy(path, LOCK_EX);
        if (lock >= 0 && rename(path, aside) == 0)
            remove_tree(AT_FDCWD, aside, &ignored);
    }
}

/* The lock on a copy is kept for as long as this process lives. */
static const char *make_copy(const char *cache, const cJSON *policy)
{
    const char *draft = text_format("%s/" CACHE_PARTIAL_PREFIX "%s", cache, random_name(16));
    struct strings searched = {0};
    struct error ignored;
    int lock = mkdir(draft, 0700) == 0 ? lock_copy(draft, LOCK_SH) : -1;
    bool made = lock >= 0 && etc_copy_shipped(draft, policy, &searched, &ignored) &&
                fchmod(lock, 0755) == 0;
    const char *state = state_of(&searched), *list = strings_join(&searched, "\n");
    const char *path = path_join(cache, name_for(state, policy));
    /* Another run may have got there first. */
    if (!made || rename(draft, path) < 0) {
        remove_tree(AT_FDCWD, draft, &ignored);
        close_fd(&lock);
        return made && lock_copy(path, LOCK_SH) >= 0 ? path : NULL;
    }
    file_replace(path_join(cache, SEARCHED_FILE), list, strlen(list), 0600, &ignored);
    remove_outdated(cache, state);
    return path;
}

static const char *cached_copy(const struct sandbox *sandbox)
{
    const char *cache = NULL;
    struct buffer list;
    struct error ignored;
    if (!cache_directory("etc", &cache, &ignored) || path_within(cache, sandbox->workspace))
        return NULL;
    file_read_beneath(cache, SEARCHED_FILE, 16 * MIB, &list, &ignored);
    struct strings searched = text_words(buffer_text(&list), "\n");
    const char *path = path_join(cache, name_for(state_of(&searched), sandbox->policy));
    return lock_copy(path, LOCK_SH) >= 0 ? path : make_copy(cache, sandbox->policy);
}

bool etc_find(struct sandbox *sandbox, const char **tree, struct error *err)
{
    *tree = NULL;
    if (!file_exists(PACKAGE_STATUS) || (*tree = cached_copy(sandbox)))
        return true;
    const char *made = NULL;
    if (!sandbox_new_directory(sandbox, &made, err) ||
        !etc_copy_shipped(made, sandbox->policy, &(struct strings){0}, err))
        return fail_context(err, "cannot prepare the sandbox's /etc");
    *tree = made;
    return true;
}
