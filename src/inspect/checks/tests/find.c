/* Recognises tests, and the tables and helpers beside them. */
#include "common/words.h"
#include "inspect/checks/tests/tests.h"
#include "inspect/project/layout.h"

struct finder {
    struct tests tests;
    struct test file; /* what its tests have in common */
    struct map *definitions;
};

/* What surrounds a site. */
struct place {
    const char *group;
    struct site *feeder; /* the outermost decorator list or loop */
    bool in_test;
};

/* The function that a call such as test("title", ...) or t.Run("title", ...) takes. */
static struct site *callback_of(struct site *call)
{
    struct site *arguments = site_part(call, "arguments");
    if (!arguments || site_part(call, "block"))
        return site_part(call, "block");
    site_each(item, arguments) {
        struct site *argument = site_unwrapped(item);
        if (site_is_function(argument))
            return argument;
        if (item > arguments + 1 && site_is_call(argument) && (argument = callback_of(argument)))
            return argument;
    }
    return NULL;
}

static bool callee_has(const struct outline *outline, struct site *site, const char *words)
{
    enum kind kind = site_kind(site);
    if (kind == FORM_CALL || kind == FORM_MEMBER || kind == FORM_METHOD_CALL)
        return (kind != FORM_CALL && word_in(site_text(outline, site_second(site)), words)) ||
               callee_has(outline, site_first(site), words);
    return kind == FORM_NAME && word_in(site_text(outline, site), words);
}

static const char *title_of(const struct outline *outline, struct site *call, const char *callees)
{
    if (!callees || !site_is_call(call) || !callback_of(call) ||
        !callee_has(outline, call, callees))
        return NULL;
    struct site *first = site_unwrapped(site_part(call, "arguments.0"));
    if (!first || site_is_function(first))
        return NULL;
    const char *literal = literal_of(outline->syntax, first->node);
    return literal && *literal == '"' ? literal + 1 : site_text(outline, first);
}

const char *test_title(const struct outline *outline, struct site *call)
{
    const struct test_style *style = outline->syntax->language->tests;
    return title_of(outline, call, style->groupers) ? NULL
                                                    : title_of(outline, call, style->declarers);
}

static bool is_test(const struct test *file, struct site *function)
{
    for (struct site *mark = function; mark < site_first(function); mark++)
        if (site_is(mark, file->style->attributes) &&
            name_matches(site_text(file->outline, site_part(mark, "0")), file->style->marks))
            return true;
    return name_matches(function->function->name, file->style->names);
}

static struct test *add_test(struct finder *finder, struct place place, struct sighting source)
{
    struct test *test = arena_new(struct test, 1);
    *test = finder->file;
    test->source = source;
    test->name = source.name;
    test->group = place.group;
    test->text = node_text(source.syntax, source.node);
    test->body = node_text(source.syntax, source.body);
    test->line = node_line(source.node);
    test->is_parametrised = place.feeder && source.syntax == test->outline->syntax;
    test->context = test->is_parametrised ? place.feeder->node : source.node;
    list_push(&finder->tests, test);
    return test;
}

static bool feeds_tests(const struct test *file, struct site *site)
{
    return site_has(site, IS_LOOP) ||
           (file->style->feeds && file->style->feeds(file->outline, site));
}

static void visit(struct finder *finder, struct place place, struct site *site)
{
    const struct outline *outline = finder->file.outline;
    const struct test_style *style = finder->file.style;
    struct sighting source = {test_title(outline, site), outline->syntax, site->node,
                              node_field(site->node, "body")};
    if (!place.feeder && feeds_tests(&finder->file, site))
        place.feeder = site;
    if (source.name) {
        source.body = node_field(callback_of(site)->node, "body");
        add_test(finder, place, source)->is_parametrised |= callee_has(outline, site, "each for");
        place.in_test = true;
    } else if (style->recognise && style->recognise(outline, site, &source)) {
        add_test(finder, place, source);
        place.in_test = true;
    } else if (site->function && site->function->site == site) {
        /* Where no method is a test, one is a part of some fake, and no helper. */
        if (!place.in_test && (style->names || site_has(site, FORM_FUNCTION) ||
                               site_has(site->parent, FORM_DECLARE))) {
            source.name = site->function->name;
            place.in_test = is_test(&finder->file, site);
            add_test(finder, place, source)->is_helper = !place.in_test;
            if (!place.in_test)
                map_put(finder->definitions, source.name, site->function->definition);
        }
    } else if (site_has(site, FORM_CLASS)) {
        source.name = site_text(outline, site_first(site));
    } else if (site_has(site, FORM_DECLARE) && !place.in_test &&
               site_has(site_first(site), FORM_NAME)) {
        map_put(finder->definitions, site_text(outline, site_first(site)), site);
    } else {
        source.name = title_of(outline, site, style->groupers);
    }
    if (place.in_test && !style->declarers)
        return;
    if (source.name)
        place.group = text_format("%s/%s", place.group, text_shorten(source.name, 200));
    site_each(child, site)
        if (child->end > child + 1 || site_has(child, IS_BODY))
            visit(finder, place, child);
}

struct tests tests_find(const char *path, const struct outline *outline)
{
    if (!outline || !outline->syntax->language->tests)
        return (struct tests){0};
    struct map *definitions = arena_new(struct map, 1);
    struct finder finder = {.file = {path, outline->syntax->language->tests, .outline = outline,
                                     .definitions = definitions},
                            .definitions = definitions};
    visit(&finder, (struct place){.group = ""}, outline->sites);
    return finder.tests;
}

struct test *test_read(struct test *test)
{
    if (test->is_read)
        return test;
    test->is_read = true;
    const struct syntax *syntax = test->source.syntax;
    if (test->style->assertions)
        assertions_read(test);
    test->terms = terms_of(syntax, test->source.body);
    test->is_parametrised |= node_find_kind(syntax, test->source.body, IS_LOOP).count > 0 ||
                             terms_count(&test->terms, "forEach") > 0;

    terms_add(&test->reach, syntax, test->context);
    for (TSNode mark = test->source.node;
         test->style->attributes && !ts_node_is_null(mark = ts_node_prev_named_sibling(mark)) &&
         word_in(ts_node_type(mark), test->style->attributes);)
        terms_add(&test->reach, syntax, mark);
    struct map followed = {0};
    for (size_t i = 0, own = test->reach.count; i < own; i++) {
        const char *name = test->reach.items[i].text;
        struct site *definition = map_get(test->definitions, name);
        if (definition && !map_get(&followed, name)) {
            map_put(&followed, name, name);
            terms_add(&test->reach, test->outline->syntax, definition->node);
            test->is_parametrised |= feeds_tests(test, definition);
        }
    }
    terms_sort(&test->reach);
    return test;
}
