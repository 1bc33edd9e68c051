#include "front/progress/progress.h"

#include "common/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WIDEST_STEP 70

#define MOST_PARTS 64

static void (*current_listener)(const char *step);

/* Not in the arena, which a caller may rewind. A step that comes again adds to its part. */
static struct {
    struct {
        char step[WIDEST_STEP + sizeof "..."];
        uint64_t ms;
    } parts[MOST_PARTS];
    size_t count, current;
    uint64_t since_ms;
} watch;

static void charge_current_part(void)
{
    uint64_t now = monotonic_ms();
    watch.parts[watch.current].ms += now - watch.since_ms;
    watch.since_ms = now;
}

static void begin_part(const char *step)
{
    charge_current_part();
    step = watch.count + 1 < MOST_PARTS ? text_shorten(step, WIDEST_STEP) : "the rest";
    for (watch.current = 0; watch.current < watch.count; watch.current++)
        if (text_equal(watch.parts[watch.current].step, step))
            return;
    watch.parts[watch.count].ms = 0;
    snprintf(watch.parts[watch.count++].step, sizeof watch.parts->step, "%s", step);
}

void progress_start_clock(const char *first_step)
{
    watch.count = 0;
    begin_part(first_step);
}

void progress_record_time(cJSON *record)
{
    charge_current_part();
    cJSON *time = json_set(record, "time", cJSON_CreateObject());
    uint64_t whole = 0;
    for (size_t i = 0; i < watch.count; i++) {
        cJSON *part = json_push_object(json_array_at(time, "parts"));
        json_set_text(part, "step", watch.parts[i].step);
        json_set_number(part, "wall_ms", (double)watch.parts[i].ms);
        whole += watch.parts[i].ms;
    }
    json_set_number(time, "wall_ms", (double)whole);
}

void progress_listen(void (*listener)(const char *step))
{
    current_listener = listener;
}

void progress_on_terminal(const char *step)
{
    if (!isatty(STDERR_FILENO) || text_equal(getenv("TERM"), "dumb"))
        return;
    /* The cursor goes back to the start, so that a warning overwrites the line. */
    fprintf(stderr, "\r\033[K%s%s\r",
            step ? text_shorten(text_printable_line(step), WIDEST_STEP) : "", step ? "..." : "");
}

void progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *step = text_vformat(format, arguments);
    va_end(arguments);
    begin_part(step);
    if (current_listener)
        current_listener(step);
}

void progress_end(void)
{
    if (current_listener)
        current_listener(NULL);
}
