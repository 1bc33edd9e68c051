"""Tests that the caller proposes: where they go, and how their failures are sorted."""

import json
import shlex

import pytest
from prove.proofs import UNCONFINED, proposals, prove
from support import ROOT, cli, needs
from support.library import NODE, PYTHON, bug, harmless
from support.suites import link_modules, manifest, needs_module

EDGE = "from fines import fine\n\n\ndef test_edge():\n    assert fine(4) == 100\n"
ADDITION = """

def share(total, people):
    return total // people


def waive(days_late):
    return days_late < 3
"""


def test_each_kind_of_failure(make_repo):
    repo = make_repo(PYTHON)
    repo.write(bug(repo))
    repo.write({"fines.py": repo.read("fines.py") + ADDITION})
    old = """
        import fines

        def test_regression():
            assert fines.fine(4) == 100

        def test_wrong_before():
            assert fines.fine(-1) == 5

        def test_crashed_before():
            fines.reminder(None)

        def test_typo():
            assert fines.fien(1) == 0

        def test_passes():
            assert fines.waive(1)
    """
    new = """
        from fines import reminder, share, waive

        def test_crash():
            share(10, 0)

        def test_wrong():
            assert waive(3)

        def test_old_code():
            assert reminder("Al") == "Hi Al"
    """
    files = {"test_old.py": old, "new.py": new, "test_syntax.py": "def test_(:\n"}
    proof = prove(repo, "BROKEN", *proposals(repo, files))
    assert proof.sorted == {
        "test_regression": "regression",
        "test_crash": "gap",
        "test_wrong": "gap",
        "test_wrong_before": "already-broken",
        "test_crashed_before": "already-broken",
        "test_old_code": "already-broken",
        "test_typo": "broken-test",
        "tests/test_syntax.py": "broken-test",
    }
    assert proof["tests"] == {"ran": 7, "passed": 1, "failed": 6, "skipped": 0, "broken": 2}
    schema = json.loads((ROOT / "policy/schemas/proof.json").read_text())
    assert set(schema["required"]) <= set(proof) <= set(schema["properties"])
    assert "cause" not in proof
    assert repo.git("status", "--porcelain") == " M fines.py\n"


def test_the_report_shows_the_test_and_a_command_that_works(make_repo, tmp_path):
    repo = make_repo(PYTHON)
    repo.write(bug(repo))
    given = proposals(repo, {"test_edge.py": EDGE + "\n\ndef test_other():\n    pass\n"})
    result = cli("prove", *given, "--keep-tests", tmp_path / "kept", cwd=repo.path / "tests")
    assert result.returncode == 1, result.stdout
    for shown in ("BROKEN", ">     assert fine(4) == 100", "104 == 100", "the proposer's"):
        assert shown in result.stdout
    assert "test_other" not in result.stdout
    assert (tmp_path / "kept/tests/test_edge.py").read_text().startswith(EDGE)
    command = shlex.split(result.stdout.split("Reproduce: ")[1].splitlines()[0])
    assert cli(*command[1:], cwd=tmp_path).returncode == 1


def test_a_branch_holds_and_proposals_touch_nothing_else(make_repo):
    helper = {"rates.py": "RATE = 25\n", "tests/__init__.py": "DAYS = 4\n"}
    repo = make_repo({**PYTHON, **helper, "tests/days.txt": "4"})
    repo.git("checkout", "-q", "-b", "tidy")
    repo.commit(harmless(repo), "Spell out the rate")
    beside = """
        from pathlib import Path
        import rates
        from fines import fine
        from . import DAYS

        def test_beside():
            days = int(Path(__file__).with_name("days.txt").read_text())
            assert fine(days) == DAYS * rates.RATE
            assert Path(__file__).with_name("extra.txt").exists()
            assert not Path(__file__).with_name("test_a_vandal.py").exists()
    """
    files = {
        "test_a_vandal.py": "def test_vandal():\n    open('fines.py', 'w').close()\n",
        "test_fines.py": beside,
        "fines.py": "def fine(days):\n    return 0\n",
        "extra.txt": "data",
    }
    repo.write({f"ideas/{name}": text for name, text in files.items()})
    proof = prove(repo, "HELD", "--proposals", "ideas")
    assert (proof["against"], proof["intent"]) == ("main", "Spell out the rate")
    assert proof.paths == ["tests/test_a_vandal.py", "tests/test_fines.py"]
    assert proof["tests"]["passed"] == 2 and proof["changed"] == ["fines.py"]
    assert proof["coverage"] == {"fines.py": {"covered": [4], "missed": []}}
    assert "fines.py was left out" in proof["notes"][0]


def test_a_proposal_never_replaces_source(make_repo):
    repo = make_repo({**PYTHON, "kit/test_rates.py": "RATE = 25\n"})
    (repo.path / "link").symlink_to("kit")
    repo.write(harmless(repo))
    text = "from kit.test_rates import RATE\n\n\ndef test_rate():\n    assert RATE == 25\n"
    files = {"kit/test_rates.py": text, "link/test_x.py": EDGE}
    proof = prove(repo, "HELD", *proposals(repo, files))
    assert proof.paths == ["kit/test_rates_2.py", None]
    assert proof.sorted == {"link/test_x.py": "broken-test"}


def test_a_failure_that_does_not_repeat_is_flaky(make_repo, tmp_path):
    repo = make_repo(PYTHON)
    repo.write(harmless(repo))
    # Only an unconfined run can remember the one before it.
    once = f"import os\n\n\ndef test_once():\n    mark = {str(tmp_path / 'mark')!r}\n"
    once += "    seen = os.path.exists(mark)\n    open(mark, 'w').close()\n    assert seen\n"
    proof = prove(repo, "HELD", *proposals(repo, {"test_once.py": once}), env=UNCONFINED)
    assert proof.sorted == {"test_once": "flaky"}


def test_a_change_that_breaks_loading_is_a_regression(make_repo):
    repo = make_repo(PYTHON)
    repo.write(repo.edit("fines.py", "def fine(", "def penalty("))
    proof = prove(repo, "BROKEN", *proposals(repo, {"test_edge.py": EDGE}))
    assert proof.sorted == {"tests/test_edge.py": "regression"}


def test_no_verdict_without_a_test_that_ran(make_repo):
    repo = make_repo(PYTHON)
    given = proposals(repo, {"test_edge.py": "import nowhere\n"})
    assert "nothing to prove" in prove(repo, "STOPPED", *given)["cause"]
    repo.write(harmless(repo))
    assert "nowhere" in prove(repo, "STOPPED", *given)["cause"]
    assert "no test was proposed" in prove(repo, "STOPPED", *proposals(repo, {}))["cause"]
    assert "not a directory" in prove(repo, "STOPPED", "--proposals", "absent")["cause"]
    assert "--proposals" in prove(repo, "STOPPED", "--proposal", "x")["cause"]
    assert "OPENAI_API_KEY" in prove(repo, "STOPPED")["cause"]


SCRIPT_CASES = """
test('regression', () => assert.strictEqual(fines.fine(4), 100));
test('crash', () => fines.shout(null));
test('typo', () => fines.fien(1));
test('passes', () => assert.strictEqual(fines.fine(0), 0));
"""
REQUIRES = "const assert = require('node:assert');\nconst fines = require('../fines.js');\n"
IMPORTS = "import assert from 'node:assert';\nimport fines from '../fines.js';\n"


@needs("node")
@pytest.mark.parametrize(
    "command, header",
    [
        ("node --test", "const { test } = require('node:test');\n" + REQUIRES),
        pytest.param("jest", REQUIRES, marks=needs_module("jest")),
        pytest.param(
            "vitest run", "import { test } from 'vitest';\n" + IMPORTS, marks=needs_module("vitest")
        ),
    ],
    ids=["node", "jest", "vitest"],
)
def test_javascript(make_repo, command, header):
    own = header + "test('grace', () => assert.strictEqual(fines.fine(2), 0));\n"
    files = {"package.json": manifest(command), "test/fines.test.js": own}
    repo = make_repo({**NODE, **files, ".gitignore": "node_modules\n"})
    if command != "node --test":
        link_modules(repo)
    repo.write(bug(repo))
    shout = "module.exports.shout = function (name) {\n  return name.toUpperCase();\n};\n"
    repo.write({"fines.js": repo.read("fines.js") + shout})
    proof = prove(repo, "BROKEN", *proposals(repo, {"edge.js": header + SCRIPT_CASES}))
    assert proof.paths == ["test/edge.test.js"]
    assert proof.sorted == {"regression": "regression", "crash": "gap", "typo": "broken-test"}
    assert proof["tests"]["passed"] == 1


@needs("go")
def test_go(make_repo):
    header = 'package shop\n\nimport "testing"\n\n'
    total = "func TestTotal(t *testing.T) {\n\tif Total(2) != 10 {\n\t\tt.Error(Total(2))\n\t}\n}\n"
    source = "package shop\n\nfunc Total(n int) int {\n\treturn n * 5\n}\n"
    source += "\nfunc First(items []int) int {\n\treturn items[0]\n}\n"
    files = {"go.mod": "module example.test/m\n\ngo 1.19\n", "main.go": "package main\n"}
    repo = make_repo({**files, "shop/shop.go": source, "shop/shop_test.go": header + total})
    repo.write(repo.edit("shop/shop.go", "* 5", "* 6"))
    panics = 'func TestEmpty(t *testing.T) {\n\tt.Run("a", func(*testing.T) { First(nil) })\n}\n\n'
    proof = prove(repo, "BROKEN", *proposals(repo, {"edge_test.go": header + panics + total}))
    assert proof.paths == ["shop/edge_test.go"]
    assert sorted(proof.sorted.values()) == ["already-broken", "regression"]
    assert proof.sorted["TestTotal"] == "regression"
