"""What pytest and unittest share: test ids, outcomes, explanations and the planted test."""

from __future__ import annotations

import ast
import contextlib
import importlib
import os
import re
import signal
import sys
import traceback
from typing import Counter, NamedTuple

from journal import SETTINGS, WORKSPACE, absolute, emit, mark_running, relative
from tripwires import Coverage

PRECEDENCE = ["passed", "skipped", "xfailed", "failed"]
TEMPORARY = re.escape(os.environ.get("TMPDIR", "/tmp"))
UNSTABLE = re.compile(rf"(?<= at )0x[0-9a-f]+|(?<= id=')\d+|(?<={TEMPORARY}/)tmp\w{{8}}")
MISSING = re.compile(r"ModuleNotFoundError: No module named '([\w]+)")
SUBTEST = " > "
LONGEST_MESSAGE = 2000
IMPORT_SECONDS = 2


class Test(NamedTuple):
    id: str
    file: str
    name: str
    line: int
    title: str | None = None


def spell(text: str) -> str:
    """Spells out NULs and lone surrogates, which the reader of the journal cannot take."""
    return text.replace("\0", "\\0").encode("utf-8", "backslashreplace").decode()


def explain(error: BaseException) -> str:
    """The error, then where it was raised and the project's calls that led there."""
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    lines = [text[:LONGEST_MESSAGE]]
    frames = list(traceback.walk_tb(error.__traceback__))[::-1]
    hidden = {"__unittest", "__tracebackhide__"}
    frames = [(f, line) for f, line in frames if not hidden & {*f.f_globals, *f.f_code.co_varnames}]
    for depth, (frame, line) in enumerate(frames):
        path = relative(frame.f_code.co_filename)
        in_project = not path.startswith(("/", "<")) and "site-packages" not in path
        if in_project or (depth == 0 and not path.startswith("<")):
            lines.append(f"{path}:{line}: in {frame.f_code.co_name}")
    return "\n".join(lines[:7])


def is_script(path: str) -> bool:
    with open(path, "rb") as file:
        body = ast.parse(file.read()).body
    acts = (ast.Call, ast.While, ast.For, ast.With)
    return any(isinstance(n.value if isinstance(n, ast.Expr) else n, acts) for n in body)


def module_name(path: str) -> str:
    roots = [root for root in SETTINGS["roots"] if root == "." or path.startswith(root + "/")]
    name = os.path.relpath(absolute(path), absolute(max(roots, key=len, default=".")))
    return name[: -len(".py")].replace("/__init__", "").replace("/", ".")


def import_changed_modules() -> None:
    """Lets changed code tamper with the planted test, but not end or stall the run."""
    leave = os._exit
    os._exit = sys.exit  # type: ignore[assignment]
    handler = signal.signal(signal.SIGALRM, lambda *_: sys.exit())
    for path in SETTINGS["planted_imports"]:
        name = module_name(path)
        signal.alarm(IMPORT_SECONDS)
        with contextlib.suppress(BaseException):
            if name not in sys.modules and not is_script(absolute(path)):
                importlib.import_module(name)
        signal.alarm(0)
    signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
    os._exit = leave


class Recorder:
    def __init__(self, coverage: Coverage) -> None:
        self.coverage = coverage
        self.uses: Counter[str] = Counter()
        self.only = {*SETTINGS["only"], *(name.split(SUBTEST)[0] for name in SETTINGS["only"])}
        self.left_out = set(SETTINGS["left_out"].get("tests", ()))
        self.tracer = __import__("tracer").TestTracer() if SETTINGS["traces"] else None
        self.entries = 0
        self.status, self.message = "", ""
        self.output = ""  # the end of what the test printed, if it failed
        self.subtests: list[tuple[Test, str, str]] = []
        self.running = False

    def unique(self, name: str) -> str:
        name = spell(UNSTABLE.sub("...", name.replace(WORKSPACE + "/", "./")))
        self.uses[name] += 1
        return name if self.uses[name] == 1 else f"{name} #{self.uses[name]}"

    def identify(self, path: str, scope: str, name: str, line: int) -> Test:
        file = relative(path)
        return Test(self.unique(f"{file}::{scope}"), file, spell(name), line)

    def is_planted(self, test: Test) -> bool:
        return bool(test.file == SETTINGS.get("planted_test"))

    def wants(self, test: Test) -> bool:
        if test.id in self.left_out:
            return False
        return not self.only or test.id in self.only or self.is_planted(test)

    def chosen_files(self) -> list[str]:
        """The files to collect, if not the whole suite."""
        files = SETTINGS["files"] or sorted({name.split("::")[0] for name in self.only})
        return [absolute(file) for file in files if os.path.exists(absolute(file))]

    def collected(self, tests: list[Test]) -> None:
        self.coverage.settle(True)
        emit(collected=[test.id for test in tests])
        if self.tracer:
            self.tracer.collected()

    def start(self, test: Test) -> None:
        self.status, self.message, self.output, self.subtests = "", "", "", []
        self.running = True
        mark_running(test.id)
        if self.tracer:
            self.tracer.start(test.id)
        if self.is_planted(test):
            with contextlib.suppress(ValueError):  # off the main thread, there is no alarm
                import_changed_modules()

    def note(self, status: str, message: str = "") -> None:
        if not self.status or PRECEDENCE.index(status) > PRECEDENCE.index(self.status):
            self.status, self.message = status, message

    def note_subtest(self, test: Test, label: str, status: str, message: str = "") -> None:
        subtest = test._replace(id=self.unique(test.id + SUBTEST + label[:200]), title=None)
        self.subtests.append((subtest, status, message))
        self.note("failed" if status == "failed" else "passed", message)

    def end(self, test: Test) -> None:
        running, self.running = self.running, False
        if self.tracer:
            self.tracer.end()
        if not running or not self.status:  # with no status, it was interrupted
            return
        mark_running("")
        self.report(test, self.status, self.message)
        for subtest in self.subtests:
            self.report(*subtest)
        self.coverage.settle(self.status == "passed")

    def report(self, test: Test, status: str, message: str) -> None:
        self.entries += 1
        emit(test=test._asdict(), status=status, message=spell(message), output=spell(self.output))

    def broke(self, path: str | None, cause: BaseException | str) -> None:
        message = spell(cause if isinstance(cause, str) else explain(cause))
        absent = MISSING.search(message)
        self.entries += 1
        emit(broke=message, file=path and relative(path), absent=absent and absent[1])

    def finish(self) -> None:
        emit(finished=self.entries)
        if self.tracer:
            self.tracer.finish()
