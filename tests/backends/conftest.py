"""Runs each test once on each backend. `make test-microvm` chooses the slow one."""

import os

import pytest
from support import cli

BACKENDS = os.environ.get("TEST_BACKENDS", "namespace,local").split(",")


@pytest.fixture(scope="session")
def microvm_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    kernel = os.environ.get("TEST_KERNEL")
    chosen = ["--kernel", kernel] if kernel else []
    result = cli("microvm", "prepare", *chosen, env={"XDG_CACHE_HOME": cache}, timeout=900)
    assert result.returncode == 0, result.stderr
    return cache


@pytest.fixture(params=BACKENDS)
def backend(request, private_settings, monkeypatch):
    monkeypatch.setenv("TESTCELL_BACKEND", request.param)
    if request.param == "local":
        monkeypatch.setenv("TESTCELL_ALLOW_UNSAFE_LOCAL", "1")
    if request.param == "microvm":
        monkeypatch.setenv("XDG_CACHE_HOME", str(request.getfixturevalue("microvm_cache")))
    return request.param


@pytest.fixture
def workspace(tmp_path):
    path = tmp_path / "a b,c:é"
    path.mkdir()
    return path
