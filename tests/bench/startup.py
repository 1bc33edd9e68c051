"""What the sandbox costs: start-up beside bubblewrap, a real suite, and the supervisor's memory.

The commands of a comparison take turns, and a figure is the ratio of their medians.
"""

import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import RUNNER

ROUNDS = int(os.environ.get("ROUNDS", "300"))
QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "check": True}


def show(measure, value, target):
    print(f"{measure:<58} {value:<28} {target}", flush=True)


def compare(measure, ours, theirs, target, rounds=ROUNDS, **options):
    times = [], []
    for turn in range(rounds + 1):
        for side in (turn % 2, 1 - turn % 2):
            started = time.perf_counter()
            subprocess.run((ours, theirs)[side], **QUIET, **options)
            times[side].append(1000 * (time.perf_counter() - started))
    first, second = (statistics.median(side[1:]) for side in times)
    show(
        measure,
        f"{first / second:.2f} ({first:.1f} / {second:.1f} ms)",
        f"target {target} or less" if target else "",
    )


def sandboxed(workspace, *command, flags=()):
    return [RUNNER, "--workspace", workspace, *flags, "--", *command]


def links_into_usr(*paths):
    links = filter(os.path.islink, paths)
    return [word for link in links for word in ("--symlink", os.readlink(link), link)]


def bubblewrap_like_ours(workspace):
    """The mounts and links that a sandbox of ours really has, in bubblewrap's terms."""
    argv = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session"]
    argv += ["--proc", "/proc", "--dev", "/dev"]
    for line in subprocess.check_output(
        sandboxed(workspace, "cat", "/proc/mounts"), text=True
    ).splitlines():
        _, path, _, options, *_ = line.split()
        if path == str(workspace):
            argv += ["--bind", path, path]
        elif path.startswith(("/usr", "/etc", "/sys/devices")):
            argv += ["--ro-bind", path, path]
        elif options.startswith("rw") and not path.startswith(("/dev", "/proc")):
            argv += ["--tmpfs", path]
    argv += links_into_usr("/bin", "/sbin", "/lib", "/lib32", "/lib64")
    return [*argv, "--chdir", workspace, "/bin/true"]


def short_bubblewrap(workspace):
    """The command that people type."""
    argv = ["bwrap", "--unshare-all", "--ro-bind", "/usr", "/usr", "--ro-bind", "/etc", "/etc"]
    argv += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", workspace, workspace]
    return [*argv, *links_into_usr("/bin", "/lib", "/lib64"), "/bin/true"]


def start_up(scratch):
    tiny, wide, large = scratch / "tiny", scratch / "wide", scratch / "large"
    tiny.mkdir()
    report = json.loads(
        subprocess.check_output(sandboxed(tiny, "true", flags=["--report", "/dev/stdout"]))
    )
    placed = " and a cgroup" if report["enforcement"]["memory"] == "cgroup" else ""
    true, plain = sandboxed(tiny, "/bin/true"), []
    if placed and os.geteuid() != 0:
        placed, plain = "", ["env", "XDG_RUNTIME_DIR=/nonexistent"]
        compare("start-up with a cgroup / without", ["env", *true], plain + true, None)
    for peer, command, target in (
        ("short bubblewrap", short_bubblewrap, 0.9),
        ("bubblewrap, same mounts", bubblewrap_like_ours, 0.7),
    ):
        measure = f"start-up with seccomp{placed} / {peer}"
        if shutil.which("bwrap"):
            compare(measure, plain + true, plain + command(tiny), target)
        else:
            show(measure, "SKIPPED", "needs bubblewrap")
    wide.mkdir()
    for file in range(1000):
        os.mknod(wide / f"case_{file}.txt")
    compare(
        "start-up with 1,000 entries at the top / none", sandboxed(wide, "/bin/true"), true, 1.1
    )
    for directory in range(100):
        (large / str(directory)).mkdir(parents=True)
        for file in range(1000):
            os.mknod(large / str(directory) / str(file))
    compare("start-up in 100,000 files / in none", sandboxed(large, "/bin/true"), true, 1.2)


def real_suite(scratch):
    measure, package = "toolz's suite inside / outside", importlib.util.find_spec("toolz")
    if not package:
        return show(measure, "SKIPPED", "needs python3-toolz")
    project = scratch / "suite"
    shutil.copytree(Path(package.origin).parent, project / "toolz")
    suite = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "toolz"]
    # The first run outside leaves bytecode for both.
    subprocess.run(suite, cwd=project, **QUIET)
    return compare(
        measure, sandboxed(project, *suite), suite, 1.05, max(ROUNDS // 20, 3), cwd=project
    )


def supervisor_memory(scratch):
    flood = "head -c 1G /dev/zero; head -c 64M /dev/zero >&2"
    for measure, script in (("when idle", "true"), ("while the command prints 1 GiB", flood)):
        argv = sandboxed(scratch / "tiny", "sh", "-c", f"{script}; exec sleep 600")
        with open(scratch / "errors", "w") as errors:
            process = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors
            )
        while process.poll() is None and not is_sleeping(process.pid):
            time.sleep(0.2)
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.terminate()
        process.wait()
        peak = int(status.split("VmHWM:")[1].split()[0])
        show(f"supervisor's peak memory {measure}", f"{peak / 1024:.1f} MiB", "target under 4 MiB")


def is_sleeping(pid):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return Path(f"/proc/{pid}/comm").read_text() == "sleep\n" or any(map(is_sleeping, children))
    except OSError:
        return False


with tempfile.TemporaryDirectory() as temporary:
    for part in (start_up, real_suite, supervisor_memory):
        part(Path(temporary).resolve())
