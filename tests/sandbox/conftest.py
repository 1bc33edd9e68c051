import pytest
from support import cli


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An operator with an empty home and the system's PATH."""
    path = tmp_path / "home"
    path.mkdir()
    monkeypatch.setenv("HOME", str(path))
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    managers = "PYENV_ROOT PYENV_VERSION NVM_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN ASDF_DATA_DIR"
    others = "VIRTUAL_ENV CONDA_PREFIX CONDA_EXE JAVA_HOME GOROOT PYTHONUSERBASE XDG_DATA_HOME"
    for name in f"{managers} {others} PYTHONNOUSERSITE UV_PYTHON_INSTALL_DIR".split():
        monkeypatch.delenv(name, raising=False)
    return path


@pytest.fixture
def project(tmp_path):
    path = tmp_path / "project"
    path.mkdir()
    return path


@pytest.fixture
def inside(project):
    """Runs a shell script in the project, with directories ahead of the system's on PATH."""

    def run(script, *options, path=(), env=None, cwd=project):
        search = {"PATH": ":".join([*map(str, path), "/usr/bin", "/bin"])} if path else {}
        return cli(
            "run", *options, "--", "sh", "-c", script, cwd=cwd, env={**search, **(env or {})}
        )

    return run
