"""Ignored files that do not fit in the service's copy."""

import os

import pytest
from service.server import SHELL
from support import Record, cli

GIB = 1 << 30


@pytest.fixture
def repo(make_repo):
    return make_repo({**SHELL, ".gitignore": "build/\n"})


def sparse(repo, name, size):
    repo.write({name: b""})
    os.truncate(repo.path / name, size)


def test_one_is_left_out_and_those_that_fit_are_sent(serve, repo):
    service, patch = serve(), repo.patch({"README.md": "A\n"})
    sparse(repo, "build/huge", 3 * GIB)
    sparse(repo, "build/modest", 2 << 20)
    for _ in range(2):
        result = cli("gate", repo.path, patch, "--json", service.via)
        record = Record.of(result)
        assert (record.verdict, record["left_out"]) == ("MERGE", ["build/huge"]), record
        assert "build/huge" in result.stderr
        (copy,) = service.state.glob("users/*/trees/*/files/repo/build")
        assert {path.name: path.stat().st_size for path in copy.iterdir()} == {"modest": 2 << 20}
    sparse(repo, "build/huge", 1)
    assert "left_out" not in repo.gate(patch, service.via) and (copy / "huge").exists()


def test_a_test_that_needs_it_vouches_for_nothing(serve, repo):
    second = (
        "echo 1..2; echo ok 1; test -e build/huge && echo ok 2 && exit; echo not ok 2; exit 1\n"
    )
    repo.commit({"test.sh": second})
    patch = repo.patch({"README.md": "A\n"})
    sparse(repo, "build/huge", 3 * GIB)
    record = repo.gate(patch, serve().via)
    assert (record.verdict, record.findings("unchecked")[0]["detail"]) == ("REVIEW", "build/huge")


def test_a_patch_cannot_write_over_it(serve, repo):
    patch = repo.patch({"build/huge": "small\n"})
    sparse(repo, "build/huge", 3 * GIB)
    assert "too large for the service" in repo.gate(patch, serve().via, "--apply")["cause"]
    assert (repo.path / "build/huge").stat().st_size == 3 * GIB


@pytest.mark.parametrize("name", ["data", ".git/objects/pack/large"])
def test_one_that_git_does_not_ignore_is_refused(serve, repo, name):
    patch = repo.patch({"README.md": "A\n"})
    sparse(repo, name, 3 * GIB)
    assert "service.max_snapshot" in repo.gate(patch, serve().via)["cause"]
