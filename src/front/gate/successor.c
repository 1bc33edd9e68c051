#include "front/gate/successor.h"

#include <string.h>

struct family {
    size_t size, executed;
};

static const char *family_key(const char *file, const char *name)
{
    return text_format("%s\n%s", file ? file : "", name);
}

struct families families_of(const struct outcome *outcome)
{
    struct families families = {0};
    for (size_t i = 0; i < outcome->count; i++) {
        const struct run_test *test = &outcome->items[i];
        const char *key = family_key(test->file, test->name);
        struct family *family = map_get(&families.by_name, key);
        if (!family) {
            family = arena_new(struct family, 1);
            map_put(&families.by_name, key, family);
        }
        family->size++;
        family->executed += test->status == TEST_PASSED || test->status == TEST_FAILED;
    }
    return families;
}

static bool survives_as(const struct run_test *test, const struct families *base,
                        const struct families *later, const char *file, const char *name)
{
    const struct family *before = map_get(&base->by_name, family_key(test->file, test->name));
    const struct family *after = map_get(&later->by_name, family_key(file, name));
    return before && after && after->size >= before->size && after->executed >= before->executed;
}

bool same_function_survives(const struct run_test *test, const struct families *base,
                            const struct families *later)
{
    return survives_as(test, base, later, test->file, test->name);
}

/* A report may put a directory, class or group before what the source says, and parameters after:
 * "/work/a.php", "Cart.Adds(x: 1)", "adds[0]". Returns `reported` with `to` in the place of `from`,
 * or NULL. */
static const char *reported_as(const char *reported, const char *from, const char *to)
{
    for (const char *at = reported; *from && (at = strstr(at, from)); at++) {
        const char *rest = at + strlen(from);
        if ((at == reported || strchr("./:# ", at[-1])) &&
            (strchr("([/", *rest) || text_starts(rest, " with data set")))
            return text_format("%.*s%s%s", (int)(at - reported), reported, to, rest);
    }
    return NULL;
}

/* Some frameworks cannot say which file a test is in. */
static bool names(const char *file, const char *name, const struct run_test *test)
{
    return reported_as(test->name ?: "", name, "") &&
           (!test->file || reported_as(test->file, file, ""));
}

/* A table's rows get their titles only when they run, so any test that is new there may be one. */
static bool has_new_test(const struct trial *trial, const char *file)
{
    for (size_t i = 0; i < trial->patched.count; i++) {
        const struct run_test *test = &trial->patched.items[i];
        if (test->status == TEST_PASSED && text_equal(test->file, file) &&
            !outcome_find(&trial->base, test->id))
            return true;
    }
    return false;
}

bool renamed_function_survives(const struct gate *gate, const struct trial *trial,
                               const struct run_test *test, const struct families *base,
                               const struct families *later)
{
    list_each(rename, &gate->source.renamed_tests) {
        const char *file = test->file ? rename->to_file : NULL;
        const char *name = rename->to;
        bool is_this = names(rename->from_file, rename->from, test);
        if (is_this && survives_as(test, base, later,
                                   file ? reported_as(test->file, rename->from_file, file) : NULL,
                                   reported_as(test->name, rename->from, name)))
            return true;
        if (!rename->generated || map_get(&later->by_name, family_key(file, name)) ||
            !text_equal(rename->from_file, test->file))
            continue;
        /* Either this test became a row, or it was one, and its table moved. */
        if (is_this ? has_new_test(trial, file) : survives_as(test, base, later, file, test->name))
            return true;
    }
    return false;
}

const struct run_test *former_test(const struct gate *gate, const struct trial *trial,
                                   const struct run_test *test)
{
    const struct run_test *former = NULL;
    list_each(rename, &gate->source.renamed_tests) {
        for (size_t i = 0; names(rename->to_file, rename->to, test) && i < trial->base.count; i++) {
            const struct run_test *old = &trial->base.items[i];
            /* Of several candidates, one that passed is the one that counts. */
            if (names(rename->from_file, rename->from, old) &&
                (!former || old->status == TEST_PASSED))
                former = old;
        }
    }
    return former;
}
