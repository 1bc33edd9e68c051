/* The mcp command. */
#include "common/files.h"
#include "front/cli/command.h"
#include "front/cli/judging.h"
#include "front/mcp/server.h"
#include "front/service/client.h"

#define SETTING(field) offsetof(struct mcp_settings, field)

static const struct option_spec specs[] = {
    {"apply", NULL, OPTION_FLAG, SETTING(gate.apply), "let a call apply a patch that gets MERGE",
     NULL},
    {"root", "DIR", OPTION_LIST, SETTING(roots),
     "serve the repositories in DIR, as an operand does", NULL},
    {0},
};

static const struct option_group groups[] = {
    {specs, 0},
    {testing_option_specs, SETTING(gate)},
    JUDGING_OPTION_GROUPS(SETTING(gate)),
    {via_option_specs, SETTING(via)},
    {model_option_specs, SETTING(model)},
    {0},
};

static bool resolve_roots(struct mcp_settings *settings, const struct strings *operands,
                          struct error *err)
{
    struct strings *roots = &settings->roots;
    const char *workspace = settings->gate.sandbox.run.workspace;
    strings_extend(roots, operands);
    if (workspace || !roots->count)
        strings_add(roots, workspace ? workspace : ".");
    for (size_t i = 0; i < roots->count; i++) {
        const char *resolved = resolved_path(roots->items[i]);
        if (!resolved || !is_directory(resolved))
            return fail(err, "%s is not a directory", roots->items[i]);
        roots->items[i] = resolved;
    }
    return true;
}

static int run(void *values, const struct strings *operands)
{
    struct mcp_settings *settings = values;
    struct error err;
    return command_status(check_accepted_codes(&settings->gate.accepted, &err) &&
                              resolve_roots(settings, operands, &err) && mcp_serve(settings, &err),
                          &err);
}

const struct command mcp_command = {
    .name = "mcp",
    .operands = "[DIR]...",
    .summary = "Serve gate, check, scan and prove to a coding agent, over stdio",
    .groups = groups,
    .values_size = sizeof(struct mcp_settings),
    .run = run,
};
