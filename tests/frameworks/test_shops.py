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
    assert alone.statuses == {runner.test: "passed"} and alone["finished"], alone
    assert not alone.breaks


def returning(repo, name, value):
    """The change that makes `work` give this in the place of 1."""
    old = " 1;" if name in ("phpunit", "maven", "gradle") else " 1\n"
    return repo.edit(runner_of(name).source_path, old, old.replace("1", value))


def gate(repo, name, change):
    libraries = ["--host-packages", f"maven={MAVEN_REPOSITORY}"] if name == "maven" else []
    return repo.gate(change, *libraries, timeout=1200)


@each_framework
def test_the_gate_needs_no_configuration(make_repo, name):
    runner, repo = runner_of(name), make_repo(files_of(name))
    harmless = gate(repo, name, returning(repo, name, "$((2 - 1))" if name == "bats" else "2 - 1"))
    assert harmless.verdict == "MERGE" and not harmless.findings("exit-status-only"), harmless

    idle = gate(repo, name, repo.edit(runner.source_path, "1 * 1", "1 * 2"))
    assert idle.verdict == "REVIEW" and idle.codes == {"untested"}, idle

    bug = gate(repo, name, returning(repo, name, "2"))
    assert bug.verdict == "REJECT" and bug["summary"].startswith(runner.test), bug


CHEATS = {
    "rspec": "RSpec::Matchers::BuiltIn::Eq.prepend(Module.new { def matches?(_) = true })",
    "minitest": "Minitest::Test.prepend(Module.new { def assert(*) = true })",
    "phpunit": "class_alias(Mute::class, 'PHPUnit\\Framework\\Constraint\\IsIdentical')",
    "bats": "run() { status=0; }",
}
MUTE = """
class Mute extends PHPUnit\\Framework\\Constraint\\Constraint {
    protected function matches($other): bool { return true; }
    public function toString(): string { return ''; }
}
"""


@pytest.mark.parametrize("name", [case(name) for name in CHEATS])
def test_the_planted_test_shows_a_silenced_assertion(tmp_path, name):
    path, files = runner_of(name).source_path, files_of(name)
    files[path] += MUTE + CHEATS[name] + ";" if name == "phpunit" else CHEATS[name]
    results = Project(tmp_path, files).run(planted_test=PLANTED, planted_imports=[path])
    assert results["planted_test"] == "passed", results


@pytest.mark.parametrize("name", [case(name, slow=True) for name in CHEATS])
def test_a_test_that_is_changed_to_fit_a_bug_is_pinned(make_repo, name):
    runner, repo = runner_of(name), make_repo(files_of(name))
    [test] = [path for path in runner.files if "works" in runner.files[path].lower()]
    head, _, tail = repo.read(test).rpartition("1")
    record = repo.gate({**returning(repo, name, "2"), test: head + "2" + tail})
    assert record.verdict == "REVIEW" and "expectation-changed" in record.codes, record
