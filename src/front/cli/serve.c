/* The serve command. */
#include "common/files.h"
#include "common/policy.h"
#include "front/cache/cache.h"
#include "front/cli/command.h"
#include "front/grade/assignment.h"
#include "front/service/service.h"
#include "front/setup/setup.h"

#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

struct values {
    struct service service;
    const char *socket, *group, *state;
};

static const struct option_spec serve_specs[] = {
    {"socket", "PATH", OPTION_TEXT, offsetof(struct values, socket),
     "listen here, and do not serve one connection on standard input", NULL},
    {"group", "NAME", OPTION_TEXT, offsetof(struct values, group),
     "whose members may connect (default: our own group)", NULL},
    {"state", "DIR", OPTION_TEXT, offsetof(struct values, state),
     "where callers' copies and caches are kept", NULL},
    {0},
};

static const struct option_group serve_groups[] = {
    {serve_specs, 0}, SANDBOX_OPTION_GROUPS(offsetof(struct values, service.sandbox)), {0}};

static bool find_state(const char *chosen, const char **state, struct error *err)
{
    if (!chosen)
        return cache_directory("service", state, err);
    if (!make_directories(chosen, 0700, err))
        return false;
    struct stat status;
    *state = resolved_path(chosen);
    return (*state && stat(*state, &status) == 0 && status.st_uid == geteuid() &&
            !(status.st_mode & 077)) ||
           fail(err, "--state %s must be the service's own, with mode 700", chosen);
}

/* The connection moves off standard input, where children would inherit it. */
static bool serve_standard_input(const struct service *service, struct error *err)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) < 0 || !S_ISSOCK(status.st_mode))
        return fail(err, "standard input is not a socket; give --socket PATH");
    SCOPED_FD connection = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    SCOPED_FD nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (connection < 0 || dup2(nothing, STDIN_FILENO) < 0)
        return fail_errno(err, "cannot take the connection");
    service_connection(service, connection);
    return true;
}

static bool serve(struct values *values, const struct strings *operands, struct error *err)
{
    struct service *service = &values->service;
    const struct group *group = values->group ? getgrnam(values->group) : NULL;
    if (operands->count)
        return fail(err, "serve takes no operand; give --socket PATH");
    if (values->group && !group)
        return fail(err, "there is no group '%s'", values->group);
    service->grade = assignment_serve;
    service->group = group ? group->gr_gid : getegid();
    if (!find_state(values->state, &service->state, err))
        return false;
    if (!values->socket)
        return serve_standard_input(service, err);
    /* Each job reads the policy again. This is so that a mistake shows at once. */
    cJSON *policy = NULL;
    return policy_load(service->sandbox.run.policy, &policy, err) &&
           service_listen(service, values->socket, err);
}

static int run(void *values, const struct strings *operands)
{
    struct error err;
    return command_status(serve(values, operands, &err), &err);
}

const struct command serve_command = {
    .name = "serve",
    .operands = "",
    .summary = "Judge patches for the users of this host, who call with --via",
    .groups = serve_groups,
    .values_size = sizeof(struct values),
    .run = run,
};
