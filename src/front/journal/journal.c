#include "front/journal/journal.h"

#include "common/digest.h"
#include "common/files.h"
#include "common/json.h"
#include "common/path.h"
#include "front/cache/cache.h"
#include "front/layers/layer.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define JOURNAL_VERSION 1
#define STEPS_FILE "steps.json"
#define OLD_FILES "old"

static const char *const side_names[] = {[SIDE_OLD] = "old", [SIDE_NEW] = "new"};

static const char *journals_directory(void)
{
    return path_join(user_directory("XDG_STATE_HOME", ".local/state"), "testcell/journals");
}

static const char *journal_of(const char *workspace)
{
    return path_join(journals_directory(), digest_of(workspace, strlen(workspace)));
}

/* Also for a directory that does not exist yet. */
static bool lies_in(const char *path, const char *workspace)
{
    const char *resolved = NULL;
    while (!(resolved = resolved_path(path)) && !text_equal(path, "/"))
        path = path_parent(path);
    return resolved && path_within(resolved, workspace);
}

bool journal_lock(const char *workspace, int *lock, struct error *err)
{
    const char *directory = journals_directory();
    if (lies_in(directory, workspace))
        return fail(err,
                    "the journal %s would lie in the workspace; set XDG_STATE_HOME to a "
                    "directory outside it",
                    directory);
    if (!make_private_directory(directory, "XDG_STATE_HOME", err))
        return false;
    *lock = open(path_join(directory, "lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*lock < 0 || TEMP_FAILURE_RETRY(flock(*lock, LOCK_EX)) < 0)
        return fail_errno(err, "cannot lock %s", directory);
    return true;
}

static const char *print_steps(const struct transition *transition)
{
    cJSON *record = cJSON_CreateObject();
    json_set_number(record, "version", JOURNAL_VERSION);
    json_set_text(record, "workspace", transition->workspace);
    json_set_text(record, "temporary", transition->temporary);
    cJSON *steps = json_array_at(record, "steps");
    for (size_t i = 0; i < transition->count; i++) {
        cJSON *step = json_push_object(steps);
        json_set_text(step, "path", transition->items[i].path);
        for (size_t side = 0; side < COUNT_OF(side_names); side++) {
            cJSON *version = json_object_at(step, side_names[side]);
            json_set_text(version, "state", transition->items[i].state[side]);
            json_set_number(version, "mode", transition->items[i].mode[side]);
        }
    }
    return json_print_exact(record);
}

static bool read_steps(const char *path, struct transition *transition, struct error *err)
{
    cJSON *record = NULL;
    if (!json_read_file(path, GIB, &record, err))
        return false;
    if (json_int(record, "version", 0) != JOURNAL_VERSION)
        return fail(err, "another version of testcell wrote its journal");
    transition->temporary = path_base(json_text(record, "temporary", ""));
    json_each(item, json_get(record, "steps")) {
        struct step step = {.path = json_text(item, "path", "")};
        for (size_t side = 0; side < COUNT_OF(side_names); side++) {
            const cJSON *version = json_get(item, side_names[side]);
            step.state[side] = json_text(version, "state", NULL);
            step.mode[side] = (mode_t)json_int(version, "mode", 0) & 0777;
        }
        if (!path_is_plain(step.path) || !step.state[SIDE_OLD] || !step.state[SIDE_NEW])
            return fail(err, "its journal is damaged");
        list_push(transition, step);
    }
    return true;
}

static bool save_old_file(int workspace, int saved, const char *path)
{
    SCOPED_FD parent = open_parent_beneath(saved, path, true);
    if (parent < 0 || !copy_leaf(workspace, path, parent, path_base(path), 0600) ||
        !sync_at(parent, path_base(path)))
        return false;
    do {
        path = path_parent(path);
        if (!sync_at(saved, path))
            return false;
    } while (!text_equal(path, "."));
    return true;
}

bool journal_begin(const struct transition *transition, struct error *err)
{
    const char *journal = journal_of(transition->workspace), *old = path_join(journal, OLD_FILES);
    if (file_exists(path_join(journal, STEPS_FILE)))
        return fail(err, "another --apply was interrupted here meanwhile; run again");
    if (!remove_tree(AT_FDCWD, journal, err) || !make_directories(old, 0700, err))
        return false;
    SCOPED_FD workspace = open_root(transition->workspace);
    SCOPED_FD saved = open_root(old);
    for (size_t i = 0; i < transition->count; i++) {
        const struct step *step = &transition->items[i];
        if (state_is_leaf(step->state[SIDE_OLD]) && !save_old_file(workspace, saved, step->path))
            return fail_errno(err, "cannot save %s in %s", step->path, old);
    }
    const char *text = print_steps(transition), *draft = path_join(journal, "draft");
    if (!file_write(draft, text, strlen(text), 0600, err))
        return false;
    if (!sync_at(AT_FDCWD, draft) || rename(draft, path_join(journal, STEPS_FILE)) < 0 ||
        !sync_at(AT_FDCWD, journal) || !sync_at(AT_FDCWD, path_parent(journal)))
        return fail_errno(err, "cannot write the journal %s", journal);
    return true;
}

bool journal_end(const char *workspace, struct error *err)
{
    const char *journal = journal_of(workspace);
    if (unlink(path_join(journal, STEPS_FILE)) < 0 && errno != ENOENT)
        return fail_errno(err, "cannot end the journal %s", journal);
    /* Without its steps it is only litter, which the next run clears too. */
    struct error ignored;
    sync_at(AT_FDCWD, journal);
    remove_tree(AT_FDCWD, journal, &ignored);
    return true;
}

/* Only their author can tell which version the edits were made to, so say it once and keep both. */
static bool set_aside(const char *workspace, const struct strings *edited, const char *outcome,
                      struct error *err)
{
    const char *journal = journal_of(workspace);
    const char *kept = path_join(path_parent(journal), text_format("kept-%s", random_name(8)));
    if (rename(journal, kept) < 0)
        return fail_errno(err, "cannot set the journal %s aside", journal);
    return fail(err,
                "an --apply did not finish, and there have been edits since to %s. Those were left "
                "as they are, and the patch's other files are %s. Check the edits against the old "
                "versions in %s/" OLD_FILES ", then run again",
                text_shorten(strings_join(edited, ", "), 600), outcome, kept);
}

static bool explain_stuck(const char *workspace, struct error *err)
{
    return fail(err,
                "cannot undo an unfinished --apply: %s. The old files are in %s/" OLD_FILES
                "; mend the cause and run again, or remove that journal to keep the tree as it is",
                err->message, journal_of(workspace));
}

bool journal_undo(const struct transition *transition, struct error *err)
{
    const char *workspace = transition->workspace;
    transition_remove_temporaries(transition);
    if (!transition_move(transition, SIDE_OLD, path_join(journal_of(workspace), OLD_FILES), err))
        return explain_stuck(workspace, err);
    struct strings edited = transition_strays(transition, SIDE_OLD);
    return edited.count ? set_aside(workspace, &edited, "as they were before it", err)
                        : journal_end(workspace, err);
}

bool journal_settle(const char *workspace, struct error *err)
{
    const char *journal = journal_of(workspace), *steps = path_join(journal, STEPS_FILE);
    if (!file_exists(journal))
        return true;
    SCOPED_FD lock = -1;
    bool locked = journal_lock(workspace, &lock, err) && access(journal, W_OK) == 0;
    if (!file_exists(steps))
        return !locked || journal_end(workspace, err);
    struct transition transition = {.workspace = workspace};
    if (!read_steps(steps, &transition, err))
        return explain_stuck(workspace, err);
    /* A journal that cannot be ended is no obstacle, as long as the tree is whole. */
    if (!locked)
        return !transition_strays(&transition, SIDE_OLD).count ||
               !transition_strays(&transition, SIDE_NEW).count ||
               fail(err,
                    "an --apply did not finish; make %s yours and writable, so that it can be "
                    "undone",
                    path_parent(journal));
    if (!transition_unfinished(&transition)) {
        transition_remove_temporaries(&transition);
        struct strings edited = transition_strays(&transition, SIDE_NEW);
        return edited.count ? set_aside(workspace, &edited, "patched", err)
                            : journal_end(workspace, err);
    }
    if (!journal_undo(&transition, err))
        return false;
    fputs("testcell: an earlier --apply was interrupted, and has been undone\n", stderr);
    return true;
}
