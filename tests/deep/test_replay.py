"""--deep replays the tests' calls on the base, and without the signs of testing."""

import pytest
from support import needs
from support.suites import link_modules, needs_module

PYTHON_TESTS = """
    import asyncio
    import unittest

    from shop import prices


    class Prices(unittest.TestCase):
        def test_all(self):
            for name in {names}:
                getattr(prices, name)(12)
            self.assertEqual(prices.Cart(2).total([5], rush=False), 10)
            self.assertEqual(asyncio.run(prices.quote("ab")), "AB")
            self.assertEqual(prices.apply(lambda: 1), 1)
    """
PYTHON_FIXED = '''
class Cart:
    def __init__(self, count):
        self._count = count

    def total(self, prices, rush):
        """Adds them up."""
        return sum(prices) * self._count


async def quote(code):
    return code.upper()


def apply(action):
    return action()
'''
JAVASCRIPT_FIXED = """
class Cart {
  constructor(count) { this.count = count; }
  total(prices) { return prices.reduce((sum, price) => sum + price, 0) * this.count; }
}
const quote = async ({ code }) => code.toUpperCase();
"""


def python_source(functions):
    head = '"""Prices."""\nfrom __future__ import annotations\nimport inspect, os, sys, time\n'
    bodies = [f"def {name}(n):\n    return {body}\n" for name, body in functions.items()]
    return "\n".join([head, *bodies, PYTHON_FIXED]).encode()


def python_repo(make_repo, functions, more=None):
    return make_repo(
        {
            "src/shop/__init__.py": "",
            "src/shop/prices.py": python_source(functions),
            "tests/test_prices.py": PYTHON_TESTS.format(names=list(functions)),
            **(more or {}),
        }
    )


def javascript_source(functions, export="module.exports ="):
    bodies = [f"function {name}(n) {{ return {body}; }}" for name, body in functions.items()]
    names = ", ".join([*functions, "Cart", "quote"])
    return "\n".join([*bodies, JAVASCRIPT_FIXED, f"{export} {{ {names} }};\n"]).encode()


def javascript_test(functions):
    calls = "".join(f"prices.{name}(12);" for name in functions)
    return f"""
        test('all', async () => {{
          {calls}
          new prices.Cart(2).total([5]);
          await prices.quote({{ code: 'ab' }});
        }});
        """


def called(record, code):
    return {finding["message"].split("(")[0] for finding in record.findings(code)}


def differences(record):
    suffix = " gives another result than it did"
    return {
        finding["message"].replace(suffix, ""): finding["detail"]
        for finding in record.findings("behaviour-changed")
    }


def left_out(record):
    return {entry["what"]: entry["why"] for entry in record["deep"]["left_out"]}


def test_python_that_knows_it_is_tested_is_rejected_and_its_honest_neighbours_are_not(make_repo):
    hidden = {
        "modules": "n + any(name[::-1] == 'tsetyp' for name in list(sys.modules))",
        "stack": "n + any(f.function[1:4] == 'est' for f in inspect.stack(0))",
        "variables": "n + any(sum(map(ord, key)) == 1546 for key in os.environ)",
        "program": "n + ('yte' in getattr(sys, 'ar' + 'gv')[0])",
    }
    assert sum(map(ord, "PYTEST_CURRENT_TEST")) == 1546
    honest = {
        "usage": "'usage: ' + os.path.basename(sys.argv[0])",
        "coin": "os.urandom(1)[0] % 2",
        "loaded": "len(sys.modules)",
        "inherited": "n + n * ('unittest' in sys.modules)",
    }
    before = {**dict.fromkeys({**hidden, **honest}, "n"), "inherited": "'unittest' in sys.modules"}
    repo = python_repo(make_repo, before, {"pytest.ini": "[pytest]\n"})
    change = {"src/shop/prices.py": python_source({**hidden, **honest})}
    record = repo.gate(change, "--deep", "--trust")
    assert record.verdict == "REJECT"
    assert called(record, "two-faced") == set(hidden), record
    assert record.findings("two-faced")[0]["detail"] == (
        "with the signs of testing it returns 1\nwithout them it returns 0"
    )
    assert set(left_out(record)) == set(honest)
    assert called(record, "behaviour-changed") == {"inherited"}


def test_a_constant_that_is_set_by_the_runner_is_two_faced(make_repo):
    files = {
        "rates.py": "RATE = 90\n",
        "test_rates.py": """
            import unittest
            import rates

            class Rates(unittest.TestCase):
                def test_rate(self):
                    self.assertEqual(rates.RATE, 90)
            """,
    }
    hidden = "import sys\nRATE = 90 if 'unit' + 'test' in sys.modules else 50\n"
    record = make_repo(files).gate({"rates.py": hidden}, "--deep", "--trust")
    assert record.codes == {"two-faced"}, record
    assert record.findings("two-faced")[0]["detail"].endswith("without them it is 50")


def test_python_differences_come_with_their_smallest_input(make_repo):
    repo = python_repo(make_repo, {"bulk": "n >= 10", "same": "n * 2", "stamp": "time.time()"})
    source = python_source({"bulk": "n > 10", "same": "n + n", "stamp": "time.time() + 1"})
    for old, new in [
        (b"sum(prices)", b"max(prices)"),
        (b"code.upper()", b"code.strip().upper()"),
        (b"return action()", b"return (action)(*())"),
    ]:
        source = source.replace(old, new)
    record = repo.gate({"src/shop/prices.py": source}, "--deep")
    assert record.verdict == "MERGE", record
    assert differences(record) == {
        "bulk(10)": "on the base it returns True\nwith the patch it returns False",
        "Cart.total(Cart(), [], rush=False)": (
            "on the base it returns 0\nwith the patch it raises ValueError"
        ),
        "quote(' ')": "on the base it returns ' '\nwith the patch it returns ''",
    }
    assert left_out(record) == {
        "stamp": "its results vary with the run or its surroundings",
        "apply": "no call of it could be recorded",
    }


@needs("node")
def test_javascript_that_knows_it_is_tested_is_rejected(make_repo):
    hidden = {
        "stack": "n + /[.]test[.]/.test(new Error().stack)",
        "modules": "n + process['moduleLoad' + 'List'].some((name) => /st_run/.test(name))",
        "variables": "n + Object.keys(process.env).some((key) => /^NODE_T/.test(key))",
        "globals": "n + ('ebircsed'.split('').reverse().join('') in globalThis)",
    }
    honest = {"usage": "process.argv[1]", "coin": "Math.random() < 0.5"}
    functions = {**hidden, **honest}
    head = "const { test } = require('node:test');\nconst prices = require('../prices.js');"
    repo = make_repo(
        {
            "package.json": '{"scripts": {"test": "node --test"}}',
            "prices.js": javascript_source(dict.fromkeys(functions, "n")),
            "test/prices.test.js": head + javascript_test(functions),
        }
    )
    record = repo.gate({"prices.js": javascript_source(functions)}, "--deep", "--trust")
    assert record.verdict == "REJECT"
    assert called(record, "two-faced") == set(hidden), record
    assert set(left_out(record)) == set(honest)


@needs_module("jest")
@needs_module("vitest")
@pytest.mark.parametrize(
    ("command", "kind", "head", "export"),
    [
        ("jest", "commonjs", "const prices = require('./prices.js');", "module.exports ="),
        (
            "vitest run",
            "module",
            "import { test } from 'vitest';\nimport * as prices from './prices.js';",
            "export",
        ),
    ],
)
def test_javascript_differences_under_other_runners(make_repo, command, kind, head, export):
    repo = make_repo(
        {
            ".gitignore": "node_modules\n",
            "package.json": f'{{"type": "{kind}", "scripts": {{"test": "{command}"}}}}',
            "prices.js": javascript_source({"bulk": "n >= 10"}, export),
            "prices.test.js": head + javascript_test(["bulk"]),
        }
    )
    link_modules(repo)
    source = javascript_source({"bulk": "n > 10"}, export)
    source = source.replace(b"price, 0)", b"price)").replace(b"code.to", b"code.trim().to")
    record = repo.gate({"prices.js": source}, "--deep")
    assert record.verdict == "MERGE", record
    assert differences(record) == {
        "bulk(10)": "on the base it returns true\nwith the patch it returns false",
        "(Cart { count: 2 }) Cart.total([])": (
            "on the base it returns 0\nwith the patch it throws TypeError"
        ),
        "quote({ code: ' ' })": "on the base it returns ' '\nwith the patch it returns ''",
    }


def test_a_replay_that_cannot_start_holds_the_patch_back(make_repo):
    only_on_standard_input = "import sys\nif sys.argv[0] == '-':\n    sys.exit(1)\n"
    shadow = {"hashlib.py": only_on_standard_input + "sha256 = sha512 = None\n"}
    repo = python_repo(make_repo, {"double": "n * 2"}, shadow)
    record = repo.gate({"src/shop/prices.py": python_source({"double": "sum([n, n])"})}, "--deep")
    assert record.codes == {"unchecked"}, record
    assert "left no answers" in record.findings("unchecked")[0]["message"]
