"""What a job may not see of the workspace, and where a patch may not write."""

import pytest
from subject.trees import LENIENT, apply, changed_line, new_file, refusal, save, snapshot
from support import Record, cli, run, write_files

CANARY = "made-up-canary"


def passes(root, check):
    """Whether a shell command passes in the gate's runs."""
    patch = save(root, new_file("new.txt"))
    return (
        Record.of(cli("gate", root, patch, "--json", *LENIENT, "--test", check)).verdict == "MERGE"
    )


def test_untracked_credentials_are_hidden_and_tracked_ones_shown(make_repo):
    repo = make_repo({".env.test": "shown\n", "t/id_rsa": "shown\n", ".gitignore": ".env\n"})
    repo.write(
        {
            ".env": CANARY,
            "a b/c,d/.netrc": CANARY,
            "private/values": CANARY,
            "nested/.git/config": CANARY,
            "nested/.git/config.worktree": CANARY,
            "nested/.git/modules/m/config": CANARY,
            "nested/.git/logs/HEAD": CANARY,
            "plain": "shown\n",
        }
    )
    (repo.path / "t/.env.local").symlink_to("../private/values")
    assert passes(repo.path, "test $(cat .env.test t/id_rsa plain | grep -c shown) = 3")
    assert passes(repo.path, f"! grep -rqs {CANARY} .")
    repo.write({"control": CANARY})
    assert not passes(repo.path, f"! grep -rqs {CANARY} .")


def test_without_git_every_credential_is_hidden(tmp_path):
    write_files(tmp_path / "tree", {"d/.env": CANARY, "d/kept": ""})
    assert passes(tmp_path / "tree", f"test -f d/kept && ! grep -rqs {CANARY} .")


def test_a_submodule_tracks_its_own_files(make_repo):
    library, repo = make_repo({".env.test": "shown\n", "f": "f\n"}, "library"), make_repo({})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.commit({})
    repo.write({"lib/.env": CANARY})
    assert passes(repo.path, f"grep -q shown lib/.env.test && ! grep -rqs {CANARY} lib")
    assert apply(repo.path, changed_line("lib/f", "f", "F"))["applied"]


@pytest.mark.parametrize(
    "patch",
    [
        new_file("d/.env"),
        new_file("d/.env", CANARY),
        new_file("d/.env/inside"),
        changed_line("d/.env", CANARY, "x"),
        "diff --git a/d/.env b/out\ncopy from d/.env\ncopy to out\n",
        "--- a/d/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-f\n" + new_file("d"),
    ],
)
def test_a_patch_cannot_touch_a_hidden_credential(make_repo, patch):
    repo = make_repo({"d/f": "f\n"})
    repo.write({"d/.env": CANARY + "\n"})
    assert "credentials" in refusal(repo.path, patch)


def test_emptying_a_directory_leaves_its_hidden_files(make_repo):
    repo = make_repo({"d/f": "f\n"})
    repo.write({"d/.env": CANARY})
    assert apply(repo.path, "--- a/d/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-f\n")["changed"] == ["d/f"]
    assert snapshot(repo.path) == {"d": "directory", "d/.env": (False, CANARY.encode())}


@pytest.mark.parametrize(
    "patch",
    [
        changed_line("node_modules/p/i.txt", "i", "x"),
        new_file("node_modules/q/i.txt"),
        new_file("src/node_modules/p/i.txt"),
        new_file("my-env/bin/tool"),
        new_file("fresh/pyvenv.cfg"),
        new_file("src/__pycache__/m.cpython-311.pyc"),
    ],
)
def test_installed_dependencies_are_not_the_patchs_to_change(make_repo, patch):
    repo = make_repo({"src/m.txt": "m\n"})
    repo.write({"node_modules/p/i.txt": "i\n", "my-env/pyvenv.cfg": ""})
    assert "installed" in refusal(repo.path, patch)


def test_committed_dependencies_are(make_repo):
    repo = make_repo({"node_modules/p/i.txt": "i\n"})
    patch = changed_line("node_modules/p/i.txt", "i", "x") + new_file("node_modules/p/j.txt")
    assert apply(repo.path, patch + new_file("fixtures/node_modules/q/i.txt"))["applied"]


def test_read_only_directories_are_not_the_patchs_fault(make_repo):
    repo = make_repo({"a": "a\n", "d/b": "b\n"})
    patch = save(repo.path, new_file("n") + new_file("d/e/n") + changed_line("d/b", "b", "B"))
    for directory in (repo.path / "d", repo.path):
        directory.chmod(0o555)
    record = Record.of(cli("gate", repo.path, patch, "--json", *LENIENT))
    assert (record.verdict, record["changed"]) == ("MERGE", ["d/b", "d/e/n", "n"])


def test_no_write_goes_through_a_symlink(make_repo, tmp_path):
    repo = make_repo({})
    write_files(tmp_path / "outside", {"f": "f\n"})
    (repo.path / "link").symlink_to(tmp_path / "outside")
    made = new_file("made", "../outside\n\\ No newline at end of file", "120000")
    for patch in (new_file("link/n"), changed_line("link/f", "f", "x"), made + new_file("made/n")):
        assert refusal(repo.path, patch)
    assert snapshot(tmp_path / "outside") == {"f": (False, b"f\n")}


def test_the_repositorys_git_settings_have_no_effect(make_repo):
    repo = make_repo({"a.txt": "a\n", ".gitattributes": "*.txt filter=upper\n"})
    for key in ("filter.upper.smudge", "filter.upper.clean"):
        repo.git("config", key, "tr a-z A-Z")
    repo.git("config", "apply.whitespace", "fix")
    patch = save(repo.path, new_file("b.txt", "lower "))
    assert run(["git", "apply", patch], cwd=repo.path).returncode == 0
    assert repo.read("b.txt") == "LOWER\n"
    repo.write({"b.txt": None})
    assert apply(repo.path, patch)["applied"]
    assert repo.read("b.txt") == "lower \n"
