import json
import shutil

import pytest
from support import NODE_MODULES, needs, run
from support.adapter import UNCONFINED, Project

ONE_FAILURE = '<testsuite><testcase name="A"><failure>%s</failure></testcase></testsuite>'


@pytest.fixture
def junit(tmp_path):
    config = json.dumps({"test": "mkdir out; cp given out/r.xml", "junit": ["out/*.xml"]})
    return lambda report: Project(tmp_path, {".testcell.json": config, "given": report}).run()


@pytest.fixture
def printed(tmp_path):
    return lambda text: Project(tmp_path, {"given": text}, "cat given").run()


def test_nested_suites_keep_their_cases_apart(junit):
    results = junit(
        """
        <testsuites><testsuite name="top">
          <testsuite name="one"><testcase name="A"/></testsuite>
          <testsuite name="two"><testcase name="A"><error message="boom"/></testcase></testsuite>
          <testcase classname="C" name="B"><skipped/></testcase>
          <testcase classname="C" name="twice"><failure/></testcase>
          <testcase classname="C" name="twice"/>
        </testsuite></testsuites>
        """
    )
    assert results.statuses == {
        "top > one > A": "passed",
        "top > two > A": "failed",
        "top > C > B": "skipped",
        "top > C > twice": "failed",
        "top > C > twice #2": "passed",
    }


@pytest.mark.parametrize(
    "report",
    [
        (ONE_FAILURE % "<![CDATA[why <not>]]>").encode(),
        (ONE_FAILURE % "why \x1b[31m\0 &#27; &#x0; \uffff").encode(),
        (ONE_FAILURE % "why \xe9").encode("latin-1"),
        (ONE_FAILURE % "why").encode("utf-16"),
        (ONE_FAILURE % "why").encode("utf-8-sig"),
    ],
)
def test_odd_bytes_do_not_lose_a_failure(junit, report):
    results = junit(report)
    assert (results.statuses, results["finished"]) == ({"A": "failed"}, True)
    assert results.message("A").startswith("why")


@pytest.mark.parametrize(
    "report",
    [
        b"",
        "<html/>",
        '<testsuite><testcase name="A"/>',
        '<!DOCTYPE a [<!ENTITY e "x">]><testsuite/>',
        "<testsuite>" * 100,
        '<testsuite><error message="setup"/></testsuite>',
    ],
)
def test_a_bad_report_is_a_break(junit, report):
    results = junit(report)
    assert not results["finished"] and results.breaks[0]["message"].startswith("out/r.xml: ")


def test_a_report_that_the_run_did_not_write_does_not_count(tmp_path):
    config = json.dumps({"test": "true", "junit": ["r.xml"]})
    files = {".testcell.json": config, "r.xml": '<testsuite><testcase name="A"/></testsuite>'}
    results = Project(tmp_path, files).run()
    assert (results.statuses, results["finished"]) == ({}, False)


@pytest.mark.parametrize(
    "command", ["cp given r.xml; echo '<a/>' >b.xml", "echo hi; cat given; echo bye"]
)
def test_junit_is_found_without_configuration(tmp_path, command):
    assert Project(tmp_path, {"given": ONE_FAILURE % ""}, command).run().statuses == {"A": "failed"}


@pytest.mark.parametrize(
    "text, statuses, finished",
    [
        ("    ok 1 - in\n    1..1\nok 1 - out # time=3ms\n1..1\n", {"out": "passed"}, True),
        ("    not ok 1 - in\n    1..1\nok 1 - out\n1..1\n", {"out": "failed"}, True),
        ("1..2\r\nok 1 a # SKIP\r\nnot ok 2 b # todo\r\n", {"a": "skipped", "b": "xfailed"}, True),
        ("1..1\nnot ok 1 a \\# TODO\n", {"a \\# TODO": "failed"}, True),
        ("1..1\nok 1 a\n1..1\nnot ok 1 a\n", {"a": "passed", "a #2": "failed"}, True),
        ("TAP version 13\n# sum\nok 1 equal\nokay\n1..1\n", {"sum > equal": "passed"}, True),
        ("1..2\nok 1 a\n", {"a": "passed"}, False),
        ("TAP version 13\nok 1 a\n", {"a": "passed"}, False),
        ("1..1\nok 1 a\nBail out! no database\n", {"a": "passed"}, False),
    ],
)
def test_tap(printed, text, statuses, finished):
    results = printed(text.encode())
    assert (results.statuses, results["finished"]) == (statuses, finished)


def test_tap_explains_a_failure(printed):
    results = printed("1..2\nnot ok 1 a\n  ---\n  expected: 1\n  not ok\n  ...\nok 2 b\n")
    assert (results.statuses["b"], results.message("a")) == ("passed", "expected: 1\nnot ok")


def test_other_output_leaves_the_exit_status(tmp_path):
    results = Project(tmp_path, {"a": ""}, "echo ok 5 passed; exit 3").run()
    assert (results["exit_status_only"], results["exit_code"], results.statuses) == (True, 3, {})


def test_what_defines_the_command_is_pinned(tmp_path):
    package = {"version": "1", "scripts": {"test": "sh ci/check.sh shop.c && make"}}
    files = {"package.json": json.dumps(package), "ci/check.sh": "a", "Makefile": "b", "shop.c": ""}
    project = Project(tmp_path, files, "npm test | cat")
    newer = json.dumps({"version": "2", "scripts": {"test": "true"}})
    pinned = project.pin({**dict.fromkeys(files, "changed"), "package.json": newer})
    assert json.loads(pinned.pop("package.json")[1]) == {**package, "version": "2"}
    assert pinned == {"ci/check.sh": ("runner", "a"), "Makefile": ("runner", "b")}


@needs("node")
@pytest.mark.skipif(not (NODE_MODULES / "minimist/test").exists(), reason="needs npm's minimist")
@pytest.mark.parametrize("prefix, counted", [("", "# "), ("cd . && ", "ok ")], ids=["tape", "tap"])
def test_minimist(make_repo, prefix, counted):
    repo = make_repo({".gitignore": "node_modules\n"})
    shutil.copytree(NODE_MODULES / "minimist", repo.path, dirs_exist_ok=True)
    repo.commit({})
    (repo.path / "node_modules").symlink_to(NODE_MODULES)
    command = prefix + "node node_modules/tape/bin/tape 'test/*.js'"
    outside = run(["sh", "-c", command], cwd=repo.path).stdout.split("\n1..")[0]
    assert "\nnot ok" not in outside
    options = ("--test", command, "--ro", NODE_MODULES)

    record = repo.gate(
        repo.edit("index.js", "typeof x === 'number'", "'number' === typeof x"), *options
    )
    assert record.verdict == "MERGE"
    assert record["tests"]["passed"] == record["tests"]["total"] == outside.count(f"\n{counted}")
    record = repo.gate(
        repo.edit("index.js", "setArg(key, false, arg)", "setArg(key, true, arg)"), *options
    )
    assert record.verdict == "REJECT"
    assert record.findings("regression")[0]["test"]


def test_gate_with_junit(make_repo):
    report = "echo \"<testsuite><testcase name='sum'>$1</testcase></testsuite>\" >report.xml"
    check = f'report() {{ {report}; }}\n[ "$(sh sum.sh)" = 3 ] && report || report "<failure/>"\n'
    repo = make_repo({"sum.sh": "echo $((1 + 2))\n", "tests/check.sh": check})
    options = ("--test", "sh tests/check.sh")
    assert repo.gate(repo.edit("sum.sh", "1 + 2", "2 + 1"), *options).verdict == "MERGE"
    record = repo.gate(
        repo.edit("sum.sh", "+", "-"), *options, "--backend", "local", env=UNCONFINED
    )
    assert [finding["test"] for finding in record.findings("regression")] == ["sum"]


def test_colours_are_left_out_of_what_a_failed_command_printed(make_repo):
    check = "grep -q 1 value || { printf '\\033[31mwrong\\033[0m value\\n'; exit 1; }\n"
    repo = make_repo({"value": "1\n", "tests/run.sh": check})
    [finding] = repo.gate({"value": "2\n"}, "--test", "sh tests/run.sh").findings("regression")
    assert "wrong value" in finding["detail"]
