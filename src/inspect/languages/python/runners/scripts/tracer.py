"""Records what each test executes and reads, for --affected. affected/trace.c has the format.

All work is done for some owner: a test, a shared fixture, one statement of a module that is being
imported, or a function that keeps its result for later.
"""

from __future__ import annotations

import atexit
import functools
import importlib
import os
import subprocess
import sys
import threading
from os import getcwd, getpid
from os.path import join, normpath
from sys import _getframe
from types import CodeType, FrameType, ModuleType
from typing import Any, Callable, Iterator

from calls import Follower, address_of, watch_calls
from journal import SETTINGS, WORKSPACE, append, encode
from keepers import Keeper, Keepers
from keeping import ON_IMPORT, Keeping, Sightings, Uses

TRACE = join(os.path.dirname(SETTINGS["journal"]), "trace.jsonl")
SUPPORT, LIBRARY = os.path.dirname(__file__), os.path.dirname(os.__file__)
BLIND = ("blind", "")
READS = {"open", "os.rename", "os.link", "os.symlink", "sqlite3.connect", "ctypes.dlopen"}
LISTS = {"os.listdir", "os.scandir"}
STARTS = {"os.fork", "os.forkpty", "os.system", "os.exec", "os.spawn", "os.posix_spawn"}
AUDITED = {*READS, *LISTS, *STARTS, "sys.settrace"}
# What these do with the project's source is no part of what a test shows.
MACHINERY = ("importlib._bootstrap", "_frozen_importlib", "zipimport", "traceback", "warnings")
RUNNERS = ("_pytest", "pluggy", "iniconfig", "py.", "unittest.loader", "doctest")
FINDERS = ("importlib.metadata", "importlib_metadata", "pkg_resources")
MACHINE_ASKERS = ("ctypes.util", "platform", "uuid")
# Hypothesis looks through all source for values to try, among others that it draws at random.
BROWSERS = (*MACHINERY, *RUNNERS, *FINDERS, "hypothesis.internal.constants_ast")
# doctest puts back the tracer that it found.
SETTERS = (SUPPORT, *(join(LIBRARY, name) for name in ("threading.py", "doctest.py")))
# The map has what the runner takes from these.
SETTINGS_FILES = SETTINGS["shared_settings"].split()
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
        if str(frame.f_globals.get("__name__")).startswith(BROWSERS):
            return True
        if not path.startswith((LIBRARY, "<frozen")) or "-packages/" in path:
            return path.startswith(SUPPORT)
        frame = frame.f_back
    return False


def asks_about_machine(frame: FrameType | None) -> bool:
    """Whether a library starts a program to find its own way, and not for the project."""
    while frame and not is_project_code(frame.f_code.co_filename):
        name = frame.f_globals.get("__name__")
        is_import = frame.f_code.co_name == "<module>" and name != "__main__"
        if name in MACHINE_ASKERS or (is_import and "-packages/" in frame.f_code.co_filename):
            return True
        frame = frame.f_back
    return False


def is_project_code(file_name: str) -> bool:
    return not file_name.startswith("<") and in_project(file_name) is not None


class Code:
    """What is known of one code object, which it keeps alive so that its address stays its own."""

    def __init__(self, code: CodeType) -> None:
        self.code, name = code, code.co_filename
        self.path = None if name.startswith("<") else in_project(name)
        self.uses: Uses = set()
        self.is_module = code.co_name == "<module>" and (self.path or "").endswith(".py")
        # Runners and the importer ask a module for names that it does not have.
        self.answers_lookups = code.co_name == "__getattr__" and code.co_argcount == 1
        self.keeping: Keeping | None = None
        self.is_plain = not (self.path and (self.is_module or self.answers_lookups))
        self.has_lines = self.is_module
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

    def keep(self, keeping: Keeping) -> None:
        self.keeping, self.is_plain, self.has_lines = keeping, False, bool(keeping.keeper.stores)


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
        self.keepers: dict[str, Keepers] = {}
        self.sightings = Sightings()
        self.tests, self.loading, self.pid = ON_IMPORT, 0, getpid()
        self.starting = threading.local()
        self.watch_library()
        atexit.register(self.write)
        on_audit = self.on_audit
        # Each look at a frame comes by here too, so the common case has to be quick.
        sys.addaudithook(lambda event, arguments: event in AUDITED and on_audit(event, arguments))
        self.calls = watch_calls(self)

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
        if self.calls.was_replaced():
            self.note(*BLIND)

    def learn(self, code: CodeType) -> Code:
        known = self.codes[address_of(code)] = Code(code)
        if known.path and not code.co_name.startswith("<") and code.co_flags & 1:  # CO_OPTIMIZED
            if known.path not in self.keepers:
                self.keepers[known.path] = self.read_keepers(known.path)
            if keeper := self.keepers[known.path].at(code.co_firstlineno):
                known.keep(Keeping(keeper, self.sightings))
        return known

    def memoise(self, known: Code) -> None:
        """Its caller keeps what it returns."""
        names = {known.code.co_name, f".{known.code.co_name}"}
        names |= known.keeping.keeper.names if known.keeping else set()
        known.keep(Keeping(Keeper(names), self.sightings))

    def read_keepers(self, path: str, opener: Any = open) -> Keepers:
        try:
            with opener(join(WORKSPACE, path), "rb") as file:
                return Keepers(file.read())
        except (OSError, SyntaxError, ValueError):
            return Keepers(b"")

    def meet(self, code: CodeType, frame: FrameType) -> Code:
        """At its first call."""
        known = self.learn(code)
        caller = known.path and frame.f_back and self.codes.get(address_of(frame.f_back.f_code))
        if caller and caller.is_foreign_cache:
            self.memoise(known)
        return known

    def follow(self, frame: FrameType, known: Code) -> Follower | None:
        if known.is_module and known.path:
            return self.load(frame, known.path)
        if known.answers_lookups and is_machinery(frame.f_back):
            return None
        self.stack[-1].update(known.uses)
        return self.keep(frame, known, known.keeping) if known.keeping else None

    def keep(self, frame: FrameType, known: Code, keeping: Keeping) -> Follower:
        """Gathers what is done on the lines that the kept value may come from."""
        keeper = keeping.keeper
        if keeper.maker and not keeping.always_shares:
            made = ("ran", known.path, keeper.maker)
            keeping.always_shares = not any(made in uses for uses in self.stack)
        keeping.serves_late_import |= bool(self.loading and self.tests)
        work = keeping.work_of(frame, ON_IMPORT if self.loading else self.tests)
        uses = self.enter(set()) if not keeper.stores or frame.f_lineno in keeper.sources else None

        def on_line(line: int) -> None:
            nonlocal uses
            if line in keeper.sources:
                uses = self.enter(set()) if uses is None else uses
                keeping.has_stored |= line in keeper.stores
            elif uses is not None:
                self.leave(uses)
                work.update(uses)
                self.stack[-1].update(uses)
                uses = None

        return on_line

    def load(self, frame: FrameType, path: str) -> Follower | None:
        name = frame.f_globals.get("__name__")
        if name == "__main__" or name not in sys.modules:
            self.note("ran", path, 0)  # as a script, whose statements are its caller's work
            self.note("read", path)
            return None
        self.note("loaded", path)
        uses = self.enter(set())
        self.loading += 1

        def on_line(line: int) -> None:
            nonlocal uses
            self.leave(uses)
            self.loading -= not line
            if line:
                uses = self.enter(self.uses_of((path, line)))

        return on_line

    def notice_path(self, kind: str, named: Any, caller: FrameType | None) -> None:
        try:
            path = in_project(os.fsdecode("." if named is None else named))
        except (TypeError, OSError):
            return
        is_code = kind != "read" or (path or "").endswith((".py", ".pyc", *SETTINGS_FILES))
        if path and "__pycache__" not in path and not (is_code and is_machinery(caller)):
            self.note(kind, path)

    def on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in READS or event in LISTS:
            self.notice_path("read" if event in READS else "listed", arguments[0], _getframe(2))
        elif event in STARTS and not getattr(self.starting, "child", False):
            if not asks_about_machine(_getframe(2)):
                self.note(*BLIND)
        elif event == "sys.settrace" and not _getframe(2).f_code.co_filename.startswith(SETTERS):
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
            if is_python:
                self.note("needs", f"shared child {child.pid}")
            elif not asks_about_machine(_getframe(1)):
                self.note(*BLIND)

        def cache(function: Any, *rest: Any, **named: Any) -> Any:
            code = getattr(function, "__code__", None)
            if isinstance(code, CodeType):
                known = self.codes.get(address_of(code)) or self.learn(code)
                if known.path:
                    self.memoise(known)
            return make_cache(function, *rest, **named)

        @functools.wraps(importlib.import_module)
        def import_module(name: str, package: str | None = None) -> ModuleType:
            if not is_machinery(_getframe(1)):
                full_name = str(name).rstrip(".") or str(package)
                self.note("names", "*" + full_name.rpartition(".")[2])
            return find_module(name, package)

        popen._execute_child, tools._lru_cache_wrapper = execute_child, cache
        find_module = importlib.import_module
        vars(importlib)["import_module"] = import_module

    def write(self) -> None:
        """At the end of the process. A fork's parent is blind already."""
        self.check()
        self.calls.stop()
        if getpid() != self.pid:
            return
        lines = [
            describe(uses, owner=owner)
            if isinstance(owner, str)
            else describe(uses, owner="load", at=owner)
            for owner, uses in list(self.owners.items())
        ]
        lines += [line for known in list(self.codes.values()) for line in describe_keeper(known)]
        append(b"".join(lines), TRACE)


def describe(uses: Uses, **event: Any) -> bytes:
    for kind, name, *line in list(uses):
        if line:
            event.setdefault(kind, {}).setdefault(name, []).extend(line)
        else:
            event.setdefault(kind, []).append(name)
    return encode(**event)


def describe_keeper(known: Code) -> Iterator[bytes]:
    if not known.keeping or not known.keeping.has_stored:
        return
    keeper, at = known.keeping.keeper, (known.path, known.code.co_firstlineno)
    owners = ("keep" if keeper.stores else "memo", "late")
    for owner, work in zip(owners, known.keeping.shared_work()):
        if work:
            yield describe(known.uses.union(*work), owner=owner, at=at, keeps=[*keeper.names])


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
        names = {use for use in self.stack[0] if use[0] == "names"}
        self.stack[0] -= {use for use in names if "*" not in str(use[1])}  # the runner's own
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
        self.sightings.let_go()
        self.stack[0] = self.between

    def finish(self) -> None:
        """What comes after the last test takes place whichever tests run."""
        self.group |= self.between
        self.stack[0] = set()
