from support import needs
from support.adapter import PLANTED, Project
from support.runners import files_of

pytestmark = needs("bats")


def test_the_command_follows_the_projects_files(tmp_path):
    files = {**files_of("bats"), "test/more/b.bats": ""}
    assert Project(tmp_path, files).commands() == [("bats", ".", "bats test test/more")]
    own = {**files, "test/bats/bin/bats": "", "test/bats/test/its_own.bats": ""}
    assert Project(tmp_path, own).commands()[0][2] == "test/bats/bin/bats test test/more"
    assert Project(tmp_path, {**files, **files_of("go")}).found == [("go", ".")]


def test_outcomes_and_titles(tmp_path):
    tests = """
        word=twice
        @test "ends in 5ms # skip" { true; }
        @test "says $word" { true; }
        @test "waits" { skip "not now"; }
        @test "prints" { echo "not ok 9 other"; false; }
    """
    files = {"test/a.bats": tests, "test/b.bats": 'setup_file() { false; }\n@test "b" { true; }\n'}
    project = Project(tmp_path, files, "bats --tap test/a*.bats")
    results = project.run(planted_test=PLANTED)
    assert results.statuses == {
        "test/a.bats::ends in 5ms # skip": "passed",
        "test/a.bats::says twice": "passed",
        "test/a.bats::waits": "skipped",
        "test/a.bats::prints": "failed",
    }, results
    assert results["planted_test"] == "failed" and results["finished"] and not results.breaks
    assert "test/a.bats::says twice" in project.run(only=["test/a.bats::says twice"]).statuses
    assert Project(tmp_path, files).run().statuses["test/b.bats::setup_file failed"] == "failed"
