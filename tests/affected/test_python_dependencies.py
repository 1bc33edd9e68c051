"""Each way in which a Python test can depend on a change. One patch breaks them all at once, each
through a module of its own, and every test that it breaks must be among those that run."""

import textwrap

import pytest
from support import needs
from support.selection import edits, regressions

# By kind: a module, the change to it, and an expression that is true only before the change.
KINDS = {
    "function": ("def get():\n    return 1", ("1", "2"), "function.get() == 1"),
    "constant": ("LIMIT = 1\n\ndef get():\n    return LIMIT", ("1", "2"), "constant.get() == 1"),
    "derived": ("LOW = 1\nHIGH = LOW + 1", ("LOW = 1", "LOW = 2"), "derived.HIGH == 2"),
    "on_import": (
        "def make():\n    return 1\n\nTABLE = [make()]",
        ("return 1", "return 2"),
        "on_import.TABLE == [1]",
    ),
    "default": ("def get(n=1):\n    return n", ("n=1", "n=2"), "default.get() == 1"),
    "attribute": ("class Box:\n    size = 1", ("1", "2"), "attribute.Box().size == 1"),
    "override": (
        "class Base:\n    def go(self):\n        return getattr(self, 'on' + '_x')()\n"
        "    def on_x(self):\n        return 1\n\nclass Child(Base):\n    pass\n\nONE = Child()",
        ("    pass", "    def on_x(self):\n        return 2"),
        "override.ONE.go() == 1",
    ),
    "shadow": (
        "def get():\n    return round(1.2)",
        ("def get", "def round(n):\n    return 2\n\ndef get"),
        "shadow.get() == 1",
    ),
    "decorated": (
        "def twice(f):\n    def inner():\n        return 2 * f()\n    return inner\n\n"
        "@twice\ndef get():\n    return 1",
        ("2 *", "3 *"),
        "decorated.get() == 2",
    ),
    "cached": (
        "import functools\n\ndef work():\n    return 1\n\n"
        "@functools.lru_cache\ndef fetch():\n    return work()",
        ("return 1", "return 2"),
        "cached.fetch() == 1",
    ),
    "by_hand": (
        "STORE = {}\n\ndef work():\n    return 1\n\ndef get():\n"
        "    if not STORE:\n        STORE[0] = work()\n    return STORE[0]",
        ("return 1", "return 2"),
        "by_hand.get() == 1",
    ),
    "by_decorator": (
        "def once(f):\n    made = []\n    def again():\n        if not made:\n"
        "            value = f()\n            made.append(value)\n        return made[0]\n"
        "    return again\n\n@once\ndef get():\n    return 1",
        ("return 1", "return 2"),
        "by_decorator.get() == 1",
    ),
    "lazy_global": (
        "value = None\n\ndef load():\n    global value\n    value = 1\n\n"
        "def get():\n    if value is None:\n        load()\n    return value",
        ("value = 1", "value = 2"),
        "lazy_global.get() == 1",
    ),
    "lazy_member": (
        "def work():\n    return 1\n\nclass Lazy:\n    held = None\n    def get(self):\n"
        "        if self.held is None:\n            self.held = work()\n"
        "        return self.held\n\nSINGLE = Lazy()",
        ("return 1", "return 2"),
        "lazy_member.SINGLE.get() == 1",
    ),
    "lazy_property": (
        "import functools\n\ndef work():\n    return 1\n\nclass Holder:\n"
        "    @functools.cached_property\n    def worth(self):\n        return work()\n\n"
        "HOLDER = Holder()",
        ("return 1", "return 2"),
        "lazy_property.HOLDER.worth == 1",
    ),
    "threaded": (
        "from concurrent.futures import ThreadPoolExecutor\n\ndef work():\n    return 1\n\n"
        "def get():\n    with ThreadPoolExecutor() as pool:\n"
        "        return pool.submit(work).result()",
        ("return 1", "return 2"),
        "threaded.get() == 1",
    ),
    "guarded": (
        "def make():\n    return 1\n\ntry:\n    MADE = make()\nexcept OSError:\n    MADE = 0",
        ("return 1", "raise OSError"),
        "guarded.MADE == 1",
    ),
    "registered": (
        "class Kind:\n    rank = 1\n\nfor kind in [Kind]:\n    RANKS = [kind.rank]\n\n"
        "def top():\n    return RANKS[0]",
        ("1", "2"),
        "registered.top() == 1",
    ),
    "searched": ("first = 1", ("first", "second"), "dir(searched)[-1].startswith('fir')"),
    "slotted": (
        "FIELDS = ('x',)\n\nclass Point:\n    __slots__ = FIELDS",
        ("'x'", "'y'"),
        "hasattr(slotted.Point, 'x')",
    ),
    "computed": (
        "depth = 1",
        ("1", "2"),
        "getattr(importlib.import_module('comp' + 'uted'), 'dep' + 'th') == 1",
    ),
    "documented": ("def told():\n    'One.'", ("One", "Two"), "documented.told.__doc__ == 'One.'"),
    "child": (
        "def get():\n    return 1",
        ("1", "2"),
        "output([sys.executable, '-c', 'import child; print(child.get())']) == b'1\\n'",
    ),
}
DATA = {
    "data": "open('data.txt').read() == '1'",
    "shell": "output('cat data.txt', shell=True) == b'1'",
    "listing": "os.listdir('pages') == ['a.md']",
    "absence": "not os.path.exists('docs/new.md')",
}
HEADER = "import importlib, os, sys, unittest\nfrom subprocess import check_output as output\n"


def case(name, body, setup=""):
    body = textwrap.indent(body, "        ")
    return f"\nclass Test_{name}(unittest.TestCase):\n{setup}    def test_{name}(self):\n{body}\n"


def project(framework):
    files = {f"{kind}.py": f"{text}\n" for kind, (text, _, _) in KINDS.items()}
    checks = {kind: check for kind, (_, _, check) in KINDS.items()} | DATA
    header = HEADER + f"import {', '.join(KINDS)}, prepared\n"
    # These go first and check nothing, so that the tests after them find each value made.
    files["test_a.py"] = header + "".join(case(f"warm_{k}", c) for k, c in checks.items())
    files["test_b.py"] = header + "".join(case(k, f"assert {c}") for k, c in checks.items())
    setup = "    @classmethod\n    def setUpClass(cls):\n        cls.made = prepared.make()\n"
    setup += "    def test_before(self):\n        pass\n"
    files["test_b.py"] += case("set_up", "assert self.made == 1", setup)
    files["test_c.py"] = HEADER + "import other\n" + case("other", "assert other.plain() == 1")
    files["test_c.py"] += case("other_again", "assert other.plain()")
    files |= {
        "prepared.py": "def make():\n    return 1\n",
        "other.py": "def plain():\n    return 1\n",
    }
    if framework == "pytest":
        files["conftest.py"] = """
            import pytest

            import prepared

            @pytest.fixture(scope="session")
            def made():
                return prepared.make()
            """
        files["test_d.py"] = """
            def test_first_user(made):
                pass

            def test_fixture(made):
                assert made == 1

            def test_fixture_by_name(request):
                assert request.getfixturevalue("ma" + "de") == 1
            """
    return files | {"data.txt": "1", "pages/a.md": "", "docs/index.md": ""}


# From 3.12 on, calls are followed by other means.
NEWER = pytest.param("python3.12", "unittest", marks=needs("python3.12"))


@pytest.mark.parametrize(
    ("python", "framework"), [("python3", "pytest"), ("python3", "unittest"), NEWER]
)
def test_every_kind_of_dependency_is_noticed(make_repo, python, framework):
    repo = make_repo(project(framework))
    change = edits(repo, *[(f"{kind}.py", *edit) for kind, (_, edit, _) in KINDS.items()])
    change |= edits(repo, ("prepared.py", "1", "2"))
    change |= {"data.txt": "2", "pages/b.md": "b", "docs/new.md": "new"}
    record = repo.gate(change, "--affected", "--test", f"{python} -m {framework}")
    expected = {*KINDS, *DATA, "set_up"}
    expected |= {"fixture", "fixture_by_name"} if framework == "pytest" else set()
    assert regressions(record) == {f"test_{kind}" for kind in expected}
    assert record["left_out"] == 2, record["suites"][0].get("ran_whole")
    assert record.codes == {"regression"}

    # Only what a shell does cannot be followed.
    record = repo.gate(
        edits(repo, ("other.py", "1", "2 - 1")), "--affected", "--test", f"{python} -m {framework}"
    )
    assert record.verdict == "MERGE"
    assert record["tests"]["total"] == 4
    assert record["suites"][0]["map"] == "cached"


QUIET = {
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n[tool.ruff]\nline-length = 90\n',
    "shop.py": """
        import ctypes.util
        import sys

        MATHS = ctypes.util.find_library("m")
        LIMIT = 1
        if sys.platform == "win32":
            print(LIMIT)


        def limit():
            return LIMIT


        def double(n, LIMIT=0):
            return 2 * n
        """,
    "test_shop.py": """
        import shop


        def test_limit():
            assert shop.limit() == 1


        def test_double():
            assert shop.double(2) == 4


        def test_maths():
            assert shop.MATHS != ""
        """,
}


def test_what_only_looks_like_a_dependency_runs_no_test(make_repo):
    """A parameter's name, a branch that did not run, and a question about the machine."""
    repo = make_repo(QUIET)
    record = repo.gate(edits(repo, ("shop.py", "LIMIT = 1", "LIMIT = 2")), "--affected")
    assert (regressions(record), record["left_out"]) == ({"test_limit"}, 2)


def test_only_the_runner_s_part_of_a_shared_settings_file_counts(make_repo):
    repo = make_repo(QUIET)
    record = repo.gate(edits(repo, ("pyproject.toml", "90", "100")), "--affected")
    assert record["left_out"] == 2
    record = repo.gate(edits(repo, ("pyproject.toml", "-q", "-v")), "--affected")
    assert record["suites"][0]["ran_whole"] == "pyproject.toml configures the test runner"
