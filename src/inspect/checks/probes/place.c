#include "inspect/checks/probes/place.h"

#include "common/words.h"
#include "inspect/checks/units/statements.h"
#include "inspect/project/layout.h"

static struct place at_byte(const char *template, uint32_t byte)
{
    return (struct place){template, byte, byte, "", NULL};
}

static bool is_clause(const struct outline *outline, const struct site *site)
{
    return site_has(site, IS_CLAUSE) || site_is(site, probing_of(outline)->clauses);
}

static bool is_in(const struct outline *outline, const struct site *site, const char *lists)
{
    const struct probing *probing = probing_of(outline);
    return site_is(site->parent, lists) && (!site->field || text_equal(site->field, "body")) &&
           !is_clause(outline, site) && !site_is(site, probing->attributes) &&
           !name_matches(ts_node_type(site->node), probing->labels);
}

static bool is_listed(const struct outline *outline, const struct site *site)
{
    return is_in(outline, site, probing_of(outline)->lists);
}

static struct place around(const struct outline *outline, struct site *code, bool is_statement)
{
    const struct probing *probing = probing_of(outline);
    const char *special = probing->around ? probing->around(outline, code) : NULL;
    const char *usual = is_statement ? probing->around_statement : probing->around_expression;
    return (struct place){special ?: usual, ts_node_start_byte(code->node),
                          ts_node_end_byte(code->node), "", NULL};
}

/* Ahead of its attributes too, and under the same conditions. */
static struct place ahead(const struct outline *outline, struct site *site, const char *template)
{
    const struct probing *probing = probing_of(outline);
    struct site *first = site;
    while (site_is(site_previous(first), probing->attributes))
        first = site_previous(first);
    struct place place = at_byte(template, ts_node_start_byte(first->node));
    place.conditions = probing->conditions ? probing->conditions(outline, site) : "";
    return place;
}

static struct place after(const struct outline *outline, struct site *statement)
{
    return at_byte(text_format("; %s", probing_of(outline)->statement),
                   ts_node_end_byte(statement->node));
}

/* Where a macro or a conditional has confused the parser, what looks like a statement may be the
 * rest of the one before it. */
static bool follows_a_gap(const struct outline *outline, struct site *site)
{
    while (!site_previous(site) || site_previous(site)->field) {
        if (!site_has(site->parent, IS_CASE))
            return false;
        site = site->parent;
    }
    if (ts_node_has_error(site->parent->node) &&
        site_is(site_previous(site), probing_of(outline)->line_starters))
        return true;
    TSNode last = site_previous(site)->node;
    while (!ts_node_is_error(last) && ts_node_child_count(last))
        last = ts_node_child(last, ts_node_child_count(last) - 1);
    return ts_node_is_error(last) || ts_node_is_missing(last);
}

static struct place in_list(const struct outline *outline, struct site *site)
{
    const struct probing *probing = probing_of(outline);
    if (follows_a_gap(outline, site))
        return (struct place){0};
    for (; probing->stays_first && probing->stays_first(outline, site); site = site->end)
        if (site->end == site->parent->end || !is_listed(outline, site->end))
            return after(outline, site);
    if (!site_is(site, probing->line_starters))
        return ahead(outline, site, probing->statement);
    struct site *header = site_part(site, "condition|right");
    return header && probing->around_expression && !site_has(site, IS_CASE)
               ? around(outline, header, false)
               : ahead(outline, site, probing->own_line);
}

/* Ahead of the first statement between two sites. */
static struct place at_first_statement(const struct outline *outline, struct site *from,
                                       const struct site *end)
{
    for (struct site *site = from; site < end;) {
        bool skips = is_deferred(outline, site) && !is_listed(outline, site);
        if (skips || never_runs(outline->syntax, site->node))
            site = site->end;
        else if (is_listed(outline, site) && !site_is(site, "statement_list"))
            return in_list(outline, site);
        else
            site++;
    }
    return (struct place){0};
}

static struct place in_body(const struct outline *outline, struct site *body)
{
    struct place place = at_first_statement(outline, body + 1, body->end);
    TSNode opening = ts_node_child(body->node, 0);
    if (place.template)
        return place;
    if (node_is(opening, "{"))
        return at_byte(probing_of(outline)->statement, ts_node_end_byte(opening));
    return site_part(body, "$") ? after(outline, site_part(body, "$")) : place;
}

static struct place as_body(const struct outline *outline, struct site *body)
{
    if (site_is(body, probing_of(outline)->deferred))
        body = deferred_body(body);
    return site_has(body, IS_BODY)
               ? in_body(outline, body)
               : around(outline, body, text_ends(ts_node_type(body->node), "_statement"));
}

struct place place_at_entry(const struct outline *outline, struct site *function)
{
    struct site *body = deferred_body(function);
    if (body)
        return as_body(outline, body);
    uint32_t count = ts_node_child_count(function->node);
    TSNode closing = ts_node_child(function->node, count - 1);
    return node_is(closing, "end")
               ? at_byte(probing_of(outline)->statement, ts_node_start_byte(closing))
               : (struct place){0};
}

static struct place in_clause(const struct outline *outline, struct site *clause)
{
    struct site *condition = site_part(clause, "condition"), *last = site_part(clause, "$");
    if (condition && probing_of(outline)->around_expression && !site_has(clause, IS_CASE))
        return around(outline, condition, false);
    if (site_has(last, IS_BODY))
        return in_body(outline, last);
    if (last && !site_is(clause, probing_of(outline)->lists) &&
        (site_is(clause, "else_clause") || word_in(last->field, "body value") ||
         text_ends(ts_node_type(last->node), "_statement")))
        return around(outline, last, true);
    bool falls_through = probing_of(outline)->falls_through;
    struct place place =
        at_first_statement(outline, clause + 1, falls_through ? clause->parent->end : clause->end);
    if (place.template || falls_through)
        return place;
    struct nodes parts = node_parts(clause->node);
    list_each(part, &parts)
        if (node_is_any(*part, ":", ")"))
            return at_byte(text_format(" %s", probing_of(outline)->statement),
                           ts_node_end_byte(*part));
    return after(outline, clause);
}

static bool is_outside_functions(const struct outline *outline, const struct site *site)
{
    while ((site = site->parent))
        if (is_deferred(outline, site) ||
            (site_is(site, probing_of(outline)->lists) && site_has(site, IS_BODY)))
            return false;
    return true;
}

static struct place for_declaration(const struct outline *outline, struct site *site)
{
    const struct probing *probing = probing_of(outline);
    if (probing->loads_last)
        return at_byte(probing->on_load, (uint32_t)outline->syntax->length);
    struct site *chosen = NULL;
    for (; site->parent; site = site->parent) {
        if (!chosen && is_in(outline, site, probing->namespaces))
            chosen = site;
        /* Code that runs on loading cannot stand in a class. */
        if (probing->on_load && site_has(site->parent, FORM_CLASS))
            chosen = NULL;
    }
    if (!chosen)
        return (struct place){0};
    struct place place = ahead(outline, chosen, probing->on_load ?: probing->breaker);
    place.declaration = probing->on_load ? NULL : chosen;
    return place;
}

struct place place_before(const struct outline *outline, struct site *witness)
{
    /* The lines of such a text lie after the statement that it belongs to. */
    if (site_is(witness, "heredoc_body"))
        witness = site_previous(witness);
    if (witness && !outline->grammar->runs_top_level && is_outside_functions(outline, witness))
        return for_declaration(outline, witness);
    for (struct site *site = witness; site && site->parent; site = site->parent) {
        bool is_statement = text_ends(ts_node_type(site->node), "_statement");
        if (ts_node_is_error(site->parent->node))
            break;
        if (is_clause(outline, site))
            return in_clause(outline, site);
        if (is_listed(outline, site))
            return in_list(outline, site);
        if (is_deferred(outline, site->parent) && site == deferred_body(site->parent))
            return as_body(outline, site);
        if (is_statement && word_in(site->field, "body consequence alternative"))
            return around(outline, site, true);
    }
    return (struct place){0};
}
