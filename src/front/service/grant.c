#include "front/service/grant.h"

#include "common/path.h"
#include "common/units.h"
#include "front/toolchains/toolchain.h"
#include "front/toolchains/trust.h"

#include <inttypes.h>
#include <string.h>

#define REMEDY "; a caller can only tighten the service's policy"

static bool within(const char *option, enum option_kind kind, uint64_t asked, uint64_t most,
                   struct error *err)
{
    return asked <= most || fail(err, "--%s is above the service's %s" REMEDY, option,
                                 kind == OPTION_SIZE       ? format_size(most)
                                 : kind == OPTION_DURATION ? format_duration(most)
                                                           : text_format("%" PRIu64, most));
}

static bool grant_limits(const struct sandbox *service, const struct run_options *asked,
                         struct run_options *granted, struct error *err)
{
    const struct run_options in_force = {.limits = service->limits};
    for (const struct option_spec *spec = run_option_specs; spec->name; spec++) {
        if (spec->kind < OPTION_COUNT)
            continue;
        uint64_t wanted = *(const uint64_t *)((const char *)asked + spec->offset);
        uint64_t most = *(const uint64_t *)((const char *)&in_force + spec->offset);
        if (!within(spec->name, spec->kind, wanted, most, err))
            return false;
        if (wanted)
            *(uint64_t *)((char *)granted + spec->offset) = wanted;
    }
    return true;
}

static int network_width(const char *mode)
{
    return text_equal(mode, "none") ? 0 : text_equal(mode, "install") ? 1 : 2;
}

static bool grant_sandbox(const struct sandbox *service, const struct sandbox_options *asked,
                          struct sandbox_options *granted, struct error *err)
{
    const char *policy = granted->run.policy ? granted->run.policy : "default";
    const char *network = service->options.network.mode;
    /* Any other policy would take the place of the operator's choice. */
    if (asked->run.policy && !text_equal(asked->run.policy, policy) &&
        !(text_equal(asked->run.policy, "strict") && text_equal(policy, "default")))
        return fail(err, "--policy %s would replace the service's" REMEDY, asked->run.policy);
    if (asked->backend && !text_equal(asked->backend, service->options.backend))
        return fail(err, "--backend: the service uses %s" REMEDY, service->options.backend);
    if (asked->network.mode && network_width(asked->network.mode) > network_width(network))
        return fail(err, "--network is wider than the service's '%s'" REMEDY, network);
    if (asked->run.policy)
        granted->run.policy = asked->run.policy;
    if (asked->network.mode)
        granted->network.mode = asked->network.mode;
    return grant_limits(service, &asked->run, &granted->run, err);
}

/* A caller may waive a default, but nothing that the operator has ruled on. */
static bool check_waivers(const cJSON *policy, const struct gate_request *request,
                          struct error *err)
{
    struct strings waived = {0};
    strings_extend(&waived, &request->accepted);
    if (request->trust)
        strings_add(&waived, "danger");
    const cJSON *danger = json_get(policy, "danger");
    bool rules_on_danger = json_first(json_get(danger, "deny")) ||
                           json_first(json_get(danger, "rules")) || json_get(danger, "in_tests");
    strings_each(code, &waived)
        if (!text_equal(json_text(json_get(policy, "severity"), code, "note"), "note") ||
            (text_equal(code, "danger") && rules_on_danger))
            return fail(err, "%s cannot be waived, because the operator has ruled on it" REMEDY,
                        code);
    return true;
}

static bool on_path(const struct strings *path, const char *word)
{
    strings_each(directory, path)
        if (text_equal(path_parent(word), directory))
            return true;
    return false;
}

/* No toolchain is shown on a caller's word, so say at once why such a program would be missing. */
static bool check_command(const struct sandbox *service, const char *command, struct error *err)
{
    struct strings argv = {0}, path = search_path(service);
    strings_add_all(&argv, "sh", "-c", command);
    struct strings words = command_words(&argv);
    /* The whole command is among the words, beside its parts. */
    strings_each(word, &words)
        if (word[0] == '/' && !strpbrk(word, " \t\n;&|<>") && !text_equal(word, "/dev/null") &&
            !on_path(&path, word))
            return fail(err,
                        "--test names %s, which is not on the service's PATH; use a program's "
                        "name, or a path relative to the repository",
                        word);
    return true;
}

bool grant(const struct sandbox *service, const struct sandbox_options *own,
           struct gate_request *request, struct error *err)
{
    struct sandbox_options asked = request->sandbox;
    request->sandbox = *own;
    request->sandbox.for_caller = true;
    uint64_t budget = service->limits.timeout_ms;
    const char *deep = json_text(json_get(service->policy, "deep"), "budget", NULL);
    return grant_sandbox(service, &asked, &request->sandbox, err) &&
           check_waivers(service->policy, request, err) &&
           (!deep || parse_duration(deep, &budget, err)) &&
           within("deep-budget", OPTION_DURATION, request->deep_budget_ms, budget, err) &&
           (!request->test_command || check_command(service, request->test_command, err));
}
