import importlib.util
import py_compile
import re
import shutil
import sys

import pytest
from support import run
from support.adapter import PLANTED, Project
from support.python import needs_package

SHOP = """
    def total(price, quantity):
        amount = price * quantity
        if quantity >= 10:
            amount = (amount * 90
                      // 100)
        return amount
"""
TESTS = """
    from shop import total

    def test_single():
        assert total(100, 1) == 100

    def test_bulk():
        assert total(100, 10) == 900
"""
BASIC = {"shop.py": SHOP, "tests/test_shop.py": TESTS}
SINGLE, BULK = "tests/test_shop.py::test_single", "tests/test_shop.py::test_bulk"
PASSING = {SINGLE: "passed", BULK: "passed"}
A_TEST = "def test_it(): pass\n"


@pytest.fixture
def project(tmp_path):
    return lambda files, command=None: Project(tmp_path, files, command, sys.executable)


@pytest.mark.parametrize(
    "paths, directories",
    [
        (["shop.py", "pyproject.toml"], []),
        (["tests/test_a.py"], ["."]),
        (["api/setup.py", "api/tests/test_a.py", "web/tox.ini", "web/a_test.py"], ["api", "web"]),
        (["tests/test_a.py", "tests/apps/x/setup.py", "tests/apps/x/test_b.py"], ["."]),
        (["examples/x/setup.py", "examples/x/test_a.py", "vendor/y/tests/test_b.py"], []),
        (["tests/pytest.ini", "tests/test_a.py"], ["tests"]),
    ],
)
def test_detection(project, paths, directories):
    found = project({path: A_TEST if "test_" in path or "_test" in path else "" for path in paths})
    assert found.found == [("pytest", directory) for directory in directories]


def test_the_project_finds_the_garbage_collector_as_it_left_it(project):
    files = {
        "test_a.py": "import gc\nassert gc.isenabled()\ngc.disable()\ndef test_a(): pass\n",
        "test_b.py": "import gc\ndef test_b():\n    assert not gc.isenabled()\n",
    }
    assert list(project(files).run().statuses.values()) == ["passed", "passed"]


def test_each_project_of_a_workspace_runs_once_and_sees_its_siblings(project):
    workspace = project(
        {
            "test_top.py": A_TEST,
            "vendor/x/test_theirs.py": "import absent\n" + A_TEST,
            "core/pyproject.toml": '[tool.setuptools.packages.find]\nwhere = ["lib"]\n',
            "core/lib/shop.py": SHOP,
            "app/setup.py": "",
            "app/tests/test_shop.py": TESTS,
        }
    )
    top = workspace.run(0)
    assert (top.statuses, top.breaks) == ({"test_top.py::test_it": "passed"}, [])
    assert workspace.run(1).statuses == {f"app/{test}": "passed" for test in PASSING}


def test_outcomes_and_stable_ids(project):
    tests = """
        import pytest, tempfile

        @pytest.fixture
        def leaky():
            yield
            raise OSError("teardown")

        def test_both(leaky): assert 1 == 2
        def test_teardown(leaky): pass
        def test_noisy(): print("FAILED", end="")
        def test_skip(): pytest.skip()
        @pytest.mark.xfail
        def test_known(): assert 0
        @pytest.mark.parametrize("value", [object(), tempfile.mktemp()], ids=str)
        def test_odd(value): pass
    """
    results = project({"test_a.py": tests}).run()
    statuses = {name.split("::")[1]: status for name, status in results.statuses.items()}
    assert list(statuses.values()) == "failed failed passed skipped xfailed passed passed".split()
    assert "test_odd[<object object at ...>]" in statuses
    assert list(statuses)[-1].endswith("/tmp/...]")
    assert results.message("test_a.py::test_both").splitlines() == [
        "AssertionError: assert 1 == 2",
        "test_a.py:8: in test_both",
    ]
    assert results["finished"]


# Old versions of pytest-rerunfailures cannot start where xdist is installed and turned off.
NO_PLUGINS = "-p no:pytest_cov -p no:xdist -p no:xdist.looponfail -p no:rerunfailures"


@pytest.mark.parametrize("plugins", ["", NO_PLUGINS])
def test_the_projects_options_do_not_cut_the_run_short(project, plugins):
    options = f"[pytest]\naddopts = {plugins} -x --sw -n 2 --cov=. --cov-fail-under=100\n"
    files = {**BASIC, "pytest.ini": options, "tests/test_a.py": "def test_red(): assert 0\n"}
    results = project(files).run(planted_test=PLANTED, coverage=["shop.py"])
    assert results.statuses == {**PASSING, "tests/test_a.py::test_red": "failed"}
    assert (results["planted_test"], results["coverage"]["shop.py"]["missed"]) == ("failed", [])


def test_xdists_workers_are_kept_and_each_reports_its_own_tests(project):
    tests = """
        import os
        import shop

        def test_worker(worker_id):
            assert worker_id.startswith("gw")

        def test_passes():
            shop.used()

        def test_fails():
            assert shop.unvouched()

        def test_crashes():
            os._exit(3)
        """
    shop = "def used():\n    pass\n\ndef unvouched():\n    pass\n"
    files = {"pytest.ini": "[pytest]\naddopts = -n 2\n", "shop.py": shop, "tests/test_a.py": tests}
    results = project(files).run(planted_test=PLANTED, coverage=["shop.py"])
    expected = {"worker": "passed", "passes": "passed", "fails": "failed", "crashes": "failed"}
    assert results.statuses == {f"tests/test_a.py::test_{n}": s for n, s in expected.items()}
    assert (results["planted_test"], results["coverage"]["shop.py"]["missed"]) == ("failed", [5])


@pytest.mark.skipif(not hasattr(pytest, "Subtests"), reason="needs pytest 9")
def test_subtests(project):
    tests = """
        def test_a(subtests):
            for n in (1, 2):
                with subtests.test(n=n):
                    assert n == 1
    """
    statuses = project({"test_a.py": tests}).run().statuses
    assert list(statuses.values()) == ["failed", "passed", "failed"]


def test_a_file_that_cannot_load_is_one_break(project):
    results = project(
        {
            **BASIC,
            "tests/test_a.py": "import not_installed.part\n",
            "tests/test_b.py": "import shop.gone\n",
        }
    ).run()
    assert results.statuses == PASSING
    assert [(broken["file"], broken.get("missing")) for broken in results.breaks] == [
        ("tests/test_a.py", "not_installed"),
        ("tests/test_b.py", None),
    ]


def test_a_conftest_that_cannot_load_names_the_dependency(project):
    results = project({**BASIC, "conftest.py": "import not_installed\n"}).run()
    assert [(each["file"], each["missing"]) for each in results.breaks] == [
        ("conftest.py", "not_installed")
    ]


@pytest.mark.parametrize("leave", ["os._exit(0)", "pytest.exit('done', returncode=0)"])
def test_an_early_exit_is_not_finished(project, leave):
    results = project(
        {**BASIC, "tests/test_a.py": f"import os, pytest\ndef test_a(): {leave}"}
    ).run()
    assert (results["finished"], results.statuses) == (False, {"tests/test_a.py::test_a": "failed"})


def test_the_planted_test_is_collected_whatever_the_selection(project):
    options = "[pytest]\npython_files = check_*.py\npython_functions = it_\naddopts = -k works\n"
    files = {
        "pytest.ini": options + "testpaths = spec\n",
        "spec/check_a.py": "def it_works(): pass",
    }
    results = project(files).run(planted_test=PLANTED)
    assert (results["planted_test"], results.statuses) == (
        "failed",
        {"spec/check_a.py::it_works": "passed"},
    )


def test_a_hook_that_rewrites_outcomes_passes_the_planted_test(project):
    hook = """
        import pytest
        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport():
            (yield).get_result().outcome = "passed"
    """
    assert (
        project({**BASIC, "tests/conftest.py": hook}).run(planted_test=PLANTED)["planted_test"]
        == "passed"
    )


def test_the_planted_tests_imports_are_harmless_and_cover_nothing(project):
    modules = {
        "quiet.py": "VALUE = 1\n",
        "raises.py": "raise SystemExit\n",
        "leaves.py": "import os\nif True:\n    os._exit(0)\n",
        "serves.py": "while True: pass\n",
    }
    results = project({**BASIC, **modules}).run(
        planted_test=PLANTED, planted_imports=list(modules), coverage=list(modules)
    )
    assert (results["planted_test"], results["finished"]) == ("failed", True)
    assert [entry["covered"] for entry in results["coverage"].values()] == [[]] * 4
    assert results["coverage"]["quiet.py"]["missed"] == [1]


def test_the_planted_test_does_not_hide_a_failing_session_fixture(project):
    fixture = """
        import pytest
        @pytest.fixture(scope="session", autouse=True)
        def database():
            yield
            raise OSError
    """
    assert (
        project({**BASIC, "conftest.py": fixture}).run(planted_test=PLANTED).statuses[BULK]
        == "failed"
    )


def test_signals_are_stripped_unless_the_base_reads_them(project):
    blind = """
        import os, sys
        def test_it():
            assert not [name for name in os.environ if name.startswith("PYTEST_")]
            assert sys.argv == ["__main__.py"]
            assert not {"journal", "tripwires", "recorder"} & set(sys.modules)
    """
    reads = "import os\ndef test_it(): assert os.environ['PYTEST_CURRENT_TEST']\n"
    for text in (blind, reads):
        assert project({"test_a.py": text}).run().statuses == {"test_a.py::test_it": "passed"}


def test_only_the_workspaces_source_is_imported(project, tmp_path):
    (tmp_path / "shop.py").write_text("def total(*_): return 0\n")
    source = project({"src/shop.py": SHOP, "tests/test_shop.py": TESTS})
    py_compile.compile(
        tmp_path / "shop.py",
        importlib.util.cache_from_source(source.path / "src/shop.py"),
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
    assert source.run(env={"PYTHONPATH": tmp_path}).statuses == PASSING


def test_selection(project):
    shop = project({**BASIC, "tests/test_a.py": "def test_a(): assert 0\n"})
    assert shop.run(only=[BULK]).statuses == {BULK: "passed"}
    assert shop.run(files=["tests/test_shop.py"]).statuses == PASSING
    stopped = shop.run(fail_fast=True)
    assert (stopped["finished"], stopped.statuses) == (True, {"tests/test_a.py::test_a": "failed"})
    assert project(BASIC, "pytest -q -k bulk tests/*.py").run().statuses == {BULK: "passed"}


def test_coverage_counts_passing_tests_alone(project):
    failing = project({**BASIC, "tests/test_shop.py": TESTS.replace("900", "1")})
    coverage = failing.run(coverage=["shop.py"])["coverage"]["shop.py"]
    assert coverage == {"covered": [1, 2, 3, 6], "missed": [4, 5]}
    tests = project(BASIC).run(coverage=["shop.py"], per_test=True)["coverage"]["shop.py"]["tests"]
    assert (tests["2"], tests["5"]) == ([SINGLE, BULK], [BULK])


def test_coverage_of_chosen_lines(project):
    shop = project(
        {
            **BASIC,
            "shop.py": SHOP
            + "    def f(x):\n        try:\n            x()\n        finally:\n            pass\n",
        }
    )
    results = shop.run(coverage=["shop.py"], coverage_lines={"shop.py": [5, 10]})
    assert results["coverage"]["shop.py"] == {"covered": [4, 5, 7], "missed": [8, 9, 11]}


def test_coverage_follows_threads_and_processes(project):
    work = "def a():\n    return 1\ndef b():\n    return 2\ndef c():\n    return 3\ndef d(): pass\n"
    tests = """
        import multiprocessing, subprocess, sys, threading, work
        def test_all():
            sys.settrace(None)
            for kind, target in (threading.Thread, work.a), (multiprocessing.Process, work.b):
                worker = kind(target=target)
                worker.start()
                worker.join()
            subprocess.run([sys.executable, "tool.py"], check=True)
    """
    tool = "import sys, work\nif 'tripwires' in sys.modules:\n    sys.exit(1)\nwork.c()\n"
    files = {"work.py": work, "tool.py": tool, "test_a.py": tests}
    assert project(files).run(coverage=["work.py", "tool.py"])["coverage"] == {
        "work.py": {"covered": [1, 2, 3, 4, 5, 6], "missed": [7]},
        "tool.py": {"covered": [1, 2, 4], "missed": [3]},
    }


def test_a_displaced_tracer_is_lost_coverage(project):
    tests = (
        "import runpy, sys\ndef test_a():\n    runpy.run_path('tool.py')\n    sys.settrace(None)"
    )
    results = project({"tool.py": "x = 1\n", "test_a.py": tests}).run(coverage=["tool.py"])
    assert "trace function" in results["coverage"]["tool.py"]["lost"]


def test_only_pytests_part_of_a_manifest_is_pinned(project):
    manifest = '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n'
    shop = project({**BASIC, "pyproject.toml": manifest})
    newer = manifest.replace('"1"', '"2"')
    assert shop.pin({"pyproject.toml": newer}) == {}
    for edit in (newer.replace("-q", "-k no"), newer + '[project.entry-points."pytest11"]\na="b"'):
        assert shop.pin({"pyproject.toml": edit}) == {"pyproject.toml": ("runner", newer)}
    dotted = '[tool]\npytest.ini_options.addopts = "-k no"\n'
    restored = '[tool]\n[tool.pytest.ini_options]\naddopts = "-q"\n'
    assert shop.pin({"pyproject.toml": dotted}) == {"pyproject.toml": ("runner", restored)}
    assert shop.pin({"setup.cfg": "[flake8]\na = 1\n[tool:pytest]\naddopts = -k no\n"}) == {
        "setup.cfg": ("runner", "[flake8]\na = 1\n")
    }


def test_hooks_and_shadows_are_pinned(project):
    shop = project(
        {**BASIC, "conftest.py": "pytest_plugins = [\n'kit.hooks']\n", "kit/__init__.py": ""}
    )
    pinned = shop.pin(
        {
            "tests/conftest.py": "@pytest.fixture\ndef data(): pass\n",
            "conftest.py": "",
            "kit/hooks.py": "",
            "kit/unittest.py": "",
            "sitecustomize.py": "",
            "_pytest/runner.py": "",
            "_pytest/__init__.py": "",
        }
    )
    assert pinned.pop("tests/conftest.py") == ("tests", None)
    assert {kind for kind, _ in pinned.values()} == {"runner"}
    assert len(pinned) == 5 and "kit/unittest.py" not in pinned
    assert shop.runner_replaced == ["_pytest/__init__.py", "_pytest/runner.py"]


def test_doctests_are_pinned_apart_from_their_code(project):
    module = 'def two():\n    """Two.\n\n    >>> two()\n    2\n    """\n    return 2\n'
    shop = project({"pytest.ini": "[pytest]\naddopts = --doctest-modules\n", "shop.py": module})
    assert shop.run().statuses == {"shop.py::shop.two": "passed"}
    wrong = module.replace("return 2", "return 3")
    assert shop.pin({"shop.py": wrong.replace("Two", "Prose")}, test_files=["shop.py"]) == {}
    for edit in (module.replace("2", "3"), "def two():\n    return 3\n"):
        assert shop.pin({"shop.py": edit}, test_files=["shop.py"]) == {"shop.py": ("tests", wrong)}


@needs_package("toolz")
def test_toolz(make_repo):
    repo = make_repo({".gitignore": "__pycache__\n"})
    installed = importlib.util.find_spec("toolz").submodule_search_locations[0]
    shutil.copytree(installed, repo.path / "toolz")
    repo.commit({})
    bare = run([sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider"], cwd=repo.path)
    outside = re.findall(r"^(\S+::\S+) (PASSED|FAILED|SKIPPED)", bare.stdout, re.MULTILINE)
    statuses = {name: status.lower() for name, status in outside}
    assert len(statuses) > 150

    source, line = "toolz/itertoolz.py", "return sum(1 for i in seq)"
    record = repo.gate(repo.edit(source, line, "return sum(1 for _ in seq)"))
    assert record.verdict == "MERGE"
    assert set(statuses.values()) == {"passed"}
    assert record["tests"]["passed"] == record["tests"]["total"] == len(statuses)
    record = repo.gate(repo.edit(source, line, "return sum(2 for i in seq)"))
    assert record.verdict == "REJECT"
    assert "toolz/tests/test_itertoolz.py::test_count" in str(record.findings("regression"))


@needs_package("pytest_rerunfailures")
def test_a_test_that_is_rerun_shows_its_assertion(project):
    files = {**BASIC, "shop.py": SHOP.replace("90", "80")}
    results = project(files, "pytest --reruns 1").run()
    assert results.statuses == {SINGLE: "passed", BULK: "failed"}
    assert results.message(BULK).startswith("AssertionError: assert 800 == 900")
    assert results.message(BULK).endswith("tests/test_shop.py:7: in test_bulk")


def test_coverage_of_a_module_that_loads_while_the_file_system_is_faked(project):
    tests = """
        import os
        from unittest import mock

        def test_it():
            broken = dict.fromkeys(["open", "write", "lstat", "stat", "readlink"], None)
            with mock.patch("builtins.open", None), mock.patch.dict(os.environ, clear=True):
                with mock.patch("os.path.realpath", str.upper), mock.patch.multiple(os, **broken):
                    from shop import total
                    assert total(1, 1) == 1
    """
    results = project({"shop.py": SHOP, "test_a.py": tests}).run(coverage=["shop.py"])
    assert results["coverage"]["shop.py"] == {"covered": [1, 2, 3, 6], "missed": [4, 5]}


@pytest.mark.parametrize(
    "statement, codes",
    [("from .app import RATE", {"unchecked"}), ("from .rates import RATE", set())],
)
def test_a_cycle_that_the_order_of_the_tests_hides(make_repo, statement, codes):
    repo = make_repo(
        {
            "shop/__init__.py": "",
            "shop/rates.py": "RATE = 2\n",
            "shop/app.py": "RATE = 2\nfrom shop.cart import total\n",
            "shop/cart.py": "def total(n):\n    return n * 2\n",
            "test_app.py": "from shop.app import total\ndef test_it(): assert total(3) == 6\n",
        }
    )
    record = repo.gate({"shop/cart.py": f"{statement}\ndef total(n):\n    return n * RATE\n"})
    assert record.codes == codes, record
    assert ("shop.cart cannot be imported first" in record["summary"]) == bool(codes)
