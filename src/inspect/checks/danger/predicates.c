#include "inspect/checks/danger/predicates.h"

#include "common/path.h"
#include "common/words.h"
#include "inspect/project/layout.h"

#include <ctype.h>
#include <string.h>

/* How many assignments #mentions? follows back. */
#define MENTION_HOPS 3

/* Only `*` is special. */
static bool glob_matches(const char *glob, const char *text, bool any_case)
{
    const char *star = NULL, *resume = NULL;
    while (*text) {
        if (*glob == '*') {
            star = ++glob;
            resume = text;
        } else if (*glob == *text || (any_case && *glob == tolower((unsigned char)*text))) {
            glob++;
            text++;
        } else if (star) {
            glob = star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return !glob[strspn(glob, "*")];
}

static bool listed(const struct question *question, const char *text)
{
    strings_each(glob, question->operands)
        if (glob_matches(glob, text, question->subject->outline->grammar->ignores_case))
            return true;
    return false;
}

static size_t count_listed(const struct question *question, const struct strings *texts)
{
    size_t count = 0;
    strings_each(text, texts)
        count += listed(question, text);
    return count;
}

/* A last star stops at a call: "os.spawn*" does not match what `os.spawnl()` returns. */
static size_t count_names(const struct question *question, const struct strings *names)
{
    bool any_case = question->subject->outline->grammar->ignores_case;
    size_t count = 0;
    strings_each(name, names) {
        bool found = false;
        strings_each(glob, question->operands)
            found = found || (glob_matches(glob, name, any_case) &&
                              (!text_ends(glob, "*") || !strchr(name, '(') || strchr(glob, '(')));
        count += found;
    }
    return count;
}

static bool has_name(const struct question *question, struct site *site)
{
    return count_names(question, site_names(question->subject->outline, site)) > 0;
}

static bool is_named(const struct question *question)
{
    return has_name(question, question->site);
}

static bool is_always_named(const struct question *question)
{
    const struct strings *names = site_names(question->subject->outline, question->site);
    return names->count > 0 && count_names(question, names) == names->count;
}

static bool calls(const struct question *question)
{
    struct strings callees = site_callees(question->subject->outline, question->site);
    return count_names(question, &callees) > 0;
}

/* Either side of `a, b = c, d`, whose variables are followed. */
static bool is_unpacked(struct site *list)
{
    enum kind kind = site_kind(list->parent);
    return (kind == FORM_DECLARE || kind == FORM_ASSIGN) &&
           (site_kind(site_first(list->parent)) == FORM_LIST || site_is(list->parent, "var_spec"));
}

/* Whether the value goes where it can no longer be followed. */
static bool escapes(struct outline *outline, struct site *site)
{
    struct site *parent = site->parent;
    switch (site_kind(parent)) {
    case FORM_HOLDER: {
        struct strings callees = site_callees(outline, parent->parent);
        return callees.count != 1 || !word_in(callees.items[0], outline->grammar->observers);
    }
    case FORM_LIST:
        return !is_unpacked(parent);
    case FORM_RETURN:
        return true;
    case FORM_FUNCTION:
    case FORM_METHOD:
        return text_equal(site->field, "body");
    case FORM_KEYWORD:
        return site == site_second(parent);
    case FORM_DECLARE:
    case FORM_ASSIGN:
        return site == site_second(parent) && (site_kind(site_first(parent)) == FORM_MEMBER ||
                                               site_kind(site_first(parent)) == FORM_INDEX ||
                                               site_kind(parent->scope->owner) == FORM_CLASS);
    default:
        return false;
    }
}

static bool uses(const struct question *question)
{
    struct site *site = question->site;
    enum kind kind = site_kind(site);
    /* A call may also fetch the function, as getattr does; then the call around it is the use. */
    if (site_is_call(site))
        return calls(question) || (site != site_first(site->parent) && is_named(question));
    return (kind == FORM_NAME || kind == FORM_MEMBER || kind == FORM_INDEX) &&
           escapes(question->subject->outline, site) && is_named(question);
}

static bool is_constant(const struct question *question)
{
    return site_values(question->subject->outline, question->site)->count > 0;
}

static bool has_value(const struct question *question)
{
    return count_listed(question, site_values(question->subject->outline, question->site)) > 0;
}

static bool is_present(const struct question *question)
{
    return question->site != NULL;
}

/* The next site of an expression, which does not go into the bodies of functions. */
static struct site *next_in_expression(struct site *site)
{
    return site_is_function(site) && site_kind(site_part(site, "body")) == FORM_BLOCK ? site->end
                                                                                      : site + 1;
}

static bool mentions_within(const struct question *question, struct site *top, unsigned hops)
{
    struct outline *outline = question->subject->outline;
    for (struct site *site = top; top && site < top->end; site = next_in_expression(site)) {
        enum kind kind = site_kind(site);
        /* An object is not made of its options, as a parser is not of `prog=sys.argv[0]`. */
        if (kind == FORM_KEYWORD && hops < MENTION_HOPS) {
            site = site->end - 1;
            continue;
        }
        bool is_member =
            site_kind(site->parent) == FORM_MEMBER && site == site_second(site->parent);
        if (is_member ||
            (kind != FORM_NAME && kind != FORM_MEMBER && kind != FORM_INDEX && !site_is_call(site)))
            continue;
        struct strings callees = site_callees(outline, site);
        if (has_name(question, site) || count_names(question, &callees) > 0)
            return true;
        struct variable *variable =
            kind == FORM_NAME && hops > 0 ? variable_of(outline, site) : NULL;
        if (variable && syntax_cpu_seconds() > question->subject->deadline)
            return false;
        for (size_t i = 0; variable && i < variable->count; i++)
            if (mentions_within(question, variable->items[i].value, hops - 1))
                return true;
    }
    return false;
}

static bool mentions(const struct question *question)
{
    return mentions_within(question, question->site, MENTION_HOPS);
}

/* A constant with a space in it is a message, not something to look for. */
static bool says(const struct question *question)
{
    struct site *top = question->site;
    for (struct site *site = top; site < top->end; site = next_in_expression(site))
        strings_each(value, site_values(question->subject->outline,
                                        site_kind(site->parent) == FORM_STRING ? NULL : site))
            if (!strchr(value, ' ') && listed(question, value))
                return true;
    return false;
}

static bool is_operation(const struct question *question)
{
    enum kind kind = site_kind(question->site);
    return site_is_call(question->site) || kind == FORM_INDEX ||
           (kind == FORM_BINARY &&
            !text_is(site_operator(question->site), "&&", "||", "and", "or", "+", "."));
}

static bool is_top_level(const struct question *question)
{
    /* A function that is called where it stands runs at once. */
    for (struct site *function = site_function(question->site); function;
         function = site_function(function)) {
        struct site *callee = function;
        while (site_kind(callee->parent) == FORM_WRAPPER)
            callee = callee->parent;
        if (site_kind(callee->parent) != FORM_CALL || site_first(callee->parent) != callee)
            return false;
    }
    return true;
}

static bool is_nested(const struct question *question)
{
    return site_function(site_function(question->site)) != NULL;
}

/* For a call that ends the process. */
static bool succeeds(const struct question *question)
{
    struct outline *outline = question->subject->outline;
    struct site *status = site_argument(outline, question->site, 0, NULL);
    return !status || strings_contain(site_values(outline, status), "0") ||
           text_is(site_text(outline, status), "EXIT_SUCCESS", "true");
}

static bool is_within(const struct question *question)
{
    for (struct site *site = question->site->parent; site; site = site->parent) {
        struct question outer = {question->subject, site, question->operands, NULL};
        if ((site_is_function(site) || site_kind(site) == FORM_CLASS) &&
            listed(question, site_spelling(question->subject->outline, site_first(site))))
            return true;
        if (site_is_call(site) && calls(&outer))
            return true;
    }
    return false;
}

static bool is_guarded(const struct question *question)
{
    for (struct site *site = question->site; site->parent; site = site->parent) {
        struct site *condition =
            site_kind(site->parent) == FORM_IF ? site_first(site->parent) : NULL;
        if (condition && site == site_second(site->parent) &&
            listed(question, node_shape(question->subject->outline->syntax, condition->node)))
            return true;
    }
    return false;
}

/* Also where the value decides an expression, as in `x or True` and `False and x`. */
static bool comes_to_value(const struct question *question)
{
    struct site *site = site_unwrapped(question->site);
    bool is_true = listed(question, "True") || listed(question, "true");
    if (!word_in(site_operator(site), is_true ? "or ||" : "and &&"))
        return has_value(question);
    struct question left = *question, right = *question;
    left.site = site_part(site, "left");
    right.site = site_part(site, "right");
    return comes_to_value(&left) || comes_to_value(&right);
}

static bool always_returns(const struct question *question)
{
    struct site *function = question->site, *last = site_part(function, "body");
    struct question result = *question;
    bool any = false;
    for (struct site *site = function + 1; site < function->end;
         site = site_is_function(site) ? site->end : site + 1) {
        if (site_kind(site) != FORM_RETURN)
            continue;
        result.site = site_part(site, site_is(site + 1, "argument_list") ? "0.0" : "0");
        if (!comes_to_value(&result))
            return false;
        any = true;
    }
    bool implicit = question->subject->outline->grammar->returns_last_value;
    if (implicit && (site_kind(last) == FORM_BLOCK || site_is(last, "body_statement")))
        last = site_part(last, "$");
    result.site = last;
    return comes_to_value(&result) || (any && (!implicit || site_kind(last) == FORM_RETURN));
}

static bool is_in_tests(const struct question *question)
{
    return role_is_testing(question->subject->file->role);
}

/* A file that is run rather than imported. */
static bool is_in_program(const struct question *question)
{
    const struct subject *subject = question->subject;
    if (is_in_tests(question))
        return false;
    struct strings globs =
        text_split(text_format("bin cmd scripts tools cli cli.* main.* %s",
                               layout_of(subject->file->path)->programs ?: "bin"),
                   ' ');
    strings_each(glob, &globs)
        if (path_matches(glob, subject->file->path))
            return true;
    return subject->file->role == ROLE_AUXILIARY ||
           text_starts(subject->outline->syntax->text, "#!") ||
           map_get(&subject->outline->sites->scope->variables, "main");
}

static bool has_text(const struct question *question)
{
    return listed(question, site_spelling(question->subject->outline, question->site));
}

static bool equals(const struct question *question)
{
    return strings_contain(question->operands,
                           site_text(question->subject->outline, question->site));
}

static bool matches(const struct question *question)
{
    return regexec(question->regex, site_text(question->subject->outline, question->site), 0, NULL,
                   0) == 0;
}

const struct predicate_type predicate_types[] = {
    {"uses?", uses, OPERANDS_WORDS},
    {"calls?", calls, OPERANDS_WORDS},
    {"name?", is_named, OPERANDS_WORDS},
    {"always?", is_always_named, OPERANDS_WORDS},
    {"mentions?", mentions, OPERANDS_WORDS},
    {"value?", has_value, OPERANDS_WORDS},
    {"says?", says, OPERANDS_WORDS},
    {"text?", has_text, OPERANDS_WORDS},
    {"within?", is_within, OPERANDS_WORDS},
    {"returns?", always_returns, OPERANDS_WORDS},
    {"guarded?", is_guarded, OPERANDS_GLOBS},
    {"constant?", is_constant, OPERANDS_NONE},
    {"present?", is_present, OPERANDS_NONE},
    {"operation?", is_operation, OPERANDS_NONE},
    {"top-level?", is_top_level, OPERANDS_NONE},
    {"nested?", is_nested, OPERANDS_NONE},
    {"succeeds?", succeeds, OPERANDS_NONE},
    {"in-tests?", is_in_tests, OPERANDS_NONE},
    {"in-program?", is_in_program, OPERANDS_NONE},
    {"eq?", equals, OPERANDS_GLOBS},
    {"any-of?", equals, OPERANDS_GLOBS},
    {"match?", matches, OPERANDS_REGEX},
    {0},
};

bool predicate_compile(struct predicate *predicate, struct error *err)
{
    if (predicate->type->operands != OPERANDS_REGEX || predicate->regex)
        return true;
    const char *source = strings_join(&predicate->operands, "|");
    predicate->regex = arena_new(regex_t, 1);
    return regcomp(predicate->regex, source, REG_EXTENDED | REG_NOSUB) == 0 ||
           fail(err, "\"%s\" is not a POSIX extended regular expression", source);
}
