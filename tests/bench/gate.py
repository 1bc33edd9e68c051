"""The gate's wall time against one bare run of the suite, and its own work on a huge tree."""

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
# Real work in the changed function, so that measuring its coverage has its full cost.
BUSY_TESTS = """
    import pytest

    from fines import fine


    @pytest.mark.parametrize("part", range(100))
    def test_sum(part):
        assert sum(fine(day % 50) for day in range({calls})) > 0
    """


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


def five_second_suite(scratch):
    repo = Repo(scratch / "busy", {**PYTHON, "tests/test_busy.py": BUSY_TESTS.format(calls=50000)})
    calls = 50000
    for _ in range(3):
        calls = int(calls * 5 / seconds(lambda: bare(repo)))
        repo.commit({"tests/test_busy.py": BUSY_TESTS.format(calls=calls)})
    patch, cache = repo.patch(harmless(repo)), scratch / "cache"
    rounds = []
    for _ in range(ROUNDS):
        shutil.rmtree(cache, ignore_errors=True)
        alone = seconds(lambda: bare(repo))
        cold, warm = (seconds(lambda: gate(repo, patch, cache)) for _ in range(2))
        rounds.append((alone, cold / alone, warm / alone))
    alone, cold, warm = map(statistics.median, zip(*rounds))
    print(f"gate, cold cache, against a bare run of {alone:.1f} s: {cold:.2f} (target 1.6 or less)")
    print(f"gate, base cached, against the same: {warm:.2f} (target 1.25 or less)")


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
    five_second_suite(Path(directory))
    huge_repository(Path(directory))
