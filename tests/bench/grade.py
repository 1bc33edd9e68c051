"""The throughput of `grade` beside the same tests bare, and the disk that it uses.

The project is toolz, as Debian installs it, with a bug that the hidden tests find. Three
predictions in ten mend it, which is about the share among the published ones.
"""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import TESTCELL, run
from support.benchmark import Benchmark

PREDICTIONS = int(os.environ.get("PREDICTIONS", "60"))
WIDTH = 2
SOURCE, HIDDEN = "toolz/itertoolz.py", "toolz/tests/test_hidden.py"
RIGHT, BUG = "return next(iter(seq))", "return next(iter(seq)) or None"
TEST = "from toolz import first\n\n\ndef test_zero():\n    assert first([0]) == 0\n"
PYTEST = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]


def timed(action):
    """Its wall time, and the CPU time of its children."""
    before = os.times()
    action()
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def bare_runs(tree, count):
    with ThreadPoolExecutor(WIDTH) as pool:
        assert not any(pool.map(lambda _: run(PYTEST, cwd=tree).returncode, range(count)))


def make_task(scratch):
    shop = Benchmark(scratch, {".gitignore": "__pycache__\n"}, "pytoolz/toolz")
    package = Path(importlib.util.find_spec("toolz").origin).parent
    shutil.copytree(package, shop.repo.path / "toolz", ignore=shutil.ignore_patterns("__pycache__"))
    bare = shutil.copytree(shop.repo.path, scratch / "bare")
    (bare / HIDDEN).write_text(TEST)
    shop.repo.commit(shop.repo.edit(SOURCE, RIGHT, BUG))
    lines = run([*PYTEST, "-rp"], cwd=shop.repo.path).stdout.splitlines()
    passing = [line.split()[1] for line in lines if line.startswith("PASSED")]

    def patch(new):
        return shop.diff(shop.repo.edit(SOURCE, BUG, new))

    task = shop.task(
        {HIDDEN: TEST},
        patch=patch(RIGHT),
        FAIL_TO_PASS=[f"{HIDDEN}::test_zero"],
        PASS_TO_PASS=passing,
    )
    patches = {
        f"model{n}": patch(f"return (next(iter(seq)), {n})[0]{'' if n % 10 < 3 else ' or None'}")
        for n in range(PREDICTIONS)
    }
    return shop, bare, task, patches


def kibibytes(*paths):
    return [int(line.split()[0]) for line in run(["du", "-sk", *paths]).stdout.splitlines()]


def disk(arguments, temporary):
    """The most that the task's directory and one job's held at any time."""
    task = job = 0
    argv = [TESTCELL, *arguments]
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            spaces = list(temporary.iterdir())
            tasks = [space for space in spaces if (space / "0").exists()]
            task = max([task, *kibibytes(*tasks, os.devnull)])
            job = max([job, *kibibytes(*set(spaces) - set(tasks), os.devnull)])
            time.sleep(0.1)
    return task, job


def main(scratch):
    shop, bare, task, patches = make_task(scratch)
    environments = [{"prefix": sys.prefix}]
    given = [task], patches, "--jobs", str(WIDTH)
    bare_runs(bare, 1)  # for its bytecode
    # Half before and half after, since a machine's speed drifts.
    first = timed(lambda: bare_runs(bare, PREDICTIONS // 2))
    wall, cpu = timed(lambda: shop.grade(*given, environments=environments))
    last = timed(lambda: bare_runs(bare, PREDICTIONS - PREDICTIONS // 2))
    for name, result in shop.read().items():
        assert result["resolved"] == (int(name.split("model")[1]) % 10 < 3), result
    alone, alone_cpu = first[0] + last[0], first[1] + last[1]
    print(
        f"grade of {PREDICTIONS} predictions, throughput against the bare tests: "
        f"{alone / wall:.2f} ({alone:.0f} s / {wall:.0f} s; by CPU time {alone_cpu / cpu:.2f}; "
        "target 0.9 or more)"
    )
    shop.results.unlink()
    builds = scratch / "cache/testcell/builds"
    cached = kibibytes(builds)[0]
    few = shop.arguments([task], dict(list(patches.items())[:4]), environments=environments)
    for_task, for_job = disk(few, scratch / "tmp")
    print(
        f"grade's disk: {for_task} KiB for each task, {cached} KiB of bytecode in the cache, "
        f"{for_job} KiB for each job"
    )


with tempfile.TemporaryDirectory() as directory:
    os.environ["XDG_CACHE_HOME"] = f"{directory}/cache"
    os.environ["TMPDIR"] = f"{directory}/tmp"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # The bare tests get their caches too.
    os.mkdir(os.environ["TMPDIR"])
    main(Path(directory))
