/* The select verb: the tests that some changes cannot reach, and those least likely to fail. */
#include "inspect/affected/reach.h"
#include "inspect/verbs.h"

#include <stdlib.h>
#include <string.h>

/* The likeliest failures may take this share of the suite's time. */
#define LIKELY_SHARE 10
#define SUBTEST " > "

/* What runs or is left out as one: a test with its subtests, or a group. */
struct unit {
    const char *group;
    struct strings ids;
    struct reached reached;
    bool failed, runs;
    long ms;
    size_t order;
};

struct units {
    struct unit **items;
    size_t count;
};

static const char *unit_key(const struct reach *reach, const struct mapper *mapper, const char *id)
{
    if (!mapper->per_test)
        return text_format("group %s", group_of(id));
    const char *key = text_format("test %s", id), *subtest = strstr(key, SUBTEST);
    return subtest && !map_get(&reach->owners, key) ? text_copy(key, (size_t)(subtest - key)) : key;
}

static struct unit *unit_new(const struct reach *reach, const char *key, const char *id)
{
    struct unit *unit = arena_new(struct unit, 1);
    unit->group = group_of(id);
    const struct reached *own = map_get(&reach->owners, key);
    const struct reached *shared = map_get(&reach->owners, text_format("group %s", unit->group));
    unit->reached = own ? *own : (struct reached){.distance = INT32_MAX};
    if (shared && shared->distance && (!own || !own->distance || shared->distance < own->distance))
        unit->reached.distance = shared->distance;
    return unit;
}

static struct units units_of(const struct select_request *request, const struct mapper *mapper,
                             const struct reach *reach)
{
    struct units units = {0};
    struct map by_key = {0};
    list_each(test, &request->tests) {
        const char *key = unit_key(reach, mapper, test->id);
        struct unit *unit = map_get(&by_key, key);
        if (!unit) {
            map_put(&by_key, key, unit = unit_new(reach, key, test->id));
            unit->order = units.count;
            unit->failed = true;
            list_push(&units, unit);
        }
        strings_add(&unit->ids, test->id);
        unit->failed = unit->failed && !test->passed;
        unit->ms += test->ms + 1;
    }
    return units;
}

/* One passing test always runs, so that the command and its steps do. */
static void keep_one(const struct units *units)
{
    struct map group_ms = {0};
    struct unit *best = NULL;
    long least = 0;
    list_each(at, units) {
        long *ms = map_get(&group_ms, (*at)->group) ?: arena_new(long, 1);
        map_put(&group_ms, (*at)->group, ms);
        *ms += (long)(*at)->ids.count; /* for loading it */
        if ((*at)->runs && !(*at)->failed)
            return;
    }
    list_each(at, units) {
        long cost = (*at)->ms + *(long *)map_get(&group_ms, (*at)->group);
        if (!(*at)->failed && (!best || cost < least))
            best = *at, least = cost;
    }
    if (best)
        best->runs = true;
}

static bool must_load(const struct reach *reach, const char *group)
{
    const struct reached *shared = map_get(&reach->owners, text_format("group %s", group));
    return map_get(&reach->opened, group) || (shared && shared->imports);
}

static struct exclusion *exclusion_of(const struct units *units, const struct reach *reach)
{
    struct exclusion *exclusion = arena_new(struct exclusion, 1);
    struct map seen = {0};
    keep_one(units);
    list_each(at, units)
        if ((*at)->runs)
            map_put(&seen, (*at)->group, *at);
        else
            strings_extend(&exclusion->tests, &(*at)->ids);
    list_each(at, units) {
        if (!map_get(&seen, (*at)->group) && !must_load(reach, (*at)->group))
            strings_add(&exclusion->groups, (*at)->group);
        map_put(&seen, (*at)->group, *at);
    }
    return exclusion;
}

/* Nearest to a change first, and among those the one that does least else. */
static int compare_likelihood(const void *first, const void *second)
{
    const struct unit *a = *(struct unit *const *)first, *b = *(struct unit *const *)second;
    if (a->reached.distance != b->reached.distance)
        return a->reached.distance < b->reached.distance ? -1 : 1;
    if (a->reached.uses != b->reached.uses)
        return a->reached.uses < b->reached.uses ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* NULL if no test is likelier to fail than another. */
static struct exclusion *all_but_likely(const struct units *units, const struct reach *reach)
{
    struct units reached = {0};
    long left = 0;
    list_each(at, units) {
        left += (*at)->ms;
        (*at)->runs = false;
        if ((*at)->reached.distance && !(*at)->failed)
            list_push(&reached, *at);
    }
    if (!reached.count)
        return NULL;
    qsort(reached.items, reached.count, sizeof(struct unit *), compare_likelihood);
    left /= LIKELY_SHARE;
    list_each(at, &reached) {
        (*at)->runs = at == reached.items || (*at)->ms <= left;
        left -= (*at)->runs ? (*at)->ms : 0;
    }
    return exclusion_of(units, reach);
}

bool verb_select(const struct select_request *request, struct select_reply *reply,
                 struct error *err)
{
    const struct mapper *mapper = mapper_of(request->suite);
    struct test_map map;
    reply->unaffected = arena_new(struct exclusion, 1);
    if (!mapper)
        reply->whole = "testcell cannot tell what the tests of this runner use";
    if (!mapper || !request->map)
        return true;
    if (!map_parse(request->map, &map, err))
        return false;
    struct reach reach = reach_of(request, mapper, &map);
    struct units units = units_of(request, mapper, &reach);
    list_each(at, &units)
        (*at)->runs = (*at)->reached.distance || (*at)->reached.imports ||
                      (!mapper->per_test && map_get(&reach.opened, (*at)->group));
    reply->whole = reach.whole;
    reply->stops_cleanly = mapper->per_test;
    if (!reach.whole)
        reply->unaffected = exclusion_of(&units, &reach);
    if (request->wants_likely)
        reply->unlikely = all_but_likely(&units, &reach);
    return true;
}
