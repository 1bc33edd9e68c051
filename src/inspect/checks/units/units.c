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

static void add_unit(struct code_unit_list *list, const struct changed_unit *unit)
{
    SCOPED_LASTING;
    struct code_unit entry = {.name = lasting_text(text_shorten(unit->name, 200)),
                              .line = (int)unit->line,
                              .first = (int)unit->first,
                              .last = (int)unit->last,
                              .needs_probe = unit->needs_probe};
    list_each(line, &unit->lines)
        list_push(&entry.lines, (int)*line);
    list_push(list, entry);
}

/* The names of new functions, and the text of new files. */
static struct map arrivals;

static void add_changed(const struct reviewed_file *item, const struct outline *old,
                        const struct outline *new)
{
    const struct file_version *before = &item->file->before, *after = &item->file->after;
    struct changed_units units = units_to_execute(old, new);
    for (size_t i = 0; i < units.count; i++)
        if (units.items[i].is_unpaired)
            lasting_put(&arrivals, units.items[i].name, item);
    /* A script that loses its mode can no longer be run. */
    if (!units.count && before->executable && !after->executable &&
        text_starts(after->text, "#!")) {
        units = changed_units(NULL, new);
        units.count = units.count > 0;
    }
    for (size_t i = 0; i < units.count; i++)
        add_unit(&item->facts->units, &units.items[i]);
}

/* No probe can be placed in it, so the gate says that it is unchecked. */
static void add_unparsed(const struct reviewed_file *item, struct code_unit_list *list,
                         const struct file_version *version)
{
    const struct file_version *before = &item->file->before, *after = &item->file->after;
    const char *extension = path_extension(item->file->path);
    bool is_same = text_equal(before->text, after->text) && !version->too_large &&
                   (after->executable || !before->executable);
    if (version->is_link || is_same ||
        !(word_in(extension, other_code) || text_starts(version->text, "#!")))
        return;
    item->facts->language = *extension ? text_format("%s files", extension) : NULL;
    add_unit(list, &(struct changed_unit){.name = "top level", .line = 1});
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

/* What is gone from its file, and may yet turn up in another. */
static struct {
    struct loss {
        const struct reviewed_file *item;
        struct changed_unit unit;
    } * items;
    size_t count;
} losses;

/* What nothing can call is no loss. */
static void add_losses(const struct reviewed_file *item, const struct outline *old,
                       const struct outline *new)
{
    struct changed_units units = changed_units(new, old);
    for (size_t i = 0; i < units.count; i++) {
        struct changed_unit unit = units.items[i];
        const char *rest = new ? new->syntax->text : "";
        bool is_gone = unit.first ? unit.is_unpaired : !new || new->sites->end == new->sites + 1;
        if (!is_gone || (unit.first && is_private(old->syntax, &unit) &&
                         !find_word(rest, rest, bare_name(unit.name))))
            continue;
        SCOPED_LASTING;
        unit.name = lasting_text(unit.name);
        unit.lines.items = lasting_copy(unit.lines.items, unit.lines.count * sizeof(unsigned));
        unit.witnesses = (struct witnesses){0};
        list_push(&losses, (struct loss){item, unit});
    }
}

static void read_units(struct reviewed_file *item, struct outline *before, struct outline *after)
{
    SCOPED_SCRATCH;
    if (needs_coverage(item) && after)
        add_changed(item, before, after);
    if (needs_coverage(item) && before && (after || !item->file->after.exists))
        add_losses(item, before, after);
}

/* What was moved is judged where it is now. */
static bool was_moved(const struct changed_file *file)
{
    return !file->after.exists && map_get(&arrivals, file->before.text);
}

static bool finish(struct review *review, struct error *err)
{
    (void)err;
    for (size_t i = 0; i < review->count; i++)
        if (!review->items[i].file->before.exists && needs_coverage(&review->items[i]))
            map_put(&arrivals, review->items[i].file->after.text, review);
    for (size_t i = 0; i < review->count; i++) {
        const struct reviewed_file *item = &review->items[i];
        bool exists = item->file->after.exists;
        if (needs_coverage(item) && !item->language && !was_moved(item->file))
            add_unparsed(item, exists ? &item->facts->units : &item->facts->deleted_units,
                         review_version(item, exists ? AFTER : BEFORE));
    }
    for (size_t i = 0; i < losses.count; i++) {
        const struct loss *loss = &losses.items[i];
        if (!(loss->unit.first && map_get(&arrivals, loss->unit.name)) &&
            !was_moved(loss->item->file))
            add_unit(&loss->item->facts->deleted_units, &loss->unit);
    }
    return true;
}

const struct source_check units_check = {.read = read_units, .finish = finish};
