/* Lines up two outlines, and finds the lines that vouch for each difference. */
#include "common/map.h"
#include "common/words.h"
#include "inspect/checks/units/outline.h"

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

static void add_lines(struct changed_unit *unit, const struct statement *statement)
{
    for (size_t i = 0; i < statement->own.count; i++) {
        TSNode token = statement->own.items[i];
        for (unsigned line = node_line(token); line <= node_last_line(token); line++)
            if (unit->lines.count == 0 || unit->lines.items[unit->lines.count - 1] != line)
                list_push(&unit->lines, line);
    }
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
    struct map copies = {0};
    for (size_t i = 0; i < other->count; i++) {
        const char *key = other->items[i]->likeness[SAME_THROUGHOUT];
        if (!map_get(&copies, key))
            map_put(&copies, key, arena_new(size_t, 1));
        ++*(size_t *)map_get(&copies, key);
    }
    struct block rest = {0};
    for (size_t i = 0; i < block->count; i++) {
        size_t *left = map_get(&copies, block->items[i]->likeness[SAME_THROUGHOUT]);
        if (left && *left > 0)
            --*left;
        else
            list_push(&rest, block->items[i]);
    }
    return rest;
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

/* `signature_end` runs when the function is defined, so it stays only if it is all there is. */
static void add_unit(struct changed_units *units, struct changed_unit unit, unsigned signature_end)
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
static bool is_placeholder(const struct syntax *syntax, const struct function *function)
{
    if (function->body.count != 1)
        return function->body.count == 0;
    TSNode only = function->body.items[0]->node;
    return node_is(only, "pass_statement") ||
           (node_is(only, "raise_statement") &&
            text_starts(node_text(syntax, only), "raise NotImplementedError"));
}

/* In a class that has a parent and was there before, an empty method may switch something off. */
static bool may_override(const struct syntax *before, const struct syntax *after,
                         const struct function *function)
{
    TSNode owner = ts_node_parent(ts_node_parent(function->definition->node));
    if (!before || ts_node_is_null(owner) || ts_node_is_null(node_field(function->node, "body")) ||
        ts_node_is_null(node_field(owner, "name")) || ts_node_is_null(node_field(owner, "body")))
        return false;
    const char *header =
        text_copy(node_text(after, owner),
                  ts_node_start_byte(node_field(owner, "body")) - ts_node_start_byte(owner));
    const char *definition = node_text(after, function->definition->node);
    bool inherits = text_starts(header, "class ") && strpbrk(header, "(<") &&
                    !strstr(header, "Protocol") && !strstr(header, "(ABC)") &&
                    !strstr(header, "(object)");
    return (inherits || find_word(header, header, "extends")) &&
           find_word(before->text, before->text, node_text(after, node_field(owner, "name"))) &&
           !strstr(definition, "abstractmethod") && !strstr(definition, "overload");
}

static void compare_functions(struct changed_units *units, const struct function *old,
                              const struct function *new)
{
    static const struct block empty;
    const struct statement *signature = new->definition;
    struct changed_unit unit = {.name = new->qualified, .node = new->node, .is_unpaired = !old};
    unit.line = unit.first = node_line(new->node);
    unit.last = node_last_line(new->node);
    if (new->body.count > 0)
        unit.first = node_line(new->body.items[0]->node);
    if (old && old->definition->likeness[SAME_HEADER] != signature->likeness[SAME_HEADER]) {
        list_push(&unit.statements, (struct changed_statement){signature->node, signature->own});
        for (size_t i = 0; i < new->body.count; i++)
            vouch(&unit, new->body.items[i]);
    }
    compare_blocks((struct comparison){
        .unit = &unit, .old = old ? &old->body : &empty, .new = &new->body, .owner = signature});
    TSNode last_token =
        signature->own.count ? signature->own.items[signature->own.count - 1] : signature->node;
    add_unit(units, unit, node_line(last_token) <= unit.first ? node_line(last_token) : 0);
}

/* From the surest sign that two functions are one and the same to the weakest. */
enum { PAIRING_PASSES = 5 };

/* Its qualified name, less the scopes that the other version lacks and so may have renamed. */
static const char *lasting_name(const struct function *function, const struct syntax *other)
{
    struct strings parts = text_split(function->qualified, '.');
    for (size_t i = 0; i + 1 < parts.count; i++)
        if (!other || !find_word(other->text, other->text, parts.items[i]))
            parts.items[i] = "*";
    return strings_join(&parts, ".");
}

static const char *pairing_key(const struct function *function, const struct syntax *other,
                               int pass)
{
    const char *name = pass == 1 || pass == 4 ? lasting_name(function, other) : NULL;
    const char *const *likeness = function->definition->likeness;
    const char *const keys[PAIRING_PASSES][2] = {
        {function->qualified, likeness[SAME_THROUGHOUT]},
        {name, likeness[SAME_THROUGHOUT]},
        {function->qualified, likeness[SAME_HEADER]},
        {function->qualified, NULL},
        {name, NULL},
    };
    return text_format("%p %s", (const void *)keys[pass][1], keys[pass][0]);
}

/* For each new function, its old version or NULL. */
static const struct function **pair_functions(const struct syntax *before,
                                              const struct syntax *after, const struct outline *old,
                                              const struct outline *new)
{
    const struct function **partners = arena_new(const struct function *, new->functions.count);
    bool *taken = arena_new(bool, old->functions.count);
    const struct function **next = arena_new(const struct function *, old->functions.count);
    for (int pass = 0; pass < PAIRING_PASSES; pass++) {
        struct map waiting = {0};
        for (size_t i = old->functions.count; i-- > 0;) {
            if (taken[i])
                continue;
            const char *key = pairing_key(&old->functions.items[i], after, pass);
            next[i] = map_get(&waiting, key);
            map_put(&waiting, key, &old->functions.items[i]);
        }
        for (size_t i = 0; i < new->functions.count; i++) {
            const char *key =
                partners[i] ? NULL : pairing_key(&new->functions.items[i], before, pass);
            const struct function *partner = key ? map_get(&waiting, key) : NULL;
            if (!partner)
                continue;
            partners[i] = partner;
            taken[partner - old->functions.items] = true;
            map_put(&waiting, key, next[partner - old->functions.items]);
        }
    }
    return partners;
}

struct changed_units changed_units(const struct syntax *before, const struct syntax *after)
{
    struct outline old, new;
    outline_both(before, after, &old, &new);
    struct changed_units units = {0};

    struct changed_unit top = {.name = "top level", .node = after->root};
    bool lost_deletion = false;
    compare_blocks((struct comparison){&top, &old.top, &new.top, NULL, true, &lost_deletion});
    if (lost_deletion && !ts_node_is_null(new.first_definition) &&
        dialect_of(after->language)->runs_top_level)
        list_push(&top.lines, node_line(new.first_definition));
    add_unit(&units, top, 0);

    const struct function **partners = pair_functions(before, after, &old, &new);
    for (size_t i = 0; i < new.functions.count; i++) {
        const struct function *function = &new.functions.items[i];
        if (!is_placeholder(after, function) ||
            (partners[i] ? !is_placeholder(before, partners[i])
                         : may_override(before, after, function)))
            compare_functions(&units, partners[i], function);
    }
    return units;
}
