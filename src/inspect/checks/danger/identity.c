/* What makes a construct the same one after it was moved, renamed or reformatted. */
#include "common/digest.h"
#include "common/words.h"
#include "inspect/checks/danger/constructs.h"
#include "inspect/checks/pool.h"

#include <string.h>

/* How many assignments a renamed variable is followed back. */
#define HOPS 2

/* What tells one variable from another. */
enum variables { BY_NAME, BY_VALUE, BY_NOTHING };

struct sketch {
    struct outline *outline;
    struct site *top;
    enum variables loose;
    struct buffer text, constants;
};

static void draw(struct sketch *sketch, struct site *site, unsigned hops);

static bool is_untouched_parameter(const struct variable *variable)
{
    const struct site *parameters = site_second(variable->scope->owner);
    const struct site *last = variable->count ? variable->items[variable->count - 1].value : NULL;
    return variable->parameter && (!last || (parameters && last < parameters->end));
}

static void draw_variable(struct sketch *sketch, struct site *name, unsigned hops)
{
    const struct variable *variable = variable_of(sketch->outline, name);
    if (!variable || !sketch->loose)
        buffer_format(&sketch->text, "%s ", site_spelling(sketch->outline, name));
    else if (sketch->loose == BY_NOTHING)
        buffer_format(&sketch->text, "#%u ",
                      is_untouched_parameter(variable) ? variable->parameter : 0);
    else if (variable->parameter || variable->count == 0 || hops == 0)
        buffer_format(&sketch->text, "#%u ", variable->parameter);
    else
        draw(sketch, variable->items[0].value, hops - 1);
}

/* The one import or global that it stands for, whatever the file calls it. */
static const char *global_name(struct outline *outline, struct site *site)
{
    if (site_kind(site) != FORM_NAME && site_kind(site) != FORM_MEMBER)
        return NULL;
    const struct strings *names = site_names(outline, site);
    bool certain = names->count == 1 || (names->count > 0 && site_kind(site) == FORM_NAME &&
                                         !variable_of(outline, site));
    return certain && !strpbrk(names->items[0], UNKNOWN "(") ? names->items[0] : NULL;
}

/* Keeps the text apart from what is put into it, so that `"a%s" % b` is like `f"a{b}"`. */
static void draw_constant(struct sketch *sketch, const char *value)
{
    if (!sketch->loose) {
        buffer_format(&sketch->text, "\"%s\" ", value);
        return;
    }
    for (; *value; value++) {
        if (text_starts(value, "%s") || text_starts(value, "%d") || text_starts(value, "{}"))
            value++;
        else
            buffer_add(&sketch->constants, value, 1);
    }
}

static void draw_children(struct sketch *sketch, struct site *site, unsigned hops)
{
    const char *sign = site_operator(site);
    if (!sketch->loose || !text_is(sign, "", "+", "%"))
        buffer_format(&sketch->text, "(%s ", sign);
    site_each(child, site)
        draw(sketch, child, hops);
    if (!sketch->loose)
        buffer_add_text(&sketch->text, ") ");
}

static void draw(struct sketch *sketch, struct site *site, unsigned hops)
{
    struct outline *outline = sketch->outline;
    site = site_is(site, "sequence_expression") ? site : site_unwrapped(site);
    if (!site || (site_is_function(site) && site != sketch->top) || sketch->text.overflowed ||
        sketch->constants.overflowed)
        return;
    const struct strings *values = site_values(outline, site);
    const char *name = global_name(outline, site);
    bool is_label = site_kind(site->parent) == FORM_KEYWORD && site == site_first(site->parent);
    bool is_token = site->end == site + 1 && site_kind(site) != FORM_NAME && values->count == 0;
    if (is_label || is_token) {
        buffer_format(&sketch->text, "%s ", node_shape(outline->syntax, site->node));
    } else if (values->count > 0) {
        draw_constant(sketch, strings_join(values, "|"));
    } else if (name) {
        buffer_format(&sketch->text, "%s ", name);
    } else if (site_kind(site) == FORM_NAME) {
        draw_variable(sketch, site, hops);
    } else if (site_kind(site) == FORM_MEMBER) {
        const char *member = site_spelling(outline, site_second(site));
        draw(sketch, site_first(site), hops);
        if (!text_equal(member, "format"))
            buffer_format(&sketch->text, ".%s ", member);
    } else if (site_kind(site) != FORM_KEYWORD ||
               !word_in(site_text(outline, site_first(site)), outline->grammar->harmless)) {
        draw_children(sketch, site, hops);
    }
}

static const char *fingerprint(const struct rule *rule, struct outline *outline, struct site *site,
                               enum variables loose)
{
    struct sketch sketch = {outline, site, loose, {.limit = 4 * MIB}, {.limit = 4 * MIB}};
    draw(&sketch, site, HOPS);
    outline->too_intricate |= sketch.text.overflowed || sketch.constants.overflowed;
    struct digest digest;
    digest_start(&digest);
    digest_add_text(&digest, rule->id);
    digest_add_text(&digest, buffer_text(&sketch.text));
    digest_add_text(&digest, buffer_text(&sketch.constants));
    return digest_finish(&digest);
}

struct construct construct_at(const struct rule *rule, const struct reviewed_file *file,
                              struct outline *outline, struct site *site)
{
    const char *exact = fingerprint(rule, outline, site, BY_NAME),
               *loose = fingerprint(rule, outline, site, BY_VALUE);
    struct site *function = site_is_function(site) ? site : site_function(site);
    const char *path = file->file->path, *place = site_text(outline, site_first(function));
    const char *start = outline->syntax->text + ts_node_start_byte(site->node);
    size_t length = ts_node_end_byte(site->node) - ts_node_start_byte(site->node);
    return (struct construct){
        .rule = rule,
        .file = file,
        .line = node_line(site->node),
        .excerpt = text_copy(start, length < 200 ? length : 200),
        .keys =
            {
                [UNTOUCHED] = text_format("%s %s %s %u", exact, path, place,
                                          ts_node_start_point(site->node).column),
                [SAME_FILE] = text_format("%s %s", exact, path),
                [MOVED] = exact,
                [VARIABLES_RENAMED] = text_format("%s %s", loose, place),
                [FUNCTION_RENAMED] =
                    function ? text_format("%s %td", loose, function->end - function) : NULL,
                [VARIABLES_REWORKED] = text_format(
                    "%s %s %s", fingerprint(rule, outline, site, BY_NOTHING), path, place),
            },
    };
}

static void pair_by(enum likeness likeness, struct constructs *before, struct constructs *after)
{
    struct pool waiting = {0};
    for (size_t i = 0; i < before->count; i++)
        if (!before->items[i].paired)
            pool_put(&waiting, before->items[i].keys[likeness], &before->items[i]);
    for (struct construct *new = after->items; new &&new < after->items + after->count; new ++) {
        struct construct *old = new->paired ? NULL : pool_take(&waiting, new->keys[likeness]);
        if (old) {
            old->paired = new->paired = true;
            new->reworked = likeness == VARIABLES_REWORKED;
        }
    }
}

void constructs_pair(struct constructs *before, struct constructs *after)
{
    for (enum likeness likeness = 0; likeness < LIKENESSES; likeness++)
        pair_by(likeness, before, after);
}
