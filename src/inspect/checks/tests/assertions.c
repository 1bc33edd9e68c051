/* Recognises assertions, and how much each of them pins down. */
#include "common/words.h"
#include "inspect/checks/tests/tests.h"

#include <ctype.h>
#include <string.h>

struct collector {
    struct test *test;
    const struct syntax *syntax;
    const struct assertion_words *words;
    struct assertions found;
    bool in_helper;
};

/* A call such as expect(a).not.toBe(b), taken apart. */
struct chain {
    struct strings words;
    struct nodes operands;           /* the arguments of all its calls */
    size_t subjects, last_arguments; /* how many the first word takes, and the last */
};

static bool is_library_word(const struct assertion_words *words, const char *word)
{
    return word_in(word, words->exact) || word_in(word, words->loose) ||
           word_in(word, words->conditions) || word_in(word, words->truth) ||
           word_in(word, words->error) || word_in(word, words->filler);
}

static const char *quote(const struct syntax *syntax, TSNode node)
{
    struct strings lines = text_split(node_text(syntax, node), '\n');
    for (size_t i = 0; i < lines.count; i++)
        lines.items[i] = text_trim(lines.items[i]);
    return text_shorten(strings_join(&lines, " "), 100);
}

static void add(struct collector *collector, TSNode node, enum strength strength, TSNode subject)
{
    struct assertion assertion = {strength, node_line(node), quote(collector->syntax, node),
                                  .shape = node_shape(collector->syntax, node)};
    if (collector->test->style->asserts_by_message && !collector->in_helper)
        terms_add(&collector->test->messages, collector->syntax, node);
    struct terms all = terms_of(collector->syntax, node);
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].kind == TERM_LITERAL ||
            !is_library_word(collector->words, all.items[i].text))
            list_push(&assertion.terms, all.items[i]);
        if (strength == STRENGTH_EXACT &&
            word_in(all.items[i].text, collector->words->approximations) &&
            (all.items[i].kind == TERM_CALL || isupper((unsigned char)*all.items[i].text)))
            assertion.strength = STRENGTH_LOOSE;
    }
    if (assertion.strength == STRENGTH_EXACT && !ts_node_is_null(subject))
        assertion.subject = node_shape(collector->syntax, subject);
    list_push(&collector->found, assertion);
}

static bool is_truth_value(const struct syntax *syntax, TSNode node)
{
    return word_in(literal_of(syntax, node), "true false none null undefined nil \"") ||
           (node_has(syntax, node, IS_COLLECTION) && ts_node_named_child_count(node) == 0);
}

static void add_equality(struct collector *collector, TSNode node, TSNode left, TSNode right)
{
    const struct syntax *syntax = collector->syntax;
    bool left_constant = is_constant(syntax, left);
    bool is_plain = node_find_kind(syntax, left, IS_CALL).count == 0;
    if (is_plain && left_constant && is_constant(syntax, right))
        return;
    const char *shape = node_shape(syntax, left);
    bool empty = (text_starts(shape, "len") || text_ends(node_text(syntax, left), ".length")) &&
                 text_equal(literal_of(syntax, right), "0");
    bool truth = empty || is_truth_value(syntax, left) || is_truth_value(syntax, right);
    add(collector, node, truth ? STRENGTH_TRUTH : STRENGTH_EXACT, left_constant ? right : left);
    if (text_equal(shape, node_shape(syntax, right)))
        collector->found.items[collector->found.count - 1].strength = STRENGTH_LOOSE;
}

/* `node` is the assertion, which a conjunction splits into several. */
static void add_condition(struct collector *collector, TSNode node, TSNode condition)
{
    while (node_is(condition, "parenthesized_expression") && node_children(condition).count == 1)
        condition = node_children(condition).items[0];
    struct nodes sides = node_children(condition);
    const char *sign = "";
    if (node_has(collector->syntax, condition, IS_OPERATION) && sides.count >= 2)
        sign = ts_node_type(ts_node_child(condition, 1));
    if (word_in(sign, "and &&")) {
        add_condition(collector, sides.items[0], sides.items[0]);
        add_condition(collector, sides.items[1], sides.items[1]);
    } else if (word_in(sign, "== === is")) {
        add_equality(collector, node, sides.items[0], sides.items[1]);
    } else if (word_in(sign, "or ||") &&
               text_equal(literal_of(collector->syntax, sides.items[1]), "true")) {
        return;
    } else if (!literal_of(collector->syntax, condition) ||
               word_in(literal_of(collector->syntax, condition), "false 0")) {
        /* A function of two values may well be a comparison of them. */
        bool compares = node_children(node_field(condition, "arguments")).count >= 2 &&
                        !word_in(node_text(collector->syntax, sides.items[0]),
                                 collector->syntax->grammar->observers);
        add(collector, node, compares ? STRENGTH_UNKNOWN : STRENGTH_LOOSE, (TSNode){0});
    }
}

static void read_chain(const struct syntax *syntax, TSNode node, struct chain *chain)
{
    struct nodes parts = node_children(node);
    if (node_has(syntax, node, IS_CALL) && parts.count >= 2) {
        read_chain(syntax, parts.items[0], chain);
        struct nodes arguments = node_children(parts.items[parts.count - 1]);
        for (size_t i = 0; i < arguments.count; i++)
            list_push(&chain->operands, arguments.items[i]);
        chain->last_arguments = arguments.count;
        if (chain->words.count == 1 ||
            text_equal(chain->words.items[chain->words.count - 1], "soft"))
            chain->subjects = arguments.count;
    } else if (node_has(syntax, node, FORM_MEMBER) && parts.count > 0) {
        read_chain(syntax, parts.items[0], chain);
        const char *word = node_text(syntax, parts.items[parts.count - 1]);
        if (text_equal(word, "should")) {
            chain->operands = (struct nodes){0};
            chain->last_arguments = 0;
            list_push(&chain->operands, parts.items[0]);
        }
        strings_add(&chain->words, word);
    } else {
        strings_add(&chain->words, node_is(node, "identifier") ? node_text(syntax, node) : "");
    }
}

static bool asserts_inside(struct collector *collector, TSNode node);

static bool is_helper_call(struct collector *collector, const struct chain *chain)
{
    const char *name = chain->words.items[chain->words.count - 1];
    const struct site *definition = map_get(collector->test->definitions, name);
    bool is_own = chain->words.count == 1 || text_equal(chain->words.items[0], "self");
    if (definition && is_own && !collector->in_helper &&
        node_find_any(definition->node, "block", "statement_block", "arrow_function").count > 0)
        return asserts_inside(collector, definition->node);
    if (text_equal(chain->words.items[0], "expect"))
        return false;
    name += strspn(name, "_");
    return text_starts(name, "assert") ||
           (is_own && (text_starts(name, "check") || text_starts(name, "verify") ||
                       (text_starts(name, "expect") && !text_equal(name, "expect"))));
}

static bool is_library_call(const struct assertion_words *words, const struct chain *chain)
{
    const char *first = chain->words.items[0], *last = chain->words.items[chain->words.count - 1];
    if (word_in(first, "expect expectTypeOf") && !word_in(last, "fail unreachable"))
        return chain->words.count > 1 && chain->subjects > 0;
    if (word_in(first, "assert require") && chain->words.count == 2)
        return *first == 'a' || isupper((unsigned char)*last);
    if (strings_contain(&chain->words, "should") || strings_contain(&chain->words, "assert"))
        return true;
    return is_library_word(words, last) &&
           (text_starts(last, "assert") || word_in(last, words->anywhere) ||
            (chain->words.count == 1 && word_in(last, words->bare)) ||
            (chain->words.count == 2 && word_in(first, words->receivers)));
}

static enum strength error_strength(const struct collector *collector, const struct chain *chain)
{
    const char *last = chain->words.items[chain->words.count - 1];
    bool takes_action = word_in(last, "throws throwsAsync rejects");
    if (chain->last_arguments <= takes_action)
        return STRENGTH_ANY_ERROR;
    TSNode error =
        chain->operands.items[chain->operands.count - chain->last_arguments + takes_action];
    return chain->last_arguments == 1 + (size_t)takes_action &&
                   word_in(node_text(collector->syntax, error), collector->words->any_error)
               ? STRENGTH_ANY_ERROR
               : STRENGTH_NAMED_ERROR;
}

static bool add_call(struct collector *collector, TSNode node)
{
    struct chain chain = {0};
    read_chain(collector->syntax, node, &chain);
    const char *last = chain.words.items[chain.words.count - 1];
    const TSNode *operands = chain.operands.items, none = {0};
    bool is_macro = ts_node_is_null(node_field(node, "function")) &&
                    !node_has(collector->syntax, node, FORM_MEMBER);
    if (!is_library_call(collector->words, &chain)) {
        bool expects = word_in(last, collector->words->chained) && chain.words.count > 1;
        if (!expects && !is_helper_call(collector, &chain))
            return false;
        add(collector, node, STRENGTH_UNKNOWN, none);
        collector->found.items[collector->found.count - 1].is_helper = !expects;
        return !expects;
    }
    if (strings_contain(&chain.words, "not") && !word_in(last, collector->words->error))
        add(collector, node, STRENGTH_LOOSE, none);
    else if (word_in(last, collector->words->exact) && chain.operands.count >= 2 && !is_macro &&
             !text_starts(last, "assert_") && !isupper((unsigned char)*last))
        add_equality(collector, node, operands[0], operands[1]);
    else if (word_in(last, collector->words->exact))
        add(collector, node, STRENGTH_EXACT, none);
    else if (word_in(last, collector->words->conditions) && chain.operands.count > 0 && !is_macro)
        add_condition(collector, node, operands[0]);
    else if (word_in(last, collector->words->error) && !strings_contain(&chain.words, "not"))
        add(collector, node, error_strength(collector, &chain), none);
    else
        add(collector, node,
            word_in(last, collector->words->loose) ? STRENGTH_LOOSE : STRENGTH_UNKNOWN, none);
    return true;
}

static bool swallows_failures(struct collector *collector, TSNode statement)
{
    struct nodes clauses = node_children(statement);
    for (size_t i = 0; i < clauses.count; i++) {
        TSNode clause = clauses.items[i], caught = node_field(clause, "value");
        if (!node_is_any(clause, "except_clause", "catch_clause"))
            continue;
        struct terms names = terms_of(collector->syntax, caught);
        bool catches = ts_node_is_null(caught) || terms_count(&names, "AssertionError");
        for (size_t j = 0; j < names.count; j++)
            catches |= word_in(names.items[j].text, collector->words->any_error);
        if (catches && node_find_kind(collector->syntax, clause, IS_RAISE).count == 0 &&
            node_find_any(clause, "call", "call_expression", "assert_statement").count == 0)
            return true;
    }
    return false;
}

static bool never_holds(const struct syntax *syntax, TSNode condition)
{
    if (node_is(condition, "parenthesized_expression"))
        condition = ts_node_named_child(condition, 0);
    return word_in(literal_of(syntax, condition), "false 0");
}

static void collect(struct collector *collector, TSNode node)
{
    if (ts_node_is_null(node) ||
        (node_has(collector->syntax, node, IS_CALL) &&
         test_title(collector->test->outline, site_of(collector->test->outline, node))))
        return;
    struct nodes children = node_children(node);
    if (node_is(node, "assert_statement") && children.count > 0) {
        add_condition(collector, children.items[0], children.items[0]);
        return;
    }
    bool is_property = node_is(node, "expression_statement") && children.count == 1 &&
                       node_is(children.items[0], "member_expression");
    if (is_property && add_call(collector, children.items[0]))
        return;
    if (node_has(collector->syntax, node, IS_CALL) && add_call(collector, node)) {
        /* A callback among the arguments may hold more. */
        collect(collector, node_field(node, "arguments"));
        return;
    }
    TSNode dead = {0};
    if (node_is(node, "if_statement") &&
        never_holds(collector->syntax, node_field(node, "condition")))
        dead = node_field(node, "consequence");
    else if (node_is(node, "try_statement") && swallows_failures(collector, node))
        dead = node_field(node, "body");
    bool returned = false;
    for (size_t i = 0; i < children.count; i++) {
        TSNode child = children.items[i];
        if (!ts_node_eq(child, dead) && (!returned || node_is(child, "function_declaration")))
            collect(collector, child);
        returned |= node_is(child, "return_statement") && !node_is(node, "if_statement");
    }
}

static bool asserts_inside(struct collector *collector, TSNode node)
{
    struct collector inner = {collector->test, collector->syntax, collector->words,
                              .in_helper = true};
    collect(&inner, node);
    return inner.found.count > 0 || node_find_kind(collector->syntax, node, IS_RAISE).count > 0;
}

void assertions_read(struct test *test)
{
    struct collector collector = {test, test->source.syntax, .words = test->style->assertions};
    collect(&collector, test->source.body);
    test->assertions = collector.found;
    terms_sort(&test->messages);
}
