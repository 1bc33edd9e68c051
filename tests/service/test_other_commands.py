"""batch, mcp and grade honour TESTCELL_VIA."""

import json
import sys
from pathlib import Path

from service.server import SHELL
from support import cli
from support.benchmark import Benchmark, scores, write_lines


def commands_logged(service, count):
    return sorted(line.split()[4] for line in service.jobs(count))


def test_batch(serve, make_repo, tmp_path):
    service, repo, results = serve(), make_repo(SHELL), tmp_path / "results"
    good, bad = (str(repo.patch({"value.txt": text})) for text in ("11\n", "2\n"))
    repo.commit({"value.txt": "later\n"})
    common = {"repo": str(repo.path), "base": "HEAD~"}
    jobs = [
        {"id": "good", "patch": good, "FAIL_TO_PASS": ["value"], **common},
        {"id": "bad", "patch": bad, **common},
        {"id": "absent", "patch": good, "FAIL_TO_PASS": ["no such test"], **common},
    ]
    batch = ["batch", write_lines(tmp_path / "jobs", jobs), "--results", results]
    for flags, via, cause in (([], "/nonexistent", "nonexistent"), (["--ro=/opt"], None, "--ro")):
        refused = cli(*batch, *flags, env={"TESTCELL_VIA": via or service.socket})
        assert refused.returncode == 2 and cause in refused.stderr and not results.exists()
    assert cli(*batch, env={"TESTCELL_VIA": service.socket}).returncode == 0
    verdicts = {r["id"]: r["verdict"] for r in map(json.loads, results.read_text().splitlines())}
    assert verdicts == {"good": "MERGE", "bad": "REJECT", "absent": "REJECT"}
    assert commands_logged(service, 4) == ["admit", "gate", "gate", "gate"]


def test_mcp(serve, make_repo):
    service, repo = serve(), make_repo(SHELL)
    arguments = {"patch": repo.patch({"value.txt": "2\n"}).read_text()}
    params = {"name": "gate", "arguments": arguments}
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    result = cli("mcp", input=f"{call}\n", cwd=repo.path, env={"TESTCELL_VIA": service.socket})
    assert json.loads(result.stdout)["result"]["structuredContent"]["verdict"] == "REJECT"
    assert commands_logged(service, 1) == ["gate"]


def test_grade(serve, tmp_path, monkeypatch):
    service, benchmark = serve(), Benchmark(tmp_path)
    monkeypatch.setenv("TESTCELL_VIA", str(service.socket))
    predictions = {"right": benchmark.change("qty * price"), "wrong": benchmark.change("qty")}
    environments = [{"prefix": sys.base_prefix}] if sys.base_prefix == "/usr" else None
    results = benchmark.grade(
        [benchmark.task()], predictions, "--jobs=1", environments=environments
    )
    assert sorted(scores(results).values()) == [("resolved", "MERGE"), ("unresolved", "REJECT")]
    assert commands_logged(service, 3) == ["admit", "grade", "grade"]


def test_grade_takes_only_the_environments_that_the_policy_shows(serve, tmp_path, monkeypatch):
    benchmark, shown, private = Benchmark(tmp_path), tmp_path / "shown", tmp_path / "private"
    for prefix in (shown / "venv", private):
        (prefix / "bin").mkdir(parents=True)
        (prefix / "bin/python3").symlink_to(Path(sys.executable).resolve())
    (shown / "link").symlink_to(private)
    monkeypatch.setenv("TESTCELL_VIA", str(serve(ro=[str(shown)]).socket))
    task, predictions = benchmark.task(), {"right": benchmark.change("qty * price")}

    def result_with(**entry):
        benchmark.results.unlink(missing_ok=True)
        (result,) = benchmark.grade([task], predictions, environments=[entry]).values()
        return result

    assert result_with(prefix=str(shown / "venv"))["resolved"]
    for entry in ({"prefix": private}, {"prefix": shown / "link"}, {"rootfs": private}):
        cause = result_with(**{key: str(path) for key, path in entry.items()})["cause"]
        assert "the policy's ro" in cause
    assert "HOME=VALUE" in result_with(env=["HOME"])["cause"]
