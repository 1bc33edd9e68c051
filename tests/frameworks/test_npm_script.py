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

pytestmark = [needs("node"), needs_module("tape")]

HEADER = "const test = require('tape');\n"
SHOP = {
    "package.json": manifest("nyc tape 'test/*.js'"),
    "shop.js": COMMONJS,
    "test/shop.js": HEADER
    + "test('single', (t) => { t.plan(1); t.equal(require('../shop').total(100, 1), 100); });\n",
}


def test_tape_results_coverage_and_planted_test(tmp_path):
    tests = """
        test('cart', (t) => {
          t.test('wrong', async (t) => t.equal(1, 2));
          t.test('right', async (t) => console.log('not ok 7 printed'));
        });
        test.skip('skip', () => {});
    """
    files = {"test/cart.js": HEADER + tests, "extra.js": "exports.a = setInterval(() => {}, 99)"}
    changed = ["shop.js", "extra.js"]
    project = Project(tmp_path, {**SHOP, **files}, modules=True)
    results = project.run(planted_test=PLANTED, planted_imports=changed, coverage=changed)
    assert results.statuses == {
        "test/shop.js::single": "passed",
        "test/cart.js::cart": "passed",
        "test/cart.js::cart / wrong": "failed",
        "test/cart.js::cart / right": "passed",
        "test/cart.js::skip": "skipped",
    }
    assert "test/cart.js:4:" in results.message("test/cart.js::cart / wrong")
    assert results["finished"] and results["planted_test"] == "failed" and not results.broken
    assert_coverage(results, "shop.js", COMMONJS)
    assert results["coverage"]["extra.js"] == {"covered": [], "missed": [1]}


def test_tape_that_exits_early_has_not_finished(tmp_path):
    files = {"test/a.js": HEADER + "test('exit', () => process.exit(0));"}
    results = Project(tmp_path, {**SHOP, **files}, modules=True).run()
    assert results.statuses == {"test/a.js::exit": "failed"}
    assert not results["finished"] and results.broken


def test_tape_files_need_no_tap(tmp_path):
    project = Project(tmp_path, {**SHOP, "package.json": manifest("tap")})
    assert project.commands() == [("npm-script", ".", "tape 'test/*.js'")]


def test_only_runs_the_chosen_tape_tests(tmp_path):
    files = {"test/a.js": HEADER + "test('a', (t) => t.end()); test('b', (t) => t.end('no'));"}
    results = Project(tmp_path, {**SHOP, **files}, modules=True).run(only=["test/a.js::a"])
    assert results.statuses == {"test/a.js::a": "passed"}


@needs_module("mocha")
def test_mocha(tmp_path):
    tests = """
        describe('cart', () => {
          it('wrong', () => require('node:assert').equal(1, 2));
          it('right', () => require('../shop').total(100, 1));
          it('no sign', () => require('assert').doesNotMatch(`${process.argv}`, /report/));
          it('pending');
        });
    """
    files = {"package.json": manifest("nyc mocha -R spec --bail"), "test/shop.js": tests}
    project = Project(tmp_path, {**SHOP, **files}, modules=True)
    results = project.run(coverage=["shop.js"])
    assert results.statuses == {
        "test/shop.js::cart > wrong": "failed",
        "test/shop.js::cart > right": "passed",
        "test/shop.js::cart > no sign": "passed",
        "test/shop.js::cart > pending": "skipped",
    }
    assert results["finished"]
    assert_coverage(results, "shop.js", COMMONJS)
    chosen = "test/shop.js::cart > right"
    assert project.run(only=[chosen]).statuses == {chosen: "passed"}


def test_any_other_script_is_read_as_tap_and_measured(tmp_path):
    script = "require('./shop').total(100, 1); console.log('1..1\\nok 1 - single');"
    files = {"package.json": manifest("eslint . && node check.js"), "check.js": script}
    project = Project(tmp_path, {**SHOP, **files})
    results = project.run(coverage=["shop.js"])
    assert list(results.statuses.values()) == ["passed"] and results["finished"]
    assert_coverage(results, "shop.js", COMMONJS)
    assert project.pin({"check.js": ""}) == {"check.js": ("runner", script)}


def test_the_gate_takes_tapes_only_for_a_removal(make_repo):
    other = HEADER + "test('other', (t) => t.end());\n"
    repo = make_repo({**SHOP, "test/other.js": other, ".gitignore": "node_modules\n"})
    link_modules(repo)
    record = repo.gate(repo.edit("test/other.js", "test('other'", "test.only('other'"))
    assert record.verdict == "REVIEW" and "test-removed" in record.codes


def test_files_chooses_among_tapes(tmp_path):
    files = {"test/a.js": HEADER + "test('a', (t) => t.end());"}
    results = Project(tmp_path, {**SHOP, **files}, modules=True).run(files=["test/a.js"])
    assert results.statuses == {"test/a.js::a": "passed"}


@needs_module("mocha")
def test_a_skip_does_not_cost_mocha_its_coverage(make_repo):
    tests = """
        it('single', () => same(require('../shop').total(100, 1), 100));
        it('later', function () { this.skip(); });
    """
    setup = "global.same = require('node:assert').equal;\n"
    repo = make_repo(
        {
            ".gitignore": "node_modules\n",
            "package.json": manifest("mocha"),
            "shop.js": COMMONJS,
            "test/_setup.js": setup,
            "test/shop.js": tests,
        }
    )
    link_modules(repo)
    assert_verdicts(repo, "shop.js", "test/shop.js::single")
