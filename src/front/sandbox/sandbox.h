/* How the front end runs anything at all: as a job, on the chosen backend. */
#pragma once

#include "common/json.h"
#include "common/map.h"
#include "common/protocol/run_plan.h"
#include "common/protocol/run_report.h"
#include "common/run_options.h"

#include <sys/types.h>

#define SYSTEM_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

struct network_options {
    const char *mode; /* none, install or all; NULL leaves it to the policy */
    struct strings allow_hosts;
    const char *database_url;
    bool install_scripts;
    struct strings host_packages; /* KIND or KIND=DIR */
};

/* The options of `testcell run`, which every command that runs something accepts. */
struct sandbox_options {
    struct run_options run;
    const char *backend;
    struct network_options network;
    bool explaining; /* only the inspector may run */
    bool cold;       /* what was found out about a tool before does not count */
    bool for_caller; /* of the service, who can change files outside the workspace as we work */
};

/* Host paths that a job may see, and the settings that make them usable. */
struct exposure {
    struct strings ro;
    struct strings env;  /* NAME=VALUE */
    struct strings path; /* directories that go ahead of the system's on PATH */
};

void exposure_add(struct exposure *exposure, const struct exposure *more);

/* What all jobs of one command share. */
struct sandbox {
    struct sandbox_options options; /* with the policy's defaults filled in */
    cJSON *policy;
    const struct backend *backend;
    const char *workspace;             /* resolved */
    const char *workspace_copy;        /* what jobs get in its place, or NULL */
    const struct tree_listing *copied; /* the workspace, as it was just before that was made */
    const char *scratch;               /* private, outside the workspace, and gone once closed */
    struct strings hide, show;         /* credentials in the workspace */
    struct strings frozen;      /* ignored files that keep changing, so jobs get one copy of them */
    struct commit_request *git; /* what is known of it so far; NULL where there is no repository */
    struct map commits;         /* the layers made from that, by the trees that they commit */
    struct exposure links;      /* git directories that the workspace points to */
    struct exposure host_packages; /* for jobs that run tests */
    struct network *network;
    struct limits limits; /* in force: the operator's flags over the policy's */
    struct map link_answers;
    struct strings named_programs; /* see toolchains_trust */
    struct sandbox_state *state;
};

enum job_phase {
    PHASE_INSPECT, /* our own inspector: the host's userland, its own limits, never a network */
    PHASE_PROBE,   /* a question to a toolchain: the tests' userland, never a network */
    PHASE_INSTALL,
    PHASE_TEST,
};

/* Every path appears in the job at its host path. The workspace is the exception under the local
 * backend, so name its files relative to it. */
struct job {
    enum job_phase phase;
    struct strings argv;
    const char *directory; /* in the workspace; NULL for its top */
    struct strings layers; /* lowest first, above the operator's own */
    struct exposure exposure;
    const char *keep_changes; /* an empty directory; receives the changes as a layer */
    const char *collect;      /* an empty directory; writable in the job, and receives its files */
    const char *stdin_path;   /* NULL for no input */
    bool attached;            /* use our own three streams, as `testcell run` does */
    bool terminal;            /* if attached: the command gets a terminal of its own */
    uint64_t timeout_ms;      /* can only shorten the operator's */

    /* Set by job_start. The two files are readable by later jobs through `exposure.ro`. */
    const char *stdout_path, *stderr_path;
    pid_t pid;
    struct job_state *state;

    /* Set by job_wait. */
    int status;               /* the runner's exit status */
    struct run_report report; /* its outcome is NULL if there was none */
};

/* A new empty directory in the scratch space. Safe to call from forked children too. */
bool sandbox_new_directory(struct sandbox *sandbox, const char **path, struct error *err);
/* Fails, naming the disk, if the scratch space has no room left. */
bool sandbox_has_room(const struct sandbox *sandbox, struct error *err);

bool sandbox_offers_terminal(const struct sandbox *sandbox, struct error *err);

/* Several jobs may run at once. Each job must stay at its address until it has been waited for. */
bool job_start(struct sandbox *sandbox, struct job *job, struct error *err);
/* Fails only if the sandbox itself did; how the command ended is in `status` and `report`. */
bool job_wait(struct sandbox *sandbox, struct job *job, struct error *err);
bool job_run(struct sandbox *sandbox, struct job *job, struct error *err);
/* Waits until the job ends or `monotonic_ms` reaches the deadline. True if it is not running. */
bool job_ends_by(const struct job *job, uint64_t deadline_ms);
void job_cancel(struct sandbox *sandbox, struct job *job);

/* What the runner would build for the job. Nothing runs. */
bool job_plan(struct sandbox *sandbox, const struct job *job, struct run_plan *plan,
              struct error *err);

/* ": " and the end of what a job wrote to standard error, or "". */
const char *job_last_words(const struct job *job);

/* A report in the runner's form, for a failure of ours. */
struct run_report setup_failure_report(const struct error *err);

/* One of our own programs, beside this one or in its libexec directory. */
bool program_path(const char *name, const char **path, struct error *err);
