#include "front/service/client.h"

#include "common/files.h"
#include "common/path.h"
#include "front/progress/progress.h"
#include "front/sandbox/scratch.h"
#include "front/service/delivery.h"
#include "front/service/request.h"
#include "front/service/socket.h"
#include "front/subject/subject.h"

#include <stdio.h>
#include <string.h>

#define LARGEST_RECORD (256 * MIB)

const struct option_spec via_option_specs[] = {
    {"via", "SOCKET", OPTION_TEXT, 0, "have the service at SOCKET do the work", "TESTCELL_VIA"},
    {0},
};

struct client {
    struct service_request request;
    const char *proposals, *characterize; /* as the caller named them */
    const char *assignment;
    struct snapshot snapshot;
    struct wire *wire;
    const char *copy;  /* where the service has the workspace */
    const char *layer; /* the tested bytes, once they have come */
    struct janitor *janitor;
};

static bool add_patch(struct parcels *parcels, const char *path, struct error *err)
{
    struct buffer patch;
    if (!patch_read(path, &patch, err))
        return false;
    parcels_set_content(parcels, INPUT_PATCH, buffer_text(&patch), patch.length);
    return true;
}

/* The entry for a path of the caller's, or NULL if that lies outside the workspace. */
static const char *entry_for(const struct snapshot *snapshot, const char *path)
{
    const char *resolved = resolved_path(path);
    const char *inside = resolved ? path_below(resolved, snapshot->workspace) : NULL;
    return inside ? path_join(snapshot->tree, inside) : NULL;
}

static bool add_input(struct parcels *parcels, const char *entry, const char *directory,
                      struct error *err)
{
    struct tree_listing listing;
    if (!listing_read(directory, false, &listing, err))
        return false;
    parcels_add_directory(parcels, entry);
    for (size_t i = 0; i < listing.count; i++)
        parcels_add(parcels, path_join(entry, listing.items[i]->path), listing.items[i]);
    return true;
}

static bool add_proposals(struct client *client, struct error *err)
{
    client->request.proposals = entry_for(&client->snapshot, client->proposals);
    if (client->request.proposals)
        return true;
    client->request.proposals = INPUT_PROPOSALS;
    return add_input(&client->snapshot.parcels, INPUT_PROPOSALS, client->proposals, err) ||
           fail_context(err, "--proposals");
}

static bool name_source(struct client *client, struct error *err)
{
    const struct snapshot *snapshot = &client->snapshot;
    const char *named = client->characterize;
    client->request.characterize =
        entry_for(snapshot, named) ?: entry_for(snapshot, path_join(snapshot->workspace, named));
    return client->request.characterize ||
           fail(err, "--characterize: %s is not a source file of %s", named, snapshot->workspace);
}

static bool gather(struct client *client, struct error *err)
{
    const struct gate_request *gate = &client->request.gate;
    struct snapshot *snapshot = &client->snapshot;
    client->request.place = snapshot->workspace = resolved_path(gate->repository);
    if (!snapshot->workspace)
        return fail_errno(err, "cannot use %s as the workspace", gate->repository);
    snapshot->tree = request_tree(&client->request);
    parcels_add_directory(&snapshot->parcels, INPUT_DIRECTORY);
    if (client->assignment)
        parcels_set_content(&snapshot->parcels, INPUT_ASSIGNMENT, client->assignment,
                            strlen(client->assignment));
    return (!gate->patch || add_patch(&snapshot->parcels, gate->patch, err)) &&
           (!gate->since || add_input(&snapshot->parcels, INPUT_MARK, gate->since, err)) &&
           (!client->proposals || add_proposals(client, err)) &&
           (!client->characterize || name_source(client, err)) && snapshot_list(snapshot, err);
}

static bool send_wanted(struct client *client, const char *numbers, size_t count, struct error *err)
{
    const struct parcels *parcels = &client->snapshot.parcels;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = 0;
        memcpy(&number, numbers + i * sizeof number, sizeof number);
        if (number >= parcels->count || !parcel_has_content(parcels->items[number]))
            return fail(err, "the service asked for a file that is not in the snapshot");
        parcels->items[number]->header.kind = PARCEL_FILE; /* withheld no longer */
        if (!parcel_send_content(client->wire, parcels->items[number], err))
            return false;
    }
    return true;
}

static bool receive_layer(struct client *client, struct error *err)
{
    const char *scratch = NULL;
    if (!client->request.gate.apply || client->layer)
        return fail(err, "the service sent files that were not asked for");
    if (!scratch_open(client->snapshot.workspace, &scratch, &client->janitor, err))
        return false;
    client->layer = scratch;
    return delivery_receive(client->wire, scratch, err);
}

static bool act_on(struct client *client, enum message type, struct error *err)
{
    struct frame frame;
    if (type == MESSAGE_ENTRY)
        return receive_layer(client, err);
    if (!wire_receive(client->wire, type, &frame, err))
        return false;
    const char *text = text_copy(frame.bytes, frame.length);
    if (type == MESSAGE_READY && !client->copy && text[0] == '/') {
        client->copy = text;
        progress("sending the workspace");
        snapshot_relocate(&client->snapshot, text);
        parcels_send(client->wire, &client->snapshot.parcels);
    } else if (type == MESSAGE_WANT && client->copy) {
        return send_wanted(client, text, frame.length / sizeof(uint32_t), err);
    } else if (type == MESSAGE_PROGRESS) {
        progress("%s", text);
    } else if (type == MESSAGE_NOTICE) {
        fputs(text_printable(text), stderr);
    } else {
        return fail(err, "a message came out of turn");
    }
    return true;
}

static void use_own_paths(const struct client *client, cJSON *value)
{
    if (cJSON_IsString(value))
        value->valuestring =
            text_substitute(value->valuestring, client->copy, client->snapshot.workspace);
    json_each(child, value)
        use_own_paths(client, child);
}

static bool converse(struct client *client, const char *socket_path, cJSON **record,
                     struct error *err)
{
    struct buffer request, reply;
    SCOPED_FD fd = -1;
    if (!gather(client, err) || !request_encode(&client->request, &request, err) ||
        !socket_connect(socket_path, &fd, err))
        return false;
    client->wire = wire_open(fd);
    wire_send_pieces(client->wire, MESSAGE_REQUEST, request.data, request.length);
    for (enum message type;;) {
        if (!wire_peek(client->wire, &type, err))
            return false;
        if (type == MESSAGE_RECORD && client->copy)
            break;
        if (!act_on(client, type, err))
            return false;
    }
    if (!wire_receive_pieces(client->wire, MESSAGE_RECORD, LARGEST_RECORD, &reply, err) ||
        !json_parse(buffer_text(&reply), reply.length, "the service's record", record, err))
        return false;
    use_own_paths(client, *record);
    return json_text(*record, "verdict", NULL) || fail(err, "the service's record has no verdict");
}

static void apply(struct client *client, cJSON *record)
{
    struct error err;
    progress("writing the patch");
    bool applied = client->layer ? delivery_apply(&client->snapshot, client->layer, record, &err)
                                 : fail(&err, "nothing was applied: the service sent no files");
    json_set_bool(record, "applied", applied);
    if (applied)
        return;
    json_set_text(record, "verdict", verdict_name(VERDICT_STOPPED));
    json_set_text(record, "cause", err.message);
    json_set_text(record, "summary", err.message);
}

static cJSON *judge_via(const char *socket_path, const struct gate_request *request)
{
    progress_start_clock("reaching the service");
    struct client client = {.request = {.gate = *request, .marked = request->since}};
    client.request.command = request->scan_only                 ? "scan"
                             : request->patch || request->range ? "gate"
                                                                : "check";
    cJSON *record = NULL;
    struct error err;
    if (!converse(&client, socket_path, &record, &err))
        record = record_stopped(err.message);
    else if (request->apply && record_exit_status(record) == VERDICT_MERGE)
        apply(&client, record);
    progress_end();
    if (client.janitor)
        scratch_close(client.janitor);
    progress_record_time(record);
    return record;
}

cJSON *judge_at(const char *socket_path, const struct gate_request *request)
{
    return socket_path ? judge_via(socket_path, request) : judge(request);
}

bool service_admits(const char *socket_path, const struct gate_request *settings, struct error *err)
{
    struct service_request request = {.command = "admit", .place = "/", .gate = *settings};
    struct buffer bytes, reply;
    SCOPED_FD fd = -1;
    if (!request_encode(&request, &bytes, err) || !socket_connect(socket_path, &fd, err))
        return false;
    struct wire *wire = wire_open(fd);
    wire_send_pieces(wire, MESSAGE_REQUEST, bytes.data, bytes.length);
    return wire_receive_pieces(wire, MESSAGE_RECORD, LARGEST_RECORD, &reply, err);
}

cJSON *grade_via(const char *socket_path, const struct gate_request *settings, const char *objects,
                 const cJSON *assignment)
{
    struct client client = {.request = {.command = "grade", .gate = *settings},
                            .assignment = json_print_exact(assignment)};
    client.request.gate.repository = objects;
    cJSON *record = NULL;
    struct error err;
    return converse(&client, socket_path, &record, &err) ? record : record_stopped(err.message);
}

cJSON *survey_via(const char *socket_path, const struct gate_request *request)
{
    struct client client = {.request = {.command = "survey", .gate = *request}};
    cJSON *record = NULL;
    struct error err;
    return converse(&client, socket_path, &record, &err) ? record : record_stopped(err.message);
}

bool prove_via(const char *socket_path, const struct prove_request *request, cJSON **record,
               struct error *err)
{
    const struct model_options *model = &request->model;
    if (model->provider || model->name || model->max_requests || model->timeout_ms ||
        request->dry_run)
        return fail(
            err,
            "the model is the service's, so neither its options nor --dry-run can go with --via");
    if (request->keep_tests)
        return fail(err, "--keep-tests cannot go with --via; --json holds the tests' text");
    struct client client = {
        .request = {.command = "prove",
                    .intent = request->intent,
                    .audit = request->audit,
                    .gate = {.sandbox = request->sandbox,
                             .repository = request->repository,
                             .against = request->against,
                             .cold = request->cold,
                             .test_command = request->test_command}},
        .proposals = request->proposals,
        .characterize = request->characterize,
    };
    bool answered = converse(&client, socket_path, record, err);
    progress_end();
    /* These name files that only the service can read. */
    cJSON_DetachItemFromObject(answered ? *record : NULL, "kept");
    json_each(finding, answered ? json_get(*record, "findings") : NULL)
        cJSON_DetachItemFromObject(finding, "reproduce");
    return answered;
}
