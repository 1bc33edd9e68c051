"""What every test needs: the built programs, and small git repositories to use them on."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TESTCELL_BUILD", ROOT / "build"))
TESTCELL = BUILD / "bin/testcell"
RUNNER = BUILD / "bin/testcell-run"
LIBEXEC = BUILD / "libexec/testcell"
RELEASES = Path(os.environ.get("TEST_RELEASES", ROOT / "tests/network/releases")) / "node_modules"
# src/build/setup.sh installs tests/package.json here.
NODE_MODULES = Path(os.environ.get("TESTCELL_TEST_MODULES", ROOT / "tests/node_modules"))
EXIT_STATUS = {"MERGE": 0, "PASS": 0, "REJECT": 1, "STOPPED": 2, "REVIEW": 3}


def run(argv, env=None, timeout=300, **options):
    """Runs to the end and captures text. `env` is added to the test's own environment."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.run(
        [str(word) for word in argv],
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=timeout,
        check=False,
        **options,
    )


def cli(*arguments, **options):
    return run([TESTCELL, *arguments], **options)


def is_sanitized():
    return b"__asan_init" in TESTCELL.read_bytes()


def needs(*programs):
    """Skips, loudly, where a program is missing."""
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def write_files(root, files):
    """Text is dedented, bytes are written as they are, and None deletes."""
    for name, content in files.items():
        path = Path(root) / name
        if content is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)


class Record(dict):
    """The JSON that gate, check and scan print."""

    @classmethod
    def of(cls, result):
        assert result.stdout, result.stderr
        record = cls(json.loads(result.stdout))
        assert result.returncode == EXIT_STATUS[record.verdict], record
        return record

    @property
    def verdict(self):
        return self["verdict"]

    @property
    def codes(self):
        """Of the findings that are more than notes."""
        return {finding["code"] for finding in self["findings"] if finding["severity"] != "note"}

    def findings(self, code):
        return [finding for finding in self["findings"] if finding["code"] == code]


class Repo:
    """A git repository with `files` committed."""

    def __init__(self, path, files):
        self.path = Path(path)
        self.path.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")
        self.git("config", "gc.auto", "0")  # It would outlive the test, in the background.
        self.commit(files)

    def git(self, *arguments, **options):
        result = run(["git", *arguments], cwd=self.path, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def write(self, files):
        write_files(self.path, files)

    def read(self, name):
        return (self.path / name).read_text()

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def edit(self, name, old, new):
        """The file with one replacement made, in the form that `patch` takes."""
        text = self.read(name)
        assert old in text
        return {name: text.replace(old, new, 1).encode()}

    def patch(self, files):
        """Writes a patch file that makes these changes to HEAD, and leaves the tree as it was."""
        path = self.path.parent / f"change-{len(list(self.path.parent.glob('*.diff')))}.diff"
        self.write(files)
        self.git("add", "-f", "--", *files)
        self.git("diff", "--cached", "--binary", f"--output={path}")
        self.git("reset", "-q", "--hard")
        return path

    def judge(self, command, change, *arguments, **options):
        patch = self.patch(change) if isinstance(change, dict) else change
        return Record.of(cli(command, self.path, patch, "--json", *arguments, **options))

    def gate(self, change, *arguments, **options):
        """`change` is a patch file, or the files for `patch`."""
        return self.judge("gate", change, *arguments, **options)

    def scan(self, change, *arguments, **options):
        return self.judge("scan", change, *arguments, **options)
