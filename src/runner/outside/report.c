/* What happened, as facts. docs/sandbox.md describes the format. */
#include "common/units.h"
#include "runner/inside/inside.h"
#include "runner/outside/run.h"

#include <inttypes.h>
#include <sys/wait.h>

#define REPORT_SCHEMA 1
#define EXIT_SIGNAL_BASE 128

static const char *const outcome_names[] = {
    [OUTCOME_EXITED] = "exited",   [OUTCOME_SIGNALED] = "signaled",
    [OUTCOME_TIMEOUT] = "timeout", [OUTCOME_MEMORY] = "memory",
    [OUTCOME_DISK] = "disk",       [OUTCOME_SETUP_FAILED] = "setup-failed",
};

int run_exit_status(const struct run *run)
{
    switch (run->outcome) {
    case OUTCOME_EXITED:
        return WEXITSTATUS(run->wait_status);
    case OUTCOME_SIGNALED:
        return EXIT_SIGNAL_BASE + WTERMSIG(run->wait_status);
    case OUTCOME_TIMEOUT:
        return EXIT_TIMEOUT;
    case OUTCOME_MEMORY:
    case OUTCOME_DISK:
        return EXIT_SIGNAL_BASE + SIGKILL;
    default:
        return EXIT_SETUP_FAILED;
    }
}

static const char *limit_reached(const char *what, const char *amount, const char *flag)
{
    return text_format("the command reached its %s limit of %s; --%s raises it", what, amount,
                       flag);
}

const char *run_message(const struct run *run)
{
    if (run->error.message[0])
        return run->error.message;
    const struct limits *limits = &run->plan->limits;
    int status = run_exit_status(run);
    if (run->outcome == OUTCOME_TIMEOUT)
        return limit_reached("time", format_duration(limits->timeout_ms), "timeout");
    if (run->outcome == OUTCOME_MEMORY)
        return limit_reached("memory", format_size(limits->memory), "memory");
    if (run->outcome == OUTCOME_DISK)
        return limit_reached("disk", format_size(limits->disk), "disk");
    if (status == EXIT_SIGNAL_BASE + SIGXFSZ)
        return limit_reached("file size", format_size(limits->file_size), "file-size");
    if (status != 0 && run->peak.tasks >= limits->pids)
        return limit_reached("task", text_format("%" PRIu64, limits->pids), "pids");
    return NULL;
}

static void describe_limits(const struct run *run, cJSON *report)
{
    const struct limits *set = &run->plan->limits;
    bool cgroup = run->cgroup.path;
    const struct {
        const char *name;
        uint64_t value;
        const char *mechanism;
    } rows[] = {
        {"cpus", set->cpus, run->cgroup.limits_cpu ? "cgroup" : "affinity"},
        {"memory", set->memory, cgroup ? "cgroup" : "polling"},
        {"pids", set->pids, cgroup ? "cgroup" : "rlimit"},
        {"file_size", set->file_size, "rlimit"},
        {"disk", set->disk, run->disk_directory ? "polling" : "tmpfs"},
        {"max_output", set->max_output, "supervisor"},
        {"timeout", set->timeout_ms, "supervisor"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        json_set_number(json_object_at(report, "limits"), rows[i].name, (double)rows[i].value);
        json_set_text(json_object_at(report, "enforcement"), rows[i].name, rows[i].mechanism);
    }
    json_set_number(report, "landlock", landlock_version());
}

static void describe_use(const struct run *run, cJSON *report)
{
    cJSON *times = json_object_at(report, "times"), *peak = json_object_at(report, "peak");
    json_set_number(times, "wall_ms", (double)run->wall_ms);
    json_set_number(times, "user_ms", (double)run->user_ms);
    json_set_number(times, "system_ms", (double)run->system_ms);
    json_set_number(peak, "memory", (double)run->peak.memory);
    json_set_number(peak, "disk", (double)run->peak.disk);
    json_set_number(peak, "pids", (double)run->peak.tasks);

    const struct stream *out = &run->streams.items[1], *errors = &run->streams.items[2];
    cJSON *output = json_object_at(report, "output");
    json_set_number(output, "stdout_bytes", (double)out->total);
    json_set_number(output, "stderr_bytes", (double)errors->total);
    json_set_bool(output, "truncated", stream_dropped(out) || stream_dropped(errors));
}

cJSON *run_report(const struct run *run)
{
    cJSON *report = cJSON_CreateObject();
    json_set_number(report, "schema", REPORT_SCHEMA);
    json_set_text(report, "outcome", outcome_names[run->outcome]);
    json_set_number(report, "exit_code", run_exit_status(run));
    if (run->outcome == OUTCOME_SIGNALED)
        json_set_number(report, "signal", WTERMSIG(run->wait_status));
    if (run->outcome == OUTCOME_SETUP_FAILED) {
        json_set_text(report, "error", run_message(run));
        return report;
    }
    json_set_text(report, "message", run_message(run));
    describe_use(run, report);
    describe_limits(run, report);
    const struct tree *workspace = &run->plan->trees.items[0];
    cJSON *hidden = json_array_at(report, "hidden");
    for (size_t i = 0; i < workspace->masks.count; i++)
        if (!workspace->masks.items[i].content)
            json_push(hidden, cJSON_CreateString(workspace->masks.items[i].path));
    return report;
}
