"""Statement coverage of a few files, at no cost to the rest of the program.

A tracer slows every call, so the files are compiled with a tripwire before each statement.
The tracer is kept for code that the import system does not compile, such as a script.
"""

from __future__ import annotations

import ast
import os
import sys
from importlib.machinery import SourceFileLoader

# Bound now, because a test may import a module while it fakes the file system.
from io import FileIO
from os import O_PATH, close, readlink
from os import open as open_descriptor
from types import CodeType, FrameType, SimpleNamespace

import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

PLACEHOLDER = "\0tripwire "
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Source with these words may read its own bytecode, which must then be left as it is.
READS_BYTECODE = (b"numba", b"marshal", b"co_code", b"co_consts", b"co_names")


class Tripwire:
    __slots__ = ("armed", "at_top", "event", "source")

    def __init__(self, source: Source, at_top: bool) -> None:
        self.armed, self.at_top, self.source = True, at_top, source
        self.event = journal.encode(hit=source.path, statement=len(source.wires))

    def fire(self) -> None:
        self.armed = False
        self.source.fired.append(self)
        try:
            journal.append(self.event)
        except OSError:
            self.armed = True
        loading, self.source.loading = self.source.loading, []
        for wire in loading:
            wire.fire()

    def __reduce__(self) -> tuple[object, ...]:
        """For libraries that pickle a function's code."""
        return SimpleNamespace, (), {"armed": False}


def real_path(path: str) -> str:
    """Asks the kernel, since os.path.realpath looks up functions that a test may have replaced."""
    descriptor = open_descriptor(path, O_PATH)
    try:
        return readlink(f"/proc/self/fd/{descriptor}")
    finally:
        close(descriptor)


def is_inert(node: ast.AST) -> bool:
    """Docstrings and future imports, which must stay first."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return isinstance(node.value.value, str)
    return isinstance(node, ast.ImportFrom) and node.module == "__future__"


def first_line(node: Any) -> int:
    parts = [getattr(node, "pattern", node), *getattr(node, "decorator_list", [])]
    return int(min(part.lineno for part in parts))


def own_lines(node: Any) -> range:
    """All of a simple statement, or the header of a compound one."""
    inner = getattr(node, "body", None) or getattr(node, "cases", None)
    last = first_line(inner[0]) - 1 if inner else node.end_lineno
    return range(first_line(node), max(first_line(node), last) + 1)


def statements(node: Any) -> Iterator[ast.stmt]:
    """Outer ones first. Most of a tree is expressions, which hold none."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, []):
            if isinstance(child, ast.stmt):
                yield child
            yield from statements(child)


def wanted_lines(tree: ast.AST, changed: list[int] | None) -> set[int] | None:
    """None for all. A changed line of no statement, such as `else:`, stands for its function."""
    if changed is None:
        return None
    nodes = [node for node in statements(tree) if not is_inert(node)]
    wanted = set(changed)
    bodies = [range(n.lineno, (n.end_lineno or 0) + 1) for n in nodes if isinstance(n, FUNCTIONS)]
    for line in wanted.difference(*map(own_lines, nodes)):
        around = [body for body in bodies if line in body]
        if not around:
            return None
        wanted.update(around[-1])  # the walk meets the innermost last
    return wanted


class Source:
    """One measured file, with its tripwires in place in `tree`."""

    def __init__(self, path: str, location: str) -> None:
        self.path = path
        self.wires: list[Tripwire] = []
        self.owners: dict[int, int] = {}  # from a line to its wire's number
        self.fired: list[Tripwire] = []
        self.loading: list[
            Tripwire
        ] = []  # the top level, if a test that failed was first to load it
        self.code: CodeType | None = None
        with FileIO(location) as file:
            self.text = file.readall()
        self.tree = ast.parse(self.text, location)
        self.wanted = wanted_lines(self.tree, journal.SETTINGS.get("coverage_lines", {}).get(path))
        self.visit(self.tree, True)

    def lay_wire(self, node: Any, at_top: bool, takes_line: bool) -> list[ast.stmt]:
        lines = own_lines(node)
        if is_inert(node) or (self.wanted is not None and self.wanted.isdisjoint(lines)):
            return []
        for line in lines:
            if takes_line or line not in self.owners:
                self.owners[line] = len(self.wires)
        wire = ast.Constant(f"{PLACEHOLDER}{len(self.wires)}")
        self.wires.append(Tripwire(self, at_top))
        fire = ast.Expr(ast.Call(ast.Attribute(wire, "fire", ast.Load()), [], []))
        check = ast.If(ast.Attribute(wire, "armed", ast.Load()), [fire], [])
        for part in ast.walk(check):
            vars(part).update(lineno=lines[0], end_lineno=lines[0], col_offset=0, end_col_offset=0)
        return [check]

    def visit(self, node: Any, at_top: bool) -> None:
        is_function = isinstance(node, FUNCTIONS)
        at_top = at_top and not is_function
        for field in ("body", "orelse", "finalbody"):
            block: list[ast.stmt] = []
            for statement in getattr(node, field, []):
                # Defining `def f(): return 1` does not execute its one line.
                block += [*self.lay_wire(statement, at_top, is_function), statement]
                self.visit(statement, at_top)
            if block:
                setattr(node, field, block)
        for clause in getattr(node, "handlers", []) + getattr(node, "cases", []):
            entry = self.lay_wire(clause, at_top, False)
            self.visit(clause, at_top)
            clause.body[:0] = entry

    def bind(self, value: Any) -> Any:
        """Puts the tripwires in the place of their placeholders, among the code's constants."""
        if isinstance(value, CodeType):
            return value.replace(co_consts=tuple(map(self.bind, value.co_consts)))
        if isinstance(value, str) and value.startswith(PLACEHOLDER):
            return self.wires[int(value[len(PLACEHOLDER) :])]
        return value


class Coverage:
    def __init__(self) -> None:
        paths = journal.SETTINGS["coverage"]
        self.locations = {path: os.path.realpath(journal.absolute(path)) for path in paths}
        self.paths = {location: path for path, location in self.locations.items()}
        self.names = {os.path.basename(path) for path in paths}
        self.sources: dict[str, Source] = {}
        self.traced: dict[str, Source] = {}
        if paths:
            self.hook_imports()
            sys.addaudithook(self.notice_exec)

    def load(self, path: str) -> Source:
        if path not in self.sources:
            self.sources[path] = Source(path, self.locations[path])
        return self.sources[path]

    def find(self, filename: str) -> Source | None:
        if filename.rpartition("/")[2] not in self.names:
            return None
        try:
            return self.load(self.paths[real_path(filename)])
        except (KeyError, OSError, SyntaxError, ValueError, RecursionError):
            return None

    def describe(self) -> None:
        for path in self.paths.values():
            try:
                journal.emit(measure=path, lines=list(self.load(path).owners.items()))
            except (OSError, SyntaxError, ValueError, RecursionError) as error:
                journal.emit(lost=path, why=f"Python cannot read it: {error}")

    def hook_imports(self) -> None:
        original = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            source = self.find(str(loader.path))
            if (
                source is None
                or type(loader) is not SourceFileLoader
                or any(word in source.text for word in READS_BYTECODE)
                or loader.get_data(loader.path) != source.text
            ):
                return original(loader, fullname)
            source.code = source.bind(compile(source.tree, loader.path, "exec", dont_inherit=True))
            return source.code

        SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]

    def notice_exec(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "exec" or not isinstance(arguments[0], CodeType):
            return
        source = self.find(arguments[0].co_filename)
        if source is None or arguments[0] is source.code:
            return
        self.traced[arguments[0].co_filename] = source
        if sys.gettrace() is None:
            __import__("threading").settrace(self.trace)
            sys.settrace(self.trace)

    def trace(self, frame: FrameType, event: str, _: object) -> Any:
        source = self.traced.get(frame.f_code.co_filename)
        if source is None:
            return None
        if event == "line" and frame.f_lineno in source.owners:
            wire = source.wires[source.owners[frame.f_lineno]]
            if wire.armed and wire.at_top == (not frame.f_code.co_flags & 1):  # CO_OPTIMIZED
                wire.fire()
        return self.trace

    def settle(self, vouched: bool) -> None:
        """Ends a test, or the loading of tests. What it executed may have to be seen again."""
        for source in self.sources.values():
            fired, source.fired = source.fired, []
            for wire in fired:
                wire.armed = not vouched or journal.SETTINGS["per_test"]
            if not vouched:
                source.loading += [wire for wire in fired if wire.at_top]
        if self.traced and sys.gettrace() != self.trace:
            for source in self.traced.values():
                journal.emit(lost=source.path, why="the tests replaced Python's trace function")
            self.traced.clear()
