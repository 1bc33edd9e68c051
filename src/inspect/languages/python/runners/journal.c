/* Reads the events that scripts/journal.py wrote. */
#include "common/files.h"
#include "inspect/frameworks/watchdog.h"
#include "inspect/languages/python/runners/python.h"

#define LONGEST_DOUBT 2000

struct lines {
    unsigned *items;
    size_t count;
};

struct reading {
    struct results *results;
    struct map statements; /* from statement_key to its lines */
    struct {
        const cJSON **items;
        size_t count;
    } hits; /* since the last outcome */
};

static const char *statement_key(const char *path, int number)
{
    return text_format("%d %s", number, path);
}

static void measure(struct reading *reading, const char *path, const cJSON *event)
{
    results_measure(reading->results, path);
    json_each(pair, json_get(event, "lines")) {
        const cJSON *line = json_first(pair);
        if (!line || !line->next || line->valueint < 1)
            continue;
        const char *key = statement_key(path, line->next->valueint);
        struct lines *lines = map_get(&reading->statements, key) ?: arena_new(struct lines, 1);
        map_put(&reading->statements, key, lines);
        list_push(lines, (unsigned)line->valueint);
        results_add_line(reading->results, path, (unsigned)line->valueint, false, NULL);
    }
}

static void settle_hits(struct reading *reading, bool vouched, const char *test)
{
    for (size_t i = 0; vouched && i < reading->hits.count; i++) {
        const cJSON *hit = reading->hits.items[i];
        const char *path = json_text(hit, "hit", "");
        const struct lines *lines =
            map_get(&reading->statements, statement_key(path, json_int(hit, "statement", -1)));
        for (size_t j = 0; lines && j < lines->count; j++)
            results_add_line(reading->results, path, lines->items[j], true, test);
    }
    reading->hits.items = NULL;
    reading->hits.count = 0;
}

static void add_test(struct reading *reading, const cJSON *event)
{
    const cJSON *test = json_get(event, "test");
    const char *message = json_text(event, "message", "");
    struct test_result result = {
        .id = json_text(test, "id", "?"),
        .file = json_text(test, "file", NULL),
        .name = json_text(test, "name", NULL),
        .title = json_text(test, "title", NULL),
        .line = (unsigned)json_int(test, "line", 0),
        .status = results_status_named(json_text(event, "status", "")),
        .message = *message ? message : NULL,
        .output = json_text(event, "output", NULL),
        .amends = true, /* the recorder keeps ids apart, and reports again if a teardown fails */
    };
    results_add_test(reading->results, &result);
    bool counts =
        result.status == TEST_PASSED || reading->results->reply->coverage_includes_failures;
    settle_hits(reading, counts, result.id);
}

static void add_break(struct reading *reading, const cJSON *event)
{
    const char *absent = json_text(event, "absent", NULL);
    results_add_break(reading->results, json_text(event, "file", NULL),
                      json_text(event, "broke", ""),
                      absent && !python_has_module(absent) ? absent : NULL);
}

static void read_event(struct reading *reading, const cJSON *event)
{
    struct run_part *run = &reading->results->run;
    run->entries += json_get(event, "test") || json_get(event, "broke");
    if (json_get(event, "hit")) {
        list_push(&reading->hits, event);
    } else if (json_get(event, "test")) {
        add_test(reading, event);
    } else if (json_get(event, "measure")) {
        measure(reading, json_text(event, "measure", ""), event);
    } else if (json_get(event, "lost")) {
        results_lose_coverage(reading->results, json_text(event, "lost", ""),
                              json_text(event, "why", ""));
    } else if (json_get(event, "doubt")) {
        list_push(&reading->results->reply->doubts,
                  (struct run_doubt){text_shorten(json_text(event, "doubt", ""), LONGEST_DOUBT),
                                     text_shorten(json_text(event, "detail", ""), LONGEST_DOUBT)});
    } else if (json_get(event, "broke")) {
        add_break(reading, event);
    } else if (json_get(event, "collected")) {
        settle_hits(reading, true, NULL);
        struct strings ids = json_strings(event, "collected");
        strings_extend(&run->collected, &ids);
    } else if (json_get(event, "finished")) {
        run->ended = run->declares = true;
        run->declared += (size_t)json_int(event, "finished", 0);
    } else {
        results_unreadable(reading->results, json_print(event));
    }
}

bool python_read_results(struct results *results, struct error *err)
{
    (void)err;
    struct reading reading = {.results = results};
    results->reply->coverage_includes_failures = results->request->count_failures;
    results->run.failure_code = 1;
    struct strings running = watchdog_read_progress(results);
    json_each(event, results_read_lines(results, PYTHON_JOURNAL, NULL))
        read_event(&reading, event);
    struct strings names = {0};
    struct error none;
    directory_names(AT_FDCWD, results->reports, &names, &none);
    strings_each(name, &names) {
        if (!text_starts(name, PYTHON_JOURNAL ".gw"))
            continue;
        settle_hits(&reading, false, NULL);
        json_each(event, results_read_lines(results, name, NULL))
            read_event(&reading, event);
    }
    strings_each(id, &running)
        results->run.running = watchdog_test(id);
    return true;
}
