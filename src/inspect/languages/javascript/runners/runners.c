/* The JavaScript test runners, and the frameworks that they belong to. */
#include "common/path.h"
#include "inspect/affected/map.h"
#include "inspect/languages/javascript/runners/javascript.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const assert_checks[] = {
    "() => assert.strictEqual(1, 2)",    "() => assert.deepStrictEqual([1], [2])",
    "() => assert.equal(1, 2)",          "() => assert.deepEqual([1], [2])",
    "() => assert.strict.equal(1, 2)",   "() => assert.strict.deepEqual([1], [2])",
    "() => assert.notStrictEqual(1, 1)", "() => assert.ok(false)",
    "() => assert.match('a', /b/)",      "() => assert.throws(() => {})",
    "(t) => t.assert.strictEqual(1, 2)", NULL,
};

static const char *const expect_checks[] = {
    "() => expect(1).toBe(2)",
    "() => expect([1]).toEqual([2])",
    "() => expect([1]).toStrictEqual([2])",
    "() => expect({ a: 1 }).toMatchObject({ a: 2 })",
    "() => expect(false).toBeTruthy()",
    "() => expect(1).toBeCloseTo(2)",
    "() => expect('a').toMatch(/b/)",
    "() => expect([1]).toContain(2)",
    "() => expect(() => {}).toThrow()",
    NULL,
};

static const char *const tape_checks[] = {
    "(t) => t.equal(1, 2)", "(t) => t.deepEqual([1], [2])", "(t) => t.same([1], [2])",
    "(t) => t.ok(false)",   "(t) => t.throws(() => {})",    NULL,
};

static const char *const ava_checks[] = {
    "(t) => t.is(1, 2)",
    "(t) => t.deepEqual([1], [2])",
    "(t) => t.like({ a: 1 }, { a: 2 })",
    "(t) => t.true(false)",
    "(t) => t.regex('a', /b/)",
    "(t) => t.throws(() => {})",
    NULL,
};

static void add_node_options(struct plan *plan, const char *names, struct strings *words)
{
    (void)plan;
    if (names)
        strings_add(words, text_format("--test-name-pattern=^(%s)$", names));
}

/* Only transformed files are kept: with its timings, Jest would run the tests in another order.
 * scripts/jest-cache.cjs sees to it that they rest on nothing but their source and these settings.
 */
static const char *keep_jest_cache(struct plan *plan)
{
    const char *kept = plan_add_cache(plan);
    struct build_outputs *outputs = &plan->outputs;
    if (!kept)
        return NULL;
    strings_add(&outputs->kept, "*/jest-transform-cache-*");
    outputs->unfit = path_join(outputs->directories.items[0], "unfit");
    strings_add_all(&outputs->untracked, "package.json", "*.config.*", "tsconfig*.json", ".babel*",
                    ".swcrc", "*browser*list*");
    outputs->sources = outputs->untracked;
    return kept;
}

static void add_jest_options(struct plan *plan, const char *names, struct strings *words)
{
    const char *kept = keep_jest_cache(plan);
    const char *cache =
        kept ? text_format("\"$PWD\"/%s", text_shell_word(kept)) : "\"${TMPDIR:-/tmp}\"/jest";
    strings_add_all(words, text_format("--reporters=%s/jest-reporter.cjs", plan->support),
                    text_format("--bail=%d", plan->request->fail_fast), "--coverage=false",
                    text_format("\"--cacheDirectory=\"%s", cache), "--watchman=false",
                    "--testLocationInResults");
    if (names)
        strings_add(words, text_format("--testNamePattern=^(%s)$", names));
    if (plan->request->only.count || plan->request->files.count)
        strings_add(words, "--runTestsByPath");
    strings_add_all(words, "--forceExit", "--ci");
}

static void add_vitest_options(struct plan *plan, const char *names, struct strings *words)
{
    /* Vite serves only the project's own files, and leaves a data URL to Node. */
    struct buffer url = {0};
    for (const char *at = plan->support; *at; at++)
        buffer_format(&url, isalnum((unsigned char)*at) || *at == '/' ? "%c" : "%%25%02X",
                      (unsigned char)*at);
    strings_add_all(
        words,
        text_format(
            "--reporter=data:text/javascript,export{default}from'file://%s/vitest-reporter.cjs'",
            url.data),
        "--coverage.enabled=false", "--watch=false");
    if (names)
        strings_add(words, text_format("--testNamePattern=^ ?(%s)$", names));
}

static void add_mocha_options(struct plan *plan, const char *names, struct strings *words)
{
    strings_add_all(words, text_format("--reporter=%s/mocha-reporter.cjs", plan->support),
                    plan->request->fail_fast ? "--bail" : "--no-bail", "--no-parallel");
    if (names)
        strings_add(words, text_format("--grep=^(%s)$", names));
}

static void add_ava_options(struct plan *plan, const char *names, struct strings *words)
{
    (void)names;
    strings_add(words, plan->request->fail_fast ? "--fail-fast=true" : "--fail-fast=false");
}

static const struct runner runners[] = {
    {
        .name = "node",
        .framework = "node",
        .preload = "node-runner.cjs",
        .valued = "-r --require --import --loader --experimental-loader -C --conditions --env-file "
                  "--test-reporter --test-reporter-destination --test-name-pattern --test-shard "
                  "--test-skip-pattern --test-concurrency --test-timeout --test-isolation "
                  "--test-coverage-* --test-global-setup --disable-warning --tsconfig",
        .dropped = "--test-reporter* --experimental-test-coverage --test-coverage-* --watch* "
                   "--test-update-snapshots --test-isolation --experimental-test-isolation",
        .filters = "--test-name-pattern --test-skip-pattern --test-only --test-shard",
        .signals = LIST("NODE_TEST_CONTEXT"),
        .matches_own_title = true,
        .add_options = add_node_options,
        .planted_bindings = LIST("{ test } node:test", "assert node:assert"),
        .planted_checks = assert_checks,
    },
    {
        .name = "borp",
        .framework = "node",
        .preload = "node-runner.cjs",
        .valued = "-c --concurrency -t --timeout -p --pattern -i --ignore -r --reporter -X "
                  "--coverage-exclude --lines --branches --functions --statements",
        .dropped = "-C --coverage* -X --check-coverage --lines --branches --functions --statements "
                   "-r --reporter -w --watch",
        .filters = "-o --only -p --pattern -i --ignore",
        .signals = LIST("NODE_TEST_CONTEXT"),
        .planted_bindings = LIST("{ test } node:test", "assert node:assert"),
        .planted_checks = assert_checks,
    },
    {
        .name = "jest",
        .framework = "jest",
        .preload = "jest-runner.cjs",
        .valued = "-c --config -t --testNamePattern --testPathPattern* --testPathIgnorePatterns "
                  "--testMatch --testRegex --rootDir --roots --projects --selectProjects --env "
                  "--ignoreProjects --testEnvironment* -w --maxWorkers --maxConcurrency --shard "
                  "--testTimeout --reporters --outputFile --cacheDirectory --coverage[A-Z]* "
                  "--collectCoverageFrom --setupFiles* --global* --preset --seed --transform* "
                  "--module* --testRunner --runner --testSequencer --workerIdleMemoryLimit",
        .dropped = "--coverage* --collectCoverage* --no-coverage --watch* --no-watchman -b --bail "
                   "--reporters --json --outputFile --cacheDirectory -u --updateSnapshot --ci "
                   "--forceExit -o --onlyChanged --testLocationInResults",
        .filters = "-t --testNamePattern --testPath* --testMatch --testRegex --shard --*Projects",
        .signals = LIST("JEST_WORKER_ID"),
        .add_options = add_jest_options,
        .planted_checks = expect_checks,
    },
    {
        .name = "vitest",
        .framework = "vitest",
        .tracing_preload = "vitest-trace.cjs",
        .valued = "-c --config -r --root --dir -t --testNamePattern --project --workspace --mode "
                  "--environment --pool --reporter --outputFile* --bail --retry --shard --exclude "
                  "--m??Workers --*Timeout --maxConcurrency --coverage.provider "
                  "--coverage.reporter --coverage.include --coverage.exclude",
        .dropped = "--coverage* --no-coverage -w --watch --no-watch --run --ui --reporter --bail "
                   "--outputFile* -u --update --changed --typecheck* run watch dev",
        .filters = "-t --testNamePattern --project --dir --shard --exclude",
        .signals = LIST("VITEST", "VITEST_WORKER_ID", "VITEST_POOL_ID", "VITEST_MODE", "TEST"),
        .add_options = add_vitest_options,
        .planted_bindings = LIST("{ expect, test } vitest"),
        .planted_checks = expect_checks,
    },
    {
        .name = "tape",
        .framework = "npm-script",
        .preload = "tape-runner.cjs",
        .valued = "-r --require -i --ignore --ignore-pattern",
        .filters = "-i --ignore*",
        .matches_own_title = true,
        .planted_bindings = LIST("test tape"),
        .planted_checks = tape_checks,
    },
    {
        .name = "mocha",
        .framework = "npm-script",
        .preload = "child.cjs",
        .valued =
            "-r --require -R --reporter -O --reporter-option* -u --ui -t --timeout* -s --slow "
            "-g --grep -f --fgrep --file --ignore --exclude --extension --config --package "
            "--retries --global* -j --jobs -n --node-option --loader --import --compilers",
        .dropped = "-R --reporter -O --reporter-option* -b --bail -w --watch -p --parallel",
        .filters = "-g --grep",
        .add_options = add_mocha_options,
    },
    {
        .name = "ava",
        .framework = "ava",
        .preload = "ava-runner.cjs",
        .valued = "--config -c --concurrency -m --match --node-arguments -T --timeout",
        .dropped = "-t --tap -u --update-snapshots -w --watch --fail-fast --no-fail-fast",
        .filters = "-m --match",
        .matches_own_title = true,
        .add_options = add_ava_options,
        .planted_bindings = LIST("test ava"),
        .planted_checks = ava_checks,
    },
    /* Any other command. */
    {.name = "other", .framework = "npm-script", .preload = "child.cjs"},
};

const struct runner *runner_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(runners); i++)
        if (text_equal(runners[i].name, name))
            return &runners[i];
    return NULL;
}

bool option_listed(const char *options, const char *word)
{
    const char *name = text_copy(word, strcspn(word, "="));
    struct strings patterns = text_split(options ? options : "", ' ');
    strings_each(pattern, &patterns)
        if (*pattern && fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

#define RUNS .plan = javascript_plan, .read_results = javascript_results, .pin = javascript_pin

static const struct mapper mapper = {
    .settings = "package.json [jt]sconfig*.json .babelrc* .swcrc babel.config.* .env .env.*",
    .searches_unseen = true};

/* One of them finds the suites of all, since one script may call several runners. */
static const struct framework node_framework = {.name = "node",
                                                .detect = javascript_detect,
                                                .adopt = javascript_adopt,
                                                .expand = javascript_expand,
                                                .mapper = &mapper,
                                                RUNS};
static const struct framework jest_framework = {.name = "jest", .mapper = &mapper, RUNS};
static const struct framework vitest_framework = {.name = "vitest", .mapper = &mapper, RUNS};
static const struct framework ava_framework = {.name = "ava", RUNS};
static const struct framework npm_script_framework = {.name = "npm-script", RUNS};

const struct framework *const javascript_frameworks[] = {&node_framework,       &jest_framework,
                                                         &vitest_framework,     &ava_framework,
                                                         &npm_script_framework, NULL};
