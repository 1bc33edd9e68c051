#include "common/languages.h"

#include "common/embedded.h"
#include "common/map.h"
#include "common/path.h"
#include "common/values.h"

#include <fnmatch.h>

static struct map rows_by_kind;

/* Before main, so that no rewind of the arena can take them. */
__attribute__((constructor)) static void read_facts(void)
{
    struct strings lines = text_values(embedded_find("policy/languages.txt")->content, NULL);
    strings_each(line, &lines) {
        struct strings words = text_split(line, ' ');
        struct strings *row =
            map_get(&rows_by_kind, *words.items) ?: arena_new(struct strings, lines.count + 1);
        map_put(&rows_by_kind, *words.items, row);
        while (row->count)
            row++;
        *row = (struct strings){words.items + 1, words.count - 1};
    }
}

const struct strings *language_facts(const char *kind)
{
    return map_get(&rows_by_kind, kind);
}

struct strings facts_words(const char *kind)
{
    struct strings words = {0};
    facts_each(row, kind)
        strings_extend(&words, row);
    return words;
}

bool fact_matches(const char *patterns, const char *path)
{
    return fnmatch(text_format("@(%s)", patterns), path_base(path), FNM_EXTMATCH) == 0;
}

bool facts_match(const char *kind, const char *name)
{
    facts_each(row, kind)
        strings_each(pattern, row)
            if ((*pattern == *name || *pattern == '*') && fnmatch(pattern, name, FNM_PATHNAME) == 0)
                return true;
    return false;
}

bool is_manifest(const char *path)
{
    return facts_match("manifests", path_base(path)) ||
           facts_match("manifests", path_join(path_base(path_parent(path)), path_base(path)));
}
