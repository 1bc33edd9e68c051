#include "inspect/checks/names/claims.h"

struct name_scope *scope_inside(struct name_scope *outer)
{
    struct name_scope *scope = arena_new(struct name_scope, 1);
    scope->outer = outer;
    return scope;
}

void scope_bind(struct name_scope *scope, const char *name, const struct claim *import)
{
    static const struct claim unknown;
    const struct claim *earlier = map_get(&scope->bindings, name);
    if (!earlier)
        strings_add(&scope->names, name);
    /* A name that is bound twice may be either, unless both are `import a.b` and `import a.c`. */
    if (earlier && import &&
        (!text_equal(earlier->module, import->module) || earlier->members.count ||
         import->members.count))
        import = NULL;
    struct claim *copy = import ? arena_new(struct claim, 1) : NULL;
    if (copy)
        *copy = *import;
    map_put(&scope->bindings, name, copy ? copy : &unknown);
}

struct strings scope_visible_names(const struct name_scope *scope)
{
    struct strings names = {0};
    for (const struct name_scope *at = scope; at; at = at->outer)
        if (at == scope || !at->is_class)
            strings_extend(&names, &at->names);
    return names;
}

static const struct claim *binding_of(const struct use *use)
{
    for (const struct name_scope *at = use->scope; at; at = at->outer) {
        const struct claim *binding = map_get(&at->bindings, use->name);
        if (binding && (at == use->scope || !at->is_class))
            return binding;
    }
    return NULL;
}

void claim_uses(const struct uses *uses, bool scopes_are_known, bool (*is_predefined)(const char *),
                struct claims *claims)
{
    struct map predefined = {0};
    for (size_t i = 0; i < uses->count; i++) {
        const struct use *use = &uses->items[i];
        const struct claim *binding = binding_of(use);
        if (binding && binding->module && use->members.count > 0) {
            struct claim claim = {.module = binding->module, .line = use->line, .is_lazy = true};
            strings_extend(&claim.members, &binding->members);
            strings_extend(&claim.members, &use->members);
            list_push(claims, claim);
        } else if (!binding && scopes_are_known && !map_get(&predefined, use->name)) {
            if (is_predefined(use->name))
                map_put(&predefined, use->name, "");
            else
                list_push(claims,
                          (struct claim){use->name, .line = use->line, .scope = use->scope});
        }
    }
}
