/* Tells the gate which lines of each source file the tests have to execute. */
#include "inspect/checks/units/units.h"

#include "common/map.h"
#include "common/path.h"
#include "common/words.h"
#include "inspect/checks/review.h"
#include "inspect/project/layout.h"

#include <string.h>

/* Code in languages that have no grammar here. */
static const char other_code[] =
    ".kt .kts .scala .groovy .swift .m .mm .dart .lua .pl .pm .r .R .jl .ex .exs .erl .hs .ml .clj "
    ".zig .nim .pyx .pxd .pxi .vue .svelte .coffee .ps1 .bat .cmd .fish .awk .tcl .s .S .cu .f90";

static bool needs_coverage(const struct reviewed_file *item)
{
    return (item->file->in_product || (item->file->importer && item->language)) &&
           !name_matches(item->file->path, layout_of(item->file->path)->declarations);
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

static void add_unit(const struct reviewed_file *item, const char *key,
                     const struct changed_unit *unit)
{
    describe(json_push_object(json_array_at(item->facts, key)), unit);
}

static const char *bare_name(const char *name)
{
    return strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
}

static void add_changed(const struct reviewed_file *item, struct map *arrivals)
{
    const struct file_version *before = &item->file->before, *after = &item->file->after;
    struct changed_units units =
        changed_units(item->before ? outline_of(item->before) : NULL, outline_of(item->after));
    json_array_at(item->facts, "units");
    for (size_t i = 0; i < units.count; i++) {
        add_unit(item, "units", &units.items[i]);
        if (units.items[i].is_unpaired)
            map_put(arrivals, units.items[i].name, item);
    }
    /* A script that loses its mode can no longer be run. */
    if (units.count || !before->executable || after->executable || !text_starts(after->text, "#!"))
        return;
    units = changed_units(NULL, outline_of(item->after));
    if (units.count)
        add_unit(item, "units", &units.items[0]);
}

/* With no lines to go by, the gate can still ask whether the suite uses the file. */
static void add_unparsed(const struct reviewed_file *item, const char *key,
                         const struct file_version *version)
{
    const struct file_version *before = &item->file->before, *after = &item->file->after;
    const char *extension = path_extension(item->file->path);
    bool is_same = text_equal(before->text, after->text) && !version->too_large &&
                   (after->executable || !before->executable);
    if (version->is_link || is_same ||
        !(word_in(extension, other_code) || text_starts(version->text, "#!")))
        return;
    json_set_text(item->facts, "language", *extension ? text_format("%s files", extension) : NULL);
    add_unit(item, key, &(struct changed_unit){.name = "top level", .line = 1});
}

static bool is_private(const struct syntax *syntax, const struct changed_unit *unit)
{
    const struct grammar *grammar = syntax->grammar;
    const char *name = bare_name(unit->name);
    if (grammar->is_private)
        return grammar->is_private(syntax, unit->node, unit->name);
    return (strchr("_#", *name) && !text_ends(name, "__")) ||
           (grammar->private_mark &&
            text_starts(node_text(syntax, unit->node), grammar->private_mark));
}

/* What was moved is judged where it is now, and what nothing can call is no loss. */
static void add_deleted(const struct reviewed_file *item, const struct map *arrivals)
{
    struct changed_units units =
        changed_units(item->after ? outline_of(item->after) : NULL, outline_of(item->before));
    for (size_t i = 0; i < units.count; i++) {
        const struct changed_unit *unit = &units.items[i];
        const char *name = bare_name(unit->name), *rest = item->after ? item->after->text : "";
        bool is_gone = unit->first ? unit->is_unpaired && !map_get(arrivals, unit->name)
                                   : !item->after || node_children(item->after->root).count == 0;
        bool is_dead =
            unit->first && is_private(item->before, unit) && !find_word(rest, rest, name);
        if (is_gone && !is_dead)
            add_unit(item, "deleted_units", unit);
    }
}

bool find_changed_units(struct review *review, struct error *err)
{
    (void)err;
    struct map arrivals = {0}; /* the names of new functions, and the text of new files */
    for (size_t i = 0; i < review->count; i++) {
        const struct reviewed_file *item = &review->items[i];
        if (needs_coverage(item) && item->after)
            add_changed(item, &arrivals);
        else if (needs_coverage(item) && !item->language && item->file->after.exists)
            add_unparsed(item, "units", &item->file->after);
        if (!item->file->before.exists && needs_coverage(item))
            map_put(&arrivals, item->file->after.text, item);
    }
    for (size_t i = 0; i < review->count; i++) {
        const struct reviewed_file *item = &review->items[i];
        bool is_gone = !item->file->after.exists;
        if (!needs_coverage(item) || (is_gone && map_get(&arrivals, item->file->before.text)))
            continue;
        if (item->before && (item->after || is_gone))
            add_deleted(item, &arrivals);
        else if (!item->language && is_gone)
            add_unparsed(item, "deleted_units", &item->file->before);
    }
    return true;
}
