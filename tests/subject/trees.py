"""Helpers for tests of patches and trees."""

import os
import stat
from pathlib import Path

from support import TESTCELL, Record, cli, run

# These tests are about the bytes, so nothing that the gate finds may keep it from applying them.
LENIENT = ["--test", "true", "--trust"] + [
    word for code in ("untested", "unchecked", "sensitive-path") for word in ("--accept", code)
]


def snapshot(root):
    """Every path but those in .git, with its type, executable bit and content."""
    found = {}
    for directory, directories, files in os.walk(root):
        directories[:] = [name for name in directories if name != ".git"]
        for name in directories + files:
            path = Path(directory, name)
            mode = path.lstat().st_mode
            if stat.S_ISLNK(mode):
                state = ("link", os.readlink(path))
            elif stat.S_ISDIR(mode):
                state = "directory"
            else:
                state = (bool(mode & stat.S_IXUSR), path.read_bytes())
            found[str(path.relative_to(root))] = state
    return found


def save(root, patch):
    path = Path(root).parent / "given.diff"
    path.write_bytes(patch.encode() if isinstance(patch, str) else patch)
    return path


def apply(root, patch, *arguments, **options):
    """`patch` is a file, text or bytes."""
    path = patch if isinstance(patch, Path) else save(root, patch)
    return Record.of(cli("gate", root, path, "--json", "--apply", *LENIENT, *arguments, **options))


def check(directory, *arguments, **options):
    return Record.of(cli("check", "--json", *LENIENT, *arguments, cwd=directory, **options))


def sides(directory, base, patched, *arguments):
    """Whether the first shell test holds on the base and the second on the patched tree."""
    both = check(directory, *arguments, "--test", f"({base}) || ({patched})")
    return (
        both.verdict == "MERGE" and check(directory, *arguments, "--test", base).verdict == "REJECT"
    )


def refusal(root, patch):
    """The message for a patch that must be refused with the tree untouched."""
    before = snapshot(root)
    record = apply(root, patch)
    assert (record.verdict, record.codes) == ("REJECT", {"patch-invalid"}), record
    assert snapshot(root) == before
    return record.findings("patch-invalid")[0]["message"]


def new_file(path, line="x", mode="100644"):
    return (
        f"diff --git a/{path} b/{path}\nnew file mode {mode}\n--- /dev/null\n+++ b/{path}\n"
        f"@@ -0,0 +1 @@\n+{line}\n"
    )


def changed_line(path, old, new):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{old}\n+{new}\n"


def staged_patch(repo):
    """All that differs from HEAD, as a patch file. The tree goes back to HEAD."""
    path = repo.path.parent / "staged.diff"
    repo.git("add", "-A")
    repo.git("diff", "--cached", "--binary", "-M", "-C", f"--output={path}")
    repo.git("reset", "-q", "--hard")
    return path


def with_own_mounts(script, *arguments, **options):
    """Runs testcell as the "$@" of a script that may mount things, unseen by the host."""
    if os.geteuid() == 0:
        return run(["unshare", "-m", "sh", "-c", script, "sh", TESTCELL, *arguments], **options)
    as_before = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    return run(
        ["unshare", "-rm", "sh", "-c", script, "sh", *as_before, TESTCELL, *arguments], **options
    )
