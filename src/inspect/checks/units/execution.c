/* Refines the changed units where reaching a line is not the same as running what changed in it. */
#include "inspect/checks/pool.h"
#include "inspect/checks/units/probing.h"
#include "inspect/checks/units/statements.h"

struct sites {
    struct site **items;
    size_t count;
};

/* Those that are in no other function. */
static struct sites anonymous_functions(const struct outline *outline)
{
    struct sites found = {0};
    for (struct site *site = outline->sites; site < outline->sites->end;) {
        bool is_function = is_deferred(outline, site);
        if (is_function && !site->function && deferred_body(site))
            list_push(&found, site);
        bool skips = is_function || site->function || never_runs(outline->syntax, site->node);
        site = skips ? site->end : site + 1;
    }
    return found;
}

static struct changed_unit anonymous_unit(const struct site *function)
{
    unsigned line = node_line(function->node);
    return (struct changed_unit){.name =
                                     text_format("the function at %u:%u", line,
                                                 ts_node_start_point(function->node).column + 1),
                                 .node = function->node,
                                 .line = line,
                                 .first = line,
                                 .last = node_last_line(function->node)};
}

/* The position of the function that holds the node, or the count if none does. */
static size_t holder_of(const struct sites *functions, TSNode node)
{
    size_t low = 0, high = functions->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ts_node_end_byte(functions->items[middle]->node) <= ts_node_start_byte(node))
            low = middle + 1;
        else
            high = middle;
    }
    bool holds = low < functions->count &&
                 ts_node_start_byte(functions->items[low]->node) < ts_node_start_byte(node);
    return holds ? low : functions->count;
}

static struct pool shapes_of(const struct outline *outline, struct sites sites)
{
    struct pool shapes = {0};
    list_each(site, &sites)
        pool_put(&shapes, node_shape(outline->syntax, (*site)->node), *site);
    return shapes;
}

static void split_top_level(struct changed_units *units, const struct changed_unit *top,
                            const struct outline *before, const struct outline *after)
{
    struct sites functions = anonymous_functions(after);
    struct pool old = before ? shapes_of(before, anonymous_functions(before)) : (struct pool){0};
    struct changed_unit *parts = arena_new(struct changed_unit, functions.count + 1);
    for (size_t i = 0; i < functions.count; i++)
        parts[i] = anonymous_unit(functions.items[i]);
    parts[functions.count] = (struct changed_unit){.name = top->name, .node = top->node};
    list_each(witness, &top->witnesses)
        unit_add_witness(&parts[holder_of(&functions, witness->node)], *witness);
    units_add(units, parts[functions.count], 0);
    for (size_t i = 0; i < functions.count; i++) {
        struct site *body = deferred_body(functions.items[i]);
        if (pool_take(&old, node_shape(after->syntax, parts[i].node)))
            continue;
        if (!site_has(body, IS_BODY))
            unit_add_witness(&parts[i], witness_at(body->node));
        parts[i].needs_probe = !site_has(body, IS_BODY);
        list_each(line, &parts[i].lines)
            parts[i].needs_probe |= *line == parts[i].first;
        units_add(units, parts[i], 0);
    }
}

static struct sites declarations(const struct outline *outline)
{
    struct sites found = {0};
    bool (*is_declaration)(const struct outline *, struct site *) =
        probing_of(outline)->is_declaration;
    for (struct site *site = outline->sites; is_declaration && site < outline->sites->end;) {
        bool declares = is_declaration(outline, site) && !site_is_test_code(outline, site);
        if (declares)
            list_push(&found, site);
        site = declares ? site->end : site + 1;
    }
    return found;
}

static void add_declarations(struct changed_units *units, const struct outline *before,
                             const struct outline *after)
{
    struct pool old = before ? shapes_of(before, declarations(before)) : (struct pool){0};
    struct sites new = declarations(after);
    struct changed_unit top = {.name = "top level", .node = after->syntax->root};
    list_each(site, &new)
        if (!pool_take(&old, node_shape(after->syntax, (*site)->node)))
            unit_add_witness(&top, witness_at((*site)->node));
    units_add(units, top, 0);
}

struct changed_units units_to_execute(const struct outline *before, const struct outline *after)
{
    struct changed_units changed = changed_units(before, after), units = {0};
    list_each(unit, &changed) {
        if (unit->first)
            list_push(&units, *unit);
        else
            split_top_level(&units, unit, before, after);
    }
    if (!units.count)
        add_declarations(&units, before, after);
    const struct probing *probing = probing_of(after);
    list_each(unit, &units)
        list_each(witness, &unit->witnesses)
            if (probing->conditions && site_of(after, witness->node))
                unit->needs_probe |=
                    *probing->conditions(after, site_of(after, witness->node)) != 0;
    return units;
}
