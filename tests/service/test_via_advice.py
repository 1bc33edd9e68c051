"""Each message about --via gives advice that leads to a verdict."""

import shutil

import pytest
from service.server import SHELL
from support import cli
from support.advice import cause, said

BUG = {"value.txt": "2\n"}


@pytest.fixture
def repo(make_repo):
    return make_repo(SHELL)


@pytest.fixture
def via(serve):
    return serve().via


def test_an_option_that_is_the_services(repo, via):
    options = [via, "--env=MODE=1"]
    [unwanted] = said(cause(repo.gate(BUG, *options)), r"(\S+) cannot go with --via")
    options = [word for word in options if not word.startswith(unwanted)]
    assert repo.gate(BUG, *options).verdict == "REJECT"


def test_a_program_named_by_its_path(repo, via, tmp_path):
    shell = shutil.copy("/bin/sh", tmp_path)
    message = cause(repo.gate(BUG, via, "--test", f"{shell} test.sh"))
    [path] = said(message, "--test names (.*), which .* use a program's name")
    assert repo.gate(BUG, via, "--test", f"{path.split('/')[-1]} test.sh").verdict == "REJECT"


def test_borrowed_objects(repo, via, tmp_path):
    change, origin = repo.patch(BUG), repo.path
    repo.git("clone", "-q", "--shared", ".", tmp_path / "shared")
    repo.path = tmp_path / "shared"
    flags = said(cause(repo.gate(change, via)), "clone it with (.*)")
    repo.git("clone", "-q", "--shared", *flags, origin, tmp_path / "whole")
    repo.path = tmp_path / "whole"
    assert repo.gate(change, via).verdict == "REJECT"


def test_an_index_elsewhere(repo, via, tmp_path, monkeypatch):
    repo.write(BUG)
    monkeypatch.setenv("GIT_INDEX_FILE", shutil.copy(repo.path / ".git/index", str(tmp_path)))
    [name] = said(cli("check", via, "--json", cwd=repo.path).stdout, r"(\w+) names .* unset it")
    monkeypatch.delenv(name)
    assert cli("check", via, cwd=repo.path).returncode == 1


def test_a_service_that_is_not_running(repo, serve, tmp_path):
    message = cause(repo.gate(BUG, f"--via={tmp_path}/s"))
    assert said(message, "or '(.*)'") == ["testcell", "serve"]
    assert repo.gate(BUG, serve().via).verdict == "REJECT"


def test_a_tree_that_is_too_large(repo, serve):
    repo.commit({"data": b"x" * 2**21})
    message = cause(repo.gate(BUG, serve(service={"max_snapshot": "1M"}).via))
    group, setting = said(message, r"a larger (\w+\.\w+)")[0].split(".")
    assert repo.gate(BUG, serve(**{group: {setting: "1G"}}).via).verdict == "REJECT"
