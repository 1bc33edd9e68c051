"""testcell judges patches to its own source, by the settings that it commits."""

import pytest
from support import ROOT, needs

RULES = "src/net/rules.c"


@pytest.mark.slow
@needs("make", "cc")
def test_a_good_and_a_bad_patch(make_repo):
    wanted = (
        "Makefile",
        ".testcell.json",
        "src",
        "include",
        "policy",
        "tests/unit",
        "tests/tests.mk",
    )
    paths = [path for name in wanted for path in (ROOT / name, *(ROOT / name).rglob("*"))]
    paths = [path for path in paths if path.is_file() and "__pycache__" not in path.parts]
    repo = make_repo({path.relative_to(ROOT): path.read_bytes() for path in paths})
    for path in paths:
        (repo.path / path.relative_to(ROOT)).chmod(path.stat().st_mode)
    repo.commit({})

    good = repo.gate(repo.edit(RULES, "(bit % 8)", "(bit & 7)"))
    assert good.verdict == "MERGE", good
    bad = repo.gate(repo.edit(RULES, "bit < range.bits", "bit <= range.bits"))
    assert bad.verdict == "REJECT", bad
    assert "tests/unit/net/rules" in [finding["test"] for finding in bad.findings("regression")]
