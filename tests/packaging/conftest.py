import pytest
from support import Record, library, run


@pytest.fixture(autouse=True)
def outside_make(monkeypatch):
    """The variables that `make test` was given must not reach the make under test."""
    for name in ("MAKEFLAGS", "MAKELEVEL", "BUILD", "SANITIZE", "CFLAGS", "PREFIX", "DESTDIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def assert_gates(make_repo):
    def check(prefix):
        repo = make_repo(library.PYTHON)
        for change, verdict in ((library.bug, "REJECT"), (library.harmless, "MERGE")):
            argv = [prefix / "bin/testcell", "gate", repo.path, repo.patch(change(repo)), "--json"]
            assert Record.of(run(argv)).verdict == verdict

    return check
