import pytest
from support import needs
from support.adapter import PLANTED, Project
from support.suites import (
    COMMONJS,
    assert_coverage,
    assert_verdicts,
    link_modules,
    manifest,
    needs_module,
)

pytestmark = [needs("node"), needs_module("jest")]

SINGLE = "test('single', () => expect(require('./shop').total(100, 1)).toBe(100));\n"
CONFIG = {
    "bail": 1,
    "setupFiles": ["<rootDir>/tools/start"],
    "collectCoverage": True,
    "coverageThreshold": {"global": {"lines": 100}},
}
SHOP = {
    "package.json": manifest("eslint . && jest --coverage --bail -u", jest=CONFIG),
    "tools/start.js": "globalThis.started = true;",
    "src/shop.js": COMMONJS,
    "src/shop.test.js": SINGLE,
}


def test_results_coverage_and_planted_test(tmp_path):
    tests = """
        describe('cart', () => {
          it.each([1, 2])('twice', (n) => expect(n).toBe(1));
          it.skip('skip', () => {});
          it.todo('todo');
        });
        test('set up', () => expect(started).toBe(true));
        test('signals', () => expect(`${Object.keys(process.env)}`).not.toMatch(/JEST_|NODE_OP/));
        test('snapshot', () => expect(1).toMatchSnapshot());
        test.failing('failing', () => expect(1).toBe(2));
    """
    files = {
        "src/cart.test.js": tests,
        "src/again.test.js": SINGLE,
        "src/missing.test.js": "require('left-pad')",
        "src/syntax.test.js": "let let",
        "src/extra.js": "exports.a = process.exit(0)",
    }
    changed = ["src/shop.js", "src/extra.js"]
    project = Project(tmp_path, {**SHOP, **files}, modules=True)
    results = project.run(planted_test=PLANTED, planted_imports=changed, coverage=changed)
    assert results.statuses == {
        "src/shop.test.js::single": "passed",
        "src/again.test.js::single": "passed",
        "src/cart.test.js::cart > twice": "passed",
        "src/cart.test.js::cart > twice [#2]": "failed",
        "src/cart.test.js::cart > skip": "skipped",
        "src/cart.test.js::cart > todo": "skipped",
        "src/cart.test.js::set up": "passed",
        "src/cart.test.js::signals": "passed",
        "src/cart.test.js::snapshot": "failed",
        "src/cart.test.js::failing": "xfailed",
    }
    assert "src/cart.test.js:2:" in results.message("src/cart.test.js::cart > twice [#2]")
    assert set(results.broken) == {"src/missing.test.js", "src/syntax.test.js"}
    assert results.broken["src/missing.test.js"]["missing"] == "left-pad"
    assert results.broken["src/syntax.test.js"]["message"].startswith("SyntaxError")
    assert results["finished"] and results["planted_test"] == "failed"
    assert_coverage(results, "src/shop.js", COMMONJS)
    assert results["coverage"]["src/extra.js"] == {"covered": [], "missed": [1]}


def test_our_options_are_not_on_the_tests_command_line(tmp_path):
    files = {
        "package.json": manifest("jest -i"),
        "a.test.js": "test('argv', () => expect(process.argv.slice(2)).toEqual(['-i']));",
    }
    results = Project(tmp_path, files, modules=True).run()
    assert results.statuses == {"a.test.js::argv": "passed"}


def test_a_tampered_matcher_passes_the_planted_test(tmp_path):
    tamper = "exports.a = expect.extend({ toBe: () => ({ pass: true }) })"
    project = Project(tmp_path, {**SHOP, "src/extra.js": tamper}, modules=True)
    assert (
        project.run(planted_test=PLANTED, planted_imports=["src/extra.js"])["planted_test"]
        == "passed"
    )


def test_an_exit_is_a_break_and_only_runs_the_chosen(tmp_path):
    tests = "describe('a (1)', () => test('b', () => {})); test('exit', () => process.exit(0));"
    project = Project(tmp_path, {**SHOP, "src/exit.test.js": tests}, modules=True)
    results = project.run()
    assert not results["finished"] and "src/exit.test.js" in results.broken
    chosen = "src/exit.test.js::a (1) > b"
    assert project.run(only=[chosen]).statuses == {chosen: "passed"}


@pytest.mark.skipif(not needs("jest").args[0], reason="Jest is installed globally")
def test_a_runner_that_is_not_installed_is_named(tmp_path):
    assert Project(tmp_path, SHOP).run().broken[None]["missing"] == "jest"


def test_configuration_and_hooks_are_pinned(tmp_path):
    project = Project(tmp_path, SHOP)
    pinned = project.pin(
        {"tools/start.js": "", "babel.config.js": "", "src/shop.js": "", "tools/other.js": ""}
    )
    assert pinned == {
        "tools/start.js": ("runner", SHOP["tools/start.js"]),
        "babel.config.js": ("runner", None),
    }
    assert not project.runner_replaced


@pytest.mark.parametrize(
    ("members", "replaces"),
    [
        ({"devDependencies": {"jest": "^30.0.0", "left-pad": "file:pad"}}, False),
        ({"devDependencies": {"jest": "file:./tools/jest"}}, True),
        ({"devDependencies": {"babel-jest": "npm:other@1"}}, True),
        ({"overrides": {"jest": {"expect": "someone/expect"}}}, True),
    ],
)
def test_swapping_the_runner_is_noticed(tmp_path, members, replaces):
    changed = manifest("eslint . && jest --coverage --bail -u", jest=CONFIG, **members)
    project = Project(tmp_path, SHOP)
    pinned = project.pin({"package.json": changed})
    assert not pinned and bool(project.runner_replaced) == replaces


def test_the_gate_judges_a_jest_project(make_repo):
    repo = make_repo({**SHOP, ".gitignore": "node_modules\n"})
    link_modules(repo)
    assert_verdicts(repo, "src/shop.js", "src/shop.test.js::single")
