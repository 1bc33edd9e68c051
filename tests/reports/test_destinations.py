"""Where a report goes, and what `testcell report` accepts."""

import json

import pytest
from support import TESTCELL, cli, library, run

RECORD = json.dumps({"schema": 1, "verdict": "MERGE", "summary": "fine", "findings": []})


@pytest.mark.parametrize(
    ("options", "printed", "saved"),
    [
        ("--out r.html", "MERGE", "<!DOCTYPE"),
        ("--out r.xml", "MERGE", "<?xml"),
        ("--out r.log", "MERGE", "MERGE"),
        ("--out r.html --format markdown", "MERGE", "## testcell"),
        ("--out r.html --json", '{"schema"', "<!DOCTYPE"),
        ("--out r.log --json", '{"schema"', '{"schema"'),
    ],
)
def test_the_format_follows_the_option_and_then_the_name(tmp_path, options, printed, saved):
    result = cli("report", "-", *options.split(), input=RECORD, cwd=tmp_path)
    assert result.stdout.startswith(printed)
    assert (tmp_path / options.split()[1]).read_text().startswith(saved)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("link", "symbolic link"), (".", "directory"), ("missing/r.html", "cannot write")],
)
def test_a_bad_destination_stops_before_anything_is_applied(make_repo, tmp_path, name, cause):
    repo = make_repo(library.PYTHON)
    (tmp_path / "link").symlink_to(repo.path / "fines.py")
    record = repo.gate(library.harmless(repo), "--apply", "--out", tmp_path / name)
    assert cause in record["cause"]
    assert repo.git("status", "--porcelain") == ""


def test_the_file_is_written_even_if_standard_output_is_full(tmp_path):
    script = '"$0" report - --out r.md > /dev/full'
    result = run(["sh", "-c", script, TESTCELL], input=RECORD, cwd=tmp_path)
    assert result.returncode == 2 and "cannot write the report" in result.stderr
    assert "MERGE" in (tmp_path / "r.md").read_text()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("{", "", "JSON"),
        ("[]", "", "not a record"),
        (RECORD.replace("MERGE", "::"), "", "not a record"),
        (RECORD.replace("1", "2"), "", "later testcell"),
        (RECORD, "--format pdf", "sarif"),
        (RECORD, "--format html --json", "--out"),
    ],
)
def test_bad_input_is_explained(content, options, cause):
    result = cli("report", "-", *options.split(), input=content)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
