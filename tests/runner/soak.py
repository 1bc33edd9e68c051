"""Starts many sandboxes, kills some at random moments, and fails if a process or mount is left.

usage: soak.py RUNNER IN_A_ROW AT_ONCE KILLED
"""

import ctypes
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def children():
    return Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()


def main(runner, in_a_row, at_once, killed):
    # Whatever a runner leaves behind becomes our child.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    busy = [runner, "--", "sh", "-c", "touch file; setsid sleep 600 & exec sleep $0"]
    started = time.monotonic()
    for _ in range(in_a_row):
        subprocess.run([*busy, "0"], check=True)
    one_run = (time.monotonic() - started) / in_a_row
    for process in [subprocess.Popen([*busy, "0.2"]) for _ in range(at_once)]:
        assert process.wait() == 0
    assert not children(), "a process, or a zombie, outlived its runner"

    for _ in range(killed):
        process = subprocess.Popen([*busy, "600"])
        time.sleep(random.uniform(0, 1.5 * one_run))
        process.send_signal(random.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
        process.wait()
    deadline = time.monotonic() + 60
    while children():
        assert time.monotonic() < deadline, f"still running: {children()}"
        if os.waitpid(-1, os.WNOHANG)[0] == 0:
            time.sleep(0.01)
    assert os.getcwd() not in Path("/proc/self/mountinfo").read_text()
    assert not os.listdir()


main(sys.argv[1], *map(int, sys.argv[2:]))
