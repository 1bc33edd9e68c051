"""For benchmarks on real projects: a private clone of a checkout, and what commands cost in it."""

import os
import resource
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import Record, cli, run


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Clone:
    """`command` runs its tests, both bare and in the gate."""

    def __init__(self, checkout, command, scratch):
        self.name, self.command = Path(checkout).name, command
        self.scratch, self.path = scratch, scratch / "repo"
        self.env = {"XDG_CACHE_HOME": scratch / "cache"}
        self.env["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        assert run(["git", "clone", "-q", checkout, self.path]).returncode == 0

    def git(self, *arguments):
        result = run(["git", *arguments], cwd=self.path)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def bare(self, timeout=900, stop_early=False):
        """Whether it passes, and its CPU time. Bytecode stays warm, outside of the tree."""
        env = {**self.env, "PYTHONPATH": "src", "PYTHONPYCACHEPREFIX": self.scratch / "bytecode"}
        env["PYTHONDONTWRITEBYTECODE"] = ""
        start = cpu_seconds()
        option = ("-x" if "pytest" in self.command else "-f") if stop_early else ""
        bounded = f"ulimit -t {timeout}; {self.command} {option}"
        result = run(["timeout", 10 * timeout, "sh", "-c", bounded], env, None, cwd=self.path)
        spent = cpu_seconds() - start
        self.git("clean", "-qdfx")
        return result.returncode == 0, spent

    def write(self, path, content):
        """Python would take an edit of the same size in the same second for no edit."""
        (self.path / path).write_bytes(content)
        cached = Path(f"{self.scratch}/bytecode{self.path / path}")
        for stale in cached.parent.glob(f"{cached.stem}.*.pyc"):
            stale.unlink()

    def gate(self, diff, *flags):
        """The record, and the gate's CPU time."""
        patch = self.scratch / "change.diff"
        patch.write_text(diff, errors="surrogateescape")
        start = cpu_seconds()
        arguments = ["--json", "--trust", "--test", self.command, *flags]
        result = cli("gate", self.path, patch, *arguments, env=self.env, timeout=None)
        return Record.of(result), cpu_seconds() - start


@contextmanager
def clone_of(argument):
    """The argument is CHECKOUT=COMMAND."""
    checkout, _, command = argument.partition("=")
    with tempfile.TemporaryDirectory() as scratch:
        yield Clone(checkout, command or "python3 -m pytest", Path(scratch))
