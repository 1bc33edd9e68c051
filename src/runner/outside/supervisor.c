/* The supervisor's loop: messages from init, signals, the streams, and the limits. */
#include "common/files.h"
#include "common/units.h"
#include "runner/outside/run.h"
#include "runner/shared/channel.h"
#include "runner/shared/terminal.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long init has to end and reap the rest before it is killed itself. */
#define KILL_GRACE_MS 500
#define FIRST_READING_MS 10
#define LONGEST_WAIT_MS 1000
#define NEVER UINT64_MAX

enum { EVENT_CONTROL, EVENT_SIGNAL, EVENT_STREAMS, EVENT_COUNT = EVENT_STREAMS + STREAM_COUNT };

struct deadlines {
    uint64_t timeout, reading, kill;
};

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

void supervised_signals(sigset_t *signals)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGWINCH};
    sigemptyset(signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(signals, numbers[i]);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN)
        sigdelset(signals, SIGHUP); /* under nohup */
}

/* The first cause stands. */
static void settle(struct run *run, enum outcome outcome)
{
    if (run->outcome == OUTCOME_PENDING)
        run->outcome = outcome;
}

static void stop(struct run *run, enum outcome outcome, struct deadlines *deadlines)
{
    settle(run, outcome);
    cgroup_kill(&run->cgroup);
    message_send(run->control, MESSAGE_SIGNAL, SIGKILL, NULL);
    *deadlines = (struct deadlines){NEVER, NEVER, monotonic_ms() + KILL_GRACE_MS};
}

/* False once init is gone. */
static bool take_message(struct run *run, struct deadlines *deadlines)
{
    struct message message;
    int fds[CHANNEL_FD_LIMIT];
    if (!receive_with_fds(run->control, &message, sizeof message, fds, COUNT_OF(fds)))
        return false;
    if (message.kind == MESSAGE_READY) {
        run->proc_fd = fds[0];
        run->scratch_fd = fds[1];
        if ((run->terminal = fds[2]) >= 0) {
            streams_use_terminal(&run->streams, run->terminal);
            terminal_seize();
        }
        deadlines->reading = monotonic_ms() + FIRST_READING_MS;
    } else if (message.kind == MESSAGE_ENDED) {
        run->wait_status = message.value;
        *deadlines = (struct deadlines){NEVER, NEVER, monotonic_ms() + KILL_GRACE_MS};
    } else {
        error_set(&run->error, 0, "%.*s", (int)sizeof message.error.message - 1,
                  message.error.message);
        if (message.kind == MESSAGE_FAILED)
            settle(run, OUTCOME_SETUP_FAILED);
    }
    return true;
}

static void relay_signal(struct run *run, int signals, struct deadlines *deadlines)
{
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) != sizeof info)
        return;
    int number = (int)info.ssi_signo;
    if (number == SIGWINCH) {
        terminal_copy_size(run->terminal);
        return;
    }
    message_send(run->control, MESSAGE_SIGNAL, number, NULL);
    if (number == SIGUSR1 || number == SIGUSR2)
        return;
    bool started = run->proc_fd >= 0;
    if (!started) {
        settle(run, OUTCOME_SIGNALED);
        run->wait_status = number;
    }
    deadlines->kill = earlier(deadlines->kill, monotonic_ms() + (started ? SIGNAL_GRACE_MS : 0));
}

static void meet_deadlines(struct run *run, struct deadlines *deadlines)
{
    uint64_t now = monotonic_ms(), wait_ms = 0;
    if (now >= deadlines->kill) {
        kill(run->init, SIGKILL);
        *deadlines = (struct deadlines){NEVER, NEVER, NEVER};
    } else if (now >= deadlines->timeout) {
        stop(run, OUTCOME_TIMEOUT, deadlines);
    } else if (now >= deadlines->reading) {
        enum outcome broken = meter_read(run, &wait_ms);
        deadlines->reading = monotonic_ms() + wait_ms;
        if (broken != OUTCOME_PENDING)
            stop(run, broken, deadlines);
    }
}

static bool watch(struct run *run)
{
    sigset_t set;
    supervised_signals(&set);
    SCOPED_FD signals = signalfd(-1, &set, SFD_CLOEXEC);
    struct deadlines deadlines = {run->started_ms + run->plan->limits.timeout_ms, NEVER, NEVER};
    while (signals >= 0) {
        struct pollfd events[EVENT_COUNT] = {{run->control, POLLIN, 0}, {signals, POLLIN, 0}};
        streams_prepare(&run->streams, &events[EVENT_STREAMS]);
        uint64_t next = earlier(deadlines.kill, earlier(deadlines.timeout, deadlines.reading));
        uint64_t now = monotonic_ms();
        if (poll(events, EVENT_COUNT, (int)earlier(next > now ? next - now : 0, LONGEST_WAIT_MS)) <
                0 &&
            errno != EINTR)
            break;
        streams_advance(&run->streams, &events[EVENT_STREAMS]);
        if (events[EVENT_CONTROL].revents && !take_message(run, &deadlines))
            return true;
        if (events[EVENT_SIGNAL].revents)
            relay_signal(run, signals, &deadlines);
        meet_deadlines(run, &deadlines);
    }
    return fail_errno(&run->error, "cannot watch the sandbox");
}

void supervise(struct run *run)
{
    /* What stands if init never gets to report. */
    run->wait_status = SIGKILL;
    if (run->outcome == OUTCOME_PENDING && !watch(run))
        settle(run, OUTCOME_SETUP_FAILED);
    /* Init cannot be reaped before every other process of its namespace has been. */
    kill(run->init, SIGKILL);
    struct rusage reaped = {0};
    wait4(run->init, NULL, 0, &reaped);
    /* If init failed first, its reason is the cause of ours. */
    for (struct deadlines past = {0}; take_message(run, &past);)
        continue;
    run->wall_ms = monotonic_ms() - run->started_ms;
    settle(run, meter_read_final(run, &reaped));
    if (run->outcome == OUTCOME_PENDING && run->proc_fd < 0) {
        error_set(&run->error, 0, "the sandbox ended while it was being built");
        settle(run, OUTCOME_SETUP_FAILED);
    }
    settle(run, WIFEXITED(run->wait_status) ? OUTCOME_EXITED : OUTCOME_SIGNALED);
}
