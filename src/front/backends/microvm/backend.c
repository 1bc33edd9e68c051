/* The microVM backend: each job boots its own kernel. */
#include "common/path.h"
#include "front/backends/microvm/machine.h"
#include "front/backends/microvm/session.h"

#include <time.h>
#include <unistd.h>

#define CLOCK_SAMPLE_US 20000

/* An emulated guest reads the host's cycle counter, and must be told how fast that runs. */
static unsigned long measure_clock(void)
{
#ifdef __x86_64__
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    uint64_t cycles = __builtin_ia32_rdtsc();
    usleep(CLOCK_SAMPLE_US);
    clock_gettime(CLOCK_MONOTONIC, &end);
    cycles = __builtin_ia32_rdtsc() - cycles;
    return cycles * 1000000 /
           (uint64_t)((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec);
#else
    return 0;
#endif
}

static bool open_microvm(struct sandbox *sandbox, struct error *err)
{
    struct machine *machine = arena_new(struct machine, 1);
    const char *directory = NULL;
    sandbox->state->backend = machine;
    machine->qemu = sandbox->state->backend_program;
    machine->exposure = sandbox->state->backend_exposure;
    if (!image_load(sandbox->policy, &machine->image, err) ||
        !sandbox_new_directory(sandbox, &directory, err))
        return false;
    if (path_within(machine->image.directory, sandbox->workspace))
        return fail(err, "the microVM's kernel lies in the workspace, where a patch could replace "
                         "it; set XDG_CACHE_HOME to a directory outside");
    machine->initramfs = path_join(directory, "initramfs");
    machine->clock_khz = machine->image.kvm ? 0 : measure_clock();
    strings_add_all(&machine->exposure.ro, machine->image.directory, machine->initramfs);
    return initramfs_write(&machine->image, machine->initramfs, err);
}

static bool start(struct sandbox *sandbox, const struct launch *launch, pid_t *pid,
                  struct error *err)
{
    return supervisor_start(sandbox, launch, session_run, pid, err);
}

const struct backend microvm_backend = {.name = "microvm",
                                        .isolated = true,
                                        .program = "qemu-system-x86_64",
                                        .package = "qemu-system-x86",
                                        .open = open_microvm,
                                        .start = start};
