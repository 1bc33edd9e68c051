/* Files and directories. Every descriptor is close-on-exec. */
#pragma once

#include "common/buffer.h"
#include "common/text.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/types.h>

void close_fd(int *fd);
#define SCOPED_FD __attribute__((cleanup(close_fd))) int

/* A directory that paths are then resolved from, or -1. */
int open_root(const char *path);
/* The one resolver for outside paths: opens a plain relative path below `root_fd`, following no
 * symlink in any component. Returns -1 and sets errno on failure. */
int open_beneath(int root_fd, const char *path, int flags, mode_t mode);
/* Opens the directory that holds `path` in the same way, making it first if `create`. */
int open_parent_beneath(int root_fd, const char *path, bool create);

/* Reads a file, or a pipe, that the operator named. Fails with EFBIG past `limit`. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *err);
/* Reads a regular file through open_beneath. */
bool file_read_beneath(const char *root, const char *path, size_t limit, struct buffer *content,
                       struct error *err);
bool write_all(int fd, const void *bytes, size_t length);
bool file_write(const char *path, const void *bytes, size_t length, mode_t mode, struct error *err);
/* Writes through open_beneath, making the directories on the way. */
bool file_write_beneath(const char *root, const char *path, const void *bytes, size_t length,
                        mode_t mode, struct error *err);
/* A reader sees the old content or the new, never a part. */
bool file_replace(const char *path, const void *bytes, size_t length, mode_t mode,
                  struct error *err);
/* Copies from the current offset to the end. */
bool copy_fd(int from, int to);

bool same_file(int fd, int other);
bool file_exists(const char *path);
bool is_directory(const char *path);
/* NULL with errno set on failure. */
const char *resolved_path(const char *path);
const char *link_target(int directory_fd, const char *path);
/* Sorted, without "." and "..". */
bool directory_names(int directory_fd, const char *path, struct strings *names, struct error *err);
bool directory_names_unsorted(int directory_fd, const char *path, struct strings *names,
                              struct error *err);
/* The matches of a pattern, sorted. `flags` are glob(3)'s. */
struct strings glob_paths(const char *pattern, int flags);
bool make_directories(const char *path, mode_t mode, struct error *err);
/* Follows no symlink, and copes with any depth and with mode 000. A missing path is a success. */
bool remove_tree(int directory_fd, const char *path, struct error *err);
