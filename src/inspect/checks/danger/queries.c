/* Runs the rules' queries: one compiled query a grammar, of the patterns that its files need. */
#include "inspect/checks/danger/constructs.h"

#include <stdlib.h>
#include <string.h>

#define QUERY_SECONDS 5
#define MATCHES_IN_PROGRESS 4096

struct query {
    TSQuery *compiled;
    bool *has;        /* by pattern of the rule set */
    size_t *patterns; /* the rule set's number for each of its own */
};

struct hit {
    struct site *site;
    const struct pattern *pattern;
};

struct hits {
    struct hit *items;
    size_t count;
};

static bool compile(const struct rule_set *rules, const struct language *language,
                    struct query *query, struct error *err)
{
    struct buffer source = {0};
    size_t count = 0, *ends = arena_new(size_t, rules->count);
    query->patterns = arena_new(size_t, rules->count);
    for (size_t i = 0; i < rules->count; i++) {
        struct pattern *pattern = &rules->items[i];
        if (!query->has[i])
            continue;
        for (size_t j = 0; j < pattern->predicates.count; j++)
            if (!predicate_compile(&pattern->predicates.items[j], err))
                return fail_context(err, "%s", pattern->origin);
        buffer_format(&source, "%s\n", pattern->text);
        ends[count] = source.length;
        query->patterns[count++] = i;
    }
    uint32_t offset = 0;
    TSQueryError problem;
    ts_query_delete(query->compiled);
    query->compiled = ts_query_new(language->parser(), buffer_text(&source),
                                   (uint32_t)source.length, &offset, &problem);
    for (size_t i = 0; i < count; i++) {
        const char *origin = rules->items[query->patterns[i]].origin;
        if (!query->compiled && (offset < ends[i] || i + 1 == count))
            return fail(err, "%s: this is not a valid query for %s, at \"%.*s\"", origin,
                        language->name, (int)strcspn(source.data + offset, "\n"),
                        source.data + offset);
        if (query->compiled && ts_query_pattern_count(query->compiled) > i + 1 &&
            ts_query_start_byte_for_pattern(query->compiled, (uint32_t)i + 1) < ends[i])
            return fail(err, "%s: start each pattern on a line of its own, without indentation",
                        origin);
    }
    if (ts_query_pattern_count(query->compiled) != count)
        return fail(err, "a %s rule's pattern goes on in an unindented line; indent it",
                    language->name);
    return true;
}

static struct site *captured(const struct query *query, const TSQueryMatch *match,
                             const struct outline *outline, const char *name)
{
    for (uint16_t i = 0; i < match->capture_count; i++) {
        uint32_t length;
        if (text_equal(
                ts_query_capture_name_for_id(query->compiled, match->captures[i].index, &length),
                name))
            return site_of(outline, match->captures[i].node);
    }
    return NULL;
}

static bool accepts(const struct query *query, const TSQueryMatch *match,
                    const struct pattern *pattern, struct subject *subject)
{
    for (size_t i = 0; i < pattern->predicates.count; i++) {
        const struct predicate *predicate = &pattern->predicates.items[i];
        struct question question = {subject,
                                    captured(query, match, subject->outline, predicate->capture),
                                    &predicate->operands, predicate->regex};
        struct strings other = {0};
        if (predicate->other_capture) {
            strings_add(&other, site_text(subject->outline, captured(query, match, subject->outline,
                                                                     predicate->other_capture)));
            question.operands = &other;
        }
        if (predicate->on_argument)
            question.site = site_argument(subject->outline, question.site, predicate->position,
                                          predicate->keyword);
        if ((question.site && predicate->type->holds(&question)) == predicate->negated)
            return false;
    }
    return true;
}

static bool out_of_time(TSQueryCursorState *state)
{
    return syntax_cpu_seconds() > *(const double *)state->payload;
}

static int by_place(const void *left, const void *right)
{
    const struct hit *a = left, *b = right;
    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    return (a->pattern > b->pattern) - (a->pattern < b->pattern);
}

/* A pattern that searches an expression matches every expression around it too. */
static bool searches_inside(const struct pattern *pattern)
{
    for (size_t i = 0; i < pattern->predicates.count; i++)
        if (text_equal(pattern->predicates.items[i].type->name, "operation?"))
            return true;
    return false;
}

static bool is_redundant(const struct hits *hits, const struct hit *hit)
{
    const char *class = hit->pattern->rule->class;
    for (const struct hit *earlier = hit; earlier > hits->items && (--earlier)->site == hit->site;)
        if (text_equal(earlier->pattern->rule->class, class))
            return true;
    if (!searches_inside(hit->pattern))
        return false;
    for (const struct hit *inner = hit + 1;
         inner < hits->items + hits->count && inner->site < hit->site->end; inner++)
        if (inner->site != hit->site && text_equal(inner->pattern->rule->class, class))
            return true;
    return false;
}

static void run(struct search *search, const struct query *query, struct reviewed_file *file,
                const bool *needs)
{
    SCOPED_FILE(file);
    struct subject *subject =
        &(struct subject){file->file, review_outline(file, search->before ? BEFORE : AFTER), 0};
    if (!subject->outline)
        return;
    subject->deadline = syntax_cpu_seconds() + QUERY_SECONDS;
    TSQueryCursorOptions options = {&subject->deadline, out_of_time};
    TSQueryCursor *cursor = ts_query_cursor_new();
    ts_query_cursor_set_match_limit(cursor, MATCHES_IN_PROGRESS);
    ts_query_cursor_exec_with_options(cursor, query->compiled, subject->outline->syntax->root,
                                      &options);
    struct hits hits = {0};
    for (TSQueryMatch match; ts_query_cursor_next_match(cursor, &match);) {
        size_t number = query->patterns[match.pattern_index];
        const struct pattern *pattern = &search->rules->items[number];
        if (!needs[number] || !accepts(query, &match, pattern, subject))
            continue;
        struct site *site = captured(query, &match, subject->outline, "finding");
        if (site)
            list_push(&hits, (struct hit){site, pattern});
    }
    bool overflowed = ts_query_cursor_did_exceed_match_limit(cursor);
    ts_query_cursor_delete(cursor);

    if (hits.count > 0)
        qsort(hits.items, hits.count, sizeof(*hits.items), by_place);
    for (size_t i = 0; i < hits.count && syntax_cpu_seconds() <= subject->deadline; i++)
        if (!is_redundant(&hits, &hits.items[i]))
            search_add(search, construct_at(hits.items[i].pattern->rule, file, subject->outline,
                                            hits.items[i].site));
    if (syntax_cpu_seconds() > subject->deadline)
        search_gave_up(search, file, "the rules ran out of time");
    else if (overflowed || subject->outline->too_intricate)
        search_gave_up(search, file, "it is too intricate for the rules to follow");
}

void search_survey(struct search *search, const struct reviewed_file *file, struct outline *outline)
{
    const char *vocabulary = outline ? vocabulary_of(outline) : NULL;
    bool *needs = arena_new(bool, search->rules->count), any = false;
    for (size_t i = 0; outline && i < search->rules->count; i++) {
        const struct pattern *pattern = &search->rules->items[i];
        any |= needs[i] = pattern->kind == PATTERN_QUERY && search_wants(search, pattern) &&
                          strings_contain(&pattern->targets, file->language->name) &&
                          pattern_may_match(pattern, vocabulary);
    }
    search->needs[file - search->review->items] =
        any ? lasting_copy(needs, search->rules->count) : NULL;
}

static bool search_language(struct search *search, const struct language *language,
                            struct query *query, struct error *err)
{
    struct reviewed_file *files = search->review->items;
    bool stale = false;
    query->has = query->has ?: arena_new(bool, search->rules->count);
    for (size_t i = 0; i < search->review->count; i++)
        for (size_t j = 0;
             files[i].language == language && search->needs[i] && j < search->rules->count; j++) {
            stale |= search->needs[i][j] && !query->has[j];
            query->has[j] |= search->needs[i][j];
        }
    if (stale && !compile(search->rules, language, query, err))
        return false;
    for (size_t i = 0; i < search->review->count; i++)
        if (files[i].language == language && search->needs[i])
            run(search, query, &files[i], search->needs[i]);
    return true;
}

bool search_syntax(struct search *search, struct error *err)
{
    size_t count = 0;
    while (languages[count])
        count++;
    search->queries = search->queries ?: arena_new(struct query, count);
    for (size_t i = 0; i < count; i++)
        if (!search_language(search, languages[i], &search->queries[i], err))
            return false;
    return true;
}
