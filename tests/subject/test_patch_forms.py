"""Patches as people, mailers and models write them."""

import shutil
import textwrap

import pytest
from subject.trees import LENIENT, apply, changed_line, new_file, refusal, snapshot
from support import Record, cli, run, write_files

OLD = "".join(f"line {number}\n" for number in range(1, 13))
NEW = OLD.replace("line 5\n", "five\n")
NAMES = "--- a/f.txt\n+++ b/f.txt\n"
GIT = "diff --git a/f.txt b/f.txt\nindex 1234567..89abcde 100644\n" + NAMES
RANGE = "@@ -2,7 +2,7 @@\n"
BODY = " line 2\n line 3\n line 4\n-line 5\n+five\n line 6\n line 7\n line 8\n"
GOOD = GIT + RANGE + BODY


@pytest.fixture
def tree(tmp_path):
    """Not a git repository, which the gate does not need."""
    write_files(tmp_path / "tree", {"f.txt": OLD})
    return tmp_path / "tree"


def repairs(record):
    assert record["applied"], record
    return " ".join(finding["message"] for finding in record.findings("patch-repaired"))


def named(old, new):
    return f"--- {old}\n+++ {new}\n{RANGE}{BODY}"


AS_THEY_ARE = {
    "git": GOOD,
    "no prefix": "diff --git f.txt f.txt\n" + named("f.txt", "f.txt"),
    "mnemonic prefixes": "diff --git i/f.txt w/f.txt\n" + named("i/f.txt", "w/f.txt"),
    "backup": named("f.txt.orig\t2024-01-02 03:04:05 +0000", "f.txt\t2024-01-02 03:04:06 +0000"),
    "edited copy": named("f.txt", "f.txt.new"),
    "two trees": named("/tmp/before/f.txt", "/tmp/after/f.txt"),
    "dot": named("../orig/f.txt", "./f.txt"),
    "subversion": "Index: f.txt\n=====\n" + named("f.txt\t(revision 4)", "f.txt\t(working copy)"),
    "moved lines": GIT + "@@ -40,7 +40,7 @@\n" + BODY,
    "prose around": f"Here is the fix.\n\n{GOOD}\nIt should work now.\n",
    "byte-order mark": "\ufeff" + GOOD,
    "no last newline": GOOD[:-1],
    "signature": GOOD + "-- \n2.39.5\n\n",
    "spaces below": GOOD + "   \n\n",
    "list below": GOOD + "\n- it is short\n- it works\n",
    "tabs lost": named(
        "f.txt.orig   2024-01-02 03:04:05 +0000", "f.txt  2024-01-02 03:04:06 +0000"
    ),
    "no context": GIT + "@@ -5 +5 @@\n-line 5\n+five\n",
}


@pytest.mark.parametrize("form", AS_THEY_ARE)
def test_sound_patches_need_no_repair(tree, form):
    assert repairs(apply(tree, AS_THEY_ARE[form])) == ""
    assert snapshot(tree) == {"f.txt": (False, NEW.encode())}


MENDED = {
    "counts too high": (GIT + "@@ -2,9 +2,9 @@\n" + BODY, "recounted"),
    "counts too low": (GIT + "@@ -2,3 +2,3 @@\n" + BODY, "recounted"),
    "counts uneven": (NAMES + "@@ -2,8 +2,9 @@\n" + BODY, "recounted"),
    "bare header": (f"```diff\n{NAMES}@@\n{BODY}```\n", "without line numbers"),
    "dots for numbers": (NAMES + "@@ ... @@\n" + BODY, "without line numbers"),
    "fenced": (f"Try:\n```diff\n{NAMES}@@\n{BODY}```\n- it is short\n", "fence"),
    "indented": ("1. Do:\n" + textwrap.indent(f"```\n{GOOD}```\n", "   "), "indentation"),
    "crlf": (GOOD.replace("\n", "\r\n"), "CRLF"),
    "powershell": (("\ufeff" + GOOD).replace("\n", "\r\n").encode("utf-16-le"), "UTF-16LE"),
    "big-endian": (GOOD.encode("utf-16-be"), "UTF-16BE"),
    "coloured": ("".join(f"\033[1m{line}\033[m\n" for line in GOOD.splitlines()), "colours"),
    "trailing space": (GOOD.replace("line 3", "line 3  "), "white space"),
}


@pytest.mark.parametrize("form", MENDED)
def test_repairs_are_made_and_reported(tree, form):
    patch, note = MENDED[form]
    assert note in repairs(apply(tree, patch))
    assert snapshot(tree) == {"f.txt": (False, NEW.encode())}


REFUSED = {
    "empty": ("", "empty"),
    "prose": ("I fixed it.\n", "no diff"),
    "not text": (bytes(range(256)), "no diff"),
    "CR alone": (GOOD.replace("\n", "\r"), "CR alone"),
    "no names": (RANGE + BODY, "names no file"),
    "other content": (GOOD.replace("line 4", "line four"), "does not match"),
    "missing file": (GOOD.replace("f.txt", "g.txt"), "no such file"),
    "no change": (GOOD.replace("+five", "+line 5"), "changes nothing"),
    "context lost its space": (GOOD.replace(" line 4", "line 4"), "in no hunk"),
    "open fence": (f"```diff\n{NAMES}@@\n{BODY}", "cut off"),
    "short new file": (new_file("g.txt").replace("+1 @@", "+1,3 @@"), "cut off"),
    "hunk twice": (GOOD + RANGE + BODY, "same lines"),
    "existing file": (new_file("f.txt"), "already exists"),
    "addition to nowhere": (NAMES + "@@\n+more\n", "no context"),
    "partial deletion": ("--- a/f.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-line 1\n", "holds more"),
    "parent": (new_file("../out.txt"), "outside the repository"),
    "parent inside": (new_file("d/../../out.txt"), "outside the repository"),
    "absolute": ("--- /dev/null\n+++ /tmp/out.txt\n@@ -0,0 +1 @@\n+x\n", "outside the repository"),
    "hook": (new_file(".git/hooks/pre-commit"), "git's own"),
    "hook in capitals": (new_file("d/.GiT/config"), "git's own"),
    "device": (new_file("null", mode="020666"), "not the mode"),
    "setuid": (new_file("su", mode="104755"), "not the mode"),
    "submodule": (new_file("lib", "Subproject commit " + "a" * 40, "160000"), "submodule lib"),
    "merge": ("diff --cc f.txt\n", "combined diff"),
    "context diff": ("*** f.txt\n--- f.txt\n***************\n", "context diff"),
    "broken UTF-16": (b"\xff\xfe\x00\xd8a", "UTF-16LE"),
    "binary without data": (
        GOOD
        + "diff --git a/p.png b/p.png\nindex 12..34\nBinary files a/p.png and b/p.png differ\n",
        "p.png differs",
    ),
}


@pytest.mark.parametrize("form", REFUSED)
def test_refusals_name_the_cause(tree, form):
    patch, cause = REFUSED[form]
    assert cause in refusal(tree, patch)
    assert not (tree.parent / "out.txt").exists()


def test_a_patch_cut_within_a_file_is_refused(tree):
    (tree / "e.txt").write_text("e\n")
    whole = changed_line("e.txt", "e", "E") + GOOD
    for end in range(len(whole) - len(GOOD) + 1, len(whole) - 1, 5):
        assert refusal(tree, whole[:end]), end


def test_no_line_of_a_miscounted_new_file_is_dropped(tree):
    patch = "--- /dev/null\n+++ b/g.txt\n@@ -0,0 +1,2 @@\n+1\n+2\n+3\n+4\n"
    assert "recounted" in repairs(apply(tree, patch))
    assert (tree / "g.txt").read_text() == "1\n2\n3\n4\n"


@pytest.mark.parametrize("header", ["@@", "@@ -40,2 +40,2 @@"])
def test_ambiguous_context_is_refused(tree, header):
    (tree / "f.txt").write_text("a\nb\nc\na\nb\n")
    assert "lines 1 and 4" in refusal(tree, f"{NAMES}{header}\n a\n-b\n+B\n")


@pytest.mark.parametrize("patch", [GOOD, GIT + "@@ -11,2 +11,3 @@\n line 11\n line 12\n+end\n"])
def test_a_patch_is_not_applied_twice(tree, patch):
    assert apply(tree, patch)["applied"]
    assert "applied already" in refusal(tree, patch)


EXACT = {
    "fences in the file": (
        b"a\n```\nb\n```\nc\n",
        f"```diff\n{NAMES}@@\n a\n ```\n-b\n+B\n ```\n-c\n+C\n```\n",
        b"a\n```\nB\n```\nC\n",
    ),
    "crlf file": (
        b"a\r\nb\r\nc\r\n",
        NAMES + "@@ -1,3 +1,4 @@\n a\n-b\n+B\n+x\n c\n",
        b"a\r\nB\r\nx\r\nc\r\n",
    ),
    "crlf both": (
        b"a\r\nb\r\n",
        (NAMES + "@@ -1,2 +1,2 @@\n a\n-b\n+B\n").replace("\n", "\r\n"),
        b"a\r\nB\r\n",
    ),
    "crlf body": (b"a\nb\n", NAMES + "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+B\r\n", b"a\nB\n"),
    "endings changed on purpose": (b"a\r\n", NAMES + "@@ -1 +1 @@\n-a\r\n+a\n", b"a\n"),
    "mark kept": (
        b"\xef\xbb\xbfa\nb\n",
        NAMES + "@@ -1,2 +1,2 @@\n-a\n+A\n b\n",
        b"\xef\xbb\xbfA\nb\n",
    ),
    "mark stays first": (
        b"\xef\xbb\xbfa\n",
        NAMES + "@@ -1 +1,2 @@\n+z\n a\n",
        b"\xef\xbb\xbfz\na\n",
    ),
    "blank context stripped": (
        b"a\n\nb\n\n",
        NAMES + "@@ -1,4 +1,4 @@\n a\n\n-b\n+B\n\n",
        b"a\n\nB\n\n",
    ),
    "end trimmed": (b"a\nb\n\nc\n", NAMES + "@@ -1,3 +1,3 @@\n a\n-b\n+B", b"a\nB\n\nc\n"),
    "no newline marker forgotten": (b"a", NAMES + "@@ -1 +1,2 @@\n a\n+b\n", b"a\nb\n"),
    "lines like headers": (b"-- a\n- \n", GIT + "@@ -1,2 +1 @@\n--- a\n+++ b\n-- \n", b"++ b\n"),
    "count ends at a stripped line": (
        b"a\n\n  b\n",
        GIT + "@@ -1 +1 @@\n-a\n+A\n\n-  b\n+  B\n",
        b"A\n\n  B\n",
    ),
    "hunks out of order": (b"a\nb\nc\n", NAMES + "@@\n b\n-c\n+C\n@@\n-a\n+A\n b\n", b"A\nb\nC\n"),
    "latin-1": (b"\xe9\n", NAMES.encode() + b"@@ -1 +1 @@\n-\xe9\n+\xe8\n", b"\xe8\n"),
}


@pytest.mark.parametrize("form", EXACT)
def test_the_file_ends_up_with_exactly_these_bytes(tree, form):
    old, patch, new = EXACT[form]
    (tree / "f.txt").write_bytes(old)
    assert apply(tree, patch)["applied"]
    assert (tree / "f.txt").read_bytes() == new


def test_recursive_diff_adds_and_deletes(tree):
    write_files(tree, {"d/gone.txt": "gone\n"})
    shutil.copytree(tree, tree.parent / "new")
    shutil.rmtree(tree.parent / "new/d")
    write_files(tree.parent / "new", {"f.txt": NEW, "e/two words.txt": "added\n"})
    patch = run(["diff", "-ruN", "tree", "new"], cwd=tree.parent, env={"TZ": "EST5"}).stdout
    assert repairs(apply(tree, patch)) == ""
    assert snapshot(tree) == snapshot(tree.parent / "new")


def test_a_mail_series_applies_commit_by_commit(make_repo):
    repo = make_repo({"f.txt": OLD, "old.txt": "old\n"})
    repo.commit({"f.txt": NEW, "brief.txt": "x\n"}, "One\n\n- a list\n+ of things")
    repo.git("mv", "f.txt", "g.txt")
    repo.commit({"brief.txt": None, "data.bin": b"\0\1\2"})
    repo.commit({"g.txt": NEW + "more\n", "data.bin": b"\0\1\3"})
    expected, series = snapshot(repo.path), repo.git("format-patch", "--stdout", "-3")
    repo.git("reset", "-q", "--hard", "HEAD~3")
    record = apply(repo.path, series)
    assert repairs(record) == ""
    assert record["changed"] == ["data.bin", "f.txt", "g.txt"]
    assert snapshot(repo.path) == expected


def test_binary_data_from_a_sha256_repository(tree):
    for step in ("init -q --object-format=sha256", "add ."):
        assert run(["git", *step.split()], cwd=tree).returncode == 0
    (tree / "f.txt").write_bytes(b"\0new")
    patch = run(["git", "diff", "--binary"], cwd=tree).stdout
    (tree / "f.txt").write_text(OLD)
    assert apply(tree, patch)["applied"]
    assert (tree / "f.txt").read_bytes() == b"\0new"


def test_a_name_may_end_in_a_space(tree):
    assert apply(tree, "diff --git a/end  b/end \nnew file mode 100644\n")["changed"] == ["end "]


def test_standard_input(tree):
    assert Record.of(cli("gate", tree, "-", "--json", "--apply", *LENIENT, input=GOOD))["applied"]
    assert (tree / "f.txt").read_text() == NEW


def test_a_missing_or_huge_patch_stops(tree):
    path = tree.parent / "huge.diff"
    assert "huge.diff" in apply(tree, path)["cause"]
    with path.open("wb") as huge:
        huge.truncate(65 << 20)
    assert "limit of 64M" in apply(tree, path)["cause"]
