/* Watches one connection: cancels the job when its client goes, and logs how it ended. */
#include "common/files.h"
#include "common/units.h"
#include "front/service/service.h"
#include "front/service/socket.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 10000
#define SILENCE_SECONDS 120

static void refuse(struct wire *wire, const struct error *err, struct job_notes *notes)
{
    snprintf(notes->summary, sizeof notes->summary, "%.500s", err->message);
    strcpy(notes->verdict, "REFUSED");
    wire_send(wire, MESSAGE_REFUSAL, err->message, strlen(err->message));
    wire_flush(wire);
}

/* Returns why the worker ended, for when it has left no verdict. */
static const char *watch(pid_t worker, int connection, int signals)
{
    const char *reason = NULL;
    int status = 0;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        struct pollfd events[] = {{signals, POLLIN, 0}, {reason ? -1 : connection, POLLRDHUP, 0}};
        if (poll(events, COUNT_OF(events), reason ? GRACE_MS : -1) == 0)
            kill(worker, SIGKILL);
        bool stopping = events[0].revents && service_must_stop(signals);
        if (!reason && (stopping || events[1].revents)) {
            reason = stopping ? "the service was stopped" : "the client went away";
            kill(worker, SIGTERM);
        }
    }
    if (reason)
        return reason;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return "the client was too slow";
    return text_format("the worker died: %s",
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "out of memory");
}

/* The worker writes them, and we read them once it has ended. */
static struct job_notes *shared_notes(void)
{
    /* cppcheck-suppress invalidFunctionArg ; an anonymous mapping has no descriptor */
    return mmap(NULL, sizeof(struct job_notes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1,
                0);
}

static bool run_worker(const struct service *service, struct wire *wire, uid_t caller,
                       struct job_notes *notes, struct error *err)
{
    const struct timeval silence = {.tv_sec = SILENCE_SECONDS};
    setsockopt(wire->fd, SOL_SOCKET, SO_RCVTIMEO, &silence, sizeof silence);
    setsockopt(wire->fd, SOL_SOCKET, SO_SNDTIMEO, &silence, sizeof silence);
    struct job_notes *shared = shared_notes();
    SCOPED_FD signals = service_signals();
    pid_t worker = shared == MAP_FAILED || signals < 0 ? -1 : service_fork();
    if (worker < 0)
        return fail_errno(err, "the service cannot start a job");
    if (worker == 0) {
        if (!service_work(service, wire, caller, shared, err))
            refuse(wire, err, shared);
        _exit(0);
    }
    const char *reason = watch(worker, wire->fd, signals);
    *notes = *shared;
    if (!*notes->verdict) {
        strcpy(notes->verdict, "CANCELLED");
        snprintf(notes->summary, sizeof notes->summary, "%s", reason);
    }
    return true;
}

void service_connection(const struct service *service, int connection)
{
    uint64_t started = monotonic_ms();
    struct wire *wire = wire_open(connection);
    struct ucred peer = {.uid = (uid_t)-1};
    struct job_notes notes = {0};
    struct error err;
    if (!socket_admit(connection, service->group, &peer, &err) ||
        !run_worker(service, wire, peer.uid, &notes, &err))
        refuse(wire, &err, &notes);
    const char *line =
        text_format("uid=%u pid=%d verdict=%s seconds=%.1f %s%s", peer.uid, peer.pid, notes.verdict,
                    (double)(monotonic_ms() - started) / 1000, notes.subject, notes.summary);
    fprintf(stderr, "%s\n", text_printable_line(line));
}
