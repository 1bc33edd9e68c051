"""What Ruby's, PHP's, the shell's and Java's adapters all do, against the real tools."""


import pytest
from support.adapter import PLANTED, Project
from support.runners import case, files_of, runner_of
from support.shops import MAVEN_REPOSITORY

NAMES = ("rspec", "minitest", "phpunit", "bats", "maven", "gradle")
each_framework = pytest.mark.parametrize("name", [case(name) for name in NAMES])
LIBRARIES = {"TESTCELL_MAVEN_REPOSITORY": MAVEN_REPOSITORY}


@each_framework
def test_each_test_has_a_result_and_can_run_alone(tmp_path, name):
    runner = runner_of(name)
    project = Project(tmp_path, {**files_of(name), **runner.failing})
    assert project.found == [(name, ".")]
    env = {**LIBRARIES, "GRADLE_USER_HOME": tmp_path / "gradle"}
    results = project.run(env=env, planted_test=PLANTED)
    assert sorted(results.statuses.values()) == ["failed", "passed", "passed", "passed"], results
    assert results["finished"] and results["planted_test"] == "failed", results
    assert not results.breaks and "forgeries" not in results, results
    [failed] = [test for test in results["tests"] if test["status"] == "failed"]
    assert [failed["file"]] == list(runner.failing) and "wrong" in failed["name"].lower()
    assert "2" in failed["message"] and failed["failed_at"] > 1, failed
    assert str(tmp_path) not in failed["message"]

    alone = project.run(env=env, only=[runner.test])
    assert alone.statuses[runner.test] == "passed" and alone["finished"], alone
    assert failed["id"] not in alone.statuses and not alone.breaks
    print(failed)
