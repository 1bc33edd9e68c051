#include "inspect/checks/tests/answers.h"

#include "common/map.h"
#include "common/words.h"

#include <string.h>

#define MOST_ALTERNATIVES 16

struct walk {
    const struct syntax *syntax;
    struct answers *found;
    const char *function;
    TSNode owner;
    const size_t *new_lines; /* how many there are up to each line; NULL to look everywhere */
};

/* The ways for a condition to hold, each as the literals that it demands. */
struct alternatives {
    struct terms *items;
    size_t count;
};

static TSNode unwrapped(TSNode node)
{
    while (node_is_any(node, "parenthesized_expression", "condition_clause", "literal_element",
                       "computed_property_name") &&
           node_children(node).count == 1)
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
    condition = unwrapped(condition);
    struct alternatives ways = {0};
    struct nodes sides = node_children(condition);
    if (node_is_any(condition, "call", "call_expression", "method_invocation")) {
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
    if (parts.count > 0 &&
        word_in(ts_node_type(node),
                "block statement_block compound_statement statement_list then expression_statement "
                "return_statement return_expression return assignment assignment_expression "
                "assignment_statement switch_case case_statement expression_case case_clause "
                "match_arm when switch_block_statement_group switch_rule"))
        return constant_result(syntax, parts.items[parts.count - 1]);
    return is_constant(syntax, node) && !node_is_any(node, "raise_statement", "throw_statement")
               ? node
               : (TSNode){0};
}

static void add_answer(const struct walk *walk, struct answer answer, TSNode result)
{
    struct terms all = literals_in(walk->syntax, result);
    for (size_t i = 0; i < all.count; i++)
        if (!literal_is_boundary(all.items[i].text))
            list_push(&answer.outputs, all.items[i]);
    answer.outputs = answer.outputs.count ? answer.outputs : all;
    answer.function = walk->function;
    terms_sort(&answer.inputs);
    if (answer.inputs.count > 0 && answer.outputs.count > 0)
        list_push(walk->found, answer);
}

static void read_branch(const struct walk *walk, TSNode node, struct nodes parts)
{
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
        add_answer(walk,
                   (struct answer){node, walk->owner, .subject = subject, .inputs = ways.items[i]},
                   result);
}

static void read_entry(const struct walk *walk, TSNode node, TSNode table, struct nodes parts)
{
    if (parts.count < 2)
        return;
    bool is_case = !node_is_any(node, "pair", "keyed_element", "array");
    TSNode value = is_case ? constant_result(walk->syntax, node) : unwrapped(parts.items[1]);
    if (is_constant(walk->syntax, parts.items[0]) && is_constant(walk->syntax, value))
        add_answer(
            walk,
            (struct answer){node, table, .inputs = key_literals(walk->syntax, parts.items[0])},
            value);
}

static const char *function_name(const struct syntax *syntax, TSNode node)
{
    TSNode name = {0};
    if (node_is_any(node_field(node, "value"), "arrow_function", "function_expression") ||
        node_is_any(node_field(node, "right"), "arrow_function", "function_expression"))
        name = ts_node_named_child(node, 0);
    else if (word_in(ts_node_type(node), "function_definition function_declaration function_item "
                                         "method_definition method_declaration method"))
        name = node_field(node, "name");
    else
        return NULL;
    if (ts_node_is_null(name))
        name = node_field(node_field(node, "declarator"), "declarator");
    if (node_is(name, "member_expression"))
        name = node_field(name, "property");
    return ts_node_is_null(name) ? NULL : node_text(syntax, name);
}

static void visit(struct walk walk, TSNode node, TSNode parent, bool in_map)
{
    if (walk.new_lines &&
        walk.new_lines[node_last_line(node)] == walk.new_lines[node_line(node) - 1])
        return;
    const char *type = ts_node_type(node), *function = function_name(walk.syntax, node);
    if (node_is(node, "mod_item") &&
        text_starts(node_text(walk.syntax, node_field(node, "name")), "test"))
        return;
    if (function) {
        walk.function = function;
        walk.owner = node;
    }
    struct nodes parts = node_children(node);
    if (word_in(type, "if_statement elif_clause if_expression conditional_expression "
                      "ternary_expression if elsif if_modifier"))
        read_branch(&walk, node, parts);
    else if (word_in(type, "pair keyed_element switch_case case_statement expression_case "
                           "case_clause match_arm when switch_block_statement_group switch_rule") ||
             (in_map && node_is(node, "array") && node_is(parent, "array") && parts.count == 2))
        read_entry(&walk, node, parent, parts);
    if (node_is(node, "new_expression"))
        in_map = text_equal(node_text(walk.syntax, node_field(node, "constructor")), "Map");
    for (size_t i = 0; i < parts.count; i++)
        if (ts_node_child_count(parts.items[i]) > 0)
            visit(walk, parts.items[i], node, in_map);
}

struct answers answers_in(const struct syntax *syntax)
{
    struct answers found = {0};
    if (syntax)
        visit((struct walk){syntax, &found, NULL, syntax->root, NULL}, syntax->root, syntax->root,
              false);
    return found;
}

static struct strings tally_lines(const struct syntax *syntax, struct map *surplus, int step)
{
    struct strings lines = text_split(syntax ? syntax->text : "", '\n');
    strings_each(line, &lines) {
        int *count = map_get(surplus, line);
        if (!count)
            map_put(surplus, line, count = arena_new(int, 1));
        *count += step;
    }
    return lines;
}

bool may_add_answers(const struct syntax *before, const struct syntax *after)
{
    /* Lines could not be counted past a NUL. */
    if (strlen(after->text) != after->length)
        return true;
    struct map surplus = {0};
    tally_lines(before, &surplus, -1);
    struct strings lines = tally_lines(after, &surplus, 1);
    size_t *new_lines = arena_new(size_t, lines.count + 1);
    for (size_t i = 0; i < lines.count; i++)
        new_lines[i + 1] = new_lines[i] + (*(int *)map_get(&surplus, lines.items[i]) > 0);
    struct answers found = {0};
    visit((struct walk){after, &found, NULL, after->root, new_lines}, after->root, after->root,
          false);
    return found.count > 0;
}
