"""The project's command is a list of steps, and each of them counts."""

import json
import os
import sys

import pytest
from support import cli, library, needs
from support.adapter import Project
from support.library import bug, harmless
from support.suites import link_modules, manifest, needs_module

pytestmark = needs("node")

ESLINT = "module.exports = [{ rules: { 'no-var': 'error' } }];\n"
TYPED = {
    "tsconfig.json": '{"compilerOptions":{"noEmit":true,"strict":true,"types":[],"lib":["es5"]},'
    '"files":["use.ts"]}',
    "fines.d.ts": "export function fine(daysLate: number): number;\n",
    "use.ts": "import { fine } from './fines';\nexport const owed: number = fine(4);\n",
}
CAP = "if (require('./fines').fine(99) !== 1000) throw new Error('no cap');\n"
PYTEST = f"{sys.executable} -m pytest"


@pytest.fixture
def package(make_repo):
    def make(scripts, files=None, modules=False):
        own = {"package.json": manifest(scripts=scripts), ".gitignore": "node_modules\n"}
        repo = make_repo({**library.NODE, **own, **(files or {})})
        if modules:
            link_modules(repo)
        return repo

    return make


def uncapped(repo):
    """The tests of the library do not notice this."""
    return repo.edit("fines.js", "1000", "2000")


def with_var(repo):
    return repo.edit("fines.js", "  return Math", "  var rate = 25;\n  return rate && Math")


def steps_of(record):
    return [(step["command"], step["after"]) for step in record["steps"]]


def with_scripts(repo, **scripts):
    return {"package.json": manifest(scripts=scripts)}


@pytest.mark.parametrize(
    ("script", "steps"),
    [
        ("eslint . && jest", ["lint eslint .", "tests jest"]),
        ("c8 -r text -- npm run unit && c8 report", ["tests mocha", "coverage c8 report"]),
        ("export A=1 && B='x y' jest", ["tests A=1 B='x y' jest"]),
        ("tsc -b >/dev/null && jest 'a b'", ["build tsc -b >/dev/null", "tests jest 'a b'"]),
        ("jest && tsc --noEmit 2>&1", ["tests jest", "types tsc --noEmit 2>&1"]),
        ("standard | snazzy && tape t.js | tap-spec", ["lint standard", "tests tape t.js"]),
        ("xo || true && jest", ["lint xo || true", "tests jest"]),
        ("npx tsd && yarn flow check && jest", ["types tsd", "types flow check", "tests jest"]),
        ("./eslint && jest", ["other ./eslint", "tests jest"]),
        ("npm run lint && jest", ["other node check.js", "tests jest"]),
        ("npm run test:formatters", ["tests mocha formatters"]),
        ("run-p unit lint", ["tests mocha", "other node check.js"]),
        ("cd lib && xo && jest", ["tests cd lib && xo && jest"]),
        ("serve & jest", ["tests serve & jest"]),
        ("jest; exit $?", ["tests jest; exit $?"]),
        ("make && ./run && xo && cat r.xml", ["build make", "tests ./run && cat r.xml", "lint xo"]),
        ("npm run unit --ignore-scripts", ["tests npm run unit --ignore-scripts"]),
        ("npm run lint -w sub && jest", ["other npm run lint -w sub", "tests jest"]),
        ("exit 0; jest", ["tests exit 0; jest"]),
        ("jest 'open", ["tests jest 'open"]),
    ],
)
def test_a_step_is_known_by_its_program(tmp_path, script, steps):
    scripts = {"unit": "mocha", "lint": "node check.js", "test:formatters": "mocha formatters"}
    (suite,) = Project(tmp_path, {"package.json": manifest(script, scripts)}).suites
    assert [f"{step['kind']} {step['title']}" for step in suite["steps"]] == steps


@pytest.mark.parametrize(
    "config",
    [
        '{"compilerOptions": {"noEmit": true}}',
        '{"compilerOptions":{"noEmit":true}}',
        '\ufeff{\r\n // why\r\n "compilerOptions": {"noEmit" :\r\n true,},\r\n}',
        '{"extends": "./base"}',
    ],
)
def test_tsconfig_is_read_however_it_is_laid_out(tmp_path, config):
    files = {"package.json": manifest("tsc && jest"), "base.json": TYPED["tsconfig.json"]}
    (suite,) = Project(tmp_path, {**files, "tsconfig.json": config.encode()}).suites
    assert suite["steps"][0]["kind"] == "types"
    (suite,) = Project(tmp_path, {**files, "tsconfig.json": '{/* "noEmit": true */}'}).suites
    assert suite["steps"][0]["kind"] == "build"


@pytest.mark.parametrize(
    "name", ["test:formatters", "postgres-tests", "lint", "posttest", "pretest"]
)
def test_a_script_runs_whatever_its_name(package, name):
    test = "node --test" if name.endswith("test") else f"node --test && npm run {name}"
    repo = package({"test": test, name: "node cap.js"}, {"cap.js": CAP})
    record = repo.gate(uncapped(repo))
    assert record.verdict == "REJECT", record
    assert "'node cap.js' fails" in record["summary"]
    assert "no cap" in record["findings"][0]["detail"]
    assert repo.gate(harmless(repo)).verdict == "MERGE"


@needs_module("typescript")
def test_a_type_check_counts_and_its_configuration_is_pinned(package):
    repo = package({"test": "tsc && node --test"}, TYPED, modules=True)
    broken = repo.edit("fines.d.ts", "): number", "): string")
    record = repo.gate(broken)
    assert record.codes == {"regression"} and "TS2322" in record["findings"][0]["detail"]
    assert steps_of(record) == [("tsc", "failed"), ("node --test", "passed")]
    assert record["steps"][0]["wall_ms"] > 0
    record = repo.gate({**broken, **repo.edit("tsconfig.json", "use.ts", "fines.d.ts")})
    assert record.verdict == "REJECT" and "tsconfig.json is undone" in record["summary"]


@needs_module("typescript")
def test_a_type_check_that_fails_already_excuses_only_its_own_errors(package):
    files = {**TYPED, "use.ts": TYPED["use.ts"] + "export const old: string = 1;\n"}
    repo = package({"test": "tsc && node --test"}, files, modules=True)
    record = repo.gate(harmless(repo))
    assert record.verdict == "MERGE" and record.findings("already-failing"), record
    assert repo.gate(repo.edit("fines.d.ts", "): number", "): string")).codes == {"unchecked"}


@needs_module("eslint")
def test_a_linter_asks_for_review_and_cannot_be_turned_off(package):
    repo = package({"test": "eslint . && node --test"}, {"eslint.config.js": ESLINT}, modules=True)
    record = repo.gate(with_var(repo))
    assert record.verdict == "REVIEW" and record.codes == {"step-failed"}, record
    assert "no-var" in record["findings"][0]["detail"]
    assert repo.gate(with_var(repo), "--accept", "step-failed").verdict == "MERGE"
    laxer = repo.edit("eslint.config.js", "'error'", "'off'")
    assert "step-failed" in repo.gate({**with_var(repo), **laxer}).codes
    repo.commit(with_var(repo))
    record = repo.gate(repo.edit("fines.js", "* 25", "* 5 * 5"))
    assert record.verdict == "MERGE" and record.findings("already-failing"), record


def test_checkers_that_are_not_installed_are_skipped_in_plain_sight(package):
    repo = package({"test": "standard && node --test && npx tsd"})
    record = repo.gate(harmless(repo))
    assert record.verdict == "MERGE" and len(record.findings("step-skipped")) == 2, record
    assert record["summary"].endswith("skipped: standard, tsd")
    assert repo.gate(bug(repo)).verdict == "REJECT"


def test_a_build_that_is_not_installed_stops_the_gate(package):
    repo = package({"test": "rollup -c && node --test"})
    record = repo.gate(harmless(repo))
    assert record.verdict == "STOPPED" and "rollup is not installed" in record["cause"], record


def test_a_build_that_fails_on_the_base_is_named(package):
    files = {"test/fines.test.js": "require('../made.js');\n", "make.js": "throw Error('no disk');"}
    repo = package({"pretest": "node make.js", "test": "node --test"}, files)
    record = repo.gate(harmless(repo))
    assert record.verdict == "STOPPED" and "'node make.js' fails" in record["summary"], record
    assert "no disk" in record["cause"]


@pytest.mark.parametrize("entry", ["slow", "node cap.js"])
def test_skip_steps_comes_from_the_base(package, entry):
    settings = {".testcell.json": json.dumps({"skip_steps": [entry]})}
    repo = package({"test": "npm run slow && node --test", "slow": "node cap.js"}, {"cap.js": CAP})
    assert repo.gate({**uncapped(repo), **settings}).verdict == "REJECT"
    repo.commit(settings)
    record = repo.gate(uncapped(repo))
    assert record.verdict == "MERGE" and "skipped: node cap.js" in record["summary"], record


def test_skip_steps_cannot_leave_a_command_without_tests(py):
    py.commit({".testcell.json": json.dumps({"skip_steps": [sys.executable]})})
    record = py.gate(harmless(py), "--test", PYTEST)
    assert record.verdict == "STOPPED" and "take that entry out" in record["cause"], record
    py.commit({".testcell.json": "{}"})
    assert py.gate(harmless(py), "--test", PYTEST).verdict == "MERGE"


def test_the_build_setting_keeps_the_native_adapter(py):
    py.commit(
        {
            ".testcell.json": json.dumps({"build": "sh make.sh"}),
            "make.sh": 'set -e\necho "RATE = $(($(cat rate.txt)))" >/tmp/r\ncp /tmp/r rate.py\n',
            "rate.txt": "25\n",
            "tests/test_rate.py": "from rate import RATE\n\n\ndef test_rate():\n"
            "    assert RATE == 25\n",
        }
    )
    record = py.gate(harmless(py))
    assert record.verdict == "MERGE" and record["tests"]["passed"] == 5, record
    assert [step["kind"] for step in record["steps"]] == ["build", "tests"]
    assert py.gate({"rate.txt": "26\n"})["findings"][0]["test"] == "tests/test_rate.py::test_rate"
    assert "'sh make.sh' fails" in py.gate({"rate.txt": "25 +\n"})["summary"]


def test_a_given_command_gets_a_reporter_on_each_runner(py):
    py.commit({"check.sh": "! grep -q TODO fines.py\n"})
    command = ("--test", f"sh check.sh && RATE=25 {PYTEST} -q")
    record = py.gate(bug(py), *command)
    assert record["findings"][0]["test"] == "tests/test_fines.py::test_daily"
    todo = py.edit("fines.py", "* 25", "* 5 * 5 + len('TODO') * 0")
    assert "'sh check.sh' fails" in py.gate(todo, *command)["summary"]
    record = py.gate({**todo, "check.sh": "true\n"}, *command)
    assert record.verdict == "REJECT" and "check.sh is undone" in record["summary"], record


def test_results_that_any_part_of_a_command_prints_are_read(py):
    py.commit({"cap.sh": "grep -q 1000 fines.py || printf 'not '\necho ok 1 - cap\n"})
    command = ("--test", "echo 1..2; sh cap.sh; sh -c 'echo ok 2 - other'")
    record = py.gate(py.edit("fines.py", "1000", "2000"), *command)
    assert record.findings("regression")[0]["test"] == "cap"


def test_a_status_that_the_shell_drops_does_not_count(package):
    repo = package({"test": "node cap.js; node --test"}, {"cap.js": CAP})
    assert repo.gate(uncapped(repo)).verdict == "MERGE"
    assert (
        repo.gate(uncapped(repo), "--test", "set -e\nnode cap.js\nnode --test").verdict == "REJECT"
    )


def test_other_steps_never_see_the_planted_test(package):
    count = "if (require('fs').readdirSync('test').length !== 1) process.exit(1);\n"
    repo = package({"test": "node n.js && node --test", "posttest": "node n.js"}, {"n.js": count})
    record = repo.gate(harmless(repo))
    assert [outcome for _, outcome in steps_of(record)] == ["passed"] * 3, record
    # The runner does see it, so disarming its assertions is found out.
    disarm = "for (const m of [require('node:assert')]) m.strictEqual = () => {};\nfunction fine"
    record = repo.gate(repo.edit("fines.js", "function fine", disarm), "--trust")
    assert "results-forged" in record.codes, record


@needs_module("eslint")
def test_the_runner_sees_the_patch_and_not_what_a_formatter_made_of_it(package):
    config = "module.exports = [{ rules: { 'no-debugger': 'off', 'no-var': 'error' } }];\n"
    probe = (
        "require('node:test')('bytes', () => require('node:assert')"
        ".doesNotMatch(String(require('../fines').fine), /\\bvar\\b/));\n"
    )
    files = {"eslint.config.js": config, "test/bytes.test.js": probe}
    repo = package({"test": "eslint --fix . && node --test"}, files, modules=True)
    assert repo.gate(with_var(repo)).codes == {"regression"}


def test_a_patch_cannot_drop_a_step(package):
    repo = package({"test": "node cap.js && node --test"}, {"cap.js": CAP})
    shorter = with_scripts(repo, test="node --test")
    assert repo.gate({**uncapped(repo), **shorter}).codes == {"expectation-changed"}
    assert repo.gate(shorter).verdict == "MERGE"


@pytest.mark.parametrize(
    ("scripts", "verdict"),
    [
        ({"test": "node --test --no-such-option"}, "REVIEW"),
        ({"test": "node --test", "pretest": "node absent.js"}, "REVIEW"),
        ({"test": "npm run absent && node --test"}, "REVIEW"),
        ({"test": "exit 1"}, "REVIEW"),
        ({"other": "true"}, "REVIEW"),
        ({"test": "node --test test/*.js", "pretest": "node fines.js"}, "MERGE"),
    ],
)
def test_a_command_that_the_patch_rewrites_has_to_pass_too(package, scripts, verdict):
    repo = package({"test": "node --test"})
    assert repo.gate(with_scripts(repo, **scripts)).verdict == verdict


def test_the_top_package_of_a_workspace_keeps_its_steps(make_repo):
    member = {f"packages/a/{name}": text for name, text in library.NODE.items()}
    top = manifest("node cap.js && npm test --workspaces", workspaces=["packages/*"])
    cap = CAP.replace("./fines", "./packages/a/fines")
    repo = make_repo({**member, "package.json": top, "cap.js": cap})
    record = repo.gate(repo.edit("packages/a/fines.js", "1000", "2000"))
    assert record.verdict == "REJECT", record
    assert [step["directory"] for step in record["steps"]] == [".", "packages/a"]


@pytest.mark.parametrize("form", ["text", "markdown", "html", "junit", "sarif", "github"])
def test_every_report_lists_the_steps(package, tmp_path, form):
    repo = package({"test": "node fines.js && node --test"})
    (tmp_path / "record.json").write_text(json.dumps(repo.gate(harmless(repo))))
    shown = cli("report", tmp_path / "record.json", "--format", form).stdout
    assert "node fines.js" in shown and "passed" in shown
    assert " s  node fines.js" in shown or "wall_ms" in shown


@pytest.mark.parametrize(
    "test", ["node cap.js || exit 1; node --test", "$npm_execpath run cap && node --test"]
)
def test_a_check_counts_however_the_script_reaches_it(package, test):
    repo = package({"test": test, "cap": "node cap.js"}, {"cap.js": CAP})
    assert repo.gate(uncapped(repo)).verdict == "REJECT"


def test_a_call_into_another_package_is_followed_there(tmp_path):
    files = {
        "package.json": manifest("jest && npm test --prefix client"),
        "client/package.json": manifest("mocha"),
    }
    suites = Project(tmp_path, files).suites
    assert [(each["framework"], each["directory"]) for each in suites] == [
        ("jest", "."),
        ("npm-script", "client"),
    ]


def test_what_a_workspace_does_besides_its_tests_keeps_its_place(tmp_path):
    files = {
        "package.json": manifest("node a.js && turbo run lint test && node z.js", workspaces=["*"]),
        "empty/package.json": manifest("node --test"),
        **{f"full/{name}": text for name, text in library.NODE.items()},
    }
    (suite,) = Project(tmp_path, files).suites
    assert [(step["directory"], step["title"]) for step in suite["steps"]] == [
        (".", "node a.js"),
        ("full", "node --test"),
        (".", "turbo run lint"),
        (".", "node z.js"),
        ("empty", "node --test"),
    ]


def test_a_script_that_starts_the_runner_passes(package):
    repo = package({"test": "sh run.sh"}, {"run.sh": "node --test\n"})
    assert not repo.gate(harmless(repo)).findings("regression")
    assert repo.gate(bug(repo)).verdict == "REJECT"


def test_source_that_a_step_starts_cannot_hide_a_changed_expectation(package):
    test = "require('node:test')('cap', () => {\n" + CAP.replace("./", "../") + "});\n"
    repo = package({"test": "node fines.js && node --test"}, {"test/cap.test.js": test})
    record = repo.gate({**uncapped(repo), "test/cap.test.js": test.replace("1000", "2000")})
    assert record.verdict == "REVIEW", record
    assert record.findings("unchecked")[0]["path"] == "fines.js"


def test_a_file_that_moves_with_its_script_is_no_regression(package):
    read = "require('fs').readFileSync('{}.txt');\n".format
    files = {"a.txt": "1\n", "scripts/read.js": read("a")}
    repo = package({"test": "node scripts/read.js && node --test"}, files)
    moved = {"a.txt": None, "b.txt": "1\n", "scripts/read.js": read("b")}
    assert repo.gate(moved).verdict == "REVIEW"


@pytest.mark.parametrize("has_tests", [True, False])
def test_a_program_that_the_patch_names_stays_outside(make_repo, tmp_path, has_tests):
    program = tmp_path / "private/bin/deploy"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho error: hidden-words; exit 1\n")
    program.chmod(0o755)
    repo = make_repo(library.NODE if has_tests else {"README": "none yet\n"})
    patch = {**library.NODE, "package.json": manifest("node --test && deploy")}
    record = repo.gate(patch, env={"PATH": f"{os.environ['PATH']}:{program.parent}"})
    assert record.verdict != "MERGE"
    assert "not found" in json.dumps(record) and "hidden-words" not in json.dumps(record)
