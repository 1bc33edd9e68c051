"""The name check has the scopes that the danger check has, and errs on the side of silence."""

import pytest


@pytest.mark.parametrize(
    ("path", "source", "undefined"),
    [
        ("a.mjs", "export function f(c) { if (c) { const n = 1 } return n }", "n"),
        ("a.mjs", "export function f(c) { if (c) { var n = 1 } return n }", None),
        ("a.mjs", "export function f(c) { if (c) { function n() {} } return n }", None),
        ("a.mjs", "export function f(c) { for (var n in c) {} return n }", None),
        ("a.py", "def f(c):\n    [n for n in c]\n    return n\n", "n"),
        ("a.py", "def f(c):\n    [(n := x) for x in c]\n    return n\n", None),
        ("a.py", "def f():\n    n += 1\n", "n"),
        ("a.py", "class A:\n    n = 1\n    def f(self):\n        return n\n", "n"),
        ("a.py", "class A:\n    n = [1]\n    m = [x for x in n]\n    def f(a: n = n): 0", None),
    ],
)
def test_a_name_is_defined_where_its_scope_reaches(review, path, source, undefined):
    messages = review({}, {path: source}).messages("unresolved-name")
    assert [message.split("`")[1] for message in messages] == ([undefined] if undefined else [])
