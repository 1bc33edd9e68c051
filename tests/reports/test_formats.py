"""Every format, on real records and on one that is hostile in each string."""

import json
import re
from xml.etree import ElementTree

import pytest
from reports.views import READERS, read
from support import cli, library, needs

MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE = (
    f"::warning::a {MARKUP} \"'></td>]]>&amp; [link](https://example.invalid) @someone `a` ``b``"
    " ##[error]b \x1b[2J\x9b\x07\u202e\uffff %0A,{0}\r::error::c\n```\n  ::add-mask::d\n# e | f\n`"
)
OURS = {"verdict", "code", "severity", "before", "after", "status", "network"}


def everywhere(value, key=None):
    if isinstance(value, dict):
        return {name: everywhere(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [everywhere(item) for item in value]
    return HOSTILE + value if isinstance(value, str) and key not in OURS else value


def read_all(view, record):
    return {name: read(name, view(record, name)) for name in READERS}


def junit_fails(view, record):
    root = ElementTree.fromstring(view(record, "junit").encode())
    return bool(root.findall(".//failure") + root.findall(".//error"))


@needs("node")
def test_hostile_names_paths_and_output_stay_text(make_repo, view):
    test = f"""
        const {{ test }} = require('node:test');
        const {{ fine }} = require('../fines.js');
        test({json.dumps(HOSTILE)}, () => {{
          console.log({json.dumps(HOSTILE)});
          if (fine(4) !== 100) throw new Error({json.dumps(HOSTILE)});
        }});
        """
    repo = make_repo({**library.NODE, "test/fines.test.js": test})
    path = ".github/workflows/<b>a,b::%0A `c` ##[d].yml"
    change = {**library.bug(repo), path: HOSTILE.encode() + b"\xff\n"}
    record = repo.gate(change, "--detailed")
    assert record.codes == {"regression", "sensitive-path"}
    assert junit_fails(view, record)
    for name, seen in read_all(view, record).items():
        assert MARKUP in seen, name

    record["deep"] = {"summary": "mutants"}
    record["sandbox"]["refused_hosts"] = [{"host": "example.invalid", "allow": "--allow-host"}]
    for stopped in ({}, {"verdict": "STOPPED", "cause": "why"}):
        for name, seen in read_all(view, everywhere({**record, **stopped})).items():
            assert MARKUP in seen, name


def test_each_verdict_in_every_format(make_repo, view):
    repo = make_repo(library.PYTHON)
    untested = repo.edit("fines.py", '"Dear "', '"Hello "')
    records = {
        "MERGE": repo.gate(library.harmless(repo), "--detailed"),
        "REVIEW": repo.gate(
            {"fines.py": untested["fines.py"].replace(b"25", b"5 * 5")}, "--detailed"
        ),
        "REJECT": repo.scan(repo.edit("fines.py", "return 0", "return eval(days_late)")),
        "PASS": repo.scan(library.harmless(repo)),
        "STOPPED": repo.gate(repo.path / "missing.diff"),
    }
    for verdict, record in records.items():
        assert record.verdict == verdict
        seen = read_all(view, record)
        assert all(verdict in seen[name] for name in ("text", "markdown", "sarif", "html"))
        assert all(code in text for code in record.codes for text in seen.values())
        assert junit_fails(view, record) == (verdict not in ("MERGE", "PASS"))

    page = view(records["REVIEW"], "html")
    assert re.search(r'<td>4</td><td class="covered".*5 \* 5', page)
    assert re.search(r'<td>8</td><td class="missed".*Hello', page)
    assert re.search(r'class="remark review"><b>untested', page)
    assert "<td>memory</td><td>2G" in page
    assert ",file=fines.py,line=3::" in view(records["REJECT"], "github")


@pytest.mark.parametrize("name", ["text", "markdown", "html"])
def test_deep_checks_and_refused_hosts_are_shown(view, name):
    record = {
        "verdict": "MERGE",
        "findings": [],
        "deep": {"summary": "3 of 4 mutants caught"},
        "sandbox": {"refused_hosts": [{"host": "a.invalid"}, {"host": "b.invalid:8080"}]},
    }
    seen = read(name, view(record, name))
    assert "3 of 4 mutants caught" in seen and "a.invalid, b.invalid:8080" in seen


def test_markdown_fits_a_step_summary(view):
    finding = {"code": "regression", "severity": "reject", "message": ("\x1b`" * 300 + "\n") * 30}
    output = view({"verdict": "REJECT", "findings": [finding] * 200}, "markdown")
    assert len(output.encode()) < 2**20 and "140 more" in output


def test_the_diff_shows_what_was_judged(make_repo):
    start = b"line\n" * 20000
    repo = make_repo({"gone.txt": "a\n", "late.txt": start, "picture.png": b"\0a"})
    change = {
        "gone.txt": None,
        "huge.txt": b"a line\n" * 60000,
        "late.txt": start + b"\0\nafter the NUL\n",
        "picture.png": b"\0b",
    }
    files = {file.pop("path"): file for file in repo.scan(change, "--detailed")["diff"]}
    assert files["gone.txt"] == {"status": "deleted", "hunks": "@@ -1 +0,0 @@\n-a\n"}
    assert files["huge.txt"] == {"status": "added"}
    assert files["picture.png"] == {"status": "modified", "hunks": ""}
    assert "+after the NUL" in files["late.txt"]["hunks"]


@pytest.mark.parametrize("name", READERS)
def test_members_of_the_wrong_type_break_no_format(name):
    odd = [None, 1e300, "", [], {"path": 1, "line": "a", "hunks": "@@\n\n+", "id": []}]
    lists = dict.fromkeys(["findings", "changed", "suites", "results", "diff", "tests"], odd)
    record = {"verdict": "REJECT", "sandbox": {"limits": odd, "refused_hosts": odd}, **lists}
    assert cli("report", "-", "--format", name, input=json.dumps(record)).returncode == 0
