/* Packages that the operator's own builds left on the host. They are other projects' code, so only
 * --host-packages shows them. */
#pragma once

#include "front/sandbox/sandbox.h"

/* Adds the policy's choice to the option, and fills `sandbox->host_packages`. */
bool host_packages_find(struct sandbox *sandbox, struct error *err);
/* The kind that one of these programs could use, that the host has, and that is not shown. */
const char *host_packages_unshown(const struct sandbox *sandbox, const struct strings *programs);
/* Sets the variable that names a directory of packages, and those that it implies. */
void packages_name(const char *variable, const char *path, struct exposure *exposure);
