/* The ways out of a sandbox that an operator can open: the install proxy, the test database, and
 * full outbound access. */
#pragma once

#include "front/sandbox/sandbox.h"

extern const struct option_spec network_option_specs[];

/* Settles the options against the policy, warns, and fails if the database cannot be reached. */
bool network_open(struct sandbox *sandbox, struct error *err);

/* Whether tests can reach shared state outside. Such runs go one at a time and are not cached. */
bool network_reaches_out(const struct sandbox *sandbox);
/* Adds `network`, and `database` and `refused_hosts` where they apply. */
void network_describe(const struct sandbox *sandbox, cJSON *description);
/* The text without the database's password. */
const char *network_redact(const struct sandbox *sandbox, const char *text);
/* Lines, each after a newline, on what the network had to do with the failure of the latest
 * install, which printed `output`; or "". */
const char *network_explain(const struct sandbox *sandbox, const char *output);
