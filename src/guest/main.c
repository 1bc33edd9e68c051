/* testcell-guest: the first process of a microVM. It asks the host for one job, runs testcell-run
 * on it, and sends back the output, the files and the report. The host trusts none of that. */
#include "common/parcel.h"
#include "guest/guest.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/reboot.h>
#include <unistd.h>

struct request {
    struct buffer text;
    bool complete;
};

static bool on_frame(void *context, const struct frame *frame, struct error *err)
{
    struct request *request = context;
    if (frame->type == FRAME_SIGNAL) {
        job_signal((int)frame->stream);
        return true;
    }
    buffer_add(&request->text, frame->bytes, frame->length);
    request->complete = frame->length == 0;
    return frame->type == FRAME_REQUEST || fail(err, "the host sent an unknown frame");
}

static bool step(struct channel *channel, struct error *err)
{
    return channel_step(channel, (struct pollfd[]){{.fd = -1}, {.fd = -1}}, -1, err) &&
           (!channel->closed || fail(err, "the host closed the channel"));
}

/* Waits until all that was sent has left. */
static bool channel_drain(struct channel *channel, struct error *err)
{
    while (channel->out.length)
        if (!step(channel, err))
            return false;
    return true;
}

static bool send_piece(void *to, const char *bytes, size_t length)
{
    struct channel *channel = to;
    struct error seen_again_later;
    channel_send(channel, FRAME_CONTENT, 0, bytes, length);
    return channel->out.length < FRAME_LARGEST || channel_drain(channel, &seen_again_later);
}

/* Sends a directory that the runner filled, parents first. */
static bool tree_send(struct channel *channel, enum guest_tree tree, const char *top,
                      struct error *err)
{
    struct tree_listing listing;
    if (!listing_read(top, true, &listing, err))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        struct parcel parcel;
        if (!parcel_of(listing.items[i], listing.items[i]->path, &parcel))
            return fail_errno(err, "cannot read %s", listing.items[i]->path);
        struct buffer entry = parcel_encode(&parcel);
        channel_send(channel, FRAME_ENTRY, tree, entry.data, entry.length);
        if (!parcel_pour(&parcel, send_piece, channel, err) ||
            (channel->out.length >= FRAME_LARGEST && !channel_drain(channel, err)))
            return false;
    }
    return true;
}

static bool serve(struct channel *channel, const struct request *received, struct error *err)
{
    channel_send(channel, FRAME_READY, 0, NULL, 0);
    while (!received->complete)
        if (!step(channel, err))
            return false;
    struct guest_request request;
    struct stat owner;
    struct buffer report = {0};
    if (!guest_request_read(received->text.data, received->text.length, &request, err) ||
        !machine_mount(&request, &owner, err) ||
        !job_supervise(channel, &request, &owner, &report, err) ||
        !tree_send(channel, TREE_CHANGES, CHANGES, err) ||
        !tree_send(channel, TREE_COLLECTED, COLLECTED, err))
        return false;
    channel_send(channel, FRAME_REPORT, 0, report.data, report.length);
    return true;
}

int main(void)
{
    if (getpid() != 1 || access("/modules", F_OK) < 0) {
        fputs("testcell-guest is a part of testcell, and runs only inside its microVM\n", stderr);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    struct error err;
    int port = -1;
    if (machine_boot(&port, &err)) {
        struct request request = {0};
        struct channel channel;
        channel_open(&channel, port);
        channel.handle = on_frame;
        channel.context = &request;
        if (!serve(&channel, &request, &err))
            channel_send(&channel, FRAME_FAILURE, 0, err.message, strlen(err.message));
        /* The host ends the machine once it has the last frame. */
        while (step(&channel, &err))
            continue;
    }
    error_print("testcell-guest", &err);
    return reboot(RB_AUTOBOOT);
}
