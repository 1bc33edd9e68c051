"""BASE..HEAD in place of a patch."""

import pytest
from hook.sessions import SHELL
from subject.trees import snapshot
from support import cli

LENIENT = ["--accept=untested", "--accept=unchecked"]


@pytest.fixture
def repo(make_repo):
    repo = make_repo(SHELL)
    repo.git("checkout", "-q", "-b", "topic/x")
    repo.commit({"new.txt": ""})
    repo.commit({"value.txt": "2\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"later.txt": ""})
    return repo


def test_the_two_commits_are_judged_and_the_working_tree_is_not(repo):
    repo.write({"test.sh": "exit 1\n", "untracked.txt": ""})
    before = snapshot(repo.path)
    good = repo.gate("main~1..topic/x~1", *LENIENT)
    assert (good.verdict, good["changed"]) == ("MERGE", ["new.txt"])
    assert repo.gate("topic/x~1..topic/x", *LENIENT).codes == {"regression"}
    assert snapshot(repo.path) == before


def test_dots_and_omitted_ends_mean_what_they_do_to_git_diff(repo):
    for given in ["main..topic/x", "main...topic/x", "..topic/x", "topic/x...", "HEAD^.."]:
        assert (
            repo.scan(given)["changed"]
            == repo.git("diff", "--name-only", "--no-renames", given).split()
        )


def test_mistakes_are_named(repo):
    assert "no commit 'nope'" in repo.gate("main..nope")["cause"]
    assert "no commit '--all'" in repo.gate("main...--all")["cause"]
    assert "hold the same files" in repo.gate("main..HEAD")["summary"]
    assert "merge it with git" in repo.gate("main..topic/x", "--apply")["cause"]
    assert "No such file" in repo.gate("../missing.diff")["cause"]


def test_a_file_of_that_name_comes_first(repo):
    repo.patch({"a.txt": ""}).rename(repo.path.parent / "main..topic")
    assert "Changed: a.txt" in cli("scan", repo.path, "main..topic", cwd=repo.path.parent).stdout


def test_the_commits_get_a_patchs_guards(repo):
    repo.commit({"node_modules/left-pad/index.js": "planted\n"})
    repo.git("reset", "-q", "--hard", "HEAD^")
    assert repo.scan("HEAD..ORIG_HEAD").codes == {"patch-invalid"}
