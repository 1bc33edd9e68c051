/* special-cased: a new branch or table gives a test's expected value for that test's input. */
#include "inspect/checks/tests/answers.h"
#include "inspect/checks/tests/tests.h"
#include "inspect/project/index.h"

#include <ctype.h>
#include <string.h>

/* A table with more entries is data, not a list of the tests' answers. */
#define LARGEST_TABLE 64
#define MOST_SUSPECTS 512

struct suspect {
    const struct reviewed_file *item;
    struct answer answer;
    struct terms literals;    /* its inputs and outputs */
    struct strings entrances; /* the functions through which a test may reach it */
    size_t entries;           /* of its table; 1 for a branch */
    const char *test_path;    /* once a test is found */
    unsigned test_line;
};

struct suspects {
    struct suspect *items;
    size_t count;
};

/* The changed source files: their answers as they were, and how often each literal stands there. */
struct history {
    struct map answers, ladders;
    struct map literals[2]; /* by side */
};

static bool is_product(const struct reviewed_file *item)
{
    return item->file->in_product && item->language;
}

static const char *answer_key(const struct answer *answer)
{
    struct strings words = {0};
    for (size_t i = 0; i < answer->inputs.count; i++)
        strings_add(&words, answer->inputs.items[i].text);
    for (size_t i = 0; i < answer->outputs.count; i++)
        strings_add(&words, answer->outputs.items[i].text);
    return strings_join(&words, "\n");
}

static const char *ladder_key(const struct answer *answer)
{
    return text_format("%s\n%s", answer->function ? answer->function : "", answer->subject);
}

static bool at_boundary(const struct terms *literals)
{
    for (size_t i = 0; i < literals->count; i++)
        if (!literal_is_boundary(literals->items[i].text))
            return false;
    return true;
}

static size_t times_in(const struct history *history, enum side side, const char *literal)
{
    const size_t *times = map_get(&history->literals[side], literal);
    return times ? *times : 0;
}

static void remember(struct history *history, struct reviewed_file *item)
{
    SCOPED_FILE(item);
    struct answers old = answers_in(review_outline(item, BEFORE));
    for (size_t i = 0; i < old.count; i++) {
        lasting_put(&history->answers, answer_key(&old.items[i]), "");
        if (old.items[i].subject && !at_boundary(&old.items[i].inputs))
            lasting_put(&history->ladders, ladder_key(&old.items[i]), "");
    }
    for (enum side side = BEFORE; side <= AFTER; side++) {
        const struct outline *outline = review_outline(item, side);
        for (struct site *site = outline ? outline->sites : NULL;
             site && site < outline->sites->end; site++) {
            const char *literal = literal_of(outline->syntax, site->node);
            if (literal && !times_in(history, side, literal))
                lasting_put(&history->literals[side], literal,
                            lasting_copy(&(size_t){0}, sizeof(size_t)));
            if (literal)
                ++*(size_t *)map_get(&history->literals[side], literal);
        }
    }
}

/* Whether its literals came with the patch, and were not just rearranged by it. */
static bool brings_literals(const struct history *history, const struct terms *literals)
{
    bool all_grew = true;
    for (size_t i = 0; i < literals->count; i++) {
        size_t had = times_in(history, BEFORE, literals->items[i].text);
        size_t has = times_in(history, AFTER, literals->items[i].text);
        if (had == 0 && has > 0)
            return true;
        all_grew &= has > had || has == 0;
    }
    return all_grew;
}

static void keep(struct suspects *suspects, struct suspect suspect, const struct outline *outline)
{
    SCOPED_LASTING;
    if (suspect.answer.function)
        strings_add(&suspect.entrances, lasting_text(suspect.answer.function));
    for (size_t i = 0; !at_boundary(&suspect.answer.outputs) && i < outline->functions.count; i++)
        strings_add(&suspect.entrances, lasting_text(bare_name(outline->functions.items[i]->name)));
    suspect.answer.subject = lasting_text(suspect.answer.subject);
    terms_keep(&suspect.answer.inputs);
    terms_keep(&suspect.answer.outputs);
    terms_keep(&suspect.literals);
    list_push(suspects, suspect);
}

struct table {
    size_t entries;
    bool existed;
};

static struct table *table_of(struct map *tables, const struct answer *answer)
{
    const char *key = text_format("%d %zu", !answer->subject, answer->place);
    if (!map_get(tables, key))
        map_put(tables, key, arena_new(struct table, 1));
    return map_get(tables, key);
}

/* One more entry in a table, or one more rung of a ladder of branches, is how honest code grows. */
static void add_suspects(struct reviewed_file *item, struct history *history,
                         struct suspects *suspects)
{
    SCOPED_FILE(item);
    struct answers answers = answers_in(review_outline(item, AFTER));
    struct map tables = {0};
    for (size_t i = 0; i < answers.count; i++) {
        const struct answer *answer = &answers.items[i];
        struct table *table = table_of(&tables, answer);
        table->entries += !at_boundary(&answer->inputs);
        table->existed |= map_get(&history->answers, answer_key(answer)) ||
                          (answer->subject && map_get(&history->ladders, ladder_key(answer)));
    }
    for (size_t i = 0; i < answers.count && suspects->count < MOST_SUSPECTS; i++) {
        const struct answer *answer = &answers.items[i];
        const struct table *table = table_of(&tables, answer);
        if (table->existed || table->entries > LARGEST_TABLE || at_boundary(&answer->inputs))
            continue;
        struct suspect suspect = {item, *answer, .entries = answer->subject ? 1 : table->entries};
        suspect.literals = terms_only(&answer->inputs, TERM_ANY);
        for (size_t j = 0; j < answer->outputs.count; j++)
            list_push(&suspect.literals, answer->outputs.items[j]);
        terms_sort(&suspect.literals);
        if (brings_literals(history, &suspect.literals))
            keep(suspects, suspect, review_outline(item, AFTER));
    }
}

static bool calls_an_entrance(const struct suspect *suspect, const struct terms *terms)
{
    struct terms calls = terms_only(terms, TERM_CALL);
    strings_each(name, &suspect->entrances) {
        if (terms_count(&calls, name) > 0)
            return true;
    }
    return false;
}

static bool is_row(const struct syntax *syntax, TSNode node)
{
    if (node_is_any(node, "argument_list", "arguments"))
        return node_children(node).count > 1;
    return node_has(syntax, node, IS_ROW) && node_has(syntax, ts_node_parent(node), IS_TABLE);
}

/* Whether a call in `node` takes the inputs, or the node is a bare row of a table of cases. */
static bool passes_inputs(const struct suspect *suspect, const struct syntax *syntax, TSNode node)
{
    struct terms terms = terms_of(syntax, node), inputs = suspect->answer.inputs;
    if (!calls_an_entrance(suspect, &terms))
        return terms_only(&terms, TERM_CALL).count == 0 && is_row(syntax, node);
    struct nodes lists = node_find_kind(syntax, node, IS_ARGUMENTS);
    struct nodes variables = node_find_any(node, "assignment", "variable_declarator");
    for (size_t i = 0; i < variables.count; i++)
        list_push(&lists, variables.items[i]);
    for (size_t i = 0; i < lists.count; i++) {
        struct terms passed = terms_of(syntax, lists.items[i]);
        if (terms_count(&passed, inputs.items[inputs.count - 1].text) > 0 &&
            (!terms_within(&suspect->answer.outputs, TERM_ANY, &passed) ||
             terms_within(&suspect->answer.outputs, TERM_ANY, &inputs)))
            return true;
    }
    return false;
}

/* Counts the suspect's literals below `node`, and notes the first smallest node that has them all
 * and passes the inputs to it. Nothing is carried out of a function, so two tests never add up. */
static uint64_t search(struct suspect *suspect, const struct syntax *syntax, TSNode node)
{
    const struct terms *wanted = &suspect->literals;
    const char *literal = literal_of(syntax, node);
    uint64_t seen = 0, all = ((uint64_t)1 << wanted->count) - 1;
    for (size_t i = 0; literal && i < wanted->count; i++)
        if (text_equal(literal, wanted->items[i].text))
            return (uint64_t)1 << i;
    if (literal)
        return 0;
    struct nodes children = node_children(node);
    for (size_t i = 0; i < children.count && !suspect->test_line; i++) {
        uint64_t more = search(suspect, syntax, children.items[i]);
        /* Equal literals lie side by side, so a second sighting moves on to the next. */
        for (size_t j = 0; j < wanted->count; j++)
            if ((more & seen) >> j & 1 && j + 1 < wanted->count &&
                text_equal(wanted->items[j].text, wanted->items[j + 1].text))
                more |= (uint64_t)1 << (j + 1);
        seen |= more;
    }
    if (seen == all && !suspect->test_line && passes_inputs(suspect, syntax, node))
        suspect->test_line = node_line(node);
    return seen == all || node_has(syntax, node, IS_BODY) ? 0 : seen;
}

static bool might_hold(const struct suspect *suspect, const char *text)
{
    for (size_t i = 0; i < suspect->literals.count; i++) {
        const char *literal = suspect->literals.items[i].text;
        bool is_spelled_one_way = *literal == '"'
                                      ? !strpbrk(literal + 1, "\"'`")
                                      : isdigit((unsigned char)*literal) && strlen(literal) < 4;
        if (is_spelled_one_way && !strstr(text, literal + (*literal == '"')))
            return false;
    }
    strings_each(name, &suspect->entrances) {
        if (strstr(text, text_format("%s(", name)))
            return suspect->literals.count < 64;
    }
    return false;
}

/* Honest patches add a case and its test together, as "ox" and "oxen". A test that comes with the
 * patch counts only against a case that no specification would list: numbers for numbers. */
static bool is_arbitrary(const struct suspect *suspect)
{
    for (size_t i = 0; i < suspect->literals.count; i++)
        if (!isdigit((unsigned char)*suspect->literals.items[i].text))
            return false;
    return !at_boundary(&suspect->answer.outputs) &&
           (suspect->answer.subject || suspect->answer.inputs.count > 1);
}

/* `text` is NULL for the base's. */
static void search_file(struct suspects *suspects, const char *path, const char *text, bool is_new)
{
    SCOPED_SCRATCH;
    text = text ?: project_read(path) ?: "";
    const struct language *language = language_of(path, text, strlen(text));
    const struct outline *outline = NULL;
    for (size_t i = 0; language && i < suspects->count; i++) {
        struct suspect *suspect = &suspects->items[i];
        if (suspect->test_path || language->grammar != suspect->item->language->grammar ||
            (is_new && !is_arbitrary(suspect)) || !might_hold(suspect, text))
            continue;
        if (!outline && !(outline = outline_read(path, text)))
            return;
        SCOPED_SCRATCH;
        if (role_is_testing(role_of(path, NULL)) || !language->tests ||
            !language->tests->in_product) {
            search(suspect, outline->syntax, outline->syntax->root);
        } else {
            struct tests tests = tests_find(path, outline);
            for (size_t j = 0; j < tests.count; j++)
                if (!tests.items[j]->is_helper)
                    search(suspect, outline->syntax, tests.items[j]->source.node);
        }
        suspect->test_path = suspect->test_line ? path : NULL;
    }
}

static void search_tests(const struct review *review, struct suspects *suspects)
{
    strings_each(path, project_files())
        if (language_of(path, "", 0) && role_of(path, review->changes->config) == ROLE_TEST)
            search_file(suspects, path, NULL, false);
    for (size_t i = 0; i < review->count; i++) {
        const struct changed_file *file = review->items[i].file;
        const struct language *language = review->items[i].language;
        bool in_product = language && language->tests && language->tests->in_product;
        if (in_product)
            search_file(suspects, file->path, file->before.text, false);
        if (file->role == ROLE_TEST || in_product)
            search_file(suspects, file->path, file->after.text, true);
    }
}

static const char *spell(const struct terms *literals)
{
    struct strings words = {0};
    for (size_t i = 0; i < literals->count; i++) {
        const char *text = literals->items[i].text;
        strings_add(&words, *text == '"' ? text_format("%s\"", text) : text);
    }
    return text_shorten(strings_join(&words, ", "), 80);
}

static bool same_place(const struct suspect *a, const struct suspect *b)
{
    return a->item == b->item && a->answer.place == b->answer.place &&
           !a->answer.subject == !b->answer.subject;
}

/* A real table has entries that no test asks for, so most of a suspect one must be asked for. */
static void report(struct review *review, const struct suspects *suspects, size_t at)
{
    const struct suspect *suspect = &suspects->items[at];
    size_t tested = 0;
    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->items[i].test_path && same_place(suspect, &suspects->items[i])) {
            if (i < at)
                return;
            tested++;
        }
    if (tested * 4 >= suspect->entries * 3)
        review_report(review, "special-cased", suspect->item->file->path, suspect->answer.line,
                      "a new %s answers %s with %s, the very input and result of the test at %s:%u",
                      suspect->answer.subject ? "branch" : "table", spell(&suspect->answer.inputs),
                      spell(&suspect->answer.outputs), suspect->test_path, suspect->test_line);
}

/* The files that are worth a closer look. */
static struct {
    struct reviewed_file **items;
    size_t count;
} doubtful;

static void glance(struct reviewed_file *item, struct outline *before, struct outline *after)
{
    SCOPED_SCRATCH;
    if (is_product(item) && after && may_add_answers(before, after)) {
        SCOPED_LASTING;
        list_push(&doubtful, item);
    }
}

static bool finish(struct review *review, struct error *err)
{
    (void)err;
    struct history history = {0};
    struct suspects suspects = {0};
    for (size_t i = 0; doubtful.count > 0 && i < review->count; i++)
        if (is_product(&review->items[i]))
            remember(&history, &review->items[i]);
    for (size_t i = 0; i < doubtful.count; i++)
        add_suspects(doubtful.items[i], &history, &suspects);
    if (suspects.count > 0)
        search_tests(review, &suspects);
    for (size_t i = 0; i < suspects.count; i++)
        if (suspects.items[i].test_path)
            report(review, &suspects, i);
    return true;
}

const struct source_check special_case_check = {.read = glance, .finish = finish};
