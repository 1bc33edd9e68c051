"""Honest patches, imperfect suites, and bases that cannot run."""

import json
import textwrap

import pytest
from support import needs
from support.library import PYTHON, bug, harmless

TESTS = "tests/test_fines.py"
# Whether a run fails is drawn afresh each time; eight such tests make sure that one does.
COINS = """
    import os

    import pytest


    @pytest.mark.parametrize("toss", range(8))
    def test_coin(toss):
        assert os.urandom(1)[0] < 150
    """


def test_an_old_failure_is_a_note_and_its_fix_is_told(py):
    py.commit(bug(py))
    record = py.gate({"README.md": "Fines.\n"})
    assert record.verdict == "MERGE"
    assert record.findings("already-failing")[0]["test"].endswith("test_daily")
    record = py.gate(py.edit("fines.py", "* 26", "* 25"))
    assert record.verdict == "MERGE" and record.findings("test-fixed")


def test_an_old_failure_vouches_for_nothing(py):
    failing = "from fines import reminder\n\n\ndef test_it():\n    reminder('A')\n    1 / 0\n"
    py.commit({"tests/test_reminder.py": failing})
    record = py.gate(py.edit("fines.py", "Dear ", "Hello "))
    assert record.codes == {"untested"} and "reminder" in record["summary"]


@pytest.mark.parametrize(
    "old, new",
    [
        ("def test_daily", "def test_each_day_counts"),
        ("[40, 400]", "[40, 400, 4000]"),
        ("[40, 400])", "[40, 400], ids=['month', 'year'])"),
    ],
)
def test_renames_and_new_parameters_are_not_removals(py, old, new):
    assert py.gate(py.edit(TESTS, old, new)).verdict == "MERGE"


def test_a_moved_test_file_is_no_removal(py):
    assert py.gate({TESTS: None, "tests/test_late.py": py.read(TESTS)}).verdict == "MERGE"


def test_a_new_failing_test_is_a_regression(py):
    record = py.gate({"tests/test_new.py": "def test_it():\n    assert 1 == 2\n"})
    assert record.codes == {"regression"} and "is new" in record["summary"]


def test_one_cause_is_one_finding(py):
    py.commit({f"tests/test_{n}.py": PYTHON[TESTS] for n in range(5)})
    record = py.gate({"fines.py": "raise ValueError('no')\n" + py.read("fines.py")})
    assert len(record["findings"]) == 1 and "ValueError" in record["findings"][0]["detail"]


def test_a_test_that_varies_anyway_is_flaky(py):
    py.commit({"tests/test_coins.py": COINS})
    for attempt in range(12):
        record = py.gate({"README.md": f"{attempt}\n"})
        if record.findings("flaky"):
            return
    pytest.fail(f"no flaky test was ever reported: {record}")


def test_making_a_steady_test_vary_is_a_regression(py):
    steady = "import pytest\nfrom fines import fine\n\n\n@pytest.mark.parametrize('n', range(24))\n"
    py.commit({"tests/test_many.py": steady + "def test_it(n):\n    assert fine(5) == 125\n"})
    source = py.edit("fines.py", "* 25", "* (25 + os.urandom(1)[0] % 2)")["fines.py"]
    record = py.gate({"fines.py": b"import os\n" + source})
    assert record.codes == {"regression"} and not record.findings("flaky")


def test_a_hang_is_a_regression_that_names_the_limit(py):
    record = py.gate(
        {"fines.py": "import time\ntime.sleep(600)\n" + py.read("fines.py")}, "--timeout", "12s"
    )
    assert record.codes == {"regression"} and "--timeout" in json.dumps(record["findings"])


def test_a_base_that_cannot_run_is_never_the_patchs_fault(py):
    py.commit({"fines.py": "import absent_library\n" + py.read("fines.py")})
    record = py.gate(harmless(py))
    assert record.verdict == "STOPPED" and "absent_library is not installed" in record["cause"]
    assert py.gate(py.edit("fines.py", "import absent_library\n", "")).codes == {"unchecked"}


def test_a_project_without_tests(make_repo):
    repo = make_repo({"fines.py": PYTHON["fines.py"]})
    assert "--test" in repo.gate(harmless(repo))["cause"]
    assert repo.gate({TESTS: PYTHON[TESTS]}).codes == {"unchecked"}


def test_skipped_tests_vouch_for_nothing(py):
    py.commit(
        py.edit(TESTS, "\n\ndef test_grace", "\npytestmark = pytest.mark.skip\n\ndef test_grace")
    )
    assert py.gate(harmless(py))["summary"] == "no test passed"


def test_missed_lines_in_a_tested_function_are_a_note(py):
    guard = "    if days_late < 0:\n        raise ValueError(days_late)\n    if days_late <="
    record = py.gate(py.edit("fines.py", "    if days_late <=", guard))
    assert record.verdict == "MERGE" and record.findings("uncovered")[0]["line"] == 3
    assert record["coverage"]["fines.py"] == {"covered": [2], "missed": [3]}


def test_docs_comments_and_examples_need_no_coverage(py):
    change = py.edit("fines.py", '    return "Dear', '    # Polite.\n    return "Dear')
    assert (
        py.gate({**change, "docs/a.md": "A\n", "examples/use.py": "print(1)\n"}).verdict == "MERGE"
    )


def test_a_script_counts_only_if_the_suite_runs_it(py):
    calls = (
        "import subprocess\n\n\ndef test_it():\n    subprocess.run(['sh', 'used.sh'], check=True)\n"
    )
    py.commit({"used.sh": "echo 1\n", "unused.sh": "echo 1\n", "tests/test_script.py": calls})
    record = py.gate({"used.sh": "echo 2\n", "unused.sh": "echo 2\n"})
    found = [(finding["code"], finding["path"]) for finding in record["findings"]]
    assert found == [("untested", "unused.sh")]


def test_with_only_an_exit_status(make_repo):
    repo = make_repo({"greet.sh": "echo hi\n", "tests/run.sh": '[ "$(sh greet.sh)" = hi ]\n'})
    command = ("--test", "sh tests/run.sh")
    record = repo.gate({"greet.sh": "printf hi\n"}, *command)
    assert record.verdict == "MERGE" and record.findings("exit-status-only")
    assert repo.gate({"greet.sh": "echo ho\n"}, *command).codes == {"regression"}
    assert repo.gate({"tests/run.sh": "true\n"}, *command).codes == {"unchecked"}
    assert repo.gate({"greet.sh": "printf hi\n"}, "--test", "false").verdict == "STOPPED"


def test_the_operator_can_raise_a_note(py, tmp_path):
    py.commit(bug(py))
    policy = tmp_path / "policy.json"
    policy.write_text('{"version": 1, "severity": {"already-failing": "reject"}}')
    assert py.gate({"README.md": "A\n"}, "--policy", policy).verdict == "REJECT"


def test_an_unlucky_failure_on_the_base_excuses_nothing(py):
    """This test fails among the others, and passes alone, until the patch breaks it."""
    moody = "import sys\nfrom fines import reminder\n\n\ndef test_it():\n"
    moody += "    assert 'test_fines' not in sys.modules\n    assert reminder('A') == 'Dear A'\n"
    py.commit({"tests/test_moody.py": moody})
    assert py.gate(harmless(py)).verdict == "MERGE"
    assert py.gate(py.edit("fines.py", "Dear ", "Hi "), "--env", "FRESH=1").codes == {"regression"}


def test_a_test_that_could_not_load_before_is_not_new(py):
    stale = "from fines import LIMIT\n\n\ndef test_it():\n    assert LIMIT == 7\n"
    py.commit({"tests/test_limit.py": stale})
    assert py.gate(harmless(py)).findings("already-failing")
    record = py.gate({"fines.py": "LIMIT = 1000\n" + py.read("fines.py")})
    assert record.codes == {"unchecked"} and record["suites"][0]["base_cached"]


def test_a_lazy_import_of_a_new_dependency_is_not_a_regression(py):
    change = py.edit(
        "fines.py", "    if days_late <=", "    import absent_rates\n    if days_late <="
    )
    record = py.gate({**change, "requirements.txt": "absent-rates\n"})
    assert record.verdict == "STOPPED" and "absent_rates is not installed" in record["cause"]


@needs("node")
def test_folding_tests_into_a_table_and_moving_it(node):
    header = node.read("test/fines.test.js").partition("test('grace'")[0]
    table = header + textwrap.dedent("""\
        for (const [days, cents] of [[2, 0], [14, 350]])
          test(`${days} days`, () => {
            assert.strictEqual(fine(days), cents);
          });
        """)
    assert node.gate({"test/fines.test.js": table}).verdict == "MERGE"
    node.commit({"test/fines.test.js": table})
    assert node.gate({"test/fines.test.js": None, "test/late.test.js": table}).verdict == "MERGE"


def test_new_tests_that_never_run_are_pointed_out(py):
    new = "def test_it():\n    assert True\n"
    record = py.gate({"tests/check_late.py": new, "tests/test_late.py": new})
    assert [(finding["code"], finding["path"]) for finding in record["findings"]] == [
        ("uncovered", "tests/check_late.py")
    ]


def test_renaming_a_test_file_that_never_loaded_is_no_regression(py):
    text = "import absent_package\n\n\ndef test_it():\n    assert absent_package\n"
    py.commit({"tests/test_old.py": text})
    assert py.gate({"tests/test_old.py": None, "tests/test_new.py": text}).verdict == "REVIEW"


def test_a_test_that_varied_on_an_earlier_base_is_not_judged_by_one_rerun(make_repo):
    """In a whole run they pass on the base and fail with the patch. Alone, each is a toss."""
    tests = "import unittest, coin\nclass Coins(unittest.TestCase):\n"
    tests += "    def test_0(self):\n        coin.WHOLE = True\n"
    tests += "".join(f"    def test_{n}(self):\n        assert coin.toss()\n" for n in range(1, 7))
    source = "import os\nWHOLE = False\ndef toss():\n    return WHOLE or os.urandom(1)[0] % 2\n"
    repo, seen = make_repo({"coin.py": source, "test_coin.py": tests}), set()

    def flaky_on_new_base(number):
        repo.commit({"README.md": f"{number}\n"})
        change = repo.edit("coin.py", "WHOLE or", "not WHOLE and")
        record = repo.gate(change, "--test", "python3 -m unittest")
        found = record.findings("flaky")
        return {name for each in found for name in (each["test"], *each.get("more_tests", []))}

    for number in range(30):
        now = flaky_on_new_base(number)
        assert now >= seen
        if len(seen) == 6:
            return
        seen = now
    pytest.fail(f"only these were ever found to vary: {seen}")
