/* Who the sandbox is, on the host and inside.
 *
 * It has two user namespaces. In the outer one, which owns the mounts and the network, init is root
 * while it builds them. The command runs in the inner one as an ordinary user. Both are the caller
 * on the host, or `nobody` when the caller is root. */
#pragma once

#include "runner/plan/plan.h"

#define NOBODY 65534

bool caller_is_host_root(void);

/* From the supervisor. */
bool identity_map(pid_t init, bool from_root, struct error *err);
/* For root: a user namespace that maps this owner to the sandbox, or -1. */
int identity_namespace_for(pid_t init, uid_t user, gid_t group);

/* For root, before the sandbox inherits them. */
bool identity_leave_groups(const struct plan *plan, struct error *err);
/* Gives a file that root made to the sandbox. */
bool identity_give(int fd);

/* From init. */
bool identity_assume(bool from_root, struct error *err);
bool identity_nest(struct error *err);

/* Adds the remedy to an error that AppArmor may have caused. Always false. */
bool explain_denial(struct error *err);
