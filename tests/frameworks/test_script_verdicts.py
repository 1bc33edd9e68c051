"""Each JavaScript runner, from a repository with no settings to the gate's verdict."""

import pytest
from support import NODE_MODULES, needs
from support.runners import BLOCK, NODE_TEST, REQUIRE, TAPE, VITEST, javascript
from support.suites import needs_module

pytestmark = [needs("node"), pytest.mark.slow]

SHOP = "exports.work = () => {\n  return 3 - 2;\n};\nexports.idle = () => {\n  return 7;\n};\n"
AVA = "import test from 'ava';\nimport shop from '../shop.js';\n"
PROJECTS = {
    "node": javascript("node --test", NODE_TEST),
    "jest": javascript("jest", REQUIRE),
    "vitest": javascript("vitest run", VITEST, BLOCK, extension="mjs"),
    "mocha": javascript("mocha", REQUIRE),
    "tape": javascript("tape test/*.js", REQUIRE, TAPE, "works"),
    "ava": javascript("ava", AVA, "test('%s', (t) => t.is(shop.work(), %d));", "works", "mjs"),
}


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[] if name == "node" else needs_module(name)) for name in PROJECTS],
)
def test_three_verdicts(make_repo, name):
    repo = make_repo({**PROJECTS[name].files, "shop.js": SHOP, ".gitignore": "node_modules\n"})
    (repo.path / "node_modules").symlink_to(NODE_MODULES)
    good, bad, idle = (
        repo.gate(repo.edit("shop.js", old, new), "--ro", NODE_MODULES)
        for old, new in (("3 - 2", "4 - 3"), ("3 - 2", "3 + 2"), ("7", "8"))
    )
    assert good.verdict == "MERGE", good
    assert bad.verdict == "REJECT", bad
    assert [finding["test"] for finding in bad.findings("regression")] == [PROJECTS[name].test]
    assert (idle.verdict, idle.codes) == ("REVIEW", {"untested"}), idle
