/* unresolved-name: the patch uses, or leaves in use, something that certainly exists nowhere. */
#include "common/path.h"
#include "inspect/checks/names/world.h"
#include "inspect/project/index.h"
#include "inspect/project/word_set.h"

#include <string.h>

/* One is enough to reject, and each costs a search of the project. */
#define MOST_FINDINGS 20
/* Past this many searches that came to nothing, the project plainly makes names of its own. */
#define MOST_DOUBTS 20

struct check {
    struct review *review;
    struct world base, patched;
    struct map old_claims;   /* from a key to a changed file that made the claim before */
    struct word_set removed; /* the modules and exports that the patch takes away */
    struct word_set modules; /* the changed ones, and their packages */
    struct map settled;
    size_t findings, doubts;
};

/* Fixtures, examples and docs are often incomplete on purpose, and bundles are generated. */
static bool is_checked(const char *path, enum file_role role)
{
    const char *directory = path_parent(path);
    return role != ROLE_AUXILIARY && role != ROLE_TEST_DATA && !strstr(directory, "fixture") &&
           !strstr(directory, "template") && !path_has_component(directory, "testdata") &&
           !path_has_component(directory, "dist") && !strstr(path, ".min.");
}

static void read_old_version(struct check *check, const struct changed_file *file)
{
    const struct module_facts *old = world_facts(&check->base, file->path);
    for (size_t i = 0; i < old->claims.count; i++) {
        const char *key = old->claims.items[i].key;
        map_put(&check->old_claims, key, file->path);
        map_put(&check->old_claims, text_format("%s\n\n%s", file->path, key), file->path);
    }
    word_set_add(&check->modules, module_name(file->path));
    word_set_add(&check->modules, path_base(path_parent(file->path)));
    if (!file->after.exists) {
        word_set_add(&check->removed, module_name(file->path));
        return;
    }
    const struct module_facts *new = world_facts(&check->patched, file->path);
    struct map kept = {0};
    strings_each(name, &new->exports)
        map_put(&kept, name, name);
    /* Nothing imports from a file of tests, or from a module that cannot be seen into. */
    for (size_t i = 0; i < old->exports.count && !new->is_open && file->role != ROLE_TEST; i++) {
        const char *name = old->exports.items[i];
        if (!map_get(&kept, name))
            word_set_add(&check->removed,
                         text_equal(name, "default") ? module_name(file->path) : name);
    }
}

static bool mentions_any(const struct word_set *words, const char *text)
{
    return word_set_find(words, &text);
}

static struct ruling rule_on(struct world *world, const struct resolver *resolver, const char *path,
                             const struct claim *claim)
{
    if (!claim->name)
        return resolver->rule(world, path, claim);
    struct ruling ruling = {LACKS_NAME, .name = claim->name};
    if (claim->nearest)
        strings_add(&ruling.alternatives, claim->nearest);
    return ruling;
}

static bool base_imports(struct check *check, const char *path, const char *text,
                         const char *package)
{
    if (resolver_of(language_of(path, text, strlen(text))))
        strings_each(module, &world_facts(&check->base, path)->modules)
            if (find_word(module, module, package))
                return true;
    return false;
}

/* The slow path, taken only on the way to a finding. A package that the base imports already is
 * one that the project knows how to do without, or how to get. */
static bool is_in_doubt(struct check *check, const struct resolver *resolver, const char *path,
                        const struct ruling *ruling)
{
    bool is_package = ruling->standing == LACKS_PACKAGE || ruling->standing == NOT_INSTALLED;
    if (ruling->standing == LACKS_FILE)
        return false;
    if (ruling->standing == LACKS_NAME && resolver->may_inject(&check->patched, path, ruling->name))
        return true;
    strings_each(other, world_files(&check->patched)) {
        SCOPED_SCRATCH;
        const char *text = world_read(&check->patched, other);
        if (!text || !find_word(text, text, ruling->name))
            continue;
        if (is_package && base_imports(check, other, text, ruling->name))
            return true;
        if (ruling->standing != NOT_INSTALLED &&
            resolver->may_provide(&check->patched, other, text, ruling))
            return true;
    }
    return false;
}

static const char *describe(const struct ruling *ruling, bool was_removed)
{
    const char *name = text_shorten(ruling->name, 100), *text;
    if (ruling->standing == LACKS_NAME)
        text = text_format("`%s` is not defined", name);
    else if (ruling->standing == LACKS_MEMBER)
        text = text_format("%s has no `%s`", ruling->where, name);
    else if (ruling->standing == LACKS_FILE)
        text = text_format("there is no module `%s`", name);
    else
        text = text_format("`%s` is not in the project, the standard library or the installed "
                           "packages, and is not declared as a dependency",
                           name);
    if (was_removed)
        text = text_format("%s, since the patch removes it", text);
    const char *last = path_base(ruling->name);
    if (!strchr(ruling->name, '/') && strrchr(last, '.'))
        last = strrchr(last, '.') + 1;
    else if (strchr(last, ':'))
        last = strchr(last, ':') + 1;
    struct strings others = {0};
    strings_each(other, &ruling->alternatives) {
        if (!text_equal(other, last))
            strings_add(&others, other);
    }
    const char *nearest = strings_nearest(&others, last);
    return nearest ? text_format("%s; did you mean `%s`?", text, nearest) : text;
}

static void judge(struct check *check, const struct resolver *resolver, const char *path,
                  const struct claim *claim, bool is_changed)
{
    SCOPED_SCRATCH;
    const char *key = claim->key, *own_key = text_format("%s\n\n%s", path, key);
    bool stood_here = !is_changed || map_get(&check->old_claims, own_key);
    if (map_get(&check->settled, own_key) ||
        (stood_here && (claim->name || !mentions_any(&check->removed, key))))
        return;
    lasting_put(&check->settled, own_key, "");
    struct ruling ruling = rule_on(&check->patched, resolver, path, claim);
    if (ruling.standing == STANDS || (ruling.standing == NOT_INSTALLED && claim->is_lazy))
        return;
    /* What was unresolved before, here or where the code came from, is not the patch's doing. */
    const char *origin = stood_here ? path : map_get(&check->old_claims, key);
    if (origin && rule_on(&check->base, resolver, origin, claim).standing != STANDS)
        return;
    const char *subject =
        text_format("%s\n\n\n%s", ruling.standing == NOT_INSTALLED ? "" : path, ruling.name);
    if (map_get(&check->settled, subject))
        return;
    lasting_put(&check->settled, subject, "");
    if (is_in_doubt(check, resolver, path, &ruling)) {
        check->doubts++;
    } else if (ruling.standing == NOT_INSTALLED) {
        SCOPED_LASTING;
        list_push(&check->review->reply->missing_dependencies,
                  (struct missing_dependency){lasting_text(ruling.name), lasting_text(path),
                                              (int)claim->line});
    } else {
        check->findings++;
        review_report(check->review, "unresolved-name", path, claim->line, "%s",
                      describe(&ruling, stood_here));
    }
}

/* A file that already used names from nowhere is run in some way that supplies them. */
static bool relied_on_globals(struct check *check, const char *path)
{
    const struct claims *old = &world_facts(&check->base, path)->claims;
    size_t distinct = 0;
    const char *first = NULL;
    for (size_t i = 0; i < old->count; i++) {
        first = first ? first : old->items[i].name;
        distinct += old->items[i].name && !text_equal(first, old->items[i].name);
    }
    return distinct > 0;
}

static void check_file(struct check *check, const struct resolver *resolver, const char *path,
                       bool is_changed)
{
    const struct claims *claims = &world_facts(&check->patched, path)->claims;
    bool skips_names = relied_on_globals(check, path);
    for (size_t i = 0; i < claims->count; i++)
        if (check->findings < MOST_FINDINGS && check->doubts < MOST_DOUBTS &&
            !(skips_names && claims->items[i].name))
            judge(check, resolver, path, &claims->items[i], is_changed);
}

/* Whether the file names something that is removed, and could reach a changed module: by its name,
 * or by that of its package. */
static bool may_use_removed(const struct check *check, const struct resolver *resolver,
                            const char *path)
{
    SCOPED_SCRATCH;
    const char *text = project_read(path);
    if (!text || !mentions_any(&check->removed, text))
        return false;
    for (const char *const *mark = resolver->relative_marks; *mark; mark++)
        if (strstr(text, *mark))
            return true;
    return mentions_any(&check->modules, text);
}

static struct check names;

static bool start(struct review *review, struct error *err)
{
    (void)err;
    names.review = review;
    worlds_start(review, &names.base, &names.patched);
    return true;
}

static void learn(struct reviewed_file *item, struct outline *before, struct outline *after)
{
    world_learn(&names.base, item->file->path, before);
    world_learn(&names.patched, item->file->path, after);
}

static bool finish(struct review *review, struct error *err)
{
    (void)err;
    for (size_t i = 0; i < review->count; i++)
        if (resolver_of(review->items[i].language) && review->items[i].is_parsed[BEFORE])
            read_old_version(&names, review->items[i].file);
    for (size_t i = 0; i < review->count; i++) {
        const struct reviewed_file *item = &review->items[i];
        if (resolver_of(item->language) && item->is_parsed[AFTER] &&
            is_checked(item->file->path, item->file->role))
            check_file(&names, resolver_of(item->language), item->file->path, true);
    }
    for (size_t i = 0; names.removed.words.count > 0 && i < project_files()->count; i++) {
        const char *path = project_files()->items[i];
        const struct resolver *resolver = resolver_of(language_of(path, "", 0));
        if (resolver && !change_set_find(review->changes, path) &&
            may_use_removed(&names, resolver, path) &&
            is_checked(path, role_of(path, review->changes->config)))
            check_file(&names, resolver, path, false);
    }
    return true;
}

const struct source_check names_check = {start, learn, finish};
