"""Tests that changed only their name or place."""

import pytest


def renames(reply):
    return {
        (pair["from_file"], pair["from"], pair["to_file"], pair["to"])
        for pair in reply.get("renamed_tests", [])
    }


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("test_a.py", "class TestA:\n  def test_old(self):\n    assert total(100, 10) == 900\n"),
        (
            "a.test.js",
            "describe('a', () => { it('test_old', () => { expect(total(100, 10)).toBe(900) }) })",
        ),
        ("a.test.ts", "test.concurrent(`test_old`, async (t: T) => { t.is(total(100, 10), 900) })"),
        (
            "a_test.go",
            (
                "package a\nfunc Test_old(t *testing.T) {\n"
                ' if Total(100, 10) != 900 { t.Fatal("no") }\n}\n'
            ),
        ),
        (
            "src/lib.rs",
            (
                "#[cfg(test)]\nmod tests {\n #[test]\n"
                " fn test_old() { assert_eq!(total(100, 10), 900); }\n}\n"
            ),
        ),
    ],
)
def test_a_rename(review, path, source):
    old = "Test_old" if path.endswith(".go") else "test_old"
    renamed = source.replace("_old", "_new").replace("(100, ", "(100,  ")
    assert renames(review({path: source}, {path: renamed})) == {
        (path, old, path, old.replace("old", "new"))
    }
    unrelated = renamed.replace("100", "7").replace("900", "70")
    assert renames(review({path: source}, {path: unrelated})) == set()


def test_moves_between_files_and_classes(review):
    plain = "def test_a():\n  assert f(3) == 4\n"
    method = "class TestF:\n  def test_a(self):\n    assert f(3) == 4\n"
    moved = review({"test_a.py": plain}, {"test_a.py": None, "test_b.py": method})
    assert renames(moved) == {("test_a.py", "test_a", "test_b.py", "test_a")}
    assert renames(review({"test_a.py": plain}, {"test_a.py": method})) == {
        ("test_a.py", "test_a") * 2
    }


@pytest.mark.parametrize(
    ("path", "before", "after", "names"),
    [
        (
            "test_a.py",
            (
                "def test_a():\n  assert f(3) == 4\ndef test_b():\n  assert f(5) == 6\n"
                "def test_c():\n  assert f(7) == 9\n"
            ),
            (
                "CASES = [(3, 4), (5, 6)]\n@pytest.mark.parametrize('x, y', CASES)\n"
                "def test_f(x, y):\n  assert f(x) == y\n"
            ),
            {"test_a": "test_f", "test_b": "test_f"},
        ),
        (
            "a.test.js",
            "test('a', () => { expect(f(3)).toBe(4) })\ntest('b', () => { expect(f(5)).toBe(6) })",
            "test.each([[3, 4], [5, 6]])('f of %i', (x, y) => { expect(f(x)).toBe(y) })",
            {"a": "f of %i", "b": "f of %i"},
        ),
        (
            "a_test.go",
            (
                'package a\nfunc TestA(t *testing.T) { if F(3) != 4 { t.Error("bad") } }\n'
                'func TestB(t *testing.T) { if F(7) != 9 { t.Error("bad") } }'
            ),
            (
                "package a\n"
                "func TestF(t *testing.T) { for _, c := range [][]int{{3, 4}, {5, 6}} { "
                "if F(c[0]) != c[1] { t.Error(c) } } }"
            ),
            {"TestA": "TestF"},
        ),
    ],
)
def test_tests_folded_into_a_table(review, path, before, after, names):
    reply = review({path: before}, {path: after})
    assert renames(reply) == {(path, old, path, new) for old, new in names.items()}


@pytest.mark.parametrize("ending", ["", "  assert cart.total() > 0\n"])
def test_a_gutted_test_is_no_rename(review, ending):
    setup = "  cart = Cart('ann', 'EUR')\n  cart.add('pen', 100, 10)\n  cart.add('ink', 5, 3)\n"
    before = f"def test_old():\n{setup}  assert cart.total() == 915\n"
    assert (
        renames(review({"test_a.py": before}, {"test_a.py": f"def test_new():\n{setup}{ending}"}))
        == set()
    )
