"""Needs root in a guest: it changes the host's settings, and looks at all of its leftovers."""

import re
from pathlib import Path

import pytest
from runner.box import eventually, new_box
from support import run


@pytest.fixture
def box():
    with new_box() as made:
        yield made


def test_service_with_a_delegated_cgroup(box):
    service = ["systemd-run", "--quiet", "--pipe", "--wait", "--uid=tester", "-pDelegate=yes"]
    twice = (
        f"for n in 1 2; do {box.runner} --workspace /project/man --policy strict true || exit; done"
    )
    result = run([*service, "sh", "-c", f"{twice}; cat /proc/self/cgroup"])
    assert re.search(r"\.service/supervisor$", result.stdout), result.stderr


def test_user_namespaces_turned_off():
    setting = Path("/proc/sys/kernel/unprivileged_userns_clone")
    before = setting.read_text()
    setting.write_text("0")
    try:
        with new_box(other_user=True) as box:
            assert "unprivileged_userns_clone" in box.refusal()
    finally:
        setting.write_text(before)


def test_no_cgroup_or_directory_is_left(box):
    """By this test, or by any that ran in this guest before it."""

    def leftovers():
        places = ["/sys/fs/cgroup", "/var/tmp", "/tmp"]
        return run(["find", *places, "-name", "testcell-run-*"]).stdout

    with box.started("echo ready; sleep 600") as process:
        process.stdout.readline()
        assert "/sys/fs/cgroup/" in leftovers() and "/var/tmp/" in leftovers()
    assert eventually(lambda: not leftovers()), leftovers()
