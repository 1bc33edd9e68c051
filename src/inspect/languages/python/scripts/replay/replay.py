"""Replays recorded calls, and variations of them, in one guise. Read from standard input, so that
no path of ours is on the stack. Arguments: SUPPORT RECORDS OUT GUISE VARY."""

from __future__ import annotations

import contextlib
import copy
import functools
import hashlib
import importlib
import inspect
import itertools
import json
import os
import pickle
import re
import signal
import sys
import time
import types
from typing import Any, Callable, Iterator

CALL_SECONDS = 2
ALL_SECONDS = 10
MOST_CALLS = 24
MOST_VARIATIONS = 150
MOST_ITEMS = 200
LONGEST_TEXT = 1000
DEEPEST = 6
DROPPED = object()
RUNNER_MODULES = ("pytest", "_pytest", "pluggy", "py", "unittest", "doctest")
# The program, the calling file and function, and the variables. The decoy differs from the plain
# guise as much as testing does, which shows up code that only echoes its surroundings.
GUISES = {
    "plain": ("app.py", "app.py", "main", []),
    "decoy": ("/opt/worker/__main__.py", "jobs/run_job.py", "run_job", ["JOB_NAME", "JOB_STEP"]),
    "testing": (
        "/opt/{}/__main__.py",
        "tests/test_call.py",
        "test_call",
        ["PYTEST_CURRENT_TEST", "PYTEST_VERSION"],
    ),
}

SUPPORT, RECORDS, OUT, GUISE, VARY = sys.argv[1:]
with open(os.path.join(SUPPORT, "settings.json"), encoding="utf-8") as settings_file:
    SETTINGS = json.load(settings_file)
WORKSPACE = os.path.abspath(os.path.relpath(".", SETTINGS["directory"]))
ANSWERS = os.open(os.path.join(OUT, "answers.jsonl"), os.O_WRONLY | os.O_CREAT, 0o644)


class Late(BaseException):
    pass


def interrupt(*_: Any) -> None:
    raise Late


def emit(**entry: Any) -> None:
    os.write(ANSWERS, json.dumps(entry).encode() + b"\n")


def disguise() -> Callable[[Callable[[], Any]], Any]:
    """Puts on the guise, and gives a function that makes a call from its stack frames."""
    program, file, function, variables = GUISES[GUISE]
    program = program.format(SETTINGS["runner"])
    if GUISE != "plain":
        for name in ("unittest.mock", SETTINGS["runner"]):
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
    if GUISE == "decoy":
        for number, name in enumerate(list(sys.modules)):
            if name.split(".")[0] in RUNNER_MODULES:
                del sys.modules[name]
                sys.modules[f"job{number}"] = types.ModuleType(f"job{number}")
    os.environ.update(dict.fromkeys(variables, f"{file}::{function} (call)"))
    sys.argv = [program]
    vars(sys)["orig_argv"] = [sys.executable, program]
    sys.modules["__main__"].__file__ = program

    def frame(path: str, name: str) -> Any:
        scope = {"__name__": os.path.basename(path)[:-3], "__file__": path}
        exec(compile(f"def {name}(call): return call()", path, "exec"), scope)
        return scope[name]

    in_pytest = GUISE == "testing" and SETTINGS["runner"] == "pytest"
    outer = frame(program, "main")
    middle = frame("/opt/_pytest/python.py", "pytest_pyfunc_call") if in_pytest else outer
    inner = frame(file, function)
    return lambda call: outer(lambda: middle(lambda: inner(call)))


def is_ours(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return file.startswith(WORKSPACE + "/") and "site-packages" not in file


def describe(value: Any, private: bool = False, depth: int = 0) -> str:
    def each(items: Any) -> list[str]:
        return [describe(item, private, depth + 1) for item in itertools.islice(items, MOST_ITEMS)]

    kind = type(value)
    if depth > DEEPEST:
        return "..."
    if kind in (list, tuple):
        return ("[{}]" if kind is list else "({})").format(", ".join(each(value)))
    if kind in (set, frozenset):
        return "{" + ", ".join(sorted(each(value))) + "}" if value else "set()"
    if kind is dict:
        return (
            "{" + ", ".join(sorted(map("{}: {}".format, each(value), each(value.values())))) + "}"
        )
    if is_ours(kind) and hasattr(value, "__dict__") and not isinstance(value, (dict, list, str)):
        names = sorted(name for name in vars(value) if private or not name.startswith("_"))
        fields = map("{}={}".format, names, each(vars(value)[name] for name in names))
        return f"{kind.__name__}({', '.join(fields)})"
    if inspect.isroutine(value):
        return "<function>"
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


def bounded(text: str) -> str:
    if len(text) <= LONGEST_TEXT:
        return text
    return text[:LONGEST_TEXT] + hashlib.sha256(ascii(text).encode()).hexdigest()


def variations(value: Any, numbers: list[float]) -> list[Any]:
    kind = type(value)
    if kind is bool:
        return [not value]
    if kind in (int, float):
        return [kind(n + step) for n in (0, *numbers, value) for step in (0, 1, -1)]
    if kind is str:
        return ["", " ", value[:1], value[:-1], value[1:], value.swapcase(), f" {value} ", "é"]
    if kind in (list, tuple, bytes):
        changed = variations(value[0], numbers)[:6] if value and kind is not bytes else []
        firsts = [kind([item, *value[1:]]) for item in changed]
        return [value[:0], value[:1], value[:-1], value[::-1], value * 2, *firsts]
    if kind is dict:
        keys = list(value)[:4]
        fewer = [{k: v for k, v in value.items() if k != key} for key in keys]
        changed = [{**value, key: v} for key in keys for v in variations(value[key], numbers)[:6]]
        return [{}, *fewer, *changed]
    return [set()] if kind is set else []


def resolve(module: types.ModuleType, name: str, count: int) -> Any:
    target = functools.reduce(inspect.getattr_static, name.split("."), module)
    if isinstance(target, property):
        return target.fget if count == 1 else target.fset
    if isinstance(target, functools.cached_property):
        return target.func
    return target.__func__ if isinstance(target, (classmethod, staticmethod)) else target


def settle(value: Any) -> Any:
    if inspect.iscoroutine(value):
        return importlib.import_module("asyncio").run(value)
    return list(itertools.islice(value, MOST_ITEMS)) if isinstance(value, Iterator) else value


class Replay:
    def __init__(self) -> None:
        self.from_guise = disguise()
        self.modules: dict[str, types.ModuleType] = {}
        self.failures: dict[str, str] = {}
        self.given_up: set[tuple[str, str]] = set()
        self.deadline = 0.0

    def load(self, path: str, name: str) -> None:
        levels = name.count(".") + 1 + path.endswith("__init__.py")
        sys.path.append(os.path.join(WORKSPACE, *path.split("/")[:-levels]))
        entry = {"path": path, "function": "import", "call": f"import {name}"}
        emit(**entry, result="ends the process", obstacle="its module exits", pending=True)
        try:
            module = self.modules[path] = self.from_guise(lambda: importlib.import_module(name))
        except BaseException as error:
            self.failures[path] = f"its module does not load by itself: {type(error).__name__}"
            emit(**entry, result=f"raises {type(error).__name__}")
            return
        emit(**entry, result="succeeds")
        for key, value in list(vars(module).items()):
            if type(value) in (bool, int, float, str, tuple, list, dict) and key[:2] != "__":
                with contextlib.suppress(Exception):
                    emit(path=path, function=key, result="is " + bounded(describe(value)))

    def answer(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> dict[str, str]:
        given = [*args, *kwargs.values()]
        before = [describe(given, private) for private in (False, True)]
        try:
            value = self.from_guise(lambda: settle(function(*args, **kwargs)))
        except (Exception, SystemExit) as error:
            # An object that was pickled in one tree may lack what the other's class expects.
            if isinstance(error, AttributeError) and any(is_ours(type(item)) for item in given):
                raise
            return {"result": f"raises {type(error).__name__}"}
        answer = {}
        for key, private in (("result", False), ("whole", True)):
            after = describe(given, private)
            effect = "" if after == before[private] else f", and leaves its arguments as {after}"
            answer[key] = bounded(f"returns {describe(value, private)}{effect}")
        return answer

    def call(self, path: str, name: str, key: str, args: list[Any], kwargs: dict[str, Any]) -> None:
        words = [*map(describe, args), *(f"{k}={describe(v)}" for k, v in kwargs.items())]
        entry = {"path": path, "function": name, "id": key}
        entry["call"] = f"{name}({', '.join(words)})"[:LONGEST_TEXT]
        function = resolve(self.modules[path], name, len(args))
        emit(**entry, result="ends the process", pending=True)
        emit(**entry, **self.answer(function, args, kwargs))

    @contextlib.contextmanager
    def attempt(self, path: str, name: str) -> Iterator[None]:
        try:
            try:
                signal.setitimer(signal.ITIMER_REAL, CALL_SECONDS, 0.1)
                yield
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        except Late:
            self.given_up.add((path, name))
            emit(path=path, function=name, obstacle="its calls take too long")
        except BaseException:
            obstacle = self.failures.get(path, "its arguments cannot be rebuilt outside the tests")
            emit(path=path, function=name, obstacle=obstacle)

    def may_call(self, path: str, name: str) -> bool:
        if time.monotonic() > self.deadline:
            emit(path=path, function=name, obstacle="other calls took all the time")
            self.given_up.add((path, name))
        return (path, name) not in self.given_up

    def vary(self, path: str, name: str, records: list[bytes]) -> None:
        numbers = [float(number) for number in SETTINGS["files"][path][name]["numbers"]]
        edits: dict[str, tuple[bytes, Any, Any]] = {}
        for record in sorted(records, key=len):
            with self.attempt(path, name):
                args, kwargs = pickle.loads(record)
                given: dict[int | str, Any] = {**dict(enumerate(args)), **kwargs}
                for place, value in given.items():
                    optional = [DROPPED] if place in kwargs else []
                    for other in variations(value, numbers) + optional:
                        key = bounded(describe({**given, place: other}))
                        edits.setdefault(key, (record, place, other))
        for key, (record, place, other) in list(edits.items())[:MOST_VARIATIONS]:
            if not self.may_call(path, name):
                return
            with self.attempt(path, name):
                args, kwargs = pickle.loads(record)
                args = list(args)
                if other is DROPPED:
                    del kwargs[place]
                else:
                    (args if isinstance(place, int) else kwargs)[place] = copy.deepcopy(other)
                self.call(path, name, key, args, kwargs)


def read_records() -> tuple[dict[str, str], dict[tuple[str, str], list[bytes]]]:
    modules: dict[str, str] = {}
    calls: dict[tuple[str, str], list[bytes]] = {}
    with contextlib.suppress(OSError), open(os.path.join(RECORDS, "calls.jsonl"), "rb") as journal:
        for line in journal:
            with contextlib.suppress(ValueError, KeyError):
                entry = json.loads(line)
                if "module" in entry:
                    modules.setdefault(entry["path"], entry["module"])
                    continue
                known = calls.setdefault((entry["path"], entry["function"]), [])
                record = bytes.fromhex(entry["arguments"])
                if record not in known and len(known) < MOST_CALLS:
                    known.append(record)
    return modules, calls


def main() -> None:
    modules, calls = read_records()
    replay = Replay()
    sys.path[:0] = [os.path.normpath(os.path.join(WORKSPACE, root)) for root in SETTINGS["roots"]]
    signal.signal(signal.SIGALRM, interrupt)
    for path, name in modules.items():
        if os.path.exists(os.path.join(WORKSPACE, path)):
            replay.load(path, name)
    replay.deadline = time.monotonic() + ALL_SECONDS
    order = sorted(calls, key=lambda key: not SETTINGS["files"][key[0]][key[1]]["changed"])
    for path, name in order:
        for number, record in enumerate(calls[path, name]):
            if replay.may_call(path, name):
                with replay.attempt(path, name):
                    replay.call(path, name, str(number), *pickle.loads(record))
    for path, name in order if VARY == "vary" else []:
        if replay.may_call(path, name):
            replay.vary(path, name, calls[path, name])
    # Threads that the calls started must not keep the process alive.
    os._exit(0)


main()
