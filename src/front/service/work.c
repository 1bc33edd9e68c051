/* One job, from the request to the record. */
#include "common/files.h"
#include "common/path.h"
#include "common/process.h"
#include "common/units.h"
#include "front/cache/cache.h"
#include "front/gate/survey.h"
#include "front/progress/progress.h"
#include "front/prove/prove.h"
#include "front/service/delivery.h"
#include "front/service/grant.h"
#include "front/service/mirror.h"
#include "front/service/queue.h"
#include "front/service/service.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEFAULT_SNAPSHOT "2G"
/* So that a client cannot hold its place by sending or reading slowly. */
#define TRANSFER_SECONDS 900

struct work {
    struct wire *wire;
    struct service_request request;
    const cJSON *settings; /* the policy's `service` */
    struct mirror mirror;
};

/* What a local run would print. Standard error is a file, which each step passes on. */
static struct {
    struct wire *wire;
    pid_t worker;
    off_t sent;
} narration;

static void narrate(const char *step)
{
    if (getpid() != narration.worker)
        return;
    char text[FRAME_LARGEST];
    for (ssize_t got = 0; (got = pread(STDERR_FILENO, text, sizeof text, narration.sent)) > 0;
         narration.sent += got)
        wire_send(narration.wire, MESSAGE_NOTICE, text, (size_t)got);
    if (step)
        wire_send(narration.wire, MESSAGE_PROGRESS, step, strlen(step));
    wire_flush(narration.wire);
}

static bool start_narrating(struct wire *wire, struct error *err)
{
    SCOPED_FD file = memory_file("", 0);
    if (file < 0 || dup2(file, STDERR_FILENO) < 0)
        return fail_errno(err, "the service cannot start a job");
    narration.wire = wire;
    narration.worker = getpid();
    progress_listen(narrate);
    return true;
}

/* Only the microVM's kernel and the database's lock, which no caller can affect, are common. */
static bool use_own_cache(const char *home, struct error *err)
{
    const char *const common[] = {"microvm", "locks"};
    const char *cache = path_join(home, "cache"), *top = path_join(cache, "testcell");
    if (!make_directories(top, 0700, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(common); i++) {
        const char *directory = NULL;
        if (!cache_directory(common[i], &directory, err))
            return false;
        if (symlink(directory, path_join(top, common[i])) < 0 && errno != EEXIST)
            return fail_errno(err, "cannot write in %s", top);
    }
    return setenv("XDG_CACHE_HOME", cache, 1) == 0 || fail_errno(err, "cannot choose a cache");
}

static bool admit(struct work *work, const struct service *service, const char *home,
                  struct error *err)
{
    struct sandbox own;
    bool granted = sandbox_open(&own, &service->sandbox, home, err) &&
                   grant(&own, &service->sandbox, &work->request.gate, err);
    sandbox_close(&own);
    work->settings = json_get(own.policy, "service");
    /* The job will repeat any warning. */
    narration.sent = lseek(STDERR_FILENO, 0, SEEK_CUR);
    return granted;
}

static bool receive_snapshot(struct work *work, const char *home, struct error *err)
{
    struct mirror *mirror = &work->mirror;
    uint64_t budget = 0;
    if (!parse_size(json_text(work->settings, "max_snapshot", DEFAULT_SNAPSHOT), &budget, err) ||
        !mirror_claim(home, &work->request, mirror, err))
        return false;
    /* An interrupted --apply's journal must not outlive the copy that it describes. */
    setenv("XDG_STATE_HOME", mirror->spare, 1);
    wire_send(work->wire, MESSAGE_READY, mirror->workspace, strlen(mirror->workspace));
    alarm(TRANSFER_SECONDS);
    bool received =
        request_receive_listing(work->wire, &work->request, budget, &mirror->parcels, err) &&
        mirror_update(mirror, work->wire, &work->request.gate.sandbox, err);
    alarm(0);
    const struct strings *absent = &mirror->left_out;
    if (received && absent->count)
        fprintf(stderr,
                "testcell: warning: the service has no room for these ignored files, so the "
                "tests run without them: %s\n",
                text_printable_line(text_shorten(strings_join(absent, ", "), 300)));
    work->request.gate.left_out = *absent;
    return received;
}

static cJSON *run_prove(const struct work *work)
{
    const struct service_request *asked = &work->request;
    const char *files = work->mirror.files;
    mirror_keep(&work->mirror);
    return prove(&(struct prove_request){
        .sandbox = asked->gate.sandbox,
        .repository = work->mirror.workspace,
        .against = asked->gate.against,
        .intent = asked->intent,
        .audit = asked->audit,
        .cold = asked->gate.cold,
        .proposals = asked->proposals ? path_join(files, asked->proposals) : NULL,
        .characterize = asked->characterize ? path_join(files, asked->characterize) : NULL,
        .test_command = asked->gate.test_command,
    });
}

static cJSON *run_grade(const struct work *work, const struct service *service)
{
    const struct mirror *mirror = &work->mirror;
    mirror_keep(mirror);
    return service->grade(&work->request.gate, path_join(mirror->files, INPUT_ASSIGNMENT),
                          mirror->workspace, path_join(mirror->directory, "task"));
}

static bool send_record(struct wire *wire, const cJSON *record, struct job_notes *notes)
{
    snprintf(notes->summary, sizeof notes->summary, "%s", json_text(record, "summary", ""));
    snprintf(notes->verdict, sizeof notes->verdict, "%s", json_text(record, "verdict", ""));
    const char *text = json_print_exact(record);
    wire_send_pieces(wire, MESSAGE_RECORD, text, strlen(text));
    wire_flush(wire);
    return true;
}

static bool run_gate(const struct work *work, cJSON **record, struct error *err)
{
    const struct mirror *mirror = &work->mirror;
    struct gate_request request = work->request.gate;
    request.repository = mirror->workspace;
    request.scan_only = text_equal(work->request.command, "scan");
    if (work->request.marked)
        request.since = path_join(mirror->files, INPUT_MARK);
    else if (!request.range && text_is(work->request.command, "gate", "scan"))
        request.patch = path_join(mirror->files, INPUT_PATCH);
    struct tree_listing before;
    if (!request.apply)
        mirror_keep(mirror);
    else if (!listing_read(mirror->workspace, false, &before, err))
        return false;
    *record = (text_equal(work->request.command, "survey") ? survey : judge)(&request);
    alarm(TRANSFER_SECONDS);
    if (json_true(*record, "applied"))
        return delivery_send(work->wire, mirror->workspace, &before,
                             path_join(mirror->spare, "layer"), err);
    if (request.apply && record_exit_status(*record) != VERDICT_STOPPED)
        mirror_keep(mirror);
    return true;
}

bool service_work(const struct service *service, struct wire *wire, uid_t caller,
                  struct job_notes *notes, struct error *err)
{
    struct work work = {.wire = wire};
    const char *home = text_format("%s/users/%u", service->state, caller);
    alarm(TRANSFER_SECONDS);
    if (!request_receive(wire, &work.request, err))
        return false;
    alarm(0);
    snprintf(notes->subject, sizeof notes->subject, "%s %.400s: ", work.request.command,
             work.request.place);
    umask(022);
    SCOPED_FD place = -1;
    cJSON *record = NULL;
    if (!start_narrating(wire, err) || !use_own_cache(home, err) ||
        !admit(&work, service, home, err))
        return false;
    if (text_equal(work.request.command, "admit")) {
        json_set_text(record = cJSON_CreateObject(), "verdict", "PASS");
        return send_record(wire, record, notes);
    }
    if (!queue_wait(path_join(service->state, "queue"),
                    json_int(work.settings, "max_jobs", (int)processor_count()), &place, err) ||
        !receive_snapshot(&work, home, err))
        return false;
    if (text_equal(work.request.command, "prove"))
        record = run_prove(&work);
    else if (text_equal(work.request.command, "grade"))
        record = run_grade(&work, service);
    else if (!run_gate(&work, &record, err))
        return false;
    alarm(TRANSFER_SECONDS);
    narrate(NULL);
    return send_record(wire, record, notes);
}
