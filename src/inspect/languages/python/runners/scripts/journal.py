"""The plan's settings, and the file of events that every process of a run appends to.

The order of the events says which test executed a line. python/journal.c reads them.
"""

from __future__ import annotations

import json
import os
import sys

# Bound now, because tests replace these with mocks.
from os import close, write
from os import open as open_descriptor
from time import monotonic

with open(os.path.join(os.path.dirname(__file__), "settings.json"), "rb") as file:
    SETTINGS = json.loads(os.fsdecode(file.read()))
# xdist starts the launcher as it would start Python, with `-c PROGRAM`.
WORKER_PROGRAM = sys.argv[-1] if getattr(sys, "argv", [])[-2:-1] == ["-c"] else None
FLAGS = os.O_WRONLY | os.O_APPEND | os.O_CREAT
PROGRESS = os.path.join(os.path.dirname(SETTINGS["journal"]), f"progress.{os.getpid()}.0")


def find_workspace() -> str:
    """The first process starts in the suite's directory, and leaves word for its children."""
    note = SETTINGS["journal"] + ".top"
    if not os.path.exists(note):
        depth = len([part for part in SETTINGS["directory"].split("/") if part != "."])
        with open(note, "wb") as file:
            file.write(os.fsencode(os.path.abspath("../" * depth)))
    with open(note, "rb") as known:
        return os.fsdecode(known.read())


WORKSPACE = find_workspace()


def follow_worker() -> None:
    """Each of xdist's workers has a journal of its own, which it shares with its children."""
    global events
    worker = os.environ.get("PYTEST_XDIST_WORKER", "")
    events = SETTINGS["journal"] + (f".{worker}" if worker.isalnum() else "")


events = ""
follow_worker()


as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def encode(**event: object) -> bytes:
    return as_json(event).encode("utf-8", "surrogateescape") + b"\n"


def append(line: bytes, path: str = "") -> None:
    # No descriptor stays open, for a test to close or to find leaked.
    descriptor = open_descriptor(path or events, FLAGS, 0o600)
    try:
        write(descriptor, line)
    finally:
        close(descriptor)


def emit(**event: object) -> None:
    append(encode(**event))


def mark_running(test_id: str) -> None:
    """For the watchdog. An empty id says that no test is running."""
    key = test_id.replace("\n", " ")
    append(f"{monotonic() * 1000:.0f} {key}\n".encode(), PROGRESS)


def absolute(path: str) -> str:
    return os.path.normpath(os.path.join(WORKSPACE, path))


def relative(path: str) -> str:
    """A path outside the workspace stays as it is."""
    return path[len(WORKSPACE) + 1 :] if path.startswith(WORKSPACE + "/") else path
