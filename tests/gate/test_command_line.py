"""What a person sees: the report, its exit status, and the answers to bad input."""

import os
import pty
import re
import subprocess

import pytest
from support import ROOT, TESTCELL, Record, cli, run
from support.library import bug, harmless


def test_the_demo_runs():
    result = run([ROOT / "src/build/demo.sh", TESTCELL])
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.findall("^(REJECT|MERGE|Applied):", result.stdout, re.M) == [
        "REJECT",
        "MERGE",
        "Applied",
    ]


def test_the_verdict_and_its_reason_come_first(py):
    result = cli("gate", py.path, py.patch(bug(py)), "--apply")
    assert result.returncode == 1
    assert result.stdout.startswith("REJECT: tests/test_fines.py::test_daily ")
    assert "364 == 350" in result.stdout
    assert re.search(r"with \S*python", result.stdout)
    assert (result.stderr, py.git("status", "--porcelain")) == ("", "")


def test_merge_applies_a_patch_from_standard_input(py):
    result = cli(
        "gate", py.path, "-", "--apply", "--json", input=py.patch(harmless(py)).read_text()
    )
    record = Record.of(result)
    assert (record.verdict, record["applied"], record["changed"]) == ("MERGE", True, ["fines.py"])
    assert record["tests"] == {"total": 4, "passed": 4, "failed": 0, "skipped": 0}
    assert "* 5 * 5" in py.read("fines.py")


def test_review_applies_nothing_until_it_is_accepted(py):
    patch = py.patch({".envrc": "export A=1\n"})
    record = py.gate(patch, "--apply")
    assert (record.verdict, record.codes, record["applied"]) == (
        "REVIEW",
        {"sensitive-path"},
        False,
    )
    assert not (py.path / ".envrc").exists()
    assert py.gate(patch, "--apply", "--accept", "sensitive-path")["applied"]


def test_check_judges_the_working_tree(py):
    result = cli("check", cwd=py.path)
    assert result.returncode == 0 and "nothing to judge" in result.stdout
    py.write(bug(py))
    assert Record.of(cli("check", "--json", cwd=py.path / "tests")).codes == {"regression"}
    assert "nothing to judge" in cli("check", "--staged", cwd=py.path).stdout


@pytest.mark.parametrize(
    "arguments, said",
    [
        (["gate", "nowhere", "x.diff"], "nowhere"),
        (["gate", ".", "missing.diff"], "missing.diff"),
        (["gate", "."], "name a repository and a patch"),
        (["gate", ".", "x.diff", "--aply"], "did you mean --apply?"),
        (["gate", ".", "x.diff", "--memory", "lots"], "64K"),
        (["gate", ".", "x.diff", "--accept", "untestd"], "did you mean 'untested'?"),
        (["gate", ".", "x.diff", "--accept", "patch-invalid"], "cannot be accepted"),
        (["check", "--staged", "--against", "main"], "exclude each other"),
    ],
)
def test_bad_usage_stops_with_the_cause(py, arguments, said):
    record = Record.of(cli(*arguments, "--json", cwd=py.path))
    assert record.verdict == "STOPPED" and said in record["cause"]
    assert {"schema", "findings", "changed", "tests", "sandbox", "applied"} <= set(record)
    result = cli(*arguments, cwd=py.path)
    assert result.returncode == 2 and said in result.stdout.splitlines()[0]


def test_an_unknown_command_names_the_nearest():
    result = cli("gaet")
    assert result.returncode == 2 and "did you mean 'gate'?" in result.stderr


def on_a_terminal(*arguments, **env):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [TESTCELL, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **env},
    ):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:
            os.close(ours)
    return shown


def test_a_terminal_gets_progress_and_colour_but_no_escapes_from_tests(py):
    failing = "def test_it():\n    raise ValueError('\\x1b]0;owned\\x07')\n"
    patch = py.patch({"tests/test_new.py": failing})
    shown = on_a_terminal("gate", py.path, patch)
    assert b"running pytest" in shown and b"\x1b[1;31mREJECT" in shown
    assert b"owned" in shown and b"\x1b]" not in shown and b"\x07" not in shown
    assert not re.search(rb"\x1b\[[0-9;]*m", on_a_terminal("gate", py.path, patch, NO_COLOR="1"))
