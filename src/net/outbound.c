#include "net/outbound.h"

#include "common/files.h"
#include "common/process.h"
#include "common/units.h"
#include "net/confine.h"

#include <linux/nsfs.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The name server in the runner's resolv.conf. */
#define SANDBOX_RESOLVER "169.254.1.1"
#define START_MS 30000
#define CHECK_MS 2

/* pasta finds namespaces by a process in them, and we know none of the sandbox's. */
static bool start_stand_in(int listener, pid_t *pid, struct error *err)
{
    SCOPED_FD network = ioctl(listener, SIOCGSKNS);
    SCOPED_FD user = network < 0 ? -1 : ioctl(network, NS_GET_USERNS);
    int ends[2];
    if (user < 0 || pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(err, "cannot find the sandbox's network namespace");
    SCOPED_FD ready = ends[0];
    pid_t parent = getpid();
    *pid = fork();
    if (*pid == 0) {
        if (setns(user, CLONE_NEWUSER) == 0 && setns(network, CLONE_NEWNET) == 0 &&
            prctl(PR_SET_DUMPABLE, 1) == 0 && die_with(parent) && write_all(ends[1], "", 1))
            pause();
        _exit(1);
    }
    close_fd(&ends[1]);
    char byte = 0;
    return (*pid > 0 && read(ready, &byte, 1) == 1) ||
           fail(err, "cannot enter the sandbox's network namespace");
}

/* It writes the file once the interface is up. */
static bool wait_until_ready(pid_t pasta, const char *pid_file, int log, struct error *err)
{
    struct stat status;
    for (uint64_t deadline = monotonic_ms() + START_MS;
         monotonic_ms() < deadline && waitpid(pasta, NULL, WNOHANG) == 0; poll(NULL, 0, CHECK_MS))
        if (stat(pid_file, &status) == 0 && status.st_size > 0)
            return true;
    struct buffer said = {.limit = 64 * KIB};
    lseek(log, 0, SEEK_SET);
    buffer_read(&said, log, "pasta's messages", err);
    return fail(err, "pasta did not start: %s", text_last_lines(buffer_text(&said), 4));
}

bool outbound_start(const char *pid_file, int listener, struct error *err)
{
    pid_t stand_in = 0, pasta = 0;
    SCOPED_FD log = memory_file("", 0);
    if (log < 0)
        return fail_errno(err, "cannot keep pasta's messages");
    if (!start_stand_in(listener, &stand_in, err))
        return false;
    struct spawn spawn = {.stdout_fd = log, .stderr_fd = log};
    strings_add_all(&spawn.argv, "pasta", "--foreground", "--quiet", "--config-net", "--pid",
                    pid_file, "--dns-forward", SANDBOX_RESOLVER);
    /* By default it would join the two loopbacks, and offer the host's as the gateway. */
    strings_add_all(&spawn.argv, "--tcp-ports", "none", "--udp-ports", "none", "--tcp-ns", "none",
                    "--udp-ns", "none", "--no-map-gw");
    /* As nobody, which root would become, it could not enter the namespace. */
    if (geteuid() == 0)
        strings_add_all(&spawn.argv, "--runas", "0:0");
    strings_add(&spawn.argv, text_format("%d", stand_in));
    if (!process_start(&spawn, &pasta, err))
        return fail_context(err, "--network all needs pasta, from the passt package");
    return wait_until_ready(pasta, pid_file, log, err);
}
