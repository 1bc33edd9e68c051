"""Ordinary users of the guest, and their private repositories."""

import subprocess
from pathlib import Path

from support import Repo, run

SHELL = {
    ".testcell.json": '{"test": "sh test.sh"}\n',
    "value.txt": "1\n",
    "test.sh": """
        echo 1..1
        if grep -q slow value.txt; then sleep 1234; fi
        if grep -q 1 value.txt; then echo ok 1 - value; else echo not ok 1 - value; exit 1; fi
        """,
}


def must(*argv):
    result = run(argv)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class User:
    def __init__(self, name, *groups):
        self.name, self.home = name, Path("/home") / name
        must("useradd", "--create-home", "--groups", ",".join(groups), name)
        self.home.chmod(0o700)
        self.prefix = ["setpriv", "--reuid", name, "--regid", name, "--init-groups", "--reset-env"]

    def repo(self, name, files, *changes):
        """The repository's path, and a patch file for each change."""
        repo = Repo(self.home / name / "repo", files)
        patches = [repo.patch(change(repo) if callable(change) else change) for change in changes]
        must("chown", "-R", f"{self.name}:", self.home)
        return repo.path, *patches

    def run(self, *argv):
        return run([*self.prefix, *argv], cwd=self.home, timeout=1200)

    def start(self, *argv):
        return subprocess.Popen([*self.prefix, *argv], stdout=subprocess.PIPE, text=True)
