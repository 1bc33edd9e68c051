"""Git directories outside the workspace are shown if they point back to it, without tokens."""

import pytest
from support import Record, cli, run, write_files

HISTORY = "git status --porcelain && git log -1 --format=%s"
ALLOW_FILE = ["-c", "protocol.file.allow=always"]


@pytest.fixture
def main(make_repo):
    repo = make_repo({"a": "1\n"}, "main")
    repo.commit({"a": "2\n"}, "Second")
    repo.git("config", "http.extraheader", "Authorization: canary")
    repo.write({"untracked": "canary", ".git/FETCH_HEAD": "https://user:canary@example.invalid"})
    return repo


def test_a_worktree(main, tmp_path, inside):
    main.git("worktree", "add", "-q", "../w")
    script = f"{HISTORY}; grep -rh canary {main.path}"
    assert "canary" in run(["sh", "-c", script], cwd=tmp_path / "w").stdout
    result = inside(script, cwd=tmp_path / "w")
    assert result.stdout == "Second\n", result.stderr


def test_a_submodule_and_a_worktree_that_holds_one(main, make_repo, tmp_path, inside):
    top = make_repo({"b": "1\n"}, "top")
    top.git(*ALLOW_FILE, "submodule", "add", "-q", main.path, "lib/sub")
    top.commit({}, "Top")
    top.git("worktree", "add", "-q", "../w")
    top.git(*ALLOW_FILE, "-C", "../w", "submodule", "update", "-q", "--init")
    for directory in (top.path / "lib/sub", tmp_path / "w/lib/sub"):
        result = inside(f"{HISTORY}; cat ../../b", cwd=directory)
        assert result.stdout == "Second\n", result.stderr
    result = inside(f"{HISTORY}; cd lib/sub; {HISTORY}", cwd=tmp_path / "w")
    assert result.stdout == "Top\nSecond\n", result.stderr


@pytest.mark.parametrize("target", [".git", ".git/worktrees/w", "link"])
def test_another_projects_git_directory_is_refused(main, project, inside, target):
    main.git("worktree", "add", "-q", "../w")
    if target == "link":
        (project / ".git").symlink_to(main.path / ".git")
    else:
        write_files(project, {".git": f"gitdir: {main.path / target}\n"})
    result = inside("git log -1 --format=%s")
    assert (result.returncode, result.stdout) == (125, "")
    assert f"--ro {main.path}/.git" in result.stderr
    assert inside("git log -1 --format=%s", "--ro", main.path / ".git").stdout == "Second\n"


def test_a_link_in_the_git_directory_is_not_followed(main, tmp_path, inside):
    main.git("worktree", "add", "-q", "../w")
    write_files(tmp_path, {"private/x": "canary"})
    (main.path / ".git/worktrees/w/info").symlink_to(tmp_path / "private")
    assert inside(f"cat {tmp_path}/private/x; {HISTORY}", cwd=tmp_path / "w").stdout == "Second\n"


def test_borrowed_objects_need_the_operator(main, tmp_path, inside):
    main.git("clone", "-q", "--shared", ".", "../borrower")
    objects, clone = main.path / ".git/objects", tmp_path / "borrower"
    result = inside(HISTORY, cwd=clone)
    assert result.returncode == 125
    assert f"--ro {objects}" in result.stderr
    assert inside(HISTORY, "--ro", objects, cwd=clone).stdout == "Second\n"


@pytest.mark.parametrize("backend", ["namespace", "local"])
def test_a_worktree_gets_the_verdict_of_its_main_checkout(make_repo, tmp_path, backend):
    test = "from shop import add\n\ndef test_add():\n    assert add(2, 3) == 5\n"
    repo = make_repo({"shop.py": "def add(a, b):\n    return a + b\n", "test_shop.py": test})
    patch = repo.patch(repo.edit("shop.py", "a + b", "b + a"))
    repo.git("worktree", "add", "-q", "../w")
    env = {"TESTCELL_BACKEND": backend, "TESTCELL_ALLOW_UNSAFE_LOCAL": 1}
    record = Record.of(cli("gate", tmp_path / "w", patch, "--json", env=env))
    assert record.verdict == "MERGE", record
