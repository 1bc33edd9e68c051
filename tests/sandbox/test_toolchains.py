"""Toolchains outside /usr work, and nothing else of the home directory comes with them."""

import json
import shutil
from pathlib import Path

import pytest
from support import cli, run, write_files

pytestmark = pytest.mark.usefixtures("home")
PYTHON = Path("/usr/bin/python3").resolve()


def program(path, body, interpreter="/bin/sh"):
    write_files(path.parent, {path.name: f"#!{interpreter}\n{body}\n"})
    path.chmod(0o755)
    return path


def install(prefix, name, says):
    """A program that needs a file of its prefix."""
    write_files(prefix, {"lib/words": says})
    return program(prefix / "bin" / name, 'cat "$(dirname "$(readlink -f "$0")")/../lib/words"')


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def python_at(prefix):
    (prefix / "bin").mkdir(parents=True)
    shutil.copy(PYTHON, prefix / "bin")
    link(prefix / "bin/python3", PYTHON.name)
    return prefix / "bin/python3"


def virtualenv(path, python=PYTHON, *options):
    made = run([python, "-m", "venv", "--without-pip", *options, path])
    assert made.returncode == 0, made.stderr
    write_files(path, {f"lib/{PYTHON.name}/site-packages/extra.py": "print('extra')"})


MANAGERS = {
    "pyenv": (".pyenv/shims", ".pyenv/versions", "python3", ["3.9.1", "3.12.2", "3.12.10"]),
    "asdf": (".asdf/shims", ".asdf/installs/nodejs", "node", ["18.1.0", "20.2.0", "20.10.0"]),
    "nvm": (
        ".nvm/versions/node/v18.1.0/bin",
        ".nvm/versions/node",
        "node",
        ["v18.1.0", "v20.2.0", "v20.10.0"],
    ),
    "rustup": (".cargo/bin", ".rustup/toolchains", "cargo", ["stable-x", "1.70.0-x", "nightly-x"]),
}


@pytest.mark.parametrize(
    ("manager", "files", "env", "chosen"),
    [
        ("pyenv", {}, {}, "3.9.1"),
        ("pyenv", {".python-version": "# why\n3.12\n"}, {}, "3.12.10"),
        ("pyenv", {".python-version": "3.12\n"}, {"PYENV_VERSION": "3.12.2"}, "3.12.2"),
        ("pyenv", {".python-version": "3.7\n"}, {}, "3.9.1"),
        ("pyenv", {".python-version": "../../private\n"}, {}, "3.9.1"),
        ("asdf", {}, {}, "18.1.0"),
        ("asdf", {".tool-versions": "ruby 3\nnodejs 20.2.0\n"}, {}, "20.2.0"),
        ("nvm", {}, {}, "v18.1.0"),
        ("nvm", {".nvmrc": "20\r\n"}, {}, "v20.10.0"),
        ("nvm", {".nvmrc": "lts/*\n"}, {}, "v18.1.0"),
        ("rustup", {}, {}, "stable-x"),
        ("rustup", {"rust-toolchain.toml": '[toolchain]\nchannel = "1.70" # a\n'}, {}, "1.70.0-x"),
        ("rustup", {"rust-toolchain": "nightly\n"}, {}, "nightly-x"),
    ],
)
def test_a_managers_version_is_chosen(home, project, inside, manager, files, env, chosen):
    shims, versions, name, installed = MANAGERS[manager]
    shim = program(home / shims / name, "echo the shim ran")
    if manager == "rustup":
        link(shim.with_name("rustup"), name)
    for version in installed:
        install(home / versions / version, name, version)
    install(home / "private", name, "private")
    defaults = {
        ".pyenv/version": "3.9.1\n",
        ".tool-versions": "nodejs 18.1.0\n",
        ".rustup/settings.toml": 'default_toolchain = "stable-x"\n',
    }
    write_files(home, defaults)
    write_files(project, files)
    result = inside(f"{name}; echo; ls {home / versions}", path=[home / shims], env=env)
    assert result.stdout.split() == [chosen, chosen], result.stderr


@pytest.mark.parametrize(
    ("prefix", "private"),
    [
        ("miniconda", ["pkgs/a/x", "envs/other/x", ".condarc"]),
        ("go", ["pkg/mod/company/x.go", "src/company/x.go"]),
        (".cargo", ["registry/src/x.rs", "credentials.toml", "config.toml"]),
        ("node", ["etc/npmrc"]),
        ("maven", ["conf/settings.xml"]),
    ],
)
def test_a_prefixs_caches_and_settings_stay_outside(home, inside, prefix, private):
    tool = install(home / prefix, "tool", "works")
    write_files(home / prefix, dict.fromkeys(private, "canary"))
    script = f"tool; grep -rh canary {home}"
    assert "canary" in run(["sh", "-c", script]).stdout
    assert inside(script, path=[tool.parent]).stdout == "works"


@pytest.mark.parametrize("directory", ["bin", ".local/bin"])
def test_a_program_in_a_shared_directory_comes_alone(home, inside, directory):
    tool = program(home / directory / "tool", "echo works")
    write_files(tool.parent, {"deploy": "canary", "../lib/x": "canary", "../share/x": "canary"})
    assert inside(f"tool; grep -rh canary {home}", path=[tool.parent]).stdout == "works\n"


def test_a_toolchain_that_the_command_does_not_need_stays_outside(home, project, inside):
    cargo = install(home / "rust", "cargo", "works")
    write_files(project, {"Makefile": "all:\n\t@cargo\n"})
    assert inside(f"ls {home}", path=[cargo.parent]).stdout == ""
    write_files(project, {"Cargo.toml": ""})
    assert inside("make", path=[cargo.parent]).stdout == "works"


def test_a_chain_of_links_into_a_store(tmp_path, inside):
    install(tmp_path / "store/abc-tool", "tool", "works")
    link(tmp_path / "store/def-system/sw/bin/tool", tmp_path / "store/abc-tool/bin/tool")
    link(tmp_path / "current-system", "store/def-system")
    assert inside("tool", path=[tmp_path / "current-system/sw/bin"]).stdout == "works"


def test_a_scripts_interpreter_and_package_come_with_it(home, inside):
    runtime = program(home / "runtime/bin/runtime", 'exec sh "$1"')
    package = home / ".local/lib/node_modules/@scope/tool"
    program(package / "cli", f"cat {package}/data; ls {package}/../..", "/usr/bin/env runtime")
    write_files(package, {"data": "works\n", "../../other/x": ""})
    link(home / ".local/bin/tool", "../lib/node_modules/@scope/tool/cli")
    assert inside("tool", path=[home / ".local/bin", runtime.parent]).stdout == "works\n@scope\n"


def test_go_and_java_homes(home, inside):
    program(home / "sdk/bin/go", f"cat {home}/sdk/src/fmt")
    write_files(home / "sdk", {"pkg/tool/compile": "", "src/fmt": "go "})
    install(home / "jdk", "java", "java")
    result = inside("go; java", path=[home / "sdk/bin"], env={"JAVA_HOME": home / "jdk"})
    assert result.stdout == "go java"


def test_the_policy_adds_and_forbids_toolchains(home, tmp_path, inside):
    program(home / "kit/tool", f"cat {home}/kit/data")
    write_files(home, {"kit/data": "works"})
    policy = tmp_path / "policy.json"
    policy.write_text(json.dumps({"toolchains": [str(home / "kit")]}))
    assert inside("tool", "--policy", policy).stdout == "works"
    policy.write_text(json.dumps({"never_mount": [str(home / "kit")]}))
    assert inside("tool", "--policy", policy, path=[home / "kit"]).returncode == 127


def test_only_the_operator_names_a_program_off_the_path(home, project, inside):
    tool = install(home / "kit", "tool", "works")
    assert cli("run", "--", tool, cwd=project).stdout == "works"
    assert inside(f"{tool}").returncode == 127


def test_another_userland_gets_none_of_the_hosts_toolchains(home, project, tmp_path, inside):
    rootfs = tmp_path / "rootfs"
    libraries = [word for word in run(["ldd", "/bin/sh"]).stdout.split() if word[0] == "/"]
    for path in ["/bin/sh", *libraries]:
        (rootfs / path[1:]).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, rootfs / path[1:])
    program(rootfs / "usr/bin/tool", "echo its own")
    tool = program(home / "kit/bin/tool", "echo the host")
    # This takes a question to the inspector, which could not run in there.
    write_files(project, {".git": "gitdir: nowhere\n"})
    assert inside("tool", "--rootfs", rootfs, path=[tool.parent]).stdout == "its own\n"


def test_user_site_packages(home, inside):
    site = f".local/lib/{PYTHON.name}/site-packages"
    write_files(home, {f"{site}/extra.py": "print('extra')", ".local/share/x": "canary"})
    assert inside(f"python3 -c 'import extra'; grep -r canary {home}").stdout == "extra\n"


@pytest.mark.parametrize("options", [[], ["--copies"]])
@pytest.mark.parametrize("prefix", [".pyenv/versions/3.0", ".local/share/uv/python/cpython-3.0"])
def test_a_projects_virtualenv_on_a_managers_python(home, project, inside, prefix, options):
    virtualenv(project / ".venv", python_at(home / prefix), *options)
    result = inside(f"python -c 'import extra'; test -d {home / prefix}/bin")
    assert (result.returncode, result.stdout) == (0, "extra\n"), result.stderr


def test_a_virtualenv_on_a_linked_version_directory(home, project, inside):
    store = home / ".local/share/uv/python"
    python_at(store / "cpython-3.0.1")
    link(store / "cpython-3.0", "cpython-3.0.1")
    virtualenv(project / ".venv", store / "cpython-3.0/bin/python3")
    assert inside("python -c 'import extra'").stdout == "extra\n"


def test_an_active_virtualenv_outside_the_project(home, project, inside):
    virtualenv(home / "envs/one", python_at(home / "python"))
    path = [home / "envs/one/bin"]
    assert inside("python3 -c 'import extra'", path=path).stdout == "extra\n"
    link(project / ".venv", home / "envs/one")
    assert inside("python3 -c 'import extra'", path=path).stdout == "extra\n"


@pytest.mark.parametrize("how", ["link", "home", "directory", "dots"])
def test_a_project_cannot_choose_a_mount_through_its_virtualenv(home, project, inside, how):
    private, venv = home / "private", project / ".venv"
    python = python_at(private)
    if how == "directory":
        virtualenv(private / "env")
        link(venv, private / "env")
    else:
        virtualenv(venv, python, *(["--copies"] if how == "home" else []))
    if how == "dots":
        (home / ".pyenv/versions").mkdir(parents=True)
        (venv / "bin/python").unlink()
        link(venv / "bin/python", home / ".pyenv/versions/../../private/bin/python3")
    result = inside("echo ran; python -c 'import extra'")
    assert (result.returncode, result.stdout) == (125, "")
    assert f"--ro {private}" in result.stderr
    if how != "dots":
        assert inside("python -c 'import extra'", "--ro", private).stdout == "extra\n"


@pytest.mark.parametrize("entry", ["project/bin", "alias/bin", "home/bin"])
def test_a_path_that_passes_through_the_project_is_not_followed(home, project, inside, entry):
    link(project / "bin/tool", install(home / "private", "tool", "canary"))
    link(project.with_name("alias"), project)
    link(home / "bin/tool", project / "bin/tool")
    assert inside(f"tool; ls {home}", path=[project.parent / entry]).stdout == ""


def test_a_project_cannot_widen_what_the_operator_shows(home, inside):
    tool = install(home / "private", "tool", "canary")
    assert inside(f"{tool}; ls {home}/private", "--ro", tool.parent).stdout == "bin\n"


@pytest.mark.parametrize("target", ["/nowhere/python", "python"])
def test_a_broken_virtualenv_is_passed_over(project, inside, target):
    write_files(project, {".venv/pyvenv.cfg": b"\xff\0home = /\n"})
    link(project / ".venv/bin/python", target)
    link(project / ".venv/bin/python3", "python")
    assert inside("python3 -c 'import sys; print(sys.prefix)'").stdout == "/usr\n"


def test_a_decoy_that_borrows_a_trusted_bin_shows_nothing(home, project, inside, tmp_path):
    python = python_at(home / "trusted")
    link(python.with_name("python"), "python3")
    write_files(tmp_path, {"private/file": "canary", "decoy/pyvenv.cfg": ""})
    link(tmp_path / "decoy/bin", python.parent)
    link(tmp_path / "decoy/lib", tmp_path / "private")
    script = f": ../decoy/bin/python; cat {tmp_path}/private/file"
    assert run(["sh", "-c", script]).stdout == "canary"
    assert inside(script, path=[python.parent]).stdout == ""
    link(project / ".venv", tmp_path / "decoy")
    result = inside(f": python; cat {tmp_path}/private/file", path=[python.parent])
    assert (result.returncode, result.stdout) == (125, "") and "--ro" in result.stderr


def test_a_strangers_link_to_a_trusted_interpreter_needs_naming(project, inside, tmp_path):
    hop = tmp_path / "outside/hop"
    link(hop, PYTHON)
    write_files(project, {".venv/pyvenv.cfg": f"home = {PYTHON.parent}\n"})
    link(project / ".venv/bin/python", hop)
    result = inside("python -c 'print(1)'")
    assert result.returncode == 125 and f"--ro {hop}" in result.stderr
    assert inside("python -c 'print(1)'", "--ro", hop).stdout == "1\n"
