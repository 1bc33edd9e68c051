"""Files that git stores in another form: Git LFS, other filters, `ident` and encodings."""

import json
import shutil

import pytest
from subject.trees import apply, check, save, sides, snapshot, staged_patch
from support import cli, needs, run

with_lfs = needs("git-lfs")


@pytest.fixture
def lfs(make_repo):
    repo = make_repo({"a": "a\n"})
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"data.bin": "one\n"})
    assert repo.git("show", "HEAD:data.bin").startswith("version ")
    return repo


@pytest.fixture
def remote(lfs, tmp_path):
    """Has two versions of the file, the first of them on the branch `old`."""
    lfs.git("branch", "old")
    lfs.commit({"data.bin": "two\n"})
    lfs.git("init", "-q", "--bare", "-b", "main", tmp_path / "remote.git")
    lfs.git("remote", "add", "origin", f"file://{tmp_path}/remote.git")
    lfs.git("push", "-q", "--all", "origin")


def touch(path):
    run(["touch", "-d", "2001-01-01", path])


@with_lfs
@pytest.mark.parametrize("arguments", [[], ["--staged"], ["--against", "main"]])
def test_a_touched_lfs_file_is_itself_on_both_sides(lfs, arguments):
    lfs.write({"a": "A\n"})
    lfs.git("add", "a")
    touch(lfs.path / "data.bin")
    shutil.rmtree(lfs.path / ".git/lfs/objects")
    assert check(lfs.path, *arguments)["changed"] == ["a"]
    real = 'grep -x one data.bin && test -z "$(git status --porcelain)"'
    assert sides(lfs.path, f"{real} && grep a a", f"{real} && grep A a", *arguments)


@with_lfs
def test_a_changed_lfs_file_comes_from_the_store(lfs, tmp_path):
    lfs.write({"data.bin": "staged\n"})
    lfs.git("add", "data.bin")
    lfs.write({"data.bin": "working\n"})
    assert sides(lfs.path, "grep -x one data.bin", "grep -x working data.bin")
    assert sides(lfs.path, "grep -x one data.bin", "grep -x staged data.bin", "--staged")
    lfs.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    (tmp_path / "linked/data.bin").unlink()
    assert sides(tmp_path / "linked", "grep -x one data.bin", "test ! -e data.bin")


@with_lfs
def test_a_batchs_base_has_its_own_lfs_content(lfs, tmp_path):
    patch = lfs.patch({"a": "A\n"})
    lfs.commit({"data.bin": "two\n"})
    job = {"id": 1, "repo": str(lfs.path), "patch": str(patch), "base": "HEAD~"}
    (tmp_path / "jobs").write_text(json.dumps({**job, "test": "grep one data.bin && grep a a"}))
    cli("batch", tmp_path / "jobs", "--results", tmp_path / "results")
    assert json.loads((tmp_path / "results").read_text())["verdict"] == "REJECT"


@with_lfs
@pytest.mark.usefixtures("remote")
def test_a_missing_or_damaged_object_stops_until_it_is_fetched(lfs):
    for stored in (lfs.path / ".git/lfs/objects").glob("*/*/*"):
        stored.unlink()  # It is a hard link to the remote's.
        stored.write_text("bad\n")
    assert "is damaged; remove" in check(lfs.path, "--against", "old")["cause"]
    shutil.rmtree(lfs.path / ".git/lfs/objects")
    assert "'git lfs fetch --all'" in check(lfs.path, "--against", "old")["cause"]
    lfs.git("lfs", "fetch", "--all")
    assert sides(lfs.path, "grep -x one data.bin", "grep -x two data.bin", "--against", "old")


@with_lfs
@pytest.mark.usefixtures("remote")
def test_a_changed_file_that_is_only_a_pointer_stops_until_it_is_pulled(lfs):
    lfs.write({"data.bin": None})
    lfs.git("checkout", "data.bin", env={"GIT_LFS_SKIP_SMUDGE": 1})
    assert "'git lfs pull'" in check(lfs.path, "--against", "old")["cause"]
    lfs.git("lfs", "pull")
    assert check(lfs.path, "--against", "old").verdict == "MERGE"


@with_lfs
@pytest.mark.parametrize("change", [{"data.bin": "two\n"}, {"n.bin": "new\n"}, {"data.bin": None}])
def test_a_patch_of_pointers_gives_the_files(lfs, change):
    lfs.write(change)
    wanted, patch = snapshot(lfs.path), staged_patch(lfs)
    assert "oid sha256:" in patch.read_text()
    assert apply(lfs.path, patch)["applied"]
    assert snapshot(lfs.path) == wanted


@with_lfs
def test_a_pointer_to_nothing_is_never_applied(lfs):
    patch = lfs.patch({"n.bin": "new\n"})
    shutil.rmtree(lfs.path / ".git/lfs/objects")
    assert "n.bin is kept in Git LFS" in apply(lfs.path, patch)["cause"]


@pytest.fixture
def filtered(make_repo):
    repo = make_repo({"a": "a\n"})
    for way in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{way}", "tr a-z n-za-m")
    repo.commit({".gitattributes": "*.txt filter=rot\n", "s.txt": "plain\n"})
    return repo


def test_another_filter_stops_a_check_until_git_has_looked(filtered):
    filtered.write({"a": "A\n"})
    touch(filtered.path / "s.txt")
    assert "'git status'" in check(filtered.path)["cause"]
    filtered.git("status")
    assert sides(filtered.path, "grep plain s.txt && grep a a", "grep plain s.txt && grep A a")


def test_another_filter_needs_a_plain_patch(filtered):
    for change in ({"s.txt": "other\n"}, {"new.txt": "other\n"}):
        assert "'diff -u'" in apply(filtered.path, filtered.patch(change))["cause"]
    (filtered.path.parent / "s.txt").write_text("other\n")
    plain = run(["diff", "-u", "s.txt", "../s.txt", "-Ls.txt", "-Ls.txt"], cwd=filtered.path)
    assert apply(filtered.path, save(filtered.path, plain.stdout))["applied"]
    assert filtered.read("s.txt") == "other\n"


@pytest.mark.parametrize(
    ("attributes", "encoding"),
    [
        ("ident", "utf-8"),
        ("working-tree-encoding=UTF-16LE", "utf-16-le"),
        ("ident working-tree-encoding=ISO-8859-1", "latin-1"),
    ],
)
def test_gits_own_diff_gives_what_a_checkout_would(make_repo, attributes, encoding):
    def files(**texts):
        return {
            f"{name}.py": f"# $Id$ é\n{text}\n".encode(encoding) for name, text in texts.items()
        }

    def check_out_again():
        repo.write(dict.fromkeys(repo.git("ls-files", "*.py").split()))
        repo.git("checkout", ".")

    repo = make_repo({".gitattributes": f"*.py {attributes}\n", **files(m="x = 1", old="y = 1")})
    check_out_again()
    repo.write({**files(m="x = 2", new="z = 'the new one'"), "old.py": None})
    repo.git("add", "-A")
    check_out_again()
    wanted, patch = snapshot(repo.path), staged_patch(repo)
    record = apply(repo.path, patch)
    assert record["applied"], record
    assert snapshot(repo.path) == wanted


def test_a_patch_of_the_expanded_file_applies_too(make_repo):
    repo = make_repo({".gitattributes": "*.txt ident\n", "m.txt": "$Id$\na\n"})
    repo.write({"m.txt": None})
    repo.git("checkout", ".")
    first = repo.read("m.txt").splitlines()[0]
    patch = f"--- a/m.txt\n+++ b/m.txt\n@@ -1,2 +1,2 @@\n {first}\n-a\n+b\n"
    assert apply(repo.path, patch)["applied"]
    assert repo.read("m.txt") == f"{first}\nb\n"
