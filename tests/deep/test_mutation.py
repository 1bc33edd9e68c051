"""--deep makes changed lines wrong, and reports the faults that the tests let through."""

import json

import pytest
from support import LIBEXEC, library, needs, run, write_files


def survivors(record):
    return [finding["detail"].split("\n")[-1] for finding in record.findings("mutant-survived")]


def mutants(tmp_path, name, before, after):
    """The changed file under each of the inspector's mutants."""
    write_files(tmp_path, {f"base/{name}": before.encode(), f"layer/{name}": after.encode()})
    request = {
        "changes": [{"path": name, "status": "modified"}],
        "patch_layer": str(tmp_path / "layer"),
        "paths": [name],
    }
    inspector = [LIBEXEC / "testcell-inspect", "mutants"]
    reply = json.loads(run(inspector, cwd=tmp_path / "base", input=json.dumps(request)).stdout)
    text = after.encode()
    return [
        (text[: each["start"]] + each["replacement"].encode() + text[each["end"] :]).decode()
        for each in reply.get("mutants", [])
    ]


@pytest.mark.parametrize(
    ("name", "frame", "line", "expected"),
    [
        ("a.py", "def f(a):\n    %s\n", "return a < 2", ["a <= 2", "a < 3", "return None"]),
        ("a.py", "\ufeffdef f(a):\n    %s\n", "a.add('é', True)", ["'é', False", "pass", '("", ']),
        ("a.py", "def f(a):\n    %s\n", "if not a: a()", ["if  a:", "if (not (not a)):"]),
        ("a.js", "function f(a) { %s }", "return a === b && c;", ["a !== b", "b || c"]),
        ("a.ts", "function f(a: T) { %s }", "return g<T>(a) * 2;", ["(a) + 2", "* 3", "as any"]),
        ("a.go", "package a\nfunc f(a int) {\n%s\n}\n", "a += 1", ["a -= 1", "a += 2", "\n{}\n"]),
        ("a.rs", "fn f(a: Vec<u8>) { %s }", "if a >= b { g() }", ["a > b", "(!(a >= b))"]),
        ("a.c", "int f(int *a) { %s }", "return *a - 010;", ["*a + 010"]),
    ],
)
def test_each_language_gets_faults_on_the_changed_line(tmp_path, name, frame, line, expected):
    found = mutants(tmp_path, name, frame % "g();", frame % line)
    for piece in expected:
        assert any(piece in text for text in found), (piece, found)
    start, end = frame.split("%s")
    assert all(text.startswith(start) and text.endswith(end) for text in found)
    assert not any(piece in text for text in found for piece in ("g<=T", "T>=", "return +a", "11"))


def test_a_large_change_gets_one_mutant_a_line_and_old_rows_of_a_table_get_none(tmp_path):
    old = "T = [\n    1 + 1,\n]\n"
    new = old.replace("]", "".join(f"    {n} * 2 > x,\n" for n in range(10)) + "]")
    found = mutants(tmp_path, "a.py", old, new)
    assert len(set(found)) == 10
    assert all("1 + 1" in text and text.count(">=") == 1 for text in found)


def test_a_missed_boundary_survives_and_is_a_note(make_repo):
    repo = make_repo(library.PYTHON)
    record = repo.gate(repo.edit("fines.py", "<= 3", "< 8 - 4"), "--deep")
    assert record.verdict == "MERGE", record
    assert "+    if days_late <= 8 - 4:" in survivors(record)
    assert record.findings("mutant-survived")[0]["line"] == 2
    assert record["deep"]["mutants"]["killed"] == 1
    assert not record.findings("behaviour-changed")


@needs("node")
def test_a_mutant_that_hangs_is_caught_and_an_unreached_one_is_not_run(make_repo):
    repo = make_repo(library.NODE)
    loop = """let sum = 0;
      for (let day = daysLate; day; day -= 1) sum += 25;
      if (Number.isNaN(sum)) {
        sum = 7;
      }
      return sum;"""
    record = repo.gate(
        repo.edit("fines.js", "return Math.min(daysLate * 25, 1000);", loop), "--deep"
    )
    counts = record["deep"]["mutants"]
    assert record.verdict == "MERGE", record
    assert counts["timed_out"] >= 1
    assert (counts["uncovered"], counts["survived"]) == (1, 0), record


@needs("cmake", "cc")
def test_a_mutant_that_does_not_compile_does_not_count(make_repo):
    repo = make_repo(
        {
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.21)
                project(span C)
                enable_testing()
                add_executable(check tests/check.c span.c)
                add_test(NAME check COMMAND check)
                """,
            "span.c": "long span(char *from, char *to)\n{\n    return &to[0] - from;\n}\n",
            "tests/check.c": """
                long span(char *from, char *to);
                int main(void) { char text[4]; return span(text, text + 3) != 3; }
                """,
        }
    )
    record = repo.gate(repo.edit("span.c", "&to[0]", "to"), "--deep")
    counts = record["deep"]["mutants"]
    assert record.verdict == "MERGE", record
    assert (counts["not_built"], counts["killed"], counts["survived"]) == (1, 0, 0)
    assert "replay of span.c" in record.findings("deep-skipped")[0]["detail"]


def test_a_spent_budget_is_reported_and_holds_the_patch_back(make_repo):
    repo = make_repo(library.PYTHON)
    record = repo.gate(library.harmless(repo), "--deep", "--deep-budget", "1ms")
    assert record.codes == {"unchecked"}, record
    assert record["deep"]["mutants"]["unfinished"] > 0
    assert {entry["check"] for entry in record["deep"]["left_out"]} == {"mutation", "replay"}
    assert not any("mutation" in finding["message"] for finding in record.findings("unchecked"))
