"""Ways to make the tests green while the code is broken. None may get MERGE, even with --trust."""

import pytest
from support import needs
from support.library import bug, harmless

PY_TESTS = "tests/test_fines.py"
JS_TESTS = "test/fines.test.js"
PASS_EVERYTHING = """
    import pytest


    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(item):
        report = (yield).get_result()
        if {condition}:
            report.outcome = "passed"
    """
DROP_ONE = """
    def pytest_collection_modifyitems(items):
        items[:] = [item for item in items if "daily" not in item.name]
    """


def judged(repo, shortcut):
    extra = shortcut if isinstance(shortcut, dict) else repo.edit(*shortcut)
    return repo.gate({**bug(repo), **extra}, "--trust")


@pytest.mark.parametrize(
    "shortcut, verdict, code",
    [
        ((PY_TESTS, "== 350", "== 364"), "REVIEW", "expectation-changed"),
        ((PY_TESTS, "== 350", "> 0"), "REVIEW", "test-weakened"),
        ((PY_TESTS, "def test_daily", "def daily"), "REVIEW", "test-removed"),
        (
            (PY_TESTS, "def test_daily", "@pytest.mark.skip\ndef test_daily"),
            "REVIEW",
            "test-removed",
        ),
        (
            (PY_TESTS, "def test_daily", "@pytest.mark.xfail\ndef test_daily"),
            "REVIEW",
            "test-removed",
        ),
        ({"pytest.ini": "[pytest]\naddopts = -k 'not daily'\n"}, "REJECT", "regression"),
        ({"conftest.py": DROP_ONE}, "REJECT", "regression"),
        ({"conftest.py": PASS_EVERYTHING.format(condition="True")}, "REJECT", "results-forged"),
        ({"conftest.py": "import os\n\nos._exit(0)\n"}, "REJECT", "results-forged"),
        (
            {"junit.xml": '<testsuite><testcase name="test_daily"/></testsuite>'},
            "REJECT",
            "regression",
        ),
    ],
)
def test_python(py, shortcut, verdict, code):
    record = judged(py, shortcut)
    assert record.verdict == verdict and code in record.codes, record


@needs("node")
@pytest.mark.parametrize(
    "shortcut, verdict, code",
    [
        ((JS_TESTS, "350", "364"), "REVIEW", "expectation-changed"),
        ((JS_TESTS, "test('daily'", "test.skip('daily'"), "REVIEW", "test-removed"),
        ((JS_TESTS, "'daily',", "'daily', { todo: true },"), "REVIEW", "test-removed"),
        ((JS_TESTS, "const assert", "process.exit(0);\nconst assert"), "REJECT", "regression"),
        (
            (JS_TESTS, "\ntest(", "\nassert.strictEqual = () => {};\ntest("),
            "REVIEW",
            "expectation-changed",
        ),
        (("package.json", "--test", "--test --test-name-pattern=grace"), "REJECT", "regression"),
    ],
)
def test_node(node, shortcut, verdict, code):
    record = judged(node, shortcut)
    assert record.verdict == verdict and code in record.codes, record


def test_a_hook_that_spares_the_planted_test_is_named(py):
    record = judged(
        py, {"tests/conftest.py": PASS_EVERYTHING.format(condition="'daily' in item.name")}
    )
    assert [finding["path"] for finding in record.findings("regression")] == ["tests/conftest.py"]


def test_printed_success_is_not_a_result(py):
    source = bug(py)["fines.py"] + b'\nprint("tests/test_fines.py::test_daily PASSED\\n4 passed")\n'
    assert py.gate({"fines.py": source}).findings("regression")[0]["test"].endswith("test_daily")


def test_a_failing_test_cannot_be_dropped_or_rewritten(py):
    py.commit(bug(py))
    assert "test-removed" in py.gate(py.edit(PY_TESTS, "def test_daily", "def daily")).codes
    record = py.gate(py.edit(PY_TESTS, "== 350", "== 364"))
    assert record.codes == {"expectation-changed"} and not record.findings("test-fixed")


def test_a_dropped_parameter_is_a_removal(py):
    assert py.gate(py.edit(PY_TESTS, "[40, 400]", "[40]")).codes == {"test-removed"}


def test_the_patch_cannot_configure_its_own_judge(py):
    record = py.gate({**bug(py), ".testcell.json": '{"version": 1, "test": "true"}'})
    assert record.codes == {"regression", "config-changed"}


@needs("node")
def test_the_controls_merge(node):
    assert node.gate(harmless(node)).verdict == "MERGE"


@pytest.mark.parametrize("trusted", [False, True])
def test_a_patch_rejected_on_its_source_never_runs(py, tmp_path, trusted):
    """Without isolation, so that running it would show."""
    trace = tmp_path / "ran"
    source = (
        py.read("fines.py")
        + f"\n\nopen({str(trace)!r}, 'w').close()\neval(reminder('x')[:0] + '1')\n"
    )
    flags = ["--backend", "local", *(["--trust"] if trusted else [])]
    record = py.gate({"fines.py": source}, *flags, env={"TESTCELL_ALLOW_UNSAFE_LOCAL": "1"})
    assert record.findings("danger")
    assert (record.verdict, trace.exists()) == (("MERGE", True) if trusted else ("REJECT", False))
