#include "inspect/checks/names/claims.h"

#include "inspect/syntax/scratch.h"

/* More than can be reported. */
#define MOST_SUGGESTIONS 64

struct claimer {
    const struct outline *outline;
    const struct name_reader *reader;
    unsigned char *contexts; /* by site */
    struct map made;
    struct claims claims;
    size_t suggestions;
};

void name_excuse(struct name_reading *reading, struct site *function, TSNode name)
{
    struct scope *scope = (function ?: reading->outline->sites)->scope;
    const char *text = node_text(reading->outline->syntax, name);
    map_put(&scope->excused, text, text);
    strings_add(&scope->names, text);
}

/* The innermost scope in sight that has the name, or NULL. Adds the names of those on the way to
 * `passed`, unless that is NULL. A function signature's names are looked up on both sides of it. */
static const struct scope *scope_with(const struct outline *outline, const struct site *site,
                                      const char *name, struct strings *passed)
{
    bool left_body = false;
    for (const struct site *from = site; site; from = site, site = site->parent) {
        const struct scope *scope = site->scope;
        bool in_body = text_equal(from->field, "body");
        if (scope->owner != site || (outline->grammar->late_binding && site_has(site, FORM_CLASS) &&
                                     (left_body || !in_body)))
            continue;
        const struct variable *variable = map_get(&scope->variables, name);
        if ((variable && !variable->only_updated) || map_get(&scope->excused, name))
            return scope;
        if (passed)
            strings_extend(passed, &scope->names);
        left_body |= !site_has(site, FORM_BLOCK) && in_body;
    }
    return NULL;
}

static unsigned context_of(const struct claimer *claimer, const struct site *site)
{
    return claimer->contexts[site - claimer->outline->sites];
}

static struct strings kept(const struct strings *list)
{
    SCOPED_LASTING;
    struct strings copy = {0};
    strings_each(text, list)
        strings_add(&copy, lasting_text(text));
    return copy;
}

static void add_claim(struct claimer *claimer, const struct site *site, struct claim claim)
{
    const char *key =
        claim.name ?: text_format("%s\n%s", claim.module, strings_join(&claim.members, "."));
    if (map_get(&claimer->made, key))
        return;
    map_put(&claimer->made, key, key);
    if (claim.name && claimer->reader->is_predefined(claim.name))
        return;
    struct strings in_sight = {0}, others = {0};
    if (claim.name && claimer->suggestions++ < MOST_SUGGESTIONS)
        scope_with(claimer->outline, site, claim.name, &in_sight);
    strings_each(other, &in_sight)
        if (!text_equal(other, claim.name))
            strings_add(&others, other);
    const char *nearest = others.count ? strings_nearest(&others, claim.name) : NULL;
    SCOPED_LASTING;
    list_push(&claimer->claims,
              (struct claim){lasting_text(claim.name), lasting_text(claim.module),
                             kept(&claim.members), lasting_text(key), node_line(site->node),
                             claim.is_lazy, lasting_text(nearest)});
}

/* A name that is bound twice may be either, unless both are `import a.b` and `import a.c`. */
static void claim_members(struct claimer *claimer, struct site *name,
                          const struct variable *variable)
{
    struct strings members = {0};
    for (struct site *at = name;
         site_has(at->parent, FORM_MEMBER) && site_first(at->parent) == at &&
         claimer->reader->needs_member(at->parent);
         at = at->parent)
        strings_add(&members, site_text(claimer->outline, site_second(at->parent)));
    struct claim claim = {0};
    for (size_t i = 0; members.count > 0 && i < variable->count; i++) {
        struct claim own = {.is_lazy = true};
        const struct site *source =
            claimer->reader->module_of(claimer->outline, &variable->items[i], &own);
        if (!source || (context_of(claimer, source) & GUARDED) ||
            (i > 0 &&
             (!text_equal(own.module, claim.module) || own.members.count || claim.members.count)))
            return;
        claim = own;
    }
    strings_extend(&claim.members, &members);
    if (claim.module)
        add_claim(claimer, name, claim);
}

static bool is_imported_for_types(const struct claimer *claimer, const struct variable *variable)
{
    list_each(binding, variable)
        if (!binding->import || !(context_of(claimer, binding->import->site) & FOR_TYPES))
            return false;
    return variable->count > 0;
}

static void claim_uses(struct claimer *claimer, bool has_unseen_names)
{
    const struct outline *outline = claimer->outline;
    for (struct site *site = outline->sites; site < outline->sites->end; site++) {
        if (!site_has(site, FORM_NAME) || (context_of(claimer, site) & (GUARDED | UNREAD)))
            continue;
        const char *name = site_spelling(outline, site);
        const struct scope *scope = scope_with(outline, site, name, NULL);
        const struct variable *variable =
            scope && !map_get(&scope->excused, name) ? map_get(&scope->variables, name) : NULL;
        bool is_absent = !scope || (variable && is_imported_for_types(claimer, variable) &&
                                    !(context_of(claimer, site) & FOR_TYPES));
        if (is_absent && !has_unseen_names)
            add_claim(claimer, site, (struct claim){.name = name});
        else if (variable)
            claim_members(claimer, site, variable);
    }
}

struct module_facts facts_of(const struct outline *outline, const struct name_reader *reader)
{
    struct name_reading reading = {outline, .facts.is_script = reader->shares_globals};
    struct strings modules = {0};
    for (size_t i = 0; i < outline->imports.count; i++)
        strings_add(&modules, outline->imports.items[i]->module);
    if (ts_node_has_error(outline->syntax->root))
        return (struct module_facts){.modules = kept(&modules), .is_open = true};

    size_t count = (size_t)(outline->sites->end - outline->sites);
    struct claimer claimer = {outline, reader, .contexts = arena_new(unsigned char, count)};
    for (size_t i = 1; i < count; i++) {
        unsigned around = context_of(&claimer, outline->sites[i].parent);
        claimer.contexts[i] =
            (unsigned char)(around | reader->read(&reading, &outline->sites[i], around));
    }
    reader->finish(&reading);
    for (size_t i = 0; i < outline->imports.count; i++) {
        const struct import *import = outline->imports.items[i];
        struct claim claim = {.module = import->module,
                              .is_lazy = context_of(&claimer, import->site) & LAZY};
        if (import->member && !text_equal(import->member, "*"))
            strings_add(&claim.members, import->member);
        if (!(context_of(&claimer, import->site) & GUARDED))
            add_claim(&claimer, import->site, claim);
    }
    claim_uses(&claimer, reading.has_unseen_names);
    reading.facts.claims = claimer.claims;
    reading.facts.exports = kept(&reading.facts.exports);
    reading.facts.stars = kept(&reading.facts.stars);
    reading.facts.modules = kept(&modules);
    return reading.facts;
}
