"""For random edits, --apply leaves the tree that `git apply` does."""

import random
import shutil

import pytest
from subject.trees import apply, snapshot, staged_patch

NAMES = ["a", "b", "a b", "é", 'q"\\', "t\tab", "-n", "x,y:z", "a.txt"]
LINES = [
    b"\n",
    b"same\n",
    b"same\n",
    b"-- \n",
    b"--- a\n",
    b"++ b\n",
    b"@@ -1 +1 @@\n",
    b"```\n",
    b" space \n",
    b"crlf\r\n",
    b"\xff\n",
    b"diff --git a/a b/a\n",
    b"\\ x\n",
    b"2\n",
]


def some_lines(dice, most):
    return [
        dice.choice([*LINES, b"%d\n" % dice.randrange(99)]) for _ in range(dice.randrange(most))
    ]


def free_path(dice, root):
    """Whatever is in the way goes, so files and directories take each other's places."""
    path = root
    for _ in range(dice.randint(1, 3)):
        if path.is_symlink() or path.is_file():
            path.unlink()
        path.mkdir(exist_ok=True)
        path /= dice.choice(NAMES)
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    return path


def create(dice, root):
    path, kind = free_path(dice, root), dice.random()
    if kind < 0.15:
        path.symlink_to(dice.choice(NAMES) + ".target")
    elif kind < 0.3:
        path.write_bytes(b"\0" + dice.randbytes(dice.randrange(400)))
    else:
        path.write_bytes(b"".join(some_lines(dice, 60)))


def rewrite(dice, path):
    lines = path.read_bytes().splitlines(keepends=True)
    for _ in range(dice.randint(1, 4)):
        at = dice.randint(0, len(lines))
        lines[at : at + dice.randrange(3)] = some_lines(dice, 4)
    path.write_bytes(b"".join(lines)[: dice.choice([None, None, -1])])


def edit(dice, root):
    files = sorted(name for name, state in snapshot(root).items() if isinstance(state[0], bool))
    kind = dice.choice(["create", "delete", "mode", "move", "copy", *["rewrite"] * 4])
    if kind == "create" or not files:
        create(dice, root)
        return
    path = root / dice.choice(files)
    content = path.read_bytes()
    if kind == "rewrite":
        rewrite(dice, path)
    if kind == "mode":
        path.chmod(path.stat().st_mode ^ 0o111)
    if kind in ("delete", "move"):
        path.unlink()
    if kind in ("move", "copy"):
        free_path(dice, root).write_bytes(content)


@pytest.mark.parametrize("seed", range(25))
def test_apply_equals_git_apply(make_repo, seed):
    dice, repo = random.Random(seed), make_repo({})
    for _ in range(12):
        create(dice, repo.path)
    repo.commit({})
    for _ in range(dice.randint(1, 10)):
        edit(dice, repo.path)
    (repo.path / "always").write_text("changed\n")
    patch = staged_patch(repo)
    twin = make_repo({}, "twin")
    shutil.copytree(
        repo.path,
        twin.path,
        symlinks=True,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns(".git"),
    )
    twin.git("apply", "--whitespace=nowarn", patch)
    record = apply(repo.path, patch)
    assert record["applied"], record
    assert not record.findings("patch-repaired")
    assert snapshot(repo.path) == snapshot(twin.path)
