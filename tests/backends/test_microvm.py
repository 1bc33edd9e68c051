"""What only a virtual machine can get wrong. `make test-microvm` runs these."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from runner.box import eventually
from support import TESTCELL

pytestmark = pytest.mark.skipif(
    os.environ.get("TEST_BACKENDS") != "microvm", reason="needs QEMU: make test-microvm"
)


def qemu_below(pid):
    try:
        if Path(f"/proc/{pid}/comm").read_text().startswith("qemu"):
            return int(pid)
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return None
    return next(filter(None, map(qemu_below, children)), None)


@pytest.mark.parametrize("booted", [False, True])
def test_a_hung_guest_meets_its_deadline(backend, workspace, booted):
    argv = [TESTCELL, "run", "--", "sh", "-c", "echo ready; sleep 900"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(argv, cwd=workspace, text=True, **pipes) as process:
        try:
            assert not booted or process.stdout.readline() == "ready\n"
            qemu = eventually(lambda: qemu_below(process.pid))
            os.kill(qemu, signal.SIGSTOP)
            if booted:
                process.terminate()
            errors = process.communicate(timeout=300)[1]
        finally:
            process.kill()
    assert process.returncode == (143 if booted else 125), errors
    assert booted or "did not boot within" in errors
    assert eventually(lambda: not Path(f"/proc/{qemu}").exists())
