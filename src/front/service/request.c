#include "front/service/request.h"

#include "common/path.h"

#include <limits.h>
#include <string.h>

#define LARGEST_REQUEST MIB
#define FIELD(name) offsetof(struct service_request, name)
#define LIMIT(name) FIELD(gate.sandbox.run.limits.name)

/* A request is these, as arguments that each end in a NUL. */
static const struct option_spec request_specs[] = {
    {"command", "gate|check|scan|prove|survey|grade|admit", OPTION_TEXT, FIELD(command), "", NULL},
    {"place", "TEXT", OPTION_TEXT, FIELD(place), "", NULL},
    {"intent", "TEXT", OPTION_TEXT, FIELD(intent), "", NULL},
    {"audit", NULL, OPTION_FLAG, FIELD(audit), "", NULL},
    {"proposals", "ENTRY", OPTION_TEXT, FIELD(proposals), "", NULL},
    {"characterize", "ENTRY", OPTION_TEXT, FIELD(characterize), "", NULL},
    {"staged", NULL, OPTION_FLAG, FIELD(gate.staged), "", NULL},
    {"against", "REF", OPTION_TEXT, FIELD(gate.against), "", NULL},
    {"range", "RANGE", OPTION_TEXT, FIELD(gate.range), "", NULL},
    {"base", "REF", OPTION_TEXT, FIELD(gate.base_ref), "", NULL},
    {"required", "ID", OPTION_LIST, FIELD(gate.required_tests), "", NULL},
    {"batch", "NAME", OPTION_TEXT, FIELD(gate.batch), "", NULL},
    {"marked", NULL, OPTION_FLAG, FIELD(marked), "", NULL},
    {"test", "COMMAND", OPTION_TEXT, FIELD(gate.test_command), "", NULL},
    {"accept", "CODE", OPTION_LIST, FIELD(gate.accepted), "", NULL},
    {"trust", NULL, OPTION_FLAG, FIELD(gate.trust), "", NULL},
    {"affected", NULL, OPTION_FLAG, FIELD(gate.affected), "", NULL},
    {"fail-fast", NULL, OPTION_FLAG, FIELD(gate.fail_fast), "", NULL},
    {"cold", NULL, OPTION_FLAG, FIELD(gate.cold), "", NULL},
    {"deep", NULL, OPTION_FLAG, FIELD(gate.deep), "", NULL},
    {"deep-budget", "DURATION", OPTION_DURATION, FIELD(gate.deep_budget_ms), "", NULL},
    {"apply", NULL, OPTION_FLAG, FIELD(gate.apply), "", NULL},
    {"detailed", NULL, OPTION_FLAG, FIELD(gate.detailed), "", NULL},
    {"policy", "NAME", OPTION_TEXT, FIELD(gate.sandbox.run.policy), "", NULL},
    {"backend", "NAME", OPTION_TEXT, FIELD(gate.sandbox.backend), "", NULL},
    {"network", "none|install|all", OPTION_TEXT, FIELD(gate.sandbox.network.mode), "", NULL},
    {"cpus", "N", OPTION_COUNT, LIMIT(cpus), "", NULL},
    {"memory", "SIZE", OPTION_SIZE, LIMIT(memory), "", NULL},
    {"pids", "N", OPTION_COUNT, LIMIT(pids), "", NULL},
    {"file-size", "SIZE", OPTION_SIZE, LIMIT(file_size), "", NULL},
    {"disk", "SIZE", OPTION_SIZE, LIMIT(disk), "", NULL},
    {"max-output", "SIZE", OPTION_SIZE, LIMIT(max_output), "", NULL},
    {"timeout", "DURATION", OPTION_DURATION, LIMIT(timeout_ms), "", NULL},
    {0},
};

bool request_encode(const struct service_request *request, struct buffer *bytes, struct error *err)
{
    struct sandbox_options sandbox = request->gate.sandbox;
    struct strings given = {0}, arguments = {0};
    sandbox.run.workspace = NULL;
    options_unparse(run_option_specs, &sandbox.run, &given);
    options_unparse(network_option_specs, &sandbox.network, &given);
    options_unparse(request_specs, request, &arguments);
    strings_each(argument, &given)
        if (!strings_contain(&arguments, argument))
            return fail(err,
                        "%.*s cannot go with --via: the service's own settings decide that. "
                        "Leave it out, or ask the service's operator",
                        (int)strcspn(argument, "="), argument);
    *bytes = (struct buffer){0};
    strings_each(argument, &arguments)
        buffer_add(bytes, argument, strlen(argument) + 1);
    return true;
}

const char *request_tree(const struct service_request *request)
{
    const char *name = path_base(request->place);
    bool usable = path_is_plain(name) && strlen(name) <= NAME_MAX && name[0] != '.';
    return usable ? name : "workspace";
}

bool request_receive(struct wire *wire, struct service_request *request, struct error *err)
{
    struct buffer bytes;
    if (!wire_receive_pieces(wire, MESSAGE_REQUEST, LARGEST_REQUEST, &bytes, err))
        return false;
    struct strings arguments = {0};
    for (size_t at = 0; at < bytes.length; at += strlen(bytes.data + at) + 1)
        strings_add(&arguments, bytes.data + at);
    const struct option_group groups[] = {{request_specs, 0}, {0}};
    struct command_line line;
    *request = (struct service_request){0};
    if (!options_parse(groups, request, &arguments, false, &line, err))
        return fail_context(err, "the service refuses the request");
    return (request->command && request->place && !line.operands.count &&
            (!request->gate.apply ||
             (text_equal(request->command, "gate") && !request->gate.range && !request->marked))) ||
           fail(err, "the request is malformed");
}

static bool may_hold(const char *tree, const struct parcel *parcel)
{
    const char *inside = path_below(parcel->path, tree);
    uint32_t kind = parcel->header.kind;
    if (text_equal(parcel->path, tree) || text_equal(inside, ".git"))
        return kind == PARCEL_DIRECTORY;
    if (inside)
        return kind != PARCEL_DELETED &&
               !text_is(inside, ".git/commondir", ".git/objects/info/alternates");
    return path_within(parcel->path, INPUT_DIRECTORY) &&
           (kind == PARCEL_DIRECTORY || kind == PARCEL_FILE);
}

static bool check_entry(const struct parcels *parcels, const char *path, enum parcel_kind kind,
                        struct error *err)
{
    const struct parcel *parcel = path ? map_get(&parcels->by_path, path) : NULL;
    return !path || (parcel && parcel->header.kind == kind) ||
           fail(err, "the snapshot has no %s %s", kind == PARCEL_FILE ? "file" : "directory", path);
}

bool request_receive_listing(struct wire *wire, const struct service_request *request,
                             uint64_t budget, struct parcels *parcels, struct error *err)
{
    const char *tree = request_tree(request);
    if (!parcels_receive(wire, budget, parcels, err))
        return false;
    for (size_t i = 0; i < parcels->count; i++)
        if (!may_hold(tree, parcels->items[i]))
            return fail(err, "a snapshot may not hold %s", parcels->items[i]->path);
    return check_entry(parcels, tree, PARCEL_DIRECTORY, err) &&
           check_entry(parcels, request->marked ? INPUT_MARK : NULL, PARCEL_DIRECTORY, err) &&
           check_entry(parcels, request->proposals, PARCEL_DIRECTORY, err) &&
           check_entry(parcels, request->characterize, PARCEL_FILE, err);
}
