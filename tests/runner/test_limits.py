"""Every load here is bounded by itself. Which mechanism stops it depends on the host."""

import os
import subprocess

import pytest
from runner.box import TIMEOUTS, eventually, processes_with, python

HOGS = {
    "heap": "kept = [b'x' * (8 << 20) for _ in range(24)]",
    "shared": "m = mmap.mmap(-1, 192 << 20); [m.write(b'x' * (1 << 20)) for _ in range(192)]",
    "memfd": "fd = os.memfd_create('m'); [os.write(fd, b'x' * (1 << 20)) for _ in range(192)]",
    "children": "os.fork(); os.fork(); os.fork(); kept = b'x' * (24 << 20)",
}


def assert_ended_by(box, result, outcome, flag):
    assert (box.report["outcome"], result.returncode) == (
        outcome,
        124 if outcome == "timeout" else 137,
    )
    assert flag in box.report["message"] and box.report["message"] in result.stderr


@pytest.mark.parametrize("kind", HOGS)
def test_memory_hog(box, kind):
    result = box.run(
        python(f"import mmap, os, time; {HOGS[kind]}; time.sleep(200)"), "--memory", "96M"
    )
    assert_ended_by(box, result, "memory", "--memory")


def test_reserved_and_inherited_memory_is_free(box):
    program = python("""
        import mmap, os, time
        reserved = mmap.mmap(-1, 64 << 30, flags=mmap.MAP_PRIVATE, prot=0)
        inherited = b'x' * (40 << 20)
        os.fork(); os.fork()
        time.sleep(0.3)
    """)
    box.output(program, "--memory", "96M")
    assert box.report["peak"]["memory"] >= 40 << 20


@pytest.mark.parametrize(
    "script",
    [
        "head -c 8M /dev/zero > file",
        "for d in . /tmp $HOME /dev/shm /var/tmp; do head -c 250K /dev/zero > $d/f; done; sleep 60",
        "touch $(seq 2000)",
    ],
)
def test_disk_filler(box, script):
    assert_ended_by(box, box.run(script, "--disk", "1M"), "disk", "--disk")


def test_the_whole_quota_can_be_used(box):
    box.output("head -c 1M /dev/zero > /tmp/file", "--disk", "1M")
    assert box.report["peak"]["disk"] == 1 << 20


def test_file_size(box):
    result = box.run("exec head -c 2M /dev/zero > file", "--file-size", "1M")
    assert result.returncode == 153 and "--file-size" in box.report["message"]


def test_forks_past_the_limit_fail(box):
    program = python("""
        import os, time
        for made in range(50):
            try:
                if os.fork() == 0: time.sleep(60)
            except BlockingIOError:
                print(made, flush=True); time.sleep(1); os._exit(1)
    """)
    with box.started("sleep 60 & sleep 60 & echo ready; wait") as neighbour:
        neighbour.stdout.readline()
        result = box.run(program, "--pids", "10")
    assert result.stdout == "9\n" and "--pids" in result.stderr


def test_processors(box):
    said = box.output("nproc; cat /sys/fs/cgroup/cpu.max || true", "--cpus", "1").splitlines()
    if box.report["enforcement"]["cpus"] == "cgroup":
        assert said[1] == "100000 100000"
    else:
        assert said[0] == "1"


def test_strict_needs_a_cgroup(box):
    box.output("true")
    if box.report["enforcement"]["cpus"] == "cgroup":
        box.output("true", "--policy", "strict")
    else:
        assert "requires a cgroup" in box.refusal("--policy", "strict")


def test_timeout(box):
    result = box.run("trap '' TERM; setsid sleep 60 & sleep 60", "--timeout", "200ms")
    assert_ended_by(box, result, "timeout", "--timeout")


def test_timeout_holds_while_nobody_reads_the_output(box):
    marker = f"stalled-{os.getpid()}"
    for timeout in TIMEOUTS:
        with box.started(["sh", "-c", "exec yes $0-$0", marker], "--timeout", timeout) as process:
            if process.stdout.read(1):
                assert eventually(lambda: not processes_with(f"{marker}-{marker}"), 90)
                process.stdout.read()
                assert process.wait() == 124
                return
    pytest.fail("the command never printed")


@pytest.mark.parametrize("count", [100, 277, 278, 100_000])
def test_output_keeps_its_start_and_end(box, count):
    whole = "".join(f"{n}\n" for n in range(1, count + 1))
    result = box.run(f"seq {count}; echo short >&2", "--max-output", "1000")
    assert result.stderr == "short\n"
    assert box.report["output"] == {
        "stdout_bytes": len(whole),
        "stderr_bytes": 6,
        "truncated": len(whole) > 1000,
    }
    if len(whole) <= 1000:
        assert result.stdout == whole
    else:
        marker = (
            f"\n[... {len(whole) - 1000} bytes of output dropped; --max-output keeps more ...]\n"
        )
        assert result.stdout == whole[:500] + marker + whole[-500:]


def test_streams_are_live_in_both_directions(box):
    with box.started(["cat"], "--max-output", "1T", stdin=subprocess.PIPE, bufsize=0) as process:
        for byte in (b"\0", b"\xff"):
            process.stdin.write(byte)
            assert process.stdout.read(1) == byte


def test_large_input(box):
    assert box.output("wc -c", input="x" * 3_000_000) == "3000000\n"


def test_unread_input_is_left_in_a_file(box):
    (box.path / "input").write_text("first\nsecond\n")
    with open(box.path / "input") as file:
        assert box.output("read line; echo $line", stdin=file) == "first\n"
        assert file.read() == "second\n"


def test_one_destination_keeps_the_order_of_lines(box):
    with box.started(
        "for n in 1 3 5; do echo $n; echo $((n + 1)) >&2; done", stderr=subprocess.STDOUT
    ) as process:
        assert process.stdout.read() == b"1\n2\n3\n4\n5\n6\n"


def test_closed_output_is_a_broken_pipe(box):
    with box.started(["yes"]) as process:
        process.stdout.close()
        assert process.wait() == 141
