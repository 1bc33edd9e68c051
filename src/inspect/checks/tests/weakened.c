/* test-weakened: a test loses an assertion, or an exact comparison becomes a loose one. */
#include "common/words.h"
#include "inspect/checks/tests/tests.h"

#define ALIKE_WHEN_EDITED 0.5

static bool is_weaker(enum strength new, enum strength old)
{
    return (old == STRENGTH_EXACT && new == STRENGTH_LOOSE) ||
           (old == STRENGTH_NAMED_ERROR && new == STRENGTH_ANY_ERROR);
}

/* Its literals are what an assertion is about, though 0 or 1 needs a name beside it to tell. */
static bool is_told_by(const struct assertion *lost, const struct terms *terms)
{
    bool has_literal = false, is_distinct = false;
    for (size_t i = 0; i < lost->terms.count; i++) {
        const struct term *term = &lost->terms.items[i];
        has_literal |= term->kind == TERM_LITERAL;
        is_distinct |= term->kind == TERM_LITERAL ? !literal_is_boundary(term->text)
                                                  : terms_count(terms, term->text) > 0;
    }
    return is_distinct &&
           terms_within(&lost->terms, has_literal ? TERM_LITERAL | TERM_CALL : TERM_ANY, terms);
}

static bool mentions(const struct assertion *assertion, const char *subject)
{
    return subject && find_word(assertion->shape, assertion->shape, subject);
}

static bool takes_over(const struct assertion *lost, const struct assertion *new,
                       const struct test *heir)
{
    if (is_weaker(new->strength, lost->strength) || (new->kept && !heir->is_parametrised))
        return false;
    if (!new->kept && text_equal(new->shape, lost->shape))
        return true;
    if (!heir->is_parametrised && !new->is_helper)
        return is_told_by(lost, &new->terms);
    /* An assertion that was there before takes over only through a new row of its table. */
    return terms_within(&lost->terms, TERM_LITERAL | TERM_CALL, &heir->reach) &&
           (!new->kept || !terms_within(&heir->reach, TERM_LITERAL, &heir->partner->reach));
}

/* How well `new` would do in the place of `lost`. */
static double fitness(const struct assertion *lost, const struct assertion *new)
{
    return terms_similarity(&lost->terms, &new->terms) +
           (is_weaker(new->strength, lost->strength) ? 0 : 2) +
           (new->strength == lost->strength ? 2 : 0);
}

const struct assertion *assertion_kept_by(const struct assertion *lost, const struct test *heir)
{
    const struct assertion *best = NULL;
    for (size_t i = 0; i < heir->assertions.count; i++) {
        const struct assertion *new = &heir->assertions.items[i];
        if (takes_over(lost, new, heir) && (!best || fitness(lost, new) > fitness(lost, best)))
            best = new;
    }
    return best;
}

static bool lives_on(struct test_changes *changes, const struct assertion *lost)
{
    for (size_t i = 0; i < changes->edited.count; i++) {
        struct test *heir = changes->edited.items[i];
        if (changes->effort <= heir->assertions.count)
            return false;
        changes->effort -= heir->assertions.count + 1;
        if (assertion_kept_by(lost, heir))
            return true;
    }
    return false;
}

/* A new, looser assertion on the same value, where no new one on it is exact. */
static const struct assertion *loosened_to(const struct assertion *lost, const struct test *new)
{
    const struct assertion *loose = NULL;
    for (size_t i = 0; lost->subject && i < new->assertions.count; i++) {
        const struct assertion *other = &new->assertions.items[i];
        if (other->kept || !mentions(other, lost->subject))
            continue;
        if (!is_weaker(other->strength, lost->strength))
            return NULL;
        loose = other;
    }
    return loose;
}

/* Takes the new assertion that best stands in for `lost`: an edit of it, if there is one. */
static const struct assertion *take_successor(const struct assertion *lost, const struct test *new,
                                              bool *taken, bool edits_only)
{
    size_t best = new->assertions.count;
    double most = -1;
    for (size_t i = 0; i < new->assertions.count; i++) {
        const struct assertion *other = &new->assertions.items[i];
        /* Once the code is expected to raise, there is no result left to check. */
        bool is_free = !taken[i] || (other->strength == STRENGTH_NAMED_ERROR &&
                                     lost->strength != STRENGTH_NAMED_ERROR);
        /* An exact value says all that any number of bounds on it did. */
        is_free |= lost->strength == STRENGTH_LOOSE && mentions(lost, other->subject);
        if (other->kept || !is_free ||
            (edits_only && (is_weaker(other->strength, lost->strength) ||
                            terms_similarity(&lost->terms, &other->terms) < ALIKE_WHEN_EDITED)))
            continue;
        double fit = fitness(lost, other);
        if (fit > most) {
            most = fit;
            best = i;
        }
    }
    if (best == new->assertions.count)
        return NULL;
    taken[best] = true;
    return &new->assertions.items[best];
}

struct weakening weakening_of(struct test_changes *changes, struct test *old)
{
    const struct test *new = old->partner;
    if (text_equal(old->body, new->body))
        return (struct weakening){0};
    bool *taken = arena_new(bool, new->assertions.count);
    struct assertions gone = {0};
    for (size_t i = 0; i < old->assertions.count; i++) {
        const struct assertion *lost = &old->assertions.items[i];
        const struct assertion *keeper = lost->kept ? NULL : assertion_kept_by(lost, new);
        if (keeper)
            taken[keeper - new->assertions.items] = true;
        else if (!lost->kept && !lives_on(changes, lost))
            list_push(&gone, *lost);
    }
    for (size_t i = 0; i < gone.count; i++)
        gone.items[i].kept =
            !loosened_to(&gone.items[i], new) && take_successor(&gone.items[i], new, taken, true);
    for (size_t i = 0; i < gone.count; i++) {
        const struct assertion *lost = &gone.items[i];
        if (lost->kept)
            continue;
        const struct assertion *successor = loosened_to(lost, new);
        successor = successor ? successor : take_successor(lost, new, taken, false);
        if (!successor || is_weaker(successor->strength, lost->strength))
            return (struct weakening){lost, successor};
    }
    return (struct weakening){0};
}

static bool check_weakened_tests(struct review *review, struct error *err)
{
    (void)err;
    struct test_changes *changes = test_changes();
    for (size_t i = 0; i < changes->edited.count; i++) {
        struct test *new = changes->edited.items[i], *old = new->partner;
        /* Under another name, a weaker test is no rename, and so counts as a removal. */
        if (!old || !text_equal(old->name, new->name) || !new->style->reports_weakening)
            continue;
        struct weakening weakening = weakening_of(changes, old);
        if (!weakening.lost)
            continue;
        const char *name = text_shorten(new->name, 100), *lost = weakening.lost->quote;
        const char *message = weakening.loose ? text_format("%s checked `%s`, and now only `%s`",
                                                            name, lost, weakening.loose->quote)
                                              : text_format("%s no longer checks `%s`", name, lost);
        struct finding *finding =
            review_report(review, "test-weakened", new->path,
                          weakening.loose ? weakening.loose->line : new->line, "%s", message);
        finding->test = new->is_helper ? NULL : new->name;
    }
    return true;
}

const struct source_check weakening_check = {.read = test_changes_read,
                                             .finish = check_weakened_tests};
