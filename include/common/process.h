/* Child processes. A child dies with its parent and inherits only what it is given. */
#pragma once

#include "common/buffer.h"
#include "common/text.h"

#include <sys/types.h>

struct spawn {
    struct strings argv;       /* a first word without a slash is looked up on our PATH */
    const struct strings *env; /* NAME=VALUE; NULL inherits ours */
    const char *directory;
    /* 0 inherits our own stream. */
    int stdin_fd, stdout_fd, stderr_fd;
    /* These become descriptors 3, 4 and so on. */
    int extra_fds[6];
    size_t extra_count;
    bool own_group;
};

/* Fails if the program could not be executed. */
bool process_start(const struct spawn *spawn, pid_t *pid, struct error *err);
/* The exit status as a shell gives it, or -1. */
int process_wait(pid_t pid);

struct captured {
    int status;
    struct buffer out, errors;
};

/* Runs to the end, with `input` (which may be NULL) on standard input. Fails past `limit`. */
bool process_capture(struct spawn spawn, const struct buffer *input, size_t limit,
                     struct captured *result, struct error *err);
/* An anonymous file that holds the bytes, positioned at its start; -1 on failure. */
int memory_file(const void *bytes, size_t length);
/* Those that this process may use. */
size_t processor_count(void);
