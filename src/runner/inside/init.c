#include "common/files.h"
#include "runner/inside/inside.h"
#include "runner/shared/channel.h"
#include "runner/shared/identity.h"
#include "runner/shared/terminal.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define CONTROL_FD 3
#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

/* A change of uid clears the death signal, and the supervisor may have died before it was set. */
static bool tie_to_supervisor(struct inside *inside, struct error *err)
{
    struct pollfd control = {.fd = inside->control};
    return (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && poll(&control, 1, 0) == 0) ||
           fail_errno(err, "cannot tie the sandbox to its supervisor");
}

/* /proc/1 would show the host's environment, the options, and which program this is. */
static bool forget_origin(struct inside *inside, struct error *err)
{
    for (char **entry = environ; *entry; entry++)
        explicit_bzero(*entry, strlen(*entry));
    size_t room = strlen(inside->own_argv[0]) + 1;
    for (char **argument = inside->own_argv; *argument; argument++)
        explicit_bzero(*argument, strlen(*argument));
    snprintf(inside->own_argv[0], room, "init");
    environ = strings_vector(&inside->plan->env);
    umask(022);
    return (prctl(PR_SET_NAME, "init") == 0 && setsid() >= 0 &&
            sethostname(INNER_HOST_NAME, strlen(INNER_HOST_NAME)) == 0) ||
           fail_errno(err, "cannot set the sandbox's name and session");
}

static bool await_identity(struct inside *inside, struct error *err)
{
    struct message go = {0};
    if (!receive_with_fds(inside->control, &go, sizeof go, &inside->mounts.copies, 1))
        return fail(err, "the supervisor is gone");
    /* Only now are we sure to be in the cgroup that is to be its root. */
    if (unshare(CLONE_NEWCGROUP) < 0)
        return fail_errno(err, "cannot create a cgroup namespace");
    return identity_assume(inside->from_root, err);
}

static bool become_user(struct inside *inside, struct error *err)
{
    (void)inside;
    return identity_nest(err);
}

static bool enter_directory(struct inside *inside, struct error *err)
{
    const char *directory = inside->plan->directory;
    return chdir(directory) == 0 || fail(err, "cannot start in %s: %s", directory, strerror(errno));
}

static bool open_terminal(struct inside *inside, struct error *err)
{
    if (!inside->plan->tty)
        return true;
    if (!terminal_create(&inside->terminal, &inside->streams[0], err))
        return false;
    inside->streams[1] = inside->streams[2] = inside->streams[0];
    return true;
}

static bool report_ready(struct inside *inside, struct error *err)
{
    SCOPED_FD proc = open_root("/proc");
    int fds[] = {proc, inside->scratch_fd, inside->terminal};
    struct message ready = {.kind = MESSAGE_READY};
    return send_with_fds(inside->control, &ready, sizeof ready, fds, inside->plan->tty ? 3 : 2) ||
           fail_errno(err, "cannot reach the supervisor");
}

static bool shed_descriptors(struct inside *inside, struct error *err)
{
    for (int i = 0; i < (int)COUNT_OF(inside->streams); i++)
        if (dup2(inside->streams[i], i) < 0)
            return fail_errno(err, "cannot connect the command's streams");
    if (inside->control != CONTROL_FD && dup3(inside->control, CONTROL_FD, O_CLOEXEC) < 0)
        return fail_errno(err, "cannot move the control socket");
    inside->control = CONTROL_FD;
    return close_range(CONTROL_FD + 1, ~0U, 0) == 0 ||
           fail_errno(err, "cannot close inherited descriptors");
}

static bool (*const steps[])(struct inside *, struct error *) = {
    /* These need no identity, so they run while the supervisor maps one. */
    network_order,
    forget_origin,
    await_identity,
    tie_to_supervisor,
    /* These need the capabilities of the outer user namespace. */
    stage_create,
    root_build,
    network_enter,
    root_enter,
    listener_hand_out,
    become_user,
    open_terminal,
    /* After the nesting, so that the count of tasks is this sandbox's alone. */
    limits_apply,
    privileges_drop,
    /* With no capability, so that a layer's symlink leads nowhere that the command cannot go. */
    enter_directory,
    /* It needs no-new-privs. */
    seccomp_apply,
    report_ready,
    shed_descriptors,
};

static _Noreturn void give_up(const struct inside *inside, const struct error *err)
{
    message_send(inside->control, MESSAGE_FAILED, 0, err);
    _exit(EXIT_SETUP_FAILED);
}

static _Noreturn void become_command(const struct inside *inside)
{
    struct error err;
    /* Only here, so that init is on the far side of the wall. */
    if (!landlock_apply(inside->plan, &err))
        give_up(inside, &err);
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    if (inside->plan->tty ? setsid() < 0 || ioctl(STDIN_FILENO, TIOCSCTTY, 0) < 0
                          : setpgid(0, 0) < 0) {
        error_set_errno(&err, "cannot give the command a process group");
        give_up(inside, &err);
    }
    sigprocmask(SIG_SETMASK, &none, NULL);
    char **argv = strings_vector(&inside->plan->argv);
    execvp(argv[0], argv);
    bool missing = errno == ENOENT || errno == ENOTDIR;
    error_set_errno(&err, "cannot run %s", argv[0]);
    if (missing)
        error_set(&err, ENOENT,
                  "%s. If it, or its interpreter, lies outside /usr, use `testcell run` "
                  "or show its directory with --ro",
                  err.message);
    message_send(inside->control, MESSAGE_NOT_EXECUTED, 0, &err);
    _exit(missing ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

/* Reaps orphans and passes signals on, until the command ends. */
static int serve(int control, int children, pid_t command)
{
    for (;;) {
        struct pollfd events[] = {{control, POLLIN, 0}, {children, POLLIN, 0}};
        struct message message;
        struct signalfd_siginfo child;
        if (TEMP_FAILURE_RETRY(poll(events, COUNT_OF(events), -1)) < 0 ||
            (events[0].revents && !receive_with_fds(control, &message, sizeof message, NULL, 0)) ||
            (events[1].revents && read(children, &child, sizeof child) < 0))
            _exit(EXIT_SETUP_FAILED);
        if (events[0].revents && kill(message.value == SIGKILL ? -1 : -command, message.value) < 0)
            kill(command, message.value);
        int status = 0;
        for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == command)
                return status;
    }
}

static bool run_command(const struct inside *inside, struct error *err)
{
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    SCOPED_FD children = signalfd(-1, &child, SFD_CLOEXEC);
    if (children < 0)
        return fail_errno(err, "cannot watch for the command's end");
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): a copy of us takes 0.3 ms */
    pid_t command = vfork();
    if (command < 0)
        return fail_errno(err, "cannot start the command");
    if (command == 0)
        become_command(inside); /* NOLINT(clang-analyzer-unix.Vfork): it only adds to the arena */
    message_send(inside->control, MESSAGE_ENDED, serve(inside->control, children, command), NULL);
    /* Our exit would end the rest too, but their processor time would go uncounted. */
    kill(-1, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    return true;
}

_Noreturn void init_main(struct inside *inside)
{
    struct error err;
    bool built = true;
    for (size_t i = 0; built && i < COUNT_OF(steps); i++)
        built = steps[i](inside, &err) || explain_denial(&err);
    if (built && run_command(inside, &err))
        _exit(0);
    give_up(inside, &err);
}
