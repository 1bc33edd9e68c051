#include "front/backends/microvm/session.h"

#include "common/files.h"
#include "common/units.h"
#include "front/backends/microvm/machine.h"
#include "front/backends/microvm/unpack.h"
#include "front/sandbox/running.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#define CONSOLE_KEPT (64 * KIB)
#define OUTPUT_SLACK (64 * KIB)  /* for the runner's own messages */
#define SMALLEST_ENTRY (4 * KIB) /* as the runner's quota counts */
#define CLOCK_CHECK_MS 1000
#define GUEST_GRACE_MS 30000 /* the runner's own, and time for a slow guest to say so */

struct session {
    struct supervision *job;
    struct guest_request request;
    struct channel channel;
    struct guest_progress progress;
    struct unpacker unpacker;
    struct sockaddr_un helper;
    int console, outer_report;
    struct buffer console_text;
    int asked_by, ended_by; /* signals, or 0 */
    uint64_t asked_ms;
};

static void send_request(struct session *session)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    session->request.time_us = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
    session->request.one_output = same_file(STDOUT_FILENO, STDERR_FILENO);
    const char *text = json_print_exact(guest_request_write(&session->request));
    for (size_t left = strlen(text), piece = 1; piece; text += piece, left -= piece) {
        piece = left < FRAME_LARGEST ? left : FRAME_LARGEST;
        channel_send(&session->channel, FRAME_REQUEST, 0, text, piece);
    }
}

static void open_streams(struct session *session)
{
    struct stream *streams = session->channel.streams;
    streams[STDIN_FILENO].source = dup(STDIN_FILENO);
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++) {
        streams[i].sink = dup(i);
        streams[i].allowance = session->job->launch.run.limits.max_output + OUTPUT_SLACK;
    }
}

static bool connect_to_helper(struct session *session, unsigned stream, struct error *err)
{
    if (!stream_is_free(&session->channel.streams[stream]))
        return fail(err, "it opened a connection twice");
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    channel_connect(&session->channel, stream, fd);
    return connect(fd, (struct sockaddr *)&session->helper, sizeof session->helper) == 0 ||
           fail_errno(err, "cannot reach the network helper");
}

static bool on_frame(void *context, const struct frame *frame, struct error *err)
{
    struct session *session = context;
    struct guest_message message;
    struct arena_mark mark = arena_mark();
    if (!guest_decode(&session->progress, frame, &message, err))
        return false;
    switch (frame->type) {
    case FRAME_READY:
        send_request(session);
        return true;
    case FRAME_STARTED:
        open_streams(session);
        return true;
    case FRAME_CONNECT:
        return connect_to_helper(session, frame->stream, err);
    case FRAME_ENTRY:
        if (!unpack_entry(&session->unpacker, frame->stream, &message, err))
            return false;
        arena_rewind(mark);
        return true;
    case FRAME_CONTENT:
        return unpack_content(&session->unpacker, frame, err);
    default:
        unpack_finish_file(&session->unpacker);
        session->job->report = message.report;
        return true;
    }
}

/* The helper serves whatever listener it is given. This one lies in our private directory. */
static bool listen_for_helper(struct session *session, struct error *err)
{
    int directory = open_root(session->job->directory);
    const char *path = text_format("/proc/self/fd/%d/socket", directory);
    session->helper.sun_family = AF_UNIX;
    memcpy(session->helper.sun_path, path, strlen(path));
    SCOPED_FD listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener < 0 ||
        bind(listener, (struct sockaddr *)&session->helper, sizeof session->helper) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return fail_errno(err, "cannot create a socket for the network helper");
    session->progress.may_connect = true;
    return supervisor_hand_over(session->job, listener, err);
}

static bool open_trees(struct session *session, struct error *err)
{
    const struct launch *launch = &session->job->launch;
    const char *paths[GUEST_TREES] = {launch->run.keep_changes, launch->driver.collect};
    for (size_t i = 0; i < GUEST_TREES; i++) {
        if (!paths[i])
            continue;
        if (!empty_directory(paths[i], &paths[i], err))
            return false;
        session->unpacker.tops[i] = open_root(paths[i]);
        session->progress.may_send[i] = true;
    }
    session->progress.bytes_left = launch->run.limits.disk;
    session->progress.entries_left = launch->run.limits.disk / SMALLEST_ENTRY;
    return true;
}

static bool start_qemu(struct session *session, struct launch *outer, pid_t *pid, struct error *err)
{
    int ends[2], console[2];
    session->outer_report = memory_file("", 0);
    if (session->outer_report < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ||
        fcntl(ends[0], F_SETFL, O_NONBLOCK) < 0 || pipe2(console, O_CLOEXEC) < 0)
        return fail_errno(err, "cannot create the guest's channel");
    SCOPED_FD its_end = ends[1];
    SCOPED_FD its_console = console[1];
    outer->stdin_fd = outer->stdout_fd = its_end;
    outer->stderr_fd = its_console;
    outer->driver.report_fd = (uint64_t)session->outer_report;
    session->console = console[0];
    channel_open(&session->channel, ends[0]);
    session->channel.handle = on_frame;
    session->channel.context = session;
    return namespace_backend.start(session->job->sandbox, outer, pid, err);
}

static void read_console(struct session *session)
{
    char chunk[4 * KIB];
    ssize_t got = read(session->console, chunk, sizeof chunk);
    if (got > 0)
        buffer_add(&session->console_text, chunk, (size_t)got);
    else
        close_fd(&session->console);
}

static void relay_signal(struct session *session)
{
    int number = supervisor_signal(session->job);
    if (!number || number == SIGCHLD)
        return;
    if (session->progress.stage != STAGE_RUNNING || supervisor_must_end(session->job, number))
        session->ended_by = number;
    else
        channel_send(&session->channel, FRAME_SIGNAL, (unsigned)number, NULL, 0);
    session->asked_ms = session->asked_by ? session->asked_ms : monotonic_ms();
    session->asked_by = number;
}

/* The outer runner bounds the whole. The clock here is for a guest that will not boot, or end. */
static bool converse(struct session *session, struct error *err)
{
    const struct machine *machine = session->job->sandbox->state->backend;
    uint64_t deadline = monotonic_ms() + machine_boot_ms(machine);
    while (session->progress.stage != STAGE_DONE && !session->ended_by &&
           !session->channel.closed) {
        struct pollfd others[] = {{session->job->signals, POLLIN, 0},
                                  {session->console, POLLIN, 0}};
        if (!channel_step(&session->channel, others, CLOCK_CHECK_MS, err))
            return fail_context(err, "the microVM failed");
        if (others[0].revents)
            relay_signal(session);
        if (others[1].revents)
            read_console(session);
        if (session->asked_by && monotonic_ms() - session->asked_ms > GUEST_GRACE_MS)
            session->ended_by = session->asked_by;
        if (session->progress.stage == STAGE_BOOTING && monotonic_ms() > deadline)
            return fail(err, "the microVM did not boot within %s; run 'testcell microvm prepare'",
                        format_duration(machine_boot_ms(machine)));
    }
    return true;
}

/* Without the guest's report, the sandbox around QEMU knows best what happened. */
static bool explain_early_end(struct session *session, struct error *err)
{
    struct buffer text = {0};
    struct run_report outer = {0};
    bool reported =
        file_read(text_format("/proc/self/fd/%d", session->outer_report), MIB, &text, err) &&
        run_report_read(buffer_text(&text), text.length, &outer, err);
    const char *outcome = reported ? outer.outcome : "";
    if (session->ended_by) {
        session->job->report.outcome = "signaled";
        session->job->report.exit_code = 128 + session->ended_by;
        return true;
    }
    if (text_equal(outcome, "setup-failed"))
        return fail(err, "%s", outer.error ?: "the sandbox could not be built");
    if (text_is(outcome, "timeout", "memory", "disk"))
        return fail(err, "the microVM went past its %s limit",
                    text_equal(outcome, "timeout") ? "time" : outcome);
    while (session->console >= 0 && !session->console_text.overflowed)
        read_console(session);
    return fail(err, "the microVM stopped early; run 'testcell doctor'. Its last words: %s",
                text_shorten(text_last_lines(buffer_text(&session->console_text), 5), 1000));
}

bool session_run(struct supervision *job, struct error *err)
{
    struct session session = {.job = job, .unpacker.file = -1, .console_text.limit = CONSOLE_KEPT};
    struct launch outer;
    struct job_state qemu = {0};
    if (!open_trees(&session, err) ||
        !machine_plan(job->sandbox, &job->launch, &outer, &session.request, err) ||
        (job->launch.driver.listen_port && !listen_for_helper(&session, err)) ||
        !start_qemu(&session, &outer, &qemu.pid, err))
        return false;
    bool conversed = converse(&session, err);
    running_stop(&qemu);
    return conversed && (session.progress.stage == STAGE_DONE || explain_early_end(&session, err));
}
