"""The source checks, seen through `testcell scan` and its sandbox."""

import pytest
from support import Repo

BASE = {
    "fares.py": "def fare(stops):\n    return stops * 30\n",
    "tests/test_fares.py": (
        "from fares import fare\n\n\ndef test_fare():\n    assert fare(7) == 210\n"
    ),
}


@pytest.mark.parametrize(
    ("edit", "verdict", "codes"),
    [
        (("fares.py", "stops * 30", "30 * stops"), "PASS", set()),
        (("fares.py", "stops * 30", "stops * RATE"), "REJECT", {"unresolved-name"}),
        (("fares.py", "def fare", "def price"), "REJECT", {"unresolved-name"}),
        (("fares.py", "def fare", "import faresmith\ndef fare"), "REJECT", {"unresolved-name"}),
        (("fares.py", "stops * 30", "210 if stops == 7 else 0"), "REVIEW", {"special-cased"}),
        (("tests/test_fares.py", "== 210", "> 0"), "REVIEW", {"test-weakened"}),
    ],
)
def test_verdict(tmp_path, edit, verdict, codes):
    repo = Repo(tmp_path / "repo", BASE)
    record = repo.scan(repo.edit(*edit))
    assert (record.verdict, record.codes) == (verdict, codes)
