/* Traces an expression, through imports and variables, to the dotted names it may stand for. */
#include "inspect/syntax/outline.h"

#include "common/words.h"

#include <string.h>

#define MOST_NAMES 512
#define LONGEST_NAME 160
#define DEEPEST (SYNTAX_DEPTH_LIMIT + 200)

const char *name_normalise(const struct outline *outline, const char *name)
{
    char *plain = text_copy(name, strlen(name)), *out = plain;
    for (; *name; name++) {
        bool separator = strchr("./\\", *name) ||
                         (*name == ':' && (name[1] == ':' || out == plain || out[-1] == '.'));
        if (separator && out > plain && out[-1] != '.')
            *out++ = '.';
        else if (!separator && !strchr(" \t\r\n", *name))
            *out++ = *name;
    }
    *out = '\0';
    for (const char *const *prefix = outline->grammar->implied; prefix && *prefix;) {
        bool found = text_starts(plain, *prefix);
        plain += found ? strlen(*prefix) : 0;
        prefix = found ? outline->grammar->implied : prefix + 1;
    }
    for (const char *const *module = outline->grammar->held_modules; module && *module; module++)
        if (strstr(plain, *module) && !strpbrk(plain, UNKNOWN "("))
            return name_normalise(outline, strstr(plain, *module) + 1);
    const char *table = outline->grammar->module_table;
    if (table && text_starts(plain, table) && !text_equal(plain + strlen(table), UNKNOWN))
        return name_normalise(outline, plain + strlen(table));
    return plain;
}

static void add_name(struct outline *outline, struct strings *names, const char *name)
{
    if (names->count >= MOST_NAMES)
        outline->too_intricate = true;
    else
        strings_add_unique(names,
                           strlen(name) > LONGEST_NAME ? UNKNOWN : name_normalise(outline, name));
}

static void add_each(struct outline *outline, struct strings *names, const struct strings *objects,
                     const char *suffix)
{
    strings_each(object, objects)
        add_name(outline, names, *suffix ? text_format("%s%s", object, suffix) : object);
}

static void add_member(struct outline *outline, struct strings *names, struct site *object,
                       const char *member)
{
    if (!object)
        add_name(outline, names, member);
    else
        add_each(outline, names, site_names(outline, object),
                 word_in(member, outline->grammar->aliases) ? "" : text_format(".%s", member));
}

static void add_indexed(struct outline *outline, struct strings *names, struct site *object,
                        struct site *index)
{
    const struct strings *keys = site_values(outline, index);
    strings_each(key, keys)
        add_member(outline, names, object, key);
    if (keys->count == 0)
        add_member(outline, names, object, UNKNOWN);
}

static void add_binding(struct outline *outline, struct strings *names,
                        const struct binding *binding)
{
    struct site *value = site_unwrapped(binding->value);
    const char *member = binding->member ? binding->member : "";
    if (binding->import) {
        add_name(outline, names, binding->import->target);
    } else if (value && binding->relation == BOUND_TO_VALUE) {
        add_each(outline, names, site_names(outline, value), member);
    } else if (value && site_kind(value) == FORM_LIST && binding->relation == BOUND_TO_ELEMENT) {
        site_each(element, value)
            add_each(outline, names, site_names(outline, element), member);
    } else {
        add_name(outline, names, UNKNOWN);
    }
}

static void add_variable(struct outline *outline, struct strings *names, struct site *name,
                         struct variable *variable)
{
    /* A variable met again on the way to its own value, as in `eval = eval`, may be the global. */
    if (!variable || !variable->hides_global || (variable->resolving && !variable->names)) {
        const char *spelling = site_spelling(outline, name);
        add_name(outline, names, spelling);
        add_each(outline, names, &outline->star_imports, text_format(".%s", spelling));
    }
    /* Up to its declaration, the name still means what it did. */
    if (variable && variable->declaration && name < variable->declaration->end &&
        name != site_first(variable->declaration) &&
        site_function(name) == site_function(variable->declaration))
        add_variable(outline, names, name, variable_behind(outline, name, variable));
    if (variable && !variable->resolving) {
        variable->resolving = true;
        struct strings *bound = arena_new(struct strings, 1);
        for (size_t i = 0; i < variable->count && !outline->too_intricate; i++)
            add_binding(outline, bound, &variable->items[i]);
        variable->names = bound;
    }
    if (variable && variable->names)
        add_each(outline, names, variable->names, "");
}

struct strings site_callees(struct outline *outline, struct site *call)
{
    struct strings names = {0};
    struct site *first = site_first(call), *method = site_second(call);
    if (site_kind(call) == FORM_CALL) {
        names = *site_names(outline, first);
    } else if (site_kind(call) == FORM_METHOD_CALL && first) {
        add_member(outline, &names, first, site_spelling(outline, site_unwrapped(method)));
    } else if (site_kind(call) == FORM_METHOD_CALL && method) {
        /* In these languages a mere variable hides no method. */
        struct variable *variable = variable_of(outline, method);
        add_variable(outline, &names, method, variable && variable->callable ? variable : NULL);
    }
    return names;
}

static void add_result(struct outline *outline, struct strings *names, struct site *call)
{
    const struct grammar *grammar = outline->grammar;
    struct strings callees = site_callees(outline, call);
    struct site *subject = site_argument(outline, call, 0, NULL);
    struct site *member = site_kind(site_first(call)) == FORM_MEMBER ? site_first(call) : NULL;
    const char *method = site_text(outline, site_second(member));
    if (word_in(method, grammar->lookups) && site_values(outline, subject)->count)
        add_indexed(outline, names, site_first(member), subject);
    strings_each(callee, &callees) {
        if (word_in(callee, grammar->importers) && site_values(outline, subject)->count) {
            strings_each(module, site_values(outline, subject))
                add_name(outline, names, *module == '.' ? UNKNOWN : module);
        } else if (word_in(callee, grammar->getters) && subject) {
            add_indexed(outline, names, subject, site_argument(outline, call, 1, NULL));
        } else if (word_in(callee, grammar->wrappers) && subject) {
            add_each(outline, names, site_names(outline, subject), "");
        } else {
            add_name(outline, names,
                     text_equal(method, "bind") ? callee : text_format("%s()", callee));
        }
    }
}

static void resolve(struct outline *outline, struct strings *names, struct site *site)
{
    enum kind kind = site_kind(site);
    if (outline->grammar->strings_are_callable && kind != FORM_NAME)
        add_each(outline, names, site_values(outline, site), "");
    if (kind == FORM_NAME) {
        add_variable(outline, names, site, variable_of(outline, site));
    } else if (kind == FORM_MEMBER) {
        add_member(outline, names, site_first(site),
                   site_spelling(outline, site_unwrapped(site_second(site))));
    } else if (kind == FORM_INDEX) {
        add_indexed(outline, names, site_first(site), site_second(site));
    } else if (site_is_call(site)) {
        add_result(outline, names, site);
    } else if (kind == FORM_WRAPPER || site_is(site, "expression_list")) {
        *names =
            *site_names(outline, kind == FORM_WRAPPER ? site_first(site) : site_part(site, "0"));
    } else if (kind == FORM_DECLARE || kind == FORM_ASSIGN) {
        *names = *site_names(outline, site_second(site));
    } else if (kind == FORM_CHOICE ||
               (kind == FORM_BINARY && text_is(site_operator(site), "||", "??", "&&"))) {
        add_each(outline, names, site_names(outline, site_first(site)), "");
        add_each(outline, names, site_names(outline, site_second(site)), "");
    }
    if (names->count == 0)
        add_name(outline, names, UNKNOWN);
}

const struct strings *site_names(struct outline *outline, struct site *site)
{
    static const struct strings none;
    static unsigned depth;
    if (!site)
        return &none;
    if (site->names)
        return site->names;
    outline->too_intricate |= depth > DEEPEST;
    if (outline->too_intricate)
        return &none;
    struct strings *names = arena_new(struct strings, 1);
    depth++;
    resolve(outline, names, site);
    depth--;
    site->names = names;
    return names;
}
