/* Tells the gate which tests only changed their name or place, or became rows of a table. */
#include "common/path.h"
#include "inspect/checks/tests/tests.h"

static bool is_folded_into(struct test *old, struct test *heir)
{
    if (heir->is_helper || !heir->is_parametrised || old->assertions.count == 0)
        return false;
    bool has_messages = old->style->asserts_by_message;
    for (size_t i = 0; !has_messages && i < old->assertions.count; i++)
        if (!assertion_kept_by(&old->assertions.items[i], heir))
            return false;
    for (size_t i = 0; i < old->terms.count; i++) {
        const struct term *term = &old->terms.items[i];
        bool matters = term->kind == TERM_LITERAL || (has_messages && term->kind == TERM_CALL);
        bool is_message =
            terms_count(&old->messages, term->text) >= terms_count(&old->terms, term->text);
        if (matters && !is_message && terms_count(&heir->reach, term->text) == 0)
            return false;
    }
    return heir->assertions.count > 0;
}

static bool keeps_every_term(struct test *old)
{
    const struct terms *before = &old->terms, *after = &old->partner->terms;
    for (size_t i = 0; i < before->count; i++)
        if (terms_count(after, before->items[i].text) < terms_count(before, before->items[i].text))
            return false;
    return true;
}

static struct test *heir_of(struct test_changes *changes, struct test *old)
{
    if (!old->style->assertions)
        return old->renamed && keeps_every_term(old) ? old->partner : NULL;
    if (old->partner)
        return old->renamed && !weakening_of(changes, old).lost ? old->partner : NULL;
    for (size_t i = 0; i < changes->edited.count && changes->effort > 0; i++, changes->effort--)
        if (is_folded_into(old, changes->edited.items[i]))
            return changes->edited.items[i];
    return NULL;
}

static void list_new_test_files(struct review *review, const struct test_changes *changes)
{
    struct strings paths = {0};
    for (size_t i = 0; i < changes->after.count; i++) {
        const struct test *test = changes->after.items[i];
        const struct changed_file *file = change_set_find(review->changes, test->path);
        if (!test->is_helper && !file->before.exists && test->style->assertions &&
            !test->style->in_product && !path_has_component(file->path, "fixtures") &&
            !path_has_component(file->path, "testdata"))
            if (!paths.count || paths.items[paths.count - 1] != file->path)
                strings_add(&paths, file->path);
    }
    review->reply->new_test_files = paths;
}

static bool find_renamed_tests(struct review *review, struct error *err)
{
    (void)err;
    struct test_changes *changes = test_changes();
    for (size_t i = 0; i < changes->before.count; i++) {
        struct test *old = changes->before.items[i];
        const struct test *heir = old->is_helper ? NULL : heir_of(changes, old);
        if (heir)
            list_push(&review->reply->renamed_tests,
                      (struct renamed_test){.from_file = old->path,
                                            .from = old->name,
                                            .to_file = heir->path,
                                            .to = heir->name,
                                            .generated = heir->is_parametrised});
    }
    list_new_test_files(review, changes);
    return true;
}

const struct source_check rename_check = {.finish = find_renamed_tests};
