#include "front/service/mirror.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/service/oversize.h"
#include "front/subject/guards.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEPT_COPIES 8
/* The listing as it came over the wire, and so with the protocol's version. */
#define LISTING "listing"

struct numbers {
    uint32_t *items;
    size_t count;
};

/* -1, with errno EWOULDBLOCK, if another job has the directory or has just removed it. */
static int lock_directory(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    bool lost =
        fd < 0 ? errno == ENOENT
               : flock(fd, LOCK_EX | LOCK_NB) < 0 || fstat(fd, &status) < 0 || status.st_nlink == 0;
    if (lost) {
        close_fd(&fd);
        errno = EWOULDBLOCK;
    }
    return fd;
}

static int newest_first(const void *a, const void *b)
{
    struct stat left = {0}, right = {0};
    stat(*(const char *const *)a, &left);
    stat(*(const char *const *)b, &right);
    return (left.st_mtime < right.st_mtime) - (left.st_mtime > right.st_mtime);
}

static void remove_oldest(const char *copies)
{
    struct strings names;
    struct error ignored;
    if (!directory_names(AT_FDCWD, copies, &names, &ignored) || names.count <= KEPT_COPIES)
        return;
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = path_join(copies, names.items[i]);
    qsort((void *)names.items, names.count, sizeof *names.items, newest_first);
    for (size_t i = KEPT_COPIES; i < names.count; i++) {
        SCOPED_FD lock = lock_directory(names.items[i]);
        if (lock >= 0 && remove_tree(lock, LISTING, &ignored))
            remove_tree(AT_FDCWD, names.items[i], &ignored);
    }
}

bool mirror_claim(const char *home, const struct service_request *request, struct mirror *mirror,
                  struct error *err)
{
    const char *copies = path_join(home, "trees");
    const char *label = digest_of(request->place, strlen(request->place));
    for (int lock = -1, number = 0; lock < 0; number++) {
        mirror->directory = text_format("%s/%.16s-%d", copies, label, number);
        if (!make_directories(mirror->directory, 0700, err))
            return false;
        lock = lock_directory(mirror->directory);
        if (lock < 0 && errno != EWOULDBLOCK)
            return fail_errno(err, "cannot lock %s", mirror->directory);
    }
    mirror->files = path_join(mirror->directory, "files");
    mirror->workspace = path_join(mirror->files, request_tree(request));
    mirror->spare = path_join(mirror->directory, "spare");
    remove_oldest(copies);
    return remove_tree(AT_FDCWD, mirror->spare, err);
}

/* What the copy holds. From here until mirror_keep, nothing vouches for it. */
static bool recall(const struct mirror *mirror, struct parcels *held, struct error *err)
{
    const char *listing = path_join(mirror->directory, LISTING);
    SCOPED_FD fd = open(listing, O_RDONLY | O_CLOEXEC);
    struct error ignored;
    bool known = fd >= 0 && parcels_receive(wire_open(fd), UINT64_MAX, held, &ignored);
    if (!known)
        *held = (struct parcels){0};
    return remove_tree(AT_FDCWD, listing, err) &&
           (known || remove_tree(AT_FDCWD, mirror->files, err)) &&
           make_directories(mirror->files, 0700, err);
}

void mirror_keep(const struct mirror *mirror)
{
    SCOPED_FD fd =
        open(path_join(mirror->directory, LISTING), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct wire *file = wire_open(fd);
    parcels_send(file, &mirror->parcels);
    wire_flush(file);
}

static bool also_in(const struct parcels *parcels, const struct parcel *parcel)
{
    const struct parcel *other = map_get(&parcels->by_path, parcel->path);
    return other && memcmp(&other->header, &parcel->header, sizeof parcel->header) == 0 &&
           text_equal(other->target, parcel->target);
}

static bool reshape(int root, const struct parcels *held, const struct parcels *listed,
                    struct numbers *wanted, struct error *err)
{
    /* Backwards, so that each path still leads through the directories that were listed. */
    for (size_t i = held->count; i-- > 0;)
        if (!also_in(listed, held->items[i]) && !remove_tree(root, held->items[i]->path, err))
            return false;
    for (size_t i = 0; i < listed->count; i++) {
        const struct parcel *parcel = listed->items[i];
        if (also_in(held, parcel))
            continue;
        if (!parcel_create(root, parcel, err))
            return false;
        if (parcel->header.kind == PARCEL_FILE)
            list_push(wanted, (uint32_t)i);
    }
    return true;
}

static bool fetch(int root, struct wire *wire, const struct parcels *listed,
                  const struct numbers *wanted, struct error *err)
{
    const size_t at_once = FRAME_LARGEST / sizeof *wanted->items;
    for (size_t i = 0; i < wanted->count; i++) {
        size_t left = wanted->count - i;
        if (i % at_once == 0)
            wire_send(wire, MESSAGE_WANT, wanted->items + i,
                      (left < at_once ? left : at_once) * sizeof *wanted->items);
        if (!parcel_receive_content(wire, root, listed->items[wanted->items[i]], err))
            return false;
    }
    return true;
}

static bool open_offline(const struct mirror *mirror, const struct sandbox_options *options,
                         struct sandbox *sandbox, struct error *err)
{
    struct sandbox_options offline = {.run = options->run,
                                      .backend = options->backend,
                                      .network.mode = "none",
                                      .for_caller = true};
    return sandbox_open(sandbox, &offline, mirror->workspace, err);
}

static bool ask_git(const struct mirror *mirror, const struct sandbox_options *options,
                    struct map *tracked, struct error *err)
{
    struct strings withheld = {0};
    for (size_t i = 0; i < mirror->parcels.count; i++)
        if (mirror->parcels.items[i]->header.kind == PARCEL_WITHHELD)
            strings_add(&withheld, strchr(mirror->parcels.items[i]->path, '/') + 1);
    if (!withheld.count)
        return true;
    struct sandbox sandbox;
    bool answered = open_offline(mirror, options, &sandbox, err) &&
                    ask_tracked(&sandbox, &withheld, tracked, err);
    sandbox_close(&sandbox);
    return answered;
}

/* A credential that git does not track stays an empty file, which the gate hides and guards as it
 * would the real one. */
static bool settle_withheld(const struct mirror *mirror, int root,
                            const struct sandbox_options *options, struct numbers *wanted,
                            struct error *err)
{
    struct map tracked = {0};
    if (!ask_git(mirror, options, &tracked, err))
        return false;
    for (size_t i = 0; i < mirror->parcels.count; i++) {
        const struct parcel *parcel = mirror->parcels.items[i];
        if (parcel->header.kind != PARCEL_WITHHELD)
            continue;
        SCOPED_FD fd = open_beneath(root, parcel->path, O_WRONLY, 0);
        bool shown = map_get(&tracked, strchr(parcel->path, '/') + 1);
        off_t size = lseek(fd, 0, SEEK_END);
        if (size < 0 || (!shown && size > 0 && ftruncate(fd, 0) < 0))
            return fail_errno(err, "cannot write a copy of %s", parcel->path);
        if (shown && size == 0)
            list_push(wanted, (uint32_t)i);
    }
    return true;
}

/* Moves from `wanted` to `later` the large files that git can do without. */
static void defer_large(const struct mirror *mirror, struct numbers *wanted, struct numbers *later)
{
    struct numbers all = *wanted;
    *wanted = (struct numbers){0};
    list_each(number, &all) {
        const struct parcel *parcel = mirror->parcels.items[*number];
        bool waits = parcel_is_large(parcel) && !path_names_git(parcel->path);
        if (waits)
            list_push(later, *number);
        else
            list_push(wanted, *number);
    }
}

/* git's own files come before git is asked, so they must fit whatever it says. */
static bool check_history_fits(const struct mirror *mirror, struct error *err)
{
    struct parcels account = mirror->parcels;
    list_each(parcel, &mirror->parcels)
        if (parcel_is_large(*parcel) && path_names_git((*parcel)->path) &&
            !parcels_spend(&account, (*parcel)->header.size, err))
            return false;
    return true;
}

static bool fetch_what_fits(struct mirror *mirror, int root, struct wire *wire,
                            const struct sandbox_options *options, struct numbers *wanted,
                            struct error *err)
{
    const char *tree = path_base(mirror->workspace);
    struct numbers large = {0}, kept = {0};
    struct sandbox sandbox = {0};
    defer_large(mirror, wanted, &large);
    bool chosen = check_history_fits(mirror, err) &&
                  fetch(root, wire, &mirror->parcels, wanted, err) &&
                  open_offline(mirror, options, &sandbox, err) &&
                  choose_left_out(&sandbox, tree, &mirror->parcels, &mirror->left_out, err);
    sandbox_close(&sandbox);
    if (!chosen)
        return false;
    strings_each(path, &mirror->left_out) {
        struct parcel *parcel = map_get(&mirror->parcels.by_path, path_join(tree, path));
        parcel->header = (struct parcel_header){.kind = PARCEL_DELETED};
        if (!remove_tree(root, parcel->path, err))
            return false;
    }
    list_each(number, &large)
        if (mirror->parcels.items[*number]->header.kind == PARCEL_FILE)
            list_push(&kept, *number);
    return fetch(root, wire, &mirror->parcels, &kept, err);
}

bool mirror_update(struct mirror *mirror, struct wire *wire, const struct sandbox_options *options,
                   struct error *err)
{
    struct parcels held;
    struct numbers files = {0}, tracked = {0};
    if (!recall(mirror, &held, err))
        return false;
    SCOPED_FD root = open_root(mirror->files);
    return reshape(root, &held, &mirror->parcels, &files, err) &&
           (large_files_fit(&mirror->parcels)
                ? fetch(root, wire, &mirror->parcels, &files, err)
                : fetch_what_fits(mirror, root, wire, options, &files, err)) &&
           settle_withheld(mirror, root, options, &tracked, err) &&
           fetch(root, wire, &mirror->parcels, &tracked, err);
}
