"""`check`: the repository's own changes, and the base that they are judged against."""

import json
import shlex

import pytest
from subject.trees import LENIENT, check, sides, snapshot
from support import LIBEXEC, TESTCELL, run, write_files


@pytest.fixture
def repo(make_repo):
    return make_repo({"a": "a\n", "d/b": "b\n", "c": "c\n", ".gitignore": "ignored\n"})


def test_the_working_tree_against_head(repo):
    repo.write(
        {
            "a": "A\n",
            "d/b": None,
            "new/n": "n\n",
            "ignored": "i\n",
            ".env": "x\n",
            "node_modules/p/i": "",
            "env/pyvenv.cfg": "",
        }
    )
    (repo.path / "empty").mkdir()
    (repo.path / "c").chmod(0o755)
    before = snapshot(repo.path), snapshot(repo.path / ".git")
    assert check(repo.path / "new")["changed"] == ["a", "c", "d/b", "new/n"]
    assert sides(
        repo.path,
        "grep a a && test -f d/b -a ! -e new -a ! -x c -a -f ignored -a -d empty",
        "grep A a && test ! -e d/b -a -f new/n -a -x c -a -f ignored -a -d empty",
    )
    assert (snapshot(repo.path), snapshot(repo.path / ".git")) == before


def test_staged_judges_the_index_alone(repo):
    repo.write({"a": "staged\n", "promised": "p\n"})
    repo.git("add", "a")
    repo.git("add", "-N", "promised")
    repo.git("rm", "-q", "--cached", "d/b")
    repo.write({"a": "unstaged\n", "c": "unstaged\n", "untracked": ""})
    assert check(repo.path, "--staged")["changed"] == ["a", "d/b"]
    neither = "grep -x c c && test ! -e untracked -a ! -e promised"
    assert sides(
        repo.path,
        f"{neither} && grep -x a a && test -f d/b",
        f"{neither} && grep -x staged a && test ! -e d",
        "--staged",
    )


def test_touched_files_and_personal_ignores_are_no_change(repo, tmp_path):
    write_files(tmp_path / "settings", {"git/ignore": "*.mine\n"})
    repo.write({"x.mine": "", ".git/info/exclude": "local\n", "local": ""})
    run(["touch", "-d", "2001-01-01", repo.path / "a"])
    assert check(repo.path, env={"XDG_CONFIG_HOME": tmp_path / "settings"})["changed"] == []
    assert check(repo.path)["changed"] == ["x.mine"]


def test_against_takes_the_merge_base(repo):
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a": "topic\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"c": "later\n"})
    repo.git("checkout", "-q", "topic")
    repo.git("pack-refs", "--all")
    repo.write({"n": "n\n"})
    assert check(repo.path, "--against", "main")["changed"] == ["a", "n"]
    assert "no commit 'mian'" in check(repo.path, "--against", "mian")["cause"]


def test_replace_refs_cannot_hide_a_change(repo):
    repo.commit({"a": "A\n"})
    repo.git(
        "replace", repo.git("rev-parse", "HEAD~:a").strip(), repo.git("rev-parse", "HEAD:a").strip()
    )
    assert check(repo.path, "--against", "HEAD~")["changed"] == ["a"]


def test_before_the_first_commit(tmp_path):
    write_files(tmp_path / "new", {"a": "a\n", "b": "b\n"})
    for step in ("init", "add a"):
        run(["git", *step.split()], cwd=tmp_path / "new")
    assert check(tmp_path / "new")["changed"] == ["a", "b"]
    assert check(tmp_path / "new", "--staged")["changed"] == ["a"]


def test_a_shallow_clone_gets_the_remedy(repo, tmp_path):
    repo.git("branch", "old")
    repo.commit({"a": "A\n"})
    repo.git(
        "clone", "-q", "--depth=1", "--no-single-branch", f"file://{repo.path}", tmp_path / "s"
    )
    assert "--unshallow" in check(tmp_path / "s", "--against", "origin/old")["cause"]
    assert "'origin/old'" in check(tmp_path / "s", "--against", "old")["cause"]
    assert run(["git", "fetch", "--unshallow"], cwd=tmp_path / "s").returncode == 0
    assert check(tmp_path / "s", "--against", "origin/old").verdict == "MERGE"


def test_a_worktree_at_an_odd_path(repo, tmp_path):
    worktree = tmp_path / "w é,x:y"
    repo.git("worktree", "add", "-q", "--detach", worktree)
    write_files(worktree, {"a": "A\n", "n é\n": ""})
    assert check(worktree)["changed"] == ["a", "n é\n"]


@pytest.mark.parametrize(
    "setup",
    ["sparse-checkout set elsewhere", "update-index --split-index", "config core.autocrlf true"],
)
def test_other_layouts(repo, setup):
    repo.git(*setup.split())
    repo.write({"c": None})
    repo.git("checkout", "c")
    repo.write({"a": "A\n"})
    assert check(repo.path)["changed"] == ["a"]


def test_a_moved_submodule_stops(repo, make_repo):
    library = make_repo({"f": "f\n"}, "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.commit({})
    repo.write({"a": "A\n"})
    assert check(repo.path)["changed"] == ["a"]
    repo.git("-C", "lib", "commit", "-q", "--allow-empty", "-m", "Move")
    assert "submodule lib" in check(repo.path)["cause"]
    repo.git("submodule", "update")
    assert check(repo.path).verdict == "MERGE"


def test_conflicts_in_the_index_stop_until_they_are_resolved(repo):
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a": "topic\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"a": "main\n"})
    assert run(["git", "merge", "topic"], cwd=repo.path).returncode == 1
    assert "'git add'" in check(repo.path, "--staged")["cause"]
    repo.write({"a": "both\n"})
    repo.git("add", "a")
    assert check(repo.path, "--staged").verdict == "MERGE"


def test_a_pre_commit_hook_judges_what_is_being_committed(repo, tmp_path):
    command = shlex.join([str(TESTCELL), "check", "--staged", "--json", *LENIENT])
    repo.write({".git/hooks/pre-commit": f"#!/bin/sh\n{command} > ../record\n"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    repo.write({"a": "A\n", "c": "C\n"})
    repo.git("commit", "-qm", "Only one", "c")
    assert json.loads((tmp_path / "record").read_text())["changed"] == ["c"]
    elsewhere = {"GIT_INDEX_FILE": tmp_path / "index"}
    assert "GIT_INDEX_FILE" in check(repo.path, "--staged", env=elsewhere)["cause"]
    assert check(repo.path, "--staged").verdict == "MERGE"


def test_history(repo):
    def history(**request):
        result = run(
            [LIBEXEC / "testcell-inspect", "history"], cwd=repo.path, input=json.dumps(request)
        )
        return json.loads(result.stdout)

    assert history() == {"dirty": False, "messages": []}
    repo.git("checkout", "-qb", "topic")
    repo.commit({"a": "1\n"}, "First\n\nWhy.")
    repo.commit({"a": "2\n"}, "Second")
    repo.write({"n": ""})
    assert history() == {
        "dirty": True,
        "default_branch": "main",
        "messages": ["First\n\nWhy.", "Second"],
    }
    assert history(against="HEAD~")["messages"] == ["Second"]
