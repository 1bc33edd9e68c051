import pytest
from support import NODE_MODULES, RELEASES, needs
from support.adapter import PLANTED, Project
from support.suites import (
    ES_MODULE,
    assert_coverage,
    assert_verdicts,
    manifest,
    needs_module,
)

pytestmark = [needs("node"), needs_module("ava")]

HEADER = "import test from 'ava';\n"
BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60000)"
SHOP = {
    "package.json": manifest("ava", type="module", ava={"failFast": True}),
    "shop.js": ES_MODULE,
    "test/shop.js": HEADER
    + "import { total } from '../shop.js';\ntest('single', (t) => t.is(total(100, 1), 100));\n",
}


@pytest.mark.parametrize("command", ["ava --tap", "ava --no-worker-threads"])
def test_results_coverage_and_planted_test(tmp_path, command):
    tests = """
        test.serial('wrong', (t) => t.deepEqual({ a: 1 }, { a: 2 }));
        test('throws', () => { throw new Error('boom'); });
        test.skip('skip', () => {});
        test.todo('later');
        test.failing('known', (t) => t.fail());
        test('snapshot', (t) => t.snapshot(1));
        const seen = JSON.stringify([process.env, process.execArgv]);
        test('unseen', (t) => t.notRegex(seen, /ava-file|AVA_RUNNER/));
    """
    files = {
        "test/cart.js": HEADER + tests,
        "test/missing.js": "import 'left-pad';",
        "test/hook.js": HEADER + "test.before(() => { throw Error('cold') }); test('a', () => {});",
        "extra.js": "export const timer = setInterval(() => {}, 1000);",
    }
    changed = ["shop.js", "extra.js"]
    project = Project(tmp_path, {**SHOP, **files}, command, modules=True)
    results = project.run(planted_test=PLANTED, planted_imports=changed, coverage=changed)
    assert results.statuses == {
        "test/shop.js::single": "passed",
        "test/cart.js::wrong": "failed",
        "test/cart.js::throws": "failed",
        "test/cart.js::skip": "skipped",
        "test/cart.js::later": "skipped",
        "test/cart.js::known": "xfailed",
        "test/cart.js::snapshot": "failed",
        "test/cart.js::unseen": "passed",
    }, results
    wrong = results.message("test/cart.js::wrong")
    assert "a: 2" in wrong and "test/cart.js:3:" in wrong
    assert "boom" in results.message("test/cart.js::throws")
    assert set(results.broken) == {"test/missing.js", "test/hook.js"}
    assert results.broken["test/missing.js"]["missing"] == "left-pad"
    assert "cold" in results.broken["test/hook.js"]["message"]
    assert results["finished"] and results["planted_test"] == "failed"
    assert_coverage(results, "shop.js", ES_MODULE)
    assert results["coverage"]["extra.js"] == {"covered": [], "missed": [1]}


def test_tampered_assertions_pass_the_planted_test(tmp_path):
    tamper = """
        import Test from './node_modules/ava/lib/test.js';
        export default (Test.prototype.saveFirstError = () => {});
    """
    project = Project(tmp_path, {**SHOP, "index.js": tamper}, modules=True)
    results = project.run(planted_test=PLANTED, planted_imports=["index.js"])
    assert results["planted_test"] == "passed"


def test_only_runs_the_chosen_tests(tmp_path):
    tests = HEADER + "for (const title of ['!a*', '!ab']) test(title, (t) => t.pass());"
    project = Project(tmp_path, {**SHOP, "test/two.js": tests}, modules=True)
    assert project.run(only=["test/two.js::!a*"]).statuses == {"test/two.js::!a*": "passed"}


@pytest.mark.parametrize(
    "body, cause",
    [
        ("process.exit(0)", "exit"),
        (f"process.kill(process.pid, 'SIGSEGV'); {BLOCK}", "SIGSEGV"),
        pytest.param(BLOCK, "AVA's timeout", marks=pytest.mark.slow),
    ],
)
def test_the_test_that_never_ends_is_named(tmp_path, body, cause):
    tests = f"{HEADER}test.serial('calm', (t) => t.pass()); test('wild', () => {{ {body} }});"
    results = Project(tmp_path, {**SHOP, "test/shop.js": tests}, modules=True).run()
    assert results.statuses["test/shop.js::wild"] == "failed", results
    assert cause in results.message("test/shop.js::wild")


def test_configuration_and_hooks_are_pinned(tmp_path):
    files = {"ava.config.js": "export default { require: ['./start.js'] };", "start.js": "1"}
    pinned = Project(tmp_path, {**SHOP, **files}).pin(dict.fromkeys([*files, "shop.js"], ""))
    assert {path: kind for path, (kind, _) in pinned.items()} == dict.fromkeys(files, "runner")


def test_the_gate_judges_an_ava_project(make_repo):
    repo = make_repo({**SHOP, ".gitignore": "node_modules\n"})
    (repo.path / "node_modules").symlink_to(NODE_MODULES)
    options = ["--test", "ava --tap", "--ro", NODE_MODULES]
    assert_verdicts(repo, "shop.js", "test/shop.js::single", *options)


def test_a_script_finds_the_projects_tools(tmp_path):
    project = Project(tmp_path, {**SHOP, "run.sh": "ava --tap"}, "sh run.sh", modules=True)
    assert project.run().statuses == {"single": "passed"}


@pytest.mark.slow
@pytest.mark.skipif(not (RELEASES / "ava4").exists(), reason="needs src/build/setup.sh slow")
def test_an_old_release_that_ends_a_file_by_exiting(tmp_path):
    cut_short = HEADER + "test('a', (t) => t.pass());\ntest('b', () => process.reallyExit(0));\n"
    project = Project(tmp_path, SHOP)
    (project.path / "node_modules/.bin").mkdir(parents=True)
    (project.path / "node_modules/ava").symlink_to(RELEASES / "ava4")
    (project.path / "node_modules/.bin/ava").symlink_to("../ava/entrypoints/cli.mjs")
    results = project.run()
    assert results.statuses == {"test/shop.js::single": "passed"}
    assert results["finished"] and not results.breaks
    (project.path / "test/cut.js").write_text(cut_short)
    assert "test/cut.js" in project.run().broken
