#include "front/gate/successor.h"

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
        const struct test *test = &outcome->items[i];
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

static bool survives_as(const struct test *test, const struct families *base,
                        const struct families *later, const char *file, const char *name)
{
    const struct family *before = map_get(&base->by_name, family_key(test->file, test->name));
    const struct family *after = map_get(&later->by_name, family_key(file, name));
    return before && after && after->size >= before->size && after->executed >= before->executed;
}

bool same_function_survives(const struct test *test, const struct families *base,
                            const struct families *later)
{
    return survives_as(test, base, later, test->file, test->name);
}

/* Some frameworks cannot say which file a test is in. */
static bool names(const cJSON *rename, const char *file_key, const char *name_key,
                  const struct test *test)
{
    return text_equal(json_text(rename, name_key, ""), test->name) &&
           (!test->file || text_equal(json_text(rename, file_key, ""), test->file));
}

bool renamed_function_survives(const struct gate *gate, const struct test *test,
                               const struct families *base, const struct families *later)
{
    json_each(rename, json_get(gate->source, "renamed_tests"))
        if (names(rename, "from_file", "from", test) &&
            survives_as(test, base, later, test->file ? json_text(rename, "to_file", "") : NULL,
                        json_text(rename, "to", "")))
            return true;
    return false;
}

const struct test *former_test(const struct gate *gate, const struct trial *trial,
                               const struct test *test)
{
    const struct test *former = NULL;
    json_each(rename, json_get(gate->source, "renamed_tests")) {
        for (size_t i = 0; names(rename, "to_file", "to", test) && i < trial->base.count; i++) {
            const struct test *old = &trial->base.items[i];
            /* Of several candidates, one that passed is the one that counts. */
            if (names(rename, "from_file", "from", old) && (!former || old->status == TEST_PASSED))
                former = old;
        }
    }
    return former;
}
