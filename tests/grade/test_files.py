"""The forms of the input, bad input, and runs that are interrupted or shared out."""

import json
import subprocess
import time

import pytest
from support import ROOT, TESTCELL, cli, run
from support.benchmark import prediction, scores, write_lines

FORMS = {
    "list": lambda items: json.dumps(items, indent=2),
    "list on one line": json.dumps,
    "map": lambda items: json.dumps({i.pop("instance_id"): i for i in items}, indent=4),
    "lines from Windows": lambda items: "\ufeff" + "\r\n".join(map(json.dumps, items)),
}


@pytest.mark.parametrize("form", FORMS)
def test_published_forms(shop, tmp_path, form):
    tasks, predictions = tmp_path / "tasks.json", tmp_path / "predictions.jsonl"
    tasks.write_text(FORMS[form]([shop.task(instance_id=name) for name in "ab"]))
    predictions.write_text(FORMS[form]([prediction("m", None, name) for name in "ab"]))
    assert scores(shop.grade(tasks, predictions)) == dict.fromkeys(
        ["a m", "b m"], ("empty", "REJECT")
    )


def test_each_bad_line_is_an_error_of_its_own(shop):
    patch = shop.change("qty * price")
    tasks = [
        shop.task(),
        "{not json",
        shop.task(instance_id="lost", base_commit="0123456789" * 4),
        shop.task(instance_id="lists", FAIL_TO_PASS="test_total"),
        shop.task(instance_id="escapes", repo="../repos/acme/shop"),
        shop.task(instance_id="uncloned", repo="acme/other"),
    ]
    names = ["unknown", "lost", "lists", "escapes", "uncloned", "shop-1", "shop-1"]
    predictions = ["[1", *(prediction("m", patch, name) for name in names), prediction("n", 7)]
    results = shop.grade(tasks, predictions)
    assert results.pop("shop-1 m")["resolved"]
    expected = {
        "tasks.jsonl, line 2": ("tasks.jsonl, line 2", "not a JSON object"),
        "predictions.jsonl, line 1": ("predictions.jsonl, line 1", "not a JSON object"),
        "unknown m": ("predictions.jsonl, line 2", "no task has the id"),
        "lost m": ("tasks.jsonl, line 3", "has no commit"),
        "lists m": ("tasks.jsonl, line 4", "FAIL_TO_PASS"),
        "escapes m": ("tasks.jsonl, line 5", "OWNER/NAME"),
        "uncloned m": ("tasks.jsonl, line 6", "no git repository"),
        "predictions.jsonl, line 8": ("predictions.jsonl, line 8", "already"),
        "shop-1 n": ("predictions.jsonl, line 9", "model_patch"),
    }
    assert scores(results) == dict.fromkeys(expected, ("error", "STOPPED"))
    for name, (place, words) in expected.items():
        assert results[name]["cause"].startswith(place) and words in results[name]["cause"]
        assert results[name]["resolved"] is None


def test_an_empty_file_is_no_score(shop):
    done = cli(*shop.arguments([shop.task()], []))
    assert done.returncode == 2 and "is empty" in done.stderr


def test_a_result_does_not_stand_for_another_patch(shop):
    shop.grade([shop.task()], {"m": ""})
    again = cli(*shop.arguments([shop.task()], {"m": shop.change("0")}))
    assert again.returncode == 2 and "another patch" in again.stderr


def test_a_killed_run_resumes_to_the_same_results(shop, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    patches = {"a": shop.change("0"), "b": shop.change("qty * price"), "c": shop.change("1")}
    given = [shop.task()], patches, "--jobs", "1"
    whole = shop.grade(*given)
    table = shop.last.stdout
    shop.results.write_text("")
    with subprocess.Popen([TESTCELL, *shop.arguments(*given)], stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith(b"[1/3]")
        process.kill()
    first = shop.results.read_text()
    assert len(first.splitlines()) < 3
    resumed = shop.grade(*given)
    assert shop.results.read_text().startswith(first) and shop.last.stdout == table
    for key in ("outcome", "verdict", "findings", "tests_status"):
        assert [r[key] for r in resumed.values()] == [r[key] for r in whole.values()]
    deadline = time.monotonic() + 60
    while any(scratch.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not any(scratch.iterdir())


def test_shards_keep_a_task_together_and_join_by_cat(shop, tmp_path):
    tasks = write_lines(tmp_path / "t.jsonl", [shop.task(instance_id=name) for name in "ab"])
    predictions = write_lines(
        tmp_path / "p.jsonl", [prediction(m, "", i) for m in "xy" for i in "ab"]
    )
    script = ROOT / "src/slurm/testcell-grade.sbatch"
    for task in ("1", "2"):
        env = {"SLURM_ARRAY_TASK_ID": task, "SLURM_ARRAY_TASK_MAX": "2", "TESTCELL": TESTCELL}
        done = run(
            [script, tasks, predictions, tmp_path / "out", "--repos", tmp_path / "repos"], env
        )
        assert done.returncode == 0, done.stderr
    shards = [path.read_text() for path in sorted((tmp_path / "out").iterdir())]
    assert [[json.loads(line)["id"] for line in s.splitlines()] for s in shards] == [
        ["a x", "a y"],
        ["b x", "b y"],
    ]
    shop.results.write_text("".join(shards))
    shop.grade(tasks, predictions, "--summary", tmp_path / "summary.json")
    assert shop.results.read_text() == "".join(shards)
    assert json.loads((tmp_path / "summary.json").read_text())["y"]["empty_patch_ids"] == ["a", "b"]
