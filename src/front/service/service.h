/* The service. Each connection gets a process that watches it, and a worker that does the job. */
#pragma once

#include "front/gate/judge.h"
#include "front/service/wire.h"

struct service {
    struct sandbox_options sandbox; /* the operator's */
    const char *state;              /* resolved */
    gid_t group;
    /* Does the assignment in a file, on a copy of git's objects. `directory` is its own to use. */
    cJSON *(*grade)(const struct gate_request *settings, const char *assignment,
                    const char *objects, const char *directory);
};

/* What a worker tells the process that logs its job. Each is empty until it is known. */
struct job_notes {
    char subject[512], verdict[16], summary[512];
};

/* Accepts connections until a signal ends it. */
bool service_listen(const struct service *service, const char *socket_path, struct error *err);
/* Does one job, and logs one line on standard error. */
void service_connection(const struct service *service, int connection);
/* The worker. It has sent the record if it succeeds. */
bool service_work(const struct service *service, struct wire *wire, uid_t caller,
                  struct job_notes *notes, struct error *err);
/* Blocks the signals that stop the service, and gives a descriptor for them and for SIGCHLD. */
int service_signals(void);
/* Reads one, and says whether it was more than a child's end. */
bool service_must_stop(int signals);
/* A child with no signal blocked, which is stopped when this process ends. */
pid_t service_fork(void);
