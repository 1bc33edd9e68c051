/* The part of the host's /etc that jobs see: what packages shipped, and links to it. */
#pragma once

#include "front/sandbox/sandbox.h"

/* A directory for the runner's --etc, made once for each state of the host's packages. NULL where
 * dpkg keeps no record of them. */
bool etc_find(struct sandbox *sandbox, const char **tree, struct error *err);

/* Copies that part below `tree`, and adds each directory that it looked in to `searched`. */
bool etc_copy_shipped(const char *tree, const cJSON *policy, struct strings *searched,
                      struct error *err);

#define PACKAGE_STATUS "/var/lib/dpkg/status"
