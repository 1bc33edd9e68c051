"""Finds an import cycle that a change closes, and that the tests' order of imports hides.

Run as a script, this file imports the modules at both ends of each changed import, each as the
first in a process of its own.
"""

from __future__ import annotations

import ast
import importlib.util
import os
import signal
import sys
import traceback
from typing import Callable, Iterator

from journal import SETTINGS, absolute, emit
from recorder import explain, is_script, module_name, spell

MOST_MODULES = 20
SECONDS_EACH = 10


def imported_by(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and (package or not node.level):
        source = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        yield from (source, *(f"{source}.{alias.name}" for alias in node.names))


def is_own(name: str) -> bool:
    stems = (absolute(f"{root}/{name.replace('.', '/')}") for root in SETTINGS["roots"])
    paths = (stem + end for stem in stems for end in (".py", "/__init__.py"))
    return any(os.path.isfile(path) and not is_script(path) for path in paths)


def changed_imports(path: str) -> Iterator[tuple[int, str]]:
    """The lines that import the project's own modules while this one loads, and those modules."""
    changed = set(SETTINGS.get("coverage_lines", {}).get(path, []))
    name = module_name(path)
    package = name if path.endswith("__init__.py") else name.rpartition(".")[0]
    with open(absolute(path), "rb") as file:
        body = ast.parse(file.read()).body
    for node in body:
        if changed.intersection(range(node.lineno, (node.end_lineno or 0) + 1)):
            yield from ((node.lineno, to) for to in imported_by(node, package) if is_own(to))


def find_suspects() -> tuple[list[str], set[tuple[str, int]]]:
    """The modules to import, and the changed imports."""
    modules: dict[str, None] = {}
    places = set()
    for path in SETTINGS["coverage"]:
        try:
            for line, target in changed_imports(path) if is_own(module_name(path)) else ():
                modules.update(dict.fromkeys([module_name(path), target]))
                places.add((absolute(path), line))
        except (OSError, SyntaxError, ValueError, ImportError, RecursionError):
            continue  # the tests meet what cannot be read
    return list(modules)[:MOST_MODULES], places


def import_first(name: str, places: set[tuple[str, int]]) -> None:
    signal.alarm(SECONDS_EACH)
    try:
        importlib.import_module(name)
    except (ImportError, AttributeError) as error:
        frames = traceback.walk_tb(error.__traceback__)
        crossed = places.intersection((frame.f_code.co_filename, line) for frame, line in frames)
        if crossed and "circular import" in str(error):
            doubt = f"a changed import is part of a cycle, and {name} cannot be imported first"
            emit(doubt=spell(doubt), detail=spell(explain(error)))


def plan_check() -> Callable[[], object]:
    """The check comes after the tests, which must not find what importing a module leaves."""
    if not SETTINGS.get("coverage_lines") or not find_suspects()[0]:
        return lambda: None
    quiet = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in (0, 1, 2)]
    argv, environment = [sys.executable, __file__], dict(os.environ)
    spawn, wait = os.posix_spawn, os.waitpid
    return lambda: wait(spawn(argv[0], argv, environment, file_actions=quiet), 0)


def main() -> None:
    modules, places = find_suspects()
    sys.path[:1] = map(absolute, SETTINGS["roots"])
    for name in SETTINGS["modules"]:
        sys.modules.pop(name, None)
    for name in modules:
        if os.fork() == 0:
            try:
                import_first(name, places)
            finally:
                os._exit(0)
        os.wait()


if __name__ == "__main__":
    main()
