/* What a guest may say, and when. Nothing here has any effect beyond its arguments. */
#pragma once

#include "common/json.h"
#include "common/parcel.h"
#include "common/protocol/run_report.h"

enum guest_stage { STAGE_BOOTING, STAGE_READY, STAGE_RUNNING, STAGE_SENDING, STAGE_DONE };

struct guest_progress {
    enum guest_stage stage;
    bool may_connect, may_send[GUEST_TREES];
    bool in_file;
    uint64_t bytes_left, entries_left;
};

struct guest_message {
    struct parcel entry;
    struct run_report report; /* with a known outcome and a possible exit code */
};

/* Fails on a frame that is malformed, out of turn or over the budget, and on the guest's own
 * failure. The message points into the frame. */
bool guest_decode(struct guest_progress *progress, const struct frame *frame,
                  struct guest_message *message, struct error *err);
