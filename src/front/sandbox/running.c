#include "front/sandbox/running.h"

#include "common/files.h"
#include "common/process.h"
#include "common/units.h"
#include "front/sandbox/scratch.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_MS 500
#define POLL_MS 2

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct job_state *volatile jobs;
static const char *volatile last_words = "";

/* It stays a zombie, so its pid cannot pass to another process while it is on the list. */
static bool has_ended(pid_t pid, int flags)
{
    siginfo_t info = {0};
    return TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT | flags)) < 0 ||
           info.si_pid != 0;
}

int running_wait(struct job_state *job)
{
    has_ended(job->pid, 0);
    for (struct job_state *volatile *at = &jobs; *at; at = &(*at)->next) {
        if (*at == job) {
            *at = job->next;
            break;
        }
    }
    return process_wait(job->pid);
}

bool job_ends_by(const struct job *job, uint64_t deadline_ms)
{
    for (; job->state && !has_ended(job->pid, WNOHANG); poll(NULL, 0, POLL_MS))
        if (monotonic_ms() >= deadline_ms)
            return false;
    return true;
}

/* SIGTERM comes first, so that the supervisor can remove its cgroup. */
int running_stop(struct job_state *job)
{
    kill(job->pid, SIGTERM);
    for (int waited = 0; waited < GRACE_MS && !has_ended(job->pid, WNOHANG); waited++)
        poll(NULL, 0, 1);
    kill(job->pid, SIGKILL);
    return running_wait(job);
}

struct job_state *running_any(const struct sandbox *sandbox)
{
    for (struct job_state *job = jobs; job; job = job->next)
        if (job->owner == getpid() && (!sandbox || job->sandbox == sandbox))
            return job;
    return NULL;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    struct job_state *job = running_any(NULL);
    if (job && job->attached) {
        int saved = errno;
        /* Ctrl-C reaches the whole process group, and so the job, without us. */
        if (number != SIGINT || info->si_code != SI_KERNEL)
            kill(job->pid, number);
        errno = saved;
        return;
    }
    write_all(STDERR_FILENO, last_words, strlen(last_words));
    while ((job = running_any(NULL)))
        running_stop(job);
    scratch_close_all();
    signal(number, SIG_DFL);
    raise(number);
}

void running_catch_signals(void)
{
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        sigaddset(&action.sa_mask, ending_signals[i]);
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        struct sigaction before;
        if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(ending_signals[i], &action, NULL);
    }
}

void running_set_last_words(const char *line)
{
    last_words = line;
    running_catch_signals();
}

void running_add(struct job_state *job)
{
    job->owner = getpid();
    job->next = jobs;
    jobs = job;
}
