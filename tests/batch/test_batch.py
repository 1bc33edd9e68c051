"""testcell batch and merge-shards, on a project whose suite is one quick shell script."""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support import ROOT, TESTCELL, cli, run

PROJECT = {
    "greeting.txt": "hello\n",
    "notes.txt": "",
    "tests/run.sh": """
        echo 1..2
        grep -q hello greeting.txt || printf 'not '
        echo ok 1 - greets
        echo ok 2 - idles
        """,
}
COMMAND = "sh tests/run.sh"


@pytest.fixture
def repo(make_repo):
    return make_repo(PROJECT)


def job(name, repo, change, **more):
    return {
        "id": name,
        "repo": str(repo.path),
        "patch": str(repo.patch(change)),
        "test": COMMAND,
        **more,
    }


def write_jobs(tmp_path, jobs):
    path = tmp_path / "jobs.jsonl"
    path.write_text("".join((j if isinstance(j, str) else json.dumps(j)) + "\n" for j in jobs))
    return path


def read_results(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def batch(jobs, *arguments, name="results.jsonl"):
    result = cli("batch", jobs, "--results", jobs.with_name(name), *arguments)
    assert result.returncode == 0, result.stderr
    return result, {record["id"]: record for record in read_results(jobs.with_name(name))}


def test_each_line_gets_its_own_verdict(repo, tmp_path):
    good = job("good", repo, {"notes.txt": "a\n"})
    bad = job("bad", repo, {"greeting.txt": "bye\n"})
    lines = [
        "\ufeff" + json.dumps(good) + "\r",
        bad,
        "",
        "{not json",
        good,
        {**good, "id": 7, "repo": "repo", "patch": Path(good["patch"]).name},
        {**good, "id": "typo", "bsae": "main"},
        {**good, "id": "no-repo", "repo": "nowhere"},
        {**good, "id": "listed", "must_pass": ["greets"]},
        {**good, "id": "unlisted", "FAIL_TO_PASS": ["waves"]},
    ]
    result, results = batch(write_jobs(tmp_path, lines))
    assert {name: record["verdict"] for name, record in results.items()} == {
        "good": "MERGE",
        "bad": "REJECT",
        "line 4": "STOPPED",
        "line 5": "STOPPED",
        7: "MERGE",
        "typo": "STOPPED",
        "no-repo": "STOPPED",
        "listed": "MERGE",
        "unlisted": "REJECT",
    }
    assert 'did you mean "base"' in results["typo"]["cause"]
    assert result.stdout.startswith("9 jobs: 3 MERGE, 0 REVIEW, 2 REJECT, 4 STOPPED")
    assert "[9/9]" in result.stderr
    suites = [record["suites"][0] for record in results.values() if record["suites"]]
    assert [suite["base_cached"] for suite in suites].count(False) == 1


def test_nothing_waives_a_test_that_must_pass(repo, tmp_path):
    bad = job("free", repo, {"greeting.txt": "bye\n"})
    jobs = write_jobs(tmp_path, [bad, {**bad, "id": "bound", "must_pass": ["greets"]}])
    _, results = batch(jobs, "--accept", "regression", "--accept", "results-forged")
    assert (results["free"]["verdict"], results["bound"]["verdict"]) == ("MERGE", "REJECT")


def test_an_id_is_never_rounded(repo, tmp_path):
    good = job(10**15 - 1, repo, {"notes.txt": "a\n"})
    _, results = batch(write_jobs(tmp_path, [good, {**good, "id": 10**15 + 1}]))
    assert set(results) == {10**15 - 1, "line 2"} and "15 digits" in results["line 2"]["cause"]


def test_a_rewritten_jobs_file_stops_the_batch(repo, tmp_path):
    good = job("a1", repo, {"notes.txt": "a\n"})
    os.mkfifo(tmp_path / "slow.diff")
    jobs = write_jobs(tmp_path, [{**good, "patch": "slow.diff"}])
    argv = [TESTCELL, "batch", jobs, "--results", tmp_path / "results.jsonl"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as process:
        with open(tmp_path / "slow.diff", "w") as patch:
            jobs.write_text(jobs.read_text().replace('"a1"', '"b1"'))
            patch.write(Path(good["patch"]).read_text())
        assert "changed while the batch ran" in process.stderr.read()
    assert process.returncode == 2 and not read_results(tmp_path / "results.jsonl")


def test_jobs_share_what_is_steady_and_still_see_what_is_flaky(make_repo, tmp_path):
    toss = "echo 1..13\ngrep -q hello greeting.txt || printf 'not '\necho ok 1 - greets\n"
    for n in range(2, 14):
        toss += (
            f"[ $(od -An -N1 -tu1 /dev/urandom) -lt 150 ] || printf 'not '\necho ok {n} - c{n}\n"
        )
    repo = make_repo({**PROJECT, "tests/run.sh": toss})
    bad = job("", repo, {"greeting.txt": "bye\n"})
    _, results = batch(write_jobs(tmp_path, [{**bad, "id": n} for n in range(6)]), "--jobs", "1")
    found = [{(f["code"], f.get("test")) for f in r["findings"]} for r in results.values()]
    assert all(("regression", "greets") in each for each in found)
    assert any(code == "flaky" for each in found[1:] for code, _ in each)


def test_a_job_can_name_its_base(repo, tmp_path):
    old = job("old", repo, {"greeting.txt": "hello again\n"}, base="HEAD~1")
    repo.commit({"greeting.txt": "oh, hello\n"})
    _, results = batch(write_jobs(tmp_path, [old, {**old, "id": "new", "base": None}]))
    assert (results["old"]["verdict"], results["new"]["verdict"]) == ("MERGE", "REJECT")


def test_it_continues_after_a_half_written_line(repo, tmp_path):
    good = job("", repo, {"notes.txt": "a\n"})
    jobs = write_jobs(tmp_path, [{**good, "id": name} for name in "abc"])
    batch(jobs)
    path = tmp_path / "results.jsonl"
    first, second, _ = path.read_text().splitlines(keepends=True)
    path.write_text(first + second[:40])
    result, results = batch(jobs)
    assert sorted(results) == ["a", "b", "c"] and len(read_results(path)) == 3
    assert path.read_text().startswith(first) and "2 judged now" in result.stdout


def test_killed_ten_times_it_ends_with_one_result_a_job(repo, tmp_path):
    kinds = [job("", repo, {"notes.txt": "a\n"}), job("", repo, {"greeting.txt": "bye\n"})]
    wanted = {f"job-{n}": "REJECT" if n % 8 == 0 else "MERGE" for n in range(40)}
    jobs = write_jobs(tmp_path, [{**kinds[v == "REJECT"], "id": n} for n, v in wanted.items()])
    path, chance = tmp_path / "results.jsonl", random.Random(1)
    for _ in range(10):
        argv = [TESTCELL, "batch", jobs, "--results", path, "--jobs", "2"]
        with subprocess.Popen(
            argv, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        ) as process:
            time.sleep(chance.uniform(0.02, 0.5))
            process.send_signal(chance.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT]))
    batch(jobs)
    assert sorted((r["id"], r["verdict"]) for r in read_results(path)) == sorted(wanted.items())


def test_a_crashed_job_costs_only_itself(repo, tmp_path):
    """The first job waits for ever on a patch that is a FIFO, until the test kills it."""
    good = job("good", repo, {"notes.txt": "a\n"})
    os.mkfifo(tmp_path / "stuck.diff")
    jobs = write_jobs(tmp_path, [{**good, "id": "stuck", "patch": "stuck.diff"}, good])
    argv = [TESTCELL, "batch", jobs, "--results", tmp_path / "results.jsonl", "--jobs", "1"]
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
        children, killed = Path(f"/proc/{process.pid}/task/{process.pid}/children"), set()
        # Open throughout, or the second attempt could read an empty patch and end by itself.
        with open(tmp_path / "stuck.diff", "w"):
            while len(killed) < 2 and process.poll() is None:
                for worker in set(children.read_text().split()) - killed:
                    os.kill(int(worker), signal.SIGKILL)
                    killed.add(worker)
                time.sleep(0.01)
    stuck, other = read_results(tmp_path / "results.jsonl")
    assert process.returncode == 0 and "crashed" in stuck["cause"] and other["verdict"] == "MERGE"


def test_shards_keep_a_base_together_and_merge_whole(make_repo, tmp_path):
    goods = [job("", make_repo(PROJECT, name), {"notes.txt": "a\n"}) for name in "abc"]
    jobs = write_jobs(tmp_path, [{**goods[n % 3], "id": n} for n in range(6)])
    for task in ("1", "2"):
        env = {"SLURM_ARRAY_TASK_ID": task, "SLURM_ARRAY_TASK_MAX": "2", "TESTCELL": TESTCELL}
        assert (
            run([ROOT / "src/slurm/testcell-batch.sbatch", jobs, tmp_path / "out"], env).returncode
            == 0
        )
    shards = sorted((tmp_path / "out").iterdir())
    assert [sorted(r["id"] for r in read_results(s)) for s in shards] == [[0, 2, 3, 5], [1, 4]]
    merged = cli("merge-shards", jobs, *shards, shards[0])
    assert [json.loads(line)["id"] for line in merged.stdout.splitlines()] == list(range(6))
    partial = cli("merge-shards", jobs, shards[0])
    assert (merged.returncode, partial.returncode) == (0, 2) and "2 jobs" in partial.stderr
    older = tmp_path / "older.jsonl"
    older.write_text(shards[1].read_text().replace('"MERGE"', '"REJECT"'))
    conflicting = cli("merge-shards", jobs, older, *shards)
    assert conflicting.returncode == 2 and "another verdict" in conflicting.stderr


@pytest.mark.parametrize(
    "arguments, said",
    [
        (["--results", "jobs.jsonl"], "not a batch's result"),
        (["--results", "out", "--shard", "0/2"], "I from 1 to N"),
        (["--results", "out", "--policy", "absent.json"], "absent.json"),
        ([], "--results"),
    ],
)
def test_bad_usage_loses_nothing(repo, tmp_path, arguments, said):
    jobs = write_jobs(tmp_path, [job("good", repo, {"notes.txt": "a\n"})])
    before = jobs.read_text()
    result = cli("batch", jobs, *arguments, cwd=tmp_path)
    assert result.returncode == 2 and said in result.stderr
    assert jobs.read_text() == before and not (tmp_path / "out").exists()
