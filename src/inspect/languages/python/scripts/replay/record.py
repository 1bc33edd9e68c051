"""Run by each instrumented module. Keeps a few pickled calls of each of its functions."""

from __future__ import annotations

import contextlib
import functools
import inspect
import io
import json
import os
import pickle
import re
from os import close, write
from os import open as open_file
from typing import Any, Callable

MOST_CALLS = 24
EAGER_CALLS = 300
LARGEST_CALL = 16384
# Unpickling anything of the tests' would bring the signs of testing into a plain process.
TESTING = re.compile(r"(^|\.)(tests?(_\w*)?|\w+_tests?|conftest|_?pytest|unittest|mock)(\.|$)")
JOURNAL = os.path.join(os.environ.get("RECORDED_CALLS", os.devnull), "calls.jsonl")

Function = Callable[..., Any]


class Bounded(io.BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > LARGEST_CALL:
            raise OverflowError
        return super().write(data)


class Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if TESTING.search(str(getattr(value, "__module__", ""))):
            raise pickle.PicklingError
        return NotImplemented


def emit(**entry: str) -> None:
    with contextlib.suppress(OSError):
        journal = open_file(JOURNAL, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)
        write(journal, json.dumps(entry).encode() + b"\n")
        close(journal)


class Sampler:
    def __init__(self, path: str, name: str) -> None:
        self.path, self.name = path, name
        self.seen: set[bytes] = set()
        self.count = 0
        self.busy = False

    def take(self, *call: Any) -> None:
        self.count += 1
        sparse = self.count > EAGER_CALLS and self.count & (self.count - 1)
        if sparse or self.busy or len(self.seen) >= MOST_CALLS:
            return
        self.busy = True
        with contextlib.suppress(Exception):
            stream = Bounded()
            Pickler(stream).dump(call)
            if stream.getvalue() not in self.seen:
                self.seen.add(stream.getvalue())
                emit(path=self.path, function=self.name, arguments=stream.getvalue().hex())
        self.busy = False


def watched(sampler: Sampler, function: Function) -> Function:
    def plain(*args: Any, **kwargs: Any) -> Any:
        sampler.take(args, kwargs)
        return function(*args, **kwargs)

    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        return await plain(*args, **kwargs)

    return functools.wraps(function)(awaiting if inspect.iscoroutinefunction(function) else plain)


def watcher(path: str, module: str) -> Callable[[str], Function]:
    if module != "__main__":
        emit(path=path, module=module)
    return lambda name: functools.partial(watched, Sampler(path, name))
