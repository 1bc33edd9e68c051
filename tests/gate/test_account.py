"""The tests collected, their results and the exit status have to agree."""

import pytest
from support import library, needs
from support.runners import files_of

UNDECODABLE = {
    "pytest": "import os\n\n\ndef test_name():\n    assert False, os.fsdecode(b'caf\\xe9')\n",
    "unittest": """
        import os
        import unittest

        class Names(unittest.TestCase):
            def test_name(self):
                with self.subTest(os.fsdecode(b"\\xe9")):
                    self.fail(os.fsdecode(b"caf\\xe9") + "\\ud800\\0")
        """,
}
CHECK = """
    echo 1..2
    echo not ok 1 known
    echo ok 2 sum
    . ./finish.sh
    exit 1
"""


@pytest.mark.parametrize("framework", UNDECODABLE)
def test_a_message_that_is_not_text(make_repo, framework):
    repo = make_repo(files_of(framework))
    record = repo.gate({"tests/test_name.py": UNDECODABLE[framework]}, "--apply")
    finding = record.findings("regression")[0]
    assert record.verdict == "REJECT" and not record["applied"]
    assert finding["test"].endswith("test_name") and "caf\\udce9" in finding["detail"]


@needs("node")
def test_a_lone_surrogate_in_javascript(node):
    test = "require('node:test')('name', () => { throw Error('caf\\udce9 \\\\ud800') });\n"
    finding = node.gate({"test/name.test.js": test}).findings("regression")[0]
    assert finding["test"].endswith("::name") and "caf\\udce9 \\ud800" in finding["detail"]


@needs("cargo")
def test_cargo_with_a_build_directory_of_its_own(make_repo):
    files = files_of("cargo")
    files["src/lib.rs"] = "/// ```\n/// shop::work();\n/// ```\n" + files["src/lib.rs"]
    repo = make_repo({**files, ".cargo/config.toml": '[build]\nbuild-dir = "elsewhere"\n'})
    record = repo.gate(repo.edit("src/lib.rs", "    1\n", "    2\n"))
    assert [finding["test"] for finding in record.findings("regression")] == ["tests/a.rs::works"]


@needs("node")
def test_tests_with_equal_ids_stay_apart(node):
    command = "node --test --test-reporter=junit --test-reporter-destination=r.xml test/*.js"
    known = "require('node:test')('daily', () => { throw Error('known'); });\n"
    node.commit({"test/known.test.js": known, "run.sh": command})
    assert node.gate(library.harmless(node), "--test", "sh run.sh").verdict == "MERGE"
    assert node.gate(library.bug(node), "--test", "sh run.sh").codes == {"regression"}


@needs("node")
def test_a_run_that_is_broken_on_the_base_too(node):
    leaving = "const test = require('node:test');\ntest('a', () => process.exit(0));\ntest('b');\n"
    node.commit({"test/leaves.test.js": leaving})
    record = node.gate(library.harmless(node))
    assert record.codes == {"unchecked"} and "leaves.test.js::a" in record["summary"]
    assert node.gate(library.bug(node)).verdict == "REJECT"


@needs("node")
def test_a_failure_explains_only_the_status_that_failures_give(node):
    failing = "require('node:test')('known', () => { throw 1 });\nrequire('../end.js');\n"
    node.commit({"test/known.test.js": failing, "end.js": "\n"})
    record = node.gate({"end.js": "process.on('exit', () => process.reallyExit(3));\n"}, "--trust")
    assert record.codes == {"regression"} and "status 3" in record["findings"][0]["detail"]


def test_an_exit_status_that_the_base_has_too(make_repo):
    repo = make_repo({"tests/run.sh": "echo 1..1; echo ok 1; exit 3\n"})
    record = repo.gate({"README.md": "A\n"}, "--test", "sh tests/run.sh")
    assert record.codes == {"unchecked"} and "exit status 3" in record["findings"][0]["detail"]


def test_a_test_that_was_collected_and_left_out(py):
    hook = "def pytest_runtestloop(session):\n    del session.items[0]\n"
    py.commit({"conftest.py": hook})
    record = py.gate(library.harmless(py))
    assert record.verdict == "STOPPED" and "no result for" in record["cause"]


def test_a_junit_failure_that_is_announced_and_missing(make_repo):
    report = '<testsuite failures="%d"><testcase name="a"><failure/></testcase>%s</testsuite>'
    files = {"given": report % (1, '<testcase name="b"/>')}
    repo = make_repo({**files, "tests/run.sh": "cp given r.xml; exit 1\n"})
    record = repo.gate(repo.edit("given", '"1"', '"2"'), "--test", "sh tests/run.sh")
    assert record.verdict == "REJECT" and "announces 2" in record["findings"][0]["detail"]


@needs("make")
@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ("true", "MERGE"),
        ("kill -SEGV $$", "REJECT"),
        ("exit 70", "REVIEW"),
        ("echo 'ValueError: no' >&2", "REVIEW"),
    ],
)
def test_a_crash_after_the_last_test_under_make(make_repo, ending, verdict):
    files = {"Makefile": b"check:\n\t@sh tests/check.sh\n", "tests/check.sh": CHECK}
    repo = make_repo({**files, "finish.sh": ":\n"})
    record = repo.gate({"finish.sh": f"{ending}\n"}, "--test", "make check", "--accept", "untested")
    assert record.verdict == verdict
    assert verdict != "REJECT" or "SIGSEGV" in record["findings"][0]["detail"]
