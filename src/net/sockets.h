/* Making connections, and carrying bytes between them. */
#pragma once

#include "common/buffer.h"
#include "common/url.h"

#include <netdb.h>

/* The list is never freed: a process serves one connection. */
bool resolve(struct endpoint target, struct addrinfo **addresses, struct error *err);
/* To the first that answers. Each returns -1 on failure. */
int connect_addresses(const struct addrinfo *addresses, struct endpoint target, struct error *err);
int connect_endpoint(struct endpoint target, struct error *err);
int connect_path(const char *path, struct error *err);

/* Reads through `ending`, and not a byte further. Fails past `limit`. */
bool read_through(int fd, const char *ending, size_t limit, struct buffer *text);
/* Until both sides have finished, or one fails. With `one_way`, the client is not heard. */
void relay(int client, int server, bool one_way);
