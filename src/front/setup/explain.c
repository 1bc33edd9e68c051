#include "front/setup/explain.h"

#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"
#include "common/units.h"
#include "front/sandbox/backend.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Entries that every sandbox has. Each kind shares a row. */
static const struct {
    const char *kind, *reason;
} usual_kinds[] = {
    {"system", "read-only: the host's programs, public tables and count of processors"},
    {"scratch", "writable: empty, and the sandbox's own"},
    {"generated", "read-only: written for the sandbox, in place of the host's"},
    {"private", "the sandbox's own processes, terminals and limits"},
    {"device", "devices that hold no data"},
};

static void row(const char *subject, const char *reason)
{
    printf("  %s\n      %s\n", text_printable_line(subject), text_printable_line(reason));
}

static bool leads_to(const struct strings *paths, const char *resolved)
{
    strings_each(path, paths)
        if (text_equal(resolved_path(path), resolved))
            return true;
    return false;
}

static const char *why_shown(const struct sandbox *sandbox, const char *path)
{
    struct strings by_policy = json_strings(sandbox->policy, "ro");
    return leads_to(&sandbox->options.run.ro, path)     ? "you gave --ro"
           : leads_to(&by_policy, path)                 ? "the policy's ro names it"
           : leads_to(&sandbox->host_packages.ro, path) ? "--host-packages, or the policy, names it"
           : leads_to(&sandbox->links.ro, path) ? "the workspace's git directory points there"
           : path_within(path, sandbox->scratch)
               ? "testcell's own scripts for this run"
               : "a toolchain or dependency that the command needs";
}

static struct strings paths_of_kind(const struct run_plan *plan, const char *kind)
{
    struct strings paths = {0};
    list_each(entry, &plan->entries)
        if (text_equal(entry->kind, kind))
            strings_add(&paths, entry->path);
    strings_sort(&paths);
    return paths;
}

static void print_shown(const struct sandbox *sandbox, const struct job *job,
                        const struct run_plan *plan)
{
    const struct run_options *options = &sandbox->options.run;
    puts("\nShown");
    row(sandbox->workspace, "writable: the workspace; no change reaches the host's files");
    strings_each(layer, &options->layers)
        row(layer, "stacked on the workspace: you gave --layer");
    if (job->layers.count)
        row(text_format("%zu layer%s of testcell's", job->layers.count, plural(job->layers.count)),
            "stacked on the workspace: dependencies, the patch, and what the run needs");
    struct strings shown = paths_of_kind(plan, "shown");
    strings_each(path, &shown)
        row(path, text_format("read-only: %s", why_shown(sandbox, path)));
    if (!text_equal(options->rootfs ?: "/", "/"))
        row(options->rootfs, "read-only, as /: --rootfs, or the policy, names it");
    else if (sandbox->state->etc)
        row("/etc", text_format("read-only: only the files that are as their packages shipped "
                                "them, copied to %s/etc",
                                sandbox->state->etc));
    for (size_t i = 0; i < COUNT_OF(usual_kinds); i++) {
        struct strings paths = paths_of_kind(plan, usual_kinds[i].kind);
        if (paths.count)
            row(strings_join(&paths, " "), usual_kinds[i].reason);
    }
}

static void print_hidden(const struct run_plan *plan)
{
    struct strings hidden = paths_of_kind(plan, "hidden"), cleaned = paths_of_kind(plan, "cleaned");
    puts("\nHidden");
    strings_each(path, &hidden)
        row(path, credential_file(path)      ? "it has a credential's name"
                  : text_ends(path, "/logs") ? "git's logs may quote a URL with a token"
                                             : "it may hold a credential");
    strings_each(path, &cleaned)
        row(path, "shown with only the settings that describe the repository");
    row("all else, your home directory included", "nothing names it; --ro PATH shows a path");
}

static bool names(const struct strings *settings, const char *name)
{
    return strings_contain(settings, name) || environment_get(settings, name);
}

static const char *why_passed(const struct sandbox *sandbox, const struct job *job,
                              const char *name, const char *value)
{
    struct strings by_policy = json_strings(sandbox->policy, "env");
    return names(&job->exposure.env, name) || names(&sandbox->host_packages.env, name)
               ? "the toolchain or the test runner needs it"
           : names(&sandbox->options.run.env, name) ? "you gave --env"
           : names(&by_policy, name)                ? "the policy's env names it"
           : text_equal(getenv(name), value) && !text_is(name, "PATH", "HOME", "TMPDIR")
               ? "yours, and among the few that always pass"
               : "the sandbox's own";
}

static const char *name_in(const char *setting)
{
    return text_copy(setting, strcspn(setting, "="));
}

/* Of a variable that stays out, only the name is printed. */
static void print_variables(const struct sandbox *sandbox, const struct job *job,
                            const struct run_plan *plan)
{
    puts("\nVariables passed on");
    strings_each(setting, &plan->env) {
        const char *name = name_in(setting);
        row(text_shorten(setting, 300), why_passed(sandbox, job, name, setting + strlen(name) + 1));
    }
    struct strings secrets = {0}, others = {0};
    for (char **setting = environ; *setting; setting++) {
        const char *name = name_in(*setting);
        if (!environment_get(&plan->env, name))
            strings_add(secret_name(name) || secret_value(*setting) ? &secrets : &others, name);
    }
    strings_sort(&secrets);
    strings_sort(&others);
    puts("\nVariables held back");
    if (secrets.count)
        row(strings_join(&secrets, " "), "each looks like a secret, and no option passes it");
    if (others.count)
        row(strings_join(&others, " "), "nothing asks for them; --env NAME passes one");
}

static void print_bounds(const struct sandbox *sandbox, const struct job *job)
{
    const struct network_options *network = &sandbox->options.network;
    const struct limits *limits = &sandbox->limits;
    puts("\nNetwork");
    if (text_equal(network->mode, "all"))
        row("all that this machine can reach", "--network all");
    else if (job->phase == PHASE_INSTALL)
        row(text_format("the package registries %s", strings_join(&network->allow_hosts, " ")),
            "--network install, through a proxy");
    else
        row("a loopback of the sandbox's own", "tests get no way out, unless --network is all");
    if (network->database_url && job->phase == PHASE_TEST)
        row("the test database, as DATABASE_URL", "--db-url");
    printf("\nLimits\n  --cpus %" PRIu64 " --memory %s --pids %" PRIu64
           " --file-size %s --disk %s --max-output %s --timeout %s\n",
           limits->cpus, format_size(limits->memory), limits->pids, format_size(limits->file_size),
           format_size(limits->disk), format_size(limits->max_output),
           format_duration(limits->timeout_ms));
}

bool explain_job(struct sandbox *sandbox, const struct job *job, const char *title,
                 struct error *err)
{
    struct run_plan plan;
    if (!sandbox->backend->isolated)
        return fail(err,
                    "the %s backend has no sandbox to explain: the code can do all that you can",
                    sandbox->backend->name);
    if (!job_plan(sandbox, job, &plan, err))
        return false;
    printf("The sandbox for %s (backend %s, policy %s)\n", text_printable_line(title),
           sandbox->backend->name, text_printable_line(sandbox->options.run.policy ?: "default"));
    print_shown(sandbox, job, &plan);
    print_hidden(&plan);
    print_variables(sandbox, job, &plan);
    print_bounds(sandbox, job);
    return true;
}
