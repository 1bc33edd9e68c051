/* Finds the directory in which a proposal's imports work, and a name that its runner collects. */
#include "inspect/prove/placement.h"

#include "common/map.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"

#include <string.h>

#define MOST_IMPORTS 50

/* Each kind of evidence outweighs all that follow it. */
enum {
    WEIGHT_IMPORT = 1 << 20,
    WEIGHT_SAME_NAME = 1 << 19,
    WEIGHT_HAS_TESTS = 1 << 18,
    WEIGHT_NEARNESS = 1 << 10,
};

static bool is_test(const struct venue *venue, const char *path, enum test_language language)
{
    return test_language_of(path) == language && role_of(path, venue->changes.config) == ROLE_TEST;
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
    enum test_language language = test_language_of(target);
    long highest = -1;
    strings_each(path, &venue->files) {
        if (!is_test(venue, path, language) ||
            (language == TESTS_GO && !text_equal(path_parent(path), path_parent(target))))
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

/* What the text imports, as paths from its own directory. */
static struct strings local_imports(enum test_language language, const char *text)
{
    struct strings imports = {0}, lines = text_split(text, '\n');
    strings_each(whole, &lines) {
        const char *line = text_trim(whole), *name = strchr(line, ' ');
        if (language == TESTS_PYTHON && text_starts(line, "from .")) {
            size_t dots = strspn(++name, ".");
            const char *path = text_copy(name + dots, strcspn(name + dots, ". "));
            for (path = *path ? path : "__init__"; dots > 1; dots--)
                path = path_join("..", path);
            strings_add(&imports, path);
        }
        for (const char *at = line; language == TESTS_JAVASCRIPT && (at = strpbrk(at, "'\""));)
            if (*++at == '.' && (strstr(line, "require") || find_word(line, line, "from") ||
                                 text_starts(line, "import")))
                strings_add(&imports, text_copy(at, strcspn(at, "'\"")));
    }
    imports.count = imports.count > MOST_IMPORTS ? MOST_IMPORTS : imports.count;
    return imports;
}

static const char *module_path(const char *path)
{
    return test_language_of(path) ? text_copy(path, (size_t)(path_extension(path) - path)) : path;
}

struct survey {
    struct strings directories;
    struct map tests;   /* by directory, how many */
    struct map modules; /* every way to import a file, and Go's DIRECTORY:PACKAGE */
};

static struct survey survey_site(const struct venue *venue, enum test_language language)
{
    struct survey survey = {0};
    strings_add(&survey.directories, ".");
    strings_each(path, &venue->files) {
        const char *directory = path_parent(path);
        map_put(&survey.modules, module_path(path), path);
        if (text_is(stem_of(path), "index", "__init__", "package"))
            map_put(&survey.modules, directory, path);
        if (test_language_of(path) != language)
            continue;
        long *tests = map_get(&survey.tests, directory);
        if (!tests) {
            map_put(&survey.tests, directory, tests = arena_new(long, 1));
            strings_add(&survey.directories, directory);
        }
        *tests += is_test(venue, path, language) && *tests < WEIGHT_NEARNESS - 1;
        const char *package =
            language == TESTS_GO ? go_package_of(patched_read(&venue->changes, path)) : NULL;
        if (package) {
            map_put(&survey.modules, text_format("%s:%s", directory, package), path);
            map_put(&survey.modules, text_format("%s:%s_test", directory, package), path);
        }
    }
    /* Last, so that it wins only where an import needs it: a first test that requires "../x". */
    strings_add(&survey.directories, "test");
    return survey;
}

const char *choose_directory(const struct venue *venue, const char *name, const char *text)
{
    enum test_language language = test_language_of(name);
    struct survey survey = survey_site(venue, language);
    struct strings imports = local_imports(language, text);
    const char *best = ".", *package = go_package_of(text);
    long highest = -1;
    strings_each(directory, &survey.directories) {
        const long *tests = map_get(&survey.tests, directory);
        long score = tests ? *tests : 0, nearest = 0;
        if (language == TESTS_GO)
            score += map_get(&survey.modules, text_format("%s:%s", directory, package))
                         ? WEIGHT_IMPORT
                         : 0;
        else if (score)
            score += WEIGHT_HAS_TESTS;
        strings_each(import, &imports)
            if (map_get(&survey.modules, module_path(path_normalise(path_join(directory, import)))))
                score += WEIGHT_IMPORT;
        strings_each(target, &venue->targets)
            if (nearness(directory, target) > nearest)
                nearest = nearness(directory, target);
        /* Outside a package, Python imports a module from beside the test. */
        if (language == TESTS_PYTHON && score < WEIGHT_HAS_TESTS &&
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

/* `serial` tells it from a file that is in the way. */
static const char *collected_name(const struct suite_description *suite, const char *name,
                                  const char *serial)
{
    const char *extension = path_extension(name), *stem = stem_of(name);
    if (test_language_of(name) == TESTS_PYTHON)
        return text_format("%s%s%s.py", text_starts(stem, "test") ? "" : "test_", stem, serial);
    const char *sample = path_base(json_text(suite->own, "sample", "a.test.js"));
    if (test_language_of(name) == TESTS_GO)
        sample = "a_test.go";
    static const char *const endings[] = {".test", ".spec", "_test", "-test"};
    const char *ending = NULL;
    stem = module_path(name);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (text_ends(stem, endings[i]))
            stem = text_copy(stem, strlen(stem) - strlen(endings[i]));
        if (text_ends(module_path(sample), endings[i]))
            ending = endings[i];
    }
    return text_format(
        "%s%s%s%s", stem, serial,
        ending ? ending : text_copy(name + strlen(stem), (size_t)(extension - name) - strlen(stem)),
        extension);
}

/* A name alone does not tell: test_utils.py may well be a module of the product. */
static bool is_replaceable(const struct venue *venue, const char *path)
{
    const char *text = patched_read(&venue->changes, path) ?: project_read(path);
    return text && is_test(venue, path, test_language_of(path)) &&
           (text_ends(path, "_test.go") || holds_tests(path, text));
}

const char *choose_path(const struct venue *venue, const struct suite_description *suite,
                        const char *wanted, bool may_replace)
{
    if (may_replace && is_replaceable(venue, wanted))
        return wanted;
    for (unsigned serial = 1;; serial++) {
        const char *name =
            collected_name(suite, path_base(wanted), serial > 1 ? text_format("_%u", serial) : "");
        const char *path = path_join(path_parent(wanted), name);
        if (!venue_has(venue, path))
            return path;
    }
}
