/* Lines up the statements of two versions, and finds the lines that vouch for each difference. */
#include "common/map.h"
#include "common/words.h"
#include "inspect/checks/pool.h"
#include "inspect/checks/units/statements.h"

#include "inspect/checks/units/probing.h"
#include <stdlib.h>
#include <string.h>

/* Past this many pairs, statements are not lined up, and so all count as changed. */
#define MOST_PAIRS (4 * MIB)

/* Two blocks being compared. */
struct comparison {
    struct changed_unit *unit;
    const struct block *old, *new;
    const struct statement *owner; /* of the new block; NULL at the top level */
    bool unordered;                /* definitions may move freely there */
    bool *lost_deletion;           /* set if no line is left to vouch for one */
};

struct range {
    size_t old_at, old_end, new_at, new_end;
};

struct witness witness_at(TSNode node)
{
    struct witness witness = {.node = node};
    list_push(&witness.lines, node_line(node));
    return witness;
}

void unit_add_witness(struct changed_unit *unit, struct witness witness)
{
    list_push(&unit->witnesses, witness);
    list_each(line, &witness.lines)
        list_push(&unit->lines, *line);
}

static void add_lines(struct changed_unit *unit, const struct statement *statement)
{
    struct lines lines = {0};
    for (size_t i = 0; i < statement->own.count; i++) {
        TSNode token = statement->own.items[i];
        for (unsigned line = node_line(token); line <= node_last_line(token); line++)
            if (lines.count == 0 || lines.items[lines.count - 1] != line)
                list_push(&lines, line);
    }
    unit_add_witness(unit, (struct witness){statement->node, lines});
}

static void vouch(struct changed_unit *unit, const struct statement *statement)
{
    if (statement->only_keywords && statement->blocks.count > 0 &&
        statement->blocks.items[0].count > 0)
        vouch(unit, statement->blocks.items[0].items[0]);
    else
        add_lines(unit, statement);
}

static void mark_header(struct changed_unit *unit, const struct statement *statement)
{
    vouch(unit, statement);
    list_push(&unit->statements, (struct changed_statement){statement->node, statement->own});
}

static void mark_throughout(struct changed_unit *unit, const struct statement *statement)
{
    mark_header(unit, statement);
    for (size_t i = 0; i < statement->blocks.count; i++)
        for (size_t j = 0; j < statement->blocks.items[i].count; j++)
            mark_throughout(unit, statement->blocks.items[i].items[j]);
}

/* The statement after the gap is the better witness: to reach it is to pass through the gap. */
static void mark_deletion(const struct comparison *blocks, size_t at)
{
    if (blocks->new->count > 0)
        vouch(blocks->unit, blocks->new->items[at < blocks->new->count ? at : at - 1]);
    else if (blocks->owner)
        add_lines(blocks->unit, blocks->owner);
    else
        *blocks->lost_deletion = true;
}

static void compare_blocks(struct comparison blocks);

static void compare_statements(const struct comparison *outer, const struct statement *old,
                               const struct statement *new)
{
    static const struct block empty;
    if (old->likeness[SAME_THROUGHOUT] == new->likeness[SAME_THROUGHOUT])
        return;
    if (old->likeness[SAME_HEADER] != new->likeness[SAME_HEADER])
        mark_header(outer->unit, new);
    for (size_t i = 0; i < old->blocks.count || i < new->blocks.count; i++) {
        struct comparison inner = *outer;
        inner.old = i < old->blocks.count ? &old->blocks.items[i] : &empty;
        inner.new = i < new->blocks.count ? &new->blocks.items[i] : &empty;
        inner.owner = new;
        inner.unordered = outer->unordered && strstr(ts_node_type(new->node), "class");
        compare_blocks(inner);
    }
}

static bool alike(const struct comparison *blocks, size_t old, size_t new, enum likeness likeness)
{
    return blocks->old->items[old]->likeness[likeness] ==
           blocks->new->items[new]->likeness[likeness];
}

/* For each pair of positions in the range, the length of the longest common subsequence after. */
static const unsigned short *common_lengths(const struct comparison *blocks, struct range range,
                                            enum likeness likeness)
{
    size_t rows = range.old_end - range.old_at, columns = range.new_end - range.new_at;
    size_t width = columns + 1;
    unsigned short *lengths = arena_new(unsigned short, (rows + 1) * width);
    for (size_t row = rows; row-- > 0;)
        for (size_t column = columns; column-- > 0;) {
            unsigned short *cell = &lengths[row * width + column];
            if (alike(blocks, range.old_at + row, range.new_at + column, likeness))
                *cell = cell[width + 1] + 1;
            else
                *cell = cell[width] > cell[1] ? cell[width] : cell[1];
        }
    return lengths;
}

/* Pairs the statements that are alike, then those between them by the next looser likeness. */
static void line_up(const struct comparison *blocks, struct range range, enum likeness likeness)
{
    size_t rows = range.old_end - range.old_at, columns = range.new_end - range.new_at;
    if (rows == 0 || columns == 0 || likeness == LIKENESSES || rows * columns > MOST_PAIRS) {
        for (size_t i = range.new_at; i < range.new_end; i++)
            mark_throughout(blocks->unit, blocks->new->items[i]);
        if (rows > 0 && columns == 0)
            mark_deletion(blocks, range.new_at);
        return;
    }
    const unsigned short *lengths = common_lengths(blocks, range, likeness);
    struct range gap = range;
    for (size_t old = range.old_at, new = range.new_at;
         old < range.old_end &&new < range.new_end;) {
        const unsigned short *cell =
            &lengths[(old - range.old_at) * (columns + 1) + (new - range.new_at)];
        if (alike(blocks, old, new, likeness)) {
            line_up(blocks, (struct range){gap.old_at, old, gap.new_at, new}, likeness + 1);
            compare_statements(blocks, blocks->old->items[old], blocks->new->items[new]);
            gap.old_at = ++old;
            gap.new_at = ++new;
        } else if (cell[columns + 1] >= cell[1]) {
            old++;
        } else {
            new ++;
        }
    }
    line_up(blocks, gap, likeness + 1);
}

/* The statements of `block` that `other` has no copy of. */
static struct block without_copies(const struct block *block, const struct block *other)
{
    struct pool copies = {0};
    for (size_t i = 0; i < other->count; i++)
        pool_put(&copies, other->items[i]->likeness[SAME_THROUGHOUT], other->items[i]);
    struct block rest = {0};
    for (size_t i = 0; i < block->count; i++)
        if (!pool_take(&copies, block->items[i]->likeness[SAME_THROUGHOUT]))
            list_push(&rest, block->items[i]);
    return rest;
}

static bool moves_freely(const struct statement *statement)
{
    const char *type = ts_node_type(statement->node);
    return strstr(type, "import") || strstr(type, "export") || strstr(type, "class") ||
           strstr(type, "definition");
}

/* The statements of `block` that `other` has too, and whose order matters. */
static struct block in_order(const struct block *block, const struct block *other)
{
    struct pool copies = {0};
    list_each(statement, other)
        pool_put(&copies, (*statement)->likeness[SAME_THROUGHOUT], *statement);
    struct block common = {0};
    list_each(statement, block)
        if (!moves_freely(*statement) &&
            pool_take(&copies, (*statement)->likeness[SAME_THROUGHOUT]))
            list_push(&common, *statement);
    return common;
}

static void mark_reordering(struct changed_unit *unit, const struct block *old,
                            const struct block *new)
{
    struct block before = in_order(old, new), after = in_order(new, old);
    for (size_t i = 0; i < before.count && i < after.count; i++)
        if (before.items[i]->likeness[SAME_THROUGHOUT] !=
            after.items[i]->likeness[SAME_THROUGHOUT]) {
            vouch(unit, after.items[i]);
            return;
        }
}

static void compare_blocks(struct comparison blocks)
{
    struct block old, new;
    if (blocks.unordered) {
        old = without_copies(blocks.old, blocks.new);
        new = without_copies(blocks.new, blocks.old);
        if (old.count > 0 && new.count == 0) {
            mark_deletion(&blocks, 0);
            return;
        }
        blocks.old = &old;
        blocks.new = &new;
    }
    struct range range = {0, blocks.old->count, 0, blocks.new->count};
    while (range.old_at < range.old_end && range.new_at < range.new_end) {
        if (alike(&blocks, range.old_at, range.new_at, SAME_THROUGHOUT))
            range.old_at++, range.new_at++;
        else if (alike(&blocks, range.old_end - 1, range.new_end - 1, SAME_THROUGHOUT))
            range.old_end--, range.new_end--;
        else
            break;
    }
    line_up(&blocks, range, SAME_THROUGHOUT);
}

static int by_number(const void *a, const void *b)
{
    unsigned left = *(const unsigned *)a, right = *(const unsigned *)b;
    return (left > right) - (left < right);
}

void units_add(struct changed_units *units, struct changed_unit unit, unsigned signature_end)
{
    if (unit.lines.count == 0)
        return;
    qsort(unit.lines.items, unit.lines.count, sizeof(unsigned), by_number);
    unit.line = unit.line ? unit.line : unit.lines.items[0];
    bool goes_further = unit.lines.items[unit.lines.count - 1] > signature_end;
    struct lines kept = {0};
    for (size_t i = 0; i < unit.lines.count; i++) {
        unsigned line = unit.lines.items[i];
        if ((line > signature_end || !goes_further) &&
            (kept.count == 0 || kept.items[kept.count - 1] != line))
            list_push(&kept, line);
    }
    unit.lines = kept;

    list_push(units, unit);
}

/* An abstract method or a protocol's, which nothing is meant to call. */
static bool is_placeholder(const struct syntax *syntax, const struct body *body)
{
    for (const struct site *site = body->function->site; site < body->function->site->end; site++)
        if (site_is(site, syntax->language->probing->initialisers))
            return false;
    return body->block.count == 0 || (body->block.count == 1 && syntax->grammar->is_stub &&
                                      syntax->grammar->is_stub(syntax, body->block.items[0]->node));
}

/* Whether the other version has the word. The answers are kept, since each reads the whole file. */
static bool has_word(struct map *answers, const struct outline *other, const char *word)
{
    const char *text = other ? other->syntax->text : "";
    if (!map_get(answers, word))
        map_put(answers, word, find_word(text, text, word) ? "yes" : "");
    return *(const char *)map_get(answers, word);
}

/* In a class that has a parent and was there before, an empty method may switch something off. */
static bool may_override(struct map *old_words, const struct outline *before,
                         const struct outline *after, const struct function *function)
{
    struct site *owner = function->definition->parent->parent, *body = site_part(owner, "body");
    if (!body || !site_part(function->site, "body") || !site_part(owner, "name"))
        return false;
    size_t start = ts_node_start_byte(owner->node);
    const char *header =
        text_copy(after->syntax->text + start, ts_node_start_byte(body->node) - start);
    bool inherits = (text_starts(header, "class ") && strpbrk(header, "(<")) ||
                    find_word(header, header, "extends");
    return inherits && has_word(old_words, before, site_text(after, site_part(owner, "name"))) &&
           !(after->grammar->is_abstract &&
             after->grammar->is_abstract(header, site_text(after, function->definition)));
}

static void compare_functions(struct changed_units *units, const struct body *old,
                              const struct body *new)
{
    static const struct block empty;
    const struct statement *signature = new->signature;
    struct changed_unit unit = {
        .name = new->function->qualified, .node = new->function->site->node, .is_unpaired = !old};
    unit.line = node_line(unit.node);
    unit.first = new->block.count > 0 ? node_line(new->block.items[0]->node) : unit.line;
    unit.last = node_last_line(unit.node);
    bool same_header =
        old && old->signature->likeness[SAME_HEADER] == signature->likeness[SAME_HEADER];
    if (old && !same_header) {
        list_push(&unit.statements, (struct changed_statement){signature->node, signature->own});
        for (size_t i = 0; i < new->block.count; i++)
            vouch(&unit, new->block.items[i]);
    }
    /* With no statement to execute, its lines are those of the definition. */
    unit.needs_probe = !new->block.count;
    if (!same_header && !new->block.count && !(old && old->block.count))
        add_lines(&unit, signature);
    compare_blocks((struct comparison){
        .unit = &unit, .old = old ? &old->block : &empty, .new = &new->block, .owner = signature});
    TSNode last_token =
        signature->own.count ? signature->own.items[signature->own.count - 1] : signature->node;
    units_add(units, unit, node_line(last_token) <= unit.first ? node_line(last_token) : 0);
}

/* From the surest sign that two functions are one and the same to the weakest. A lasting name is
 * the qualified one, less the scopes that the other version lacks and so may have renamed. */
static const struct sign {
    bool by_lasting_name;
    enum likeness likeness; /* LIKENESSES for none */
} signs[] = {
    {false, SAME_THROUGHOUT}, {true, SAME_THROUGHOUT}, {false, SAME_HEADER},
    {false, LIKENESSES},      {true, LIKENESSES},
};

static const char *pairing_key(const struct body *body, const struct sign *sign, struct map *words,
                               const struct outline *other)
{
    struct strings parts = text_split(body->function->qualified, '.');
    for (size_t i = 0; sign->by_lasting_name && i + 1 < parts.count; i++)
        if (!has_word(words, other, parts.items[i]))
            parts.items[i] = "*";
    const void *likeness =
        sign->likeness < LIKENESSES ? body->signature->likeness[sign->likeness] : NULL;
    return text_format("%p %s", likeness, strings_join(&parts, "."));
}

struct changed_units changed_units(const struct outline *before, const struct outline *after)
{
    struct bodies old, new;
    bodies_of(before, after, &old, &new);
    struct changed_units units = {0};

    struct changed_unit top = {.name = "top level", .node = after->syntax->root};
    bool lost_deletion = false;
    compare_blocks((struct comparison){&top, &old.top, &new.top, NULL, true, &lost_deletion});
    if (lost_deletion && !ts_node_is_null(new.first_definition) && after->grammar->runs_top_level)
        unit_add_witness(&top, witness_at(new.first_definition));
    if (after->grammar->runs_top_level && !top.lines.count)
        mark_reordering(&top, &old.top, &new.top);
    units_add(&units, top, 0);

    struct map old_words = {0}, new_words = {0};
    for (const struct sign *sign = signs; sign < signs + COUNT_OF(signs); sign++) {
        struct pool waiting = {0};
        for (size_t i = 0; i < old.count; i++)
            if (!old.items[i].partner)
                pool_put(&waiting, pairing_key(&old.items[i], sign, &new_words, after),
                         &old.items[i]);
        for (size_t i = 0; i < new.count; i++) {
            struct body *body = &new.items[i];
            if (!body->partner &&
                (body->partner = pool_take(&waiting, pairing_key(body, sign, &old_words, before))))
                body->partner->partner = body;
        }
    }
    for (size_t i = 0; i < new.count; i++) {
        const struct body *body = &new.items[i];
        if (!is_placeholder(after->syntax, body) ||
            (body->partner ? !is_placeholder(before->syntax, body->partner)
                           : may_override(&old_words, before, after, body->function)))
            compare_functions(&units, body->partner, body);
    }
    return units;
}
