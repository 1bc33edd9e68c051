#include "front/backends/microvm/messages.h"

#include <limits.h>

#define LONGEST_FAILURE 1000

/* The stages in which a frame may come, and the one that it leads to. */
static const struct {
    enum frame_type type;
    enum guest_stage first, last, next;
} turns[] = {
    {FRAME_READY, STAGE_BOOTING, STAGE_BOOTING, STAGE_READY},
    {FRAME_STARTED, STAGE_READY, STAGE_READY, STAGE_RUNNING},
    {FRAME_CONNECT, STAGE_RUNNING, STAGE_RUNNING, STAGE_RUNNING},
    {FRAME_ENTRY, STAGE_RUNNING, STAGE_SENDING, STAGE_SENDING},
    {FRAME_CONTENT, STAGE_SENDING, STAGE_SENDING, STAGE_SENDING},
    {FRAME_REPORT, STAGE_RUNNING, STAGE_SENDING, STAGE_DONE},
};

static bool take_turn(struct guest_progress *progress, enum frame_type type)
{
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        if (turns[i].type == type && progress->stage >= turns[i].first &&
            progress->stage <= turns[i].last) {
            progress->stage = turns[i].next;
            return true;
        }
    }
    return false;
}

static bool spend(uint64_t *left, uint64_t amount, struct error *err)
{
    if (amount > *left)
        return fail(err, "it sent more files than --disk allows");
    *left -= amount;
    return true;
}

static bool decode_entry(struct guest_progress *progress, const struct frame *frame,
                         struct guest_message *message, struct error *err)
{
    if (frame->stream >= GUEST_TREES || !progress->may_send[frame->stream])
        return fail(err, "it sent files that were not asked for");
    struct parcel *entry = &message->entry;
    if (!parcel_decode(frame, entry) || entry->header.kind == PARCEL_WITHHELD)
        return fail(err, "it sent a malformed entry");
    entry->header.mode &= 0755;
    progress->in_file = entry->header.kind == PARCEL_FILE;
    return spend(&progress->entries_left, 1, err);
}

static bool decode_report(const struct frame *frame, struct run_report *report, struct error *err)
{
    if (!run_report_read(text_copy(frame->bytes, frame->length), frame->length, report, err))
        return false;
    return (text_is(report->outcome, "exited", "signaled", "timeout", "memory", "disk",
                    "setup-failed") &&
            report->exit_code >= 0 && report->exit_code <= UCHAR_MAX) ||
           fail(err, "it sent a malformed report");
}

bool guest_decode(struct guest_progress *progress, const struct frame *frame,
                  struct guest_message *message, struct error *err)
{
    *message = (struct guest_message){0};
    if (frame->type == FRAME_FAILURE)
        return fail(err, "%s",
                    text_shorten(text_valid_utf8(frame->bytes, frame->length), LONGEST_FAILURE));
    if (!take_turn(progress, frame->type))
        return fail(err, "it sent a frame out of turn");
    switch (frame->type) {
    case FRAME_CONNECT:
        return (progress->may_connect && frame->stream >= FIRST_CONNECTION &&
                frame->stream < CHANNEL_STREAMS) ||
               fail(err, "it asked for a connection that it may not have");
    case FRAME_ENTRY:
        return decode_entry(progress, frame, message, err);
    case FRAME_CONTENT:
        return (progress->in_file || fail(err, "it sent content for no file")) &&
               spend(&progress->bytes_left, frame->length, err);
    case FRAME_REPORT:
        return decode_report(frame, &message->report, err);
    default:
        return true;
    }
}
