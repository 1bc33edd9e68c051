/* The map of a suite: who used what in a run of it.
 *
 * An *owner* is "test ID", "group FILE" (all tests of a file or package), "all", "shared NAME" (a
 * fixture or a child process), "load PART" (a statement that ran on import), or a function that
 * keeps a value for later: "keep PART" for what it stored on import, "memo PART" for what a cache
 * took from it on import, and "late PART" for what it kept while tests ran. A PART is a path, a tab
 * and a key. A *thing* is a letter, a space and a name. */
#pragma once

#include "common/map.h"
#include "common/protocol/affected.h"
#include "inspect/frameworks/results.h"

enum thing {
    THING_PART = 'p',
    THING_READ = 'r',
    THING_LISTED = 'l',
    THING_PROBED = 's', /* asked whether it exists */
    THING_LOADED = 'm', /* imported a module for the first time */
    THING_NAME = 'n',
    THING_OWNER = 'o',
    THING_UNKNOWN = '?', /* did what cannot be followed */
};

enum part_kind {
    PART_STATEMENT, /* runs on import; a function's header is one */
    PART_GUARD,     /* a condition on the statements within it */
    PART_CLASS,
    PART_MEMBER, /* of a class, which it may change as a whole */
    PART_METHOD, /* a header, which changes its class only by coming or going */
    PART_TEXT,   /* documentation */
    PART_BODY,   /* runs when it is called */
};
enum part_effect {
    EFFECT_NONE,    /* it does no more than bind its names */
    EFFECT_IN_FILE, /* in a file of tests, it may change any of them; elsewhere, anything */
    EFFECT_ANYWHERE,
};

/* `binds` and `mentions` are words with spaces between. A mention is NAME, in the same file; .NAME,
 * of anything; MODULE:NAME or MODULE:*, in an import; @MODULE, for its being there; or *MODULE, for
 * all that it holds, and * for what any module does. */
/* clang-format off */
CHOICE(part_kind, "statement", "guard", "class", "member", "method", "text", "body")
CHOICE(part_effect, "none", "file", "anywhere")
MESSAGE(part,
    (REQUIRED, text, key) (REQUIRED, text, hash) (OPTIONAL, choice(part_kind), kind)
    (OPTIONAL, choice(part_effect), effect) (OPTIONAL, number, parent) /* counted from 1 */
    (OPTIONAL, number, first) (OPTIONAL, number, last)
    (OPTIONAL, text, binds) (OPTIONAL, text, mentions))
MESSAGE(mapped_file,
    (REQUIRED, text, path) (REQUIRED, text, module) /* the last word of its name in an import */
    (REQUIRED, list(part), parts))                  /* outer ones first */
MESSAGE(owner,
    (REQUIRED, text, key) (REQUIRED, text, uses) /* the things' numbers, with spaces between */
    (OPTIONAL, texts, keeps))                    /* the names that lead to what it keeps */
MESSAGE(test_map,
    (REQUIRED, texts, things) (REQUIRED, list(owner), owners) (REQUIRED, list(mapped_file), files))
/* clang-format on */

/* What a framework that can be mapped says of itself. */
struct mapper {
    bool per_test; /* if not, it runs and leaves out whole groups */
    /* Its files that `split` takes, by extension. If the tests never loaded one, they do not use
     * it. Both may be NULL. */
    const char *extension;
    /* False if the file cannot be read or parsed. */
    bool (*split)(const char *path, struct mapped_file *file);
    const char *settings; /* patterns for the names of files that any test may depend on unseen */
    /* And for those that it shares with other tools. `split` gives their part that it reads. */
    const char *shared_settings;
    bool searches_unseen; /* its trace lacks the places where an import was looked for */
    /* The lines of its trace, as an array, if no tracer writes them. NULL if it is not whole. */
    cJSON *(*read_trace)(struct results *results);
};

/* A zeroed one is empty. */
struct map_builder {
    struct test_map map;
    struct map numbers, drafts, files;
    struct strings keys;
};

const char *thing_named(enum thing kind, const char *name);
/* To probe this is to depend on any change right in the directory. */
const char *any_file_in(const char *directory);
const char *part_name(const char *path, const struct part *part);
/* What precedes "::" in a test's id. */
const char *group_of(const char *id);
/* The numbers of an owner's things, without any that the map does not have. */
struct number_list owner_uses(const struct test_map *map, const struct owner *owner);
bool map_parse(const char *text, struct test_map *map, struct error *err);

/* With no thing, only makes the owner known. */
void builder_use(struct map_builder *builder, const char *owner, const char *thing);
void builder_keep(struct map_builder *builder, const char *owner, const struct strings *names);
void builder_add_file(struct map_builder *builder, const struct mapped_file *file);
const char *builder_finish(struct map_builder *builder);

/* The mapper of a suite, or NULL. */
const struct mapper *mapper_of(const struct suite_description *suite);
