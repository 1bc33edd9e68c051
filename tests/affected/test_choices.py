"""What --affected and --fail-fast run, and what the record then says."""

import os
from pathlib import Path

import pytest
from support import needs
from support.selection import edits, regressions

SHOP = {
    "shop.py": """
        def price():
            return 10


        def tax():
            return 2


        def unused():
            return 3
        """,
    "test_shop.py": """
        import unittest

        import shop


        class Shop(unittest.TestCase):
            def test_idle(self):
                pass

            def test_price(self):
                self.assertEqual(shop.price(), 10)

            def test_tax(self):
                self.assertEqual(shop.tax(), 2)
        """,
}
# The second test passes only after the first, which does not use the product.
ORDERED = """
    import unittest

    import shop

    os = __import__("os")


    class Ordered(unittest.TestCase):
        def test_1(self):
            open("/tmp/ready", "w").close()

        def test_2(self):
            self.assertEqual(shop.price(), 10)
            self.assertTrue(os.path.exists("/tmp/ready"))
    """
TWO_FILES = {
    **SHOP,
    "till.py": "def total():\n    return 7\n",
    "test_till.py": """
        import unittest

        import till
        from till import total


        class Till(unittest.TestCase):
            def test_total(self):
                self.assertEqual(till.total(), 7)
        """,
}
TILL_TEST = "test_till.py::Till::test_total"
HARMLESS, BUG = ("shop.py", "10", "5 * 2"), ("shop.py", "10", "11")


def gate(repo, change, *flags):
    change = change if isinstance(change, dict) else edits(repo, change)
    return repo.gate(change, "--test", "python3 -m unittest", *flags)


NEW_TEST = (
    "test_shop.py",
    "    def test_idle",
    "    def test_early(self):\n        BODY\n\n    def test_idle",
)


def with_new_test(repo, body, *changes):
    return edits(repo, *changes, (*NEW_TEST[:2], NEW_TEST[2].replace("BODY", body)))


def test_a_test_that_the_patch_leaves_alone_vouches_from_the_pinned_run(make_repo):
    repo = make_repo(TWO_FILES)
    record = gate(repo, with_new_test(repo, "pass", ("till.py", "7", "3 + 4")), "--affected")
    assert (record.verdict, record.codes) == ("MERGE", set())
    assert record["coverage"]["till.py"] == {"covered": [2], "missed": []}


def test_such_a_test_is_not_run_after_the_patch_s_own_tests(make_repo):
    """Were it run there too, it would pass there, and the verdict would be only REVIEW."""
    repo = make_repo(TWO_FILES)
    mends = "__import__('till').total = lambda: 7"
    record = gate(repo, with_new_test(repo, mends, ("till.py", "7", "8")), "--affected")
    assert record.verdict == "REJECT"
    assert [found["test"] for found in record.findings("regression")] == [TILL_TEST]


@needs("node")
def test_a_failing_test_that_only_the_pinned_run_has_vouches_for_nothing(make_repo):
    opening = "const { test } = require('node:test');\n"
    repo = make_repo(
        {
            "package.json": '{"scripts": {"test": "node --test"}}',
            "till.js": "exports.total = () => {\n  return 7;\n};\n",
            "test/till.test.js": opening
            + "test('old', () => { require('../till').total(); throw Error('red'); });\n",
            "test/shop.test.js": opening + "test('one', () => {});\n",
        }
    )
    new_test = ("test/shop.test.js", "test('one'", "test('two', () => {});\ntest('one'")
    record = repo.gate(edits(repo, new_test, ("till.js", "7", "8")), "--affected")
    assert record.codes == {"untested"}


def test_an_edited_helper_that_only_the_new_source_calls_is_run(make_repo):
    repo = make_repo(
        {
            "store.py": "def save(link):\n    return link.send()\n",
            "tests/__init__.py": "",
            "tests/fakes.py": "class Link:\n    def send(self):\n        return 1\n\n"
            "    def close(self):\n        return 0\n",
            "tests/test_store.py": "import unittest\nimport store\nfrom tests.fakes import Link\n"
            "class Store(unittest.TestCase):\n    def test_a(self):\n        assert store.save\n"
            "    def test_b(self):\n        assert store.save(Link()) == 1\n",
        }
    )
    closes = ("store.py", "link.send()", "link.send() + link.close()")
    record = gate(repo, edits(repo, closes, ("tests/fakes.py", "0", "5")), "--affected")
    assert regressions(record) == {"test_b"}


def test_a_file_that_only_the_pinned_run_loads_cannot_break_unseen(make_repo):
    repo = make_repo(TWO_FILES)
    record = gate(repo, with_new_test(repo, "pass", ("till.py", "total", "sum")), "--affected")
    assert record.verdict == "REJECT"


def test_the_record_counts_what_was_left_out_and_removes_nothing(make_repo):
    record = gate(make_repo(SHOP), HARMLESS, "--affected")
    assert (record.verdict, record["findings"]) == ("MERGE", [])
    assert (record["tests"]["total"], record["left_out"]) == (1, 2)
    assert (
        record["summary"] == "1 test passes with the patch; 2 that it cannot affect were left out"
    )


def test_without_a_flag_nothing_is_mapped(make_repo):
    record = gate(make_repo(SHOP), HARMLESS)
    assert record["tests"]["total"] == 3
    assert "left_out" not in record
    entries = Path(os.environ["XDG_CACHE_HOME"], "testcell/results").iterdir()
    assert not any(b'"map"' in entry.read_bytes() for entry in entries)


def test_the_other_findings_stay(make_repo):
    repo = make_repo(SHOP)
    assert gate(repo, ("shop.py", "3", "4"), "--affected").codes == {"untested"}
    removed = gate(repo, ("test_shop.py", "def test_tax", "def helper"), "--affected")
    assert [f["test"] for f in removed.findings("test-removed")] == ["test_shop.py::Shop::test_tax"]
    record = gate(repo, edits(repo, BUG, ("test_shop.py", "10", "11")), "--affected")
    assert (record.codes, record["left_out"]) == ({"expectation-changed"}, 2)


def test_a_change_that_no_test_reaches_still_runs_one(make_repo):
    record = gate(make_repo(SHOP), {"README.md": "Shop\n"}, "--affected")
    assert (record.verdict, record["tests"]["passed"]) == ("MERGE", 1)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"table.db": "1"}, "nothing shows which tests use table.db"),
        (("shop.py", "def tax", "len('')\ndef tax"), "runs when shop.py is imported"),
    ],
)
def test_in_doubt_the_suite_runs_whole_and_says_why(make_repo, change, why):
    record = gate(make_repo(SHOP), change, "--affected")
    assert (record["tests"]["total"], record["left_out"]) == (3, 0)
    assert why in record["suites"][0]["ran_whole"]
    assert why in record["summary"]


def test_another_runner_runs_whole_and_says_so(make_repo):
    repo = make_repo({"check.sh": "echo 1..1; echo ok 1\n"})
    record = repo.gate(
        {"README.md": "Shop\n"}, "--test", "sh check.sh", "--affected", "--fail-fast"
    )
    assert record.verdict == "MERGE"
    assert "ran whole, because testcell cannot tell" in record["summary"]


@pytest.mark.parametrize("flag", ["--affected", "--fail-fast"])
def test_a_suite_that_depends_on_its_order_gets_its_usual_verdicts(make_repo, flag):
    repo = make_repo({"shop.py": SHOP["shop.py"], "test_ordered.py": ORDERED})
    record = gate(repo, HARMLESS, flag)
    assert (record.verdict, record["tests"]["passed"]) == ("MERGE", 2)
    assert regressions(gate(repo, BUG, flag)) == {"test_2"}


def test_a_test_that_fails_only_when_traced_excuses_nothing(make_repo):
    check = "self.assertIsNone(__import__('sys').gettrace())\n        self.assertEqual(shop.price()"
    repo = make_repo(SHOP)
    repo.commit(repo.edit("test_shop.py", "self.assertEqual(shop.price()", check))
    assert regressions(gate(repo, BUG, "--affected")) == {"test_price"}


def test_a_map_is_carried_to_a_later_commit_and_to_no_other(make_repo):
    repo = make_repo(SHOP)
    repo.git("branch", "other")
    assert gate(repo, HARMLESS, "--affected")["suites"][0]["map"] == "made"
    repo.commit(
        edits(repo, ("shop.py", "def price", "\n\ndef price"), ("shop.py", "2", "unused() - 1"))
    )
    record = gate(repo, ("shop.py", "3", "4"), "--affected")
    assert (record["suites"][0]["map"], regressions(record)) == ("carried", {"test_tax"})
    record = gate(repo, BUG, "--affected")
    assert (record["left_out"], regressions(record)) == (2, {"test_price"})
    repo.git("checkout", "-q", "other")
    repo.commit({"README.md": "Shop\n"})
    assert gate(repo, HARMLESS, "--affected")["suites"][0]["map"] == "made"


def test_fail_fast_stops_at_the_likeliest_failure(make_repo):
    repo = make_repo(SHOP)
    record = gate(repo, ("shop.py", "2", "1"), "--fail-fast")
    assert [finding["code"] for finding in record["findings"]] == ["regression"]
    assert (record["tests"]["total"], record["left_out"]) == (1, 2)
    assert record["suites"][0]["stopped_early"]
    record = gate(repo, HARMLESS, "--fail-fast")
    assert (record.verdict, record["tests"]["total"], record["left_out"]) == ("MERGE", 3, 0)


def test_fail_fast_stops_a_whole_run_too(make_repo):
    repo = make_repo(SHOP)
    change = ("shop.py", "def tax", "globals().update(price=int)\ndef tax")
    record = gate(repo, change, "--fail-fast")
    assert (record.codes, regressions(record)) == ({"regression"}, {"test_price"})
    assert record["left_out"] >= 1


def test_fail_fast_goes_on_where_a_regression_is_accepted(make_repo):
    record = gate(make_repo(SHOP), BUG, "--fail-fast", "--accept", "regression")
    assert record["tests"]["total"] == 3


@pytest.mark.slow
def test_fail_fast_runs_no_later_suite(make_repo):
    files = {f"{name}/{path}": text for name in "ab" for path, text in SHOP.items()}
    repo = make_repo(files | {f"{name}/setup.cfg": "[tool:pytest]\n" for name in "ab"})
    record = repo.gate(edits(repo, ("a/shop.py", "10", "11")), "--fail-fast")
    assert record.codes == {"regression"}
    assert [suite["ran"] for suite in record["suites"]] == [True, False]


def test_a_flaky_test_does_not_make_the_whole_suite_run(make_repo):
    coins = "import os, unittest, shop\nclass Coins(unittest.TestCase):\n" + "".join(
        f"    def test_{n}(self):\n        assert shop.price() and os.urandom(1)[0] % 3\n"
        for n in range(6)
    )
    repo = make_repo({**SHOP, "test_coins.py": coins})
    for attempt in range(12):
        repo.commit({"README.md": f"{attempt}\n"})
        record = gate(repo, HARMLESS, "--affected")
        if record.findings("flaky") and record["left_out"]:
            return
    pytest.fail(f"no part of the suite stood with a flaky test: {record}")


@pytest.mark.parametrize("flag", ["--affected", "--fail-fast"])
def test_a_file_that_no_longer_loads_does_not_make_the_whole_suite_run(make_repo, flag):
    repo = make_repo(TWO_FILES)
    patch = repo.patch(repo.edit("till.py", "return 7", "return 7\nTOTAL = total() / 0"))
    repo.gate(patch, flag)
    record = repo.gate(patch, flag)
    assert record.codes == {"regression"} and record["suites"][0]["base_cached"]
    assert record["tests"]["passed"] == 0 or flag == "--fail-fast"


def test_a_file_that_loads_only_after_another_is_not_taken_for_broken(make_repo):
    ready = "import os\nos.environ['READY'] = '1'\ndef test_idle():\n    pass\n"
    needy = "import os, till\nos.environ['READY']\ndef test_it():\n    assert till.total() == 7\n"
    repo = make_repo({"till.py": TWO_FILES["till.py"], "test_a.py": ready, "test_b.py": needy})
    assert repo.gate(repo.edit("till.py", "7", "3 + 4"), "--affected").verdict == "MERGE"
