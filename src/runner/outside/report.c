/* What happened, as facts. docs/sandbox.md describes the format. */
#include "common/protocol/run_report.h"
#include "common/units.h"
#include "runner/inside/inside.h"
#include "runner/outside/run.h"

#include <inttypes.h>
#include <sys/wait.h>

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

static void describe_limits(const struct run *run, struct run_report *report)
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
    report->limits = cJSON_CreateObject();
    report->enforcement = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        json_set_number(report->limits, rows[i].name, (double)rows[i].value);
        json_set_text(report->enforcement, rows[i].name, rows[i].mechanism);
    }
    if (run->disk_directory) {
        report->gaps = cJSON_CreateObject();
        json_set_text(
            report->gaps, "disk",
            "a command can pass the limit between two readings, or with deleted files "
            "that no process has open or mapped, or that lie past the first 4096 descriptors");
    }
    report->landlock = landlock_version();
}

cJSON *run_report(const struct run *run)
{
    struct run_report report = {
        .schema = RUN_REPORT_SCHEMA,
        .outcome = outcome_names[run->outcome],
        .exit_code = run_exit_status(run),
        .signal = run->outcome == OUTCOME_SIGNALED ? WTERMSIG(run->wait_status) : 0,
    };
    if (run->outcome == OUTCOME_SETUP_FAILED) {
        report.error = run_message(run);
        return run_report_write(&report);
    }
    const struct stream *out = &run->streams.items[1], *errors = &run->streams.items[2];
    report.message = run_message(run);
    report.times = &(struct run_times){run->wall_ms, run->user_ms, run->system_ms};
    report.peak = &(struct run_peak){run->peak.memory, run->peak.disk, run->peak.tasks};
    report.output = &(struct run_output){out->total, errors->total,
                                         stream_dropped(out) || stream_dropped(errors)};
    describe_limits(run, &report);
    list_each(mask, &run->plan->trees.items[0].masks)
        if (!mask->content)
            strings_add(&report.hidden, mask->path);
    return run_report_write(&report);
}
