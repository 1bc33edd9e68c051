#include "front/hook/watch.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "front/gate/survey.h"
#include "front/service/client.h"
#include "front/subject/generated.h"
#include "front/subject/mark.h"

static bool is_skipped(const void *ignored, const char *path)
{
    return map_get(ignored, path) || is_tool_cache(path);
}

static const char *stamps_of(const struct tree_listing *listing, const struct map *ignored)
{
    struct digest digest;
    digest_start(&digest);
    const char *skipped = NULL;
    for (size_t i = 0; i < listing->count; i++) {
        const struct tree_entry *entry = listing->items[i];
        if (!skipped || !path_within(entry->path, skipped))
            skipped = is_skipped(ignored, entry->path) ? entry->path : NULL;
        if (skipped || entry_is_directory(entry))
            continue;
        digest_add_text(&digest, entry->path);
        digest_add(&digest, &entry->stamp, sizeof entry->stamp);
    }
    return digest_finish(&digest);
}

bool watch_stamps(const struct watched *watched, const char **stamps, struct error *err)
{
    struct map ignored = map_of(watched->ignored);
    struct tree_listing listing;
    if (!listing_read_except(watched->workspace, is_skipped, &ignored, &listing, err))
        return false;
    *stamps = stamps_of(&listing, &ignored);
    return true;
}

bool watch_start(const struct hook_settings *settings, struct conversation *conversation,
                 const char *workspace, bool from_head, struct error *err)
{
    if (path_within(resolved_path(conversation->directory) ?: "", workspace))
        return fail(err, "%s lies in the repository; set XDG_STATE_HOME to a directory outside it",
                    conversation->directory);
    /* Before git is asked, so that an edit in between is not taken for a part of the start. */
    struct tree_listing listing;
    if (!listing_read(workspace, false, &listing, err))
        return false;
    struct gate_request request = {.sandbox = settings->gate.sandbox, .repository = workspace};
    const cJSON *facts = settings->via ? survey_via(settings->via, &request) : survey(&request);
    const char *commit = json_text(facts, "commit", NULL);
    if (!commit)
        return fail(err, "%s", json_text(facts, "cause", "git named no commit"));
    struct strings changed = json_strings(from_head ? NULL : facts, "changed");
    struct watched watched = {.workspace = workspace,
                              .mark = text_format("%zu", conversation->memory.watched.count),
                              .from_head = from_head,
                              .ignored = json_strings(facts, "ignored")};
    struct map ignored = map_of(watched.ignored);
    watched.settled = from_head ? NULL : stamps_of(&listing, &ignored);
    const char *directory = path_join(conversation->directory, watched.mark);
    if (!remove_tree(AT_FDCWD, directory, err) || !make_directories(directory, 0700, err) ||
        !mark_save(directory, commit, &listing, &changed, err))
        return false;
    list_push(&conversation->memory.watched, watched);
    return true;
}

cJSON *watch_judge(const struct hook_settings *settings, const struct conversation *conversation,
                   const struct watched *watched)
{
    struct gate_request request = settings->gate;
    request.repository = watched->workspace;
    request.since = path_join(conversation->directory, watched->mark);
    request.affected = true;
    return judge_at(settings->via, &request);
}
