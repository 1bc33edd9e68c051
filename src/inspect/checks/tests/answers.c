#include "inspect/checks/tests/answers.h"

#include "common/words.h"
#include "inspect/checks/pool.h"

#include <string.h>

#define MOST_ALTERNATIVES 16

struct walk {
    const struct outline *outline;
    const struct syntax *syntax;
    struct answers found;
};

/* The ways for a condition to hold, each as the literals that it demands. */
struct alternatives {
    struct terms *items;
    size_t count;
};

static TSNode unwrapped(const struct syntax *syntax, TSNode node)
{
    while (node_has(syntax, node, IS_PARENTHESES) && node_children(node).count == 1)
        node = node_children(node).items[0];
    return node;
}

static struct terms literals_in(const struct syntax *syntax, TSNode node)
{
    struct terms all = terms_of(syntax, node);
    return terms_only(&all, TERM_LITERAL);
}

/* A key such as "100,10" stands for several arguments. */
static struct terms key_literals(const struct syntax *syntax, TSNode key)
{
    struct terms literals = literals_in(syntax, key), numbers = {0};
    if (node_is(key, "property_identifier"))
        list_push(&literals,
                  (struct term){text_format("\"%s", node_text(syntax, key)), TERM_LITERAL});
    const char *text = literals.count == 1 ? literals.items[0].text : "";
    if (*text != '"' || text[1 + strspn(text + 1, "0123456789,:|[] ")] || !strpbrk(text, ",|"))
        return literals;
    while (*(text += strcspn(text, "0123456789"))) {
        size_t length = strspn(text, "0123456789");
        list_push(&numbers, (struct term){text_copy(text, length), TERM_LITERAL});
        text += length;
    }
    return numbers;
}

static bool asks_for_kind_or_size(const struct syntax *syntax, TSNode subject)
{
    const char *text = node_text(syntax, subject);
    return text_starts(text, "typeof") || text_starts(text, "len(") || text_ends(text, ".length") ||
           text_ends(text, ".len()") || strchr(text, '%');
}

static struct alternatives both(struct alternatives left, struct alternatives right)
{
    if (left.count == 0 || right.count == 0)
        return left.count ? left : right;
    struct alternatives product = {0};
    for (size_t i = 0; i < left.count * right.count && i < MOST_ALTERNATIVES; i++) {
        struct terms joined = terms_only(&left.items[i / right.count], TERM_ANY);
        for (size_t j = 0; j < right.items[i % right.count].count; j++)
            list_push(&joined, right.items[i % right.count].items[j]);
        list_push(&product, joined);
    }
    return product;
}

static struct alternatives demands(const struct syntax *syntax, TSNode condition,
                                   const char **subject)
{
    condition = unwrapped(syntax, condition);
    struct alternatives ways = {0};
    struct nodes sides = node_children(condition);
    if (node_has(syntax, condition, IS_CALL) || node_has(syntax, condition, FORM_METHOD_CALL)) {
        struct terms terms = terms_of(syntax, condition), calls = terms_only(&terms, TERM_CALL);
        if (calls.count == 1 && word_in(calls.items[0].text, "equals Equals strcmp isEqual "
                                                             "isDeepStrictEqual DeepEqual"))
            list_push(&ways, terms_only(&terms, TERM_LITERAL));
        return ways;
    }
    if (sides.count != 2 || ts_node_child_count(condition) != 3)
        return ways;
    const char *sign = ts_node_type(ts_node_child(condition, 1));
    if (word_in(sign, "and && or ||")) {
        ways = demands(syntax, sides.items[0], subject);
        struct alternatives right = demands(syntax, sides.items[1], subject);
        if (word_in(sign, "and &&"))
            return both(ways, right);
        for (size_t i = 0; i < right.count && ways.count < MOST_ALTERNATIVES; i++)
            list_push(&ways, right.items[i]);
        return ways;
    }
    if (!word_in(sign, "== === is in"))
        return ways;
    bool flipped = !text_equal(sign, "in") && is_constant(syntax, sides.items[0]);
    TSNode variable = sides.items[flipped], value = sides.items[!flipped];
    if (!is_constant(syntax, value) || asks_for_kind_or_size(syntax, variable))
        return ways;
    if (text_starts(node_text(syntax, variable), "strcmp"))
        return demands(syntax, variable, subject);
    *subject = text_format("%s %s", *subject, node_shape(syntax, variable));
    struct nodes choices =
        text_equal(sign, "in") ? node_children(value) : (struct nodes){&value, 1};
    for (size_t i = 0; i < choices.count && i < MOST_ALTERNATIVES; i++)
        list_push(&ways, key_literals(syntax, choices.items[i]));
    return ways;
}

/* The constant that a branch ends by returning or assigning, or a null node. */
static TSNode constant_result(const struct syntax *syntax, TSNode node)
{
    struct nodes parts = node_children(node);
    if (parts.count > 1 && node_is(parts.items[parts.count - 1], "break_statement"))
        parts.count--;
    if (parts.count > 0 && (node_has(syntax, node, IS_ENDING) || node_has(syntax, node, IS_ARM)))
        return constant_result(syntax, parts.items[parts.count - 1]);
    return is_constant(syntax, node) && !node_has(syntax, node, IS_RAISE) ? node : (TSNode){0};
}

static void add_answer(struct walk *walk, const struct site *site, struct answer answer,
                       TSNode result)
{
    struct terms all = literals_in(walk->syntax, result);
    for (size_t i = 0; i < all.count; i++)
        if (!literal_is_boundary(all.items[i].text))
            list_push(&answer.outputs, all.items[i]);
    answer.outputs = answer.outputs.count ? answer.outputs : all;
    answer.line = node_line(site->node);
    answer.place = (size_t)((answer.subject ? site : site->parent) - walk->outline->sites);
    answer.function = site->function ? bare_name(site->function->name) : NULL;
    terms_sort(&answer.inputs);
    if (answer.inputs.count > 0 && answer.outputs.count > 0)
        list_push(&walk->found, answer);
}

static void read_branch(struct walk *walk, const struct site *site)
{
    TSNode node = site->node;
    struct nodes parts = node_children(node);
    TSNode condition = node_field(node, "condition"), branch = node_field(node, "consequence");
    if (node_is(node, "conditional_expression") && ts_node_is_null(condition) && parts.count == 3) {
        branch = parts.items[0];
        condition = parts.items[1];
    }
    TSNode result =
        constant_result(walk->syntax, ts_node_is_null(branch) ? node_field(node, "body") : branch);
    if (ts_node_is_null(result))
        return;
    const char *subject = "";
    struct alternatives ways = demands(walk->syntax, condition, &subject);
    for (size_t i = 0; i < ways.count; i++)
        add_answer(walk, site, (struct answer){.subject = subject, .inputs = ways.items[i]},
                   result);
}

static void read_entry(struct walk *walk, const struct site *site)
{
    struct nodes parts = node_children(site->node);
    if (parts.count < 2)
        return;
    TSNode value = site_has(site, IS_ARM) ? constant_result(walk->syntax, site->node)
                                          : unwrapped(walk->syntax, parts.items[1]);
    if (is_constant(walk->syntax, parts.items[0]) && is_constant(walk->syntax, value))
        add_answer(walk, site,
                   (struct answer){.inputs = key_literals(walk->syntax, parts.items[0])}, value);
}

/* As in `new Map([[key, value]])`. */
static bool is_pair_for_map(const struct walk *walk, struct site *site)
{
    if (!site_has(site, IS_ROW) || !site_has(site->parent, IS_TABLE) || !site_part(site, "1") ||
        site_part(site, "2"))
        return false;
    while (site && !site_has(site, FORM_CALL))
        site = site->parent;
    return text_equal(site_text(walk->outline, site_first(site)), "Map");
}

/* `is_new` goes by line, and is NULL to look everywhere. */
static struct answers find(const struct outline *outline, const bool *is_new)
{
    struct walk walk = {outline, outline->syntax, {0}};
    for (struct site *site = outline->sites; site < outline->sites->end; site++) {
        bool is_branch = site_has(site, IS_BRANCH), is_wanted = !is_new;
        if (!is_branch && !site_has(site, IS_ARM) && !site_has(site, IS_ENTRY) &&
            !is_pair_for_map(&walk, site))
            continue;
        for (unsigned line = node_line(site->node);
             !is_wanted && line <= node_last_line(site->node); line++)
            is_wanted = is_new[line];
        size_t known = walk.found.count;
        if (is_wanted)
            (is_branch ? read_branch : read_entry)(&walk, site);
        if (walk.found.count > known && site_is_test_code(outline, site))
            walk.found.count = known;
    }
    return walk.found;
}

struct answers answers_in(const struct outline *outline)
{
    return outline ? find(outline, NULL) : (struct answers){0};
}

bool may_add_answers(const struct outline *before, const struct outline *after)
{
    return find(after, new_lines(before ? before->syntax->text : "", after->syntax->text)).count >
           0;
}
