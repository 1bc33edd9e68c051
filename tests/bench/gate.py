"""The gate's time on a new Go module, and its own work on a huge tree."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support import Record, Repo, cli, run
from support.library import PYTHON, harmless

ROUNDS = 5
GO_TEST = 'package lib\nimport "testing"\nfunc TestOne(t *testing.T) { One() }\n'


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def bare(repo):
    result = run([sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"], cwd=repo.path)
    assert result.returncode == 0, result.stdout


def gate(repo, patch, cache):
    env = {"XDG_CACHE_HOME": cache, "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
    record = Record.of(cli("gate", repo.path, patch, "--json", env=env))
    assert record.verdict == "MERGE", record
    return record


def new_go_module(scratch):
    """The first module shows the toolchain to the cache."""
    times = []
    for number in range(ROUNDS + 1):
        files = {
            "go.mod": f"module example.invalid/lib{number}\n\ngo 1.19\n",
            "lib.go": "package lib\nfunc One() int { return 1 }\n",
            "lib_test.go": GO_TEST,
        }
        repo = Repo(scratch / f"go{number}", files)
        patch = repo.patch(repo.edit("lib.go", "return 1", "return 2 - 1"))
        start = time.perf_counter()
        record = repo.gate(patch, env={"XDG_CACHE_HOME": scratch / "go-cache"})
        times.append(time.perf_counter() - start)
        assert record.verdict == "MERGE", record
    version = run(["go", "env", "GOVERSION"]).stdout.strip()
    median = statistics.median(times[1:])
    print(
        f"a new Go module on {version}: {median:.2f} s (target under 2 s); first {times[0]:.1f} s"
    )


def huge_repository(scratch):
    data = {f"data/{n // 200}/{n}.txt": f"{n}\n".encode() for n in range(100_000)}
    repo = Repo(scratch / "huge", {**PYTHON, **data, "pytest.ini": "[pytest]\ntestpaths = tests\n"})
    patch, own_work = repo.patch(harmless(repo)), []
    for _ in range(ROUNDS):
        shutil.rmtree(scratch / "cache", ignore_errors=True)
        whole = seconds(lambda: gate(repo, patch, scratch / "cache"))
        own_work.append(whole - seconds(lambda: bare(repo)))
    median = statistics.median(own_work)
    print(f"gate's own work on 100,000 files, cold cache: {median:.2f} s (target under 2 s)")


os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
with tempfile.TemporaryDirectory() as directory:
    new_go_module(Path(directory))
    huge_repository(Path(directory))
