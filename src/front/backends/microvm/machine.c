#include "front/backends/microvm/machine.h"

#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"

#include <inttypes.h>
#include <sched.h>
#include <string.h>

#define GUEST_OWN_MEMORY (192 * MIB)
#define PAGE_TABLE_SHARE 32
#define QEMU_OWN_MEMORY (768 * MIB)
#define MOST_SHARES 16
#define UNLIMITED_OUTPUT (1024 * GIB)
#define TRANSFER_MS (5 * 60 * 1000)

/* The guest has little more memory than the limit, and only the cgroup should enforce that. */
static const char kernel_options[] =
    "console=ttyS0 quiet loglevel=3 panic=-1 reboot=t cryptomgr.notests no_timer_check "
    "init_on_alloc=0 sysctl.vm.overcommit_memory=1 LD_LIBRARY_PATH=/libraries";

uint64_t machine_boot_ms(const struct machine *machine)
{
    return machine->image.kvm ? 10000 : 120000;
}

static void add_top(struct strings *tops, const char *path)
{
    struct strings parts = text_split(path ? path : "", '/');
    if (parts.count > 1 && !*parts.items[0])
        strings_add_unique(tops, text_format("/%s", parts.items[1]));
}

/* Each top directory is shared alone, which keeps QEMU's own /proc and /dev from the guest. */
static bool plan_shares(const struct strings *paths, struct guest_share_list *shares,
                        struct strings *argv, struct error *err)
{
    struct strings tops = {0};
    const char *const userland[] = {"/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64"};
    for (size_t i = 0; i < COUNT_OF(userland); i++)
        if (file_exists(userland[i]))
            strings_add(&tops, userland[i]);
    strings_each(path, paths) {
        add_top(&tops, path);
        add_top(&tops, resolved_path(path));
    }
    size_t count = 0;
    strings_each(top, &tops) {
        if (text_is(top, "/dev", "/proc", "/sys") || strchr(top, ',') || count == MOST_SHARES)
            return fail(err, "the microVM cannot show what lies in %s", top);
        const char *link = link_target(AT_FDCWD, top);
        const char *tag = link ? NULL : text_format("share%zu", count++);
        list_push(shares, (struct guest_share){top, link, tag});
        if (link)
            continue;
        strings_add_all(argv, "-fsdev",
                        text_format("local,id=%s,path=%s,security_model=none,readonly=on,"
                                    "multidevs=remap",
                                    tag, top),
                        "-device", text_format("virtio-9p-device,fsdev=%s,mount_tag=%s", tag, tag));
    }
    return true;
}

/* In QEMU's options a comma is written twice. */
static const char *option_value(const char *text)
{
    struct strings pieces = text_split(text, ',');
    return strings_join(&pieces, ",,");
}

static uint64_t guest_memory(const struct limits *limits)
{
    return limits->memory + limits->memory / PAGE_TABLE_SHARE + GUEST_OWN_MEMORY;
}

/* More than the host can run at once would only wait for each other. */
static uint64_t guest_processors(const struct limits *limits)
{
    cpu_set_t allowed;
    uint64_t most = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return !limits->cpus ? 1 : limits->cpus < most ? limits->cpus : most;
}

static struct strings qemu_command(const struct machine *machine, const struct limits *limits)
{
    const struct image *image = &machine->image;
    struct strings argv = {0};
    strings_add_all(&argv, machine->qemu, "-nodefaults", "-no-user-config", "-no-reboot",
                    "-display", "none", "-machine", "microvm,rtc=on", "-smp",
                    text_format("%" PRIu64, guest_processors(limits)), "-m",
                    text_format("%" PRIu64, guest_memory(limits) / MIB));
    if (image->kvm)
        strings_add_all(&argv, "-accel", "kvm", "-cpu", "host", "-append", kernel_options);
    else /* An emulated processor does not speculate, and cannot measure its own clock. */
        strings_add_all(&argv, "-accel", "tcg,tb-size=256", "-cpu", "max,la57=off", "-append",
                        text_format("%s mitigations=off tsc=reliable tsc_early_khz=%lu",
                                    kernel_options, machine->clock_khz));
    strings_add_all(&argv, "-kernel", path_join(image->directory, "vmlinux"), "-initrd",
                    machine->initramfs, "-serial", "file:/dev/stderr");
    strings_add_all(&argv, "-chardev", "stdio,id=channel,signal=off", "-device",
                    "virtio-serial-device,max_ports=2", "-device",
                    "virtserialport,chardev=channel");
    strings_add_all(&argv, "-drive",
                    text_format("id=disk,if=none,format=raw,snapshot=on,discard=unmap,"
                                "file.locking=off,file.filename=%s",
                                option_value(path_join(image->directory, "disk"))),
                    "-device", "virtio-blk-device,drive=disk");
    return argv;
}

/* The guest mounts its disk on the directory to collect, and the runner shows no tree that has a
 * mount below it. Such a tree is shown in parts. */
static void show_around(const char *path, const char *collect, struct strings *ro)
{
    struct strings names = {0};
    struct error unreadable;
    if (!collect || !path_within(collect, path))
        strings_add_unique(ro, path);
    else if (!text_equal(path, collect))
        directory_names(AT_FDCWD, path, &names, &unreadable);
    /* Named as a part, a link would bring in what it points to. */
    strings_each(name, &names)
        if (!link_target(AT_FDCWD, path_join(path, name)))
            show_around(path_join(path, name), collect, ro);
}

/* The guest has none of the host's variables or policy files, so all goes into its options. */
static bool plan_inner(const struct sandbox *sandbox, const struct launch *job,
                       struct launch *inner, struct error *err)
{
    *inner = *job;
    inner->run.layers = inner->run.ro = inner->driver.hide = inner->driver.show =
        (struct strings){0};
    inner->run.keep_changes = inner->driver.workspace_copy = NULL;
    inner->run.policy = "strict";
    inner->run.rootfs = job->run.rootfs ? resolved_path(job->run.rootfs) : NULL;
    if (job->run.rootfs && !inner->run.rootfs)
        return fail_errno(err, "cannot use %s", job->run.rootfs);
    struct strings ro = json_strings(sandbox->policy, "ro"),
                   env = json_strings(sandbox->policy, "env");
    const char *here = resolved_path(".");
    strings_extend(&ro, &job->run.ro);
    strings_each(path, &ro)
        show_around(path[0] == '/' || !here ? path : path_normalise(path_join(here, path)),
                    job->driver.collect, &inner->run.ro);
    /* To the inner runner, what a layer brings seems to lie in the workspace. */
    strings_extend(&inner->driver.show, &job->driver.show);
    strings_each(layer, &job->run.layers) {
        SCOPED_FD top = open(layer, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        struct strings brought = credentials_in(top);
        strings_extend(&inner->driver.show, &brought);
    }
    strings_extend(&env, &job->run.env);
    return environment_build(&env, &inner->run.env, err);
}

static bool describe_job(const struct launch *job, const struct launch *inner,
                         struct guest_request *request, struct error *err)
{
    struct spawn numbered = {0};
    launch_arguments(inner, &numbered);
    struct buffer url = {.limit = MIB};
    if (job->driver.database_url_fd &&
        !buffer_read(&url, (int)job->driver.database_url_fd, "the database's URL", err))
        return false;
    *request = (struct guest_request){.arguments = numbered.argv,
                                      .workspace = job->run.workspace,
                                      .collect = job->driver.collect,
                                      .keep_changes = job->run.keep_changes != NULL,
                                      .listen = job->driver.listen_port != 0,
                                      .database_url = url.data};
    return true;
}

bool machine_plan(const struct sandbox *sandbox, const struct launch *job, struct launch *outer,
                  struct guest_request *request, struct error *err)
{
    const struct machine *machine = sandbox->state->backend;
    const struct limits *limits = &job->run.limits;
    struct launch inner;
    if (!plan_inner(sandbox, job, &inner, err) || !describe_job(job, &inner, request, err))
        return false;
    /* The guest's disk holds the changes, their saved copy, and the file system's own records. */
    uint64_t disk = 3 * limits->disk + 256 * MIB;
    *outer = (struct launch){
        .run = {.workspace = job->run.workspace,
                .layers = job->run.layers,
                .rootfs = job->run.rootfs ? "/" : NULL,
                .policy = job->run.policy,
                .limits = {.cpus = guest_processors(limits) + 1,
                           .memory = guest_memory(limits) + QEMU_OWN_MEMORY + disk,
                           .pids = 512,
                           .file_size = disk,
                           .disk = disk,
                           .max_output = UNLIMITED_OUTPUT,
                           .timeout_ms =
                               limits->timeout_ms + machine_boot_ms(machine) + TRANSFER_MS}},
        .driver = {.workspace_copy = job->driver.workspace_copy,
                   .hide = job->driver.hide,
                   .show = job->driver.show,
                   .etc = job->driver.etc,
                   .kvm = machine->image.kvm},
        .argv = qemu_command(machine, limits),
        .own_group = true,
    };
    struct strings shared = {0};
    strings_extend(&shared, &inner.run.ro);
    if (job->driver.collect)
        strings_add(&shared, job->driver.collect);
    if (job->driver.etc)
        strings_add(&shared, job->driver.etc);
    if (inner.run.rootfs && !text_equal(inner.run.rootfs, "/"))
        strings_add(&shared, inner.run.rootfs);
    strings_extend(&outer->run.ro, &shared);
    strings_extend(&outer->run.ro, &machine->exposure.ro);
    strings_add(&outer->run.env, "TMPDIR=/tmp");
    strings_add(&shared, job->run.workspace);
    return plan_shares(&shared, &request->shares, &outer->argv, err);
}
