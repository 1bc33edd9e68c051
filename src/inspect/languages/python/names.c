/* Which of Python's names are read, and where the code expects that they may be absent. */
#include "inspect/languages/python/names.h"

#include <string.h>

static bool mentions_any(const struct outline *outline, const struct site *site,
                         const char *const *signs)
{
    const char *text = site_text(outline, site);
    for (; *signs; signs++)
        if (strstr(text, *signs))
            return true;
    return false;
}

static bool is_guard(const struct outline *outline, struct site *site)
{
    static const char *const errors[] = {"ImportError",    "ModuleNotFoundError", "NameError",
                                         "AttributeError", "Exception",           NULL};
    static const char *const circumstances[] = {
        "version", "VERSION", "PY",        "py2",      "py3",   "python",  "platform",
        "os.name", "WIN",     "win",       "TYPE_CH",  "HAS",   "hasattr", "has_",
        "HAVE",    "have_",   "find_spec", "vailable", "False", "bytes",   NULL};
    if (site_has(site, IS_BRANCH))
        return mentions_any(outline, site_part(site, "condition|1"), circumstances);
    if (site_has(site, FORM_CHOICE))
        return mentions_any(outline, site + 1, circumstances);
    if (site_is_call(site))
        return site_has(site_part(site, "arguments.0"), FORM_NAME) &&
               text_in(site_text(outline, site_part(site, "arguments.0")), errors);
    if (site_is(site, "with_statement"))
        return mentions_any(outline, site + 1, errors) ||
               mentions_any(outline, site + 1, NAMES("raises", "Raises", "patch"));
    if (site_is(site, "try_statement"))
        site_each(clause, site)
            if (site_is(clause, "except_clause") &&
                (!site_part(clause, "value") ||
                 mentions_any(outline, site_part(clause, "value"), errors)))
                return true;
    return false;
}

static unsigned read_name(struct name_reading *reading, struct site *site, unsigned context)
{
    const char *name = site_text(reading->outline, site);
    if (text_equal(site->field, "attribute")) {
        reading->facts.is_open |=
            word_in(name, "global_enum _convert_ f_globals") ||
            (text_equal(name, "modules") && site_has(site->parent + 1, FORM_NAME));
        return UNREAD;
    }
    if (text_equal(site->field, "name") ||
        (site_is(site->parent, "member_type") && site > site->parent + 1))
        return UNREAD;
    bool is_bound = site_has(site->parent, FORM_DECLARE) && site == site_first(site->parent);
    if (!is_bound && !site_is(site->parent, "parameters"))
        reading->facts.is_open |=
            word_in(name, "globals exec execfile __path__ __builtins__ global_enum") ||
            (word_in(name, "locals vars setattr") && !(context & LAZY));
    return 0;
}

static unsigned read_site(struct name_reading *reading, struct site *site, unsigned context)
{
    if (context & UNREAD)
        return 0;
    if (site_has(site, FORM_NAME))
        return read_name(reading, site, context);
    if (site_is(site, "case_pattern type_alias_statement") ||
        text_equal(site->field, "type_parameters")) {
        for (struct site *name = site; name < site->end; name++)
            if (site_has(name, FORM_NAME))
                name_excuse(reading, site_function(site), name->node);
        return UNREAD;
    }
    if (site_has(site, IS_IMPORT) || site_has(site, FORM_OUTER) ||
        site_is(site, "future_import_statement"))
        return UNREAD;
    bool is_lazy = site_has(site, FORM_IF) || site_is(site, "lambda") ||
                   (site_is_function(site->parent) && text_equal(site->field, "body"));
    bool for_types = site_is(site, "type") ||
                     (text_equal(site->field, "consequence") &&
                      word_in(site_text(reading->outline, site_part(site->parent, "condition")),
                              "TYPE_CHECKING typing.TYPE_CHECKING t.TYPE_CHECKING"));
    return (is_lazy ? LAZY : 0) | (for_types ? FOR_TYPES : 0) |
           (!(context & GUARDED) && is_guard(reading->outline, site) ? GUARDED : 0);
}

static void finish(struct name_reading *reading)
{
    const struct outline *outline = reading->outline;
    struct module_facts *facts = &reading->facts;
    for (size_t i = 0; i < outline->imports.count; i++)
        if (text_equal(outline->imports.items[i]->member, "*"))
            strings_add(&facts->stars, outline->imports.items[i]->module);
    reading->has_unseen_names = facts->is_open || facts->stars.count > 0;
    facts->exports = outline->sites->scope->names;
    facts->is_open |= strings_contain(&facts->exports, "__getattr__") ||
                      strings_contain(&facts->exports, "__path__");
}

/* All but one that is being set. */
static bool needs_member(struct site *member)
{
    while (site_has(member->parent, FORM_LIST) || site_is(member->parent, "list_splat_pattern"))
        member = member->parent;
    return !site_is(member->parent, "as_pattern_target") &&
           !(site_is(member->parent, "assignment for_statement for_in_clause") &&
             text_equal(member->field, "left"));
}

static const struct site *module_of(const struct outline *outline, const struct binding *binding,
                                    struct claim *claim)
{
    const struct import *import = binding->import;
    if (!import)
        return NULL;
    /* `import a.b` binds a. */
    bool binds_root = !import->member && !site_is(import->site, "aliased_import");
    claim->module = binds_root ? site_text(outline, import->site + 1) : import->module;
    if (import->member)
        strings_add(&claim->members, import->member);
    return import->site;
}

const struct name_reader python_name_reader = {false,        read_site, finish,
                                               needs_member, module_of, is_python_builtin};
