"""The gate's own work on a repository of 100,000 files, with a test command that does nothing."""

import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from support import TESTCELL

FILES = 100_000
PATCH = "--- a/notes.txt\n+++ b/notes.txt\n@@ -1 +1 @@\n-old\n+new\n"


def make_tree(root):
    for number in range(FILES):
        directory = root / f"d{number // 2000}/d{number // 50}"
        if number % 50 == 0:
            directory.mkdir(parents=True)
        (directory / f"f{number}.txt").write_text("text\n")
    (root / "notes.txt").write_text("old\n")
    # git reads again each file that is no older than its index.
    time.sleep(1)
    for step in ("init -q", "add .", "-c user.name=T -c user.email=t@example.invalid commit -qm T"):
        subprocess.run(["git", "-c", "gc.auto=0", *step.split()], cwd=root, check=True)
    (root / "d1/.env").write_text("A=1\n")


def measure(root, argv):
    """Seconds of wall time and of CPU."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(argv, cwd=root, input=PATCH, text=True, stdout=subprocess.DEVNULL, check=True)
    wall, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "repo")
        make_tree(root)
        os.environ.update(XDG_CACHE_HOME=f"{scratch}/cache", XDG_STATE_HOME=f"{scratch}/state")
        gate = [TESTCELL, "gate", ".", "-", "--test", "true"]
        peer, _ = min(measure(root, ["git", "status"]) for _ in range(3))
        for name, argv, runs, target in (
            ("gate", gate, 3, "under 2 s"),
            ("gate --apply", [*gate, "--apply"], 1, "under 2 s"),
            ("check", [TESTCELL, "check", "--test", "true"], 3, "none"),
        ):
            wall, cpu = min(measure(root, argv) for _ in range(runs))
            figure = f"{wall:.2f} s ({cpu:.2f} s of CPU, {wall / peer:.1f} times git status)"
            print(f"{name} on {FILES:,} files\t{figure}\t{target}", flush=True)


if __name__ == "__main__":
    main()
