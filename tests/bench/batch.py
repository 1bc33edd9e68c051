"""A batch's throughput beside the bare suite, and its memory as the jobs grow tenfold.

The project is toolz, as Debian installs it. Nine patches in ten are harmless, and one has a bug.
"""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import TESTCELL, Repo, run

PATCHES = int(os.environ.get("PATCHES", "200"))
WIDTH = 2
SOURCE, LINE = "toolz/itertoolz.py", "return next(iter(seq))"


def batch(scratch, name, jobs):
    """Its wall time, its own peak memory in KiB, and its verdicts."""
    listing, results = scratch / f"{name}.jsonl", scratch / f"{name}-results.jsonl"
    listing.write_text("".join(json.dumps({"id": n, **job}) + "\n" for n, job in enumerate(jobs)))
    argv = [TESTCELL, "batch", listing, "--results", results, "--jobs", str(WIDTH)]
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.05)
    verdicts = [json.loads(line)["verdict"] for line in results.read_text().splitlines()]
    return time.perf_counter() - start, peak, verdicts


def bare_runs(repo, count):
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    start = time.perf_counter()
    with ThreadPoolExecutor(WIDTH) as pool:
        assert not any(pool.map(lambda _: run(argv, cwd=repo.path).returncode, range(count)))
    return time.perf_counter() - start


def throughput(scratch):
    repo = Repo(scratch / "toolz", {})
    package = Path(importlib.util.find_spec("toolz").origin).parent
    shutil.copytree(package, repo.path / "toolz", ignore=shutil.ignore_patterns("__pycache__"))
    repo.commit({})
    jobs = []
    for n in range(PATCHES):
        edit = (
            f"return next(iter(seq)), {n}" if n % 10 == 9 else f"return (next(iter(seq)), {n})[0]"
        )
        jobs.append({"repo": "toolz", "patch": str(repo.patch(repo.edit(SOURCE, LINE, edit)))})
    # Half before and half after, since a machine's speed drifts.
    alone = bare_runs(repo, PATCHES // 2)
    seconds, _, verdicts = batch(scratch, "toolz", jobs)
    alone += bare_runs(repo, PATCHES - PATCHES // 2)
    assert (len(verdicts), verdicts.count("REJECT")) == (PATCHES, PATCHES // 10), verdicts
    assert verdicts.count("MERGE") == PATCHES - PATCHES // 10, verdicts
    print(
        f"batch of {PATCHES} patches, throughput against the bare suite: {alone / seconds:.2f} "
        f"({alone:.0f} s / {seconds:.0f} s; target 0.8 or more)"
    )


def memory(scratch):
    repo = Repo(scratch / "tiny", {"notes.txt": "a\n"})
    job = {"repo": "tiny", "patch": str(repo.patch({"notes.txt": "b\n"})), "test": "true"}
    few, many = (batch(scratch, str(count), [job] * count)[1] for count in (200, 2000))
    print(f"batch's peak memory, 2,000 jobs against 200: {many / few:.2f} ({many} / {few} KiB)")


with tempfile.TemporaryDirectory() as directory:
    os.environ["XDG_CACHE_HOME"] = f"{directory}/cache"
    os.environ["PATH"] = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    throughput(Path(directory))
    memory(Path(directory))
