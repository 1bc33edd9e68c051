"""The danger check, from the command line."""

import json
import re

import pytest
from support import Repo

CHANGE = {"shop.py": "def total(text):\n    return eval(text)\n"}


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo", {"shop.py": "def total(text):\n    return int(text)\n"})


def test_a_finding_says_where_why_and_how_to_allow_it(repo):
    record = repo.scan(CHANGE)
    (finding,) = record.findings("danger")
    assert record.verdict == "REJECT"
    assert (finding["path"], finding["line"], finding["rule"]) == ("shop.py", 2, "eval")
    assert "runs text as code" in finding["message"]

    entry = json.loads(re.search(r"\{.*\}", finding["hint"])[0])
    config = {".testcell.json": json.dumps({"danger": {"allow": [entry]}})}
    assert repo.scan({**CHANGE, **config}).verdict == "REJECT"
    repo.commit(config)
    assert repo.scan(CHANGE).verdict == "PASS"


def test_the_operators_rules_reach_the_inspector(repo, tmp_path):
    rules, policy = tmp_path / "rules.scm", tmp_path / "policy.json"
    rules.write_text(
        "; rule: float\n; class: money\n; reason: rounds\n; language: python\n"
        '((call) @finding (#calls? @finding "float"))\n'
    )
    policy.write_text(json.dumps({"danger": {"rules": [str(rules)]}}))
    change = repo.edit("shop.py", "int", "float")
    assert repo.scan(change).verdict == "PASS"
    assert [f["rule"] for f in repo.scan(change, "--policy", policy).findings("danger")] == [
        "float"
    ]
