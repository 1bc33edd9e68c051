"""Each message about dependencies and the network gives advice that leads to a verdict."""

import json
import socket

import pytest
from network.registries import tarball
from network.test_node import BROKEN, INSTALL, SOURCE, TEST, manifest
from support import library, needs, run
from support.advice import cause, flag, follow, said, variable

pytestmark = needs("node", "npm")
TWICE = {"index.js": "module.exports = (n) => 2 * n;"}


@pytest.fixture
def project(make_repo, registry):
    registry.add_npm("twice", "1.0.0", TWICE)
    return make_repo(
        {"index.js": SOURCE, "index.test.js": TEST, "package.json": manifest({"twice": "1.0.0"})}
    )


def rejected(repo, *options, change=BROKEN, **more):
    return repo.gate(change, *options, **more).codes == {"regression"}


@pytest.mark.parametrize("how", ["plain", "command", "policy"])
def test_missing_dependencies(project, tmp_path, how):
    (tmp_path / "policy.json").write_text("{}")
    options = {
        "plain": [],
        "command": ["--test", "node --test index.test.js"],
        "policy": ["--policy", tmp_path / "policy.json"],
    }[how]
    if how == "command":
        inner = {"inner/package.json": manifest({"absent": "1.0.0"}), "inner/a.test.js": TEST}
        project.commit(inner)
    assert rejected(project, *options, *follow(cause(project.gate(BROKEN, *options))))


def test_a_dependency_that_the_patch_brings(make_repo, registry):
    registry.add_npm("twice", "1.0.0", TWICE)
    repo = make_repo({**TWICE, "index.test.js": TEST, "package.json": manifest({})})
    change = {**BROKEN, "package.json": manifest({"twice": "1.0.0"})}
    assert "regression" in repo.gate(change, *follow(cause(repo.gate(change)))).codes


def test_a_package_that_needs_its_script(project, registry):
    script = {
        "install": "mkdir node_modules; echo 'module.exports = (n) => 2 * n' >node_modules/built.js"
    }
    registry.add_npm(
        "twice", "1.0.0", {"index.js": "module.exports = require('built')"}, scripts=script
    )
    message = cause(project.gate(BROKEN, *INSTALL))
    assert rejected(project, *follow(message))


def test_a_refused_host(project, other_server):
    url = other_server.add_npm("twice", "1.0.0", TWICE)["tarball"]
    project.commit({"package.json": manifest({"twice": url})})
    flags = said(cause(project.gate(BROKEN, *INSTALL)), "; (--allow-host .*) allows it")
    assert rejected(project, *INSTALL, *flags)


@pytest.mark.parametrize(
    ("work", "limit", "more"),
    [("sleep 2", "--timeout=1s", "5m"), ("head -c 30M /dev/zero >big", "--disk=16M", "1G")],
)
def test_an_install_that_reaches_a_limit(project, work, limit, more):
    project.commit(
        {".testcell.json": json.dumps({"install": f"{work} && npm install --ignore-scripts"})}
    )
    option = flag(cause(project.gate(BROKEN, *INSTALL, limit)), "raise")
    assert rejected(project, *INSTALL, option, more)


def test_an_install_command_that_reads_more_than_it_names(project):
    files = {"setup.sh": ". tools/more.sh\n", "tools/more.sh": "npm install --ignore-scripts\n"}
    project.commit({**files, ".testcell.json": json.dumps({"install": "sh setup.sh"})})
    assert "name more in a comment at its end" in cause(project.gate(BROKEN, *INSTALL))
    project.commit({".testcell.json": json.dumps({"install": "sh setup.sh # tools"})})
    assert rejected(project, *INSTALL)


def test_an_upstream_proxy_of_another_kind(project, other_server):
    env = {"ALL_PROXY": f"socks5://{other_server.host}", "no_proxy": "127.0.0.1"}
    for _ in ("http", "https"):
        env[variable(cause(project.gate(BROKEN, *INSTALL, env=env)))] = other_server.url
    assert rejected(project, *INSTALL, env=env)


def test_a_database(make_repo):
    repo = make_repo(library.NODE)
    change = repo.patch(library.bug(repo))
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        place = f"app:hunter22@127.0.0.1:{server.getsockname()[1]}/app"
        option = flag(cause(repo.gate(change, "--env", f"DB=postgres://{place}")), "use")
        assert "start it" in cause(repo.gate(change, option, f"postgres://{place}"))
        server.listen(64)
        assert "add :PORT" in cause(repo.gate(change, option, "other://127.0.0.1/app"))
        for scheme in ("postgres", "other"):
            assert rejected(repo, option, f"{scheme}://{place}", change=change)


@pytest.mark.parametrize("fault", ["shared", "unwritable"])
def test_a_cache_that_cannot_be_used(project, tmp_path, fault):
    (tmp_path / "bad").mkdir()
    if fault == "shared":
        (tmp_path / "bad/testcell").mkdir()
        (tmp_path / "bad/testcell").chmod(0o777)
    else:
        (tmp_path / "bad/testcell").touch()
    name = variable(cause(project.gate(BROKEN, *INSTALL, env={"XDG_CACHE_HOME": tmp_path / "bad"})))
    assert rejected(project, *INSTALL, env={name: tmp_path / "good"})


@pytest.mark.skipif(
    run(["/usr/bin/python3", "-m", "pip", "-V"]).returncode != 0, reason="needs python3-pip"
)
def test_a_package_with_no_wheel(make_repo, registry, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    registry.add_wheel("built", "1.0", {"built.py": ""})
    wheel = "built-1.0-py3-none-any.whl"
    content = registry.pages.pop(f"/files/{wheel}")
    del registry.pages["/simple/built/"]
    source = {
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "own"\n'
        'backend-path = ["."]',
        "own.py": f"def build_wheel(out, *_):\n    open(out + '/{wheel}', 'wb').write({content})\n"
        f"    return '{wheel}'\n",
    }
    registry.add_python_file("built", "built-1.0.tar.gz", tarball("built-1.0", source))
    repo = make_repo({**library.PYTHON, "requirements.txt": "built\n"})
    change = repo.patch(library.bug(repo))
    option = flag(cause(repo.gate(change, *INSTALL)), "no wheel needs")
    assert rejected(repo, *INSTALL, option, change=change)
