/* What must not get into a sandbox: credential files, secret variables and dangerous mounts. */
#pragma once

#include "common/json.h"

/* Whether the name is that of a well-known credential file, at any depth. Templates such as
 * .env.example are not. */
bool credential_file(const char *relative_path);
/* The credential files that lie at a directory's top, or at a well-known place below it, as
 * relative paths. It does not walk the tree. */
struct strings credentials_in(int directory_fd);

/* Only the settings that describe the repository, with no credential in a URL. */
const char *git_config_scrub(const char *text);
/* Where a .gitmodules file says that further configurations may lie. */
struct strings git_submodule_paths(const char *gitmodules);

/* Whether the text holds a URL with a password, a private key, or a token of a well-known form. */
bool secret_value(const char *text);
/* Whether a variable is named as secrets are. */
bool secret_name(const char *name);
/* The allowlisted variables of ours, then each request (NAME or NAME=VALUE; later ones win), as
 * NAME=VALUE. Fails on a request that looks secret. PATH, HOME and TMPDIR are left to the caller.
 */
bool environment_build(const struct strings *requested, struct strings *env, struct error *err);
/* Replaces or adds one variable. */
void environment_set(struct strings *env, const char *name, const char *value);
/* NULL if it is not set. */
const char *environment_get(const struct strings *env, const char *name);

/* The never-mount list, with the policy's `never_mount`. It refuses what is on the list, what lies
 * within it and what holds it. Sockets and credential files inside an allowed directory are for the
 * backend to hide. */
bool mount_allowed(const char *resolved_path, const cJSON *policy, struct error *err);
