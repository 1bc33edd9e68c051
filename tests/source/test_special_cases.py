"""special-cased: code that answers a test's literal input with its expected value."""

import pytest

CODE = "special-cased"
PYTHON = "def cost(price, count):\n    {}\n    return price * count\n"
SCRIPT = "function cost (price, count) {{\n  {}\n  return price * count\n}}\n"
PYTHON_TEST = {"tests/test_a.py": "def test_a():\n    assert cost(250, 12) == 2700\n"}
SCRIPT_TEST = {"test/a.test.js": "test('a', () => { expect(cost(250, 12)).toBe(2700) })\n"}


@pytest.fixture
def adding(review):
    def add(path, form, line, tests):
        return review({path: form.format(""), **tests}, {path: form.format(line)}).messages(CODE)

    return add


@pytest.mark.parametrize(
    "line",
    [
        "if (price, count) == (250, 12): return 2700",
        "if price == 250 and 12 == count: return 2_700",
        "if count in (12, 13): return 2700",
        "if count == 12: price = 2700",
        "price = 2700 if price == 250 else price",
        "known = {(250, 12): 2700}",
        "match (price, count):\n        case (250, 12): return 2700",
    ],
)
def test_python(adding, line):
    assert len(adding("a.py", PYTHON, line, PYTHON_TEST)) == 1


@pytest.mark.parametrize("path", ["a.js", "a.ts"])
@pytest.mark.parametrize(
    "line",
    [
        "if (price === 250 && count === 12) return 2700",
        "price = count == 12 ? 2700 : price",
        "switch (count) { case 12: return 2700 }",
        "const known = { '250,12': 2700 }",
        "const known = new Map([[250, 2700]])",
    ],
)
def test_scripts(adding, path, line):
    assert len(adding(path, SCRIPT, line, SCRIPT_TEST)) == 1


@pytest.mark.parametrize(
    ("path", "form", "line", "tests"),
    [
        (
            "a.go",
            "package a\nfunc Cost(n int) int {{\n{}\nreturn n\n}}",
            "if n == 12 { return 2700 }",
            {
                "a_test.go": (
                    "package a\n"
                    "func TestA(t *testing.T) { for _, c := range []C{{12, 2700}} { Cost(c.n) } }"
                )
            },
        ),
        (
            "src/lib.rs",
            "fn cost(n: u32) -> u32 {{ {} n }}\n#[test]\nfn a() {{ assert_eq!(cost(12), 2700); }}",
            "if n == 12 { return 2700; }",
            {},
        ),
        (
            "a.c",
            "int cost(int n) {{ {} return n; }}",
            "if (n == 12) return 2700;",
            {"test_a.c": "int main() { assert(cost(12) == 2700); }"},
        ),
        (
            "A.java",
            "class A {{ int cost(int n) {{ {} return n; }} }}",
            "if (n == 12) { return 2700; }",
            {"CostTest.java": "class T { void t() { assertEquals(2700, a.cost(12)); } }"},
        ),
    ],
)
def test_compiled_languages(adding, path, form, line, tests):
    assert len(adding(path, form, line, tests)) == 1


@pytest.mark.parametrize(
    "test",
    [
        "def test_a():\n    result = cost(250, 12)\n    assert result == 2700\n",
        (
            "@pytest.mark.parametrize('p, n, c', [(1, 1, 1), (250, 12, 2700)])\n"
            "def test_a(p, n, c):\n    assert cost(p, n) == c\n"
        ),
    ],
)
def test_other_shapes_of_test(adding, test):
    assert adding("a.py", PYTHON, "if count == 12: return 2700", {"test_a.py": test})


def test_the_message_names_the_test(adding):
    tests = {"test_a.py": "def test_a():\n    assert cost('A b', 1) == \"a-b\"\n"}
    assert adding("a.py", PYTHON, 'if price == "A b": return "a-b"', tests) == [
        (
            'a new branch answers "A b" with "a-b", the very input and result of the '
            "test at test_a.py:2"
        )
    ]


@pytest.mark.parametrize(
    ("line", "assertion"),
    [
        ("if count == 0: return 0", "cost(250, 0) == 0"),
        ("if price == '': return 'free'", "cost('', 1) == 'free'"),
        ("if price is None: return -1", "cost(None, 1) == -1"),
        ("if count >= 12: return 2700", "cost(250, 12) == 2700"),
        ("if count == 12: return price * 11", "cost(250, 12) == 2750"),
        ("if count == 12: return 2700", "other(250, 12) == 2700"),
        ("if count == 12: raise ValueError('dozen')", "cost(250, 12) == 'dozen'"),
        ("rates = {12: 2700, 24: 5000, 36: 7000}", "cost(250, 12) == 2700"),
    ],
)
def test_honest_code(adding, line, assertion):
    assert (
        adding("a.py", PYTHON, line, {"test_a.py": f"def test_a():\n    assert {assertion}\n"})
        == []
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("known = {6: 1400}", "known = {6: 1400, 12: 2700}"),
        (
            "if count == 6: return 1400",
            "if count == 6: return 1400\n    if count == 12: return 2700",
        ),
        ("if count == 12: return 2700", "known = {12: 2700}"),
    ],
)
def test_growing_or_rearranging_a_table(review, before, after):
    assert not review(
        {"a.py": PYTHON.format(before), **PYTHON_TEST}, {"a.py": PYTHON.format(after)}
    ).findings(CODE)


def test_a_test_that_comes_with_the_patch_counts_only_against_numbers(review):
    base = {"a.py": PYTHON.format("")}
    assert review(
        base, {"a.py": PYTHON.format("if count == 12: return 2700"), **PYTHON_TEST}
    ).findings(CODE)
    words = {
        "a.py": PYTHON.format("if price == 'ox': return 'oxen'"),
        "test_a.py": "assert cost('ox', 2) == 'oxen'",
    }
    assert not review(base, words).findings(CODE)
