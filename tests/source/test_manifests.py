"""Tests that pass do not vouch for a manifest that no tool can read."""

import pytest

GOOD = '[project]\nname = "a"\n[[tool.x]]\nk = 1\n[[tool.x]]\nk = 2\n'


@pytest.mark.parametrize(
    ("path", "before", "after", "is_found"),
    [
        ("pyproject.toml", GOOD, GOOD + "list = [1,\n", True),
        ("pyproject.toml", GOOD, GOOD + "k = 3\n", True),
        ("a/Cargo.toml", GOOD, GOOD + "[project]\n", True),
        ("package.json", "{}\n", '{"a": 1,}\n', True),
        ("pyproject.toml", GOOD, GOOD + "[tool]\nk.l = 3\nk.m = 4\n", False),
        ("pyproject.toml", GOOD, "\ufeff" + GOOD.replace("\n", "\r\n"), False),
        ("pyproject.toml", "[{{ name }}]\n", "[{{ title }}]\n", False),
        ("tests/data/pyproject.toml", GOOD, "[\n", False),
    ],
)
def test_a_patch_that_breaks_a_manifest_is_unchecked(make_repo, path, before, after, is_found):
    record = make_repo({path: before}).scan({path: after})
    assert [finding["path"] for finding in record.findings("unchecked")] == [path] * is_found
