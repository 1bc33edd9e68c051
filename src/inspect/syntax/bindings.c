/* Finds what each variable of a file is set to. */
#include "inspect/syntax/outline.h"

#define OPAQUE ((struct binding){0})

static struct variable *declare(struct scope *scope, const char *name)
{
    struct variable *variable = map_get(&scope->variables, name);
    if (!variable) {
        variable = arena_new(struct variable, 1);
        variable->scope = scope;
        map_put(&scope->variables, name, variable);
        strings_add(&scope->names, name);
    }
    return variable;
}

/* Python evaluates a default value outside its function: `def f(eval=eval)`. */
static struct scope *scope_seen_from(const struct outline *outline, const struct site *name)
{
    bool is_default =
        outline->grammar->late_binding && text_equal(name->field, "value") &&
        node_is_any(name->parent->node, "default_parameter", "typed_default_parameter");
    return is_default && name->scope->parent ? name->scope->parent : name->scope;
}

static struct variable *look_up(const struct outline *outline, const struct site *name,
                                struct scope *start)
{
    const char *spelling = site_spelling(outline, name);
    for (struct scope *scope = start; scope; scope = scope->parent) {
        if (outline->grammar->late_binding && scope != name->scope &&
            site_kind(scope->owner) == FORM_CLASS)
            continue;
        struct variable *variable = map_get(&scope->variables, spelling);
        if (variable)
            return variable;
    }
    return NULL;
}

struct variable *variable_of(const struct outline *outline, const struct site *name)
{
    return look_up(outline, name, scope_seen_from(outline, name));
}

struct variable *variable_behind(const struct outline *outline, const struct site *name,
                                 const struct variable *inner)
{
    return look_up(outline, name, inner->scope->parent);
}

void bind_imported(struct site *at, const char *name, const struct import *import)
{
    struct variable *variable = declare(at->scope, name);
    variable->callable = true;
    variable->hides_global |= site_function(at) || !at->parent || !at->parent->parent;
    list_push(variable, (struct binding){.import = import});
}

/* Where and how a pattern's names are bound. */
struct target {
    struct outline *outline;
    struct scope *scope; /* NULL for a variable that exists already */
    bool certain;
    unsigned parameter;
    struct site *declaration;
};

static struct variable *bind_name(const struct target *target, struct site *name,
                                  struct binding binding)
{
    struct variable *variable = target->scope ? NULL : variable_of(target->outline, name);
    bool is_defined = target->scope || (variable && !variable->only_updated);
    if (!variable)
        variable = declare(target->scope ? target->scope : target->outline->sites->scope,
                           site_spelling(target->outline, name));
    variable->only_updated = !is_defined && site_has(name->parent, FORM_UPDATE);
    variable->hides_global |= target->certain;
    if (variable->count == 0)
        variable->declaration = target->declaration;
    if (target->parameter)
        variable->parameter = target->parameter;
    list_push(variable, binding);
    return variable;
}

static void bind_pattern(const struct target *target, struct site *pattern, struct binding binding);

static struct binding derived(struct binding binding)
{
    return (struct binding){.value = binding.value, .relation = DERIVED_FROM_VALUE};
}

static void bind_sequence(const struct target *target, struct site *pattern, struct binding binding)
{
    struct site *values = site_unwrapped(binding.value);
    bool paired =
        site_kind(values) == FORM_LIST && binding.relation == BOUND_TO_VALUE && !binding.member;
    struct site *value = paired ? values + 1 : NULL;
    site_each(item, pattern) {
        bool has_value = value && value < values->end;
        struct binding own = {.value = value};
        bind_pattern(target, item, has_value ? own : derived(binding));
        value = has_value ? value->end : NULL;
    }
}

static void bind_properties(const struct target *target, struct site *pattern,
                            struct binding binding)
{
    site_each(property, pattern) {
        struct site *key = site_kind(property) == FORM_NAME ? property : site_part(property, "0");
        const struct strings *quoted =
            site_values(target->outline, site_kind(key) == FORM_NAME ? NULL : key);
        struct binding part = binding;
        if (!site_is(property, "rest_pattern"))
            part.member =
                text_format("%s.%s", binding.member ? binding.member : "",
                            quoted->count ? quoted->items[0] : site_spelling(target->outline, key));
        bind_pattern(target,
                     site_is(property, "pair_pattern") ? site_part(property, "value") : property,
                     part);
    }
}

/* A parameter or declarator, which wraps its name in a type, a star or a default value. */
static void bind_wrapped(const struct target *target, struct site *pattern, struct binding binding)
{
    struct site *inner = site_part(pattern, "name|pattern|left|declarator|0");
    bool is_prototype = site_is(pattern, "function_declarator") && site_kind(inner) == FORM_NAME;
    if (!inner || text_equal(inner->field, "type") || is_prototype)
        return;
    bind_pattern(target, inner, binding);
    struct site *fallback = site_part(pattern, "right|value"), *type = site_part(pattern, "type");
    if (type)
        bind_pattern(target, inner, (struct binding){.value = type, .member = "()"});
    if (fallback)
        bind_pattern(target, inner, (struct binding){.value = fallback});
}

static void bind_pattern(const struct target *target, struct site *pattern, struct binding binding)
{
    enum kind kind = site_kind(pattern);
    if (!pattern || kind == FORM_MEMBER || kind == FORM_INDEX || kind == FORM_DECLARE ||
        site_is_call(pattern))
        return;
    if (kind == FORM_NAME)
        bind_name(target, pattern, binding);
    else if (kind == FORM_LIST)
        bind_sequence(target, pattern, binding);
    else if (site_is(pattern, "object_pattern"))
        bind_properties(target, pattern, binding);
    else
        bind_wrapped(target, pattern, binding);
}

/* Outside a function, Python falls back on the built-in if the statement has not run. */
static bool certainly_binds(const struct outline *outline, struct site *statement)
{
    if (!outline->grammar->late_binding || site_function(statement) ||
        site_kind(statement) == FORM_LOOP)
        return true;
    struct site *parent = statement->parent;
    if (site_is(parent, "expression_statement") || site_is(parent, "decorated_definition"))
        parent = parent->parent;
    return parent == outline->sites;
}

static void bind_definition(struct outline *outline, struct site *definition)
{
    struct site *name = site_first(definition), *parameters = site_second(definition);
    struct target target = {outline, definition->scope->parent,
                            certainly_binds(outline, definition), 0, NULL};
    if (site_kind(definition) != FORM_METHOD && site_kind(name) == FORM_NAME)
        bind_name(&target, name, OPAQUE)->callable = true;
    target = (struct target){outline, definition->scope, true, 1, NULL};
    bind_pattern(&target, site_part(definition, "parameter"), OPAQUE);
    if (!parameters)
        return;
    site_each(parameter, parameters) {
        bind_pattern(&target, parameter, OPAQUE);
        target.parameter++;
    }
}

static void bind_statement(struct outline *outline, struct site *statement, struct scope *scope)
{
    struct site *pattern = site_first(statement);
    struct binding binding = {.value = site_second(statement)};
    /* A declaration without a value, such as `let x`, says only where the variable lives. */
    if (!binding.value && scope && site_kind(pattern) == FORM_NAME) {
        declare(scope, site_spelling(outline, pattern))->hides_global |=
            !outline->grammar->late_binding;
        return;
    }
    if (site_kind(statement) == FORM_LOOP)
        binding.relation = BOUND_TO_ELEMENT;
    else if (!text_is(site_operator(statement), "=", "?\?=", "||=", "&&=") &&
             (site_kind(statement) == FORM_UPDATE || *site_operator(statement)))
        binding = derived(binding);
    struct target target = {outline, scope, scope && certainly_binds(outline, statement), 0,
                            site_kind(statement) == FORM_DECLARE ? statement : NULL};
    bind_pattern(&target, pattern, binding);
}

static struct scope *declaring_scope(const struct site *statement)
{
    struct scope *scope = statement->scope;
    bool hoisted = site_has(statement, IS_HOISTED) || site_has(statement->parent, IS_HOISTED);
    while (hoisted && scope->parent && !site_is_function(scope->owner))
        scope = scope->parent;
    return scope;
}

static void bind_outer(struct outline *outline, struct site *statement)
{
    site_each(name, statement) {
        const char *spelling = site_spelling(outline, name);
        struct variable *outer =
            site_is(statement, "nonlocal_statement") ? variable_of(outline, name) : NULL;
        map_put(&statement->scope->variables, spelling,
                outer ? outer : declare(outline->sites->scope, spelling));
    }
}

static void unbind(const struct outline *outline, struct site *statement)
{
    for (struct site *name = statement; name < statement->end; name++) {
        struct variable *variable =
            site_kind(name) == FORM_NAME ? variable_of(outline, name) : NULL;
        if (variable && !variable->scope->parent)
            variable->hides_global = false;
    }
}

static void bind_declaration(struct outline *outline, struct site *site)
{
    enum kind kind = site_kind(site);
    if (kind == FORM_DECLARE || kind == FORM_LOOP) {
        bind_statement(outline, site, declaring_scope(site));
    } else if (site_is_function(site) || kind == FORM_CLASS) {
        bind_definition(outline, site);
    } else if (site_is(site, "catch_clause")) {
        bind_pattern(&(struct target){outline, site->scope, true, 0, NULL},
                     site_part(site, "parameter"), OPAQUE);
    } else if (kind == FORM_OUTER) {
        bind_outer(outline, site);
    }
    if (site_has(site, IS_IMPORT))
        outline->grammar->read_import(outline, site);
}

void bind_variables(struct outline *outline)
{
    struct site *root = outline->sites;
    for (struct site *site = root + 1; site < root->end; site++)
        bind_declaration(outline, site);
    for (struct site *site = root + 1; site < root->end; site++)
        if (site_kind(site) == FORM_ASSIGN || site_kind(site) == FORM_UPDATE)
            bind_statement(outline, site, NULL);
        else if (site_kind(site) == FORM_UNBIND)
            unbind(outline, site);
}
