/* testcell microvm prepare: makes the guest's kernel ready, and proves that it boots. */
#include "common/policy.h"
#include "front/backends/microvm/image.h"
#include "front/cli/command.h"
#include "front/setup/self_test.h"

#include <stdio.h>
#include <unistd.h>

struct microvm_options {
    const char *kernel, *policy;
    bool emulate;
};

static const struct option_spec specs[] = {
    {"kernel", "FILE", OPTION_TEXT, offsetof(struct microvm_options, kernel),
     "a kernel image or Debian package (default: the distribution's)", NULL},
    {"emulate", NULL, OPTION_FLAG, offsetof(struct microvm_options, emulate), "do not try KVM",
     NULL},
    {"policy", "NAME|FILE", OPTION_TEXT, offsetof(struct microvm_options, policy),
     "default, strict, or a policy file", "TESTCELL_POLICY"},
    {0},
};

static const struct option_group groups[] = {{specs, 0}, {0}};

static bool boots(const struct microvm_options *options, const struct image *image,
                  struct error *err)
{
    struct sandbox_options chosen = {.backend = "microvm", .run.policy = options->policy};
    struct self_test self_test = {0};
    bool booted = image_save(image, err) && self_test_open(&self_test, &chosen, err);
    self_test_close(&self_test);
    return booted;
}

/* Inside another virtual machine, /dev/kvm may exist and still run no ordinary kernel. */
static bool choose_accelerator(const struct microvm_options *options, struct image *image,
                               struct error *err)
{
    image->kvm = !options->emulate && access("/dev/kvm", R_OK | W_OK) == 0;
    if (image->kvm && boots(options, image, err))
        return true;
    if (image->kvm)
        fputs("testcell: KVM did not boot the guest, so it will be emulated\n", stderr);
    image->kvm = false;
    if (boots(options, image, err))
        return true;
    image_discard(image);
    return false;
}

static bool prepare(const struct microvm_options *options, struct error *err)
{
    cJSON *policy = NULL;
    struct image image;
    if (!policy_load(options->policy, &policy, err))
        return false;
    const char *kernel =
        options->kernel ? options->kernel : json_text(json_get(policy, "microvm"), "kernel", NULL);
    if (isatty(STDERR_FILENO))
        fputs("Preparing the guest's kernel, which may have to be downloaded...\n", stderr);
    if (!image_prepare(kernel, &image, err) || !choose_accelerator(options, &image, err))
        return false;
    printf("The microVM is ready: Linux %s, %s.\n", text_printable_line(image.release),
           image.kvm ? "with KVM" : "emulated");
    return true;
}

static int run(void *values, const struct strings *operands)
{
    struct error err;
    bool asked = operands->count == 1 && text_equal(operands->items[0], "prepare");
    if (asked ? prepare(values, &err) : fail(&err, "the command is 'testcell microvm prepare'"))
        return 0;
    error_print("testcell", &err);
    return EXIT_STOPPED;
}

const struct command microvm_command = {
    .name = "microvm",
    .operands = "prepare",
    .summary = "Prepare the kernel for --backend microvm",
    .groups = groups,
    .values_size = sizeof(struct microvm_options),
    .run = run,
};
