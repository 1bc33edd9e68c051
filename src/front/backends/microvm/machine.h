/* One launch as two: QEMU in the namespace sandbox, and the runner in QEMU. The outer sandbox
 * stacks the layers and hides the credentials, so the guest never has more than the job may see. */
#pragma once

#include "common/protocol/guest.h"
#include "front/backends/microvm/image.h"
#include "front/sandbox/backend.h"

struct machine {
    struct image image;
    const char *qemu, *initramfs;
    struct exposure exposure; /* of QEMU */
    unsigned long clock_khz;
};

/* How long a guest may take to say that it is ready. */
uint64_t machine_boot_ms(const struct machine *machine);
/* `request` is for testcell-guest. */
bool machine_plan(const struct sandbox *sandbox, const struct launch *job, struct launch *outer,
                  struct guest_request *request, struct error *err);
