"""Codex's envelopes and SEARCH/REPLACE blocks."""

import textwrap

import pytest
from subject.trees import apply, refusal, snapshot
from support import write_files

SOURCE = """\
class Cat:
    def speak(self):
        return "hello"

    def legs(self):
        return 4


class Dog:
    def speak(self):
        return "hello"
"""
THREE_LEGS = SOURCE.replace("return 4", "return 3")
BARKING = SOURCE.removesuffix('"hello"\n') + '"woof"\n'


@pytest.fixture
def tree(tmp_path):
    write_files(tmp_path / "tree", {"pets.txt": SOURCE, "other.txt": "a\nb\n"})
    return tmp_path / "tree"


def envelope(body):
    return f"*** Begin Patch\n{body}*** End Patch\n"


def update(body):
    return envelope(f"*** Update File: pets.txt\n{body}")


def block(old, new, width=7):
    return f"{'<' * width} SEARCH\n{old}{'=' * width}\n{new}{'>' * width} REPLACE\n"


def repairs(record):
    assert record["applied"], record
    return " ".join(finding["message"] for finding in record.findings("patch-repaired"))


LEGS_HUNK = "@@\n     def legs(self):\n-        return 4\n+        return 3\n"
HELLO_HUNK = '-        return "hello"\n+        return "woof"\n'
LEGS = block("        return 4\n", "        return 3\n")
FENCED = f"pets.txt\n```python\n{LEGS}```\n"

SOUND = {
    "envelope": (update(LEGS_HUNK), THREE_LEGS),
    "first hunk without @@": (update(LEGS_HUNK[3:]), THREE_LEGS),
    "in a here-document": (f"apply_patch <<'EOF'\n{update(LEGS_HUNK)}EOF\n", THREE_LEGS),
    "envelope in prose": (f"Here:\n```\n{update(LEGS_HUNK)}```\n- done\n", THREE_LEGS),
    "numbers after @@": (update("@@ -5,2 +5,2 @@" + LEGS_HUNK[2:]), THREE_LEGS),
    "anchor": (update("@@ class Dog:\n" + HELLO_HUNK), BARKING),
    "two anchors": (update("@@ class Dog:\n@@     def speak(self):\n" + HELLO_HUNK), BARKING),
    "anchor as context": (update("@@ def legs(self):" + LEGS_HUNK[2:]), THREE_LEGS),
    "end of file": (update(f"@@\n{HELLO_HUNK}*** End of File\n"), BARKING),
    "after the hunk before": (
        update(f"{LEGS_HUNK}@@\n{HELLO_HUNK}"),
        BARKING.replace("return 4", "return 3"),
    ),
    "one hunk for each place": (
        update(f"@@\n{HELLO_HUNK}@@\n{HELLO_HUNK}"),
        SOURCE.replace("hello", "woof"),
    ),
    "appended": (update("@@\n+# end\n\n"), SOURCE + "# end\n"),
    "block": (f"I changed this:\n\n{FENCED}\nIt works:\n- on cats\n+ on dogs\n", THREE_LEGS),
    "path in the fence": (f"```python\npets.txt\n{LEGS}```\n", THREE_LEGS),
    "path on the fence": (f"```python pets.txt\n{LEGS}```\n", THREE_LEGS),
    "path as a heading": (f"### `./pets.txt`:\n\n```\n{LEGS}```\n", THREE_LEGS),
    "tags for a fence": (f"pets.txt\n<source>python\n{LEGS}</source>\n", THREE_LEGS),
    "byte-order mark": ("\ufeff" + FENCED, THREE_LEGS),
    "no last newline": (f"pets.txt\n{LEGS}"[:-1], THREE_LEGS),
    "each block sees the last": (
        FENCED + "\n```\n" + block("        return 3\n", "        return 2\n") + "```\n",
        SOURCE.replace("return 4", "return 2"),
    ),
    "longer markers": (
        "pets.txt\n" + block("class Dog:\n", "=======\nclass Dog:\n", 9),
        SOURCE.replace("class Dog", "=======\nclass Dog"),
    ),
    "a diff as content": (
        "pets.txt\n" + block("class Dog:\n", "--- a/x\n+++ b/x\n"),
        SOURCE.replace("class Dog:\n", "--- a/x\n+++ b/x\n"),
    ),
}


@pytest.mark.parametrize("form", SOUND)
def test_sound_edits(tree, form):
    patch, expected = SOUND[form]
    assert repairs(apply(tree, patch)) == ""
    assert snapshot(tree) == {
        "pets.txt": (False, expected.encode()),
        "other.txt": (False, b"a\nb\n"),
    }


MENDED = {
    "envelope with CRLF": (update(LEGS_HUNK).replace("\n", "\r\n"), "CRLF"),
    "blocks with CRLF": (FENCED.replace("\n", "\r\n"), "CRLF"),
    "UTF-16": (FENCED.encode("utf-16"), "UTF-16"),
    "in a list": ("1. Do:\n" + textwrap.indent(FENCED, "   "), "indentation"),
    "too far left": (
        "pets.txt\n" + block("def legs(self):\n    return 4\n", "def legs(self):\n    return 3\n"),
        "indented an edit",
    ),
    "trailing space": ("pets.txt\n" + block("        return 4 \n", "        return 3\n"), "space"),
    "an empty line too many": (
        "pets.txt\n" + block("\n        return 4\n", "\n        return 3\n"),
        "empty lines",
    ),
}


@pytest.mark.parametrize("form", MENDED)
def test_repairs_are_told(tree, form):
    patch, told = MENDED[form]
    assert told in repairs(apply(tree, patch))
    assert (tree / "pets.txt").read_bytes() == THREE_LEGS.encode()


@pytest.mark.parametrize("patch", [update(LEGS_HUNK), FENCED], ids=["envelope", "block"])
def test_a_file_keeps_its_endings_and_its_mark(tree, patch):
    def as_on_windows(text):
        return ("\ufeff" + text).replace("\n", "\r\n").encode()

    (tree / "pets.txt").write_bytes(as_on_windows(SOURCE))
    assert "line endings" in repairs(apply(tree, patch))
    assert (tree / "pets.txt").read_bytes() == as_on_windows(THREE_LEGS)


def test_an_envelope_adds_moves_and_deletes(tree):
    write_files(tree, {"empty": b"", "binary": b"\0\1\2", "again": "old\n", "over": "old\n"})
    (tree / "link").symlink_to("other.txt")
    (tree / "pets.txt").chmod(0o755)
    patch = envelope(
        "*** Add File: new/a b.txt\n+one\n+\n*** Add File: new/empty\n"
        f"*** Update File: pets.txt\n*** Move to: new/pets.txt\n{LEGS_HUNK}"
        "*** Delete File: empty\n*** Delete File: binary\n*** Delete File: link\n"
        "*** Delete File: again\n*** Add File: again\n+new\n*** Add File: over\n+new\n"
    ) + envelope("*** Update File: again\n new\n+newer\n*** Add File: new/empty\n")
    assert "over: replaced the file" in repairs(apply(tree, patch))
    assert snapshot(tree) == {
        "new": "directory",
        "new/a b.txt": (False, b"one\n\n"),
        "new/empty": (False, b""),
        "new/pets.txt": (True, THREE_LEGS.encode()),
        "again": (False, b"new\nnewer\n"),
        "over": (False, b"new\n"),
        "other.txt": (False, b"a\nb\n"),
    }


def test_blocks_make_files_and_take_turns(tree):
    patch = (
        f"d/new.txt\n{block('', 'x' + chr(10))}\n{FENCED}\nEmpty\n{block('', '')}"
        "d/new.txt\n" + block("x\n", "y\n")
    )
    assert repairs(apply(tree, patch)) == ""
    after = snapshot(tree)
    assert (after["d/new.txt"][1], after["Empty"][1]) == (b"y\n", b"")
    assert after["pets.txt"][1] == THREE_LEGS.encode()


TWICE = "is ambiguous: it fits at lines 3 and 11"
REFUSED = {
    "hunk twice": (update("@@\n" + HELLO_HUNK), "the hunk at line 3 of the patch " + TWICE),
    "anchor twice": (update("@@ def speak(self):\n" + HELLO_HUNK), TWICE),
    "block twice": (
        "pets.txt\n" + block('        return "hello"\n', ""),
        "pets.txt: the block at line 2 of the patch " + TWICE,
    ),
    "twice once indented": ("pets.txt\n" + block('return "hello"\n', ""), TWICE),
    "unknown anchor": (update("@@ class Dig:\n" + HELLO_HUNK), "    9: class Dog:"),
    "wrong anchor": (update("@@ class Dog:" + LEGS_HUNK[2:]), "below its '@@' line"),
    "not the end": (update(LEGS_HUNK + "*** End of File\n"), "the end of the file"),
    "out of order": (update(f"@@ class Dog:\n{HELLO_HUNK}{LEGS_HUNK}"), "order of the file"),
    "anchor alone": (update("@@ class Dog:\n+    legs = 4\n"), "no context"),
    "applied": ("pets.txt\n" + block("        return 5\n", "        return 4\n"), "already"),
    "open envelope": (update(LEGS_HUNK).removesuffix("*** End Patch\n"), "cut off"),
    "no beginning": (update(LEGS_HUNK).removeprefix("*** Begin Patch\n"), "no '*** Begin Patch'"),
    "empty envelope": (envelope(""), "names no file"),
    "no hunk": (update(""), "no hunk follows"),
    "lost sign": (update(LEGS_HUNK + "class Dog:\n"), "line 7 of the patch does not belong"),
    "missing file": (envelope("*** Update File: no.txt\n@@\n+x\n"), "no such file"),
    "missing deletion": (envelope("*** Delete File: no.txt\n"), "no such file"),
    "move onto a file": (update("*** Move to: other.txt\n"), "already exists"),
    "move out": (update("*** Move to: ../out.txt\n"), "outside the repository"),
    "block for git": (".git/config\n" + block("", "x\n"), "git's own"),
    "no path": ("Change it like this:\n" + LEGS, "names no file"),
    "prose for a second path": (FENCED + "And in the other file:\n" + LEGS, "names no file"),
    "open block": (FENCED[: FENCED.index(">")], "cut off"),
    "no divider": (FENCED.replace("=======\n", ""), "no '=======' line"),
    "two dividers": ("pets.txt\n" + block("a\n", "=======\n"), "at lines 4 and 5"),
    "lost opener": (FENCED + FENCED.replace("<<<<<<< SEARCH\n", ""), "has no '<<<<<<< SEARCH'"),
    "empty search": ("pets.txt\n" + block("", "x\n"), "the file exists"),
    "block then diff": (FENCED + "--- a/other.txt\n+++ b/other.txt\n", "all in one form"),
    "diff then block": (
        "--- a/other.txt\n+++ b/other.txt\n@@ -1 +1 @@\n-a\n+c\n" + FENCED,
        "all in one form",
    ),
}


@pytest.mark.parametrize("form", REFUSED)
def test_refusals_name_the_cause(tree, form):
    patch, cause = REFUSED[form]
    assert cause in refusal(tree, patch)


def test_a_misfit_shows_the_nearest_text(tree):
    patch = "pets.txt\n" + block("    def legs(self):\n        return four\n", "")
    message = refusal(tree, patch)
    assert "the block at line 2 of the patch does not match the file" in message
    assert "starts at line 5" in message and "    6:         return 4\n" in message
    assert message.endswith("For line 6, the patch has:\n               return four")


def test_a_symlink_is_not_edited_as_text(tree):
    (tree / "link").symlink_to("other.txt")
    assert "is a symlink" in refusal(tree, envelope("*** Add File: link\n+/etc/passwd\n"))


def test_a_diff_may_hold_the_other_forms(tree):
    lines = (update(LEGS_HUNK) + FENCED).splitlines(keepends=True)
    patch = f"--- /dev/null\n+++ b/doc\n@@ -0,0 +1,{len(lines)} @@\n+" + "+".join(lines)
    assert repairs(apply(tree, f"From {'a' * 40} Mon\n\n{FENCED}\n{patch}")) == ""
    assert (tree / "doc").read_text() == "".join(lines)


def test_endless_placing_is_refused(tree):
    (tree / "pets.txt").write_text("x\n" * 40_000)
    assert "too long" in refusal(tree, "pets.txt\n" + block("x\n" * 20_000 + "y\n", ""))
