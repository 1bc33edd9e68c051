/* What a hostile guest sends is refused, and never lands outside the directory that it is for. */
#include "common/files.h"
#include "common/path.h"
#include "front/backends/microvm/machine.h"
#include "front/backends/microvm/unpack.h"
#include "unit/check.h"

#include <string.h>
#include <unistd.h>

static struct error err;

static struct guest_progress running(void)
{
    return (struct guest_progress){
        .stage = STAGE_RUNNING, .may_send = {true}, .bytes_left = 4, .entries_left = 8};
}

static struct frame entry(enum parcel_kind kind, const char *path, const char *target)
{
    struct buffer bytes = parcel_encode(
        &(struct parcel){.header = {.kind = kind, .mode = 0777}, .path = path, .target = target});
    return (struct frame){FRAME_ENTRY, TREE_CHANGES, bytes.data, bytes.length};
}

static struct frame text(enum frame_type type, unsigned stream, const char *bytes)
{
    return (struct frame){type, stream, bytes, strlen(bytes)};
}

static const char *report_of(const char *outcome, int exit_code)
{
    return json_print(
        run_report_write(&(struct run_report){.outcome = outcome, .exit_code = exit_code}));
}

static bool accepts(struct guest_progress *progress, struct frame frame)
{
    struct guest_message message;
    return guest_decode(progress, &frame, &message, &err);
}

static void test_refusals(void)
{
    struct frame other_tree = entry(PARCEL_FILE, "a", "");
    other_tree.stream = TREE_COLLECTED;
    const struct frame bad[] = {
        entry(PARCEL_FILE, "../a", ""),
        entry(PARCEL_FILE, "/a", ""),
        entry(PARCEL_LINK, "a", ""),
        entry(PARCEL_OPAQUE + 1, "a", ""),
        entry(PARCEL_WITHHELD, "a", ""),
        other_tree,
        text(FRAME_ENTRY, 0, "short"),
        text(FRAME_CONTENT, 0, "a"),
        text(FRAME_READY, 0, ""),
        text(FRAME_SIGNAL, 9, ""),
        text(FRAME_CONNECT, FIRST_CONNECTION, ""),
        text(FRAME_REPORT, 0, report_of("great", 0)),
        text(FRAME_REPORT, 0, report_of("exited", 256)),
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct guest_progress progress = running();
        CHECK(!accepts(&progress, bad[i]));
    }
    struct guest_progress progress = running();
    CHECK(accepts(&progress, entry(PARCEL_FILE, "a", "")));
    CHECK(accepts(&progress, text(FRAME_CONTENT, 0, "1234")));
    CHECK(!accepts(&progress, text(FRAME_CONTENT, 0, "5")));
    CHECK(accepts(&progress, text(FRAME_REPORT, 0, report_of("exited", 0))));
    CHECK(!accepts(&progress, entry(PARCEL_FILE, "b", "")));
}

static void test_entries_are_counted(void)
{
    struct guest_progress progress = running();
    for (uint64_t left = progress.entries_left; left > 0; left--)
        CHECK(accepts(&progress, entry(PARCEL_DIRECTORY, "a", "")));
    CHECK(!accepts(&progress, entry(PARCEL_DIRECTORY, "a", "")));
    CHECK(strstr(err.message, "--disk"));
}

/* A directory that holds the one to collect is shown in parts. */
static void test_a_link_is_no_part(void)
{
    char *top = text_format("%s/guest-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    CHECK(mkdtemp(top) && make_directories(path_join(top, "collect"), 0700, &err) &&
          make_directories(path_join(top, "part"), 0700, &err) &&
          symlink("/var", path_join(top, "link")) == 0);
    struct machine machine = {.image.directory = top, .qemu = "qemu", .initramfs = "initramfs"};
    struct sandbox sandbox = {.state = &(struct sandbox_state){.backend = &machine}};
    struct launch job = {.run.workspace = "/usr", .driver.collect = path_join(top, "collect")};
    strings_add(&job.run.ro, top);
    struct launch outer;
    struct guest_request request;
    CHECK(machine_plan(&sandbox, &job, &outer, &request, &err));
    const char *shown = strings_join(&outer.run.ro, " ");
    CHECK(strstr(shown, path_join(top, "part")) && !strstr(shown, path_join(top, "link")));
    CHECK(!strstr(strings_join(&request.arguments, " "), path_join(top, "link")));
    CHECK(remove_tree(AT_FDCWD, top, &err));
}

static bool unpacks(struct unpacker *unpacker, struct frame frame)
{
    struct guest_progress progress = running();
    struct guest_message message;
    return guest_decode(&progress, &frame, &message, &err) &&
           unpack_entry(unpacker, TREE_CHANGES, &message, &err);
}

static void test_links_are_not_followed(void)
{
    char *top = text_format("%s/guest-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    CHECK(mkdtemp(top) && make_directories(path_join(top, "tree"), 0700, &err));
    SCOPED_FD tree = open(path_join(top, "tree"), O_PATH | O_CLOEXEC);
    struct unpacker unpacker = {.tops = {tree}, .file = -1};
    CHECK(unpacks(&unpacker, entry(PARCEL_LINK, "up", "..")));
    CHECK(unpacks(&unpacker, entry(PARCEL_LINK, "file", "../escaped")));
    CHECK(!unpacks(&unpacker, entry(PARCEL_FILE, "up/escaped", "")));
    CHECK(!unpacks(&unpacker, entry(PARCEL_FILE, "file", "")));
    CHECK(!unpacks(&unpacker, entry(PARCEL_DIRECTORY, "up", "")));
    CHECK(!file_exists(path_join(top, "escaped")));
    CHECK(remove_tree(AT_FDCWD, top, &err));
}

static bool feed(struct channel *channel, enum frame_type type, const char *bytes)
{
    struct channel peer;
    channel_open(&peer, -1);
    channel_send(&peer, type, 1, bytes, strlen(bytes));
    return channel_feed(channel, peer.out.data, peer.out.length, &err);
}

static void test_streams_are_bounded(void)
{
    SCOPED_FD sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    struct channel channel;
    channel_open(&channel, -1);
    CHECK(!feed(&channel, FRAME_DATA, "to a closed stream"));

    channel_open(&channel, -1);
    channel.streams[1].sink = sink;
    CHECK(feed(&channel, FRAME_DATA, "first"));
    CHECK(!feed(&channel, FRAME_DATA, "before the first was taken"));

    channel_open(&channel, -1);
    channel.streams[1] = (struct stream){.sink = sink, .allowance = 4};
    CHECK(!feed(&channel, FRAME_DATA, "12345"));
}

int main(void)
{
    test_refusals();
    test_entries_are_counted();
    test_a_link_is_no_part();
    test_links_are_not_followed();
    test_streams_are_bounded();
    return 0;
}
