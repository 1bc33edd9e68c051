"""Starts testcell-run on a directory of its own, as the test's user or, from root, as another."""

import json
import os
import shutil
import subprocess
import tempfile
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

from support import RUNNER, run, write_files

PYTHON = "/usr/bin/python3"
ORDINARY_ID = 61234
# To try in turn: on a loaded machine a short one may end before the command has begun.
TIMEOUTS = ["300ms", "3s", "30s"]


def python(source):
    return [PYTHON, "-S", "-c", textwrap.dedent(source)]


def processes_with(marker):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if marker.encode() in (entry / "cmdline").read_bytes():
                found.append(int(entry.name))
        except OSError:
            continue
    return found


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


class Box:
    """A command is a list of words, or a script for sh."""

    def __init__(self, path, other_user):
        self.path, self.other_user = path, other_user
        self.workspace, self.home = self.directory("workspace"), self.directory("home")
        self.runner = shutil.copy(RUNNER, path) if other_user else RUNNER
        self.env = {"HOME": str(self.home), "XDG_CONFIG_HOME": str(self.home / ".config")}

    def directory(self, name, files=None):
        (self.path / name).mkdir(parents=True, exist_ok=True)
        write_files(self.path / name, files or {})
        return self.path / name

    def write(self, files):
        write_files(self.workspace, files)

    def settings(self, options):
        settings = {"cwd": self.workspace, **options, "env": {**self.env, **options.get("env", {})}}
        if self.other_user:
            run(["chown", "-hR", f"{ORDINARY_ID}:{ORDINARY_ID}", self.path])
            settings.update(user=ORDINARY_ID, group=ORDINARY_ID, extra_groups=[])
        return settings

    @staticmethod
    def words(command):
        return ["sh", "-ec", command] if isinstance(command, str) else command

    def argv(self, command, flags):
        argv = [self.runner, "--report", self.path / "report.json", *flags, "--"]
        return [str(word) for word in argv + self.words(command)]

    @property
    def report(self):
        return json.loads((self.path / "report.json").read_text())

    def run(self, command, *flags, prefix=(), **options):
        return run([*prefix, *self.argv(command, flags)], **self.settings(options))

    def output(self, command, *flags, **options):
        result = self.run(command, *flags, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def refusal(self, *flags, **options):
        """The message of a run that must not start."""
        result = self.run("echo started", *flags, **options)
        assert (result.returncode, result.stdout) == (125, ""), result.stderr
        return result.stderr

    def outside(self, command, **options):
        """The control: the same command and user, with no sandbox."""
        return run(self.words(command), **self.settings(options))

    @contextmanager
    def started(self, command, *flags, **options):
        settings = self.settings(
            {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **options}
        )
        settings["env"] = {**os.environ, **settings["env"]}
        with subprocess.Popen(self.argv(command, flags), **settings) as process:
            try:
                yield process
            finally:
                process.kill()

    def strace(self, *arguments, follow=True):
        """A prefix for `run`. LeakSanitizer cannot work under a tracer."""
        return [
            "strace",
            "-qq",
            *(["-f", "--seccomp-bpf"] if follow else []),
            "-E",
            "ASAN_OPTIONS=detect_leaks=0",
            "-o",
            self.path / "trace",
            *arguments,
        ]


@contextmanager
def new_box(other_user=False):
    # Not in pytest's directory, which no other user can enter.
    path = Path(tempfile.mkdtemp(prefix="box-")).resolve()
    try:
        yield Box(path, other_user)
    finally:
        run(["chmod", "-R", "u+rwX", path])
        run(["rm", "-rf", path])
