/* Reads Go's coverage profiles, whose lines are "FILE:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT". */
#include "common/path.h"
#include "inspect/formats/lines.h"
#include "inspect/languages/go/runners/go.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_BLOCK 100000

struct block {
    const char *path;
    unsigned long first, last;
    bool covered;
};

static bool parse_block(const struct results *results, struct map *paths, const char *line,
                        struct block *block)
{
    const char *colon = strrchr(line, ':'), *comma = colon ? strchr(colon, ',') : NULL;
    if (!comma)
        return false;
    const char *name = text_copy(line, (size_t)(colon - line));
    block->path = map_get(paths, name) ?: go_local_path(results->suite, name);
    map_put(paths, name, block->path);
    block->first = strtoul(colon + 1, NULL, 10);
    block->last = strtoul(comma + 1, NULL, 10);
    block->covered = !text_ends(line, " 0");
    return block->last - block->first < LONGEST_BLOCK;
}

/* Each profile follows "test: NAME DIRECTORY", where the directory is relative to the module. */
static void read_tests_of_lines(struct results *results, struct map *paths)
{
    struct strings lines = text_split(results_read(results, GO_PROFILES_BY_TEST).data, '\n');
    const char *test = NULL;
    struct map seen = {0};
    strings_each(line, &lines) {
        struct block block;
        if (text_starts(line, "test: ")) {
            const char *name = line + strlen("test: "), *end = strchrnul(name, ' ');
            const char *directory = path_normalise(path_join(results->directory, text_trim(end)));
            test = text_format("%s::%.*s", directory, (int)(end - name), name);
            seen = (struct map){0};
        } else if (parse_block(results, paths, line, &block) && block.covered) {
            for (unsigned long number = block.first; number <= block.last; number++) {
                const char *key = text_format("%lu %s", number, block.path);
                if (!map_get(&seen, key))
                    results_add_line(results, block.path, (unsigned)number, true, test);
                map_put(&seen, key, key);
            }
        }
    }
}

void go_read_coverage(struct results *results)
{
    struct buffer profile = results_read(results, GO_PROFILE);
    struct strings lines = text_split(profile.data, '\n');
    struct line_table table = line_table_start(results);
    struct map paths = {0}, built = {0}, packages_run = {0};
    strings_each(line, &lines) {
        struct block block;
        if (!parse_block(results, &paths, line, &block))
            continue;
        line_table_add(&table, block.path, block.first, block.last, block.covered);
        map_put(&built, block.path, block.path);
        if (block.covered)
            map_put(&packages_run, path_parent(block.path), block.path);
    }
    /* A file with no block may be one that the build leaves out. */
    strings_each(path, &results->coverage)
        if (map_get(&built, path))
            line_table_add(&table, path, 0, 0, map_get(&packages_run, path_parent(path)) != NULL);
    line_table_report(&table, results);
    read_tests_of_lines(results, &paths);
    results->reply->coverage_includes_failures = true;
}
