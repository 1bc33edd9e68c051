/* The ways out of a sandbox that an operator can open: the install proxy, the test database, and
 * full outbound access. */
#pragma once

#include "common/json.h"
#include "common/options.h"

struct sandbox;
struct job;

struct network_options {
    const char *mode; /* none, install or all; NULL leaves it to the policy */
    struct strings allow_hosts;
    const char *database_url;
    bool install_scripts;
};

extern const struct option_spec network_option_specs[];

/* What a backend must give the runner for one job. All zero when the job has no way out. */
struct network_link {
    unsigned port;       /* for --listen */
    int listener_socket; /* for --listen-fd; the backend closes it */
    int database_url_fd; /* for --database-url-fd; the backend closes it */
    struct strings env, ro;
    struct network_helper *helper;
};

/* Settles the options against the policy, warns, and fails if the database cannot be reached. */
bool network_open(struct sandbox *sandbox, struct error *err);
bool network_attach(struct sandbox *sandbox, const struct job *job, struct network_link *link,
                    struct error *err);
/* Stops the job's helper, and takes note of the hosts that it refused. */
void network_detach(struct sandbox *sandbox, struct network_link *link);

/* Whether tests can reach shared state outside. Such runs go one at a time and are not cached. */
bool network_reaches_out(const struct sandbox *sandbox);
/* Adds `network`, and `database` and `refused_hosts` where they apply. */
void network_describe(const struct sandbox *sandbox, cJSON *description);
/* The text without the database's password. */
const char *network_redact(const struct sandbox *sandbox, const char *text);
/* Lines, each after a newline, on what the network had to do with the failure of the latest
 * install, which printed `output`; or "". */
const char *network_explain(const struct sandbox *sandbox, const char *output);
