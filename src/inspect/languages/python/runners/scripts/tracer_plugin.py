"""Tells the tracer whose work pytest is doing."""

from __future__ import annotations

import os
from typing import Any, Generator

import pytest
from journal import relative
from tracer import TestTracer

Wrapper = Generator[None, Any, None]
wrapper = pytest.hookimpl(hookwrapper=True)


class TracerPlugin:
    def __init__(self, tracer: TestTracer) -> None:
        self.tracer = tracer

    def working_for(self, owner: str | None) -> Wrapper:
        uses = self.tracer.enter(self.tracer.uses_of(owner)) if owner else set()
        yield
        self.tracer.leave(uses)

    @wrapper
    def pytest_make_collect_report(self, collector: Any) -> Wrapper:
        path = str(getattr(collector, "path", None) or collector.fspath)
        is_group = os.path.isfile(path) and type(collector).__name__ != "Package"
        yield from self.working_for(f"group {relative(path)}" if is_group else None)

    @wrapper
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        is_shared = fixturedef.scope != "function"
        yield from self.working_for(f"shared fixture {fixturedef.argname}" if is_shared else None)

    @wrapper
    def pytest_runtest_teardown(self, item: Any) -> Wrapper:
        # The request also knows the fixtures that were asked for by name.
        request = getattr(item, "_request", None) or item
        for name in getattr(request, "fixturenames", ()):
            self.tracer.note("names", name)
            if f"shared fixture {name}" in self.tracer.owners:
                self.tracer.note("needs", f"shared fixture {name}")
        yield
