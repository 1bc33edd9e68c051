/* All that a guest sends goes through the channel and then guest_decode. Whatever it is, what comes
 * out must be fit to act on. */
#include "common/path.h"
#include "front/backends/microvm/messages.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTE_BUDGET 2000
#define ENTRY_BUDGET 20

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct host {
    struct guest_progress progress;
    uint64_t bytes, entries;
};

static void require(bool condition)
{
    if (!condition)
        abort();
}

static bool on_frame(void *context, const struct frame *frame, struct error *err)
{
    struct host *host = context;
    struct guest_message message;
    bool was_done = host->progress.stage == STAGE_DONE;
    if (!guest_decode(&host->progress, frame, &message, err))
        return false;
    require(!was_done && frame->type >= FRAME_READY && frame->type <= FRAME_REPORT);
    if (frame->type == FRAME_ENTRY) {
        require(frame->stream < GUEST_TREES && ++host->entries <= ENTRY_BUDGET);
        const struct parcel *entry = &message.entry;
        require(*entry->path && *entry->path != '/' && !path_has_component(entry->path, ".."));
        require(sizeof entry->header + strlen(entry->path) + strlen(entry->target) + 2 <=
                frame->length);
        require(entry->header.mode <= 0755);
    }
    if (frame->type == FRAME_CONTENT)
        require(host->entries > 0 && (host->bytes += frame->length) <= BYTE_BUDGET);
    if (frame->type == FRAME_CONNECT)
        require(frame->stream >= FIRST_CONNECTION && frame->stream < CHANNEL_STREAMS);
    if (frame->type == FRAME_REPORT)
        require(json_print(run_report_write(&message.report)) != NULL);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    struct host host = {.progress = {.may_connect = true,
                                     .may_send = {true, true},
                                     .bytes_left = BYTE_BUDGET,
                                     .entries_left = ENTRY_BUDGET}};
    struct channel channel;
    channel_open(&channel, -1);
    channel.handle = on_frame;
    channel.context = &host;
    channel.streams[STDIN_FILENO].in_flight = true;
    struct stream *output = &channel.streams[STDOUT_FILENO];
    output->sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    output->allowance = BYTE_BUDGET;
    /* In two pieces, so that frames are cut at every place. */
    struct error err;
    if (channel_feed(&channel, data, size / 2, &err) &&
        channel_feed(&channel, data + size / 2, size - size / 2, &err))
        require(channel.in.length < FRAME_HEADER + FRAME_LARGEST);
    require(output->pending.length <= BYTE_BUDGET);
    if (output->sink >= 0)
        close(output->sink);
    arena_rewind(mark);
    return 0;
}
