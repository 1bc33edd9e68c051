/* What this folder keeps for one sandbox. */
#pragma once

#include "common/process.h"
#include "common/protocol/net.h"
#include "front/network/database.h"
#include "front/sandbox/backend.h"

struct network {
    struct database database; /* zeroed if there is none */
    int database_lock;
    size_t database_users;
    struct strings refused_hosts;
    /* Of the latest install. */
    struct strings refused_lately, failures;
    bool left_credentials_out;
};

/* The command line of testcell-net, and the `database` member of its settings. */
bool net_program(const struct sandbox *sandbox, struct spawn *spawn, struct error *err);
struct database_address *net_database_settings(const struct database *database);

bool network_attach(struct sandbox *sandbox, const struct job *job, struct network_link *link,
                    struct error *err);
/* Stops the job's helper, and takes note of the hosts that it refused. */
void network_detach(struct sandbox *sandbox, struct network_link *link);
