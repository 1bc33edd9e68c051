/* Preloaded into testcell. From the moment that it takes the journal's lock, this counts the calls
 * that change a file system, and at call number INTERRUPT_AT it kills the process or, with
 * INTERRUPT_WITH=error, fails that one call, or with "term" sends SIGTERM. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static long calls_left;
static int lock = -1;

__attribute__((constructor)) static void spare_children(void)
{
    unsetenv("LD_PRELOAD");
}

static bool interrupted(void)
{
    if (lock < 0 || --calls_left != 0)
        return false;
    const char *how = getenv("INTERRUPT_WITH");
    if (how && strcmp(how, "term") == 0)
        return raise(SIGTERM) != 0;
    if (!how || strcmp(how, "error") != 0)
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

int flock(int fd, int operation)
{
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const char *at = getenv("INTERRUPT_AT");
    if (at && readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/journals/lock")) {
        calls_left = calls_left ? calls_left : strtol(at, NULL, 10);
        lock = fd;
    }
    return NEXT(flock)(fd, operation);
}

int close(int fd)
{
    lock = fd == lock ? -1 : lock;
    return NEXT(close)(fd);
}

#define INTERRUPTIBLE(type, name, parameters, arguments)                                           \
    type name parameters                                                                           \
    {                                                                                              \
        return interrupted() ? -1 : NEXT(name) arguments; /* NOLINT(bugprone-macro-parentheses) */ \
    }

INTERRUPTIBLE(ssize_t, write, (int fd, const void *bytes, size_t length), (fd, bytes, length))
INTERRUPTIBLE(int, fsync, (int fd), (fd))
INTERRUPTIBLE(int, rename, (const char *from, const char *to), (from, to))
INTERRUPTIBLE(int, renameat, (int a, const char *from, int b, const char *to), (a, from, b, to))
INTERRUPTIBLE(int, unlink, (const char *path), (path))
INTERRUPTIBLE(int, unlinkat, (int fd, const char *path, int flags), (fd, path, flags))
INTERRUPTIBLE(int, mkdirat, (int fd, const char *path, mode_t mode), (fd, path, mode))
INTERRUPTIBLE(int, symlinkat, (const char *to, int fd, const char *path), (to, fd, path))
