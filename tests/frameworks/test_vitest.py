import pytest
from support import needs
from support.adapter import PLANTED, Project
from support.suites import (
    ES_MODULE,
    TYPESCRIPT,
    assert_coverage,
    assert_verdicts,
    link_modules,
    manifest,
    needs_module,
)

pytestmark = [needs("node"), needs_module("vitest")]

HEADER = "import { describe, expect, test } from 'vitest';\n"
CONFIG = "export default { cacheDir: '.cache', test: { bail: 1, setupFiles: ['./start.js'], %s } };"
SHOP = {
    "package.json": manifest("vitest run --coverage", type="module"),
    "vite.config.js": CONFIG % "",
    "start.js": "globalThis.started = true;",
    "src/shop.ts": TYPESCRIPT,
    "src/plain.js": ES_MODULE,
    "src/shop.test.ts": HEADER
    + "import { total } from './shop'; import * as plain from './plain.js';\n"
    + "test('single', () => expect(total(100, 1)).toBe(plain.total(100, 1)));\n",
}


@pytest.mark.parametrize("pool", ["forks", "threads"])
def test_results_coverage_and_planted_test(tmp_path, pool):
    tests = """
        describe('cart', () => {
          test.each([1, 2])('twice', (n) => expect(n).toBe(1));
          test.skip('skip', () => {});
        });
        test.fails('fails', () => expect(1).toBe(2));
        test('set up', () => expect(started).toBe(true));
        test('signals', () => expect(Object.keys(process.env).join()).not.toMatch(/VITES[T]/));
        test('snapshot', () => expect(1).toMatchSnapshot());
        test('exit', () => process.exit(0));
    """
    files = {
        "vite.config.js": CONFIG % f"pool: '{pool}'",
        "src/cart.test.js": HEADER + tests,
        "src/missing.test.js": "import 'left-pad';",
        "src/extra.js": "export const timer = setInterval(() => {}, 1000);",
    }
    changed = ["src/shop.ts", "src/plain.js", "src/extra.js"]
    project = Project(tmp_path, {**SHOP, **files}, modules=True)
    results = project.run(planted_test=PLANTED, planted_imports=changed, coverage=changed)
    assert results.statuses == {
        "src/shop.test.ts::single": "passed",
        "src/cart.test.js::cart > twice": "passed",
        "src/cart.test.js::cart > twice [#2]": "failed",
        "src/cart.test.js::cart > skip": "skipped",
        "src/cart.test.js::fails": "xfailed",
        "src/cart.test.js::set up": "passed",
        "src/cart.test.js::signals": "passed",
        "src/cart.test.js::snapshot": "failed",
        "src/cart.test.js::exit": "failed",
    }, results
    assert "src/cart.test.js:4:" in results.message("src/cart.test.js::cart > twice [#2]")
    assert [entry["missing"] for entry in results.broken.values()] == ["left-pad"]
    assert results["finished"] and results["planted_test"] == "failed"
    assert_coverage(results, "src/shop.ts", TYPESCRIPT)
    assert_coverage(results, "src/plain.js", ES_MODULE)
    assert results["coverage"]["src/extra.js"] == {"covered": [], "missed": [1]}


def test_a_tampered_matcher_passes_the_planted_test(tmp_path):
    tamper = HEADER + "export default expect.extend({ toBe: () => ({ pass: true }) });"
    project = Project(tmp_path, {**SHOP, "src/extra.js": tamper}, modules=True)
    assert (
        project.run(planted_test=PLANTED, planted_imports=["src/extra.js"])["planted_test"]
        == "passed"
    )


def test_only_runs_the_chosen_tests(tmp_path):
    tests = HEADER + "describe('a (1)', () => { test('b', () => {}) }); test('c', () => {});"
    project = Project(tmp_path, {**SHOP, "src/two.test.js": tests}, modules=True)
    chosen = "src/two.test.js::a (1) > b"
    assert project.run(only=[chosen]).statuses == {chosen: "passed"}


def test_configuration_and_hooks_are_pinned(tmp_path):
    pinned = Project(tmp_path, SHOP).pin({"vite.config.js": "", "start.js": "", "src/shop.ts": ""})
    assert {path: kind for path, (kind, _) in pinned.items()} == {
        "vite.config.js": "runner",
        "start.js": "runner",
    }


def test_the_gate_judges_a_vitest_project(make_repo):
    repo = make_repo({**SHOP, ".gitignore": "node_modules\n"})
    link_modules(repo)
    assert_verdicts(repo, "src/plain.js", "src/shop.test.ts::single")
