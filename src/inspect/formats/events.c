#include "inspect/formats/events.h"

#include "inspect/frameworks/watchdog.h"

static void add_test(struct results *results, const struct event_dialect *dialect,
                     const cJSON *event)
{
    int line = json_int(event, "line", 0);
    struct test_result test = {
        .id = json_text(event, "test", "?"),
        .name = json_text(event, "name", NULL),
        .file = json_text(event, "file", NULL),
        .line = line > 0 ? (unsigned)line : 0,
        .status = results_status_named(json_text(event, "status", "")),
        .message = json_text(event, "message", NULL),
    };
    if (dialect->place)
        dialect->place(results, &test);
    results_add_test(results, &test);
}

bool events_read(struct results *results, const struct event_dialect *dialect)
{
    struct run_part *run = &results->run;
    struct strings running = watchdog_read_progress(results);
    size_t began = 0, ended = 0;
    json_each(event, results_read_lines(results, "events", NULL)) {
        const char *broke = json_text(event, "broke", NULL);
        run->entries += broke || json_get(event, "test");
        if (json_get(event, "began")) {
            began++;
        } else if (json_get(event, "test")) {
            add_test(results, dialect, event);
        } else if (broke) {
            results_add_break(results, NULL, broke, dialect->missing(broke));
        } else if (json_get(event, "ended")) {
            ended++;
            run->declared += (size_t)json_int(event, "ended", 0);
        } else {
            results_unreadable(results, json_print(event));
        }
    }
    run->declares = run->ended = began && began == ended;
    strings_each(id, &running) {
        run->running = watchdog_test(id);
        if (dialect->place)
            dialect->place(results, &run->running);
    }
    return began || ended || run->entries || run->unreadable;
}

void events_discount_planted(struct results *results)
{
    list_each(test, &results->planted_tests)
        results->run.failed -= test->status == TEST_FAILED;
}
