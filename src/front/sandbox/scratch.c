#include "front/sandbox/scratch.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "tmp"
#define STEM_LENGTH (sizeof PREFIX - 1 + 10)
#define ATTEMPTS 20
#define RETRY_US 50000

static struct janitor *volatile janitors;

/* Jobs see this name, so it must not give us away. Its checksum lets a sweep know it for ours. */
static const char *name_from(const char *stem)
{
    return text_format("%.*s%.8s", (int)STEM_LENGTH, stem, digest_of(stem, STEM_LENGTH));
}

/* A space is locked for as long as it is in use. Returns -1 if it is, or is not this user's. */
static int claim(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd >= 0 && (flock(fd, LOCK_EX | LOCK_NB) < 0 || fstat(fd, &status) < 0 ||
                    status.st_uid != geteuid() || status.st_nlink == 0))
        close_fd(&fd);
    return fd;
}

static void sweep(const char *parent)
{
    struct error ignored;
    struct strings names;
    if (!directory_names(AT_FDCWD, parent, &names, &ignored))
        return;
    strings_each(name, &names) {
        if (!text_starts(name, PREFIX) || strlen(name) <= STEM_LENGTH ||
            !text_equal(name, name_from(name)))
            continue;
        SCOPED_FD lock = claim(path_join(parent, name));
        if (lock >= 0)
            remove_tree(AT_FDCWD, path_join(parent, name), &ignored);
    }
}

/* A process of its own, because a signal handler cannot walk a tree safely and SIGKILL runs none.
 */
static _Noreturn void be_janitor(const char *path, int socket, int lock)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    if (dup2(socket, STDIN_FILENO) < 0 || dup2(lock, STDOUT_FILENO) < 0)
        _exit(1);
    closefrom(STDERR_FILENO);
    sweep(path_parent(path));
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    /* A job that is just being killed may still add a file. */
    struct error ignored;
    for (int i = 0; i < ATTEMPTS && !remove_tree(AT_FDCWD, path, &ignored); i++)
        usleep(RETRY_US);
    _exit(0);
}

/* Returns the lock. Another run's sweep may take a new directory before we do. */
static int create_in(const char *parent, const char **path)
{
    int lock = -1;
    for (int i = 0; i < ATTEMPTS && lock < 0; i++) {
        *path = path_join(parent, name_from(text_format(PREFIX "%s", random_name(STEM_LENGTH))));
        if (mkdir(*path, 0700) < 0)
            return -1;
        lock = claim(*path);
    }
    return lock;
}

static int create(const char *workspace, const char **path)
{
    const char *candidates[] = {getenv("TMPDIR"), "/tmp", "/var/tmp"};
    int lock = -1;
    for (size_t i = 0; i < COUNT_OF(candidates) && lock < 0; i++) {
        const char *parent = candidates[i] ? resolved_path(candidates[i]) : NULL;
        if (parent && !(workspace && path_within(parent, workspace)))
            lock = create_in(parent, path);
    }
    return lock;
}

bool scratch_open(const char *workspace, const char **path, struct janitor **janitor,
                  struct error *err)
{
    SCOPED_FD lock = create(workspace, path);
    if (lock < 0)
        return fail(err, "there is no temporary directory to write to outside the workspace; "
                         "set TMPDIR to one");
    int ends[2] = {-1, -1};
    pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ? -1 : fork();
    if (pid == 0)
        be_janitor(*path, ends[1], lock);
    close_fd(&ends[1]);
    if (pid < 0) {
        error_set_errno(err, "cannot start a process");
        close_fd(&ends[0]);
        rmdir(*path);
        return false;
    }
    *janitor = arena_new(struct janitor, 1);
    **janitor = (struct janitor){pid, getpid(), ends[0], janitors};
    janitors = *janitor;
    return true;
}

void scratch_close(struct janitor *janitor)
{
    if (janitor->owner != getpid())
        return;
    /* Unlike a close, this gets through when a forked child holds the socket too. */
    shutdown(janitor->socket, SHUT_WR);
    process_wait(janitor->pid);
    for (struct janitor *volatile *at = &janitors; *at; at = &(*at)->next) {
        if (*at == janitor) {
            *at = janitor->next;
            break;
        }
    }
    close_fd(&janitor->socket);
}

void scratch_close_all(void)
{
    for (struct janitor *janitor = janitors, *next = NULL; janitor; janitor = next) {
        next = janitor->next;
        scratch_close(janitor);
    }
}
