/* The tree that proposals go into, and the suites that can run them. */
#include "common/files.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/checks/tests/tests.h"
#include "inspect/frameworks/framework.h"
#include "inspect/prove/placement.h"

bool venue_load(const struct venue_request *request, struct venue *venue, struct error *err)
{
    *venue = (struct venue){.targets = request->targets, .suites = request->change.suites};
    if (!change_set_load(&request->change, &venue->changes, err))
        return false;
    struct strings files = patched_files(&venue->changes);
    strings_each(path, &files) {
        bool own = true;
        strings_each(directory, &request->foreign)
            own = own && !path_within(path, directory);
        if (own)
            strings_add(&venue->files, path);
    }
    return true;
}

bool venue_has(const struct venue *venue, const char *path)
{
    for (size_t i = 0; i < venue->changes.count; i++)
        if (path_within(venue->changes.items[i].path, path))
            return true;
    return file_exists(path) || link_target(AT_FDCWD, path);
}

const struct placer *placer_of(const char *path)
{
    const struct language *language = language_of(path, NULL, 0);
    return language && language->placer &&
                   word_in(path_extension(path), language->placer->extensions)
               ? language->placer
               : NULL;
}

bool holds_tests(const char *path, const char *text)
{
    SCOPED_SCRATCH;
    struct tests tests = tests_find(path, outline_read(path, text));
    for (size_t i = 0; i < tests.count; i++)
        if (!tests.items[i]->is_helper)
            return true;
    return false;
}

/* The innermost directory that has the manifest, or NULL. */
static const char *project_of(const struct venue *venue, const char *directory,
                              const char *manifest)
{
    for (; !patched_read(&venue->changes, path_join(directory, manifest));
         directory = path_parent(directory))
        if (text_equal(directory, "."))
            return NULL;
    return directory;
}

int choose_suite(struct venue *venue, const struct placer *placer, const char *directory,
                 const char *text)
{
    int best = -1, count = 0;
    const char *innermost = NULL;
    const char *module = placer->manifest ? project_of(venue, directory, placer->manifest) : NULL;
    list_each(suite, &venue->suites) {
        const char *home = suite->directory;
        if (placer->can_run(suite, text) && path_within(directory, home) &&
            (!module || text_equal(home, module)) &&
            (!innermost || !path_within(innermost, home))) {
            best = count;
            innermost = home;
        }
        count++;
    }
    if (best >= 0 || (placer->manifest && !module))
        return best;
    struct steps steps =
        steps_parse(placer->usual_command(text), &(struct step){.directory = module ?: "."});
    return suites_of_steps(&steps, NULL, &venue->suites) ? count : -1;
}
