/* unresolved-name: the patch uses, or leaves in use, something that certainly exists nowhere. */
#include "common/path.h"
#include "inspect/checks/names/world.h"
#include "inspect/project/index.h"

#include <string.h>

/* One is enough to reject, and each costs a search of the project. */
#define MOST_FINDINGS 20
/* Past this many searches that came to nothing, the project plainly makes names of its own. */
#define MOST_DOUBTS 20

struct check {
    struct review *review;
    struct world base, patched;
    struct map old_claims;  /* from a key to a changed file that made the claim before */
    struct strings removed; /* the names of the modules and exports that the patch takes away */
    struct map is_removed, settled;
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

static const char *claim_key(const struct claim *claim)
{
    return claim->name ? claim->name
                       : text_format("%s\n%s", claim->module, strings_join(&claim->members, "."));
}

static const char *module_name(const char *path)
{
    const char *stem = stem_of(path);
    return text_is(stem, "__init__", "index") ? path_base(path_parent(path)) : stem;
}

static void note_removed(struct check *check, const char *name)
{
    if (!map_get(&check->is_removed, name))
        strings_add(&check->removed, name);
    map_put(&check->is_removed, name, name);
}

static struct map set_of(const struct strings *names)
{
    struct map set = {0};
    strings_each(name, names) {
        map_put(&set, name, name);
    }
    return set;
}

static void read_old_version(struct check *check, const struct changed_file *file)
{
    const struct module_facts *old = world_facts(&check->base, file->path);
    for (size_t i = 0; i < old->claims.count; i++) {
        const char *key = claim_key(&old->claims.items[i]);
        map_put(&check->old_claims, key, file->path);
        map_put(&check->old_claims, text_format("%s\n\n%s", file->path, key), file->path);
    }
    if (!file->after.exists) {
        note_removed(check, module_name(file->path));
        return;
    }
    const struct module_facts *new = world_facts(&check->patched, file->path);
    struct map kept = set_of(&new->exports);
    /* Nothing imports from a file of tests, or from a module that cannot be seen into. */
    for (size_t i = 0; i < old->exports.count && !new->is_open && file->role != ROLE_TEST; i++) {
        const char *name = old->exports.items[i];
        if (!map_get(&kept, name))
            note_removed(check, text_equal(name, "default") ? module_name(file->path) : name);
    }
}

static bool mentions_removed(const struct check *check, const char *text)
{
    strings_each(name, &check->removed) {
        if (find_word(text, text, name))
            return true;
    }
    return false;
}

static struct ruling rule_on(struct world *world, const struct resolver *resolver, const char *path,
                             const struct claim *claim)
{
    if (!claim->name)
        return resolver->rule(world, path, claim);
    return (struct ruling){LACKS_NAME, claim->name,
                           .alternatives = scope_visible_names(claim->scope)};
}

static bool base_imports(struct check *check, const char *path, const char *text,
                         const char *package)
{
    const struct language *language = language_of(path, text, strlen(text));
    const char *old = resolver_of(language) ? world_read(&check->base, path) : NULL;
    for (const char *at = old ? find_word(old, old, package) : NULL; at;
         at = find_word(old, at + 1, package)) {
        const char *before =
            text_copy(at - old < 12 ? old : at - 12, (size_t)(at - old < 12 ? at - old : 12));
        if (strstr(before, "import") || strstr(before, "from ") || strstr(before, "require("))
            return true;
    }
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
    else if (text_starts(last, "node:"))
        last += strlen("node:");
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
    const char *key = claim_key(claim), *own_key = text_format("%s\n\n%s", path, key);
    bool stood_here = !is_changed || map_get(&check->old_claims, own_key);
    if (map_get(&check->settled, own_key) ||
        (stood_here && (claim->name || !mentions_removed(check, key))))
        return;
    map_put(&check->settled, own_key, "");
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
    map_put(&check->settled, subject, "");
    if (is_in_doubt(check, resolver, path, &ruling)) {
        check->doubts++;
    } else if (ruling.standing == NOT_INSTALLED) {
        cJSON *entry =
            json_push_object(json_array_at(check->review->reply, "missing_dependencies"));
        json_set_text(entry, "name", ruling.name);
        json_set_text(entry, "path", path);
        json_set_number(entry, "line", claim->line);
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

/* Whether the text could reach a changed module: by its name, or by that of its package. */
static bool may_import_a_change(const struct strings *modules, const char *text)
{
    strings_each(module, modules) {
        if (find_word(text, text, module))
            return true;
    }
    return strstr(text, "from .") || strstr(text, "'..'") || strstr(text, "\"..\"") ||
           strstr(text, "/'") || strstr(text, "index");
}

static void check_other_files(struct check *check)
{
    struct strings modules = {0};
    for (size_t i = 0; i < check->review->count; i++) {
        const struct reviewed_file *item = &check->review->items[i];
        if (resolver_of(item->language) && item->before) {
            strings_add(&modules, module_name(item->file->path));
            strings_add(&modules, path_base(path_parent(item->file->path)));
        }
    }
    strings_each(path, project_files()) {
        const struct resolver *resolver = resolver_of(language_of(path, "", 0));
        if (!resolver || map_get(&check->patched.changed, path))
            continue;
        struct arena_mark mark = arena_mark();
        const char *text = project_read(path);
        bool is_candidate =
            text && mentions_removed(check, text) && may_import_a_change(&modules, text);
        arena_rewind(mark);
        if (is_candidate && is_checked(path, role_of(path, check->review->changes->config)))
            check_file(check, resolver, path, false);
    }
}

bool check_names(struct review *review, struct error *err)
{
    (void)err;
    struct check check = {.review = review};
    worlds_start(review, &check.base, &check.patched);
    for (size_t i = 0; i < review->count; i++)
        if (resolver_of(review->items[i].language) && review->items[i].before)
            read_old_version(&check, review->items[i].file);
    for (size_t i = 0; i < review->count; i++) {
        const struct reviewed_file *item = &review->items[i];
        if (resolver_of(item->language) && item->after &&
            is_checked(item->file->path, item->file->role))
            check_file(&check, resolver_of(item->language), item->file->path, true);
    }
    if (check.removed.count > 0)
        check_other_files(&check);
    return true;
}
