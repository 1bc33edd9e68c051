"""Records what each test executes and reads, for --affected. affected/trace.c has the format.

All work is done for some owner: a test, a shared fixture, one statement of a module that is being
imported, or a function that keeps its result for later.
"""

from __future__ import annotations

import atexit
import functools
import os
import subprocess
import sys
import threading
from inspect import getattr_static
from os import getcwd, getpid
from os.path import join, normpath
from sys import _getframe, gettrace, settrace
from types import CodeType, FrameType
from typing import Any, Callable, Set, Tuple
from weakref import ref

from journal import SETTINGS, WORKSPACE, append, encode
from keepers import Keeper, keepers_in

Uses = Set[Tuple[Any, ...]]

TRACE = join(os.path.dirname(SETTINGS["journal"]), "trace.jsonl")
SUPPORT, LIBRARY = os.path.dirname(__file__), os.path.dirname(os.__file__)
BLIND = ("blind", "")
READS = {"open", "os.rename", "os.link", "os.symlink", "sqlite3.connect", "ctypes.dlopen"}
LISTS = {"os.listdir", "os.scandir"}
STARTS = {"os.fork", "os.forkpty", "os.system", "os.exec", "os.spawn", "os.posix_spawn"}
# What these do with the project's source is no part of what a test shows.
MACHINERY = ("importlib._bootstrap", "_frozen_importlib", "zipimport", "traceback", "warnings")
RUNNERS = ("_pytest", "pluggy", "py.", "unittest.loader", "doctest")
FINDERS = ("importlib.metadata", "importlib_metadata", "pkg_resources")
# doctest puts back the tracer that it found.
SETTERS = (SUPPORT, *(join(LIBRARY, name) for name in ("threading.py", "doctest.py")))
JUDGED_CALLS = 4
CACHE_WORDS = ("cache", "memo", "lazy")


def in_project(path: str) -> str | None:
    path = normpath(path if path.startswith("/") else join(getcwd(), path))
    if not f"{path}/".startswith(f"{WORKSPACE}/") or "/site-packages/" in path:
        return None
    return path[len(WORKSPACE) + 1 :] or "."


def is_machinery(frame: FrameType | None) -> bool:
    """Whether the standard library is at work for the importer, the runner or us."""
    while frame:
        path = frame.f_code.co_filename
        if str(frame.f_globals.get("__name__")).startswith(MACHINERY + RUNNERS + FINDERS):
            return True
        if not path.startswith((LIBRARY, "<frozen")) or "-packages/" in path:
            return path.startswith(SUPPORT)
        frame = frame.f_back
    return False


class Code:
    """What is known of one code object, which it keeps alive so that its id stays its own."""

    def __init__(self, code: CodeType) -> None:
        self.code, name = code, code.co_filename
        self.path = None if name.startswith("<") else in_project(name)
        self.uses: Uses = set()
        self.keeper: Keeper | None = None
        self.kept: Uses = set()
        self.is_shared = self.has_stored = False
        self.last_test, self.calls = 0, 0
        self.holders: dict[int, tuple[Callable[[], object] | None, int]] = {}
        if self.path and self.path.endswith(".py"):
            self.uses.add(("ran", self.path, code.co_firstlineno))
        elif self.path:
            self.uses.add(("read", self.path))
        # A doctest, or what `eval` was given, has no source in which to find its names.
        if name.startswith("<doctest") or (name == "<string>" and code.co_name.startswith("<")):
            self.uses.update(("names", word) for word in code.co_names)

    @functools.cached_property
    def is_foreign_cache(self) -> bool:
        code = self.code
        words = " ".join((code.co_filename, *code.co_varnames, *code.co_freevars)).lower()
        is_runner = "/_pytest/" in words or code.co_filename.startswith(("<frozen", SUPPORT))
        return not self.path and not is_runner and any(word in words for word in CACHE_WORDS)

    def keep(self, names: set[str]) -> None:
        self.keeper = Keeper(names | (self.keeper.names if self.keeper else set()))
        self.is_shared = self.has_stored = True

    def notice_holder(self, holder: object, members: list[str], test: int) -> None:
        """An object is shared if a class holds it, or once it is seen in two tests."""
        for member in [*members, ""]:
            kind = type(holder)
            if kind.__module__ != "builtins" or kind is type:
                reference, seen_in = self.holders.get(id(holder), (None, test))
                self.is_shared |= seen_in != test and (reference is None or reference() is holder)
                self.holders[id(holder)] = ref(holder) if kind.__weakrefoffset__ else None, test
            holder = getattr_static(holder, member[1:], None)
            if type(holder) in (dict, list, set):
                self.is_shared |= holder is getattr_static(kind, member[1:], None)


class Watched:
    """Stands in for a function that raises no audit event. Like one, it never becomes a method."""

    def __init__(self, function: Any, notice: Callable[[str, object, FrameType], None]) -> None:
        functools.update_wrapper(self, function)
        self.function, self.notice = function, notice
        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if function in able:
                able.add(self)

    def __call__(self, path: object, *given: Any, **named: Any) -> Any:
        self.notice("probed", path, _getframe(1))
        return self.function(path, *given, **named)


class Tracer:
    def __init__(self, owner: str) -> None:
        self.owners: dict[str | tuple[str, int], Uses] = {}
        self.stack = [self.uses_of(owner)]
        self.codes: dict[int, Code] = {}
        self.keepers: dict[str, dict[int, Keeper]] = {}
        self.tests, self.pid = 0, getpid()
        self.starting = threading.local()
        self.trace = self.on_call
        self.watch_library()
        atexit.register(self.write)
        sys.addaudithook(self.on_audit)
        threading.settrace(self.trace)
        settrace(self.trace)

    def uses_of(self, owner: str | tuple[str, int]) -> Uses:
        return self.owners.setdefault(owner, set())

    def note(self, *use: object) -> None:
        self.stack[-1].add(use)

    def enter(self, uses: Uses) -> Uses:
        self.stack.append(uses)
        return uses

    def leave(self, uses: Uses) -> None:
        """Threads leave in any order."""
        for depth in range(len(self.stack) - 1, 0, -1):
            if self.stack[depth] is uses:
                del self.stack[depth]
                return

    def check(self) -> None:
        """A test may have put a tracer of its own in the place of ours."""
        if gettrace() is not self.trace:
            self.note(*BLIND)
            if gettrace() is None:
                settrace(self.trace)

    def learn(self, code: CodeType) -> Code:
        known = self.codes[id(code)] = Code(code)
        if known.path and known.path not in self.keepers:
            self.keepers[known.path] = self.read_keepers(known.path)
        if known.path and not code.co_name.startswith("<") and code.co_flags & 1:  # CO_OPTIMIZED
            known.keeper = self.keepers[known.path].get(code.co_firstlineno)
            known.is_shared = bool(known.keeper and known.keeper.lasting)
        return known

    def read_keepers(self, path: str, opener: Any = open) -> dict[int, Keeper]:
        try:
            with opener(join(WORKSPACE, path), "rb") as file:
                return keepers_in(file.read())
        except (OSError, SyntaxError, ValueError):
            return {}

    def on_call(self, frame: FrameType, _event: str, _: object) -> Any:
        code = frame.f_code
        known = self.codes.get(id(code))
        if known is None:
            known = self.learn(code)
            caller = frame.f_back and self.codes.get(id(frame.f_back.f_code))
            if known.path and caller and caller.is_foreign_cache:
                known.keep({code.co_name, f".{code.co_name}"})
        if not known.uses:
            return None
        if known.path and code.co_name == "<module>" and known.path.endswith(".py"):
            return self.load(frame, known.path)
        self.stack[-1].update(known.uses)
        return known.keeper and self.keep(frame, known, known.keeper)

    def judge_sharing(self, frame: FrameType, known: Code, keeper: Keeper) -> None:
        """From its first few calls in each test."""
        known.calls = known.calls + 1 if known.last_test == self.tests else 1
        known.last_test = self.tests
        if known.calls > JUDGED_CALLS:
            return
        made = ("ran", known.path, keeper.maker)
        known.is_shared = bool(keeper.maker) and not any(made in uses for uses in self.stack)
        for name, *members in keeper.holders:
            known.notice_holder(frame.f_locals.get(name), members, self.tests)

    def keep(self, frame: FrameType, known: Code, keeper: Keeper) -> Any:
        """Gathers what is done on the lines that the kept value may come from."""
        if not known.is_shared:
            self.judge_sharing(frame, known, keeper)
        frame.f_trace_lines = bool(keeper.stores)
        uses = self.enter(set()) if not keeper.stores or frame.f_lineno in keeper.sources else None

        def on_event(frame: FrameType, event: str, _: object) -> Any:
            nonlocal uses
            line = frame.f_lineno if event == "line" else 0
            if line in keeper.sources:
                uses = self.enter(set()) if uses is None else uses
                known.has_stored |= line in keeper.stores
            elif uses is not None and event != "exception":
                self.leave(uses)
                known.kept |= uses
                self.stack[-1].update(uses)
                uses = None
            return on_event

        return on_event

    def load(self, frame: FrameType, path: str) -> Any:
        name = frame.f_globals.get("__name__")
        if name == "__main__" or name not in sys.modules:
            self.note("ran", path, 0)  # as a script, whose statements are its caller's work
            self.note("read", path)
            return None
        self.note("loaded", path)
        uses = self.enter(set())

        def on_event(frame: FrameType, event: str, _: object) -> Any:
            nonlocal uses
            if event != "exception":
                self.leave(uses)
            if event == "line":
                uses = self.enter(self.uses_of((path, frame.f_lineno)))
            return on_event

        return on_event

    def notice_path(self, kind: str, named: Any, caller: FrameType | None) -> None:
        try:
            path = in_project(os.fsdecode("." if named is None else named))
        except (TypeError, OSError):
            return
        is_code = kind != "read" or (path or "").endswith((".py", ".pyc"))
        if path and "__pycache__" not in path and not (is_code and is_machinery(caller)):
            self.note(kind, path)

    def on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in READS or event in LISTS:
            self.notice_path("read" if event in READS else "listed", arguments[0], _getframe(1))
        elif event in STARTS and not getattr(self.starting, "child", False):
            self.note(*BLIND)
        elif event == "sys.settrace" and not _getframe(1).f_code.co_filename.startswith(SETTERS):
            self.note(*BLIND)

    def watch_library(self) -> None:
        for name in ("stat", "lstat", "access"):
            setattr(os, name, Watched(getattr(os, name), self.notice_path))
        popen: Any = subprocess.Popen
        tools: Any = functools
        execute, make_cache = popen._execute_child, tools._lru_cache_wrapper

        def execute_child(child: Any, arguments: Any, *rest: Any, **named: Any) -> None:
            self.starting.child = True
            try:
                execute(child, arguments, *rest, **named)
            finally:
                self.starting.child = False
            # Another program may read anything. So may a Python that leaves no trace of its own.
            program = arguments[0] if isinstance(arguments, (list, tuple)) else ""
            is_python = os.path.basename(os.fsdecode(program)).startswith("python")
            self.note(*(("needs", f"shared child {child.pid}") if is_python else BLIND))

        def cache(function: Any, *rest: Any, **named: Any) -> Any:
            code = getattr(function, "__code__", None)
            if isinstance(code, CodeType):
                known = self.codes.get(id(code)) or self.learn(code)
                known.keep({code.co_name, f".{code.co_name}"})
            return make_cache(function, *rest, **named)

        popen._execute_child, tools._lru_cache_wrapper = execute_child, cache

    def write(self) -> None:
        """At the end of the process. A fork's parent is blind already."""
        self.check()
        settrace(None)
        if getpid() != self.pid:
            return
        lines = [
            describe(uses, owner=owner)
            if isinstance(owner, str)
            else describe(uses, owner="load", at=owner)
            for owner, uses in list(self.owners.items())
        ]
        for known in list(self.codes.values()):
            if known.keeper and known.is_shared and known.has_stored and known.path:
                at = (known.path, known.code.co_firstlineno)
                known.kept |= known.uses
                lines.append(describe(known.kept, owner="keep", at=at, keeps=[*known.keeper.names]))
        append(b"".join(lines), TRACE)


def describe(uses: Uses, **event: Any) -> bytes:
    for kind, name, *line in list(uses):
        if line:
            event.setdefault(kind, {}).setdefault(name, []).extend(line)
        else:
            event.setdefault(kind, []).append(name)
    return encode(**event)


class TestTracer(Tracer):
    """In the runner's own process."""

    def __init__(self) -> None:
        super().__init__("all")
        self.group: Uses = set()
        self.between: Uses = set()
        if SETTINGS["builds"]:  # of extension modules, which is over by now
            self.note("read", normpath(join(SETTINGS["directory"], "setup.py")))

    def collected(self) -> None:
        self.check()
        self.stack[0] -= {use for use in self.stack[0] if use[0] == "names"}  # the runner's own
        self.stack[0] = self.between

    def start(self, test_id: str) -> None:
        """What ran since the last test set this one's class up, or tore that one's down."""
        file, _, scope = test_id.partition("::")
        self.group |= self.between
        self.group = self.uses_of(f"group {file}")
        self.group |= self.between
        self.between.clear()
        self.tests += 1
        self.stack[0] = self.uses_of(f"test {test_id}")
        for name in scope.partition("[")[0].split("::"):
            self.note("names", name)
        if "." in scope.partition("[")[0] or not file.endswith(".py"):  # a doctest
            self.note("read", file)

    def end(self) -> None:
        self.check()
        self.stack[0] = self.between

    def finish(self) -> None:
        self.group |= self.between
        self.stack[0] = self.uses_of("all")
