/* The guest's kernel, modules and empty disk, which are prepared once and kept in the cache. */
#pragma once

#include "common/json.h"

struct image {
    const char *directory;
    const char *release; /* of the kernel */
    const char *source;  /* the kernel that the operator named, or NULL */
    bool kvm;
};

/* Fails, with the remedy, if there is none or the policy names another kernel. */
bool image_load(const cJSON *policy, struct image *image, struct error *err);
/* Replaces the files. They do not count as an image until they are saved. */
bool image_prepare(const char *kernel, struct image *image, struct error *err);
bool image_save(const struct image *image, struct error *err);
void image_discard(const struct image *image);
/* Packs the modules with this build's guest program and runner. */
bool initramfs_write(const struct image *image, const char *path, struct error *err);
