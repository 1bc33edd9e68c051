/* Jobs take turns in the order that they came, with no process to keep the list. */
#pragma once

#include "common/error.h"

/* Waits for one of `places`, which is ours until `lock` is closed or this process ends. */
bool queue_wait(const char *path, int places, int *lock, struct error *err);
