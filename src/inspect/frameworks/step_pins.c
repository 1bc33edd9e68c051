/* A step's scripts and configuration take part in judging a patch, as a runner's do. */
#include "common/path.h"
#include "inspect/frameworks/steps.h"

#include <string.h>

static cJSON *parse_object(const char *text, size_t length)
{
    cJSON *value = NULL;
    struct error ignored;
    return json_parse(text, length, "", &value, &ignored) && cJSON_IsObject(value) ? value : NULL;
}

void pin_json_member(const struct changed_file *file, const struct strings *keys, struct pin *pin)
{
    const cJSON *old = parse_object(file->before.text, file->before.length);
    cJSON *whole = pin->text ? parse_object(pin->text, strlen(pin->text))
                             : parse_object(file->after.text, file->after.length);
    cJSON *holder = whole;
    const cJSON *new = whole;
    strings_each(key, keys) {
        old = json_get(old, key);
        new = json_get(new, key);
    }
    if (old == new || cJSON_Compare(old, new, true))
        return;
    pin->kind = PIN_RUNNER;
    if (!whole)
        return;
    for (size_t i = 0; i + 1 < keys->count; i++)
        holder = json_object_at(holder, keys->items[i]);
    cJSON_DetachItemFromObjectCaseSensitive(holder, keys->items[keys->count - 1]);
    json_set(holder, keys->items[keys->count - 1], json_copy(old));
    pin->text = json_print_pretty(whole);
}

/* Returns whether the pattern takes in a part of the file that the patch changes. */
static bool pin_by_pattern(const char *pattern, const struct changed_file *file, struct pin *pin)
{
    bool lists_sources = *pattern == '+';
    struct strings parts = text_split(pattern + lists_sources, '#');
    struct strings keys = {parts.items + 1, parts.count - 1};
    bool is_whole = pin->kind != PIN_NOTHING && !pin->text;
    if (!path_matches(parts.items[0], file->path))
        return false;
    if (keys.count && text_ends(file->path, ".json")) {
        struct pin alone = {0};
        pin_json_member(file, &keys, &alone);
        if (!is_whole)
            pin_json_member(file, &keys, pin);
        return alone.kind != PIN_NOTHING;
    }
    /* Other shared files say nothing of how the product runs, so they can go back whole. */
    const char *section = keys.count ? text_format("[%s", keys.items[0]) : "";
    if (!strstr(file->before.text, section) && !strstr(file->after.text, section))
        return false;
    if (!is_whole)
        *pin = (struct pin){.kind = PIN_RUNNER,
                            .builds = lists_sources,
                            .lints = pin->lints,
                            .is_started = pin->is_started,
                            .replaces_runner = pin->replaces_runner,
                            .refetches = pin->refetches};
    return true;
}

void steps_pin(const struct suite_description *suite, const struct changed_file *file,
               struct pin *pin)
{
    list_each(step, &suite->steps)
        strings_each(pattern, &step->files) {
            if (step->skipped || !pin_by_pattern(pattern, file, pin) ||
                strstr(pattern, "#scripts#"))
                continue;
            pin->lints |= step->kind == STEP_LINT;
            pin->is_started |= step->kind == STEP_OTHER && !step->is_runner;
        }
}
