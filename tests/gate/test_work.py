"""A gate does nothing twice that its verdict needs once."""

import re
from collections import Counter

import pytest
from support import TESTCELL, Record, is_sanitized, needs, run
from support.library import bug, harmless

pytestmark = [
    needs("strace"),
    pytest.mark.skipif(is_sanitized(), reason="LeakSanitizer cannot work under a tracer"),
]


@pytest.fixture
def gate(py, tmp_path):
    """Gives the verdict, and how often each of the inspector's steps ran."""

    def counted(change):
        trace = tmp_path / "trace"
        tracer = ["strace", "-qq", "-f", "--seccomp-bpf", "-e", "execve", "-s", "999", "-o", trace]
        command = [TESTCELL, "gate", py.path, py.patch(change), "--json"]
        record = Record.of(run([*tracer, *command]))
        steps = re.findall(
            r'execve\("[^"]*/testcell-inspect", \["[^"]*", "(\w+)"', trace.read_text()
        )
        return record.verdict, Counter(steps)

    return counted


def test_a_new_base_is_planned_once(py, gate):
    py.gate(harmless(py))
    py.commit({"notes.md": "Later.\n"})
    verdict, steps = gate(harmless(py))
    assert (verdict, steps["plan"], steps["results"]) == ("MERGE", 2, 2)


def test_a_second_failure_in_the_change_needs_no_rerun_of_a_recent_base(py, gate):
    py.gate(harmless(py))
    verdict, steps = gate(bug(py))
    assert (verdict, steps["results"], steps["commit"]) == ("REJECT", 2, 1)


def test_a_failure_elsewhere_is_rerun_on_both_trees(py, gate):
    test = "def test_rate():\n    assert open('rate.txt').read() == '25'\n"
    py.commit({"rate.txt": "25", "tests/test_rate.py": test})
    py.gate(harmless(py))
    verdict, steps = gate({**harmless(py), "rate.txt": "26"})
    assert (verdict, steps["results"], steps["commit"]) == ("REJECT", 1 + 2 * 4, 2)
