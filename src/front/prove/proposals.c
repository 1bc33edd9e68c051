/* Proposed files: read from the caller's directory, made into layers, and saved. */
#include "common/digest.h"
#include "common/files.h"
#include "common/listing.h"
#include "common/path.h"
#include "front/cache/cache.h"
#include "front/layers/layer.h"
#include "front/prove/proof.h"
#include "front/sandbox/inspect.h"

#include <string.h>
#include <sys/stat.h>

#define MOST_FILES 500
#define LARGEST_FILE (2 * MIB)

static bool is_clutter(const char *path)
{
    return path_has_component(path, "__pycache__") || path_has_component(path, "node_modules") ||
           path[0] == '.' || strstr(path, "/.");
}

bool proposals_read(const char *directory, cJSON **files, struct error *err)
{
    const char *root = resolved_path(directory);
    struct tree_listing listing;
    if (!root || !is_directory(root))
        return fail(err, "--proposals: %s is not a directory", directory);
    if (!listing_read(root, false, &listing, err))
        return false;
    *files = cJSON_CreateObject();
    for (size_t i = 0, count = 0; i < listing.count; i++) {
        const char *path = listing.items[i]->path;
        struct buffer content;
        if (!entry_is_leaf(listing.items[i]) || is_clutter(path))
            continue;
        if (!S_ISREG(listing.items[i]->mode))
            return fail(err, "--proposals: %s is not a plain file; put a copy in its place", path);
        if (++count > MOST_FILES)
            return fail(err, "--proposals: %s holds more than %d files", directory, MOST_FILES);
        if (!file_read_beneath(root, path, LARGEST_FILE, &content, err))
            return fail_context(err, "--proposals");
        if (strlen(buffer_text(&content)) != content.length)
            return fail(err, "--proposals: %s is not text; keep binary data in the repository",
                        path);
        json_set_text(*files, path, content.data);
    }
    return true;
}

/* In a layer, a directory hides the file or link below it, and a file hides a directory. */
static bool is_safe_place(const struct proof *proof, const char *path)
{
    const struct subject *subject = &proof->gate.subject;
    if (!path || !path_is_plain(path) || path_has_component(path, ".git") ||
        entry_is_directory(listing_find(subject->base, path)) ||
        entry_is_directory(listing_find(subject->patched, path)) ||
        strings_contain(&proof->targets, path))
        return false;
    while (!text_equal(path = path_parent(path), "."))
        if (entry_is_leaf(listing_find(subject->base, path)) ||
            entry_is_leaf(listing_find(subject->patched, path)))
            return false;
    return true;
}

static bool write_files(const char *root, const cJSON *files, struct error *err)
{
    json_each(file, files)
        if (!file_write_beneath(root, file->string, file->valuestring, strlen(file->valuestring),
                                0644, err))
            return false;
    return true;
}

static bool make_layer(struct proof *proof, struct proposal *proposal,
                       const struct placement *entry, const cJSON *files, struct error *err)
{
    struct strings refused = entry->refused;
    json_set_text(proposal->files, proposal->path, proposal->text);
    list_each(companion, &entry->companions) {
        if (is_safe_place(proof, companion->path))
            json_set_text(proposal->files, companion->path,
                          json_text(files, companion->name, NULL));
        else
            strings_add(&refused, companion->name);
    }
    strings_each(name, &refused)
        strings_add_unique(&proof->notes,
                           text_format("%s was left out: it holds no test, and could stand in for "
                                       "the project's own code",
                                       name));
    if (!sandbox_new_directory(&proof->gate.sandbox, &proposal->layer, err))
        return false;
    strings_each(path, &entry->hidden)
        if (is_safe_place(proof, path) && !layer_delete(proposal->layer, path, err))
            return false;
    return write_files(proposal->layer, proposal->files, err);
}

bool proposals_place(struct proof *proof, const cJSON *files, struct proposals *placed,
                     struct error *err)
{
    struct job job;
    /* The caller may send a new version of a test file. A model has seen too little to do so. */
    struct proposal_request request = {proof_venue(proof, &job), json_copy(files),
                                       .may_replace = proof->request->proposals};
    struct proposal_reply reply;
    if (!ask_inspector(&proof->gate.sandbox, &job, proposal, &request, &reply, err) ||
        !proof_add_suites(proof, &reply.suites, err))
        return false;
    list_each(entry, &reply.placed) {
        struct proposal *proposal = arena_new(struct proposal, 1);
        *proposal = (struct proposal){.name = entry->name,
                                      .text = json_text(files, entry->name, ""),
                                      .path = entry->path,
                                      .files = cJSON_CreateObject(),
                                      .tests = entry->tests,
                                      .suite = (size_t)entry->suite};
        if (proposal->suite >= proof->gate.project.suites.count ||
            !is_safe_place(proof, proposal->path))
            proposal->path = NULL;
        else if (!make_layer(proof, proposal, entry, files, err))
            return false;
        list_push(placed, proposal);
        list_push(&proof->proposals, proposal);
    }
    return true;
}

/* The first file that is there with other content, or NULL. */
static const char *in_the_way(const char *directory, const cJSON *files)
{
    json_each(file, files) {
        struct buffer content;
        struct error unreadable;
        if (file_exists(path_join(directory, file->string)) &&
            !(file_read_beneath(directory, file->string, LARGEST_FILE, &content, &unreadable) &&
              text_equal(buffer_text(&content), file->valuestring)))
            return file->string;
    }
    return NULL;
}

static bool save(struct proof *proof, const char *directory, const cJSON *files, struct error *err)
{
    if (!make_directories(directory, 0755, err))
        return false;
    const char *root = resolved_path(directory) ?: directory, *blocked = in_the_way(root, files);
    if (blocked)
        return fail(err, "%s is already there, with other content", blocked);
    if (!write_files(root, files, err))
        return false;
    proof->kept = root;
    return true;
}

/* Tests that broke the change always go somewhere, so that the failure can be reproduced. */
bool proposals_keep(struct proof *proof, struct error *err)
{
    const char *wanted = proof->request->keep_tests, *cache = NULL;
    cJSON *files = cJSON_CreateObject();
    for (size_t i = 0; i < proof->proposals.count; i++) {
        const struct proposal *proposal = proof->proposals.items[i];
        bool ran = proposal->passed;
        for (size_t j = 0; j < proposal->failures.count; j++)
            ran = ran || proposal->failures.items[j].sorting != SORTED_BROKEN_TEST;
        json_each(file, ran && !proposal->superseded ? proposal->files : NULL)
            json_set_text(files, file->string, file->valuestring);
    }
    if (!json_first(files) || (wanted && save(proof, wanted, files, err)))
        return true;
    if (wanted)
        strings_add(&proof->notes,
                    text_format("the tests were not saved in %s: %s", wanted, err->message));
    else if (!proof_count(proof, SORTED_REGRESSION) && !proof_count(proof, SORTED_GAP))
        return true;
    const char *text = json_print_exact(files);
    if (!cache_directory("proposals", &cache, err) ||
        !save(proof, text_format("%s/%.16s", cache, digest_of(text, strlen(text))), files, err))
        strings_add(&proof->notes, text_format("the tests were not saved: %s", err->message));
    return true;
}
