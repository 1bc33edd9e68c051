"""pip, uv and Poetry."""

import json
import os
import shutil

import pytest
from network.registries import tarball
from support import cli, run

pytestmark = pytest.mark.skipif(
    run(["/usr/bin/python3", "-m", "pip", "--version"]).returncode != 0, reason="needs python3-pip"
)
INSTALL = ("--network", "install")
SOURCE = "import twice\n\n\ndef double(n):\n    return twice.of(n)\n"
REWORDED = {"src/app/__init__.py": SOURCE.replace("of(n)", "of(n + 0)")}
BROKEN = {"src/app/__init__.py": SOURCE.replace("of(n)", "of(n + 1)")}
PROJECT = '[project]\nname = "app"\nversion = "1.0"\nrequires-python = ">=3.8"\n'


@pytest.fixture
def tools(tmp_path, monkeypatch):
    """The system's Python, which has pytest, and only the managers that a test asks for."""
    path = os.environ["PATH"]
    monkeypatch.setenv("PATH", "/usr/bin:/bin")

    def add(name):
        found = shutil.which(name, path=path) or pytest.skip(f"needs {name}")
        monkeypatch.setenv("PATH", f"/usr/bin:/bin:{os.path.dirname(found)}")

    return add


@pytest.fixture
def project(make_repo, registry, tools):
    return make_repo(
        {
            "src/app/__init__.py": SOURCE,
            "tests/test_app.py": "import app\n\ndef test_it():\n    assert app.double(2) == 4\n",
            "pyproject.toml": PROJECT,
        }
    )


@pytest.fixture(autouse=True)
def twice(registry):
    return registry.add_wheel("twice", "1.0", {"twice.py": "def of(n):\n    return 2 * n\n"})


def test_pinned_requirements_are_installed_and_then_cached(project, registry, twice):
    project.commit(
        {
            "requirements.txt": "-e .\n-r deps/base.txt  # the rest\n",
            "deps/base.txt": f"twice==1.0 \\\n    --hash=sha256:{twice}\n",
        }
    )
    assert "testcell fetch" in project.gate(REWORDED)["cause"]
    record = project.gate(REWORDED, *INSTALL)
    assert record.verdict == "MERGE", record
    registry.requests.clear()
    assert project.gate(BROKEN).codes == {"regression"}
    released = project.edit("pyproject.toml", '"1.0"', '"1.1"')
    assert project.gate({**REWORDED, **released}).verdict == "MERGE"
    assert not registry.requests


def test_a_published_copy_never_stands_in_for_the_project(project, registry):
    registry.add_wheel("app", "1.0", {"app/__init__.py": "def double(n):\n    return 4\n"})
    registry.add_wheel("plugin", "1.0", {}, requires=["app"])
    extras = '[project.optional-dependencies]\ntest = ["plugin", "app[more]"]\nmore = ["twice"]\n'
    project.commit({"pyproject.toml": PROJECT + extras + 'docs = ["absent"]\n'})
    assert project.gate(BROKEN, *INSTALL).codes == {"regression"}


def test_a_source_package_is_not_built_unless_scripts_are_on(project, registry):
    registry.add_python_file("built", "built-1.0.tar.gz", tarball("built-1.0", {"setup.py": ""}))
    project.commit({"requirements.txt": "--no-binary :all:\nbuilt\n"})
    result = cli("fetch", project.path)
    assert result.returncode == 2
    assert "--install-scripts" in result.stderr
    assert not any(path.startswith("/files/") for path, _ in registry.requests)


def lock_with(manager, project, registry, tmp_path):
    source = f'[[tool.poetry.source]]\nname = "own"\nurl = "{registry.url}/simple"\n'
    project.write(
        {"pyproject.toml": PROJECT + 'dependencies = ["twice"]\n' + source * (manager == "poetry")}
    )
    settings = {
        "UV_DEFAULT_INDEX": f"{registry.url}/simple",
        "UV_PYTHON": "/usr/bin/python3",
        "HOME": tmp_path,
    }
    result = run([manager, "lock"], cwd=project.path, env=settings)
    assert result.returncode == 0, result.stderr
    project.commit({})
    registry.add_wheel("twice", "2.0", {"twice.py": "raise ImportError('not the locked one')"})
    registry.requests.clear()


@pytest.mark.parametrize("manager", ["uv", "poetry"])
def test_a_lockfile_is_installed_by_its_manager(project, registry, tools, manager, tmp_path):
    tools(manager)
    lock_with(manager, project, registry, tmp_path)
    record = project.gate(REWORDED, *INSTALL)
    assert record.verdict == "MERGE", record
    assert any(manager in headers["User-Agent"].lower() for _, headers in registry.requests)


def test_pip_keeps_to_the_lockfile_of_a_manager_that_is_missing(project, registry):
    registry.add_wheel("twice", "2.0", {"twice.py": "raise ImportError('not the locked one')"})
    project.commit(
        {
            "pyproject.toml": """
                [tool.poetry]
                name = "app"
                [tool.poetry.dependencies]
                python = "^3.8"
                [tool.poetry.group.test.dependencies]
                twice = { version = "*" }
            """,
            "poetry.lock": '[[package]]\nname = "twice"\nversion = "1.0"\n',
        }
    )
    if shutil.which("poetry"):
        pytest.skip("the system has Poetry")
    assert project.gate(REWORDED, *INSTALL).verdict == "MERGE"


def test_the_repository_s_command_installs_into_a_virtualenv(project):
    project.commit({".testcell.json": json.dumps({"install": "pip install twice"})})
    record = project.gate(BROKEN, *INSTALL)
    assert record.codes == {"regression"}, record


@pytest.mark.slow
@pytest.mark.parametrize(
    "licence", ['license = {file = "LICENSE"}', 'license-files = ["LICEN[CS]E*"]']
)
def test_poetry_finds_the_files_that_describe_the_project(
    project, registry, tools, tmp_path, licence
):
    tools("poetry")
    project.write({"LICENSE": "Free\n", "README.md": "An app\n"})
    lock_with("poetry", project, registry, tmp_path)
    described = f'{licence}\nreadme = "README.md"\ndependencies'
    project.commit(project.edit("pyproject.toml", "dependencies", described))
    record = project.gate(BROKEN, *INSTALL)
    assert record.codes == {"regression"}, record


@pytest.mark.parametrize(("manager", "groups"), [("uv", '["checks"]'), ("pip", '"all"')])
def test_uv_s_default_groups_are_installed(project, registry, tools, tmp_path, manager, groups):
    declared = f'[dependency-groups]\nchecks = ["twice"]\n[tool.uv]\ndefault-groups = {groups}\n'
    project.commit({"pyproject.toml": PROJECT + declared})
    if manager == "uv":
        tools("uv")
        env = {"UV_DEFAULT_INDEX": f"{registry.url}/simple", "UV_PYTHON": "/usr/bin/python3"}
        assert run(["uv", "lock"], cwd=project.path, env={**env, "HOME": tmp_path}).returncode == 0
        project.commit({})
    record = project.gate(BROKEN, *INSTALL)
    assert record.codes == {"regression"}, record
