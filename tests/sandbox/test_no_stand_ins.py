"""The gate uses the project's own interpreter or toolchain, or stops with a remedy that works."""

import shutil

import pytest
from sandbox.test_toolchains import MANAGERS, PYTHON, install, link, program, python_at, virtualenv
from support import library, needs, run, write_files
from support.advice import cause, said

pytestmark = pytest.mark.usefixtures("home")
SYSTEM_PACKAGES = "--system-site-packages"
# On another Python than the virtualenv's, this would be skipped and miss the bug.
NEEDS_EXTRA = """
    import pytest

    from fines import fine


    def test_grace():
        assert fine(2) == 0 and fine(400) == 1000


    def test_daily():
        pytest.importorskip("extra")
        assert fine(14) == 350
"""


@pytest.fixture
def repo(make_repo):
    return make_repo({**library.PYTHON, "tests/test_fines.py": NEEDS_EXTRA, ".gitignore": ".venv"})


def python_with_library(prefix):
    """It cannot start unless its prefix's lib is shown."""
    python = python_at(prefix)
    link(prefix / "lib" / PYTHON.name, f"/usr/lib/{PYTHON.name}")
    (prefix / "lib/real").mkdir()
    shutil.move(prefix / "bin" / PYTHON.name, prefix / "lib/real")
    program(
        prefix / "bin" / PYTHON.name,
        f'exec -a "$0" {prefix}/lib/real/{PYTHON.name} "$@"',
        "/bin/bash",
    )
    return python


@pytest.mark.parametrize("layout", ["prefix", "linked", "home"])
def test_the_suggested_ro_gives_the_virtualenvs_python(repo, home, tmp_path, layout):
    python = python_with_library(home if layout == "home" else tmp_path / "opt")
    if layout == "linked":
        link(tmp_path / "current", "opt")
        python = tmp_path / "current/bin/python3"
    virtualenv(repo.path / ".venv", python)
    write_files(
        repo.path,
        {f".venv/lib/{PYTHON.name}/site-packages/a.pth": "/usr/lib/python3/dist-packages"},
    )
    change = repo.patch(library.bug(repo))
    flags = said(cause(repo.gate(change)), "add (--ro .*)")
    assert repo.gate(change, *flags).codes == {"regression"}


def test_a_virtualenv_without_the_runner(repo):
    virtualenv(repo.path / ".venv")
    change = repo.patch(library.bug(repo))
    message = cause(repo.gate(change))
    assert ".venv/bin/python3 cannot run pytest" in message
    option, command = said(message, "with (--test '.*')")
    assert (
        repo.gate(library.harmless(repo), option, command.replace("PYTHON", str(PYTHON))).verdict
        == "MERGE"
    )
    write_files(
        repo.path,
        {f".venv/lib/{PYTHON.name}/site-packages/a.pth": "/usr/lib/python3/dist-packages"},
    )
    assert repo.gate(change).codes == {"regression"}


@pytest.mark.parametrize("options", [[], ["--test", "python3 -m pytest && true"]])
def test_a_broken_virtualenv(repo, options):
    write_files(repo.path, {".venv/pyvenv.cfg": "home = /nowhere\n"})
    link(repo.path / ".venv/bin/python", "/nowhere/python")
    link(repo.path / ".venv/bin/python3", "python")
    change = repo.patch(library.bug(repo))
    [place] = said(cause(repo.gate(change, *options)), r"virtualenv (\S+) has no .* make it again")
    shutil.rmtree(repo.path / place)
    virtualenv(repo.path / place, PYTHON, SYSTEM_PACKAGES)
    assert repo.gate(change, *options).codes == {"regression"}


def managed(home, manager, monkeypatch):
    """A manager whose every version of the program says its own name."""
    shims, versions, name, installed = MANAGERS[manager]
    shim = program(home / shims / name, "echo the shim ran")
    if manager == "rustup":
        link(shim.with_name("rustup"), name)
    for version in installed:
        install(home / versions / version, name, version)
    defaults = {
        ".pyenv/version": "3.9.1\n",
        ".tool-versions": "nodejs 18.1.0\n",
        ".rustup/settings.toml": 'default_toolchain = "stable-x"\n',
    }
    write_files(home, defaults)
    monkeypatch.setenv("PATH", f"{home / shims}:/usr/bin:/bin")
    return name, home / versions


def passing_on(make_repo, name, version, files):
    """Its tests pass on that version alone."""
    command = f"echo 1..1; {name} | grep -qx {version} && grep -q 1 value && echo ok 1"
    return make_repo({**files, "value": "1\n"}), ("--test", command)


@pytest.mark.parametrize(
    ("manager", "file", "text", "version"),
    [
        ("pyenv", ".python-version", "3.7\n", "3.7.1"),
        ("asdf", ".tool-versions", "ruby 3\nnodejs 22.1.0\n", "22.1.0"),
        ("nvm", ".nvmrc", "22\n", "v22.1.0"),
        ("rustup", "rust-toolchain", "1.60\n", "1.60.0-x"),
        ("rustup", "rust-toolchain.toml", '[toolchain]\nchannel = "beta"\n', "beta-x"),
    ],
)
def test_a_version_that_is_not_there(make_repo, home, monkeypatch, manager, file, text, version):
    name, versions = managed(home, manager, monkeypatch)
    repo, options = passing_on(make_repo, name, version, {file: text})
    message = cause(repo.gate({"value": "2\n"}, *options))
    assert f"{file} names" in message and f"{manager} does not have; install it" in message
    install(versions / version, name, version)
    assert repo.gate({"value": "2\n"}, *options).verdict == "REJECT"


@pytest.mark.parametrize(
    ("manager", "file", "version"),
    [("pyenv", ".python-version", "3.9.1"), ("rustup", "rust-toolchain", "stable-x")],
)
def test_the_suggested_variable_chooses_another(
    make_repo, home, monkeypatch, manager, file, version
):
    name, _ = managed(home, manager, monkeypatch)
    repo, options = passing_on(make_repo, name, version, {file: "0.1\n"})
    [setting] = said(cause(repo.gate({"value": "2\n"}, *options)), "as in (.*)")
    monkeypatch.setenv(*setting.split("="))
    assert repo.gate({"value": "2\n"}, *options).verdict == "REJECT"


@pytest.mark.parametrize(
    ("manager", "files", "version"),
    [
        ("asdf", {".tool-versions": "ruby 3\n"}, "18.1.0"),
        ("nvm", {".nvmrc": "lts/*\n"}, "v18.1.0"),
        ("rustup", {"rust-toolchain": '[toolchain]\ncomponents = ["clippy"]\n'}, "stable-x"),
    ],
)
def test_a_file_that_names_no_version_of_the_program(
    make_repo, home, monkeypatch, manager, files, version
):
    repo, options = passing_on(make_repo, managed(home, manager, monkeypatch)[0], version, files)
    assert repo.gate({"value": "2\n"}, *options).verdict == "REJECT"


def test_only_a_python_that_nothing_names_gives_way(make_repo, home, monkeypatch):
    _, versions = managed(home, "pyenv", monkeypatch)
    program(versions / "3.9.1/bin/python3", f'exec {PYTHON} -S "$@"')
    repo = make_repo(library.PYTHON)
    assert repo.gate(library.harmless(repo)).verdict == "MERGE"
    repo.commit({".python-version": "3.9\n"})
    assert "no other may stand in for the version" in cause(repo.gate(library.harmless(repo)))


@needs("go")
def test_go_keeps_to_the_installed_release(make_repo):
    repo = make_repo({"value": "1\n"})
    command = 'go version && test "$GOTOOLCHAIN" = local && grep -q 1 value'
    assert run(["sh", "-c", command], cwd=repo.path).returncode != 0
    assert repo.gate({"value": "2\n"}, "--test", command).verdict == "REJECT"
