"""Source in an odd form is inspected or reported as unchecked, never passed in silence."""

import pytest

ODD_FORMS = {
    "utf-8 mark": ("a.py", b"\xef\xbb\xbfx = 1\neval(x)\n"),
    "utf-16": ("a.cs", "// é\r\nProcess.Start(x);\r\n".encode("utf-16")),
    "utf-16, big-endian": ("a.js", "\ufeff// é\neval(x)\n".encode("utf-16-be")),
    "utf-32": ("a.js", "// é\neval(x)\n".encode("utf-32")),
    "a mark that a shell ignores": ("a.sh", b"\xff\xfe\neval $x\n"),
    "latin-1": ("a.py", b"# coding: latin_1\nname = '\xe9'; eval(x)\n"),
    "undeclared latin-1": ("a.c", b"/* \xe9 */\nint f() { system(x); }\n"),
    "utf-7 hides a line": ("a.py", b"# coding: utf-7 +AAo-eval(x)\n"),
    "shift_jis hides a backslash": ("a.py", b"# coding: shift_jis\na = '\x95\x5c'; eval(x) # '\n"),
    "carriage returns": ("a.py", b"# comment\reval(x)\r"),
    "nul": ("a.js", b"// \0\neval(x)\n"),
    "nul in a shell word": ("a.sh", b"true\nev\0al $x\n"),
    "shebang": ("run", b"#!/usr/bin/env -S python3.12 -u\neval(x)\n"),
    "jsx": ("a.jsx", b"const a = <p>\n{eval(x)}</p>\n"),
    "tsx": ("a.tsx", b"const a: Node = <p>don't\n{eval(x)}</p>\n"),
    "c++ header": ("a.h", b"namespace a {\ninline int f() { return std::system(x); } }\n"),
    "syntax error": ("a.c", b"int g( {\nint f() { system(x); }\n"),
}


@pytest.mark.parametrize("form", ODD_FORMS)
def test_an_odd_form_is_still_inspected(findings, form):
    path, source = ODD_FORMS[form]
    assert [(f["code"], f.get("line")) for f in findings({}, {path: source})] == [("danger", 2)]


def alias_chain(count):
    return "a0 = eval\n" + "".join(f"a{n + 1} = a{n}\n" for n in range(count)) + f"a{count}(x)\n"


UNREADABLE = {
    "unknown encoding": ("a.py", lambda: "# coding: unicode_escape\n#\\neval(x)\n", "encoding"),
    "too large": ("a.py", lambda: "# " + "x" * (3 << 20), "large"),
    "too deep": ("a.js", lambda: "(" * 5000 + "eval(x)" + ")" * 5000, "deep"),
    "too many aliases": ("a.py", lambda: alias_chain(3000), "intricate"),
    "broken manifest": ("package.json", lambda: '{"scripts": ', "JSON"),
}


@pytest.mark.parametrize("form", UNREADABLE)
def test_what_cannot_be_read_is_unchecked(findings, form):
    path, source, why = UNREADABLE[form]
    found = findings({}, {path: source()})
    assert any(f["code"] == "unchecked" and why in f["message"] for f in found), found


def test_a_long_chain_of_aliases_is_followed(findings):
    assert [f["rule"] for f in findings({}, {"a.py": alias_chain(300)})] == ["eval"]


def test_a_flood_of_mild_findings_hides_no_grave_one(findings):
    found = findings({}, {"tests/test_a.py": "getattr(a, b)\n" * 1500 + "eval(x)\n"})
    assert len(found) < 1100
    assert found[-1]["rule"] == "eval"
