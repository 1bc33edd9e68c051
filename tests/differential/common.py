"""Bounded commands, and results that survive an interrupted run."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

OUTPUT_KEPT = 8192


class Unusable(Exception):
    """No comparison is possible. The message names the cause."""


@dataclass(frozen=True)
class Ending:
    status: int | None  # None if it ran out of time.
    seconds: float
    output: str


def run_bounded(argv: list[str], directory: Path, limit: float, env: dict[str, str]) -> Ending:
    started = time.monotonic()
    with tempfile.TemporaryFile() as output:
        # In a session of its own, so that Ctrl-C cannot turn a run into a stored failure.
        process = subprocess.Popen(
            argv,
            cwd=directory,
            env={**os.environ, **env},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        status = None
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = process.wait(limit)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - OUTPUT_KEPT))
        return Ending(status, time.monotonic() - started, output.read().decode(errors="replace"))


def git(directory: Path, *arguments: str) -> str:
    result = subprocess.run(["git", "-C", directory, *arguments], capture_output=True, check=False)
    if result.returncode != 0:
        raise Unusable(f"{directory}: git {arguments[0]}: {os.fsdecode(result.stderr).strip()}")
    return os.fsdecode(result.stdout)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def store(path: Path, value: dict[str, Any]) -> None:
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(value, indent=1))
    partial.replace(path)
