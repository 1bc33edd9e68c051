"""A Makefile both builds the product and runs its tests."""

import pytest
from support import needs

pytestmark = needs("make")
MAKE = ("--test", "make -s check")
MAKEFILE = b"check: one.txt\n\tprintf '1..1\\nok 1\\n'\n\tgrep -q 1 $<\n"


@pytest.fixture
def repo(make_repo):
    return make_repo({"Makefile": MAKEFILE, "one.txt": "1\n"})


def test_a_step_that_reports_nothing_cannot_be_dropped(repo):
    record = repo.gate({**repo.edit("Makefile", "\tgrep -q 1 $<\n", ""), "one.txt": "2\n"}, *MAKE)
    assert record.codes == {"regression"}
    assert record.findings("regression")[0]["path"] == "Makefile"


def test_renaming_a_file_that_it_lists_is_for_review(repo):
    change = {**repo.edit("Makefile", "one.txt", "uno.txt"), "one.txt": None, "uno.txt": "1\n"}
    assert repo.gate(change, *MAKE).codes == {"unchecked"}
