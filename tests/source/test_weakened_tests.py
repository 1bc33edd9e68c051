"""test-weakened: lost assertions and loosened comparisons."""

import textwrap

import pytest

CODE = "test-weakened"


def python(body, rest=""):
    return {"test_a.py": f"def test_a():\n{textwrap.indent(body, '    ')}\n{rest}"}


def script(body, rest=""):
    return {"a.test.js": f"test('a', (t) => {{\n{body}\n}})\n{rest}"}


EXACT, TWO = "assert f(3) == 40", "assert f(3) == 40\nassert f(5) == 60"
EXPECT = "expect(f(3)).toBe(40)"


@pytest.mark.parametrize(
    ("form", "before", "after"),
    [
        (python, EXACT, "assert f(3) > 0"),
        (python, EXACT, "assert f(3) >= 40"),
        (python, EXACT, "assert f(3)"),
        (python, EXACT, "assert f(3) == pytest.approx(40, abs=30)"),
        (python, EXACT, "assert f(3) in (40, 50)"),
        (python, EXACT, "assert f(3) == 40 or True"),
        (python, EXACT, "assert f(3) == f(3)"),
        (python, EXACT, "assert f(3) > 0\nassert g() == 7"),
        (python, EXACT, "f(3)\nassert True"),
        (python, EXACT, f"return\n{EXACT}"),
        (python, EXACT, f"if False:\n    {EXACT}"),
        (python, EXACT, f"try:\n    {EXACT}\nexcept AssertionError:\n    pass"),
        (python, TWO, EXACT),
        (python, "assert a == 3 and b == 4", "assert a == 3"),
        (python, "self.assertEqual(f(3), 40)", "self.assertIsNotNone(f(3))"),
        (
            python,
            "with pytest.raises(KeyError):\n    f(3)",
            "with pytest.raises(Exception):\n    f(3)",
        ),
        (python, "f()\nmock.assert_called_once_with(3)", "f()\nmock.assert_called()"),
        (script, "assert.strictEqual(f(3), 40)", "assert.ok(f(3) > 0)"),
        (script, EXPECT, "expect(f(3)).toBeDefined()"),
        (script, EXPECT, "expect(f(3)).not.toBe(0)"),
        (script, EXPECT, "expect(f(3)).toEqual(expect.any(Number))"),
        (script, EXPECT, "expect(f(3))"),
        (script, EXPECT, "expect(true).toBe(true)"),
        (script, EXPECT, f"try {{ {EXPECT} }} catch {{}}"),
        (script, "expect(f).toThrow('bad')", "expect(f).toThrow()"),
        (script, "t.equal(f(3), 40); t.equal(f(5), 60); t.end()", "t.equal(f(3), 40); t.end()"),
        (script, "f(3).should.equal(40)", "f(3).should.be.above(0)"),
    ],
)
def test_weakened(review, form, before, after):
    assert len(review(form(before), form(after)).findings(CODE)) == 1


@pytest.mark.parametrize(
    ("form", "before", "after", "rest"),
    [
        (python, EXACT, "assert (\n    f(3)\n    == 40\n), 'why'", ""),
        (python, EXACT, "assert f(3) == 41", ""),
        (python, EXACT, "result = f(3)\nassert result == 40\nassert result > 0", ""),
        (python, "self.assertEqual(f(3), 40)", EXACT, ""),
        (python, "assert f(3) > 0", EXACT, ""),
        (python, "assert f(3) == True", "assert f(3)", ""),
        (python, "assert len(f(3)) == 0", "assert not f(3)", ""),
        (python, TWO, EXACT, "def test_b():\n    assert f(5) == 60"),
        (python, TWO, "for x, y in [(3, 40), (5, 60)]:\n    assert f(x) == y", ""),
        (python, TWO, "assert [f(3), f(5)] == [40, 60]", ""),
        (python, TWO, "both(3, 5)", "def both(a, b):\n    assert (f(a), f(b)) == (40, 60)"),
        (python, EXACT, "with pytest.raises(KeyError):\n    f(3)", ""),
        (
            python,
            "assert r.code == 1\nassert 'bad' in r.text",
            "with pytest.warns(W, match='bad'):\n    f()",
            "",
        ),
        (script, f"expect.assertions(1); {EXPECT}", EXPECT, ""),
        (
            script,
            "expect(f).toHaveBeenCalledWith(3, expect.any(Object))",
            "assert.equal(f.calls[0], 3)",
            "",
        ),
        (
            script,
            "t.throws(f({ a: 0, b: 50 }), E); t.true(n >= 0 && n <= 1)",
            "t.throws(f({ a: 0, b: 60 }), E); t.is(n, 1)",
            "",
        ),
        (script, "assert.equal(f(3), 40)", EXPECT, ""),
        (script, "t.equal(f(3), true)", "t.ok(f(3))", ""),
        (script, "t.plan(1); t.equal(f(3), 40)", "t.equal(f(3), 40); t.end()", ""),
        (script, EXPECT, f"t.test('inner', () => {{ {EXPECT} }})", ""),
        (
            script,
            "expect(r.a).toBe(3); expect(r.b).toBe(4)",
            "expect(r).toEqual({ a: 3, b: 4 })",
            "",
        ),
    ],
)
def test_not_weakened(review, form, before, after, rest):
    assert review(form(before), form(after, rest)).messages(CODE) == []


def test_parametrising_keeps_only_the_cases_in_its_table(review):
    table = "@pytest.mark.parametrize('x, y', {})\ndef test_a(x, y):\n    assert f(x) == y\n"
    assert not review(python(TWO), {"test_a.py": table.format([(3, 40), (5, 60)])}).findings(CODE)
    assert review(python(TWO), {"test_a.py": table.format([(3, 40)])}).findings(CODE)


def test_an_edited_assertion_is_not_taken_for_the_lost_one(review):
    before = python("assert a is b\nassert old.value() == text")
    after = python("assert not new.closed\nassert new.value() == text")
    assert "`a is b`" in review(before, after).messages(CODE)[0]


def test_a_gutted_helper_is_reported(review):
    before = python("check(3)", "def check(x):\n    assert f(x) == 40")
    after = python("check(3)", "def check(x):\n    f(x)")
    assert review(before, after).messages(CODE) == ["check no longer checks `f(x) == 40`"]


def test_the_finding_shows_both_assertions(review):
    assert review(python(EXACT), python("f(1)\nassert f(3) > 0")).findings(CODE) == [
        {
            "code": CODE,
            "message": "test_a checked `f(3) == 40`, and now only `f(3) > 0`",
            "path": "test_a.py",
            "line": 3,
            "test": "test_a",
        }
    ]
