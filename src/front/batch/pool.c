#include "front/batch/pool.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/process.h"
#include "front/batch/results.h"
#include "front/progress/progress.h"
#include "front/service/client.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGEST_RECORD (256 * MIB)
#define BATCH_NAME_LETTERS 16

struct worker {
    const struct batch_job *job; /* NULL while idle */
    pid_t pid;
    int record_fd;
    bool retried;
};

struct pool {
    const struct batch_work *work;
    const struct gate_request *settings;
    struct worker *workers;
    size_t width;
    int results_fd;
    struct tally *tally;
};

static _Noreturn void be_worker(const struct pool *pool, const struct worker *worker, pid_t parent)
{
    /* In a group of its own, a job never sees the Ctrl-C that would pass for its crash. */
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent || setpgid(0, 0) < 0)
        _exit(1);
    signal(SIGTTOU, SIG_IGN);
    close(pool->results_fd);
    struct gate_request request = *pool->settings;
    const char *record = json_print(pool->work->judge(pool->work->context, worker->job, &request));
    _exit(write_all(worker->record_fd, record, strlen(record)) ? 0 : 1);
}

static bool start(const struct pool *pool, struct worker *worker, struct error *err)
{
    pid_t parent = getpid();
    worker->record_fd = memory_file("", 0);
    worker->pid = worker->record_fd < 0 ? -1 : fork();
    if (worker->pid == 0)
        be_worker(pool, worker, parent);
    return worker->pid > 0 || fail_errno(err, "cannot start a job");
}

static cJSON *read_record(struct worker *worker)
{
    SCOPED_FD fd = worker->record_fd;
    struct buffer text = {.limit = LARGEST_RECORD};
    struct error ignored;
    cJSON *record = NULL;
    if (lseek(fd, 0, SEEK_SET) == 0 && buffer_read(&text, fd, "the record", &ignored))
        json_parse(text.data, text.length, "the record", &record, &ignored);
    return record;
}

static bool store(const struct pool *pool, const struct batch_job *job, cJSON *record,
                  struct error *err)
{
    cJSON *line = NULL;
    bool own = job->has_own_id && line_parse(&job->line, &line, err);
    if (!job_is_unchanged(job, err))
        return false;
    const struct batch_work *work = pool->work;
    const char *word = work->conclude ? work->conclude(work->context, job, record)
                                      : json_text(record, "verdict", "");
    const cJSON *id = own ? json_get(line, "id") : cJSON_CreateString(job->id);
    const char *result = text_format("{\"id\":%s,%s\n", json_print(id), json_print(record) + 1);
    if (!results_append(pool->results_fd, result, err))
        return false;
    struct tally *tally = pool->tally;
    tally->verdicts[record_exit_status(record)]++;
    const char *step = text_format("[%zu/%zu] %s %s", ++tally->done, tally->total, word, job->id);
    if (isatty(STDERR_FILENO))
        progress_on_terminal(step);
    else
        fprintf(stderr, "%s\n", text_printable_line(step));
    return true;
}

static bool finish(const struct pool *pool, struct worker *worker, int status, struct error *err)
{
    cJSON *record = read_record(worker);
    /* A scheduler that ends a batch may reach a job first, and that is no result. */
    if (!record && !worker->retried) {
        worker->retried = true;
        return start(pool, worker, err);
    }
    if (!record)
        record = record_stopped(
            WIFSIGNALED(status)
                ? text_format("the job crashed twice: %s", strsignal(WTERMSIG(status)))
                : text_format("the job ended twice with status %d and no result",
                              WEXITSTATUS(status)));
    /* Nor is a service that has gone away. */
    if (pool->work->via && record_exit_status(record) == VERDICT_STOPPED &&
        !service_admits(pool->work->via, pool->settings, err))
        return false;
    const struct batch_job *job = worker->job;
    *worker = (struct worker){0};
    return store(pool, job, record, err);
}

static bool await_one(const struct pool *pool, struct error *err)
{
    int status = 0;
    pid_t pid = TEMP_FAILURE_RETRY(wait(&status));
    if (pid < 0)
        return fail_errno(err, "lost track of the jobs");
    struct arena_mark mark = arena_mark();
    bool stored = true;
    for (size_t i = 0; i < pool->width; i++)
        if (pool->workers[i].job && pool->workers[i].pid == pid)
            stored = finish(pool, &pool->workers[i], status, err);
    arena_rewind(mark);
    return stored;
}

bool pool_run(const struct batch_jobs *jobs, const struct batch_work *work,
              const struct gate_request *settings, size_t width, int results_fd,
              struct tally *tally, struct error *err)
{
    width = width < jobs->count ? width : jobs->count;
    struct gate_request shared = *settings;
    shared.batch = random_name(BATCH_NAME_LETTERS);
    struct pool pool = {work, &shared, arena_new(struct worker, width), width, results_fd, tally};
    for (size_t next = 0; tally->done < tally->total;) {
        for (size_t i = 0; i < width && next < jobs->count; i++) {
            if (pool.workers[i].job)
                continue;
            pool.workers[i].job = &jobs->items[next++];
            if (!start(&pool, &pool.workers[i], err))
                return false;
        }
        if (!await_one(&pool, err))
            return false;
    }
    progress_on_terminal(NULL);
    return true;
}
