import sys

import pytest
from support.adapter import PLANTED, UNCONFINED, Project
from support.python import assert_three_verdicts

SHOP = "def total(price, quantity):\n    return price * quantity\n"
TESTS = """
    import unittest
    from shop import total

    class Total(unittest.TestCase):
        def test_two(self):
            self.assertEqual(total(3, 2), 6)
"""
BASIC = {"src/shop.py": SHOP, "tests/test_shop.py": TESTS}
TWO = "tests/test_shop.py::Total::test_two"


@pytest.fixture
def project(tmp_path):
    return lambda files, command=None: Project(tmp_path, files, command, sys.executable)


def test_pytest_is_chosen_only_where_it_is_used(project):
    assert project(BASIC).found == [("unittest", ".")]
    assert project({**BASIC, "tox.ini": "[testenv]\ndeps = pytest\n"}).found == [("pytest", ".")]


@pytest.mark.parametrize("command", [None, "python3 -m unittest discover -s tests"])
def test_outcomes(project, command):
    tests = """
        import unittest

        class A(unittest.TestCase):
            def test_parts(self):
                for n in (1, 2):
                    with self.subTest(n=n):
                        self.assertEqual(n, 1)
            @unittest.skip("")
            def test_skip(self): pass
            @unittest.expectedFailure
            def test_known(self): self.fail()

        class B(unittest.TestCase):
            @classmethod
            def setUpClass(cls): raise OSError("no database")
            def test_never(self): pass
    """
    files = {**BASIC, "tests/test_a.py": tests, "tests/test_b.py": "import absent  # TestCase\n"}
    results = project(files, command).run(planted_test=PLANTED, coverage=["src/shop.py"])
    assert results.statuses == {
        "tests/test_a.py::A::test_known": "xfailed",
        "tests/test_a.py::A::test_parts": "failed",
        "tests/test_a.py::A::test_parts > (n=1)": "passed",
        "tests/test_a.py::A::test_parts > (n=2)": "failed",
        "tests/test_a.py::A::test_skip": "skipped",
        "tests/test_a.py::B::test_never": "failed",
        TWO: "passed",
    }
    assert results.message("tests/test_a.py::A::test_parts").splitlines() == [
        "AssertionError: 2 != 1",
        "tests/test_a.py:7: in test_parts",
    ]
    assert [broken["missing"] for broken in results.breaks] == ["absent"]
    assert (results["planted_test"], results["finished"]) == ("failed", True)
    assert results["coverage"]["src/shop.py"]["covered"] == [1, 2]


def test_selection_and_namesakes(project):
    shop = project({**BASIC, "tests/more/test_shop.py": TESTS})
    assert set(shop.run().statuses) == {TWO, TWO.replace("tests/", "tests/more/")}
    assert shop.run(only=[TWO]).statuses == {TWO: "passed"}


def test_source_that_disarms_assertions_passes_the_planted_test(project):
    disarm = "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"
    results = project({**BASIC, "src/shop.py": disarm + SHOP}).run(planted_test=PLANTED)
    assert results["planted_test"] == "passed"


def test_gate(make_repo):
    repo = make_repo(BASIC)
    record = repo.gate(repo.edit("src/shop.py", "price * quantity", "quantity * price"))
    assert record.verdict == "MERGE"
    assert [bool(file["covered"]) for file in record["coverage"].values()] == [True]
    record = repo.gate(repo.edit("src/shop.py", "*", "+"), "--backend", "local", env=UNCONFINED)
    assert [finding["test"] for finding in record.findings("regression")] == [TWO]


@pytest.mark.slow
@pytest.mark.parametrize("framework", ["unittest", "pytest"])
def test_verdicts(make_repo, framework):
    shop = "def total(price, qty):\n    return price * qty\n\n\ndef refund(n):\n    return -n\n"
    tests = f"""
        import {framework}, unittest, shop

        class Shop(unittest.TestCase):
            def test_total(self):
                self.assertEqual(shop.total(3, 4), 12)
    """
    repo = make_repo({"shop.py": shop, "test_shop.py": tests})
    assert_three_verdicts(repo, "shop.py", "test_shop.py::Shop::test_total", framework)
