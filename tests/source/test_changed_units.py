"""Which functions a patch changes, and which lines vouch for each."""

import re

import pytest

DECLARES = re.compile(r"def f\(a: int|type T struct|use std")


@pytest.fixture
def units(review):
    def find(path, before, after):
        reply = review({} if before is None else {path: before}, {path: after})
        return {unit["name"]: unit["lines"] for unit in reply["files"][0].get("units", [])}

    return find


EDITS = {
    "a.py": ("class C:\n  def f(self, x):\n    if x:\n      return 11\n    return 0\n", "C.f", 4),
    "a.js": ("const f = (x) => {\n  if (x)\n    return 11\n  return 0\n}\n", "f", 3),
    "a.ts": ("export class C {\n f(x: number) {\n  if (x) {\n   return 11\n  }\n }\n}\n", "C.f", 4),
    "a.go": (
        "package a\nfunc (c *C) F(x int) int {\n switch x {\n case 1:\n  return 11\n }\n}\n",
        "C.F",
        5,
    ),
    "a.rs": (
        "impl C {\n fn f(x: u8) -> u8 {\n  match x {\n   1 => 11,\n   _ => 0,\n  }\n }\n}\n",
        "C.f",
        4,
    ),
    "a.c": (
        "#ifdef A\nchar *f(int x)\n{\n switch (x) {\n case 1:\n  return g(11);\n }\n}\n#endif\n",
        "f",
        6,
    ),
    "a.cpp": ("namespace n {\nstruct C {\n int f() {\n  g();\n  return 11;\n }\n};\n}\n", "C.f", 5),
    "A.java": ("class C {\n int f(int x) {\n  if (x > 0) {\n   return 11;\n  }\n }\n}\n", "C.f", 4),
    "a.cs": ("class C {\n int F(int x) {\n  if (x > 0) {\n   return 11;\n  }\n }\n}\n", "C.F", 4),
    "a.rb": ("class C\n def f(x)\n  if x\n   g(11)\n  end\n end\nend\n", "C.f", 4),
    "a.php": ("<?php\nfunction f($x) {\n if ($x) {\n  return 11;\n }\n}\n", "f", 4),
    "a.sh": ('f() {\n if [ -n "$1" ]; then\n  echo 11\n fi\n}\n', "f", 3),
}


@pytest.mark.parametrize("path", EDITS)
def test_an_edit_is_vouched_for_by_its_own_line(units, path):
    before, name, line = EDITS[path]
    assert units(path, before, before.replace("11", "12")) == {name: [line]}
    assert units(path, before, before.replace("\n", "\n\n")) == {}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.py",
            "def f(a, b=1):\n  return g('x',a)\n",
            'def f(a, b=1):\n  """Doc."""\n  # why\n  return (g(\n    "x", a,\n  ))\n',
        ),
        (
            "a.py",
            "def f(a, *c, b=1):\n  x = a\n  return x\n",
            (
                "from typing import cast\ndef f(a: int, *c: str, b: int = 1) -> int:\n"
                "  x: int = a\n  return cast(int, x)\n"
            ),
        ),
        (
            "a.py",
            "x = 1\n",
            (
                "import typing\nif typing.TYPE_CHECKING:\n  import os\n"
                "T = typing.TypeVar('T')\nx = 1\n"
            ),
        ),
        (
            "a.py",
            "def f(a):\n  return a\n",
            "@overload\ndef f(a: int): ...\ndef f(a):\n  return a\n",
        ),
        (
            "a.py",
            "A = 1\nB = 2\ndef f():\n  g()\ndef h():\n  i()\n",
            "def h():\n  i()\nA = 1\nB = 2\ndef f():\n  g()\n",
        ),
        ("a.py", "def f():\n  g()\ndef h():\n  i()\n", "def h():\n  i()\n"),
        (
            "a.py",
            "class C:\n  x = 1\n",
            "class C:\n  x = 1\n  def f(self):\n    raise NotImplementedError\n",
        ),
        ("a.pyi", "def f(a): ...\n", "x = 2\n"),
        (
            "a.js",
            "const f = x => { if (x) return 'a' }\n",
            'const f = (x) => {\n  if (x) {\n    return "a";\n  }\n};\n',
        ),
        ("a.js", "const f = () => 1\nexports.g = function () { h() }\nrun()\n", "run()\n"),
        (
            "a.ts",
            "export function f(a, b) { return g(a) }\n",
            (
                "import type { T } from './t'\nexport interface I { a: T }\n"
                "export type U = 1\n"
                "export function f<V>(a: V, b?: T): U { return g<V>(a! as T) }\n"
            ),
        ),
        ("a.d.ts", "export {}\n", "export const a = 1\n"),
        (
            "a.go",
            "package a\nfunc F() { g() }\n",
            'package a\nimport "os"\ntype T struct{}\n// F does.\nfunc F() {\n\tg()\n}\n',
        ),
        (
            "a.rs",
            "fn f() { g() }\n",
            (
                "use std::io;\n#[inline]\npub fn f() { g() }\n#[cfg(test)]\nmod tests {\n"
                " fn h() { i() }\n}\n"
            ),
        ),
        (
            "a.c",
            "int f(char *s) { return 1; }\n",
            "#include <a.h>\n/* Why. */\nint f(const char *s)\n{\n return (1);\n}\n",
        ),
        ("tests/test_a.py", "def test_a():\n  f()\n", "def test_a():\n  g()\n"),
    ],
)
def test_what_does_not_run_needs_no_coverage(units, path, before, after):
    """At most, the declarations have to be loaded or built."""
    assert set(units(path, before, after)) <= ({"top level"} if DECLARES.search(after) else set())


BRANCHES = (
    "def f(x):\n  if x:\n    a()\n    b()\n  elif y:\n    c()\n  else:\n    d()\n  return x\n"
)


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("    a()\n", "", [3]),
        ("    b()\n", "", [3]),
        ("elif y", "elif z", [5]),
        ("  elif y:\n    c()\n", "", [6]),
        ("    d()\n", "    e()\n", [8]),
        ("    a()\n    b()\n", "    b()\n    a()\n", [3, 4]),
        ("    d()\n  return x", "    d()\n    return x", [2, 9]),
        ("f(x)", "f(x=2)", [2, 9]),
        ("def f", "@cached\ndef f", [3, 10]),
        ("c()", "c(\n      1,\n    )", [6, 7, 8]),
        ("return x", "return x[1:]", [9]),
    ],
)
def test_lines_that_vouch_for_an_edit_in_python(units, old, new, lines):
    assert units("a.py", BRANCHES, BRANCHES.replace(old, new)) == {"f": lines}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "x = a[1:]\n", "x = a[:1]\n"),
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
        ("a.py", "x = f((a, b))\n", "x = f(a, b)\n"),
        ("a.py", "x = 'a b'\n", "x = 'a  b'\n"),
        ("a.js", "x = a?.b\n", "x = a.b\n"),
        ("a.js", "x = [a, , b]\n", "x = [a, b]\n"),
        ("a.js", "x = () => a\n", "x = async () => a\n"),
    ],
)
def test_small_differences_count(units, path, before, after):
    assert list(units(path, before, after).values()) == [[1]]


def test_an_emptied_block_falls_to_its_header(units):
    assert units(
        "a.js", "function f() {\n if (x) {\n  a()\n }\n}\n", "function f() {\n if (x) {\n }\n}\n"
    ) == {"f": [2]}


def test_a_new_file_has_a_unit_for_each_function_and_its_top_level(review):
    source = (
        "import os\nclass C:\n  size = 1\n  def f(self):\n    def g():\n"
        "      return 1\n    return g\n"
    )
    found = {unit.pop("name"): unit for unit in review({}, {"a.py": source})["files"][0]["units"]}
    assert found == {
        "top level": {"line": 1, "lines": [1, 2, 3]},
        "C.f": {"line": 4, "lines": [7], "first": 7, "last": 7},
        "C.f.g": {"line": 5, "lines": [6], "first": 6, "last": 6},
    }


def test_a_callback_belongs_to_the_function_around_it(units):
    before = "function f(a) {\n a.map((x) => {\n  return x + 1\n })\n}\n"
    assert units("a.js", before, before.replace("+", "-")) == {"f": [3]}


def test_a_deletion_among_definitions_is_vouched_for_by_the_import(units):
    assert units("a.py", "setup()\ndef f():\n  g()\n", "def f():\n  g()\n") == {"top level": [1]}


def test_the_order_of_a_scripts_statements_matters(units):
    assert units("a.sh", "cd build\nrm -r x\n", "rm -r x\ncd build\n") == {"top level": [1]}
    assert units("a.py", "import a\nimport b\n", "import b\nimport a\n") == {}


def test_a_php_import_has_to_be_loaded(units):
    assert units("a.php", "<?php\nuse A\\B;\n", "<?php\nuse A\\C;\n") == {"top level": [2]}
