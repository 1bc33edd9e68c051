""".testcell.json and the operator's policy."""

import json
import os

import pytest
from support import ROOT, cli, write_files

CHANGE = {"notes.txt": "changed\n"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '{\n "test": "a \\" b",\n "juint": []\n}',
            ":3: unknown key 'juint'; did you mean 'junit'?",
        ),
        ('{"danger": {"allow": [\n{"rule": "a"},\n{"pth": "b"}]}}', ":3: unknown key 'pth'"),
        ('{"zzzzzzzz": 1}', "the keys here are"),
        ('{"test": "a",\n"test": "b"}', ":2: test is given twice"),
        ('{"network": "all"}', "only the operator can set 'network'"),
        ('{"timeout": "1h"}', "only the operator can set 'timeout'; it is limits.timeout"),
        ('{"danger": {"rules": ["x"]}}', "only the operator"),
        ('{"allow": []}', "belongs at danger.allow"),
        ('{"test": ["make"]}', "test must be a string"),
        ('{"test": " "}', "test cannot be empty"),
        ('{"test": "true\\u0000; false"}', "NUL"),
        ('{"junit": "x.xml"}', "junit must be a list"),
        ('{"danger": {"allow": [{}]}}', "cannot be empty"),
        ('{"version": 2, "later": 1}', "format version 2"),
        ('{\n"test": "a",\n}', ":3: not valid JSON"),
        ("[]", "must be an object"),
        ("", "is empty"),
        ('{"test": "a"}'.encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_configuration_stops_and_says_where(make_repo, text, message):
    record = make_repo({".testcell.json": text}).scan(CHANGE)
    assert record.verdict == "STOPPED"
    assert ".testcell.json" in record["cause"]
    assert message in record["cause"]


def test_a_mark_and_crlf_are_fine(make_repo):
    text = (
        b'\xef\xbb\xbf{\r\n"$schema": "x", "version": 1,\r\n"test": "test ! -e notes.txt"\r\n}\r\n'
    )
    assert make_repo({".testcell.json": text}).gate(CHANGE).codes == {"regression"}


def test_a_linked_configuration_is_refused(make_repo):
    repo = make_repo({"other.json": "{}"})
    (repo.path / ".testcell.json").symlink_to("other.json")
    assert "symlink" in repo.scan(CHANGE)["cause"]


@pytest.fixture
def run_with(tmp_path):
    (tmp_path / "work").mkdir()

    def run_with(policy, command="true"):
        if isinstance(policy, dict):
            write_files(tmp_path, {"policy.json": json.dumps(policy, indent=1)})
            policy = tmp_path / "policy.json"
        return cli("run", "--policy", policy, "--", "sh", "-c", command, cwd=tmp_path / "work")

    return run_with


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (
            {"limits": {"cpus": 1, "memroy": "1G"}},
            ":4: unknown key 'memroy'; did you mean 'memory'?",
        ),
        ({"limits": {"memory": "lots"}}, "limits.memory: 'lots' is not a size"),
        ({"limits": {"timeout": 30}}, "must be a string"),
        ({"limits": {"pids": 0}}, "whole number from 1"),
        ({"limits": {"cpus": 1.5}}, "whole number"),
        ({"memory": "1G"}, "belongs at limits.memory"),
        ({"severity": {"flaky": "error"}}, "choose from reject, review, note"),
        ({"severity": {"flakey": "note"}}, "did you mean 'flaky'?"),
        ({"require_cgroup": "yes"}, "true or false"),
        ("stict", "choose from default, strict"),
        ("./missing", "missing"),
    ],
)
def test_a_bad_policy_runs_nothing(run_with, policy, message):
    result = run_with(policy, "echo ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert message in result.stderr


def test_the_chosen_policy_adds_to_the_users(run_with, tmp_path):
    user = {"env": ["ONE=user", "TWO=user"], "limits": {"file_size": "1M", "timeout": "1ms"}}
    write_files(os.environ["XDG_CONFIG_HOME"], {"testcell/policy.json": json.dumps(user)})
    write_files(tmp_path, {"data/f": "shown\n"})
    chosen = {"env": ["TWO=chosen"], "limits": {"timeout": "5m"}, "ro": ["data"]}
    result = run_with(chosen, f"echo $ONE $TWO $(cat {tmp_path}/data/f) $(ulimit -f)")
    assert result.stdout == "user chosen shown 2048\n", result.stderr


@pytest.mark.parametrize(
    "profile", sorted(ROOT.glob("policy/profiles/*.json")), ids=lambda p: p.stem
)
def test_the_profiles_fit_the_schema(run_with, profile):
    assert profile.name not in run_with(profile).stderr


@pytest.mark.parametrize("name", ["config", "policy"])
def test_the_manual_names_every_key(name):
    def keys(rule):
        for key, inner in rule.get("properties", {}).items():
            yield key
            yield from keys(inner)

    schema = json.loads((ROOT / f"policy/schemas/{name}.json").read_text())
    manual = (ROOT / f"man/testcell-{name}.5").read_text()
    assert [key for key in keys(schema) if key not in manual] == []
