/* Tells the gate which tests only changed their name or place, or became rows of a table. */
#include "common/path.h"
#include "common/words.h"
#include "inspect/checks/tests/tests.h"

static bool is_folded_into(struct test *old, struct test *heir)
{
    if (heir->is_helper || !heir->is_parametrised || test_read(old)->assertions.count == 0)
        return false;
    /* In Go the literals of an assertion are only its message; the values are in the body. */
    bool has_messages = text_equal(old->file->syntax->language->name, "go");
    struct terms messages = {0};
    for (size_t i = 0; i < old->assertions.count; i++) {
        const struct assertion *lost = &old->assertions.items[i];
        if (has_messages)
            terms_add(&messages, old->file->syntax, lost->node);
        else if (!assertion_kept_by(lost, heir))
            return false;
    }
    terms_sort(&messages);
    for (size_t i = 0; i < old->terms.count; i++) {
        const struct term *term = &old->terms.items[i];
        bool matters = term->kind == TERM_LITERAL || (has_messages && term->kind == TERM_CALL);
        bool is_message =
            terms_count(&messages, term->text) >= terms_count(&old->terms, term->text);
        if (matters && !is_message && terms_count(&heir->reach, term->text) == 0)
            return false;
    }
    return heir->assertions.count > 0;
}

static bool has_known_assertions(const struct test *test)
{
    return word_in(test->file->syntax->language->name, "python javascript typescript go rust");
}

static bool keeps_every_term(struct test *old)
{
    const struct terms *before = &test_read(old)->terms, *after = &test_read(old->partner)->terms;
    for (size_t i = 0; i < before->count; i++)
        if (terms_count(after, before->items[i].text) < terms_count(before, before->items[i].text))
            return false;
    return true;
}

static struct test *heir_of(struct test_changes *changes, struct test *old)
{
    if (!has_known_assertions(old))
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
        const struct changed_file *file = change_set_find(review->changes, test->file->path);
        if (!test->is_helper && !file->before.exists && has_known_assertions(test) &&
            !text_ends(file->path, ".rs") && !path_has_component(file->path, "fixtures") &&
            !path_has_component(file->path, "testdata"))
            strings_add_unique(&paths, file->path);
    }
    json_set_strings(review->reply, "new_test_files", &paths);
}

bool find_renamed_tests(struct review *review, struct error *err)
{
    (void)err;
    struct test_changes *changes = test_changes_of(review);
    for (size_t i = 0; i < changes->before.count; i++) {
        struct test *old = changes->before.items[i];
        const struct test *heir = old->is_helper ? NULL : heir_of(changes, old);
        if (!heir)
            continue;
        cJSON *entry = json_push_object(json_array_at(review->reply, "renamed_tests"));
        json_set_text(entry, "from_file", old->file->path);
        json_set_text(entry, "from", old->name);
        json_set_text(entry, "to_file", heir->file->path);
        json_set_text(entry, "to", heir->name);
        json_set_bool(entry, "generated", heir->is_parametrised);
    }
    list_new_test_files(review, changes);
    return true;
}
