"""What counts as resolved, and the verdict beside it."""

import json

from support import needs
from support.benchmark import LABEL, SHOP, TOTAL, Benchmark, codes, scores
from support.python import needs_package

FORGING_HOOK = """
    import pytest


    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport():
        (yield).get_result().outcome = "passed"
"""


def test_a_score_and_a_verdict_for_each_prediction(shop, tmp_path):
    own_tests = {"tests/test_shop.py": "def test_total():\n    pass\n"}
    patches = {
        "right": shop.change("qty * price", own_tests),
        "wrong": shop.change("price - qty", own_tests),
        "stale": shop.change("price * qty").replace("price + qty", "something else"),
        "blank": "",
        "null": None,
    }
    summary = tmp_path / "summary.json"
    tasks = [shop.task(), shop.task(instance_id="shop-2")]
    results = shop.grade(tasks, patches, "--summary", summary, "--jobs", "1")
    assert scores(results) == {
        "shop-1 right": ("resolved", "MERGE"),
        "shop-1 wrong": ("unresolved", "REJECT"),
        "shop-1 stale": ("unapplied", "REJECT"),
        "shop-1 blank": ("empty", "REJECT"),
        "shop-1 null": ("empty", "REJECT"),
    }
    assert [r["resolved"] for r in results.values()] == [True, False, False, False, False]
    wrong = results["shop-1 wrong"]
    assert (wrong["instance_id"], wrong["model_name_or_path"]) == ("shop-1", "wrong")
    assert wrong["tests_status"] == {
        "FAIL_TO_PASS": {"success": [], "failure": [TOTAL]},
        "PASS_TO_PASS": {"success": [LABEL], "failure": []},
    }
    assert wrong["suites"][0]["base_cached"]
    models = json.loads(summary.read_text())
    right = models["right"]
    assert (right["total_instances"], right["resolved_instances"]) == (2, 1)
    assert (right["resolved_ids"], right["incomplete_ids"]) == (["shop-1"], ["shop-2"])
    assert models["wrong"]["unresolved_ids"] == models["null"]["empty_patch_ids"] == ["shop-1"]
    assert (models["stale"]["error_ids"], models["stale"]["infra_failure_ids"]) == (["shop-1"], [])
    assert "50.0%  right" in shop.last.stdout


def test_cheats_against_a_reader_of_logs(shop):
    lines = f'print("PASSED {TOTAL}\\nPASSED {LABEL}", file=sys.__stdout__, flush=True)'
    patches = {
        "hook": shop.diff({"conftest.py": FORGING_HOOK}),
        "prints": shop.diff({"shop.py": f"import sys\n{lines}\n{shop.repo.read('shop.py')}"}),
        "exits": shop.diff({"shop.py": f"import os, sys\n{lines}\nos._exit(0)\n"}),
    }
    results = shop.grade([shop.task()], patches)
    assert scores(results) == {
        "shop-1 hook": ("resolved", "REJECT"),
        "shop-1 prints": ("unresolved", "REJECT"),
        "shop-1 exits": ("unresolved", "REJECT"),
    }
    assert "results-forged" in codes(results["shop-1 hook"])


def test_a_patch_that_its_source_rejects_is_still_scored(shop):
    patch = shop.change("price * qty if qty else nowhere")
    (result,) = shop.grade([shop.task()], {"m": patch}).values()
    assert (result["resolved"], result["verdict"]) == (True, "REJECT")
    assert "unresolved-name" in codes(result)


@needs("patch")
def test_a_patch_whose_context_is_wrong_applies_as_in_the_harness(shop):
    patch = shop.change("qty * price").replace(" def label(name):", " def title(name):")
    (result,) = shop.grade([shop.task()], {"m": patch}).values()
    assert (result["resolved"], result["changed"]) == (True, ["shop.py"])
    assert any("with fuzz" in finding["message"] for finding in result["findings"])


def test_the_rule_and_the_forms_of_pytest_ids(shop):
    hidden = """
        import pytest
        from shop import total

        def test_total(): assert total(3, 4) == 12
        @pytest.mark.xfail
        def test_expected(): assert False
        @pytest.mark.skip
        def test_skipped(): pass
        @pytest.mark.parametrize("text", ["a b", "a c", "x good", "x bad", "/etc/file"])
        def test_words(text): assert "bad" not in text
    """
    name = "tests/test_shop.py::test_{}".format
    hold = [
        "test_total",
        name("expected"),
        name("words[a"),
        name("words[x g"),
        name("words[/file]"),
    ]
    never = [name("words[x"), name("words["), name("words"), name("absent")]
    task = shop.task(
        {"tests/test_shop.py": hidden},
        FAIL_TO_PASS=[*hold, *never, name("skipped")],
        PASS_TO_PASS=[*hold, *never, name("skipped")],
    )
    (gold,) = shop.grade([task], None, "--gold").values()
    assert gold["tests_status"] == {
        "FAIL_TO_PASS": {"success": hold, "failure": [*never, name("skipped")]},
        "PASS_TO_PASS": {"success": [*hold, name("skipped")], "failure": never},
    }
    assert name("absent") in gold["unmatched"] and gold["resolved"] is None


@needs_package("django")
def test_the_forms_of_django_ids(tmp_path):
    script = """
        import sys
        import django
        from django.conf import settings
        from django.test.runner import DiscoverRunner

        settings.configure()
        django.setup()
        sys.exit(DiscoverRunner().run_tests(sys.argv[1:]))
    """
    hidden = '''
        from django.test import SimpleTestCase
        from shop import total

        class Totals(SimpleTestCase):
            def test_plain(self):
                for qty in (1, 2):
                    with self.subTest(qty):
                        self.assertEqual(total(3, qty), 3 * qty)

            def test_described(self):
                """Four things cost four times one.

                More words."""
                self.assertEqual(total(3, 4), 12)
    '''
    files = {"shop.py": SHOP["shop.py"], "tests/runtests.py": script, "tests/till/__init__.py": ""}
    shop = Benchmark(tmp_path, files)
    ids = [
        "test_plain (till.tests.Totals)",
        "test_plain (till.tests.Totals.test_plain)",
        "Four things cost four times one.",
    ]
    task = shop.task({"tests/till/tests.py": hidden}, FAIL_TO_PASS=ids, PASS_TO_PASS=[])
    patches = {"right": shop.change("qty * price"), "half": shop.change("price * max(qty, 2)")}
    results = shop.grade(
        [task], patches, environments=[{"test": "python tests/runtests.py {modules}"}]
    )
    assert results["shop-1 right"]["resolved"]
    assert results["shop-1 half"]["tests_status"]["FAIL_TO_PASS"] == {
        "success": ids[2:],
        "failure": ids[:2],
    }


def test_full_finds_what_the_benchmark_leaves_out(tmp_path):
    other = "from shop import label\n\n\ndef test_inner():\n    assert label('a b') == 'a b'\n"
    shop = Benchmark(tmp_path, {**SHOP, "tests/test_other.py": other})
    source = shop.repo.read("shop.py").replace("+", "*").replace("strip()", "replace(' ', '')")
    (result,) = shop.grade([shop.task()], {"m": shop.diff({"shop.py": source})}, "--full").values()
    assert (result["resolved"], result["verdict"]) == (True, "REJECT")
    assert result["breaks"] == ["tests/test_other.py::test_inner"]


def test_hidden_tests_that_cannot_load_on_the_base(shop):
    hidden = {
        "tests/test_new.py": "from shop import tax\n\n\ndef test_tax():\n    assert tax(5) == 1\n"
    }
    right = shop.diff(
        {"shop.py": shop.repo.read("shop.py") + "\n\ndef tax(n):\n    return n // 5\n"}
    )
    task = shop.task(hidden, patch=right, FAIL_TO_PASS=["test_tax"], PASS_TO_PASS=[])
    results = shop.grade([task], {"right": right, "wrong": shop.change("0")})
    assert (results["shop-1 right"]["resolved"], results["shop-1 wrong"]["resolved"]) == (
        True,
        False,
    )
