#include "front/setup/setup.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "common/policy.h"
#include "common/units.h"
#include "common/version.h"
#include "front/sandbox/backend.h"
#include "front/sandbox/running.h"
#include "front/sandbox/scratch.h"
#include "front/setup/etc.h"
#include "front/toolchains/host_packages.h"
#include "front/toolchains/installation.h"
#include "front/toolchains/links.h"
#include "front/toolchains/trust.h"

#include <stdlib.h>
#include <sys/stat.h>

const struct option_spec backend_option_specs[] = {
    {"backend", "namespace|microvm|local", OPTION_TEXT, offsetof(struct sandbox_options, backend),
     "what isolates the command (default namespace)", "TESTCELL_BACKEND"},
    {0},
};

const struct option_spec explain_option_specs[] = {
    {"explain", NULL, OPTION_FLAG, offsetof(struct sandbox_options, explaining),
     "say what the sandbox would show, hide and pass on, and run nothing", NULL},
    {0},
};

static const struct backend *const backends[] = {&namespace_backend, &microvm_backend,
                                                 &local_backend};

static bool choose_backend(struct sandbox *sandbox, struct error *err)
{
    if (!sandbox->options.backend)
        sandbox->options.backend = json_text(sandbox->policy, "backend", backends[0]->name);
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        if (text_equal(backends[i]->name, sandbox->options.backend))
            sandbox->backend = backends[i];
    return sandbox->backend || fail(err, "there is no backend '%s'", sandbox->options.backend);
}

/* Never one of the workspace's, even if that is on PATH. */
static bool find_backend_program(struct sandbox *sandbox, struct error *err)
{
    const struct backend *backend = sandbox->backend;
    struct strings path = search_path(sandbox);
    strings_each(bin, &path) {
        const char *program = sandbox->state->backend_program = path_join(bin, backend->program);
        if (is_program(program) && !leads_into_workspace(sandbox, program)) {
            installation_show(sandbox, program, &sandbox->state->backend_exposure);
            return true;
        }
    }
    return fail(err, "the %s backend needs %s; install the package %s", backend->name,
                backend->program, backend->package);
}

static bool resolve_workspace(struct sandbox *sandbox, const char *path, struct error *err)
{
    sandbox->workspace = resolved_path(path);
    if (!sandbox->workspace)
        return fail_errno(err, "cannot use %s as the workspace", path);
    sandbox->options.run.workspace = sandbox->workspace;
    return is_directory(sandbox->workspace) ||
           fail(err, "cannot use %s as the workspace: it is not a directory", path);
}

static void settle_limits(struct sandbox *sandbox)
{
    const cJSON *given = json_get(sandbox->policy, "limits");
    struct limits *limits = &sandbox->limits;
    const struct {
        const char *key;
        uint64_t *value;
        bool (*parse)(const char *text, uint64_t *value, struct error *err);
    } rows[] = {
        {"cpus", &limits->cpus, NULL},
        {"memory", &limits->memory, parse_size},
        {"pids", &limits->pids, NULL},
        {"file_size", &limits->file_size, parse_size},
        {"disk", &limits->disk, parse_size},
        {"max_output", &limits->max_output, parse_size},
        {"timeout", &limits->timeout_ms, parse_duration},
    };
    *limits = sandbox->options.run.limits;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error checked_by_schema;
        if (!*rows[i].value && rows[i].parse)
            rows[i].parse(json_text(given, rows[i].key, ""), rows[i].value, &checked_by_schema);
        else if (!*rows[i].value)
            *rows[i].value = (uint64_t)json_int(given, rows[i].key, 0);
    }
}

static bool read_policy(struct sandbox *sandbox, struct error *err)
{
    struct run_options *run = &sandbox->options.run;
    if (!policy_load(run->policy, &sandbox->policy, err))
        return false;
    settle_limits(sandbox);
    if (!run->rootfs)
        run->rootfs = json_text(sandbox->policy, "rootfs", NULL);
    return true;
}

bool sandbox_open(struct sandbox *sandbox, const struct sandbox_options *options,
                  const char *workspace, struct error *err)
{
    *sandbox = (struct sandbox){.options = *options, .state = arena_new(struct sandbox_state, 1)};
    sandbox->state->etc_find = etc_find;
    workspace = workspace ? workspace : options->run.workspace;
    running_catch_signals();
    return resolve_workspace(sandbox, workspace ? workspace : ".", err) &&
           read_policy(sandbox, err) && choose_backend(sandbox, err) &&
           scratch_open(sandbox->workspace, &sandbox->scratch, &sandbox->state->janitor, err) &&
           (!sandbox->backend->program || find_backend_program(sandbox, err)) &&
           (!sandbox->backend->open || sandbox->backend->open(sandbox, err)) &&
           network_open(sandbox, err) && host_packages_find(sandbox, err) &&
           git_links_find(sandbox, err);
}

void sandbox_close(struct sandbox *sandbox)
{
    if (!sandbox->state)
        return;
    jobs_cancel_all(sandbox);
    if (sandbox->state->janitor)
        scratch_close(sandbox->state->janitor);
    sandbox->state->janitor = NULL;
}

/* The operator's layers, mounts and userland count by name and by the time of their last change. */
static void digest_path(struct digest *digest, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    digest_add(digest, &status.st_ino, sizeof status.st_ino);
    digest_add(digest, &status.st_ctim, sizeof status.st_ctim);
}

const char *sandbox_fingerprint(const struct sandbox *sandbox)
{
    struct run_options run = sandbox->options.run;
    run.report = run.keep_changes = NULL;
    struct strings settings = {0};
    strings_add_all(&settings, TESTCELL_VERSION, sandbox->backend->name,
                    json_print_exact(sandbox->policy));
    options_unparse(run_option_specs, &run, &settings);
    options_unparse(network_option_specs, &sandbox->options.network, &settings);
    struct strings passed = json_strings(sandbox->policy, "env");
    strings_extend(&passed, &run.env);
    strings_each(name, &passed)
        strings_add(&settings, getenv(name) ? text_format("%s=%s", name, getenv(name)) : name);
    strings_extend(&settings, &sandbox->hide);
    strings_add(&settings, "");
    strings_extend(&settings, &sandbox->show);
    struct digest digest;
    digest_start(&digest);
    strings_each(setting, &settings)
        digest_add_text(&digest, setting);
    strings_each(path, &run.layers)
        digest_path(&digest, path);
    strings_each(path, &run.ro)
        digest_path(&digest, path);
    strings_each(path, &sandbox->host_packages.ro)
        digest_path(&digest, path);
    digest_path(&digest, run.rootfs ? run.rootfs : "/usr");
    digest_path(&digest, "/proc/self/exe");
    return digest_finish(&digest);
}

void sandbox_describe(const struct sandbox *sandbox, cJSON *description)
{
    if (!sandbox->backend)
        return;
    const char *policy = sandbox->options.run.policy;
    json_set_text(description, "backend", sandbox->backend->name);
    json_set_bool(description, "isolated", sandbox->backend->isolated);
    json_set_text(description, "policy", policy ? policy : "default");
    cJSON *limits = json_object_at(description, "limits");
    json_set_number(limits, "cpus", (double)sandbox->limits.cpus);
    json_set_number(limits, "memory", (double)sandbox->limits.memory);
    json_set_number(limits, "pids", (double)sandbox->limits.pids);
    json_set_number(limits, "file_size", (double)sandbox->limits.file_size);
    json_set_number(limits, "disk", (double)sandbox->limits.disk);
    json_set_number(limits, "max_output", (double)sandbox->limits.max_output);
    json_set_number(limits, "timeout", (double)sandbox->limits.timeout_ms);
    if (sandbox->state->enforcement)
        json_set(description, "enforcement", json_copy(sandbox->state->enforcement));
    if (sandbox->state->gaps)
        json_set(description, "gaps", json_copy(sandbox->state->gaps));
    if (sandbox->network)
        network_describe(sandbox, description);
}
