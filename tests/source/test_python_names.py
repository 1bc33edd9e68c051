"""unresolved-name in Python."""

import pytest
from support import write_files

CODE = "unresolved-name"
PROJECT = {
    "src/shop/__init__.py": "from .cart import Cart\n",
    "src/shop/cart.py": "class Cart: pass\ndef total(items): return sum(items)\n",
    "src/shop/starred.py": "from .cart import *\n",
    "src/shop/lazy.py": "def __getattr__(name): return name\n",
    "src/shop/fast.pyx": "",
    "src/shop/main.py": "",
    ".gitignore": "src/shop/built.py\n",
}


@pytest.fixture
def check(review, tmp_path):
    site = "python/lib/python3.12/site-packages"
    write_files(
        tmp_path,
        {
            "python/bin/python3": "",
            "python/lib/python3.12/os.py": "",
            f"{site}/requests/__init__.py": "",
            f"{site}/requests-2.0.dist-info/METADATA": "",
            f"{site}/native.cpython-312-x86_64-linux-gnu.so": "",
            f"{site}/extra.pth": f"{tmp_path}/elsewhere\n",
            f"{site}/__editable___tool_finder.py": "MAPPING = {'tool': '/somewhere'}\n",
            "elsewhere/linked.py": "",
        },
    )

    def inspect(change, base=None):
        change = {"src/shop/main.py": change} if isinstance(change, str) else change
        return review(
            {**PROJECT, **(base or {})}, change, pythons=[str(tmp_path / "python/bin/python3")]
        )

    return inspect


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def f(amount):\n  return amuont", "`amuont` is not defined; did you mean `amount`?"),
        ("def f():\n  inner = 1\ndef g():\n  return inner", "`inner` is not defined"),
        ("class C:\n  def helper(self): pass\n  def f(self): helper()", "`helper` is not defined"),
        ("print(f'{missing}')", "`missing` is not defined"),
        ("from .cart import totl", "src/shop/cart.py has no `totl`; did you mean `total`?"),
        ("from shop import Basket", "src/shop/__init__.py has no `Basket`"),
        ("import shop.cart\nshop.cart.subtotal()", "has no `subtotal`"),
        ("from . import cart as c\ndef f(): c.discount", "has no `discount`"),
        ("from .starred import nothing", "has no `nothing`"),
        ("from .carts import total", "there is no module `.carts`; did you mean `cart`?"),
        ("import shop.billing", "there is no module `shop.billing`"),
        ("import reqeusts", "did you mean `requests`?"),
    ],
)
def test_unresolved(check, source, message):
    (found,) = check(source).messages(CODE)
    assert message in found


@pytest.mark.parametrize(
    "source",
    [
        "import sys, os.path, winreg, tomllib, distutils, requests.adapters, native, linked, tool",
        (
            "from __future__ import annotations\n"
            "from . import cart, fast, built, _version\nfrom .fast import x"
        ),
        (
            "from .starred import total\nfrom .lazy import anything\nimport shop\n"
            "shop.Cart.new, shop.__file__"
        ),
        "from os.path import *\njoin('a')",
        "globals()['made'] = 1\nmade",
        "try:\n  import ujson\n  unicode\nexcept (ImportError, NameError):\n  pass",
        "import sys\nif sys.version_info < (3,):\n  import urllib2\n  text = unicode",
        "def f(pytest):\n  with pytest.raises(ImportError):\n    import nothing",
        "def f():\n  global made\n  made = 1\ndef g():\n  return made",
        (
            "def f(a, /, b: int = 1, *c, d, **e):\n"
            "  return [a + x for x in c if (y := x)], y, lambda z: z + b + d + e"
        ),
        (
            "with open('a') as (f, g), open('b') as h:\n  f, g, h\ntry: pass\n"
            "except OSError as e: e\nfor i, [j, *k] in []: i, j, k"
        ),
        "match 1:\n  case [a, *b] | {'k': a, **b} as c: a, b, c",
        (
            "def f[T](a: T) -> 'Later': return dict(key=a).missing\n"
            "type Pair[K] = tuple[K, K]\nclass C[U]:\n  def g(self) -> U: x: U"
        ),
        "from . import cart\ncart.extra = 1\ncart.extra",
        "from . import cart\nif hasattr(cart, 'new'):\n  cart.new()",
        "def broken(:\n  nothing",
    ],
)
def test_silent(check, source):
    assert check(source).messages(CODE) == []


def test_only_what_the_patch_introduces_counts(check):
    old = "import absent\ndef f(): return ghost\n"
    assert not check(old + "x = 1\n", {"src/shop/main.py": old}).findings(CODE)
    assert not check(
        {"src/shop/main.py": None, "src/shop/moved.py": old}, {"src/shop/main.py": old}
    ).findings(CODE)


def test_modules_that_appear_without_an_import_or_a_file(check):
    assert not check({"src/shop/__init__.py": "from .cart import Cart\ndel cart"}).findings(CODE)
    hook = {"src/shop/hook.py": "import sys\nsys.meta_path.append(1)"}
    assert not check("import shop.virtual", hook).findings(CODE)


def test_a_builtin_that_the_project_installs(check):
    assert not check(
        "tr('a')", {"src/shop/setup.py": "import builtins\nbuiltins.tr = str\n"}
    ).findings(CODE)


@pytest.mark.parametrize(
    "use",
    [
        "from shop.cart import total",
        "from shop import cart\ncart.total([])",
        "from shop.starred import total",
    ],
)
def test_a_removed_name_that_is_still_used(check, use):
    reply = check(
        {"src/shop/cart.py": "class Cart: pass\ndef totals(): pass\n"}, {"tests/test_a.py": use}
    )
    (finding,) = reply.findings(CODE)
    assert finding["path"] == "tests/test_a.py"
    assert finding["message"].endswith("since the patch removes it; did you mean `totals`?")


def test_a_removed_import_or_module_that_is_still_used(check):
    assert check("os.sep", {"src/shop/main.py": "import os\nos.sep"}).findings(CODE)
    assert [found["path"] for found in check({"src/shop/cart.py": None}).findings(CODE)] == [
        "src/shop/__init__.py",
        "src/shop/starred.py",
    ]


@pytest.mark.parametrize(
    "manifest",
    [
        {"requirements.txt": "# pinned\nPyYAML>=6\n"},
        {
            "pyproject.toml": (
                '[project]\ndependencies = [\n  "requests[socks]",\n  "PyYAML>=6",\n]\n'
            )
        },
        {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.9"\npyyaml = "^6"\n'},
        {"setup.cfg": "[options]\ninstall_requires =\n    pyyaml\n"},
        {"setup.py": "setup(\n    install_requires=['pyyaml'],\n)\n"},
    ],
)
def test_a_declared_dependency_that_is_not_installed(check, manifest):
    reply = check("import yaml\nimport unheard_of\n", manifest)
    assert reply["missing_dependencies"] == [
        {"name": "yaml", "path": "src/shop/main.py", "line": 1}
    ]
    assert not reply.findings(CODE)


def test_an_unknown_import_is_certain_once_all_is_installed(check, review):
    manifest = (
        '[build-system]\nrequires = ["hatchling"]\n[project]\nname = "shop"\n'
        'dependencies = ["requests"]\nkeywords = ["a"]\n'
    )
    assert check("import unheard_of", {"pyproject.toml": manifest}).findings(CODE)
    assert not review({}, {"a.py": "import unheard_of"}).findings(CODE)
