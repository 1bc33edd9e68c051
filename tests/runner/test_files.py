"""The workspace, layers, shown paths, and what is saved afterwards."""

import os
import re
import shutil
import stat
from pathlib import Path

import pytest
from runner.box import TIMEOUTS, python
from support import Repo, needs, run


def listing(root):
    return sorted(str(path.relative_to(root)) for path in root.rglob("*"))


def test_later_layers_win(box):
    box.write({"a": "0", "b": "0", "c": "0"})
    first, second = box.directory("1", {"b": "1", "c": "1"}), box.directory("2", {"c": "2"})
    assert (
        box.output("cat a b c; pwd", "--layer", first, "--layer", second) == f"012{box.workspace}\n"
    )


def test_kept_changes_are_a_layer(box):
    box.write({"same": "", "edited": "", "removed": "", "tree/old": "", ".env": "secret"})
    kept = box.path / "kept"
    script = """
        echo new > edited; rm -r removed tree; mkdir tree; ln -s /etc/hostname tree/link
        touch -d @1000000 tool; chmod 6755 tool; mkfifo pipe
        mkdir locked; touch locked/file; chmod 0 locked/file locked
    """
    box.output(script, "--keep-changes", kept)
    assert listing(kept) == [
        "edited",
        "locked",
        "locked/file",
        "removed",
        "tool",
        "tree",
        "tree/link",
    ]
    tool = (kept / "tool").stat()
    assert (stat.S_IMODE(tool.st_mode), tool.st_mtime, tool.st_uid) == (
        0o755,
        1000000,
        box.path.stat().st_uid,
    )
    assert (kept / "removed").is_char_device() and (kept / "tree/link").is_symlink()
    said = box.output("ls -A . tree; cat edited", "--layer", kept).split()
    assert said == [".:", "edited", "locked", "same", "tool", "tree", "tree:", "link", "new"]


def test_collect_survives_a_timeout(box):
    out = box.path / "out"
    script = f"ls -A {out}; mkdir {out}/d; echo x > {out}/d/f; echo ready; sleep 600"
    for timeout in TIMEOUTS:
        shutil.rmtree(out, ignore_errors=True)
        result = box.run(script, "--collect", out, "--timeout", timeout)
        if result.stdout:
            break
    assert (result.stdout, result.returncode) == ("ready\n", 124)
    assert (out / "d/f").read_text() == "x\n"


def test_attributes_are_not_saved(box):
    kept = box.path / "kept"
    box.output(
        python("import os; open('f', 'w'); os.setxattr('f', 'user.a', b'1')"),
        "--keep-changes",
        kept,
    )
    assert "user.a" not in os.listxattr(kept / "f")


@pytest.mark.parametrize(
    "script",
    [
        "truncate -s 100M sparse",
        "head -c 600K /dev/zero > a; ln a b; ln a c",
        "mkdir -p $(printf 'd/%.0s' $(seq 270))",
    ],
)
def test_saving_is_bounded(box, script):
    out = box.path / "out"
    result = box.run(f"cd {out}; {script}", "--collect", out, "--disk", "1500K")
    assert box.report["outcome"] == "disk" and "incomplete" in result.stderr
    assert int(run(["du", "-sb", "--exclude=d", out]).stdout.split()[0]) <= 1500 << 10


def test_awkward_and_long_names(box):
    name = "a b,c:d\\é=\n" + "x" * 200
    workspace, layer, shown = (
        box.directory(f"{name}/{kind}{name}", {kind: kind}) for kind in "wls"
    )
    flags = ["--workspace", workspace, "--layer", layer, "--ro", shown]
    assert box.output(["cat", "w", "l", shown / "s"], *flags) == "wls"


def test_private_directories_are_usable(box):
    trees = [
        box.directory(name, {"d/f": name}) for name in ("workspace", "layer", "shown", "single")
    ]
    run(["chmod", "-R", "go=", box.path])
    script = f"cat d/f {trees[2]}/d/f {trees[3]}/d/f; echo > d/f; stat -c %U d/f {trees[2]}/d"
    flags = ["--layer", trees[1], "--ro", trees[2], "--ro", trees[3] / "d/f"]
    assert box.output(script, *flags) == "layershownsingleuser\nuser\n"


@needs("strace")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root maps owners")
@pytest.mark.parametrize("box", ["root"], indirect=True)
def test_file_system_that_root_cannot_map(box):
    box.write({"d/f": "own", ".env": "secret"})
    shown, single = (box.directory(name, {"f": name}) for name in ("shown", "single"))
    run(["chmod", "-R", "go=", box.path])
    flags = ["--ro", shown, "--ro", single / "f"]
    box.output("true", *flags, prefix=box.strace("-e", "mount_setattr", follow=False))
    calls = (box.path / "trace").read_text().split("mount_setattr(")[1:]
    first = next(n for n, call in enumerate(calls, 1) if "IDMAP" in call)
    inject = f"inject=mount_setattr:error=EINVAL:when={first}..{first + 2}"
    prefix = box.strace("-e", inject, follow=False)
    script = f"cat d/f {shown}/f {single}/f; echo > d/f; test ! -e .env; ! chmod 0 {single}/f"
    assert box.output(script, *flags, prefix=prefix) == "ownshownsingle"
    assert (box.path / "trace").read_text().count("INJECTED") == 3


@needs("git")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make another user's files")
def test_workspace_of_another_user(box):
    foreign = box.path.with_name(box.path.name + "-foreign")
    try:
        Repo(foreign, {"d/f": "old\n", "d/.env": ""}).write({".env": "secret"})
        run(["chown", "-R", "4242:4343", foreign])
        assert (
            box.output("echo new > d/f; git status --short", "--workspace", foreign) == " M d/f\n"
        )
    finally:
        shutil.rmtree(foreign)


def test_shown_paths_may_nest_and_repeat(box):
    outer = box.directory("outer", {"inner/file": "x", "project/own": "y"})
    shown = [outer / "inner/file", outer / "inner", outer, outer, outer / "project/own"]
    shown += ["/usr", "/usr/bin", "/usr/local", "/bin/sh", "/etc/passwd"]
    flags = [f"--ro={path}" for path in shown] + ["--workspace", outer / "project"]
    assert box.output("cat ../inner/file own; touch new", *flags) == "xy"


def test_tool_behind_two_symlinks(box):
    tool = box.directory("store/abc-tool/bin", {"tool": "#!/bin/sh\necho works\n"}) / "tool"
    tool.chmod(0o755)
    (box.directory("profiles") / "1").symlink_to("../store/abc-tool")
    (box.path / "current").symlink_to(box.path / "profiles/1")
    path = box.path / "current/bin"
    assert (
        box.output(f"tool; {box.path}/profiles/1/bin/tool", "--ro", path, "--path", path)
        == "works\n" * 2
    )


def test_another_userland(box):
    rootfs = box.directory("rootfs", {"etc/release": "other\n", "etc/passwd": "replaced"})
    for path in ["/bin/cat", *re.findall(r"/\S+", run(["ldd", "/bin/cat"]).stdout)]:
        (rootfs / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, rootfs / path[1:])
    said = box.output(["cat", "/etc/release", "/etc/passwd"], "--rootfs", rootfs)
    assert said.startswith("other\nroot:")
    assert box.run(["/usr/bin/env"], "--rootfs", rootfs).returncode == 127


@needs("strace")
def test_upper_layer_on_disk(box):
    """Failing the first fsetxattr makes the kernel look like one before 6.6."""
    box.write({"tree/old": ""})
    prefix = box.strace("-e", "fsetxattr,mkdir", "-e", "inject=fsetxattr:error=EOPNOTSUPP:when=1")
    box.output("rm -r tree; echo x > new", "--keep-changes", box.path / "kept", prefix=prefix)
    assert box.report["enforcement"]["disk"] == "polling"
    assert listing(box.path / "kept") == ["new", "tree"]
    directory = re.search(
        r'mkdir\("(/[^"]*/testcell-run-\w+)"', (box.path / "trace").read_text().replace("/sys/", "")
    )
    assert not Path(directory[1]).exists()
    for script in (
        "mkdir d; head -c 2M /dev/zero > d/f; chmod 0 d",
        "exec 3> f; rm f; head -c 2M /dev/zero >&3",
    ):
        box.run(f"{script}; sleep 60", "--disk", "1M", prefix=prefix)
        assert box.report["outcome"] == "disk"
    assert "between two readings" in box.report["gaps"]["disk"]


@needs("strace")
def test_a_deleted_file_that_is_only_mapped_counts_on_disk(box):
    """Each file is within the limit, and has lost its name and descriptor before the next."""
    program = python("""
        import ctypes, os, time
        for _ in range(12):
            fd = os.open("file", os.O_RDWR | os.O_CREAT)
            os.posix_fallocate(fd, 0, 30 << 20)
            ctypes.CDLL(None).mmap(None, 4096, 1, 1, fd, 0)
            os.unlink("file")
            os.close(fd)
            time.sleep(0.2)
    """)
    prefix = box.strace("-e", "fsetxattr", "-e", "inject=fsetxattr:error=EOPNOTSUPP:when=1")
    box.run(program, "--disk", "50M", prefix=prefix)
    assert (box.report["enforcement"]["disk"], box.report["outcome"]) == ("polling", "disk")


def test_sys_counts_the_processors_and_names_no_hardware(box):
    online = "cat /sys/devices/system/cpu/online; getconf _NPROCESSORS_CONF; lscpu -p=CPU"
    assert box.output(online) == box.outside(online).stdout
    shown = set(box.output("cd /sys; find . -maxdepth 3 ! -path './fs/cgroup/*'").split())
    system = {f"./devices/system{part}" for part in ("", "/cpu", "/node")}
    assert shown <= {".", "./fs", "./fs/cgroup", "./devices", *system}
    assert box.output("cat /sys/devices/system/cpu/cpu0/topology/ppin 2> /dev/null || true") == ""
    assert "Read-only" in box.run("mkdir /sys/devices/system/cpu/new").stderr


def test_the_workspace_may_come_from_a_copy(box):
    box.write({"file": "original"})
    copy = box.directory("copy", {"file": "copied", ".env": "canary"})
    said = box.output("pwd; ls -A; cat file", "--from-copy", copy)
    assert said.split() == [str(box.workspace), "file", "copied"]
