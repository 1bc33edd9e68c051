/* The source verb: lets every check read each changed file in turn, and then conclude. */
#include "common/path.h"
#include "common/units.h"
#include "inspect/checks/review.h"
#include "inspect/project/index.h"
#include "inspect/project/layout.h"
#include "inspect/verbs.h"

/* A file in use takes about a hundred times the memory of its text. */
#define SOURCE_KEPT_OPEN (384 * KIB)

extern const struct source_check opaque_check, danger_check, names_check, special_case_check,
    weakening_check, units_check, rename_check, manifest_check;

static const struct source_check *const checks[] = {
    &opaque_check,    &danger_check, &names_check,  &special_case_check,
    &weakening_check, &units_check,  &rename_check, &manifest_check,
};

static bool parse_version(struct reviewed_file *item, enum side side, struct error *err)
{
    const struct file_version *version = review_version(item, side);
    if (!item->language || !version->exists || version->is_link)
        return true;
    if (version->too_large)
        return fail(err, "it is larger than %s", format_size(LARGEST_SOURCE));
    item->outlines[side] = outline_parse(item->language, version->text, version->length, err);
    return item->is_parsed[side] = item->outlines[side];
}

/* `require` and `#include` take a file of any name for code. Bundlers import assets too, which do
 * not parse. */
static const struct language *language_in_use(const struct changed_file *file)
{
    const struct file_version *newest = file->after.exists ? &file->after : &file->before;
    const struct language *language = language_of(file->path, newest->text, newest->length);
    if (language || !file->importer || text_equal(path_extension(file->path), ".json"))
        return language;
    language = language_of(file->importer, NULL, 0);
    SCOPED_SCRATCH;
    struct syntax syntax;
    struct error too_much;
    bool is_code = language->layout->imports_any_name &&
                   (!syntax_parse(language, newest->text, newest->length, &syntax, &too_much) ||
                    !ts_node_has_error(syntax.root));
    return is_code ? language : NULL;
}

static void add_file(struct review *review, const struct changed_file *file, size_t *size)
{
    const struct language *language = language_in_use(file);
    *size += language ? file->before.length + file->after.length : 0;
    struct source_file *facts = &review->reply->files.items[review->count];
    *facts = (struct source_file){file->path, role_name(file->role),
                                  .language = language ? language->name : NULL,
                                  .module = module_name(file->path)};
    list_push(review, (struct reviewed_file){review, file, language, .facts = facts,
                                             .stays_open = *size <= SOURCE_KEPT_OPEN});
}

static void read_file(struct reviewed_file *item)
{
    SCOPED_FILE(item);
    struct error err;
    if (!parse_version(item, BEFORE, &err) || !parse_version(item, AFTER, &err)) {
        item->is_parsed[BEFORE] = false;
        item->outlines[BEFORE] = NULL;
        if (item->file->after.exists)
            review_report(item->review, "unchecked", item->file->path, 0,
                          "the file was not inspected: %s", err.message);
    }
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i]->read)
            checks[i]->read(item, item->outlines[BEFORE], item->outlines[AFTER]);
}

bool verb_source(const struct source_request *request, struct source_reply *reply,
                 struct error *err)
{
    static struct change_set changes;
    static struct review review;
    if (!change_set_load(&request->change, &changes, err))
        return false;
    review = (struct review){.request = request, .changes = &changes, .reply = reply};
    reply->files =
        (struct source_file_list){arena_new(struct source_file, changes.count), changes.count};
    for (size_t i = 0, size = 0; i < changes.count; i++)
        add_file(&review, &changes.items[i], &size);
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i]->start && !checks[i]->start(&review, err))
            return false;
    for (size_t i = 0; i < review.count; i++)
        read_file(&review.items[i]);
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (!checks[i]->finish(&review, err))
            return false;
    return true;
}
