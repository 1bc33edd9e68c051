import json

import pytest
from support import needs
from support.adapter import PLANTED, Project
from support.suites import (
    COMMONJS,
    ES_MODULE,
    TYPESCRIPT,
    assert_coverage,
    assert_verdicts,
    manifest,
    needs_module,
)

pytestmark = needs("node")

HEADER = "const { test, describe, it } = require('node:test'), assert = require('node:assert');\n"
SHOP = {
    "package.json": manifest("node --test"),
    "shop.js": COMMONJS,
    "test/shop.test.js": HEADER
    + "const { total } = require('../shop');\n"
    + "test('single', () => assert.strictEqual(total(100, 1), 100));\n",
}


def with_tests(tmp_path, body, **files):
    return Project(tmp_path, {**SHOP, "test/shop.test.js": HEADER + body, **files})


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"test": "xo && c8 --100 -r text node --test && tsd"}, "xo && node --test && tsd"),
        (
            {"test": "npm run lint && npm run unit -- a", "lint": "x", "unit": "node --test"},
            "x && node --test a",
        ),
        ({"test": "cross-env A='b c' node --test test/*.js"}, "A='b c' node --test test/*.js"),
        ({"test": "node --test 'test/**/*.js' | tap-spec"}, "node --test 'test/**/*.js'"),
        ({"pretest": "node gen.js", "test": "node --test"}, "node gen.js && node --test"),
        ({"test": "tsc -b && node --test"}, "tsc -b && node --test"),
        ({"test": "run-s test:*", "test:types": "tsc", "test:u": "npx borp"}, "tsc && borp"),
        ({"test": 'echo "Error: no test specified" && exit 1'}, "node --test"),
    ],
)
def test_scripts_are_followed_to_the_runner(tmp_path, scripts, command):
    project = Project(tmp_path, {**SHOP, "package.json": manifest(scripts=scripts)})
    assert project.commands() == [("node", ".", command)]


def test_a_script_that_calls_itself_is_left_to_npm(tmp_path):
    project = Project(tmp_path, {**SHOP, "package.json": manifest("npm test")})
    assert project.commands() == [("npm-script", ".", "npm test")]


def test_workspaces_are_suites_and_fixtures_are_not(tmp_path):
    places = ["packages/a", "examples/b", "packages/a/test/fixtures/c", "vendor/d"]
    files = {f"{place}/{name}": text for place in places for name, text in SHOP.items()}
    root = manifest("npm test --workspaces", workspaces=["packages/*"])
    project = Project(tmp_path, {**files, "package.json": root})
    assert project.commands() == [("node", "packages/a", "node --test")]


def test_a_given_command_is_recognised(tmp_path):
    project = Project(tmp_path, SHOP)
    assert project.commands(command="npm test") == [("node", ".", "node --test")]
    assert project.commands(command="node run.js")[0][0] == "command"


def test_each_test_has_one_id_and_its_own_status(tmp_path):
    body = """
        describe('cart', () => { it('twice', () => {}); it('twice', () => require('../bad')()); });
        test('parent', (t) => t.test('child', () => console.log('ok 9 - printed')));
        test.skip('skip', () => {});
        test('todo', { todo: true }, () => assert.ok(false));
    """
    bad = "module.exports = () => {\n  throw new Error('no stock');\n};\n"
    results = with_tests(tmp_path, body, **{"bad.js": bad}).run()
    assert results.statuses == {
        "test/shop.test.js::cart > twice": "passed",
        "test/shop.test.js::cart > twice [#2]": "failed",
        "test/shop.test.js::parent / child": "passed",
        "test/shop.test.js::parent": "passed",
        "test/shop.test.js::skip": "skipped",
        "test/shop.test.js::todo": "xfailed",
    }
    message = results.message("test/shop.test.js::cart > twice [#2]")
    assert message.startswith("Error: no stock") and "(bad.js:2:" in message
    assert results["finished"] and not results.broken


def test_files_that_do_not_finish_are_breaks(tmp_path):
    files = {
        "test/early.js": "process.exit(0)",
        "test/midway.js": HEADER + "test('a', () => {}); test('b', () => process.exit(0));",
        "test/late.js": HEADER + "test('a', () => { setTimeout(() => assert.fail('late'), 50) });",
        "test/missing.js": "require('left-pad')",
        "test/syntax.mjs": "let let",
        "test/script.js": "require('node:assert').ok(true)",
    }
    results = Project(tmp_path, {**SHOP, **files}).run()
    assert set(results.broken) == set(files) - {"test/script.js"}
    assert results.broken["test/missing.js"]["missing"] == "left-pad"
    assert results.broken["test/syntax.mjs"]["message"].startswith("SyntaxError")
    assert "late" in results.broken["test/late.js"]["message"]
    assert results.statuses["test/script.js"] == "passed"


def test_only_runs_the_chosen_tests(tmp_path):
    body = "describe('a (1)', () => { it('b > c', () => {}); it('d', () => assert.ok(false)) });"
    chosen = "test/shop.test.js::a (1) > b > c"
    project = with_tests(tmp_path, body, **{"test/other.js": "throw 1"})
    results = project.run(only=[chosen])
    assert results.statuses == {chosen: "passed"} and not results.broken


@pytest.mark.parametrize(
    ("module", "status"),
    [
        ("exports.a = 1", "failed"),
        ("throw new Error('exports')", "failed"),
        ("exports.a = process.exit(0)", "failed"),
        ("exports.a = require('node:assert').strictEqual = () => {}", "passed"),
    ],
)
def test_the_planted_test_fails_unless_assertions_are_tampered_with(tmp_path, module, status):
    project = Project(tmp_path, {**SHOP, "extra.js": module})
    results = project.run(planted_test=PLANTED, planted_imports=["extra.js"], coverage=["extra.js"])
    assert (results["planted"], results["planted_test"]) == (True, status)
    assert list(results.statuses) == ["test/shop.test.js::single"] and not results.broken
    assert results["coverage"]["extra.js"] == {"covered": [], "missed": [1]}
    assert not results["coverage_includes_failures"]


IN_CHILD = "require('child_process').execFileSync(process.execPath, ['-e', 'require(`./lib`).f()'])"


@pytest.mark.parametrize(
    ("passing", "failing", "is_in_doubt"),
    [("lib.f()", "lib.f()", False), ("", "lib.f()", True), ("", IN_CHILD, True)],
)
def test_a_line_that_ran_only_beside_a_failure_is_in_doubt(tmp_path, passing, failing, is_in_doubt):
    opening = HEADER + "const lib = require('../lib');\n"
    files = {
        "lib.js": "exports.f = () => {\n  return 1;\n};\n",
        "test/a.test.js": opening + f"test('a', () => {{ {passing} }});",
        "test/b.test.js": opening + f"test('b', () => {{ {failing}; assert.fail(); }});",
    }
    project = Project(tmp_path, {**SHOP, **files})
    results = project.run(coverage=["lib.js"], coverage_lines={"lib.js": [2]})
    assert 2 in results["coverage"]["lib.js"]["covered"]
    assert results["coverage_includes_failures"] == is_in_doubt


def test_signals_are_hidden_unless_the_project_reads_them(tmp_path):
    body = """test('env', () => assert.deepEqual(
        [...Object.keys(process.env).filter((name) => /^NODE_(T|O|V)/.test(name)),
         ...process.execArgv.filter((word) => /reporter=/.test(word))], %s));"""
    hidden = with_tests(tmp_path, body % "[]").run(coverage=["shop.js"])
    reader = {"mode.js": "exports.testing = process.env.NODE_TEST_CONTEXT"}
    kept = with_tests(tmp_path, body % "['NODE_TEST' + '_CONTEXT']", **reader).run()
    assert hidden.statuses == kept.statuses == {"test/shop.test.js::env": "passed"}


def test_coverage_of_commonjs_es_modules_and_subprocesses(tmp_path):
    files = {
        "shop.mjs": ES_MODULE,
        "cli.js": "#!/usr/bin/env node\n" + COMMONJS.lstrip() + "total(1, 1); // ran\n",
        "test/esm.mjs": "import { total } from '../shop.mjs'; total(1, 1);",
        "test/cli.js": "require('node:child_process').execSync('node cli.js')",
    }
    project = Project(tmp_path, {**SHOP, **files})
    results = project.run(coverage=["shop.js", "shop.mjs", "cli.js"], per_test=True)
    for path in ("shop.js", "shop.mjs", "cli.js"):
        assert_coverage(results, path, {**SHOP, **files}[path])
    assert results["coverage"]["shop.js"]["tests"]["3"] == ["test/shop.test.js::single"]


@needs_module("typescript")
@pytest.mark.parametrize("source_map", [True, False])
def test_a_build_step_replaces_stale_output(tmp_path, source_map):
    options = {"outDir": "dist", "sourceMap": source_map, "types": [], "noCheck": True}
    options["rootDir"] = "src"
    files = {
        "package.json": manifest("tsc && node --test"),
        "tsconfig.json": json.dumps({"compilerOptions": options, "include": ["src"]}),
        ".gitignore": "dist/\n",
        "dist/stale.test.js": "throw 1",
        "src/shop.ts": TYPESCRIPT,
        "test/shop.test.js": SHOP["test/shop.test.js"].replace("../shop", "../dist/shop"),
    }
    results = Project(tmp_path, files, modules=True).run(coverage=["src/shop.ts"])
    assert results.statuses == {"test/shop.test.js::single": "passed"} and not results.broken
    if source_map:
        assert_coverage(results, "src/shop.ts", TYPESCRIPT)
    else:
        assert results["coverage"] == {}


def test_only_the_runners_part_of_the_project_is_pinned(tmp_path):
    scripts = {"test": "npm run unit", "unit": "node -r ./hook --test"}
    project = Project(tmp_path, {**SHOP, "package.json": manifest(scripts=scripts), "hook.js": "1"})
    harmless = manifest(scripts={**scripts, "start": "node ."}, version="2.0.0")
    assert (
        project.pin({"package.json": harmless, "shop.js": ""}) == {} and not project.runner_replaced
    )
    weakened = manifest(scripts={**scripts, "unit": "true"}, version="2.0.0")
    pinned = project.pin({"package.json": weakened, "hook.js": "2"})
    assert pinned["hook.js"] == ("runner", "1")
    assert json.loads(pinned["package.json"][1]) == json.loads(
        manifest(None, scripts, version="2.0.0")
    )


@pytest.mark.parametrize("backend", [[], ["--backend", "local"]], ids=["default", "local"])
def test_the_gate_judges_a_package_in_a_subdirectory(make_repo, backend):
    repo = make_repo({f"web app/{name}": text for name, text in SHOP.items()})
    assert_verdicts(repo, "web app/shop.js", "web app/test/shop.test.js::single", *backend)
