import os

import pytest

pytest.register_assert_rewrite("support")

from support import Repo  # noqa: E402


@pytest.fixture(autouse=True)
def private_settings(tmp_path_factory, monkeypatch):
    """Keeps the user's caches, policy, git settings and model keys out of every test."""
    for name in list(os.environ):
        if name.startswith(("TESTCELL_", "GIT_", "OPENAI_", "ANTHROPIC_", "GITHUB_")):
            monkeypatch.delenv(name)
    state = tmp_path_factory.mktemp("state")
    for kind in ("CACHE", "CONFIG", "STATE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(state / kind.lower()))
    # The copy of /etc depends on the host alone, so one serves all tests.
    (etc := tmp_path_factory.getbasetemp() / "etc").mkdir(0o700, exist_ok=True)
    (state / "cache/testcell").mkdir(0o700, parents=True)
    (state / "cache/testcell/etc").symlink_to(etc)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.invalid")


@pytest.fixture
def make_repo(tmp_path):
    return lambda files, name="repo": Repo(tmp_path / name, files)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """The tests in a vm/ directory change sysctls, users and units."""
    if item.path.parent.name == "vm" and not os.path.exists("/etc/systemd/system/guest.service"):
        pytest.skip("runs only in the guest: make test-vm")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return
    passed, failed, errors, skipped = (
        len(reporter.stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped")
    )
    line = f"{passed} passed, {failed + errors} failed"
    reporter.write_line(f"{line}, {skipped} skipped" if skipped else line)
