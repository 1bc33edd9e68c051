/* Tells the gate which lines of each source file the tests have to execute. */
#include "inspect/units/units.h"

#include "inspect/source/review.h"

static bool declares_only_types(const char *path)
{
    return text_ends(path, ".pyi") || text_ends(path, ".d.ts") || text_ends(path, ".d.mts") ||
           text_ends(path, ".d.cts");
}

static void describe(cJSON *entry, const struct changed_unit *unit)
{
    json_set_text(entry, "name", text_shorten(unit->name, 200));
    json_set_number(entry, "line", unit->line);
    cJSON *lines = json_array_at(entry, "lines");
    for (size_t i = 0; i < unit->lines.count; i++)
        json_push(lines, cJSON_CreateNumber(unit->lines.items[i]));
    if (unit->first) {
        json_set_number(entry, "first", unit->first);
        json_set_number(entry, "last", unit->last);
    }
}

bool find_changed_units(struct review *review, struct error *err)
{
    (void)err;
    for (size_t i = 0; i < review->count; i++) {
        const struct reviewed_file *item = &review->items[i];
        if (item->file->role != ROLE_SOURCE || !item->after ||
            declares_only_types(item->file->path))
            continue;
        struct changed_units units = changed_units(item->before, item->after);
        cJSON *entries = json_array_at(item->facts, "units");
        for (size_t j = 0; j < units.count; j++)
            describe(json_push_object(entries), &units.items[j]);
    }
    return true;
}
