"""Inside the sandbox, git finds each tree committed and clean, as it would in CI."""

import json
import shutil

import pytest
from subject.trees import LENIENT, apply, check, new_file, sides, snapshot, staged_patch
from support import cli, run

CLEAN = (
    'git diff --exit-code HEAD && git fsck && status=$(git status --porcelain) && test -z "$status"'
)
GENERATED = {
    ".gitignore": "*.pyc\n",
    "colours.txt": "red\n",
    "colours.json": '["red"]\n',
    "gen.py": """
        import json

        def write():
            with open("colours.txt") as source, open("colours.json", "w") as out:
                print(json.dumps(source.read().split()), file=out)
        """,
    "tests/test_fresh.py": """
        import subprocess
        import gen

        def test_generated_file_is_fresh():
            gen.write()
            assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
            listed = subprocess.check_output(["git", "ls-files", "*test_*"])
            assert listed == b"tests/test_fresh.py\\n"
        """,
}


def holds(*paths):
    return f'{CLEAN} && test "$(echo $(git ls-files))" = "{" ".join(paths)}"'


@pytest.fixture
def repo(make_repo):
    return make_repo({"a": "a\n", "d/b": "b\n"})


def test_a_regenerated_file_passes_and_a_stale_one_does_not(make_repo):
    repo = make_repo(GENERATED)
    source = {"colours.txt": "red\nblue\n"}
    test = {"tests/test_fresh.py": (repo.read("tests/test_fresh.py") + "# Pinned.\n").encode()}
    fresh = repo.patch({**source, **test, "colours.json": '["red", "blue"]\n'})
    stale = repo.patch(source)
    before = snapshot(repo.path / ".git")
    record = repo.gate(fresh)
    assert (record.verdict, record.findings("already-failing")) == ("MERGE", [])
    assert repo.gate(stale).codes == {"regression"}
    assert snapshot(repo.path / ".git") == before


@pytest.mark.parametrize("backend", ["namespace", "local"])
@pytest.mark.parametrize("layout", ["plain", "packed", "detached", "worktree", "split"])
def test_both_sides_of_a_check(repo, tmp_path, monkeypatch, layout, backend):
    monkeypatch.setenv("TESTCELL_ALLOW_UNSAFE_LOCAL", "1")
    repo.git("tag", "v1")
    repo.git(
        *{
            "plain": ["status"],
            "packed": ["gc", "-q"],
            "detached": ["checkout", "-q", "--detach"],
            "worktree": ["worktree", "add", "-q", tmp_path / "linked"],
            "split": ["update-index", "--split-index"],
        }[layout]
    )
    if layout == "worktree":
        repo.path = tmp_path / "linked"
    shutil.rmtree(repo.path / "d")
    repo.write({"a": None, "a/in": "", "d": "", ".env": "hidden\n"})
    base = f'{holds("a", "d/b")} && test "$(git describe --tags)" = v1'
    patched = f"{holds('a/in', 'd')} && git describe --tags | grep v1-1-"
    assert sides(repo.path, base, patched, "--backend", backend)


def test_the_base_of_a_branch_is_its_own_commit(repo):
    repo.git("tag", "old")
    repo.commit({"n": ""})
    repo.git("tag", "new")
    at = CLEAN + " && git describe --tags --exact-match | grep"
    assert sides(repo.path, f"{at} old", f"{at} new", "--against", "old")


def test_a_batchs_patch_is_committed_on_its_base(repo, tmp_path):
    patch = repo.patch({"a": "A\n"})
    repo.commit({"later": ""}, "Later")
    test = f"{CLEAN} && ! git log | grep Later"
    job = {"id": 1, "repo": str(repo.path), "patch": str(patch), "base": "HEAD~", "test": test}
    (tmp_path / "jobs").write_text(json.dumps(job))
    cli("batch", tmp_path / "jobs", "--results", tmp_path / "results", *LENIENT[2:])
    assert json.loads((tmp_path / "results").read_text())["verdict"] == "MERGE"


def test_uncommitted_work_is_committed_on_both_sides(repo):
    repo.write({"a": "mine\n", "staged": "", "d/b": None})
    repo.git("add", "staged")
    repo.write({"untracked": "", "bulk": bytes(17 << 20)})
    run(["git", "init", "-q", repo.path / "nested"])
    base, patched = holds("a", "staged", "untracked"), holds("a", "n", "staged", "untracked")
    assert apply(repo.path, new_file("n"), "--test", base).verdict == "REJECT"
    assert apply(repo.path, new_file("n"), "--test", f"({base}) || ({patched})")["applied"]


def test_odd_names_links_and_modes(repo):
    repo.write({'q"é\n x': "", ":colon": "", "d/b": None})
    (repo.path / "link").symlink_to("a")
    (repo.path / "a").chmod(0o755)
    assert apply(repo.path, staged_patch(repo), "--test", CLEAN)["applied"]


def test_a_submodule_stays_one(repo, make_repo):
    library = make_repo({"f": "f\n"}, "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.commit({})
    test = "git ls-files --stage lib | grep ^160000 && git diff --exit-code --cached"
    assert apply(repo.path, new_file("lib/n") + new_file("n"), "--test", test)["applied"]


def test_before_the_first_commit(tmp_path):
    run(["git", "init", "-q", tmp_path / "new"])
    (tmp_path / "new/a").write_text("a\n")
    assert check(tmp_path / "new", "--test", f"test ! -e a || ({holds('a')})").verdict == "MERGE"


def test_a_repository_that_git_cannot_read_still_gets_a_verdict(repo):
    repo.write({".git/index": "damaged"})
    assert apply(repo.path, new_file("n"))["applied"]
