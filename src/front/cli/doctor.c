/* testcell doctor: tries each facility, and says what to do about those that are missing. */
#include "common/files.h"
#include "common/languages.h"
#include "common/policy.h"
#include "front/backends/microvm/image.h"
#include "front/cache/cache.h"
#include "front/cli/command.h"
#include "front/sandbox/backend.h"
#include "front/setup/self_test.h"
#include "front/toolchains/links.h"
#include "front/toolchains/toolchain.h"

#include <stdio.h>
#include <unistd.h>

struct doctor_options {
    struct sandbox_options sandbox;
    bool json;
};

static const struct option_spec specs[] = {
    {"json", NULL, OPTION_FLAG, offsetof(struct doctor_options, json), "print one JSON object",
     NULL},
    {0},
};

static const struct option_group groups[] = {
    {specs, 0}, SANDBOX_OPTION_GROUPS(offsetof(struct doctor_options, sandbox)), {0}};

/* Without something that is missing, testcell does less. With something that failed, nothing. */
enum status { OK, MISSING, FAILED };
static const char *const status_names[] = {"ok", "missing", "failed"};

static const struct {
    const char *path, *value, *remedy;
} blocking_settings[] = {
    {"/proc/sys/user/max_user_namespaces", "0",
     "allow user namespaces: sudo sysctl user.max_user_namespaces=15000"},
    {"/proc/sys/kernel/unprivileged_userns_clone", "0",
     "allow user namespaces: sudo sysctl kernel.unprivileged_userns_clone=1"},
    {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
     "AppArmor restricts user namespaces: copy policy/apparmor/testcell-run to /etc/apparmor.d, "
     "and load it with apparmor_parser -r"},
};

static const struct {
    const char *name, *limit, *mechanism, *purpose, *remedy;
} mechanisms[] = {
    {"cgroup", "memory", "cgroup", "memory is limited by",
     "use cgroup v2, from a systemd login session or a unit with Delegate=cpu memory pids"},
    {"cpu-quota", "cpus", "cgroup", "processors are limited by",
     "use cgroup v2, and give user@.service a drop-in with Delegate=cpu memory pids"},
    {"disk-quota", "disk", "tmpfs", "writes are limited by", "use Linux 6.6 or later"},
};

static void note(cJSON *record, const char *name, enum status status, const char *detail,
                 const char *remedy)
{
    cJSON *check = json_push_object(json_array_at(record, "checks"));
    json_set_text(check, "name", name);
    json_set_text(check, "status", status_names[status]);
    json_set_text(check, "detail", detail);
    json_set_text(check, "remedy", status == OK ? NULL : remedy);
    if (status == FAILED)
        json_set_bool(record, "ok", false);
}

/* Our errors give the remedy after the last semicolon. */
static void note_error(cJSON *record, const char *name, enum status status, const struct error *err,
                       const char *remedy)
{
    struct strings parts = text_split(err->message, ';');
    if (parts.count > 1 && !remedy)
        remedy = text_trim(parts.items[--parts.count]);
    note(record, name, status, strings_join(&parts, ";"), remedy);
}

static void check_programs(cJSON *record)
{
    const char *const names[] = {"testcell-run", "testcell-inspect", "testcell-net",
                                 "testcell-guest"};
    const char *path = NULL;
    struct error err;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!program_path(names[i], &path, &err)) {
            note_error(record, "programs", FAILED, &err, NULL);
            return;
        }
    }
    note(record, "programs", OK, "all are in place", NULL);
}

static void check_cache(cJSON *record)
{
    const char *path = NULL;
    struct error err;
    if (cache_directory(".", &path, &err))
        note(record, "cache", OK, path, NULL);
    else
        note_error(record, "cache", MISSING, &err, "set XDG_CACHE_HOME to a directory of your own");
}

static const char *remedy_for_namespaces(void)
{
    for (size_t i = 0; i < COUNT_OF(blocking_settings); i++) {
        struct buffer value;
        struct error absent;
        if (file_read(blocking_settings[i].path, KIB, &value, &absent) &&
            text_equal(text_trim(buffer_text(&value)), blocking_settings[i].value))
            return blocking_settings[i].remedy;
    }
    return file_exists("/.dockerenv") || file_exists("/run/.containerenv")
               ? "a container must allow user namespaces and mounts; start it with --security-opt "
                 "seccomp=unconfined, apparmor=unconfined and systempaths=unconfined"
               : NULL;
}

static void check_confinement(cJSON *record, const struct run_report *report)
{
    for (size_t i = 0; i < COUNT_OF(mechanisms); i++) {
        const char *used = json_text(report->enforcement, mechanisms[i].limit, "none");
        const char *gap = json_text(report->gaps, mechanisms[i].limit, NULL);
        note(record, mechanisms[i].name, text_equal(used, mechanisms[i].mechanism) ? OK : MISSING,
             text_format("%s %s%s%s", mechanisms[i].purpose, used, gap ? ", so " : "", gap ?: ""),
             mechanisms[i].remedy);
    }
    int landlock = report->landlock;
    note(record, "landlock", landlock ? OK : MISSING,
         landlock ? text_format("ABI %d", landlock) : "there is no second wall",
         "add landlock to the kernel's lsm= list");
}

static void check_inspector(cJSON *record, struct sandbox *sandbox)
{
    struct error err;
    if (links_ask(sandbox, &(struct link_question){.path = "."}, 1, &err))
        note(record, "inspector", OK, "it answers from a sandbox", NULL);
    else
        note_error(record, "inspector", FAILED, &err, NULL);
    bool has_git = file_exists("/usr/bin/git") || file_exists("/usr/local/bin/git");
    note(record, "git", has_git ? OK : FAILED, has_git ? "installed" : "patches cannot be applied",
         "install the package git");
}

static const char *best_toolchain(struct sandbox *sandbox, const char *name)
{
    struct toolchains found;
    struct error err;
    return toolchains_find(sandbox, name, NULL, &found, &err) && found.count
               ? found.items[0].executable
               : NULL;
}

static void check_tools(cJSON *record, struct sandbox *sandbox)
{
    facts_each(row, "toolchain") {
        const char *path = best_toolchain(sandbox, row->items[0]);
        note(record, row->items[0], path ? OK : MISSING, path ? path : "not found",
             "if your projects need it, put it on PATH");
    }
    bool outbound = best_toolchain(sandbox, "pasta") && access("/dev/net/tun", R_OK | W_OK) == 0;
    note(record, "outbound", outbound ? OK : MISSING,
         outbound ? "pasta serves --network all" : "--network all needs pasta and /dev/net/tun",
         "install the package passt, and let this user open /dev/net/tun");
}

static void check_microvm(cJSON *record, const cJSON *policy)
{
    struct image image;
    struct error err;
    if (!image_load(policy, &image, &err))
        note_error(record, "microvm", MISSING, &err, NULL);
    else
        note(record, "microvm", OK,
             text_format("Linux %s, %s", image.release, image.kvm ? "with KVM" : "emulated"), NULL);
}

static void check_sandbox(cJSON *record, const struct sandbox_options *options)
{
    struct self_test self_test;
    struct error err;
    if (!self_test_open(&self_test, options, &err)) {
        /* What fails before any job starts has nothing to do with namespaces. */
        note_error(record, "sandbox", FAILED, &err,
                   self_test.started ? remedy_for_namespaces() : NULL);
    } else {
        bool isolated = self_test.sandbox.backend->isolated;
        note(record, "sandbox", isolated ? OK : MISSING,
             text_format("the %s backend runs commands%s", self_test.sandbox.options.backend,
                         isolated ? "" : ", with no isolation"),
             "use --backend namespace");
        check_confinement(record, &self_test.report);
        check_inspector(record, &self_test.sandbox);
        check_tools(record, &self_test.sandbox);
    }
    self_test_close(&self_test);
}

static cJSON *examine(const struct sandbox_options *options)
{
    cJSON *record = cJSON_CreateObject(), *policy = NULL;
    struct error err;
    json_set_number(record, "schema", 1);
    json_set_bool(record, "ok", true);
    check_programs(record);
    check_cache(record);
    if (!policy_load(options->run.policy, &policy, &err)) {
        note_error(record, "policy", FAILED, &err, NULL);
        return record;
    }
    note(record, "policy", OK, options->run.policy ? options->run.policy : "default", NULL);
    check_sandbox(record, options);
    check_microvm(record, policy);
    return record;
}

static void print_text(const cJSON *record)
{
    json_each(check, json_get(record, "checks")) {
        printf("%-8s %-11s %s\n", json_text(check, "status", ""), json_text(check, "name", ""),
               text_printable_line(json_text(check, "detail", "")));
        if (json_get(check, "remedy"))
            printf("%21s-> %s\n", "", text_printable_line(json_text(check, "remedy", "")));
    }
    puts(json_true(record, "ok") ? "\ntestcell works here." : "\ntestcell cannot run here yet.");
}

static int run(void *values, const struct strings *operands)
{
    const struct doctor_options *options = values;
    if (operands->count) {
        fputs("testcell: doctor takes no operands\n", stderr);
        return EXIT_STOPPED;
    }
    const cJSON *record = examine(&options->sandbox);
    if (options->json)
        puts(json_print(record));
    else
        print_text(record);
    return json_true(record, "ok") ? 0 : EXIT_STOPPED;
}

const struct command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Try each facility of this host, and say how to get what is missing",
    .groups = groups,
    .values_size = sizeof(struct doctor_options),
    .run = run,
};
