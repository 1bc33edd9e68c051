/* The small text files of /proc and the cgroup tree. */
#pragma once

#include <stdint.h>

/* "" if it cannot be read: processes end at any time. */
const char *kernel_text(int directory_fd, const char *path);
/* The number on the line that starts with `label`, or 0. */
uint64_t kernel_number(const char *text, const char *label);
