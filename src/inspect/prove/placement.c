/* Finds the directory in which a proposal's imports work, and a name that its runner collects. */
#include "inspect/prove/placement.h"

#include "common/map.h"
#include "common/path.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"
#include "inspect/syntax/scratch.h"

#include <string.h>

#define MOST_IMPORTS 50

/* Each kind of evidence outweighs all that follow it. */
enum {
    WEIGHT_IMPORT = 1 << 20,
    WEIGHT_SAME_NAME = 1 << 19,
    WEIGHT_HAS_TESTS = 1 << 18,
    WEIGHT_NEARNESS = 1 << 10,
};

static bool is_test(const struct venue *venue, const char *path, const struct placer *placer)
{
    return placer_of(path) == placer && role_of(path, venue->changes.config) == ROLE_TEST;
}

/* More for each level that the two share, and most for the target's own directory. */
static long nearness(const char *directory, const char *target)
{
    long shared = text_equal(directory, path_parent(target));
    for (; !text_equal(directory, "."); directory = path_parent(directory))
        shared += 2L * path_within(target, directory);
    return shared;
}

const char *nearest_test(const struct venue *venue, const char *target)
{
    const char *best = NULL, *stem = stem_of(target);
    const struct placer *placer = placer_of(target);
    long highest = -1;
    strings_each(path, &venue->files) {
        if (!is_test(venue, path, placer) ||
            (placer->package_of && !text_equal(path_parent(path), path_parent(target))))
            continue;
        long score = 2 * nearness(path_parent(path), target) +
                     3L * (strstr(path_base(path), stem + (*stem == '_')) != NULL);
        if (score > highest) {
            best = path;
            highest = score;
        }
    }
    return best;
}

static const char *module_path(const char *path)
{
    return placer_of(path) ? without_extension(path) : path;
}

struct survey {
    struct strings directories;
    struct map tests;   /* by directory, how many */
    struct map modules; /* every way to import a file, and each DIRECTORY:PACKAGE */
};

static struct survey survey_site(const struct venue *venue, const struct placer *placer)
{
    struct survey survey = {0};
    strings_add(&survey.directories, ".");
    strings_each(path, &venue->files) {
        const char *directory = path_parent(path);
        map_put(&survey.modules, module_path(path), path);
        if (text_equal(stem_of(path), layout_of(path)->index) ||
            text_equal(stem_of(path), "package"))
            map_put(&survey.modules, directory, path);
        if (placer_of(path) != placer)
            continue;
        long *tests = map_get(&survey.tests, directory);
        if (!tests) {
            map_put(&survey.tests, directory, tests = arena_new(long, 1));
            strings_add(&survey.directories, directory);
        }
        *tests += is_test(venue, path, placer) && *tests < WEIGHT_NEARNESS - 1;
        if (placer->package_of)
            map_put(&survey.modules,
                    text_format("%s:%s", directory,
                                placer->package_of(patched_read(&venue->changes, path))),
                    path);
    }
    /* Last, so that it wins only where an import needs it: a first test that requires "../x". */
    strings_add(&survey.directories, "test");
    return survey;
}

/* How many of its relative imports would find their files, were it at this path. */
static long count_imports(const struct survey *survey, const char *path,
                          const struct outline *outline)
{
    SCOPED_SCRATCH;
    struct strings found = {0};
    for (size_t i = 0; outline && i < outline->imports.count && found.count < MOST_IMPORTS; i++) {
        struct import import = {.module = outline->imports.items[i]->module};
        struct strings paths = {0};
        if (*import.module == '.')
            layout_of(path)->add_paths(path, &import, &paths);
        if (paths.count && map_get(&survey->modules, module_path(paths.items[0])))
            strings_add_unique(&found, import.module);
    }
    return (long)found.count;
}

const char *choose_directory(const struct venue *venue, const char *name, const char *text)
{
    const struct placer *placer = placer_of(name);
    struct survey survey = survey_site(venue, placer);
    const struct outline *outline = outline_read(name, text);
    const char *best = ".", *package = placer->package_of ? placer->package_of(text) : NULL;
    long highest = -1;
    strings_each(directory, &survey.directories) {
        const long *tests = map_get(&survey.tests, directory);
        long score = tests ? *tests : 0, nearest = 0;
        if (package)
            score += map_get(&survey.modules, text_format("%s:%s", directory, package))
                         ? WEIGHT_IMPORT
                         : 0;
        else
            score += (score ? WEIGHT_HAS_TESTS : 0) +
                     WEIGHT_IMPORT * count_imports(&survey, path_join(directory, name), outline);
        strings_each(target, &venue->targets)
            if (nearness(directory, target) > nearest)
                nearest = nearness(directory, target);
        if (placer->imports_siblings && score < WEIGHT_HAS_TESTS &&
            map_get(&survey.modules, directory) && !text_equal(directory, "."))
            nearest = 0;
        score += nearest * WEIGHT_NEARNESS +
                 (venue_has(venue, path_join(directory, name)) ? WEIGHT_SAME_NAME : 0);
        if (score > highest) {
            best = directory;
            highest = score;
        }
    }
    return best;
}

/* A name alone does not tell: test_utils.py may well be a module of the product. */
static bool is_replaceable(const struct venue *venue, const char *path)
{
    const char *text = patched_read(&venue->changes, path) ?: project_read(path);
    return text && is_test(venue, path, placer_of(path)) &&
           (name_matches(path_base(path), layout_of(path)->tests) || holds_tests(path, text));
}

const char *choose_path(const struct venue *venue, const struct suite_description *suite,
                        const char *wanted, bool may_replace)
{
    if (may_replace && is_replaceable(venue, wanted))
        return wanted;
    for (unsigned serial = 1;; serial++) {
        const char *name = placer_of(wanted)->collected_name(
            suite, path_base(wanted), serial > 1 ? text_format("_%u", serial) : "");
        const char *path = path_join(path_parent(wanted), name);
        if (!venue_has(venue, path))
            return path;
    }
}
