import json

from support import cli, needs

PYTHON = {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
    "pytest.ini": "[pytest]\n",
}
NODE = {
    "web/package.json": '{"scripts": {"test": "node --test"}}',
    "web/a.test.js": 'require("node:test")("passes", () => {});\n',
}


def verdicts(repo):
    records = [repo.gate(repo.edit("calc.py", "a + b", new)) for new in ("b + a", "a - b")]
    return [(record.verdict, record["tests"]) for record in records]


def test_what_it_writes_gives_the_same_verdicts(make_repo):
    repo = make_repo(PYTHON)
    before = verdicts(repo)
    assert [verdict for verdict, _ in before] == ["MERGE", "REJECT"]
    assert "Found pytest" in cli("init", cwd=repo.path / "tests").stdout
    assert "pytest" in json.loads(repo.read(".testcell.json"))["test"]
    repo.commit({})
    assert verdicts(repo) == before


@needs("node")
def test_several_suites_are_left_to_detection(make_repo):
    repo = make_repo({**PYTHON, **NODE})
    assert cli("init", repo.path).stdout.count("Found") == 2
    assert "test" not in json.loads(repo.read(".testcell.json"))


def test_it_needs_tests_and_overwrites_nothing(make_repo):
    repo = make_repo({"README": "x\n"})
    result = cli("init", repo.path)
    assert (result.returncode, "--test" in result.stderr) == (2, True)
    assert cli("init", repo.path, "--test", 'sh "my tests"').returncode == 0
    assert cli("init", repo.path, "--test", "other").returncode == 2
    assert json.loads(repo.read(".testcell.json"))["test"] == 'sh "my tests"'
