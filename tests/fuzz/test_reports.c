/* Feeds the same bytes to every reader of a test run's reports. */
#include "inspect/formats/junit.h"
#include "inspect/formats/lines.h"
#include "inspect/formats/tap.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena_mark mark = arena_mark();
    struct results_reply reply = {0};
    struct results results = {.request = &(struct plan_request){0}, .reply = &reply};
    const char *text = text_valid_utf8((const char *)data, size);

    struct junit_report report = junit_parse((const char *)data, size);
    if (!report.is_junit && (report.count || !report.error))
        abort();
    for (size_t i = 0; i < report.count; i++)
        results_add_test(&results, &report.items[i].result);

    if (!tap_read(&results, text) && results.run.ended)
        abort();

    strings_add(&results.coverage, "shop.c");
    struct line_table table = line_table_start(&results);
    gcov_read(&table, text);

    json_print(results_reply_write(&reply));
    arena_rewind(mark);
    return 0;
}
