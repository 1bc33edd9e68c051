#include "inspect/project/role.h"

#include "common/path.h"

#include <fnmatch.h>
#include <string.h>

static const char *const runner_names[] = {
    "conftest.py",   "pytest.ini",   ".pytest.ini",     "pytest.toml",        ".pytest.toml",
    "jest.config.*", "jest.setup.*", "vitest.config.*", "vitest.workspace.*", "vitest.setup.*",
    ".mocharc*",     ".taprc",       ".rspec",          "phpunit.xml*",       NULL,
};

static const char *const test_names[] = {
    "test_*",   "test-*", "*_test", "*-test", "*_tests",    "*.test",      "*.spec",     "*_spec",
    "*.test-d", "*.tst",  "test",   "tests",  "*[a-z]Test", "*[a-z]Tests", "*_unittest", NULL,
};

static const char *const code_extensions[] = {
    ".py", ".js",  ".mjs", ".cjs",  ".jsx", ".ts", ".mts", ".cts",  ".tsx", ".rs", ".c",
    ".cc", ".cpp", ".cxx", ".java", ".kt",  ".rb", ".sh",  ".bash", ".php", ".cs", NULL,
};

static bool matches_any(const char *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    return false;
}

static bool is_named_as_test(const char *name)
{
    const char *extension = path_extension(name);
    if (text_ends(name, "_test.go") || text_equal(extension, ".bats"))
        return true;
    return text_in(extension, code_extensions) &&
           matches_any(text_copy(name, (size_t)(extension - name)), test_names);
}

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
    static const char *const top_names[] = {"bench.*", "benchmark*.*", "example.*", NULL};
    return text_is(path_extension(path), ".md", ".rst", ".adoc", ".markdown") ||
           fnmatch("*_fuzzer.c*", path_base(path), 0) == 0 ||
           (path_base(path) == path && matches_any(path, top_names));
}

enum file_role role_of(const char *path, const cJSON *config)
{
    const char *name = path_base(path);
    if (matches_any(name, runner_names))
        return ROLE_RUNNER;
    /* Maven and Gradle keep tests out of src/main/. */
    bool in_main = strstr(text_format("/%s", path), "/src/main/") &&
                   text_is(path_extension(name), ".java", ".kt");
    if (is_named_as_test(name) && !in_main)
        return ROLE_TEST;
    enum file_role role = role_of_directory(path_parent(path));
    if (role == ROLE_TEST_DATA || is_configured_test(path, config))
        return text_in(path_extension(name), code_extensions) &&
                       !text_is(path_extension(name), ".py")
                   ? ROLE_TEST
                   : ROLE_TEST_DATA;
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
