#include "inspect/project/role.h"

#include "common/path.h"
#include "common/words.h"
#include "inspect/project/layout.h"

#include <string.h>

static const char test_names[] = "test_* test-* *_test *-test *_tests *.test *.spec *_spec "
                                 "*.test-d *.tst test tests *[a-z]Test *[a-z]Tests *_unittest";

/* What the outermost telling directory makes of the files below it. */
static enum file_role role_of_directory(const char *directory)
{
    struct strings names = text_split(directory, '/');
    bool in_product = false;
    enum file_role role = ROLE_SOURCE;
    strings_each(name, &names) {
        if (text_is(name, "test", "tests", "__tests__", "testdata", "test_data", "test-data",
                    "__snapshots__", "__mocks__", "__fixtures__") ||
            text_ends(name, ".Tests"))
            return ROLE_TEST_DATA;
        /* Below src/ these are as likely to be modules of the product. */
        in_product = in_product || text_is(name, "src", "lib", "internal", "pkg", "app");
        if (in_product)
            continue;
        if (text_is(name, "spec", "fixtures", "snapshots", "golden", "goldens"))
            return ROLE_TEST_DATA;
        if (text_is(name, "doc", "docs", "example", "examples", "_examples", "bench", "benches",
                    "benchmark", "benchmarks", "demo", "demos", "samples", "fuzz", "fuzzing",
                    "fuzzers", "fuzz_targets", "oss-fuzz", "oss_fuzz", "ossfuzz",
                    ".clusterfuzzlite"))
            role = ROLE_AUXILIARY;
    }
    return role;
}

static bool is_configured_test(const char *path, const cJSON *config)
{
    json_each(pattern, json_get(config, "test_paths"))
        if (cJSON_IsString(pattern) && path_matches(pattern->valuestring, path))
            return true;
    return false;
}

static bool is_auxiliary_name(const char *path)
{
    return text_is(path_extension(path), ".md", ".rst", ".adoc", ".markdown") ||
           name_matches(path_base(path), "*_fuzzer.c*") ||
           (path_base(path) == path && name_matches(path, "bench.* benchmark*.* example.*"));
}

enum file_role role_of(const char *path, const cJSON *config)
{
    const char *name = path_base(path);
    const struct layout *code = NULL;
    languages_each(language) {
        const struct layout *layout = language->layout;
        if (layout && name_matches(name, layout->runners))
            return ROLE_RUNNER;
        if (layout && name_matches(name, layout->tests))
            return ROLE_TEST;
        code = layout && word_in(path_extension(name), layout->code) ? layout : code;
    }
    if (code && name_matches(without_extension(name), test_names) &&
        !(code->product && strstr(text_format("/%s", path), code->product)))
        return ROLE_TEST;
    enum file_role role = role_of_directory(path_parent(path));
    if (role == ROLE_TEST_DATA || is_configured_test(path, config))
        return code && !code->helpers_are_data ? ROLE_TEST : ROLE_TEST_DATA;
    if (text_is(path_extension(name), ".snap", ".golden", ".ambr", ".snapshot"))
        return ROLE_TEST_DATA;
    return is_auxiliary_name(path) ? ROLE_AUXILIARY : role;
}

const char *role_name(enum file_role role)
{
    static const char *const names[] = {"source", "test", "test-data", "runner", "auxiliary"};
    return names[role];
}

bool role_is_testing(enum file_role role)
{
    return role == ROLE_TEST || role == ROLE_TEST_DATA || role == ROLE_RUNNER;
}
