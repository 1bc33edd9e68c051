/* The probes verb: rewrites source files with a probe at each witness of the chosen units. */
#include "common/digest.h"
#include "common/files.h"
#include "common/path.h"
#include "inspect/checks/deep/revision.h"
#include "inspect/checks/probes/place.h"
#include "inspect/checks/units/units.h"
#include "inspect/verbs.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LETTERS 8

struct insertion {
    uint32_t at;
    long order; /* among those at one byte: what closes, innermost first, and then what opens */
    const char *text;
};

struct rewriting {
    const struct probes_request *request;
    const struct outline *outline;
    const struct probing *probing;
    const char *name;
    int *marks; /* how many there are so far, in all files */
    struct {
        struct insertion *items;
        size_t count;
    } insertions;
    struct buffer epilogue;
    struct map taken; /* places that have a mark, which may vouch for several units */
};

static const char *indentation_at(const struct syntax *syntax, uint32_t at)
{
    uint32_t start = at;
    while (start > 0 && strchr(" \t", syntax->text[start - 1]))
        start--;
    return text_copy(syntax->text + start, at - start);
}

static const char *expand(const struct rewriting *file, const char *template, int number)
{
    const struct probes_request *request = file->request;
    const char *action = request->kind == PROBE_MARK ? file->probing->mark : file->probing->trap;
    const char *text = text_substitute(template, "@DO@", action);
    text = text_substitute(text, "@IF@", request->kind == PROBE_ARMED ? "1>0" : "0>1");
    text = text_substitute(text, "@NAME@", text_format("%s%d", file->name, number));
    text = text_substitute(text, "@NUMBER@", text_format("%d", number));
    text = text_substitute(text, "@FILE@", file->name);
    return text_substitute(text, "@PATH@", text_format("%s%d", request->marks, number));
}

static unsigned line_at(const struct outline *outline, uint32_t at)
{
    return node_line(ts_node_descendant_for_byte_range(outline->syntax->root, at, at + 1));
}

/* Returns the probe's number. */
static int insert(struct rewriting *file, const struct place *place)
{
    const char *key = text_format("%u %u %s", place->start, place->end, place->template);
    int *number = map_get(&file->taken, key);
    if (number)
        return *number;
    number = arena_new(int, 1);
    *number = ++*file->marks;
    map_put(&file->taken, key, number);
    const char *text =
        expand(file, text_format("%s%s", place->conditions, place->template), *number);
    text = text_substitute(text, "@INDENT@", indentation_at(file->outline->syntax, place->start));
    text = text_substitute(text, "@LINE@", text_format("%u", line_at(file->outline, place->start)));
    const char *code = strstr(text, "@CODE@");
    long length = (long)place->end - (long)place->start, most = (long)UINT32_MAX;
    list_push(&file->insertions,
              (struct insertion){place->start, code ? 2 * most - length : most,
                                 code ? text_copy(text, (size_t)(code - text)) : text});
    if (code)
        list_push(&file->insertions,
                  (struct insertion){place->end, length - most, code + strlen("@CODE@")});
    if (file->probing->epilogue && file->request->kind == PROBE_MARK)
        buffer_add_text(&file->epilogue, expand(file, file->probing->epilogue, *number));
    return *number;
}

static void add_probe(struct rewriting *file, struct probed_unit *probed, const struct place *place,
                      struct site *site, const struct lines *lines)
{
    struct site *function = site_is_function(site) ? site : site_function(site);
    if (file->request->kind == PROBE_MARK && function && file->probing->refuses_marks &&
        file->probing->refuses_marks(file->outline, function)) {
        probed->needs_trap = true;
        return;
    }
    struct placed_mark mark = {.number = insert(file, place)};
    list_each(line, lines)
        list_push(&mark.lines, (int)*line);
    list_push(&probed->marks, mark);
}

static bool executes(const struct rewriting *file, struct site *declaration)
{
    for (struct site *site = declaration; site < declaration->end;) {
        if (site_is(site, file->probing->executing))
            return true;
        /* Those inside it are witnesses of their own. */
        site = site > declaration && site_has(site, IS_BODY) ? site->end : site + 1;
    }
    return false;
}

/* A file is in use if any of its functions runs. Failing that, a declaration that serves other
 * files has to be in the build. */
static void probe_declaration(struct rewriting *file, struct probed_unit *probed,
                              const struct place *place)
{
    const struct outline *outline = file->outline;
    bool is_code = executes(file, place->declaration);
    struct place beside = *place;
    beside.template = is_code && file->probing->with_declaration
                          ? file->probing->with_declaration(outline, place->declaration)
                          : NULL;
    if (beside.template) {
        add_probe(file, probed, &beside, place->declaration, &(struct lines){0});
        return;
    }
    bool build_vouches =
        !is_code && (*place->conditions || !outline->functions.count ||
                     declared_with(outline, place->declaration, file->probing->shared));
    probed->needs_trap |= build_vouches;
    if (build_vouches && file->request->kind != PROBE_MARK) {
        probed->breaks_build = true;
        insert(file, place);
    }
    if (file->request->kind != PROBE_MARK)
        return;
    if (*place->conditions || map_get(&file->taken, "entries"))
        return;
    map_put(&file->taken, "entries", file);
    list_each(function, &outline->functions) {
        struct place entry = place_at_entry(outline, (*function)->site);
        if (entry.template && !site_is_test_code(outline, (*function)->site))
            add_probe(file, probed, &entry, (*function)->site, &(struct lines){0});
    }
}

static struct probed_unit probe_unit(struct rewriting *file, const struct changed_unit *unit)
{
    struct probed_unit probed = {0};
    list_each(witness, &unit->witnesses) {
        struct site *site = site_of(file->outline, witness->node);
        bool is_signature =
            site && unit->first && site->function && site->function->definition == site;
        struct place place = is_signature ? place_at_entry(file->outline, site->function->site)
                                          : place_before(file->outline, site);
        if (place.template && place.declaration)
            probe_declaration(file, &probed, &place);
        else if (place.template)
            add_probe(file, &probed, &place, site, &witness->lines);
    }
    if (!probed.marks.count && !probed.needs_trap)
        probed.obstacle = ts_node_has_error(unit->node) ? "the code there cannot be parsed"
                                                        : "no statement can stand there";
    return probed;
}

static int by_position(const void *left, const void *right)
{
    const struct insertion *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void add_prelude(struct rewriting *file)
{
    uint32_t at = 0;
    site_each(site, file->outline->sites)
        if (site_is(site, file->probing->prelude_follows))
            at = ts_node_end_byte(site->node);
    list_push(&file->insertions,
              (struct insertion){at, 0, expand(file, file->probing->prelude, 0)});
}

static bool write_file(struct rewriting *file, const struct revision *revision, struct error *err)
{
    const struct file_version *version = &revision->file->after;
    const struct syntax *syntax = file->outline->syntax;
    if (file->probing->prelude && file->request->kind == PROBE_MARK)
        add_prelude(file);
    qsort(file->insertions.items, file->insertions.count, sizeof(struct insertion), by_position);
    struct buffer text = {0};
    buffer_add(&text, version->text, revision->skipped);
    uint32_t done = 0;
    list_each(insertion, &file->insertions) {
        buffer_add(&text, syntax->text + done, insertion->at - done);
        buffer_add_text(&text, insertion->text);
        done = insertion->at;
    }
    buffer_add(&text, syntax->text + done, syntax->length - done);
    buffer_add_text(&text, buffer_text(&file->epilogue));
    return file_write_beneath(path_join(file->request->out, "layer"), revision->file->path,
                              text.data, text.length, version->executable ? 0755 : 0644, err);
}

static struct map units_by_name(const struct probes_request *request,
                                const struct revision *revision)
{
    struct changed_units units = request->deleted
                                     ? changed_units(revision->before, revision->after)
                                     : units_to_execute(revision->before, revision->after);
    /* Only its mode changed. */
    if (!units.count)
        units = changed_units(NULL, revision->after);
    struct map named = {0};
    list_each(unit, &units)
        map_put(&named, text_format("%u %s", unit->line, text_shorten(unit->name, 200)), unit);
    return named;
}

static const char *open_file(const struct probes_request *request, const struct change_set *changes,
                             const char *path, struct revision *revision)
{
    if (strpbrk(request->marks, "'\"\\$`@\n"))
        return "the name of the temporary directory has a quote or another special character";
    if (!revision_language(changes, path))
        return "testcell has no parser for its language";
    return revision_load(changes, path, revision);
}

static bool probe_file(const struct probes_request *request, const struct change_set *changes,
                       int *marks, struct probes_reply *reply, struct error *err)
{
    const char *path = request->targets.items[reply->units.count].path;
    struct revision revision;
    const char *obstacle = open_file(request, changes, path, &revision);
    struct rewriting file = {.request = request, .marks = marks};
    struct map units = {0};
    if (!obstacle) {
        file.outline = revision.after;
        file.probing = revision.after->syntax->language->probing;
        file.name = text_format("probe%s", random_name(NAME_LETTERS));
        units = units_by_name(request, &revision);
    }
    for (size_t i = reply->units.count;
         i < request->targets.count && text_equal(request->targets.items[i].path, path); i++) {
        const struct probe_target *target = &request->targets.items[i];
        const struct changed_unit *unit =
            obstacle ? NULL : map_get(&units, text_format("%d %s", target->line, target->name));
        struct probed_unit missing = {.obstacle = obstacle ?: "it cannot be parsed"};
        list_push(&reply->units, unit ? probe_unit(&file, unit) : missing);
    }
    return !file.insertions.count || write_file(&file, &revision, err);
}

bool verb_probes(const struct probes_request *request, struct probes_reply *reply,
                 struct error *err)
{
    struct change_set changes;
    if (!change_set_load(&request->change, &changes, err) ||
        !make_directories(path_join(request->out, "layer"), 0755, err))
        return false;
    /* What the patch deletes is what its reverse would add. */
    for (size_t i = 0; request->deleted && i < changes.count; i++) {
        struct file_version before = changes.items[i].before;
        changes.items[i].before = changes.items[i].after;
        changes.items[i].after = before;
    }
    int marks = 0;
    while (reply->units.count < request->targets.count)
        if (!probe_file(request, &changes, &marks, reply, err))
            return false;
    return true;
}
