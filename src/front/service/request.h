/* What a caller may ask of the service. No part of it is a path that the service opens. */
#pragma once

#include "front/gate/judge.h"
#include "front/service/parcels.h"

/* A snapshot holds the workspace, under its own name, and these. */
#define INPUT_DIRECTORY ".testcell-input"
#define INPUT_PATCH INPUT_DIRECTORY "/patch"
#define INPUT_PROPOSALS INPUT_DIRECTORY "/proposals"
#define INPUT_ASSIGNMENT INPUT_DIRECTORY "/assignment"
#define INPUT_MARK INPUT_DIRECTORY "/mark"

struct service_request {
    const char *command;
    const char *place; /* where the caller has the workspace: a label, and nothing more */
    struct gate_request gate;
    const char *intent;
    bool audit;
    const char *proposals, *characterize; /* entries of the snapshot */
    bool marked;                          /* the changes count from INPUT_MARK */
};

/* Fails on an option of the caller's that the service has no use for. */
bool request_encode(const struct service_request *request, struct buffer *bytes, struct error *err);
bool request_receive(struct wire *wire, struct service_request *request, struct error *err);
/* The workspace's name in the snapshot. */
const char *request_tree(const struct service_request *request);
/* The snapshot's listing. No symlink lies where the service itself would follow it. */
bool request_receive_listing(struct wire *wire, const struct service_request *request,
                             uint64_t budget, struct parcels *parcels, struct error *err);
