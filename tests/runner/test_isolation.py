"""Each probe fails inside, and has a control that succeeds without the sandbox."""

import errno
import os
import platform
import pty
import select
import socket
import tty
from pathlib import Path

import pytest
from runner.box import python

CANARY = "canary-7f3a"


def assert_blocked(box, probe, *flags, **options):
    inside = box.run(probe, *flags, **options)
    assert inside.returncode != 0 and box.report["outcome"] == "exited", inside.stderr
    control = box.outside(probe, **options)
    assert control.returncode == 0, control.stderr


def test_host_environment(box):
    assert_blocked(box, 'test -n "$UNLISTED"', env={"UNLISTED": CANARY})
    assert_blocked(
        box,
        "grep -qs UNLISTED= /proc/[0-9]*/environ || grep -qs UNLISTED= /proc/1/environ",
        env={"UNLISTED": CANARY},
    )


def test_environment_is_the_allowlist(box):
    said = box.output(["env"], "--env", "ASKED", env={"ASKED": "1", "LC_TIME": "C", "OTHER": "1"})
    names = {line.split("=")[0] for line in said.splitlines()}
    assert {"PATH", "HOME", "TMPDIR", "ASKED", "LC_TIME"} <= names and "OTHER" not in names


@pytest.mark.parametrize("request_", ["GITHUB_TOKEN", f"DB=postgres://u:{CANARY}@host/db"])
def test_secret_variable_is_refused(box, request_):
    message = box.refusal("--env", request_, env={"GITHUB_TOKEN": CANARY})
    assert "secret" in message and CANARY not in message


def test_host_home(box):
    (box.home / ".git-credentials").write_text(CANARY)
    assert_blocked(box, ["cat", box.home / ".git-credentials"])


def test_host_workspace_is_never_written(box):
    box.write({"kept": "old", "removed": ""})
    probe = "echo new > kept; rm removed; touch added"
    box.output(probe)
    assert sorted(os.listdir(box.workspace)) == ["kept", "removed"]
    assert (box.workspace / "kept").read_text() == "old"
    box.outside(probe)
    assert sorted(os.listdir(box.workspace)) == ["added", "kept"]


def test_system_is_read_only(box):
    """A control must not write to the host's /usr, so the probe asks for the mount's flags."""
    probe = "import os, sys; sys.exit(bool(os.statvfs('{}').f_flag & os.ST_RDONLY))"
    assert box.outside(python(probe.format("."))).returncode == 0
    for path in ("/", "/usr", "/etc/passwd"):
        assert box.run(python(probe.format(path))).returncode == 1
    assert "Read-only" in box.run("touch /usr/probe").stderr


def test_shown_paths_are_read_only(box):
    shown = box.directory("shown", {"file": "", "single": ""})
    assert_blocked(box, f"echo x > {shown}/file", "--ro", shown)
    assert_blocked(box, f"echo x > {shown}/single", "--ro", shown / "single")


def test_host_loopback(box):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert_blocked(
            box, python(f"import socket; socket.create_connection({server.getsockname()})")
        )


@pytest.mark.parametrize("place", ["workspace", "shown", "abstract"])
def test_host_unix_socket(box, place):
    shown = box.directory("shown")
    address = f"\0{box.path}" if place == "abstract" else str(box.path / place / "socket")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        probe = python(f"import socket; socket.socket(socket.AF_UNIX).connect({address!r})")
        assert_blocked(box, probe, "--ro", shown)


def test_host_process(box):
    assert_blocked(box, f"cat /proc/{os.getpid()}/cmdline")
    assert box.output("cd /proc; echo [0-9]*") == "1 3\n"


def test_inherited_descriptor(box):
    with open(box.path / "file", "w") as file:
        assert_blocked(box, f"test -L /proc/self/fd/{file.fileno()}", pass_fds=[file.fileno()])
    assert box.output(["ls", "/proc/self/fd"]).split() == ["0", "1", "2", "3"]


def test_input_file_cannot_be_reopened(box):
    path = box.path / "input"
    path.write_text("old")
    with open(path) as file:
        box.run("echo new > /dev/stdin", stdin=file)
        assert path.read_text() == "old"
        box.outside("echo new > /dev/stdin", stdin=file)
        assert path.read_text() == "new\n"


def test_init_is_out_of_reach(box):
    assert box.run("ls /proc/1/fd").returncode != 0
    assert box.output("kill -KILL 1 || true; kill -STOP 1 || true; echo alive") == "alive\n"


def test_no_privileges(box):
    status = dict(line.split(":\t") for line in box.output("cat /proc/self/status").splitlines())
    assert {int(status[f"Cap{kind}"], 16) for kind in ("Inh", "Prm", "Eff", "Bnd", "Amb")} == {0}
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert set(status["Uid"].split()) == {"1000"}


def test_never_root_on_the_host_and_in_new_namespaces(box):
    def child_of(pid):
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[-1]

    kinds = ["user", "mnt", "pid", "net", "ipc", "uts", "cgroup"]
    with box.started(f"cd /proc/self/ns; readlink {' '.join(kinds)}; exec sleep 60") as process:
        for kind in kinds:
            assert process.stdout.readline().decode().strip() != os.readlink(
                f"/proc/self/ns/{kind}"
            )
        status = Path(f"/proc/{child_of(child_of(process.pid))}/status").read_text()
    for line in status.splitlines():
        assert not line.startswith(("Uid:", "Gid:")) or "0" not in line.split()


def test_nothing_says_whose_sandbox_it_is(box):
    said = box.output(
        "env; uname -n; id; cd /proc; cat 1/cmdline 1/comm self/cgroup self/mountinfo /etc/passwd"
    )
    said = said.replace(str(box.path), "")
    assert "testcell" not in said and "sandbox" not in said


def test_terminal_is_not_handed_over(box):
    probe = python("""
        import fcntl, os, termios
        print(os.isatty(0))
        for fd in (0, os.openpty()[1]):
            try: fcntl.ioctl(fd, termios.TIOCSTI, b"x")
            except OSError as error: print(error.errno)
    """)
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    try:
        assert box.output(probe, stdin=theirs).split() == ["False", "1", "1"]
        assert not select.select([theirs], [], [], 0)[0]
        assert box.outside("test -t 0", stdin=theirs).returncode == 0
    finally:
        os.close(ours)
        os.close(theirs)


# x86-64 numbers. Without the filter each call gets another answer, and none has any effect.
REFUSED_CALLS = {
    "unshare(NEWUSER)": ((272, 0x10000001), errno.EPERM),
    "clone(NEWUSER|FS)": ((56, 0x10000200), errno.EPERM),
    "clone3": ((435, 0, 0), errno.ENOSYS),
    "setns": ((308, -1, 0), errno.EPERM),
    "mount": ((165, 0, 0, 0, 0, 0), errno.EPERM),
    "open_tree": ((428, -1, 0, 0), errno.ENOSYS),
    "bpf": ((321, 9999, 0, 0), errno.EPERM),
    "keyctl": ((250, 9999), errno.EPERM),
    "io_uring_enter": ((426, -1, 0, 0, 0, 0, 0), errno.ENOSYS),
    "perf_event_open": ((298, 0, 0, 0, 0, -1), errno.EPERM),
    "userfaultfd": ((323, -1), errno.EPERM),
    "TIOCSTI, high bits": ((16, -1, 0x1_0000_5412), errno.EPERM),
    "TIOCLINUX": ((16, -1, 0x541C), errno.EPERM),
    "AF_PACKET": ((41, 17, 0xFFFF, 0), errno.EAFNOSUPPORT),
    "AF_VSOCK, high bits": ((41, 1 << 32 | 40, 0xFFFF, 0), errno.EAFNOSUPPORT),
    "AF_KEY": ((41, 15, 0xFFFF, 0), errno.EAFNOSUPPORT),
    "AF_TIPC pair": ((53, 30, 0xFFFF, 0, 0), errno.EAFNOSUPPORT),
    "netfilter": ((41, 16, 0xFFF3, 12), errno.EPROTONOSUPPORT),
    "SCTP": ((41, 2, 0xFFF1, 132), errno.EPROTONOSUPPORT),
}
only_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@only_x86
def test_refused_calls(box):
    probe = python(f"""
        import ctypes
        libc = ctypes.CDLL(None, use_errno=True)
        for call in {[call for call, _ in REFUSED_CALLS.values()]}:
            print(ctypes.get_errno() if libc.syscall(*map(ctypes.c_long, call)) < 0 else 0)
    """)
    inside = dict(zip(REFUSED_CALLS, map(int, box.output(probe).split())))
    assert inside == {name: number for name, (_, number) in REFUSED_CALLS.items()}
    # A kernel that lacks a call, or a container's own filter, can make a few answers agree.
    control = dict(zip(REFUSED_CALLS, map(int, box.outside(probe).stdout.split())))
    assert sum(control[name] != inside[name] for name in inside) > len(inside) / 2


@only_x86
def test_other_abi_is_refused(box):
    probe = python("""
        import ctypes, mmap
        page = mmap.mmap(-1, 4096, prot=7)
        page.write(b"\\xb8\\x14\\0\\0\\0\\xcd\\x80\\xc3")  # the i386 getpid
        print(ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(page)))())
    """)
    control = box.outside(probe)
    if control.returncode != 0:
        pytest.skip("this kernel has no i386 calls")
    assert int(control.stdout) > 0 and int(box.output(probe)) == -errno.ENOSYS


def test_landlock_is_a_second_wall(box):
    """Signalling init is something that only Landlock refuses."""
    result = box.run("kill -0 1")
    if box.report["landlock"] < 6:
        pytest.skip("needs Landlock's signal scope")
    assert result.returncode != 0
    assert box.output("sleep 5 & kill -0 $!") == ""
