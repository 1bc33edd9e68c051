"""Credentials in the trees that are shown, and the trees that never are."""

import json
import socket

import pytest
from support import Repo, needs

CANARY = "canary-91be"


def leak_tokens(repo):
    repo.git(
        "config", "http.https://example.invalid/.extraheader", f"AUTHORIZATION: basic {CANARY}"
    )
    repo.git("config", "remote.origin.url", f"https://x:{CANARY}@example.invalid/a.git")
    repo.git(
        "config", f"url.https://{CANARY}@example.invalid/.insteadOf", "https://example.invalid/"
    )


def assert_no_canary(box, place, *flags, **options):
    search = ["grep", "-rl", CANARY, place]
    assert box.outside(search, **options).returncode == 0
    result = box.run(search, *flags, **options)
    assert (result.returncode, result.stdout, result.stderr) == (1, "", "")


def test_well_known_files_are_hidden(box):
    hidden = [".aws/credentials", ".env", ".env.local", ".netrc", ".npmrc"]
    box.write({**dict.fromkeys(hidden, CANARY), ".env.example": "template"})
    assert_no_canary(box, ".")
    assert sorted(box.report["hidden"]) == hidden
    assert box.output("ls -A; cat .env.example").split() == [".aws", ".env.example", "template"]


def test_hide_and_show(box):
    box.write({"a/b/key": CANARY, "a/b/other": "", "private/key": CANARY, ".npmrc": "tracked"})
    (box.workspace / "link").symlink_to("a")
    hides = [
        f"--hide={path}" for path in ("private/key", "a/b/key", "private", "absent/x", "link/b")
    ]
    assert_no_canary(box, ".", *hides)
    assert box.output("cat .npmrc; ls link/b", *hides, "--show", ".npmrc") == "trackedother\n"


def test_a_layer_may_supply_a_hidden_name(box):
    box.write({".env": CANARY})
    assert box.output("cat .env", "--layer", box.directory("layer", {".env": "own"})) == "own"


@needs("git")
def test_git_tokens_are_hidden_in_submodules_too(box):
    library = Repo(box.path / "library", {"file": ""})
    repo = Repo(box.workspace / "repo", {"file": ""})
    repo.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "deep/absorbed"
    )
    embedded = Repo(repo.path / "embedded", {"file": ""})
    repo.git("submodule", "add", "-q", "./embedded", "embedded")
    repo.commit({})
    repo.git("-C", "deep/absorbed", "config", "credential.helper", f"!echo {CANARY}")
    leak_tokens(repo)
    leak_tokens(embedded)
    assert_no_canary(box, ".", cwd=repo.path)
    script = "git status --short; git config remote.origin.url; git -C deep/absorbed ls-files"
    assert box.output(script, cwd=repo.path) == "https://example.invalid/a.git\nfile\n"


@needs("git")
def test_worktree_with_its_git_directory_shown(box):
    repo = Repo(box.path / "main", {"file": ""})
    repo.git("worktree", "add", "-q", box.workspace)
    leak_tokens(repo)
    git = repo.path / ".git"
    assert box.output("git status --short; git log --format=%s", "--ro", git) == "Change\n"
    for shown in (git, git / "config", repo.path):
        assert_no_canary(box, shown, "--ro", shown)


@needs("git")
def test_reflogs_are_hidden_and_git_still_commits(box):
    repo = Repo(box.workspace / "repo", {"file": ""})
    repo.git("branch", "other", env={"GIT_REFLOG_ACTION": f"pull https://u:{CANARY}@host/r"})
    repo.git("commit", "-qm", "Two", "--allow-empty", env={"GIT_REFLOG_ACTION": f"pull {CANARY}"})
    assert_no_canary(box, ".", cwd=repo.path)
    commit = "git -c user.name=a -c user.email=a@b commit -qm Three --allow-empty"
    assert box.output(f"{commit}; git log --format=%s", cwd=repo.path) == "Three\nTwo\nChange\n"


def test_submodules_that_name_each_other_are_searched_once(box):
    levels = ["/".join("a" * depth) for depth in range(1, 41)]
    listing = "".join(f"path = {path}\n" for path in levels)
    for path in [".", *levels]:
        box.write({f"{path}/.git/HEAD": "", f"{path}/.gitmodules": listing})
    box.write({"a/a/.git/config": f"[credential]\nhelper = {CANARY}\n"})
    assert_no_canary(box, "a/a/.git")


def test_toolchain_credentials_are_hidden(box):
    cargo = box.directory(
        "home/.cargo", {"credentials.toml": CANARY, "credentials": CANARY, "bin/cargo": ""}
    )
    node = box.directory("home/node", {"etc/npmrc": CANARY})
    for shown in (cargo, node):
        assert_no_canary(box, shown, "--ro", shown)


@pytest.mark.parametrize("flag", ["--ro", "--workspace", "--layer", "--rootfs"])
def test_never_mount(box, flag):
    keys = box.directory("home/.ssh/keys")
    (box.path / "innocent").symlink_to(keys)
    for path in (box.home, box.path, keys.parent, box.path / "innocent"):
        assert "never shown" in box.refusal(flag, path)


def test_socket_and_credential_file_are_never_mounted(box):
    (box.home / ".netrc").write_text(CANARY)
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind(str(box.path / "agent.sock"))
        for path in (box.path / "agent.sock", box.home / ".netrc"):
            assert "never shown" in box.refusal("--ro", path)


def test_policy_adds_to_never_mount(box):
    internal = box.directory("source/internal/part").parent
    policy = box.path / "policy.json"
    policy.write_text(json.dumps({"version": 1, "never_mount": [str(internal)]}))
    for path in (internal, internal.parent, internal / "part"):
        assert "never_mount" in box.refusal("--policy", policy, "--ro", path)
        box.output("true", "--ro", path)
