"""A step that fails stops the run. strace makes each fail, so the program needs no hook for it."""

import collections
import re

from support import is_sanitized, needs

pytestmark = needs("strace")

STEPS = """
    setgroups setresuid setresgid setns setsid sethostname unshare open_tree move_mount mount
    mount_setattr pivot_root umount2 chdir sendto sched_setaffinity prlimit64 capset prctl
    landlock_create_ruleset landlock_add_rule landlock_restrict_self close_range dup2 dup3
    socketpair pipe2 fchown
""".split()
# Mere questions; the mapping of owners, which only widens access; and all but one of a kind.
SKIPPED = re.compile(
    r"VERSION|CAPBSET_READ|prlimit64\(0, \w+, NULL|= -1 E|IDMAP|CAPBSET_DROP, (?!CAP_KILL)"
)


def injecting(box, call, when=1, error="EPERM"):
    return box.strace("-e", call, "-e", f"inject={call}:error={error}:when={when}")


def test_each_step(box):
    box.write({".env": ""})
    flags = [
        "--layer",
        box.directory("layer"),
        "--ro",
        box.directory("shown"),
        "--collect",
        box.path / "out",
    ]
    box.output(["true"], *flags, prefix=box.strace("-e", ",".join(f"?{call}" for call in STEPS)))
    seen, steps = collections.Counter(), set()
    for line in (box.path / "trace").read_text().splitlines():
        if call := re.match(r"(\d+) +(\w+)\(", line):
            seen[call.groups()] += 1
            if not SKIPPED.search(line):
                steps.add((call[2], seen[call.groups()]))
    # strace counts in each process, and so would fail the sanitizer's own start-up.
    if is_sanitized():
        steps = {step for step in steps if step[0] != "prlimit64"}
    assert len(steps) > 60
    for call, when in sorted(steps):
        result = box.run(["echo", "started"], *flags, prefix=injecting(box, call, when))
        assert (result.returncode, result.stdout) == (125, ""), (call, when, result.stderr)
        assert box.report["outcome"] == "setup-failed"


def test_apparmor_is_named(box):
    loopback = box.refusal(prefix=injecting(box, "sendto"))
    maps = box.refusal(prefix=[*injecting(box, "openat"), "-P", "/proc/self/uid_map"])
    assert "loopback" in loopback and "uid_map" in maps
    assert "apparmor_parser" in loopback and "apparmor_parser" in maps


def test_host_without_user_namespaces(box):
    assert "user.max_user_namespaces" in box.refusal(
        prefix=injecting(box, "clone3", error="ENOSPC")
    )


def test_host_that_filters_clone3(box):
    assert box.output("echo $$", prefix=injecting(box, "clone3", error="ENOSYS")) == "3\n"


def test_host_without_landlock(box):
    box.output("true", prefix=injecting(box, "landlock_create_ruleset", "1+", "ENOSYS"))
    assert box.report["landlock"] == 0
