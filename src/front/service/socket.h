/* The service's socket, and who is at its other end. */
#pragma once

#include "common/error.h"

#include <sys/socket.h>

bool socket_connect(const char *path, int *fd, struct error *err);
/* For us and `group` alone. Replaces a socket that nothing listens on. */
bool socket_listen(const char *path, gid_t group, int *fd, struct error *err);
/* Fails unless the peer is root, our own user or a member of `group`. */
bool socket_admit(int fd, gid_t group, struct ucred *peer, struct error *err);
