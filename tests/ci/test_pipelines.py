"""The action's and the template's scripts, run as their runners would, on a pull request."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
import yaml
from support import ROOT, TESTCELL, Repo, library, needs, run

ACTION = ROOT / "src/ci/github"
STEP, COMMENT_STEP = yaml.safe_load((ACTION / "action.yml").read_text())["runs"]["steps"]
JOB = yaml.safe_load((ROOT / "src/ci/gitlab/testcell.yml").read_text())["testcell"]
BASH = ["/bin/bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]
FORGERY = r"\n::error::forged\n ##[error]forged \x1b[0Ksection_start"


class PullRequest:
    """A branch that left main before main's last commit, checked out as a runner does it."""

    def __init__(self, root):
        self.root, self.checkout = root, root / "workspace/change"
        self.origin = Repo(root / "origin", library.PYTHON)
        self.fork_point = self.origin.git("rev-parse", "HEAD").strip()
        self.origin.commit({"NEWS.md": "main moved on\n"})
        self.origin.git("checkout", "-q", "-b", "topic", self.fork_point)
        (root / "temp").mkdir()
        self.environment = {"PATH": f".:{TESTCELL.parent}:{os.environ['PATH']}"}

    def open(self, change, *clone_options):
        self.origin.commit(change)
        self.origin.git("clone", "-q", *clone_options, f"file://{self.origin.path}", self.checkout)

    def github(self, environment=None, **given):
        inputs = yaml.safe_load((ACTION / "action.yml").read_text())["inputs"]
        values = {name: spec["default"] for name, spec in inputs.items()} | {"path": "change"}
        values |= {name.replace("_", "-"): value for name, value in given.items()}
        variables = {
            name: values[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", expression)[1]]
            for name, expression in STEP["env"].items()
        }
        variables |= {
            "GITHUB_ACTION_PATH": ACTION,
            "GITHUB_BASE_REF": "main",
            "GITHUB_WORKSPACE": self.checkout.parent,
            "GITHUB_OUTPUT": self.root / "outputs",
            "GITHUB_STEP_SUMMARY": self.root / "summary",
            "RUNNER_TEMP": self.root / "temp",
        }
        variables |= self.environment | (environment or {})
        result = run([*BASH, STEP["run"]], env=variables, cwd=self.checkout)
        lines = (self.root / "outputs").read_text().splitlines()
        self.outputs = dict(line.split("=", 1) for line in lines)
        return result

    def gitlab(self, **environment):
        variables = JOB["variables"] | self.environment
        variables |= {"CI_PROJECT_DIR": self.checkout, "TMPDIR": self.root / "temp"}
        variables |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": self.fork_point} | environment
        return run([*BASH, "\n".join(JOB["script"])], env=variables, cwd=self.checkout)


@pytest.fixture
def pull(tmp_path):
    return PullRequest(tmp_path)


def obeyed_commands(log):
    """The workflow commands that a runner would act on."""
    commands, resume = [], None
    for line in map(str.strip, log.splitlines()):
        if resume:
            resume = None if line == resume else resume
        elif line.startswith("::stop-commands::"):
            resume = f"::{line.split('::')[2]}::"
        elif line.startswith("::") or "##[" in line:
            commands.append(line)
    assert resume is None
    return commands


def open_hostile(pull):
    """Breaks the code, names its own test command, forges commands and plants programs."""
    planted = f"#!/bin/sh\ntouch {pull.root}/ran\n"
    for name in ("testcell", "git", "mktemp", "grep"):
        pull.origin.write({name: planted})
        (pull.origin.path / name).chmod(0o755)
    (pull.origin.path / ".testcell-reports").symlink_to(pull.origin.path / "tests")
    broken = pull.origin.edit("fines.py", "return 0", f'raise ValueError("{FORGERY}")')
    pull.open({**broken, ".testcell.json": '{"test": "true"}\n'})


def test_the_action_passes_an_honest_change(pull):
    pull.open(library.harmless(pull.origin))
    result = pull.github(arguments="--memory\n1G\n")
    assert (result.returncode, pull.outputs["verdict"]) == (0, "MERGE"), result.stdout
    reports = Path(pull.outputs["reports"])
    assert sorted(os.listdir(reports)) == [
        "record.json",
        "report.html",
        "report.sarif",
        "report.xml",
    ]
    record = json.loads((reports / "record.json").read_text())
    assert record["changed"] == ["fines.py"] and record["sandbox"]["limits"]["memory"] == 2**30
    assert "MERGE" in (pull.root / "summary").read_text()
    assert run(["git", "status", "--porcelain", "--ignored"], cwd=pull.checkout).stdout == ""


def test_the_action_takes_nothing_from_the_pull_request(pull):
    open_hostile(pull)
    result = pull.github(allow_review="true")
    assert (result.returncode, pull.outputs["verdict"]) == (1, "REJECT"), result.stdout
    assert not (pull.root / "ran").exists()
    commands = obeyed_commands(result.stdout + result.stderr)
    assert all(re.match(r"::\w+ title=testcell ", line) and "##[" not in line for line in commands)
    assert commands[0].startswith("::error title=testcell regression,file=tests/test_fines.py")
    assert "forged" in result.stdout and "\x1b" not in result.stdout


def test_review_fails_the_action_unless_allowed(pull):
    pull.open(pull.origin.edit("fines.py", "Dear", "Hello"))
    assert (pull.github().returncode, pull.outputs["verdict"]) == (3, "REVIEW")
    assert (pull.github(allow_review="true").returncode, pull.outputs["verdict"]) == (0, "REVIEW")


@pytest.mark.parametrize(
    ("clone_options", "given", "remedy"),
    [
        (["--depth=1"], {}, "fetch-depth: 0"),
        (["--branch=main"], {}, "pull request's head"),
        ([], {"environment": {"GITHUB_BASE_REF": ""}}, "'against'"),
        ([], {"environment": {"PATH": "/nonexistent"}}, "install it"),
        ([], {"allow_review": "yes"}, "true or false"),
        ([], {"against": "$(exit 7)\n::error::forged"}, "knows no commit"),
        ([], {"arguments": "--memroy"}, "--memory"),
        ([], {"arguments": "--help"}, "no verdict"),
    ],
)
def test_the_action_stops_and_names_the_remedy(pull, clone_options, given, remedy):
    pull.open(library.harmless(pull.origin), *clone_options)
    result = pull.github(**given)
    assert (result.returncode, pull.outputs["verdict"]) == (2, "STOPPED")
    (command,) = obeyed_commands(result.stdout)
    assert command.startswith("::error title=testcell stopped::") and remedy in command


def test_no_expression_is_spliced_into_the_script():
    assert "${{" not in STEP["run"] + COMMENT_STEP["run"]


@pytest.mark.parametrize("forge", ["github"], indirect=True)
@pytest.mark.slow
def test_the_action_comments_in_a_step_of_its_own(pull, forge):
    assert "token" not in json.dumps(STEP)
    pull.open(library.bug(pull.origin))
    pull.github()
    event = pull.root / "event.json"
    event.write_text(json.dumps({"pull_request": {"number": 5, "head": {"sha": "ab" * 20}}}))
    variables = pull.environment | forge.env | {"GITHUB_ACTION_PATH": ACTION}
    variables |= {"GITHUB_ACTIONS": "true", "GITHUB_API_URL": forge.url, "GITHUB_EVENT_PATH": event}
    variables |= {"GITHUB_REPOSITORY": "own/er.js", "REPORTS": pull.outputs["reports"]}
    for verdict in (pull.outputs["verdict"], "STOPPED"):
        run([*BASH, COMMENT_STEP["run"]], env=variables | {"VERDICT": verdict})
        (comment,) = forge.comments
        assert f"testcell: `{verdict}`" in comment["body"] and "abababab" in comment["body"]


@pytest.mark.parametrize("forge", ["gitlab"], indirect=True)
@pytest.mark.slow
def test_the_template_comments_and_no_test_sees_the_token(pull, forge):
    dump = (
        "raise ValueError([v for v in __import__('os').environ.values() if 'canary' in v], 'seen')"
    )
    pull.open({"tests/test_env.py": f"def test_env():\n    {dump}\n"})
    variables = {"CI_API_V4_URL": forge.url, "CI_MERGE_REQUEST_PROJECT_ID": "own/er.js"}
    variables |= {"CI_MERGE_REQUEST_IID": "5", "CHECK_ARGUMENTS": "--trust"}
    assert pull.gitlab(**variables, **forge.env).returncode == 1
    assert "([], 'seen')" in forge.comments[0]["body"]


@needs("actionlint")
def test_actionlint_passes_the_workflow(make_repo):
    workflow = (ACTION / "workflow.yml").read_text()
    # Given as a local path, the action has its metadata, inputs and outputs checked too.
    local = re.sub(r"YOUR-ORGANISATION\S+", "./action", workflow)
    repo = make_repo({".github/workflows/a.yml": workflow, ".github/workflows/b.yml": local})
    shutil.copytree(ACTION, repo.path / "action")
    result = run(["actionlint"], cwd=repo.path)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr


def test_the_template_passes_an_honest_merged_result(pull):
    pull.origin.git("merge", "-q", "main")
    pull.open(library.harmless(pull.origin))
    target = pull.origin.git("rev-parse", "main").strip()
    result = pull.gitlab(CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Changed: fines.py\n" in result.stdout
    assert all((pull.checkout / path).is_file() for path in JOB["artifacts"]["reports"].values())


def test_the_template_takes_nothing_from_the_merge_request(pull):
    open_hostile(pull)
    result = pull.gitlab()
    assert result.returncode == 1, result.stdout + result.stderr
    assert "forged" in result.stdout and "\x1b" not in result.stdout + result.stderr
    assert not (pull.root / "ran").exists()
    assert pull.origin.git("status", "--porcelain") == ""
    quality = json.loads((pull.checkout / JOB["artifacts"]["reports"]["codequality"]).read_text())
    assert quality[0]["check_name"] == "regression"


def test_the_template_explains_what_it_lacks(pull):
    pull.open(library.harmless(pull.origin), "--depth=1")
    result = pull.gitlab()
    assert result.returncode == 2 and "shallow" in result.stdout
    result = pull.gitlab(CI_MERGE_REQUEST_DIFF_BASE_SHA="")
    assert result.returncode != 0 and "merge request pipeline" in result.stderr


@needs("pre-commit")
def test_the_hooks_under_pre_commit(pull, make_repo):
    hooks = make_repo({".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()})
    source = {"repo": str(hooks.path), "rev": hooks.git("rev-parse", "HEAD").strip()}
    chosen = [{"id": "testcell"}, {"id": "testcell-branch", "args": ["--against", "main"]}]
    repo = pull.origin
    repo.commit({".pre-commit-config.yaml": json.dumps({"repos": [{**source, "hooks": chosen}]})})
    options = {"cwd": repo.path, "env": pull.environment}
    assert run(["pre-commit", "install"], **options).returncode == 0

    repo.write(library.bug(repo))
    refused = run(["git", "commit", "-am", "Raise the fine"], **options)
    assert refused.returncode == 1 and "REJECT" in refused.stderr
    repo.git("commit", "--no-verify", "-am", "Raise the fine")
    assert run(["pre-commit", "run", "testcell"], **options).returncode == 0
    branch = run(["pre-commit", "run", "--hook-stage=manual", "testcell-branch"], **options)
    assert branch.returncode == 1 and "REJECT" in branch.stdout
