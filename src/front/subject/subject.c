#include "front/subject/subject.h"

#include "common/files.h"
#include "common/path.h"
#include "common/secrets.h"
#include "front/cache/cache.h"
#include "front/journal/journal.h"
#include "front/layers/copy.h"
#include "front/layers/layer.h"
#include "front/sandbox/backend.h"
#include "front/sandbox/inspect.h"
#include "front/subject/generated.h"
#include "front/subject/mark.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_PATCH (64 * MIB)

static bool stack_directory(const struct tree_listing **tree, const char *layer, struct error *err)
{
    struct tree_listing listing;
    if (!listing_read(layer, true, &listing, err))
        return false;
    *tree = layer_stack(*tree, &listing);
    return true;
}

/* Copied from what jobs may see, so never a hidden credential. */
static bool freeze(struct sandbox *sandbox, const struct subject *subject, struct error *err)
{
    struct differences copies = {0};
    struct strings wanted = sandbox->frozen;
    sandbox->frozen = (struct strings){0};
    strings_each(path, &wanted) {
        const struct tree_entry *entry = listing_find(subject->base, path);
        if (!entry || !S_ISREG(entry->mode))
            continue;
        list_push(&copies, (struct difference){path, NULL, entry});
        strings_add(&sandbox->frozen, path);
    }
    const char *layer = NULL;
    if (!copies.count)
        return true;
    if (!sandbox_new_directory(sandbox, &layer, err) || !layer_write(layer, &copies, err))
        return false;
    struct strings layers = {0};
    strings_add(&layers, layer);
    strings_extend(&layers, &sandbox->options.run.layers);
    sandbox->options.run.layers = layers;
    return true;
}

/* The runner would copy another user's workspace for each job. This copy follows the listing, so
 * a change in between shows as any other does. */
static bool copy_if_foreign(struct sandbox *sandbox, const struct tree_listing *listing,
                            struct error *err)
{
    struct stat top;
    if (geteuid() == 0 || !sandbox->backend->isolated || stat(sandbox->workspace, &top) < 0 ||
        (top.st_uid == geteuid() && top.st_gid == getegid()) ||
        (sandbox->copied && !listing_touched(sandbox->copied, listing).count))
        return true;
    const char *holder = NULL;
    if (!sandbox_new_directory(sandbox, &holder, err))
        return false;
    sandbox->copied = listing;
    sandbox->workspace_copy = path_join(holder, "workspace");
    return copy_readable(sandbox->workspace, sandbox->workspace_copy, err) ||
           fail_context(err, "the workspace is another user's, so the tests need a copy of it");
}

bool subject_of_workspace(struct sandbox *sandbox, struct subject *subject, struct error *err)
{
    *subject = (struct subject){.workspace = sandbox->workspace,
                                .listing = arena_new(struct tree_listing, 1)};
    if (!journal_settle(sandbox->workspace, err) ||
        !listing_read(sandbox->workspace, false, subject->listing, err) ||
        !copy_if_foreign(sandbox, subject->listing, err) ||
        !hide_credentials(sandbox, subject->listing, &subject->base, err) ||
        !freeze(sandbox, subject, err))
        return false;
    if (listing_find(subject->listing, ".git")) {
        sandbox->git = arena_new(struct commit_request, 1);
        *sandbox->git = (struct commit_request){.git = git_settings_of(subject), .scan = true};
        sandbox->commits = (struct map){0};
    }
    strings_each(layer, &sandbox->options.run.layers)
        if (!stack_directory(&subject->base, layer, err))
            return false;
    subject->patched = subject->base;
    /* One level down: the runner masks credentials' names at the top of a directory that it shows.
     */
    const char *holder = NULL;
    if (!sandbox_new_directory(sandbox, &holder, err))
        return false;
    subject->patch_layer = path_join(holder, "tree");
    return make_directories(subject->patch_layer, 0755, err);
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp(((const struct change *)a)->path, ((const struct change *)b)->path);
}

/* Jobs and --apply get a layer of our own writing, so the two cannot read it differently. */
static bool set_patched(struct sandbox *sandbox, const struct tree_listing *patched,
                        struct subject *subject, struct error *err)
{
    struct differences differences = tree_differences(subject->base, patched);
    for (size_t i = 0; i < differences.count; i++) {
        const struct difference *difference = &differences.items[i];
        bool was = entry_is_leaf(difference->before), is = entry_is_leaf(difference->after);
        enum change_status status = !was ? CHANGE_ADDED : is ? CHANGE_MODIFIED : CHANGE_DELETED;
        if (was || is)
            list_push(&subject->changes, (struct change){difference->path, status});
        if (is && credential_file(difference->path) &&
            !listing_find(subject->listing, difference->path))
            strings_add(&sandbox->show, difference->path);
    }
    if (subject->changes.count > 1)
        qsort(subject->changes.items, subject->changes.count, sizeof(struct change),
              compare_changes);
    for (size_t i = 0; i < subject->changes.count; i++)
        map_put(&subject->changes.by_path, subject->changes.items[i].path,
                &subject->changes.items[i]);
    subject->patched = subject->base;
    return layer_write(subject->patch_layer, &differences, err) &&
           stack_directory(&subject->patched, subject->patch_layer, err);
}

const char *personal_ignores(void)
{
    struct buffer text;
    struct error absent;
    const char *path = path_join(user_directory("XDG_CONFIG_HOME", ".config"), "git/ignore");
    return file_read(path, MIB, &text, &absent) ? buffer_text(&text) : NULL;
}

struct git_settings git_settings_of(const struct subject *subject)
{
    struct git_settings settings = {.ignored = generated_patterns(subject->listing)};
    strings_add_all(&settings.ignored, personal_ignores());
    return settings;
}

/* The working tree as it would be with a commit, or the index, checked out. */
static bool check_out(struct sandbox *sandbox, const struct subject *subject,
                      const struct checkout_request *request, const struct tree_listing **tree,
                      struct error *err)
{
    struct job job = {0};
    struct checkout_reply reply;
    struct tree_listing layer;
    if (!sandbox_new_directory(sandbox, &job.keep_changes, err) ||
        !ask_inspector(sandbox, &job, checkout, request, &reply, err) ||
        !listing_read(job.keep_changes, true, &layer, err))
        return false;
    struct map kept = map_of(reply.kept);
    struct tree_listing written = {0};
    for (size_t i = 0; i < layer.count; i++)
        if (!map_get(&kept, layer.items[i]->path))
            list_push(&written, layer.items[i]);
    *tree = layer_stack(subject->base, &written);
    if (sandbox->git) {
        sandbox->git->base = reply.commit;
        sandbox->git->on_base = request->commit && !reply.unborn;
    }
    return true;
}

/* `uncommitted` is a layer that goes on the commit, or NULL. */
static bool set_base(struct sandbox *sandbox, const struct checkout_request *request,
                     const char *uncommitted, struct subject *subject, struct error *err)
{
    const struct tree_listing *committed = NULL;
    if (!check_out(sandbox, subject, request, &committed, err) ||
        (uncommitted && !stack_directory(&committed, uncommitted, err)))
        return false;
    struct differences differences = tree_differences(subject->base, committed);
    if (differences.count == 0)
        return true;
    const char *layer = NULL;
    if (!sandbox_new_directory(sandbox, &layer, err) || !layer_write(layer, &differences, err) ||
        !stack_directory(&subject->base, layer, err))
        return false;
    strings_add(&subject->base_layers, layer);
    subject->patched = subject->base;
    return true;
}

/* git names a temporary index to the hooks of `commit -a` and `commit PATH`. */
static bool name_index(const char *workspace, const char **index, struct error *err)
{
    const char *chosen = getenv("GIT_INDEX_FILE");
    if (!chosen || !*chosen)
        return true;
    const char *path = chosen[0] == '/' ? chosen : path_join(workspace, chosen);
    const char *directory = resolved_path(path_parent(path));
    if (!directory)
        return fail_errno(err, "cannot use GIT_INDEX_FILE=%s", chosen);
    path = path_join(directory, path_base(path));
    *index = path_within(path, workspace) ? path_below(path, workspace) : path;
    return true;
}

bool subject_of_checkout(struct sandbox *sandbox, bool staged, const char *against,
                         struct subject *subject, struct error *err)
{
    if (!subject_of_workspace(sandbox, subject, err))
        return false;
    const struct tree_listing *patched = subject->base;
    struct checkout_request request = {
        .git = git_settings_of(subject), .against = against, .staged = staged, .to_index = true};
    if (!name_index(sandbox->workspace, &request.git.index, err) ||
        (staged && !check_out(sandbox, subject, &request, &patched, err)))
        return false;
    request.to_index = false;
    request.judged = !staged;
    return set_base(sandbox, &request, NULL, subject, err) &&
           set_patched(sandbox, patched, subject, err);
}

bool subject_since_mark(struct sandbox *sandbox, const char *directory, struct subject *subject,
                        struct error *err)
{
    struct mark mark;
    const char *layer = NULL;
    if (!mark_load(directory, &mark, err) || !subject_of_workspace(sandbox, subject, err) ||
        !sandbox_new_directory(sandbox, &layer, err) || !mark_unpack(directory, &mark, layer, err))
        return false;
    const struct tree_listing *patched = subject->base;
    struct checkout_request request = {
        .git = git_settings_of(subject), .commit = mark.commit, .judged = true};
    return set_base(sandbox, &request, layer, subject, err) &&
           set_patched(sandbox, patched, subject, err);
}

bool names_range(const char *operand)
{
    return strstr(operand, "..") && !path_has_component(operand, "..") && !file_exists(operand);
}

bool subject_of_range(struct sandbox *sandbox, const char *range, struct subject *subject,
                      struct error *err)
{
    const char *dots = strstr(range, "..");
    if (!dots || !checkout_top(sandbox->workspace))
        return fail(err, "%s is no file, nor a range of commits in a git repository", range);
    if (!subject_of_workspace(sandbox, subject, err))
        return false;
    bool forked = dots[2] == '.';
    const char *first = dots > range ? text_copy(range, (size_t)(dots - range)) : "HEAD";
    const char *last = dots[2 + forked] ? dots + 2 + forked : "HEAD";
    struct checkout_request head = {.git = git_settings_of(subject), .commit = last}, base = head;
    *(forked ? &base.against : &base.commit) = first;
    const struct tree_listing *patched = NULL;
    struct tree_listing layer;
    /* The commits may be a stranger's, so they get a patch's guards. */
    return check_out(sandbox, subject, &head, &patched, err) &&
           set_base(sandbox, &base, NULL, subject, err) &&
           set_patched(sandbox, patched, subject, err) &&
           listing_read(subject->patch_layer, true, &layer, err) &&
           guard_patch(sandbox, subject->base, &layer, subject->patched, &subject->invalid, err);
}

bool patch_read(const char *path, struct buffer *patch, struct error *err)
{
    if (!text_equal(path, "-"))
        return file_read(path, LARGEST_PATCH, patch, err);
    if (isatty(STDIN_FILENO))
        return fail(err, "'-' reads the patch from a pipe, but standard input is a terminal");
    *patch = (struct buffer){.limit = LARGEST_PATCH};
    return buffer_read(patch, STDIN_FILENO, "the patch", err);
}

static bool apply_patch(struct sandbox *sandbox, const struct buffer *patch,
                        struct subject *subject, struct error *err)
{
    const char *directory = NULL;
    if (!sandbox_new_directory(sandbox, &directory, err))
        return false;
    const char *copy = path_join(directory, "patch");
    struct job job = {.layers = subject->base_layers};
    strings_add(&job.exposure.ro, directory);
    struct apply_reply reply;
    struct tree_listing layer;
    if (!file_write(copy, patch->data, patch->length, 0644, err) ||
        !sandbox_new_directory(sandbox, &job.keep_changes, err) ||
        !ask_inspector(sandbox, &job, apply, &(struct apply_request){copy}, &reply, err) ||
        !listing_read(job.keep_changes, true, &layer, err))
        return false;
    subject->repairs = reply.repairs;
    subject->invalid.reason = reply.invalid;
    subject->invalid.path = reply.path;
    if (subject->invalid.reason) {
        /* To git, a hidden file is merely missing. */
        if (subject->invalid.path)
            refuse_hidden(sandbox, subject->invalid.path, &subject->invalid);
        return true;
    }
    const struct tree_listing *patched = layer_stack(subject->base, &layer);
    if (!guard_patch(sandbox, subject->base, &layer, patched, &subject->invalid, err) ||
        (!subject->invalid.reason && !set_patched(sandbox, patched, subject, err)))
        return false;
    if (!subject->invalid.reason && subject->changes.count == 0)
        subject->invalid.reason = "the patch changes nothing";
    return true;
}

bool subject_of_patch(struct sandbox *sandbox, const struct buffer *patch, const char *base_ref,
                      struct subject *subject, struct error *err)
{
    if (!subject_of_workspace(sandbox, subject, err))
        return false;
    if (base_ref) {
        struct checkout_request request = {.git = git_settings_of(subject), .commit = base_ref};
        if (!set_base(sandbox, &request, NULL, subject, err))
            return false;
    }
    return apply_patch(sandbox, patch, subject, err);
}

bool subject_cover(struct sandbox *sandbox, const char *layer, struct subject *subject,
                   struct error *err)
{
    struct tree_listing cover;
    const char *holder = NULL;
    if (!listing_read(layer, true, &cover, err) || !sandbox_new_directory(sandbox, &holder, err))
        return false;
    const struct tree_listing *patched = layer_stack(subject->patched, &cover);
    subject->base = layer_stack(subject->base, &cover);
    strings_add(&subject->base_layers, layer);
    subject->changes = (struct changes){0};
    subject->patch_layer = path_join(holder, "tree");
    return make_directories(subject->patch_layer, 0755, err) &&
           set_patched(sandbox, patched, subject, err);
}

bool subject_history(struct sandbox *sandbox, const char *against, struct history_reply *history,
                     struct error *err)
{
    struct subject subject;
    if (!subject_of_workspace(sandbox, &subject, err))
        return false;
    struct history_request request = {git_settings_of(&subject), against};
    return ask_inspector(sandbox, &(struct job){0}, history, &request, history, err);
}

const char *checkout_top(const char *directory)
{
    for (const char *top = resolved_path(directory); top; top = path_parent(top)) {
        if (file_exists(path_join(top, ".git")))
            return top;
        if (text_equal(top, "/"))
            break;
    }
    return NULL;
}
