"""The completions, in the real shells."""

import contextlib
import os
import pty
import re
import subprocess

import pytest
from support import cli, needs, run

# What is typed before the tab key, and the line that it must become.
LINES = {
    "testcell merge-sh": "testcell merge-shards",
    "testcell gate --appl": "testcell gate --apply",
    "testcell check --trust --stag": "testcell check --trust --staged",
    "testcell gate --format sar": "testcell gate --format sarif",
    "testcell gate --format=sar": "testcell gate --format=sarif",
    "testcell gate . some.d": "testcell gate . some.diff",
    "testcell gate --out some.d": "testcell gate --out some.diff",
    "testcell cache pru": "testcell cache prune",
    "testcell-run --work": "testcell-run --workspace",
    "testcell-run --memory 1G some.d": "testcell-run --memory 1G some.diff",
}


@pytest.fixture
def script_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (tmp_path / "some.diff").touch()
    for name in ("testcell", "testcell-run"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> lines\n')
        (tmp_path / name).chmod(0o755)
    return lambda shell: (tmp_path / "_testcell").write_text(cli("completions", shell).stdout)


def type_into(argv, keys):
    terminal, other_end = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], other_end)
    with subprocess.Popen(
        ["setsid", "--wait", "--ctty", "timeout", "--foreground", "-sKILL", "120", *argv], **streams
    ):
        os.close(other_end)
        os.write(terminal, keys.encode())
        with contextlib.suppress(OSError):  # EIO, once the shell is gone
            while os.read(terminal, 65536):
                pass
    os.close(terminal)


@pytest.mark.parametrize(
    ("argv", "setup"),
    [
        pytest.param("bash --norc -i", ". ./_testcell", marks=needs("bash"), id="bash"),
        pytest.param(
            "zsh -f -i",
            "fpath=($PWD $fpath); autoload compinit; compinit -u -D",
            marks=needs("zsh"),
            id="zsh",
        ),
    ],
)
def test_the_tab_key(script_for, tmp_path, monkeypatch, argv, setup):
    monkeypatch.setenv("TERM", "xterm")
    script_for(argv.split()[0])
    type_into(argv.split(), "".join([f"{setup}\n", *(f"{line}\t\n" for line in LINES), "exit\n"]))
    assert (tmp_path / "lines").read_text().splitlines() == list(LINES.values())


@needs("fish")
def test_fish(script_for):
    script_for("fish")
    script = "source _testcell; for line in $argv; complete -C $line; end"
    result = run(["fish", "--no-config", "-c", script, *LINES])
    assert result.stderr == ""
    offered = re.findall(r"^[^\t\n]+", result.stdout, re.MULTILINE)
    assert offered == [line.split()[-1] for line in LINES.values()]


def test_an_unknown_shell_is_refused():
    result = cli("completions", "csh")
    assert (result.returncode, result.stdout) == (2, "")
    assert "bash, zsh or fish" in result.stderr
