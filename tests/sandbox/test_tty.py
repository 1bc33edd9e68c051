"""`testcell run --tty`, through a real pseudo-terminal."""

import os
import signal
from pathlib import Path

import pytest
from runner.box import python
from support import TESTCELL, cli
from support.terminal import on_terminal

SHELL = ["--env", "PS1=ready> ", "--", "bash", "--norc", "-i"]
# Says when it has the terminal, which a key must wait for.
SLEEPER = "sh -c 'echo asleep-$((1 + 1)); exec sleep 600'\n"
PUSH = python("""
    import fcntl, os, termios
    for fd in (0, 1, 2, os.open("/dev/tty", os.O_RDWR)):
        try:
            for byte in b"pushed\\n":
                fcntl.ioctl(fd, termios.TIOCSTI, bytes([byte]))
        except OSError as error:
            print("refused", error.errno)
    print("device", os.fstat(0).st_dev, "end")
""")


def with_tty(project, *arguments):
    return on_terminal([TESTCELL, "run", "--tty", *arguments], cwd=project)


def test_keys_reach_the_foreground_job_alone(project):
    with with_tty(project, *SHELL) as terminal:
        terminal.expect("ready> ")
        terminal.type(SLEEPER)
        terminal.expect("asleep-2")
        terminal.type("\x03")
        terminal.expect("ready> ")
        terminal.type("echo status-$?\n" + SLEEPER)
        terminal.expect("status-130(?s:.*)asleep-2")
        terminal.type("\x1a")
        terminal.expect("Stopped")
        terminal.type("kill -9 %1; wait; exit 7\nexit 7\n")
        assert terminal.wait() == 7
        assert terminal.modes == terminal.modes_before


def test_the_size_follows_the_callers(project):
    script = "trap 'stty size; exit' WINCH; stty size; for i in $(seq 600); do sleep 0.1; done"
    with with_tty(project, "--", "sh", "-c", script) as terminal:
        terminal.expect("24 80")
        terminal.resize(50, 132)
        terminal.expect("50 132")
        assert terminal.wait() == 0


def test_the_command_cannot_push_input_into_the_callers_terminal(project):
    with with_tty(project, "--", *PUSH) as terminal:
        found = terminal.expect(r"(refused 1\s+){4}device (\d+) end")
        assert int(found[2]) != os.fstat(terminal.device).st_dev
        assert (terminal.wait(), terminal.waiting_input()) == (0, b"")


def test_the_same_command_pushes_input_with_no_sandbox(project):
    with on_terminal(PUSH, cwd=project) as terminal:
        if "refused" in terminal.expect("(?s).*end")[0]:
            pytest.skip("this kernel refuses TIOCSTI to everyone")
        assert b"pushed" in terminal.waiting_input()


def test_the_terminals_answer_to_a_last_query_is_discarded(project):
    with with_tty(project, "--", "printf", r"\033[c") as terminal:
        terminal.expect(r"\x1b\[c")
        is_on_time = terminal.modes != terminal.modes_before
        terminal.type("\x1b[?62c")
        if not is_on_time or terminal.modes == terminal.modes_before:
            pytest.skip("this machine is too busy to answer in time")
        assert (terminal.wait(), terminal.waiting_input()) == (0, b"")


def runner_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return next(int(c) for c in children if Path(f"/proc/{c}/comm").read_text() == "testcell-run\n")


@pytest.mark.parametrize("end", ["itself", "terminated", "runner"])
def test_the_terminal_is_restored_after_a_kill(project, end):
    script = "stty raw -echo; printf '\\033[?25lraw'; head -c 1; kill -9 $$"
    with with_tty(project, "--", "sh", "-c", script) as terminal:
        terminal.expect("raw")
        assert terminal.modes != terminal.modes_before
        if end == "itself":
            terminal.type("x")
        elif end == "terminated":
            terminal.process.terminate()
        else:
            os.kill(runner_of(terminal.process.pid), signal.SIGKILL)
        assert terminal.wait() == {"itself": 137, "terminated": 143, "runner": 125}[end]
        assert terminal.modes == terminal.modes_before
        assert end == "runner" or terminal.expect(r"\x1b\[\?25h")


def test_a_screen_has_no_limit_on_output(project):
    with with_tty(project, "--max-output=1K", "--", "sh", "-c", "seq 5000; read x") as terminal:
        terminal.expect("2500(?s:.*)5000")
        terminal.type("\n")
        assert terminal.wait() == 0


def test_it_works_from_a_pipe_and_names_a_backend_that_has_none(project):
    script = "stty size; test -t 1 && wc -c"
    result = cli("run", "--tty", "--", "sh", "-c", script, input="abc", cwd=project)
    assert (result.returncode, result.stdout.replace("abc", "").split()) == (0, ["24", "80", "3"])
    local = {"TESTCELL_ALLOW_UNSAFE_LOCAL": "1"}
    result = cli("run", "--tty", "--backend=local", "true", cwd=project, env=local)
    assert result.returncode == 125 and "--backend namespace" in result.stderr
