"""With no suite, the gate says what it looked for, and what the project's own files suggest."""

import shlex

import pytest
from support import cli, write_files
from support.adapter import ask

WORKFLOW = """
    jobs:
      test:
        runs-on: ubuntu-latest
        defaults:
          run:
            shell: test
        steps:
          - run: pip install pytest
          - run: ruff check tests
          - run: ./test.sh ${{ matrix.os }}
          - name: Tests
            run: |
              sudo apt-get update
              # Quickly.
              cd qa
              ./run-tests.sh \\
                --all 'of them'
            env:
              A: b
"""
COMMAND = "cd qa && ./run-tests.sh --all 'of them'"


@pytest.mark.parametrize(
    "path, text, commands",
    [
        (".github/workflows/ci.yml", WORKFLOW, [COMMAND]),
        (".github/workflows/ci.yml", WORKFLOW.replace("\n", "\r\n").encode(), [COMMAND]),
        (".github/workflows/ci.yaml", "- run: >\n    prove\n    -r t\n", ["prove -r t"]),
        (".gitlab-ci.yml", "a:\n  script:\n  - cd a\n  - 'prove t'\n  b: c\n", ["cd a && prove t"]),
        (".circleci/config.yml", "- run:\n    name: x\n    command: zig test a\n", ["zig test a"]),
        (
            "tox.ini",
            "[testenv]\ncommands =\n  {envpython} t.py {posargs:test}\n",
            ["python t.py test"],
        ),
        ("Makefile", "all:\nunit-tests: all\nclean-tests:\ntest.o:\n", ["make unit-tests"]),
        (".travis.yml", "script: ./test \x1b[2J\n", []),
    ],
)
def test_suggestions(tmp_path, path, text, commands):
    write_files(tmp_path, {path: text})
    suggested = ask("detect", tmp_path).get("suggestions", [])
    assert suggested == [{"file": path, "command": command} for command in commands]


def test_the_gate_prints_a_line_that_works(make_repo):
    files = {".github/workflows/ci.yml": WORKFLOW, "qa/run-tests.sh": "grep -q 1 ../a.txt"}
    repo = make_repo({**files, "a.txt": "1\n"})
    (repo.path / "qa/run-tests.sh").chmod(0o755)
    repo.commit({})
    patch = repo.patch({"a.txt": "2\n", ".travis.yml": "script: ./other-test\n"})
    stopped = cli("gate", repo.path, patch)
    said = stopped.stdout + stopped.stderr
    assert stopped.returncode == 2 and "other-test" not in said
    assert all(name in said for name in ("Looked for:", "pytest", "meson", "make check"))
    options = shlex.split(said.split("ci.yml suggests: ")[1].splitlines()[0])
    assert options == ["--test", COMMAND]
    assert "regression" in repo.gate(patch, *options).codes
