/* The verb `proposal`: says where each proposed file goes. The front end writes the layers. */
#include "common/path.h"
#include "inspect/prove/placement.h"
#include "inspect/verbs.h"

#include <string.h>

static bool is_proposed_test(const char *name, const char *text)
{
    return placer_of(name) &&
           (role_of(path_base(name), NULL) == ROLE_TEST || holds_tests(name, text));
}

/* It must neither replace a file of the product, nor be imported or compiled in place of one. */
static bool may_accompany(const struct venue *venue, const char *path)
{
    const cJSON *config = venue->changes.config;
    if ((placer_of(path) && placer_of(path)->package_of) ||
        (venue_has(venue, path) && role_of(path, config) != ROLE_TEST_DATA))
        return false;
    strings_each(other, &venue->files)
        if (placer_of(path) && text_equal(path_base(other), path_base(path)) &&
            role_of(other, config) == ROLE_SOURCE &&
            !(placer_of(path)->imports_siblings &&
              text_equal(stem_of(path), layout_of(path)->index)))
            return false;
    return true;
}

/* Helpers and data keep their places relative to the test. */
static void add_companions(const struct venue *venue, const cJSON *files, const char *offset,
                           struct placement *entry)
{
    json_each(file, files) {
        if (is_proposed_test(file->string, file->valuestring))
            continue;
        const char *path = path_join(offset, file->string);
        if (may_accompany(venue, path))
            list_push(&entry->companions, (struct companion){file->string, path});
        else
            strings_add(&entry->refused, file->string);
    }
}

bool verb_proposal(const struct proposal_request *request, struct proposal_reply *reply,
                   struct error *err)
{
    struct venue venue;
    if (!venue_load(&request->venue, &venue, err))
        return false;
    json_each(file, request->files) {
        const char *name = file->string, *text = file->valuestring;
        if (!is_proposed_test(name, text))
            continue;
        const char *offset = strchr(name, '/') ? "." : choose_directory(&venue, name, text);
        const char *wanted = path_join(offset, name);
        int suite = choose_suite(&venue, placer_of(name), path_parent(wanted), text);
        list_push(&reply->placed, (struct placement){.name = name, .suite = suite});
        if (suite < 0)
            continue;
        struct placement *entry = &reply->placed.items[reply->placed.count - 1];
        entry->path = choose_path(&venue, &venue.suites.items[suite], wanted, request->may_replace);
        add_companions(&venue, request->files, offset, entry);
        if (placer_of(name)->describe_test)
            placer_of(name)->describe_test(&venue, entry->path, text, entry);
    }
    reply->suites = venue.suites;
    return true;
}
