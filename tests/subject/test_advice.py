"""Following the advice of a STOPPED message gives a verdict."""

import json

import pytest
from service.conftest import serve  # noqa: F401
from subject.trees import LENIENT, apply, check, new_file, save
from support import Record, cli, run


@pytest.fixture
def repo(make_repo):
    return make_repo({"a": "a\n"})


def gate(root, *arguments, **options):
    return apply(root, new_file("n"), *arguments, **options)


@pytest.mark.parametrize(
    ("given", "advice", "followed"),
    [
        (["--staged", "--against", "main"], "give one", ["--staged"]),
        (["--against", "mian"], "check the spelling", ["--against", "main"]),
        (["--accept", "untseted"], "did you mean 'untested'", ["--accept", "untested"]),
        (["."], "--workspace", ["--workspace", "."]),
        (["--out", "."], "name a file", ["--out", "../report"]),
        (["--format", "html"], "add --out FILE", ["--format", "html", "--out", "../report"]),
    ],
)
def test_options(repo, given, advice, followed):
    repo.write({"a": "A\n"})
    repo.git("add", "a")
    stopped = cli("check", "--json", *LENIENT, *given, cwd=repo.path)
    assert stopped.returncode == 2
    assert advice in stopped.stdout.replace("&#39;", "'")
    assert check(repo.path, *followed).verdict == "MERGE"


def test_gate_where_there_is_no_repository(tmp_path):
    (tmp_path / "plain").mkdir()
    assert "use gate" in check(tmp_path / "plain")["cause"]
    assert gate(tmp_path / "plain")["applied"]


def test_the_local_backend(repo):
    local, consent = ["--backend", "local"], {"TESTCELL_ALLOW_UNSAFE_LOCAL": 1}
    assert "set TESTCELL_ALLOW_UNSAFE_LOCAL=1" in gate(repo.path, *local)["cause"]
    assert "leave out --rootfs" in gate(repo.path, *local, "--rootfs", "/", env=consent)["cause"]
    assert gate(repo.path, *local, env=consent)["applied"]


def test_a_ref_that_has_not_been_fetched(repo, tmp_path):
    repo.git("clone", "-q", repo.path, tmp_path / "clone")
    repo.git("branch", "later")
    (tmp_path / "clone/a").write_text("A\n")
    assert "fetch it" in check(tmp_path / "clone", "--against", "origin/later")["cause"]
    run(["git", "fetch"], cwd=tmp_path / "clone")
    assert "did you mean 'origin/later'" in check(tmp_path / "clone", "--against", "later")["cause"]
    assert check(tmp_path / "clone", "--against", "origin/later").verdict == "MERGE"


def test_a_clone_that_borrows_objects_goes_to_the_service(repo, tmp_path, serve):  # noqa: F811
    via = serve().via
    repo.git("clone", "-q", "--reference", repo.path, repo.path, tmp_path / "shared")
    assert "--dissociate" in gate(tmp_path / "shared", via)["cause"]
    repo.git("clone", "-q", "--reference", repo.path, "--dissociate", repo.path, tmp_path / "own")
    assert gate(tmp_path / "own", via)["applied"]


def test_a_moved_worktree_goes_to_the_service(repo, tmp_path, serve):  # noqa: F811
    via = serve().via
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    moved = (tmp_path / "linked").rename(tmp_path / "moved")
    assert "'git worktree repair'" in gate(moved, via)["cause"]
    run(["git", "worktree", "repair"], cwd=moved)
    assert gate(moved, via)["applied"]


def test_a_tree_that_is_too_large_for_the_service(repo, serve):  # noqa: F811
    repo.write({"large": bytes(2 << 20)})
    small, large = (serve(service={"max_snapshot": size}).via for size in ("1M", "8M"))
    assert "larger service.max_snapshot" in gate(repo.path, small)["cause"]
    assert gate(repo.path, large)["applied"]


def test_a_results_file_with_a_stray_line(repo, tmp_path):
    job = {"id": 1, "repo": str(repo.path), "patch": str(save(repo.path, new_file("n")))}
    (tmp_path / "jobs").write_text(json.dumps(job))
    batch = ["batch", tmp_path / "jobs", "--results", tmp_path / "results", *LENIENT]
    (tmp_path / "results").write_text("stray\n")
    assert "remove the line" in cli(*batch).stderr
    (tmp_path / "results").write_text("")
    cli(*batch)
    assert Record(json.loads((tmp_path / "results").read_text())).verdict == "MERGE"
