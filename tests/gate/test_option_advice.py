"""Each message about options, suites and the host gives advice that leads to a verdict."""

import pytest
from support import Record, cli, run
from support.advice import cause, flag, said

SHELL = {"value": "1\n", "test.sh": "grep -q 1 value\n"}
TEST = ("--test", "sh test.sh")
BUG = {"value": "2\n"}


@pytest.fixture
def repo(make_repo):
    return make_repo({**SHELL, ".testcell.json": '{"test": "sh test.sh"}'})


def rejected(repo, *options, **more):
    return repo.gate(BUG, *options, **more).verdict == "REJECT"


def refusal(*arguments, **more):
    result = cli(*arguments, **more)
    assert result.returncode == 2
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "found no tests"),
        (
            {
                f"p{n}/{name}": "def test_a(): 0\n"
                for n in range(501)
                for name in ("setup.py", "test_a.py")
            },
            "more than 500",
        ),
    ],
)
def test_a_command_has_to_be_named(make_repo, files, words):
    repo = make_repo({**SHELL, **files})
    assert rejected(repo, flag(cause(repo.gate(BUG)), words), TEST[1])


def test_a_program_that_is_not_there(repo):
    option = flag(cause(repo.gate(BUG, "--test", "python3.1 -m pytest")), "not on PATH")
    assert rejected(repo, option, TEST[1])


def test_a_declared_package_that_the_virtualenv_lacks(make_repo):
    test = (
        "import unittest, app\nclass T(unittest.TestCase):\n    def test(self): assert app.N == 1\n"
    )
    files = {"app.py": "N = 1\n", "test_app.py": test, "requirements.txt": "twice\n"}
    repo = make_repo({**files, ".gitignore": ".venv\n"})
    assert (
        run(["/usr/bin/python3", "-m", "venv", "--without-pip", repo.path / ".venv"]).returncode
        == 0
    )
    change = repo.patch({"app.py": "import twice\n\nN = twice.N\n"})
    [name] = said(cause(repo.gate(change)), r"imports (\w+), .* install it where")
    (next(repo.path.glob(".venv/lib/*/site-packages")) / f"{name}.py").write_text("N = 2\n")
    assert repo.gate(change).codes == {"regression"}


def test_a_misspelt_code(repo):
    [code] = said(cause(repo.gate(BUG, "--accept", "untestd")), "did you mean (.*)[?]")
    assert rejected(repo, "--accept", code)


def test_a_policy_file_that_looks_like_a_profile(repo, tmp_path):
    (tmp_path / "mine").write_text("{}")
    [path] = said(cause(repo.gate(BUG, "--policy", "mine", cwd=tmp_path)), "a file as (.*)")
    assert rejected(repo, "--policy", path, cwd=tmp_path)


def test_a_policy_that_needs_a_cgroup(repo):
    record = repo.gate(BUG, "--policy", "strict")
    if record.verdict != "STOPPED":
        pytest.skip("this host has cgroups")
    assert rejected(repo, *said(cause(record), "or use (--policy [a-z]+)"))


def test_the_local_backend(repo):
    [setting] = said(cause(repo.gate(BUG, "--backend=local")), "set (.*)")
    env, options = dict([setting.split("=")]), ["--backend=local", "--rootfs=/"]
    unwanted = flag(cause(repo.gate(BUG, *options, env=env)), "leave out")
    assert rejected(repo, *(word for word in options if not word.startswith(unwanted)), env=env)


def test_a_secret_in_the_environment(repo):
    options = ["--env=API_TOKEN=1", "--env=MODE=1"]
    [name] = said(
        cause(repo.gate(BUG, *options)), r"(\w+) looks like a secret.* remove it from --env"
    )
    assert rejected(repo, *(word for word in options if name not in word))


def test_two_reports_on_standard_output(repo, tmp_path):
    option = flag(refusal("gate", repo.path, repo.patch(BUG), "--json", "--format=junit"), "add")
    assert rejected(repo, "--format=junit", option, tmp_path / "report.xml")


def test_operands(repo, tmp_path):
    example = said(refusal("gate"), "as in: testcell (.*)")
    repo.patch(BUG).rename(repo.path / example[-1])
    assert Record.of(cli(*example, "--json", cwd=repo.path)).verdict == "REJECT"
    (repo.path / example[-1]).unlink()
    repo.write(BUG)
    option = flag(refusal("check", repo.path), "takes no operand")
    assert Record.of(cli("check", option, repo.path, "--json")).verdict == "REJECT"
    assert "give one" in refusal("check", "--staged", "--against=HEAD", cwd=repo.path)
    assert Record.of(cli("check", "--against=HEAD", "--json", cwd=repo.path)).verdict == "REJECT"


def test_gate_needs_no_repository_where_check_does(repo, tmp_path):
    change = repo.patch(BUG)
    (repo.path / ".git").rename(tmp_path / "history")
    [command] = said(refusal("check", cwd=repo.path), "or use ([a-z]+)")
    assert Record.of(cli(command, repo.path, change, "--json")).verdict == "REJECT"


def test_borrowed_objects(repo, tmp_path):
    repo.git("clone", "-q", "--shared", ".", tmp_path / "clone")
    change, repo.path = repo.patch(BUG), tmp_path / "clone"
    flags = said(cause(repo.gate(change)), "add (--ro .*)")
    assert repo.gate(change, *flags).verdict == "REJECT"


def test_a_git_directory_elsewhere(repo, tmp_path):
    change = repo.patch(BUG)
    (repo.path / ".git").rename(tmp_path / "history")
    repo.write({".git": f"gitdir: {tmp_path}/history\n"})
    flags = said(cause(repo.gate(change)), "add (--ro .*)")
    assert repo.gate(change, *flags).verdict == "REJECT"
