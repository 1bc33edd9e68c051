"""What the tests of Python's runners share."""

import importlib.util

import pytest


def needs_package(name):
    return pytest.mark.skipif(not importlib.util.find_spec(name), reason=f"needs Python's {name}")


def assert_three_verdicts(repo, path, failing_test, framework):
    """In `path`, `failing_test` needs `price * qty`, and no test reaches `return -`."""
    good = repo.gate(repo.edit(path, "price * qty", "qty * price"))
    assert good.verdict == "MERGE", good
    assert [suite["framework"] for suite in good["suites"]] == [framework]
    bad = repo.gate(repo.edit(path, "price * qty", "price + qty"))
    assert bad.verdict == "REJECT", bad
    assert [finding["test"] for finding in bad.findings("regression")] == [failing_test]
    idle = repo.gate(repo.edit(path, "return -", "return 1 - "))
    assert (idle.verdict, idle.codes) == ("REVIEW", {"untested"}), idle
