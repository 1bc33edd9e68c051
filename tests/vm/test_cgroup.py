"""Needs an ordinary user who has a systemd manager, on a host with cgroup v2."""

import pytest
from runner.box import new_box, python

CGROUP = dict.fromkeys(("cpus", "memory", "pids"), "cgroup")


@pytest.fixture
def box():
    with new_box() as made:
        yield made


def test_user_manager_gives_a_scope(box):
    script = "cd /sys/fs/cgroup; cat memory.max memory.swap.max pids.max"
    assert box.output(script, "--policy", "strict", "--memory", "64M").split() == [
        str(64 << 20),
        "0",
        "513",
    ]
    assert CGROUP.items() <= box.report["enforcement"].items()


def test_command_cannot_raise_its_limits(box):
    assert "Read-only" in box.run("echo max > /sys/fs/cgroup/memory.max").stderr


def test_processor_use_stays_within_the_quota(box):
    spin = python("""
        import os, time
        os.sched_setaffinity(0, range(os.cpu_count()))
        os.fork(); os.fork()
        end = time.monotonic() + 5
        while time.monotonic() < end: pass
    """)

    def share(cpus):
        box.output(spin, "--cpus", cpus)
        times = box.report["times"]
        return (times["user_ms"] + times["system_ms"]) / times["wall_ms"]

    limited, free = share(1), share(2)
    print(f"processors used: {limited:.2f} with --cpus 1, {free:.2f} with --cpus 2")
    assert limited < 1.1 < free


def test_without_a_user_manager_it_falls_back(box):
    env = {"XDG_RUNTIME_DIR": str(box.home)}
    box.output("true", env=env)
    assert box.report["enforcement"]["memory"] == "polling"
    assert "no systemd manager" in box.refusal("--policy", "strict", env=env)
