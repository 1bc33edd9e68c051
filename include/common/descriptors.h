/* Passing one descriptor over a Unix socket, with a single byte to carry it. */
#pragma once

#include <stdbool.h>

bool descriptor_send(int socket, int fd);
/* -1 if none came. */
int descriptor_receive(int socket);
