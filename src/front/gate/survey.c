#include "front/gate/survey.h"

#include "common/path.h"
#include "front/sandbox/inspect.h"
#include "front/subject/generated.h"
#include "front/subject/subject.h"

/* The large ones lie near the top, or hold installed packages. */
static struct strings likely_ignored(const struct tree_listing *tree)
{
    struct strings paths = {0};
    const char *installed = NULL;
    for (size_t i = 0; i < tree->count; i++) {
        const struct tree_entry *entry = tree->items[i];
        if (!entry_is_directory(entry) || (installed && path_within(entry->path, installed)) ||
            path_names_git(entry->path))
            continue;
        installed = is_installed_directory(tree, entry) ? entry->path : NULL;
        if (installed || text_split(entry->path, '/').count <= 3)
            strings_add(&paths, entry->path);
    }
    return paths;
}

static bool ask(struct sandbox *sandbox, cJSON *record, struct error *err)
{
    struct subject subject;
    if (!subject_of_checkout(sandbox, false, NULL, &subject, err))
        return false;
    struct ignored_request request = {git_settings_of(&subject), likely_ignored(subject.listing)};
    struct ignored_reply reply;
    if (!ask_inspector(sandbox, &(struct job){0}, ignored, &request, &reply, err))
        return false;
    struct strings changed = {0};
    list_each(change, &subject.changes)
        strings_add(&changed, change->path);
    json_set_text(record, "verdict", "PASS");
    json_set_text(record, "commit", sandbox->git ? sandbox->git->base : NULL);
    json_set_strings(record, "changed", &changed);
    json_set_strings(record, "ignored", &reply.ignored);
    return true;
}

cJSON *survey(const struct gate_request *request)
{
    struct sandbox sandbox;
    struct error err;
    cJSON *record = cJSON_CreateObject();
    bool answered = sandbox_open(&sandbox, &request->sandbox, request->repository, &err) &&
                    ask(&sandbox, record, &err);
    sandbox_close(&sandbox);
    return answered ? record : record_stopped(err.message);
}
