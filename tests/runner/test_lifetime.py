"""Signals reach the command, and nothing outlives the supervisor."""

import os
import shutil
import signal
from pathlib import Path

import pytest
from runner.box import PYTHON, eventually, processes_with

# The full soak is RUNNER_SOAK="2000 50 500".
SOAK = os.environ.get("RUNNER_SOAK", "40 10 60").split()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_ends_the_whole_sandbox(box, number):
    duration = f"300.{os.getpid()}"
    with box.started(f"setsid sleep {duration} & echo ready; exec sleep {duration}") as process:
        process.stdout.readline()
        assert processes_with(duration)
        process.send_signal(number)
        assert process.wait() == (-number if number == signal.SIGKILL else 128 + number)
    assert eventually(lambda: not processes_with(duration))


def test_command_may_clean_up(box):
    with box.started("trap 'echo cleaned; exit 7' TERM; echo ready; sleep 60 & wait") as process:
        process.stdout.readline()
        process.terminate()
        assert (process.stdout.read(), process.wait()) == (b"cleaned\n", 7)


def test_command_may_not_ignore_it(box):
    with box.started("trap '' TERM; echo ready; sleep 600") as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == 137


def test_a_stalled_terminal_does_not_stall_the_timeout(box):
    # The quotes keep the whole number out of the runner's own command line.
    duration, script = f"301.{os.getpid()}", f"yes & exec sleep 301.''{os.getpid()}"
    terminal, its_end = os.openpty()
    with open(terminal, "rb"), box.started(script, "--timeout", "4s", stdout=its_end):
        os.close(its_end)
        assert eventually(lambda: processes_with(duration))
        assert eventually(lambda: not processes_with(duration))


def test_nothing_is_left_behind(box):
    script = shutil.copy(Path(__file__).with_name("soak.py"), box.path)
    result = box.outside([PYTHON, script, box.runner, *SOAK], timeout=1800)
    assert result.returncode == 0, result.stderr
