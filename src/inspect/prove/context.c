/* The verb `context`: what a model is shown of the repository. Only source code goes in, so that
 * settings and data files, where secrets tend to lie, are at most named. */
#include "common/path.h"
#include "common/secrets.h"
#include "inspect/git/git.h"
#include "inspect/languages/language.h"
#include "inspect/prove/placement.h"
#include "inspect/verbs.h"

#include <string.h>

#define ROOM_FOR_DIFFS (48 * KIB)
#define ROOM_FOR_SOURCE (64 * KIB)
#define ROOM_FOR_SAMPLE (4 * KIB)
#define LEAST_USEFUL 200

static bool is_showable(const char *path, const char *text)
{
    return text && !credential_file(path) && language_of(path, text, strlen(text));
}

static void add_part(struct context_reply *reply, const char *kind, const char *path,
                     const char *text, size_t *room)
{
    text = text && *room >= LEAST_USEFUL ? text_shorten(text, *room) : NULL;
    if (text)
        *room -= strlen(text) < *room ? strlen(text) : *room;
    list_push(&reply->parts, (struct context_part){kind, path, text});
}

static bool add_diff(const struct git *git, const struct venue *venue,
                     const struct changed_file *file, struct context_reply *reply, size_t *room,
                     struct error *err)
{
    const char *text = file->after.exists ? file->after.text : file->before.text;
    /* A hunk may start inside a private key, past the line that would have it withheld. */
    bool has_key = file->before.exists && (strstr(file->before.text, "PRIVATE KEY-----") ||
                                           strstr(text, "PRIVATE KEY-----"));
    if (has_key || !is_showable(file->path, text) || file->before.is_link || file->after.is_link ||
        file->before.too_large || file->after.too_large || *room < LEAST_USEFUL) {
        add_part(reply, "diff", file->path, NULL, room);
        return true;
    }
    struct captured result;
    const char *before = file->before.exists ? text_format("./%s", file->path) : "/dev/null";
    const char *after =
        file->after.exists ? path_join(venue->changes.patch_layer, file->path) : "/dev/null";
    if (!git_try(git, GIT_ARGUMENTS("diff", "--no-index", "--unified=6", "--", before, after), NULL,
                 &result, err))
        return false;
    const char *hunks = strstr(buffer_text(&result.out), "\n@@ ");
    add_part(reply, "diff", file->path, hunks ? hunks + 1 : NULL, room);
    return true;
}

static bool add_diffs(const struct venue *venue, struct context_reply *reply, struct error *err)
{
    SCOPED_GIT git = {0};
    size_t room = ROOM_FOR_DIFFS;
    if (venue->changes.count && !git_open_plain(&git, false, false, err))
        return false;
    /* The targets come first, while there is room. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < venue->changes.count; i++) {
            const struct changed_file *file = &venue->changes.items[i];
            if (strings_contain(&venue->targets, file->path) == (pass == 0) &&
                !add_diff(&git, venue, file, reply, &room, err))
                return false;
        }
    return true;
}

/* Where tests of the target should go, and what will run them. Once for each suite. */
static void add_home(struct venue *venue, const char *target, const char *source,
                     struct context_reply *reply)
{
    const struct placer *placer = placer_of(target);
    const char *sample = nearest_test(venue, target);
    const char *name = text_format("edge_cases%s", path_extension(target));
    const char *directory = placer->imports_siblings && !sample ? choose_directory(venue, name, "")
                                                                : path_parent(sample ?: target);
    int index = choose_suite(venue, placer, directory, NULL);
    if (index < 0)
        return;
    const struct suite_description *suite = &venue->suites.items[index];
    const char *path = choose_path(venue, suite, path_join(directory, name), false);
    list_each(known, &reply->homes)
        if (text_equal(known->path, path))
            return;
    struct test_home home = {.target = target, .path = path, .suite = index};
    home.runner = json_text(suite->own, "runner", suite->framework);
    if (placer->describe_home)
        placer->describe_home(venue, suite, path, source, &home);
    list_push(&reply->homes, home);
    const char *text = sample ? patched_read(&venue->changes, sample) : NULL;
    if (sample && is_showable(sample, text) && reply->homes.count <= 3)
        add_part(reply, "existing-test", sample, text, &(size_t){ROOM_FOR_SAMPLE});
}

bool verb_context(const struct context_request *request, struct context_reply *reply,
                  struct error *err)
{
    struct venue venue;
    if (!venue_load(&request->venue, &venue, err) || !add_diffs(&venue, reply, err))
        return false;
    size_t room = ROOM_FOR_SOURCE;
    strings_each(target, &venue.targets) {
        const char *text = patched_read(&venue.changes, target);
        if (!placer_of(target) || !is_showable(target, text) || room < LEAST_USEFUL)
            continue;
        const struct changed_file *file = change_set_find(&venue.changes, target);
        /* The diff of a new file is the file. */
        if (!file || file->before.exists)
            add_part(reply, "source", target, text, &room);
        add_home(&venue, target, text, reply);
    }
    reply->suites = venue.suites;
    return true;
}
