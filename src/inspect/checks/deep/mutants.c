/* The mutants verb: chooses a few faults for the changed lines, the most telling first. */
#include "common/map.h"
#include "inspect/checks/deep/operators.h"
#include "inspect/checks/deep/revision.h"
#include "inspect/verbs.h"

#include <stdlib.h>
#include <string.h>

/* Each line gets one mutant. A small change gets more, up to this many in all. */
#define FEWEST_MUTANTS 6
#define MOST_MUTANTS 500
#define MOST_DIFF_LINES 5
#define WIDEST_DIFF_LINE 200

struct candidate {
    const struct revision *revision;
    struct mutation mutation;
    unsigned statement_line;
    size_t order;
    unsigned round; /* how many better ones its line has */
};

struct candidates {
    struct candidate *items;
    size_t count;
};

/* From the start of the line that holds `start` to the end of that which holds `end`. */
static const char *lines_around(const char *text, size_t start, size_t end, const char *middle)
{
    const char *newline = memrchr(text, '\n', start), *first = newline ? newline + 1 : text;
    return text_format("%.*s%s%.*s", (int)(text + start - first), first, middle,
                       (int)strcspn(text + end, "\r\n"), text + end);
}

static const char *with_replacement(const struct syntax *syntax, TSNode node, const char *text)
{
    return lines_around(syntax->text, ts_node_start_byte(node), ts_node_end_byte(node), text);
}

static void add_diff_lines(struct strings *diff, char sign, const char *text)
{
    struct strings lines = text_split(text, '\n');
    for (size_t i = 0; i < lines.count && i < MOST_DIFF_LINES; i++)
        strings_add(diff,
                    text_format("%c%s", sign, text_shorten(lines.items[i], WIDEST_DIFF_LINE)));
}

static struct planned_mutant describe(const struct candidate *candidate)
{
    const struct revision *revision = candidate->revision;
    const struct syntax *syntax = revision->after->syntax;
    TSNode node = candidate->mutation.node;
    struct strings diff = {0};
    add_diff_lines(&diff, '-', with_replacement(syntax, node, node_text(syntax, node)));
    add_diff_lines(&diff, '+', with_replacement(syntax, node, candidate->mutation.replacement));
    return (struct planned_mutant){
        .path = revision->file->path,
        .line = (int)node_line(node),
        .statement_line = (int)candidate->statement_line,
        .start = (int)(revision->skipped + ts_node_start_byte(node)),
        .end = (int)(revision->skipped + ts_node_end_byte(node)),
        .replacement = candidate->mutation.replacement,
        .diff = strings_join(&diff, "\n"),
        .executable = revision->file->after.executable,
        .compiled = syntax->language->mutations->is_compiled,
    };
}

/* Indexed by line: whether the base has no line that reads the same. */
static bool *find_new_lines(const struct revision *revision)
{
    struct map known = {0};
    struct strings old = text_split(revision->before ? revision->before->syntax->text : "", '\n');
    struct strings new = text_split(revision->after->syntax->text, '\n');
    strings_each(line, &old)
        map_put(&known, text_trim(line), line);
    bool *is_new = arena_new(bool, new.count + 1);
    for (size_t i = 0; i < new.count; i++)
        is_new[i + 1] = !map_get(&known, text_trim(new.items[i]));
    return is_new;
}

/* Of a statement that spans lines, such as a table, only the edited ones are the patch's. */
static void add_statement(struct candidates *all, const struct revision *revision,
                          const struct changed_statement *statement, const bool *is_new)
{
    struct mutations found = mutations_of(revision->after->syntax, statement);
    unsigned first = node_line(statement->node);
    bool partly_new = false;
    for (size_t i = 0; i < statement->own.count; i++)
        partly_new = partly_new || is_new[node_line(statement->own.items[i])];
    for (size_t i = 0; i < found.count; i++)
        if (!partly_new || is_new[node_line(found.items[i].node)])
            list_push(all, (struct candidate){revision, found.items[i], first, all->count, 0});
}

static void add_file(struct candidates *all, const struct revision *revision)
{
    struct changed_units units = changed_units(revision->before, revision->after);
    const bool *is_new = find_new_lines(revision);
    for (size_t i = 0; i < units.count; i++)
        for (size_t j = 0; j < units.items[i].statements.count; j++)
            add_statement(all, revision, &units.items[i].statements.items[j], is_new);
}

static int by_promise(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->round != b->round)
        return a->round < b->round ? -1 : 1;
    if (a->mutation.fault != b->mutation.fault)
        return a->mutation.fault < b->mutation.fault ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void rank(struct candidates *all)
{
    struct map taken = {0};
    qsort(all->items, all->count, sizeof *all->items, by_promise);
    for (size_t i = 0; i < all->count; i++) {
        struct candidate *candidate = &all->items[i];
        const char *line = text_format("%u %s", node_line(candidate->mutation.node),
                                       candidate->revision->file->path);
        const struct candidate *better = map_get(&taken, line);
        candidate->round = better ? better->round + 1 : 0;
        map_put(&taken, line, candidate);
    }
    qsort(all->items, all->count, sizeof *all->items, by_promise);
}

bool verb_mutants(const struct mutants_request *request, struct mutants_reply *reply,
                  struct error *err)
{
    struct change_set changes;
    if (!change_set_load(&request->change, &changes, err))
        return false;
    struct candidates all = {0};
    strings_each(path, &request->paths) {
        struct revision *revision = arena_new(struct revision, 1);
        const struct language *language = revision_language(&changes, path);
        const char *obstacle =
            language && language->mutations
                ? revision_load(&changes, path, revision)
                : text_format("not available for %s", language ? language->name : "this language");
        if (obstacle)
            list_push(&reply->left_out, (struct omission){path, path, obstacle});
        else
            add_file(&all, revision);
    }
    if (all.count)
        rank(&all);
    size_t chosen = 0;
    while (chosen < all.count && (chosen < FEWEST_MUTANTS || all.items[chosen].round == 0))
        chosen++;
    reply->total = (int)chosen;
    for (size_t i = 0; i < chosen && i < MOST_MUTANTS; i++)
        list_push(&reply->mutants, describe(&all.items[i]));
    return true;
}
